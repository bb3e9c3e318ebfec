"""Hand-written controllers, for trying out a task or a fitness function before any search."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rolecall.tasks.scripted.baselines import idle, random


class Shipped(NamedTuple):
    function: Callable[..., Any]
    summary: str
    preset: str | None = None  # the task that it runs on unless given another


SCRIPTS = {
    "idle": Shipped(idle, "Stays where it is"),
    "random": Shipped(random, "Sets every output at random in every step"),
}
