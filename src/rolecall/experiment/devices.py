"""Choosing where trials run."""

import importlib.util

from rolecall.engine.backend import Backend
from rolecall.engine.cpu import Cpu
from rolecall.engine.eager import NumPy
from rolecall.errors import RolecallError


def backend_for(device: str, workers: int | None) -> Backend:
    if device == "cpu":
        return Cpu(workers)
    if device == "numpy":
        return NumPy()
    if device == "cuda":
        if not importlib.util.find_spec("numba_cuda"):
            raise RolecallError(
                "--device cuda needs the `cuda` extra: in Rolecall's folder, run pip install '.[cuda]'"
            )
        from rolecall.engine.cuda import Cuda

        return Cuda()
    raise RolecallError(f"unknown device {device!r}. Choose cpu, cuda for a GPU, or numpy.")
