"""Choosing where trials run."""

from rolecall.engine.backend import Backend
from rolecall.engine.cpu import Cpu
from rolecall.engine.eager import NumPy
from rolecall.errors import RolecallError
from rolecall.settings import suggest


def backend_for(device: str, workers: int | None) -> Backend:
    if device == "cpu":
        return Cpu(workers)
    if device == "numpy":
        return NumPy()
    if device == "cuda":
        raise RolecallError("this version of Rolecall has no CUDA back end: use --device cpu")
    raise RolecallError(f"unknown device {device!r}. {suggest(device, ['cpu', 'cuda', 'numpy'])}")
