"""The built-in actuators. Each is written for one robot."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from pydantic import Field

from rolecall.engine import layout
from rolecall.engine.lanes import Lanes, parameter
from rolecall.engine.maths import confine, fma
from rolecall.engine.memory import load, store
from rolecall.errors import RolecallError
from rolecall.settings import Positive
from rolecall.world.channels import ChannelNumber
from rolecall.world.parts import BaseActuator
from rolecall.world.robots import Robot

if TYPE_CHECKING:
    from rolecall.world.task import Task

WHEEL_SPEEDS = layout.Field("wheel speeds", size=2)  # left and right, m/s


class Wheels(BaseActuator):
    """The e-puck's differential drive. An output of 0.5 is rest, and a command acts one step late."""

    kind: ClassVar[str] = "wheels"
    top_speed: Positive = Field(default=0.1, description="Of each wheel, either way, m/s")
    axle: Positive = Field(default=0.052, description="Distance between the wheels, m")
    step_time: Positive = Field(default=0.1, description="Duration of a step, s")

    def outputs(self) -> tuple[str, ...]:
        return "left", "right"

    def ground_speeds(self, robot: Robot, before: Sequence[Lanes], now: Sequence[Lanes]) -> Sequence[Lanes]:
        """How fast each wheel rolls in this step, given the last step's commands and this one's, all m/s."""
        return before

    def top_ground_speed(self) -> float:
        return self.top_speed

    def act(self, robot: Robot, *outputs: Lanes) -> None:
        stride = self.top_ground_speed() * self.step_time
        if stride >= 2 * robot.task.radius and robot.task.collisions != "ignore":
            raise RolecallError(
                f"at {stride:g} m a step, a robot of radius {robot.task.radius:g} m could jump a wall "
                "without touching it: lower the wheels' top_speed or step_time"
            )
        fastest, slowest = parameter(self.top_speed), parameter(-self.top_speed)
        wanted = [fma(output, parameter(2 * self.top_speed), slowest) for output in outputs]
        commands = [confine(speed, slowest, fastest) for speed in robot.noisy(wanted, "wheels")]
        before = [load(WHEEL_SPEEDS, robot.position, wheel) for wheel in range(2)]
        for wheel, command in enumerate(commands):
            store(WHEEL_SPEEDS, command, robot.position, wheel)

        left, right = self.ground_speeds(robot, before, commands)
        robot.move((left + right) * parameter(self.step_time / 2))
        per_speed = self.step_time / self.axle
        robot.turn((right - left) * parameter(per_speed), at_most=2 * self.top_ground_speed() * per_speed)


class Signal(BaseActuator):
    """Emits an output on a channel."""

    kind: ClassVar[str] = "signal"
    channel: ChannelNumber = 0

    def outputs(self) -> tuple[str, ...]:
        return (f"signal{self.channel}",)

    def is_signed(self, task: Task) -> bool:
        return task.channel(self.channel).signed

    def act(self, robot: Robot, *outputs: Lanes) -> None:
        robot.emit(robot.noisy(outputs, f"signal{self.channel}")[0], self.channel)
