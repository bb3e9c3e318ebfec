"""Foraging, step by step against the oracle, with random networks."""

import copy

import numpy as np
import pytest
from lockstep import NUDGES, SCORE, assert_poses, assert_readings, assert_thought, drive
from oracle import paper_b
from staging import Stage, assert_close
from topologies import BOUNDED, Node, tangle

from rolecall.engine.layout import Status
from rolecall.tasks import Forage
from rolecall.tasks.forage import FOOD_REACHED, STALL, Drive

STEPS, TRIALS = 70, 12

CASES = {
    "free": ({}, {}),
    "fixed": ({"signals": "fixed"}, {"mode": "fixed"}),
    "silent": ({"signals": "silent"}, {"mode": "silent"}),
    "a larger world and group": ({"size": 800, "robots": 6, "cells": 32}, {"size": 800, "grid": 32}),
    "one fast agent in a small world": (
        {"size": 300, "robots": 1, "radius": 10, "food_radius": 30, "drive": Drive(25, 0.9), "cells": 7},
        {"size": 300, "radius": 10, "food_radius": 30, "speed": 25, "turn": 0.9, "grid": 7},
    ),
}


def stepped(state, outputs, stalled, arrived):
    """The oracle's next state. If an agent just touches a wall or the food, a nudge may decide."""
    for nudge in [np.zeros(3), *NUDGES]:
        after = copy.copy(state)
        after.stalled, after.arrival = list(state.stalled), list(state.arrival)
        after.visited = list(map(set, state.visited))
        after.poses = (np.array(state.poses) + nudge * (100, 100, 1)).tolist()
        paper_b.act(after, outputs)
        if (after.stalled, [step is not None for step in after.arrival]) == (stalled, arrived):
            return after
    raise AssertionError(f"the oracle does not give {stalled=} and {arrived=} from {vars(state)}")


@pytest.mark.parametrize(("settings", "changes"), CASES.values(), ids=CASES)
def test_every_step_and_every_score_agrees(settings, changes):
    task, world = Forage(steps=STEPS, **settings), paper_b.World(steps=STEPS, **changes)
    stage, rng = Stage(task, TRIALS, *task.robots), np.random.default_rng(0)
    states, foods = stage.states, stage.states[stage.program.scene.items["food"].field()]
    shape = len(stage.program.inputs), len(stage.program.outputs)
    networks = [tangle(rng, *shape, 3, output="tanh", activations=BOUNDED) for _ in range(TRIALS - 2)]
    # In the last two trials, all agents face the food and drive straight on.
    networks += [[Node(k, "tanh", bias) for k, bias in enumerate([2.0, 0.0, -0.5][: shape[1]])]] * 2
    poses = stage.poses()
    towards = foods[-2:, None] - poses[-2:, :, :2]
    poses[-2:, :, 2] = np.arctan2(towards[..., 1], towards[..., 0])
    poses[-2:, :, :2] += towards * np.maximum(0, 1 - 300 / np.linalg.norm(towards, axis=2, keepdims=True))
    stage.place(poses)
    batch, stalls = drive(stage, networks), 0
    oracles = [paper_b.State(world, *start) for start in zip(foods.tolist(), stage.poses(), strict=True)]

    while len(running := np.flatnonzero(states.status == Status.RUNNING)):
        neurons = states.neurons.copy()
        stage.advance(1, batch)
        poses, readings, outputs = stage.poses(), stage.readings(), stage.outputs()
        for k in running:

            def sense(poses, state=oracles[k]):
                moved = copy.copy(state)
                moved.poses = poses
                return paper_b.sense(moved)

            assert_readings(readings[k], sense, oracles[k].poses, scale=100)
            assert_thought(networks[k], readings[k], outputs[k], neurons[k], states.neurons[k])
            flags = [(stage.memory(flag)[k, :, 0] == 1).tolist() for flag in (STALL, FOOD_REACHED)]
            state = oracles[k] = stepped(oracles[k], outputs[k].tolist(), *flags)
            assert_poses(poses[k], state.poses, scale=world.size / 2)
            assert task.signals == "silent" or stage.signal()[k].tolist() == state.signals
            assert (states.status[k] == Status.FINISHED) == paper_b.finished(state)
            state.poses = poses[k].tolist()
            stalls += sum(state.stalled)

    arrived = [np.mean([step is not None for step in state.arrival]) for state in oracles]
    assert_close(stage.score(), [paper_b.fitness(state) for state in oracles], SCORE)
    assert_close(stage.score("success"), arrived, SCORE)

    # None of the above was vacuous.
    assert stalls > 10
    assert {0, 1} <= set(arrived)
    assert min(state.step for state in oracles) < STEPS
