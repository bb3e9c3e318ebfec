"""Exported controllers on the e-pucks of Enki, a simulator written by others."""

import runpy
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from staging import Stage

import rolecall as rc
from rolecall.experiment.settings import Experiment
from rolecall.experiment.sources import experiment_from
from rolecall.network import Node
from rolecall.tasks import HardwareLights, HardwarePatrol

EXAMPLE = Path(__file__).parents[2] / "examples" / "enki"
transfer = SimpleNamespace(**runpy.run_path(str(EXAMPLE / "transfer.py")))
needs_enki = pytest.mark.skipif(
    not (shutil.which("g++") and Path("/usr/include/enki").is_dir()),
    reason="needs Debian's g++ and libenki-dev",
)


@needs_enki
@pytest.mark.parametrize("name", ["two-roles", "three-roles"])
def test_enki_keeps_four_fifths_of_the_success(name):
    ours, enki = transfer.compare(rc.load(EXAMPLE / f"{name}.json"), [4], trials=30, seed=0).itertuples()
    assert ours.score > 0.8
    assert enki.score > 0.8 * ours.score


@needs_enki
def test_a_blind_controller_touches_walls_and_robots(tmp_path):
    champion = rc.load(EXAMPLE / "two-roles.json")
    ahead = [Node(label, "logistic", bias=9.0) for label in range(3)]
    program = transfer.build(replace(champion, network=champion.network.replace(nodes=ahead)), tmp_path)
    walled = HardwarePatrol(steps=200)
    touched, places = transfer.run_in_enki(program, walled, robots=1, trials=10, seed=0)
    assert touched.all()
    assert (abs(places) < [0.6, 0.3]).all()

    in_the_open = HardwareLights(steps=10, window=10, roles=2, channels=1)
    assert transfer.run_in_enki(program, in_the_open, robots=10, trials=10, seed=0)[0].any()
    touched, places = transfer.run_in_enki(program, in_the_open, robots=1, trials=10, seed=0)
    assert not touched.any()
    assert np.linalg.norm(np.diff(places, axis=1), axis=-1).mean() == pytest.approx(0.01287, rel=0.03)


@pytest.mark.parametrize(
    ("task", "goals"), [(HardwarePatrol, [(0.1, 0), (-0.3, 0)]), (HardwareLights, [(-0.7, 0), (0.7, 0)])]
)
def test_the_example_judges_success_as_the_engine_does(task, goals):
    task = task(steps=1, window=1, collisions="ignore")
    places = np.random.default_rng(0).normal([*goals, (0, 0)], [[0.07], [0.07], [0.3]], (500, 3, 2))
    stage = Stage.at(task, np.pad(places, [(0, 0), (0, 0), (0, 1)]))
    stage.judge()
    assert 0.1 < stage.score("success").mean() < 0.9
    np.testing.assert_array_equal(transfer.roles_are_filled(task, places), stage.score("success"))


@pytest.mark.parametrize("name", ["two-roles", "three-roles"])
def test_each_champion_has_the_task_of_its_recipe(name):
    stored = Experiment.parse({"task": rc.load(EXAMPLE / f"{name}.json").task})
    assert stored.task == experiment_from(f"{name}-hardware").task
