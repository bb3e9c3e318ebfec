"""From a network back to a genome, so that NEAT can start from a saved controller."""

from typing import Any

import numpy as np

from rolecall.engine.neat_python_names import FUNCTIONS
from rolecall.engine.packed import Activation, Networks
from rolecall.errors import RolecallError
from rolecall.search.neat.genome import GENE, NODE, Flags, Genes
from rolecall.search.neat.settings import NeatSettings

_FACTORS = dict(FUNCTIONS.values())


def _refusal(cause: str) -> RolecallError:
    return RolecallError(f"NEAT cannot start from this network: {cause}. Use search.method = 'es' or 'ga'.")


def genome_of(network: Networks, signed_outputs: Flags, settings: NeatSettings) -> Genes:
    """A genome that `pack` turns into the same function, up to rounding."""
    inputs, outputs, hidden = network.inputs, network.outputs, network.label >= network.outputs
    ids = inputs + np.where(hidden, outputs + hidden.cumsum() - 1, network.label)
    ids = np.concatenate([np.arange(inputs), ids])  # by position
    genes: list[tuple[Any, ...]] = []
    for node, target in enumerate(ids[inputs:]):
        activation = Activation(network.activation[node])
        signed = settings.signed_hidden if hidden[node] else signed_outputs[network.label[node]]
        usual = Activation.TANH if signed else Activation.LOGISTIC
        if activation != usual and not (hidden[node] and settings.activations):
            raise _refusal(
                f"a node is {activation.name.lower()} where its settings give {usual.name.lower()}"
            )
        gain = settings.steepness * (_FACTORS[activation] if settings.activations else 1)
        links = slice(*network.link_start[node : node + 2])
        sources, delayed = ids[network.source[links]], network.delayed[links]
        if len(set(sources)) < len(sources):
            raise _refusal("a node reads another both at once and a step late")
        if delayed.any() and not settings.recurrent:
            raise _refusal("it has loops, and search.neat.recurrent is false")
        rescaled = (sources < inputs) & settings.rescale_inputs  # w x = w/2 (2x - 1) + w/2
        weights = network.weight[links].astype(float) * network.response[node] / gain / (1 + rescaled)
        bias = network.bias[node] / gain + sum(weights[rescaled])
        own = activation if hidden[node] and settings.activations else 0
        genes.append((target, NODE, -bias if settings.subtract_bias else bias, -1, True, False, own))
        genes += [
            (target, *link, 0, True, late, 0) for *link, late in zip(sources, weights, delayed, strict=True)
        ]
    if max(abs(gene[2]) for gene in genes) > settings.value_limit:
        raise _refusal("a weight is above search.neat.value_limit")
    return np.array(sorted(genes), GENE)
