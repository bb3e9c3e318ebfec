"""Leader election: identical robots that cannot move should agree that exactly one of them signals.

Shows per-robot memory, and an actuator without outputs that keeps it up to date.
"""

import rolecall as rc

TENURE = rc.Memory("tenure")  # steps for which a robot has claimed the lead without a break


def claims(robot):
    return robot.signal() > 0.5


def count_tenure(robot):
    robot[TENURE] = rc.where(claims(robot), robot[TENURE] + 1, 0)


def margin(group):
    """How far the loudest robot is above the next loudest."""
    first, second = group.fold(
        lambda robot, first, second: (
            rc.maximum(first, robot.signal()),
            rc.clip(robot.signal(), second, first),
        ),
        0,
        0,
    )
    return first - second


def elected(group, term=20):
    """Only one robot claims the lead, and it has done so for a while: taking turns does not count."""
    return (group.count(claims) == 1) & group.any(lambda robot: robot[TENURE] >= term)


task = rc.Task(
    start=rc.Box(x=(-0.5, 0.5), y=(-0.5, 0.5)),
    robots=[3, 8],
    steps=150,
    sensors=[rc.Loudest(), rc.OwnSignal()],
    actuators=[rc.Signal(), count_tenure],
    fitness=rc.Weighted([margin, elected]),
    success=rc.Average(elected, last=50),
)
search = {"generations": 150}

if __name__ == "__main__":
    champion = rc.evolve(task, search=search).champion
    print(rc.evaluate(champion, robots=range(2, 13)))
