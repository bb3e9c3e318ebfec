"""Where a network's nodes go and which links are drawn, for the page and the still alike."""

from statistics import fmean
from typing import NamedTuple

from rolecall.report.wiring import Edge, Wiring
from rolecall.world.program import Program

MOST_LINKS = 1000  # the strongest are drawn
_MOST_COLUMNS = 24  # of a legible weight matrix


class Spot(NamedTuple):
    kind: str  # reading, hidden or output
    name: str
    activation: str
    bias: float
    across: float  # from 0 at the inputs to 1 at the outputs
    down: float  # from 0 to 1


class Diagram(NamedTuple):
    nodes: list[Spot]  # the inputs, the hidden nodes, the outputs
    links: list[Edge]  # weakest first; their ends count through `nodes`
    link_count: int
    tallest: int  # nodes in one layer
    fits_matrix: bool
    dense: bool  # so that its links hide each other, and a matrix says more


def diagram_of(wiring: Wiring, program: Program) -> Diagram:
    inputs, outputs = list(program.inputs), list(program.outputs)
    names = {
        **{at: ("reading", inputs[at]) for at in wiring.inputs},
        **{at: ("hidden", str(wiring.labels[at])) for at in wiring.hidden},
        **{at: ("output", outputs[wiring.labels[at]]) for at in wiring.outputs},
    }
    sources: dict[int, list[int]] = {at: [] for at in names}
    for edge in wiring.edges:
        sources[edge.target].append(edge.source)
    down: dict[int, float] = {}
    depth, tallest = max(wiring.layers.values()), 0
    for number in range(depth + 1):
        layer = [at for at in names if wiring.layers[at] == number]
        if 0 < number < depth:  # a hidden node goes level with its sources, so that fewer links cross
            layer.sort(key=lambda at: round(fmean([down[x] for x in sources[at] if x in down] or [0]), 9))
        down |= {at: (k + 0.5) / len(layer) for k, at in enumerate(layer)}
        tallest = max(tallest, len(layer))
    nodes = [Spot(*names[at], *wiring.rule_of(at), wiring.layers[at] / depth, down[at]) for at in names]
    order = {at: k for k, at in enumerate(names)}
    strongest = sorted(wiring.edges, key=lambda edge: abs(edge.weight))[-MOST_LINKS:]
    links = [edge._replace(source=order[edge.source], target=order[edge.target]) for edge in strongest]
    columns = len(wiring.hidden) + len(wiring.outputs)
    fits = bool(links) and columns <= _MOST_COLUMNS
    return Diagram(nodes, links, len(wiring.edges), tallest, fits, fits and len(links) > 10 * columns)
