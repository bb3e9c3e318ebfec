"""Does a signal tell its sender's role or state?"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.analysis.audit.evidence import LEVEL
from rolecall.analysis.audit.footage import Footage
from rolecall.analysis.audit.information import Labels, information
from rolecall.analysis.statistics import Estimate, holm
from rolecall.world.recording import record

LEAST_BITS = 0.01
_SIGNAL_BINS, _STATE_BINS = 8, 4
_FINEST = 0.005  # of a channel's range: a ripple below this is no signal
_FRAMES, _MOST_FRAMES = 40, 400  # in a trial of average length, and in the longest
_SAMPLES = 20_000


class Told(NamedTuple):
    state: str
    bits: Estimate  # above chance
    chance: float


class ChannelSignalling(NamedTuple):
    channel: int
    verdict: bool
    p: float
    states: list[Told]  # the most telling first


class Signalling(NamedTuple):
    verdict: bool
    channels: list[ChannelSignalling]


def _binned(values: NDArray[np.floating], valid: NDArray[np.bool_], bins: int, finest: float = 0.0) -> Labels:
    """Equal bins over the range that was used. Bins of equal counts would hide a rare signal."""
    used = values[valid & np.isfinite(values)].astype(np.float64)
    low, high = (used.min(), used.max()) if used.size else (0.0, 0.0)
    edges = low + max((high - low) / bins, finest) * np.arange(1, bins)
    return np.searchsorted(edges, values).astype(np.uint8)


def signalling(footage: Footage) -> Signalling:
    if not footage.channels:
        return Signalling(False, [])
    simulation, flow, random = footage.simulation, footage.flow, footage.random("signalling")
    longest = int(footage.steps.max())
    every = max(1, int(footage.steps.mean()) // _FRAMES, longest // _MOST_FRAMES)
    sparse = record(simulation, footage.networks, footage.keys, footage.robots, every)
    cells = longest // every * footage.robots
    wanted = max(_FRAMES, int(_SAMPLES * longest / footage.steps.sum()))
    frames, robots = np.divmod(np.sort(random.permutation(cells)[:wanted]), footage.robots)
    frames += 1
    valid = frames * every <= footage.steps[:, None]

    def sampled(values: NDArray[np.generic], stride: int = 1) -> NDArray[np.float32]:
        return values[frames * stride, :, robots].T.astype(np.float32)

    inputs = list(simulation.program.inputs)
    measures = {
        **{f"reading.{x}": sparse.readings[..., inputs.index(x)] for x in flow.private_readings},
        **{f"memory.{x}": sparse.memories[x] for x in flow.private_memories},
    }
    for name, row in zip(flow.actions, footage.action_rows, strict=True):
        if name in flow.sending:  # any signal tells the output that it is made from
            measures[f"earlier.{name}"] = np.roll(sparse.outputs[..., row], 1, axis=0)
        else:
            measures[f"output.{name}"] = sparse.outputs[..., row]
    states = {name: _binned(sampled(values), valid, _STATE_BINS) for name, values in measures.items()}
    if footage.roles.names:
        role = np.minimum(sampled(footage.roles.held, every) + 1, 255).astype(np.uint8)
        states = {"role": role, **states}

    table, swaps = np.stack(list(states.values()), axis=-1), max(999, 40 * len(footage.channels))
    found = []
    for k, channel in enumerate(footage.channels):
        finest = _FINEST * (channel.limits[1] - channel.limits[0])
        signals = _binned(sampled(sparse.signals[..., k]), valid, _SIGNAL_BINS, finest)
        found.append(information(signals, table, valid.sum(axis=1), swaps, random))
    channels = []
    for k, (x, p) in enumerate(zip(found, holm([x.p for x in found]).tolist(), strict=True)):
        told = sorted(map(Told, states, x.bits, x.chance), key=lambda told: -round(told.bits.value, 9))
        channels.append(ChannelSignalling(k, p <= LEVEL and told[0].bits.value >= LEAST_BITS, p, told))
    return Signalling(any(x.verdict for x in channels), channels)
