"""A network as a replay shows it: without its dead parts, in layers, and with its hidden nodes' values."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.packed import Activation, Networks
from rolecall.network import Brain


class Edge(NamedTuple):
    source: int  # a position: the inputs, then the nodes
    target: int
    weight: float  # times the target's response
    delayed: bool


class Wiring:
    """The part of one network that can affect its outputs."""

    def __init__(self, network: Networks) -> None:
        self._network = network
        first = network.inputs
        self.labels: dict[int, int] = dict(enumerate(network.label.tolist(), first))  # by position
        feeding = {position: self._edges_into(position) for position in self.labels}
        outputs = {position for position, label in self.labels.items() if label < network.outputs}
        live, waiting = set(outputs), list(outputs)
        while waiting:
            sources = {edge.source for edge in feeding.get(waiting.pop(), ())} - live
            live |= sources
            waiting += sources
        self.inputs = sorted(position for position in live if position < first)
        self.hidden = sorted(position for position in live - outputs if position >= first)
        self.outputs = sorted(outputs, key=self.labels.__getitem__)
        self.edges = [edge for position in sorted(live) for edge in feeding.get(position, ())]

        # Outputs share the last layer, so a link from one of them to a hidden node runs backwards.
        self.layers = dict.fromkeys(self.inputs, 0)
        for position in self.hidden:
            before = (self.layers.get(edge.source, 0) for edge in feeding[position] if not edge.delayed)
            self.layers[position] = 1 + max(before, default=0)
        self.layers |= dict.fromkeys(self.outputs, 1 + max(self.layers.values(), default=0))

    def _edges_into(self, position: int) -> list[Edge]:
        network, node = self._network, position - self._network.inputs
        links = slice(*network.link_start[node : node + 2])
        weights = network.weight[links].astype(np.float64) * float(network.response[node])
        found = zip(
            network.source[links].tolist(), weights.tolist(), network.delayed[links].tolist(), strict=True
        )
        return [Edge(source, position, weight, delayed) for source, weight, delayed in found if weight]

    def rule_of(self, position: int) -> tuple[str, float]:
        """A node's activation and bias. An input has neither."""
        network, node = self._network, position - self._network.inputs
        if node < 0:
            return "", 0.0
        return Activation(network.activation[node]).name.lower(), float(network.bias[node])

    def hidden_values(self, readings: NDArray[np.float32]) -> dict[int, NDArray[np.float32]]:
        """Each hidden node's values, by its label, from readings whose first axis is the step, from 0.

        The engine computes them, on a copy of the network in which every node is an output.
        """
        network = self._network
        nodes = [position - network.inputs for position in self.hidden]
        values = np.zeros((*readings.shape[:-1], len(nodes)), np.float32)
        if nodes:
            count = len(network.label)
            brain = Brain(network._replace(outputs=count, label=np.arange(count, dtype=np.int32)))
            for step in range(1, len(readings)):
                values[step] = brain(readings[step][None])[0][..., nodes]
        return {self.labels[position]: values[..., k] for k, position in enumerate(self.hidden)}
