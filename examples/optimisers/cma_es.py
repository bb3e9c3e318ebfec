"""CMA-ES from the `cma` package, with Rolecall's engine as its objective: pip install cma."""

import cma
import numpy as np

import rolecall as rc


def evolve(generations=300):
    score = rc.Scorer("two-roles", hidden=3, settings={"task.steps": 500, "task.robots": [2, 8]})
    search = cma.CMAEvolutionStrategy(np.zeros(score.size), 0.2, {"popsize": 64, "seed": 1, "verbose": -9})
    for generation in range(generations):
        weights = search.ask()
        fitness = score(weights, trials=4, seed=generation).fitness.mean(axis=1)
        search.tell(weights, list(-fitness))  # it minimises
    return score.controller(search.mean)


if __name__ == "__main__":
    print(rc.evaluate(evolve(), robots=range(2, 11), settings={"task.steps": 2000}))
