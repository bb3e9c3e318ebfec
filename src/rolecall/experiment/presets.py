"""The records and the papers' experiments, by name."""

from typing import Any, NamedTuple


class Preset(NamedTuple):
    summary: str
    settings: dict[str, Any]


_GROUPS = {"4": ([4], "4 robots"), "6": ([6], "6 robots"), "mixed": ([2, 10], "2 or 10 robots")}
_PATROLS: dict[str, tuple[dict[str, Any], str]] = {
    "norole-bf": ({"fitness": "bf", "hearing": False}, "BF, deaf to signals"),
    "bf": ({"fitness": "bf"}, "BF"),
    "crf": ({"fitness": "crf"}, "CRF, which rewards signals"),
    "tcd": ({"fitness": "tcd"}, "TCD"),
}
_ARCHITECTURES = {
    "oneroleact": ({"channels": 1, "hearing": "bands"}, "one signal heard in three bands"),
    "tworoleact": ({"channels": 2, "hearing": "loudest"}, "two channels"),
}
_FORAGERS = {"free": "evolved signals", "fixed": "a fixed signal on arrival", "silent": "no signals"}
_FORAGE_SEARCH = {
    "method": "neat",
    "generations": 25,
    "population": 50,
    "trials": 3,
    "neat": {"preset": "neat-python-2015"},
}


# Where fitness has a slope everywhere, a smaller cloud and smaller steps than the defaults do better.
_GENTLE = {"method": "es", "population": 64, "es": {"sigma": 0.2, "step": 0.04}}


def _record(summary: str, task: dict[str, Any], **search: Any) -> Preset:
    """The clearance lets 20 robots fit in the paper's start areas."""
    recipe = _GENTLE | {"validation_trials": 100, "validate_every": 50, "stop_at": 0.95}
    settings = {"task": {"fitness": "shaped", "clearance": 0.016, **task}, "search": recipe | search}
    return Preset(summary, settings)


# Each has a shipped champion of its name.
RECORDS = {
    "two-roles": _record(
        "One robot in the corridor, in groups of 2 to 16",
        {"kind": "patrol", "robots": [2, 3, 4, 6, 8, 12, 16]},
        generations=1300,
        trials=3,
        es={"sigma": 0.12, "step": 0.02},
        curriculum=[
            {"generations": 400, "steps": 400, "robots": [2, 3, 4, 6]},
            {"generations": 600, "steps": 500},
            {"generations": 300, "steps": 1000},
        ],
    ),
    "three-roles": _record(
        "One robot at each of two lights, in groups of 2 to 20, with two channels",
        {"kind": "lights", "robots": [2, 3, 4, 6, 8, 12, 16, 20]},
        generations=2500,
        es={"sigma": 0.2, "step": 0.06},
        curriculum=[{"generations": 400, "robots": [2, 3, 4], "until": 0.75, "restart": True}],
    ),
    "three-roles-one-channel": _record(
        "The same with one channel, in groups of 2 to 12",
        {"kind": "lights", "channels": 1, "robots": [2, 3, 4, 8, 10, 12]},
        generations=12_000,
        population=128,
        network={"hidden": 10},
        # Without decay, the obstacle sensors' weights drift while groups are small, and crowds then collide.
        es={"sigma": 0.35, "step": 0.1, "decay": 0.01},
        curriculum=[{"generations": 1000, "robots": [2, 3, 4], "until": 0.7, "restart": True}],
    ),
    "four-roles": _record(
        "One robot at each of three lights, in groups of 3 to 12, with three channels",
        {"kind": "lights", "roles": 4, "channels": 3, "robots": [3, 4, 6, 8, 12]},
        generations=10_000,
        es={"sigma": 0.2, "step": 0.06},
        curriculum=[{"generations": 800, "robots": [3, 4], "until": 0.6, "restart": True}],
    ),
    "forage": Preset(
        "Three agents reach the food sooner by calling each other",
        {
            "task": {"kind": "forage", "fitness": "steps"},
            "search": _GENTLE
            | {
                "generations": 400,
                "trials": 8,
                "validation_trials": 500,
                "validate_every": 25,
            },
        },
    ),
}

_HARDWARE = {
    "two-roles-hardware": Preset(
        "Two roles, with a real e-puck's sensors and flaws",
        {
            "task": {"kind": "hardware-patrol", "robots": [2, 4, 6]},
            "search": _GENTLE
            | {
                "generations": 1500,
                "validate_every": 25,
                "curriculum": [{"generations": 1100, "steps": 500}],
            },
        },
    ),
    "three-roles-hardware": Preset(
        "Three roles, likewise",
        {
            "task": {"kind": "hardware-lights", "robots": [2, 3, 4, 6]},
            "search": _GENTLE
            | {
                "generations": 4000,
                "trials": 8,
                "validate_every": 25,
                "es": {"sigma": 0.1, "step": 0.02},
            },
        },
    ),
}

PRESETS = {
    **RECORDS,
    **_HARDWARE,
    **{
        f"patrol-{name}-{group}": Preset(
            f"Two roles, {size}: {summary}",
            {"task": {"kind": "patrol", "robots": robots, **task}, "search": {"method": "neat"}},
        )
        for name, (task, summary) in _PATROLS.items()
        for group, (robots, size) in _GROUPS.items()
    },
    **{
        f"lights-{name}{'-comm' * reward}": Preset(
            f"Three roles, 4 robots: {summary}{', with a reward for signals' * reward}",
            {
                "task": {"kind": "lights", "signal_reward": reward, **task},
                "search": {"method": "neat", "generations": 1500},
            },
        )
        for name, (task, summary) in _ARCHITECTURES.items()
        for reward in (False, True)
    },
    **{
        f"forage-{name}": Preset(
            f"Foraging, 3 agents: {summary}",
            {"task": {"kind": "forage", "signals": name}, "search": _FORAGE_SEARCH},
        )
        for name, summary in _FORAGERS.items()
    },
}
