"""Functions of lane values.

All are built from operations that IEEE 754 rounds exactly, so every target gives the same bits. The
transcendental ones are good to about 1e-6.
"""

import functools
import math
import operator
from collections.abc import Sequence

import numpy as np

from rolecall.engine.bits import flip_sign
from rolecall.engine.lanes import (
    NUMPY_FUNCTIONS,
    Lanes,
    Value,
    alike,
    apply,
    as_bits,
    floats,
    floor,
    from_bits,
    mask,
    to_int,
    where,
)
from rolecall.engine.layout import Kind

# Minimax fits, lowest power first, in the square of the argument.
_SIN = (1.0, -0.166666571, 0.00833301727, -0.000198066138, 2.60005154e-06)  # to pi / 2
_ATAN = (
    1.0,
    -0.33331659,
    0.199627027,
    -0.139765741,
    0.0979421055,
    -0.0577732221,
    0.0230398566,
    -0.00435532243,
)
_TANH_TOP = (1.0, 0.129249484, 0.00295025169, 1.14204196e-05)
_TANH_BOTTOM = (1.0, 0.462581778, 0.0238123868, 0.000238561674, 2.45674227e-07)
TANH_LIMIT = 8.0  # of that fit
# In this unit both of its polynomials can lead with a 1, which saves two multiplications.
TANH_SCALE = _TANH_BOTTOM[-1] / _TANH_TOP[-1]


def fma(a: Value, b: Value, c: Value) -> Lanes:
    """a * b + c, rounded once."""
    return apply("fma", Kind.FLOAT, floats(a), floats(b), floats(c))


def minimum(a: Value, b: Value) -> Lanes:
    """The smaller of two values; `b` if either is NaN."""
    a, b = alike(a, b, at_least=Kind.INT)
    return where(a < b, a, b)


def maximum(a: Value, b: Value) -> Lanes:
    """The larger of two values; `b` if either is NaN."""
    a, b = alike(a, b, at_least=Kind.INT)
    return where(a > b, a, b)


def clip(value: Value, low: Value, high: Value) -> Lanes:
    """The value, held between two bounds. NaN stays NaN."""
    return minimum(high, maximum(low, value))


def confine(value: Value, low: Value, high: Value) -> Lanes:
    """As `clip`, but NaN gives `low`."""
    return minimum(maximum(value, low), high)


def sqrt(value: Value) -> Lanes:
    """The square root."""
    return apply("sqrt", Kind.FLOAT, floats(value))


def dot(ax: Value, ay: Value, bx: Value, by: Value) -> Lanes:
    return fma(ax, bx, floats(ay) * by)


def cross(ax: Value, ay: Value, bx: Value, by: Value) -> Lanes:
    return fma(ax, by, -(floats(ay) * bx))


def hypot(x: Value, y: Value) -> Lanes:
    """The length of a vector."""
    return sqrt(dot(x, y, x, y))


def polynomial(x: Lanes, coefficients: Sequence[float]) -> Lanes:
    """Horner's rule, with the lowest power first."""
    *lower, highest = coefficients
    return functools.reduce(lambda total, term: fma(total, x, term), reversed(lower), floats(highest))


def _minus_multiple(x: Lanes, count: Lanes, unit: float) -> Lanes:
    """x - count * unit, with the unit split in two floats so that little is lost."""
    head = float(np.float32(unit))
    return fma(count, head - unit, fma(count, -head, x))


def exp(value: Value) -> Lanes:
    """e to a power. Below -87 it is 0, and above 88 infinite."""
    x = clip(floats(value), -87.0, 88.0)
    octaves = floor(fma(x, 1 / math.log(2), 0.5))
    rest = polynomial(_minus_multiple(x, octaves, math.log(2)), [1 / math.factorial(k) for k in range(7)])
    result = rest * from_bits((to_int(octaves) + 127) << 23)
    return where(value < x, 0.0, where(value > x, math.inf, result))


def log(value: Value) -> Lanes:
    """The natural logarithm."""
    x = floats(value)
    subnormal = x < 2.0**-126
    root_half = 0x3F3504F3  # centres the mantissa on 1
    bits = as_bits(where(subnormal, x * 2.0**24, x)) + (0x3F800000 - root_half)
    octaves = (bits >> 23) - where(subnormal, 127 + 24, 127)
    mantissa = from_bits((bits & 0x7FFFFF) + root_half)
    ratio = (mantissa - 1) / (mantissa + 1)
    result = fma(octaves, math.log(2), ratio * polynomial(ratio * ratio, [2 / k for k in (1, 3, 5, 7, 9)]))
    return where(x > 0, where(x < math.inf, result, x), where(x == 0, -math.inf, math.nan))


def _sine(x: Lanes, half_turns: Lanes, negate_if_odd: Lanes) -> Lanes:
    rest = _minus_multiple(x, half_turns, math.pi)
    return from_bits(as_bits(rest * polynomial(rest * rest, _SIN)) ^ (to_int(negate_if_odd) << 31))


def sin(angle: Value) -> Lanes:
    """The sine of an angle in radians."""
    half_turns = floor(fma(angle, 1 / math.pi, 0.5))
    return _sine(floats(angle), half_turns, half_turns)


def cos(angle: Value) -> Lanes:
    """The cosine of an angle in radians."""
    half_turns = floor(floats(angle) * (1 / math.pi))
    return _sine(floats(angle), half_turns + 0.5, half_turns + 1)


def atan2(y: Value, x: Value) -> Lanes:
    """The angle of the vector (x, y), from -pi to pi."""
    y, x = floats(y), floats(x)
    steep = abs(y) > abs(x)
    small, large = where(steep, abs(x), abs(y)), where(steep, abs(y), abs(x))
    ratio = where(large == 0, small, small / large)
    angle = ratio * polynomial(ratio * ratio, _ATAN)
    angle = where(steep, math.pi / 2 - angle, angle)
    return flip_sign(where(x < 0, math.pi - angle, angle), y)


def tanh_of_scaled(xs: Sequence[Lanes]) -> list[Lanes]:
    """tanh(x / TANH_SCALE) of each, within the limit. They go in step, to hide each other's latency."""
    squares = [x * x for x in xs]
    top, bottom = (
        [c / fit[-1] * TANH_SCALE ** (2 * (len(fit) - 1 - k)) for k, c in enumerate(fit)]
        for fit in (_TANH_TOP, _TANH_BOTTOM)
    )
    bottoms = [square + bottom[3] for square in squares]
    tops = [square + top[2] for square in squares]
    for k in (2, 1):
        bottoms = [fma(x, square, bottom[k]) for x, square in zip(bottoms, squares, strict=True)]
        tops = [fma(x, square, top[k - 1]) for x, square in zip(tops, squares, strict=True)]
    bottoms = [fma(x, square, bottom[0]) for x, square in zip(bottoms, squares, strict=True)]
    tops = [x * y for x, y in zip(xs, tops, strict=True)]
    return [x / y for x, y in zip(tops, bottoms, strict=True)]


def tanh(value: Value) -> Lanes:
    """The hyperbolic tangent."""
    return tanh_of_scaled([clip(floats(value), -TANH_LIMIT, TANH_LIMIT) * TANH_SCALE])[0]


def power(base: Value, exponent: Value) -> Lanes:
    if isinstance(exponent, Lanes) or (exponent != 0.5 and not float(exponent).is_integer()):
        base, exponent = floats(base), floats(exponent)
        size = exp(log(where(exponent == floor(exponent), abs(base), base)) * exponent)
        return where(exponent == 0, 1.0, where((base < 0) & (exponent % 2 == 1), -size, size))
    if exponent == 0.5:
        return sqrt(base)
    if exponent <= 1:
        return 1 / power(base, -exponent) if exponent < 0 else floats(base if exponent else 1.0)
    half = power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


NUMPY_FUNCTIONS |= {
    np.absolute: abs,
    np.arctan2: atan2,
    np.clip: clip,
    np.cos: cos,
    np.exp: exp,
    np.floor: floor,
    np.hypot: hypot,
    np.log: log,
    np.logical_and: lambda a, b: mask(a) & mask(b),
    np.logical_not: lambda a: ~mask(a),
    np.logical_or: lambda a, b: mask(a) | mask(b),
    np.maximum: maximum,
    np.minimum: minimum,
    np.negative: operator.neg,
    np.power: power,
    np.sin: sin,
    np.sqrt: sqrt,
    np.square: lambda a: a * a,
    np.tanh: tanh,
    np.where: where,
}
