"""The engine against poses and readings recorded from JBotEvolver, on which the paper's experiments ran."""

import math

import numpy as np
import reference
from lockstep import READING, assert_poses
from staging import Stage, assert_close, plain_task

import rolecall.world as rc


def test_driving():
    drives = reference.drives()
    stage = Stage.at(plain_task(actuators=[rc.Wheels()]), [[drive.start] for drive in drives])
    for step in range(25):
        stage.act([[drive.outputs[step]] for drive in drives])
        assert_poses(stage.poses()[:, 0], [drive.poses[step] for drive in drives])


def test_obstacle_readings():
    scenes = reference.obstacle_scenes()
    arena = rc.Arena(*(rc.Wall(wall[:2], wall[2:]) for wall in reference.walls()))
    assert len(scenes) == 200
    for opening, rays in {(scene.opening, scene.rays) for scene in scenes}:
        alike = [scene for scene in scenes if (scene.opening, scene.rays) == (opening, rays)]
        poses = np.array([scene.poses for scene in alike])
        walls, robots = np.array([scene.wall for scene in alike]), np.array([scene.robot for scene in alike])
        sensor = rc.Obstacles(reference.OBSTACLE_RANGE, opening=math.degrees(opening), rays=rays)
        empty, walled = plain_task(sensors=[sensor]), plain_task(sensors=[sensor], arena=arena)

        assert_close(Stage.at(empty, poses).sense(), robots, READING)
        assert_close(Stage.at(walled, poses.reshape(-1, 1, 3)).sense(), walls.reshape(-1, 1, 8), READING)
        assert_close(Stage.at(walled, poses).sense(), np.maximum(walls, robots), READING)


def test_light_readings():
    scenes = reference.light_scenes()
    assert len(scenes) == 200
    for opening in {scene.opening for scene in scenes}:
        alike = [scene for scene in scenes if scene.opening == opening]
        sensor = rc.LightSensors(rc.Light(*reference.LIGHT), reference.LIGHT_RANGE, 8, math.degrees(opening))
        readings = Stage.at(plain_task(sensors=[sensor]), [[scene.pose] for scene in alike]).sense()
        assert_close(readings[:, 0], [scene.light for scene in alike], READING)
