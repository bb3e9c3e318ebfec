"""A phase's reads and writes: declared state, constant tables, and faults."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rolecall.engine.control import Index, Position, raw_index, repeat
from rolecall.engine.lanes import Lanes, Value, floor, int_parameter, lanes, to_int, where
from rolecall.engine.layout import STATUS, Field, Kind
from rolecall.engine.target import Raw, current
from rolecall.errors import RolecallError, users_line


def fail_where(condition: Lanes, problem: str) -> None:
    """Stop the trials in which the condition holds, so that the run ends with this message."""
    status = int_parameter(current().layout.fault_status(problem))
    store(STATUS, where(condition, status, load(STATUS)))


def _checked_row(row: Value, size: int, name: str) -> Raw:
    """Compiled code has no bounds checks, so a row that differs between lanes is tested and held in range."""
    number = lanes(row)
    number = to_int(floor(number) if number.kind == Kind.FLOAT else number)
    outside = (number < 0) | (number >= int_parameter(size))
    fail_where(outside, f"{users_line()}an index into {name} was outside 0 to {size - 1}")
    return where(outside, 0, number).raw


def _row(field: Field, row: Position | Lanes) -> Raw:
    if isinstance(row, Lanes):
        return _checked_row(row, field.size, repr(field.name))
    if not isinstance(row, Index) and not (isinstance(row, int | np.integer) and 0 <= row < field.size):
        raise RolecallError(f"index {row!r} into {field.name!r} is outside 0 to {field.size - 1}")
    return raw_index(row)


def load(field: Field, robot: Position = 0, row: Position | Lanes = 0) -> Lanes:
    raw = current().load(field, raw_index(robot), _row(field, row), each_lane=isinstance(row, Lanes))
    return Lanes(field.kind, raw)


def store(field: Field, value: Value, robot: Position = 0, row: Position | Lanes = 0) -> None:
    target, new = current(), to_int(value) if field.kind == Kind.INT else lanes(value, field.kind)
    if target.writing is not None:
        new = where(Lanes(Kind.MASK, target.writing), new, load(field, robot, row))
    target.store(field, raw_index(robot), _row(field, row), new.raw, each_lane=isinstance(row, Lanes))


@contextmanager
def only_where(condition: Lanes) -> Iterator[None]:
    """Within this, the other lanes compute too, but keep no write and no fault."""
    target = current()
    outer = target.writing
    target.writing = (condition if outer is None else condition & Lanes(Kind.MASK, outer)).raw
    try:
        yield
    finally:
        target.writing = outer


def when_any(condition: Lanes, body: Callable[[], None]) -> None:
    """Run a body for some lanes, and skip it if none needs it."""

    def guarded(_: Index) -> None:
        with only_where(condition):
            body()

    repeat(1, guarded, while_any=lambda _: condition)


def table_row(table: NDArray[np.float32], row: Position | Lanes) -> list[Lanes]:
    """The columns of a row that the caller knows to be in range."""
    raw = row.raw if isinstance(row, Lanes) else raw_index(row)
    return [Lanes(Kind.FLOAT, x) for x in current().look_up(table, raw, each_lane=isinstance(row, Lanes))]


def lookup(values: ArrayLike, index: Value) -> Lanes:
    """`values[index]` for a list of plain numbers and an index that is a lane value."""
    table: NDArray[Any] = np.array(values, np.float32)
    if table.ndim != 1 or not table.size:
        raise RolecallError("lookup takes a flat list of one or more numbers")
    return table_row(table[:, None], Lanes(Kind.INT, _checked_row(index, len(table), "a lookup's values")))[0]
