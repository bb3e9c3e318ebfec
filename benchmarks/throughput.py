"""Fixed work on the two-role task, through the product's engine, on one thread.

The work is that of jax_baseline.py: 100 networks, 15 trials each, no early stop. Each network has its own
random topology of 8 hidden nodes and 80 links. The last word printed is robot-steps per CPU-second.

    taskset -c 0 python benchmarks/throughput.py --robots 4 --obstacles rays
"""

import argparse
import os
import subprocess
import time
from pathlib import Path

import numpy as np

from rolecall.engine.cpu import Cpu
from rolecall.network.random import random_networks
from rolecall.tasks import Patrol
from rolecall.world import Obstacles
from rolecall.world.simulation import Simulation
from rolecall.world.trials import draw_trials

POPULATION, TRIALS, HIDDEN, LINKS = 100, 15, 8, 80


def fixed_work_rate(task, repeats=3, population=POPULATION, backend=None, clock=time.process_time):
    """The best of a few generations, in robot-steps per second of the clock. No trial may end early."""
    simulation = Simulation(task, backend or Cpu(workers=1))
    program = simulation.program
    networks = random_networks(
        population, len(program.inputs), len(program.outputs), hidden=HIDDEN, links=LINKS
    )
    trials = draw_trials(TRIALS, simulation.task.robots, seed=0, purpose="benchmark")
    simulation.run(networks.take([0]), trials)  # compiles
    rates = []
    for _ in range(repeats):
        began = clock()
        outcomes = simulation.run(networks, trials)
        rates.append(outcomes.robot_steps.sum() / (clock() - began))
    assert (outcomes.robot_steps == trials.robots * simulation.task.steps).all()
    assert np.isfinite(outcomes.fitness).all()
    return max(rates)


def last_word(command, **environment):
    """The number that a benchmark prints last."""
    words = [str(word) for word in command]
    output = subprocess.run(
        words, env=os.environ | environment, stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    return float(output.split()[-1])


def peer_rate(python, robots, *flags, **environment):
    return last_word(
        [python, Path(__file__).with_name("jax_baseline.py"), "--robots", robots, *flags], **environment
    )


def patrol(robots, obstacles, steps=2000):
    return Patrol(robots=robots, steps=steps, collisions="count", obstacles=Obstacles(0.2, obstacles))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--robots", type=int, default=4)
    parser.add_argument("--obstacles", choices=["rays", "cones"], default="rays")
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    rate = fixed_work_rate(patrol(args.robots, args.obstacles, args.steps), args.repeats)
    print(f"robot-steps per CPU-second: {rate:.0f}")


if __name__ == "__main__":
    main()
