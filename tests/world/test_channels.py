"""What becomes of a signal on its way, and the sensors that hear it."""

import math

import numpy as np
import pytest
from oracle import geometry, sensors
from staging import Stage, assert_close, plain_task

import rolecall.world as rc
from rolecall.errors import RolecallError

IN_A_ROW = [[(0, 0, 0), (0.5, 0, 0), (2, 0, 0)]]


def heard(channel, sensor, poses, signals, **changes):
    stage = Stage.at(plain_task(channels=channel, sensors=[sensor], **changes), poses)
    stage.signal()[:] = signals
    return stage.sense()


@pytest.mark.parametrize(
    ("carries", "hears", "expected"),
    [
        (None, None, [0.75, 0.75, 0.5]),
        (1.5, None, [0.5, 0.75, 0.5]),
        (1.5, 1.0, [0.5, 0.25, 0]),
        (1.0, 1.5, [0.5, 0.25, 0]),
    ],
)
def test_the_shorter_of_the_channels_and_the_sensors_range_counts(carries, hears, expected):
    readings = heard(rc.Channel(range=carries), rc.Loudest(hears), IN_A_ROW, [0.25, 0.5, 0.75])
    assert readings.ravel().tolist() == expected


def test_the_loudest_of_signed_signals_may_be_negative():
    readings = heard(rc.Channel(signed=True), rc.Loudest(1.0), IN_A_ROW, [-0.25, -0.5, 1])
    assert readings.ravel().tolist() == [-0.5, -0.25, 0]


def test_a_band_holds_its_lower_edge():
    signals = [0, 0.3333, 1 / 3, 0.6666, 2 / 3, 1]
    readings = heard(rc.Channel(), rc.Bands(), [IN_A_ROW[0][:2]] * 6, np.array(signals)[:, None])
    assert readings[:, 0].tolist() == np.eye(3).repeat(2, axis=0).tolist()


@pytest.mark.parametrize("delay", [0, 1, 3])
def test_others_hear_a_signal_after_its_delay_and_the_sender_at_once(delay):
    task = plain_task(
        channels=rc.Channel(delay=delay, random_start=False), sensors=[rc.Loudest(), rc.OwnSignal()]
    )
    stage = Stage(task, 1, 2, script=lambda senses: {"signal0": senses.step / 16})
    for step in range(1, 9):
        stage.advance()
        assert (stage.readings()[0] * 16).tolist() == [[max(0, step - 1 - delay), step - 1]] * 2


@pytest.mark.parametrize("loss", [0.3, 1.0])
def test_each_listener_misses_each_sender_independently(loss):
    task = plain_task(channels=rc.Channel(loss=loss), sensors=[rc.Bands()])
    stage, steps = Stage(task, 5000, 3), []
    stage.signal()[:] = [0, 0.5, 1]  # so that a band names a sender
    for _ in range(2):
        steps.append(stage.sense()[:, ~np.eye(3, dtype=bool)])
        stage.judge()
    arrived = np.hstack(steps).astype(float)
    both = np.where(np.eye(12), 1 - loss, (1 - loss) ** 2)
    assert_close(arrived.T @ arrived / 5000, both, 0.03 * (loss < 1))  # 4 standard errors


@pytest.mark.parametrize("reach", [None, 0.8])
@pytest.mark.parametrize("count", [3, 30])
def test_with_occlusion_nothing_is_heard_across_a_wall(count, reach):
    rng = np.random.default_rng(0)
    starts = rng.uniform(-1, 1, (count, 2))
    walls = np.hstack([starts, starts + rng.normal(0, 1.5 / count**0.5, (count, 2))]).tolist()
    arena = rc.Arena(*(rc.Wall(wall[:2], wall[2:]) for wall in walls))
    poses = rng.uniform(-1, 1, (600, 2, 3))
    in_range = np.array([geometry.distance(*pair) <= (reach or math.inf) for pair in poses])
    hidden = np.array([geometry.hidden(*pair, walls) for pair in poses])
    assert min((in_range & hidden).sum(), (in_range & ~hidden).sum()) > 10
    for occluded, audible in (True, in_range & ~hidden), (False, in_range):
        readings = heard(rc.Channel(occluded=occluded), rc.Loudest(reach), poses, 1, arena=arena)
        assert readings[..., 0].tolist() == [[each] * 2 for each in audible]


def test_carry_changes_a_signal_on_its_way_within_the_channels_limits():
    def fade(listener, sender, signal, gain=1.0):
        return gain * signal / listener.distance(sender)

    readings = heard(rc.Channel(carry=fade), rc.Loudest(), IN_A_ROW, [0.25, 0.75, 0.3])
    assert_close(readings.ravel(), [1, 0.5, 0.5])


def test_carry_can_stop_a_signal():
    def only_from_ahead(listener, sender, signal):
        return signal, listener.offset(sender)[0] > 0

    readings = heard(rc.Channel(carry=only_from_ahead), rc.Loudest(), IN_A_ROW, [1, 0.5, 0.25])
    assert readings.ravel().tolist() == [0.5, 0.25, 0]


def test_a_channel_that_the_task_lacks_is_refused():
    with pytest.raises(RolecallError, match="no channel 1: the task has channels=1"):
        Stage(plain_task(channels=1, sensors=[rc.Loudest(channel=1)]), 1, 2)


def test_range_and_bearing_lists_the_nearest_senders_first():
    rng = np.random.default_rng(0)
    poses, signals = rng.uniform(-1, 1, (60, 5, 3)) * (1, 1, 3), rng.random((60, 5))
    readings = heard(rc.Channel(), rc.RangeAndBearing(1.0, senders=3), poses, signals)
    counts = set()
    for trial, robot in np.ndindex(60, 5):
        pose, expected = poses[trial, robot], np.zeros((3, 4))
        others = sorted((geometry.distance(pose, poses[trial, k]), k) for k in range(5) if k != robot)
        near = [(distance, k) for distance, k in others if distance <= 1]
        for row, (distance, k) in enumerate(near[:3]):
            bearing = geometry.direction(pose, poses[trial, k]) - pose[2]
            expected[row] = 1 - distance, math.cos(bearing), math.sin(bearing), signals[trial, k]
        assert_close(readings[trial, robot], expected.ravel(), 1e-5)
        counts.add(len(near))
    assert counts == {0, 1, 2, 3, 4}


@pytest.mark.parametrize("spot", [(1, 0), (0, 1), (-1, 0), (0, -1), (0, 0)])
def test_each_quadrant_holds_its_clockwise_edge(spot):
    readings = heard(rc.Channel(), rc.Quadrants(), [[(0, 0, 0), (*spot, 0)]], 0.5)
    assert readings[0, 0].tolist() == sensors.quadrants((0, 0, 0), [spot], [0.5])
