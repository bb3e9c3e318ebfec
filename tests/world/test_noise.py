"""Noise is uniform, and no two uses share it."""

import numpy as np
import pytest
from scipy import stats
from staging import Stage, assert_close, plain_task

import rolecall.world as rc
from rolecall.engine.noise import KEY
from rolecall.world.actuators import WHEEL_SPEEDS

TRIALS, STEPS = 10_000, 3


def halves(robot):
    return [0.5] * 10


def dice(robot):
    return [robot.random("a"), robot.random("b")]


@pytest.fixture(scope="module", params=["drawn keys", "consecutive keys"])
def draws(request):
    """(trials, every draw of 3 robots in 3 steps), each scaled to run from 0 to 1."""
    task = plain_task(sensors=[halves, halves, rc.Sensor(dice, noise=0)], channels=2, noise=0.05)
    stage, steps = Stage(task, TRIALS, 3), []
    if request.param == "consecutive keys":
        stage.states[KEY][:] = np.arange(TRIALS)[:, None] * [1, 0]
        stage.judge()
    for _ in range(STEPS):
        readings = stage.sense()
        stage.act([0.75, 0.75, 0.5, 0.5])
        factors = [readings[..., :20] / 0.5, stage.states[WHEEL_SPEEDS] / 0.05, stage.signals() / 0.5]
        steps += [(np.concatenate(factors, axis=-1) - 0.95) / 0.1, readings[..., 20:]]
        stage.judge()
    return np.concatenate(steps, axis=-1).reshape(TRIALS, -1).astype(float)


def test_every_factor_is_uniform(draws):
    assert_close([draws.min(), draws.max()], [0, 1], 1e-5)
    assert stats.kstest(draws, "uniform").pvalue.min() > 1e-3 / draws.shape[1]


@pytest.mark.parametrize("measure", [lambda x: x, lambda x: abs(x - 0.5)], ids=["values", "sizes"])
def test_robots_sensors_steps_and_trials_are_uncorrelated(draws, measure):
    with_the_next_trial = measure(np.hstack([draws[:-1], draws[1:]]))
    correlations = np.corrcoef(with_the_next_trial.T)[np.triu_indices(2 * draws.shape[1], 1)]
    # Standard errors: the largest of 100,000 normal draws passes 5.8 once in 1,500 times.
    assert abs(correlations).max() * TRIALS**0.5 < 5.8


def test_neighbouring_readings_fill_the_cube(draws):
    """Several come from one hash, so they could be uncorrelated and still lie on a few planes."""
    triples = np.concatenate([draws[:, first : first + 3] for first in (0, 3, 6, 10, 13, 16)])
    counts, _ = np.histogramdd(triples.clip(0, 1), bins=12, range=[(0, 1)] * 3)
    assert stats.chisquare(counts.ravel()).pvalue > 1e-4


def test_noise_comes_before_the_clip():
    stage = Stage(plain_task(sensors=[lambda robot: [0.0, 1.0]], channels=1, noise=0.05), 2000, 2)
    readings = stage.sense()
    stage.act([1, 0, 1])
    speeds = stage.states[WHEEL_SPEEDS] / np.float32([0.1, -0.1])
    assert not readings[..., 0].any()
    for values in readings[..., 1], stage.signal(), speeds[..., 0], speeds[..., 1]:
        assert values.max() == 1
        assert_close((values == 1).mean(), 0.5, 0.04)


def test_one_use_gives_one_number_within_a_step():
    def twice(robot):
        return [robot.random("a", 2, 4), robot.random("a", 2, 4), robot.group.random("a", 2, 4)]

    first, again, of_group = Stage(plain_task(sensors=[rc.Sensor(twice, (0, 9))]), 500, 2).sense().T
    assert (first == again).all()
    assert (of_group[0] == of_group[1]).all()
    assert (first[0] != first[1]).all()
    assert_close([first.min(), first.max()], [2, 4], 0.03)
