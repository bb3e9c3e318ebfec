"""Floats compared by their bits.

The bits of a float rise with its size, and as an unsigned integer every negative float comes after every
positive one. Integer comparisons therefore order distances, drop those of the wrong sign and drop NaN, all
in one operation, of which processors also run more at a time than of float comparisons.
"""

from rolecall.engine.lanes import Lanes, Value, apply, as_bits, floats, from_bits, where
from rolecall.engine.layout import Kind

SIGN_BIT = 0x80000000


def _bits(value: Value) -> Lanes:
    return as_bits(floats(value))


def _below(first: Lanes, second: Lanes) -> Lanes:
    return apply("less_unsigned", Kind.MASK, first, second)


def flip_sign(value: Lanes, by: Lanes) -> Lanes:
    """The value, negated where `by` is negative."""
    return from_bits(as_bits(value) ^ (as_bits(by) & SIGN_BIT))


def sign_bits(value: Lanes) -> Lanes:
    """All ones where the value is negative, else all zeros."""
    return where(as_bits(value) < 0, -1, 0)


def from_zero_to(value: Lanes, top: Lanes) -> Lanes:
    """Whether 0 <= value <= top, for a positive top."""
    return ~_below(as_bits(top), as_bits(value))


def nearer(value: Value, best: Value, *, negative: bool = False) -> Lanes:
    """The value if it has the sign of `best` and is closer to 0; else `best`."""
    new, old = _bits(value), _bits(best)
    return from_bits(where(new < old if negative else _below(new, old), new, old))


def farther(value: Value, best: Value, *, negative: bool = False) -> Lanes:
    """The value if it has the sign of `best` and is farther from 0; else `best`. It must not be NaN."""
    new, old = _bits(value), _bits(best)
    return from_bits(where(_below(old, new) if negative else new > old, new, old))


def at_most(value: Value, top: Value) -> Lanes:
    """The minimum, for a positive top and a value that is not NaN."""
    return nearer(value, top, negative=True)


def at_most_in_size(value: Lanes, size: float) -> Lanes:
    """The value held between -size and size. NaN gives either bound."""
    return nearer(at_most(value, size), -size)
