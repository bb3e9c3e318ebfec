import numpy as np
import pytest
from search.naive import Genome, Link, Node, as_arrays, drift, read_genomes, restless

from rolecall.search import Neat, NeatSettings
from rolecall.search.neat.chance import new_stream, uniforms
from rolecall.search.neat.crossover import cross
from rolecall.search.neat.genome import NODE
from rolecall.search.neat.innovation import Innovations
from rolecall.search.neat.mutation import mutate
from rolecall.search.neat.rules import as_rules

MANY = 4000
ONE_LINK = Genome({1: Node()}, {(0, 1): Link(0.5)})
STILL = {"mutate_values": 0, "add_node": 0, "add_link": 0}


def mutants(genome, count=MANY, **changes):
    rules = as_rules(NeatSettings(**changes))
    return mutate(
        as_arrays(*[genome] * count), np.zeros(count, bool), 1, 1, Innovations(2), rules, new_stream(0)
    )


def offspring(fitter, other, **changes):
    parents = np.zeros(MANY, np.int64), np.ones(MANY, np.int64)
    children = cross(as_arrays(fitter, other), *parents, as_rules(NeatSettings(**changes)), new_stream(0))
    return children.genes.reshape(MANY, -1)


def test_the_stream_is_splitmix64():
    first_word_of_seed_0 = 0xE220A8397B1DCDAF
    assert uniforms(np.zeros(1, np.uint64), 1, 1).item() == (first_word_of_seed_0 >> 11) / 2**53


def test_the_first_generation_is_fully_connected_with_neat4j_ranges():
    genomes = read_genomes(Neat(2, 2, population=1000))
    assert {tuple(genome.links) for genome in genomes} == {((0, 2), (1, 2), (0, 3), (1, 3))}
    weights = [genome.links[1, 3].weight for genome in genomes]
    biases, slopes, _ = np.transpose([genome.nodes[2] for genome in genomes])
    quartiles = np.quantile([weights, biases, slopes], [0, 0.5, 1], axis=1).T
    np.testing.assert_allclose(quartiles, [[-1, 0, 1], [0, 0.5, 1], [-1, 0, 1]], atol=0.1)


def test_values_mutate_at_neat4j_rates_and_powers():
    node, link = mutants(ONE_LINK, add_node=0, add_link=0).genes.reshape(MANY, 2).T
    for change, rate, power in (
        (link["value"] - 0.5, 0.25, 0.5),
        (node["slope"], 0.25, 0.5),
        (node["value"], 0.3, 0.1),
    ):
        assert np.mean(change != 0) == pytest.approx(rate, abs=0.025)
        assert [change.min(), change.max()] == pytest.approx([-power, power], rel=0.02)


def test_gaussian_power_is_a_standard_deviation():
    link = mutants(ONE_LINK, add_node=0, add_link=0, gaussian=True, weight_rate=1).genes[1::2]
    assert [link["value"].mean(), link["value"].std()] == pytest.approx([0.5, 0.5], abs=0.03)


def test_structure_mutates_at_its_rates():
    assert np.mean(mutants(ONE_LINK, add_link=0).lengths > 2) == pytest.approx(0.03, abs=0.01)
    # Each of five tries finds the one free pair, the self link, half of the time.
    assert np.mean(mutants(ONE_LINK, add_node=0).lengths > 2) == pytest.approx(0.05 * 31 / 32, abs=0.012)


@pytest.mark.parametrize("keep", [False, True])
def test_a_new_node_has_weight_one_in_and_the_old_weight_out(keep):
    child = mutants(ONE_LINK, 1, **STILL | {"add_node": 1, "new_bias": 0, "keep_split_links": keep})
    links = {(0, 2): Link(1.0), (2, 1): Link(0.5)} | ({(0, 1): Link(0.5, enabled=False)} if keep else {})
    assert child.genes.tolist() == as_arrays(Genome({1: Node(), 2: Node()}, links)).genes.tolist()


def test_splitting_a_delayed_link_keeps_one_step_of_delay():
    loop = Genome({1: Node()}, {(1, 1): Link(0.5, delayed=True)})
    genes = mutants(loop, 1, **STILL | {"add_node": 1}).genes
    assert genes[genes["source"] != NODE][["source", "target", "delayed"]].tolist() == [
        (2, 1, True),
        (1, 2, False),
    ]


@pytest.mark.parametrize("recurrent", [True, False])
def test_a_new_link_is_delayed_just_when_it_closes_a_loop(recurrent):
    chain = {(0, 3): Link(), (3, 2): Link(enabled=False), (2, 1): Link()}
    genome = Genome(dict.fromkeys([1, 2, 3], Node()), chain)
    genes = mutants(genome, 500, **STILL | {"add_link": 1, "recurrent": recurrent}).genes
    added = set(genes[genes["value"] != 0][["source", "target", "delayed"]].tolist())
    forward = {(0, 1, False), (0, 2, False), (3, 1, False)}
    back = {(source, target, True) for source in (1, 2, 3) for target in range(source, 4)}
    assert added == (forward | back if recurrent else forward)


def test_the_same_split_makes_the_same_node_unless_the_genome_has_it():
    table, plain = Innovations(2), as_arrays(ONE_LINK).genes
    split_before = as_arrays(Genome({1: Node(), 2: Node()}, ONE_LINK.links)).genes
    nodes = [table.node_for(genome, 1) for genome in (plain, plain, split_before, split_before, plain)]
    assert nodes == [2, 2, 3, 3, 2]


def test_new_nodes_never_collide_with_high_ids():
    high = 10**9
    neat = drift(Neat(2, 1, population=200, settings=restless(add_node=1)), 3)
    state = neat.state()
    for name in state:
        if name.endswith(("_source", "_target")) or name in ("splits", "next_node"):
            state[name] = np.where(state[name] >= 3, state[name] + high, state[name])
    neat.restore(state)
    before = max(len(genome.nodes) for genome in read_genomes(neat))
    drift(neat, 55)  # over 10,000 new nodes
    neat.restore(neat.state())  # refuses a node that is in a genome or in the table twice
    assert min(neat.state()["splits"][:, 2]) >= high
    assert max(len(genome.nodes) for genome in read_genomes(neat)) > before + 40


def test_a_child_has_the_fitter_structure_and_matching_values_from_either():
    fitter = Genome(
        {1: Node(1, 1), 2: Node(1)}, {(0, 1): Link(1), (1, 2): Link(1), (2, 1): Link(1, delayed=True)}
    )
    other = Genome({1: Node(2, 2), 3: Node(2)}, {(0, 1): Link(2), (0, 3): Link(2), (3, 1): Link(2)})
    children = offspring(fitter, other)
    structure = ["source", "target", "delayed"]
    assert (children[structure] == as_arrays(fitter).genes[structure]).all()
    assert set(children["value"].ravel()) == {1, 2}
    assert children["value"].mean(axis=0) == pytest.approx([1.5, 1.5, 1, 1, 1], abs=0.03)
    assert (children["slope"][:, 0] == children["value"][:, 0]).all()
    assert (offspring(fitter, other, blend=1)["value"] == [1.5, 1.5, 1, 1, 1]).all()


def test_a_link_disabled_in_either_parent_mostly_stays_so():
    disabled = Genome({1: Node()}, {(0, 1): Link(enabled=False)})
    for parents in (ONE_LINK, disabled), (disabled, ONE_LINK):
        assert offspring(*parents)["enabled"].mean(axis=0) == pytest.approx([1, 0.25], abs=0.025)


def test_a_lost_node_takes_its_links_and_outputs_are_never_lost():
    links = {(0, 2): Link(), (2, 3): Link(), (3, 1): Link(), (3, 3): Link(delayed=True), (0, 1): Link()}
    children = mutants(Genome(dict.fromkeys([1, 2, 3], Node()), links), 200, **STILL, delete_node=1)
    left = {tuple(children.genome(k)[["source", "target"]].tolist()) for k in range(200)}
    assert left == {((NODE, 1), (0, 1), (NODE, 2), (0, 2)), ((NODE, 1), (0, 1), (3, 1), (NODE, 3), (3, 3))}
    assert (mutants(ONE_LINK, 5, **STILL, delete_node=1).lengths == 2).all()
    assert (mutants(ONE_LINK, 5, **STILL, delete_link=1).genes["source"] == NODE).all()


def test_a_hidden_node_takes_its_activation_from_either_parent():
    one, two = (Genome({1: Node(), 2: Node(activation=kind)}, {}) for kind in (4, 6))
    assert offspring(one, two)["activation"].mean(axis=0) == pytest.approx([0, 5], abs=0.06)
