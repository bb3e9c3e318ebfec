"""A step on a GPU: which phases a trial's robots can do side by side, and what is compiled in."""

import functools
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np

from rolecall.engine.rows import Ints
from rolecall.engine.trace import Phase

_MOST_PARAMETERS = 400  # passed with a launch, which older drivers hold to 4 kB. Others are read from memory.


class Sharing(Enum):
    NONE = "one thread runs the phase"
    TURNS = "its first loop is over the robots, and threads share out the turns"
    ALONE = "each robot runs all of it as a group of one"


def sharing_of(phase: Phase) -> Sharing:
    """Turns are independent if whatever one of them writes is its own robot's, and no other reads it."""
    tape = phase.tape
    accesses = [
        x
        for x in tape
        if x.operation in ("load", "store")
        and not (x.detail[0] in phase.fields and phase.fields[x.detail[0]].is_temporary)
    ]
    by_number = [x.detail[0] is None for x in accesses]
    if any(by_number):
        return Sharing.ALONE if all(by_number) else Sharing.NONE
    loop = next((place for place, x in enumerate(tape) if x.operation == "loop"), None)
    if loop is None or [tape[place].operation for place in tape[loop].operands] != ["robots"]:
        return Sharing.NONE
    depth = np.cumsum([(x.operation == "loop") - (x.operation == "end_loop") for x in tape])
    stops_early = any(x.operation == "while" and level == 1 for x, level in zip(tape, depth, strict=True))
    written, counter = {x.detail[0] for x in accesses if x.operation == "store"}, loop + 1
    own = all(x.detail[1] and x.operands[0] == counter for x in accesses if x.detail[0] in written)
    return Sharing.TURNS if own and not stops_early else Sharing.NONE


class Part(NamedTuple):
    """A phase within a kernel. The keys are its constants' numbers."""

    phase: Phase
    sharing: Sharing
    first_rows: dict[int, int]
    temporaries: dict[int, int]  # each one's rows
    parameters: dict[int, int]  # each one's place among those passed with the launch


class Plan:
    """All of a block's threads wait for each other after each of the `stages`."""

    def __init__(self, phases: Sequence[Phase]) -> None:
        self.stages: list[list[Part]] = []
        passed, starts = [], np.cumsum([0, *(len(phase.constants) for phase in phases)]).tolist()
        passed += starts[:-1]
        for phase in phases:
            slots = [x.detail for x in phase.tape if x.operation == "parameter"]
            slots += [x.detail[0] for x in phase.tape if x.operation in ("pick", "look_up")]
            slots = slots[: max(_MOST_PARAMETERS - len(passed), 0)]
            part = Part(
                phase,
                sharing_of(phase),
                {slot: int(phase.constants[slot]) for slot in phase.fields},
                {slot: field.size for slot, field in phase.fields.items() if field.is_temporary},
                {slot: len(passed) + k for k, slot in enumerate(slots)},
            )
            passed += phase.constants[slots].tolist()
            if not self.stages or {part.sharing, self.stages[-1][-1].sharing} != {Sharing.NONE}:
                self.stages.append([])
            self.stages[-1].append(part)
        self.parameters = tuple(np.array(passed, np.int32))  # first, where each phase's constants start
        self.constants: Ints = np.concatenate([phase.constants for phase in phases])
        # Plans that differ only in their parameters share their code.
        self.code = repr([[(part.phase.digest, *part[1:]) for part in stage] for stage in self.stages])


@functools.lru_cache(maxsize=256)
def plan_of(phases: tuple[Phase, ...]) -> Plan:
    return Plan(phases)
