"""Trials whose robots are driven from outside, a step at a time, and replaced as they end."""

import itertools
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rolecall.engine.lanes import where
from rolecall.engine.layout import STATUS, Field, Kind, Status
from rolecall.engine.memory import load, store
from rolecall.engine.resident import Resident
from rolecall.engine.states import States
from rolecall.engine.trace import Phase
from rolecall.errors import RolecallError
from rolecall.world.parts import numbered
from rolecall.world.scene import STEPS_DONE
from rolecall.world.simulation import Simulation
from rolecall.world.state import HAS_COLLIDED
from rolecall.world.trials import draw_trials

Floats = NDArray[np.float32]
Purpose = Literal["training", "test"]

_VERDICT = Field("status before sensing", kind=Kind.INT, per_robot=False)
_KEYS_AT_ONCE, _FEWEST_STARTS = 1024, 16


class Step(NamedTuple):
    """What a step gives, with a row for each copy."""

    observations: Floats
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    info: dict[str, NDArray[Any]]


def _note_verdict() -> None:
    store(_VERDICT, load(STATUS))


def _keep_verdict() -> None:
    """Evolution never senses after a trial's last step, so a fault in doing so is not the task's."""
    store(STATUS, where(load(_VERDICT) == Status.RUNNING, load(STATUS), load(_VERDICT)))


def _keys(purpose: Purpose, robots: int, seed: int) -> Iterator[NDArray[np.int32]]:
    """Endless. Those for a test are `evaluate`'s, in its order."""
    for turn in itertools.count():
        if purpose == "test":
            first, end = (_KEYS_AT_ONCE * (2**k - 1) for k in (turn, turn + 1))
            yield draw_trials(end, [robots], seed=seed, purpose="test", number=robots).keys[first:]
        else:
            yield draw_trials(_KEYS_AT_ONCE, [robots], seed=seed, purpose="environment", number=turn).keys


class Episodes:
    """Copies of a task at one group size.

    A step is the engine's own, cut where the network would think: act, judge, and then sense for the next.
    """

    def __init__(self, simulation: Simulation, robots: int, copies: int, purpose: Purpose) -> None:
        self.simulation, self.robots, self.copies, self.purpose = simulation, robots, copies, purpose
        task, program = simulation.task, simulation.program_for(robots)
        self.program = program
        note, keep = (Phase(f.__name__, f, program.layout, robots) for f in (_note_verdict, _keep_verdict))
        self._phases = [*program.act, *program.judge, note, *program.sense, keep]
        sensors = dict(zip(numbered([x.label() for x in task.sensors]), task.sensors, strict=True))
        limits = [
            sensors[field.name.removeprefix("readings of ")].limits(task)
            for field, _ in program.inputs.values()
        ]
        self.input_low, self.input_high = np.array(limits, np.float32).T
        self.output_low = np.array([-1 if signed else 0 for signed in program.outputs.values()], np.float32)
        self.output_high = np.ones_like(self.output_low)
        self._lanes: Resident | None = None
        self._running = False
        self.seed(0 if purpose == "test" else int(np.random.default_rng().integers(2**63)))

    def seed(self, seed: int) -> None:
        """Begin the trials of this seed, from the first."""
        self._source = _keys(self.purpose, self.robots, seed)
        self._keys = np.zeros((0, 2), np.int32)
        self._spares: States | None = None
        self._spares_used = self._started = 0

    def reset(self) -> Floats:
        """Start the next trial in every copy."""
        states = self._starts(self.copies)
        self._lanes = Resident(self._phases, states)
        self._trial = np.arange(self._started - self.copies, self._started)
        self._fitness = np.zeros(self.copies)
        self._running = True
        return self._readings(states)

    def states(self) -> States:
        if self._lanes is None:
            raise RolecallError("no trial has started: call reset() first")
        return self._lanes.whole()

    def step(self, actions: ArrayLike, *, restart: bool) -> Step:
        """With `restart`, a copy whose trial ends starts the next at once. Without, all wait for a reset."""
        if not (self._running and self._lanes):
            raise RolecallError("no trial is under way: call reset() first")
        commands, states = self._commands(actions), self._lanes.states
        self._running = False  # until the step has gone well
        observations = self._lanes.step(commands)
        fitness, _ = self.simulation.scores(states, "fitness")
        if not np.isfinite(fitness).all():
            raise RolecallError("the task's fitness became NaN or infinite")
        rewards, self._fitness = fitness - self._fitness, fitness
        over, steps = states.status != Status.RUNNING, states[STEPS_DONE][:, 0]
        truncated = (states.status == Status.FINISHED) & (steps >= self.simulation.task.steps)
        ended, info = over.nonzero()[0], {}
        if len(ended):
            info = {
                "copy": ended,
                "trial": self._trial[ended],
                "fitness": fitness[ended],
                "success": self.simulation.scores(states, "success")[0][ended],
                "collided": states[HAS_COLLIDED][ended, 0] > 0,
                "steps": steps[ended],
                "final_observation": observations[ended],
            }
        if len(ended) and restart:
            starts = self._starts(len(ended))
            self._lanes.put(ended, starts)
            observations[ended], self._fitness[ended] = self._readings(starts), 0
            self._trial[ended] = np.arange(self._started - len(ended), self._started)
        self._running = restart or not len(ended)
        return Step(observations, rewards, over & ~truncated, truncated, info)

    def _commands(self, actions: ArrayLike) -> Floats:
        shape = self.copies, self.robots, len(self.output_low)
        try:
            with np.errstate(over="ignore"):
                values = np.asarray(actions, np.float32, order="C")
        except (TypeError, ValueError):
            raise RolecallError(f"actions should be numbers, {shape[2]} for each robot") from None
        if values.shape != shape:
            raise RolecallError(
                f"actions should have the shape (copies, robots, outputs), {shape}, not {values.shape}"
            )
        lowest, highest = values.min(), values.max()
        if np.isnan(lowest):
            raise RolecallError("an action is NaN")
        within = lowest >= self.output_low.max() and highest <= 1
        return values if within else np.clip(values, self.output_low, self.output_high)

    def _readings(self, states: States) -> Floats:
        return states.robot.view(np.float32).take(self.program.layout.input_rows, axis=2)

    def _starts(self, count: int) -> States:
        """The next trials, with their first readings. They are placed ahead, because each call has a cost."""
        if self._spares is None:
            self._spares = self._place()
        elif self._spares_used + count > len(self._spares):
            left = self._spares.take(np.arange(self._spares_used, len(self._spares)))
            self._spares, self._spares_used = States.joined([left, self._place()]), 0
        self._spares_used += count
        self._started += count
        return self._spares.take(np.arange(self._spares_used - count, self._spares_used))

    def _place(self) -> States:
        count = max(self.copies, _FEWEST_STARTS)
        while len(self._keys) < count:
            self._keys = np.concatenate([self._keys, next(self._source)])
        keys, self._keys = np.split(self._keys, [count])
        states = self.simulation.start(keys, self.robots, keep_scratch=True)
        self.simulation.backend.advance(self.program.sense, states, None, 1)
        return states
