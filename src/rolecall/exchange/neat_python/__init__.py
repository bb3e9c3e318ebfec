"""neat-python's config files, genomes and JSON networks. `network.neat_python` reads the last."""

from rolecall.exchange.neat_python.config import changes_from, read_config
from rolecall.exchange.neat_python.writing import to_neat_python

__all__ = ["changes_from", "read_config", "to_neat_python"]
