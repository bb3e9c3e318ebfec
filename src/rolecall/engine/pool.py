"""Trials at rest, as compiled code takes them, and copying one into and out of a lane."""

from typing import NamedTuple

import numpy as np

from rolecall.engine.packed import Networks
from rolecall.engine.rows import Ints
from rolecall.engine.states import States

NO_NETWORKS = Networks(
    inputs=0,
    outputs=0,
    node_start=np.zeros(2, np.int32),
    label=np.zeros(0, np.int32),
    activation=np.zeros(0, np.int32),
    bias=np.zeros(0, np.float32),
    response=np.zeros(0, np.float32),
    link_start=np.zeros(1, np.int32),
    source=np.zeros(0, np.int32),
    weight=np.zeros(0, np.float32),
    delayed=np.zeros(0, np.bool_),
)


class Pool(NamedTuple):
    """`States` and their layout, as compiled code can take them."""

    trial: Ints
    robot: Ints
    network: Ints
    neurons: Ints
    trial_rows: Ints
    robot_rows: Ints
    input_rows: Ints
    output_rows: Ints
    declared_rows: int  # of each robot


def pool_of(states: States, networks: Networks) -> Pool:
    layout = states.layout
    if networks is not NO_NETWORKS:
        if (networks.inputs, networks.outputs) != (len(layout.input_rows), len(layout.output_rows)):
            raise ValueError("the networks' inputs and outputs are not those of the layout")
        if len(states) and not 0 <= states.network.min() <= states.network.max() < networks.size:
            raise ValueError("a trial names a network that the batch does not hold")
        states.make_room_for(int(np.diff(networks.node_start).max()))
    return Pool(
        states.trial,
        states.robot,
        states.network if networks is not NO_NETWORKS else np.zeros_like(states.network),
        states.neurons,
        states.trial_rows,
        states.robot_rows,
        np.array(layout.input_rows, np.int32),
        np.array(layout.output_rows, np.int32),
        layout.robot_rows,
    )


# Each back end compiles these two for itself. `trial_rows` and `robot_rows` are indexed by row and lane, and
# `remembered` is as `unite` gives it.


def copy_in(
    pool: Pool, trial: int, remembered: Ints, trial_rows: Ints, robot_rows: Ints, stride: int, lane: int
) -> None:
    for k in range(len(pool.trial_rows)):
        trial_rows[pool.trial_rows[k], lane] = pool.trial[trial, k]
    for robot in range(pool.robot.shape[1]):
        for k in range(len(pool.robot_rows)):
            robot_rows[robot * stride + pool.robot_rows[k], lane] = pool.robot[trial, robot, k]
        for k in range(remembered[0]):
            node, row = remembered[2 * k + 1], remembered[2 * k + 2]
            robot_rows[robot * stride + row, lane] = pool.neurons[trial, robot, node]


def copy_out(
    pool: Pool, trial: int, remembered: Ints, trial_rows: Ints, robot_rows: Ints, stride: int, lane: int
) -> None:
    for k in range(len(pool.trial_rows)):
        pool.trial[trial, k] = trial_rows[pool.trial_rows[k], lane]
    for robot in range(pool.robot.shape[1]):
        for k in range(len(pool.robot_rows)):
            pool.robot[trial, robot, k] = robot_rows[robot * stride + pool.robot_rows[k], lane]
        for k in range(remembered[0]):
            node, row = remembered[2 * k + 1], remembered[2 * k + 2]
            pool.neurons[trial, robot, node] = robot_rows[robot * stride + row, lane]
