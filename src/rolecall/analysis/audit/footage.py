"""The undisturbed trials that an audit starts from."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.analysis.audit.flow import Flow
from rolecall.analysis.audit.tap import Tapped
from rolecall.engine.packed import Networks
from rolecall.engine.states import States
from rolecall.world.recording import Recording, record
from rolecall.world.trials import trials_for_each


class Roles(NamedTuple):
    names: list[str]
    held: NDArray[np.int16]  # (step, trial, robot): a number into the names, or -1 for none


class Footage:
    """The trials that `evaluate` runs with this seed. Arrays start with (step, trial, robot)."""

    def __init__(
        self,
        simulation: Tapped,
        networks: Networks | None,
        flow: Flow,
        roles_in: Callable[[Recording], Roles],
        *,
        robots: int,
        trials: int,
        seed: int,
    ) -> None:
        self.simulation, self.networks, self.flow = simulation, networks, flow
        self.robots, self.trials, self.seed = robots, trials, seed
        self.channels = simulation.task.all_channels()
        self.keys = trials_for_each(trials, [robots], seed=seed, purpose="test").keys
        self.recording = record(simulation, networks, self.keys, robots, brief=True)
        self.signals, self.steps = self.recording.signals, self.recording.steps
        self.roles = roles_in(self.recording)
        # (step, trial): whether the trial ran that step. Step 0 holds signals that nobody chose.
        self.ran = np.arange(len(self.signals))[:, None] <= self.steps
        self.ran[0] = False
        outputs = simulation.program.outputs
        self.action_rows = [list(outputs).index(name) for name in flow.actions]
        self.action_ranges = np.array([1.0 + outputs[name] for name in flow.actions])

    def random(self, use: str) -> np.random.Generator:
        return np.random.default_rng([self.seed, *use.encode()])

    def start(self) -> States:
        return self.simulation.start(self.keys, self.robots, keep_scratch=True)

    def actions(self, states: States) -> NDArray[np.float32]:
        """The last step's: (trial, robot, action)."""
        return states[self.simulation.program.commands][..., self.action_rows]
