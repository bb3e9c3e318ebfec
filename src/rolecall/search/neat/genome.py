"""Genomes as arrays of genes.

Nodes are numbered inputs first, then outputs, then hidden ones. A genome is sorted by `(target, source)`,
which puts each node's own gene just before the genes of the links into it. Inputs need no gene.

The undelayed links of a genome never form a loop, even with the disabled ones, so enabling is always safe.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.cache import compiled, helper

NODE = -1  # the source of a node's own gene

_FIELDS = [
    ("target", np.int32),
    ("source", np.int32),
    ("value", np.float32),  # a link's weight or a node's bias
    ("slope", np.float32),  # only outputs use it
    ("enabled", np.bool_),
    ("delayed", np.bool_),
    ("activation", np.uint8),  # only hidden nodes use it, and only if the settings list activations
]
GENE = np.dtype((np.record, np.dtype(_FIELDS, align=True)))

Genes = NDArray[np.void]
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]


class Genomes(NamedTuple):
    """Genomes laid end to end."""

    genes: Genes
    start: Indices  # genome k has the genes start[k] to start[k + 1]

    @property
    def size(self) -> int:
        """How many genomes there are."""
        return len(self.start) - 1

    @property
    def lengths(self) -> Indices:
        """How many genes each genome has."""
        return self.start[1:] - self.start[:-1]

    def genome(self, index: int) -> Genes:
        """A view of one genome."""
        return self.genes[self.start[index] : self.start[index + 1]]


def allocate(lengths: Indices) -> Genomes:
    """Room for genomes of these lengths."""
    start = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=start[1:])
    return Genomes(np.empty(start[-1], GENE), start)


NO_GENOMES = allocate(np.zeros(0, np.int64))


def gather(chosen: Indices, first: Genomes, second: Genomes = NO_GENOMES) -> Genomes:
    """Copies of the chosen genomes, counting through `first` and on through `second`."""
    copies = allocate(np.concatenate((first.lengths, second.lengths))[chosen])
    _gather(chosen, first, second, copies)
    return copies


@compiled
def _gather(chosen: Indices, first: Genomes, second: Genomes, copies: Genomes) -> None:
    for index in range(len(chosen)):
        copy_genes(genome_among(first, second, chosen[index]), genome_at(copies, index))


@helper
def genome_at(genomes: Genomes, index: int) -> Genes:
    """A view of one genome, for compiled code."""
    return genomes.genes[genomes.start[index] : genomes.start[index + 1]]


@helper
def genome_among(first: Genomes, second: Genomes, index: int) -> Genes:
    """A view of one genome, counting through `first` and on through `second`."""
    count = len(first.start) - 1
    return genome_at(first, index) if index < count else genome_at(second, index - count)


@helper
def copy_genes(genome: Genes, room: Genes) -> None:
    """Copy a genome to the front of `room`. Slice assignment would take far longer to compile."""
    for index in range(len(genome)):
        room[index] = genome[index]


@helper
def innovation(target: int, source: int) -> int:
    """The number by which genes match, and by which a genome is sorted.

    The same pair of nodes always has the same number, as if looked up in one table for the whole run.
    """
    return (target << 32) + source


@helper
def locate(genome: Genes, wanted: int) -> int:
    """Where the gene with this innovation number is, or belongs."""
    low, high = 0, len(genome)
    while low < high:
        middle = (low + high) >> 1
        if innovation(genome[middle].target, genome[middle].source) < wanted:
            low = middle + 1
        else:
            high = middle
    return low
