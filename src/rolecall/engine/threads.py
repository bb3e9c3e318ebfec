"""One trial to a thread, as on a GPU: each network's own stream, and a whole step as one piece of code."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rolecall.engine.cache import compiled
from rolecall.engine.emit import I32, I64, Arguments, Emitter
from rolecall.engine.packed import Networks
from rolecall.engine.pool import Pool
from rolecall.engine.rows import Floats, Ints
from rolecall.engine.stream import most_entries
from rolecall.engine.trace import Phase
from rolecall.engine.union import unite

WARP = 32  # threads whose rows are interleaved, so that they read and write whole cache lines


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


def joined_constants(phases: Sequence[Phase]) -> Ints:
    """Where each phase's constants start, and then all of them."""
    starts = np.cumsum([len(phases), *(len(phase.constants) for phase in phases[:-1])], dtype=np.int32)
    return np.concatenate([starts, *(phase.constants for phase in phases)])


def step_typer(phases: Sequence[Phase], emitter: type[Emitter], none: Any) -> Callable[..., Any]:
    """The body of a Numba intrinsic that runs each phase once, for one lane of a warp's rows."""
    tapes = [phase.tape for phase in phases]

    def typer(_: Any, constants: Any, trial: Any, robot: Any, wiring: Any, weights: Any, sizes: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            first_constant, *rows, first_wiring, first_weight = (
                builder.bitcast(context.make_array(kind)(context, builder, value).data, I32.as_pointer())
                for kind, value in zip(signature.args[:5], values[:5], strict=True)
            )
            lane, robots, stride = (builder.extract_value(values[5], k) for k in range(3))
            own_rows, words = [builder.gep(first, [lane]) for first in rows], builder.mul(stride, I64(WARP))
            for number, tape in enumerate(tapes):
                start = builder.load(builder.gep(first_constant, [I64(number)]))
                own = (
                    builder.gep(first_constant, [start]),
                    *own_rows,
                    first_wiring,
                    first_weight,
                    robots,
                    words,
                )
                emitter(builder, WARP, Arguments._make(own)).emit(tape)
            return context.get_dummy_value()

        return none(constants, trial, robot, wiring, weights, sizes), generate

    return typer
