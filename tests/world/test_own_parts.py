"""Tasks with a user's own memories, parameters, end conditions and scores."""

import numpy as np
import pytest
from staging import Stage, assert_close, plain_task, stand_still

import rolecall.world as rc
from rolecall.engine.cpu import Cpu
from rolecall.engine.eager import NumPy
from rolecall.errors import RolecallError
from rolecall.world.scene import STEPS_DONE

TABLE, COUNT = rc.Memory("table", size=5), rc.Memory("count")
DEADLINE = rc.Memory("deadline", start=(1, 15), whole=True)
both_back_ends = pytest.mark.parametrize("backend", [Cpu(workers=1), NumPy()], ids=["compiled", "NumPy"])


def run(trials=1, backend=None, **changes):
    stage = Stage(plain_task(**changes), trials, 2, script=stand_still, backend=backend)
    stage.advance(stage.task.steps)
    return stage


@both_back_ends
def test_each_robot_of_each_trial_indexes_its_own_table(backend):
    def tally(robot):
        robot[TABLE, (robot.group[DEADLINE] + robot.number) % 5] += robot.step

    stage = run(20, backend, actuators=[rc.Wheels(), tally])
    cells = (stage.memory(DEADLINE, per_robot=False) + np.arange(2)) % 5
    assert_close(stage.memory(TABLE), 55 * np.eye(5)[cells], 0)


@both_back_ends
@pytest.mark.parametrize("index", [lambda robot: robot.step, lambda robot: 3 - robot.step, lambda robot: 5])
def test_an_index_outside_a_table_raises(index, backend):
    def write(robot):
        robot[TABLE, index(robot)] = 1

    for part in {"actuators": [rc.Wheels(), write]}, {"sensors": [lambda robot: robot[TABLE, index(robot)]]}:
        with pytest.raises(RolecallError, match=r"test_own_parts\.py, line \d+.*table' \w+ outside 0 to 4"):
            run(backend=backend, **part)


def test_a_whole_memory_keeps_all_32_bits():
    bits = rc.Memory("bits", start=123_456_789, whole=True)

    def double(robot):
        robot[bits] = robot[bits] * 2 + 1

    assert run(steps=3, actuators=[rc.Wheels(), double]).memory(bits).ravel().tolist() == [987_654_319] * 2


def test_recall_reads_a_memory_between_0_and_1():
    def count(robot):
        robot[COUNT] += 0.25 * (2 * robot.number - 1)

    for steps, expected in (3, [0, 0.5]), (9, [0, 1]):
        stage = run(steps=steps, sensors=[rc.Recall(COUNT)], actuators=[rc.Wheels(), count])
        assert stage.readings().ravel().tolist() == expected


def test_two_memories_cannot_share_a_name():
    with pytest.raises(RolecallError, match="two different memories are named 'count'"):
        run(sensors=[rc.Recall(COUNT), rc.Recall(rc.Memory("count", start=1))])


def test_a_trial_ends_after_the_step_in_which_its_condition_holds():
    def step(group):
        return group.step

    fitness = rc.Weighted([rc.Final(step), rc.Average(step), rc.Average(step, last=4)], [1, 10, -100])
    stage = run(60, fitness=fitness, ends=lambda group: group.step == group[DEADLINE])
    deadlines = stage.memory(DEADLINE, per_robot=False)[:, 0]
    assert deadlines.min() < 7 < 10 < deadlines.max()
    ends = deadlines.clip(max=10)
    assert stage.states[STEPS_DONE][:, 0].tolist() == ends.tolist()
    expected = [(end, sum(range(end + 1)) / 10, sum(range(7, end + 1)) / 4) for end in ends]
    assert_close(np.transpose(list(stage.components().values())), expected)
    assert_close(stage.score(), np.dot(expected, [1, 10, -100]))


def test_a_collision_leaves_a_final_score_at_0_even_in_the_last_step():
    task = plain_task(steps=1, collisions="end", fitness=rc.Final(lambda group: 1))
    stage = Stage.at(task, [[(0, 0, 0), (gap, 0, 0)] for gap in (0.05, 0.5)])
    stage.judge()
    assert stage.score().tolist() == [0, 1]


def test_counted_collisions_can_be_scored():
    task = plain_task(steps=2, collisions="count", fitness=lambda group: group.touching)
    stage = Stage(task, 1, 2)
    for gap in 0.05, 0.5:
        stage.place([[(0, 0, 0), (gap, 0, 0)]])
        stage.judge()
    assert stage.score().tolist() == [0.5]


def reward(group, gain=0.5, repeats=2):
    return sum(gain for _ in range(repeats))


@pytest.mark.parametrize(("parameters", "expected"), [({}, 1), ({"gain": 3}, 6), ({"repeats": 5}, 2.5)])
def test_arguments_with_a_default_are_named_parameters(parameters, expected):
    assert run(fitness=reward, parameters=parameters).score().tolist() == [expected]


def test_a_misspelt_parameter_is_refused():
    with pytest.raises(RolecallError, match="Did you mean 'gain'"):
        run(fitness=reward, parameters={"gian": 1})


def test_a_sensor_that_gives_nan_is_named():
    def root(robot):
        return rc.sqrt(3 - robot.step)

    with pytest.raises(RolecallError, match="the sensor root gave NaN"):
        run(sensors=[root])


def test_inputs_and_outputs_are_named_in_order():
    def compass(robot):
        return dict(zip("xy", robot.facing, strict=True))

    def grip(robot, left, force):
        robot[COUNT] = left - force

    task = plain_task(
        sensors=[compass, rc.Obstacles(0.1, bearings=2), compass], actuators=[rc.Wheels(), grip]
    )
    stage = Stage(task, 1, 1)
    assert (
        " ".join(stage.program.inputs) == "compass.x compass.y obstacle.0 obstacle.1 compass_2.x compass_2.y"
    )
    assert " ".join(stage.program.outputs) == "left right left_2 force"
    stage.act([0, 0, 0.75, 0.25])
    assert stage.memory(COUNT).item() == 0.5
