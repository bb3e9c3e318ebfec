"""The papers' tasks, with each equation under its own name. They use only what users can."""

from rolecall.tasks.forage import Forage
from rolecall.tasks.lights import Lights
from rolecall.tasks.patrol import Patrol

__all__ = ["Forage", "Lights", "Patrol"]
