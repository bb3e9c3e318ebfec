"""Chang and Worlanyo's two probes: the others' motors around the first arrival, and signals over time.

They read one trial by eye. Here every trial counts, and each also runs with the news withheld.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.analysis.audit.evidence import MeanTest, floats
from rolecall.analysis.audit.footage import Footage
from rolecall.analysis.audit.tap import Signals
from rolecall.analysis.statistics import Estimate
from rolecall.engine.layout import Status
from rolecall.world.scene import STEPS_DONE

BEFORE, AFTER = 10, 30  # steps around the arrival
_ROWS = range(-4, 7)  # as in the paper's Table 3
_FEWEST = 3  # trials
_MOST_POINTS, _MOST_ROBOTS = 500, 12


class Example(NamedTuple):
    """The paper's Table 3, for the first trial that has an arrival."""

    trial: int
    robot: int
    place: str
    step: int
    steps: list[int]
    actions: dict[str, list[list[float]]]  # (robot, step), the first to arrive included


class Arrival(NamedTuple):
    trials: int  # in which some robot arrives, with enough steps before and after
    offsets: list[int]  # steps from the arrival
    signals: list[list[float]]  # for each channel, the mean signal of the first to arrive
    signal_change: list[Estimate]  # from before to after
    observed: dict[str, list[float]]  # how far the others' actions are from those at the arrival
    withheld: dict[str, list[float]]  # the same, had the arriving robot's signals stayed as they were
    reaction: Estimate  # how far apart the others' actions are in those two, after the arrival
    example: Example


class Trace(NamedTuple):
    """The paper's Figure 5, for the example's trial or else the first."""

    trial: int
    steps: list[int]
    signals: list[list[list[float]]]  # (channel, robot, step)
    arrivals: list[int | None]  # for each robot


class Probes(NamedTuple):
    first_arrival: Arrival | None
    signals_over_time: Trace


def _arrivals(footage: Footage) -> NDArray[np.intp]:
    """(trial, robot): the step in which it first is at a place other than that where it began, or 0."""
    held = footage.roles.held
    return np.asarray(((held >= 0) & (held != held[0])).argmax(axis=0))


def _without_news(
    footage: Footage, trials: NDArray[np.intp], first: NDArray[np.intp], at: NDArray[np.intp]
) -> NDArray[np.float32]:
    """The actions around the arrival, as (offset, trial, robot, action); NaN once a trial has ended."""
    simulation, each = footage.simulation, np.arange(len(trials))
    states = footage.start().take(trials)
    frozen, done = states.take(each), 0
    for step in np.unique(at).tolist():
        simulation.advance(states, footage.networks, step - done)
        frozen.put(each[at == step], states.take(each[at == step]))
        done = step

    def held(channel: int, steps: NDArray[np.int32]) -> Signals:
        signals: Signals = footage.signals[steps, trials, :, channel]
        signals[each, first] = footage.signals[np.minimum(steps, at - 1), trials, first, channel]
        return signals

    actions = []
    for _ in range(AFTER):
        for channel in range(len(footage.channels)):
            simulation.play(frozen, channel, functools.partial(held, channel), frozen[STEPS_DONE][:, 0])
        running = frozen.status == Status.RUNNING
        simulation.advance(frozen, footage.networks, 1)
        actions.append(np.where(running[:, None, None], footage.actions(frozen), np.nan))
    return np.stack(actions)


def _first_arrival(footage: Footage, arrivals: NDArray[np.intp]) -> Arrival | None:
    soonest = np.where(arrivals > 0, arrivals, np.iinfo(np.int32).max)
    trials = np.flatnonzero((soonest.min(axis=1) > BEFORE) & (soonest.min(axis=1) + AFTER <= footage.steps))
    if len(trials) < _FEWEST or footage.robots < 2:
        return None
    first, at = soonest[trials].argmin(axis=1), soonest[trials].min(axis=1)
    offsets = np.arange(-BEFORE, AFTER + 1)
    steps, others = at + offsets[:, None], np.arange(footage.robots) != first[:, None]
    observed = footage.recording.outputs[steps, trials][..., footage.action_rows]
    withheld = np.concatenate([observed[: BEFORE + 1], _without_news(footage, trials, first, at)])

    def apart(a: NDArray[np.float32], b: NDArray[np.float32]) -> NDArray[np.float64]:
        """(offset, trial, action): the others' mean, as a share of the action's range."""
        gaps = np.minimum(np.abs(a - b) / footage.action_ranges, 1)
        return np.asarray(gaps.mean(axis=2, where=others[..., None]))

    def curves(actions: NDArray[np.float32]) -> dict[str, list[float]]:
        means = np.ma.masked_invalid(apart(actions, observed[BEFORE])).mean(axis=1).filled(0)
        return dict(zip(footage.flow.actions, map(floats, means.T), strict=True))

    test, signals = MeanTest(len(trials), footage.random("arrival")), footage.signals[steps, trials, first]
    changes = signals[BEFORE + 1 :].mean(axis=0) - signals[:BEFORE].mean(axis=0)
    rows = observed[BEFORE + np.array(_ROWS), 0].T
    return Arrival(
        len(trials),
        offsets.tolist(),
        [floats(x) for x in signals.mean(axis=1).T],
        [test(x).mean for x in changes.T],
        curves(observed),
        curves(withheld),
        test(np.nanmean(apart(observed, withheld)[BEFORE + 1 :], axis=(0, 2))).mean,
        Example(
            int(trials[0]),
            int(first[0]),
            footage.roles.names[footage.roles.held[at[0], trials[0], first[0]]],
            int(at[0]),
            [int(at[0]) + offset for offset in _ROWS],
            {name: [floats(x) for x in rows[k]] for k, name in enumerate(footage.flow.actions)},
        ),
    )


def probes(footage: Footage) -> Probes:
    arrivals = _arrivals(footage)
    arrival = _first_arrival(footage, arrivals)
    trial = arrival.example.trial if arrival else 0
    length = int(footage.steps[trial])
    steps = range(1, length + 1, -(-length // _MOST_POINTS))
    signals = footage.signals[steps, trial, :_MOST_ROBOTS].T
    each = [step or None for step in arrivals[trial, :_MOST_ROBOTS].tolist()]
    return Probes(
        arrival, Trace(trial, list(steps), [[floats(x) for x in channel] for channel in signals], each)
    )
