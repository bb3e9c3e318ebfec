"""MAP-Elites from pyribs: pip install ribs.

It maps how well one scout can be sent down the corridor, for each loudness and spread of the group.
"""

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import IsoLineEmitter
from ribs.schedulers import Scheduler

import rolecall as rc


def loudness(group):
    return group.mean(lambda robot: robot.signal())


def spread(group):
    return group.highest(lambda robot: robot.y) - group.lowest(lambda robot: robot.y)


patrol = rc.Patrol(fitness="shaped", steps=400).build()
# A score with no weight is still worked out, and comes back among the components.
task = patrol.replace(fitness=rc.Weighted([patrol.fitness, loudness, spread], weights=[1, 0, 0]))


def illuminate(generations=400):
    score = rc.Scorer(task, hidden=3)
    archive = GridArchive(solution_dim=score.size, dims=[8, 8], ranges=[(0, 1), (0, 0.6)], seed=0)
    emitter = IsoLineEmitter(archive, x0=np.zeros(score.size), iso_sigma=0.2, batch_size=64, seed=0)
    scheduler = Scheduler(archive, [emitter])
    for generation in range(generations):
        outcomes = score(scheduler.ask(), trials=16, seed=generation)
        measures = [outcomes.components[name].mean(axis=1) for name in ("loudness", "spread")]
        scheduler.tell(outcomes.fitness.mean(axis=1), np.transpose(measures))
    return archive, score.controller(archive.best_elite["solution"])


if __name__ == "__main__":
    archive, best = illuminate()
    print(f"{archive.stats.num_elites} of {archive.cells} cells are filled")
    print(rc.evaluate(best))
