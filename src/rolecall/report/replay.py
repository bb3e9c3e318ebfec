"""`watch`: recorded trials to show in a notebook, to save as a page or a film, or to read as a table."""

from __future__ import annotations

import html
import importlib.util
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rolecall.errors import RolecallError
from rolecall.experiment.devices import backend_for
from rolecall.experiment.evaluation import Sample
from rolecall.experiment.sources import Source
from rolecall.experiment.subjects import ControllerSource, Subject, subject_from
from rolecall.network import Controller
from rolecall.report.clips import Clip, counted, film
from rolecall.report.destination import destination, write
from rolecall.report.page import page_of
from rolecall.report.wiring import Wiring
from rolecall.world import Task
from rolecall.world.parts import name_of
from rolecall.world.program import Program
from rolecall.world.recording import single_memories

if TYPE_CHECKING:
    import pandas as pd

SUFFIXES = (".html", ".gif", ".mp4")
MOST_VALUES = 40_000_000  # 160 MB as floats
MOST_TRIALS, MOST_TRIALS_IN_A_GIF = 200, 9
MOST_INLINE_BYTES = 20_000_000


def _destination(out: str | Path, trials: int) -> Path:
    path = destination(out, "a replay", SUFFIXES)
    if path.suffix.lower() != ".html" and trials > MOST_TRIALS_IN_A_GIF:
        raise RolecallError(
            f"a GIF or a video shows at most {MOST_TRIALS_IN_A_GIF} trials side by side, not {trials}: "
            "ask for fewer trials or group sizes, or save as .html"
        )
    if path.suffix.lower() == ".mp4" and not importlib.util.find_spec("av"):
        raise RolecallError(
            "an .mp4 needs the `video` extra: in Rolecall's folder, run pip install '.[video]'"
        )
    return path


def refuse_too_much(
    program: Program, wiring: Wiring | None, sizes: Sequence[int], trials: int, every: int = 1
) -> None:
    if trials * len(sizes) > MOST_TRIALS:
        raise RolecallError(
            f"at most {MOST_TRIALS} trials can be recorded, not {trials * len(sizes):,}: "
            "ask for fewer trials or group sizes"
        )
    task = program.task
    parts = task.all_channels(), program.inputs, program.outputs, single_memories(program)
    each_step = 4 + sum(map(len, parts)) + (len(wiring.hidden) if wiring else 0)  # x, y, heading and role
    newcomers = len(sizes) * task.disturbance.add if task.disturbance else 0
    values = (
        trials
        * (sum(sizes) + newcomers)
        * (each_step * (task.steps // every + 1) + program.layout.robot_rows)
    )
    if values > MOST_VALUES:
        raise RolecallError(
            f"this recording would hold {values:,} values, and the limit is {MOST_VALUES:,}: "
            "ask for fewer trials or robots, or set a lower task.steps"
        )


def name_for(controller: ControllerSource) -> str:
    """Never a whole path, since pages are passed on."""
    if isinstance(controller, Controller):
        return controller.path.name if controller.path else "evolved controller"
    return Path(controller).absolute().name if isinstance(controller, str | Path) else name_of(controller)


class Replay:
    """Recorded trials. A notebook shows them inline."""

    def __init__(
        self, subject: Subject, wiring: Wiring | None, clips: Sequence[Clip], description: str
    ) -> None:
        self._program = subject.simulation.program
        self._title = "Replay" if isinstance(subject.task, Task) else name_of(subject.task).capitalize()
        self._wiring, self._clips, self._description = wiring, clips, description

    def __repr__(self) -> str:
        sizes = ", ".join(map(str, dict.fromkeys(clip.starters for clip in self._clips)))
        return (
            f"<Replay: {counted(len(self._clips), 'trial')} of {sizes} robot{'s' * (sizes != '1')}. "
            'To see it, call .save("replay.html") or .save("replay.gif")>'
        )

    def _repr_html_(self) -> str:
        page = self.to_html()
        if len(page) > MOST_INLINE_BYTES:
            limit = (
                f"A notebook shows replays of up to {MOST_INLINE_BYTES // 10**6} MB, and this one is larger."
            )
            return f"<p>{limit}</p><pre>{html.escape(repr(self))}</pre>"
        # Its own origin keeps the page's styles and keys apart from the notebook's.
        return (
            '<iframe title="Rolecall replay" sandbox="allow-scripts" '
            f'style="width: 100%; height: 720px; border: 0" srcdoc="{html.escape(page)}"></iframe>'
        )

    def to_html(self) -> str:
        """The whole page, which needs no other file and no network."""
        return page_of(self._clips, self._program, self._wiring, self._title, self._description)

    def to_dataframe(self) -> pd.DataFrame:
        """A row for each robot in each step, with the engine's exact values.

        The columns are `robots`, `trial`, `step`, `robot`, `x`, `y`, `heading` and `role`, and then
        `signal.K`, `reading.NAME`, `output.NAME`, `memory.NAME` and `hidden.LABEL`.
        """
        from rolecall.report.table import table_of

        return table_of(self._clips)

    def save(self, path: str | Path) -> None:
        """Write an `.html` page, a `.gif` or an `.mp4`."""
        path = _destination(path, len(self._clips))
        if path.suffix.lower() == ".gif":
            from rolecall.report.animation import gif_of

            content = gif_of(self._clips)
        elif path.suffix.lower() == ".mp4":
            from rolecall.report.video import mp4_of

            content = mp4_of(self._clips)
        else:
            content = self.to_html().encode()
        write(path, content)


def watch(
    controller: ControllerSource,
    *,
    out: str | Path | None = None,
    robots: int | Iterable[int] | None = None,
    trials: int = 1,
    seed: int = 0,
    task: Source | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
) -> Replay:
    """Record the first trials that `evaluate` runs with this seed, whatever their outcome.

    Args:
        controller: Anything that `evaluate` takes.
        out: An `.html`, `.gif` or `.mp4` file to write at once.
        robots: One group size or several. By default the task's own.
        trials: For each size.
        seed: Chooses the trials.
        task: In place of the controller's own. Scripts, and stored controllers with own parts, need it.
        settings: New values at dotted keys under `task`.
        device: As for `evolve`.

    Raises:
        RolecallError: If the input is bad, or the recording would be too large.
    """
    sample = Sample.parse({"robots": robots, "trials": trials, "seed": seed})
    subject = subject_from(controller, task, settings or {}, backend_for(device, 1))
    simulation, wiring = subject.simulation, Wiring(subject.networks) if subject.networks else None
    sizes = list(dict.fromkeys(sample.robots or sorted(simulation.task.robots)))
    refuse_too_much(simulation.program, wiring, sizes, sample.trials)
    if out is not None:
        _destination(out, len(sizes) * sample.trials)
    for size in sizes:
        simulation.program_for(size)  # refuses an impossible size before any other is recorded
    clips = [
        clip
        for size in sizes
        for clip in film(subject, size, trials=sample.trials, seed=sample.seed, wiring=wiring)
    ]
    replay = Replay(subject, wiring, clips, f"{name_for(controller)}, seed {sample.seed}")
    if out is not None:
        replay.save(out)
    return replay
