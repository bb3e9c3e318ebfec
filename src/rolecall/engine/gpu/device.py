"""A GPU through its driver. numba-cuda's own launcher frees memory in a way that stalls every stream."""

import contextlib
import os
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from cuda.bindings import driver
from numpy.typing import NDArray

from rolecall.engine.gpu.emit import WARP
from rolecall.engine.gpu.kernel import ENTRY, Launch, machine_code
from rolecall.engine.gpu.plan import Plan
from rolecall.errors import RolecallError

_Attribute = driver.CUdevice_attribute


def _checked(result: tuple[Any, ...]) -> Any:
    error, *values = result
    if error != driver.CUresult.CUDA_SUCCESS:
        raise RolecallError(f"the GPU's driver reported {error.name}")
    return values[0] if len(values) == 1 else values


def words_of(value: Any, addresses: dict[int, int]) -> list[int]:
    """A kernel's arguments as Numba flattens them. `addresses` are those of the arrays, by their ids."""
    if isinstance(value, tuple):
        return [word for item in value for word in words_of(item, addresses)]
    if isinstance(value, np.ndarray):
        return [0, 0, value.size, value.itemsize, addresses[id(value)], *value.shape, *value.strides]
    return [int(value)]


class Gpu:
    """The first that is visible."""

    def __init__(self) -> None:
        os.environ.setdefault("CUDA_DEVICE_MAX_CONNECTIONS", "32")  # streams that can run side by side
        try:
            _checked(driver.cuInit(0))
            device = _checked(driver.cuDeviceGet(0))
        except (RolecallError, RuntimeError):
            raise RolecallError(
                "no NVIDIA GPU can be used: check that `nvidia-smi` shows one, with a driver for CUDA 13 "
                "(release 580 or newer), or use --device cpu"
            ) from None
        major, minor, self.shared_bytes = (
            _checked(driver.cuDeviceGetAttribute(attribute, device))
            for attribute in (
                _Attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                _Attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                _Attribute.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
            )
        )
        self._capability, self._context = (major, minor), _checked(driver.cuDevicePrimaryCtxRetain(device))
        _checked(driver.cuCtxSetCurrent(self._context))
        self.free_bytes = int(_checked(driver.cuMemGetInfo())[0])
        # Else freed memory goes back to the system at every wait.
        kept = driver.CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, driver.cuuint64_t(2**30)
        _checked(driver.cuMemPoolSetAttribute(_checked(driver.cuDeviceGetDefaultMemPool(device)), *kept))
        self._kernels: dict[tuple[str, bool], Any] = {}
        self._loading = threading.Lock()

    def _kernel(self, plan: Plan, launch: Launch) -> Any:
        if (key := (plan.code, launch.is_shared)) not in self._kernels:
            with self._loading:
                if key not in self._kernels:
                    code = machine_code(plan, launch, self._capability)
                    module = _checked(driver.cuModuleLoadData(code))
                    kernel = _checked(driver.cuModuleGetFunction(module, ENTRY.encode()))
                    most = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
                    _checked(driver.cuFuncSetAttribute(kernel, most, self.shared_bytes))
                    self._kernels[key] = kernel
        return self._kernels[key]

    @contextlib.contextmanager
    def queue(self, plan: Plan, launch: Launch) -> Iterator["Queue"]:
        """A stream for this thread, and room for the launch's arrays."""
        _checked(driver.cuCtxSetCurrent(self._context))
        with contextlib.ExitStack() as cleanup:
            yield Queue(self._kernel(plan, launch), launch, cleanup)


class Queue:
    def __init__(self, kernel: Any, launch: Launch, cleanup: contextlib.ExitStack) -> None:
        self._kernel = kernel
        self._stream = _checked(driver.cuStreamCreate(driver.CUstream_flags.CU_STREAM_NON_BLOCKING))
        cleanup.callback(driver.cuStreamDestroy, self._stream)
        # A thread that waits for this sleeps, where one that waits for a stream would spin.
        flags = driver.CUevent_flags.CU_EVENT_BLOCKING_SYNC | driver.CUevent_flags.CU_EVENT_DISABLE_TIMING
        self._event = _checked(driver.cuEventCreate(flags))
        cleanup.callback(driver.cuEventDestroy, self._event)
        sent = [x for x in (launch.constants, *launch.pool, *launch.streams) if isinstance(x, np.ndarray)]
        arrays = [launch.living, launch.work, *sent]
        starts = np.cumsum([0, *(-(-x.nbytes // 256) * 256 for x in arrays)]).tolist()
        memory = _checked(driver.cuMemAllocAsync(starts[-1], self._stream))
        cleanup.callback(driver.cuMemFreeAsync, memory, self._stream)
        self._addresses = {id(x): int(memory) + start for x, start in zip(arrays, starts, strict=False)}
        self._living = self._addresses[id(launch.living)]
        for array in sent:
            self._send(array)

    def _send(self, array: NDArray[Any]) -> None:
        if array.size:
            _checked(
                driver.cuMemcpyHtoDAsync(
                    self._addresses[id(array)], array.ctypes.data, array.nbytes, self._stream
                )
            )

    def fetch(self, array: NDArray[Any]) -> None:
        """Into memory that can be paged, a copy has ended when it returns."""
        if array.size:
            _checked(
                driver.cuMemcpyDtoHAsync(
                    array.ctypes.data, self._addresses[id(array)], array.nbytes, self._stream
                )
            )

    def run(self, launch: Launch, warps: int) -> None:
        """Only `living`, which may be shorter, and `steps` may differ from the first launch's."""
        self._addresses[id(launch.living)] = self._living
        self._send(launch.living)
        words = np.array(words_of(launch, self._addresses), np.int64)
        pointers = words.ctypes.data + 8 * np.arange(len(words), dtype=np.int64)
        grid, block = (-(-len(launch.living) // WARP), 1, 1), (WARP, warps, 1)
        shared = 4 * WARP * launch.work.shape[1] * launch.is_shared
        _checked(
            driver.cuLaunchKernel(self._kernel, *grid, *block, shared, self._stream, pointers.ctypes.data, 0)
        )
        _checked(driver.cuEventRecord(self._event, self._stream))
        _checked(driver.cuEventSynchronize(self._event))
        self.fetch(launch.living)
