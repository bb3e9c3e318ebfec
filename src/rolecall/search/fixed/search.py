"""What the searches over a fixed network share: their random numbers and their saved state."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rolecall.errors import RolecallError
from rolecall.search.arguments import whole
from rolecall.search.fixed.topology import Topology

Floats = NDArray[np.float64]

MOST_WEIGHTS = 2**26  # in a population: half a gigabyte


class FixedSearch:
    species = 1

    def __init__(self, topology: Topology, population: int, seed: int) -> None:
        self.topology = topology
        self.generation = 0
        self._population, self._seed = whole("population", population, least=2), whole("seed", seed, least=0)
        if population * topology.size > MOST_WEIGHTS:
            raise RolecallError(
                f"{population:,} networks of {topology.size:,} weights pass the limit of {MOST_WEIGHTS:,}: "
                "use a smaller population or fewer hidden nodes"
            )
        self._arrays: dict[str, Floats] = {}

    def _chance(self) -> np.random.Generator:
        """Each generation has a stream of its own, so none has to be saved."""
        return np.random.default_rng([self._seed, self.generation])

    def state(self) -> dict[str, NDArray[Any]]:
        counters = np.array([self._seed, self.generation], np.int64)
        return {"counters": counters} | {name: array.copy() for name, array in self._arrays.items()}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        for name, own in self.state().items():
            saved = state.get(name)
            if saved is None or (saved.shape, saved.dtype) != (own.shape, own.dtype):
                raise RolecallError(f"the saved search state is damaged or is another search's: see {name}")
            if not np.isfinite(saved).all() or (name in ("counters", "squares") and (saved < 0).any()):
                raise RolecallError(f"the saved search state is damaged: {name} is out of range")
        self._seed, self.generation = state["counters"].tolist()
        self._arrays = {name: state[name].copy() for name in self._arrays}
