"""Structural mutation: lost nodes and lost links."""

import numpy as np

from rolecall.search.neat.chance import Stream, uniforms
from rolecall.search.neat.genome import NODE, Flags, Genomes, Indices


def prune(genomes: Genomes, lost_node: Flags, lost_link: Flags, first_hidden: int, stream: Stream) -> Genomes:
    """The genomes, of which the flagged ones lose a hidden node and its links, or a link, if they can."""
    if not (lost_node.any() or lost_link.any()):
        return genomes
    source, target = genomes.genes["source"], genomes.genes["target"]
    loses, chosen = _one_each((source == NODE) & (target >= first_hidden), genomes.start, lost_node, stream)
    node = np.full(genomes.size, NODE - 1, np.int32)  # which no gene names
    node[loses] = target[chosen]
    lost = node.repeat(genomes.lengths)
    kept = (source != lost) & (target != lost)
    kept[_one_each(kept & (source != NODE), genomes.start, lost_link, stream)[1]] = False
    places = kept.nonzero()[0]
    return Genomes(genomes.genes.take(places), places.searchsorted(genomes.start).astype(np.int64))


def _one_each(eligible: Flags, start: Indices, wanted: Flags, stream: Stream) -> tuple[Flags, Indices]:
    """Which of the wanted genomes have an eligible gene, and a random such gene of each."""
    places = eligible.nonzero()[0]
    first = places.searchsorted(start)
    counts = np.diff(first)
    able = wanted & (counts > 0)
    return able, places[
        first[:-1][able] + (uniforms(stream, 1, int(able.sum()))[0] * counts[able]).astype(int)
    ]
