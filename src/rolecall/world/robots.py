"""What a part sees: one robot, or the whole group."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from rolecall.engine.bits import nearer
from rolecall.engine.control import Index, Position, group_size, index, repeat, repeat_where_any
from rolecall.engine.lanes import Lanes, Value, floats, floor, int_parameter, lanes, parameter, where
from rolecall.engine.layout import Field, Kind
from rolecall.engine.maths import atan2, cos, cross, dot, fma, polynomial, sin, sqrt
from rolecall.engine.memory import fail_where, load, store
from rolecall.engine.noise import random_bits, uniform
from rolecall.engine.target import current
from rolecall.errors import RolecallError, users_line
from rolecall.world.channels import Message, messages, signal_field
from rolecall.world.collection import Collection, Walk
from rolecall.world.places import Place
from rolecall.world.scene import STEPS_DONE, Scene
from rolecall.world.state import COS, SIN, TOUCHING, Memory, X, Y
from rolecall.world.walls import Segment, fold_walls

if TYPE_CHECKING:
    from rolecall.world.task import Task

Target: TypeAlias = "Robot | Place | tuple[Value, Value]"
MemoryKey: TypeAlias = Memory | tuple[Memory, int | Lanes]

_SMALL_TURN = 0.5  # rad; up to here, four terms of each series reach float32's precision


def plain(number: object, name: str) -> float:
    if not isinstance(number, int | float):
        raise RolecallError(f"{name} should be a plain number, not a named parameter or a lane value")
    return number


class _Remembers:
    """The memory and random numbers of a robot or of a whole trial."""

    scene: Scene
    position: Position | None

    @property
    def task(self) -> Task:
        return self.scene.task

    @property
    def step(self) -> Lanes:
        """The number of this step, from 1."""
        return load(STEPS_DONE) + 1

    def _cell(self, key: MemoryKey) -> tuple[Field, Position, int | Lanes]:
        memory, row = key if isinstance(key, tuple) else (key, None)
        if not isinstance(memory, Memory):
            raise RolecallError(
                f"{type(self).__name__.lower()}[...] takes a rolecall.Memory, not {memory!r:.60}"
            )
        if row is None and memory.size > 1:
            raise RolecallError(
                f"the memory {memory.name!r} has {memory.size} cells: say which, as in [memory, k]"
            )
        field = memory.field(per_robot=self.position is not None)
        if self.scene.memories.setdefault(field, memory) != memory:
            raise RolecallError(f"two different memories are named {memory.name!r}: rename one")
        return field, self.position or 0, 0 if row is None else row

    def __getitem__(self, key: MemoryKey) -> Lanes:
        return load(*self._cell(key))

    def __setitem__(self, key: MemoryKey, value: Value) -> None:
        field, robot, row = self._cell(key)
        if field.kind == Kind.INT and lanes(value).kind == Kind.FLOAT:
            fail_where(floor(value) != value, f"{users_line()}the whole {field.name} was given a fraction")
        self.scene.written.add(field)
        store(field, value, robot, row)

    def random(self, use: str, low: Value = 0.0, high: Value = 1.0) -> Lanes:
        """A uniform number that is new in each step. Within a step, one use always gives the same."""
        (bits,) = random_bits(f"random {use}", 1, -1 if self.position is None else self.position)
        return fma(uniform(bits, 0.0, 1.0), high - low, low)


class Robot(_Remembers):
    """One robot. Distances are in metres between centres, and angles in radians, counter-clockwise."""

    position: Position

    def __init__(self, scene: Scene, position: Position) -> None:
        self.scene = scene
        self.position = position

    def __setattr__(self, name: str, value: object) -> None:
        if name not in ("scene", "position"):
            raise RolecallError(
                f"robot.{name} cannot be set: use move, turn, place or emit, or a rolecall.Memory"
            )
        super().__setattr__(name, value)

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, Robot):
            return NotImplemented
        known = isinstance(self.position, int) and isinstance(other.position, int)
        return self.position == other.position if known else self.number == other.number

    def __ne__(self, other: object) -> Any:
        same = self == other
        return ~same if isinstance(same, Lanes) else not same

    def __hash__(self) -> int:
        return hash(self.position)

    def _change(self, field: Field, value: Value) -> None:
        if not self.scene.acting:
            raise RolecallError("only an actuator may move or turn a robot, or set its signal")
        store(field, value, self.position)

    @property
    def x(self) -> Lanes:
        return load(X, self.position)

    @property
    def y(self) -> Lanes:
        return load(Y, self.position)

    @property
    def facing(self) -> tuple[Lanes, Lanes]:
        """The heading's cosine and sine."""
        return load(COS, self.position), load(SIN, self.position)

    @property
    def heading(self) -> Lanes:
        return atan2(*reversed(self.facing))

    @property
    def number(self) -> Lanes:
        """Which robot of the group this is, from 0."""
        return index(self.position).in_lanes()

    @property
    def group(self) -> Group:
        return Group(self.scene)

    @property
    def others(self) -> Collection[Robot]:
        def other(k: Index) -> Robot:
            return Robot(self.scene, k + (index(self.position) <= k))

        def listed() -> list[Robot]:
            if isinstance(self.position, int):
                return [robot for robot in self.group if robot is not self]
            return [other(index(k)) for k in range(current().known_robots() - 1)]

        return Collection(
            lambda step, *carried: repeat(group_size() - 1, lambda k, *x: step(other(k), *x), *carried),
            listed,
        )

    def candidates(self, within: Value) -> Collection[Robot]:
        """For built-in sensors: the others up to a distance, and some more, which must make no difference."""

        def walk(step: Walk, *carried: Lanes) -> Sequence[Lanes]:
            return repeat_where_any(
                group_size(),
                lambda k: self.squared_distance(Robot(self.scene, k)) <= limit,
                lambda k, *values: step(Robot(self.scene, k), *values),
                *carried,
                leave_out=self.position,
            )

        limit = floats(within) ** 2 * 1.001  # the margin covers rounding
        return Collection(walk)

    def neighbours(self, within: Value) -> Collection[Robot]:
        """The other robots up to a distance."""
        return self.candidates(within).where(
            lambda other: self.squared_distance(other) <= floats(within) ** 2
        )

    def walls(self, within: float) -> Collection[Segment]:
        """The walls up to a distance."""
        x, y, reach = self.x, self.y, plain(within, "the distance to walls")
        near: Collection[Segment] = Collection(lambda *walk: fold_walls(self.task.arena, x, y, reach, *walk))
        return near.where(lambda wall: wall.squared_distance(x, y) <= parameter(reach**2))

    def _towards(self, target: Target) -> tuple[Lanes, Lanes]:
        x, y = self.group.locate(target)
        return x - self.x, y - self.y

    def squared_distance(self, target: Target) -> Lanes:
        dx, dy = self._towards(target)
        return dot(dx, dy, dx, dy)

    def distance(self, target: Target | Segment) -> Lanes:
        """To a robot, a place, a wall or a pair of coordinates."""
        if isinstance(target, Segment):
            return sqrt(target.squared_distance(self.x, self.y))
        return sqrt(self.squared_distance(target))

    def offset(self, target: Target) -> tuple[Lanes, Lanes]:
        """How far a target lies ahead, and how far to the left."""
        towards, facing = self._towards(target), self.facing
        return dot(*facing, *towards), cross(*facing, *towards)

    def bearing(self, target: Target) -> Lanes:
        return atan2(*reversed(self.offset(target)))

    def inside(self, zone: Place) -> Lanes:
        """Whether its centre is in a zone."""
        self.scene.places[zone] = None
        return zone.contains(self.scene, self.x, self.y)

    def signal(self, channel: int = 0) -> Lanes:
        """What it last emitted."""
        return load(signal_field(self.task, channel), self.position)

    def heard(self, channel: int = 0, within: float | None = None) -> Collection[Message]:
        """The messages that reach it on a channel."""
        return messages(self, channel, within).where(lambda message: message.arrives)

    def noisy(self, values: Sequence[Value], use: str, noise: float | None = None) -> list[Lanes]:
        """Each value times its own uniform factor. The noise is the task's unless given."""
        noise = self.task.noise if noise is None else noise
        if not noise:
            return [floats(value) for value in values]
        draws = random_bits(use, len(values), self.position)
        return [
            value * uniform(bits, 1 - noise, 1 + noise) for value, bits in zip(values, draws, strict=True)
        ]

    def emit(self, value: Value, channel: int = 0) -> None:
        """Set its signal, within the channel's range. Others hear it from the next step on."""
        field = signal_field(self.task, channel)
        self._change(field, self.task.channel(channel).confine(value))

    def place(self, x: Value, y: Value) -> None:
        self._change(X, x)
        self._change(Y, y)

    def ahead(self, distance: Value) -> tuple[Lanes, Lanes]:
        """The point that far along its heading."""
        towards_x, towards_y = self.facing
        return fma(distance, towards_x, self.x), fma(distance, towards_y, self.y)

    def move(self, distance: Value) -> None:
        self.place(*self.ahead(distance))

    def turn(self, angle: Value, *, at_most: float | None = None) -> None:
        """A promise that the angle is `at_most` some size lets a cheaper series stand in for sin and cos."""
        angle = floats(angle)
        if at_most is not None and at_most <= _SMALL_TURN:
            square = angle * angle
            turn = (
                polynomial(square, (1, -1 / 2, 1 / 24, -1 / 720)),
                angle * polynomial(square, (1, -1 / 6, 1 / 120, -1 / 5040)),
            )
        else:
            turn = cos(angle), sin(angle)
        old_cos, old_sin = self.facing
        new = cross(old_cos, old_sin, turn[1], turn[0]), dot(old_cos, old_sin, turn[1], turn[0])
        unit = where(angle == 0, 1.0, fma(dot(*new, *new), -0.5, 1.5))  # a Newton step against drift
        self._change(COS, new[0] * unit)
        self._change(SIN, new[1] * unit)


class Group(_Remembers, Collection[Robot]):
    """All the robots of one trial."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.position = None

        def walk(step: Walk, *carried: Lanes) -> Sequence[Lanes]:
            return repeat(group_size(), lambda k, *values: step(Robot(scene, k), *values), *carried)

        def listed() -> list[Robot]:  # the same objects every time, so that `is` tells robots apart
            return [scene.robots.setdefault(k, Robot(scene, k)) for k in range(current().known_robots())]

        super().__init__(walk, listed)

    def __getitem__(self, key: Any) -> Any:
        """A memory of the whole trial, or robot number k."""
        return self._listed()[key] if isinstance(key, int | slice) else super().__getitem__(key)

    @property
    def size(self) -> Lanes:
        return floats(group_size().in_lanes())

    @property
    def steps(self) -> Lanes:
        """The trial's full length."""
        return int_parameter(self.task.steps)

    @property
    def touching(self) -> Lanes:
        """Whether some robot touches a wall or a robot, where collisions are only counted."""
        return load(TOUCHING) > 0

    def needs(self, robots: int, what: str) -> None:
        """Refuse groups smaller than this."""
        self.scene.fewest_robots = max(self.scene.fewest_robots, (robots, what))

    def locate(self, target: Target) -> tuple[Value, Value]:
        """The x and y of a robot or a place."""
        if isinstance(target, Robot):
            return target.x, target.y
        if isinstance(target, Place):
            self.scene.places[target] = None
            return target.centre(self.scene)
        x, y = target
        return x, y


def count_inside(robots: Collection[Robot], zone: Place) -> Lanes:
    """How many robots have their centre in a zone."""
    return robots.count(lambda robot: robot.inside(zone))


def nearest(robots: Collection[Robot], target: Target) -> Lanes:
    """The distance from a target to the nearest of these robots."""
    return sqrt(robots.fold(lambda robot, least: nearer(robot.squared_distance(target), least), math.inf))
