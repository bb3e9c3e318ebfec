"""Several runs on one back end: calls that wait at the same time advance together, in one launch."""

import contextlib
import threading
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from rolecall.engine.backend import Backend
from rolecall.engine.packed import Networks
from rolecall.engine.states import States
from rolecall.engine.trace import Phase
from rolecall.errors import TrialFaultError


@dataclass
class _Call:
    states: States
    networks: Networks | None
    done: bool = False


@dataclass
class _Queue:
    waiting: list[_Call] = field(default_factory=list)
    turn: threading.Lock = field(default_factory=threading.Lock)


class Batching:
    """Give each run a thread. While one launch is under way, the other runs breed and queue for the next.

    Calls with other phases or another group size have queues of their own, and run at the same time.
    """

    workers = 1  # for each run

    def __init__(self, backend: Backend) -> None:
        self.robots_at_once, self.is_remote = backend.robots_at_once, backend.is_remote
        self._backend = backend
        self._queues: dict[Hashable, _Queue] = defaultdict(_Queue)
        self._lock = threading.Lock()

    def advance(self, phases: Sequence[Phase], states: States, networks: Networks | None, steps: int) -> None:
        code = tuple((phase.digest, phase.constants.tobytes()) for phase in phases)
        rows = states.trial_rows.tobytes(), states.robot_rows.tobytes(), states.layout.robot_rows
        wiring = networks is None, tuple(states.layout.input_rows), tuple(states.layout.output_rows)
        own = _Call(states, networks)
        with self._lock:
            queue = self._queues[code, rows, wiring, states.robots, steps]
            queue.waiting.append(own)
        with queue.turn:
            if not own.done:
                with self._lock:
                    # If a launch fails, each of its calls is made again by its own thread.
                    calls, queue.waiting = [own, *(x for x in queue.waiting if x is not own)], []
                self._launch(phases, calls, steps)
        states.raise_fault()

    def waiting(self) -> int:
        """How many calls have not been launched yet."""
        with self._lock:
            return sum(len(queue.waiting) for queue in self._queues.values())

    def _launch(self, phases: Sequence[Phase], calls: list[_Call], steps: int) -> None:
        states, batches = (
            States.joined([call.states for call in calls]),
            [x.networks for x in calls if x.networks],
        )
        lengths = [len(call.states) for call in calls]
        if batches:
            states.network += np.repeat(np.cumsum([0, *(batch.size for batch in batches[:-1])]), lengths)
        with contextlib.suppress(TrialFaultError):  # only the call that it belongs to raises it
            self._backend.advance(phases, states, Networks.joined(batches) if batches else None, steps)
        for call, own in zip(
            calls, np.split(np.arange(len(states)), np.cumsum(lengths[:-1], dtype=int)), strict=True
        ):
            call.states.put(slice(None), states.take(own))
            call.done = True
