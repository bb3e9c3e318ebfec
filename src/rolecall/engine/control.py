"""Loops inside a phase. They run in compiled code, where Python's own would be unrolled."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from rolecall.engine.lanes import Lanes, lanes, mask
from rolecall.engine.layout import Kind
from rolecall.engine.target import Raw, current
from rolecall.errors import RolecallError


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
    __and__ = _operator("and")
    __rshift__ = _operator("shift_right")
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
    while_any: Callable[..., Lanes] | None = None,
) -> tuple[Any, ...]:
    """Call `body(k, *carried)` for each k below `count`, each call returning the next one's `carried`.

    The loop also stops once `while_any(k, *carried)` holds in no lane. That is the only look across lanes,
    so the body must leave unchanged each lane in which it does not hold.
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

    condition = while_any and (lambda counter, values: mask(while_any(Index(counter), *wrapped(values))).raw)
    return wrapped(current().loop(raw_index(count), [value.raw for value in carried], turn, condition))


def when(condition: Index, body: Callable[[], None]) -> None:
    repeat(condition, lambda _: body())


def when_any(condition: Lanes, body: Callable[[], None]) -> None:
    """Skip work that no lane needs. The body must leave the other lanes unchanged."""
    repeat(1, lambda _: body(), while_any=lambda _: condition)
