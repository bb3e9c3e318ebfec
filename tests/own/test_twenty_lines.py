"""The twenty-line example: as a script, in a notebook, and from the command line."""

import json
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from running import contents, finish, rolecall, start_rolecall

import rolecall as rc

EXAMPLE = (Path(__file__).parents[2] / "examples" / "one_scout.py").read_text()
BRIEF = EXAMPLE.replace("generations=300", "generations=4").replace("steps=2000", "steps=150")
assert BRIEF.count("generations=4") == BRIEF.count("steps=150") == 1


@pytest.fixture(scope="module")
def task_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("scout") / "task.py"
    file.write_text(BRIEF)
    return file


@pytest.fixture(scope="module")
def run(task_file):
    result = rolecall("evolve", task_file, "--out", task_file.parent / "run", "--workers", 1, "--json")
    assert result.exit_code == 0, result.stderr
    summary = json.loads(result.stdout)
    assert summary["generations"] == 4
    assert summary["best_fitness"] > 0
    return task_file.parent / "run"


def test_as_a_script_it_gives_one_champion_with_1_and_4_workers(run, tmp_path):
    saving = "for n in (1, 4):\n    rc.evolve(task, generations=4, workers=n).champion.save(f'{n}.json')\n"
    (tmp_path / "scout.py").write_text(BRIEF + saving)
    done = subprocess.run([sys.executable, "scout.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    header, *rows = (line.split() for line in done.stdout.splitlines()[:12])
    assert header[:2] == ["robots", "score"]
    assert [int(row[1]) for row in rows] == list(range(2, 13))
    for workers in (1, 4):
        assert (tmp_path / f"{workers}.json").read_bytes() == (run / "champion.json").read_bytes()


def test_in_a_notebook_it_shows_a_replay_and_names_a_mistakes_line(run, tmp_path):
    mistake = (
        "def wrong(group):\n    return 1 if group.size > 2 else 0\nrc.check(task.replace(fitness=wrong))"
    )
    cells = [nbformat.v4.new_code_cell(x) for x in (BRIEF, "champion.save('champion.json')", mistake)]
    kernel = AsyncKernelManager(
        transport="ipc", ip=str(tmp_path / "k"), connection_file=str(tmp_path / "k.json")
    )
    notebook = nbformat.v4.new_notebook(cells=cells)
    client = NotebookClient(notebook, km=kernel, timeout=300, allow_errors=True)
    client.execute(cwd=str(tmp_path), cleanup_kc=True)

    example, _, wrong = (cell.outputs for cell in notebook.cells)
    assert not [output.evalue for output in example if output.output_type == "error"]
    assert any("collisions" in output.get("text", "") for output in example)
    assert "<iframe" in example[-1].data["text/html"]
    assert (tmp_path / "champion.json").read_bytes() == (run / "champion.json").read_bytes()
    assert wrong[-1].ename == "RolecallError"
    assert "line 2, in wrong" in wrong[-1].evalue


def test_a_new_process_resumes_it_to_the_same_bytes(task_file, run, tmp_path):
    assert rolecall("evolve", task_file, "--out", tmp_path, "--generations", 2, "--workers", 1).exit_code == 0
    status, _, err = finish(start_rolecall("evolve", task_file, "--out", tmp_path, "--workers", 1))
    assert status == 0, err
    assert "Resuming after generation 2" in err
    assert contents(tmp_path) == contents(run)


def test_a_new_process_evaluates_it_from_the_folders_copy(task_file, run):
    status, out, err = finish(
        start_rolecall("evaluate", run, "--task", run / "task.py", "--workers", 1, "--json")
    )
    assert status == 0, err
    assert "Changed" not in err
    here = rc.evaluate(run, task=task_file, workers=1)
    assert here.score.max() > 0
    assert json.loads(out)["results"] == here.to_dict("records")


def test_without_its_file_it_is_refused_with_the_file_to_pass(run, tmp_path):
    for words in (["evaluate", run], ["evolve", run / "experiment.toml", "--out", tmp_path]):
        result = rolecall(*words)
        assert result.exit_code == 2
        assert f"--task {run / 'task.py'}" in result.stderr
        assert "one_scout" in result.stderr


def test_an_edited_reward_cannot_resume_the_run_and_is_named_in_an_evaluation(run, tmp_path):
    edited = tmp_path / "task.py"
    edited.write_text(BRIEF.replace("light) / 0.3", "light) / 0.4"))
    refused = rolecall("evolve", edited, "--out", run, "--generations", 5)
    assert refused.exit_code == 2
    assert "one_scout, or something that it reads, has changed" in refused.stderr
    warned = rolecall("evaluate", run, "--task", edited, "--workers", 1)
    assert warned.exit_code == 0
    assert "Changed since this controller was evolved: the function one_scout" in warned.stderr
