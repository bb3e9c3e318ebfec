"""The evolved code: which signals go with which role, and how long the group takes to agree."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from rolecall.analysis.audit.evidence import floats
from rolecall.analysis.audit.footage import Footage

ELSEWHERE = "elsewhere"
BINS = 40
_RAREST = 0.005  # share of the robots' time, below which a role is not listed
_ENDING = 0.1  # of a trial: what robots do then is what they have agreed on
_STEADY = 0.8  # share of the steps from then on in which all must keep to it


class Spread(NamedTuple):
    median: float
    lower_quartile: float
    upper_quartile: float


class Meaning(NamedTuple):
    role: str
    robots: float  # how many hold it, on average
    signals: list[Spread]  # for each channel
    histograms: list[list[float]]  # for each channel, shares in equal bins over its range


class Agreement(NamedTuple):
    share: float  # of the trials that settle
    step: Spread | None
    steps: list[int | None]  # for each trial


class Code(NamedTuple):
    by: str  # "place"; or "signal", in a task where robots are at no place
    roles: list[Meaning]
    signals_settle: Agreement | None
    roles_settle: Agreement | None


def _spread(values: NDArray[np.generic] | list[int]) -> Spread:
    return Spread(*floats(np.quantile(np.asarray(values, np.float64), (0.5, 0.25, 0.75))))


def settles_at(keeps: NDArray[np.bool_]) -> int | None:
    """The step, from 1, that best parts mostly false from mostly true. So a later slip does not move it."""
    first = int(np.argmax(np.cumsum(np.where(keeps, 1, -1)[::-1])[::-1]))
    lasts = len(keeps) - first >= _ENDING * len(keeps) and keeps[first:].mean() >= _STEADY
    return first + 1 if lasts else None


def _settling(course: NDArray[np.float32], tolerance: NDArray[np.float64], blur: bool) -> int | None:
    """When every robot comes to stay near its final values, which are (step, robot, any).

    With `blur`, values that flicker are averaged over ever more steps, as long as robots then differ.
    """
    ending, window = max(1, int(_ENDING * len(course))), 1
    while window <= (ending if blur else 1):
        smooth = ndimage.uniform_filter1d(course, window, axis=0) if window > 1 else course
        final = np.quantile(smooth[-ending:], 0.5, axis=0, method="lower")
        step = settles_at(np.asarray((np.abs(smooth - final) <= tolerance).all(axis=(1, 2))))
        if step and (window == 1 or (np.ptp(final, axis=0) > tolerance).any()):
            return step
        window *= 3
    return None


def _agreement(footage: Footage, values: NDArray[np.generic], tolerance: NDArray[np.float64]) -> Agreement:
    cut_short = footage.recording.collided & (footage.simulation.task.collisions == "end")
    steps = [
        None
        if cut_short[k]
        else _settling(values[1 : n + 1, k].astype(np.float32), tolerance, bool(tolerance.any()))
        for k, n in enumerate(footage.steps.tolist())
    ]
    settled = [step for step in steps if step is not None]
    return Agreement(len(settled) / len(steps), _spread(settled) if settled else None, steps)


def code(footage: Footage) -> Code:
    """From the second half of each trial, when roles have had time to form."""
    late = footage.ran & (2 * np.arange(len(footage.ran))[:, None] > footage.steps)
    signals, held = footage.signals[late], footage.roles.held[late]
    by_place = bool((held >= 0).any()) or not footage.channels
    if by_place:
        names = {**dict(enumerate(footage.roles.names)), -1: ELSEWHERE}
    else:
        loudest = signals[..., 0].argmax(axis=1)
        names, held = (
            {0: "the loudest", -1: "the others"},
            (np.arange(footage.robots) == loudest[:, None]) - 1,
        )

    roles = []
    for number, name in names.items():
        if (share := float(np.mean(held == number))) >= _RAREST / footage.robots:
            sent = list(zip(signals[held == number].T, footage.channels, strict=True))
            histograms = [floats(np.histogram(x, BINS, channel.limits)[0] / len(x)) for x, channel in sent]
            roles.append(Meaning(name, share * footage.robots, [_spread(x) for x, _ in sent], histograms))

    signals_settle = roles_settle = None
    if footage.channels:
        low, high = np.quantile(footage.signals[footage.ran], (0.01, 0.99), axis=(0, 1))
        # Near means within a quarter of the range in use, or else within the noise.
        tolerance = np.maximum(
            (high - low) / 4, 2 * footage.simulation.task.noise * np.abs([low, high]).max(axis=0)
        )
        signals_settle = _agreement(footage, footage.signals, np.maximum(tolerance, 0.005))
    if footage.roles.names and by_place:
        roles_settle = _agreement(footage, footage.roles.held[..., None], np.zeros(1))
    return Code("place" if by_place else "signal", roles, signals_settle, roles_settle)
