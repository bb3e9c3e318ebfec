"""From what a user names to an experiment: a preset, a TOML file, a Python file or a task."""

from pathlib import Path
from typing import Any, TypeAlias

from rolecall.errors import RolecallError
from rolecall.experiment.presets import PRESETS, RECORDS
from rolecall.experiment.settings import Experiment
from rolecall.experiment.task_file import experiment_in
from rolecall.experiment.toml_file import read_toml
from rolecall.files import about
from rolecall.settings import suggest
from rolecall.world import BaseTask

Source: TypeAlias = str | Path | BaseTask | Experiment


def needs_task_file(own_parts: object, beside: Path | None) -> RolecallError:
    copy = beside and beside.with_name("task.py")
    file = copy if copy and copy.is_file() else "FILE.py, the file that defines them"
    names = ", ".join(own_parts) if isinstance(own_parts, dict) else ""
    return RolecallError(
        f"its task has parts written in Python ({names}), which run only when you name their file: "
        f"pass --task {file} (in Python, task=), or the original if it imports files beside it"
    )


def with_start_beside(stored: dict[str, Any], path: Path) -> dict[str, Any]:
    """A path in a file counts from that file's folder."""
    search = stored.get("search")
    start = search.get("start") if isinstance(search, dict) else None
    if not isinstance(start, str) or start.startswith("{") or start in RECORDS:
        return stored
    return stored | {"search": stored["search"] | {"start": path.parent.absolute() / start}}


def _from_toml(path: Path, task: Source | None) -> Experiment:
    stored = read_toml(path)
    own_parts, changes = stored.pop("own_parts", None), stored.pop("task_changes", {})
    if task is not None:
        stored["task"] = experiment_from(task).task
    with about(path):
        if own_parts and task is None:
            raise needs_task_file(own_parts, path)
        if not isinstance(changes, dict):
            raise RolecallError("task_changes should be a table")
        return Experiment.parse(with_start_beside(stored, path)).changed_again(changes)


def experiment_from(source: Source, task: Source | None = None) -> Experiment:
    """With `task`, the source gives only the search and the seed."""
    if isinstance(source, Experiment | BaseTask):
        found = source if isinstance(source, Experiment) else Experiment(source)
    elif not isinstance(source, str | Path):
        raise RolecallError(f"expected a preset's name, a file or a Task, not {source!r:.60}")
    elif source in PRESETS:
        found = Experiment.parse(PRESETS[str(source)].settings)
    elif (path := Path(source)).suffix.lower() == ".py":
        found = experiment_in(path)
    elif path.is_dir():
        return _from_toml(path / "experiment.toml", task)
    elif path.suffix.lower() == ".toml" or path.is_file():
        return _from_toml(path, task)
    else:
        raise RolecallError(
            f"{str(source)!r} is neither a preset nor a file. {suggest(str(source), PRESETS)}"
        )
    return found if task is None else found.replace(task=experiment_from(task).task)
