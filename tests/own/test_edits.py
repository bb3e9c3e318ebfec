"""An edit to anything that a part reads shows in the next result, whatever has been compiled before."""

import json

import numpy as np
import pytest
from running import finish, rolecall, start_rolecall

import rolecall as rc

FILES = {
    "constants.py": "BONUS = 100.0\n",
    "helpers.py": "def doubled(value):\n    return 2 * value\n",
    "task.py": """\
import numpy as np
import rolecall as rc
from constants import BONUS
from helpers import doubled

TABLE = np.array([0.0, 1000.0])

def reward_with(offset):
    def reward(group):
        return doubled(group.size) + BONUS + offset + rc.lookup(TABLE, group.step) + 10
    return reward

task = rc.Task(
    start=rc.Box((-1, 1), (-1, 1)), robots=3, steps=1, sensors=[rc.OwnSignal()], fitness=reward_with(0.5)
)
""",
}
SCORE = 6 + 100 + 0.5 + 1000 + 10
# Each keeps its file's size, and follows the first run at once: neither size nor date gives it away.
EDITS = {
    "function": ("task.py", "+ 10", "+ 20", 10),
    "helper": ("helpers.py", "2 *", "3 *", 3),
    "constant": ("constants.py", "100.0", "300.0", 200),
    "closure": ("task.py", "(0.5)", "(0.0)", -0.5),
    "array": ("task.py", "1000.0", "5000.0", 4000),
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def edit(folder, what):
    name, old, new, gain = EDITS[what]
    text = (folder / name).read_text()
    assert text.count(old) == 1
    (folder / name).write_text(text.replace(old, new))
    return gain


def score(task):
    return rc.evaluate("idle", task=task, trials=2, workers=1).score[0]


@pytest.mark.parametrize("what", EDITS)
def test_an_edited_file_in_the_same_process(folder, what):
    assert score(folder / "task.py") == SCORE
    gain = edit(folder, what)
    assert score(folder / "task.py") == SCORE + gain


def test_edited_files_in_a_new_process(folder):
    expected = score(folder / "task.py")  # fills the disk cache
    # First with task.py as it was. The gains differ in size, so a sum shows which edit was missed.
    for edits in ("helper", "constant"), ("function", "closure", "array"):
        expected += sum(edit(folder, what) for what in edits)
        status, out, err = finish(start_rolecall("evaluate", "idle", "--task", folder / "task.py", "--json"))
        assert status == 0, err
        assert json.loads(out)["results"][0]["score"] == expected


@pytest.mark.parametrize("what", EDITS)
def test_a_run_is_not_resumed_after_an_edit(folder, what):
    rc.evolve(folder / "task.py", out=folder / "run", generations=1, workers=1, progress=False)
    edit(folder, what)
    result = rolecall("evolve", folder / "task.py", "--out", folder / "run", "--generations", 2)
    assert result.exit_code == 2
    assert "reward, or something that it reads, has changed" in result.stderr


def test_values_changed_under_one_live_task():
    offset, table, weights = 1, np.array([0.0, 10.0]), np.array([100.0])

    def reward(group):
        return offset + rc.lookup(table, group.step) + weights[0] * group.step

    task = rc.Task(
        start=rc.Box((-1, 1), (-1, 1)), robots=3, steps=1, sensors=[rc.OwnSignal()], fitness=reward
    )
    assert score(task) == 111
    offset = 2
    assert score(task) == 112
    table[1] = 20
    assert score(task) == 122
    weights[0] = 200
    assert score(task) == 222
