"""A controller: a network with the task that it was evolved for. Its file holds data only."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rolecall.errors import RolecallError
from rolecall.files import about, read_text, write_atomically
from rolecall.network.brain import Brain
from rolecall.network.neat_python import is_neat_python, network_from
from rolecall.network.network import Network
from rolecall.settings import Settings, check_format

FORMAT: Final = 1


class _File(Settings):
    format: Literal[1]
    task: dict[str, Any]
    own_parts: dict[str, str]
    task_changes: dict[str, Any]
    network: Network


class OneBrain:
    """A network and its memory: (..., inputs) gives (..., outputs), and each position remembers its own."""

    def __init__(self, network: Network) -> None:
        self._inputs = network.inputs
        self._brain = Brain(network.packed())
        self.reset = self._brain.reset

    def __call__(self, inputs: ArrayLike) -> NDArray[np.float32]:
        values = np.asarray(inputs)
        if values.shape[-1:] != (len(self._inputs),):
            names = ", ".join(self._inputs)
            raise RolecallError(
                f"the last axis should hold {len(self._inputs)} inputs ({names}): {values.shape}"
            )
        return self._brain(values[None])[0]  # type: ignore[no-any-return]


@dataclass(frozen=True, repr=False)
class Controller:
    network: Network
    task: dict[str, Any]  # as in a settings file; empty for a network from elsewhere
    own_parts: dict[str, str] = field(default_factory=dict)  # the user's functions in it, with their digests
    task_changes: dict[str, Any] = field(default_factory=dict)  # settings that were changed from their task's
    live_task: Any = field(default=None, compare=False)  # the task itself, in the process that evolved it
    path: Path | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        network = self.network
        hidden, links = (
            len(network.nodes) - len(network.outputs),
            sum(len(node.links) for node in network.nodes),
        )
        return (
            f"<Controller: {len(network.inputs)} inputs, {hidden} hidden nodes, "
            f"{len(network.outputs)} outputs, {links} links>"
        )

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.network.inputs

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.network.outputs

    def brain(self) -> OneBrain:
        """The network with a fresh memory, to call on sensor readings."""
        return OneBrain(self.network)

    def to_json(self) -> str:
        stored = _File(FORMAT, self.task, self.own_parts, self.task_changes, self.network)
        return json.dumps(stored.model_dump(), indent=1) + "\n"

    def save(self, path: str | Path) -> None:
        write_atomically(Path(path), self.to_json().encode())

    @classmethod
    def from_json(cls, text: str, path: Path | None = None) -> "Controller":
        try:
            stored = json.loads(text)
        except json.JSONDecodeError as error:
            raise RolecallError(f"it is damaged or is not JSON: {error}") from None
        if is_neat_python(stored):
            return cls(network_from(stored), {}, path=path)
        check_format(stored, FORMAT)
        if not isinstance(stored, dict) or "network" not in stored:
            raise RolecallError(
                "it is not a Rolecall controller, such as a run's champion.json, or a neat-python network"
            )
        file = _File.parse(stored)
        return cls(file.network, file.task, file.own_parts, file.task_changes, path=path)

    @classmethod
    def read(cls, path: Path) -> "Controller":
        with about(path):
            return cls.from_json(read_text(path), path)
