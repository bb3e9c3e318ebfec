"""The phases that end a trial, and the clock."""

import math
from collections.abc import Sequence

from rolecall.engine.bits import nearer
from rolecall.engine.control import Index, any_lane, repeat
from rolecall.engine.lanes import Lanes, floats, lanes, mask, parameter, where
from rolecall.engine.layout import STATUS, Field, Status
from rolecall.engine.maths import maximum
from rolecall.engine.memory import load, store
from rolecall.engine.noise import set_counter
from rolecall.world.robots import Group, Robot
from rolecall.world.scene import STEPS_DONE, fail_on_nan
from rolecall.world.scores import evaluate_term
from rolecall.world.state import HAS_COLLIDED, TOUCHING
from rolecall.world.walls import Segment, fold_walls

_SET_OUT_FROM = Field("set out from", size=2)


def _end_where(condition: Lanes, how: Status) -> None:
    store(STATUS, where(condition & (load(STATUS) == Status.RUNNING), how, load(STATUS)))


def set_out(robot: Robot) -> None:
    store(_SET_OUT_FROM, robot.x, robot.position, 0)
    store(_SET_OUT_FROM, robot.y, robot.position, 1)


def _jumped_a_wall(robot: Robot) -> Lanes:
    """A move of under one radius cannot cross a wall without ending against it."""
    start = load(_SET_OUT_FROM, robot.position, 0), load(_SET_OUT_FROM, robot.position, 1)
    far = robot.squared_distance(start) >= parameter(robot.task.radius**2)

    def cross(wall: Segment, jumped: Lanes) -> list[Lanes]:
        return [jumped | (far & wall.crosses(*start, robot.x, robot.y))]

    def sweep(_: Index, jumped: Lanes) -> Sequence[Lanes]:
        return fold_walls(robot.task.arena, *start, math.inf, cross, jumped)

    return lanes(*repeat(any_lane(far), sweep, lanes(False)))


def collide(group: Group, *, sweep: bool) -> None:
    """Centres closer than two radii collide, and so does a centre closer than one radius to a wall.

    With `sweep`, so does a robot whose straight path since `set_out` crosses a wall.
    """
    task = group.task

    def approach(robot: Robot, to_walls: Lanes, to_robots: Lanes) -> list[Lanes]:
        def to_earlier(k: Index, least: Lanes) -> list[Lanes]:
            return [nearer(robot.squared_distance(Robot(group.scene, k)), least)]

        x, y = robot.x, robot.y
        return [
            *fold_walls(
                task.arena,
                x,
                y,
                task.radius,
                lambda wall, least: [nearer(wall.squared_distance(x, y), least)],
                to_walls,
            ),
            *repeat(robot.position, to_earlier, to_robots),
        ]

    to_walls, to_robots = group.fold(approach, math.inf, math.inf)
    touching = (to_walls < parameter(task.radius**2)) | (to_robots < parameter(4 * task.radius**2))
    if sweep:
        touching |= group.any(_jumped_a_wall)
    store(TOUCHING, touching)
    store(HAS_COLLIDED, maximum(floats(touching), load(HAS_COLLIDED)))
    if task.collisions == "end":
        _end_where(touching, Status.COLLIDED)


def finish(group: Group) -> None:
    over = group.step >= group.steps
    if group.task.ends:
        ends = evaluate_term(group.task.ends, group)
        fail_on_nan(group.task.ends, [ends], "end condition")
        over |= mask(ends)
    _end_where(over, Status.FINISHED)


def tick(group: Group) -> None:
    done = group.step
    store(STEPS_DONE, done)
    set_counter(done)
