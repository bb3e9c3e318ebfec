"""The task's `disturbance`: who leaves, where newcomers stand, and that nothing else changes."""

import dataclasses
import itertools

import numpy as np
import pytest
from running import SMALL

import rolecall as rc
from rolecall.engine.batching import Batching
from rolecall.engine.cpu import Cpu
from rolecall.network.random import random_networks
from rolecall.tasks import Forage, Patrol
from rolecall.world.regrouping import disturb
from rolecall.world.simulation import Simulation
from rolecall.world.state import X, Y
from rolecall.world.trials import Trials, draw_trials


def watched(disturbance, controller, trials=20, settings=None, **options):
    changes = {"task.disturbance": disturbance, **(settings or {})}
    return rc.watch(controller, trials=trials, settings=changes, **options).to_dataframe()


def leavers(table, at):
    """The last row of each robot that was removed."""
    last = table.groupby(["trial", "robot"]).tail(1)
    return last[last.step == at]


def test_the_scout_is_removed():
    table = watched({"remove": "role", "at": 500}, "scripted-patrol", settings={"task.steps": 510})
    scouts = table.query("step == 500 and x >= 0").drop_duplicates("trial", keep=False)
    assert len(scouts) > 10
    assert set(scouts.index) <= set(leavers(table, 500).index)
    assert len(leavers(table, 500)) == 20


def test_either_light_may_lose_its_robot():
    table = watched({"remove": "role"}, "scripted-lights", settings={"task.steps": 300})
    roles = leavers(table, 150).role.astype(object).value_counts(dropna=False)
    assert set(roles.index) == {"light0", "light1"}


def test_a_role_needs_no_place(election):
    table = watched({"remove": "role"}, **election)
    leaders = table.query("step == 50").groupby("trial")["memory.ticket"].idxmax()
    assert leavers(table, 50).index.tolist() == leaders.tolist()


def test_a_function_can_name_the_role(election):
    table = watched({"remove": "role", "role": lambda robot: -robot.x}, **election)
    assert leavers(table, 50).index.tolist() == table.query("step == 50").groupby("trial").x.idxmin().tolist()


def test_a_random_removal_favours_nobody(election):
    gone = leavers(watched({"remove": "random"}, trials=200, **election), 50)
    assert gone.robot.value_counts().reindex(range(4)).between(30, 70).all()
    assert 30 < (gone["memory.streak"] > 0).sum() < 70


def test_the_others_keep_their_state_and_a_newcomer_starts_afresh(election):
    table = watched({"remove": "role", "add": 2}, **election)
    assert (table.groupby(["trial", "robot"])[["x", "y", "heading", "memory.ticket"]].nunique() == 1).all(
        axis=None
    )
    assert (table.groupby("trial")["memory.ticket"].nunique() == 6).all()
    first = table.query("robot >= 4").groupby(["trial", "robot"]).head(1)
    assert set(first.step) == {51}
    assert first["memory.streak"].max() == 1
    assert table.groupby("step").size().tolist() == [80] * 51 + [100] * 50


@pytest.mark.parametrize(
    "task", [Patrol(robots=9, steps=40), Forage(robots=20, steps=40)], ids=["patrol", "forage"]
)
def test_newcomers_keep_clear_of_bodies_walls_and_items(task):
    simulation = Simulation(task.replace(disturbance={"add": 3}), Cpu(1))
    built, robots = simulation.task, task.robots[0]
    starts = simulation.start(draw_trials(500, [robots], seed=0, purpose="test").keys, robots)
    states = disturb(simulation, starts)[-1].states
    assert (states.robots, len(states) > 400) == (robots + 3, True)
    spots, margin = np.concatenate([states[X], states[Y]], axis=-1), built.radius + built.clearance - 1e-4
    for new, other in itertools.product(range(robots, robots + 3), range(robots + 3)):
        gaps = np.linalg.norm(spots[:, new] - spots[:, other], axis=-1)
        assert new == other or gaps.min() >= margin + built.radius
    low, high = np.transpose([built.start.x, built.start.y])
    assert ((spots[:, robots:] >= low + margin) & (spots[:, robots:] <= high - margin)).all()
    for item in simulation.program.scene.items.values():
        gaps = np.linalg.norm(spots[:, robots:] - states[item.field()][:, None], axis=-1)
        assert gaps.min() >= margin + item.radius


def test_without_room_a_trial_goes_undisturbed_and_says_so(election, caplog):
    tight = election | {"task": election["task"].replace(start=rc.Box(x=(0, 0.16), y=(0, 0.16)), robots=1)}
    row = rc.stress(**tight, add=1, trials=10).iloc[0]
    assert (row.tested, row.score, row.change) == (0, 1, 0)
    assert caplog.text.count("no room for a new robot") == 1


def test_results_do_not_depend_on_batches_or_threads():
    task = Patrol(
        robots=[3, 5], steps=24, clearance=0.01, disturbance={"remove": "role", "add": 2, "loss": 0.3}
    )
    networks = random_networks(6, 18, 3, hidden=3, links=40)
    trials = draw_trials(7, [3, 5], seed=1, purpose="test")
    usual, small = Simulation(task, Cpu(1)).run(networks, trials), Cpu(2)
    small.robots_at_once = 30
    assert 0 < usual.collided.mean() < 1
    assert usual.robot_steps.max() == 12 * 5 + 12 * 6
    for backend in (small, Batching(Cpu(1))):
        np.testing.assert_equal(
            *map(dataclasses.asdict, (Simulation(task, backend).run(networks, trials), usual))
        )
    alone = Simulation(task, Cpu(1)).run(networks.take([4]), Trials(trials.keys[2:3], trials.robots[2:3]))
    assert alone.fitness[0, 0] == usual.fitness[4, 2]


def test_numpy_gives_the_compiled_bits(election):
    task = election["task"].replace(
        steps=4,
        fitness=lambda group: group.total(lambda robot: robot.x),
        disturbance={"remove": "role", "add": 1},
    )
    plain, compiled = (
        rc.watch("random", task=task, trials=5, device=x).to_dataframe() for x in ("numpy", "cpu")
    )
    assert plain.equals(compiled)
    assert leavers(plain, 2).index.tolist() == plain.query("step == 2").groupby("trial").x.idxmax().tolist()


def test_parts_that_are_tied_to_the_groups_size(election):
    def share_of_four(group):
        """Its memory has another size, and so other rows, for each group size."""
        seen = rc.Memory("seen", size=len(group))
        group[seen, 0] += 1
        return len(group) / 4 + 0 * group[seen, 0] + (group[seen, 0] != group.step)

    task = election["task"].replace(fitness=share_of_four, disturbance={"remove": "role", "add": 3, "at": 20})
    assert rc.evaluate(election["controller"], task=task, trials=5).score[0] == pytest.approx(
        0.2 + 0.8 * 6 / 4
    )
    table = rc.watch(election["controller"], task=task).to_dataframe()
    assert table.groupby("robot")["memory.ticket"].nunique().tolist() == [1] * 7


def test_a_replay_shows_the_trials_that_are_scored():
    options = {"robots": 3, "trials": 8, "settings": {"task.steps": 600, "task.disturbance.remove": "role"}}
    last = rc.watch("scripted-patrol", **options).to_dataframe().query("step > 500")
    alone = last.assign(inside=last.x >= 0).groupby(["trial", "step"]).inside.sum() == 1
    assert 0 < alone.sum() / 800 < 1
    assert alone.sum() / 800 == pytest.approx(rc.evaluate("scripted-patrol", **options).score[0])


def test_short_names_are_the_tasks_own_settings():
    short = {"task.disturbance": {"noise": 0.2, "loss": 0.4, "delay": 3, "range": 0.5}}
    long = {"task.noise": 0.2, "task.channel": {"loss": 0.4, "delay": 3, "range": 0.5}}
    first, second, plain = (
        rc.evaluate("scripted-lights", robots=3, trials=16, settings=x) for x in (short, long, {})
    )
    assert first.equals(second)
    assert not first.equals(plain)


def test_a_subclass_of_ones_own_is_disturbed_too(election):
    class Mine(rc.BaseTask):
        robots: int = 2

        def build(self):
            return election["task"].replace(robots=self.robots)

    built = Mine(5, disturbance={"add": 1, "loss": 0.5}).build()
    assert (built.robots, built.disturbance.add, built.channel(0).loss) == ((5,), 1, 0.5)


def test_training_meets_it_and_the_champion_keeps_it(tmp_path):
    settings = SMALL | {"task.collisions": "ignore", "task.disturbance.remove": "role"}
    options = {"settings": settings, "workers": 1}
    plain = rc.evolve(
        "patrol-tcd-4", generations=1, workers=1, settings=SMALL | {"task.collisions": "ignore"}
    )
    rc.evolve("patrol-tcd-4", generations=1, out=tmp_path, **options)
    run = rc.evolve(tmp_path / "experiment.toml", generations=2, out=tmp_path, workers=1)
    assert run.history.robot_steps[0] == plain.history.robot_steps[0] * 7 / 8
    assert "disturbance" not in plain.champion.task
    assert rc.watch(tmp_path).to_dataframe().groupby("step").size().tolist() == [4] * 31 + [3] * 30
