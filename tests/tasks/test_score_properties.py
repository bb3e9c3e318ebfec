"""What holds of the papers' scores whatever the robots do, and what chance alone earns."""

import numpy as np
import pytest
from staging import Stage, assert_close, stand_still

from rolecall.errors import RolecallError
from rolecall.tasks import Lights, Patrol

SHORT = {"steps": 6, "window": 3, "collisions": "ignore"}
TASKS = {
    **{name: Patrol(fitness=name, **SHORT) for name in ("bf", "crf", "tcd")},
    "OneRoleAct-Comm": Lights(channels=1, hearing="bands", signal_reward=True, **SHORT),
    "TwoRoleAct-Comm": Lights(signal_reward=True, **SHORT),
}


def all_scores(task, poses, signals):
    stage = Stage(task, *poses.shape[1:3])
    for step in range(task.steps):
        stage.place(poses[step])
        for channel in range(len(stage.task.all_channels())):
            stage.signal(channel)[:] = signals[step, ..., channel]
        stage.judge()
    return np.array([stage.score(), stage.score("success"), *stage.components().values()])


@pytest.mark.parametrize("robots", [2, 5])
@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_scores_lie_between_0_and_1_and_ignore_the_robots_numbers(task, robots):
    rng = np.random.default_rng(0)
    poses = rng.uniform(-1, 1, (task.steps, 1000, robots, 3)) * (0.9, 0.12, 3)
    signals = rng.random((task.steps, 1000, robots, 2)).round(1)  # with ties
    scores = all_scores(task, poses, signals)
    assert scores.min() >= 0
    assert scores.max() <= 1
    assert (scores.std(axis=1) > 0).all()
    order = np.roll(np.arange(robots), 1)
    assert_close(all_scores(task, poses[:, :, order], signals[:, :, order]), scores)


@pytest.mark.parametrize("task", [TASKS["bf"], TASKS["crf"], TASKS["TwoRoleAct-Comm"]])
def test_scores_that_divide_by_the_followers_refuse_one_robot(task):
    with pytest.raises(RolecallError, match="at least 2 robots, not 1"):
        Stage(task, 1, 1)


def at_the_start(task, robots):
    """Scored where they were placed, with the uniform signals that they start with."""
    stage = Stage(task.replace(steps=1), 20_000, robots)
    stage.judge()
    return stage


@pytest.mark.parametrize("robots", [2, 4, 10])
def test_random_signals_earn_some_cfc(robots):
    cfc = at_the_start(TASKS["crf"], robots).components()["cfc"]
    assert_close(cfc.mean(), robots / (2 * (robots + 1)), 0.007)  # 4 standard errors


def test_random_signals_earn_some_cs():
    one_in_a_band, two_in_a_band = 4 * 2**3 / 3**4, 6 * 2**2 / 3**4
    cs = at_the_start(TASKS["OneRoleAct-Comm"], 4).components()["cs"]
    assert_close(cs.mean(), (2 * one_in_a_band + two_in_a_band) / 3, 0.009)  # 0.36, to 4 standard errors


@pytest.mark.parametrize(("robots", "bf"), [(2, 0.45), (4, 0.49), (10, 0.53)])
def test_a_motionless_group_earns_some_bf_but_no_tcd(robots, bf):
    assert_close(at_the_start(TASKS["bf"], robots).score().mean(), bf, 0.015)
    stage = Stage(Patrol(steps=20), 500, robots, script=stand_still)
    stage.advance(20)
    assert not stage.score().any()
