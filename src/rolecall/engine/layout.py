"""Declared state: which rows of memory a trial has, and what each is for."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum

from rolecall.errors import RolecallError


class Kind(StrEnum):
    MASK = "mask"
    INT = "int"  # 32 bits, wrapping
    FLOAT = "float"  # 32 bits
    INDEX = "index"  # one integer for all lanes, such as a loop's counter


class Status(IntEnum):
    RUNNING = 0
    FINISHED = 1
    COLLIDED = 2
    FAULT = 3  # this plus k stands for `Layout.faults[k]`


@dataclass(frozen=True)
class Field:
    """Rows that each robot, or each trial, has. They start at zero.

    State moves with its trial from lane to lane. Scratch is written and read within one step.
    """

    name: str
    size: int = 1
    kind: Kind = Kind.FLOAT
    per_robot: bool = True
    scratch: bool = False

    @property
    def is_temporary(self) -> bool:
        """A trial's scratch lasts only for one robot's turn in one phase, so it need not lie in memory."""
        return self.scratch and not self.per_robot


STATUS = Field("status", kind=Kind.INT, per_robot=False)
# Every row of a robot, by number. A network's nodes follow the declared fields. Only `think` uses it.
ANY_ROW = Field("any row", size=0)


class Layout:
    """Gives each field its rows when a phase first touches it."""

    def __init__(self) -> None:
        self.first_row = {STATUS: 0, ANY_ROW: 0}
        self.trial_rows = 1
        self.robot_rows = 0
        self.input_rows: list[int] = []
        self.output_rows: list[int] = []
        self.faults: list[str] = []

    def row(self, field: Field) -> int:
        if field not in self.first_row:
            if any(other.name == field.name for other in self.first_row):
                raise RolecallError(f"two different things are named {field.name!r}: rename one")
            self.first_row[field] = self.robot_rows if field.per_robot else self.trial_rows
            self.robot_rows += field.size * field.per_robot
            self.trial_rows += field.size * (not field.per_robot)
        return self.first_row[field]

    def rows(self, field: Field) -> range:
        return range(self.row(field), self.row(field) + field.size)

    def fault_status(self, message: str) -> int:
        if message not in self.faults:
            self.faults.append(message)
        return Status.FAULT + self.faults.index(message)
