"""What a phase runs on. A phase only ever talks to the current target, which traces it or computes it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.layout import Field, Kind, Layout
from rolecall.errors import RolecallError

Raw = Any  # a target's own form of a value: a place on a tape, or an array
Body = Callable[[Raw, Sequence[Raw]], Sequence[Raw]]
Condition = Callable[[Raw, Sequence[Raw]], Raw]

OUT_OF_SCOPE = (
    "a lane value was used outside the call that made it: return it from that function, "
    "or keep it from step to step in a rolecall.Memory"
)


class Target(ABC):
    layout: Layout
    writing: Raw = None  # the lanes that stores may change, if not all

    @abstractmethod
    def apply(self, operation: str, kind: Kind, *operands: Raw) -> Raw:
        """One arithmetic operation, whose result is of this kind."""

    @abstractmethod
    def constant(self, kind: Kind, value: float) -> Raw:
        """A number that is part of the code."""

    @abstractmethod
    def parameter(self, kind: Kind, value: float) -> Raw:
        """A number that the code reads when it runs."""

    @abstractmethod
    def robots(self) -> Raw:
        """The group's size, as an index."""

    @abstractmethod
    def known_robots(self) -> int:
        """The group's size as a Python number, which ties the compiled phase to that size."""

    @abstractmethod
    def load(self, field: Field, robot: Raw, row: Raw, *, each_lane: bool) -> Raw:
        """A row of a field. With `each_lane`, every lane names its own row."""

    @abstractmethod
    def store(self, field: Field, robot: Raw, row: Raw, value: Raw, *, each_lane: bool) -> None: ...

    @abstractmethod
    def look_up(self, table: NDArray[np.float32], row: Raw, *, each_lane: bool) -> Sequence[Raw]:
        """The columns of one row of a constant table."""

    @abstractmethod
    def loop(
        self, count: Raw, carried: Sequence[Raw], body: Body, while_: Condition | None
    ) -> Sequence[Raw]: ...

    @contextmanager
    def active(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Target] = ContextVar("target")


def current() -> Target:
    try:
        return _current.get()
    except LookupError:
        raise RolecallError(
            "lane values exist only while Rolecall runs a part of a task: "
            "for plain numbers, use the math module or NumPy"
        ) from None
