"""The papers' figures, tables and claims, and the measures of behaviour behind them."""

import numpy as np
import pandas as pd
import pytest

import rolecall as rc
from rolecall.analysis.study import behaviour
from rolecall.analysis.study.testing import packed
from rolecall.engine.cpu import Cpu
from rolecall.experiment.subjects import Subject, subject_from
from rolecall.network.network import Link, Network, Node
from rolecall.report.study import charts
from rolecall.report.study.papers import exhibits_of
from rolecall.report.study.papers.claims import leaders
from rolecall.report.study.papers.three_roles import threshold
from rolecall.report.style import house_style
from rolecall.tasks import Lights, Patrol


def exhibits(findings):
    with house_style(charts.STYLE):
        return {exhibit.name: exhibit for exhibit in exhibits_of(findings)}


def claims(found):
    return sorted({int(claim[1:]) for claim in found["claims"].data.claim})


def test_two_roles(plant, gather, tmp_path):
    settings = {"task.steps": 120, "search.generations": 1}
    folder = plant(tmp_path, "two-role-paper", settings, {"patrol-crf-6/seed-0": 0}, runs=1)
    findings, _ = gather(folder)
    found = exhibits(findings)
    assert list(found) == ["table-1", "figure-2", "figure-3", "figure-4", "friedman", "claims"]
    assert found["table-1"].shown.to_numpy().tolist() == [  # as printed
        ["2", "1.00", "0.28", "0.82", "1.00", "0.86"],
        ["4", "1.00", "0.65", "0.91", "1.00", "0.93"],
        ["6", "1.00", "0.72", "0.93", "1.00", "0.94"],
        ["10", "1.00", "0.77", "0.94", "1.00", "0.95"],
    ]
    assert "single controllers" in found["friedman"].title
    assert set(found["friedman"].data.paper_p) == {0.179, 0.062}
    assert claims(found) == list(range(1, 16))
    assert set(found["claims"].data.query("claim == 'C12'").best) == {"no runs yet"}
    fitness = {"patrol-bf-4": [0.3], "patrol-bf-6": [0.5], "patrol-tcd-4": [0.4]}
    ranking = leaders("Fitness", list(fitness), lambda _, name, rule: pd.Series(fitness[name]), 2)
    assert ranking.answer(findings, "training")[:2] == ("patrol-bf-6 0.50; patrol-tcd-4 0.40",) * 2


def test_three_roles_choose_by_test_score(plant, gather, tmp_path):
    names = [
        f"lights-{x}roleact{y}{z}" for x in ("one", "two") for y in ("", "-comm") for z in ("", "-bodies")
    ]
    unbegun = {f"{name}/seed-{seed}": 0 for name in names[1:-1] for seed in range(2)}
    findings, _ = gather(plant(tmp_path, "three-role-paper", {"task.steps": 100}, unbegun, runs=2))
    found = exhibits(findings)
    assert list(found) == [*(f"figure-{k}" for k in range(5, 11)), "claims"]
    assert claims(found) == list(range(16, 25))
    assert {rule for _, rule in findings.evidence.picks} == {"validation", "test"}


def test_the_dotted_line_of_figure_7():
    """After 80 steps and 40 of driving, closeness climbs by thirtieths, and then 250 steps are left."""
    assert threshold(Lights()) == pytest.approx((sum(range(31)) / 30 + 250) / 400)
    assert threshold(Lights(signal_reward=True)) == pytest.approx(0.75 * 0.66375 + 0.25 * 0.8)


def test_foraging(plant, gather, tmp_path):
    findings, _ = gather(plant(tmp_path, "forage-paper", {"task.steps": 200}, runs=2), robots=None)
    found = exhibits(findings)
    assert list(found) == ["table-2", "table-3", "table-3-validation", "figure-5", "claims"]
    assert claims(found) == list(range(25, 32))
    assert "leaves" not in found["table-3"].caption
    assert found["table-3"].data["A1 at food"].tolist() == [False] * 4 + [True] * 7
    for row in found["table-2"].data.itertuples():
        tested = rc.evaluate(tmp_path / row.condition / f"seed-{row.seed}/fittest.json", trials=8, workers=1)
        assert row.fitness == pytest.approx(tested.fitness[0], rel=1e-5)


def test_table_3_says_that_its_group_stays_whole(plant, gather, tmp_path):
    settings = {"task.steps": 200, "task.disturbance.at": 100, "task.disturbance.add": 1}
    unbegun = {"forage-fixed/seed-0": 0, "forage-silent/seed-0": 0}
    findings, _ = gather(plant(tmp_path, "forage-paper", settings, unbegun, runs=1), robots=None)
    assert exhibits(findings)["table-3"].caption.endswith("no robot leaves or joins.")


def forager(*, listens):
    """It drives in arcs, turns at walls, and emits 0, then 1 once it senses the food."""
    scorer = rc.Scorer("forage-free")
    heard = [Link(k, -8.0) for k in range(2, 6)] * listens
    nodes = (
        Node(0, "tanh", 3.0, links=tuple(heard)),
        Node(1, "tanh", 0.05, links=(Link(0, 9.0),)),
        Node(2, "tanh", links=(Link(1, 20.0),)),
    )
    return rc.Controller(Network(scorer.inputs, scorer.outputs, nodes), {"kind": "forage", "steps": 300})


def test_planted_foragers_are_told_apart_side_by_side_as_alone():
    controllers = [forager(listens=False), forager(listens=True)]
    subject = subject_from(controllers[0], None, {}, Cpu(1))
    deaf, listening = behaviour.foraging(subject, packed(controllers), 0)
    assert behaviour.foraging(subject, packed(controllers[1:]), 0) == [listening]
    assert [deaf[f"signal_{x}"] for x in ("before", "jump", "after")] == pytest.approx([0, 1, 0], abs=1e-5)
    assert deaf["loss_when_deaf"] == 0 != listening["loss_when_deaf"]
    # It reverses, a change of 2, unless a nearer agent in the same quadrant hides the news.
    assert listening["motors_after"] > 1 > 0.3 > deaf["motors_after"]


def test_behaviour_is_that_of_the_disturbed_trials_that_a_replay_shows():
    settings = {"task.disturbance": {"remove": "random", "add": 2, "at": 5, "loss": 0.2}}
    controllers = [forager(listens=True), forager(listens=False)]
    subject = subject_from(controllers[1], None, settings, Cpu(1))
    listening, found = behaviour.foraging(subject, packed(controllers), 0)
    rows = rc.watch(controllers[1], trials=behaviour.TRIALS, settings=settings).to_dataframe()
    searching, task = rows[rows["memory.food_reached"] == 0], subject.task
    to_wall = task.size / 2 - (searching[["x", "y"]] - task.size / 2).abs().max(axis=1)
    assert found["near_wall"] == pytest.approx(
        (to_wall < 3 * task.radius).groupby(searching.trial).mean().mean()
    )
    assert np.isfinite(list(found.values())).all()
    assert found["loss_when_deaf"] == 0 != listening["loss_when_deaf"]


def measured(monkeypatch, observe, task, place, signals):
    """The measures of one made-up trial."""
    trial = behaviour._Trial(np.array(place).T, np.array(signals).T[..., None], None, {}, False, 1.0)
    monkeypatch.setattr(behaviour, "_observe", lambda *given: {k: np.nanmean(x) for k, x in given[-1](trial)})
    return observe(Subject(task, None, None), None, 0)


def test_a_finder_that_signals(monkeypatch):
    """Frames are ten steps apart. The finder enters in frame 10, and another robot paces 0.1 m."""
    place = [[-0.1] * 10 + [0.4] * 20, [-0.3, -0.4] * 15, [-0.5 + 0.2j] * 30]
    signals = [[0.9, 0.9] + [0.3] * 8 + [1.0] * 20, [0.0] * 30, [0.0] * 10 + [0.2] * 20]
    assert measured(monkeypatch, behaviour.patrolling, Patrol(), place, signals) == pytest.approx(
        {"searching_signal": 0.1, "leader_margin": 0.3, "finder_signal": 1, "others_signal": 0.1}
        | {"others_roam": 0.05, "crowded": 0}
    )


def test_a_newcomer_that_takes_over_from_a_removed_finder(monkeypatch):
    gone = [np.nan] * 15
    place = [[-0.1] * 10 + [0.4] * 5 + gone, [-0.3, -0.4] * 15, gone + [0.4] * 15]
    signals = [[0.3] * 15 + gone, [0.1] * 30, gone + [0.8] * 15]
    assert measured(monkeypatch, behaviour.patrolling, Patrol(), place, signals) == pytest.approx(
        {"searching_signal": 0.2, "leader_margin": 0.2, "finder_signal": 0.8, "others_signal": 0.1}
        | {"others_roam": 0.1, "crowded": 0}
    )


def test_a_guard_that_joins_late_and_a_robot_that_is_removed(monkeypatch):
    """The newcomer is there from step 100, with its signal, and both guards drive from step 150."""
    step = np.arange(401)
    way = np.clip(0.01 * (step - 150) + 0.005 * (step > 150), 0, 0.7) + 0j
    late, early = np.where(step < 100, np.nan, 1), np.where(step > 200, np.nan, 1)
    place, signals = [-way, 0.3j * early, 0.2j + 0 * way, way * late], [0 * step, early, 0.4 + 0 * step, late]
    assert measured(monkeypatch, behaviour.guarding, Lights(channels=1), place, signals) == pytest.approx(
        {"left_signal0": 0, "right_signal0": 1, "rest_signal0": 0.4, "settled": 99, "departure": 153}
        | {"arrival": 210, "flicker_on_the_way": 0, "flicker_at_light": 0}
    )


def test_guards_that_settle_and_then_set_off(monkeypatch):
    """Two robots wait for 50 steps and drive at full speed. They take up their signals in step 20."""
    step = np.arange(401)
    way = np.clip(0.01 * (step - 50) + 0.005 * (step > 50), 0, 0.7) + 0j
    flicker = np.where(step > 250, 0.5 * (step % 2), 0)
    signals = [np.where(step < 20, 0.5, 0) + flicker, 0.4 + 0 * step, np.where(step < 20, 0.5, 1)]
    found = measured(
        monkeypatch, behaviour.guarding, Lights(channels=1), [way, 0.3j + 0 * way, -way], signals
    )
    assert found == pytest.approx(
        {"left_signal0": 1, "right_signal0": 0, "rest_signal0": 0.4, "settled": 19, "departure": 53}
        | {"arrival": 110, "flicker_on_the_way": 0, "flicker_at_light": 0.25}
    )
