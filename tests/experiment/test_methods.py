"""Every method behind `evolve`: resuming, curricula, targets and starting from a controller."""

import functools
import tomllib

import numpy as np
import pytest
from running import SMALL, contents, rolecall

import rolecall as rc

METHODS = pytest.mark.parametrize("method", ["es", "neat", "ga", "random"])
TASK = rc.Patrol(robots=[2, 3, 5], fitness="crf", steps=60)
BRIEF = {"method": "es", "population": 12, "trials": 4, "validation_trials": 4, "validate_every": 2}


def evolve(task=TASK, out=None, generations=6, workers=1, **search):
    options = {"out": out, "generations": generations, "workers": workers, "progress": False}
    return rc.evolve(task, search=BRIEF | search, **options)


def loud(group):
    return group.mean(lambda robot: robot.signal())


def loud_in_pairs(group):
    return loud(group) * (group.size == 2)


SHOUT = rc.Task(rc.Box((0, 1), (0, 1)), [2, 3], 10, [rc.OwnSignal()], loud, actuators=[rc.Signal()])


@METHODS
def test_a_resumed_run_on_other_threads_has_the_bytes_of_an_unbroken_one(method, tmp_path):
    stages = [{"generations": 2, "robots": 2}, {"generations": 2, "steps": 20, "until": 2, "restart": True}]
    search = {"method": method, "racing": 2, "sizes": 2, "curriculum": stages}
    evolve(out=tmp_path / "whole", generations=10, **search)
    for generations in (3, 5, 10):
        evolve(out=tmp_path / "parts", generations=generations, workers=3, **search)
    assert contents(tmp_path / "whole") == contents(tmp_path / "parts")


@functools.cache
def scores(*changes):
    settings = {f"search.{key}": value for key, value in (BRIEF | dict(changes)).items()}
    history = rc.evolve(TASK, settings=settings, generations=4, progress=False).history
    return history.drop(columns="seconds").fillna(-1).to_numpy().tolist()


@pytest.mark.parametrize(
    ("method", "key", "value"),
    [
        *[("es", f"es.{key}", 0.5) for key in rc.EsSettings.model_fields],
        *[("ga", f"ga.{key}", 0.7) for key in rc.GaSettings.model_fields],
        *[("random", f"random.{key}", 0.5) for key in rc.RandomSettings.model_fields],
        *[("es", f"network.{key}", value) for key, value in (("hidden", 2), ("recurrent", False))],
        *[("es", key, value) for key, value in (("sizes", 0), ("racing", 2), ("validate_every", 3))],
    ],
)
def test_each_setting_changes_the_run(method, key, value):
    assert scores(("method", method), (key, value)) != scores(("method", method))


def test_a_methods_table_names_it_and_one_that_would_be_ignored_is_refused():
    def search(preset, **changes):
        return tomllib.loads(rc.show(preset, settings=changes))["search"]

    assert rc.SearchSettings().method == "neat"
    assert rc.SearchSettings(es={"sigma": 0.1}).population == 128
    assert search("two-roles", **{"search.neat.add_node": 0.1}).keys() & {"es", "neat"} == {"neat"}
    assert search("patrol-tcd-4", **{"search.method": "ga"}).keys() & {"ga", "neat"} == {"ga"}
    assert rc.SearchSettings("es", trials=7).replace(method="neat") == rc.SearchSettings(
        "neat", 1000, 100, 7, 0
    )
    assert rc.SearchSettings("neat", population=100).replace(method="es").population == 100
    for wrong in ({"method": "es", "neat": {}}, {"method": "neat", "network": {}}, {"es": {}, "ga": {}}):
        with pytest.raises(rc.RolecallError, match="has no effect"):
            rc.SearchSettings(**wrong)


def test_a_curriculum_trains_on_its_stages_and_validates_on_the_task():
    stages = [{"generations": 2, "robots": 2, "steps": 3}, {"generations": 1, "steps": 5}]
    run = evolve(SHOUT, generations=4, curriculum=stages)
    validation, each = 4 * (2 + 3) * 10, 12 * 4
    assert run.history.stage.tolist() == [0, 0, 1, 2]
    assert run.history.robot_steps.tolist() == [
        *[each * 2 * 3 + validation] * 2,
        each * 5 * 5,
        each * 5 * 10 + validation,
    ]
    assert run.champion.task["steps"] == 10


def test_a_stage_ends_once_its_own_sizes_are_mastered():
    stage = {"generations": 99, "robots": 2, "until": 0.7}
    history = evolve(SHOUT.replace(fitness=loud_in_pairs), generations=30, curriculum=[stage]).history
    in_pairs = 2 * history.validation_success  # groups of three score 0
    assert history.generation[history.stage == 0].max() == history.generation[in_pairs >= 0.7].min() > 2


@pytest.mark.parametrize(("until", "stage_reached"), [(2, 0), (0.6, 1)])
def test_only_a_stage_that_misses_its_goal_restarts_the_search(until, stage_reached):
    stage = {"generations": 12, "until": until, "restart": True}
    history = evolve(SHOUT, generations=36, population=64, curriculum=[stage]).history
    assert set(history.stage[12:]) == {stage_reached}
    assert (history["mean"].diff()[[12, 24]] < -0.3).tolist() == [until == 2] * 2
    assert history["mean"][[0, 12, 24]].is_unique


def test_a_run_stops_at_its_target_and_stays_stopped(tmp_path):
    run = evolve(SHOUT, tmp_path, generations=200, stop_at=0.8)
    worst = run.history.validation_worst
    assert worst.iloc[-1] >= 0.8 > worst.iloc[:-1].max()
    assert rc.evaluate(run.champion).score.min() > 0.78
    assert evolve(SHOUT, tmp_path, generations=300, stop_at=0.8).generations == run.generations < 200


def test_a_target_written_as_a_percentage_is_said_to_be_missed(caplog):
    with caplog.at_level("INFO", "rolecall"):
        run = rc.evolve(SHOUT, search=BRIEF | {"stop_at": 95}, generations=7, workers=1, progress=True)
    best = run.history.validation_worst.max()
    assert (
        f"never reached search.stop_at = 95. At the hardest size, its best success was {best:.2f}"
        in caplog.text
    )


def test_one_failing_size_keeps_a_run_going():
    run = evolve(SHOUT.replace(fitness=loud_in_pairs), generations=40, stop_at=0.3)
    assert (run.generations, run.history.validation_success.max() > 0.3) == (40, True)


@METHODS
@pytest.mark.parametrize("origin", ["es", "neat"])
def test_a_run_starts_from_a_saved_controller_and_needs_its_file_no_more(method, origin, tmp_path):
    saved = evolve(generations=40, method=origin, population=24).champion
    saved.save(tmp_path / "saved.json")
    run = evolve(out=tmp_path / "run", generations=1, method=method, start=tmp_path / "saved.json")
    fresh = evolve(generations=1, method=method).champion
    fitness = [rc.evaluate(x, robots=3).fitness[0] for x in (saved, run.champion, fresh)]
    assert fitness[1] > (fitness[0] + fitness[2]) / 2 > fitness[2]
    (tmp_path / "saved.json").unlink()
    assert rc.evolve(tmp_path / "run", progress=False).champion.network == run.champion.network


def test_a_start_is_found_beside_its_file_and_refused_on_other_sensors(tmp_path):
    rc.load("two-roles").save(tmp_path / "mine.json")
    (tmp_path / "e.toml").write_text('task.kind = "patrol"\nsearch = {method = "es", start = "mine.json"}')
    champion = rc.evolve(tmp_path / "e.toml", generations=1, settings=SMALL, progress=False).champion
    assert champion.network == rc.load("two-roles").network
    result = rolecall("evolve", "three-roles", "--set", "search.start=two-roles", "--out", tmp_path / "run")
    assert (result.exit_code, "search.start has the inputs" in result.stderr) == (2, True)


def test_the_scorer_runs_what_evaluate_would_and_no_network_depends_on_its_batch():
    score = rc.Scorer(TASK, hidden=3)
    weights = np.random.default_rng(0).standard_normal((5, score.size))
    outcomes = score(weights, trials=200, robots=[3, 2])
    assert outcomes.fitness.shape == (5, 400)
    assert (score(weights[3], trials=200, robots=2).fitness == outcomes.fitness[3, 200:]).all()
    parts = outcomes.components
    assert outcomes.fitness == pytest.approx(0.6 * parts["bfc1"] + 0.2 * parts["bfc2"] + 0.2 * parts["cfc"])
    tested = rc.evaluate(score.controller(weights, 3), robots=3, trials=2000).fitness[0]
    assert outcomes.fitness[3, :200].mean() == pytest.approx(
        tested, abs=3 * outcomes.fitness[3].std() / 200**0.5
    )
    with pytest.raises(rc.RolecallError, match="2 inputs"):
        score(rc.Neat(2, 1).ask())


@pytest.mark.parametrize(("fitness", "warns"), [(lambda group: 0.1, True), (loud, False)])
def test_a_fitness_without_any_slope_is_pointed_out(fitness, warns, caplog):
    evolve(SHOUT.replace(fitness=fitness), generations=20)
    assert ("nothing to follow" in caplog.text) == warns


def test_an_easy_stages_fitness_does_not_make_the_fittest(tmp_path):
    task, stages = (
        SHOUT.replace(fitness=lambda group: loud(group) / group.size),
        [{"generations": 5, "robots": 1}],
    )
    run = evolve(task, tmp_path, generations=8, method="ga", champion="training", curriculum=stages)
    winner = run.history.query("stage == 1").best.idxmax() + 1
    assert run.history.best.idxmax() < 5
    until = [
        evolve(task, generations=n, method="ga", champion="training", curriculum=stages) for n in (5, winner)
    ]
    assert (
        until[0].champion.network != until[1].champion.network == rc.load(tmp_path / "fittest.json").network
    )


def test_a_run_that_never_passes_a_stage_says_so(caplog):
    evolve(SHOUT, curriculum=[{"generations": 2, "until": 2, "restart": True}])
    assert "never passed search.curriculum.0" in caplog.text
