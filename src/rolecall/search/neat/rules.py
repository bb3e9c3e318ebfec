"""The settings in a form that compiled code can read."""

from typing import NewType, cast

import numpy as np

from rolecall.search.neat.settings import NeatSettings

# At run time a NumPy record with the settings' numeric fields, so new values compile nothing.
Rules = NewType("Rules", NeatSettings)

RULE_NAMES = [name for name in NeatSettings.model_fields if name != "preset"]
_RECORD = np.dtype((np.record, np.dtype([(name, np.float64) for name in RULE_NAMES])))


def as_rules(settings: NeatSettings) -> Rules:
    """The settings as one record of floats, in which a flag is 0 or 1."""
    return cast(Rules, np.array(tuple(getattr(settings, name) for name in RULE_NAMES), _RECORD)[()])
