"""Ray casting, in the robot's own frame, where every ray is a fixed line and opposite rays share one.

A hit is a signed distance along its line, so one value serves the rays ahead and behind. NaN is a miss.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

from rolecall.engine.bits import farther, flip_sign, from_zero_to, nearer, sign_bits
from rolecall.engine.lanes import Lanes, as_bits, floats, from_bits, parameter, where
from rolecall.engine.layout import Field
from rolecall.engine.maths import cross, dot, fma, minimum, sqrt
from rolecall.engine.memory import load, store
from rolecall.world.robots import Robot
from rolecall.world.walls import Segment, fold_corners, fold_walls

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

    @property
    def perpendicular(self) -> "Line":
        return Line(not self.steep and abs(self.slope) < 1, -self.slope + 0.0)

    def along(self, x: Lanes, y: Lanes) -> Lanes:
        return _plus_times(y, self.slope, x) if self.steep else _plus_times(x, self.slope, y)

    def across(self, x: Lanes, y: Lanes) -> Lanes:
        """Positive to the left."""
        return _plus_times(-x, self.slope, y) if self.steep else _plus_times(y, -self.slope, x)


def _line(degrees: float) -> tuple[Line, bool]:
    """The line through a bearing, and whether the bearing points forward along it."""
    x, y = (round(f(math.radians(degrees)), 12) for f in (math.cos, math.sin))
    major, minor = (y, x) if abs(y) > abs(x) else (x, y)
    return Line(abs(y) > abs(x), round(minor / major, _DIGITS) + 0.0), major > 0


def lines_of(bearings: Sequence[float]) -> tuple[list[Line], list[tuple[Line, bool]]]:
    """The distinct lines, and each bearing's line and sense."""
    directions = [_line(bearing) for bearing in bearings]
    return list(dict.fromkeys(line for line, _ in directions)), directions


def _ends(robot: Robot, wall: Segment, axis: tuple[Lanes, Lanes]) -> list[tuple[Lanes, Lanes]]:
    """A wall's ends along an axis through the robot and to its left, times the axis's length."""
    x, y = robot.x, robot.y
    ends = (wall.start_x - x, wall.start_y - y), (wall.end_x - x, wall.end_y - y)
    return [(dot(*axis, *end), cross(*axis, *end)) for end in ends]


def single_rays(robot: Robot, bearings: Sequence[float], reach: float) -> list[Lanes]:
    """Closeness along one ray from the rim at each bearing, to the first wall or body."""
    radius = robot.task.radius
    lines, directions = lines_of(bearings)

    def corner(x: Lanes, y: Lanes) -> list[Lanes]:
        ahead, left = robot.offset((x, y))
        return [ahead, left, *(sign_bits(line.across(ahead, left)) for line in lines)]

    # Distances are from the centre, in units of each line's direction. For walls their inverses are
    # compared, which takes one division a wall. A line meets a wall whose ends lie on its two sides.
    def hit_wall(start: Sequence[Lanes], end: Sequence[Lanes], *inverses: Lanes) -> list[Lanes]:
        per_area, hits = 1 / cross(*start[:2], *end[:2]), {}
        edge = (end[0] - start[0]) * per_area, (end[1] - start[1]) * per_area
        for line, first, second in zip(lines, start[2:], end[2:], strict=True):
            hits[line] = from_bits(as_bits(line.across(*edge)) & (first ^ second))
        return [
            farther(hits[line], best, negative=not forward)
            for (line, forward), best in zip(directions, inverses, strict=True)
        ]

    # From here on they are in metres times the line's scale, as `along` gives them.
    def to_rim(along: Lanes, across: Lanes, line: Line) -> Lanes:
        return abs(along - sqrt(fma(-across, across, squares[line.scale])))

    def hit_body(other: Robot, *nearest: Lanes) -> list[Lanes]:
        centre, hits = robot.offset(other), {}
        for line in lines:
            if line in hits:
                continue
            partner = line.perpendicular
            along = line.along(*centre)
            across = partner.along(*centre)
            if partner not in lines:
                hits[line] = flip_sign(to_rim(abs(along), across, line), along)
                continue
            # A body meets only the nearer of two perpendicular lines, so they share a square root.
            distance = to_rim(farther(abs(along), abs(across)), nearer(abs(along), abs(across)), line)
            on_line = abs(along) > abs(across)
            hits[line] = where(on_line, flip_sign(distance, along), math.nan)
            hits[partner] = where(on_line, math.nan, flip_sign(distance, across))
        return [
            nearer(hits[line], best, negative=not forward)
            for (line, forward), best in zip(directions, nearest, strict=True)
        ]

    farthest = [(1 if forward else -1) * (reach + radius) for _, forward in directions]
    scales = [line.scale for line, _ in directions]
    if len(robot.task.arena.segments()):
        start = [parameter(scale / far) for scale, far in zip(scales, farthest, strict=True)]
        inverses = fold_corners(robot.task.arena, robot.x, robot.y, reach + radius, corner, hit_wall, *start)
        nearest = [scale**2 / inverse for scale, inverse in zip(scales, inverses, strict=True)]
    else:
        nearest = [parameter(far * scale) for scale, far in zip(scales, farthest, strict=True)]
    squares = {scale: parameter((radius * scale) ** 2) for scale in dict.fromkeys(scales)}
    nearest = robot.candidates(parameter(reach + 2 * radius)).fold(hit_body, *nearest)
    at_centre = parameter(1 + radius / reach)
    return [
        farther(fma(hit, parameter(-math.copysign(1, far) / (scale * reach)), at_centre), 0.0)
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
    # Lengths are in radii, so that the rays' places are the same for any robot.
    origins = [(math.cos(math.radians(bearing)), math.sin(math.radians(bearing))) for bearing in bearings]
    axis = robot.facing[0] * parameter(1 / radius), robot.facing[1] * parameter(1 / radius)

    def hit_wall(wall: Segment) -> tuple[()]:
        start, end = _ends(robot, wall, axis)
        edge_x, edge_y, area = end[0] - start[0], end[1] - start[1], cross(*start, *end)
        areas = [
            _plus_times(_plus_times(area, round(-x, _DIGITS), edge_y), round(y, _DIGITS), edge_x)
            for x, y in origins
        ]
        for line in lines:
            first, second = line.across(*start), line.across(*end)
            low, span = minimum(first, second), second - first
            per_span = 1 / span
            for ray, (own, forward) in enumerate(directions):
                if own == line:
                    x, y = origins[ray // rays]
                    side = round(line.slope * y - x if line.steep else y - line.slope * x, _DIGITS) + 0.0
                    best = load(nearest, row=ray)
                    hit = nearer(areas[ray // rays] * per_span, best, negative=not forward)
                    store(nearest, where(from_zero_to(side - low, abs(span)), hit, best), row=ray)
        return ()

    # There are more rays than registers, and scratch rows cost less than the compiler's spills.
    nearest = Field(f"{len(directions)} rays", len(directions), per_robot=False, scratch=True)
    no_hit = functools.cache(
        lambda scale, forward: parameter((1 if forward else -1) * reach / radius / scale)
    )
    for ray, (line, forward) in enumerate(directions):
        store(nearest, no_hit(line.scale, forward), row=ray)
    fold_walls(robot.task.arena, robot.x, robot.y, reach + radius, hit_wall, costly=True)
    readings = []
    for first in range(0, len(directions), rays):
        total = floats(0)
        for ray, (line, forward) in enumerate(directions[first : first + rays], first):
            total = fma(load(nearest, row=ray), line.scale * (1 if forward else -1), total)
        # Just under 1, so that rounding leaves exactly 0 where no ray hits.
        readings.append(farther(fma(total, parameter(-radius / (reach * rays)), 1 - 4e-7), 0.0))
    return readings
