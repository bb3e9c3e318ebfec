"""Networks of any shape, in a form that both the engine and the oracle can be given."""

from typing import NamedTuple

import numpy as np
from oracle.network import Network

from rolecall.network import Activation, Networks

BOUNDED = ("tanh", "logistic")
EVERY_ACTIVATION = tuple(activation.name.lower() for activation in Activation)


class Node(NamedTuple):
    """A network is a list of these, in update order. Output k has the label k."""

    label: int
    activation: str
    bias: float = 0.0
    response: float = 1.0
    links: tuple = ()  # (source position, weight, delayed)


def pack(networks, inputs, outputs):
    nodes = [node for network in networks for node in network]
    links = [link for node in nodes for link in sorted(node.links, key=lambda link: (link[0], link[2]))]
    return Networks(
        inputs,
        outputs,
        node_start=np.cumsum([0, *map(len, networks)], dtype=np.int32),
        label=np.array([node.label for node in nodes], np.int32),
        activation=np.array([Activation[node.activation.upper()] for node in nodes], np.int32),
        bias=np.array([node.bias for node in nodes], np.float32),
        response=np.array([node.response for node in nodes], np.float32),
        link_start=np.cumsum([0, *(len(node.links) for node in nodes)], dtype=np.int32),
        source=np.array([link[0] for link in links], np.int32),
        weight=np.array([link[1] for link in links], np.float32),
        delayed=np.array([link[2] for link in links], np.bool_),
    )


def naive(network, inputs, outputs):
    """The same network for the oracle."""
    labels = [node.label for node in network]
    return Network(inputs, [node[1:] for node in network], [inputs + labels.index(k) for k in range(outputs)])


def remembered(network, inputs):
    """The nodes that some delayed link reads."""
    return sorted({source - inputs for node in network for source, _, delayed in node.links if delayed})


def tangle(rng, inputs, outputs, hidden, *, gain=1.0, output=None, activations=EVERY_ACTIVATION):
    """A random network, with outputs anywhere in its order and delayed links from any node.

    Labels come from a small pool, so that several such networks share them in conflicting orders.
    """
    labels = [*range(outputs), *(outputs + rng.choice(hidden + 3, hidden, replace=False))]
    nodes = []
    for place, label in enumerate(rng.permutation(labels).tolist()):
        sources = {(int(k), False) for k in rng.integers(inputs, size=rng.integers(4))}
        sources |= {(inputs + int(k), False) for k in rng.integers(place, size=rng.integers(3) * bool(place))}
        sources |= {(inputs + int(k), True) for k in rng.integers(len(labels), size=rng.integers(3))}
        links = [(source, float(np.float32(rng.normal(0, gain))), late) for source, late in sorted(sources)]
        activation = output if output and label < outputs else str(rng.choice(activations))
        bias, response = np.float32([rng.normal(0, gain), rng.uniform(-1.5, 1.5)]).tolist()
        nodes.append(Node(label, activation, bias, response, tuple(links)))
    return nodes
