"""Synchronisation: fireflies should flash in step, though each one's clock has its own phase and pace.

A firefly can hurry or slow its clock but never stop it, so it flashes at least once in 45 steps.
Shows an own actuator, and memory that starts at random.
"""

import math

import rolecall as rc

PHASE = rc.Memory("phase", start=(0, 1))  # cycles
PACE = rc.Memory("pace", start=(0.045, 0.055))  # cycles a step


def clock(robot, hurry, flash=0.25):
    robot[PHASE] = (robot[PHASE] + robot[PACE] * (1 + hurry / 2)) % 1
    robot.emit(robot[PHASE] < flash)


def coherence(group):
    """Kuramoto's order parameter: 1 if all phases are equal, and 0 if they are spread evenly."""
    x = group.mean(lambda robot: rc.cos(math.tau * robot[PHASE]))
    y = group.mean(lambda robot: rc.sin(math.tau * robot[PHASE]))
    return rc.hypot(x, y)


def in_step(group, tolerance=0.1):
    """No two clocks differ by more than this share of a cycle."""

    def agree(first, second):
        return abs((first[PHASE] - second[PHASE] + 0.5) % 1 - 0.5) <= tolerance

    return group.all(lambda robot: robot.others.all(lambda other: agree(robot, other)))


task = rc.Task(
    start=rc.Box(x=(-0.5, 0.5), y=(-0.5, 0.5)),
    robots=6,
    steps=400,
    sensors=[rc.Recall(PHASE), rc.Loudest()],
    actuators=[rc.Actuator(clock, signed=True)],
    fitness=rc.Average(coherence),
    success=rc.Average(in_step, last=100),
)
search = {"generations": 600}

if __name__ == "__main__":
    champion = rc.evolve(task, search=search).champion
    print(rc.evaluate(champion, robots=range(2, 13)))
