"""The archives in `results/`, on which docs/replication.md rests."""

import tomllib
from pathlib import Path

import pytest

import rolecall as rc
from rolecall.analysis.study.archive import read_archive
from rolecall.analysis.study.evidence import CONTROLLER_OF
from rolecall.experiment.study.sources import planned_study

RESULTS = Path(__file__).parents[2] / "results"
PAPERS = ["two-role-paper", "three-role-paper", "forage-paper"]


def test_they_take_under_5_mb():
    assert 0 < sum(file.stat().st_size for file in RESULTS.rglob("*") if file.is_file()) < 5e6


@pytest.mark.parametrize("study", PAPERS)
def test_their_settings_are_those_of_the_built_in_study(study, tmp_path):
    kept = tomllib.loads((RESULTS / study / "study.toml").read_text("utf-8"))["conditions"]
    conditions = planned_study(study, tmp_path, {}, {}, None).conditions
    assert kept == {x.name: {key: x.stored[key] for key in ("task", "search")} for x in conditions}


@pytest.mark.parametrize("study", [*PAPERS, "two-role-open-values"])
def test_their_controllers_still_score_what_their_tables_say(study):
    evidence = read_archive(RESULTS / study)
    tests = evidence.tests.set_index(["condition", "seed", "controller"]).sort_index()
    for (condition, rule), pick in evidence.picks.items():
        kept = tests.loc[[(condition, pick.seed, CONTROLLER_OF[rule])]].iloc[0]
        now = rc.evaluate(pick.controller, robots=int(kept.robots), workers=1).iloc[0]
        assert (now.score, now.fitness) == pytest.approx((kept.score, kept.fitness), abs=1e-5), condition


def test_the_silent_doorkeeper_scales_without_hearing():
    file = RESULTS / "silent-doorkeeper.json"
    assert "loudest" not in file.read_text("utf-8")
    assert rc.evaluate(file, robots=[2, 7, 12], workers=1).score.min() >= 0.8
