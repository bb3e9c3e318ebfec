"""Running a study: conditions times runs, on this machine or a cluster."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rolecall.api.evolving import MOST_AT_ONCE, concluded
from rolecall.arguments import typed
from rolecall.engine.batching import Batching
from rolecall.engine.cpu import Cpu, available_cores
from rolecall.experiment.devices import backend_for
from rolecall.experiment.evolution import Evolution
from rolecall.experiment.history import Generation
from rolecall.experiment.sources import Source
from rolecall.experiment.study.cluster import Cluster
from rolecall.experiment.study.estimate import Estimate, estimate
from rolecall.experiment.study.folder import StudyFolder, StudyRun, is_complete
from rolecall.experiment.study.job import Job, Runner, packed
from rolecall.experiment.study.local import Processes, Threads
from rolecall.experiment.study.order import chosen_runs
from rolecall.experiment.study.record import merged, record
from rolecall.experiment.study.schedule import run_all
from rolecall.experiment.study.sources import in_condition, planned_study
from rolecall.files import folder_named

if TYPE_CHECKING:
    import pandas as pd

_ON_A_GPU = 400  # runs at once
_FILL_A_GPU = 32  # runs in a process. Processes take turns on the GPU, so each must fill it alone.


@dataclass(frozen=True)
class Study(StudyFolder):
    """A study's folder after a call of `study`.

    Attributes:
        path: The folder.
        seeds: Those of each condition's runs.
        conditions: In the study's order. Each has a `name`.
        failures: Why each failed run did, by `CONDITION/seed-N`.
        estimates: After a dry run, each condition's `runs`, and `low` and `high` in seconds of one core.
    """

    failures: dict[str, str] = field(default_factory=dict)
    estimates: dict[str, Estimate] = field(default_factory=dict, repr=False)

    @property
    def finished(self) -> bool:
        """Whether every run is, those of other shards included."""
        return all(map(is_complete, self.runs()))

    @property
    def history(self) -> pd.DataFrame:
        """A row for each generation of each run, after the columns `condition` and `seed`."""
        import pandas as pd

        rows = [(run.condition.name, run.seed, *row) for run in self.runs() for row in run.rows]
        return pd.DataFrame(rows, columns=["condition", "seed", *Generation._fields])


@typed
def study(
    source: Source,
    *,
    out: str | Path,
    runs: int | None = None,
    conditions: Mapping[str, Mapping[str, Any]] | None = None,
    grid: Mapping[str, Iterable[Any]] | None = None,
    settings: Mapping[str, Any] | None = None,
    task: Source | None = None,
    only: str | Iterable[str] = (),
    shard: str | None = None,
    dry_run: bool = False,
    workers: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    save_every: float | None = None,
    progress: bool = True,
) -> Study:
    """Evolve every run of every condition. Each gives the bytes that `evolve` gives for its seed.

    A run that fails is logged and listed in the result's `failures`, and the others go on.

    Args:
        source: A built-in study's name, a study's TOML file or folder, or anything that `evolve` takes.
        out: The study's folder. The same call again resumes it.
        runs: Of each condition, in place of the study's. More than the folder has extends it.
        conditions: In place of the study's, such as `{"hearing": {}, "deaf": {"task.hearing": False}}`.
        grid: In place of the study's, such as `{"search.population": [50, 100]}`.
        settings: New values at dotted keys for every condition. `seed` is that of the first run.
        task: In place of the conditions', such as the Python file of a stored study's own parts.
        only: The conditions to run now, by name or by a pattern such as `"patrol-tcd-*"`.
        shard: `"I/N"` runs the I-th of N equal shares.
        dry_run: Write nothing, and fill the result's `estimates`.
        workers: Runs at once; by default one for each core, 400 on a GPU, or a cluster's threads.
        device: `"cpu"` or `"cuda"`, here or on the cluster's workers.
        scheduler: The address of a Dask scheduler.
        save_every: Seconds between a run's checkpoints; by default 5, or 60 on a GPU or a cluster.
        progress: Show progress on standard error.

    Raises:
        RolecallError: If the input is bad, or the folder holds other experiments.
    """
    given = {"runs": runs, "conditions": conditions, "grid": grid}
    asked = planned_study(source, folder_named(out), given, settings or {}, task)
    chosen = chosen_runs(asked, [only] if isinstance(only, str) else only, shard)
    whole = merged(asked)
    pending = [run for run in chosen if not is_complete(run)]
    by_condition: dict[str, list[StudyRun]] = {}
    for run in pending:
        by_condition.setdefault(run.condition.name, []).append(run)
    if dry_run:
        return Study(**vars(whole), estimates=_estimates(whole, by_condition, "cpu" if scheduler else device))

    if save_every is None:
        save_every = 5.0 if device != "cuda" and scheduler is None else 60.0

    def job_for(run: StudyRun) -> Job:
        experiment = run.condition.experiment.changed({"seed": run.seed})
        return Job(experiment, run.condition.task_text, run.folder, save_every, concluded)

    if not pending:
        return Study(**vars(record(asked)))
    with closing(_runner(len(pending), workers, device, scheduler)) as runner:
        # Find every mistake now, not hours into the study.
        for name, (first, *_) in by_condition.items():
            with in_condition(name):
                Evolution(first.condition.experiment, Cpu(1))
                if not isinstance(runner, Threads):
                    packed(job_for(first))
        runner.at_once()
        whole = record(asked)
        failures = run_all(pending, job_for, runner, earlier=len(chosen) - len(pending), shown=progress)
    return Study(**vars(whole), failures=failures)


def _runner(jobs: int, workers: int | None, device: str, scheduler: str | None) -> Runner:
    cores = Cpu(workers).workers
    if scheduler is not None:
        if device != "cuda":  # which the workers need, and this machine does not
            backend_for(device, 1)
        return Cluster(scheduler, device, workers)
    if device == "cpu" and min(cores, jobs) > 1:
        return Processes(cores)
    backend = backend_for(device, cores)
    if device != "cuda":
        return Threads(backend, 1)
    at_once = min(workers or _ON_A_GPU, jobs)
    processes = min(-(-at_once // _FILL_A_GPU), available_cores())
    room = min(-(-at_once // processes), MOST_AT_ONCE)
    return Processes(processes, device, room) if processes > 1 else Threads(Batching(backend), room)


def _estimates(whole: StudyFolder, pending: Mapping[str, list[StudyRun]], device: str) -> dict[str, Estimate]:
    backend, found = backend_for(device, 1), {}
    names = [condition.name for condition in whole.conditions if condition.name in pending]
    for name in names[:1] + names:  # the first time includes loading Matplotlib
        with in_condition(name):
            found[name] = estimate(pending[name], backend, concluded)
    return found
