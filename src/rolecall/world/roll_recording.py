"""Recording trials whose robots leave and join."""

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.packed import Networks
from rolecall.engine.states import States
from rolecall.world.program import Program
from rolecall.world.recording import Recording, record
from rolecall.world.regrouping import copy_robots
from rolecall.world.roll import Roll
from rolecall.world.simulation import Simulation

_ABSENT = np.float32("nan").view(np.int32)


class _Staged(Simulation):
    """Runs a roll, and shows it as states with a fixed place for everyone who is ever there."""

    def __init__(self, simulation: Simulation, starters: int) -> None:
        vars(self).update(vars(simulation))
        self._real, self._starters = simulation, starters

    def program_for(self, robots: int) -> Program:
        return self._real.program_for(self._starters)

    def start(self, keys: NDArray[np.int32], robots: int, *, keep_scratch: bool = False) -> States:
        starts = self._real.start(keys, self._starters, keep_scratch=keep_scratch)
        self._roll = Roll(self._real, starts)
        stage = States.zeros(starts.layout, len(keys), robots, keep_scratch=keep_scratch)
        self._show(stage)
        return stage

    def advance(self, states: States, networks: Networks | None, steps: int) -> None:
        self._roll.advance(networks, steps)
        self._show(states)

    def scores(self, states: States, role: str) -> tuple[NDArray[np.float64], dict[str, NDArray[np.float64]]]:
        totals = np.empty(len(states))
        for cohort in self._roll.cohorts:
            totals[cohort.trials], _ = self._real.scores(cohort.states, role)
        return totals, {}

    def _show(self, stage: States) -> None:
        for trials, states, members, _ in self._roll.cohorts:
            shown, positions = stage.take(trials), np.full((len(trials), stage.robots), -1)
            np.put_along_axis(positions, members, np.arange(states.robots)[None], axis=1)
            shown.robot[:] = _ABSENT
            copy_robots(states, shown, positions)
            stage.put(trials, shown)


def record_roll(
    simulation: Simulation, networks: Networks | None, keys: NDArray[np.int32], robots: int, every: int = 1
) -> Recording:
    """As `record`, with the task's disturbance. Newcomers come last, and an absent robot's x is NaN."""
    if disturbance := simulation.task.disturbance:
        simulation, robots = _Staged(simulation, robots), robots + disturbance.add
    return record(simulation, networks, keys, robots, every)
