import functools
import tomllib

import pytest
from running import SMALL

import rolecall as rc
from rolecall.experiment.sources import experiment_from

# Values under which every part of each task matters within a short trial.
SENSITIVE = {
    "patrol-crf-4": {"task.steps": 400, "task.window": 300, "task.corridor.x": [-0.3, 0.5]},
    "lights-tworoleact": {
        "task.steps": 200,
        "task.window": 190,
        "task.light_distance": 0.41,
        "task.near": 0.25,
    },
    "forage-free": {"task.steps": 200},
}
E_PUCK = {
    "robots": [5],
    "steps": 210,
    "clearance": 0.01,
    "noise": 0.2,
    "collisions": "count",
    "radius": 0.03,
    "window": 20,
    "signal_range": 0.2,
    "light_range": 0.8,
    "wheels.top_speed": 0.2,
    "wheels.axle": 0.06,
    "wheels.step_time": 0.12,
    "obstacles.range": 0.3,
    "obstacles.shape": "rays",
    "obstacles.bearings": 4,
    "obstacles.opening": 45,
    "obstacles.between_bodies": True,
}
CHANNEL = {"channel.loss": 0.5, "channel.delay": 3, "channel.range": 0.2}
CHANGES = {
    "patrol-crf-4": E_PUCK
    | CHANNEL
    | {
        "fitness": "tcd",
        "hearing": False,
        "m": 0.5,
        "home.x": [-0.7, 0],
        "home.y": [-0.4, 0.4],
        "corridor.x": [0, 0.1],
        "corridor.y": [-0.2, 0.2],
        "light.x": 0.3,
        "light.y": 0.05,
        "obstacles.rays": 3,
        "channel.occluded": True,
        "channel.signed": True,
        "channel.random_start": False,
    },
    "lights-tworoleact": E_PUCK
    | CHANNEL
    | {
        "roles": 4,
        "fitness": "shaped",
        "channels": 0,
        "hearing": "bands",
        "signal_reward": True,
        "light_distance": 0.5,
        "k": 0.2,
        "crowding": 0.2,
        "near": 0.1,
        "clear": 0.6,
        "start.x": [-0.4, 0.4],
        "start.y": [-0.4, 0.4],
    },
    "forage-free": CHANNEL
    | {
        "robots": [4],
        "steps": 100,
        "signals": "fixed",
        "fitness": "steps",
        "size": 800,
        "radius": 10,
        "food_radius": 30,
        "clearance": 20,
        "cells": 10,
        "drive.speed": 3,
        "drive.turn": 0.1,
    },
}
SEARCH = {"population": 30, "trials": 4, "validation_trials": 5, "generations": 2, "neat.preset": "stanley"}


@functools.cache
def outcome(preset, key=None):
    """Every score of a short run, and of its champion's test."""
    values = {f"task.{name}": value for name, value in CHANGES[preset].items()}
    values |= {f"search.{name}": value for name, value in SEARCH.items()}
    base = SMALL | SENSITIVE[preset] | {"search.generations": 1, "search.validation_trials": 256}
    run = rc.evolve(preset, settings=base | ({key: values[key]} if key else {}), progress=False)
    return [row._replace(seconds=0) for row in run.rows]


@pytest.mark.parametrize(
    ("preset", "key"),
    [(preset, f"task.{key}") for preset, keys in CHANGES.items() for key in keys]
    + [("patrol-crf-4", f"search.{key}") for key in SEARCH],
)
def test_each_setting_changes_the_run(preset, key):
    assert outcome(preset, key) != outcome(preset)


@pytest.mark.parametrize("preset", CHANGES)
def test_that_covers_each_of_a_tasks_settings(preset):
    shown = tomllib.loads(rc.show(preset))["task"]
    assert shown.keys() - {"kind"} == {key.partition(".")[0] for key in CHANGES[preset]}


@pytest.mark.parametrize("parts", [False, True])
@pytest.mark.parametrize("preset", rc.presets())
def test_a_shown_preset_reads_back_as_the_same_experiment(preset, parts, tmp_path):
    (tmp_path / "e.toml").write_text(rc.show(preset, parts=parts), encoding="utf-8")
    read, original = experiment_from(tmp_path / "e.toml"), experiment_from(preset)
    assert (read.task.build(), read.search) == (original.task.build(), original.search)


def test_a_file_as_windows_saves_it_reads_the_same(tmp_path):
    file = tmp_path / "mön experiment.TOML"
    file.write_text("# é\n" + rc.show("forage-free"), encoding="utf-8-sig", newline="\r\n")
    assert experiment_from(file) == experiment_from("forage-free")


def test_a_short_file_takes_the_defaults_even_within_a_table(tmp_path):
    (tmp_path / "e.toml").write_text('[task]\nkind = "patrol"\nrobots = 6\nobstacles.shape = "rays"')
    assert experiment_from(tmp_path / "e.toml").task == rc.Patrol(
        robots=[6], obstacles=rc.Obstacles(0.2, "rays")
    )


def test_changing_neats_preset_brings_its_values():
    search = experiment_from("patrol-tcd-4").changed({"search.neat.preset": "stanley"}).search
    assert search.neat == rc.NeatSettings("stanley") != rc.NeatSettings()


def test_dotted_keys_reach_into_lists_and_into_parts_that_were_left_to_their_defaults():
    task = rc.Task(rc.Box((0, 1), (0, 1)), 2, 10, [rc.Obstacles(0.2), rc.Loudest()], lambda group: 0)
    changes = {"task.sensors.0.range": 0.5, "task.channels.0.loss": 0.25, "task.actuators.0.axle": 0.1}
    changed = experiment_from(task).changed(changes).task
    assert (changed.sensors[0].range, changed.channel(0).loss, changed.actuators[0].axle) == (0.5, 0.25, 0.1)


def test_a_task_with_own_parts_remembers_the_changes_that_a_file_can_hold(tmp_path):
    (tmp_path / "own.py").write_text(
        "import rolecall as rc\n"
        "def east(group): return group.mean(lambda robot: robot.x)\n"
        "task = rc.Task(rc.Box((0, 1), (0, 1)), 2, 10, [rc.Obstacles(0.2), rc.Loudest(0.5)], east)"
    )
    changes = {"task.sensors.0": rc.Obstacles(0.4), "task.robots": range(2, 4), "task.sensors.1.range": None}
    live = {"task.success": rc.Average(lambda group: 1)}
    run = rc.evolve(tmp_path / "own.py", out=tmp_path / "run", settings=SMALL | changes | live, generations=1)
    again = experiment_from(run.folder, tmp_path / "own.py").task
    assert (again.sensors[0], again.robots, again.steps) == (rc.Obstacles(0.4), (2, 3), 60)


@pytest.mark.parametrize(("key", "name"), [("task.noise", "noise"), ("task.channel.loss", "loss")])
def test_a_change_that_a_disturbance_would_override_is_refused(key, name):
    with pytest.raises(rc.RolecallError, match=f"task.disturbance.{name} takes its place"):
        rc.stress("two-roles", sweep={key: [0.5, 1]}, settings={f"task.disturbance.{name}": 0.2})
