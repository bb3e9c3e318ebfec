"""A config file's keys mean here what they mean in neat-python, or are listed, or are refused."""

import configparser
import os
import tomllib
from pathlib import Path

import numpy as np
import pytest
from exchange.neat_peer import EVERY_FUNCTION, EXAMPLE, config_file, mutants, neat, network_of, population_of
from running import history, rolecall
from search.naive import Genome, Link, Node, as_arrays, read_genomes

import rolecall as rc
from rolecall.engine.neat_python_names import FUNCTIONS
from rolecall.exchange.neat_python import read_config
from rolecall.network import Brain
from rolecall.search.neat.chance import new_stream
from rolecall.search.neat.innovation import Innovations
from rolecall.search.neat.mutation import mutate
from rolecall.search.neat.packing import pack
from rolecall.search.neat.rules import as_rules
from rolecall.search.neat.species import NO_SPECIES, speciate

INPUTS, OUTPUTS = 4, 2
SMALL = {"num_inputs": INPUTS, "num_outputs": OUTPUTS}
MIXED = {"activation_default": "random", "activation_options": "sigmoid tanh relu hat"}
ALWAYS_LISTED = {"num_inputs", "num_outputs", "reset_on_extinction", "fitness_criterion", "fitness_threshold"}
QUICK = "--set", "task.steps=30", "--set", "search.trials=2", "--workers", 1, "--generations", 2


def settings_of(file):
    return read_config(file).changes["search.neat"]


def ours(genome):
    """One of neat-python's genomes as one of ours."""

    def number(key):
        return -1 - key if key < 0 else INPUTS + key

    nodes = {
        number(key): Node(x.bias, 0, FUNCTIONS[x.activation][0] * (key >= OUTPUTS))
        for key, x in genome.nodes.items()
    }
    links = {tuple(map(number, key)): Link(x.weight, x.enabled) for key, x in genome.connections.items()}
    return Genome(nodes, links)


def with_sigmoid_outputs(genomes):
    for genome in genomes:
        for key in range(OUTPUTS):
            genome.nodes[key].activation = "sigmoid"
    return genomes


@pytest.mark.parametrize("hidden", [0, 2])
@pytest.mark.parametrize("feed_forward", [True, False])
@pytest.mark.parametrize(
    "wiring",
    ["unconnected", "fs_neat_hidden", "full", "full_direct", "partial_nodirect .5", "partial_direct 0.3"],
)
def test_first_genomes_are_wired_as_in_neat_python(wiring, feed_forward, hidden, tmp_path):
    file = config_file(
        tmp_path, **SMALL, initial_connection=wiring, feed_forward=feed_forward, num_hidden=hidden
    )

    def wirings(genomes):
        """The counts of links, and the links that occur. neat-python numbers each genome's nodes anew."""
        ranks = [{node: INPUTS + k for k, node in enumerate(sorted(x.nodes))} for x in genomes]
        pairs = zip(genomes, ranks, strict=True)
        links = {(rank.get(a, a), rank[b]) for x, rank in pairs for a, b in x.links}
        return {(len(x.nodes), len(x.links)) for x in genomes}, links

    expected = wirings([ours(genome) for genome in mutants(file, 0)[0]])
    assert wirings(read_genomes(rc.Neat(INPUTS, OUTPUTS, settings=settings_of(file)))) == expected


def test_genomes_compute_and_differ_as_in_neat_python(tmp_path):
    file = config_file(tmp_path, **SMALL, **MIXED, pop_size=30, node_add_prob=0.3, enabled_mutate_rate=0.1)
    (genomes, config), rules = mutants(file, 15), as_rules(settings_of(file))
    readings = np.random.default_rng(0).random((30, INPUTS))
    networks = pack(
        as_arrays(*map(ours, with_sigmoid_outputs(genomes))), INPUTS, np.zeros(OUTPUTS, bool), rules
    )
    expected = [network_of(genome, config).activate(x) for genome, x in zip(genomes, readings, strict=True)]
    np.testing.assert_allclose(Brain(networks)(readings), expected, atol=1e-5)
    for one, two in zip(genomes[::2], genomes[1::2], strict=True):
        distance, pair = one.distance(two, config.genome_config), as_arrays(ours(one), ours(two))
        found = [speciate(pair, NO_SPECIES, distance + x, INPUTS, rules)[1] for x in (-1e-5, 1e-5)]
        assert [len(species.members) for species in found] == [2, 1]


@pytest.mark.parametrize("single", [False, True])
def test_mutation_has_neat_pythons_rates(single, tmp_path):
    rates = {"node_add_prob": 0.3, "node_delete_prob": 0.4, "conn_add_prob": 0.5, "conn_delete_prob": 0.6}
    rates |= {
        "weight_replace_rate": 0.3,
        "bias_replace_rate": 0.2,
        "bias_init_mean": 2,
        "enabled_mutate_rate": 0.2,
    }
    rates |= {"activation_options": "sigmoid relu", "activation_mutate_rate": 0.5, "num_hidden": 2}
    file = config_file(tmp_path, **SMALL, **rates, pop_size=2, single_structural_mutation=single)
    (parent, _), config = mutants(file, 0)
    count, before, children = 3000, ours(parent), []
    for key in range(count):
        children.append(neat.DefaultGenome(key))
        children[-1].nodes = {k: x.copy() for k, x in parent.nodes.items()}
        children[-1].connections = {k: x.copy() for k, x in parent.connections.items()}
        children[-1].mutate(config.genome_config)
    spared, rules = np.zeros(count, bool), as_rules(settings_of(file))
    found = mutate(
        as_arrays(*[before] * count), spared, INPUTS, OUTPUTS, Innovations(99), rules, new_stream(0)
    )
    old = {(x["source"], x["target"]): x for x in as_arrays(before).genes}

    def statistics(genomes):
        genes, rows = genomes.genes, [np.mean(genomes.lengths == len(old)), genomes.lengths.mean()]
        for source, target in (-1, INPUTS + OUTPUTS), (0, INPUTS):  # a hidden node, and a link
            same, was = genes[(genes["source"] == source) & (genes["target"] == target)], old[source, target]
            change = same["value"] - was["value"]
            rows += [len(same) / count, np.mean(change == 0), change.mean(), change.std()]
            rows += [same["enabled"].mean(), np.mean(same["activation"] == was["activation"])]
        return rows

    assert statistics(found) == pytest.approx(statistics(as_arrays(*map(ours, children))), rel=0.02, abs=0.04)


def test_a_generation_falls_into_the_same_species_as_in_neat_python(tmp_path):
    file = config_file(tmp_path, **SMALL, node_add_prob=0.3, compatibility_threshold=0.7)
    population, rules = population_of(file), as_rules(settings_of(file))
    before, genomes = list(population.population.values()), mutants(file, 3)[0]
    _, species = speciate(as_arrays(*map(ours, before)), NO_SPECIES, 0.7, INPUTS, rules)
    for genome in genomes:
        genome.key += 1000
    population.species.speciate(population.config, {genome.key: genome for genome in genomes}, 1)
    expected = population.species.species.values()
    _, species = speciate(as_arrays(*map(ours, genomes)), species, 0.7, INPUTS, rules)
    assert 3 < len(expected) < 90  # of 100 genomes, so that some have a choice of species
    assert species.members.tolist() == [len(x.members) for x in expected]
    assert (
        species.representatives.genes.tolist()
        == as_arrays(*(ours(x.representative) for x in expected)).genes.tolist()
    )


def test_elites_are_copied_and_hidden_nodes_take_every_option(tmp_path):
    options = {"activation_default": "random", "activation_options": EVERY_FUNCTION, "num_hidden": 3}
    file = config_file(tmp_path, **options, elitism=4, compatibility_threshold=99, weight_mutate_rate=1)
    search = rc.Neat(INPUTS, OUTPUTS, settings=settings_of(file))
    assert len(set(search.ask().activation.tolist())) == 18
    before = read_genomes(search)
    search.tell(np.arange(100))
    assert [genome for genome in read_genomes(search) if genome in before] == before[:-5:-1]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"feed_forward": False, "response_mutate_rate": 0.1, "response_mutate_power": 0.1, **MIXED},
    ],
)
def test_every_key_changes_the_settings_or_is_listed(changes, tmp_path):
    population_of(config_file(tmp_path, **changes)).config.save(saved := tmp_path / "saved.cfg")
    (parser := configparser.ConfigParser()).read(saved)
    before, notes = read_config(saved)
    for section in parser.sections():
        for key, value in parser[section].items():
            if key in {note.key for note in notes} or not value.lstrip("-").replace(".", "").isdigit():
                continue
            # Without the other, a rate or a power does nothing in neat-python either.
            if key.startswith(("response_m", "response_replace", "aggregation_m")):
                continue
            parser[section][key] = str(float(value) + 0.125 if "." in value else int(value) + 1)
            with (tmp_path / "changed.cfg").open("w") as file:
                parser.write(file)
            parser[section][key] = value
            assert read_config(tmp_path / "changed.cfg") != (before, notes), key


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "\ufeff" + text.replace("\n", "  \r\n"),
        lambda text: text.replace("# ", "; größe 100% ").replace(" 0.5", " .5"),
        lambda text: text.replace("0.5\n", "0.5  # half\n").replace("True\n", "true; yes\n"),
        lambda text: text.replace("\nnum_", "\n\tnum_").replace(" = ", ": "),
        lambda text: text.replace("no_fitness_termination = True", "").replace("DefaultGenome", "MyGenome"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_settings(edit, tmp_path):
    clean = EXAMPLE / "patrol.cfg"
    (tmp_path / "config").write_bytes(edit(clean.read_text()).encode())
    assert read_config(tmp_path / "config").changes == read_config(clean).changes


@pytest.mark.parametrize(
    ("changes", "treatment"),
    [
        ({"bias_min_value": -5}, "approximated"),
        ({"weight_init_type": "uniform"}, "approximated"),
        ({"elitism": 0}, "approximated"),
        ({"species_fitness_func": "median"}, "approximated"),
        ({"weight_init_mean": 1}, "ignored"),
        ({"response_init_stdev": 1}, "ignored"),
        ({"structural_mutation_surer": "True"}, "ignored"),
        ({"conn_ad_prob": 1}, "ignored"),
    ],
)
def test_a_key_that_is_not_followed_is_listed(changes, treatment, tmp_path):
    assert {x.key for x in read_config(config_file(tmp_path)).notes} == {
        *ALWAYS_LISTED,
        "no_fitness_termination",
    }
    assert (*changes, treatment) in [note[:2] for note in read_config(config_file(tmp_path, **changes)).notes]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"aggregation_default": "product"}, "aggregation_default = product"),
        ({"aggregation_options": "sum max", "aggregation_mutate_rate": 0.1}, "aggregation_options.* the max"),
        ({"activation_default": "my_sinc"}, "my_sinc is not built"),
        ({"activation_default": "random", "activation_options": ""}, "activation_options has no value"),
        ({"time_constant_mutate_rate": 0.5}, "time_constant_mutate_rate.*CTRNN"),
        ({"a_init_mean": 0.02}, "spiking"),
        ({"enabled_default": "False"}, "enabled_default"),
        ({"initial_connection": "partial"}, "initial_connection.*share"),
        ({"initial_connection": "ful"}, "Did you mean 'full'"),
        ({"conn_add_prob": "0,5"}, "conn_add_prob = 0,5.*number"),
        ({"conn_add_prob": 5}, "conn_add_prob = 5.*0 to 1"),
        ({"conn_add_prob": None}, "conn_add_prob is missing"),
        ({"pop_size": 10**9}, "pop_size.*100,000"),
        ({"feed_forward": "maybe"}, "feed_forward = maybe"),
        ({"num_hidden": "1\nnum_hidden = 2"}, "line 15.*num_hidden.*already"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(changes, message, tmp_path):
    with pytest.raises(rc.RolecallError, match=rf"neat\.cfg: .*{message}"):
        read_config(config_file(tmp_path, **changes))


def test_the_command_evolves_by_the_file_and_resumes(tmp_path):
    file = config_file(tmp_path, pop_size=12, seed=7, **MIXED, num_hidden=1)
    task, out = EXAMPLE.parent / "aggregation.py", tmp_path / "run"
    words = "evolve", task, "--neat-config", file, "--out", out, "--set", "search.neat.add_node=0.5", *QUICK
    assert "ignored num_inputs, num_outputs" in rolecall(*words).stderr
    assert rolecall(*words, "--generations", 3).exit_code == 0
    stored = tomllib.loads((out / "experiment.toml").read_text())
    assert [row["population"] for row in history(out)] == ["12"] * 3
    assert (stored["seed"], stored["search"]["method"]) == (7, "neat")
    assert rc.NeatSettings(**stored["search"]["neat"]) == settings_of(file).replace(add_node=0.5)


def test_public_files_run_but_for_the_ctrnns():
    if not (folder := os.environ.get("ROLECALL_REFERENCE")):
        pytest.skip("set ROLECALL_REFERENCE to the folder that holds neat-python-configs")
    files = sorted(Path(folder, "neat-python-configs").glob("*.cfg"))
    assert files
    for file in files:
        if "ctrnn" in file.name:
            with pytest.raises(rc.RolecallError, match="CTRNN"):
                read_config(file)
            continue
        changes, notes = read_config(file)
        assert not [note for note in notes if "no such key" in note.reason]
        short = changes | {"task.steps": 20, "search.trials": 1}
        run = rc.evolve("patrol-bf-4", generations=10, settings=short, workers=1, progress=False)
        assert set(run.history.population) == {changes["search.population"]}
