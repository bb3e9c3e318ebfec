"""A neat-python population scored by `NeatPythonScorer`, and by its own networks in a NumPy simulator.

    python benchmarks/neat_python_loop.py

Both run the two-role task with single rays and no early stop, on one thread. The NumPy side steps all robots
of all genomes in one batch, and has no noise and no collision test. Its fitness is checked against the
engine's. Then one config file solves XOR in neat-python and in Rolecall's NEAT.
It needs neat-python==2.0.0.
"""

import random
import re
import tempfile
import time
from pathlib import Path

import neat
import numpy as np
from throughput import patrol

import rolecall as rc
from rolecall.engine.cpu import Cpu
from rolecall.exchange.neat_python import read_config
from rolecall.exchange.neat_python.genomes import pack_genomes
from rolecall.network import Brain
from rolecall.world.channels import signal_field
from rolecall.world.simulation import Simulation
from rolecall.world.state import COS, SIN, X, Y
from rolecall.world.trials import draw_trials

CONFIG = Path(__file__).parents[1] / "examples" / "neat_python" / "patrol.cfg"
ROBOTS, TRIALS, STEPS = 4, 15, 2000
NUMPY_STEPS = 20  # its cost for each step does not depend on a trial's length
RADIUS, REACH, LIGHT = 0.037, 0.2, 0.4 + 0j
BEARINGS = np.exp(2j * np.pi * np.arange(8) / 8).astype(np.complex64)
CLASSES = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation

CASES, ANSWERS = [(0, 0), (0, 1), (1, 0), (1, 1)], [0, 1, 1, 0]
SOLVED, GENERATIONS, SEEDS = 3.9, 300, range(1000, 1050)
# The values that most public config files have.
XOR = {
    "pop_size": 150,
    "num_inputs": 2,
    "num_outputs": 1,
    "compatibility_threshold": 3,
    "elitism": 2,
    "fitness_threshold": SOLVED,
    "no_fitness_termination": False,
    "enabled_mutate_rate": 0.01,
    "conn_(add|delete)_prob": 0.5,
    "node_(add|delete)_prob": 0.2,
    "weight_mutate_rate": 0.8,
    "bias_mutate_rate": 0.7,
    "(weight|bias)_mutate_power": 0.5,
    "(weight|bias)_init_stdev": 1,
    "(weight|bias)_replace_rate": 0.1,
}


def timed(work):
    began = time.process_time()
    result = work()
    return time.process_time() - began, result


def sense(place, facing, signal, walls):
    """Points and directions are complex numbers, in arrays of (genome, trial, robot)."""
    ray = facing[..., None] * BEARINGS
    rim, back, hit = place[..., None] + RADIUS * ray, ray.conj(), np.full(ray.shape, REACH, np.float32)
    for start, end in walls:
        a, b = (start - rim) * back, (end - rim) * back  # in the ray's frame
        with np.errstate(divide="ignore", invalid="ignore"):
            at = (a.real * b.imag - b.real * a.imag) / (b.imag - a.imag)
        hit = np.where((a.imag * b.imag <= 0) & (at >= 0) & (at < hit), at, hit)
    loudest = np.zeros_like(signal)
    for shift in range(1, ROBOTS):
        other = (np.roll(place, shift, axis=2)[..., None] - rim) * back
        half_chord = RADIUS**2 - other.imag**2
        at = other.real - np.sqrt(np.maximum(half_chord, 0))
        hit = np.where((half_chord > 0) & (at >= 0) & (at < hit), at, hit)
        loudest = np.maximum(loudest, np.roll(signal, shift, axis=2))
    light = (LIGHT - place)[..., None] * back
    lit = np.maximum(0, 1 - abs(LIGHT - place) / 0.3)[..., None] * (light.real > abs(light.imag))
    return np.concatenate([1 - hit / REACH, lit, loudest[..., None], signal[..., None]], axis=-1)


def numpy_fitness(networks, place, facing, signal, walls):
    """Eq. 1 of each genome in each trial, and the seconds spent in the networks."""
    place, facing, signal = (np.repeat(x[None], len(networks), axis=0) for x in (place, facing, signal))
    left, right, fitness, thinking = np.zeros_like(signal), np.zeros_like(signal), 0, 0
    for _ in range(NUMPY_STEPS):
        readings = sense(place, facing, signal, walls).reshape(len(networks), TRIALS * ROBOTS, -1)
        began = time.process_time()
        outputs = [
            [net.activate(x) for x in rows] for net, rows in zip(networks, readings.tolist(), strict=True)
        ]
        outputs = np.array(outputs, np.float32).reshape(*signal.shape, 3)
        thinking += time.process_time() - began
        place = place + 0.05 * (left + right) * facing
        facing = facing * np.exp(1j * (right - left) * (0.1 / 0.052))
        left, right, signal = 0.2 * outputs[..., 0] - 0.1, 0.2 * outputs[..., 1] - 0.1, outputs[..., 2]
        far = np.minimum(abs(place - LIGHT) / 0.9, 1)
        leader = far.min(axis=2)
        fitness += 0.75 * (1 - leader) + 0.25 * (far.sum(axis=2) - leader) / (ROBOTS - 1)
    return fitness / NUMPY_STEPS, thinking


def numpy_seconds(genomes, config):
    """For a whole generation, and the share of the networks."""
    simulation = Simulation(patrol(ROBOTS, "rays", NUMPY_STEPS).replace(noise=0, fitness="bf"), Cpu(1))
    trials = draw_trials(TRIALS, [ROBOTS], seed=0, purpose="benchmark")
    states = simulation.start(trials.keys, ROBOTS)
    x, y, cos, sin, signal = (states[f][..., 0] for f in (X, Y, COS, SIN, signal_field(simulation.task, 0)))
    walls = simulation.task.arena.segments().astype(np.float32).view(np.complex64)
    networks = [neat.nn.FeedForwardNetwork.create(genome, config) for genome in genomes]
    seconds, (fitness, thinking) = timed(
        lambda: numpy_fitness(networks, x + 1j * y, cos + 1j * sin, signal, walls)
    )
    expected = simulation.run(pack_genomes(genomes, config), trials)
    errors = abs(fitness - expected.fitness)[~expected.collided]
    assert np.quantile(errors, 0.99) < 1e-4, "the two simulators disagree"
    return seconds * STEPS / NUMPY_STEPS, thinking / seconds


def xor_in_neat_python(file, seed):
    def score(genomes, config):
        for _, genome in genomes:
            network = neat.nn.FeedForwardNetwork.create(genome, config)
            genome.fitness = 4 - sum(
                (network.activate(x)[0] - y) ** 2 for x, y in zip(CASES, ANSWERS, strict=True)
            )

    population = neat.Population(neat.Config(*CLASSES, file), seed=seed)
    population.run(score, GENERATIONS)
    return population.generation


def xor_in_rolecall(file, seed):
    changes, _ = read_config(file)
    search = rc.Neat(
        2, 1, population=changes["search.population"], settings=changes["search.neat"], seed=seed
    )
    while search.generation < GENERATIONS:
        networks = search.ask()
        outputs = Brain(networks)(np.broadcast_to(CASES, (networks.size, 4, 2)))[..., 0]
        fitness = 4 - ((outputs - ANSWERS) ** 2).sum(axis=1)
        if fitness.max() >= SOLVED:
            break
        search.tell(fitness)
    return search.generation


def xor():
    text = CONFIG.read_text(encoding="utf-8")
    for key, value in XOR.items():
        text = re.sub(rf"(?m)^({key}) *=.*", rf"\1 = {value}", text)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "xor.cfg")).write_text(text, encoding="utf-8")
        xor_in_rolecall(file, 0)  # compiles
        for name, run in ("neat-python", xor_in_neat_python), ("Rolecall's NEAT", xor_in_rolecall):
            seconds, ends = timed(lambda run=run: np.array([run(file, seed) for seed in SEEDS]))
            solved = f"{(ends < GENERATIONS).sum()} of {len(ends)} runs within {GENERATIONS} generations"
            yield (
                f"XOR by one config file, in {name}",
                f"{solved}, median {np.median(ends):.0f}; {seconds:.1f} s in all",
                "",
            )


def neat_python_loop():
    """Rows of work, what was measured, and the target."""
    config = neat.Config(*CLASSES, CONFIG)
    population = neat.Population(config)

    def by_chance(genomes, _):
        for _, genome in genomes:
            genome.fitness = random.random()

    breeding = timed(lambda: population.run(by_chance, 30))[0] / 30
    pairs, genomes = list(population.population.items()), list(population.population.values())
    scorer = rc.NeatPythonScorer(
        patrol(ROBOTS, "rays", STEPS).replace(fitness="bf"), trials=TRIALS, workers=1
    )
    ours = min(timed(lambda: scorer(pairs, config))[0] for _ in range(4))
    packing = min(timed(lambda: pack_genomes(genomes, config))[0] for _ in range(4))
    theirs, thinking = numpy_seconds(genomes, config)
    yield (
        "Scoring by neat-python's networks and NumPy",
        f"{theirs:.0f} s, {thinking:.0%} of it in the networks",
        "",
    )
    text = f"{ours:.3f} s, **{theirs / ours:,.0f}x** as fast; {packing / ours:.1%} of it converts genomes"
    yield "Scoring by `NeatPythonScorer`", text, ""
    gain = (theirs + breeding) / (ours + breeding)
    yield (
        f"A whole generation, with {1e3 * breeding:.0f} ms of neat-python's breeding",
        f"**{gain:,.0f}x** as fast",
        "",
    )
    yield from xor()


if __name__ == "__main__":
    for cells in neat_python_loop():
        print(*cells, sep="  |  ", flush=True)
