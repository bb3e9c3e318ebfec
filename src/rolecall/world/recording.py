"""Trials stepped one step at a time, with everything written down."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.layout import Field, Status
from rolecall.engine.packed import Networks
from rolecall.world.channels import signal_field
from rolecall.world.scene import STEPS_DONE
from rolecall.world.simulation import Simulation
from rolecall.world.state import COS, HAS_COLLIDED, SIN, X, Y


@dataclass(frozen=True)
class Recording:
    """The first axes are (step, trial, robot). Step 0 is the start, and an ended trial stays as it was."""

    x: NDArray[np.float32]
    y: NDArray[np.float32]
    heading: NDArray[np.float32]
    signals: NDArray[np.float32]  # a last axis of channels
    readings: NDArray[np.float32]  # what was sensed during the step, in input order
    outputs: NDArray[np.float32]
    items: dict[str, NDArray[np.float32]]  # (trial, x and y)
    steps: NDArray[np.int32]  # how many each trial ran
    collided: NDArray[np.bool_]
    success: NDArray[np.float64]


def record(
    simulation: Simulation, networks: Networks | None, keys: NDArray[np.int32], robots: int
) -> Recording:
    task, program = simulation.task, simulation.program_for(robots)
    states = simulation.start(keys, robots, keep_scratch=True)
    frames = [states.robot.copy()]
    while (states.status == Status.RUNNING).any():
        simulation.advance(states, networks, 1)
        frames.append(states.robot.copy())
    values, column_of = np.stack(frames).view(np.float32), np.argsort(states.robot_rows)

    def rows(*fields: Field) -> NDArray[np.float32]:
        return values[..., column_of[[program.layout.row(field) for field in fields]]]

    x, y, cos, sin = np.moveaxis(rows(X, Y, COS, SIN), -1, 0)
    return Recording(
        x,
        y,
        np.arctan2(sin, cos),
        rows(*(signal_field(task, k) for k in range(len(task.all_channels())))),
        values[..., column_of[program.layout.input_rows]],
        values[..., column_of[program.layout.output_rows]],
        {name: states[item.field()].copy() for name, item in program.scene.items.items()},
        states[STEPS_DONE][:, 0].copy(),
        states[HAS_COLLIDED][:, 0] > 0,
        simulation.scores(states, "success")[0],
    )
