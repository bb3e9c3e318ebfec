"""Networks as the engine reads them: a whole batch in a few flat arrays."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_BY_NODE, _BY_LINK = ("label", "activation", "bias", "response"), ("source", "weight", "delayed")


class Activation(IntEnum):
    """`activations` has their formulas."""

    TANH = 0
    LOGISTIC = 1
    IDENTITY = 2
    RELU = 3
    SIN = 4
    GAUSS = 5
    ELU = 6
    LELU = 7
    SELU = 8
    SOFTPLUS = 9
    CLAMPED = 10
    INV = 11
    LOG = 12
    EXP = 13
    ABS = 14
    HAT = 15
    SQUARE = 16
    CUBE = 17


class Networks(NamedTuple):
    """A batch of networks with the same inputs and outputs.

    A node's value is `activation(bias + response * sum(weight * source))`. A network lists its nodes in
    the order in which they update. Positions count its inputs first, then those nodes.

    A node's links are sorted by `(source, delayed)`, with no pair twice. An undelayed link comes from an
    earlier position. A delayed one reads the previous step's value of any node, but not of an input.
    """

    inputs: int
    outputs: int
    node_start: NDArray[np.int32]  # network k has the nodes node_start[k] to node_start[k + 1]
    # Output k has the label k, and hidden nodes any larger ones, each once in a network.
    # Networks that label their common nodes alike share lanes at less cost.
    label: NDArray[np.int32]
    activation: NDArray[np.int32]
    bias: NDArray[np.float32]
    response: NDArray[np.float32]
    link_start: NDArray[np.int32]  # node j has the links link_start[j] to link_start[j + 1]
    source: NDArray[np.int32]  # a position within the link's own network
    weight: NDArray[np.float32]
    delayed: NDArray[np.bool_]

    @property
    def size(self) -> int:
        """How many networks the batch holds."""
        return len(self.node_start) - 1

    def counts(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """How many nodes and links each network has."""
        return np.diff(self.node_start), np.diff(self.link_start[self.node_start])

    @classmethod
    def joined(cls, batches: Sequence["Networks"]) -> "Networks":
        """One batch of them all, in order."""

        def starts(name: str) -> NDArray[np.int32]:
            lengths = [np.diff(getattr(batch, name)) for batch in batches]
            return np.cumsum(np.concatenate([[0], *lengths]), dtype=np.int32)

        columns: dict[str, Any] = {
            name: np.concatenate([getattr(batch, name) for batch in batches]) for name in _BY_NODE + _BY_LINK
        }
        return batches[0]._replace(
            node_start=starts("node_start"), link_start=starts("link_start"), **columns
        )

    def take(self, chosen: NDArray[np.integer] | list[int]) -> "Networks":
        """A new batch of the chosen networks, in that order."""
        node_start, nodes = _spans(self.node_start, np.asarray(chosen, np.intp))
        link_start, links = _spans(self.link_start, nodes)
        return self._replace(
            node_start=node_start,
            link_start=link_start,
            **{name: getattr(self, name)[nodes] for name in _BY_NODE},
            **{name: getattr(self, name)[links] for name in _BY_LINK},
        )


def _spans(start: NDArray[np.int32], chosen: NDArray[np.intp]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """The chosen spans laid end to end: their new starts, and the old index of each element."""
    lengths = start[chosen + 1] - start[chosen]
    new = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    return new, np.repeat(start[chosen] - new[:-1], lengths) + np.arange(new[-1])
