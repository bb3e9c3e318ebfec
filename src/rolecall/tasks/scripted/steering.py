"""What the two e-puck scripts share. Turns and directions are positive to the left."""

import functools
import math
from collections.abc import Iterable, Sequence

from rolecall.world import Lanes, clip, maximum, where


def strongest(readings: Iterable[Lanes]) -> Lanes:
    return functools.reduce(maximum, readings)


def towards(ring: Sequence[Lanes]) -> Lanes:
    """A turn from -1 to 1 that faces a ring of sensors' source. It is 0 if they see nothing."""
    angles = [2 * math.pi * k / len(ring) for k in range(len(ring))]
    ahead, left = (
        sum((reading > 0) * f(angle) for reading, angle in zip(ring, angles, strict=True))
        for f in (math.cos, math.sin)
    )
    return where(ahead < 0, where(left < 0, -1, 1), clip(left / 2, -1, 1))


def wheels(forward: Lanes, turn: Lanes) -> dict[str, Lanes]:
    """The wheels' outputs for a speed and a turn, each from -1 to 1."""
    return {"left": (1 + forward - turn) / 2, "right": (1 + forward + turn) / 2}
