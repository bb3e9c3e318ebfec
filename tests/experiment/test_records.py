"""The shipped champions hold their records, and outside optimisers can drive the engine."""

import runpy
import shutil
from pathlib import Path

import pytest
from running import rolecall

import rolecall as rc
from rolecall.experiment.sources import experiment_from

EXAMPLES = Path(__file__).parents[2] / "examples" / "optimisers"
# Each has the paper's task, but for the clearance and for what the record is about.
RECORDS = {
    "two-roles": (rc.Patrol(clearance=0.016), range(2, 21)),
    "three-roles": (rc.Lights(clearance=0.016), range(2, 21)),
    "three-roles-one-channel": (rc.Lights(clearance=0.016, channels=1), range(2, 13)),
    "four-roles": (rc.Lights(clearance=0.016, roles=4, channels=3), range(3, 13)),
}


def test_every_champion_has_a_record():
    assert set(rc.champions()) == {*RECORDS, "forage"}


@pytest.mark.parametrize("name", RECORDS)
def test_a_champion_is_satisfactory_at_every_size_of_its_record(name):
    task, sizes = RECORDS[name]
    assert rc.evaluate(name, task=task, robots=sizes, trials=1000).score.min() >= 0.8


@pytest.mark.parametrize("name", rc.champions())
def test_a_champions_task_is_its_presets(name):
    stored = rc.Experiment(rc.load(name).task).task
    assert stored == experiment_from(name).task.replace(robots=stored.robots)


def test_foragers_that_call_each_other_beat_the_same_foragers_out_of_earshot():
    heard, unheard = (rc.evaluate("forage", settings={"task.channel.loss": x}, trials=1000) for x in (0, 1))
    assert heard.low[0] > unheard.high[0]


def test_a_run_folder_of_a_champions_name_comes_first_and_says_so(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    shipped = rc.load("forage")
    Path("forage").mkdir()
    assert rc.load("forage") == shipped
    shutil.copy(rc.load("two-roles").path, "forage/champion.json")
    assert rc.load("forage") == rc.load("two-roles")
    assert "not the shipped champion" in caplog.text


def test_a_misspelt_champion_is_suggested():
    assert "Did you mean 'three-roles'?" in rolecall("evaluate", "three-role").stderr


def test_cma_es_learns_to_send_one_scout():
    evolve = runpy.run_path(str(EXAMPLES / "cma_es.py"))["evolve"]
    before, after = (rc.evaluate(evolve(generations), robots=2).fitness[0] for generations in (1, 60))
    assert after > before + 0.1


def test_map_elites_fills_its_archive():
    illuminate = runpy.run_path(str(EXAMPLES / "map_elites.py"))["illuminate"]
    (before, _), (after, best) = illuminate(1), illuminate(30)
    assert after.stats.num_elites > before.stats.num_elites
    assert rc.evaluate(best, robots=4).fitness[0] > 0
