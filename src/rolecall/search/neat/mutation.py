"""Mutation: which children change, and the changes to their values."""

from rolecall.engine.cache import compiled, helper
from rolecall.search.neat.chance import Stream, noise, uniform, uniforms
from rolecall.search.neat.genome import NODE, Flags, Genes, Genomes, genome_at
from rolecall.search.neat.growth import grow
from rolecall.search.neat.innovation import Innovations
from rolecall.search.neat.rules import Rules


def mutate(
    children: Genomes, spared: Flags, inputs: int, innovations: Innovations, rules: Rules, stream: Stream
) -> Genomes:
    """Mutate all but the spared. This uses `children` up."""
    for_node, for_link, for_values = uniforms(stream, 3, children.size)
    free = ~spared
    new_node = free & (for_node < rules.add_node)
    if rules.one_mutation:
        free &= ~new_node
    new_link = free & (for_link < rules.add_link)
    if rules.one_mutation:
        free &= ~new_link
    _mutate_values(children, free & (for_values < rules.mutate_values), rules, stream)
    return grow(children, new_node, new_link, inputs, innovations, rules, stream)


@compiled
def randomise(genes: Genes, rules: Rules, stream: Stream) -> None:
    """Give the first generation its values."""
    for index in range(len(genes)):
        gene = genes[index]
        if gene.source == NODE:
            gene.value = rules.start_bias + rules.start_bias_spread * noise(stream, rules.gaussian)
            gene.slope = rules.new_weight * noise(stream, rules.gaussian)
        else:
            gene.value = rules.new_weight * noise(stream, rules.gaussian)


@compiled
def _mutate_values(genomes: Genomes, chosen: Flags, rules: Rules, stream: Stream) -> None:
    for index in range(len(chosen)):
        if not chosen[index]:
            continue
        genome = genome_at(genomes, index)
        for place in range(len(genome)):
            gene = genome[place]
            if gene.source == NODE:
                if uniform(stream) < rules.bias_rate:
                    gene.value = _changed(gene.value, rules.bias_power, rules, stream)
                if uniform(stream) < rules.weight_rate:
                    gene.slope = _changed(gene.slope, rules.weight_power, rules, stream)
            else:
                if uniform(stream) < rules.weight_rate:
                    gene.value = _changed(gene.value, rules.weight_power, rules, stream)
                if not gene.enabled:
                    gene.enabled = uniform(stream) < rules.enable_link


@helper
def _changed(value: float, power: float, rules: Rules, stream: Stream) -> float:
    change = power * noise(stream, rules.gaussian)
    changed = change if uniform(stream) < rules.redraw else value + change
    return min(max(changed, -rules.value_limit), rules.value_limit)
