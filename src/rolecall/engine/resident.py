"""Trials that stay in their lanes from call to call, for robots that are driven from outside.

`Cpu` copies every trial into a lane and out again, which for a single step costs more than the step.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.cache import compiled
from rolecall.engine.layout import Status
from rolecall.engine.native import address_of, call
from rolecall.engine.rows import WIDTH, Floats, Ints
from rolecall.engine.states import States
from rolecall.engine.trace import Phase
from rolecall.engine.vector import aligned


@compiled
def _step(
    phases: NDArray[np.int64],
    trial: Ints,
    robot: Floats,
    output_rows: Ints,
    outputs: Floats,
    input_rows: Ints,
    inputs: Floats,
    trial_rows: Ints,
    of_trials: Ints,
) -> None:
    vectors, robots, stride, _ = robot.shape
    for vector in range(vectors):
        first = vector * WIDTH
        lanes = min(WIDTH, len(outputs) - first)
        for lane in range(lanes):
            for one in range(robots):
                for k in range(len(output_rows)):
                    robot[vector, one, np.uint32(output_rows[k]), lane] = outputs[first + lane, one, k]
        addresses = np.int64(trial[vector].ctypes.data), np.int64(robot[vector].ctypes.data)
        for k in range(len(phases)):
            call(phases[k, 0], (phases[k, 1], addresses[0], addresses[1], 0, 0, robots, stride * WIDTH))
        for lane in range(lanes):
            for k in range(len(trial_rows)):
                of_trials[first + lane, k] = trial[vector, np.uint32(trial_rows[k]), lane]
            for one in range(robots):
                for k in range(len(input_rows)):
                    inputs[first + lane, one, k] = robot[vector, one, np.uint32(input_rows[k]), lane]
        for lane in range(lanes, WIDTH):
            trial[vector, 0, lane] = Status.COLLIDED  # as for an ended trial, whatever a phase made of it


class Resident:
    """It steps every trial, so the caller must replace those that have ended. No phase may run a network.

    All states must keep their scratch. A step updates the trials' own rows in `states`, and only `whole`
    updates their robots'.
    """

    def __init__(self, phases: Sequence[Phase], states: States) -> None:
        layout, vectors = states.layout, -(-len(states) // WIDTH)
        self.states = states
        self._phases = phases  # the table points into them
        self._table = np.array([(address_of(x), x.constants.ctypes.data) for x in phases], np.int64)
        self._input_rows, self._output_rows = (
            np.array(x, np.int32) for x in (layout.input_rows, layout.output_rows)
        )
        self._trial = aligned(vectors * layout.trial_rows, WIDTH).reshape(vectors, -1, WIDTH)
        stride = layout.robot_rows | 1  # an odd stride spreads the robots over the cache's sets
        self._robot = aligned(vectors * states.robots * stride, WIDTH).reshape(vectors, -1, stride, WIDTH)
        self._trial[:] = self._robot[:] = 0
        lanes = np.arange(vectors * WIDTH)
        self.put(lanes, states.take(np.minimum(lanes, len(states) - 1)))  # spare lanes repeat the last

    def put(self, chosen: NDArray[np.intp], states: States) -> None:
        """Replace the chosen trials, from their next step on."""
        vector, lane = np.divmod(chosen, WIDTH)
        self._trial[vector[:, None], states.trial_rows, lane[:, None]] = states.trial
        self._robot[vector, :, : len(states.robot_rows), lane] = states.robot

    def step(self, outputs: Floats) -> Floats:
        """From every robot's outputs, (trials, robots, outputs), to its inputs after the phases."""
        states = self.states
        if outputs.shape != (len(states), states.robots, len(self._output_rows)):
            raise ValueError("the outputs are not those of the trials")
        inputs = np.empty((len(states), states.robots, len(self._input_rows)), np.float32)
        lanes = self._trial, self._robot.view(np.float32)
        kept = states.trial_rows, states.trial
        _step(self._table, *lanes, self._output_rows, outputs, self._input_rows, inputs, *kept)
        states.raise_fault()
        return inputs

    def whole(self) -> States:
        """`states`, up to date in every row."""
        vector, lane = np.divmod(np.arange(len(self.states)), WIDTH)
        self.states.trial[:] = self._trial[vector[:, None], self.states.trial_rows, lane[:, None]]
        self.states.robot[:] = self._robot[vector, :, : len(self.states.robot_rows), lane]
        return self.states
