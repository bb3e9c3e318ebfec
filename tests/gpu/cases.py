"""What the CUDA back end is held to, on a GPU and under the simulator alike."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from staging import assert_same_bits, keys, plain_task

import rolecall as rc
from rolecall.engine.cpu import Cpu
from rolecall.experiment.sources import experiment_from
from rolecall.network.random import random_networks
from rolecall.world.simulation import Simulation

EXAMPLES = sorted(
    file for file in (Path(__file__).parents[2] / "examples").iterdir() if file.suffix in (".py", ".toml")
)


def pillars():
    walls = [
        rc.Wall((x, y), (x + 0.05, y + 0.03)) for x in np.arange(-1, 1, 0.4) for y in np.arange(-1, 1, 0.4)
    ]
    sensors = [rc.Obstacles(0.3), rc.Obstacles(0.3, "rays"), rc.RangeAndBearing(1.0, senders=2)]
    channel = rc.Channel(loss=0.2, delay=2, occluded=True)
    changes = {"robots": 14, "steps": 200, "noise": 0.05, "collisions": "end"}
    return plain_task(arena=rc.Arena(*walls), sensors=sensors, channels=channel, **changes)


def tasks(names):
    return {
        str(name): pillars() if name == "pillars" else experiment_from(name).task.build() for name in names
    }


def assert_agrees_with_the_cpu(task, backend, trials, steps):
    """Steps give the CPU's bits, also when advanced in two calls."""
    results = []
    for simulation, calls in (Simulation(task, Cpu()), [steps]), (Simulation(task, backend), [1, steps - 1]):
        program = simulation.program
        networks = random_networks(5, len(program.inputs), len(program.outputs), hidden=6, links=60)
        states = simulation.start(keys(trials), max(task.robots), keep_scratch=True)
        states.network[:] = np.arange(trials) % networks.size
        for count in calls:
            simulation.advance(states, networks, count)
        results.append(states)
    assert_same_bits(*results)
    return results[0]


def assert_a_fault_is_raised(backend):
    task = plain_task(fitness=lambda group: rc.lookup([1, 2, 3], group.step))
    simulation = Simulation(task, backend, lambda senses: {})
    with pytest.raises(rc.RolecallError, match="outside 0 to 2"):
        simulation.advance(simulation.start(keys(3), 2), None, 10)


def assert_a_large_group_agrees(backend, steps):
    """More robots than a block has warps, and than a word has bits."""
    task = plain_task(robots=35, steps=steps, start=rc.Box((-1, 1), (-1, 1)), sensors=[rc.Obstacles(0.5)])
    assert_agrees_with_the_cpu(task, backend, trials=5, steps=steps)


def simulate():
    """Run as a program, because the simulator must be switched on before Numba loads."""
    from gpu import simulated_driver

    from rolecall.engine.gpu.backend import Cuda

    simulated_driver.install()
    for name, task in tasks(json.loads(sys.argv[1])).items():
        assert_agrees_with_the_cpu(task, Cuda(), trials=6, steps=150)
        print(name)
    patrol = rc.Patrol(steps=300).build()
    ended = assert_agrees_with_the_cpu(patrol, Cuda(), trials=40, steps=300).status
    assert len(set(ended)) == 2, "some trials should collide, and leave their threads idle"
    cramped = Cuda()
    cramped.most_bytes, cramped.shared_bytes = 8_000, 0
    assert_agrees_with_the_cpu(patrol, cramped, trials=12, steps=20)
    assert_a_large_group_agrees(Cuda(), steps=3)
    assert_a_fault_is_raised(Cuda())
    small = {"task.steps": 30, "search.population": 6, "search.trials": 2, "search.validation_trials": 2}
    runs = [
        rc.evolve("patrol-crf-mixed", generations=3, settings=small, device=device, progress=False)
        for device in ("cpu", "cuda")
    ]
    assert runs[0].champion == runs[1].champion


if __name__ == "__main__":
    simulate()
