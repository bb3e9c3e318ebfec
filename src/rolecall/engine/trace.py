"""Tracing: a phase is called once with symbolic values, and leaves a tape of the operations it did.

The tape holds everything that the phase computes, whichever helpers, globals or closures it came from.
So its digest is a cache key that cannot go stale. Parameters and tables stay off the tape, in a block of
constants that the compiled code reads.
"""

import functools
import hashlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.layout import ANY_ROW, Field, Kind, Layout
from rolecall.engine.target import OUT_OF_SCOPE, Body, Condition, Target
from rolecall.errors import RolecallError

MOST_OPERATIONS = 1_000_000  # in one phase: about a minute of compiling


class Instruction(NamedTuple):
    operation: str
    kind: Kind | None  # of the result
    operands: tuple[int, ...]  # places on the tape
    detail: Any = None


class _Symbol(NamedTuple):
    place: int
    kind: Kind | None
    scope: object


def word(kind: Kind, value: float) -> int:
    """A number's 32 bits, as a signed integer."""
    if kind == Kind.FLOAT:
        with np.errstate(over="ignore"):
            return int(np.float32(value).view(np.int32))
    return (int(value) + 2**31) % 2**32 - 2**31


class _Tracer(Target):
    def __init__(self, layout: Layout, robots: int) -> None:
        self.layout = layout
        self.tape: list[Instruction] = []
        self.constants: list[int] = []
        self.tables: dict[int, NDArray[np.float32]] = {}  # by the constant that will hold each one's offset
        self.tied_to_size = False
        self._robots = robots
        self._scopes = [object()]
        self.fields: dict[Field, int] = {}

    def _record(self, operation: str, kind: Kind | None, *operands: _Symbol, detail: Any = None) -> _Symbol:
        if len(self.tape) >= MOST_OPERATIONS:
            raise RolecallError(
                f"this part does over {MOST_OPERATIONS:,} operations, which is the limit: "
                "in place of Python's loops over robots, use count, total or fold"
            )
        if any(getattr(operand, "scope", None) not in self._scopes for operand in operands):
            raise RolecallError(OUT_OF_SCOPE)
        self.tape.append(Instruction(operation, kind, tuple(operand.place for operand in operands), detail))
        return _Symbol(len(self.tape) - 1, kind, self._scopes[-1])

    def _add_constant(self, bits: int) -> int:
        self.constants.append(bits)
        return len(self.constants) - 1

    def apply(self, operation: str, kind: Kind, *operands: _Symbol) -> _Symbol:
        return self._record(operation, kind, *operands)

    def constant(self, kind: Kind, value: float) -> _Symbol:
        return self._record("constant", kind, detail=word(kind, value))

    def parameter(self, kind: Kind, value: float) -> _Symbol:
        return self._record("parameter", kind, detail=self._add_constant(word(kind, value)))

    def robots(self) -> _Symbol:
        return self._record("robots", Kind.INDEX)

    def known_robots(self) -> int:
        self.tied_to_size = True
        return self._robots

    def _address(self, field: Field, each_lane: bool) -> tuple[int | None, bool, bool]:
        # A field's first row is a constant too, so that a new mix of parts compiles nothing.
        if field not in self.fields and field != ANY_ROW:
            self.fields[field] = self._add_constant(self.layout.row(field))
        return self.fields.get(field), field.per_robot, each_lane

    def load(self, field: Field, robot: _Symbol, row: _Symbol, *, each_lane: bool) -> _Symbol:
        return self._record("load", field.kind, robot, row, detail=self._address(field, each_lane))

    def store(self, field: Field, robot: _Symbol, row: _Symbol, value: _Symbol, *, each_lane: bool) -> None:
        self._record("store", None, robot, row, value, detail=self._address(field, each_lane))

    def look_up(self, table: NDArray[np.float32], row: _Symbol, *, each_lane: bool) -> list[_Symbol]:
        offset = self._add_constant(0)
        if each_lane and len(table) <= 16:  # each column fits a register, from which lanes pick
            rows = 8 if len(table) <= 8 else 16
            self.tables[offset] = np.resize(table, (rows, table.shape[1])).T
            columns = self._record("pick", None, row, detail=(offset, table.shape[1], rows))
        else:
            self.tables[offset] = table
            columns = self._record("look_up", None, row, detail=(offset, table.shape[1], each_lane))
        return [self._record("item", Kind.FLOAT, columns, detail=k) for k in range(table.shape[1])]

    def loop(
        self, count: _Symbol, carried: Sequence[_Symbol], body: Body, while_: Condition | None
    ) -> list[_Symbol]:
        loop = self._record("loop", None, count, *carried)

        def items() -> list[_Symbol]:
            return [
                self._record("item", value.kind, loop, detail=k) for k, value in enumerate((count, *carried))
            ]

        self._scopes.append(object())
        counter, *values = items()
        if while_:
            self._record("while", None, while_(counter, values))
        self._record("end_loop", None, *body(counter, values))
        self._scopes.pop()
        return items()[1:]


class Phase:
    """A function of no arguments that reads and writes a layout's fields, and its trace."""

    def __init__(self, name: str, function: Callable[[], None], layout: Layout, robots: int) -> None:
        self.name = name
        self.function = function
        tracer = _Tracer(layout, robots)
        with tracer.active():
            function()
        self.tape = tracer.tape
        self.tied_to_size = tracer.tied_to_size
        self.fields = {slot: field for field, slot in tracer.fields.items()}  # by their first rows' constants
        end = len(tracer.constants)
        for offset, table in tracer.tables.items():
            tracer.constants[offset] = end
            end += table.size
        tables = [table.ravel().view(np.int32) for table in tracer.tables.values()]
        self.constants: NDArray[np.int32] = np.concatenate([np.array(tracer.constants, np.int32), *tables])

    @functools.cached_property
    def digest(self) -> str:
        """Names the phase's code, whatever its parameters."""
        lines = "\n".join(
            f"{operation} {kind} {operands} {detail}" for operation, kind, operands, detail in self.tape
        )
        return hashlib.sha256(lines.encode()).hexdigest()[:32]
