"""Does a heard signal change what a robot does?

At moments all through each trial, the robots are held where they are, with their memories and their noise.
One copy goes on hearing the same signals, and another hears others that the channel has carried.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.analysis.audit.evidence import LEVEL, MeanTest, floats
from rolecall.analysis.audit.footage import Footage
from rolecall.analysis.audit.tap import Signals
from rolecall.analysis.statistics import Estimate, holm
from rolecall.engine.layout import Status
from rolecall.engine.states import States
from rolecall.world.scene import STEPS_DONE
from rolecall.world.state import COS, SIN, X, Y

LEAST_CHANGE = 0.01  # of an output's range. Any link at all gives more than 0, so 0 is no null.
HORIZON = 10  # steps: a signal may pass through hidden nodes, or the robot's own signal, first
_MOMENTS = 20
_CANDIDATES = 8


class ChannelListening(NamedTuple):
    channel: int
    verdict: bool
    p: float
    change: Estimate  # the mean, over robots and moments, of the largest change in an action
    by_step: dict[str, list[float]]  # each action's mean change in each step after the swap


class Listening(NamedTuple):
    verdict: bool
    channels: list[ChannelListening]


def _moments(footage: Footage) -> Iterator[tuple[NDArray[np.intp], States]]:
    """The trials that still run, and copies of them, at even steps through the longest."""
    states, stride = footage.start(), -(-int(footage.steps.max()) // _MOMENTS)
    footage.simulation.advance(states, footage.networks, 1)  # nobody chose the signals of the start
    while len(running := np.flatnonzero(states.status == Status.RUNNING)):
        yield running, states.take(running)
        footage.simulation.advance(states, footage.networks, stride)


class _Repertoire:
    """All that the group has sent at once on a channel."""

    def __init__(self, footage: Footage, channel: int) -> None:
        self._sent, self._random = footage.signals[..., channel][footage.ran], footage.random("listening")
        self._oddness = np.square(self._sent - self._sent.mean()).sum(axis=1).cumsum(dtype=np.float64)

    def unlike(self, signals: Signals) -> Signals:
        """For each trial the least similar of a few. Half favour odd moments, lest a brief call be missed."""
        draws = self._random.random((2, _CANDIDATES, len(signals)))
        odd = np.searchsorted(self._oddness, draws[0] * self._oddness[-1])
        candidates = self._sent[np.concatenate([odd, (draws[1] * len(self._sent)).astype(np.intp)])]
        farthest = np.square(candidates - signals).sum(axis=-1).argmax(axis=0)
        return np.asarray(candidates[farthest, np.arange(len(signals))])


def _held_still(footage: Footage, states: States) -> NDArray[np.float32]:
    """The actions, as (step, trial, robot, action). The clock stands still, and so does the noise."""
    simulation, actions = footage.simulation, []
    program, pose = simulation.program, {field: states[field].copy() for field in (X, Y, COS, SIN)}
    for _ in range(HORIZON):
        simulation.backend.advance([*program.sense, program.think, *program.act], states, footage.networks, 1)
        actions.append(footage.actions(states))
        for field, values in pose.items():
            states[field][:] = values
    return np.stack(actions)


def listening(footage: Footage, test: MeanTest) -> Listening:
    simulation, count = footage.simulation, len(footage.channels)
    if not count:
        return Listening(False, [])
    repertoires = [_Repertoire(footage, channel) for channel in range(count)]
    largest, moments = np.zeros((count, footage.trials)), np.zeros(footage.trials)
    curves = np.zeros((count, footage.trials, HORIZON, len(footage.action_rows)))
    for trials, frozen in _moments(footage):
        done = frozen[STEPS_DONE][:, 0]
        sent = [
            footage.signals[np.maximum(done - x.delay, 1), trials, :, k]
            for k, x in enumerate(footage.channels)
        ]
        for channel, signals in enumerate(sent):  # so that no robot hears another's reaction
            simulation.replace(frozen, channel, signals)
        everyone = np.arange(len(frozen))
        usual = _held_still(footage, frozen.take(everyone))
        for channel, repertoire in enumerate(repertoires):
            swapped = frozen.take(everyone)
            simulation.replace(swapped, channel, repertoire.unlike(sent[channel]))
            change = np.minimum(np.abs(_held_still(footage, swapped) - usual) / footage.action_ranges, 1)
            largest[channel, trials] += change.max(axis=(0, 3)).mean(axis=1)
            curves[channel, trials] += change.mean(axis=2).swapaxes(0, 1)
        moments[trials] += 1

    moments = np.maximum(moments, 1)
    tests = [test(changes / moments, above=LEAST_CHANGE) for changes in largest]
    means, channels = (curves / moments[:, None, None]).mean(axis=1), []
    for k, p in enumerate(holm([x.p for x in tests]).tolist()):
        by_step = dict(zip(footage.flow.actions, map(floats, means[k].T), strict=True))
        channels.append(ChannelListening(k, p <= LEVEL, p, tests[k].mean, by_step))
    return Listening(any(x.verdict for x in channels), channels)
