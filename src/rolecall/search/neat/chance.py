"""Random numbers from SplitMix64, whose whole state is one word.

They use only exact arithmetic, so a seed gives the same numbers on every platform and NumPy version.
"""

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.cache import compiled, helper

Stream = NDArray[np.uint64]


def new_stream(seed: int) -> Stream:
    """A stream that is unrelated to those of nearby seeds."""
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)


@helper
def uniform(stream: Stream) -> float:
    """A number in [0, 1)."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return float(bits >> np.uint64(11)) * 2.0**-53


@helper
def below(stream: Stream, count: int) -> int:
    """A whole number in [0, count)."""
    return int(uniform(stream) * count)


@helper
def noise(stream: Stream, gaussian: bool) -> float:
    """Uniform within ±1, or else near normal with variance 1: the sum of twelve uniform numbers."""
    if not gaussian:
        return 2 * uniform(stream) - 1
    total = -6.0
    for _ in range(12):
        total += uniform(stream)
    return total


def uniforms(stream: Stream, rows: int, columns: int) -> NDArray[np.float64]:
    """A table of numbers in [0, 1)."""
    numbers = np.empty(rows * columns)
    _fill(stream, numbers)
    return numbers.reshape(rows, columns)


@compiled
def _fill(stream: Stream, numbers: NDArray[np.float64]) -> None:
    for index in range(len(numbers)):
        numbers[index] = uniform(stream)
