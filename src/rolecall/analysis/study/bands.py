"""The middle and the spread of a condition's curves, over its runs."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rolecall.analysis.study.evidence import Evidence

_POINTS = 80  # along robot-steps


def _held(x: NDArray[np.float64], y: NDArray[np.float64], grid: NDArray[np.float64]) -> NDArray[np.float64]:
    """The latest known value at each point of the grid."""
    known = ~np.isnan(y)
    return np.append(y[known], np.nan)[np.searchsorted(x[known], grid, side="right") - 1]


def bands(evidence: Evidence, along: str, measures: list[str]) -> pd.DataFrame:
    """The quartiles over the counted runs, along `generation` or `robot_steps`.

    A run that has ended keeps its last value, or else the runs that end first would vanish from the band.
    """
    counted = evidence.runs.loc[evidence.runs.counted, ["condition", "seed"]]
    found = []
    for name, curves in evidence.curves.merge(counted).groupby("condition", sort=False):
        x, runs = curves[along].to_numpy(np.float64), list(curves.groupby("seed").indices.values())
        grid = np.unique(x)
        if along == "robot_steps" and len(runs) > 1:
            grid = np.unique(np.geomspace(max(x[run[0]] for run in runs), x.max(), _POINTS).round())
        for measure in measures:
            y = curves[measure].to_numpy(np.float64)
            low, median, high = np.quantile(
                [_held(x[run], y[run], grid) for run in runs], (0.25, 0.5, 0.75), 0
            )
            columns = {along: grid.astype(np.int64), "low": low, "median": median, "high": high}
            found.append(pd.DataFrame({"condition": name, "measure": measure} | columns))
    return pd.concat(found, ignore_index=True)
