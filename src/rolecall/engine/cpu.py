"""The CPU back end: trials run sixteen to a vector, and threads take vectors from one queue.

Trials advance in rounds. Between rounds the living ones are packed into full vectors again.
"""

import functools
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.cache import compiled
from rolecall.engine.layout import Status
from rolecall.engine.native import WIDTH, address_of, call, take_ticket
from rolecall.engine.packed import Networks
from rolecall.engine.states import States
from rolecall.engine.trace import Phase
from rolecall.engine.union import ABSENT, Ints
from rolecall.engine.vector import NO_NETWORKS, Pool, Vector, fill, new_vector, pool_of, save
from rolecall.errors import RolecallError

MOST_WORKERS = 1024
_FIRST_ROUND, _LONGEST_ROUND = 32, 1024  # steps
_ENDED_PER_ROUND = 0.08  # balances idle lanes against the cost of packing


@compiled
def _run_round(
    ticket: NDArray[np.int64],
    living: Ints,
    steps: int,
    phases: NDArray[np.int64],
    vector: Vector,
    pool: Pool,
    networks: Networks,
) -> None:
    robots, status, trials = pool.robot.shape[1], vector.trial[0], vector.trials
    trial, robot = np.int64(vector.trial.ctypes.data), np.int64(vector.robot.ctypes.data)
    wiring, weights = np.int64(vector.wiring.ctypes.data), np.int64(vector.weights.ctypes.data)
    while True:
        first = WIDTH * take_ticket(ticket)
        if first >= len(living):
            return
        stride = fill(vector, living[first : first + WIDTH], pool, networks)
        for step in range(steps):
            for k in range(len(phases)):
                call(phases[k, 0], (phases[k, 1], trial, robot, wiring, weights, robots, stride))
            ended = False
            for lane in range(WIDTH):
                ended |= (status[lane] != 0) & (trials[lane] != ABSENT)
            last = step == steps - 1
            if (ended or last) and not save(vector, stride, pool, last):
                break


@functools.cache
def _threads(count: int, process: int) -> ThreadPoolExecutor:
    """One pool for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(count, "rolecall")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Cpu:
    def __init__(self, workers: int | None = None) -> None:
        self.workers = available_cores() if workers is None else workers
        if not 1 <= self.workers <= MOST_WORKERS:
            raise RolecallError(f"workers should be from 1 to {MOST_WORKERS}, not {workers}")

    def advance(self, phases: Sequence[Phase], states: States, networks: Networks | None, steps: int) -> None:
        networks = networks or NO_NETWORKS
        table = np.array([(address_of(phase), phase.constants.ctypes.data) for phase in phases], np.int64)
        pool = pool_of(states, networks)
        living = np.flatnonzero(states.status == Status.RUNNING).astype(np.int32)
        vectors = [new_vector(states, networks, WIDTH) for _ in range(self._workers_for(living))]
        length = _FIRST_ROUND
        while steps > 0 and len(living):
            length = min(length, steps)
            run = functools.partial(_run_round, np.zeros(1, np.int64), living, length, table)
            helpers = [
                _threads(self.workers - 1, os.getpid()).submit(run, vector, pool, networks)
                for vector in vectors[1 : self._workers_for(living)]
            ]
            try:
                run(vectors[0], pool, networks)
            finally:  # even after Ctrl-C: the helpers read the phases' constants by address
                for helper in helpers:
                    helper.result()
            steps -= length
            before, living = len(living), living[states.status[living] == Status.RUNNING]
            ended = max(1 - len(living) / before, _ENDED_PER_ROUND / 4)
            length = min(max(int(length * _ENDED_PER_ROUND / ended), _FIRST_ROUND), _LONGEST_ROUND)
        states.raise_fault()

    def _workers_for(self, living: Ints) -> int:
        return min(self.workers, -(-len(living) // WIDTH))
