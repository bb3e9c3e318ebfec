"""The real e-puck: its sensors, its wheels, and how robots differ."""

import math

import numpy as np
import pytest
from oracle import sensors
from running import SMALL_FLAGS, rolecall
from staging import Stage, assert_close, plain_task

import rolecall as rc
from rolecall.tasks import AmbientLight, HardwareLights, HardwarePatrol, Infrared, Motors

CLOCKWISE = np.radians([17, 46, 90, 150, 210, 270, 314, 343])  # the robot's sensors 0 to 7
RADIUS, FULL = 0.037, 8192
EXACT = Infrared(full_scale=FULL, variation=0, jitter=0)
WALL = rc.Arena(rc.Wall((0, -5), (0, 5)))


def facing_the_wall(sensor, gaps, number=0):
    """One robot in each trial, whose sensor of that number points straight at a wall."""
    poses = [[(-RADIUS - gap, 0, CLOCKWISE[number])] for gap in gaps]
    return Stage.at(plain_task(sensors=[sensor], arena=WALL, robots=1), poses)


@pytest.mark.parametrize("number", range(8))
def test_sensors_run_clockwise_and_give_the_published_counts(number):
    counts = facing_the_wall(EXACT, [0, 0.02, 0.06999, 0.0701, 1], number).sense()[:, 0] * FULL
    np.testing.assert_allclose(counts[:, number], [4095, 380, 67, 0, 0], rtol=1e-3)
    assert counts[1].argmax() == number


def test_counts_among_walls_and_robots_are_the_oracles():
    task = HardwarePatrol(obstacles=EXACT, noise=0, robots=12, clearance=0.002)
    stage = Stage(task, 40, 12)
    found, walls = stage.sense()[..., :8] * FULL, stage.task.arena.segments().tolist()
    closeness = np.array(
        [
            sensors.single_rays(pose, [*poses[:k], *poses[k + 1 :]], walls, -CLOCKWISE, 0.07, RADIUS)
            for poses in stage.poses().tolist()
            for k, pose in enumerate(poses)
        ]
    ).reshape(found.shape)
    counts = np.interp(0.07 * (1 - closeness), [0, 0.02, 0.07], np.power([4095, 380, 67], -0.5)) ** -2
    assert 0.1 < (closeness > 0).mean() < 0.9
    np.testing.assert_allclose(found, np.where(closeness > 0, counts, 0), rtol=2e-3)


def test_a_users_own_response_is_followed_and_saturates():
    sensor = EXACT.replace(response=[(0, 1600), (0.05, 400), (0.1, 100)], full_scale=800)
    assert_close(
        facing_the_wall(sensor, [0.001, 0.05, 0.075, 0.11]).sense()[:, 0, 0], [1, 0.5, 2 / 9, 0], 1e-5
    )


def assert_uniform_and_independent(values, low, high):
    """Of each column."""
    assert low - 1e-4 <= values.min()
    assert values.max() <= high + 1e-4
    assert_close(
        np.quantile(values, [0.1, 0.5, 0.9]),
        low + (high - low) * np.array([0.1, 0.5, 0.9]),
        (high - low) / 20,
    )
    assert_close(np.corrcoef(values.T), np.eye(values.shape[1]), 0.15)


def test_each_sensor_keeps_its_own_gain_through_a_trial():
    task = plain_task(sensors=[EXACT.replace(variation=0.3, bearings=[10, -10])], arena=WALL)
    gap = (RADIUS + 0.02) * math.cos(math.radians(10))
    stage = Stage.at(task, [[(-gap, 0, 0), (-gap, 1, 0)]] * 1000)
    first = stage.sense()
    assert_uniform_and_independent(first.reshape(-1, 4) * FULL / 380, 0.7, 1.3)
    stage.judge()
    assert_close(stage.sense(), first, 0)


def test_jitter_is_new_in_each_step_and_never_reads_below_zero():
    stage = facing_the_wall(EXACT.replace(jitter=20), [0.02] * 1000)
    first = stage.sense()[:, 0]
    stage.judge()
    assert_uniform_and_independent(np.stack([first[:, 0], stage.sense()[:, 0, 0]], 1) * FULL, 359.99, 400.01)
    assert first[:, 4].min() == 0 < first[:, 4].max() <= 20 / FULL


def test_light_is_sensed_at_the_same_bearings_with_gains_of_its_own():
    task = plain_task(sensors=[AmbientLight(rc.Light(0, -0.5), 1)], robots=1)
    readings = Stage.at(task, [[(0, 0, math.radians(-10))]] * 1000).sense()[:, 0]  # 80 degrees to the right
    assert readings.any(axis=0).tolist() == [k in (1, 2) for k in range(8)]
    assert_uniform_and_independent(readings[:, 1:3] / 0.5, 0.9, 1.1)


def wheel_speeds(motors, commands):
    """(step, trial, wheel), worked out from how the robots move."""
    stage, speeds = Stage(plain_task(sensors=[EXACT], actuators=[motors], robots=1), 1000, 1), []
    for command in commands:
        stage.place(np.zeros((1000, 1, 3)))
        stage.act(command)
        ahead, _, turn = stage.poses()[:, 0].T / 0.1
        speeds.append(np.stack([ahead - turn * 0.026, ahead + turn * 0.026], 1))
    return np.array(speeds)


def test_wheels_reach_the_real_limit_at_once_without_lag():
    speeds = wheel_speeds(Motors(bias=0, lag=0), [(1, 0), (0.75, 3)])[:, 0]
    assert_close(speeds, 6.28 * 0.0205 * np.array([[1, -1], [0.5, 1]]), 1e-4)


def test_each_wheel_keeps_its_own_bias_even_at_full_speed():
    first, second = wheel_speeds(Motors(lag=0), [(1, 1), (0, 1)]) / 0.1287
    assert_uniform_and_independent(first, 0.97, 1.03)
    assert_close(second, first * [-1, 1], 1e-5)


def test_a_late_robot_makes_up_the_distance_in_the_next_step():
    first, second, third = wheel_speeds(Motors(bias=0, lag=0.5), [(1, 1), (0.5, 0.5), (0.5, 0.5)]) / 0.1287
    assert_uniform_and_independent(first[:, :1], 0.5, 1)
    assert_close(first + second, np.ones_like(first), 1e-5)
    assert not third.any()


@pytest.mark.parametrize("task", [HardwarePatrol, HardwareLights])
def test_a_tenth_of_messages_are_lost(task):
    stage = Stage(task(), 2000, 2)
    heard = stage.sense()[..., list(stage.program.inputs).index("loudest0")]
    assert (heard == 0).mean() == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize("kind", ["hardware-patrol", "hardware-lights"])
def test_a_task_file_evolves_and_its_parts_spell_the_same_task(kind, tmp_path):
    (tmp_path / "e.toml").write_text(f'[task]\nkind = "{kind}"\nobstacles.jitter = 5\nchannel.delay = 1\n')
    (tmp_path / "parts.toml").write_text(rolecall("show", tmp_path / "e.toml", "--parts").stdout)
    networks = []
    for name in "e", "parts":
        words = (
            "evolve",
            tmp_path / f"{name}.toml",
            "--out",
            tmp_path / name,
            "--generations",
            1,
            "--workers",
            1,
        )
        assert rolecall(*words, *SMALL_FLAGS).exit_code == 0
        networks.append(rc.load(tmp_path / name).network)
    assert networks[0] == networks[1]
    task = rc.load(tmp_path / "e").task
    assert (task["obstacles"]["jitter"], task["channel"]["loss"]) == (5, 0.1)


@pytest.mark.parametrize("response", [[(0.01, 9), (0.02, 1)], [(0, 9), (0, 1)], [(0, 9)], [(0, 9), (1, 0)]])
def test_a_bad_response_is_refused(response):
    with pytest.raises(rc.RolecallError, match="response"):
        Infrared(response=response)
