"""The papers' tasks, with each equation under its own name. They use only what users can."""

from rolecall.tasks.forage import Forage
from rolecall.tasks.hardware import AmbientLight, HardwareLights, HardwarePatrol, Infrared, Motors
from rolecall.tasks.lights import Lights
from rolecall.tasks.patrol import Patrol

__all__ = [
    "AmbientLight",
    "Forage",
    "HardwareLights",
    "HardwarePatrol",
    "Infrared",
    "Lights",
    "Motors",
    "Patrol",
]
