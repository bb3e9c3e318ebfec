"""The foraging world of Chang and Worlanyo. A step is `sense`, the networks, then `act`.

It has no noise, and agents pass through each other, so nothing ever collides.
"""

import math
from dataclasses import dataclass

from oracle import scores, sensors
from oracle.geometry import advance, distance


@dataclass
class World:
    mode: str = "free"  # "free", "fixed" or "silent"
    size: float = 500.0
    steps: int = 1500
    radius: float = 20.0
    food_radius: float = 70.0
    speed: float = 5.0
    turn: float = 0.2
    grid: int = 25


class State:
    """A trial at its start. Every list has one entry for each agent."""

    def __init__(self, world, food, poses):
        assert world.mode in ("free", "fixed", "silent")
        self.world = world
        self.food = food
        self.step = 0  # steps taken so far
        self.poses = list(poses)  # headings are not wrapped
        self.signals = [0.0 for _ in poses]
        self.stalled = [False for _ in poses]
        self.arrival = [None for _ in poses]  # the step, counting from 1
        self.visited = [{cell(world, pose)} for pose in poses]


def cell(world, point):
    """The (column, row) of the coverage grid that holds a point."""
    side = world.size / world.grid
    return math.floor(point[0] / side), math.floor(point[1] / side)


def gap(state, agent):
    """The distance between an agent's body and the food; 0 when they touch."""
    radii = state.world.radius + state.world.food_radius
    return max(0.0, distance(state.poses[agent], state.food) - radii)


def sense(state):
    """Each agent's stall, food reached, four quadrants (unless silent), coverage and bias."""
    everyone = []
    for agent, pose in enumerate(state.poses):
        readings = [float(state.stalled[agent]), float(state.arrival[agent] is not None)]
        if state.world.mode != "silent":
            others = [other for i, other in enumerate(state.poses) if i != agent]
            theirs = [signal for i, signal in enumerate(state.signals) if i != agent]
            readings += sensors.quadrants(pose, others, theirs)
        readings += [scores.coverage(state.visited[agent], state.world.grid), 1.0]
        everyone.append(readings)
    return everyone


def move(state, agent, translate, rotate):
    w, pose = state.world, state.poses[agent]
    x, y = advance(pose, pose[2], w.speed * translate)
    state.stalled[agent] = min(x, y, w.size - x, w.size - y) < w.radius
    if state.stalled[agent]:
        x, y = pose[:2]
    state.poses[agent] = x, y, pose[2] + w.turn * rotate
    state.visited[agent].add(cell(w, (x, y)))
    if gap(state, agent) == 0:
        state.arrival[agent] = state.step
        state.stalled[agent] = False


def act(state, outputs):
    """Apply each agent's (translate, rotate) and, if free, frequency, all in [-1, 1]."""
    mode = state.world.mode
    assert len(outputs) == len(state.poses)
    state.step += 1
    for agent, output in enumerate(outputs):
        assert len(output) == (3 if mode == "free" else 2)
        if state.arrival[agent] is None:
            move(state, agent, output[0], output[1])
        if mode == "free":
            state.signals[agent] = output[2]
        elif mode == "fixed":
            state.signals[agent] = float(state.arrival[agent] is not None)


def finished(state):
    return state.step >= state.world.steps or None not in state.arrival


def outcomes(state):
    """Each agent's (step of arrival, gap to the food, coverage)."""
    return [
        (state.arrival[agent], gap(state, agent), scores.coverage(state.visited[agent], state.world.grid))
        for agent in range(len(state.poses))
    ]


def fitness(state):
    return scores.foraging(outcomes(state), state.world.steps, math.sqrt(2) * state.world.size)
