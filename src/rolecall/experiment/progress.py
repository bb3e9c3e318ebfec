"""A run's progress on standard error: a live display on a terminal, and plain lines elsewhere."""

import datetime
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from rolecall.experiment.history import Generation, last_validated
from rolecall.experiment.search_settings import SearchSettings

_SECONDS_BETWEEN_LINES = 5.0
_RECENT = 20  # generations over which speed is measured


def _facts(history: list[Generation], generations: int, with_species: bool) -> tuple[str, str, str]:
    row, tested, recent = history[-1], last_validated(history), history[-_RECENT:]
    speed = statistics.median(x.robot_steps / max(x.seconds, 1e-9) for x in recent)
    left = statistics.median(x.seconds for x in recent) * (generations - row.generation)
    return (
        f"generation {row.generation}/{generations}",
        f"best {row.best:.3f}  mean {row.mean:.3f}  "
        f"success {tested.validation_success:.2f}"
        + f" (hardest size {tested.validation_worst:.2f})"
        * (tested.validation_worst < tested.validation_success)
        + f"  species {row.species}" * with_species,
        f"{speed / 1e6:.1f}M robot-steps/s  {datetime.timedelta(seconds=round(left))} left",
    )


@contextmanager
def progress(
    history: list[Generation], search: SearchSettings, *, shown: bool
) -> Iterator[Callable[[bool], None]]:
    """Yields a function to call after each generation, with whether it was the last."""
    console = Console(stderr=True, highlight=False)
    live = shown and console.is_terminal and not console.is_dumb_terminal
    generations, due = search.generations, 0.0

    def update(last: bool) -> None:
        nonlocal due
        if not shown or (time.monotonic() < due and not last):
            return
        due = time.monotonic() + (0.1 if live else _SECONDS_BETWEEN_LINES)
        count, scores, pace = _facts(history, generations, search.method == "neat")
        if not live:
            print(count, scores, pace, sep="  ", file=console.file, flush=True)
            return
        bar = Table.grid(padding=(0, 2))
        bar.add_row(count, ProgressBar(generations, len(history), width=20), pace)
        display.update(Group(bar, scores), refresh=True)

    display = Live(console=console, auto_refresh=False, redirect_stdout=False)
    if live:
        display.start()
    try:
        yield update
    finally:
        display.stop()
