"""One vector of lanes: its working memory, and moving trials into and out of it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.cache import compiled
from rolecall.engine.packed import Networks
from rolecall.engine.rows import ABSENT, Ints
from rolecall.engine.states import States
from rolecall.engine.stream import most_entries
from rolecall.engine.union import unite

_CACHE_LINE = 64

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


class Vector(NamedTuple):
    trials: Ints  # the trial in each lane
    owners: Ints  # and its network
    trial: Ints  # (row, lane)
    robot: Ints  # (robot * stride + row, lane)
    wiring: Ints
    weights: NDArray[np.float32]
    remembered: Ints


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


def _aligned(rows: int, width: int) -> Ints:
    block = np.empty(rows * width + _CACHE_LINE, np.int32)
    skip = -block.ctypes.data % _CACHE_LINE // block.itemsize
    return block[skip : skip + rows * width].reshape(rows, width)


def new_vector(states: States, networks: Networks, width: int) -> Vector:
    """Room for the largest union that `width` of these networks can form."""
    members = min(width, len(states))
    nodes = int(np.diff(networks.node_start).max())
    links = int(np.diff(networks.link_start[networks.node_start]).max())
    entries = most_entries(members, networks.outputs, nodes, links)
    return Vector(
        np.empty(width, np.int32),
        np.empty(width, np.int32),
        _aligned(states.layout.trial_rows, width),
        _aligned(states.robots * (states.layout.robot_rows + 2 * members * nodes + 1), width),
        np.empty(entries, np.int32),
        _aligned(entries, width).view(np.float32),
        np.empty((width, 2 * nodes + 1), np.int32),
    )


@compiled
def fill(vector: Vector, trials: Ints, pool: Pool, networks: Networks) -> int:
    """Put trials into the lanes, repeating the last where they are too few. Returns the stride."""
    width, robots = len(vector.trials), pool.robot.shape[1]
    for lane in range(width):
        vector.trials[lane] = trials[min(lane, len(trials) - 1)]
        vector.owners[lane] = pool.network[vector.trials[lane]]
    rows = unite(
        networks,
        vector.owners,
        pool.input_rows,
        pool.output_rows,
        pool.declared_rows,
        vector.wiring,
        vector.weights,
        vector.remembered,
    )
    stride = rows | 1  # an odd stride spreads the robots over the cache's sets
    for row in range(robots * stride):  # a lane that lacks a node must not find NaN in its row
        for lane in range(width):
            vector.robot[row, lane] = 0
    for lane in range(width):
        trial = vector.trials[lane]
        for k in range(len(pool.trial_rows)):
            vector.trial[pool.trial_rows[k], lane] = pool.trial[trial, k]
        for robot in range(robots):
            for k in range(len(pool.robot_rows)):
                vector.robot[robot * stride + pool.robot_rows[k], lane] = pool.robot[trial, robot, k]
        for k in range(vector.remembered[lane, 0]):
            node, row = vector.remembered[lane, 2 * k + 1], vector.remembered[lane, 2 * k + 2]
            for robot in range(robots):
                vector.robot[robot * stride + row, lane] = pool.neurons[trial, robot, node]
    for lane in range(len(trials), width):
        vector.trials[lane] = ABSENT
    return stride


@compiled
def save(vector: Vector, stride: int, pool: Pool, every: bool) -> int:
    """Copy out the trials that have just ended, or all that are left. Returns how many lanes still run.

    A saved lane goes on computing, but nothing reads it again. So no phase needs to know who has ended.
    """
    running = 0
    for lane in range(len(vector.trials)):
        trial = vector.trials[lane]
        if trial == ABSENT:
            continue
        if vector.trial[0, lane] == 0 and not every:
            running += 1
            continue
        vector.trials[lane] = ABSENT
        for k in range(len(pool.trial_rows)):
            pool.trial[trial, k] = vector.trial[pool.trial_rows[k], lane]
        for robot in range(pool.robot.shape[1]):
            for k in range(len(pool.robot_rows)):
                pool.robot[trial, robot, k] = vector.robot[robot * stride + pool.robot_rows[k], lane]
        for k in range(vector.remembered[lane, 0]):
            node, row = vector.remembered[lane, 2 * k + 1], vector.remembered[lane, 2 * k + 2]
            for robot in range(pool.robot.shape[1]):
                pool.neurons[trial, robot, node] = vector.robot[robot * stride + row, lane]
    return running
