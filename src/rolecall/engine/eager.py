"""The NumPy back end: phases run as plain Python on arrays, so `print` and debuggers work in them."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.layout import Field, Kind, Layout, Status
from rolecall.engine.packed import Networks
from rolecall.engine.pool import NO_NETWORKS, pool_of
from rolecall.engine.states import States
from rolecall.engine.target import Body, Condition, Raw, Target
from rolecall.engine.trace import Phase, word
from rolecall.engine.vector import Vector, fill, new_vector, save

_DTYPES = {Kind.FLOAT: np.float32, Kind.INT: np.int32}


def _fma(a: NDArray[np.float32], b: NDArray[np.float32], c: NDArray[np.float32]) -> NDArray[np.float32]:
    """The product is exact in float64, and a sum rounded to odd there rounds correctly to float32."""
    product = a.astype(np.float64) * b
    total = product + c
    share = total - product
    lost = (product - (total - share)) + (c - share)
    inexact_and_even = (abs(lost) > 0) & (total.view(np.int64) & 1 == 0)
    return np.where(inexact_and_even, np.nextafter(total, lost * np.inf), total).astype(np.float32)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": lambda a, b: a // b if isinstance(a, int) else (a / b).astype(a.dtype),
    "negate": operator.neg,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shift_left": operator.lshift,
    "shift_right": lambda a, b: (a.view(np.uint32) >> b).astype(np.int32),
    "less": operator.lt,
    "less_equal": operator.le,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less_unsigned": lambda a, b: a.view(np.uint32) < b.view(np.uint32),
    "any": lambda a: bool(a.any()),
    "narrow": lambda: 0,
    "most": lambda a: int(a.max()),
    "lowest_bit": lambda a: (a & -a).bit_length() - 1,
    "select": np.where,
    "fma": _fma,
    "sqrt": np.sqrt,
    "floor": np.floor,
    "as_bits": lambda a: a.view(np.int32),
    "from_bits": lambda a: a.view(np.float32),
    "int_to_float": lambda a: a.astype(np.float32),
    "mask_to_float": lambda a: a.astype(np.float32),
    "float_to_int": lambda a: a.astype(np.int32),
    "mask_to_int": lambda a: a.astype(np.int32),
}


class _Arrays(Target):
    def __init__(self, layout: Layout, vector: Vector, robots: int, stride: int) -> None:
        self.layout = layout
        self._vector = vector
        self._robots = robots
        self._stride = stride
        self._lanes = np.arange(len(vector.trials))
        self._operations = _OPERATIONS | {
            "index_to_int": lambda index: self.constant(Kind.INT, index),
            "wiring": lambda entry: int(vector.wiring[entry]),
            "weight": lambda entry: vector.weights[entry],
        }

    def apply(self, operation: str, kind: Kind, *operands: Raw) -> Raw:
        return self._operations[operation](*operands)

    def constant(self, kind: Kind, value: float) -> Raw:
        if kind == Kind.INDEX:
            return word(kind, value)
        bits = np.full(len(self._lanes), word(kind, value), np.int32)
        return bits != 0 if kind == Kind.MASK else bits.view(_DTYPES[kind])

    parameter = constant

    def robots(self) -> int:
        return self._robots

    known_robots = robots

    def _rows(self, field: Field, robot: int) -> NDArray[Any]:
        rows = self._vector.robot[robot * self._stride :] if field.per_robot else self._vector.trial
        return rows[self.layout.first_row[field] :].view(_DTYPES[field.kind])

    def load(self, field: Field, robot: Raw, row: Raw, *, each_lane: bool) -> Raw:
        return self._rows(field, robot)[row, self._lanes]

    def store(self, field: Field, robot: Raw, row: Raw, value: Raw, *, each_lane: bool) -> None:
        self._rows(field, robot)[row, self._lanes] = value

    def look_up(self, table: NDArray[np.float32], row: Raw, *, each_lane: bool) -> Sequence[Raw]:
        return list(table[np.broadcast_to(row, self._lanes.shape)].T.copy())

    def loop(self, count: Raw, carried: Sequence[Raw], body: Body, while_: Condition | None) -> Sequence[Raw]:
        for counter in range(count):
            if while_ and not while_(counter, carried):
                break
            carried = body(counter, carried)
        return carried


class NumPy:
    """Runs all trials as one vector. It gives the compiled back end's bits, hundreds of times slower."""

    robots_at_once = 2**15
    is_remote = False
    workers = 1

    def advance(self, phases: Sequence[Phase], states: States, networks: Networks | None, steps: int) -> None:
        networks = networks or NO_NETWORKS
        living = np.flatnonzero(states.status == Status.RUNNING).astype(np.int32)
        if len(living):
            pool, vector = pool_of(states, networks), new_vector(states, networks, len(living))
            stride = fill(vector, living, pool, networks)
            with _Arrays(states.layout, vector, states.robots, stride).active(), np.errstate(all="ignore"):
                for _ in range(steps):
                    for phase in phases:
                        phase.function()
                    if not save(vector, stride, pool, False):
                        break
            save(vector, stride, pool, True)
        states.raise_fault()
