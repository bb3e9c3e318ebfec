"""Python as people write it either means what they meant, or is refused."""

import json

import pytest
from running import rolecall

import rolecall as rc

ROOM = rc.Box((-1, 1), (-1, 1))
FLAG, COUNT = rc.Memory("flag", whole=True), rc.Memory("count")
TASK = rc.Task(
    ROOM,
    robots=3,
    steps=10,
    sensors=rc.Obstacles(0.2),
    fitness=lambda group: group.step,
    arena=rc.Arena(ROOM),
)


def evaluate(**changes):
    return rc.evaluate("idle", task=TASK.replace(**changes), trials=200, workers=1).iloc[0]


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (lambda group: sum(1 for a in group for b in group if a is not b), 6),
        (lambda group: sum(1 for a in group for b in group if a != b), 6),
        (lambda group: sum(1 for a in group for b in a.others if b is group[0]), 2),
        (lambda group: group.total(lambda a: group.count(lambda b: a != b)), 6),
        (lambda group: group.count(lambda robot: robot == group[1]), 1),
        (lambda group: len({robot for _ in range(2) for robot in group}) + (group[0] in group), 4),
    ],
)
def test_a_robot_is_itself_and_no_other(term, expected):
    assert evaluate(fitness=term).fitness == expected


@pytest.mark.parametrize("stride", [0.05, 0.08, 0.2, 5.0])
def test_an_own_actuator_cannot_carry_a_robot_through_a_wall(stride):
    def drive(robot, _):
        robot.move(stride)

    assert evaluate(actuators=drive, robots=1, steps=200).collisions == 1


def test_long_strides_that_cross_no_wall_do_not_collide():
    def pace(robot, _):
        robot.place(-robot.x, robot.y)

    assert evaluate(actuators=pace, robots=1).collisions == 0


def test_a_robots_memory_and_the_groups_are_two_copies():
    def tally(robot, _):
        robot[COUNT] += 1
        robot.group[COUNT] += 1

    both = rc.Final(lambda group: 100 * group[COUNT] + group.mean(lambda robot: robot[COUNT]))
    assert evaluate(actuators=tally, fitness=both).fitness == 100 * 30 + 10


def counting(group):
    group[COUNT] += 1
    return group[COUNT]


def halves(robot, _):
    robot[FLAG] += 0.5


class Difference:
    before = 0

    def __call__(self, group):
        now = rc.nearest(group, (0, 0))
        change, self.before = now - self.before, now
        return change


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"fitness": lambda group: group.count(lambda robot: robot in ROOM)}, "robot.inside"),
        ({"fitness": lambda group: group.count(lambda robot: ~robot[FLAG])}, "x == 0"),
        ({"fitness": lambda group: group.count(lambda robot: robot.signal == 0)}, "method without its"),
        ({"fitness": lambda group: group.count == 3}, "method without its"),
        ({"fitness": lambda group: group[0].place(0, 0)}, "only an actuator"),
        ({"sensors": lambda robot: robot.move(1)}, "only an actuator"),
        ({"fitness": counting, "success": counting}, "two scores write"),
        ({"fitness": Difference()}, "rolecall.Memory"),
        ({"actuators": halves}, "fraction"),
        ({"sensors": [rc.Obstacles]}, r"Obstacles\(\.\.\.\)"),
        ({"start": rc.Box((2, 3), (2, 3))}, "outside the arena"),
    ],
)
def test_what_would_mean_something_else_is_refused(changes, advice):
    with pytest.raises(rc.RolecallError, match=advice):
        evaluate(**changes)


def test_a_task_cannot_be_changed_in_place():
    with pytest.raises(rc.RolecallError, match=r"replace\(steps="):
        TASK.steps = 5


SCRIPT = """
import argparse
import rolecall as rc
task = rc.Task(rc.Box((0, 1), (0, 1)), 2, 9, [rc.Obstacles(0.2)], lambda group: rc.nearest(group, (0, 0)))
if __name__ == "__main__":
    argparse.ArgumentParser().parse_args()
    rc.evolve(task, generations=2, seed=4, settings={"task.steps": 12})
"""


def test_a_call_under_the_main_guard_gives_the_run_and_evaluate_names_later_edits(tmp_path):
    (file := tmp_path / "script.py").write_text(SCRIPT)
    assert (
        json.loads(rolecall("evolve", file, "--out", tmp_path / "run", "--json").stdout)["generations"] == 2
    )
    settings = (tmp_path / "run" / "experiment.toml").read_text()
    assert ("seed = 4" in settings, "steps = 12" in settings) == (True, True)
    assert "Changed" not in rolecall("evaluate", tmp_path / "run", "--task", file).stderr
    file.write_text(SCRIPT.replace("0.2", "0.05"))
    assert (
        "task.sensors.0.range is 0.2 there" in rolecall("evaluate", tmp_path / "run", "--task", file).stderr
    )


def test_an_empty_folder_name_is_refused():
    assert "empty" in rolecall("evolve", "patrol-tcd-4", "--out", "").stderr
