from .fixed.es import OpenAiEs
from .fixed.ga import GeneticAlgorithm, RandomSearch
from .fixed.settings import EsSettings, GaSettings, NetworkSettings, RandomSettings
from .fixed.topology import Topology
from .neat.population import Neat
from .neat.settings import NeatSettings
from .protocol import Search

__all__ = [
    "EsSettings",
    "GaSettings",
    "GeneticAlgorithm",
    "Neat",
    "NeatSettings",
    "NetworkSettings",
    "OpenAiEs",
    "RandomSearch",
    "RandomSettings",
    "Search",
    "Topology",
]
