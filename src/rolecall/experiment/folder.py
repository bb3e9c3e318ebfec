"""A run folder. The checkpoint is the record; the history and the champion are written from it."""

import csv
import io
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from rolecall.errors import RolecallError
from rolecall.experiment.differences import differences
from rolecall.experiment.evolution import Evolution, stored_experiment
from rolecall.experiment.history import Generation
from rolecall.experiment.sources import experiment_from
from rolecall.experiment.toml_file import read_toml, to_toml
from rolecall.files import write_atomically
from rolecall.settings import check_format

FORMAT = 2

EXPERIMENT, HISTORY, TASK, SUMMARY = "experiment.toml", "history.csv", "task.py", "summary.png"
CHAMPION, FITTEST = "champion.json", "fittest.json"
CHECKPOINT, PREVIOUS = "checkpoint.npz", "checkpoint.previous.npz"

_ELSEWHERE = "choose another folder with --out"


def _from_format_1(state: dict[str, Any]) -> dict[str, Any]:
    """It had no curriculum, and did not record the hardest size's success."""
    column = Generation._fields.index("validation_worst")
    history = np.insert(state["history"], [column, column], [np.nan, 0], axis=1)
    return state | {"history": history, "stage": np.zeros(2, np.int64)}


class RunFolder:
    def __init__(self, path: Path, evolution: Evolution) -> None:
        self.path = path
        self._evolution = evolution
        self._saved = 0  # generations in the checkpoint

    @contextmanager
    def open(self, task_file: Path | None) -> Iterator[None]:
        """Lock the folder, and resume its run or start one."""
        if self.path.exists() and not self.path.is_dir():
            raise RolecallError(f"{self.path} is a file, not a folder: {_ELSEWHERE}")
        self.path.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.path / ".lock", blocking=False, thread_local=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise RolecallError(
                f"another process is running in {self.path}: wait for it, or {_ELSEWHERE}"
            ) from None
        try:
            checkpoints = [file for name in (CHECKPOINT, PREVIOUS) if (file := self.path / name).exists()]
            if checkpoints:
                self._resume(checkpoints[0], task_file)
            else:
                self._claim(task_file)
            self._describe(task_file)
            yield
        finally:
            lock.release()

    def _refuse_other(self, stored: dict[str, Any]) -> None:
        if found := differences(stored, self._evolution.stored, self._evolution.experiment):
            raise RolecallError(f"{self.path} holds a different experiment ({found}): {_ELSEWHERE}")

    @contextmanager
    def _reading(self, checkpoint: Path) -> Iterator[None]:
        try:
            yield
        except (
            ValueError,
            KeyError,
            TypeError,
            EOFError,
            OverflowError,
            RuntimeError,
            zipfile.BadZipFile,
        ) as error:
            fallback = checkpoint.name == CHECKPOINT and (self.path / PREVIOUS).exists()
            mend = f"delete it to resume from {PREVIOUS}" if fallback else f"restore it, or {_ELSEWHERE}"
            raise RolecallError(f"{checkpoint} is damaged or cannot be read ({error}): {mend}") from None

    def _resume(self, checkpoint: Path, task_file: Path | None) -> None:
        with self._reading(checkpoint), zipfile.ZipFile(io.BytesIO(checkpoint.read_bytes())) as archive:
            state = {
                name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
            }
            check_format({"format": int(state["format"])}, FORMAT)
            state = _from_format_1(state) if state["format"] == 1 else state
            stored = stored_experiment(state)
        self._refuse_other(stored)
        other_release = stored.get("own_parts") != self._evolution.stored.get("own_parts")
        if other_release and self._holds_other_copy(task_file):
            raise RolecallError(
                f"another release began this run: resume it from {self.path / TASK}, unchanged"
            )
        with self._reading(checkpoint):
            self._evolution.restore(state)
        self._saved = len(self._evolution.history) if checkpoint.name == CHECKPOINT else 0

    def _claim(self, task_file: Path | None) -> None:
        """Start only where nothing would be overwritten."""
        if (self.path / EXPERIMENT).exists():
            self._refuse_other(self._described())
        for name in (HISTORY, CHAMPION, FITTEST, SUMMARY):
            if (self.path / name).exists():
                raise RolecallError(
                    f"{self.path} holds a {name} but no checkpoint to resume from: {_ELSEWHERE}"
                )
        if not (self.path / EXPERIMENT).exists() and self._holds_other_copy(task_file):
            raise RolecallError(f"{self.path} holds another {TASK}: {_ELSEWHERE}")

    def _holds_other_copy(self, task_file: Path | None) -> bool:
        copy = self.path / TASK
        return task_file is not None and copy.exists() and copy.read_bytes() != task_file.read_bytes()

    def _described(self) -> dict[str, Any]:
        stored = read_toml(self.path / EXPERIMENT)
        return stored if "own_parts" in stored else experiment_from(self.path / EXPERIMENT).stored({})

    def _describe(self, task_file: Path | None) -> None:
        evolution = self._evolution
        generations = max(evolution.experiment.search.generations, len(evolution.history))
        experiment = evolution.experiment.changed({"search.generations": generations})
        evolution.stored["search"]["generations"] = generations
        if task_file and not (self.path / TASK).exists():
            write_atomically(self.path / TASK, task_file.read_bytes())
        if (self.path / EXPERIMENT).exists():
            described = self._described()
            self._refuse_other(described)
            if described.get("search") == evolution.stored["search"]:
                return
        write_atomically(
            self.path / EXPERIMENT, to_toml(experiment, evolution.simulation.program.own_parts).encode()
        )

    def save(self) -> None:
        evolution = self._evolution
        if not evolution.history or not evolution.between_generations:
            return
        if len(evolution.history) > self._saved:
            archive = io.BytesIO()
            np.savez(archive, allow_pickle=False, format=FORMAT, **evolution.state())
            write_atomically(self.path / CHECKPOINT, archive.getvalue(), keep_old_as=self.path / PREVIOUS)
            self._saved = len(evolution.history)
        table = io.StringIO()
        rows = [["" if math.isnan(value) else value for value in row] for row in evolution.history]
        csv.writer(table, lineterminator="\n").writerows([Generation._fields, *rows])
        write_atomically(self.path / HISTORY, table.getvalue().encode())
        evolution.champion().save(self.path / CHAMPION)
        if fittest := evolution.fittest():
            fittest.save(self.path / FITTEST)
