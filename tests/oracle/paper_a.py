"""The world of Martins and Urbano. A step is `sense`, the networks, `act`, `collided`, then scoring.

Noise comes from a callback `noise(robot, use, k)` that returns a factor. `use` is "obstacle",
"light0"..., "heard0"..., "own0"..., "wheels" or "signal0"..., and k counts within it.
"""

import math
from dataclasses import dataclass, field, replace
from itertools import combinations

from oracle import sensors
from oracle.geometry import advance, clip, distance, distance_to_wall, outline


@dataclass
class World:
    walls: list
    lights: list
    obstacle_range: float
    light_range: float
    signal_range: float
    channels: int = 1
    hearing: str | None = "loudest"  # "loudest", "bands", or None for no sensor of others' signals
    single_rays: bool = False
    wall_rays: int = 7
    obstacle_bearings: list = field(default_factory=lambda: sensors.ring(8))
    obstacle_opening: float = math.pi / 2
    obstacle_between_bodies: bool = False
    light_bearings: list = field(default_factory=lambda: sensors.ring(8))
    light_opening: float = math.pi / 2
    light_between_bodies: bool = False
    radius: float = 0.037
    axle: float = 0.052
    max_speed: float = 0.1
    dt: float = 0.1


def patrol(**changes):
    """The two-role task: a home, and a corridor with a light."""
    lower = [(-0.6, -0.3), (0.0, -0.3), (0.0, -0.1), (0.5, -0.1)]
    upper = [(0.5, 0.1), (0.0, 0.1), (0.0, 0.3), (-0.6, 0.3)]
    world = World(outline(lower + upper), [(0.4, 0.0)], obstacle_range=0.2, light_range=0.3, signal_range=1.2)
    return replace(world, **changes)


def lights(count=2, **changes):
    """The three-role task, or its extension to `count` lights, with one channel for each light.

    That is TwoRoleAct; OneRoleAct is `lights(channels=1, hearing="bands")`.
    """
    # Neighbouring lights stand 2 r sin(pi / count) apart, and their zones reach 0.4 m.
    radius = 0.7 if count == 1 else max(0.7, 0.4 / math.sin(math.pi / count))
    places = [advance((0.0, 0.0), math.pi + angle, radius) for angle in sensors.ring(count)]
    world = World([], places, obstacle_range=0.1, light_range=2.0, signal_range=2.0, channels=count)
    return replace(world, **changes)


@dataclass
class State:
    world: World
    poses: list  # (x, y, heading) for each robot; headings are not wrapped
    signals: list  # signals[robot][channel], as emitted in the last step
    wheels: list | None = None  # latched (left, right) speeds for each robot; at rest by default

    def __post_init__(self):
        if self.wheels is None:
            self.wheels = [(0.0, 0.0) for _ in self.poses]


def no_noise(robot, use, k):
    return 1.0


def exact_readings(state, robot):
    """One robot's (use, values) for each sensor, in input order."""
    w, pose = state.world, state.poses[robot]
    others = [other for i, other in enumerate(state.poses) if i != robot]
    if w.single_rays:
        values = sensors.single_rays(pose, others, w.walls, w.obstacle_bearings, w.obstacle_range, w.radius)
    else:
        cones = w.obstacle_bearings, w.obstacle_opening, w.obstacle_range
        values = sensors.obstacle(
            pose, others, w.walls, *cones, w.radius, w.wall_rays, w.obstacle_between_bodies
        )
    yield "obstacle", values

    radii = w.radius if w.light_between_bodies else 0.0
    for n, light in enumerate(w.lights):
        values = sensors.cones(pose, [light], w.light_bearings, w.light_opening, w.light_range, radii)
        yield f"light{n}", values

    for channel in range(w.channels):
        if w.hearing is not None:
            hear = {"loudest": sensors.loudest, "bands": sensors.bands}[w.hearing]
            theirs = [signals[channel] for i, signals in enumerate(state.signals) if i != robot]
            yield f"heard{channel}", hear(pose, others, theirs, w.signal_range)
        yield f"own{channel}", sensors.own_signal(state.signals[robot][channel])


def sense(state, noise=no_noise):
    """Each robot's readings, in [0, 1]."""
    return [
        [
            clip(value * noise(robot, use, k), 0.0, 1.0)
            for use, values in exact_readings(state, robot)
            for k, value in enumerate(values)
        ]
        for robot in range(len(state.poses))
    ]


def rescale(readings):
    """One robot's readings as NEAT4J's networks take them."""
    return [2 * value - 1 for value in readings]


def act(state, outputs, noise=no_noise):
    """Move on the latched speeds, then latch each robot's (left, right, signals...), all in [0, 1]."""
    w = state.world
    assert len(outputs) == len(state.poses)
    for robot, output in enumerate(outputs):
        assert len(output) == 2 + w.channels
        pose, (left, right) = state.poses[robot], state.wheels[robot]
        x, y = advance(pose, pose[2], w.dt * (left + right) / 2)
        state.poses[robot] = x, y, pose[2] + w.dt * (right - left) / w.axle
        state.wheels[robot] = tuple(
            clip(2 * w.max_speed * (value - 0.5) * noise(robot, "wheels", k), -w.max_speed, w.max_speed)
            for k, value in enumerate(output[:2])
        )
        state.signals[robot] = [
            clip(value * noise(robot, f"signal{channel}", 0), 0.0, 1.0)
            for channel, value in enumerate(output[2:])
        ]


def collided(state):
    w = state.world
    with_robot = any(distance(a, b) < 2 * w.radius for a, b in combinations(state.poses, 2))
    with_wall = any(distance_to_wall(pose, wall) < w.radius for pose in state.poses for wall in w.walls)
    return with_robot or with_wall


def in_corridor(state):
    """How many centres are in the two-role task's corridor."""
    return sum(0 <= x <= 0.5 and -0.1 <= y <= 0.1 for x, y, _ in state.poses)


def distances(state, light=0):
    """Each robot's distance to one light."""
    return [distance(pose, state.world.lights[light]) for pose in state.poses]


def emitted(state, channel=0):
    """Each robot's signal on one channel."""
    return [signals[channel] for signals in state.signals]
