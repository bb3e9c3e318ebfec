"""What a report costs, in CPU seconds on one core, for one run and for a grid of 1,500.

python benchmarks/report.py
"""

import tempfile
import time
from pathlib import Path

import pandas as pd

import rolecall as rc
from rolecall.experiment.study.record import record
from rolecall.experiment.study.sources import planned_study

PRESET, GENERATIONS, RUNS = "lights-tworoleact-comm", 1000, 30
GRID = {"search.population": range(10, 110, 10), "search.trials": range(1, 6)}


def timed(function, *arguments, **options):
    began = time.process_time()
    function(*arguments, **options)
    return time.process_time() - began


def stand_in_study(folder, runs, grid):
    """Short runs stand in for long ones: their histories are repeated, and every condition has them all."""
    settings = {"search.generations": GENERATIONS}
    study = record(planned_study(PRESET, folder, {"runs": len(runs), "grid": grid}, settings, None))
    for planned in study.runs():
        run = runs[planned.seed]
        history = pd.concat([run.history] * (GENERATIONS // run.generations))
        planned.folder.mkdir(parents=True)
        history.assign(generation=range(1, GENERATIONS + 1)).to_csv(
            planned.folder / "history.csv", index=False
        )
        (planned.folder / "champion.json").write_text(run.champion.to_json())
        (planned.folder / "fittest.json").write_text(runs[planned.seed - 1].champion.to_json())


def reports(folder):
    small = {"search.population": 20, "search.trials": 2, "search.validation_trials": 8}
    runs = [
        rc.evolve(PRESET, seed=seed, generations=5, settings=small, workers=1, progress=False)
        for seed in range(RUNS)
    ]
    sizes = {
        "1 run": (runs[:1], {}, {}),
        "30 runs": (runs, {}, {}),
        "50 conditions of 30 runs, 16 trials of 3 sizes": (runs, GRID, {"trials": 16, "robots": [2, 4, 6]}),
    }
    stand_in_study(folder / "warm", runs[:1], {})
    rc.write_report(folder / "warm", workers=1)
    for number, (name, (some, grid, sample)) in enumerate(sizes.items()):
        study, archive = folder / f"study-{number}", folder / f"archive-{number}"
        stand_in_study(study, some, grid)
        first = timed(rc.write_report, study, workers=1, **sample)
        again = timed(rc.write_report, study, workers=1, keep=archive, **sample)
        kept = timed(rc.write_report, archive, workers=1, out=folder / f"out-{number}")
        yield name, f"{first:.1f} s at first, {again:.1f} s again, {kept:.1f} s from an archive"
    one_by_one = sum(timed(rc.evaluate, run.champion, workers=1) for run in runs)
    yield "`evaluate` on each of those 30 runs", f"{one_by_one:.1f} s"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for row in reports(Path(scratch)):
            print(*row, sep="  |  ", flush=True)
