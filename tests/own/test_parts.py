"""Each kind of own part gives values that can be worked out by hand."""

import json

import numpy as np
import pytest
from running import rolecall

import rolecall as rc

ROOM = rc.Box(x=(-1, 1), y=(-1, 1))
COUNT = rc.Memory("count")


def line_up(robot, unused):
    """Robot k stands at x = k / 2 and emits (k + 1) / 4."""
    robot.place(robot.number / 2, 0)
    robot.emit((robot.number + 1) / 4)


def nothing(group):
    return 0


def task_with(**parts):
    plain = {"sensors": [rc.OwnSignal()], "actuators": [line_up], "fitness": nothing}
    return rc.Task(**{"start": ROOM, "robots": 3, "steps": 10, "noise": 0, "channels": 1} | plain | parts)


def result(task, script="idle", trials=4):
    return rc.evaluate(script, task=task, trials=trials, workers=1).iloc[0]


def at_step(step, task, script="idle", trials=1):
    table = rc.watch(script, task=task, trials=trials).to_dataframe()
    return table[table.step == step]


def test_a_reward_and_a_success_measure():
    task = task_with(
        fitness=lambda group: group.step * group.total(lambda robot: robot.x),
        success=rc.Average(lambda group: group.step > 7, last=4),
    )
    assert result(task).fitness == pytest.approx(5.5 * 1.5)
    assert result(task).score == 3 / 4


def test_a_floor_forgives_early_losses():
    def reward(group):
        return rc.where(group.step <= 6, -1, 1)

    assert result(task_with(fitness=rc.Average(reward))).fitness == pytest.approx(-0.2)
    assert result(task_with(fitness=rc.Average(reward, floor=0))).fitness == pytest.approx(0.4)


def test_a_sensor_with_named_readings_that_saturate():
    def around(robot):
        return {"company": robot.neighbours(0.6).count(), "left": -3 * robot.x}

    seen = at_step(2, task_with(sensors=[rc.Sensor(around, bounds=(-2, 2))]))
    assert list(seen["reading.around.company"]) == [1, 2, 1]
    assert list(seen["reading.around.left"]) == [0, -1.5, -2]


def test_a_channel_that_fades_and_blocks():
    def fades(listener, sender, signal):
        return signal / (1 + 2 * listener.distance(sender))

    def one_way(listener, sender, signal):
        return signal, sender.x < listener.x

    for carry, heard in (fades, [0.25, 0.375, 0.25]), (one_way, [0, 0.25, 0.5]):
        task = task_with(sensors=[rc.Loudest()], channels=rc.Channel(carry=carry))
        assert list(at_step(2, task)["reading.loudest0"]) == pytest.approx(heard)


def test_an_actuator_gets_an_output_for_each_argument():
    def slide(robot, east, north, stride=0.1):
        robot.place(robot.x + stride * east, robot.y + stride * north)

    def script(senses):
        return {"east": 0.5, "north": -3.0}  # held at -1

    task = task_with(actuators=[rc.Actuator(slide, signed=True)])
    start, end = (at_step(step, task, script)[["x", "y"]].to_numpy() for step in (0, 10))
    assert end - start == pytest.approx(np.tile([0.5, -1.0], (3, 1)), abs=1e-5)


def test_an_end_condition_stops_the_trial_after_its_step():
    task = task_with(
        ends=lambda group: group.step == 4,
        fitness=rc.Average(lambda group: 1),
        success=rc.Final(lambda group: group.step),
    )
    assert result(task).fitness == pytest.approx(4 / 10)
    assert result(task).score == 4


def test_each_robot_has_its_own_memory_and_each_trial_starts_afresh():
    def count(robot):
        robot[COUNT] += robot.number + 1

    task = task_with(actuators=[line_up, count])
    assert list(at_step(10, task, trials=2)["memory.count"]) == [10, 20, 30] * 2


def test_a_memory_with_cells_takes_a_lane_value_as_its_index():
    visits = rc.Memory("visits", start=1, size=3)

    def tally(group):
        group[visits, group.step % 3] += 1
        return 100 * group[visits, 0] + 10 * group[visits, 1] + group[visits, 2]

    # Of steps 1 to 10, three leave the remainder 0, four leave 1, and three leave 2.
    assert (
        result(task_with(fitness=rc.Average(tally, last=10), success=rc.Final(lambda g: g[visits, 1]))).score
        == 5
    )
    assert result(task_with(fitness=rc.Average(tally), steps=1)).fitness == 121


def test_an_item_lies_somewhere_new_in_each_trial_and_stays_there():
    food = rc.Item("food", rc.Box(x=(0.2, 0.6), y=(-0.1, 0.1)), radius=0.3)

    def smell(robot):
        return [*robot.group.locate(food), robot.distance(food)]

    task = task_with(sensors=[rc.Sensor(smell, bounds=(-9, 9))], actuators=[rc.Signal()])
    table = rc.watch("idle", task=task, trials=200).to_dataframe().query("step > 0")
    x, y, distance = (table[f"reading.smell.{k}"] for k in range(3))
    assert (x.groupby(table.trial).nunique() == 1).all()
    assert x.nunique() == 200
    assert 0.2 <= x.min() < 0.22 < 0.58 < x.max() <= 0.6
    assert -0.1 <= y.min() < -0.09 < 0.09 < y.max() <= 0.1
    assert list(distance) == pytest.approx(list(np.hypot(table.x - x, table.y - y)), abs=1e-6)
    assert distance.min() > food.radius + task.radius


def test_named_parameters_are_set_from_the_command_line(tmp_path):
    file = tmp_path / "task.py"
    file.write_text(
        "import rolecall as rc\n"
        "def reward(group, gain=2.0, repeats=3):\n"
        "    return sum(gain * group.size for _ in range(repeats))\n"
        "task = rc.Task(start=rc.Box((-1, 1), (-1, 1)), robots=3, steps=4,\n"
        "               sensors=[rc.OwnSignal()], fitness=reward)\n"
    )

    def evaluate(*changes):
        flags = [word for change in changes for word in ("--set", f"task.parameters.{change}")]
        return rolecall("evaluate", "idle", "--task", file, "--trials", 2, "--json", *flags)

    for changes, score in ((), 18), (["gain=0.5"], 4.5), (["gain=5", "repeats=2"], 30):
        assert json.loads(evaluate(*changes).stdout)["results"][0]["score"] == score
    misspelt = evaluate("gian=1")
    assert misspelt.exit_code == 2
    assert "Did you mean 'gain'?" in misspelt.stderr


def test_a_term_that_writes_memory_does_not_depend_on_the_other_trials():
    length = rc.Memory("length", start=(2, 10))

    def calls(group):
        group[COUNT] += 1
        return group[COUNT]

    task = task_with(ends=lambda group: group.step >= group[length], fitness=rc.Final(calls))
    assert result(task, trials=16).fitness == result(task, trials=1).fitness == 1
