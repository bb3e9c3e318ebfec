"""Three roles and their relatives, step by step against the oracle, with noise and random networks."""

import numpy as np
import pytest
from lockstep import SCORE, follow, spread
from oracle import paper_a, scores
from staging import Stage, assert_close
from topologies import BOUNDED, Node, tangle

from rolecall.tasks import Lights
from rolecall.world import Obstacles

STEPS, WINDOW, TRIALS = 16, 6, 18

CASES = {
    "TwoRoleAct": {},
    "TwoRoleAct-Comm": {"signal_reward": True},
    "OneRoleAct": {"channels": 1, "hearing": "bands"},
    "OneRoleAct-Comm": {"channels": 1, "hearing": "bands", "signal_reward": True},
    "two roles, no channel": {"roles": 2, "channels": 0, "robots": 3},
    "four roles, three channels": {"roles": 4, "channels": 3, "robots": 5, "signal_reward": True},
    "five roles, bands of short range": {"roles": 5, "robots": 6, "hearing": "bands", "signal_range": 0.9},
    "between bodies": {"obstacles": Obstacles(0.1, between_bodies=True)},
}


def starts(rng, world, robots, crowded):
    """A robot near each light; the rest close together in the middle, or else crowding the first light."""
    rest = (*world.lights[0], 0.2) if crowded else (0, 0, 0.1)
    guards = [(*light, 0.07) for light in world.lights]
    return spread(rng, world, guards + [rest] * (robots - len(guards)))


def holding_its_signals(inputs, channels):
    """It stays put and repeats itself. The robots' signals then differ, as they seldom do by chance."""
    echoes = [((inputs.index(f"own{k}"), 1.0, False),) for k in range(channels)]
    wheels = [Node(0, "logistic"), Node(1, "logistic")]
    return wheels + [Node(2 + k, "identity", links=links) for k, links in enumerate(echoes)]


@pytest.mark.parametrize("settings", CASES.values(), ids=CASES)
def test_every_step_and_every_score_agrees(settings):
    task, rng = Lights(steps=STEPS, window=WINDOW, **settings), np.random.default_rng(0)
    world = paper_a.lights(
        task.roles - 1,
        channels=task.channels,
        hearing=task.hearing,
        signal_range=task.signal_range,
        obstacle_between_bodies=task.obstacles.between_bodies,
    )
    poses = [starts(rng, world, *task.robots, crowded=k % 3 == 1) for k in range(TRIALS)]
    poses[-1][-2:] = (-0.1, 0.25, 0.0), (0.1, 0.26, np.pi)  # head on, in the trial that drives straight
    for trial, heading in (-2, 0.3), (-4, 1.9):  # side by side and at rest, to light every obstacle sensor
        poses[trial][-2:] = (0.0, 0.25, heading), (0.09, 0.25, heading)
    stage = Stage.at(task, poses)
    shape = len(stage.program.inputs), 2 + task.channels, 4
    gains = np.geomspace(0.1, 2, TRIALS - 4)
    networks = [tangle(rng, *shape, gain=gain, output="logistic", activations=BOUNDED) for gain in gains]
    networks += [holding_its_signals(list(stage.program.inputs), task.channels)] * 3
    networks += [[Node(k, "logistic", bias=2.0) for k in range(2 + task.channels)]]

    records = follow(stage, world, networks)

    fitnesses, successes = [], []
    for record in records:
        lights = [[paper_a.distances(state, k) for state in record.scored] for k in range(task.roles - 1)]
        channels = [[paper_a.emitted(state, k) for state in record.scored] for k in range(task.channels)]
        fitness = scores.tcd_lights(lights, STEPS)
        if task.signal_reward and task.hearing == "bands":
            fitness = scores.comm_one_role_act(fitness, channels[0], STEPS)
        elif task.signal_reward:
            fitness = scores.comm_two_role_act(fitness, channels, STEPS)
        fitnesses.append(fitness)
        successes.append(scores.lights_success(lights, STEPS, WINDOW))
    assert_close(stage.score(), fitnesses, SCORE)
    assert_close(stage.score("success"), successes, SCORE)

    # None of the above was vacuous.
    assert {record.collided for record in records} == {False, True}
    assert all(values.max() > 0.1 for values in stage.components().values())
    assert {0, 1} <= set(successes)
    readings = np.concatenate([np.concatenate(record.readings) for record in records])
    assert (readings.max(axis=0) > 0).all()


@pytest.mark.parametrize("roles", [2, 3, 4, 7, 12])
def test_lights_stand_on_a_circle_that_keeps_their_zones_apart(roles):
    found = [(light.x, light.y) for light in Lights(roles=roles).lights()]
    assert_close(found, paper_a.lights(roles - 1).lights, 1e-9)
