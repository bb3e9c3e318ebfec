"""Turns a tape into LLVM instructions on vectors of a given width.

No instruction carries a fast-math flag, so LLVM neither fuses nor reorders any arithmetic.
"""

import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from llvmlite import ir

from rolecall.engine.layout import Kind
from rolecall.engine.trace import Instruction

BIT, I32, I64, F32 = ir.IntType(1), ir.IntType(32), ir.IntType(64), ir.FloatType()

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
_INTRINSICS = ("fma", "sqrt", "floor")


class Arguments(NamedTuple):
    """What a compiled phase is called with. The first five are addresses."""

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


class Emitter:
    def __init__(self, builder: Any, width: int, arguments: Sequence[Any]) -> None:
        self.builder = builder
        self.width = width
        self.arguments = Arguments(
            *(builder.inttoptr(x, I32.as_pointer()) for x in arguments[:5]), *arguments[5:]
        )
        self.loops: list[_Loop] = []
        self.storing: set[Any] = set()  # the loops that write memory
        self.first_rows: dict[int, Any] = {}

    def emit(self, tape: Sequence[Instruction]) -> None:
        slots = {detail[0] for operation, _, _, detail in tape if operation in ("load", "store")} - {None}
        self.first_rows = {slot: self._parameter(Kind.INDEX, slot) for slot in sorted(slots)}
        values: list[Any] = []
        for operation, kind, places, detail in tape:
            operands = [values[place] for place in places]
            if special := getattr(self, f"_{operation}", None):
                values.append(special(kind, detail, *operands))
            else:
                values.append(self._arithmetic(operation, kind, tape[places[0]].kind, operands))

    def _type(self, kind: Kind | None) -> Any:
        element = {Kind.FLOAT: F32, Kind.INT: I32, Kind.MASK: BIT}.get(kind)  # type: ignore[arg-type]
        return ir.VectorType(element, self.width) if element else I64

    def _arithmetic(self, operation: str, kind: Kind | None, given: Kind | None, operands: list[Any]) -> Any:
        builder = self.builder
        if operation in _COMPARISONS:
            float_compare = builder.fcmp_unordered if operation == "not_equal" else builder.fcmp_ordered
            compare = float_compare if given == Kind.FLOAT else builder.icmp_signed
            result = compare(_COMPARISONS[operation], *operands)
            return builder.zext(result, I64) if kind == Kind.INDEX else result
        if operation in _CONVERSIONS:
            return getattr(builder, _CONVERSIONS[operation])(*operands, self._type(kind))
        if operation in _INTRINSICS:
            signature = ir.FunctionType(self._type(kind), [self._type(kind)] * len(operands))
            name = f"llvm.{operation}.v{self.width}f32"
            return builder.call(builder.module.declare_intrinsic(name, fnty=signature), operands)
        return getattr(builder, (_FLOAT_OPERATIONS if given == Kind.FLOAT else _INT_OPERATIONS)[operation])(
            *operands
        )

    def _less_unsigned(self, kind: Kind, detail: None, left: Any, right: Any) -> Any:
        return self.builder.icmp_unsigned("<", left, right)

    def _index_to_int(self, kind: Kind, detail: None, index: Any) -> Any:
        return self._broadcast(self.builder.trunc(index, I32))

    def _most(self, kind: Kind, detail: None, counts: Any) -> Any:
        name, signature = f"llvm.vector.reduce.smax.v{self.width}i32", ir.FunctionType(I32, [counts.type])
        most = self.builder.call(self.builder.module.declare_intrinsic(name, fnty=signature), [counts])
        return self.builder.sext(most, I64)

    def _lowest_bit(self, kind: Kind, detail: None, index: Any) -> Any:
        return self.builder.cttz(index, BIT(1))

    def _robots(self, kind: Kind, detail: None) -> Any:
        return self.arguments.robots

    def _item(self, kind: Kind, position: int, values: Sequence[Any]) -> Any:
        return values[position]

    # Numbers

    def _shuffle(self, first: Any, second: Any, picks: Sequence[int]) -> Any:
        return self.builder.shuffle_vector(first, second, ir.VectorType(I32, len(picks))(list(picks)))

    def _broadcast(self, scalar: Any) -> Any:
        vector = self.builder.insert_element(ir.VectorType(scalar.type, self.width)(None), scalar, I32(0))
        return self._shuffle(vector, vector, [0] * self.width)

    def _constant(self, kind: Kind, bits: int) -> Any:
        if kind == Kind.INDEX:
            return I64(bits)
        number = struct.unpack("f", struct.pack("i", bits))[0] if kind == Kind.FLOAT else bits
        return self._type(kind)([number] * self.width)

    def _pointer(self, address: Any, words: Any, to: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(address, [words], inbounds=True), to.as_pointer())

    def _read(self, address: Any, words: Any, kind: Any) -> Any:
        return self.builder.load(self._pointer(address, words, kind), align=4)

    def _parameter(self, kind: Kind, slot: int) -> Any:
        scalar = self._read(self.arguments.constants, I64(slot), F32 if kind == Kind.FLOAT else I32)
        return self.builder.sext(scalar, I64) if kind == Kind.INDEX else self._broadcast(scalar)

    def _wiring(self, kind: Kind, detail: None, entry: Any) -> Any:
        return self.builder.sext(self._read(self.arguments.wiring, entry, I32), I64)

    def _weight(self, kind: Kind, detail: None, entry: Any) -> Any:
        return self._read(self.arguments.weights, self.builder.mul(entry, I64(self.width)), self._type(kind))

    # Memory

    def _row_address(self, slot: int | None, per_robot: bool, robot: Any) -> Any:
        first_row = I64(0) if slot is None else self.first_rows[slot]
        rows = self.arguments.robot_rows if per_robot else self.arguments.trial_rows
        address = self._pointer(rows, self.builder.mul(first_row, I64(self.width)), I32)
        return (
            self._pointer(address, self.builder.mul(robot, self.arguments.stride), I32)
            if per_robot
            else address
        )

    def _each_lane(self, rows: Any, words_per_row: int) -> list[Any]:
        """Each lane's offset as a scalar: single loads match gather instructions, and exist everywhere."""
        words = self.builder.mul(rows, self._constant(Kind.INT, words_per_row))
        return [
            self.builder.zext(self.builder.extract_element(words, I32(k)), I64) for k in range(self.width)
        ]

    def _vector_of(self, kind: Kind, scalar_of: Callable[[int, Any], Any]) -> Any:
        vector = self._type(kind)(None)
        for lane in range(self.width):
            vector = self.builder.insert_element(vector, scalar_of(lane, vector.type.element), I32(lane))
        return vector

    def _load(self, kind: Kind, detail: tuple[int, bool, bool], robot: Any, row: Any) -> Any:
        slot, per_robot, each_lane = detail
        address = self._row_address(slot, per_robot, robot)
        if not each_lane:
            return self._read(address, self.builder.mul(row, I64(self.width)), self._type(kind))
        words = self._each_lane(row, self.width)
        return self._vector_of(
            kind, lambda k, to: self._read(address, self.builder.add(words[k], I64(k)), to)
        )

    def _store(self, kind: None, detail: tuple[int, bool, bool], robot: Any, row: Any, value: Any) -> None:
        slot, per_robot, each_lane = detail
        builder, address = self.builder, self._row_address(slot, per_robot, robot)
        self.storing.update(loop.head for loop in self.loops)
        if not each_lane:
            builder.store(
                value, self._pointer(address, builder.mul(row, I64(self.width)), value.type), align=4
            )
            return
        for lane, words in enumerate(self._each_lane(row, self.width)):
            scalar = builder.extract_element(value, I32(lane))
            builder.store(scalar, self._pointer(address, builder.add(words, I64(lane)), scalar.type))

    def _pick(self, kind: None, detail: tuple[int, int, int], row: Any) -> list[Any]:
        slot, columns, rows = detail
        table = self._pointer(self.arguments.constants, self._parameter(Kind.INDEX, slot), I32)
        picks = [self.builder.extract_element(row, I32(lane)) for lane in range(self.width)]

        def permuted(column: Any) -> Any:  # LLVM makes one instruction of this
            return self._vector_of(
                Kind.FLOAT, lambda lane, _: self.builder.extract_element(column, picks[lane])
            )

        return [permuted(self._read(table, I64(k * rows), ir.VectorType(F32, rows))) for k in range(columns)]

    def _look_up(self, kind: None, detail: tuple[int, int, bool], row: Any) -> list[Any]:
        slot, columns, each_lane = detail
        builder = self.builder
        table = self._pointer(self.arguments.constants, self._parameter(Kind.INDEX, slot), I32)
        if not each_lane:
            first = builder.mul(row, I64(columns))
            return [
                self._broadcast(self._read(table, builder.add(first, I64(k)), F32)) for k in range(columns)
            ]
        # One load fetches a lane's whole row; the rows are then joined and transposed.
        rows = [
            self._read(table, words, ir.VectorType(F32, columns)) for words in self._each_lane(row, columns)
        ]
        while len(rows) > 1:
            both = range(2 * rows[0].type.count)
            rows = [self._shuffle(a, b, both) for a, b in zip(rows[::2], rows[1::2], strict=True)]
        return [
            self._shuffle(rows[0], rows[0], range(k, columns * self.width, columns)) for k in range(columns)
        ]

    # Loops

    def _continue_if(self, condition: Any) -> None:
        body = self.builder.append_basic_block("body")
        self.builder.cbranch(condition, body, self.loops[-1].exit)
        self.builder.position_at_end(body)

    def _loop(self, kind: None, detail: None, count: Any, *carried: Any) -> list[Any]:
        builder, before = self.builder, self.builder.block
        loop = _Loop(builder.append_basic_block("head"), builder.append_basic_block("exit"), [])
        builder.branch(loop.head)
        builder.position_at_end(loop.head)
        for start in (I64(0), *carried):
            loop.phis.append(builder.phi(start.type))
            loop.phis[-1].add_incoming(start, before)
        self.loops.append(loop)
        self._continue_if(builder.icmp_signed("<", loop.phis[0], count))
        return loop.phis

    def _any(self, kind: Kind, detail: None, condition: Any) -> Any:
        bits = ir.IntType(self.width)
        return self.builder.zext(
            self.builder.icmp_unsigned("!=", self.builder.bitcast(condition, bits), bits(0)), I64
        )

    def _while(self, kind: None, detail: None, flag: Any) -> None:
        self._continue_if(self.builder.icmp_unsigned("!=", flag, I64(0)))

    def _end_loop(self, kind: None, detail: None, *carried: Any) -> None:
        builder, loop = self.builder, self.loops.pop()
        if loop.head in self.storing:
            # Else LLVM carries rows from turn to turn in registers, far more than there are.
            builder.asm(ir.FunctionType(ir.VoidType(), []), "", "~{memory}", [], side_effect=True)
        for phi, value in zip(loop.phis, (builder.add(loop.phis[0], I64(1)), *carried), strict=True):
            phi.add_incoming(value, builder.block)
        # Our loops are short, so unrolling them only adds remainders and compile time.
        module = builder.module
        hint = module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.runtime.disable")])
        marker = ir.values.MDValue(module, [], name=str(len(module.metadata)))
        marker.operands = (marker, hint)
        builder.branch(loop.head).set_metadata("llvm.loop", marker)
        builder.position_at_end(loop.exit)
