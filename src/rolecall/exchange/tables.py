"""A network as the tables that exported code walks, with the engine's own weights and order of sums."""

from typing import NamedTuple

import numpy as np

from rolecall.engine.activations import GAINS
from rolecall.engine.packed import Activation
from rolecall.network import Network

_HEAVIEST = 1e38  # as in the engine


class TableNode(NamedTuple):
    activation: Activation
    bias: float
    sources: list[int]
    weights: list[float]


class Tables(NamedTuple):
    """Positions count the inputs, then the nodes, then the last step's values of those `remembered`."""

    nodes: list[TableNode]
    remembered: list[int]
    outputs: list[int]
    positions: int

    @property
    def activations(self) -> list[Activation]:
        return sorted({node.activation for node in self.nodes})


def tables_of(network: Network) -> Tables:
    packed = network.packed()
    first_old = packed.inputs + len(packed.label)
    remembered = np.unique(packed.source[packed.delayed])
    sources = np.where(packed.delayed, first_old + np.searchsorted(remembered, packed.source), packed.source)
    nodes = []
    for k, activation in enumerate(map(Activation, packed.activation)):
        gain, links = GAINS[activation], slice(*packed.link_start[k : k + 2])
        weights = packed.weight[links].astype(float) * (gain * float(packed.response[k]))
        weights = weights.clip(-_HEAVIEST, _HEAVIEST).astype(np.float32)
        bias = np.float32(float(packed.bias[k]) * gain + 0.0)
        nodes.append(TableNode(activation, float(bias), sources[links].tolist(), weights.tolist()))
    outputs = packed.inputs + np.argsort(packed.label)[: packed.outputs]
    return Tables(nodes, remembered.tolist(), outputs.tolist(), first_old + len(remembered))
