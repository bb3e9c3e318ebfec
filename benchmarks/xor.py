"""NEAT on XOR, as in Stanley and Miikkulainen (2002), section 4.2: `python benchmarks/xor.py`.

They report no failure in 100 runs, and 4,755 evaluations on average. Exits with 1 if we do worse.
"""

import sys

import numpy as np

from rolecall.network import Brain
from rolecall.search import Neat, NeatSettings

POPULATION = 150
GENERATIONS = 300  # after which a run has failed
PUBLISHED_MEAN = 4755
SEEDS = range(1000, 1100)  # the preset's open values were chosen on seeds below 300

CASES = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
ANSWERS = np.array([0, 1, 1, 0])


def evaluations_to_solve(seed: int) -> int | None:
    """How many networks are scored, in whole generations, until one gets all four cases right."""
    neat = Neat(2, 1, population=POPULATION, settings=NeatSettings(preset="stanley"), seed=seed)
    cases = np.broadcast_to(CASES, (POPULATION, *CASES.shape))
    while neat.generation < GENERATIONS:
        errors = np.abs(Brain(neat.ask())(cases)[..., 0] - ANSWERS)
        if (errors < 0.5).all(axis=1).any():
            return POPULATION * (neat.generation + 1)
        neat.tell((4 - errors.sum(axis=1)) ** 2)
    return None


def main() -> int:
    solved = [count for count in map(evaluations_to_solve, SEEDS) if count is not None]
    print(f"Solved {len(solved)} of {len(SEEDS)} runs.")
    if solved:
        print(
            f"Evaluations: mean {np.mean(solved):,.0f} (published: {PUBLISHED_MEAN:,}), "
            f"standard deviation {np.std(solved):,.0f}, worst {max(solved):,}."
        )
    return 0 if len(solved) == len(SEEDS) and np.mean(solved) <= PUBLISHED_MEAN else 1


if __name__ == "__main__":
    sys.exit(main())
