"""The engine's own exp, log, sin, cos, atan2 and tanh, against float64."""

import math

import numpy as np
import pytest
from staging import assert_close, compute

import rolecall.world as rc
from rolecall.engine.maths import fma

INF, NAN = math.inf, math.nan


def between(low, high, spacing=np.linspace):
    """Numbers that float32 holds exactly."""
    return spacing(low, high, 20_001).astype(np.float32).astype(float)


@pytest.mark.parametrize("name", ["sin", "cos"])
@pytest.mark.parametrize("reach", [4, 10_000])
def test_sine_and_cosine(name, reach):
    x = between(-reach, reach)
    assert_close(compute(getattr(rc, name), x), getattr(np, name)(x))


def test_tanh():
    x = between(-12, 12)
    assert_close(compute(rc.tanh, x), np.tanh(x))


def test_exp():
    x = between(-87, 88)
    np.testing.assert_allclose(compute(rc.exp, x), np.exp(x), rtol=1e-6)


@pytest.mark.parametrize("x", [between(0.5, 2), between(1e-44, 3e38, np.geomspace)], ids=["near 1", "all"])
def test_log(x):
    np.testing.assert_allclose(compute(rc.log, x), np.log(x), rtol=1e-6)


@pytest.mark.parametrize("length", [1e-20, 1, 1e20])
def test_atan2(length):
    angles = between(-3.14159, 3.14159)
    y, x = np.float32([length * np.sin(angles), length * np.cos(angles)]).astype(float)
    assert_close(compute(rc.atan2, y, x), np.arctan2(y, x))


@pytest.mark.parametrize(
    ("function", "arguments", "expected"),
    [
        (rc.exp, [[0, -100, 100, -INF, INF, NAN]], [1, 0, INF, 0, INF, NAN]),
        (rc.log, [[1, 0, -0.0, -1, INF, NAN]], [0, -INF, -INF, NAN, INF, NAN]),
        (rc.sqrt, [[0, 4, -1, INF, NAN]], [0, 2, NAN, INF, NAN]),
        (rc.sin, [[0, INF, NAN]], [0, NAN, NAN]),
        (rc.cos, [[0, -INF, NAN]], [1, NAN, NAN]),
        (rc.tanh, [[0, INF, -INF, NAN]], [0, 1, -1, NAN]),
        (
            rc.atan2,
            [[0, 0, 1, -INF, NAN, 1], [0, -1, 0, 1, 1, NAN]],
            [0, np.pi, np.pi / 2, -np.pi / 2, NAN, NAN],
        ),
    ],
)
def test_special_values(function, arguments, expected):
    assert_close(compute(function, *np.array(arguments, float)), expected)


def test_fma_rounds_once():
    a, b = np.random.default_rng(0).standard_normal((2, 1000), np.float32)
    lost = a.astype(float) * b - a * b
    assert lost.any()
    np.testing.assert_array_equal(compute(fma, a, b, -(a * b)), lost)
    assert not compute(lambda a, b, c: a * b + c, a, b, -(a * b)).any()


def test_fma_does_not_round_twice_by_way_of_float64():
    """The exact result lies just below a tie in float32, which float64 would round up to."""
    a, b, c = 1 + 2.0**-23, 2.0**-24 * (1 - 2.0**-23), 1 + 2.0**-23
    assert compute(fma, a, b, c).item() == c
