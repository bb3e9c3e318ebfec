"""The phase that updates every robot's network, from the wiring that `union` lays out."""

import functools
from collections.abc import Callable, Sequence

from rolecall.engine.bits import at_most_in_size
from rolecall.engine.control import Index, group_size, index, raw_index, repeat, when
from rolecall.engine.lanes import Lanes
from rolecall.engine.layout import ANY_ROW, Kind
from rolecall.engine.maths import TANH_LIMIT, TANH_SCALE, confine, fma, tanh_of_scaled
from rolecall.engine.memory import load, store
from rolecall.engine.packed import Activation
from rolecall.engine.stream import (
    ACTIVATION,
    COPY_COUNT,
    FIRST_COPY,
    FIRST_NODE,
    LINKS,
    NODE_COUNT,
    NODE_HEADER,
    ROW,
)
from rolecall.engine.target import current

_BLOCK = 6  # robots that update side by side, sharing each weight and hiding each other's latency
# Lanes multiply each other's nodes by zero weights, so no node may be infinite or NaN.
_LARGEST = 1e30

_OTHERS: dict[Activation, Callable[[Lanes], Lanes]] = {
    Activation.IDENTITY: lambda z: confine(z, -_LARGEST, _LARGEST),
    Activation.RELU: lambda z: confine(z, 0.0, _LARGEST),
}


def _wiring(entry: Index | int) -> Index:
    return Index(current().apply("wiring", Kind.INDEX, raw_index(entry)))


def _weight(entry: Index) -> Lanes:
    return Lanes(Kind.FLOAT, current().apply("weight", Kind.FLOAT, entry.raw))


def _activate_in_place(robot: Index, row: Index, activation: Index) -> None:
    def activate(function: Callable[[Lanes], Lanes]) -> None:
        store(ANY_ROW, function(load(ANY_ROW, robot, row)), robot, row)

    for kind, function in _OTHERS.items():
        when(activation.equals(kind), functools.partial(activate, function))


def _update_node(robots: list[Index], entry: Index) -> Index:
    links, row, activation = (_wiring(entry + k) for k in (LINKS, ROW, ACTIVATION))
    first_link = entry + NODE_HEADER

    def add_link(link: Index, *sums: Lanes) -> list[Lanes]:
        source, weight = _wiring(first_link + link), _weight(first_link + link)
        return [fma(load(ANY_ROW, robot, source), weight, x) for robot, x in zip(robots, sums, strict=True)]

    def keep(values: Sequence[Lanes]) -> None:
        for robot, value in zip(robots, values, strict=True):
            store(ANY_ROW, value, robot, row)

    def sigmoid() -> None:
        values = tanh_of_scaled([at_most_in_size(z, TANH_LIMIT * TANH_SCALE) for z in sums])
        keep(
            repeat(
                activation.equals(Activation.LOGISTIC), lambda _, *x: [fma(y, 0.5, 0.5) for y in x], *values
            )
        )

    def other() -> None:
        keep(sums)
        repeat(len(robots), lambda k: _activate_in_place(robots[0] + k, row, activation))

    sums = repeat(links, add_link, *[_weight(entry)] * len(robots))
    when(activation <= Activation.LOGISTIC, sigmoid)
    when(index(Activation.LOGISTIC) < activation, other)
    return first_link + links


def _update(first: Index, count: int) -> None:
    robots = [first + k for k in range(count)]
    repeat(_wiring(NODE_COUNT), lambda _, entry: [_update_node(robots, entry)], index(FIRST_NODE))


def _remember(copy: Index) -> None:
    source, row = (_wiring(_wiring(FIRST_COPY) + 2 * copy + k) for k in range(2))
    repeat(group_size(), lambda robot: store(ANY_ROW, load(ANY_ROW, robot, source), robot, row))


def think() -> None:
    repeat(_wiring(COPY_COUNT), _remember)
    robots = group_size()
    blocks = (robots + (_BLOCK - 1)) // _BLOCK

    def update_block(block: Index, first: Index) -> list[Index]:
        size = (robots - first) // (blocks - block)
        for count in range(1, _BLOCK + 1):
            when(size.equals(count), functools.partial(_update, first, count))
        return [first + size]

    repeat(blocks, update_block, index(0))
