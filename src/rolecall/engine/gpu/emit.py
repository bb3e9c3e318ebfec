"""Turns the stages of a plan into LLVM instructions for one thread."""

import itertools
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir

from rolecall.engine.emit import BIT, F32, I32, I64, Address, Arguments, Emitter
from rolecall.engine.gpu.plan import Part, Plan, Sharing
from rolecall.engine.layout import Kind

# Trials to a block. Their rows are interleaved, so that a warp reads and writes whole rows.
WARP = 4 if numba.config.ENABLE_CUDASIM else 32


class ThreadEmitter(Emitter):
    index = I32  # a GPU needs two instructions for 64 bits

    def __init__(self, builder: Any, arguments: Arguments, part: Part, parameters: Any) -> None:
        super().__init__(builder, WARP, arguments)
        self.part, self.parameters = part, parameters
        self.share: tuple[Any, Any] | None = None  # the first turn and the stride of the next loop
        with builder.goto_entry_block():  # where they become registers
            self.temporaries = {
                slot: builder.bitcast(builder.alloca(ir.ArrayType(I32, rows)), I32.as_pointer())
                for slot, rows in part.temporaries.items()
            }

    def emit_share(self, warp: Any, warps: Any) -> None:
        """This warp's part of the phase."""
        whole, sharing = self.arguments, self.part.sharing
        if sharing == Sharing.TURNS:
            self.share = warp, warps
            self.emit(self.part.phase.tape)
            return
        (robot,) = self._open_loop(warp, whole.robots if sharing == Sharing.ALONE else I32(1), warps, ())
        if sharing == Sharing.ALONE:
            own = self._pointer(whole.robot_rows, self.builder.mul(robot, whole.stride), I32)
            self.arguments = whole._replace(robot_rows=own, robots=I32(1))
        self.emit(self.part.phase.tape)
        self._end_loop(None, None)

    def _loop(self, kind: None, detail: None, count: Any, *carried: Any) -> list[Any]:
        (first, stride), self.share = self.share or (I32(0), I32(1)), None
        return self._open_loop(first, count, stride, carried)

    def _arithmetic(self, operation: str, kind: Kind | None, given: Kind | None, operands: list[Any]) -> Any:
        if (operation, kind) == ("shift_left", Kind.INDEX):  # which may be by a whole word
            return self.builder.trunc(self.builder.shl(*(self.builder.zext(x, I64) for x in operands)), I32)
        return super()._arithmetic(operation, kind, given, operands)

    def _first_row(self, slot: int) -> Any:
        return I32(self.part.first_rows[slot])

    def _parameter(self, kind: Kind, slot: int) -> Any:
        if slot not in self.part.parameters:
            return super()._parameter(kind, slot)
        bits = self.builder.extract_value(self.parameters, self.part.parameters[slot])
        return self.builder.bitcast(bits, self._type(kind))

    def _load(self, kind: Kind, detail: Address, robot: Any, row: Any) -> Any:
        if detail[0] in self.temporaries:
            return self._read(self.temporaries[detail[0]], row, self._type(kind))
        return super()._load(kind, detail, robot, row)

    def _store(self, kind: None, detail: Address, robot: Any, row: Any, value: Any) -> None:
        if detail[0] in self.temporaries:
            self.builder.store(value, self._pointer(self.temporaries[detail[0]], row, value.type), align=4)
        else:
            super()._store(kind, detail, robot, row, value)


class PtxEmitter(ThreadEmitter):
    def _arithmetic(self, operation: str, kind: Kind | None, given: Kind | None, operands: list[Any]) -> Any:
        if (operation, given) == ("multiply", Kind.FLOAT):
            # A plain multiplication may be fused with an addition, but never one that names its rounding.
            return self.builder.asm(
                ir.FunctionType(F32, [F32, F32]), "mul.rn.f32 $0, $1, $2;", "=f,f,f", operands, False
            )
        if (operation, given) in (("less", Kind.FLOAT), ("less_equal", Kind.FLOAT)):
            # Hidden, so that no select becomes a min or a max, which treat zeros and NaN in their own way.
            text = f"setp.{'lt' if operation == 'less' else 'le'}.f32 $0, $1, $2;"
            return self.builder.asm(ir.FunctionType(BIT, [F32, F32]), text, "=b,f,f", operands, False)
        if operation == "negate":  # NVVM's dialect has no fneg
            return self.builder.fsub(F32(-0.0), *operands)
        return super()._arithmetic(operation, kind, given, operands)


def stage_typer(plan: Plan, emitter: type[ThreadEmitter], none: Any) -> Callable[..., Any]:
    """The body of a Numba intrinsic that runs one thread's share of one stage.

    `arrays` are the constants, the trial's rows, the robots' rows, the wiring and the weights. `numbers`
    are the stage, the lane, the warp, the warps, the robots and the rows of each.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arrays, numbers, parameters = values
        constants, *rows, wiring, weights = (
            builder.bitcast(
                context.make_array(kind)(context, builder, builder.extract_value(arrays, k)).data,
                I32.as_pointer(),
            )
            for k, kind in enumerate(signature.args[0])
        )
        stage, lane, warp, warps, robots, stride = (builder.extract_value(numbers, k) for k in range(6))
        trial_rows, robot_rows = (builder.gep(first, [lane], inbounds=True) for first in rows)
        words, done, counted = builder.mul(stride, I32(WARP)), builder.append_basic_block(), itertools.count()
        switch = builder.switch(stage, done)
        for number, parts in enumerate(plan.stages):
            builder.position_at_end(builder.append_basic_block())
            switch.add_case(I32(number), builder.block)
            for part in parts:
                own = builder.gep(constants, [builder.extract_value(parameters, next(counted))])
                arguments = Arguments(own, trial_rows, robot_rows, wiring, weights, robots, words)
                emitter(builder, arguments, part, parameters).emit_share(warp, warps)
            builder.branch(done)
        builder.position_at_end(done)
        return context.get_dummy_value()

    def typer(_: Any, arrays: Any, numbers: Any, parameters: Any) -> Any:
        return none(arrays, numbers, parameters), generate

    return typer
