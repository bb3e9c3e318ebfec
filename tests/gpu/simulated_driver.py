"""Stands in for NVIDIA's driver: device memory is an array, and Numba's CUDA simulator runs the kernels."""

import ctypes
import sys
import threading

import numba
import numpy as np
from cuda.bindings import driver
from numba import cuda

from rolecall.engine.gpu import device, kernel

OK = driver.CUresult.CUDA_SUCCESS
_NO_EFFECT = """cuInit cuDeviceGet cuDevicePrimaryCtxRetain cuCtxSetCurrent cuDeviceGetDefaultMemPool
    cuMemPoolSetAttribute cuFuncSetAttribute cuStreamCreate cuStreamDestroy cuEventCreate cuEventDestroy
    cuEventRecord cuEventSynchronize"""
_memory = {}
_simulating = threading.Lock()  # the simulator runs one kernel at a time


def _allocate(size, _):
    block = np.full(size, 0xAB, np.uint8)  # so that a missing copy shows
    _memory[block.ctypes.data] = block
    return OK, block.ctypes.data


def _copy(to, source, size, _):
    ctypes.memmove(to, source, size)
    return (OK,)


def _argument(model, words):
    """The next argument, from the words that the kernel would be given."""
    if isinstance(model, tuple):
        return getattr(model, "_make", tuple)([_argument(item, words) for item in model])
    if not isinstance(model, np.ndarray):
        return type(model)(next(words))
    _, _, size, itemsize, address, *sides = (next(words) for _ in range(5 + 2 * model.ndim))
    content = (ctypes.c_char * (size * itemsize)).from_address(address)
    return np.ndarray(sides[: model.ndim], model.dtype, content)


def _launch(loaded, blocks, _y, _z, lanes, warps, _depth, shared, _stream, pointers, _extra):
    function, model = loaded
    places = (ctypes.c_int64.from_address(pointers + 8 * k).value for k in range(10**6))
    launch = _argument(model, (ctypes.c_int64.from_address(place).value for place in places))
    with _simulating:
        function[blocks, (lanes, warps), 0, shared](*launch)
    return (OK,)


def install():
    assert numba.config.ENABLE_CUDASIM
    sys.setswitchinterval(1e-5)  # the simulator polls its threads at every barrier
    device.machine_code = lambda plan, launch, _: (
        cuda.jit(kernel.kernel_source(plan, launch.is_shared)),
        launch,
    )
    functions = dict.fromkeys(_NO_EFFECT.split(), lambda *_: (OK, None)) | {
        "cuDeviceGetAttribute": lambda *_: (OK, 48 * 1024),
        "cuMemGetInfo": lambda: (OK, 2**32, 2**32),
        "cuModuleLoadData": lambda code: (OK, code),
        "cuModuleGetFunction": lambda module, _: (OK, module),
        "cuMemAllocAsync": _allocate,
        "cuMemFreeAsync": lambda address, _: _memory.pop(address),
        "cuMemcpyHtoDAsync": _copy,
        "cuMemcpyDtoHAsync": _copy,
        "cuLaunchKernel": _launch,
    }
    for name, function in functions.items():
        setattr(driver, name, function)
