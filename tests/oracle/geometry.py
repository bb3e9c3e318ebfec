"""Points, rays, segments and discs. A pose may stand wherever a point is expected."""

import math


def clip(value, low, high):
    return max(low, min(high, value))


def distance(a, b):
    return math.hypot(b[0] - a[0], b[1] - a[1])


def direction(a, b):
    return math.atan2(b[1] - a[1], b[0] - a[0])


def wrap(angle):
    """The same angle, within [-pi, pi]."""
    return math.atan2(math.sin(angle), math.cos(angle))


def advance(point, angle, length):
    return point[0] + length * math.cos(angle), point[1] + length * math.sin(angle)


def seen_from(origin, angle, point):
    """How far a point lies (ahead, to the left) of someone at `origin` who faces `angle`."""
    dx, dy = point[0] - origin[0], point[1] - origin[1]
    return dx * math.cos(angle) + dy * math.sin(angle), dy * math.cos(angle) - dx * math.sin(angle)


def outline(corners):
    """The walls of a closed polygon."""
    return [(*a, *b) for a, b in zip(corners, corners[1:] + corners[:1], strict=True)]


def distance_to_wall(point, wall):
    a, b = wall[:2], wall[2:]
    along, aside = seen_from(a, direction(a, b), point)
    if 0 <= along <= distance(a, b):
        return abs(aside)
    return min(distance(point, a), distance(point, b))


def ray_to_wall(origin, angle, wall):
    """How far a ray travels to a wall; infinite if it misses or runs parallel."""
    a_ahead, a_left = seen_from(origin, angle, wall[:2])
    b_ahead, b_left = seen_from(origin, angle, wall[2:])
    if a_left == b_left or min(a_left, b_left) > 0 or max(a_left, b_left) < 0:
        return math.inf
    ahead = a_ahead + (b_ahead - a_ahead) * a_left / (a_left - b_left)
    return ahead if ahead >= 0 else math.inf


def ray_to_disc(origin, angle, centre, radius):
    """How far a ray travels to a disc; 0 if it starts inside, infinite if it misses."""
    if distance(origin, centre) <= radius:
        return 0.0
    ahead, left = seen_from(origin, angle, centre)
    if ahead < 0 or abs(left) > radius:
        return math.inf
    return ahead - math.sqrt(radius**2 - left**2)


def hidden(a, b, walls):
    """Whether the line between two centres crosses a wall."""
    return any(ray_to_wall(a, direction(a, b), wall) <= distance(a, b) for wall in walls)
