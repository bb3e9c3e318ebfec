"""The audit's tests on synthetic data, against SciPy and against their own nominal rates."""

import numpy as np
import pytest
from scipy import stats

from rolecall.analysis.audit.code import settles_at
from rolecall.analysis.audit.evidence import LEVEL, MeanTest
from rolecall.analysis.audit.information import information

REPEATS = 200
TOO_MANY = stats.binom.ppf(0.999, REPEATS, LEVEL)  # 21


def slow(random, trials, samples, drift=0.0):
    """Random walks, which look related to each other within any one trial."""
    walks = random.normal(drift, 1, (trials, samples)).cumsum(axis=1)
    return np.digitize(walks, np.quantile(walks, (0.25, 0.5, 0.75))).astype(np.uint8)


def test_the_mean_test_agrees_with_an_exact_enumeration():
    random = np.random.default_rng(0)
    test = MeanTest(10, random)
    for values in (*random.normal(0.4, 1, (5, 10)), np.array([1.0] * 4 + [0] * 6), np.zeros(10)):
        exact = stats.permutation_test([values], np.mean, permutation_type="samples", alternative="greater")
        assert test(values).p == pytest.approx(exact.pvalue, abs=0.02)


def test_its_interval_is_students_for_normal_values():
    random = np.random.default_rng(0)
    values = random.normal(3, 2, 100)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert MeanTest(100, random)(values, above=1).mean == pytest.approx((values.mean(), *expected), abs=0.03)


@pytest.mark.parametrize("kind", ["successes", "changes at the threshold"])
def test_the_mean_test_keeps_its_level(kind):
    random = np.random.default_rng(0)
    test, shape = MeanTest(50, random), (REPEATS, 50)
    if kind == "successes":
        ps = [test(x).p for x in random.binomial(1, 0.9, shape) - random.binomial(1, 0.9, shape)]
    else:
        ps = [test(x, above=0.01).p for x in random.exponential(0.01, shape)]
    assert 0 < sum(p <= LEVEL for p in ps) <= TOO_MANY


def test_information_is_that_of_the_joint_table():
    random = np.random.default_rng(0)
    signals, states = slow(random, 20, 30), slow(random, 20, 30)
    states[:, ::2] = signals[:, ::2]
    table = stats.contingency.crosstab(signals.ravel(), states.ravel()).count
    entropies = [stats.entropy(x, base=2) for x in (table.sum(0), table.sum(1), table.ravel())]
    found = information(signals, states[..., None], np.full(20, 30), 199, random)
    assert found.bits[0].value + found.chance[0] == pytest.approx(entropies[0] + entropies[1] - entropies[2])
    assert found.p == 1 / 200
    assert 0 < found.bits[0].low < found.bits[0].value < found.bits[0].high


@pytest.mark.parametrize(("drift", "ragged"), [(0, False), (0.5, False), (0.5, True)])
def test_unrelated_signals_are_related_in_about_one_repeat_of_twenty(drift, ragged):
    """With five states to choose from, a shared drift, and trials whose length depends on their states."""
    random, alarms, naive = np.random.default_rng(0), 0, 0
    for _ in range(REPEATS):
        signals = slow(random, 20, 40, drift)
        states = np.stack([slow(random, 20, 40, drift) for _ in range(5)], axis=-1)
        lengths = 5 + (states[..., 0] < 3).sum(axis=1) if ragged else np.full(20, 40)
        alarms += information(signals, states, lengths, 99, random).p <= LEVEL
        table = np.bincount(4 * signals.ravel() + states[..., 0].ravel(), minlength=16).reshape(4, 4)
        naive += np.square(table - 50).sum() / 50 > stats.chi2.isf(LEVEL, 9)
    assert 0 < alarms <= TOO_MANY
    assert naive > 0.9 * REPEATS  # a test that takes steps as independent is fooled by these data


def test_a_few_short_trials_do_not_cut_the_others_short():
    signals = slow(np.random.default_rng(0), 40, 40)
    signals[:, :5] = 0
    found = information(
        signals, signals[..., None], np.array([5] * 3 + [40] * 37), 99, np.random.default_rng(0)
    )
    assert found.bits[0].value > 1


@pytest.mark.parametrize(
    ("pattern", "step"),
    [
        ("1" * 40, 1),
        ("0" * 9 + "1" * 31, 10),
        ("0100" + "1" * 30 + "001111", 5),
        ("0" * 38 + "11", None),
        ("10" * 20, None),
    ],
)
def test_settling_forgives_slips_but_needs_to_last(pattern, step):
    assert settles_at(np.array([x == "1" for x in pattern])) == step
