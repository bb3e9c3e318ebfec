"""The environments beside VMAS, in robot-steps per CPU-second on one thread, with random actions.

python benchmarks/environments.py [PYTHON_WITH_VMAS]
"""

import sys
import time
from pathlib import Path

import numpy as np
from throughput import last_word

import rolecall as rc

TARGET = 50
SIZES, VMAS_COPIES = (4, 10), (1024, 4096, 16384)


def best_rate(step, robots, steps):
    rates = []
    for _ in range(3):
        began = time.process_time()
        for number in range(steps):
            step(number)
        rates.append(steps * robots / (time.process_time() - began))
    return max(rates)


def batch_rate(robots, copies):
    """Collisions end trials, so the time includes their restarts."""
    env = rc.BatchEnv("patrol-tcd-4", copies, robots=robots)
    actions = np.random.default_rng(0).random((16, copies, robots, len(env.outputs)), np.float32)
    env.reset(seed=0)
    return best_rate(
        lambda number: env.step(actions[number % 16]), copies * robots, min(2000, 2**20 // copies)
    )


def parallel_rate(robots):
    env = rc.parallel_env("patrol-tcd-4", robots=robots)
    actions = [{agent: env.action_space(agent).sample() for agent in env.possible_agents} for _ in range(16)]
    env.reset(seed=0)
    return best_rate(
        lambda number: env.step(actions[number % 16]) if env.agents else env.reset(), robots, 2000
    )


def vmas_rate(python, robots, scenario):
    """At its best number of copies."""
    return last_word([python, Path(__file__).with_name("vmas_baseline.py"), scenario, robots, *VMAS_COPIES])


def environments(python=sys.executable):
    """Rows of work, what was measured, and the target."""
    for robots in SIZES:
        peer, plain = (vmas_rate(python, robots, scenario) for scenario in ("patrol", "navigation"))
        yield f"VMAS, the two-role arena, {robots} robots", f"{peer / 1e6:.2f} million", ""
        yield (
            f"VMAS, its own `navigation`, which has no walls, {robots} robots",
            f"{plain / 1e6:.2f} million",
            "",
        )
        for copies in 64, 1024, 4096, 32768:
            rate = batch_rate(robots, copies)
            target = f"{TARGET}x or more" + ": **missed**" * (rate < TARGET * peer) if copies == 1024 else ""
            text = f"{rate / 1e6:.1f} million, **{rate / peer:.0f}x** VMAS in that arena"
            yield f"`BatchEnv`, {copies:,} copies of {robots} robots", text, target
        yield f"`parallel_env`, {robots} robots", f"{parallel_rate(robots) / 1e6:.2f} million", ""


if __name__ == "__main__":
    for cells in environments(*sys.argv[1:]):
        print(*cells, sep="  |  ", flush=True)
