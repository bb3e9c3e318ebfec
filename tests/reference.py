"""Poses and readings recorded from JBotEvolver (BioMachinesLab/jbotevolver, ac7b9e9), with noise off.

The recordings are not part of this repository. Set ROLECALL_REFERENCE to the folder that holds
`jbotevolver/`; without it, a test that loads them is skipped. Units are metres and radians, and
the values have ten decimals.
"""

import csv
import math
import os
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace

import pytest

LIGHT = (0.49, 0.0)
LIGHT_RANGE = 0.3
OBSTACLE_RANGE = 0.2


def walls():
    """The arena as 32 segments (ax, ay, bx, by): the faces of eight thin boxes."""
    thin = 0.0025
    boxes = [(-0.55, 0.0, thin, 0.6), (0.55, 0.0, thin, 0.2)]
    for side in (-1, 1):
        boxes += [(-0.25, side * 0.3, 0.6, thin), (0.05, side * 0.2, thin, 0.2), (0.3, side * 0.1, 0.5, thin)]
    segments = []
    for x, y, width, height in boxes:
        x0, x1, y0, y1 = x - width / 2, x + width / 2, y - height / 2, y + height / 2
        segments += [(x0, y0, x1, y0), (x1, y0, x1, y1), (x1, y1, x0, y1), (x0, y1, x0, y0)]
    return segments


def drives():
    """Sequences from rest: a `start` pose, then each step's (left, right) `outputs` and `poses` after it."""
    return [
        SimpleNamespace(
            start=_pose(rows[0]),
            outputs=[(float(row["out_left"]), float(row["out_right"])) for row in rows[1:]],
            poses=[_pose(row) for row in rows[1:]],
        )
        for rows in _groups("drive.csv", "seq")
    ]


def obstacle_scenes():
    """Scenes with an `opening`, `rays`, and each robot's `poses`, `wall` readings and `robot` readings."""
    return [
        SimpleNamespace(
            opening=math.radians(float(rows[0]["angle_deg"])),
            rays=int(rows[0]["rays"]),
            poses=[_pose(row) for row in rows],
            wall=[_readings(row, "wall") for row in rows],
            robot=[_readings(row, "robot") for row in rows],
        )
        for rows in _groups("obstacle.csv", "scene")
    ]


def light_scenes():
    """Scenes of one robot, with an `opening`, its `pose` and its `light` readings."""
    return [
        SimpleNamespace(
            opening=math.radians(float(row["angle_deg"])), pose=_pose(row), light=_readings(row, "light")
        )
        for row in _rows("light.csv")
    ]


def _rows(name):
    folder = os.environ.get("ROLECALL_REFERENCE")
    if not folder:
        pytest.skip("set ROLECALL_REFERENCE to the folder that holds JBotEvolver's recordings")
    with (Path(folder) / "jbotevolver" / name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _groups(name, column):
    return [list(rows) for _, rows in groupby(_rows(name), key=lambda row: row[column])]


def _pose(row):
    return float(row["x"]), float(row["y"]), float(row["theta"])


def _readings(row, sensor):
    return [float(row[f"{sensor}{k}"]) for k in range(8)]
