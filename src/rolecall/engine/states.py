"""The declared state of many trials, kept apart from any lane."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.layout import STATUS, Field, Kind, Layout, Status
from rolecall.errors import TrialFaultError

_BY_TRIAL = "trial", "robot", "network", "neurons"


@dataclass
class States:
    """Trials of one group size. `states[field]` is a writable view: (trials, [robots,] rows)."""

    layout: Layout
    trial_rows: NDArray[np.int32]  # the layout's row for each column of `trial`
    robot_rows: NDArray[np.int32]
    trial: NDArray[np.int32]  # raw bits
    robot: NDArray[np.int32]
    network: NDArray[np.int32]  # which network of the batch drives each trial
    neurons: NDArray[np.int32]  # (trials, robots, nodes): what delayed links will read

    @classmethod
    def zeros(cls, layout: Layout, trials: int, robots: int, *, keep_scratch: bool = False) -> "States":
        """With `keep_scratch`, the last step's readings and outputs can be read and written too."""
        fields = [
            field for field in layout.first_row if not (field.is_temporary if keep_scratch else field.scratch)
        ]
        trial_rows, robot_rows = (
            np.array(
                [row for field in fields if field.per_robot == each for row in layout.rows(field)], np.int32
            )
            for each in (False, True)
        )
        return cls(
            layout,
            trial_rows,
            robot_rows,
            np.zeros((trials, len(trial_rows)), np.int32),
            np.zeros((trials, robots, len(robot_rows)), np.int32),
            np.zeros(trials, np.int32),
            np.zeros((trials, robots, 0), np.int32),
        )

    def __len__(self) -> int:
        return len(self.trial)

    @property
    def robots(self) -> int:
        return int(self.robot.shape[1])

    def __getitem__(self, field: Field) -> NDArray[Any]:
        values, rows = (self.robot, self.robot_rows) if field.per_robot else (self.trial, self.trial_rows)
        first = rows.tolist().index(self.layout.first_row[field])
        return values.view(np.float32 if field.kind == Kind.FLOAT else np.int32)[
            ..., first : first + field.size
        ]

    @property
    def status(self) -> NDArray[np.int32]:
        return self.trial[:, self.layout.first_row[STATUS]]

    def take(self, chosen: NDArray[np.integer]) -> "States":
        """Copies of the chosen trials."""
        arrays = {name: getattr(self, name)[chosen] for name in _BY_TRIAL}
        return replace(self, **arrays)

    def put(self, chosen: NDArray[np.integer] | slice, advanced: "States") -> None:
        """Take back copies that have been advanced."""
        self.make_room_for(advanced.neurons.shape[2])
        self.trial[chosen], self.robot[chosen] = advanced.trial, advanced.robot
        self.neurons[chosen, :, : advanced.neurons.shape[2]] = advanced.neurons

    @classmethod
    def joined(cls, parts: Sequence["States"]) -> "States":
        """Copies of them all, in order. Their rows must be laid out alike."""
        nodes = max(part.neurons.shape[2] for part in parts)
        for part in parts:
            part.make_room_for(nodes)
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(x, name) for x in parts]) for name in _BY_TRIAL
        }
        return replace(parts[0], **arrays)

    def make_room_for(self, nodes: int) -> None:
        if nodes > self.neurons.shape[2]:
            grown = np.zeros((len(self), self.robots, nodes), np.int32)
            grown[..., : self.neurons.shape[2]] = self.neurons
            self.neurons = grown

    def raise_fault(self) -> None:
        """Raise the first fault that a phase has reported, if any has."""
        faults = self.status[self.status >= Status.FAULT]
        if len(faults):
            raise TrialFaultError(self.layout.faults[faults[0] - Status.FAULT])
