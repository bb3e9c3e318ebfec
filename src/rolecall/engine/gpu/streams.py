"""A stream for each network on its own, as a GPU's threads read them."""

from typing import NamedTuple

import numpy as np

from rolecall.engine.cache import compiled
from rolecall.engine.packed import Networks
from rolecall.engine.pool import Pool
from rolecall.engine.rows import Floats, Ints
from rolecall.engine.stream import most_entries
from rolecall.engine.union import unite


class Streams(NamedTuple):
    """Each array has a row for each network."""

    wiring: Ints
    weights: Floats
    remembered: Ints


@compiled
def _write_streams(networks: Networks, pool: Pool, streams: Streams) -> int:
    owner, rows = np.empty(1, np.int32), 0
    for network in range(len(streams.wiring)):
        owner[0] = network
        weights = streams.weights[network].reshape(-1, 1)
        needed = unite(
            networks,
            owner,
            pool.input_rows,
            pool.output_rows,
            pool.declared_rows,
            streams.wiring[network],
            weights,
            streams.remembered[network : network + 1],
        )
        rows = max(rows, needed)
    return rows


def streams_of(networks: Networks, pool: Pool) -> tuple[Streams, int]:
    """The streams, and the rows that a robot needs for the largest."""
    nodes, links = (int(counts.max()) for counts in networks.counts())
    shape = networks.size, most_entries(1, networks.outputs, nodes, links)
    remembered = np.zeros((networks.size, 2 * nodes + 1), np.int32)
    streams = Streams(np.zeros(shape, np.int32), np.zeros(shape, np.float32), remembered)
    return streams, _write_streams(networks, pool, streams)
