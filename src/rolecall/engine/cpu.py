"""The CPU back end: trials run sixteen to a vector, and threads take vectors from one queue."""

import functools
import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.cache import compiled
from rolecall.engine.native import address_of, call, nonzero_lanes, take_ticket
from rolecall.engine.packed import Networks
from rolecall.engine.pool import NO_NETWORKS, Pool, pool_of
from rolecall.engine.rounds import rounds
from rolecall.engine.rows import WIDTH, Ints
from rolecall.engine.states import States
from rolecall.engine.teamwork import together
from rolecall.engine.trace import Phase
from rolecall.engine.vector import Vector, fill, new_vector, save
from rolecall.errors import RolecallError

MOST_WORKERS = 1024
# In steps of one vector: packing it, and starting a round from Python.
_PACKING, _LAUNCH = 6, 100
_WORTH_A_THREAD = 4000  # updates of one robot by one phase: about 0.1 ms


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
    robots = pool.robot.shape[1]
    trial, robot = np.int64(vector.trial.ctypes.data), np.int64(vector.robot.ctypes.data)
    wiring, weights = np.int64(vector.wiring.ctypes.data), np.int64(vector.weights.ctypes.data)
    while True:
        first = WIDTH * take_ticket(ticket)
        if first >= len(living):
            return
        stride = fill(vector, living[first : first + WIDTH], pool, networks)
        ended = 0
        for step in range(steps):
            for k in range(len(phases)):
                call(phases[k, 0], (phases[k, 1], trial, robot, wiring, weights, robots, stride * WIDTH))
            before, ended, last = ended, nonzero_lanes(trial), step == steps - 1  # row 0 is the status
            if (ended != before or last) and not save(vector, stride, pool, last):
                break


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Cpu:
    robots_at_once = 2**15
    is_remote = False

    def __init__(self, workers: int | None = None) -> None:
        self.workers = available_cores() if workers is None else workers
        if not 1 <= self.workers <= MOST_WORKERS:
            raise RolecallError(f"workers should be from 1 to {MOST_WORKERS}, not {workers}")

    def advance(self, phases: Sequence[Phase], states: States, networks: Networks | None, steps: int) -> None:
        networks = networks or NO_NETWORKS
        table = np.array([(address_of(phase), phase.constants.ctypes.data) for phase in phases], np.int64)
        pool = pool_of(states, networks)
        vectors = [new_vector(states, networks, WIDTH) for _ in range(self._workers_for(len(states)))]

        # The phases are bound here so that their constants, read by address, outlive a Ctrl-C.
        def run(
            ticket: NDArray[np.int64], living: Ints, length: int, vector: Vector, _: object = phases
        ) -> None:
            _run_round(ticket, living, length, table, vector, pool, networks)

        for living, length in rounds(states.status, steps, self._overhead):
            calls = len(living) // WIDTH * states.robots * length * len(phases)
            ticket = np.zeros(1, np.int64)
            busy = vectors[: min(self._workers_for(len(living)), 1 + calls // _WORTH_A_THREAD)]
            together([functools.partial(run, ticket, living, length, x) for x in busy], self.workers)
        states.raise_fault()

    def _workers_for(self, trials: int) -> int:
        return min(self.workers, -(-trials // WIDTH))

    def _overhead(self, trials: int) -> float:
        return _PACKING + _LAUNCH * self._workers_for(trials) * WIDTH / trials
