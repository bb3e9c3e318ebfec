"""Arenas' outlines, and that bodies stay within them."""

import math

import numpy as np
import pytest
from oracle import geometry, paper_a
from staging import Stage, assert_close, plain_task

import rolecall.world as rc
from rolecall.engine.layout import Status
from rolecall.errors import RolecallError
from rolecall.tasks import Forage, Patrol
from rolecall.tasks.forage import STALL, Drive
from rolecall.world.state import COS, HAS_COLLIDED, SIN


def undirected(walls):
    return sorted(sorted([tuple(wall[:2]), tuple(wall[2:])]) for wall in np.array(walls, float).tolist())


def square(low, high):
    return geometry.outline([(low, low), (high, low), (high, high), (low, high)])


OUTLINES = {
    "the open plane": ([], []),
    "home and corridor": ([((-0.6, 0), (-0.3, 0.3)), ((0, 0.5), (-0.1, 0.1))], paper_a.patrol().walls),
    "overlapping": ([((0, 2), (0, 3)), ((1, 3), (0, 3)), ((1, 2), (1, 2))], square(0, 3)),
    "meeting up to rounding": ([((0, 0.3), (0, 1)), ((0.1 + 0.2, 1), (0, 1))], square(0, 1)),
    "apart": ([((0, 1), (0, 1)), ((2, 3), (2, 3))], square(0, 1) + square(2, 3)),
    "a ring": (
        [((0, 3), (0, 1)), ((0, 3), (2, 3)), ((0, 1), (0, 3)), ((2, 3), (0, 3))],
        square(0, 3) + square(1, 2),
    ),
}


@pytest.mark.parametrize(("boxes", "walls"), OUTLINES.values(), ids=OUTLINES)
def test_an_arena_walls_in_the_floor_that_its_boxes_cover(boxes, walls):
    assert undirected(rc.Arena(*(rc.Box(*box) for box in boxes)).segments()) == undirected(walls)


def test_a_wall_without_length_is_refused():
    with pytest.raises(RolecallError, match="start and end should differ"):
        rc.Wall((1, 2), (1, 2))


@pytest.mark.parametrize("collisions", ["end", "count", "ignore"])
def test_collisions_with_a_robot_a_wall_and_a_corner(collisions):
    just_touching = [(-0.227, 0), (0.2, 0.064), (-0.026, 0.074)]
    just_clear = [(-0.225, 0), (0.2, 0.062), (-0.027, 0.073)]
    poses = [[(-0.3, 0, 0), (*centre, 0)] for centre in just_touching + just_clear]
    stage = Stage.at(Patrol(collisions=collisions), poses)
    stage.judge()
    assert stage.states[HAS_COLLIDED][:, 0].tolist() == [collisions != "ignore"] * 3 + [False] * 3
    assert (stage.states.status == Status.COLLIDED).tolist() == [collisions == "end"] * 3 + [False] * 3


@pytest.mark.parametrize("top_speed", [0.1, 0.36])
def test_full_speed_into_corners_never_crosses(top_speed):
    rng, corners = np.random.default_rng(0), np.array(paper_a.patrol().walls)[:, :2]
    starts = rng.uniform((-0.5, -0.05), (-0.1, 0.05), (800, 2))
    towards = np.tile(corners, (100, 1)) - starts
    poses = np.column_stack([starts, np.arctan2(towards[:, 1], towards[:, 0])])[:, None]
    stage = Stage.at(Patrol(noise=0, wheels=rc.Wheels(top_speed)), poses, script=lambda senses: (1, 1, 0))
    stage.advance(200)
    assert (stage.states.status == Status.COLLIDED).all()
    for start, end in zip(starts, stage.poses()[:, 0], strict=True):
        assert not geometry.hidden(start, end, paper_a.patrol().walls)


def test_wheels_fast_enough_to_jump_a_wall_are_refused():
    with pytest.raises(RolecallError, match=r"could jump a wall.*top_speed"):
        Stage(Patrol(wheels=rc.Wheels(top_speed=1.0)), 1, 2)


@pytest.mark.parametrize("speed", [5, 100])
def test_foragers_stall_at_walls_however_fast(speed):
    stage = Stage(Forage(signals="silent", drive=Drive(speed)), 200, 3, script=lambda senses: (1, 0.02))
    stage.advance(200)
    assert abs(stage.poses()[..., :2] - 250).max() <= 230 + 1e-4
    assert stage.memory(STALL).mean() > 0.3


@pytest.mark.parametrize("angle", [0.003, 0.38, 2.0])
def test_a_heading_stays_a_unit_vector_through_many_turns(angle):
    def spin(robot, rate):
        robot.turn(angle * rate, at_most=angle)

    stage = Stage(plain_task(actuators=[spin], steps=20_000), 16, 1, script=lambda senses: 1)
    before = stage.poses()[..., 2]
    stage.advance(20_000)
    assert_close(np.hypot(stage.states[COS], stage.states[SIN]), 1)
    error = (stage.poses()[..., 2] - before - 20_000 * angle + math.pi) % (2 * math.pi) - math.pi
    assert_close(error, 0, 20_000 * 2e-7)


def test_a_turn_of_nothing_changes_nothing():
    task = plain_task(actuators=[lambda robot, angle: robot.turn(angle)], steps=1000)
    stage = Stage(task, 100, 1, script=lambda senses: 0)
    before = stage.states[COS].copy()
    stage.advance(1000)
    assert (stage.states[COS] == before).all()
