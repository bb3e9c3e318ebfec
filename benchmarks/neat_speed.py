"""NEAT's own time a generation, beside neat-python's: `python benchmarks/neat_speed.py`.

Both sides get a random fitness, so that only the search is timed. Ours includes building the networks;
neat-python's is breeding and speciation alone. Needs `pip install neat-python==2.0.0`.
"""

import random
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rolecall.search import Neat, NeatSettings

INPUTS, OUTPUTS, LINKS = 18, 3, 80
SEED = 0

# Four hidden nodes between 18 inputs and 3 outputs make 84 links. The rates are NEAT4J's.
PEER_CONFIG = """
[NEAT]
pop_size = {population}
fitness_criterion = max
fitness_threshold = 1
no_fitness_termination = True
reset_on_extinction = False

[DefaultGenome]
num_inputs = {inputs}
num_outputs = {outputs}
num_hidden = 4
initial_connection = full_nodirect
feed_forward = True
activation_default = tanh
activation_options = tanh
activation_mutate_rate = 0
aggregation_default = sum
aggregation_options = sum
aggregation_mutate_rate = 0
compatibility_disjoint_coefficient = 1
compatibility_weight_coefficient = 0.4
conn_add_prob = 0.05
conn_delete_prob = 0
node_add_prob = 0.03
node_delete_prob = 0
single_structural_mutation = False
structural_mutation_surer = default
enabled_default = True
enabled_mutate_rate = 0
enabled_rate_to_true_add = 0
enabled_rate_to_false_add = 0
{values}

[DefaultSpeciesSet]
compatibility_threshold = 1000

[DefaultStagnation]
species_fitness_func = max
max_stagnation = 15
species_elitism = 1

[DefaultReproduction]
elitism = 1
survival_threshold = 0.2
min_species_size = 1
"""
PEER_VALUE = """
{name}_init_type = uniform
{name}_init_mean = {mean}
{name}_init_stdev = {spread}
{name}_min_value = -30
{name}_max_value = 30
{name}_mutate_rate = {rate}
{name}_mutate_power = {power}
{name}_replace_rate = 0
"""


class Timing(NamedTuple):
    """Means over the timed generations."""

    milliseconds: float  # of CPU time
    links: float  # in a genome
    species: float


class Row(NamedTuple):
    population: int
    rolecall: Timing
    neat_python: Timing

    @property
    def ratio(self) -> float:
        return self.neat_python.milliseconds / self.rolecall.milliseconds


def time_rolecall(population: int, generations: int = 20) -> Timing:
    """Grow genomes to the stated size, then time the generations that follow."""
    rng = np.random.default_rng(SEED)
    neat = Neat(INPUTS, OUTPUTS, population=population, settings=NeatSettings(), seed=SEED)
    while len(neat.ask().source) < LINKS * population:
        neat.tell(rng.random(population))
    grown = neat.state()
    samples = []
    for _ in range(max(1, 2000 // population)):
        neat.restore(grown)
        for fitness in rng.random((generations, population)):
            start = time.process_time()
            networks = neat.ask()
            neat.tell(fitness)
            samples.append(
                (1e3 * (time.process_time() - start), len(networks.source) / population, neat.species)
            )
    return Timing(*np.mean(samples, axis=0).tolist())


def time_neat_python(population: int) -> Timing:
    """Time neat-python with a threshold that keeps one species, its cheapest case."""
    import neat

    values = [
        PEER_VALUE.format(name="weight", mean=0, spread=0.5, rate=0.25, power=0.29),
        PEER_VALUE.format(name="bias", mean=0.5, spread=0.25, rate=0.3, power=0.06),
        PEER_VALUE.format(name="response", mean=1, spread=0, rate=0, power=0),
    ]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "neat.cfg")
        file.write_text(
            PEER_CONFIG.format(population=population, inputs=INPUTS, outputs=OUTPUTS, values="".join(values))
        )
        parts = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
        config = neat.Config(*parts, str(file))

    def score(genomes, _config):
        for _, genome in genomes:
            genome.fitness = random.random()

    peer = neat.Population(config, seed=SEED)
    samples = []
    for _ in range(max(3, 2000 // population)):
        start = time.process_time()
        peer.run(score, 1)
        spent = time.process_time() - start
        links = np.mean([len(genome.connections) for genome in peer.population.values()])
        samples.append((1e3 * spent, links, len(peer.species.species)))
    return Timing(*np.mean(samples, axis=0).tolist())


def measure(populations: tuple[int, ...] = (100, 1_000, 10_000)) -> list[Row]:
    """A row for each population."""
    return [
        Row(population, time_rolecall(population), time_neat_python(population)) for population in populations
    ]


def main() -> None:
    print("| Population | Rolecall: ms (links, species) | neat-python: ms (links, species) | Ratio |")
    print("| --- | --- | --- | --- |")
    for row in measure():
        cells = ["{:.2f} ({:.0f}, {:.1f})".format(*timing) for timing in (row.rolecall, row.neat_python)]
        print(f"| {row.population:,} | {' | '.join(cells)} | {row.ratio:.0f} |")


if __name__ == "__main__":
    main()
