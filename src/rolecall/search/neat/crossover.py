"""Crossover: a child has its fitter parent's structure, and values from both."""

from rolecall.engine.cache import compiled, helper
from rolecall.search.neat.chance import Stream, below, uniform
from rolecall.search.neat.genome import Genes, Genomes, Indices, gather, genome_at, innovation
from rolecall.search.neat.rules import Rules


def cross(genomes: Genomes, fitter: Indices, other: Indices, rules: Rules, stream: Stream) -> Genomes:
    """A child for each pair of parents. A genome paired with itself is copied."""
    children = gather(fitter, genomes)
    _cross(children, genomes, fitter, other, rules, stream)
    return children


@compiled
def _cross(
    children: Genomes, genomes: Genomes, fitter: Indices, other: Indices, rules: Rules, stream: Stream
) -> None:
    for index in range(len(fitter)):
        if fitter[index] != other[index]:
            _inherit(genome_at(children, index), genome_at(genomes, other[index]), rules, stream)


@helper
def _inherit(child: Genes, parent: Genes, rules: Rules, stream: Stream) -> None:
    """Mix in the parent's matching genes. `delayed` is left alone, or a loop could lose its delay."""
    blend = uniform(stream) < rules.blend
    ours = theirs = 0
    while ours < len(child) and theirs < len(parent):
        gene, match = child[ours], parent[theirs]
        ahead = innovation(gene.target, gene.source) - innovation(match.target, match.source)
        if ahead == 0:
            share = 0.5 if blend else below(stream, 2)
            gene.value = (1 - share) * gene.value + share * match.value
            gene.slope = (1 - share) * gene.slope + share * match.slope
            if gene.activation != match.activation and below(stream, 2):
                gene.activation = match.activation
            if not (gene.enabled and match.enabled):
                gene.enabled = uniform(stream) >= rules.stay_disabled
            ours += 1
            theirs += 1
        elif ahead < 0:
            ours += 1
        else:
            theirs += 1
