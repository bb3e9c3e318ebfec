"""Structural mutation: new nodes and new links."""

import numpy as np

from rolecall.engine.cache import compiled, helper
from rolecall.engine.packed import Activation
from rolecall.search.neat.chance import Stream, below, noise
from rolecall.search.neat.genome import (
    GENE,
    NODE,
    Flags,
    Genes,
    Genomes,
    Indices,
    copy_genes,
    genome_at,
    innovation,
    locate,
)
from rolecall.search.neat.innovation import Innovations
from rolecall.search.neat.rules import ANY_ACTIVATION, Rules

_NONE = -1
_ACTIVATIONS = len(Activation)


def grow(
    genomes: Genomes,
    new_node: Flags,
    new_link: Flags,
    inputs: int,
    outputs: int,
    innovations: Innovations,
    rules: Rules,
    stream: Stream,
) -> Genomes:
    """Copies of the genomes, in which the flagged ones gain a node or a link if they have a place for it."""
    splits = np.full((genomes.size, 2), _NONE, np.int64)  # the link to split and the node to put on it
    for index in new_node.nonzero()[0].tolist():
        genome = genomes.genome(index)
        link = _choose_link(genome, rules, stream)
        if link != _NONE:
            splits[index] = link, innovations.node_for(genome, link)
    room = len(genomes.genes) + 3 * np.count_nonzero(new_node) + np.count_nonzero(new_link)
    grown = Genomes(np.empty(room, GENE), np.zeros_like(genomes.start))
    _grow(genomes, splits, new_link, grown, inputs, outputs, rules, stream)
    return Genomes(grown.genes[: grown.start[-1]], grown.start)


@compiled
def _choose_link(genome: Genes, rules: Rules, stream: Stream) -> int:
    """One of the links that can be split, each as likely as the others."""
    chosen, seen = _NONE, 0
    for index in range(len(genome)):
        if genome[index].source != NODE and (genome[index].enabled or rules.split_disabled):
            seen += 1
            if below(stream, seen) == 0:
                chosen = index
    return chosen


@compiled
def _grow(
    genomes: Genomes,
    splits: Indices,
    new_link: Flags,
    grown: Genomes,
    inputs: int,
    outputs: int,
    rules: Rules,
    stream: Stream,
) -> None:
    for index in range(len(new_link)):
        genome, room = genome_at(genomes, index), grown.genes[grown.start[index] :]
        copy_genes(genome, room)
        length = len(genome)
        if splits[index, 0] != _NONE:
            length = _add_node(room, length, splits[index, 0], splits[index, 1], rules, stream)
        if new_link[index]:
            length = _add_link(room, length, inputs, outputs, rules, stream)
        grown.start[index + 1] = grown.start[index] + length


@helper
def _add_node(room: Genes, length: int, link: int, node: int, rules: Rules, stream: Stream) -> int:
    """Put a node on a link of the genome `room[:length]`, and return the new length."""
    split = room[link]
    source, target, weight, delayed = split.source, split.target, split.value, split.delayed
    if rules.keep_split_links:
        split.enabled = False
    else:
        copy_genes(room[link + 1 : length], room[link:])
        length -= 1
    bias = rules.new_bias * noise(stream, rules.gaussian)
    length = _insert(room, length, node, NODE, bias, False)
    room[locate(room[:length], innovation(node, NODE))].activation = first_activation(rules, stream)
    length = _insert(room, length, node, source, 1.0, False)
    return _insert(room, length, target, node, weight, delayed)  # only this link can close a loop


@helper
def first_activation(rules: Rules, stream: Stream) -> int:
    named = int(rules.new_activation)
    return any_activation(rules, stream) if named == ANY_ACTIVATION else named


@helper
def any_activation(rules: Rules, stream: Stream) -> int:
    """One of the settings' activations, each as likely as the others. It is 0 if they list none."""
    chosen = seen = 0
    for kind in range(_ACTIVATIONS):
        if int(rules.activations) >> kind & 1:  # type: ignore[call-overload]  # a bit for each
            seen += 1
            if below(stream, seen) == 0:
                chosen = kind
    return chosen


@helper
def _add_link(room: Genes, length: int, inputs: int, outputs: int, rules: Rules, stream: Stream) -> int:
    """Link two nodes of the genome `room[:length]` that had no link, and return the new length."""
    genome = room[:length]
    nodes, count = np.empty(length, np.int64), 0
    for index in range(length):
        if genome[index].source == NODE:
            nodes[count] = genome[index].target
            count += 1
    skipped = 0 if rules.link_from_outputs else outputs  # they come first
    sources = inputs + count - skipped
    for _ in range(int(rules.link_tries) if sources else 0):
        drawn = below(stream, sources)
        source = drawn if drawn < inputs else nodes[drawn - inputs + skipped]
        target = nodes[below(stream, count)]
        place = locate(genome, innovation(target, source))
        if place < length and genome[place].target == target and genome[place].source == source:
            continue
        loop = source >= inputs and _depends_on(genome, source, target, inputs)
        if rules.recurrent or not loop:
            return _insert(
                room, length, target, source, rules.new_weight * noise(stream, rules.gaussian), loop
            )
    return length


@helper
def _depends_on(genome: Genes, node: int, upstream: int, inputs: int) -> bool:
    """Whether `node` is `upstream`, or is fed by it through undelayed links."""
    queue = np.empty(len(genome), np.int64)
    queue[0], done, queued = node, 0, 1
    while done < queued:
        if queue[done] == upstream:
            return True
        link = locate(genome, innovation(queue[done], inputs))
        while link < len(genome) and genome[link].source != NODE:
            fresh = not genome[link].delayed
            for earlier in range(queued):
                fresh &= queue[earlier] != genome[link].source
            if fresh:
                queue[queued] = genome[link].source
                queued += 1
            link += 1
        done += 1
    return False


@helper
def _insert(room: Genes, length: int, target: int, source: int, value: float, delayed: bool) -> int:
    place = locate(room[:length], innovation(target, source))
    for index in range(length, place, -1):
        room[index] = room[index - 1]
    gene = room[place]
    gene.target, gene.source, gene.value, gene.slope = target, source, value, 0.0
    gene.enabled, gene.delayed, gene.activation = True, delayed, 0
    return length + 1
