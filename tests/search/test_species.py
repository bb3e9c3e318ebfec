import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from search.naive import Genome, Link, Node, as_arrays

from rolecall.search import NeatSettings
from rolecall.search.neat.chance import new_stream
from rolecall.search.neat.genome import NO_GENOMES
from rolecall.search.neat.rules import as_rules
from rolecall.search.neat.selection import allot, apportion, choose_parents, rank
from rolecall.search.neat.species import NO_SPECIES, Species, review, speciate, steer

NEAT4J = as_rules(NeatSettings())


def weighing(*weights):
    """Genomes of one link and two nodes, so 0.4 / 3 apart for each unit of weight."""
    return as_arrays(*(Genome({1: Node()}, {(0, 1): Link(weight)}) for weight in weights))


def weights_of(genomes):
    return genomes.genes["value"][1::2].tolist()


def children_of(fitness, members, age=20, stalled=0, **changes):
    members = np.array(members)
    reviewed_age, stalled = np.broadcast_arrays(np.add(age, 1), stalled, members)[:2]
    species = Species(NO_GENOMES, members, reviewed_age, stalled, *np.zeros((2, len(members))))
    standings = rank(np.repeat(np.array(fitness, float), members), members)
    return allot(standings, species, as_rules(NeatSettings(**changes))).tolist()


def parents_of(fitness, members, children, **changes):
    members = np.array(members)
    standings, rules = rank(np.array(fitness, float), members), as_rules(NeatSettings(**changes))
    return choose_parents(standings, members, np.array(children), rules, new_stream(0))


@pytest.mark.parametrize(
    ("preset", "distance"),
    [
        ("neat4j", 4 / 7 + 0.4 * 1.5 / 4),  # 5 and 7 genes, of which three nodes and one link match
        ("stanley", 3 + 0.4 * 1.5),  # 2 and 3 links, of which one matches
    ],
)
def test_distance_on_a_worked_pair(preset, distance):
    plain = Genome({2: Node(0.3)}, {(0, 2): Link(1.0), (1, 2): Link(0.25)})
    split = Genome({2: Node(0.9), 3: Node()}, {(0, 2): Link(-0.5), (1, 3): Link(1.0), (3, 2): Link(0.25)})
    rules = as_rules(NeatSettings(preset=preset))
    for pair in as_arrays(plain, split), as_arrays(split, plain):
        assert speciate(pair, NO_SPECIES, distance + 1e-9, 2, rules)[1].members.tolist() == [2]
        assert speciate(pair, NO_SPECIES, distance - 1e-9, 2, rules)[1].members.tolist() == [1, 1]


def test_a_genome_joins_the_first_species_in_reach_and_stands_with_it():
    genomes, species = speciate(weighing(0, 4, 2.5, 9, 5, 1), NO_SPECIES, 0.4, 1, NEAT4J)
    assert weights_of(genomes) == [0, 2.5, 1, 4, 5, 9]
    assert species.members.tolist() == [3, 2, 1]
    assert weights_of(species.representatives) == [0, 4, 9]

    _, species = speciate(weighing(20, 8, -1), species._replace(age=np.array([7, 8, 9])), 0.4, 1, NEAT4J)
    assert weights_of(species.representatives) == [0, 9, 20]
    assert species.age.tolist() == [7, 9, 0]


def test_the_best_member_ever_represents_and_either_record_is_progress():
    genomes, species = speciate(weighing(0, 1, 2), NO_SPECIES, 1.0, 1, NEAT4J)
    history = []
    for champion, best, mean in (1, 5, 2), (2, 4, 1), (2, 5, 2), (0, 4, 3), (2, 6, 1):
        species = review(species, genomes, np.array([champion]), np.array([best]), np.array([mean]), NEAT4J)
        history.append((*weights_of(species.representatives), *species.stalled))
    assert history == [(1, 0), (1, 1), (1, 2), (1, 0), (2, 0)]


@pytest.mark.parametrize(
    ("threshold", "count", "expected"),
    [(0.5, 4, 0.45), (0.5, 5, 0.5), (0.5, 6, 0.55), (0.07, 1, 0.05), (0.05, 1, 0.05)],
)
def test_the_threshold_steers_for_five_species(threshold, count, expected):
    assert steer(threshold, count, NEAT4J) == pytest.approx(expected)


def test_children_follow_mean_fitness_by_largest_remainder():
    assert children_of([1, 2, 4], [6, 3, 1]) == [1, 3, 6]  # 1.43, 2.86 and 5.71


def test_youth_is_boosted_and_age_is_penalised():
    assert children_of([1, 1, 1, 1], [9, 10, 10, 10], age=[9, 10, 80, 81]) == [12, 10, 10, 7]


def test_a_stagnant_species_ends_unless_it_holds_the_best():
    assert children_of([1, 1, 2], [3, 3, 3], stalled=[14, 15, 99]) == [3, 0, 6]


def test_the_best_species_are_spared_and_each_gets_its_least_while_there_is_room():
    assert children_of([1, 2, 4], [4, 4, 4], stalled=99, spared_species=2) == [0, 4, 8]
    assert children_of([0, 0, 1], [4, 4, 4], stalled=[99, 0, 0], least_children=3) == [0, 3, 9]
    assert children_of([0, 0, 1], [4, 4, 5], least_children=10) == [4, 4, 5]


def test_gradual_shares_count_from_the_lowest_and_go_halfway():
    assert children_of([10, 11, 13], [16, 12, 12], gradual_shares=True) == [8, 11, 21]  # to 0, 10 and 30


def test_an_all_zero_generation_keeps_the_sizes():
    assert children_of([0, 0, 0], [7, 1, 2], age=[0, 20, 90], stalled=[0, 20, 0]) == [7, 1, 2]


def test_negative_fitness_counts_from_the_lowest_and_nan_counts_as_that():
    assert children_of([-5, -4, -2, np.nan], [2, 2, 2, 2]) == [0, 2, 6, 0]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.floats(0, 1e6), min_size=1, max_size=30).filter(any), st.integers(1, 10_000))
def test_apportioning_is_exact_in_sum_and_within_one_of_fair(claims, seats):
    claims = np.array(claims)
    whole = apportion(claims, seats)
    assert whole.sum() == seats
    assert (np.abs(whole - claims / claims.sum() * seats) < 1).all()


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.lists(st.floats(), min_size=1, max_size=8), min_size=1, max_size=5), st.integers(0, 30))
def test_any_fitness_fills_the_population_and_keeps_the_best(groups, stalled):
    members, fitness = np.array([len(group) for group in groups]), np.concatenate(groups)
    standings, ages = rank(fitness, members), np.full(len(members), stalled)
    children = allot(
        standings, Species(NO_GENOMES, members, ages + 1, ages, *np.zeros((2, len(members)))), NEAT4J
    )
    parents = parents_of(fitness, members, children, elite_from=6)
    assert len(parents.fitter) == len(fitness)
    if (fitness > -np.inf).any():
        assert np.nanmax(fitness) in fitness[parents.fitter[parents.elite]]


def test_parents_are_tournament_winners_among_the_top_fifth():
    fitter, other, elite = parents_of(range(20), [20], [8000])
    assert (fitter[elite].tolist(), other[elite].tolist()) == ([19], [19])
    assert (fitter >= other).all()
    shares = np.bincount(np.concatenate([fitter, other])) / 16000
    assert shares == pytest.approx([0] * 16 + [1 / 16, 3 / 16, 5 / 16, 7 / 16], abs=0.012)


def test_a_small_species_breeds_from_two_parents_but_not_from_nan():
    parents = parents_of([1, 3, 2, np.nan, 1, np.nan], [3, 3], [100, 100])
    assert set(parents.other[:100]) == {1, 2}
    assert set(parents.other[100:]) == {4}
