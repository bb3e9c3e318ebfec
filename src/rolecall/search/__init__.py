"""Search over networks by ask and tell. Nothing here knows about robots."""

from typing import TYPE_CHECKING

from rolecall.search.neat.settings import NeatSettings
from rolecall.search.protocol import Search

if TYPE_CHECKING:
    from rolecall.search.neat.population import Neat
else:

    def __getattr__(name):
        # Commands that only read settings should not wait for Numba to load.
        if name == "Neat":
            from rolecall.search.neat.population import Neat

            return Neat
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = ["Neat", "NeatSettings", "Search"]
