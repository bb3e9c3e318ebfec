"""Speciation: genomes compete only with their like, which gives new structure time to pay."""

from typing import NamedTuple

import numpy as np

from rolecall.engine.cache import compiled, helper
from rolecall.search.neat.genome import (
    NO_GENOMES,
    NODE,
    Flags,
    Floats,
    Genes,
    Genomes,
    Indices,
    gather,
    genome_among,
    genome_at,
    innovation,
)
from rolecall.search.neat.rules import Rules


class Species(NamedTuple):
    """The living species, oldest first. Their members stand together in the population, in that order."""

    representatives: Genomes
    members: Indices  # how many each has
    age: Indices
    stalled: Indices  # generations since its last progress
    record_best: Floats
    record_mean: Floats


NO_SPECIES = Species(NO_GENOMES, *np.zeros((3, 0), np.int64), *np.zeros((2, 0)))


def speciate(
    genomes: Genomes, species: Species, threshold: float, inputs: int, rules: Rules
) -> tuple[Genomes, Species]:
    """Sort genomes into the first species within `threshold`, or into new ones. Empty species end."""
    old = len(species.members)
    home = np.empty(genomes.size, np.int64)
    representative = np.arange(old + genomes.size, dtype=np.int64)
    _assign(genomes, species.representatives, threshold, inputs, rules, home, representative)
    members = np.bincount(home)
    living = members.nonzero()[0]
    row = np.minimum(living, old)  # every new species reads the one row that is appended below
    return gather(home.argsort(kind="stable"), genomes), Species(
        representatives=gather(representative[living], species.representatives, genomes),
        members=members[living],
        age=np.concatenate((species.age, [0]))[row],
        stalled=np.concatenate((species.stalled, [0]))[row],
        record_best=np.concatenate((species.record_best, [-np.inf]))[row],
        record_mean=np.concatenate((species.record_mean, [-np.inf]))[row],
    )


def review(
    species: Species, genomes: Genomes, champions: Indices, best: Floats, mean: Floats, rules: Rules
) -> Species:
    """The species a generation older, given each one's champion and its best and mean fitness."""
    new_best = best > species.record_best
    progress = new_best | (mean > species.record_mean) if rules.mean_is_progress else new_best
    count = len(champions)
    latest = count + champions
    chosen = np.where(new_best, latest, np.arange(count)) if rules.best_ever_represents else latest
    return Species(
        representatives=gather(chosen, species.representatives, genomes),
        members=species.members,
        age=species.age + 1,
        stalled=np.where(progress, 0, species.stalled + 1),
        record_best=np.maximum(species.record_best, best),
        record_mean=np.maximum(species.record_mean, mean),
    )


def keep(species: Species, kept: Flags) -> Species:
    """Only the flagged species."""
    if kept.all():
        return species
    representatives = gather(kept.nonzero()[0], species.representatives)
    return Species._make([representatives, *(column[kept] for column in species[1:])])


def steer(threshold: float, count: int, rules: Rules) -> float:
    """The threshold, one step towards giving the target number of species when there are `count`."""
    if count > rules.target_species:
        return threshold + rules.threshold_step
    if count < rules.target_species and threshold > rules.lowest_threshold:
        return max(threshold - rules.threshold_step, rules.lowest_threshold)
    return threshold


@compiled
def _assign(
    genomes: Genomes,
    known: Genomes,
    threshold: float,
    inputs: int,
    rules: Rules,
    home: Indices,
    representative: Indices,
) -> None:
    """Fill in each genome's species, and each new species' founder, counting on from the `known`."""
    old = count = len(known.start) - 1
    for index in range(len(home)):
        genome, species = genome_at(genomes, index), 0
        while species < count:
            other = genome_among(known, genomes, representative[species])
            if _distance(genome, other, inputs, rules, threshold) < threshold:
                break
            species += 1
        if species == count:
            representative[count] = old + index
            count += 1
        home[index] = species


@helper
def _distance(first: Genes, second: Genes, inputs: int, rules: Rules, limit: float) -> float:
    """Stanley and Miikkulainen's Eq. 1, with c1 = c2. It may stop once it has reached the limit."""
    ours = theirs = links = nodes = 0  # the last two count matches
    lone_links, difference = 0, 0.0
    while ours < len(first) and theirs < len(second):
        gene, match = first[ours], second[theirs]
        ahead = innovation(gene.target, gene.source) - innovation(match.target, match.source)
        if ahead == 0:
            if gene.source == NODE:
                nodes += 1
            else:
                links += 1
                difference += abs(gene.value - match.value)
            ours += 1
            theirs += 1
            continue
        lone_links += (gene.source if ahead < 0 else match.source) != NODE
        if not rules.normalise_distance and rules.unmatched_cost * lone_links >= limit:
            return limit
        ours += ahead < 0
        theirs += ahead > 0
    if rules.count_nodes:  # and the inputs, which every genome has and none stores
        one, two, matched = inputs + len(first), inputs + len(second), inputs + nodes + links
    else:
        one, two, matched = _count_links(first), _count_links(second), links
    genes = max(one, two, 1) if rules.normalise_distance else 1
    unmatched = one + two - 2 * matched
    return rules.unmatched_cost * unmatched / genes + rules.weight_cost * difference / max(matched, 1)


@helper
def _count_links(genome: Genes) -> int:
    count = 0
    for index in range(len(genome)):
        count += genome[index].source != NODE
    return count
