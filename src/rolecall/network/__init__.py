"""Networks as data: one network and its file, and running networks on inputs of your own."""

from rolecall.engine.packed import Activation, Networks
from rolecall.network.brain import Brain
from rolecall.network.controller import Controller
from rolecall.network.network import Link, Network, Node

__all__ = ["Activation", "Brain", "Controller", "Link", "Network", "Networks", "Node"]
