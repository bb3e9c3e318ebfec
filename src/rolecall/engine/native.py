"""Each phase compiled alone by Numba, and the two instructions that the step loop needs to run them."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from rolecall.engine.cache import cache_name
from rolecall.engine.emit import I64, Arguments, Emitter
from rolecall.engine.trace import Phase

WIDTH = 16  # LLVM splits the vectors for processors with narrower registers

_ARGUMENTS = (types.int64,) * len(Arguments._fields)
_compiled: dict[str, Any] = {}


def _entry(
    constants: int, trial: int, robot: int, wiring: int, weights: int, robots: int, stride: int
) -> None:
    tape((constants, trial, robot, wiring, weights, robots, stride))  # type: ignore[name-defined]  # noqa: F821


def _as_intrinsic(phase: Phase) -> Callable[..., None]:
    def typer(_: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            unpacked = [builder.extract_value(values[0], k) for k in range(len(_ARGUMENTS))]
            Emitter(builder, WIDTH, unpacked).emit(phase.tape)
            return context.get_dummy_value()

        return types.none(arguments), generate

    return intrinsic(typer)  # type: ignore[no-any-return]


def address_of(phase: Phase) -> int:
    """The phase's machine code: from memory, from the disk cache, or compiled now."""
    if phase.digest not in _compiled:
        # The tape is a global, not a closure, because Numba pickles closures into its cache key.
        entry = FunctionType(_entry.__code__, {"tape": _as_intrinsic(phase), "__name__": __name__})
        entry.__qualname__ = cache_name(f"phase_{phase.digest}", __file__)
        _compiled[phase.digest] = numba.cfunc(types.none(*_ARGUMENTS), cache=True, error_model="numpy")(entry)
    return int(_compiled[phase.digest].address)


@intrinsic  # type: ignore[untyped-decorator]
def call(_: Any, address: Any, arguments: Any) -> Any:
    """Call the compiled phase at an address."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        function = ir.FunctionType(ir.VoidType(), [I64] * len(_ARGUMENTS))
        unpacked = [builder.extract_value(values[1], k) for k in range(len(_ARGUMENTS))]
        builder.call(builder.inttoptr(values[0], function.as_pointer()), unpacked)
        return context.get_dummy_value()

    return types.none(types.int64, types.UniTuple(types.int64, len(_ARGUMENTS))), generate


@intrinsic  # type: ignore[untyped-decorator]
def take_ticket(_: Any, counter: Any) -> Any:
    """Atomically add 1 to `counter[0]`, and return what it was."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(counter)(context, builder, values[0]).data
        return builder.atomic_rmw("add", data, I64(1), "monotonic")

    return types.int64(counter), generate
