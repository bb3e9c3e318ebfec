"""Evolving one run, or several at once."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from rolecall.arguments import typed
from rolecall.engine.backend import Backend
from rolecall.engine.batching import Batching
from rolecall.engine.cpu import Cpu
from rolecall.errors import RolecallError
from rolecall.exchange.neat_python import changes_from
from rolecall.experiment.devices import backend_for
from rolecall.experiment.evaluation import TEST_TRIALS, Sample, post_evaluate
from rolecall.experiment.folder import SUMMARY
from rolecall.experiment.run import Run, RunOptions, run_experiment, task_text_of
from rolecall.experiment.search_settings import SearchSettings
from rolecall.experiment.settings import Experiment
from rolecall.experiment.sources import Source, experiment_from
from rolecall.experiment.subjects import subject_from
from rolecall.experiment.task_file import stop_if_loading
from rolecall.files import folder_named, write_atomically

MOST_AT_ONCE = 200  # runs; each holds a thread and an open lock file

_drawing = threading.Lock()  # Matplotlib is not safe on several threads


@typed
def evolve(
    experiment: Source,
    *,
    out: str | Path | None = None,
    seed: int | None = None,
    generations: int | None = None,
    search: Mapping[str, Any] | SearchSettings | None = None,
    settings: Mapping[str, Any] | None = None,
    neat_config: str | Path | None = None,
    task: Source | None = None,
    workers: int | None = None,
    device: str = "cpu",
    save_every: float = 5.0,
    progress: bool = True,
) -> Run:
    """Evolve a controller.

    Args:
        experiment: A `Task`, a preset's name, or the path of a TOML or Python file.
        out: The run folder. The same call again resumes it. Without one, nothing is saved.
        seed: In place of the experiment's.
        generations: In place of the experiment's. More than a folder has done extends its run.
        search: A whole search in place of the experiment's, such as `{"method": "es"}`. To change one
            value of a preset's search and keep the others, use `settings`.
        settings: New values at dotted keys, such as `{"task.steps": 500}`.
        neat_config: A neat-python config file, by which NEAT then runs. `settings` override it.
        task: In place of the experiment's, such as the Python file of a run's own parts.
        workers: Threads; by default one for each core. The result does not depend on it.
        device: `"cpu"`, `"cuda"`, or `"numpy"` for debugging.
        save_every: Seconds between checkpoints.
        progress: Show progress on standard error.

    Raises:
        RolecallError: If the input is bad, or the folder is in use or holds another experiment.
    """
    if neat_config is not None:
        settings = changes_from(neat_config) | dict(settings or {})
    resolved = _resolved(experiment, task, settings, seed=seed, search=search, generations=generations)
    stop_if_loading(resolved)
    backend, folder = backend_for(device, workers), None if out is None else folder_named(out)
    task_text = task_text_of(task or experiment, resolved)
    with ExitStack() as cleanup:
        options = RunOptions(folder, task_text, save_every, progress, threading.Event())
        return concluded(run_experiment(resolved, backend, cleanup, options), backend)


@typed
def evolve_many(
    experiment: Source,
    *,
    seeds: Iterable[int],
    out: str | Path | None = None,
    generations: int | None = None,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    device: str = "cpu",
    save_every: float = 60.0,
    progress: bool = True,
) -> list[Run]:
    """Evolve one run for each seed, all at once, which is what fills a GPU.

    Each run gives the bytes that `evolve` gives for its seed, in the folder `seed-N` under `out`. The other
    arguments are as for `evolve`, and progress is that of the first seed. If a run fails, the others finish.
    """
    base = _resolved(experiment, None, settings, generations=generations)
    chosen = list(dict.fromkeys(itertools.islice(seeds, MOST_AT_ONCE + 1)))
    if not 1 <= len(chosen) <= MOST_AT_ONCE:
        raise RolecallError(f"seeds should hold from 1 to {MOST_AT_ONCE} seeds")
    experiments = [base.changed({"seed": seed}) for seed in chosen]
    stop_if_loading(experiments[0])
    backend, folders = Batching(backend_for(device, workers)), None if out is None else folder_named(out)
    task_text, stop = task_text_of(experiment, base), threading.Event()
    with ExitStack() as cleanup, ThreadPoolExecutor(len(experiments)) as threads:

        def start(one: Experiment) -> Future[Run]:
            folder = folders and folders / f"seed-{one.seed}"
            options = RunOptions(folder, task_text, save_every, progress and one is experiments[0], stop)
            return threads.submit(run_experiment, one, backend, cleanup, options)

        try:
            runs = [start(one) for one in experiments]
            while wait(runs, timeout=0.5).not_done:  # Windows lets Ctrl-C through only between waits
                pass
        finally:
            stop.set()
        return [concluded(run.result(), backend) for run in runs]


def _resolved(
    experiment: Source, task: Source | None, settings: Mapping[str, Any] | None, **given: Any
) -> Experiment:
    keys = {"generations": "search.generations"}
    changes = {keys.get(name, name): value for name, value in given.items() if value is not None}
    return experiment_from(experiment, task).changed({**(settings or {}), **changes})


def concluded(run: Run, backend: Backend) -> Run:
    """Post-evaluate a saved run's champion, and draw its picture."""
    if run.folder is None:
        return run
    from rolecall.report.summary import summary_picture

    # One network's trials would leave a GPU nearly empty, and trails need a call for every few steps.
    subject = subject_from(run.champion, None, {}, Cpu() if backend.is_remote else backend)
    results = post_evaluate(subject, Sample(None, TEST_TRIALS, 0))
    with _drawing:
        picture = summary_picture(run.rows, results, subject)
    write_atomically(run.folder / SUMMARY, picture)
    return replace(run, results=tuple(results))
