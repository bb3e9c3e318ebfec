"""Trials advance in rounds, between which the living ones are packed together again."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from rolecall.engine.layout import Status
from rolecall.engine.rows import Ints

_LONGEST = 2000  # steps; Ctrl-C waits for a round
_FIRST_HAZARD = 0.005  # share of the trials that end in a step, until it has been seen


def rounds(status: Ints, steps: int, overhead: Callable[[int], float]) -> Iterator[tuple[Ints, int]]:
    """Each round's living trials and its length. The caller runs it, and updates `status` in place.

    `overhead(trials)` is what starting a round costs, in steps.
    """
    living, hazard = np.flatnonzero(status == Status.RUNNING).astype(np.int32), _FIRST_HAZARD
    while steps > 0 and len(living):
        # Lanes idle for length * hazard / 2 of a round, and starting it takes overhead / length.
        length = min(round(math.sqrt(2 * overhead(len(living)) / hazard)), _LONGEST)
        length = length if steps > 1.5 * length else steps
        yield living, length
        before, living = len(living), living[status[living] == Status.RUNNING]
        steps, hazard = steps - length, (before - len(living) + 0.1) / (before * length)
