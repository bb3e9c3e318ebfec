"""Mutation: which children change, and the changes to their values."""

import numpy as np

from rolecall.engine.cache import compiled, helper
from rolecall.search.neat.chance import Stream, noise, uniform, uniforms
from rolecall.search.neat.genome import NODE, Flags, Floats, Genomes, genome_at
from rolecall.search.neat.growth import any_activation, grow
from rolecall.search.neat.innovation import Innovations
from rolecall.search.neat.pruning import prune
from rolecall.search.neat.rules import Rules


def mutate(
    children: Genomes,
    spared: Flags,
    inputs: int,
    outputs: int,
    innovations: Innovations,
    rules: Rules,
    stream: Stream,
) -> Genomes:
    """Mutate all but the spared. This uses `children` up."""
    for_node, for_link, for_values = uniforms(stream, 3, children.size)
    changes = _structural_changes(for_node, for_link, rules, stream) & ~spared
    free = ~spared
    if rules.one_mutation:
        changes &= changes.cumsum(axis=0) == 1
        free &= ~changes.any(axis=0)
    _mutate_values(children, free & (for_values < rules.mutate_values), inputs + outputs, rules, stream)
    new_node, new_link, lost_node, lost_link = changes
    children = grow(children, new_node, new_link, inputs, outputs, innovations, rules, stream)
    return prune(children, lost_node, lost_link, inputs + outputs, stream)


def _structural_changes(for_node: Floats, for_link: Floats, rules: Rules, stream: Stream) -> Flags:
    """Rows for a new node, a new link, a lost node and a lost link, with a column for each child."""
    rates = np.array([[rules.add_node], [rules.add_link], [rules.delete_node], [rules.delete_link]])
    if rules.one_structural:
        ends = rates.cumsum()
        chosen: Flags = np.arange(4)[:, None] == np.searchsorted(ends, for_node * max(1, ends[-1]), "right")
        return chosen
    for_losses = uniforms(stream, 2, len(for_node)) if rates[2:].any() else np.ones((2, len(for_node)))
    return np.vstack([for_node, for_link, for_losses]) < rates


@compiled
def _mutate_values(genomes: Genomes, chosen: Flags, first_hidden: int, rules: Rules, stream: Stream) -> None:
    for index in range(len(chosen)):
        if not chosen[index]:
            continue
        genome = genome_at(genomes, index)
        for place in range(len(genome)):
            gene, draw = genome[place], uniform(stream)
            if gene.source == NODE:
                if draw < rules.bias_rate:
                    gene.value = _changed(gene.value, rules.bias_power, rules, stream)
                elif draw < rules.bias_rate + rules.bias_reset:
                    fresh = rules.start_bias + rules.start_bias_spread * noise(stream, rules.gaussian)
                    gene.value = _limited(fresh, rules)
                if uniform(stream) < rules.weight_rate:
                    gene.slope = _changed(gene.slope, rules.weight_power, rules, stream)
                if (
                    rules.activation_rate
                    and gene.target >= first_hidden
                    and uniform(stream) < rules.activation_rate
                ):
                    gene.activation = any_activation(rules, stream)
            else:
                if draw < rules.weight_rate:
                    gene.value = _changed(gene.value, rules.weight_power, rules, stream)
                elif draw < rules.weight_rate + rules.weight_reset:
                    gene.value = _limited(rules.new_weight * noise(stream, rules.gaussian), rules)
                if not gene.enabled:
                    gene.enabled = uniform(stream) < rules.enable_link
                elif rules.disable_link:
                    gene.enabled = uniform(stream) >= rules.disable_link


@helper
def _changed(value: float, power: float, rules: Rules, stream: Stream) -> float:
    change = power * noise(stream, rules.gaussian)
    return _limited(change if uniform(stream) < rules.redraw else value + change, rules)


@helper
def _limited(value: float, rules: Rules) -> float:
    return min(max(value, -rules.value_limit), rules.value_limit)
