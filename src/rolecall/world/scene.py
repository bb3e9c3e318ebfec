"""What a task's phases learn about each other while they are traced, and how users' functions are called."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rolecall.engine.lanes import parameter
from rolecall.engine.layout import Field, Kind
from rolecall.errors import RolecallError
from rolecall.world.parts import Part, is_users, name_of

if TYPE_CHECKING:
    from rolecall.world.places import Item, Place
    from rolecall.world.state import Memory
    from rolecall.world.task import Task

STEPS_DONE = Field("steps done", kind=Kind.INT, per_robot=False)


class Scene:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.memories: dict[Field, Memory] = {}
        self.items: dict[str, Item] = {}
        self.places: dict[Place, None] = {}  # those that some part refers to, for drawing
        self.parameters: dict[str, float] = {}  # those that the users' functions take
        self.called: list[str] = []  # the users' parts, each time that one runs
        self.fewest_robots = (1, "")

    def note(self, part: object) -> None:
        if is_users(part):
            self.called.append(name_of(part))

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a term or a user's function. Its arguments with a number as default are named parameters."""
        self.note(function)
        if isinstance(function, Part):
            return function(*arguments)
        signature = inspect.signature(function)
        try:
            given = signature.bind(*arguments).arguments
        except TypeError:
            wanted = ", ".join(type(argument).__name__.lower() for argument in arguments)
            raise RolecallError(
                f"{name_of(function)}{signature} is called with ({wanted}): other arguments need defaults"
            ) from None
        named = {}
        for name, argument in signature.parameters.items():
            if name not in given and type(argument.default) in (int, float):
                value = self.parameters[name] = self.task.parameters.get(name, argument.default)
                # A whole number may count a Python loop, so it stays a plain number.
                whole = isinstance(argument.default, int) and value == int(value)
                named[name] = int(value) if whole else parameter(value)
        return function(*arguments, **named)
