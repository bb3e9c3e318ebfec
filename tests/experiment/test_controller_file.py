import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rolecall as rc


def stored():
    """Two inputs, a hidden node that remembers itself, and one output."""
    hidden = [{"source": 2, "weight": 0.3, "delayed": True}, {"source": 0, "weight": 0.5}]
    output = [{"source": 1, "weight": -0.3}, {"source": 2, "weight": 0.4}]
    nodes = [
        {"label": 7, "activation": "tanh", "bias": -0.2, "links": hidden},
        {"label": 0, "activation": "logistic", "bias": 0.1, "response": 2, "links": output},
    ]
    network = {"inputs": ["a", "b"], "outputs": ["out"], "nodes": nodes}
    return {"format": 1, "task": {"kind": "patrol"}, "own_parts": {}, "task_changes": {}, "network": network}


def test_a_brain_follows_the_files_formula_and_each_position_remembers_its_own():
    brain, hidden = rc.Controller.from_json(json.dumps(stored())).brain(), [0.0, 0.0]
    for _ in range(3):
        hidden = [math.tanh(-0.2 + 0.5 * a + 0.3 * h) for a, h in zip((1, 0), hidden, strict=True)]
        expected = [[1 / (1 + math.exp(-(0.1 + 2 * (0.4 * h - 0.15))))] for h in hidden]
        assert brain([[1, 0.5], [0, 0.5]]) == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize(
    ("inputs", "cause"), [([1, 2, 3], "2 inputs"), (1.0, "2 inputs"), ([1, math.nan], "finite")]
)
def test_a_brain_refuses_inputs_that_it_cannot_use(inputs, cause):
    with pytest.raises(rc.RolecallError, match=cause):
        rc.Controller.from_json(json.dumps(stored())).brain()(inputs)


def edited(path, value):
    whole = node = stored()
    for key in path[:-1]:
        node = node[key]
    node[path[-1]] = value
    return json.dumps(whole)


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (("format",), 2, "newer Rolecall"),
        (("network", "nodes", 0, "links", 0, "delayed"), False, "cycle"),
        (("network", "nodes", 0, "links", 1, "delayed"), True, "delayed link from an input"),
        (("network", "nodes", 0, "links", 0, "source"), 4, "does not exist"),
        (("network", "nodes", 0, "links", 0, "source"), -1, "source"),
        (("network", "nodes", 1, "links", 0, "source"), 2, "same link twice"),
        (("network", "nodes", 0, "links", 0, "weight"), math.nan, "weight"),
        (("network", "nodes", 1, "label"), 7, "same label"),
        (("network", "nodes", 1, "label"), 8, "output 'out'"),
        (("network", "nodes", 1, "activation"), "swish", "activation"),
    ],
)
def test_an_unsound_network_is_refused(path, value, cause, tmp_path):
    (tmp_path / "c.json").write_text(edited(path, value))
    with pytest.raises(rc.RolecallError, match=f"c.json: .*{cause}"):
        rc.load(tmp_path / "c.json")


def paths(node, path=()):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    return [found for key in keys for found in [(*path, key), *paths(node[key], (*path, key))]]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 5) | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.sampled_from(paths(stored())), JSON)
def test_any_edit_is_refused_or_leaves_a_network_that_runs(path, value):
    try:
        controller = rc.Controller.from_json(edited(path, value))
    except rc.RolecallError:
        return
    assert np.isfinite(controller.brain()(np.ones(len(controller.inputs)))).all()
