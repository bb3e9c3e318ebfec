"""Worker processes, and studies that are stopped or killed."""

import json
import os
import signal
import subprocess
import sys

import pytest
from running import contents, finish, start_rolecall
from studying import assert_same_runs, saved, until, write_task

import rolecall as rc
from rolecall.experiment.study.local import Processes

psutil = pytest.importorskip("psutil", reason="comes with the `cluster` extra")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

ENDLESS = ["--set", "search.generations=1000000", "--only", "deaf", "--workers", 2]


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def started():
    processes = []

    def start(*words):
        processes.append(start_rolecall("study", *words, start_new_session=True))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def test_a_script_without_a_main_guard_runs_in_processes_and_serves_as_its_task_file(tmp_path):
    call = "rc.study(rc.Experiment(task, search), runs=2, out='out', workers=2, progress=False)"
    script = write_task(tmp_path, f"result = {call}\nprint(result.finished, result.failures)\n")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.stdout == "loading\nTrue {}\n", done.stderr
    rc.evolve(script, out=tmp_path / "alone", seed=1, workers=1, progress=False)
    assert contents(tmp_path / "out/base/seed-1") == contents(tmp_path / "alone")


@pytest.mark.parametrize("blow", ["ctrl-c", "kill -9"])
def test_a_stopped_study_saves_its_runs_and_leaves_no_process(blow, file, tmp_path, started, no_pictures):
    out = tmp_path / "out"
    runs = [out / "deaf/seed-5", out / "deaf/seed-6"]
    process = started(file, "--out", out, *ENDLESS, "--save-every", 1000)
    until(lambda: all((run / "experiment.toml").exists() for run in runs))
    workers = psutil.Process(process.pid).children()
    spent = [sum(worker.cpu_times()[:2]) for worker in workers]
    until(
        lambda: all(sum(x.cpu_times()[:2]) > before + 0.3 for x, before in zip(workers, spent, strict=True))
    )
    assert (len(workers), saved(runs[0]), saved(runs[1])) == (2, 0, 0)
    if blow == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.kill()
    status, _, said = finish(process)
    until(lambda: not any(map(is_running, workers)), seconds=30)
    assert (status, "Traceback" in said) == (130 if blow == "ctrl-c" else -9, False)
    assert min(map(saved, runs)) > 0
    more = {"settings": {"search.generations": max(map(saved, runs)) + 1}, "workers": 1, "progress": False}
    for folder, shard in (out, None), (tmp_path / "unbroken", "1/2"):
        assert not rc.study(file, out=folder, only="deaf", shard=shard, **more).failures
    assert contents(runs[0]) == contents(tmp_path / "unbroken/deaf/seed-5")


def test_a_gpus_runs_are_spread_over_processes_and_keep_their_bytes(file, alone, tmp_path, monkeypatch):
    runners = []

    def on_the_cpu(count, device, room):
        runners.append((count, device, room, Processes(count, "cpu", room)))
        return runners[-1][-1]

    monkeypatch.setattr("rolecall.api.studying.backend_for", lambda *_: None)
    monkeypatch.setattr("rolecall.api.studying.available_cores", lambda: 8)
    monkeypatch.setattr("rolecall.api.studying._FILL_A_GPU", 2)
    monkeypatch.setattr("rolecall.api.studying.Processes", on_the_cpu)
    result = rc.study(file, out=tmp_path / "out", device="cuda", progress=False)
    ((*asked, runner),) = runners
    assert (asked, len(runner._workers), result.finished) == ([2, "cuda", 2], 2, True)
    assert_same_runs(tmp_path / "out", alone, [run.name for run in result.runs()])


def test_a_worker_that_is_killed_fails_only_its_own_run(file, alone, tmp_path, started):
    process = started(file, "--out", tmp_path / "out", "--workers", 2, "--only", "deaf", "--json")
    until(psutil.Process(process.pid).children)[0].kill()
    status, told, _ = finish(process)
    ((failed, why),) = json.loads(told)["failures"].items()
    assert (status, why) == (1, "its process was ended by signal 9")
    assert_same_runs(tmp_path / "out", alone, {"deaf/seed-5", "deaf/seed-6"} - {failed})
