"""Advancing trials on a GPU, in rounds."""

import contextlib
import functools
from collections.abc import Sequence

import numpy as np

from rolecall.engine.gpu.device import Gpu
from rolecall.engine.gpu.emit import WARP
from rolecall.engine.gpu.kernel import MOST_WARPS, Launch
from rolecall.engine.gpu.plan import Plan, plan_of
from rolecall.engine.gpu.streams import streams_of
from rolecall.engine.packed import Networks
from rolecall.engine.pool import NO_NETWORKS, pool_of
from rolecall.engine.rounds import rounds
from rolecall.engine.states import States
from rolecall.engine.trace import Phase
from rolecall.errors import TrialFaultError

_ROUND_OVERHEAD = 20  # steps: a launch, and copying the statuses back

_gpu = functools.cache(Gpu)


def first_launch(plan: Plan, states: States, networks: Networks | None, shared_bytes: int) -> Launch:
    """A block's rows lie in shared memory if they fit."""
    pool = pool_of(states, networks or NO_NETWORKS)
    streams, stride = streams_of(networks or NO_NETWORKS, pool)
    rows = states.layout.trial_rows + states.robots * stride
    blocks = -(-len(states) // WARP) * (4 * WARP * rows > shared_bytes)
    living, work = np.empty(len(states), np.int32), np.empty((blocks, rows, WARP), np.int32)
    return Launch(living, 0, plan.parameters, plan.constants, pool, streams, work, stride)


class Cuda:
    robots_at_once = 2**20
    is_remote = True
    workers = 8  # each call has a stream of its own

    def __init__(self) -> None:
        self._gpu = _gpu()
        self.shared_bytes = self._gpu.shared_bytes
        # A call that needs more is split. Other calls run at the same time, so each takes only a part.
        self.most_bytes = min(self._gpu.free_bytes // 16, 2**32)

    def advance(self, phases: Sequence[Phase], states: States, networks: Networks | None, steps: int) -> None:
        plan = plan_of(tuple(phases))
        launch = first_launch(plan, states, networks, self.shared_bytes)
        needed = sum(
            x.nbytes for x in (states.trial, states.robot, states.neurons, *launch.streams, launch.work)
        )
        if needed > self.most_bytes and len(states) > 1:
            for half in np.array_split(np.arange(len(states)), 2):
                part = states.take(half)
                used, part.network[:] = np.unique(part.network, return_inverse=True)
                with contextlib.suppress(TrialFaultError):
                    self.advance(phases, part, networks and networks.take(used), steps)
                states.put(half, part)
        elif len(states):
            self._run(plan, launch, states, steps)
        states.raise_fault()

    def _run(self, plan: Plan, launch: Launch, states: States, steps: int) -> None:
        turns = -(-states.robots // MOST_WARPS)
        status, warps = states.status.copy(), -(-states.robots // turns)
        with self._gpu.queue(plan, launch) as queue:
            for living, length in rounds(status, steps, lambda _: _ROUND_OVERHEAD):
                found = living.copy()
                queue.run(launch._replace(living=found, steps=length), warps)
                status[living] = found
            for array in states.trial, states.robot, states.neurons:
                queue.fetch(array)
