"""Turns a tape into LLVM instructions on whole vectors of lanes."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir

from rolecall.engine.emit import F32, I32, I64, Address, Arguments, Emitter
from rolecall.engine.layout import Kind
from rolecall.engine.rows import WIDTH
from rolecall.engine.trace import Instruction

_BY_LANE = ("trial_rows", "robot_rows", "weights")


class VectorEmitter(Emitter):
    width = WIDTH

    def __init__(self, builder: Any, arguments: Arguments, *, avx512: bool) -> None:
        super().__init__(builder, WIDTH, arguments)
        self.avx512 = avx512
        self.storing: set[Any] = set()  # the loops that write memory

    def emit(self, tape: Sequence[Instruction]) -> None:
        """On narrow registers, a phase that waits for its busiest lane takes half of the lanes at a time."""
        if self.avx512 or all(instruction.operation != "most" for instruction in tape):
            super().emit(tape)
            return
        self.width, whole = WIDTH // 2, self.arguments
        (half,) = self._loop(None, None, I64(2))
        lane = self.builder.mul(half, I64(self.width))
        rows = {name: self._pointer(getattr(whole, name), lane, I32) for name in _BY_LANE}
        self.arguments = whole._replace(**rows)
        super().emit(tape)
        self._end_loop(None, None)

    def _weight(self, kind: Kind, detail: None, entry: Any) -> Any:
        return super()._weight(kind, detail, self.builder.mul(entry, I64(WIDTH)))

    def _type(self, kind: Kind | None) -> Any:
        return I64 if kind == Kind.INDEX else ir.VectorType(super()._type(kind), self.width)

    def _shuffle(self, first: Any, second: Any, picks: Sequence[int]) -> Any:
        return self.builder.shuffle_vector(first, second, ir.VectorType(I32, len(picks))(list(picks)))

    def _broadcast(self, scalar: Any) -> Any:
        vector = self.builder.insert_element(ir.VectorType(scalar.type, self.width)(None), scalar, I32(0))
        return self._shuffle(vector, vector, [0] * self.width)

    def _narrow(self, kind: Kind, detail: None) -> Any:
        return I64(int(not self.avx512))

    def _most(self, kind: Kind, detail: None, counts: Any) -> Any:
        name, signature = f"llvm.vector.reduce.smax.v{self.width}i32", ir.FunctionType(I32, [counts.type])
        most = self.builder.call(self.builder.module.declare_intrinsic(name, fnty=signature), [counts])
        return self.builder.sext(most, I64)

    def _any(self, kind: Kind, detail: None, condition: Any) -> Any:
        bits = ir.IntType(self.width)
        return self.builder.zext(
            self.builder.icmp_unsigned("!=", self.builder.bitcast(condition, bits), bits(0)), I64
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

    def _load(self, kind: Kind, detail: Address, robot: Any, row: Any) -> Any:
        slot, per_robot, each_lane = detail
        if not each_lane:
            return super()._load(kind, detail, robot, row)
        field, words = self._field(slot, per_robot, robot), self._each_lane(row, self.pitch)
        return self._vector_of(kind, lambda k, to: self._read(field, self.builder.add(words[k], I64(k)), to))

    def _whole(self, value: Any) -> Any:
        """Keeps LLVM from storing only the changed lanes: AVX2's masked store is very slow before Zen 4."""
        if self.avx512 or not isinstance(value, ir.SelectInstr):
            return value
        floats = self._type(Kind.FLOAT)
        name, signature = f"llvm.arithmetic.fence.v{self.width}f32", ir.FunctionType(floats, [floats])
        fence = self.builder.module.declare_intrinsic(name, fnty=signature)
        return self.builder.bitcast(
            self.builder.call(fence, [self.builder.bitcast(value, floats)]), value.type
        )

    def _store(self, kind: None, detail: Address, robot: Any, row: Any, value: Any) -> None:
        slot, per_robot, each_lane = detail
        self.storing.update(loop.head for loop in self.loops)
        if not each_lane:
            super()._store(kind, detail, robot, row, self._whole(value))
            return
        builder, field = self.builder, self._field(slot, per_robot, robot)
        for lane, words in enumerate(self._each_lane(row, self.pitch)):
            scalar = builder.extract_element(value, I32(lane))
            builder.store(scalar, self._pointer(field, builder.add(words, I64(lane)), scalar.type))

    def _pick(self, kind: None, detail: tuple[int, int, int], row: Any) -> list[Any]:
        slot, columns, rows = detail
        table = self._table(slot)
        picks = [self.builder.extract_element(row, I32(lane)) for lane in range(self.width)]

        def permuted(column: Any) -> Any:  # LLVM makes one instruction of this
            return self._vector_of(
                Kind.FLOAT, lambda lane, _: self.builder.extract_element(column, picks[lane])
            )

        return [permuted(self._read(table, I64(k * rows), ir.VectorType(F32, rows))) for k in range(columns)]

    def _look_up(self, kind: None, detail: tuple[int, int, bool], row: Any) -> list[Any]:
        slot, columns, each_lane = detail
        if not each_lane:
            return super()._look_up(kind, detail, row)
        table = self._table(slot)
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

    def _end_loop(self, kind: None, detail: None, *carried: Any) -> None:
        if self.loops[-1].head in self.storing:
            # Else LLVM carries rows from turn to turn in registers, far more than there are.
            self.builder.asm(ir.FunctionType(ir.VoidType(), []), "", "~{memory}", [], side_effect=True)
        super()._end_loop(kind, detail, *carried)
