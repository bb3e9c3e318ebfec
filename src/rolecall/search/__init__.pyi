from .neat.population import Neat
from .neat.settings import NeatSettings
from .protocol import Search

__all__ = ["Neat", "NeatSettings", "Search"]
