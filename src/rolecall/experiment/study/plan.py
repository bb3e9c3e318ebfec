"""From a study's settings to the experiment of each condition."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rolecall.errors import RolecallError
from rolecall.experiment.presets import PRESETS
from rolecall.experiment.settings import Experiment
from rolecall.experiment.sources import Source, _with_start_beside, experiment_from, needs_task_file
from rolecall.experiment.study.settings import STUDY, StudySettings, Table
from rolecall.experiment.task_file import stop_if_loading
from rolecall.settings import suggest

_KEYS = ("base", "task", "search")
_OF_OWN_PARTS = ("own_parts", "task_changes")  # in a stored condition


@dataclass(frozen=True)
class Condition:
    name: str
    stored: Table = field(repr=False)  # every setting as plain data, as `Experiment.stored` gives it
    load: Callable[[], Experiment] = field(repr=False, compare=False)
    task_text: bytes | None = field(default=None, repr=False)  # of the Python file that its task came from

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

    def _start(self, layers: list[Table], own: Table) -> tuple[Experiment, list[Table], Source | None]:
        """The experiment to start from, the changes still to make, and where its task came from."""
        base = self._located(_nested(*layers).get("base"))
        layers = [{key: value for key, value in layer.items() if key != "base"} for layer in layers]
        # In a stored study, the task file is that of the conditions which have own parts.
        stored_own = any("own_parts" in table for table in self._settings.conditions.values())
        source = None if stored_own and not own else self._task
        task = None if source is None else self._load(source).task
        if base is not None:
            return self._load(base) if task is None else experiment_from(base, task), layers, source or base
        first = next((k for k, layer in enumerate(layers) if "task" in layer), None)
        if source is not None and not own and "kind" not in _nested(*layers).get("task", {}):
            return self._load(source), layers, source
        if first is None:
            raise RolecallError('there is no experiment to start from: add one, as in base = "patrol-tcd-4"')
        if own and task is None:
            raise needs_task_file(own.get("own_parts"), None)
        whole = _nested(*layers[: first + 1])
        found = Experiment.parse(whole if task is None else whole | {"task": task})
        return found.changed(own.get("task_changes", {})), layers[first + 1 :], source

    def experiment(
        self, table: Table, from_grid: Table | None = None, changes: Table | None = None
    ) -> tuple[Experiment, Source | None]:
        """A condition's experiment, and where its task came from. Later arguments win."""
        shared = {key: value for key in _KEYS if (value := getattr(self._settings, key))}
        own = {key: table[key] for key in _OF_OWN_PARTS if key in table}
        written = {key: value for key, value in table.items() if key not in own}
        layers = [
            _with_start_beside(_nested(x), self._beside / STUDY) for x in (shared, written, from_grid or {})
        ]
        layers.append(_nested(changes or {}))
        for key, value in (item for layer in (*layers, own) for item in layer.items()):
            if key not in (*_KEYS, *own):
                mend = "Every condition has the same seeds." if key == "seed" else suggest(key, _KEYS)
                raise RolecallError(f"unknown key {key}. {mend}")
            if key != "base" and not isinstance(value, dict):
                raise RolecallError(f"{key} should be a table of settings; a whole experiment goes in base")
        found, layers, source = self._start(layers, own)
        stop_if_loading(found)  # a script that starts a study serves as its runs' task file
        for layer in filter(None, layers):
            found = found.changed(_changes(layer, found.stored({})))
        return found.changed({"seed": self._settings.seed}), source
