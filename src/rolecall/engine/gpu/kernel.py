"""The kernel: a block runs 32 trials, with a lane for each trial and a warp for each robot.

All use of numba-cuda is here. Under Numba's CUDA simulator the same kernel runs as Python, and its stages
as one-lane code on the CPU.
"""

import hashlib
import importlib.metadata
import re
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest import mock

import filelock
import numba
import numpy as np
from numba import cuda

from rolecall.engine.cache import cache_folder, source_digest
from rolecall.engine.emit import I64
from rolecall.engine.gpu.emit import WARP, PtxEmitter, ThreadEmitter, stage_typer
from rolecall.engine.gpu.plan import Plan
from rolecall.engine.gpu.streams import Streams
from rolecall.engine.pool import Pool, copy_in, copy_out
from rolecall.engine.rows import Ints
from rolecall.files import write_atomically

ENTRY = "run_round"  # the kernel's name in its machine code
MOST_WARPS = 16  # of a block
_MOST_REGISTERS = 2**16 // (32 * MOST_WARPS)  # of a thread, so that such a block can be launched


class Launch(NamedTuple):
    """The kernel's arguments."""

    living: Ints  # the trials to run. Afterwards it holds their statuses.
    steps: int
    parameters: tuple[np.int32, ...]
    constants: Ints
    pool: Pool
    streams: Streams
    work: Ints  # by block, row and lane. It has no blocks if their rows lie in shared memory.
    stride: int  # rows of each robot

    @property
    def is_shared(self) -> bool:
        return not len(self.work)


def _device_functions(plan: Plan) -> tuple[Callable[..., Any], ...]:
    if numba.config.ENABLE_CUDASIM:
        one_lane = numba.extending.intrinsic(stage_typer(plan, ThreadEmitter, numba.types.none))
        on_cpu = numba.njit(lambda arrays, numbers, parameters: one_lane(arrays, numbers, parameters))

        def run_stage(arrays: Any, numbers: Any, parameters: Any) -> None:
            on_cpu(tuple(getattr(x, "_ary", x) for x in arrays), numbers, parameters)

        return run_stage, lambda words, rows: words.reshape(rows, WARP), copy_in, copy_out
    from numba.cuda import extending, types

    def in_rows(_: Any, words: Any, rows: Any) -> Any:  # numba-cuda's reshape would link a library
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            array = context.make_array(signature.return_type)(context, builder)
            first = context.make_array(words)(context, builder, values[0]).data
            shape, strides = [values[1], I64(WARP)], [I64(4 * WARP), I64(4)]
            context.populate_array(
                array, data=first, shape=shape, strides=strides, itemsize=I64(4), meminfo=None
            )
            return array._getvalue()

        return words.copy(ndim=2)(words, rows), generate

    emitted = map(extending.intrinsic, (stage_typer(plan, PtxEmitter, types.none), in_rows))
    return *emitted, *map(extending.register_jitable, (copy_in, copy_out))


def kernel_source(plan: Plan, is_shared: bool) -> Callable[..., None]:
    (run_stage, in_rows, to_lane, from_lane), stages = _device_functions(plan), len(plan.stages)

    def run_round(
        living: Ints,
        steps: int,
        parameters: tuple[np.int32, ...],
        constants: Ints,
        pool: Pool,
        streams: Streams,
        work: Ints,
        stride: int,
    ) -> None:
        lane, warp, warps = np.int32(cuda.threadIdx.x), np.int32(cuda.threadIdx.y), np.int32(cuda.blockDim.y)
        place, robots, each = cuda.blockIdx.x * WARP + lane, np.int32(pool.robot.shape[1]), np.int32(stride)
        if is_shared:
            rows = in_rows(cuda.shared.array(0, numba.int32), work.shape[1])
        else:
            rows = work[cuda.blockIdx.x]
        robot_rows, running = rows[len(rows) - robots * stride :], place < len(living)
        trial, copies = living[place] if running else 0, running and warp == 0
        network = pool.network[trial]
        arrays = constants, rows, robot_rows, streams.wiring[network], streams.weights[network]
        for row in range(warp, len(rows), warps):
            rows[row, lane] = 0
        cuda.syncthreads()
        if copies:
            to_lane(pool, trial, streams.remembered[network], rows, robot_rows, stride, lane)
        cuda.syncthreads()
        for _ in range(steps):
            for stage in range(stages):
                if running:
                    run_stage(arrays, (np.int32(stage), lane, warp, warps, robots, each), parameters)
                cuda.syncthreads()
            running = running and rows[0, lane] == 0  # the status
            if not cuda.syncthreads_or(np.int32(running)):
                break
        if copies:
            from_lane(pool, trial, streams.remembered[network], rows, robot_rows, stride, lane)
            living[place] = rows[0, lane]

    return run_round


def ptx_of(plan: Plan, launch: Launch, capability: tuple[int, int]) -> str:
    """This needs no GPU."""
    from numba.cuda.typing.typeof import typeof

    source, signature = kernel_source(plan, launch.is_shared), tuple(map(typeof, launch))
    # numba-cuda asks the GPU for its capability even when it is given one.
    device = SimpleNamespace(compute_capability=capability)
    with mock.patch("numba.cuda.dispatcher.get_current_device", return_value=device):
        ptx = str(cuda.compile_ptx(source, signature, cc=capability)[0])
    return ptx.replace(re.findall(r"\.entry (\w+)", ptx)[0], ENTRY)


def assemble(ptx: str, capability: tuple[int, int]) -> tuple[bytes, str]:
    """The machine code, and the assembler's report."""
    from cuda.bindings import nvjitlink

    options = ["-arch=sm_{}{}".format(*capability), f"-maxrregcount={_MOST_REGISTERS}", "-Xptxas=-v"]
    linker = nvjitlink.create(len(options), options)
    try:
        nvjitlink.add_data(linker, nvjitlink.InputType.PTX, ptx.encode(), len(ptx), "kernel")
        nvjitlink.complete(linker)
        code, log = (
            bytearray(nvjitlink.get_linked_cubin_size(linker)),
            bytearray(nvjitlink.get_info_log_size(linker)),
        )
        nvjitlink.get_linked_cubin(linker, code)
        nvjitlink.get_info_log(linker, log)
    finally:
        nvjitlink.destroy(linker)
    return bytes(code), log.decode()


def _built_once(name: str, build: Callable[[], bytes]) -> bytes:
    """Other processes wait for the first that builds it."""
    try:
        file = cache_folder() / name
        if not file.exists():
            with filelock.FileLock(file.with_suffix(".lock")):
                if not file.exists():
                    write_atomically(file, build())
        return file.read_bytes()
    except (OSError, RuntimeError):  # there is nowhere to keep it
        return build()


def machine_code(plan: Plan, launch: Launch, capability: tuple[int, int]) -> bytes:
    made_of = (
        plan.code,
        launch.is_shared,
        capability,
        source_digest(__file__),
        importlib.metadata.version("numba-cuda"),
    )
    name = f"kernel-{hashlib.sha256(repr(made_of).encode()).hexdigest()[:32]}.cubin"
    return _built_once(name, lambda: assemble(ptx_of(plan, launch, capability), capability)[0])
