"""Ray casting, in the robot's own frame, where every ray is a fixed line and opposite rays share one.

A hit is a signed distance along its line. The bits of a float rise with its size and put every negative
number after every positive one, so an unsigned minimum finds the nearest hit ahead and a signed minimum
the nearest behind, with no test of the sign. NaN, which marks a miss, loses both.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

from rolecall.engine.lanes import Lanes, apply, as_bits, floats, from_bits, parameter, where
from rolecall.engine.layout import Kind
from rolecall.engine.maths import cross, flip_sign, fma, maximum, minimum, sqrt
from rolecall.world.robots import Robot
from rolecall.world.walls import Segment, fold_walls

_DIGITS = 9  # directions and offsets that agree this far are computed once


def _plus_times(base: Lanes, factor: float, value: Lanes) -> Lanes:
    if factor in (0, 1, -1):
        return base if factor == 0 else base + value if factor == 1 else base - value
    return fma(value, factor, base)


class Line(NamedTuple):
    """A direction, scaled so that its larger component is 1: projecting on it then takes one operation."""

    steep: bool  # the direction is (slope, 1), not (1, slope)
    slope: float

    @property
    def scale(self) -> float:
        """The direction's length."""
        return math.hypot(1, self.slope)

    def along(self, x: Lanes, y: Lanes) -> Lanes:
        return _plus_times(y, self.slope, x) if self.steep else _plus_times(x, self.slope, y)

    def across(self, x: Lanes, y: Lanes) -> Lanes:
        """Positive to the left, or for a steep line to the right."""
        return _plus_times(x, -self.slope, y) if self.steep else _plus_times(y, -self.slope, x)


def _line(degrees: float) -> tuple[Line, bool]:
    """The line through a bearing, and whether the bearing points forward along it."""
    x, y = (round(f(math.radians(degrees)), 12) for f in (math.cos, math.sin))
    major, minor = (y, x) if abs(y) > abs(x) else (x, y)
    return Line(abs(y) > abs(x), round(minor / major, _DIGITS) + 0.0), major > 0


def lines_of(bearings: Sequence[float]) -> tuple[list[Line], list[tuple[Line, bool]]]:
    """The distinct lines, and each bearing's line and sense."""
    directions = [_line(bearing) for bearing in bearings]
    return list(dict.fromkeys(line for line, _ in directions)), directions


def _nearer(hit: Lanes, best: Lanes, forward: bool) -> Lanes:
    bits = as_bits(hit)
    return (
        where(apply("less_unsigned", Kind.MASK, bits, best), bits, best) if forward else minimum(bits, best)
    )


def _no_hit(distance: float, forward: bool) -> Lanes:
    return as_bits(parameter(distance if forward else -distance))


def _ends(robot: Robot, wall: Segment) -> tuple[tuple[Lanes, Lanes], tuple[Lanes, Lanes]]:
    return robot.offset((wall.start_x, wall.start_y)), robot.offset((wall.end_x, wall.end_y))


def single_rays(robot: Robot, bearings: Sequence[float], reach: float) -> list[Lanes]:
    """Closeness along one ray from the rim at each bearing, to the first wall or body."""
    radius = robot.task.radius
    lines, directions = lines_of(bearings)

    # Distances are from the centre, in units of each line's direction. For walls their inverses are
    # compared, which takes one division a wall.
    def hit_wall(wall: Segment, *inverses: Lanes) -> list[Lanes]:
        start, end = _ends(robot, wall)
        per_area = 1 / cross(*start, *end)
        hits = {}
        for line in lines:
            first, second = line.across(*start), line.across(*end)
            hits[line] = (
                first * second <= 0,
                ((first - second) if line.steep else (second - first)) * per_area,
            )
        return [
            where(hits[line][0], (maximum if forward else minimum)(hits[line][1], best), best)
            for (line, forward), best in zip(directions, inverses, strict=True)
        ]

    # From here on they are in metres times the line's scale, as `along` gives them.
    def hit_body(other: Robot, *nearest: Lanes) -> list[Lanes]:
        centre, hits = robot.offset(other), {}
        for line in lines:
            along, across = line.along(*centre), line.across(*centre)
            hits[line] = along - flip_sign(sqrt(fma(-across, across, squares[line.scale])), along)
        return [
            _nearer(hits[line], best, forward)
            for (line, forward), best in zip(directions, nearest, strict=True)
        ]

    farthest = [(1 if forward else -1) * (reach + radius) for _, forward in directions]
    scales = [line.scale for line, _ in directions]
    if len(robot.task.arena.segments()):
        start = [parameter(scale / far) for scale, far in zip(scales, farthest, strict=True)]
        inverses = fold_walls(robot.task.arena, robot.x, robot.y, reach + radius, hit_wall, *start)
        nearest = [as_bits(scale**2 / inverse) for scale, inverse in zip(scales, inverses, strict=True)]
    else:
        nearest = [as_bits(parameter(far * scale)) for scale, far in zip(scales, farthest, strict=True)]
    squares = {scale: parameter((radius * scale) ** 2) for scale in dict.fromkeys(scales)}
    nearest = robot.others.fold(hit_body, *nearest)
    at_centre = parameter(1 + radius / reach)
    return [
        maximum(fma(from_bits(hit), parameter(-math.copysign(1, far) / (scale * reach)), at_centre), 0.0)
        for hit, scale, far in zip(nearest if len(bearings) > 1 else [nearest], scales, farthest, strict=True)
    ]


def wall_fans(
    robot: Robot, bearings: Sequence[float], opening: float, rays: int, reach: float
) -> list[Lanes]:
    """For each bearing, the mean closeness to walls over a fan of rays from that point of the rim."""
    if not len(robot.task.arena.segments()):
        return [floats(0)] * len(bearings)
    radius = robot.task.radius
    offsets = [opening * (k / (rays - 1) - 0.5) if rays > 1 else 0.0 for k in range(rays)]
    lines, directions = lines_of([bearing + offset for bearing in bearings for offset in offsets])
    # Each sensor's point on the rim, in radii.
    origins = [(math.cos(math.radians(bearing)), math.sin(math.radians(bearing))) for bearing in bearings]

    def hit_wall(wall: Segment, *nearest: Lanes) -> list[Lanes]:
        # With lengths in radii, the rays' places are the same for any robot.
        start, end = ((x * per_radius, y * per_radius) for x, y in _ends(robot, wall))
        edge_x, edge_y, area = end[0] - start[0], end[1] - start[1], cross(*start, *end)
        areas = [
            _plus_times(_plus_times(area, round(-x, _DIGITS), edge_y), round(y, _DIGITS), edge_x)
            for x, y in origins
        ]
        found = list(nearest)
        for line in lines:
            first, second = line.across(*start), line.across(*end)
            low, high = minimum(first, second), maximum(first, second)
            per_side = 1 / ((first - second) if line.steep else (second - first))
            for ray, (own, forward) in enumerate(directions):
                if own == line:
                    x, y = origins[ray // rays]
                    side = round(x - line.slope * y if line.steep else y - line.slope * x, _DIGITS)
                    hit = _nearer(areas[ray // rays] * per_side, found[ray], forward)
                    found[ray] = where((low <= side) & (high >= side), hit, found[ray])
        return found

    per_radius = parameter(1 / radius)
    no_hit = functools.cache(lambda scale, forward: _no_hit(reach / radius / scale, forward))
    start = [no_hit(line.scale, forward) for line, forward in directions]
    nearest = fold_walls(robot.task.arena, robot.x, robot.y, reach + radius, hit_wall, *start, few=4)
    readings = []
    for first in range(0, len(nearest), rays):
        # Summing what each ray falls short by leaves exactly 0 where none hits.
        total = floats(0)
        for ray in range(first, first + rays):
            line, forward = directions[ray]
            total = fma(
                from_bits(start[ray]) - from_bits(nearest[ray]), line.scale * (1 if forward else -1), total
            )
        readings.append(total * parameter(radius / (reach * rays)))
    return readings
