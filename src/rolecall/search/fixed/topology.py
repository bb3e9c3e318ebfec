"""A network's wiring without its weights, which makes networks of plain vectors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rolecall.engine.packed import Activation, Networks
from rolecall.errors import RolecallError
from rolecall.search.fixed.settings import NetworkSettings

_HEAVIEST = 1e30  # as in a controller's file
_DEFAULTS = NetworkSettings()


class Topology:
    """The wiring of one network. A vector holds its links' weights and then its nodes' biases."""

    def __init__(self, network: Networks) -> None:
        self._network = network
        self.weights: NDArray[np.float64] = np.concatenate([network.weight, network.bias], dtype=np.float64)
        self.size = len(self.weights)

    @classmethod
    def dense(
        cls, inputs: int, signed_outputs: Sequence[bool], settings: NetworkSettings = _DEFAULTS
    ) -> "Topology":
        """With all weights 0. Every node is tanh, moved to [0, 1] for an output that is not signed."""
        hidden, outputs = settings.hidden, len(signed_outputs)
        counts = [inputs + hidden * settings.recurrent] * hidden + [inputs + hidden] * outputs
        source = np.concatenate([np.arange(count, dtype=np.int32) for count in counts])
        unsigned = ~np.array([*[True] * hidden, *signed_outputs], bool)
        # logistic(2z) is (1 + tanh(z)) / 2
        return cls(
            Networks(
                inputs,
                outputs,
                node_start=np.array([0, hidden + outputs], np.int32),
                label=np.roll(np.arange(hidden + outputs, dtype=np.int32), hidden),
                activation=np.where(unsigned, Activation.LOGISTIC, Activation.TANH).astype(np.int32),
                bias=np.zeros(hidden + outputs, np.float32),
                response=np.where(unsigned, 2, 1).astype(np.float32),
                link_start=np.cumsum([0, *counts], dtype=np.int32),
                source=source,
                weight=np.zeros(len(source), np.float32),
                delayed=(source >= inputs) & (np.arange(len(source)) < sum(counts[:hidden])),
            )
        )

    def networks(self, weights: ArrayLike) -> Networks:
        """A network for each row."""
        try:
            rows = np.atleast_2d(np.asarray(weights, np.float64))
        except (TypeError, ValueError) as error:
            raise RolecallError(f"weights should be an array of numbers: {error}") from None
        if rows.shape[1:] != (self.size,) or not len(rows):
            raise RolecallError(f"weights should have the shape (networks, {self.size}), not {rows.shape}")
        if not (abs(rows) <= _HEAVIEST).all():
            raise RolecallError(f"weights should be finite, and at most {_HEAVIEST} in size")
        links = len(self._network.weight)
        weight, bias = (np.asarray(x, np.float32).ravel() for x in np.split(rows, [links], axis=1))
        copies = self._network.take([0] * len(rows))
        return copies._replace(weight=weight, bias=bias)
