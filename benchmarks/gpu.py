"""The CUDA back end: each kernel's registers, which needs no GPU, and its speed beside JAX, which does.

python benchmarks/gpu.py kernels
python benchmarks/gpu.py fixed --peer-python PYTHON_WITH_JAX_FOR_CUDA
"""

import argparse
import re
import sys
import time

from throughput import POPULATION, TRIALS, fixed_work_rate, patrol, peer_rate

from rolecall.engine.gpu.plan import Plan
from rolecall.engine.states import States
from rolecall.experiment.devices import backend_for
from rolecall.experiment.sources import experiment_from
from rolecall.world.program import Program

HOPPER = 9, 0


def kernels(_):
    from rolecall.engine.gpu.backend import first_launch
    from rolecall.engine.gpu.kernel import assemble, ptx_of

    print("| Kernel | Registers | Spilled, bytes | Shared memory of a trial, bytes |\n" + "| --- " * 4 + "|")
    for name in ("patrol-tcd-4", "lights-tworoleact", "forage-free"):
        task = experiment_from(name).task.build()
        program, robots = Program(task, max(task.robots)), max(task.robots)
        plan = Plan(program.step)
        launch = first_launch(plan, States.zeros(program.layout, 1, robots), None, shared_bytes=2**17)
        _, log = assemble(ptx_of(plan, launch, HOPPER), HOPPER)
        registers, spilled = (
            re.search(x, log)[1] for x in (r"Used (\d+) registers", r"(\d+) bytes stack frame")
        )
        rows = program.layout.trial_rows + robots * program.layout.robot_rows
        print(f"| `{name}` | {registers} | {spilled} | {4 * rows}, and {4 * robots} a hidden node |")


def fixed(args):
    population = args.runs * POPULATION
    for robots in (4, 10):
        flags = "--population", population, "--lanes", population * TRIALS
        peer = peer_rate(args.peer_python, robots, *flags, JAX_PLATFORMS="cuda")
        for obstacles in ("rays", "cones"):
            backend = backend_for("cuda", None)
            rate = fixed_work_rate(patrol(robots, obstacles), 3, population, backend, time.perf_counter)
            print(f"{robots} robots, {obstacles}: {rate / 1e9:.2f} billion a second, {rate / peer:.2f}x JAX")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    jobs = {job.__name__: job for job in (kernels, fixed)}
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--runs", type=int, default=30, help="batched together")
    parser.add_argument("--peer-python", default=sys.executable)
    args = parser.parse_args()
    jobs[args.job](args)


if __name__ == "__main__":
    main()
