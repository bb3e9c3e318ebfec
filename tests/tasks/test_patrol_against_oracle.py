"""The two-role task, step by step against the oracle, with noise and random networks."""

import math

import numpy as np
import pytest
from lockstep import SCORE, follow, spread
from oracle import paper_a, scores
from staging import Stage, assert_close
from topologies import BOUNDED, tangle

from rolecall.tasks import Patrol
from rolecall.world import Obstacles, Wheels

STEPS, WINDOW, TRIALS = 30, 10, 18
HOME, MOUTH, LIGHT = (-0.3, 0, 0.25), (0, 0, 0.06), (0.3, 0, 0.06)
STARTS = [(LIGHT, HOME), (LIGHT, MOUTH), (MOUTH, HOME)]  # of the first two robots; the rest are at home
UNEVEN = (10.0, 47.5, 90.0, 190.0, -75.0)

# The task's settings, and the same in the oracle's words.
CASES = {
    "tcd": ({"robots": 3}, {}),
    "bf without hearing": ({"robots": 2, "fitness": "bf", "hearing": False}, {"hearing": None}),
    "crf with single rays": (
        {"robots": 5, "fitness": "crf", "obstacles": Obstacles(0.2, "rays")},
        {"single_rays": True},
    ),
    "uneven cones, collisions only counted": (
        {"robots": 3, "obstacles": Obstacles(0.15, "cones", UNEVEN, 50, 4), "collisions": "count"},
        {
            "obstacle_range": 0.15,
            "obstacle_bearings": np.radians(UNEVEN).tolist(),
            "obstacle_opening": math.radians(50),
            "wall_rays": 4,
        },
    ),
    "another body, no noise": (
        {"robots": 2, "radius": 0.03, "noise": 0, "signal_range": 0.5, "wheels": Wheels(0.15, 0.04, 0.2)},
        {"radius": 0.03, "signal_range": 0.5, "max_speed": 0.15, "axle": 0.04, "dt": 0.2},
    ),
}


@pytest.mark.parametrize(("settings", "changes"), CASES.values(), ids=CASES)
def test_every_step_and_every_score_agrees(settings, changes):
    task, world = Patrol(steps=STEPS, window=WINDOW, **settings), paper_a.patrol(**changes)
    rng, followers = np.random.default_rng(0), [HOME] * (settings["robots"] - 2)
    stage = Stage.at(task, [spread(rng, world, [*STARTS[k % 3], *followers]) for k in range(TRIALS)])
    shape = len(stage.program.inputs), 3, 4
    gains = np.geomspace(0.05, 1.5, TRIALS)  # from robots that creep to robots that crash
    networks = [tangle(rng, *shape, gain=gain, output="logistic", activations=BOUNDED) for gain in gains]

    records = follow(stage, world, networks)

    fitnesses, successes, seen = [], [], set()
    for record in records:
        counts, distances, signals = (
            [measure(state) for state in record.scored]
            for measure in (paper_a.in_corridor, paper_a.distances, paper_a.emitted)
        )
        formulas = {
            "bf": scores.bf(distances, STEPS),
            "crf": scores.crf(distances, signals, STEPS),
            "tcd": scores.tcd(counts, distances, STEPS),
        }
        fitnesses.append(formulas[task.fitness])
        successes.append(scores.patrol_success(counts, STEPS, WINDOW))
        seen |= set(counts)
    assert_close(stage.score(), fitnesses, SCORE)
    assert_close(stage.score("success"), successes, SCORE)

    # None of the above was vacuous.
    assert seen >= {0, 1, 2}
    assert {record.collided for record in records} == {False, True}
    assert max(fitnesses) > 0.3
    assert {0, 1} <= set(successes)
    readings = np.concatenate([np.concatenate(record.readings) for record in records])
    assert (readings.max(axis=0) > 0.1).all()
