"""The start of a trial. These are phases too, so a start depends on the trial's key alone."""

import math

import numpy as np

from rolecall.engine.control import Index, Position, group_size, index_parameter, repeat
from rolecall.engine.lanes import Lanes, floor, int_parameter, lanes, parameter, where
from rolecall.engine.layout import STATUS, Field, Status
from rolecall.engine.maths import cos, dot, sin
from rolecall.engine.memory import load, store, table_row
from rolecall.engine.noise import draw, random_bits, set_counter, uniform
from rolecall.errors import RolecallError
from rolecall.world.channels import signal_field
from rolecall.world.places import Box, within
from rolecall.world.robots import Group, Robot
from rolecall.world.scene import STEPS_DONE, Scene
from rolecall.world.state import COS, SIN, Memory, X, Y
from rolecall.world.task import Task
from rolecall.world.walls import fold_walls

_TRIES = 256  # for one robot, before the whole placement restarts


def _room(task: Task) -> list[tuple[float, float]]:
    """Where centres may lie: the start area is kept to as if it were walled."""
    margin = task.radius + task.clearance
    return [(low + margin, high - margin) for low, high in (task.start.x, task.start.y)]


def no_room(task: Task, robots: int) -> RolecallError:
    def overlaps(box: Box) -> bool:
        return all(a[0] < b[1] and b[0] < a[1] for a, b in ((box.x, task.start.x), (box.y, task.start.y)))

    if task.arena.boxes and not any(map(overlaps, task.arena.boxes)):
        return RolecallError("the start area lies outside the arena's boxes, so robots do not fit")
    return RolecallError(
        f"{robots} robots do not fit in the start area with a clearance of {task.clearance} m: "
        "use fewer robots, a smaller task.clearance or a larger start area"
    )


def could_fit(task: Task, robots: int) -> bool:
    """False if not even a hexagonal packing would hold them."""
    spacing, sides = 2 * task.radius + task.clearance, [high - low for low, high in _room(task)]
    return (
        min(sides) >= 0
        and math.prod(side + spacing for side in sides) >= robots * spacing**2 * math.sqrt(3) / 2
    )


def _is_free(scene: Scene, x: Lanes, y: Lanes, placed: Index) -> Lanes:
    task = scene.task

    def beyond(point: tuple[Lanes, Lanes], distance: float) -> Lanes:
        dx, dy = point[0] - x, point[1] - y
        return dot(dx, dy, dx, dy) >= parameter(distance**2)

    def clear_of_robot(k: Index, free: Lanes) -> list[Lanes]:
        other = Robot(scene, k)
        return [free & beyond((other.x, other.y), 2 * task.radius + task.clearance)]

    free = lanes(not task.arena.boxes)
    if task.arena.boxes:
        floor_plan = np.array([(*box.x, *box.y) for box in task.arena.boxes], np.float32)
        (free,) = repeat(
            index_parameter(len(floor_plan)),
            lambda k, free: [free | within(x, y, *table_row(floor_plan, k))],
            free,
        )
    for item in scene.items.values():
        if item.radius:
            free &= beyond(item.centre(scene), item.radius + task.radius + task.clearance)
    margin = task.radius + task.clearance
    (free,) = fold_walls(
        task.arena,
        x,
        y,
        margin,
        lambda wall, free: [free & (wall.squared_distance(x, y) >= parameter(margin**2))],
        free,
    )
    return lanes(*repeat(placed, clear_of_robot, free))


def _next_attempt() -> None:
    attempt = load(STEPS_DONE) + 1
    store(STEPS_DONE, attempt)
    set_counter(-attempt)


def scatter(scene: Scene) -> None:
    """One attempt to place the items, then each robot in turn. It finishes the trials in which all fit."""
    _next_attempt()
    for item in scene.items.values():
        draws = random_bits(f"item {item.name}", 2)
        for axis, span in enumerate((item.area.x, item.area.y)):
            store(item.field(), uniform(draws[axis], *span), row=axis)
    _place_last(scene, group_size(), "start")


def admit(scene: Scene, newcomers: int) -> None:
    """Likewise for the last few robots alone, among the others as they stand."""
    _next_attempt()
    _place_last(scene, index_parameter(newcomers), "admit")


def _place_last(scene: Scene, count: Index, use: str) -> None:
    def place(k: Index, fits: Lanes) -> list[Lanes]:
        robot = group_size() - count + k

        def try_spot(number: Index, found: Lanes, x: Lanes, y: Lanes) -> list[Lanes]:
            draws = zip(random_bits(use, 2, robot, number), _room(scene.task), strict=True)
            new_x, new_y = (uniform(bits, *span) for bits, span in draws)
            return [
                found | _is_free(scene, new_x, new_y, robot),
                where(found, x, new_x),
                where(found, y, new_y),
            ]

        nowhere = lanes(0.0)
        found, x, y = repeat(
            _TRIES, try_spot, ~fits, nowhere, nowhere, while_any=lambda _, found, *xy: ~found
        )
        store(X, x, robot)
        store(Y, y, robot)
        return [fits & found]

    (fits,) = repeat(count, place, lanes(True), while_any=lambda _, fits: fits)
    store(STATUS, where(fits, Status.FINISHED, Status.RUNNING))


def _fill(field: Field, value: Lanes, robot: Position) -> None:
    repeat(index_parameter(field.size), lambda row: store(field, value, robot, row))


def _start_memory(field: Field, memory: Memory, robot: Position) -> None:
    def start(row: Index) -> None:
        if isinstance(memory.start, tuple):
            value = draw(f"start {field.name}", memory.start, robot, row)
            value = floor(value) if memory.whole else value
        else:
            value = int_parameter(math.floor(memory.start)) if memory.whole else parameter(memory.start)
        store(field, value, robot, row)

    if memory.start:
        repeat(index_parameter(field.size), start)


def begin(scene: Scene) -> None:
    """Give the placed robots their headings, signals and memories."""
    task = scene.task

    def start(robot: Robot) -> None:
        heading = draw("heading", (-math.pi, math.pi), robot.position)
        store(COS, cos(heading), robot.position)
        store(SIN, sin(heading), robot.position)
        for number, channel in enumerate(task.all_channels()):
            if channel.random_start:
                signal = draw(f"start signal {number}", channel.limits, robot.position)
                _fill(signal_field(task, number), signal, robot.position)
        for field, memory in scene.memories.items():
            if field.per_robot:
                _start_memory(field, memory, robot.position)

    store(STEPS_DONE, 0)
    set_counter(lanes(0))
    Group(scene).each(start)
    for field, memory in scene.memories.items():
        if not field.per_robot:
            _start_memory(field, memory, 0)
