"""Where and how robots start."""

import math

import numpy as np
import pytest
from oracle import geometry
from scipy import stats
from staging import Stage, plain_task

import rolecall.world as rc
from rolecall.errors import RolecallError
from rolecall.tasks import Forage, Lights, Patrol
from rolecall.world.actuators import WHEEL_SPEEDS


def assert_uniform(values, low, high):
    assert low - 1e-6 <= values.min() <= values.max() <= high + 1e-6
    assert stats.kstest(values.ravel(), "uniform", (low, high - low)).pvalue > 1e-4


@pytest.mark.parametrize(("task", "middle"), [(Patrol(), -0.3), (Lights(), 0)], ids=["patrol", "lights"])
def test_twelve_robots_keep_their_clearance_in_10_000_starts(task, middle):
    centres = Stage(task, 10_000, 12).poses()[..., :2] - (middle, 0)
    first, second = np.triu_indices(12, 1)
    assert np.linalg.norm(centres[:, first] - centres[:, second], axis=-1).min() == pytest.approx(0.111, 1e-3)
    assert abs(centres).max() == pytest.approx(0.226, 1e-4)


def test_starts_are_uniform_and_at_rest():
    stage = Stage(Patrol(), 10_000, 3)
    x, y, headings = np.moveaxis(stage.poses(), -1, 0)
    assert_uniform(x[:, 0], -0.526, -0.074)  # later robots give way to earlier ones
    assert_uniform(y[:, 0], -0.226, 0.226)
    assert_uniform(headings, -math.pi, math.pi)
    assert_uniform(stage.signal(), 0, 1)
    independent = np.corrcoef([x[:, 0], y[:, 0], *headings.T, *stage.signal().T])
    assert abs(independent - np.eye(8)).max() < 0.04  # 4 standard errors
    assert not stage.states[WHEEL_SPEEDS].any()


@pytest.mark.parametrize("robots", [20, 100], ids=["would fit only if packed", "cannot fit"])
def test_a_group_that_does_not_fit_is_refused(robots):
    with pytest.raises(RolecallError, match=f"{robots} robots do not fit.*clearance"):
        Stage(Patrol(), 1, robots)


def test_a_start_area_outside_the_arena_is_refused():
    with pytest.raises(RolecallError, match="do not fit"):
        Stage(plain_task(arena=rc.Arena(rc.Box((2, 3), (2, 3)))), 1, 2)


def test_robots_start_on_the_floor_and_clear_of_every_wall():
    arena = rc.Arena(rc.Box((-1, 0), (-1, 1)), rc.Box((0, 1), (-1, 0)), rc.Wall((-0.8, -0.8), (0.3, -0.2)))
    centres = Stage(plain_task(arena=arena), 500, 4).poses()[..., :2].reshape(-1, 2)
    assert not (centres > 0).all(axis=1).any()
    gaps = [geometry.distance_to_wall(centre, wall) for centre in centres for wall in arena.segments()]
    assert 0.074 - 1e-6 < min(gaps) < 0.075


def test_an_item_lies_anywhere_in_its_area_and_no_robot_starts_on_it():
    stage = Stage(Forage(), 5000, 3)
    food = stage.states[stage.program.scene.items["food"].field()]
    assert_uniform(food, 70, 430)
    assert abs(np.corrcoef(food.T)[0, 1]) < 0.06
    assert 90 - 1e-4 < np.linalg.norm(stage.poses()[..., :2] - food[:, None], axis=-1).min() < 90.5
    assert not stage.signal().any()


def test_signed_signals_start_over_their_whole_range():
    assert_uniform(Stage(plain_task(channels=rc.Channel(signed=True)), 2000, 2).signal(), -1, 1)


def test_memories_start_at_a_value_or_within_a_range():
    fixed, drawn = rc.Memory("fixed", 0.25, size=3), rc.Memory("drawn", (-2, 6), size=2)
    die = rc.Memory("die", (1, 7), whole=True)
    task = plain_task(sensors=[lambda robot: robot[fixed, 0] + robot[drawn, 1] + robot.group[die]])
    stage = Stage(task, 6000, 2)
    assert (stage.memory(fixed) == 0.25).all()
    assert_uniform(stage.memory(drawn), -2, 6)
    assert abs(np.corrcoef(stage.memory(drawn).reshape(-1, 4).T) - np.eye(4)).max() < 0.052
    faces, counts = np.unique(stage.memory(die, per_robot=False), return_counts=True)
    assert faces.tolist() == [1, 2, 3, 4, 5, 6]
    assert stats.chisquare(counts).pvalue > 1e-4
