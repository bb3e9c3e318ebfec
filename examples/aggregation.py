"""Aggregation: scattered robots should gather, anywhere, without touching.

Shows an own sensor, reward and success measure, and named parameters.
"""

import rolecall as rc

room = rc.Box(x=(-0.75, 0.75), y=(-0.75, 0.75))


def crowd(robot, sight=1.5):
    """Where the robots in sight are, on average."""
    seen = robot.neighbours(sight)
    return {
        "ahead": seen.mean(lambda other: robot.offset(other)[0] / sight),
        "left": seen.mean(lambda other: robot.offset(other)[1] / sight),
    }


def spread(group):
    """How far the farthest robot is from the group's middle."""
    middle = group.mean(lambda robot: robot.x), group.mean(lambda robot: robot.y)
    return group.highest(lambda robot: robot.distance(middle))


def compact(group):
    return rc.maximum(0, 1 - spread(group))


def gathered(group, within=0.25):
    return spread(group) < within


task = rc.Task(
    arena=rc.Arena(room),
    start=room,
    robots=5,
    steps=300,
    sensors=[rc.Obstacles(0.2), rc.Sensor(crowd, bounds=(-1, 1))],
    fitness=rc.Average(compact),
    success=rc.Average(gathered, last=50),
)
search = {"generations": 200}

if __name__ == "__main__":
    champion = rc.evolve(task, search=search).champion
    print(rc.evaluate(champion, robots=range(2, 9)))
