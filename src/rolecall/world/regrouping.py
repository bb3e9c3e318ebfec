"""Taking a robot out of running trials, and putting new ones in. Each choice depends on its trial alone."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.layout import ANY_ROW, Status
from rolecall.engine.noise import KEY
from rolecall.engine.states import States
from rolecall.world.disturbance import Disturbance
from rolecall.world.program import CLAIM, STANDING
from rolecall.world.scene import STEPS_DONE
from rolecall.world.state import X, Y

if TYPE_CHECKING:
    from rolecall.world.simulation import Simulation

_ATTEMPTS = 16  # at placing the newcomers


class Cohort(NamedTuple):
    """Those trials of a batch that have one group size."""

    trials: NDArray[np.intp]  # their places in the batch
    states: States
    members: NDArray[np.intp]  # (trials, robots): who is at each position. Newcomers count on from the rest.
    disturbed: bool

    @classmethod
    def whole(cls, states: States) -> Cohort:
        trials, members = np.indices((len(states), states.robots))
        return cls(trials[:, 0], states, members, disturbed=False)

    def take(self, chosen: NDArray[np.intp]) -> Cohort:
        return Cohort(self.trials[chosen], self.states.take(chosen), self.members[chosen], self.disturbed)


def copy_robots(source: States, target: States, positions: NDArray[np.intp]) -> None:
    """Copy the trials' own state, and into each position of the target that of the source's robot there.

    A negative position is left as it is. Programs that are tied to a size may each lay their rows out anew.
    """
    trials, places = np.nonzero(positions >= 0)
    origins = trials, positions[trials, places]
    target.network[:] = source.network
    target.make_room_for(source.neurons.shape[2])
    target.neurons[trials, places, : source.neurons.shape[2]] = source.neurons[origins]
    if source.layout is target.layout and len(source.robot_rows) == len(target.robot_rows):
        target.trial[:], target.robot[trials, places] = source.trial, source.robot[origins]
        return
    known = {field.name: field for field in source.layout.first_row if field != ANY_ROW}
    for field in target.layout.first_row:
        if field.name in known and (not field.scratch or (_has_scratch(source) and _has_scratch(target))):
            old, rows = source[known[field.name]], slice(min(field.size, known[field.name].size))
            if field.per_robot:
                target[field][trials, places, rows] = old[origins][:, rows]
            else:
                target[field][:, rows] = old[:, rows]


def _has_scratch(states: States) -> bool:
    return len(states.robot_rows) == states.layout.robot_rows


def _regrouped(simulation: Simulation, states: States, positions: NDArray[np.intp]) -> States:
    """A copy with the robots from these positions. Where one is negative, a robot is as at a start."""
    program = simulation.traced_for(positions.shape[1])
    new = States.zeros(program.layout, *positions.shape, keep_scratch=_has_scratch(states))
    if (positions < 0).any() or program.layout is not states.layout:
        new[KEY][:] = ~states[KEY]  # so that no newcomer repeats the draws of the robot whose place it takes
        simulation.backend.advance([program.begin], new, None, 1)
    copy_robots(states, new, positions)
    return new


def _without(robots: int, leaving: NDArray[np.intp]) -> NDArray[np.intp]:
    """The last robot fills the gap, so that all others keep their numbers, and with those their noise."""
    staying = np.arange(robots - 1)
    return np.where(staying == leaving[:, None], robots - 1, staying)


def standing(simulation: Simulation, states: States) -> NDArray[np.float32]:
    """(trials, 2): the weighted terms of the success and of the fitness, as things are now."""
    copy = states.take(np.arange(len(states)))  # terms may write memory
    copy.status[:] = Status.RUNNING
    copy[STEPS_DONE][:] = np.maximum(copy[STEPS_DONE] - 1, 0)  # terms run before the clock ticks
    simulation.backend.advance([simulation.traced_for(states.robots).stand], copy, None, 1)
    return copy[STANDING]


def _leaving(simulation: Simulation, states: States, disturbance: Disturbance) -> NDArray[np.intp]:
    """A robot holds a role if the group would stand lower without it. Lots are drawn among equals."""
    drawn = states.take(np.arange(len(states)))
    simulation.backend.advance([simulation.traced_for(states.robots).claim], drawn, None, 1)
    lots, claims = np.moveaxis(drawn[CLAIM], -1, 0)
    ranks = -claims
    if disturbance.remove == "role" and not disturbance.role:
        absences = (_without(states.robots, np.full(len(states), k)) for k in range(states.robots))
        success, fitness = np.array(
            [standing(simulation, _regrouped(simulation, states, rest)) for rest in absences]
        ).T
        # The fitness, which is often graded, speaks only where the success depends on nobody.
        settled = (success < standing(simulation, states)[:, :1]).any(axis=1, keepdims=True)
        ranks = np.where(settled, success, fitness)
    return np.lexsort([lots, ranks])[:, 0]


def _admit(simulation: Simulation, states: States) -> NDArray[np.intp]:
    """Place the newcomers. Returns the trials that had room for them."""
    placing = states.take(np.arange(len(states)))
    placing[STEPS_DONE][:] = 0
    simulation.backend.advance([simulation.traced_for(states.robots).admit], placing, None, _ATTEMPTS)
    states[X][:], states[Y][:] = placing[X], placing[Y]
    return np.flatnonzero(placing.status == Status.FINISHED)


def disturb(simulation: Simulation, states: States) -> list[Cohort]:
    """Copies of the trials, after the task's disturbance. One that has ended, or has no room, is spared."""
    disturbance, everyone = simulation.task.disturbance, Cohort.whole(states)
    assert disturbance
    trials, running, members, _ = everyone.take(np.flatnonzero(states.status == Status.RUNNING))
    if not len(trials):
        return [everyone.take(everyone.trials)]
    if disturbance.remove != "none":
        members = _without(states.robots, _leaving(simulation, running, disturbance))
    newcomers = np.tile(states.robots + np.arange(disturbance.add), (len(trials), 1))
    members = np.hstack([members, newcomers])
    regrouped = _regrouped(simulation, running, np.where(members < states.robots, members, -1))
    changed = Cohort(trials, regrouped, members, disturbed=True)
    if disturbance.add:
        changed = changed.take(_admit(simulation, regrouped))
        if len(changed.trials) < len(trials):
            simulation.warn_once(
                "Where the start area has no room for a new robot, a trial goes undisturbed."
            )
    spared = everyone.take(np.setdiff1d(everyone.trials, changed.trials))
    return [cohort for cohort in (spared, changed) if len(cohort.trials)]
