"""Whole audits of controllers whose use of signals is known."""

import functools
import itertools
from pathlib import Path

import pytest
from audit.planted import (
    BATTERY,
    CHARGE,
    HEARD,
    IF_ABOVE_HEARD,
    OWN,
    PLANTED,
    TASK,
    TELLS_CHARGE,
    UNRELATED,
    planted,
)

import rolecall as rc

EXAMPLES = Path(__file__).parents[2] / "examples"
audit = functools.partial(rc.audit, workers=1, trials=48)


def verdicts(found):
    return tuple(x.verdict for x in (found.wired, found.signalling, found.listening, found.useful))


@pytest.mark.parametrize(
    ("name", "expected", "hurt_by", "says"),
    [
        ("mute", (True, False, False, False), set(), "about as well in silence"),
        ("ignored", (False, True, False, False), set(), "nothing heard can reach"),
        # A bias's noise moves the wheels by about the 1% that listening asks for, so either answer is right.
        ("bias", (True, False, None, False), {"silence"}, "a bias"),
        ("clock", (True, False, True, False), {"silence", "mean"}, "a clock"),
        ("communicating", (True,) * 4, {"silence", "mean", "replay"}, "The robots communicate"),
    ],
)
def test_only_true_communication_passes_all_four(name, expected, hurt_by, says):
    found = audit(PLANTED[name], trials=100)
    assert all(want in (None, got) for want, got in zip(expected, verdicts(found), strict=True))
    assert found.verdict == (name == "communicating")
    assert {x.condition for x in found.useful.channels[0].losses if x.hurts} == hurt_by
    assert says in found.to_dict()["summary"]


def test_effects_are_those_that_theory_gives():
    found = audit(PLANTED["communicating"], trials=400, settings={"task.noise": 0})
    told = {x.state: x for x in found.signalling.channels[0].states}
    assert told["reading.battery"].bits.value + told["reading.battery"].chance == pytest.approx(2, abs=0.02)
    # In a replay a robot leaves if its battery beats those of two strangers. All orders are equally likely.
    orders = itertools.permutations(range(6))
    leaving = [sum(x[k] > max(x[3 + j] for j in range(3) if j != k) for k in range(3)) for x in orders]
    assert found.useful.channels[0].under("replay").mean == pytest.approx(leaving.count(1) / 720, abs=0.08)
    assert found.useful.channels[0].under("mean").mean == pytest.approx(3 / 8, abs=0.08)


def test_unrelated_signals_rarely_raise_an_alarm():
    """benchmarks/audit.py does this 200 times. At a rate of 5%, more than 4 in 20 has a chance of 0.003."""
    found = [
        audit(UNRELATED["random walks, heeded"], trials=16, seed=seed, settings={"task.steps": 60})
        for seed in range(20)
    ]
    assert sum(x.signalling.channels[0].p <= 0.05 for x in found) <= 4
    assert sum(x.useful.channels[0].under("replay").p <= 0.05 for x in found) <= 4
    assert len({x.signalling.channels[0].p for x in found}) > 10


def test_a_faint_link_is_wired_but_not_listening():
    found = audit(UNRELATED["random walks, barely wired"])
    assert found.wired.verdict
    assert 0 < found.listening.channels[0].change.value < 0.001
    assert not found.listening.verdict


def test_a_group_that_can_be_misled_but_needs_no_signals_is_not_helped():
    def same_in_all(robot):
        return robot.group[BATTERY]

    def checks_the_others(senses):
        """All see one level and say it. A robot stops if it hears another, but not for silence."""
        level, heard = senses["same_in_all"], senses["loudest0"]
        speed = rc.where((heard == 0) | (abs(heard - level) < 0.15), 1, 0.5)
        return [speed, speed, level]

    def all_out(group):
        return group.all(lambda robot: robot.distance((0, 0)) > 0.5)

    task = TASK.replace(sensors=[same_in_all, rc.Loudest()], fitness=rc.Final(all_out))
    found = audit(checks_the_others, task=task)
    assert found.useful.channels[0].under("replay").hurts
    assert verdicts(found) == (True, True, True, False)
    assert "mislead" in str(found)


def test_a_signal_that_acts_through_the_listeners_own_signal_is_followed():
    found = audit(planted(("identity", 0.0, {CHARGE: 0.5, HEARD: 0.5}), ("logistic", -5.0, {OWN: 10.0})))
    assert found.wired.channels[0].path == ["loudest0", "signal0", "own0", "node 4", "left"]
    first, second, *_ = found.listening.channels[0].by_step["left"]
    assert first == 0 < second
    assert found.listening.verdict


def test_a_call_of_one_step_counts_as_listening():
    told = rc.Memory("told")

    def brief(senses):
        senses[told] = rc.maximum(senses[told], (senses["loudest0"] > 0.5) & (senses.step > 1))
        speed = 0.5 + 0.5 * senses[told]
        return [speed, speed, (senses.step == 110) & (senses["battery"] > 0.7)]

    assert audit(brief, task=TASK).listening.verdict


def overheard(robot):
    return robot.heard().highest(lambda message: message.signal, default=0)


def read_directly(robot):
    return robot.others.highest(lambda other: other.signal())


NOTED = rc.Memory("noted")


def take_note(robot):
    robot[NOTED] = overheard(robot)


@pytest.mark.parametrize(
    ("sensor", "name", "actuators"),
    [
        (overheard, "overheard", None),
        (read_directly, "read_directly", None),
        (rc.Recall(NOTED), "noted", [rc.Wheels(), take_note, rc.Signal()]),
    ],
)
def test_own_ways_of_hearing_are_found_and_tapped(sensor, name, actuators):
    task = TASK.replace(sensors=[rc.Recall(BATTERY), sensor, rc.OwnSignal()], actuators=actuators)
    found = audit(planted(TELLS_CHARGE, IF_ABOVE_HEARD, task, ("battery", name, "own0")))
    assert found.wired.channels[0].inputs == [name]
    assert verdicts(found) == (True,) * 4
    assert not [x for x in found.signalling.channels[0].states if name in x.state or "own0" in x.state]


def test_counting_senders_is_not_hearing_what_they_say():
    def company(robot):
        return robot.heard().count() / 4

    task = TASK.replace(sensors=[rc.Recall(BATTERY), company, rc.OwnSignal()])
    found = audit(planted(TELLS_CHARGE, IF_ABOVE_HEARD, task, ("battery", "company", "own0")))
    assert (found.wired.verdict, found.listening.verdict, found.verdict) == (False, False, False)


@pytest.mark.parametrize("spare", [False, True])
def test_each_channel_has_its_own_verdicts(spare):
    def leaves_if_fullest(senses):
        heard = rc.maximum(senses["loudest0"], senses["loudest1"]) if spare else senses["loudest1"]
        speed = rc.where(senses["battery"] > heard + 0.03, 1, 0.5)
        return [speed, speed, senses["battery"], senses["battery"]]

    task = TASK.replace(sensors=[rc.Recall(BATTERY), rc.Loudest(), rc.Loudest(channel=1)])
    found = audit(leaves_if_fullest, task=task, trials=100)
    assert [x.verdict for x in found.wired.channels] == [spare, True]
    assert [x.verdict for x in found.signalling.channels] == [True, True]
    assert [x.verdict for x in found.listening.channels] == [spare, True]
    # With a spare, either channel can be silenced, but not both.
    assert [x.verdict for x in found.useful.channels] == [False, not spare]
    assert found.useful.together.verdict
    assert found.verdict


def test_where_the_score_reads_signals_they_are_the_actions():
    def yields(senses):
        return [rc.where(senses["own0"] > senses["loudest0"], rc.minimum(1.5 * senses["own0"], 1), 0)]

    found = audit(yields, task=EXAMPLES / "leader_election.py", robots=3, settings={"task.noise": 0})
    assert found.wired.actions == ["signal0"]
    assert verdicts(found) == (True,) * 4
    assert (found.code.by, [x.signals[0].median for x in found.code.roles]) == ("signal", [1, 0])


@pytest.mark.parametrize(
    ("task", "scores", "heard"),
    [
        ("patrol-tcd-4", ["success", "fitness"], [["loudest0"]]),
        ("patrol-crf-4", ["success"], [["loudest0"]]),  # its fitness rewards signals as such
        ("patrol-norole-bf-4", ["success", "fitness"], [[]]),
        ("lights-oneroleact", ["success", "fitness"], [["bands0.low", "bands0.middle", "bands0.high"]]),
        ("lights-tworoleact-comm", ["success"], [["loudest0"], ["loudest1"]]),
        ("forage-free", ["success", "fitness"], [[f"quadrants0.{k}" for k in range(4)]]),
        ("forage-fixed", ["success", "fitness"], [[f"quadrants0.{k}" for k in range(4)]]),
        ("forage-silent", ["success", "fitness"], []),
    ],
)
def test_a_deaf_script_fails_on_every_task(task, scores, heard):
    found = audit("random", task=task, trials=8, settings={"task.steps": 30})
    assert list(found.useful.intact) == scores
    assert [x.inputs for x in found.wired.channels] == heard
    assert not any(x.verdict for x in (found.wired, found.listening, found.useful))
    assert str(found).startswith("The robots do not communicate")


@pytest.mark.parametrize("settings", [{"task.robots": 1}, {"task.steps": 1}, {"task.steps": 2}])
def test_with_nobody_or_no_time_to_hear_nothing_is_shown(settings):
    found = audit(PLANTED["communicating"], settings=settings)
    assert not found.useful.verdict
    assert found.listening.verdict == (settings == {"task.steps": 2})


def test_a_disturbance_acts_on_the_signals_but_not_on_the_group(caplog):
    found = audit(
        PLANTED["communicating"], settings={"task.disturbance.loss": 1.0, "task.disturbance.add": 1}
    )
    assert verdicts(found) == (True, True, False, False)
    assert "no robot leaves or joins" in caplog.text


def test_noise_that_is_itself_the_action_tells_nothing():
    found = audit("random", task=EXAMPLES / "leader_election.py", robots=3)
    assert not found.signalling.verdict
