"""The settings that both tasks of Martins and Urbano share."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from rolecall.settings import Positive
from rolecall.world import (
    BaseTask,
    Channel,
    Clearance,
    Collisions,
    GroupSizes,
    Noise,
    Signal,
    Steps,
    Task,
    Wheels,
)


class EPuckTask(BaseTask):
    robots: GroupSizes = (4,)
    steps: Steps = 2000
    clearance: Clearance = 0.037
    noise: Noise = 0.05
    collisions: Collisions = "end"
    radius: Positive = Field(default=0.037, description="Of a robot's body, m")
    wheels: Wheels = Field(default=Wheels(), description="The drive")
    channel: Channel = Field(default=Channel(), description="How signals travel")

    def sizes_to_evaluate(self) -> Sequence[int]:
        return sorted({*range(2, 13), *self.robots})

    def with_parts(self, channels: int, **parts: Any) -> Task:
        return Task(
            robots=self.robots,
            steps=self.steps,
            clearance=self.clearance,
            noise=self.noise,
            collisions=self.collisions,
            radius=self.radius,
            channels=(self.channel,) * channels,
            actuators=(self.wheels, *map(Signal, range(channels))),
            **parts,
        )
