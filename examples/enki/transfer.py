"""Export a controller as C, run it on Enki's e-pucks, and compare its success there with that in Rolecall.

    python examples/enki/transfer.py examples/enki/two-roles.json

It needs gcc, g++ and Debian's libenki-dev, and a controller evolved on a task of the hardware profile.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import rolecall as rc
from rolecall.experiment.evaluation import interval
from rolecall.tasks import HardwareLights, HardwarePatrol

CM = 100  # Enki's unit, in a metre
WALL = 0.1  # thickness, m


def task_of(controller):
    settings = dict(controller.task)
    kind = {x.kind: x for x in (HardwarePatrol, HardwareLights)}.get(settings.pop("kind", ""))
    if not kind:
        raise SystemExit("The controller's task should be of the kind hardware-patrol or hardware-lights.")
    return kind(**settings)


def lights_of(task):
    lights = [task.light] if isinstance(task, HardwarePatrol) else task.lights()
    return np.array([(light.x, light.y) for light in lights])


def blocks_of(task):
    """Enki's walls are solid, so each of ours becomes a block on the side that has no floor."""
    arena, blocks = task.build().arena, []
    for x0, y0, x1, y1 in arena.segments():
        for side in -WALL, WALL:
            dx, dy = (side, 0) if x0 == x1 else (0, side)
            x, y = (x0 + x1 + dx) / 2, (y0 + y1 + dy) / 2
            if not any(box.x[0] < x < box.x[1] and box.y[0] < y < box.y[1] for box in arena.boxes):
                blocks.append([*sorted([x0, x1 + dx]), *sorted([y0, y1 + dy])])
    return np.array(blocks)


def build(controller, folder):
    source = rc.export(controller, to="c", out=folder).files[0]
    compiled, program, swarm = (
        folder / "controller.o",
        folder / "swarm",
        Path(__file__).with_name("swarm.cpp"),
    )
    subprocess.run(["gcc", "-std=c99", "-O2", "-c", source, "-o", compiled], check=True)
    subprocess.run(
        ["g++", "-std=c++17", "-O2", f"-I{folder}", swarm, compiled, "-lenki", "-o", program], check=True
    )
    return program


def run_in_enki(program, task, robots, trials, seed, sticky=False):
    """Whether anything touched in each trial, and its last places: (trial, step, robot, x and y)."""
    blocks, lights = blocks_of(task), lights_of(task)
    numbers = [int(sticky), seed, trials, robots, task.steps, task.window, len(task.build().all_channels())]
    numbers += [task.obstacles.full_scale, CM * task.light_range, CM * task.signal_range, task.channel.loss]
    start = task.build().start
    numbers += [CM * x for x in (task.clearance, *start.x, *start.y)]
    numbers += [len(blocks), *(CM * blocks).flat, len(lights), *(CM * lights).flat]
    done = subprocess.run(
        program, input=" ".join(map(str, numbers)), stdout=subprocess.PIPE, text=True, check=True
    )
    rows = np.loadtxt(done.stdout.splitlines()).reshape(trials, task.window, -1)
    return rows[:, -1, 0] > 0, rows[..., 1:].reshape(trials, task.window, robots, 2) / CM


def roles_are_filled(task, places):
    """The paper's test of success, for each trial and step."""
    if isinstance(task, HardwarePatrol):
        low, high = np.transpose([task.corridor.x, task.corridor.y])
        return ((low <= places) & (places <= high)).all(axis=-1).sum(axis=-1) == 1
    distances = np.linalg.norm(places[..., None, :] - lights_of(task), axis=-1)
    near, around = (distances <= task.near).sum(axis=-2), (distances < task.clear).sum(axis=-2)
    return ((near == 1) & (around == 1)).all(axis=-1)


def compare(controller, robots, trials, seed, sticky=False):
    """A row for each group size and simulator. In Enki, any touch fails the whole trial."""
    task = task_of(controller)
    ours = rc.evaluate(controller, robots=robots or task.robots, trials=trials, seed=seed, workers=1)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        program = build(controller, Path(folder))
        for row in ours.itertuples():
            touched, places = run_in_enki(program, task, row.robots, trials, seed, sticky)
            scores = roles_are_filled(task, places).mean(axis=1) * ~touched
            kept = scores.mean() / row.score if row.score else np.nan
            rows.append((row.robots, "Rolecall", row.score, row.low, row.high, row.collisions, np.nan))
            rows.append((row.robots, "Enki", scores.mean(), *interval(scores), touched.mean(), kept))
    return pd.DataFrame(rows, columns=["robots", "simulator", "score", "low", "high", "collisions", "kept"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("controller", help="a run folder or a controller's JSON file")
    parser.add_argument("--robots", type=int, nargs="+", help="group sizes; by default the task's")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--sticky", action="store_true", help="leave in the fault of Enki's proximity sensors"
    )
    given = parser.parse_args()
    table = compare(rc.load(given.controller), given.robots, given.trials, given.seed, given.sticky)
    print(table.to_string(index=False, na_rep="", float_format="%.3f"))
