"""From a study's settings to the experiment of each condition."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rolecall.errors import RolecallError
from rolecall.experiment.presets import PRESETS
from rolecall.experiment.settings import Experiment
from rolecall.experiment.sources import Source, experiment_from, needs_task_file
from rolecall.experiment.study.settings import StudySettings, Table
from rolecall.settings import suggest

_KEYS = ("base", "task", "search")


@dataclass(frozen=True)
class Condition:
    name: str
    stored: Table = field(repr=False)  # every setting as plain data, as `Experiment.stored` gives it
    load: Callable[[], Experiment] = field(repr=False, compare=False)
    task_file: Path | None = None  # the Python file that its task came from

    @functools.cached_property
    def experiment(self) -> Experiment:
        """With the first run's seed. A task with own parts raises unless its file has been named."""
        return self.load()


def _changes(table: Mapping[str, Any], current: Any, within: str = "") -> Table:
    """Nested tables as dotted keys. A table of another `kind` than the current one replaces it whole."""
    found: Table = {}
    for key, value in table.items():
        old = dict(enumerate(current)).get(int(key)) if _is_index(key, current) else _child(current, key)
        if isinstance(value, Mapping) and value.get("kind", _child(old, "kind")) == _child(old, "kind"):
            found |= _changes({k: x for k, x in value.items() if k != "kind"}, old, f"{within}{key}.")
        else:
            found[within + key] = value
    return found


def _is_index(key: str, current: Any) -> bool:
    return key.isdecimal() and isinstance(current, list)


def _child(table: Any, key: str) -> Any:
    return table.get(key) if isinstance(table, dict) else None


def _nested(*tables: Mapping[str, Any]) -> Table:
    """Merge tables, later over earlier. `"task.steps" = 5` means what `task.steps = 5` does."""
    merged: Table = {}
    for table in tables:
        for dotted, value in table.items():
            key, _, rest = str(dotted).partition(".")
            value, old = {rest: value} if rest else value, merged.get(key)
            is_table = isinstance(value, Mapping)
            merged[key] = _nested(old if isinstance(old, dict) else {}, value) if is_table else value
    return merged


class Planner:
    def __init__(self, settings: StudySettings, beside: Path, task: Source | None = None) -> None:
        """`beside` is the folder that the files which the settings name are in."""
        self._settings, self._beside, self._task = settings, beside, task
        self._loaded: dict[str | Path, Experiment] = {}

    def _located(self, source: Any) -> Any:
        if not isinstance(source, str | Path) or source in PRESETS:
            return source
        path = self._beside / source
        return path if path.suffix or path.exists() else source

    def _load(self, source: Source) -> Experiment:
        """Each Python file runs once."""
        if not isinstance(source, str | Path):
            return experiment_from(source)
        if source not in self._loaded:
            self._loaded[source] = experiment_from(source)
        return self._loaded[source]

    def experiment(self, *tables: Mapping[str, Any]) -> tuple[Experiment, Source | None]:
        """The experiment after each table's changes in turn, and where its task came from."""
        shared = {key: value for key in _KEYS if (value := getattr(self._settings, key))}
        layers = [_nested(table) for table in (shared, *tables)]
        base = self._located(_nested(*layers).get("base"))
        # A condition that a study folder has stored is complete but for its own parts.
        own_parts, task_changes = layers[1].pop("own_parts", None), layers[1].pop("task_changes", {})
        for layer in layers:
            layer.pop("base", None)
            for key in layer.keys() - _KEYS:
                mend = "Every condition has the same seeds." if key == "seed" else suggest(key, _KEYS)
                raise RolecallError(f"unknown key {key}. {mend}")
        task = None if self._task is None else self._load(self._task).task
        if base is not None:
            found = self._load(base) if task is None else experiment_from(base, task)
        elif (first := next((k for k, x in enumerate(layers) if "task" in x), None)) is not None:
            if own_parts and task is None:
                raise needs_task_file(own_parts, None)
            whole, layers = _nested(*layers[: first + 1]), layers[first + 1 :]
            found = Experiment.parse(whole if task is None else whole | {"task": task})
            found = found.changed(task_changes if isinstance(task_changes, dict) else {})
        elif self._task is not None:
            found = self._load(self._task)
        else:
            raise RolecallError(
                'it has no experiment to start from: add a line such as base = "patrol-tcd-4"'
            )
        for layer in filter(None, layers):
            found = found.changed(_changes(layer, found.stored({})))
        return found.changed({"seed": self._settings.seed}), self._task or base
