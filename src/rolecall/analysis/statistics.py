"""Statistics whose unit is the independent run, and the papers' test between two single controllers."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

FEWEST_FOR_BOOTSTRAP = 5  # with fewer runs, even their whole range is no 95% interval for their middle
_RESAMPLES = 2000
_MOST_ARRANGEMENTS = 6000  # of tied runs that are tried one by one: 7 against 7, or 3 against 30


class Estimate(NamedTuple):
    value: float
    low: float  # of a 95% interval
    high: float


class RankTest(NamedTuple):
    a12: float  # the chance that a run of the first group beats one of the second; a tie counts half
    p: float


class Friedman(NamedTuple):
    wins: int  # blocks in which the first controller scored more
    losses: int
    chi_square: float
    p: float


def share(count: int, total: int) -> Estimate:
    """With Wilson's interval."""
    low, high = stats.binomtest(count, total).proportion_ci(method="wilson")
    return Estimate(count / total, float(low), float(high))


def interquartile_mean(values: ArrayLike) -> Estimate:
    """The mean without the lowest and the highest quarter, with a percentile bootstrap over the values."""
    runs = np.sort(np.asarray(values, np.float64))
    middle = float(stats.trim_mean(runs, 0.25))
    if len(runs) < FEWEST_FOR_BOOTSTRAP:
        return Estimate(middle, math.nan, math.nan)
    resamples = np.random.default_rng(0).choice(runs, (_RESAMPLES, len(runs)))
    low, high = np.quantile(stats.trim_mean(resamples, 0.25, axis=1), (0.025, 0.975))
    return Estimate(middle, float(low), float(high))


def _rank_sum(first: NDArray[np.float64], _: NDArray[np.float64], axis: int) -> NDArray[np.float64]:
    return np.asarray(first.sum(axis))


def mann_whitney(first: ArrayLike, second: ArrayLike) -> RankTest:
    """Two-sided, with Vargha and Delaney's A12."""
    a, b = np.asarray(first, np.float64), np.asarray(second, np.float64)
    both = np.concatenate([a, b])
    distinct = len(np.unique(both))
    if distinct == 1:
        return RankTest(0.5, 1.0)
    test = stats.mannwhitneyu(a, b)
    a12 = float(test.statistic) / (len(a) * len(b))
    if distinct == len(both) or math.comb(len(both), len(a)) > _MOST_ARRANGEMENTS:
        return RankTest(a12, float(test.pvalue))
    # With ties SciPy turns to the normal curve, by which three failures against three successes have
    # p = 0.047. One arrangement in ten is as extreme.
    ranks = stats.rankdata(both)
    if min(len(a), len(b)) == 1:  # permutation_test wants two in a group
        own = ranks[0] if len(a) == 1 else ranks[-1]
        return RankTest(a12, min(1.0, 2 * float(min((ranks <= own).mean(), (ranks >= own).mean()))))
    exact = stats.permutation_test(np.split(ranks, [len(a)]), _rank_sum, n_resamples=np.inf)
    return RankTest(a12, float(exact.pvalue))


def fisher(first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p of Fisher's exact test, from whether each run succeeded."""
    groups = np.asarray(first, bool), np.asarray(second, bool)
    return float(stats.fisher_exact([[group.sum(), (~group).sum()] for group in groups]).pvalue)


def holm(p: ArrayLike) -> NDArray[np.float64]:
    """Adjusted values, so that the chance of any false finding in the family is at most their level."""
    raw = np.asarray(p, np.float64)
    order = np.argsort(raw, kind="stable")
    adjusted = np.empty_like(raw)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)))
    return adjusted


def friedman(first: ArrayLike, second: ArrayLike) -> Friedman:
    """Between two controllers that met the same blocks. It says nothing of how they were evolved.

    SciPy's takes three or more. For two, the statistic with its correction for ties is the sign test's.
    """
    lead = np.asarray(first, np.float64) - np.asarray(second, np.float64)
    wins, losses = int((lead > 0).sum()), int((lead < 0).sum())
    chi_square = (wins - losses) ** 2 / max(1, wins + losses)
    return Friedman(wins, losses, chi_square, float(stats.chi2.sf(chi_square, 1)))


def scalable_range(satisfactory: Iterable[int], trained: Sequence[int]) -> range:
    """The longest unbroken range of satisfactory group sizes that holds a size that was trained on."""
    good, widest = set(satisfactory), range(0)
    for size in sorted(good.intersection(trained)):
        low = high = size
        while low - 1 in good:
            low -= 1
        while high + 1 in good:
            high += 1
        widest = max(widest, range(low, high + 1), key=len)
    return widest
