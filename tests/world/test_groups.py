"""What a part can ask of a robot and of a group, against the same in NumPy."""

import numpy as np
import pytest
from oracle import geometry
from staging import Stage, assert_close, plain_task

import rolecall.world as rc
from rolecall.errors import RolecallError

POSES = np.random.default_rng(0).uniform(-1, 1, (40, 4, 3)) * (1, 1, 3)
X, Y, HEADING = np.moveaxis(POSES, -1, 0)
APART = np.hypot(X[..., None] - X[:, None], Y[..., None] - Y[:, None])
EAST = np.ma.array(Y, mask=X <= 0.3)  # the y of the robots that `east` picks; some trials have none


def y_of(robot):
    return robot.y


def east(group):
    return group.where(lambda robot: robot.x > 0.3)


def of_group(term, poses=POSES):
    stage = Stage.at(plain_task(steps=1, fitness=term), poses)
    stage.judge()
    return stage.score()


def of_robots(function, **changes):
    return Stage.at(plain_task(sensors=[rc.Sensor(function, (-99, 99))], **changes), POSES).sense()[..., 0]


GROUP = {
    "total": (lambda group: group.total(y_of), Y.sum(1)),
    "count": (lambda group: group.count(lambda robot: robot.y > 0), (Y > 0).sum(1)),
    "size": (lambda group: group.size * 10 + group.count(), 44),
    "mean": (lambda group: east(group).mean(y_of, default=9), EAST.mean(1).filled(9)),
    "lowest": (lambda group: east(group).lowest(y_of), EAST.min(1).filled(np.inf)),
    "highest": (lambda group: east(group).highest(y_of, default=-9), EAST.max(1).filled(-9)),
    "any": (lambda group: east(group).any(lambda robot: robot.y > 0), (EAST > 0).any(1).filled(False)),
    "all": (lambda group: east(group).all(lambda robot: robot.y > 0), (EAST > 0).all(1).filled(True)),
    "map and where": (
        lambda group: east(group).map(y_of).where(lambda y: y > 0).total(lambda y: y * y),
        (EAST.clip(0, 1) ** 2).sum(1).filled(0),
    ),
    "fold, in order": (
        lambda group: group.fold(lambda robot, x: x / 2 + robot.y, 0),
        Y @ [1 / 8, 1 / 4, 1 / 2, 1],
    ),
    "nested": (
        lambda group: group.mean(lambda robot: rc.nearest(robot.others, robot)),
        np.sort(APART)[..., 1].mean(1),
    ),
    "count_inside": (
        lambda group: rc.count_inside(group, rc.Disc(0.2, 0, 0.7)),
        (np.hypot(X - 0.2, Y) < 0.7).sum(1),
    ),
}


@pytest.mark.parametrize(("term", "expected"), GROUP.values(), ids=GROUP)
def test_a_groups_methods(term, expected):
    assert EAST.mask.all(1).any()
    assert_close(of_group(term), expected)


ROBOT = {
    "heading": (lambda robot: robot.heading, HEADING),
    "number": (lambda robot: robot.number, np.tile(range(4), (40, 1))),
    "bearing": (lambda robot: robot.bearing((2, 3)), np.angle((2 - X + (3 - Y) * 1j) / np.exp(1j * HEADING))),
    "distance": (lambda robot: robot.distance(rc.Box((0, 2), (2, 4))), np.hypot(X - 1, Y - 3)),
    "others": (lambda robot: robot.others.total(y_of), Y.sum(1, keepdims=True) - Y),
    "others, in Python": (lambda robot: sum(map(y_of, robot.others)), Y.sum(1, keepdims=True) - Y),
    "neighbours": (lambda robot: robot.neighbours(0.9).count(), (APART < 0.9).sum(2) - 1),
}


@pytest.mark.parametrize(("sensor", "expected"), ROBOT.values(), ids=ROBOT)
def test_a_robots_methods(sensor, expected):
    assert_close(of_robots(sensor), expected)


@pytest.mark.parametrize("count", [0, 5, 40])
def test_the_walls_within_a_distance(count):
    walls = np.random.default_rng(1).uniform(-0.8, 0.8, (count, 4)).tolist()
    arena = rc.Arena(*(rc.Wall(wall[:2], wall[2:]) for wall in walls))
    gaps = np.array(
        [[geometry.distance_to_wall(pose, wall) for wall in walls] for pose in POSES.reshape(-1, 3)]
    )
    start = rc.Box((-3, 3), (-3, 3))
    found = of_robots(lambda robot: robot.walls(0.25).total(robot.distance), arena=arena, start=start)
    assert_close(found.ravel(), (gaps * (gaps <= 0.25)).sum(1), 1e-5)


@pytest.mark.parametrize("robots", [1, 2, 4])
def test_python_can_loop_over_a_group_of_any_size(robots):
    found = of_group(lambda group: sum(map(y_of, group)) / len(group) + group[-1].x, POSES[:, :robots])
    assert_close(found, Y[:, :robots].mean(1) + X[:, robots - 1])


def test_python_cannot_loop_over_a_selection():
    with pytest.raises(RolecallError, match="Python cannot loop over them"):
        of_group(lambda group: sum(map(y_of, east(group))))


def test_ground_senses_boxes_and_discs():
    sensors = [rc.Ground(rc.Box((0, 2), (-0.5, 0.2))), rc.Ground(rc.Disc(-0.3, 0.1, 0.6))]
    expected = [(X > 0) & (Y > -0.5) & (Y < 0.2), np.hypot(X + 0.3, Y - 0.1) < 0.6]
    assert_close(Stage.at(plain_task(sensors=sensors), POSES).sense(), np.stack(expected, -1), 0)


@pytest.mark.parametrize("distance", [0.1, 0.2, 0.3, 0.7])
def test_a_robot_on_the_very_edge_of_a_disc_or_a_range_is_within_it(distance):
    sensors = [rc.Ground(rc.Disc(0, 0, distance)), rc.Loudest(distance)]
    edges = np.float32(distance), np.nextafter(np.float32(distance), 9)
    stage = Stage.at(plain_task(sensors=sensors), [[(x, 0, 0), (0, 0, 0)] for x in edges])
    stage.signal()[:] = 1
    assert stage.sense()[:, 0].tolist() == [[1, 1], [0, 0]]


def test_all_parts_find_an_item_where_its_trial_put_it():
    item = rc.Item("nest", rc.Box((-0.5, 0.5), (0, 0.5)), radius=0.5)
    sensors = [rc.Ground(item), rc.LightSensors(item, 4.0)]
    stage = Stage.at(
        plain_task(steps=1, sensors=sensors, fitness=lambda group: rc.nearest(group, item)), POSES
    )
    distances = np.linalg.norm(POSES[..., :2] - stage.states[item.field()][:, None], axis=-1)
    readings = stage.sense()
    stage.judge()
    assert_close(readings[..., 0], distances < 0.5, 0)
    assert_close(readings[..., 1:].max(-1), 1 - distances / 4)
    assert_close(stage.score(), distances.min(1))
