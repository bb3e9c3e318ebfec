"""Sensors as pure functions, without noise.

`others` are the other robots' centres, and `signals` are theirs, in the same order. Bearings are
relative to the heading, `opening` is a cone's full angle, and `reach` is the sensor's range.
"""

import math

from oracle.geometry import advance, clip, direction, distance, ray_to_disc, ray_to_wall, wrap


def ring(count):
    """Evenly spaced bearings, the first straight ahead."""
    return [2 * math.pi * k / count for k in range(count)]


def proximity(length, reach):
    return clip(1 - length / reach, 0.0, 1.0)


def cones(pose, targets, bearings, opening, reach, radii=0.0):
    """The proximity of the nearest target whose centre is strictly inside each cone.

    To measure between bodies, give the sum of the robot's and the target's radius as `radii`.
    """
    readings = []
    for bearing in bearings:
        best = 0.0
        for target in targets:
            if abs(wrap(direction(pose, target) - pose[2] - bearing)) < opening / 2:
                best = max(best, proximity(distance(pose, target) - radii, reach))
        readings.append(best)
    return readings


def wall_cones(pose, walls, bearings, opening, reach, radius, rays):
    """The mean proximity over a fan of rays from each sensor's point on the rim."""
    offsets = [0.0] if rays == 1 else [-opening / 2 + opening * k / (rays - 1) for k in range(rays)]
    readings = []
    for bearing in bearings:
        angle = pose[2] + bearing
        rim = advance(pose, angle, radius)
        total = 0.0
        for offset in offsets:
            nearest = min((ray_to_wall(rim, angle + offset, wall) for wall in walls), default=math.inf)
            total += proximity(nearest, reach)
        readings.append(total / rays)
    return readings


def obstacle(pose, others, walls, bearings, opening, reach, radius, rays, between_bodies=False):
    """The larger of the wall reading and the robot reading of each cone."""
    of_walls = wall_cones(pose, walls, bearings, opening, reach, radius, rays)
    of_robots = cones(pose, others, bearings, opening, reach, 2 * radius if between_bodies else 0.0)
    return [max(pair) for pair in zip(of_walls, of_robots, strict=True)]


def single_rays(pose, others, walls, bearings, reach, radius):
    """One ray from the rim along each bearing, which stops at a wall or a body."""
    readings = []
    for bearing in bearings:
        angle = pose[2] + bearing
        rim = advance(pose, angle, radius)
        hits = [ray_to_wall(rim, angle, wall) for wall in walls]
        hits += [ray_to_disc(rim, angle, other, radius) for other in others]
        readings.append(proximity(min(hits, default=math.inf), reach))
    return readings


def audible(pose, others, signals, reach):
    return [signal for other, signal in zip(others, signals, strict=True) if distance(pose, other) <= reach]


def loudest(pose, others, signals, reach):
    return [max(audible(pose, others, signals, reach), default=0.0)]


def own_signal(signal):
    return [signal]


def band(signal):
    """0 for [0, 1/3), 1 for [1/3, 2/3), 2 for [2/3, 1]."""
    if signal < 1 / 3:
        return 0
    return 1 if signal < 2 / 3 else 2


def bands(pose, others, signals, reach):
    heard = [band(signal) for signal in audible(pose, others, signals, reach)]
    return [1.0 if k in heard else 0.0 for k in range(3)]


def quadrant(pose, other):
    """0 front right, 1 front left, 2 rear left, 3 rear right; each holds its clockwise edge."""
    angle = wrap(direction(pose, other) - pose[2])
    return math.floor(angle / (math.pi / 2) + 1) % 4


def quadrants(pose, others, signals):
    """The signal of the nearest agent in each quadrant (the first of equals), or 0."""
    readings, nearest = [0.0] * 4, [math.inf] * 4
    for other, signal in zip(others, signals, strict=True):
        k = quadrant(pose, other)
        if distance(pose, other) < nearest[k]:
            readings[k], nearest[k] = signal, distance(pose, other)
    return readings
