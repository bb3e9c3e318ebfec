"""The papers' protocols as studies, and the test of the foraging record."""

from typing import Any

import tomlkit

from rolecall.experiment.study.settings import FORMAT, StudySettings

_PATROLS = [
    f"patrol-{fitness}-{group}"
    for fitness in ("norole-bf", "bf", "crf", "tcd")
    for group in ("4", "6", "mixed")
]
_LIGHTS = ["lights-oneroleact", "lights-oneroleact-comm", "lights-tworoleact", "lights-tworoleact-comm"]
_FORAGERS = ["forage-free", "forage-fixed", "forage-silent"]


def _presets(names: list[str]) -> dict[str, Any]:
    return {name: {"base": name} for name in names}


STUDIES: dict[str, dict[str, Any]] = {
    "two-role-paper": {
        "summary": "Two roles: the paper's 12 experiments, and TCD without communication as a control",
        "runs": 30,
        "conditions": _presets(_PATROLS)
        | {"patrol-norole-tcd-mixed": {"base": "patrol-tcd-mixed", "task.hearing": False}},
    },
    "three-role-paper": {
        "summary": "Three roles: the paper's 4 experiments, and each with obstacle distance between bodies",
        "runs": 10,
        "conditions": _presets(_LIGHTS)
        | {f"{name}-bodies": {"base": name, "task.obstacles.between_bodies": True} for name in _LIGHTS},
    },
    "forage-paper": {
        "summary": "Foraging: evolved signals, a fixed signal and none",
        "runs": 30,
        "conditions": _presets(_FORAGERS),
    },
    "forage-signals": {
        "summary": "Foraging by OpenAI-ES: signals against none, in the paper's world and a larger one",
        "runs": 20,
        "seed": 1000,  # the recipe was tuned on others
        "conditions": {
            f"{signals}-{size}": {"base": "forage", "task.signals": signals, "task.size": size}
            for size in (500, 1200)
            for signals in ("free", "silent")
        },
    },
}


def studies() -> dict[str, str]:
    """Each built-in study's name and summary."""
    return {name: study["summary"] for name, study in STUDIES.items()}


def show_study(name: str) -> str:
    """A built-in study as commented TOML, to copy and edit."""
    study, document = StudySettings.parse({"name": name} | STUDIES[name]), tomlkit.document()
    document["format"] = tomlkit.item(FORMAT).comment("Of this file")
    for key in ("name", "summary", "runs", "seed"):
        note = StudySettings.model_fields[key].description or ""
        document[key] = tomlkit.item(getattr(study, key)).comment(note)
    tables = [
        f"\n[conditions.{condition}]\n"
        + "".join(f"{key} = {tomlkit.item(value).as_string()}\n" for key, value in table.items())
        for condition, table in study.conditions.items()
    ]
    return tomlkit.dumps(document) + "".join(tables)
