"""A cluster worker's side: a few seconds of one run, from its files to its files, with no shared disk."""

import functools
import hashlib
import importlib.metadata
import pickle
import tempfile
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from rolecall.experiment.devices import shared_backend
from rolecall.experiment.study.job import Job, attempt

_stopped: set[str] = set()  # the studies whose users have pressed Ctrl-C


class Slice(NamedTuple):
    files: dict[str, bytes]  # those that changed
    finished: bool
    failure: str | None


class _Deadline(threading.Event):
    """Set once the time is up, but never before the first generation, so that every slice gains one."""

    def __init__(self, seconds: float, study: str) -> None:
        super().__init__()
        self._seconds, self._study = seconds, study
        self._began: float | None = None
        self.passed = False

    def is_set(self) -> bool:
        if self._began is None:
            self._began = time.monotonic()
        elif time.monotonic() - self._began >= self._seconds or self._study in _stopped:
            self.passed = True
        return self.passed


@functools.cache
def fingerprint() -> str:
    """Of all that a run's bytes depend on. A version number alone would miss a checkout that has moved on."""
    package = Path(__file__).parents[2]
    code = "".join(file.read_text("utf-8") for file in sorted(package.rglob("*.py"), key=Path.as_posix))
    versions = (f"{name} {importlib.metadata.version(name)}" for name in ("rolecall", "numpy", "numba"))
    return f"{', '.join(versions)}, code {hashlib.sha256(code.encode()).hexdigest()[:8]}"


def stop(study: str) -> None:
    _stopped.add(study)


def run_slice(order: bytes, files: Mapping[str, bytes], device: str, study: str, home: str) -> Slice:
    """`home` is what to call the run's folder in a message."""
    import distributed

    job: Job = pickle.loads(order)
    deadline = _Deadline(job.save_every, study)
    scratch = distributed.get_worker().local_directory  # which Dask clears if its worker is killed
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        failure = attempt(
            job._replace(folder=Path(folder), save_every=float("inf")), shared_backend(device), deadline
        )
        now = {file.name: file.read_bytes() for file in Path(folder).glob("[!.]*")}
    changed = {name: content for name, content in now.items() if content != files.get(name)}
    return Slice(changed, not deadline.passed and not failure, failure and failure.replace(folder, home))
