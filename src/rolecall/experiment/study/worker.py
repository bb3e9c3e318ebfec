"""A local worker's side: it takes jobs on standard input, and says on standard output why one failed.

It stops when its input closes, which happens however the study's own process ends.
"""

import contextlib
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from typing import BinaryIO

from rolecall.experiment.devices import shared_backend
from rolecall.experiment.study.job import GRACE, Job, attempt


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    # On Windows, importing SciPy hangs while a thread waits for standard input.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a user's code prints is no reply
    sys.stdout = sys.stderr
    return orders, replies


def serve(device: str, room: int) -> None:
    """Do up to `room` jobs at once."""
    orders, replies = _private_pipes()
    backend, stop, jobs = shared_backend(device), threading.Event(), queue.SimpleQueue[bytes | None]()
    replying = threading.Lock()

    def end(*_: object) -> None:
        stop.set()
        jobs.put(None)

    def listen() -> None:
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                if isinstance(order := pickle.load(orders), int):
                    backend.workers = order
                else:
                    jobs.put(order)
        end()
        time.sleep(GRACE)
        os._exit(1)

    def work() -> None:
        try:
            while (order := jobs.get()) is not None:
                job: Job = pickle.loads(order)
                failure = attempt(job, backend, stop)
                if stop.is_set():
                    break
                with replying, contextlib.suppress(OSError):  # the study has gone, as the listener will find
                    pickle.dump((job.folder, failure), replies)
            jobs.put(None)  # for the next thread
        except BaseException:
            traceback.print_exc()
            os._exit(1)

    signal.signal(signal.SIGTERM, end)  # as at a batch system's time limit
    threading.Thread(target=listen, daemon=True).start()
    helpers = [threading.Thread(target=work) for _ in range(room - 1)]
    for helper in helpers:
        helper.start()
    work()
    for helper in helpers:
        helper.join()
    os._exit(128 + signal.SIGTERM)  # a normal exit would wait for the listener's hold on its pipe
