"""Networks whose use of signals is known, on one small task: exactly one robot should leave home."""

import rolecall as rc
from rolecall.network.network import Link, Network, Node

HOME = rc.Disc(0.0, 0.0, radius=0.3)
BATTERY = rc.Memory("battery", start=(0, 1))


def one_is_out(group):
    return rc.count_inside(group, HOME) == group.size - 1


TASK = rc.Task(
    start=rc.Box(x=(-0.2, 0.2), y=(-0.2, 0.2)),
    robots=3,
    steps=120,
    sensors=[rc.Recall(BATTERY), rc.Loudest(), rc.OwnSignal()],
    fitness=rc.Final(one_is_out),
    collisions="ignore",
    clearance=0,
)
# Positions in the network: the three inputs, and then the first three nodes.
CHARGE, HEARD, OWN, AGE, SIGNAL, GO = range(6)


def node(label, activation, bias, weights):
    return Node(label, activation, bias, links=tuple(Link(*link) for link in weights.items()))


def planted(says, goes, task=TASK, inputs=("battery", "loudest0", "own0")):
    """`says` and `goes` are each an activation, a bias and weights. A robot that goes drives straight on."""
    nodes = (
        Node(3, "identity", 1.0, links=(Link(AGE, 1.0, delayed=True),)),  # counts the steps
        node(2, *says),
        node(4, *goes),
        *(node(wheel, "identity", 0.5, {GO: 0.5}) for wheel in (0, 1)),
    )
    return rc.Controller(Network(inputs, ("left", "right", "signal0"), nodes), {}, live_task=task)


TELLS_CHARGE = "identity", 0.0, {CHARGE: 1.0}
BABBLES = "identity", 0.0, {OWN: 1.0}  # noise moves it slowly on from its random start
TICKS = "logistic", -60.0, {AGE: 1.0}  # it rises halfway through the trial
IF_WELL_CHARGED = "logistic", -40.0, {CHARGE: 60.0}
IF_ABOVE_HEARD = "logistic", -2.0, {CHARGE: 60.0, HEARD: -60.0}
IF_WELL_CHARGED_AND_TOLD = "logistic", -100.0, {CHARGE: 60.0, HEARD: 60.0}

PLANTED = {
    "mute": planted(("identity", 0.0, {}), ("logistic", -40.0, {CHARGE: 60.0, HEARD: -60.0})),
    "ignored": planted(TELLS_CHARGE, IF_WELL_CHARGED),
    "bias": planted(("identity", 0.65, {}), IF_ABOVE_HEARD),
    "clock": planted(TICKS, IF_WELL_CHARGED_AND_TOLD),
    "communicating": planted(TELLS_CHARGE, IF_ABOVE_HEARD),
}

# Signals that have nothing to do with their senders.
UNRELATED = {
    "random walks, barely wired": planted(BABBLES, ("logistic", -40.0, {CHARGE: 60.0, HEARD: 0.01})),
    "random walks, heeded": planted(BABBLES, IF_ABOVE_HEARD),
    "a clock, heeded, in trials that collisions cut short": planted(
        TICKS, IF_WELL_CHARGED_AND_TOLD, TASK.replace(collisions="end")
    ),
}
