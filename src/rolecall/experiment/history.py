"""What a run writes down about each generation."""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Generation(NamedTuple):
    """A row of history.csv."""

    generation: int
    population: int
    best: float
    mean: float
    validation_fitness: float  # of this generation's best; NaN if it was not validated
    validation_success: float
    validation_worst: float  # the success of the hardest group size
    stage: int  # of the curriculum, from 0
    species: int
    hidden_nodes: float  # means over the population
    links: float
    collisions: float  # share of the trials
    not_finite: int  # genomes whose fitness was NaN or infinite
    robot_steps: int
    seconds: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Generation":
        return cls(*(kind(x) for kind, x in zip(cls.__annotations__.values(), values, strict=True)))


def last_validated(history: Sequence[Generation]) -> Generation:
    return next((row for row in reversed(history) if not math.isnan(row.validation_success)), history[-1])
