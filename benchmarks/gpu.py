"""The CUDA back end: each kernel's registers, which needs no GPU, and its speed beside JAX, which does.

python benchmarks/gpu.py kernels
python benchmarks/gpu.py fixed --peer-python PYTHON_WITH_JAX_FOR_CUDA
python benchmarks/gpu.py paper --out runs/paper
"""

import argparse
import re
import sys
import time
from pathlib import Path

from throughput import POPULATION, TRIALS, fixed_work_rate, patrol, peer_rate

import rolecall as rc
from rolecall.engine.states import States
from rolecall.experiment.devices import backend_for
from rolecall.experiment.sources import experiment_from
from rolecall.world.program import Program


def assembler_log(ptx):
    from cuda.bindings import nvjitlink

    options, code = ["-arch=sm_90", "-Xptxas=-v"], ptx.encode()
    linker = nvjitlink.create(len(options), options)
    nvjitlink.add_data(linker, nvjitlink.InputType.PTX, code, len(code), "kernel")
    nvjitlink.complete(linker)
    log = bytearray(nvjitlink.get_info_log_size(linker))
    nvjitlink.get_info_log(linker, log)
    return log.decode()


def kernels(_):
    from rolecall.engine.cuda import compile_ptx

    print(
        "| Kernel | Registers | Local memory, bytes | Working rows in global memory, bytes |\n"
        + "| --- " * 4
        + "|"
    )
    for name in ("patrol-tcd-4", "lights-tworoleact", "forage-free"):
        task = experiment_from(name).task.build()
        program, robots = Program(task, max(task.robots)), max(task.robots)
        log = assembler_log(compile_ptx(program.step, States.zeros(program.layout, 1, robots)))
        registers, local = (
            re.search(x, log)[1] for x in (r"Used (\d+) registers", r"(\d+) bytes stack frame")
        )
        rows = program.layout.trial_rows + robots * program.layout.robot_rows
        print(f"| `{name}` | {registers} | {local} | {4 * rows}, and {4 * robots} a hidden node |")


def fixed(args):
    population = args.runs * POPULATION
    for robots in (4, 10):
        flags = "--population", population, "--lanes", population * TRIALS
        peer = peer_rate(args.peer_python, robots, *flags, JAX_PLATFORMS="cuda")
        for obstacles in ("rays", "cones"):
            backend = backend_for("cuda", None)
            rate = fixed_work_rate(patrol(robots, obstacles), 3, population, backend, time.perf_counter)
            print(f"{robots} robots, {obstacles}: {rate / 1e9:.2f} billion a second, {rate / peer:.2f}x JAX")


def paper(args):
    """All 400 runs of Martins and Urbano. It resumes, and then counts only the time still needed."""
    began = time.perf_counter()
    for name in rc.presets():
        if runs := {"patrol": 30, "lights": 10}.get(name.partition("-")[0]):
            seeds, out = range(min(runs, args.runs)), args.out / name
            rc.evolve_many(name, seeds=seeds, out=out, generations=args.generations, device="cuda")
            print(f"{name}: done after {(time.perf_counter() - began) / 60:.1f} minutes", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    jobs = {job.__name__: job for job in (kernels, fixed, paper)}
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--runs", type=int, default=30, help="batched together")
    parser.add_argument("--generations", type=int, help="in place of the paper's")
    parser.add_argument("--out", type=Path, default=Path("runs/paper"))
    parser.add_argument("--peer-python", default=sys.executable)
    args = parser.parse_args()
    jobs[args.job](args)


if __name__ == "__main__":
    main()
