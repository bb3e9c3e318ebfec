"""Ranks, which make fitness comparable whatever its scale."""

import numpy as np
from numpy.typing import NDArray


def ranks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """From 0 for the lowest to 1 for the highest. Equal values share their mean rank, and NaN is lowest."""
    _, level, counts = np.unique(
        np.where(np.isnan(values), -np.inf, values), return_inverse=True, return_counts=True
    )
    return np.asarray((np.cumsum(counts) - (counts + 1) / 2)[level] / max(len(values) - 1, 1))
