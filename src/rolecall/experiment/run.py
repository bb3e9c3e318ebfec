"""Carrying a run to its end, saving as it goes."""

from __future__ import annotations

import logging
import math
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rolecall.engine.backend import Backend
from rolecall.errors import users_file
from rolecall.experiment.evaluation import Result
from rolecall.experiment.evolution import Evolution
from rolecall.experiment.folder import RunFolder
from rolecall.experiment.history import Generation
from rolecall.experiment.progress import progress
from rolecall.experiment.settings import Experiment
from rolecall.experiment.sources import Source
from rolecall.network import Controller
from rolecall.world.parts import holds_users_code

if TYPE_CHECKING:
    import pandas as pd

_log = logging.getLogger("rolecall")


@dataclass(frozen=True)
class Run:
    """What `evolve` returns.

    Attributes:
        champion: The best controller, by the rule of `search.champion`.
        folder: The run folder, or `None` if nothing was saved.
        experiment: The task, the search and the seed.
        results: If the run was saved, the champion's test at each group size.
    """

    champion: Controller
    folder: Path | None
    experiment: Experiment = field(repr=False)
    rows: tuple[Generation, ...] = field(repr=False)
    results: tuple[Result, ...] = field(default=(), repr=False)

    @property
    def history(self) -> pd.DataFrame:
        """A row for each generation."""
        import pandas as pd

        return pd.DataFrame(self.rows)

    @property
    def generations(self) -> int:
        """How many it has done."""
        return len(self.rows)

    @property
    def best_fitness(self) -> float:
        """The highest training fitness in any generation."""
        return max(row.best for row in self.rows)

    @property
    def robot_steps(self) -> int:
        """Steps of running trials, validation included, times their robots."""
        return sum(row.robot_steps for row in self.rows)


class RunOptions(NamedTuple):
    """What a run's results do not depend on."""

    out: Path | None
    task_text: bytes | None
    save_every: float  # seconds
    show_progress: bool
    stop: threading.Event  # does for a run on another thread what Ctrl-C does on the main one


def task_text_of(source: Source | None, experiment: Experiment) -> bytes | None:
    """The Python file for a run folder to keep: the one named, or the calling script if own parts need it."""
    if isinstance(source, str | Path):
        file: Path | None = Path(source).expanduser()
    else:
        file = users_file() if source is not None and holds_users_code(experiment.task) else None
    return file.read_bytes() if file and file.suffix.lower() == ".py" else None


def run_experiment(experiment: Experiment, backend: Backend, cleanup: ExitStack, options: RunOptions) -> Run:
    """The folder stays locked until `cleanup` closes, so that the caller can add to it."""
    out, task_text, save_every, show_progress, stop = options
    evolution = Evolution(experiment, backend)
    folder = RunFolder(out, evolution) if out else None
    if folder:
        cleanup.enter_context(folder.open(task_text))
    if done := len(evolution.history):
        _log.info(
            "%d generations are done." if evolution.has_ended else "Resuming after generation %d.", done
        )
    saved = time.monotonic()
    try:
        with progress(evolution.history, experiment.search, shown=show_progress) as update:
            while not evolution.has_ended:
                if stop.is_set():
                    raise KeyboardInterrupt
                evolution.step()
                update(evolution.has_ended)
                if folder and time.monotonic() - saved >= save_every:
                    folder.save(last=False)
                    saved = time.monotonic()
    finally:
        if folder:
            folder.save()
    _explain_ending(evolution, show_progress)
    return Run(evolution.champion(), out, experiment, tuple(evolution.history))


def _explain_ending(evolution: Evolution, show_progress: bool) -> None:
    search = evolution.experiment.search
    stages, furthest = search.curriculum, max(row.stage for row in evolution.history)
    has_met_target = search.meets_target(evolution.history[-1].validation_worst)
    if has_met_target and show_progress:
        _log.info("Validation success has reached search.stop_at at every group size.")
    elif search.stop_at is not None and show_progress:
        reached = [row.validation_worst for row in evolution.history if not math.isnan(row.validation_worst)]
        _log.info(
            "This run never reached search.stop_at = %g. At the hardest size, its best success was %.2f.",
            search.stop_at,
            max(reached, default=math.nan),
        )
    if not has_met_target and furthest < len(stages) and stages[furthest].restart:
        _log.warning(
            "This run never passed search.curriculum.%d. Run more generations, or make that stage easier.",
            furthest,
        )
