"""Turns a tape into LLVM instructions for one lane. `emit_vector` widens them.

No instruction carries a fast-math flag, so LLVM neither fuses nor reorders any arithmetic.
"""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

from llvmlite import ir

from rolecall.engine.layout import Kind
from rolecall.engine.trace import Instruction

BIT, I32, I64, F32 = ir.IntType(1), ir.IntType(32), ir.IntType(64), ir.FloatType()
Address = tuple[int | None, bool, bool]  # the constant with the first row, per robot, a row for each lane

_FLOAT_OPERATIONS = {
    "add": "fadd",
    "subtract": "fsub",
    "multiply": "fmul",
    "divide": "fdiv",
    "negate": "fneg",
}
_INT_OPERATIONS = {
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "sdiv",
    "and": "and_",
    "or": "or_",
    "xor": "xor",
    "shift_left": "shl",
    "shift_right": "lshr",
    "select": "select",
}
_COMPARISONS = {"less": "<", "less_equal": "<=", "equal": "==", "not_equal": "!="}
_CONVERSIONS = {
    "as_bits": "bitcast",
    "from_bits": "bitcast",
    "int_to_float": "sitofp",
    "float_to_int": "fptosi",
    "mask_to_int": "zext",
    "mask_to_float": "uitofp",
}
_ELEMENTS: dict[Kind | None, Any] = {Kind.FLOAT: F32, Kind.INT: I32, Kind.MASK: BIT}
_INTRINSICS = ("fma", "sqrt", "floor")


class Arguments(NamedTuple):
    """What a compiled phase is called with. The first five point to 32-bit words."""

    constants: Any
    trial_rows: Any
    robot_rows: Any
    wiring: Any
    weights: Any
    robots: Any
    stride: Any  # words from one robot to the next


class _Loop(NamedTuple):
    head: Any
    exit: Any
    phis: list[Any]
    stride: Any


class Emitter:
    width = 1  # lanes that an instruction computes
    index = I64  # the type of counters and addresses

    def __init__(self, builder: Any, pitch: int, arguments: Arguments) -> None:
        self.builder = builder
        self.pitch = pitch  # words from one row to the next
        self.arguments = arguments
        self.loops: list[_Loop] = []
        self.first_rows: dict[int, Any] = {}

    def emit(self, tape: Sequence[Instruction]) -> None:
        slots = {detail[0] for operation, _, _, detail in tape if operation in ("load", "store")} - {None}
        self.first_rows = {slot: self._first_row(slot) for slot in sorted(slots)}
        values: list[Any] = []
        for operation, kind, places, detail in tape:
            operands = [values[place] for place in places]
            if special := getattr(self, f"_{operation}", None):
                values.append(special(kind, detail, *operands))
            else:
                values.append(self._arithmetic(operation, kind, tape[places[0]].kind, operands))

    def _type(self, kind: Kind | None) -> Any:
        return _ELEMENTS.get(kind, self.index)

    def _arithmetic(self, operation: str, kind: Kind | None, given: Kind | None, operands: list[Any]) -> Any:
        builder = self.builder
        if operation in _COMPARISONS:
            float_compare = builder.fcmp_unordered if operation == "not_equal" else builder.fcmp_ordered
            compare = float_compare if given == Kind.FLOAT else builder.icmp_signed
            result = compare(_COMPARISONS[operation], *operands)
            return builder.zext(result, self.index) if kind == Kind.INDEX else result
        if operation in _CONVERSIONS:
            return getattr(builder, _CONVERSIONS[operation])(*operands, self._type(kind))
        if operation in _INTRINSICS:
            signature = ir.FunctionType(self._type(kind), [self._type(kind)] * len(operands))
            name = f"llvm.{operation}.{f'v{self.width}' * (self.width > 1)}f32"
            return builder.call(builder.module.declare_intrinsic(name, fnty=signature), operands)
        return getattr(builder, (_FLOAT_OPERATIONS if given == Kind.FLOAT else _INT_OPERATIONS)[operation])(
            *operands
        )

    def _less_unsigned(self, kind: Kind, detail: None, left: Any, right: Any) -> Any:
        return self.builder.icmp_unsigned("<", left, right)

    def _index_to_int(self, kind: Kind, detail: None, index: Any) -> Any:
        return self._broadcast(self.builder.trunc(index, I32))

    def _most(self, kind: Kind, detail: None, count: Any) -> Any:
        return self.builder.sext(count, self.index)

    def _any(self, kind: Kind, detail: None, condition: Any) -> Any:
        return self.builder.zext(condition, self.index)

    def _lowest_bit(self, kind: Kind, detail: None, index: Any) -> Any:
        return self.builder.cttz(index, BIT(1))

    def _narrow(self, kind: Kind, detail: None) -> Any:
        return self.index(0)

    def _robots(self, kind: Kind, detail: None) -> Any:
        return self.arguments.robots

    def _item(self, kind: Kind, position: int, values: Sequence[Any]) -> Any:
        return values[position]

    # Numbers

    def _broadcast(self, scalar: Any) -> Any:
        return scalar

    def _constant(self, kind: Kind, bits: int) -> Any:
        if kind == Kind.INDEX:
            return self.index(bits)
        number = struct.unpack("f", struct.pack("i", bits))[0] if kind == Kind.FLOAT else bits
        return self._type(kind)(number if self.width == 1 else [number] * self.width)

    def _pointer(self, address: Any, words: Any, to: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(address, [words], inbounds=True), to.as_pointer())

    def _read(self, address: Any, words: Any, kind: Any) -> Any:
        return self.builder.load(self._pointer(address, words, kind), align=4)

    def _parameter(self, kind: Kind, slot: int) -> Any:
        scalar = self._read(self.arguments.constants, self.index(slot), F32 if kind == Kind.FLOAT else I32)
        return self.builder.sext(scalar, self.index) if kind == Kind.INDEX else self._broadcast(scalar)

    def _wiring(self, kind: Kind, detail: None, entry: Any) -> Any:
        return self.builder.sext(self._read(self.arguments.wiring, entry, I32), self.index)

    def _weight(self, kind: Kind, detail: None, entry: Any) -> Any:
        return self._read(self.arguments.weights, entry, self._type(kind))

    # Memory

    def _first_row(self, slot: int) -> Any:
        return self._parameter(Kind.INDEX, slot)

    def _field(self, slot: int | None, per_robot: bool, robot: Any) -> Any:
        first_row = self.index(0) if slot is None else self.first_rows[slot]
        rows = self.arguments.robot_rows if per_robot else self.arguments.trial_rows
        address = self._pointer(rows, self.builder.mul(first_row, self.index(self.pitch)), I32)
        if per_robot:
            address = self._pointer(address, self.builder.mul(robot, self.arguments.stride), I32)
        return address

    def _times(self, row: Any, words: int) -> Any:
        return self.builder.mul(self.builder.sext(row, self.index), self.index(words))

    def _load(self, kind: Kind, detail: Address, robot: Any, row: Any) -> Any:
        return self._read(self._field(*detail[:2], robot), self._times(row, self.pitch), self._type(kind))

    def _store(self, kind: None, detail: Address, robot: Any, row: Any, value: Any) -> None:
        pointer = self._pointer(self._field(*detail[:2], robot), self._times(row, self.pitch), value.type)
        self.builder.store(value, pointer, align=4)

    def _table(self, slot: int) -> Any:
        return self._pointer(self.arguments.constants, self._parameter(Kind.INDEX, slot), I32)

    def _pick(self, kind: None, detail: tuple[int, int, int], row: Any) -> list[Any]:
        """From a table that is stored column by column."""
        slot, columns, rows = detail
        first = self._pointer(self._table(slot), self._times(row, 1), I32)
        return [self._read(first, self.index(k * rows), F32) for k in range(columns)]

    def _look_up(self, kind: None, detail: tuple[int, int, bool], row: Any) -> list[Any]:
        slot, columns, _ = detail
        first = self._pointer(self._table(slot), self._times(row, columns), I32)
        return [self._broadcast(self._read(first, self.index(k), F32)) for k in range(columns)]

    # Loops

    def _continue_if(self, condition: Any) -> None:
        body = self.builder.append_basic_block("body")
        self.builder.cbranch(condition, body, self.loops[-1].exit)
        self.builder.position_at_end(body)

    def _loop(self, kind: None, detail: None, count: Any, *carried: Any) -> list[Any]:
        return self._open_loop(self.index(0), count, self.index(1), carried)

    def _open_loop(self, first: Any, count: Any, stride: Any, carried: Sequence[Any]) -> list[Any]:
        builder, before = self.builder, self.builder.block
        loop = _Loop(builder.append_basic_block("head"), builder.append_basic_block("exit"), [], stride)
        builder.branch(loop.head)
        builder.position_at_end(loop.head)
        for start in (first, *carried):
            loop.phis.append(builder.phi(start.type))
            loop.phis[-1].add_incoming(start, before)
        self.loops.append(loop)
        self._continue_if(builder.icmp_signed("<", loop.phis[0], count))
        return loop.phis

    def _while(self, kind: None, detail: None, flag: Any) -> None:
        self._continue_if(self.builder.icmp_unsigned("!=", flag, self.index(0)))

    def _end_loop(self, kind: None, detail: None, *carried: Any) -> None:
        builder, loop = self.builder, self.loops.pop()
        for phi, value in zip(loop.phis, (builder.add(loop.phis[0], loop.stride), *carried), strict=True):
            phi.add_incoming(value, builder.block)
        builder.branch(loop.head)
        builder.position_at_end(loop.exit)
