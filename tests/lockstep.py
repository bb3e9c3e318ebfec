"""Running the engine and the oracle side by side.

Robots are chaotic, so before each step the oracle is given the engine's state. What is compared is then
one step's arithmetic, and the tolerances follow from float32's precision.
"""

import math
import zlib
from dataclasses import dataclass, field, replace

import numpy as np
from oracle import geometry, paper_a
from staging import assert_close
from topologies import naive, pack, remembered

from rolecall.engine.layout import Status
from rolecall.engine.noise import KEY
from rolecall.world.actuators import WHEEL_SPEEDS

READING, OUTPUT, MOTION, SCORE = 1e-5, 1e-5, 1e-6, 1e-5
NUDGE = 1e-6  # m or rad: a few float32 roundings
NUDGES = [sign * NUDGE * axis for axis in np.eye(3) for sign in (-1, 1)]
_WORD, _GOLDEN = 2**32, 0x9E3779B9


def _mix(bits):
    bits %= _WORD
    bits = (bits ^ bits >> 16) * 0x21F0AAAD % _WORD
    bits = (bits ^ bits >> 15) * 0x735A2D97 % _WORD
    return bits ^ bits >> 15


def noise_factor(key, steps_done, robot, use, k, noise):
    """The engine's noise in plain integers. Changing it changes the result of every seed."""
    now = _mix(_mix(key[0] + steps_done * _GOLDEN) ^ key[1] % _WORD)
    bits = _mix(now + zlib.crc32(use.encode()) + robot * _GOLDEN)
    for _ in range(k // 8):
        bits = _mix(bits + _GOLDEN)
    signed = (bits * 0x915F77F5 ** (k % 8) + 2**31) % _WORD - 2**31
    return 1 + noise * signed / 2**31


def assert_readings(found, sense, poses, tolerance=READING, scale=1.0):
    """`found[robot][k]` is what `sense(poses)` gives.

    Where a ray grazes a wall or a target lies on a cone's edge, rounding decides. So a reading may differ
    if, and as far as, the oracle's own does when that robot is nudged.
    """
    expected = np.array(sense(poses))
    for robot in np.flatnonzero((~(abs(found - expected) <= tolerance)).any(axis=1)):
        nearby = [expected[robot]]
        for nudge in NUDGES:
            moved = np.array(poses)
            moved[robot] += nudge * (scale, scale, 1)
            nearby.append(sense(moved.tolist())[robot])
        nearest = np.clip(found[robot], np.min(nearby, axis=0), np.max(nearby, axis=0))
        assert np.isfinite(found[robot]).all()
        assert_close(found[robot], nearest, tolerance, f"robot {robot} of {poses}")


def assert_poses(found, expected, scale=1.0):
    expected = np.array(expected)
    assert_close(found[..., :2], expected[..., :2], MOTION * scale)
    assert_close(np.angle(np.exp(1j * (found[..., 2] - expected[..., 2]))), 0, MOTION)


def assert_thought(network, readings, outputs, before, after):
    """One step of one trial's robots: their outputs, and what their delayed links will read next."""
    inputs = readings.shape[1]
    kept = remembered(network, inputs)
    for robot in range(len(readings)):
        oracle = naive(network, inputs, outputs.shape[1])
        oracle.values[inputs:] = before[robot, : len(network)].view(np.float32).tolist()
        assert_close(outputs[robot], oracle.step(readings[robot].tolist()), OUTPUT)
        assert_close(after[robot, kept].view(np.float32), np.array(oracle.values[inputs:])[kept], OUTPUT)


def drive(stage, networks):
    """Give trial k network k, and return the batch."""
    batch = pack(networks, len(stage.program.inputs), len(stage.program.outputs))
    stage.states.network[:] = range(len(networks))
    stage.states.make_room_for(max(map(len, networks)))
    return batch


@dataclass
class Record:
    """What happened in one trial."""

    scored: list = field(default_factory=list)  # the oracle's state after each step that counts
    readings: list = field(default_factory=list)
    collided: bool = False


def _near(world, poses):
    """The world without the walls that no robot can sense or touch, to save the oracle's time."""
    reach = world.obstacle_range + 2 * world.radius
    walls = [w for w in world.walls if any(geometry.distance_to_wall(pose, w) < reach for pose in poses)]
    return replace(world, walls=walls)


def follow(stage, world, networks):
    """Run e-puck trials to their ends, checking every step against the oracle. Returns their records."""
    states, task, batch = stage.states, stage.task, drive(stage, networks)
    records = [Record() for _ in networks]
    for step in range(task.steps):
        running = np.flatnonzero(states.status == Status.RUNNING)
        before = stage.poses().tolist(), stage.signals().tolist(), states[WHEEL_SPEEDS].tolist()
        neurons = states.neurons.copy()
        stage.advance(1, batch)
        poses, signals, readings, outputs = stage.poses(), stage.signals(), stage.readings(), stage.outputs()
        for k in running:
            key, record = states[KEY][k].tolist(), records[k]

            def noise(robot, use, index, key=key, step=step):
                use = use.replace("heard", str(world.hearing))
                return noise_factor(key, step, robot, use, index, task.noise)

            state = paper_a.State(_near(world, before[0][k]), *(part[k] for part in before))

            def sense(poses, state=state, noise=noise):
                return paper_a.sense(replace(state, poses=poses), noise)

            assert_readings(readings[k], sense, state.poses)
            assert_thought(networks[k], readings[k], outputs[k], neurons[k], states.neurons[k])
            paper_a.act(state, outputs[k].tolist(), noise)
            assert_poses(poses[k], state.poses)
            assert_close(states[WHEEL_SPEEDS][k], state.wheels, MOTION / 10)
            assert_close(signals[k], state.signals, MOTION)

            state = replace(state, poses=poses[k].tolist(), signals=signals[k].tolist())
            bodies = [replace(state.world, radius=world.radius + nudge) for nudge in (-NUDGE, NUDGE)]
            touching = {paper_a.collided(replace(state, world=body)) for body in bodies}
            ended = states.status[k] == Status.COLLIDED
            assert ended in (touching if task.collisions == "end" else {False})
            record.collided |= True in touching
            record.readings.append(readings[k])
            if not ended:
                record.scored.append(state)
                assert states.status[k] == (Status.FINISHED if step + 1 == task.steps else Status.RUNNING)
    return records


def spread(rng, world, spots):
    """A pose near each (x, y, reach), such that no robot touches anything."""
    poses = []
    for x, y, reach in spots:
        while True:
            pose = (*rng.uniform(-reach, reach, 2) + np.array([x, y]), rng.uniform(-math.pi, math.pi))
            if not paper_a.collided(paper_a.State(world, [*poses, pose], [])):
                break
        poses.append(pose)
    return poses
