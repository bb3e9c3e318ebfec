"""Mutual information between signals and states, against a null that swaps whole trials with time aligned.

Shuffling steps would not do: slow signals and slow states look related in any one trial, and so does
anything that drifts with time.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from rolecall.analysis.statistics import Estimate
from rolecall.engine.cache import compiled

_SMALLEST_BLOCK = 5

Labels = NDArray[np.uint8]


class Information(NamedTuple):
    bits: list[Estimate]  # for each state, above chance
    chance: list[float]  # what swapped trials give
    p: float  # that the most telling state would be so telling by chance


@compiled
def _tally(
    signals: Labels,
    states: Labels,
    lengths: NDArray[np.int64],
    partners: NDArray[np.int64],
    tables: NDArray[np.int32],
) -> None:
    """Count, for each row of `partners`, every trial's states with its partner's signals."""
    for k in range(len(partners)):
        for trial in range(len(states)):
            if partners[k, trial] >= 0:
                for sample in range(lengths[trial]):
                    table = tables[k, signals[partners[k, trial], sample]]
                    for state in range(states.shape[2]):
                        table[state, states[trial, sample, state]] += 1


def _bits(tables: NDArray[np.integer]) -> NDArray[np.float64]:
    """From (..., signal, state, value) to (..., state)."""
    joint = tables / np.maximum(tables.sum(axis=(-3, -1), keepdims=True), 1)
    apart = joint.sum(axis=-1, keepdims=True) * joint.sum(axis=-3, keepdims=True)
    return np.asarray(special.rel_entr(joint, apart).sum(axis=(-3, -1)) / np.log(2))


def _blocks(lengths: NDArray[np.int64]) -> list[NDArray[np.intp]]:
    """Trials of like length. Cut to the shortest of them, they can swap without changing what is sampled."""
    order, cuts = np.argsort(lengths, kind="stable"), [0]
    for k in range(1, len(order) - _SMALLEST_BLOCK + 1):
        if k - cuts[-1] >= _SMALLEST_BLOCK and lengths[order[k]] > lengths[order[cuts[-1]]]:
            cuts.append(k)
    return np.split(order, cuts[1:])


def information(
    signals: Labels, states: Labels, lengths: NDArray[np.int64], swaps: int, random: np.random.Generator
) -> Information:
    """`signals` is (trial, sample) and `states` (trial, sample, state), both as small whole numbers.

    A sample stands for the same step and robot in every trial, and a trial has the first `lengths` of them.
    """
    trials, lengths = len(signals), np.minimum(lengths, signals.shape[1])
    partners = np.tile(np.arange(trials), (1 + swaps, 1))  # the first row is the truth
    for block in _blocks(lengths):
        lengths[block] = lengths[block].min()
        partners[1:, block] = random.permuted(partners[1:, block], axis=1)
    shape = int(signals.max(initial=0)) + 1, states.shape[2], int(states.max(initial=0)) + 1

    def tables_of(partners: NDArray[np.int64]) -> NDArray[np.int32]:
        tables = np.zeros((len(partners), *shape), np.int32)
        _tally(np.ascontiguousarray(signals), np.ascontiguousarray(states), lengths, partners, tables)
        return tables

    found = np.concatenate([_bits(tables_of(some)) for some in np.array_split(partners, 1 + swaps // 100)])
    chance = found.mean(axis=0)
    excess = found - chance
    strongest = excess.max(axis=1)  # comparing the maxima allows for having tried every state

    alone = tables_of(np.where(np.eye(trials, dtype=bool), np.arange(trials), -1))
    jackknife = _bits(alone.sum(axis=0) - alone).std(axis=0) * np.sqrt(trials - 1)
    halves = jackknife * stats.t.ppf(0.975, trials - 1)
    return Information(
        [
            Estimate(x, x - half, x + half)
            for x, half in zip(excess[0].tolist(), halves.tolist(), strict=True)
        ],
        chance.tolist(),
        float(np.mean(strongest >= strongest[0] - 1e-12)),
    )
