"""A network evaluated one node at a time."""

import math


def logistic(z):
    # Two forms of the same function, so that exp never overflows.
    return 1 / (1 + math.exp(-z)) if z >= 0 else math.exp(z) / (1 + math.exp(z))


def within(z, size):
    return min(max(z, -size), size)


ACTIVATIONS = {
    "tanh": math.tanh,
    "logistic": logistic,
    "identity": lambda z: z,
    "relu": lambda z: max(0.0, z),
    "sin": lambda z: math.sin(5 * within(z, 12)),
    "gauss": lambda z: math.exp(-5 * within(z, 3.4) ** 2),
    "elu": lambda z: z if z > 0 else math.expm1(z),
    "lelu": lambda z: max(z, z / 200),
    "selu": lambda z: 1.05070098735548 * (z if z > 0 else 1.67326324235438 * math.expm1(z)),
    "softplus": lambda z: math.log1p(math.exp(5 * within(z, 12))) / 5,
    "clamped": lambda z: within(z, 1),
    "inv": lambda z: 1 / z if z else 0.0,
    "log": lambda z: math.log(max(z, 1e-7)),
    "exp": lambda z: math.exp(within(z, 60)),
    "abs": abs,
    "hat": lambda z: 1 - abs(within(z, 1)),
    "square": lambda z: z**2,
    "cube": lambda z: z**3,
}


class Network:
    """One robot's network and its memory.

    `inputs` is a count. `nodes` are (activation, bias, response, links) in update order, and a link
    is (source position, weight, delayed). Positions count the inputs first, then the nodes.
    `outputs` lists positions. `values` holds the last step's value at every position.
    """

    def __init__(self, inputs, nodes, outputs):
        self.inputs = inputs
        self.nodes = nodes
        self.outputs = outputs
        self.values = [0.0] * (inputs + len(nodes))

    def step(self, inputs):
        assert len(inputs) == self.inputs
        previous, current = self.values, list(inputs)
        for activation, bias, response, links in self.nodes:
            total = 0.0
            for source, weight, delayed in links:
                total += weight * (previous[source] if delayed else current[source])
            current.append(ACTIVATIONS[activation](bias + response * total))
        self.values = current
        return [current[position] for position in self.outputs]
