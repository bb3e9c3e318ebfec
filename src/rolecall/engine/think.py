"""The phase that updates every robot's network, from the wiring that `union` lays out."""

import functools
from collections.abc import Sequence

from rolecall.engine.activations import ACTIVATIONS, RARE, squash, to_logistic
from rolecall.engine.control import Index, group_size, index, narrow_registers, raw_index, repeat, when
from rolecall.engine.lanes import Lanes
from rolecall.engine.layout import ANY_ROW, Kind
from rolecall.engine.maths import fma
from rolecall.engine.memory import load, store
from rolecall.engine.packed import Activation
from rolecall.engine.stream import (
    ACTIVATION,
    COPY_COUNT,
    FIRST_COPY,
    FIRST_RUN,
    LINKS,
    NODE_COUNT,
    NODE_HEADER,
    RARE_NODE,
    ROW,
    RUN_COUNT,
    RUN_HEADER,
)
from rolecall.engine.target import current

_BLOCK = 6  # robots that update side by side, sharing each weight and hiding each other's latency
_tanh, _identity, _relu = (ACTIVATIONS[x] for x in (Activation.TANH, Activation.IDENTITY, Activation.RELU))


def _wiring(entry: Index | int) -> Index:
    return Index(current().apply("wiring", Kind.INDEX, raw_index(entry)))


def _weight(entry: Index) -> Lanes:
    return Lanes(Kind.FLOAT, current().apply("weight", Kind.FLOAT, entry.raw))


def _update_node(robots: list[Index], _: Index, entry: Index) -> list[Index]:
    """A node with a rare activation is left holding its sum."""
    links, row, activation = (_wiring(entry + k) for k in (LINKS, ROW, ACTIVATION))
    first_link = entry + NODE_HEADER

    def add_link(link: Index, *sums: Lanes) -> list[Lanes]:
        source, weight = _wiring(first_link + link), _weight(first_link + link)
        return [fma(load(ANY_ROW, robot, source), weight, x) for robot, x in zip(robots, sums, strict=True)]

    def keep(values: Sequence[Lanes]) -> None:
        for robot, value in zip(robots, values, strict=True):
            store(ANY_ROW, value, robot, row)

    def sigmoid() -> None:
        logistic, narrow = activation.equals(Activation.LOGISTIC), narrow_registers()
        # In step, a block's sums would spill out of narrow registers. Only one of these two is compiled.
        values = repeat(narrow, lambda _, *x: [_tanh(z) for z in x], *sums)
        values = repeat(narrow.equals(0), lambda _, *x: squash(x), *values)
        keep(repeat(logistic, lambda _, *x: [to_logistic(y) for y in x], *values))

    def other() -> None:
        keep(sums)
        when(activation.equals(Activation.IDENTITY), lambda: keep([_identity(z) for z in sums]))
        when(activation.equals(Activation.RELU), lambda: keep([_relu(z) for z in sums]))

    sums = repeat(links, add_link, *[_weight(entry)] * len(robots))
    when(activation <= Activation.LOGISTIC, sigmoid)
    when(index(Activation.LOGISTIC) < activation, other)
    return [first_link + links]


def _activate_rare(first: Index, size: Index, entry: Index) -> None:
    row, activation = _wiring(entry + ROW), _wiring(entry + ACTIVATION)

    def activate(kind: Activation, k: Index) -> None:
        store(ANY_ROW, ACTIVATIONS[kind](load(ANY_ROW, first + k, row)), first + k, row)

    for kind in RARE:
        repeat(size * activation.equals(kind), functools.partial(activate, kind))


def _update_run(first: Index, size: Index, _: Index, run: Index) -> list[Index]:
    """The loop over nodes is compiled for each size of block, and the rare activations stay out of it."""
    nodes, rare, entry = _wiring(run + NODE_COUNT), _wiring(run + RARE_NODE), run + RUN_HEADER
    for count in range(1, _BLOCK + 1):
        update = functools.partial(_update_node, [first + k for k in range(count)])
        (entry,) = repeat(nodes * size.equals(count), update, entry)
    when(index(0) < rare, lambda: _activate_rare(first, size, rare))
    return [entry]


def _remember(copy: Index) -> None:
    source, row = (_wiring(_wiring(FIRST_COPY) + 2 * copy + k) for k in range(2))
    repeat(group_size(), lambda robot: store(ANY_ROW, load(ANY_ROW, robot, source), robot, row))


def think() -> None:
    repeat(_wiring(COPY_COUNT), _remember)
    robots = group_size()
    blocks = (robots + (_BLOCK - 1)) // _BLOCK

    def update_block(block: Index, first: Index) -> list[Index]:
        size = (robots - first) // (blocks - block)
        repeat(_wiring(RUN_COUNT), functools.partial(_update_run, first, size), index(FIRST_RUN))
        return [first + size]

    repeat(blocks, update_block, index(0))
