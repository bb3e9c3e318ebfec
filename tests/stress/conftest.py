"""A task whose roles, and whose recovery, can be worked out by hand."""

import pytest

import rolecall as rc

TICKET = rc.Memory("ticket", start=(0.1, 1.0))
STREAK = rc.Memory("streak")


def bid(senses):
    """The highest ticket leads, once it has been the highest for 10 steps."""
    senses[STREAK] = rc.where(senses[TICKET] > senses["loudest0"], senses[STREAK] + 1, 0)
    return {"signal0": senses[TICKET]}


def one_leader(group):
    return group.count(lambda robot: robot[STREAK] >= 10) == 1


@pytest.fixture(scope="session")
def election():
    """What `evaluate`, `stress` and `watch` take. The task has no place at all."""
    task = rc.Task(
        start=rc.Box(x=(0, 1), y=(0, 1)),
        robots=4,
        steps=100,
        noise=0,
        channels=[rc.Channel(random_start=False)],
        sensors=[rc.Loudest()],
        actuators=[rc.Signal()],
        fitness=rc.Average(one_leader, last=50),
    )
    return {"controller": bid, "task": task}
