"""What the audit's tests share. Their unit is the trial: steps and robots within one are not independent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rolecall.analysis.statistics import Estimate

LEVEL = 0.05  # the chance of a false yes, for each verdict over all its channels
_SUBSETS = 4999


class Tested(NamedTuple):
    mean: Estimate
    p: float  # one-sided


class MeanTest:
    """The sign-flip test of a mean over trials, and the interval that inverts it (Hartigan's).

    Flipping some trials' signs raises the mean only if those trials' own mean is below zero. So the means
    of random subsets give both the p value and the interval.
    """

    def __init__(self, trials: int, random: np.random.Generator) -> None:
        chosen = random.integers(2, size=(_SUBSETS, trials), dtype=np.int8)
        sizes = chosen.sum(axis=1, keepdims=True)
        self._weights = (chosen / np.maximum(sizes, 1))[sizes[:, 0] > 0]

    def __call__(self, values: ArrayLike, above: float = 0.0) -> Tested:
        excess = np.asarray(values, np.float64) - above
        means = np.einsum("st,t->s", self._weights, excess)
        low, high = np.quantile(means, (0.025, 0.975)) + above
        p = 1 - np.count_nonzero(means > 1e-12 * np.abs(excess).max()) / (_SUBSETS + 1)
        return Tested(Estimate(float(excess.mean() + above), float(low), float(high)), float(p))


def floats(values: NDArray[np.floating] | Sequence[float]) -> list[float]:
    """For a curve in JSON."""
    return [round(float(value), 6) + 0.0 for value in values]
