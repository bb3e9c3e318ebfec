"""Table 1 and the worked examples, computed by the tasks' own scoring phases."""

import numpy as np
import pytest
import worked_examples as examples
from staging import Stage, assert_close, plain_task

import rolecall.world as rc
from rolecall.engine.layout import Status
from rolecall.tasks import Forage, Lights, Patrol, forage, lights

# A distance due west of these survives rounding, even on a zone's very edge.
FAR_APART = rc.Light(0, -5), rc.Light(0, 5)


def cases(table):
    return pytest.mark.parametrize("case", table.values(), ids=[str(name) for name in table])


def replay(task, centres, channels=()):
    """Score `centres[step][robot]` and `channels[channel][step][robot]`.

    Bodies may overlap in those steps. If the trial is longer, the next step is a collision that ends it.
    """
    stage = Stage(task, 1, len(centres[0]))
    for step, row in enumerate(centres):
        stage.place([[(x, y, 0) for x, y in row]])
        for channel, signals in enumerate(channels):
            stage.signal(channel)[0] = signals[step]
        stage.judge()
    if len(centres) < stage.task.steps:
        crash = Stage(task.replace(collisions="end"), 1, len(centres[0]))
        crash.states = stage.states
        stage.place([[(*centres[-1][0], 0)] * len(centres[0])])
        crash.judge()
        assert stage.states.status.tolist() == [Status.COLLIDED]
    else:
        assert stage.states.status.tolist() == [Status.FINISHED]
    return stage


def west_of(light, distances):
    return [[(light.x - distance, light.y) for distance in row] for row in distances]


def bf_and_crf(case):
    """BFC1, BFC2, BF, CFC and CRF."""
    task = Patrol(steps=case["steps"], collisions="count")
    record = west_of(task.light, case["distances"]), [case["signals"]]
    bf, crf = (replay(task.replace(fitness=name), *record) for name in ("bf", "crf"))
    parts = crf.components()
    return np.concatenate([parts["bfc1"], parts["bfc2"], bf.score(), parts["cfc"], crf.score()])


@cases(examples.TABLE_1)
def test_table_1(case):
    found = bf_and_crf(case)
    assert tuple(found.round(2)) == case["printed"]
    assert_close(found, case["recomputed"])


@cases(examples.BF_AND_CRF)
def test_bf_and_crf(case):
    assert_close(bf_and_crf(case), [case[name] for name in ("bfc1", "bfc2", "bf", "cfc", "crf")])


@cases(examples.TCD)
def test_tcd(case):
    centres = list(map(examples.patrol_centres, case["counts"], case["closest"]))
    assert_close(replay(Patrol(steps=case["steps"], collisions="count"), centres).score(), case["tcd"])


@cases(examples.PATROL_SUCCESS)
def test_patrol_success(case):
    centres = [examples.patrol_centres(count, 0.35 if count else 0.6) for count in case["counts"]]
    stage = replay(Patrol(steps=case["steps"], collisions="count"), centres)
    assert_close(stage.score("success"), case["success"])


def a_group_at_each_light(case):
    """The distances to two lights need not fit one plane, so each light gets its own copy of the robots."""
    return [a + b for a, b in zip(*map(west_of, FAR_APART, case["lights"]), strict=True)]


@cases(examples.TCD_LIGHTS)
def test_tcd_lights(case):
    fitness = Lights().build().fitness.replace(lights=FAR_APART)
    task = plain_task(steps=case["steps"], fitness=fitness, collisions="count")
    stage = replay(task, a_group_at_each_light(case))
    assert_close(np.concatenate(list(stage.components().values())), case["each"])
    assert_close(stage.score(), case["tcd_lights"])


@cases(examples.LIGHTS_SUCCESS)
def test_lights_success(case):
    success = Lights().build().success
    success = success.replace(term=success.term.replace(lights=FAR_APART))
    task = plain_task(steps=case["steps"], success=success, collisions="count")
    assert_close(replay(task, a_group_at_each_light(case)).score("success"), case["success"])


def with_half_the_behaviour(task, channels):
    """TCD_lights is 1/2 if one robot sits on the left light throughout, and none is at the right one.

    After a collision it falls short of that, and the shortfall is given back here.
    """
    steps, robots = np.shape(channels[0])
    stage = replay(task, [[(-0.7, 0)] + [(0, 0)] * (robots - 1)] * steps, channels)
    return stage.components(), stage.score() + 0.75 * float(examples.BEHAVIOUR) * (1 - steps / task.steps)


@cases(examples.ONE_ROLE_ACT)
def test_one_role_act(case):
    task = Lights(steps=case["steps"], channels=1, hearing="bands", signal_reward=True, collisions="count")
    parts, comm = with_half_the_behaviour(task, [case["signals"]])
    assert_close(parts["cs"], case["cs"])
    assert_close(comm, case["comm"])


@cases(examples.TWO_ROLE_ACT)
def test_two_role_act(case):
    task = Lights(steps=case["steps"], signal_reward=True, collisions="count")
    parts, comm = with_half_the_behaviour(task, case["channels"])
    assert_close([parts[name].item() for name in ("cfc", "cfc_2", "r")], [*case["sd"], case["r"]])
    assert_close(comm, case["comm"])
    cm = with_half_the_behaviour(task.build().replace(fitness=lights.CM()), case["channels"])[1]
    assert_close(cm - 0.375 * (1 - len(case["channels"][0]) / case["steps"]), case["cm"])


@cases(examples.FORAGING)
def test_foraging(case):
    agents = case["agents"]
    stage = Stage(Forage(), 1, len(agents))
    stage.states[stage.program.scene.items["food"].field()][:] = 0
    stage.place([[(90 + gap, 0, 0) for _, gap, _ in agents]])
    stage.sense()  # marks the cells that they stand on, so that the counts below stay as they are set
    stage.memory(forage.CELLS_VISITED)[0, :, 0] = [625 * coverage for _, _, coverage in agents]
    stage.memory(forage.FOOD_REACHED)[0, :, 0] = [step is not None for step, _, _ in agents]
    stage.memory(forage.ARRIVAL)[0, :, 0] = [step or 0 for step, _, _ in agents]
    stage.judge(examples.FORAGING_STEPS)
    assert_close(stage.components()["f-steps"], np.mean(case["f_steps"]))
    assert_close(stage.components()["f-distance"], np.mean(case["f_distance"]))
    assert_close(stage.score(), case["fitness"])


def test_quadrants_of_figures_2_to_4():
    frequency, agents = {"red": 0.25, "blue": -0.5, "purple": 0.75, None: 0.0}, examples.QUADRANTS
    stage = Stage.at(Forage(), [[agent["pose"] for agent in agents.values()]])
    stage.signal()[0] = [frequency[name] for name in agents]
    expected = [[0, 0, *map(frequency.get, agent["hears"]), 1 / 625, 1] for agent in agents.values()]
    assert_close(stage.sense()[0], expected, 1e-9)
