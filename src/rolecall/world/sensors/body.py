"""Sensors of the robot's own state."""

from typing import ClassVar

from pydantic import Field

from rolecall.engine.lanes import Lanes
from rolecall.engine.maths import clip
from rolecall.engine.memory import fail_where
from rolecall.world.parts import BaseSensor
from rolecall.world.places import Zone
from rolecall.world.robots import Robot
from rolecall.world.scene import NAN_ADVICE
from rolecall.world.state import Memory


class Ground(BaseSensor):
    """1 while the robot's centre is over a zone, else 0."""

    kind: ClassVar[str] = "ground"
    zone: Zone = Field(description="The zone that it senses")

    def label(self) -> str:
        return "ground{}"

    def read(self, robot: Robot) -> Lanes:
        return robot.inside(self.zone)


class Recall(BaseSensor):
    """One of the robot's memories, held between 0 and 1."""

    kind: ClassVar[str] = "recall"
    memory: Memory = Field(description="What it reads")

    def label(self) -> str:
        return self.memory.name

    def read(self, robot: Robot) -> Lanes:
        value = robot[self.memory]
        fail_where(value != value, f"the memory {self.memory.name!r} holds NaN: {NAN_ADVICE}")
        return clip(value, 0.0, 1.0)
