"""Trials stepped one step at a time, with everything written down."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.layout import Field, Status
from rolecall.engine.packed import Networks
from rolecall.world.channels import signal_field
from rolecall.world.program import Program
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
    memories: dict[str, NDArray[np.float32 | np.int32]]
    items: dict[str, NDArray[np.float32]]  # (trial, x and y)
    steps: NDArray[np.int32]  # how many each trial ran
    collided: NDArray[np.bool_]
    success: NDArray[np.float64]


def single_memories(program: Program) -> dict[str, Field]:
    """The robots' memories that hold one number. Tables are too large to write down in every step."""
    memories = program.scene.memories.items()
    return {memory.name: field for field, memory in memories if field.per_robot and field.size == 1}


def record(
    simulation: Simulation,
    networks: Networks | None,
    keys: NDArray[np.int32],
    robots: int,
    every: int = 1,
    *,
    brief: bool = False,
) -> Recording:
    """With `every`, the first axis counts frames that far apart. `brief` drops readings and memories."""
    task, program = simulation.task, simulation.program_for(robots)
    layout, memories = program.layout, {} if brief else single_memories(program)
    states = simulation.start(keys, robots, keep_scratch=True)
    groups = [
        [layout.row(field) for field in (X, Y, COS, SIN)],
        [layout.row(signal_field(task, k)) for k in range(len(task.all_channels()))],
        [] if brief else layout.input_rows,
        layout.output_rows,
        [layout.row(field) for field in memories.values()],
    ]
    columns = np.argsort(states.robot_rows)[[row for group in groups for row in group]]
    frames = np.empty((1 + -(-task.steps // every), len(keys), robots, len(columns)), np.int32)
    frames[0], count = states.robot[..., columns], 1
    while (states.status == Status.RUNNING).any():
        simulation.advance(states, networks, every)
        frames[count], count = states.robot[..., columns], count + 1
    ends = np.cumsum([len(group) for group in groups[:-1]])
    pose, signals, readings, outputs, remembered = np.split(frames[:count].view(np.float32), ends, axis=-1)
    x, y, cos, sin = np.moveaxis(pose, -1, 0)
    return Recording(
        x,
        y,
        np.arctan2(sin, cos),
        signals,
        readings,
        outputs,
        {
            name: remembered[..., k].view(states[field].dtype)
            for k, (name, field) in enumerate(memories.items())
        },
        {name: states[item.field()].copy() for name, item in program.scene.items.items()},
        states[STEPS_DONE][:, 0].copy(),
        states[HAS_COLLIDED][:, 0] > 0,
        simulation.scores(states, "success")[0],
    )
