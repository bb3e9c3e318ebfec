"""Keeping a runner busy until every run has finished or failed, and showing how far they are."""

import contextlib
import datetime
import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from rolecall.experiment.folder import HISTORY
from rolecall.experiment.study.folder import StudyRun
from rolecall.experiment.study.job import Job, Runner

_SECONDS_BETWEEN_LINES = 10.0

_log = logging.getLogger("rolecall")


def _saved(run: StudyRun) -> int:
    """Its generations on disk, which is the one place where every kind of runner reports them."""
    with contextlib.suppress(OSError):
        return max((run.folder / HISTORY).read_bytes().count(b"\n") - 1, 0)
    return 0


def _wanted(run: StudyRun) -> int:
    return int(run.condition.stored["search"]["generations"])


class _Progress:
    def __init__(self, runs: Sequence[StudyRun], earlier: int, shown: bool) -> None:
        self.finished, self.failed, self._runs = earlier, 0, earlier + len(runs)
        self._before = {run.name: _saved(run) for run in runs}
        self._needed = sum(map(self._left, runs))  # generations
        self._ended, self._shown, self._began, self._due = 0, shown, time.monotonic(), 0.0
        self._console = Console(stderr=True, highlight=False, markup=False)
        self._live = shown and self._console.is_terminal and not self._console.is_dumb_terminal
        self.display = Live(console=self._console, auto_refresh=False, redirect_stdout=False)
        if self._live:
            self.display.start()

    def _left(self, run: StudyRun) -> int:
        return max(_wanted(run) - self._before[run.name], 1)

    def end(self, run: StudyRun, failed: bool) -> None:
        self._ended += 0 if failed else self._left(run)
        self._needed -= self._left(run) if failed else 0
        self.finished, self.failed = self.finished + (not failed), self.failed + failed

    def show(self, running: Iterable[StudyRun]) -> None:
        now, last = time.monotonic(), self.finished + self.failed == self._runs
        if not self._shown or (now < self._due and not last):
            return
        self._due, active = now + (1 if self._live else _SECONDS_BETWEEN_LINES), list(running)
        done = self._ended + sum(max(_saved(run) - self._before[run.name], 0) for run in active)
        share = min(done / self._needed, 1) if self._needed else 1
        counts = f"{self.finished}/{self._runs} runs finished, {len(active)} running"
        counts += f", {self.failed} failed" * bool(self.failed)
        left = datetime.timedelta(seconds=round((now - self._began) * (1 - share) / share)) if share else None
        pace = f"{share:.0%}" + ("" if left is None else f"  {left} left")
        if not self._live:
            print(counts, pace, sep="  ", file=self._console.file, flush=True)
            return
        row = Table.grid(padding=(0, 2))
        row.add_row(counts, ProgressBar(1, share, width=20), pace)
        self.display.update(row, refresh=True)


def run_all(
    runs: Sequence[StudyRun], job_for: Callable[[StudyRun], Job], runner: Runner, *, earlier: int, shown: bool
) -> dict[str, str]:
    """Why each failed run failed, by its name. `earlier` runs were finished already."""
    waiting, failures = deque(runs), {}
    running: dict[Future[str | None], StudyRun] = {}
    progress = _Progress(runs, earlier, shown)
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(progress.display.stop)
        threads = cleanup.enter_context(ThreadPoolExecutor(len(runs), "rolecall-study"))
        cleanup.callback(runner.stop)
        while waiting or running:
            for _ in range(min(runner.at_once() - len(running), len(waiting))):
                run = waiting.popleft()
                running[threads.submit(runner.run, job_for(run))] = run
            if not waiting:
                runner.only_left(len(running))
            progress.show(running.values())
            if not running:
                time.sleep(0.5)
            for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                run, failure = running.pop(future), future.result()
                progress.end(run, failed=failure is not None)
                if failure is not None:
                    failures[run.name] = failure
                    _log.error("%s failed: %s", run.name, failure)
        progress.show(())
    return {run.name: failures[run.name] for run in runs if run.name in failures}
