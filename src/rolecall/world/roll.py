"""Trials that meet their task's disturbance on the way."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.packed import Networks
from rolecall.engine.states import States
from rolecall.world.regrouping import Cohort, disturb
from rolecall.world.scene import STEPS_DONE

if TYPE_CHECKING:
    from rolecall.world.simulation import Simulation


class Roll:
    """A batch of trials from their start. Once robots have left or joined, it may hold two group sizes."""

    def __init__(self, simulation: Simulation, starts: States) -> None:
        self.simulation = simulation
        self.cohorts = [Cohort.whole(starts)]
        self.step = 0
        self._starters, disturbance = starts.robots, simulation.task.disturbance
        self._at = disturbance.step_in(simulation.task) if disturbance else simulation.task.steps

    def advance(self, networks: Networks | None, steps: int) -> None:
        """Robots leave and join just before the step that follows the disturbance's `at`."""
        end = min(self.step + steps, self.simulation.task.steps)
        if self.step <= self._at < end:
            self._advance_to(self._at, networks)
            self.cohorts = disturb(self.simulation, self.cohorts[0].states)
        self._advance_to(end, networks)

    def _advance_to(self, step: int, networks: Networks | None) -> None:
        for cohort in self.cohorts if step > self.step else ():
            self.simulation.advance(cohort.states, networks, step - self.step)
        self.step = step

    def robot_steps(self, cohort: Cohort) -> NDArray[np.int64]:
        steps, robots = cohort.states[STEPS_DONE][:, 0].astype(np.int64), cohort.states.robots
        return steps * robots + self._at * (self._starters - robots)
