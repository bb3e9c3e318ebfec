"""A phase's digest names its machine code, so a task that brings no new digest compiles nothing."""

import pytest
from staging import plain_task

import rolecall.world as rc
from rolecall.tasks import Forage, Lights, Patrol
from rolecall.tasks.forage import Drive
from rolecall.world.program import Program


def digests(task, robots=4):
    program = Program(task.build(), robots)
    return {phase.digest for phase in (*program.step, program.scatter, program.begin)}


NEW_VALUES = [
    (Patrol(), {"steps": 77, "window": 5, "noise": 0.2, "clearance": 0.01, "radius": 0.02}),
    (Patrol(), {"signal_range": 0.3, "light_range": 0.7, "obstacles": rc.Obstacles(0.33)}),
    (Patrol(), {"light": rc.Light(0.3, 0.05), "corridor": rc.Box((0, 0.9), (-0.2, 0.1))}),
    (Patrol(fitness="crf"), {"m": 0.5, "wheels": rc.Wheels(0.08, 0.06, 0.05)}),
    (Patrol(obstacles=rc.Obstacles(0.2, "rays")), {"obstacles": rc.Obstacles(0.3, "rays"), "radius": 0.05}),
    (Patrol(channel=rc.Channel(1, 0.1, 2)), {"channel": rc.Channel(0.5, 0.4, 7)}),
    (
        Lights(signal_reward=True),
        {"k": 0.2, "crowding": 0.5, "near": 0.2, "clear": 0.25, "light_distance": 1},
    ),
    (Forage(), {"size": 900, "radius": 10, "food_radius": 20, "cells": 10, "drive": Drive(3, 0.1)}),
]


@pytest.mark.parametrize(("task", "changes"), NEW_VALUES, ids=[" ".join(x) for _, x in NEW_VALUES])
def test_new_values_compile_nothing(task, changes):
    assert digests(task.replace(**changes)) == digests(task)


def test_another_group_size_compiles_nothing():
    assert digests(Patrol(), robots=11) == digests(Patrol())


def test_a_new_mix_of_sensors_compiles_nothing():
    task = Patrol().build()
    obstacles, light, loudest, own = task.sensors
    mixed = [own, rc.LightSensors(rc.Light(-0.3, 0), 1.0), obstacles, light, obstacles]
    assert digests(task.replace(sensors=mixed)) < digests(task)
    assert digests(task.replace(sensors=[loudest])) < digests(task)


def test_a_named_parameter_compiles_nothing_and_a_captured_value_only_its_own_phase():
    def task(captured, **parameters):
        return plain_task(fitness=lambda group, gain=1.0: gain * group.size * captured, parameters=parameters)

    assert digests(task(2.0, gain=3.5)) == digests(task(2.0))
    assert len(digests(task(3.0)) - digests(task(2.0))) == 1


def test_only_a_python_loop_over_the_group_compiles_for_each_size():
    task = plain_task(fitness=lambda group: sum(robot.x for robot in group))
    assert len(digests(task, robots=3) - digests(task, robots=4)) == 1
