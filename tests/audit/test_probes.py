"""The code and the two probes, against what a replay of the same trials shows."""

import numpy as np
import pytest
from audit.planted import TASK

import rolecall as rc

SHORT = {"task.steps": 300}


@pytest.fixture(scope="module")
def found():
    return rc.audit("scripted-forage", trials=16, settings=SHORT, workers=1)


def test_the_intact_trials_are_those_of_evaluate(found):
    result = rc.evaluate("scripted-forage", trials=16, settings=SHORT, workers=1).iloc[0]
    assert found.useful.intact["success"] == (result.score, result.low, result.high)
    assert found.useful.intact["fitness"].value == result.fitness


def test_the_code_is_the_scripts(found):
    assert {x.role: x.signals[0].median for x in found.code.roles} == {"food": 1, "elsewhere": 0}


def test_the_probes_show_what_a_replay_does(found):
    arrival, trace = found.probes
    example = arrival.example
    steps = rc.watch("scripted-forage", trials=example.trial + 1, settings=SHORT).to_dataframe()
    steps = steps[steps.trial == example.trial].pivot(index="step", columns="robot")
    arrivals = steps["memory.arrival"].iloc[-1]
    assert [step or 0 for step in trace.arrivals] == arrivals.tolist()
    assert (example.step, example.place) == (arrivals[arrivals > 0].min(), "food")
    assert arrivals[example.robot] == example.step
    assert np.allclose(example.actions["rotate"], steps["output.rotate"].loc[example.steps].T, atol=1e-6)
    assert np.array_equal(trace.signals[0], steps["signal.0"].loc[trace.steps].T)


def test_the_others_turn_when_the_news_reaches_them(found):
    arrival = found.probes.first_arrival
    assert arrival.signal_change[0] == pytest.approx((1, 1, 1))
    pairs = zip(arrival.offsets, arrival.observed["rotate"], arrival.withheld["rotate"], strict=True)
    # The food is sensed a step after the arrival, and the call is heard a step after that.
    assert next(offset for offset, observed, withheld in pairs if observed != withheld) == 2
    assert arrival.reaction.low > 0


def test_deaf_robots_do_not_react():
    def deaf(senses):
        return [1, 0.5 * senses["stall"], senses["food_reached"]]

    arrival = rc.audit(deaf, task="forage-free", trials=32, settings=SHORT, workers=1).probes.first_arrival
    assert arrival.signal_change[0].value == 1
    assert arrival.reaction == (0, 0, 0)


@pytest.mark.parametrize("flickers", [False, True])
def test_signals_that_part_in_step_50_settle_there(flickers):
    def late(senses):
        speaks = (senses.step >= 50) & (senses["first"] > 0.5)
        return [0.5, 0.5, speaks * (senses.step % 3 > 0 if flickers else 1)]

    def first(robot):
        return robot.number == 0

    settle = rc.audit(late, task=TASK.replace(sensors=[first], channels=1), trials=8).code.signals_settle
    assert settle.share == 1
    assert settle.step.median == pytest.approx(50, abs=2 * flickers)
