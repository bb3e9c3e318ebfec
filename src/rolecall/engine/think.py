"""The phase that updates every robot's network, from the wiring that `union` lays out."""

import functools
from collections.abc import Callable

from rolecall.engine.control import Index, group_size, index, raw_index, repeat, when
from rolecall.engine.lanes import Lanes, floats
from rolecall.engine.layout import ANY_ROW, Kind
from rolecall.engine.maths import confine, fma, tanh_within_8
from rolecall.engine.memory import load, store
from rolecall.engine.packed import COPY_COUNT, FIRST_NODE, NODE_COUNT, NODE_HEADER, Activation
from rolecall.engine.target import current

# Lanes multiply each other's nodes by zero weights, so no node may be infinite or NaN.
_LARGEST = 1e30

ACTIVATIONS: dict[Activation, Callable[[Lanes], Lanes]] = {
    Activation.TANH: lambda z: tanh_within_8(confine(z, -8.0, 8.0)),
    Activation.LOGISTIC: lambda z: fma(tanh_within_8(confine(z * 0.5, -8.0, 8.0)), 0.5, 0.5),
    Activation.IDENTITY: lambda z: confine(z, -_LARGEST, _LARGEST),
    Activation.RELU: lambda z: confine(z, 0.0, _LARGEST),
}


def _wiring(entry: Index | int) -> Index:
    return Index(current().apply("wiring", Kind.INDEX, raw_index(entry)))


def _weight(entry: Index) -> Lanes:
    return Lanes(Kind.FLOAT, current().apply("weight", Kind.FLOAT, entry.raw))


def _update_node(robots: list[Index], entry: Index) -> Index:
    links, row, activation = (_wiring(entry + k) for k in range(NODE_HEADER))
    first_link = entry + NODE_HEADER

    def add_link(link: Index, *sums: Lanes) -> list[Lanes]:
        source, weight = _wiring(first_link + link), _weight(first_link + link)
        return [
            fma(load(ANY_ROW, robot, source), weight, total)
            for robot, total in zip(robots, sums, strict=True)
        ]

    sums = repeat(links, add_link, *[floats(0)] * len(robots))
    bias, response = _weight(entry), _weight(entry + 1)
    totals = [fma(total, response, bias) for total in sums]

    def activate(function: Callable[[Lanes], Lanes]) -> None:
        for robot, total in zip(robots, totals, strict=True):
            store(ANY_ROW, function(total), robot, row)

    for kind, function in ACTIVATIONS.items():
        when(activation.equals(kind), functools.partial(activate, function))
    return first_link + links


def _update(first: Index, count: int) -> None:
    robots = [first + k for k in range(count)]
    (copies,) = repeat(_wiring(NODE_COUNT), lambda _, entry: [_update_node(robots, entry)], index(FIRST_NODE))

    def remember(copy: Index) -> None:
        source, row = _wiring(copies + 2 * copy), _wiring(copies + 2 * copy + 1)
        for robot in robots:
            store(ANY_ROW, load(ANY_ROW, robot, source), robot, row)

    repeat(_wiring(COPY_COUNT), remember)


def think() -> None:
    """Robots update side by side, so that they share each weight and hide each other's latency."""
    robots = group_size()
    repeat(robots >> 2, lambda block: _update(block * 4, 4))
    when((robots >> 1) & 1, lambda: _update(robots & -4, 2))
    when(robots & 1, lambda: _update(robots - 1, 1))
