"""What ships with Rolecall. Unlike the rest of the API, this loads without Numba."""

from collections.abc import Mapping
from typing import Any

from rolecall.experiment.presets import PRESETS
from rolecall.experiment.sources import Source, experiment_from
from rolecall.experiment.toml_file import to_toml
from rolecall.tasks.scripted import SCRIPTS


def presets() -> dict[str, str]:
    """Each preset's name and summary."""
    return {name: preset.summary for name, preset in PRESETS.items()}


def scripts() -> dict[str, str]:
    """Each shipped script's name and summary."""
    return {name: script.summary for name, script in SCRIPTS.items()}


def show(experiment: Source, *, settings: Mapping[str, Any] | None = None, parts: bool = False) -> str:
    """An experiment as complete, commented TOML. With `parts`, its task is spelt out part by part."""
    found = experiment_from(experiment).changed(settings or {})
    return to_toml(found.replace(task=found.task.build()) if parts else found, {})
