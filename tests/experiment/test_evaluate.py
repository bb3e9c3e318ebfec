import numpy as np
import pytest
from running import SMALL
from scipy.stats import binomtest

import rolecall as rc
from rolecall.experiment.evaluation import interval


@pytest.fixture(scope="module")
def champion():
    return rc.evolve("patrol-crf-4", generations=5, settings=SMALL, progress=False).champion


@pytest.mark.parametrize(("successes", "trials"), [(80, 100), (0, 100), (100, 100), (1, 3), (1, 1)])
def test_the_interval_is_wilsons(successes, trials):
    expected = binomtest(successes, trials).proportion_ci(method="wilson")
    assert interval((np.arange(trials) < successes).astype(float)) == pytest.approx(expected, abs=1e-6)


def test_the_papers_post_evaluation_is_the_default(champion):
    table = rc.evaluate(champion)
    assert list(table.robots) == list(range(2, 13))
    assert (table.trials == 100).all()
    assert ((table.low <= table.score) & (table.score <= table.high)).all()


def test_a_sizes_result_depends_on_its_seed_alone(champion):
    alone, among = rc.evaluate(champion, robots=4), rc.evaluate(champion, robots=np.array([7, 4]), workers=1)
    assert alone.iloc[0].equals(among.iloc[1])
    assert rc.evaluate(champion, robots=4, seed=1).fitness[0] != alone.fitness[0]


def test_default_sizes_that_do_not_fit_are_left_out_but_those_asked_for_are_refused(champion):
    tight = {"task.clearance": 0.08}
    assert 4 <= rc.evaluate(champion, settings=tight, trials=4).robots.max() < 12
    with pytest.raises(rc.RolecallError, match="12 robots do not fit"):
        rc.evaluate(champion, settings=tight, robots=12)


def test_a_controller_on_the_wrong_sensors_is_refused_by_name(champion):
    with pytest.raises(
        rc.RolecallError, match=r"needs the sensors .*loudest0.*but the task has .*light0 \(8\), own0"
    ):
        rc.evaluate(champion, settings={"task.hearing": False})


def test_a_stored_controller_scores_and_thinks_as_it_did_in_memory(champion, tmp_path):
    champion.save(tmp_path / "c.json")
    assert rc.evaluate(tmp_path / "c.json", robots=4).equals(rc.evaluate(champion, robots=4))
    inputs = np.random.default_rng(0).random((5, 2, 18))
    assert np.array_equal(rc.load(tmp_path / "c.json").brain()(inputs), champion.brain()(inputs))
