"""Random networks, for trying out a task and for timing the engine."""

import numpy as np

from rolecall.engine.packed import Activation, Networks


def random_networks(
    count: int, inputs: int, outputs: int, *, hidden: int, links: int, seed: int = 0
) -> Networks:
    """Each has its own links, from any input or node to any node; those that point backwards are delayed.

    Hidden nodes are tanh and outputs logistic. Weights and biases are standard normal.
    """
    rng = np.random.default_rng(seed)
    nodes = hidden + outputs
    pairs = nodes * (inputs + nodes)
    chosen = np.sort(rng.random((count, pairs)).argsort(axis=1)[:, :links], axis=1)
    target, source = np.divmod(chosen, inputs + nodes)
    node_of_link = (target + nodes * np.arange(count)[:, None]).ravel()
    return Networks(
        inputs,
        outputs,
        node_start=np.arange(count + 1, dtype=np.int32) * np.int32(nodes),
        label=np.tile(np.roll(np.arange(nodes, dtype=np.int32), hidden), count),
        activation=np.tile(
            np.array([Activation.TANH] * hidden + [Activation.LOGISTIC] * outputs, np.int32), count
        ),
        bias=rng.standard_normal(count * nodes, np.float32),
        response=np.ones(count * nodes, np.float32),
        link_start=np.searchsorted(node_of_link, np.arange(count * nodes + 1)).astype(np.int32),
        source=source.ravel().astype(np.int32),
        weight=rng.standard_normal(source.size, np.float32),
        delayed=(source >= inputs + target).ravel(),
    )
