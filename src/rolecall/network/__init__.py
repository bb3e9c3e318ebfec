"""Networks as data: one network and its checks, and running networks on inputs of your own."""

from rolecall.engine.packed import Activation, Networks
from rolecall.network.brain import Brain

__all__ = ["Activation", "Brain", "Networks"]
