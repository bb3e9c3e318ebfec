"""A real Dask scheduler and two worker processes, all on 127.0.0.1."""

import importlib.metadata
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from running import contents, rolecall
from studying import assert_same_runs, saved, until, write_task

import rolecall as rc
from rolecall.experiment.study.cluster import Cluster

distributed = pytest.importorskip("distributed", reason="needs the `cluster` extra")
psutil = pytest.importorskip("psutil")

NODE = """
import asyncio, sys

def stay_on_loopback(event, arguments):
    if event in ("socket.connect", "socket.bind") and arguments[1][0] != "127.0.0.1":
        print("Refused:", event, arguments[1], file=sys.stderr, flush=True)
        raise SystemExit(3)

sys.addaudithook(stay_on_loopback)
import distributed

async def main():
    local = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    if len(sys.argv) > 1:
        node = distributed.Worker(sys.argv[1], nthreads=1, local_directory=".", **local)
    else:
        sys.modules["rolecall"] = None  # the scheduler needs none
        node = distributed.Scheduler(port=0, **local)
    async with node:
        print(node.address, flush=True)
        await node.finished()

asyncio.run(main())
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, each worker's process by its address, and the scheduler's process."""
    processes = []

    def start(*words):
        folder = tmp_path_factory.mktemp("node")
        processes.append(
            subprocess.Popen(
                [sys.executable, "-c", NODE, *words], cwd=folder, stdout=subprocess.PIPE, text=True
            )
        )
        return processes[-1]

    try:
        address = start().stdout.readline().strip()
        assert address.startswith("tcp://127.0.0.1:")
        workers = [start(address), start(address)]
        yield address, {worker.stdout.readline().strip(): worker for worker in workers}, processes[0]
    finally:
        for process in reversed(processes):
            process.kill()
            process.communicate()


def test_a_cluster_gives_the_bytes_of_lone_runs_and_reports_a_failed_one(cluster, file, alone, tmp_path):
    damaged = tmp_path / "out/deaf/seed-6/checkpoint.npz"
    damaged.parent.mkdir(parents=True)
    damaged.write_text("not a checkpoint")
    result = rolecall("study", file, "--out", tmp_path / "out", "--scheduler", cluster[0])
    assert result.exit_code == 1, result.stderr
    assert f"deaf/seed-6: {damaged} is damaged" in result.stderr
    assert_same_runs(tmp_path / "out", alone, ["deaf/seed-5", "other task/seed-5", "other task/seed-6"])


def test_other_code_on_a_worker_is_refused_before_any_run(cluster, file, tmp_path, monkeypatch):
    monkeypatch.setattr("rolecall.experiment.study.cluster.fingerprint", lambda: "rolecall 9.9")
    result = rolecall("study", file, "--out", tmp_path / "out", "--scheduler", cluster[0])
    assert (result.exit_code, (tmp_path / "out").exists()) == (2, False)
    assert f"has rolecall {importlib.metadata.version('rolecall')}, numpy" in result.stderr
    assert "here it is rolecall 9.9" in result.stderr


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "http://127.0.0.1:{}", "tcp://127.0.0.1:x"])
def test_a_wrong_address_is_named(address, file, tmp_path, monkeypatch):
    monkeypatch.setattr("rolecall.experiment.study.cluster._PATIENCE", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = address.format(deaf.getsockname()[1])
        result = rolecall("study", file, "--out", tmp_path / "out", "--scheduler", address)
    assert (result.exit_code, (tmp_path / "out").exists()) == (2, False)
    assert f"no Dask scheduler answers at {address}" in result.stderr


def test_an_own_task_travels_and_survives_a_killed_worker(cluster, tmp_path, monkeypatch):
    (address, workers, _), mine, out = cluster, write_task(tmp_path / "here"), tmp_path / "out"
    settings, sent = {"search.generations": 4}, []
    one_slice, go_on = Cluster._slice, threading.Event()

    def watched(self, order, folder):
        sent.append((folder.name, saved(folder)))
        assert saved(folder) < 2 or go_on.wait(240)
        return one_slice(self, order, folder)

    monkeypatch.setattr(Cluster, "_slice", watched)
    options = {"runs": 2, "settings": settings, "scheduler": address, "save_every": 0, "progress": False}
    with distributed.Client(address, set_as_default=False) as client, ThreadPoolExecutor(1) as thread:
        running = thread.submit(rc.study, mine, out=out, **options)
        try:
            until(lambda: len(sent) == 6 or running.done())
            assert not running.done(), running.result()
            (tmp_path / "here").rename(tmp_path / "gone")
            # Paused workers keep the slices that they are given, so the one that dies is sure to hold one.
            for worker in workers.values():
                psutil.Process(worker.pid).suspend()
            go_on.set()
            workers.pop(until(lambda: [x for x, tasks in client.processing().items() if tasks])[0]).kill()
        finally:
            go_on.set()
            for worker in workers.values():
                psutil.Process(worker.pid).resume()
        assert running.result().failures == {}
        assert len(client.nthreads()) == 1
    (tmp_path / "gone").rename(tmp_path / "here")
    assert [done for name, done in sent if name == "seed-1"] == [0, 1, 2, 3]
    for seed in 0, 1:
        rc.evolve(mine, out=tmp_path / f"{seed}", seed=seed, settings=settings, workers=1, progress=False)
        assert contents(out / f"base/seed-{seed}") == contents(tmp_path / f"{seed}")
    assert (out / "base/seed-0/task.py").read_bytes() == mine.read_bytes()


def test_a_scheduler_that_dies_ends_the_study_with_its_runs_saved(cluster, tmp_path):
    """It comes last, since it takes the cluster away."""
    address, _, scheduler = cluster
    settings = {"task.steps": 60, "search.generations": 10**6}
    options = {"runs": 1, "settings": settings, "scheduler": address, "save_every": 0.2, "progress": False}
    with ThreadPoolExecutor(1) as thread:
        study = thread.submit(rc.study, "patrol-crf-4", out=tmp_path, **options)
        until(lambda: study.done() or (tmp_path / "patrol-crf-4/seed-0/champion.json").exists())
        scheduler.kill()
        with pytest.raises(rc.RolecallError, match="has gone"):
            study.result(timeout=120)
    assert rc.load(tmp_path / "patrol-crf-4/seed-0").inputs
