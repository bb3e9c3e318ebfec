"""How a generation's trials are chosen and spent, against a simulation whose scores are known."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rolecall as rc
from rolecall.experiment.training import sizes_of_generation, train
from rolecall.world.simulation import Outcomes

NUMBERED = rc.Topology.dense(0, [True], rc.NetworkSettings(0))  # its one weight holds a genome's number


class Table:
    """Scores genome g in a trial of n robots as `score(g, n, a number drawn for the trial)`."""

    def __init__(self, sizes, score):
        self.task, self.score, self.trials = SimpleNamespace(robots=sizes), score, Counter()

    def run(self, networks, trials):
        genomes = networks.bias.astype(int).tolist()
        self.trials.update(genomes * len(trials.keys))
        pairs = list(zip(trials.robots, trials.keys[:, 0].tolist(), strict=True))
        scores = np.array([[self.score(g, n, key) for n, key in pairs] for g in genomes], float)
        return Outcomes(scores, scores, np.zeros(scores.shape, bool), np.ones(scores.shape, int), {})


def standings(table, population, **search):
    networks = NUMBERED.networks(np.arange(population)[:, None])
    return train(table, networks, rc.SearchSettings(**search), seed=0, number=1)


def test_each_generation_has_a_small_and_a_large_size_and_all_get_their_turn():
    turns = [sizes_of_generation([12, 2, 3, 8, 4, 6], 2, number) for number in range(3)]
    assert turns == [[2, 6], [3, 8], [4, 12]]
    assert sizes_of_generation([4], 2, 5) == [4]


def test_ranking_within_sizes_keeps_the_size_with_the_widest_spread_from_deciding():
    scores = {2: [100, 50, 0], 10: [0, 0.002, 0.001]}
    found = standings(Table([2, 10], lambda g, n, _: scores[n][g]), 3, sizes=2)
    assert (found.fitness.argmax(), found.merit.tolist()) == (0, [0.5, 0.75, 0.25])


def test_racing_spends_its_trials_on_the_better_half_of_each_round():
    table = Table([4], lambda g, n, _: g)
    found = standings(table, 16, trials=12, racing=3)
    assert [table.trials[g] for g in range(16)] == [4] * 8 + [8] * 4 + [12] * 4
    assert (found.robot_steps, found.fittest) == (table.trials.total(), 15)


@settings(derandomize=True, deadline=None)
@given(st.integers(2, 20), st.integers(1, 5), st.sampled_from([0, 1, 2]), st.integers(0, 99))
def test_a_genome_that_left_the_race_never_ranks_above_one_that_stayed(population, racing, sizes, seed):
    def luck(genome, robots, key):
        return np.random.default_rng([seed, genome, key % 2**32]).integers(-2, 3) / 3

    table = Table([2, 5], luck)
    found = standings(table, population, trials=5, racing=racing, sizes=sizes)
    ran = np.array([table.trials[g] for g in range(population)])
    assert (found.merit[:, None] > found.merit)[ran[:, None] > ran].all()
    assert ran[found.fittest] == ran.max()


def test_more_rounds_than_trials_are_refused():
    with pytest.raises(rc.RolecallError, match="racing in 5 rounds"):
        rc.SearchSettings(trials=4, racing=5)
