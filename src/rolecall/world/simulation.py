"""Running trials of a task on a back end."""

import functools
import logging
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.backend import Backend
from rolecall.engine.cpu import Cpu
from rolecall.engine.layout import Status
from rolecall.engine.noise import KEY
from rolecall.engine.packed import Networks
from rolecall.engine.rows import WIDTH
from rolecall.engine.states import States
from rolecall.engine.teamwork import together
from rolecall.errors import RolecallError
from rolecall.world.capacity import refuse_many_scores, state_of
from rolecall.world.placement import could_fit, no_room
from rolecall.world.program import Program
from rolecall.world.roll import Roll
from rolecall.world.script import Script
from rolecall.world.state import HAS_COLLIDED
from rolecall.world.task import BaseTask
from rolecall.world.trials import Trials, draw_trials

# A size is accepted if 16 sample trials each fit within a few attempts. Real trials get so many more
# that a run is never stopped midway by an unlucky one.
_SAMPLE_ATTEMPTS, _ATTEMPTS = 40, 4000
_ROOMY = 1024  # numbers for each robot. Robots that hold more run in smaller batches.


@dataclass(frozen=True)
class Outcomes:
    """Each array has a row for each network and a column for each trial."""

    fitness: NDArray[np.float64]
    success: NDArray[np.float64]
    collided: NDArray[np.bool_]
    robot_steps: NDArray[np.int64]
    components: dict[str, NDArray[np.float64]]  # of the fitness, before their weights


class Simulation:
    """A task made ready to run. Networks drive the robots, unless a script does."""

    def __init__(self, task: BaseTask, backend: Backend, script: Script | None = None) -> None:
        self.task = task.build()
        self.backend = backend
        self._placing = Cpu() if backend.is_remote else backend
        self._script = script
        self._traced: dict[int, Program] = {}
        self._accepted: set[int] = set()
        self._warned: set[str] = set()
        self.program = Program(self.task, max(2, *self.task.robots), script)

    def program_for(self, robots: int) -> Program:
        """The program for a group size, or a refusal if the task's trials cannot start with that size."""
        if robots not in self._accepted:
            if not could_fit(self.task, robots):
                raise no_room(self.task, robots)
            program = self.traced_for(robots)
            if disturbance := self.task.disturbance:
                left = robots - (disturbance.remove != "none")
                try:
                    self.traced_for(left), self.traced_for(left + disturbance.add)
                except RolecallError as error:
                    raise RolecallError(f"a group of {robots} cannot be disturbed so: {error}") from None
            sample = draw_trials(16, [robots], seed=0, purpose="fit")
            self._scatter(program, sample.keys, robots, _SAMPLE_ATTEMPTS, keep_scratch=False)
            self._accepted.add(robots)
        return self._traced[robots]

    def traced_for(self, robots: int) -> Program:
        """The program for a size that a group may come to have, even if it could not start so."""
        if robots not in self._traced:
            fewest, part = self.program.scene.fewest_robots
            if robots < fewest:
                raise RolecallError(
                    f"{part or 'a trial'} needs at least {fewest} robot{'s' * (fewest > 1)}, not {robots}"
                )
            program = self.program
            if program.tied_to_size and program.robots != robots:
                program = Program(self.task, robots, self._script)
            state_of(program, robots)
            if list(program.inputs) != list(self.program.inputs):
                raise RolecallError("a sensor's number of readings should not depend on the group's size")
            self._traced[robots] = program
        return self._traced[robots]

    def warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            logging.getLogger("rolecall").warning(message)

    def _scatter(
        self, program: Program, keys: NDArray[np.int32], robots: int, attempts: int, keep_scratch: bool
    ) -> States:
        states = States.zeros(program.layout, len(keys), robots, keep_scratch=keep_scratch)
        states[KEY][:] = keys
        self._placing.advance([program.scatter], states, None, attempts)
        if (states.status == Status.RUNNING).any():
            raise no_room(self.task, robots)
        states.status[:] = Status.RUNNING
        return states

    def start(self, keys: NDArray[np.int32], robots: int, *, keep_scratch: bool = False) -> States:
        """One trial for each key, before its first step."""
        program = self.program_for(robots)
        states = self._scatter(program, keys, robots, _ATTEMPTS, keep_scratch)
        self._placing.advance([program.begin], states, None, 1)
        return states

    def advance(self, states: States, networks: Networks | None, steps: int) -> None:
        """Plain steps: robots leave and join only in `run`, or in a `Roll`."""
        if (networks is None) != (self._script is not None):
            raise ValueError("robots are driven by either networks or a script")
        self.backend.advance(self.traced_for(states.robots).step, states, networks, steps)

    def scores(self, states: States, role: str) -> tuple[NDArray[np.float64], dict[str, NDArray[np.float64]]]:
        """Each trial's fitness or success so far, and its components."""
        scores = self.traced_for(states.robots).scores
        parts = scores.get(role, scores["fitness"])
        values = {name: states[part.total][:, 0] / np.float64(part.divisor) for name, part in parts.items()}
        with np.errstate(invalid="ignore"):
            return sum(
                (part.weight * values[name] for name, part in parts.items()), np.zeros(len(states))
            ), values

    def run(self, networks: Networks | None, trials: Trials) -> Outcomes:
        """Put every network through every trial."""
        shape = (networks.size if networks else 1, len(trials.keys))
        refuse_many_scores(self.program, *shape)
        components = {name: np.empty(shape) for name in self.program.scores["fitness"]}
        outcomes = Outcomes(
            np.empty(shape), np.empty(shape), np.empty(shape, bool), np.empty(shape, np.int64), components
        )
        sizes = np.unique(trials.robots).tolist()
        for robots in sizes:  # so that users' functions are traced on the caller's thread
            self.program_for(robots)
        # The largest go first, and the small ones fill the gaps.
        jobs = [functools.partial(self._run_size, networks, trials, size, outcomes) for size in sizes[::-1]]
        together(jobs, self.backend.workers)
        return outcomes

    def _run_size(self, networks: Networks | None, trials: Trials, robots: int, outcomes: Outcomes) -> None:
        nodes = int(np.diff(networks.node_start).max()) if networks else 0
        columns, room = np.flatnonzero(trials.robots == robots), self.trials_at_once(robots, nodes)
        for some in np.array_split(columns, -(-len(columns) // room)):
            starts = self.start(trials.keys[some], robots)
            pairs = len(outcomes.fitness) * len(some)
            for batch in np.array_split(np.arange(pairs), -(-pairs // room)):
                owners, chosen = np.divmod(batch, len(some))
                states = starts.take(chosen)
                states.network[:] = owners
                roll = Roll(self, states)
                roll.advance(networks, self.task.steps)
                for cohort in roll.cohorts:
                    cells = owners[cohort.trials], some[chosen[cohort.trials]]
                    self._collect(cohort.states, outcomes, cells)
                    outcomes.robot_steps[cells] = roll.robot_steps(cohort)

    def trials_at_once(self, robots: int, nodes: int = 0) -> int:
        newcomers = self.task.disturbance.add if self.task.disturbance else 0
        most, state = (
            self.backend.robots_at_once,
            state_of(self.traced_for(robots), robots + newcomers, nodes),
        )
        return max(1, min(most // (robots + newcomers), max(WIDTH, most * _ROOMY // state)))

    def _collect(
        self, states: States, outcomes: Outcomes, cells: tuple[NDArray[np.intp], NDArray[np.intp]]
    ) -> None:
        outcomes.fitness[cells], components = self.scores(states, "fitness")
        for name, values in components.items():
            outcomes.components[name][cells] = values
        outcomes.success[cells], _ = self.scores(states, "success")
        outcomes.collided[cells] = states[HAS_COLLIDED][:, 0] > 0
