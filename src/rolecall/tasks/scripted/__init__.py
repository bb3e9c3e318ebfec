"""Scripted controllers, for trying out a task or a fitness function before any search."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rolecall.tasks.scripted.baselines import idle, random
from rolecall.tasks.scripted.forage import forage
from rolecall.tasks.scripted.lights import lights
from rolecall.tasks.scripted.patrol import patrol


class Shipped(NamedTuple):
    function: Callable[..., Any]
    summary: str
    preset: str | None = None  # the task that it runs on unless given another


SCRIPTS = {
    "idle": Shipped(idle, "Stays where it is"),
    "random": Shipped(random, "Sets every output at random in every step"),
    "scripted-patrol": Shipped(patrol, "The first to find the light stops the others", "patrol-tcd-4"),
    "scripted-lights": Shipped(lights, "Each light goes to the nearest robot", "lights-tworoleact"),
    "scripted-forage": Shipped(forage, "Roams, then follows a call from the food", "forage-free"),
}
