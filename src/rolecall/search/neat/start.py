"""The first generation."""

import numpy as np

from rolecall.engine.cache import compiled
from rolecall.search.neat.chance import Stream, noise, uniforms
from rolecall.search.neat.genome import GENE, NODE, Genes, Genomes
from rolecall.search.neat.growth import first_activation
from rolecall.search.neat.rules import Rules


def first_genomes(inputs: int, outputs: int, population: int, rules: Rules, stream: Stream) -> Genomes:
    """Random genomes, each with some or all of the links that the settings offer."""
    offered = _offered(inputs, outputs, rules)
    source = offered["source"]
    kept, links = np.ones((population, len(offered)), np.bool_), source != NODE
    if rules.start_one_input:
        chosen = (uniforms(stream, population, 1) * inputs).astype(np.int64)
        kept[:, links] = (source[links] == chosen) & (chosen < inputs)
    if rules.start_share < 1:
        places = uniforms(stream, population, int(links.sum())).argsort(axis=1, kind="stable")
        kept[:, links] &= places < round(rules.start_share * links.sum())
    genes = np.broadcast_to(offered, kept.shape)[kept]
    _randomise(genes, inputs + outputs, rules, stream)
    return Genomes(genes, np.concatenate(([0], kept.sum(axis=1).cumsum()), dtype=np.int64))


def _offered(inputs: int, outputs: int, rules: Rules) -> Genes:
    """One genome with every link that a first one can have, and all values 0."""
    first_hidden = inputs + outputs
    target = np.arange(inputs, first_hidden + int(rules.start_hidden))[:, None]
    source = np.arange(NODE, first_hidden + int(rules.start_hidden))
    hidden, direct = target >= first_hidden, bool(rules.start_direct or not rules.start_hidden)
    present = (
        (source == NODE) | ((source < inputs) & (hidden | direct)) | ((source >= first_hidden) & ~hidden)
    )
    present |= (source == target) & bool(rules.start_loops and rules.recurrent)
    rows, columns = present.nonzero()
    genes = np.zeros(len(rows), GENE)
    genes["target"], genes["source"] = target[rows, 0], source[columns]
    genes["enabled"], genes["delayed"] = True, genes["source"] == genes["target"]
    return genes


@compiled
def _randomise(genes: Genes, first_hidden: int, rules: Rules, stream: Stream) -> None:
    for index in range(len(genes)):
        gene = genes[index]
        if gene.source == NODE:
            gene.value = rules.start_bias + rules.start_bias_spread * noise(stream, rules.gaussian)
            gene.slope = rules.new_weight * noise(stream, rules.gaussian)
            if gene.target >= first_hidden:
                gene.activation = first_activation(rules, stream)
        else:
            gene.value = rules.new_weight * noise(stream, rules.gaussian)
