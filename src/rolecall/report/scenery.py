"""The zones, lights and items of a trial, and which of them each robot is at."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.report.colours import PLACE_COLOURS
from rolecall.world import BaseTask, Box, Item, Light
from rolecall.world.parts import numbered
from rolecall.world.program import Program

AT_A_POINT = 4  # a robot is at a point within this many of its own radii


class Landmark(NamedTuple):
    name: str
    colour: str
    shape: Literal["box", "disc", "point"]
    x: float  # its centre
    y: float
    half_width: float  # for a point, how near a robot must be
    half_height: float
    slack: float = 0.0  # how far outside a disc a robot's centre may be

    def holds(self, x: NDArray[np.float32], y: NDArray[np.float32]) -> NDArray[np.bool_]:
        dx, dy = x - np.float64(self.x), y - np.float64(self.y)
        if self.shape == "box":
            return (np.abs(dx) <= self.half_width) & (np.abs(dy) <= self.half_height)
        return np.hypot(dx, dy) <= self.half_width + self.slack

    @property
    def area(self) -> float:
        return (4 if self.shape == "box" else math.pi) * self.half_width * self.half_height


def _names(places: Sequence[Box | Light | Item], settings: BaseTask) -> list[str]:
    """An item's own name; else that of the setting that holds the place; else its kind."""
    keys = {value: key for key, value in settings if isinstance(value, Box | Light)}
    names = [place.name if isinstance(place, Item) else keys.get(place, place.kind) for place in places]
    counts = Counter(names)
    return numbered([name + "{}" * (counts[name] > 1) for name in names])


def landmarks_of(
    program: Program, settings: BaseTask, items: Mapping[str, NDArray[np.float32]]
) -> list[Landmark]:
    """Every place that a part of the task refers to. `items` says where those lie in this trial."""
    known = dict.fromkeys([*program.scene.places, *program.scene.items.values()])
    places = [place for place in known if isinstance(place, Box | Light | Item)]
    body, landmarks = program.task.radius, []
    for k, (name, place) in enumerate(zip(_names(places, settings), places, strict=True)):
        colour = PLACE_COLOURS[k % len(PLACE_COLOURS)]
        if isinstance(place, Box):
            (left, right), (bottom, top) = place.x, place.y
            centre, halves = (
                ((left + right) / 2, (bottom + top) / 2),
                ((right - left) / 2, (top - bottom) / 2),
            )
            landmarks.append(Landmark(name, colour, "box", *centre, *halves))
            continue
        x, y = items[place.name].tolist() if isinstance(place, Item) else (place.x, place.y)
        if radius := getattr(place, "radius", 0.0):
            # An item is a thing, which robots reach by touching it. A zone is ground that they stand on.
            slack = body if isinstance(place, Item) else 0.0
            landmarks.append(Landmark(name, colour, "disc", x, y, radius, radius, slack))
        else:
            landmarks.append(Landmark(name, colour, "point", x, y, AT_A_POINT * body, AT_A_POINT * body))
    return landmarks


def roles_at(
    landmarks: Sequence[Landmark], x: NDArray[np.float32], y: NDArray[np.float32]
) -> NDArray[np.int16]:
    """For each position, the number of the smallest landmark that holds it, or -1."""
    roles = np.full(x.shape, -1, np.int16)
    for k in sorted(range(len(landmarks)), key=lambda k: -landmarks[k].area):
        roles[landmarks[k].holds(x, y)] = k
    return roles
