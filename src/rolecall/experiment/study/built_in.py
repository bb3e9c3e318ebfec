"""The papers' protocols as studies."""

from typing import Any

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
}
