"""Finding the runs in a folder, and boiling their histories down."""

import dataclasses
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rolecall.errors import RolecallError
from rolecall.experiment.differences import differences
from rolecall.experiment.evaluation import SATISFACTORY
from rolecall.experiment.folder import CHAMPION, EXPERIMENT, HISTORY
from rolecall.experiment.sources import Source, experiment_from
from rolecall.experiment.study import STUDY, Condition, StudyRun, read_study
from rolecall.experiment.toml_file import read_toml
from rolecall.files import about

_COLUMNS = ["generation", "best", "mean", "validation_fitness", "validation_success", "robot_steps"]
_WORST, _STAGE = "validation_worst", "stage"  # which early runs lack
_POINTS, _FEWEST_POINTS, _MOST_POINTS = 20_000, 50, 125  # of curves: in a study, and for one run


class Found(NamedTuple):
    name: str
    summary: str
    runs: dict[str, list[StudyRun]]  # each condition's, begun or not


def _lone_run(name: str, folder: Path, task: Source | None) -> StudyRun:
    stored = read_toml(folder / EXPERIMENT)
    experiment = experiment_from(folder / EXPERIMENT, task if "own_parts" in stored else None)
    stored = experiment.stored(stored.get("own_parts", {}))
    return StudyRun(Condition(name, stored, lambda: experiment), experiment.seed, folder)


def _repeats(folders: list[Path], task: Source | None) -> list[StudyRun]:
    runs = sorted((_lone_run("runs", folder, task) for folder in folders), key=lambda run: run.seed)
    longest = max(runs, key=lambda run: run.condition.experiment.search.generations)
    first = longest.condition
    for run, before in zip(runs, [None, *runs], strict=False):
        if found := differences(
            run.condition.stored | {"seed": longest.seed}, first.stored, first.experiment
        ):
            raise RolecallError(f"{run.folder} is no repeat of {longest.folder}: {found}")
        if before and before.seed == run.seed:
            raise RolecallError(f"{before.folder} and {run.folder} have the same seed: move one away")
    return [dataclasses.replace(run, condition=first) for run in runs]


def find_runs(folder: Path, task: Source | None) -> Found:
    """In a study's folder, a run's, or one that holds the runs `seed-N` of one experiment."""
    name = folder.resolve().name
    if (folder / STUDY).exists():
        study = read_study(folder, task)
        return Found(study.name or name, study.summary, {x.name: study.runs(x) for x in study.conditions})
    if (folder / EXPERIMENT).exists():
        return Found(name, "", {"run": [_lone_run("run", folder, task)]})
    seeds = [file.parent for file in sorted(folder.glob(f"seed-*/{EXPERIMENT}"))]
    if seeds := [one for one in seeds if re.fullmatch(r"seed-\d+", one.name)]:
        return Found(name, "", {"runs": _repeats(seeds, task)})
    cause = f"holds neither a {STUDY} nor a run's {EXPERIMENT}" if folder.is_dir() else "is no folder"
    raise RolecallError(f"{folder} {cause}: name the --out folder of `rolecall study` or `rolecall evolve`")


def has_begun(run: StudyRun) -> bool:
    return (run.folder / HISTORY).exists() and (run.folder / CHAMPION).exists()


def stride_for(generations: int, runs: int) -> int:
    """A point of a curve stands for this many generations."""
    return math.ceil(generations / min(max(_POINTS // runs, _FEWEST_POINTS), _MOST_POINTS))


def _read_history(run: StudyRun) -> pd.DataFrame:
    path = run.folder / HISTORY
    with about(path):
        try:
            history = pd.read_csv(path, usecols=lambda name: name in (*_COLUMNS, _WORST, _STAGE)).dropna(
                how="all"
            )
            numbers = history[_COLUMNS].to_numpy(np.float64)
            if not len(history) or not np.isfinite(numbers[:, [0, 1, -1]]).all():
                raise ValueError("rows are missing or cut short")
            if (numbers[:, 0] != np.arange(1, len(history) + 1)).any():
                raise ValueError("its generations do not count up from 1")
        except (ValueError, KeyError) as error:
            cause = "columns are missing" if isinstance(error, KeyError) else str(error).strip()
            raise RolecallError(
                f"it is not as Rolecall wrote it ({cause:.100}): resume the run to write it again"
            ) from None
    return history


def _digest(run: StudyRun, stride: int) -> tuple[dict[str, Any], pd.DataFrame]:
    history, search = _read_history(run), run.condition.experiment.search
    generation, best, mean, fitness, success, steps = history[_COLUMNS].to_numpy(np.float64).T
    generation, steps = generation.astype(np.int64), np.cumsum(steps.astype(np.int64))
    worst = history.get(_WORST, history.validation_success).to_numpy(np.float64)
    on_target = [search.meets_target(value) for value in worst.tolist()]
    stage = history.get(_STAGE, history.generation * 0).to_numpy(np.float64)
    ranks = [best, stage] if search.champion == "training" else [fitness, success, on_target]
    champion = np.lexsort(np.nan_to_num(ranks, nan=-np.inf))[-1]
    solved = np.flatnonzero(success >= SATISFACTORY)
    row = {
        "condition": run.condition.name,
        "seed": run.seed,
        "generations": len(history),
        "finished": search.has_ended(len(history), float(worst[-1])),
        "robot_steps": steps[-1],
        "training_fitness": best[np.lexsort([best, stage])[-1]],  # the fittest is of the latest stage
        "validation_success": success[champion],
        "validation_fitness": fitness[champion],
        "steps_to_satisfactory": float(steps[solved[0]]) if len(solved) else math.nan,
    }
    # Powers of two keep the start of a curve on a logarithmic axis.
    kept = (generation % stride == 0) | ((generation < stride) & (generation & (generation - 1) == 0))
    kept[-1] = True
    starts, noisy = np.append(0, np.flatnonzero(kept)[:-1] + 1), np.array([best, mean, fitness])
    sums, counts = (np.add.reduceat(x, starts, axis=1) for x in (np.nan_to_num(noisy), 1 - np.isnan(noisy)))
    means = sums / np.where(counts, counts, np.nan)
    curves = {
        "condition": run.condition.name,
        "seed": run.seed,
        "generation": generation[kept],
        "robot_steps": steps[kept],
        **dict(zip(_COLUMNS[1:4], means, strict=True)),
        "record_fitness": np.fmax.accumulate(fitness)[kept],
        "record_success": np.fmax.accumulate(success)[kept],
    }
    return row, pd.DataFrame(curves)


def read_histories(runs: Sequence[StudyRun], stride: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each of a condition's runs, and their curves."""
    rows, curves = zip(*(_digest(run, stride) for run in runs), strict=True)
    table = pd.DataFrame(rows)
    # A run that is under way would count as a failure, so it waits. But where runs end on reaching a
    # target, those that have finished are the good ones, and to count them alone would flatter.
    ends_early = runs[0].condition.experiment.search.stop_at is not None
    table.insert(4, "counted", table.finished | ends_early | (not table.finished.any()))
    return table, pd.concat(curves, ignore_index=True)
