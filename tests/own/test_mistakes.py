"""A mistake in an own part is reported in the user's terms, and never becomes a score."""

from typing import NamedTuple

import pytest
from running import rolecall

import rolecall as rc

TEMPLATE = """\
import math
import random
import rolecall as rc
CELLS = rc.Memory("cells", size=4)
def reward(group):
    distance = rc.nearest(group, (0, 0))
    {line}
task = rc.Task(
    start=rc.Box((-1, 1), (-1, 1)), robots=3, steps=40, sensors=[rc.OwnSignal()], fitness=reward,
    collisions="ignore",
)
"""
DEFINITION = "task.py, line 5"  # where the reward begins, for a mistake that no one line makes


class Mistake(NamedTuple):
    line: str
    says: str
    place: str = "task.py, line 7"


MISTAKES = {
    "if": Mistake("return 1 if distance < 0.1 else 0", "rolecall.where"),
    "math": Mistake("return math.sqrt(distance)", "rolecall.sqrt"),
    "max": Mistake("return max(distance, 0.1)", "rolecall.maximum"),
    "and": Mistake("return (distance > 0) and (distance < 1)", "&, | and ~"),
    "brackets": Mistake("return distance > 0.1 & distance < 1", "bracket each one"),
    "raise": Mistake("raise KeyError('no such zone')", "KeyError: 'no such zone'"),
    "attribute": Mistake("return group.mean(lambda robot: robot.haeding)", "haeding"),
    "index": Mistake("return group[CELLS, 4]", "outside 0 to 3"),
    "late index": Mistake("return group[CELLS, group.step // 10]", "outside 0 to 3"),
    "counter as index": Mistake(
        "group[CELLS, 0] += 0.1; return group[CELLS, group[CELLS, 0] + 1]", "outside 0 to 3"
    ),
    "syntax": Mistake("return distance +* 2", "SyntaxError"),
    "no return": Mistake("1 - distance", "should return one number", DEFINITION),
    "nan": Mistake("return rc.sqrt(-1 - distance)", "nan", DEFINITION),
    "nan in mid-trial": Mistake("return rc.sqrt(abs(group.step - 25) - 1)", "nan", DEFINITION),
    "random": Mistake("return distance + random.random()", "group.random", DEFINITION),
}


def write(folder, name):
    (folder / "task.py").write_text(TEMPLATE.format(line=MISTAKES[name].line))
    return folder / "task.py"


def test_the_template_itself_is_sound(tmp_path):
    (tmp_path / "task.py").write_text(TEMPLATE.format(line="return distance"))
    assert rolecall("check", tmp_path / "task.py").exit_code == 0


@pytest.mark.parametrize("name", MISTAKES)
def test_check_names_the_cause_with_file_and_line(name, tmp_path):
    with pytest.raises(rc.RolecallError) as caught:
        rc.check(write(tmp_path, name))
    message = str(caught.value).replace(str(tmp_path), "")  # the folder is named after the test
    assert MISTAKES[name].says.lower() in message.lower()
    assert MISTAKES[name].place in message


@pytest.mark.parametrize("command", ["evolve", "evaluate"])
@pytest.mark.parametrize("name", MISTAKES)
def test_a_command_refuses(name, command, tmp_path):
    file, out = write(tmp_path, name), tmp_path / "run"
    words = [file, "--out", out, "--generations", 2] if command == "evolve" else ["idle", "--task", file]
    result = rolecall(command, *words, "--workers", 1)
    message = result.stderr.partition("Error: ")[2].replace(str(tmp_path), "")
    assert (result.exit_code, result.stdout) == (2, "")
    assert MISTAKES[name].says.lower() in message.lower()
    assert len(message.splitlines()) == 1
    assert "Traceback" not in result.stderr
    assert not (out / "champion.json").exists()


def test_a_mistake_in_a_helper_is_found_in_the_helpers_file(tmp_path):
    (tmp_path / "shaping.py").write_text("def capped(value):\n    return min(value, 1)\n")
    text = TEMPLATE.format(line="return shaping.capped(distance)")
    (tmp_path / "task.py").write_text("import shaping\n" + text)
    with pytest.raises(rc.RolecallError, match=r"shaping\.py, line 2, in capped"):
        rc.check(tmp_path / "task.py")


@pytest.mark.parametrize("part", ["sensor", "actuator", "script", "channel", "end"])
def test_nan_from_a_part_that_is_no_score_is_refused(part):
    def broken(robot):
        return rc.log(abs(robot.step - 25) - 1)

    def drift(robot, output):
        robot.move(broken(robot))

    def carry(listener, sender, signal):
        return broken(listener)

    task = rc.Task(
        start=rc.Box((-1, 1), (-1, 1)),
        robots=3,
        steps=40,
        collisions="ignore",
        sensors=[broken if part == "sensor" else rc.Loudest()],
        channels=rc.Channel(carry=carry if part == "channel" else None),
        ends=(lambda group: 0 * rc.sqrt(abs(group.step - 25) - 1)) if part == "end" else None,
        actuators=[drift if part == "actuator" else rc.Signal()],
        fitness=lambda group: 1,
    )
    with pytest.raises(rc.RolecallError, match=f"the {part}.* gave NaN"):
        rc.evaluate(broken if part == "script" else "idle", task=task, workers=1)


def test_a_task_file_that_exits_is_not_taken_for_a_finished_run(tmp_path):
    (tmp_path / "task.py").write_text("import sys\nsys.exit()\n")
    assert rolecall("evolve", tmp_path / "task.py", "--out", tmp_path / "run").exit_code == 2


def test_nan_in_a_memory_does_not_reach_the_network():
    store = rc.Memory("store")

    def spoil(robot):
        robot[store] = rc.sqrt(20 - robot.step)

    task = rc.Task(
        rc.Box((-1, 1), (-1, 1)), 2, 40, [rc.Recall(store)], lambda group: 1, actuators=[rc.Wheels(), spoil]
    )
    with pytest.raises(rc.RolecallError, match="'store' holds NaN"):
        rc.evaluate("idle", task=task)


def test_nan_is_not_passed_over_by_lowest_or_highest():
    for extreme in (rc.Collection.lowest, rc.Collection.highest):

        def reward(group, extreme=extreme):
            return extreme(group, lambda robot: rc.sqrt(abs(robot.number - 1) - 1))

        with pytest.raises(rc.RolecallError, match="gave nan"):
            rc.check(rc.Task(rc.Box((-1, 1), (-1, 1)), 3, 5, [rc.OwnSignal()], reward))
