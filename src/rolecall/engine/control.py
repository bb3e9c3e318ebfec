"""Loops inside a phase. They run in compiled code, where Python's own would be unrolled."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from rolecall.engine.lanes import Lanes, lanes, mask
from rolecall.engine.layout import Kind
from rolecall.engine.target import Raw, current
from rolecall.errors import RolecallError

_WORD = 32
_FEW = 12  # up to this count, some lane needs nearly every turn


def raw_index(position: Position) -> Raw:
    return position.raw if isinstance(position, Index) else current().constant(Kind.INDEX, position)


def _operator(operation: str) -> Callable[[Position, Position], Index]:
    return lambda a, b: Index(current().apply(operation, Kind.INDEX, raw_index(a), raw_index(b)))


class Index:
    """An integer that all lanes share, such as a loop's counter. Comparing two gives 0 or 1."""

    __slots__ = ("raw",)

    def __init__(self, raw: Raw) -> None:
        self.raw = raw

    __add__ = __radd__ = _operator("add")
    __sub__ = _operator("subtract")
    __mul__ = __rmul__ = _operator("multiply")
    __floordiv__ = _operator("divide")  # of two that are not negative
    __and__ = _operator("and")
    __lshift__ = _operator("shift_left")
    __lt__ = _operator("less")
    __le__ = _operator("less_equal")
    equals = _operator("equal")

    def in_lanes(self) -> Lanes:
        return Lanes(Kind.INT, current().apply("index_to_int", Kind.INT, self.raw))


Position: TypeAlias = Index | int


def index(position: Position) -> Index:
    return Index(raw_index(position))


def index_parameter(value: int) -> Index:
    return Index(current().parameter(Kind.INDEX, value))


def group_size() -> Index:
    return Index(current().robots())


def narrow_registers() -> Index:
    """1 where a lane value takes two registers, else 0. It may decide the order of work, never a result."""
    return Index(current().apply("narrow", Kind.INDEX))


def any_lane(condition: Lanes) -> Index:
    """A look across lanes may decide what work is skipped, but never a result."""
    return Index(current().apply("any", Kind.INDEX, mask(condition).raw))


def most(counts: Lanes) -> Index:
    """The turns that the busiest lane needs. A loop whose length is known early ends without a stall."""
    return Index(current().apply("most", Kind.INDEX, counts.raw))


def _raw_like(value: Any, model: Lanes | Index) -> Raw:
    if isinstance(model, Index):
        return raw_index(value)
    widened = lanes(value, model.kind)
    if widened.kind != model.kind:
        raise RolecallError(
            f"a running value started as {model.kind} and became {widened.kind}: start from 0.0"
        )
    return widened.raw


def repeat(
    count: Position,
    body: Callable[..., Sequence[Any] | None],
    *carried: Lanes | Index,
    while_any: Callable[..., Any] | None = None,
) -> tuple[Any, ...]:
    """Call `body(k, *carried)` for each k below `count`, each call returning the next one's `carried`.

    The loop also stops once `while_any(k, *carried)` holds in no lane, so the body must leave unchanged
    each lane in which it does not hold.
    """

    def wrapped(values: Sequence[Raw]) -> tuple[Lanes | Index, ...]:
        pairs = zip(carried, values, strict=True)
        return tuple(
            Index(raw) if isinstance(model, Index) else Lanes(model.kind, raw) for model, raw in pairs
        )

    def turn(counter: Raw, values: Sequence[Raw]) -> list[Raw]:
        results = body(Index(counter), *wrapped(values)) or ()
        if len(results) != len(carried):
            raise RolecallError(
                f"a loop carries {len(carried)} values, but its function returned {len(results)}"
            )
        return [_raw_like(*pair) for pair in zip(results, carried, strict=True)]

    def goes_on(counter: Raw, values: Sequence[Raw]) -> Raw:
        assert while_any
        condition = while_any(Index(counter), *wrapped(values))
        return (any_lane(condition) if isinstance(condition, Lanes) else condition).raw

    condition = goes_on if while_any else None
    return wrapped(current().loop(raw_index(count), [value.raw for value in carried], turn, condition))


def when(condition: Index, body: Callable[[], None]) -> None:
    repeat(condition, lambda _: body())


def repeat_where_any(
    count: Index,
    needed: Callable[[Index], Lanes],
    body: Callable[..., Sequence[Any]],
    *carried: Lanes,
    leave_out: Position,
) -> tuple[Any, ...]:
    """As `repeat`, but skip each k that no lane needs. The body must leave the other lanes unchanged.

    The needed ones are marked in a word of bits first, because a branch for each would often be mispredicted.
    """

    def run_word(word: Index, *values: Lanes) -> Sequence[Any]:
        first = word * _WORD
        size = count - first
        size = size - (size - _WORD) * (index(_WORD) < size)
        everything = (index(1) << size) - 1

        def unmark(k: Index, bits: Index) -> list[Index]:
            return [bits - (any_lane(needed(first + k)).equals(0) << k)]

        def visit(_: Index, bits: Index, *values: Lanes) -> list[Any]:
            lowest = Index(current().apply("lowest_bit", Kind.INDEX, bits.raw))
            return [bits & (bits - 1), *body(first + lowest, *values)]

        (bits,) = repeat(size * (index(_FEW) < count), unmark, everything)
        left_out = (index(leave_out) // _WORD).equals(word) << (index(leave_out) & (_WORD - 1))
        return repeat(size, visit, bits - (bits & left_out), *values, while_any=lambda _, bits, *x: bits)[1:]

    return repeat((count + (_WORD - 1)) // _WORD, run_word, *carried)
