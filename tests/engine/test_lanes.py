"""Operators on lane values do what Python's do. `compute` also holds both back ends to the same bits."""

import itertools
import math
import operator

import numpy as np
import pytest
from staging import assert_close, compute

import rolecall.world as rc
from rolecall.errors import RolecallError

SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.1, -2.5, 3.0, 1e-40, 3e38, math.inf, -math.inf, math.nan]
A, B = np.float32(list(itertools.product(SPECIAL, repeat=2))).T
M, N = np.array(list(itertools.product([-1000, -7, -1, 0, 1, 6, 7, 999_999], [-7, -2, 1, 3, 7, 1000]))).T
ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.truediv]
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]

equal = np.testing.assert_array_equal


@pytest.mark.parametrize("operation", ARITHMETIC + COMPARISONS)
def test_floats_follow_ieee_754(operation):
    with np.errstate(all="ignore"):
        equal(compute(operation, A, B), operation(A, B))


@pytest.mark.parametrize(
    "operation",
    [
        *ARITHMETIC[:3],
        operator.floordiv,
        operator.mod,
        operator.and_,
        operator.or_,
        operator.xor,
        operator.lt,
    ],
)
def test_integers_follow_python(operation):
    found = compute(operation, M, N)
    assert found.dtype == np.int32
    equal(found, operation(M, N))


def test_integers_wrap_and_shift_as_32_bits():
    equal(compute(lambda n: n + 1, 2**31 - 1), [-(2**31)])
    equal(compute(lambda n: 1 << n, [0, 5, 31]), [1, 32, -(2**31)])
    equal(compute(lambda n: n >> 4, [256, -1]), [16, 2**28 - 1])
    equal(compute(lambda n: (n ^ -1) + abs(n) * -n, M[:30]), ~M[:30] + abs(M[:30]) * -M[:30])


@pytest.mark.parametrize("operation", [operator.floordiv, operator.mod])
def test_large_integers_divide_exactly(operation):
    large = np.array([2**24 + 1, 123_456_789, 2**31 - 1, -(2**31) + 1])
    equal(compute(operation, large, 2), operation(large, 2))


def test_floor_division_and_remainder_of_floats_take_the_divisors_sign():
    a, b = np.array(list(itertools.product([-7.5, -0.25, 0.0, 2.0, 9.75], [-2.0, 0.5, 3.0]))).T
    equal(compute(operator.floordiv, a, b), a // b)
    equal(compute(operator.mod, a, b), a % b)


def test_a_remainder_is_never_negative_for_a_positive_divisor():
    just_below_multiples = np.nextafter(np.float32(0.1) * np.arange(1, 200, dtype=np.float32), 0)
    assert compute(lambda x: x % 0.1, just_below_multiples).min() >= 0


@pytest.mark.parametrize("exponent", [0, 1, 2, 3, 7, -1, -2, 2.0])
def test_whole_powers_take_any_base(exponent):
    x = np.array([-2.5, -1.0, 0.125, 3.0])
    np.testing.assert_allclose(compute(lambda x: x**exponent, x), x**exponent, rtol=1e-6)


@pytest.mark.parametrize("power", [lambda x: x**0.5, lambda x: x**1.7, lambda x: 2**x, lambda x: x**x])
def test_other_powers_take_a_base_from_0_up(power):
    x = np.array([0.0, 0.125, 1.0, 2.5, 4.0])
    np.testing.assert_allclose(compute(power, x), power(x), rtol=2e-6)


def test_a_negative_base_takes_a_whole_lane_exponent():
    assert_close(compute(lambda n: (-1) ** n, [0, 1, 2, 3]), [1, -1, 1, -1])


@pytest.mark.parametrize(
    "formula",
    [
        lambda x: (x > 0) * 2.5,
        lambda x: (x > 0) * x,
        lambda x: 1 - (x > 0),
        lambda x: (x > 0) / 4,
        lambda x: (x > 0) & (x < 2) | (x == -3),
        lambda x: ~(x > 0) ^ (x != 1),
        lambda x: -x + abs(x) * +x,
        lambda x: 7 / (x + 10) - 7 // (x + 10) + 7 % (x + 10),
        lambda x: np.float64(2) * x - np.float32(1) + np.int64(3),
        lambda x: np.float64(1) < x,
        lambda x: np.where(x, np.maximum(x, -1), np.minimum(x + 5, 2)),
        lambda x: np.clip(x, -1, 2) + np.floor(x) + np.square(x) + np.negative(x),
        lambda x: np.logical_or(np.logical_and(x, x > -1), np.logical_not(x + 3)),
        lambda x: np.sin(x) + np.cos(x) * np.tanh(x) + np.arctan2(x, 2) + np.hypot(x, 1),
        lambda x: np.exp(-np.abs(x)) + np.log(x + 4) + np.sqrt(x + 3) + np.power(x, 2) / 10,
    ],
)
def test_a_formula_gives_on_lanes_what_it_gives_on_arrays(formula):
    x = np.array([-3.0, -0.5, 0.0, 1.0, 1.75, 2.5])
    assert_close(compute(formula, x), formula(x), 2e-6)


def test_conditions_add_up_as_in_python():
    equal(compute(lambda x: (x > 0) + (x > 1), [0.0, 1.0, 2.0]), [0, 1, 2])


def test_rounding():
    x = np.array([-2.5, -1.0, 0.75, 1e10, -1e10, math.nan])
    equal(compute(math.floor, x), np.floor(x))
    equal(compute(math.ceil, x), np.ceil(x))
    equal(compute(rc.to_int, x), [-2, -1, 0, 2**31 - 128, -(2**31), -(2**31)])


def test_what_becomes_of_nan():
    equal(compute(lambda x: rc.clip(x, 0, 1), [math.nan, -1.0, 2.0]), [math.nan, 0, 1])
    equal(compute(rc.minimum, [math.nan, 1.0], [1.0, math.nan]), [1, math.nan])
    equal(compute(rc.maximum, [math.nan, 1.0], [1.0, math.nan]), [1, math.nan])
    equal(compute(lambda x: rc.where(x > 0, rc.sqrt(x), 0), [4.0, -4.0]), [2, 0])


@pytest.mark.parametrize(
    ("mistake", "mend"),
    [
        (lambda x: x if x > 0 else -x, "rolecall.where"),
        (lambda x: max(x, 0), "rolecall.maximum"),
        (math.sqrt, "rolecall.sqrt"),
        (lambda x: [1, 2][x], "rolecall.lookup"),
        (lambda x: x > 0 & x < 1, "bracket"),
        (np.arcsin, "numpy.arcsin does not work"),
    ],
)
def test_what_cannot_work_on_lanes_is_refused_with_its_mend(mistake, mend):
    with pytest.raises(RolecallError, match=mend):
        compute(mistake, 1.0)


def test_lookup_gives_each_lane_its_own_item():
    index = np.arange(40) % 3
    equal(compute(lambda k: rc.lookup([5, 6.5, 7], k), index), np.array([5, 6.5, 7])[index])
    equal(compute(lambda k: rc.lookup([5, 6.5, 7], k), [0.9, 2.5]), [5, 7])


@pytest.mark.parametrize("index", [-1, 3, 2**31 - 1, -0.5, 3.0, math.inf, math.nan])
def test_lookup_out_of_range_raises_and_names_the_line(index):
    with pytest.raises(RolecallError, match=r"test_lanes\.py, line \d+.*outside 0 to 2"):
        compute(lambda k: rc.lookup([5, 6, 7], k), [0] * 20 + [index])
