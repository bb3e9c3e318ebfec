"""Still pictures: a controller's trails, its network, or a task."""

from __future__ import annotations

import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from rolecall.errors import RolecallError
from rolecall.experiment.devices import backend_for
from rolecall.experiment.evaluation import Sample
from rolecall.experiment.presets import PRESETS
from rolecall.experiment.sources import Source
from rolecall.experiment.subjects import ControllerSource, Subject, subject_from
from rolecall.report.clips import film, start_of
from rolecall.report.destination import destination, write
from rolecall.report.diagram import diagram_of
from rolecall.report.drawing import INK, steps_apart
from rolecall.report.network_picture import network_picture
from rolecall.report.replay import name_for, refuse_too_much
from rolecall.report.task_picture import task_picture
from rolecall.report.trails_picture import refuse_too_many, trails_picture
from rolecall.report.wiring import Wiring
from rolecall.settings import suggest
from rolecall.world import BaseTask

KINDS = "trails", "network", "task"
_MOST_POINTS = 500_000  # in all trails together
# Without a date, the same picture is the same bytes.
_METADATA: dict[str, dict[str, None]] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def _names_a_task(source: object) -> bool:
    if isinstance(source, str | Path):
        path = Path(source)
        return (
            source in PRESETS or path.suffix.lower() in (".py", ".toml") or not (path.suffix or path.exists())
        )
    return isinstance(source, BaseTask)


def _trails(subject: Subject, sample: Sample) -> Figure:
    simulation = subject.simulation
    sizes = list(dict.fromkeys(sample.robots or sorted(simulation.task.robots)))
    apart = bool(simulation.program.scene.items)  # they lie elsewhere in each trial
    every = steps_apart(simulation.task.steps, sum(sizes) * sample.trials, _MOST_POINTS)
    refuse_too_many(len(sizes) * (sample.trials if apart else 1))
    refuse_too_much(simulation.program, None, sizes, sample.trials, every)
    for size in sizes:
        simulation.program_for(size)
    films = [film(subject, size, trials=sample.trials, seed=sample.seed, every=every) for size in sizes]
    return trails_picture([[clip] for clips in films for clip in clips] if apart else films)


def _network(subject: Subject) -> Figure:
    if subject.networks is None:
        raise RolecallError("a script has no network to draw: name a run folder or a controller's JSON file")
    return network_picture(diagram_of(Wiring(subject.networks), subject.simulation.program))


def _task(subject: Subject, sample: Sample) -> Figure:
    if sample.robots and len(sample.robots) > 1:
        raise RolecallError("a task's picture shows one group size: give one number of robots")
    robots = max(sample.robots or subject.simulation.task.robots)
    return task_picture(subject.simulation.program_for(robots), start_of(subject, robots, sample.seed))


def draw(
    what: str,
    source: ControllerSource | Source,
    *,
    out: str | Path | None = None,
    robots: int | Iterable[int] | None = None,
    trials: int = 1,
    seed: int = 0,
    task: Source | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
) -> Figure:
    """Make a Matplotlib figure, with no display.

    Args:
        what: `"trails"`, `"network"` or `"task"`.
        source: A controller, as `evaluate` takes it. For `"task"` also a preset, a task file or a `Task`.
        out: A `.png`, `.svg` or `.pdf` file to write at once.
        robots: Group sizes for the trails, or one for the task. By default the task's own.
        trials: How many trials' trails to overlay, for each size. They are the first that `evaluate` runs.
        seed: Chooses the trials.
        task: As for `evaluate`, like `settings` and `device`.
    """
    if what not in KINDS:
        raise RolecallError(f"cannot draw {what!r:.60}. {suggest(str(what), KINDS)}")
    path = None if out is None else destination(out, "a picture", list(_METADATA))
    sample = Sample.parse({"robots": robots, "trials": trials, "seed": seed})
    named: Any = source
    controller, task = ("idle", task or named) if what == "task" and _names_a_task(source) else (named, task)
    subject = subject_from(controller, task, settings or {}, backend_for(device, 1))
    if what == "trails":
        figure = _trails(subject, sample)
    else:
        figure = _network(subject) if what == "network" else _task(subject, sample)
    title = "Task" if isinstance(source, BaseTask) else name_for(named)
    width, height = figure.get_size_inches()
    place = {"x": 0.2 / width, "y": 1 - 0.1 / height if what == "network" else None, "ha": "left"}
    figure.suptitle(title, **place, color=INK, weight="bold", parse_math=False)
    if path:
        content, suffix = io.BytesIO(), path.suffix.lower()
        with rc_context({"svg.hashsalt": "rolecall", "pdf.fonttype": 42}):  # journals refuse Type 3 fonts
            figure.savefig(content, format=suffix[1:], dpi=150, metadata=_METADATA[suffix])
        write(path, content.getvalue())
    return figure
