"""Genomes as dictionaries, and a slow float64 evaluator written from each variant's own formulas."""

import math
from typing import NamedTuple

import numpy as np

from rolecall.search import Neat, NeatSettings
from rolecall.search.neat.genome import GENE, NODE, Genomes


class Node(NamedTuple):
    bias: float = 0.0
    slope: float = 0.0
    activation: int = 0


class Link(NamedTuple):
    weight: float = 0.0
    enabled: bool = True
    delayed: bool = False


class Genome(NamedTuple):
    nodes: dict[int, Node]
    links: dict[tuple[int, int], Link]  # by source and target


def read_genomes(neat: Neat) -> list[Genome]:
    state = neat.state()
    fields = "target", "source", "value", "slope", "enabled", "delayed"
    columns = [state[f"genome_{field}"] for field in fields]
    columns.append(state.get("genome_activation", 0 * columns[0]))
    genes = list(zip(*(column.tolist() for column in columns), strict=True))
    start = state["genome_start"]
    genomes = [Genome({}, {}) for _ in start[1:]]
    for genome, begin, end in zip(genomes, start[:-1], start[1:], strict=True):
        for target, source, value, slope, enabled, delayed, activation in genes[begin:end]:
            if source == NODE:
                genome.nodes[target] = Node(value, slope, activation)
            else:
                genome.links[source, target] = Link(value, enabled, delayed)
    return genomes


def as_arrays(*genomes: Genome) -> Genomes:
    genes, start = [], [0]
    for nodes, links in genomes:
        genes += sorted(
            [(node, NODE, bias, slope, True, False, kind) for node, (bias, slope, kind) in nodes.items()]
            + [(target, source, link[0], 0, *link[1:], 0) for (source, target), link in links.items()]
        )
        start.append(len(genes))
    return Genomes(np.array(genes, GENE), np.array(start, np.int64))


def drift(neat: Neat, generations: int, seed: int = 0) -> Neat:
    """Evolve on a random fitness."""
    rng = np.random.default_rng(seed)
    for _ in range(generations):
        neat.tell(rng.random(neat.ask().size))
    return neat


def restless(preset: str = "neat4j", **changes) -> NeatSettings:
    """Settings under which structure changes in most children."""
    return NeatSettings(preset=preset, **{"add_node": 0.4, "add_link": 0.9, "one_mutation": False} | changes)


def same_state(one: Neat, two: Neat) -> bool:
    first, second = one.state(), two.state()
    return first.keys() == second.keys() and all(
        first[key].tobytes() == second[key].tobytes() for key in first
    )


def logistic(z: float) -> float:
    return 0.5 + 0.5 * math.tanh(z / 2)


def node_value(preset: str, node: Node, total: float, output: bool) -> float:
    if preset == "stanley":
        return logistic(4.9 * (total + node.bias))
    if preset == "neat-python-2015":
        return math.tanh(4.92 * (total + node.bias))
    z = total - node.bias
    return logistic(-node.slope * z) if output else math.tanh(z)  # 1 / (1 + exp(s z))


def run(genome: Genome, preset: str, outputs: int, steps: list[list[float]]) -> list[list[float]]:
    """The outputs at each step. Every node is computed, whether or not it matters."""
    inputs = len(steps[0])
    incoming = {node: [] for node in genome.nodes}
    for (source, target), link in genome.links.items():
        if link.enabled:
            incoming[target].append((source, link))

    def value(node, now, before):
        if node not in now:
            total = sum(
                link.weight * (before[source] if link.delayed else value(source, now, before))
                for source, link in incoming[node]
            )
            now[node] = node_value(preset, genome.nodes[node], total, node < inputs + outputs)
        return now[node]

    results, before = [], dict.fromkeys(genome.nodes, 0.0)
    for readings in steps:
        now = {index: 2 * x - 1 if preset == "neat4j" else x for index, x in enumerate(readings)}
        before = {node: value(node, now, before) for node in genome.nodes}
        results.append([before[inputs + output] for output in range(outputs)])
    return results
