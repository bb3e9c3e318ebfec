"""Choosing where trials run."""

import functools
import importlib.util

from rolecall.engine.backend import Backend
from rolecall.engine.batching import Batching
from rolecall.engine.cpu import Cpu
from rolecall.engine.eager import NumPy
from rolecall.errors import RolecallError


def require_extra(module: str, extra: str, user: str) -> None:
    if not importlib.util.find_spec(module):
        raise RolecallError(
            f'{user} needs the `{extra}` extra: in Rolecall\'s folder, run pip install ".[{extra}]"'
        )


def backend_for(device: str, workers: int | None) -> Backend:
    if device == "cpu":
        return Cpu(workers)
    if device == "numpy":
        return NumPy()
    if device == "cuda":
        require_extra("numba_cuda", "cuda", "--device cuda")
        from rolecall.engine.gpu.backend import Cuda

        return Cuda()
    raise RolecallError(f"unknown device {device!r}. Choose cpu, cuda for a GPU, or numpy.")


@functools.cache
def shared_backend(device: str) -> Backend:
    """For all the runs in a worker process. On a GPU they share launches."""
    return Batching(backend_for(device, 1)) if device == "cuda" else backend_for(device, 1)
