"""Obstacle and light sensors, and collisions, in arenas of any shape."""

import math

import numpy as np
import pytest
from lockstep import assert_readings, follow, spread
from oracle import paper_a, sensors
from staging import Stage, assert_close, plain_task
from topologies import BOUNDED, tangle

import rolecall.world as rc

RADIUS, REACH = 0.037, 0.2
UNEVEN = (0.0, 17.0, 45.0, 180.0, 197.0, 301.5, -90.0)

RINGS = {
    "the paper's cones": {},
    "uneven narrow cones": {"bearings": UNEVEN, "opening": 25, "rays": 2},
    "wide cones between bodies": {"bearings": 3, "opening": 250, "rays": 5, "between_bodies": True},
    "one cone all round": {"bearings": 1, "opening": 360, "rays": 9},
    "twelve cones of one ray": {"bearings": 12, "opening": 30, "rays": 1},
    "single rays": {"shape": "rays"},
    "uneven single rays": {"shape": "rays", "bearings": UNEVEN},
    "one single ray": {"shape": "rays", "bearings": (30.0,)},
}


def slanted_walls(count):
    """Free walls at any angle, about as dense whatever their number. Returns them and half their spread."""
    rng, half = np.random.default_rng(count), 0.15 * math.sqrt(count + 2)
    middles, angles = rng.uniform(-half, half, (count, 2)), rng.uniform(0, math.pi, count)
    arms = rng.uniform(0.03, 0.2, (count, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.hstack([middles - arms, middles + arms]).tolist(), half


def both_worlds(walls, ring, **changes):
    obstacles = rc.Obstacles(REACH, **ring)
    bearings = obstacles.bearings
    bearings = sensors.ring(bearings) if isinstance(bearings, int) else np.radians(bearings).tolist()
    cones = obstacles.bearings, obstacles.opening, obstacles.between_bodies
    task = plain_task(
        arena=rc.Arena(*(rc.Wall(wall[:2], wall[2:]) for wall in walls)),
        sensors=[obstacles, rc.LightSensors(rc.Light(0.1, -0.05), 0.8, *cones)],
        **changes,
    )
    world = paper_a.World(walls, [(0.1, -0.05)], REACH, 0.8, 0, channels=0, wall_rays=obstacles.rays)
    world.single_rays = obstacles.shape == "rays"
    world.obstacle_bearings = world.light_bearings = bearings
    world.obstacle_opening = world.light_opening = math.radians(obstacles.opening)
    world.obstacle_between_bodies = world.light_between_bodies = obstacles.between_bodies
    return task, world


def huddles(rng, world, half, trials):
    """Three robots close enough to sense each other, anywhere among or just outside the walls."""
    return [spread(rng, world, [(*rng.uniform(-half, half, 2), 0.15)] * 3) for _ in range(trials)]


@pytest.mark.parametrize("count", [0, 3, 20])
@pytest.mark.parametrize("ring", RINGS.values(), ids=RINGS)
def test_readings_among_slanted_walls_agree_with_the_oracle(ring, count):
    walls, half = slanted_walls(count)
    task, world = both_worlds(walls, ring)
    stage = Stage.at(task, huddles(np.random.default_rng(0), world, half, 40))
    readings = stage.sense()
    for found, poses in zip(readings, stage.poses().tolist(), strict=True):
        assert_readings(found, lambda poses: paper_a.sense(paper_a.State(world, poses, [])), poses)
    assert (readings.max(axis=(0, 1)) > 0.1).all()


@pytest.mark.parametrize("shape", ["cones", "rays"])
@pytest.mark.parametrize("count", [7, 200])
def test_whole_trials_among_slanted_walls_agree_with_the_oracle(count, shape):
    (walls, half), rng = slanted_walls(count), np.random.default_rng(0)
    task, world = both_worlds(walls, {"shape": shape}, steps=12, noise=0.05, collisions="end")
    stage = Stage.at(task, huddles(rng, world, half, 18))
    networks = [tangle(rng, 16, 2, 2, output="logistic", activations=BOUNDED) for _ in range(18)]
    assert {record.collided for record in follow(stage, world, networks)} == {False, True}


@pytest.mark.parametrize("shape", ["cones", "rays"])
def test_on_a_lattice_rays_run_along_walls_and_targets_lie_on_edges(shape):
    task, world = both_worlds(paper_a.patrol().walls, {"shape": shape})
    spots = [(-0.1, -0.1), (-0.1, 0.1), (-0.1, 0.0), (-0.1, -0.2), (0.0, 0.0), (0.2, 0.05), (-0.4, 0.2)]
    poses = [[(x, y, k * math.pi / 4), (x - 0.1, y, 0.0)] for x, y in spots for k in range(8)]
    stage = Stage.at(task, poses)
    for found, poses in zip(stage.sense(), stage.poses().tolist(), strict=True):
        assert_readings(found, lambda poses: paper_a.sense(paper_a.State(world, poses, [])), poses)


@pytest.mark.parametrize("distance", [0.02, 0.036, 0.05, 0.073])
def test_a_single_ray_reads_contact_with_what_overlaps_the_body_on_its_side(distance):
    """Bodies overlap where collisions do not end a trial."""
    task = plain_task(sensors=[rc.Obstacles(REACH, "rays")])
    readings = Stage.at(task, [[pose, (0, 0, 0)] for pose in facing_away_from((0, 0), distance)]).sense()
    for sensor in range(8):
        assert (readings[sensor, 0, sensor], readings[sensor, 0, (sensor + 4) % 8]) == (1, 0)


def facing_away_from(point, distance):
    """Eight poses, of which number k has the point at the bearing of sensor k, 45k degrees to its left."""
    return [(point[0] - distance, point[1], -math.radians(45 * k)) for k in range(8)]


@pytest.mark.parametrize("shape", ["cones", "rays"])
def test_a_robot_at_each_bearing_lights_the_matching_sensor(shape):
    task = plain_task(sensors=[rc.Obstacles(REACH, shape, opening=40)])
    readings = Stage.at(task, [[pose, (0, 0, 0)] for pose in facing_away_from((0, 0), 0.15)]).sense()
    distance = 0.15 if shape == "cones" else 0.15 - 2 * RADIUS
    assert_close(readings[:, 0], np.eye(8) * (1 - distance / REACH), 1e-5)


@pytest.mark.parametrize("shape", ["cones", "rays"])
def test_a_wall_at_each_bearing_lights_the_matching_sensor(shape):
    arena = rc.Arena(rc.Wall((0, -0.02), (0, 0.02)))
    task = plain_task(arena=arena, sensors=[rc.Obstacles(REACH, shape, rays=1)])
    readings = Stage.at(task, [[pose] for pose in facing_away_from((0, 0), 0.15)]).sense()
    assert_close(readings[:, 0], np.eye(8) * (1 - (0.15 - RADIUS) / REACH), 1e-5)


def test_a_light_at_each_bearing_lights_the_matching_sensor():
    task = plain_task(sensors=[rc.LightSensors(rc.Light(0.3, 0.2), 1.0, opening=40)])
    readings = Stage.at(task, [[pose] for pose in facing_away_from((0.3, 0.2), 0.25)]).sense()
    assert_close(readings[:, 0], np.eye(8) * 0.75)


@pytest.mark.parametrize("shape", ["cones", "rays"])
def test_a_mirrored_world_gives_mirrored_readings(shape):
    walls, half = slanted_walls(20)
    task, world = both_worlds(walls, {"shape": shape})
    poses = np.array(huddles(np.random.default_rng(0), world, half, 50))
    mirrored = task.replace(
        arena=rc.Arena(*(rc.Wall((ax, -ay), (bx, -by)) for ax, ay, bx, by in walls)),
        sensors=[task.sensors[0], rc.LightSensors(rc.Light(0.1, 0.05), 0.8)],
    )
    readings = Stage.at(task, poses).sense()
    opposite = [ring + -k % 8 for ring in (0, 8) for k in range(8)]
    assert_close(Stage.at(mirrored, poses * (1, -1, -1)).sense(), readings[..., opposite], 1e-5)
    assert abs(readings - readings[..., opposite]).max() > 0.5
