"""The real neat-python, set up from the example's config file."""

import re
from pathlib import Path

import pytest

neat = pytest.importorskip("neat")

EXAMPLE = Path(__file__).parents[2] / "examples" / "neat_python"
EVERY_FUNCTION = " ".join(neat.activations.ActivationFunctionSet().functions)


def config_file(folder, **changes):
    """The example's file with other values. A new key joins the genome's section, and None removes one."""
    text = (EXAMPLE / "patrol.cfg").read_text()
    for key, value in changes.items():
        line = "" if value is None else f"{key} = {value}"
        text, found = re.subn(rf"^{key} *=.*", line, text, flags=re.MULTILINE)
        text = text if found else text.replace("[DefaultGenome]", f"[DefaultGenome]\n{line}")
    (folder / "neat.cfg").write_text(text, encoding="utf-8")
    return folder / "neat.cfg"


def population_of(file):
    classes = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
    return neat.Population(neat.Config(*classes, file))


def mutants(file, times):
    """The first genomes, each mutated that often, and their config."""
    population = population_of(file)
    genomes = list(population.population.values())
    for genome in genomes:
        for _ in range(times):
            genome.mutate(population.config.genome_config)
    return genomes, population.config


def network_of(genome, config):
    kind = neat.nn.FeedForwardNetwork if config.genome_config.feed_forward else neat.nn.RecurrentNetwork
    return kind.create(genome, config)
