"""The size and speed of exported controllers: `python benchmarks/exported.py`.

It needs gcc, and Debian's gcc-arm-none-eabi and libnewlib-arm-none-eabi.
"""

import ctypes
import runpy
import subprocess
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
from run import row

import rolecall as rc
from rolecall.network import Controller, Network
from rolecall.network.random import random_networks

EXAMPLE = Path(__file__).parents[1] / "examples" / "enki"
CORTEX_M4 = "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -Os -fstack-usage"
STATE = '#include "controller.h"\ncontroller_state state;\n'


def shell(command, folder):
    return subprocess.check_output(command, shell=True, cwd=folder, text=True)


def cpu_seconds(function, number):
    return min(timeit.repeat(function, timer=time.process_time, number=number, repeat=3)) / number


def figures(controller, folder):
    exporting = cpu_seconds(lambda: rc.export(controller, to="c", out=folder), 1)
    (folder / "state.c").write_text(STATE)
    shell(f"arm-none-eabi-gcc {CORTEX_M4} -c controller.c state.c", folder)
    flash, _, state = map(
        int, shell("arm-none-eabi-size -t controller.o state.o", folder).splitlines()[-1].split()[:3]
    )
    stack = sum(int(line.split()[1]) for line in (folder / "controller.su").read_text().splitlines())

    shell(
        "gcc -O2 -march=native -shared -fPIC controller.c controller_self_test.c -lm -o controller.so", folder
    )
    in_c = cpu_seconds(ctypes.CDLL(folder / "controller.so").controller_self_test, 100) / 100
    brain = runpy.run_path(str(*rc.export(controller, to="python", out=folder).files))["Brain"]()
    inputs = np.random.default_rng(0).random(len(controller.inputs)).tolist()
    in_python = cpu_seconds(lambda: brain.step(inputs), 10)
    return (
        f"Cortex-M4: {flash:,} B of flash, {state:,} B of state, at most {stack} B of stack. "
        f"A step here: {in_c * 1e6:.2f} µs in C, {in_python * 1e3:.2f} ms in Python. "
        f"Exporting: {exporting:.2f} s"
    )


def exported():
    controllers = {name: rc.load(EXAMPLE / f"{name}.json") for name in ("two-roles", "three-roles")}
    large = random_networks(1, 30, 4, hidden=200, links=40_000)
    names = [f"input{k}" for k in range(30)], [f"output{k}" for k in range(4)]
    controllers["random"] = Controller(Network.unpack(large, 0, *names), {})
    for name, controller in controllers.items():
        links = sum(len(node.links) for node in controller.network.nodes)
        with tempfile.TemporaryDirectory() as folder:
            yield row(f"Exported {name}, {links:,} links", figures(controller, Path(folder)))


if __name__ == "__main__":
    for cells in exported():
        print(*cells[:2], sep="  |  ", flush=True)
