"""The phases that end a trial, and the clock."""

import math

from rolecall.engine.bits import nearer
from rolecall.engine.control import Index, repeat
from rolecall.engine.lanes import Lanes, floats, mask, parameter, where
from rolecall.engine.layout import STATUS, Status
from rolecall.engine.maths import maximum
from rolecall.engine.memory import load, store
from rolecall.engine.noise import set_counter
from rolecall.world.robots import Group, Robot
from rolecall.world.scene import STEPS_DONE, fail_on_nan
from rolecall.world.scores import evaluate_term
from rolecall.world.state import HAS_COLLIDED, TOUCHING
from rolecall.world.walls import fold_walls


def _end_where(condition: Lanes, how: Status) -> None:
    store(STATUS, where(condition & (load(STATUS) == Status.RUNNING), how, load(STATUS)))


def collide(group: Group) -> None:
    """Centres closer than two radii collide, and so does a centre closer than one radius to a wall."""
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
