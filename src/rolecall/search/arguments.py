"""Checks on what users hand a search."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rolecall.errors import RolecallError


def whole(name: str, value: object, *, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise RolecallError(f"{name} should be a whole number of at least {least}, not {value!r}")
    return int(value)


def scores(fitness: ArrayLike, population: int) -> NDArray[np.float64]:
    try:
        values = np.asarray(fitness, np.float64)
    except (TypeError, ValueError) as error:
        raise RolecallError(f"fitness should be numbers: {error}") from None
    if values.shape != (population,):
        raise RolecallError(f"fitness should have the shape ({population},), not {values.shape}")
    return values
