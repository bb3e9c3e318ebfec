"""Tasks for the benchmarks of scale: larger groups at equal density, and arenas with many walls."""

import math

import rolecall as rc

AREA_FOR_EACH = 0.036  # m2 a robot, as for ten robots in the paper's home


def crowd(preset, robots):
    """A paper's task, with a start area that grows with the group."""
    half = math.sqrt(robots * AREA_FOR_EACH) / 2
    common = {"robots": robots, "steps": 400, "clearance": 0.016, "collisions": "count"}
    if preset == "lights":
        return rc.Lights(start=rc.Box((-half, half), (-half, half)), **common)
    return rc.Patrol(home=rc.Box((-2 * half, 0), (-half, half)), **common)


def _patrol_in(arena, start):
    return rc.Patrol(steps=400, collisions="count").build().replace(arena=arena, start=start)


def rooms(walls):
    """Rooms of the paper's size in a row, joined by its corridors: 8 walls for each."""
    boxes = []
    for left in (1.1 * k - 0.6 for k in range(walls // 8)):
        boxes += [rc.Box((left, left + 0.6), (-0.3, 0.3)), rc.Box((left + 0.6, left + 1.1), (-0.1, 0.1))]
    return _patrol_in(rc.Arena(*boxes), rc.Box((-0.6, boxes[-2].x[1]), (-0.3, 0.3)))


def round_room(walls):
    """One room 1 m across, whose wall is cut into ever shorter pieces."""
    angles = [2 * math.pi * k / walls for k in range(walls)]
    corners = [(0.5 * math.cos(angle), 0.5 * math.sin(angle)) for angle in angles]
    arena = rc.Arena(*(rc.Wall(corners[k - 1], corners[k]) for k in range(walls)))
    return _patrol_in(arena, rc.Box((-0.35, 0.35), (-0.35, 0.35)))
