import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from search.naive import Genome, Link, Node, as_arrays, drift, read_genomes, restless, run

from rolecall.engine.packed import Activation, Networks
from rolecall.network import Brain
from rolecall.search import Neat, NeatSettings
from rolecall.search.neat.packing import pack
from rolecall.search.neat.rules import as_rules
from rolecall.search.neat.settings import PRESETS


def pack_one(genome: Genome, inputs: int, signed: list[bool]) -> Networks:
    return pack(as_arrays(genome), inputs, np.array(signed), as_rules(NeatSettings()))


@pytest.mark.parametrize("preset", PRESETS)
def test_packed_networks_agree_with_the_naive_evaluator(preset):
    # Small weights keep steep nodes off their plateaus, where a wrong sum would not show.
    gentle = {} if preset == "neat4j" else {"value_limit": 0.4, "weight_power": 0.1, "new_weight": 0.3}
    signed = [preset == "neat-python-2015"] * 2
    neat = Neat(3, 2, population=1000, settings=restless(preset, **gentle), signed_outputs=signed)
    genomes, networks = read_genomes(drift(neat, 30)), neat.ask()
    assert len(networks.label) > 8 * networks.size
    assert networks.delayed.any() == (preset == "neat4j")

    steps = np.random.default_rng(0).random((4, 1000, 3)).astype(np.float32)
    brain = Brain(networks)
    actual = np.stack([brain(readings) for readings in steps], axis=1)
    expected = [run(genome, preset, 2, steps[:, k].tolist()) for k, genome in enumerate(genomes)]
    np.testing.assert_allclose(actual, expected, atol=2e-4)


@pytest.mark.parametrize("preset", PRESETS)
def test_neat_starts_from_any_network_of_its_own_with_that_network_and_its_mutants(preset):
    options = {"population": 20, "settings": restless(preset, weight_power=0.1, new_weight=0.3)}
    saved = drift(Neat(3, 2, **options), 12).ask()
    steps = np.random.default_rng(0).random((4, 1, 3))
    for which in range(0, 20, 4):
        neat = Neat(3, 2, start=saved.take([which]), **options)
        before, after = Brain(saved.take([which])), Brain(neat.ask())
        errors = np.max([abs(after(x.repeat(20, axis=0)) - before(x)).max(axis=1) for x in steps], axis=0)
        assert errors.min() < 1e-4 < errors.max()
        neat.restore(drift(neat, 3).state())  # which checks that the genomes are sound


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(
    preset=st.sampled_from(list(PRESETS)),
    inputs=st.integers(0, 4),
    outputs=st.integers(1, 3),
    population=st.integers(1, 12),
    recurrent=st.booleans(),
    keep_split_links=st.booleans(),
    stay_disabled=st.sampled_from([0.0, 0.75, 1.0]),
    start_hidden=st.integers(0, 2),
    start_share=st.sampled_from([1.0, 0.5, 0.0]),
    start_loops=st.booleans(),
    start_one_input=st.booleans(),
    delete_node=st.sampled_from([0.0, 0.3]),
    delete_link=st.sampled_from([0.0, 0.6]),
    seed=st.integers(0, 2**70),
)
def test_networks_keep_the_packed_invariants(preset, inputs, outputs, population, seed, **changes):
    neat = Neat(inputs, outputs, population=population, settings=restless(preset, **changes), seed=seed)
    batch = drift(neat, 25).ask()
    neat.restore(neat.state())  # which checks the genomes' own invariants
    assert batch.size == population
    assert np.isfinite(np.concatenate([batch.bias, batch.response, batch.weight])).all()
    assert changes["recurrent"] or not batch.delayed.any()
    for index in range(population):
        network = batch.take([index])
        labels = network.label.tolist()
        assert len(set(labels)) == len(labels)
        assert set(range(outputs)) <= set(labels)
        for node in range(len(labels)):
            links = slice(*network.link_start[node : node + 2])
            source, delayed = network.source[links], network.delayed[links]
            assert (np.diff(source) > 0).all()
            assert all(0 <= position < inputs + node for position in source[~delayed])
            assert all(inputs <= position < inputs + len(labels) for position in source[delayed])


def test_only_what_reaches_an_output_is_packed():
    links = {
        (0, 1): Link(1.0, enabled=False),
        (0, 5): Link(1.0),
        (5, 1): Link(1.0, enabled=False),  # 5 is cut off
        (1, 6): Link(1.0),
        (6, 6): Link(1.0, delayed=True),  # 6 feeds only itself
        (1, 7): Link(2.0),
        (7, 1): Link(3.0, delayed=True),  # 7 matters a step later
    }
    network = pack_one(Genome(dict.fromkeys([1, 5, 6, 7], Node()), links), 1, [False])
    assert network.label.tolist() == [0, 6]
    assert network.weight.tolist() == [3, 2]
    assert network.source.tolist() == [2, 1]


def test_nodes_come_by_distance_from_the_outputs_then_by_id():
    links = dict.fromkeys([(0, 1), (0, 9), (9, 4), (4, 2), (0, 3), (3, 2)], Link(1.0))
    network = pack_one(Genome(dict.fromkeys([1, 2, 3, 4, 9], Node()), links), 1, [True, False])
    assert network.label.tolist() == [8, 2, 3, 0, 1]
    assert network.activation.tolist() == [Activation.TANH] * 4 + [Activation.LOGISTIC]


@pytest.mark.parametrize("links", [{}, {(1, 1): Link(30.0, delayed=True)}], ids=["no links", "runaway loop"])
def test_outputs_stay_in_range(links):
    genome = Genome({1: Node(bias=0.25, slope=-8.0)}, links)
    brain = Brain(pack_one(genome, 1, [False]))
    actual = [brain([[1.0]])[0] for _ in range(50)]
    np.testing.assert_allclose(actual, run(genome, "neat4j", 1, [[1.0]] * 50), atol=1e-6)
