"""The shipped scripts solve their tasks, and the baselines do not."""

import pytest

import rolecall as rc

SOLVED = {
    "scripted-patrol": "patrol-tcd-4",
    "scripted-lights": "lights-tworoleact",
    "scripted-forage": "forage-free",
}
SIZES = {"patrol-tcd-4": 4, "lights-tworoleact": 4, "forage-free": 3}


@pytest.mark.parametrize(("script", "preset"), SOLVED.items())
def test_a_script_solves_its_task_with_few_robots_or_many(script, preset):
    results = rc.evaluate(script, robots=[2, SIZES[preset], 12], trials=64, workers=1)
    assert (results.score >= 0.8).all(), results


@pytest.mark.parametrize("baseline", ["idle", "random"])
@pytest.mark.parametrize(("preset", "robots"), SIZES.items())
def test_a_baseline_fails(baseline, preset, robots):
    assert rc.evaluate(baseline, task=preset, robots=robots, trials=64, workers=1).high[0] < 0.8


@pytest.mark.parametrize("script", ["scripted-patrol", "scripted-lights"])
def test_roles_are_divided_by_signals(script):
    deaf = rc.evaluate(script, robots=4, trials=64, settings={"task.channel.loss": 1}, workers=1)
    assert deaf.high[0] < 0.8


def test_the_call_from_the_food_brings_foragers_sooner():
    hearing, deaf = (
        rc.evaluate(
            "scripted-forage", trials=400, settings={"task.steps": 200, "task.channel.loss": loss}, workers=1
        )
        for loss in (0, 1)
    )
    assert hearing.low[0] > deaf.high[0]


def test_a_motionless_group_earns_half_of_bf_and_nothing_of_tcd():
    options = {"robots": [2, 4, 10], "trials": 2000, "settings": {"task.steps": 2}, "workers": 1}
    # BF's expected value for uniform starts, by Monte Carlo from Eq. 1 to 3.
    assert list(rc.evaluate("idle", task="patrol-bf-4", **options).fitness) == pytest.approx(
        [0.45, 0.49, 0.53], abs=0.01
    )
    assert list(rc.evaluate("idle", task="patrol-tcd-4", **options).fitness) == [0, 0, 0]
