"""Networks that share a vector each compute what the oracle's network does, and the bits they give alone."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle.network import ACTIVATIONS
from staging import assert_close
from topologies import BOUNDED, EVERY_ACTIVATION, Node, naive, pack, tangle

from rolecall.errors import RolecallError
from rolecall.network import Brain

INPUTS, STEPS = 2, 4
# Their slopes are near 1 at most, so loops of them can be compared with the oracle's doubles.
GENTLE = (*BOUNDED, "identity", "relu", "elu", "lelu", "softplus", "clamped", "abs", "hat")
quickly = settings(max_examples=100, derandomize=True, deadline=None, database=None)


@st.composite
def network(draw, outputs):
    """Hypothesis chooses the order, labels and activations, which decide how networks line up."""
    hidden = draw(st.lists(st.integers(outputs, outputs + 6), unique=True, max_size=6))
    labels = draw(st.permutations([*range(outputs), *hidden]))
    rng, nodes = np.random.default_rng(draw(st.integers(0, 999))), []
    for place, label in enumerate(labels):
        sources = [(k, False) for k in range(INPUTS + place)]
        sources += [(INPUTS + k, True) for k in range(len(labels))]
        # Eighths are exact in float32, and small enough that loops do not blow rounding errors up.
        links = [(k, rng.choice([-5, -3, 2, 4]) / 8, late) for k, late in sources if rng.random() < 0.4]
        activation = draw(st.sampled_from(GENTLE))
        nodes.append(Node(label, activation, *rng.integers(-8, 9, 2) / 8, tuple(links)))
    return nodes


@st.composite
def batches(draw):
    outputs = draw(st.integers(1, 3))
    kinds = draw(st.lists(network(outputs), min_size=2, max_size=6))
    return draw(st.lists(st.sampled_from(kinds), max_size=14)) + kinds, outputs


def think(networks, outputs, inputs):
    """(steps, networks, inputs) to (steps, networks, outputs)"""
    brain = Brain(pack(networks, inputs.shape[-1], outputs))
    return np.array([brain(step) for step in inputs])


def check(networks, outputs, inputs):
    together = think(networks, outputs, inputs)
    for k, nodes in enumerate(networks):
        oracle = naive(nodes, inputs.shape[-1], outputs)
        for found, step in zip(together[:, k], inputs[:, k].tolist(), strict=True):
            expected = oracle.step(step)
            assert_close(found, expected, 1e-5 * max(1, *map(abs, oracle.values)))
        assert think([nodes], outputs, inputs[:, [k]]).tobytes() == together[:, [k]].tobytes()


def some_inputs(networks, count=INPUTS):
    return np.random.default_rng(0).uniform(-1, 1, (STEPS, len(networks), count)).astype(np.float32)


@quickly
@given(batches())
def test_small_networks_in_any_order(batch):
    networks, outputs = batch
    check(networks, outputs, some_inputs(networks))


@pytest.mark.parametrize("seed", range(4))
def test_networks_of_up_to_100_hidden_nodes(seed):
    rng = np.random.default_rng(seed)
    sizes = [100, 0, *rng.integers(0, 101, 33)]
    networks = [tangle(rng, 18, 3, hidden, gain=0.6, activations=GENTLE) for hidden in sizes]
    check(networks, 3, some_inputs(networks, 18))


def test_every_activation_keeps_its_bits_among_other_networks():
    rng = np.random.default_rng(0)
    networks = [tangle(rng, INPUTS, 3, hidden, gain=3) for hidden in rng.integers(0, 30, 48)]
    inputs = some_inputs(networks)
    alone = [think([nodes], 3, inputs[:, [k]]) for k, nodes in enumerate(networks)]
    assert think(networks, 3, inputs).tobytes() == np.concatenate(alone, axis=1).tobytes()


@pytest.mark.parametrize("activation", EVERY_ACTIVATION)
def test_each_activation_follows_its_formula(activation):
    inputs = np.concatenate(
        [np.arange(-1600, 1601) / 128, [-1e6, -70, -1e-9, 1e-9, 70, 1e6]], dtype=np.float32
    )
    found = Brain(pack([[Node(0, activation, links=((0, 1.0, False),))]], 1, 1))(inputs.reshape(1, -1, 1))
    expected = [ACTIVATIONS[activation](z) for z in inputs.tolist()]
    np.testing.assert_allclose(found.ravel(), expected, rtol=2e-6, atol=2e-6)


@pytest.mark.parametrize("activation", EVERY_ACTIVATION)
def test_an_infinite_or_undefined_sum_gives_a_finite_value(activation):
    nodes = [Node(0, activation, response=1e30, links=((0, 1e30, False), (1, 1e30, False)))]
    assert np.isfinite(Brain(pack([nodes], 2, 1))([[[1e9, 0], [-1e9, 0], [1e9, -1e9]]])).all()


def test_sixteen_full_networks_with_nothing_in_common():
    """Every possible link, and orders that conflict: the union is as large as it gets."""
    rng, networks = np.random.default_rng(0), []
    for k in range(16):
        nodes = []
        for place, label in enumerate(rng.permutation(6).tolist()):
            sources = [(j, False) for j in range(INPUTS + place)] + [(INPUTS + j, True) for j in range(6)]
            links = tuple((source, rng.integers(-4, 5) / 16, late) for source, late in sources)
            nodes.append(Node(label, EVERY_ACTIVATION[(k >> place % 3) % 4], 0.25, 1.0, links))
        networks.append(nodes)
    check(networks, 6, some_inputs(networks))


@pytest.mark.parametrize("activation", EVERY_ACTIVATION)
def test_outputs_stay_finite_with_no_links_and_with_a_runaway_loop(activation):
    lonely = [Node(0, activation, 0.5)]
    runaways = [[Node(0, activation, 0.5, 1.0, ((1, weight, True),))] for weight in (30.0, -30.0)]
    outputs = think([lonely, *runaways], 1, np.zeros((100, 3, 1), np.float32))
    assert np.isfinite(outputs).all()
    assert_close(outputs[:, 0], naive(lonely, 1, 1).step([0]) * np.ones((100, 1)))


@pytest.mark.parametrize("activation", BOUNDED)
def test_squashed_outputs_keep_to_their_range(activation):
    inputs = np.linspace(-20, 20, 20_001, dtype=np.float32).reshape(1, -1, 1)
    outputs = Brain(pack([[Node(0, activation, links=((0, 1.0, False),))]], 1, 1))(inputs)
    assert outputs.min() >= (-1 if activation == "tanh" else 0)
    assert outputs.max() <= 1


def test_a_brain_keeps_a_memory_for_each_position_until_reset():
    brain = Brain(pack([[Node(0, "identity", links=((0, 1.0, False), (1, 1.0, True)))]], 1, 1))
    inputs = [[[1.0], [10.0]]]
    assert [brain(inputs).ravel().tolist() for _ in range(3)] == [[1, 10], [2, 20], [3, 30]]
    with pytest.raises(RolecallError, match="reset"):
        brain([[1.0]])
    brain.reset()
    assert brain([[1.0]]).tolist() == [[1]]
