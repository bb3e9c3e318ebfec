"""Jobs on this machine: threads that share a GPU's launches, or a process for each core.

The processes are plain interpreters, neither forked nor importing the user's script. Each stops when its
standard input closes, which happens however the study's own process ends.
"""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback

from rolecall.engine.backend import Backend
from rolecall.engine.cpu import Cpu
from rolecall.experiment.study.job import GRACE, Job, Runner, attempt, packed

# Ctrl-C reaches every process of a terminal, and is for the study's own to handle.
_START = f"import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); import {__name__} as x; x.serve()"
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
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        assert self.process.stdin
        assert self.process.stdout
        self.orders, self.replies = self.process.stdin, self.process.stdout

    def send(self, order: bytes | int) -> None:
        """A packed job, or a number of threads."""
        with contextlib.suppress(OSError, ValueError):  # it has ended, as the wait for its reply will show
            self.orders.write(pickle.dumps(order))  # in one piece, since two threads may send
            self.orders.flush()

    def dismiss(self) -> None:
        with contextlib.suppress(OSError):
            self.orders.close()


class Processes(Runner):
    def __init__(self, cores: int) -> None:
        super().__init__()
        self._cores, self._threads = cores, 1
        self._workers: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()

    def at_once(self) -> int:
        return self._cores

    def run(self, job: Job) -> str | None:
        order = packed(job)
        with self._lock:
            if self.stopped.is_set():
                return None
            if not self._idle:
                self._workers.append(_Worker())
                self._idle.append(self._workers[-1])
            worker = self._idle.pop()
            worker.send(self._threads)
        worker.send(order)
        try:
            failure: str | None = pickle.load(worker.replies)
        except EOFError:
            status = worker.process.wait()
            cause = f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
            return None if self.stopped.is_set() else f"its process {cause}"
        with self._lock:
            self._idle.append(worker)
        return failure

    def only_left(self, jobs: int) -> None:
        """The last runs take over the cores that have come free."""
        with self._lock:
            if not self.stopped.is_set() and self._cores // jobs > self._threads:
                self._threads = self._cores // jobs
                for worker in self._workers:
                    worker.send(self._threads)

    def stop(self) -> None:
        with self._lock:
            super().stop()
            for worker in self._workers:
                worker.dismiss()

    def close(self) -> None:
        for worker in self._workers:
            worker.process.wait()
            worker.replies.close()


def serve() -> None:
    """A worker's life."""
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # what a user's code prints is no reply
    backend, stop, jobs = Cpu(1), threading.Event(), queue.SimpleQueue[bytes | None]()

    def end(*_: object) -> None:
        stop.set()
        jobs.put(None)

    def listen() -> None:
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                if isinstance(order := pickle.load(sys.stdin.buffer), int):
                    backend.workers = order
                else:
                    jobs.put(order)
        end()
        time.sleep(GRACE)
        os._exit(1)

    signal.signal(signal.SIGTERM, end)  # as at a batch system's time limit
    threading.Thread(target=listen, daemon=True).start()
    status = 1
    try:
        while (order := jobs.get()) is not None:
            failure = attempt(pickle.loads(order), backend, stop)
            if stop.is_set():
                break
            pickle.dump(failure, replies)
        status = 128 + signal.SIGTERM
    except BrokenPipeError:
        pass
    except BaseException:
        traceback.print_exc()
    os._exit(status)  # a normal exit would wait for the listener's hold on standard input
