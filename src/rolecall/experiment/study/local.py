"""Jobs on this machine: on this process's threads, or in other processes.

The processes are plain interpreters, neither forked nor importing the user's script.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

from rolecall.engine.backend import Backend
from rolecall.experiment.study.job import Job, Runner, attempt, packed

# Ctrl-C reaches every process of a terminal, and is for the study's own to handle.
_START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from rolecall.experiment.study.worker import serve; serve(sys.argv[1], int(sys.argv[2]))"
)
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Threads(Runner):
    def __init__(self, backend: Backend, count: int) -> None:
        super().__init__()
        self._backend, self._count = backend, count

    def at_once(self) -> int:
        return self._count

    def run(self, job: Job) -> str | None:
        return attempt(job, self._backend, self.stopped)


class _Worker:
    """A process that takes up to `room` jobs at once."""

    def __init__(self, device: str, room: int) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, device, str(room)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.__stderr__ else subprocess.DEVNULL,  # a windowed program has none to pass on
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        assert self.process.stdin
        assert self.process.stdout
        self.orders, self.replies = self.process.stdin, self.process.stdout
        self.folders: list[Path] = []  # of its jobs
        self._reading = threading.Condition()
        self._failures: dict[Path, str | None] = {}
        self._has_ended = False
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        with contextlib.suppress(EOFError, pickle.UnpicklingError), self.replies:
            while True:
                folder, failure = pickle.load(self.replies)
                with self._reading:
                    self._failures[folder] = failure
                    self._reading.notify_all()
        self.process.wait()
        with self._reading:
            self._has_ended = True
            self._reading.notify_all()

    def send(self, order: bytes | int) -> None:
        """A packed job, or a number of threads."""
        with contextlib.suppress(OSError, ValueError):  # it has ended, as the wait for its reply will show
            self.orders.write(pickle.dumps(order))  # in one piece, since several threads may send
            self.orders.flush()

    def failure_in(self, folder: Path) -> str | None:
        """Wait for a job's reply. Raises `KeyError` if the process ends without one."""
        with self._reading:
            self._reading.wait_for(lambda: folder in self._failures or self._has_ended)
            return self._failures.pop(folder)

    def dismiss(self) -> None:
        with contextlib.suppress(OSError):
            self.orders.close()

    def join(self) -> None:
        self._reader.join()


class Processes(Runner):
    """On the CPU each has one run. On a GPU each has many, since one could not breed enough to fill it."""

    def __init__(self, count: int, device: str = "cpu", room: int = 1) -> None:
        super().__init__()
        self._count, self._device, self._room, self._threads = count, device, room, 1
        self._workers: list[_Worker] = []
        self._lock = threading.Lock()

    def at_once(self) -> int:
        return self._count * self._room

    def _worker_for(self, folder: Path) -> _Worker:
        """Runs of one condition keep together, so that they can share launches."""
        alive = [x for x in self._workers if x.process.poll() is None]
        free = [x for x in alive if len(x.folders) < self._room]
        for worker in free:
            if not worker.folders or any(x.parent == folder.parent for x in worker.folders):
                return worker
        if len(alive) >= self._count and free:
            return min(free, key=lambda x: len(x.folders))
        self._workers.append(_Worker(self._device, self._room))
        return self._workers[-1]

    def run(self, job: Job) -> str | None:
        order = packed(job)
        with self._lock:
            if self.stopped.is_set():
                return None
            worker = self._worker_for(job.folder)
            worker.folders.append(job.folder)
            if self._room == 1:
                worker.send(self._threads)
        worker.send(order)
        try:
            return worker.failure_in(job.folder)
        except KeyError:
            status = worker.process.returncode
            cause = f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
            return None if self.stopped.is_set() else f"its process {cause}"
        finally:
            with self._lock:
                worker.folders.remove(job.folder)

    def only_left(self, jobs: int) -> None:
        """The last runs take over the cores that have come free."""
        with self._lock:
            if not self.stopped.is_set() and self._room == 1 and self._count // jobs > self._threads:
                self._threads = self._count // jobs
                for worker in self._workers:
                    worker.send(self._threads)

    def stop(self) -> None:
        with self._lock:
            super().stop()
            for worker in self._workers:
                worker.dismiss()

    def close(self) -> None:
        for worker in self._workers:
            worker.join()
