"""Runs that share launches give what each gives alone."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from running import SMALL, contents
from staging import assert_same_bits, keys, plain_task

import rolecall as rc
from rolecall.engine.batching import Batching
from rolecall.engine.cpu import Cpu
from rolecall.network.random import random_networks
from rolecall.world.simulation import Simulation
from rolecall.world.state import X


def test_each_seed_gives_the_bytes_of_its_own_run_also_when_extended(tmp_path):
    for generations in 4, 10:
        runs = rc.evolve_many(
            "patrol-crf-mixed", seeds=[3, 17, 5], out=tmp_path, generations=generations, settings=SMALL
        )
    rc.evolve("patrol-crf-mixed", seed=17, out=tmp_path / "alone", generations=10, settings=SMALL)
    assert contents(tmp_path / "seed-17") == contents(tmp_path / "alone")
    assert [run.experiment.seed for run in runs] == [3, 17, 5]
    assert len({run.champion.to_json() for run in runs}) == 3


def test_one_failed_run_does_not_stop_the_others(tmp_path):
    (tmp_path / "seed-0").touch()
    with pytest.raises(rc.RolecallError, match="seed-0 is a file"):
        rc.evolve_many("patrol-crf-4", seeds=[0, 1], out=tmp_path, generations=5, settings=SMALL)
    assert len((tmp_path / "seed-1" / "history.csv").read_text().splitlines()) == 1 + 5


class Gated(Cpu):
    """Holds its first launch until told, so that the other calls queue up."""

    def __init__(self):
        super().__init__(workers=1)
        self.launches, self.entered, self.go = [], threading.Event(), threading.Event()

    def advance(self, phases, states, networks, steps):
        self.launches.append(len(states))
        self.entered.set()
        assert self.go.wait(60)
        super().advance(phases, states, networks, steps)


def test_waiting_calls_share_one_launch_and_a_fault_stays_with_its_own():
    task = plain_task(fitness=lambda group: rc.lookup([1], group.any(lambda robot: robot.x > 5)))
    simulation, gated = Simulation(task, Cpu()), Gated()
    batching = Batching(gated)
    networks = [random_networks(2, 1, 3, hidden=k, links=8, seed=k) for k in range(4)]
    together = [simulation.start(keys(3 + k, seed=k), 2) for k in range(4)]
    for states in together:
        states.network[1::2] = 1
    together[2][X][0] = 9
    alone = [states.take(np.arange(len(states))) for states in together]
    with ThreadPoolExecutor(4) as threads:
        calls = []
        for states, batch in zip(together, networks, strict=True):
            calls.append(threads.submit(batching.advance, simulation.program.step, states, batch, 10))
            assert gated.entered.wait(60)
        while batching.waiting() < 3:
            time.sleep(0.001)
        gated.go.set()
    assert gated.launches == [3, 4 + 5 + 6]
    assert [type(call.exception()).__name__ for call in calls] == [
        "NoneType",
        "NoneType",
        "TrialFaultError",
        "NoneType",
    ]
    for k in (0, 1, 3):
        simulation.advance(alone[k], networks[k], 10)
        assert_same_bits(together[k], alone[k])
