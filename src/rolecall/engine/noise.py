"""Random numbers from a counter: each depends only on the trial's key, the step, the robot and the use."""

import zlib

from rolecall.engine.control import Position, index
from rolecall.engine.lanes import Lanes, int_parameter, parameter
from rolecall.engine.layout import Field, Kind
from rolecall.engine.maths import fma
from rolecall.engine.memory import load, store

KEY = Field("key", size=2, kind=Kind.INT, per_robot=False)
_NOW = Field("key of this step", kind=Kind.INT, per_robot=False)
_GOLDEN = 0x9E3779B9
# One hash yields several numbers, as successive states of a congruential generator with this multiplier.
_MULTIPLIER = 0x915F77F5
_NUMBERS_PER_HASH = 8


def _mix(bits: Lanes) -> Lanes:
    """A bijection in which each input bit flips each output bit half the time."""
    bits = (bits ^ (bits >> 16)) * 0x21F0AAAD
    bits = (bits ^ (bits >> 15)) * 0x735A2D97
    return bits ^ (bits >> 15)


def set_counter(step: Lanes) -> None:
    """Move on to the random numbers of this step."""
    store(_NOW, _mix(_mix(load(KEY, row=0) + step * _GOLDEN) ^ load(KEY, row=1)))


def random_bits(use: str, count: int, *counters: Position) -> list[Lanes]:
    """Independent random integers. `counters` tell apart the robots, pairs or attempts within a use."""
    bits = load(_NOW) + int_parameter(zlib.crc32(use.encode()))
    for counter in counters or (0,):
        bits = _mix(bits + (index(counter) * _GOLDEN).in_lanes())
    numbers = []
    for k in range(count):
        if k and k % _NUMBERS_PER_HASH == 0:
            bits = _mix(bits + _GOLDEN)
        numbers.append(bits * pow(_MULTIPLIER, k % _NUMBERS_PER_HASH, 2**32))
    return numbers


def uniform(bits: Lanes, low: float, high: float) -> Lanes:
    return fma(bits, parameter((high - low) / 2**32), parameter((low + high) / 2))


def draw(use: str, span: tuple[float, float], *counters: Position) -> Lanes:
    """One uniform number."""
    return uniform(random_bits(use, 1, *counters)[0], *span)
