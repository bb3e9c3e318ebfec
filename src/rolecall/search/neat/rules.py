"""The settings in a form that compiled code can read."""

from typing import NewType, cast

import numpy as np

from rolecall.engine.neat_python_names import FUNCTIONS
from rolecall.search.neat.settings import NeatSettings

# At run time a NumPy record with the settings' numeric fields, so new values compile nothing.
Rules = NewType("Rules", NeatSettings)

RULE_NAMES = [name for name in NeatSettings.model_fields if name != "preset"]
ANY_ACTIVATION = -1
_RECORD = np.dtype((np.record, np.dtype([(name, np.float64) for name in RULE_NAMES])))


def as_numbers(settings: NeatSettings) -> dict[str, float]:
    """A flag is 0 or 1, an activation its number in the engine, and a set of them a bit for each."""
    chosen = FUNCTIONS.get(settings.new_activation)
    return {name: getattr(settings, name) for name in RULE_NAMES} | {
        "activations": sum({1 << FUNCTIONS[name][0] for name in settings.activations}),
        "new_activation": chosen[0] if chosen else ANY_ACTIVATION,
    }


def as_rules(settings: NeatSettings) -> Rules:
    """The settings as one record of floats."""
    return cast(Rules, np.array(tuple(as_numbers(settings).values()), _RECORD)[()])
