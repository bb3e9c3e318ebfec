"""Exported C and Python give the engine's very bits."""

import runpy
import sys
from fractions import Fraction

import numpy as np
import pytest
from firmware import (
    CORTEX_M4,
    STRICT,
    needs,
    needs_arm_gcc,
    needs_gcc,
    on_cortex_m4,
    run,
    through_c,
    through_python,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from staging import keys
from topologies import EVERY_ACTIVATION, Node, pack, tangle

import rolecall as rc
from rolecall.engine.cpu import Cpu
from rolecall.network import Controller, Network
from rolecall.network.random import random_networks
from rolecall.tasks import HardwarePatrol
from rolecall.world.recording import record
from rolecall.world.simulation import Simulation

STEPS = 2000


def controller_of(networks):
    names = [[f"{side}{k}" for k in range(getattr(networks, side))] for side in ("inputs", "outputs")]
    return Controller(Network.unpack(networks, 0, *names), {})


def exported(controller, folder):
    """The C file and the Python file."""
    return [rc.export(controller, to=to, out=folder).files[0] for to in ("c", "python")]


def assert_both_match_the_engine(controller, inputs, folder):
    brain, (c, python) = controller.brain(), exported(controller, folder)
    expected = np.array([brain(row) for row in inputs])
    assert_array_equal(through_c(c, inputs, len(controller.outputs)), expected)
    assert_array_equal(through_python(python, inputs), expected)


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    """A recurrent network's trial, and its exports."""
    task = HardwarePatrol(robots=2, steps=STEPS, collisions="ignore")
    simulation = Simulation(task, Cpu(workers=1))
    networks = random_networks(1, 18, 3, hidden=12, links=300, seed=1)
    networks.weight[networks.source < 18] *= 0.2
    program = simulation.program
    controller = Controller(
        Network.unpack(networks, 0, [*program.inputs], [*program.outputs]), {}, live_task=task
    )
    recording = record(simulation, networks, keys(1), 2)
    assert recording.steps == STEPS
    assert recording.outputs.std(axis=0).min() > 0.01
    return (
        controller,
        recording.readings[1:, 0],
        recording.outputs[1:, 0],
        *exported(controller, tmp_path_factory.mktemp("trial")),
    )


@needs_gcc
@pytest.mark.parametrize("flags", [("-O0",), ("-O2",), ("-O3", "-std=gnu11", "-march=native")], ids=" ".join)
def test_c_repeats_a_recorded_trial(trial, flags):
    _, readings, outputs, c, _ = trial
    assert_array_equal(through_c(c, readings, 3, flags), outputs)


def test_python_repeats_a_recorded_trial(trial):
    _, readings, outputs, _, python = trial
    assert_array_equal(through_python(python, readings[:, :1]), outputs[:, :1])


@needs_gcc
def test_every_activation_on_ordinary_and_extreme_sums(tmp_path):
    nodes = [
        Node(k, name, links=((0, 1.0, False), (1, 1e29, False))) for k, name in enumerate(EVERY_ACTIVATION)
    ]
    sizes = [0, 1e-45, 1e-39, 1e-7, 1, 3.4, 8, 12, 60, 87, 88, 3e38, *np.geomspace(1e-30, 1e30, 60)]
    z = np.float32([*sizes, *np.negative(sizes), *np.random.default_rng(0).normal(0, 4, 400)])
    inputs = [*([x, 0] for x in z), [0, 1e30], [0, -1e30]]  # the last two overflow
    assert_both_match_the_engine(
        controller_of(pack([nodes], 2, len(nodes))), np.float32(inputs)[:, None], tmp_path
    )


@needs_gcc
@pytest.mark.parametrize("activation", EVERY_ACTIVATION)
def test_each_activation_compiles_alone_and_without_links(activation, tmp_path):
    c = rc.export(controller_of(pack([[Node(0, activation)]], 1, 1)), to="c", out=tmp_path).files[0]
    run("gcc", *STRICT, "-c", c, "-o", tmp_path / "controller.o")


@needs_gcc
@pytest.mark.parametrize("seed", range(6))
def test_tangled_networks(seed, tmp_path):
    rng = np.random.default_rng(seed)
    controller = controller_of(pack([tangle(rng, 5, 4, 6 * seed, gain=1.5)], 5, 4))
    inputs = rng.normal(size=(60, 2, 5)) * rng.integers(2, size=(60, 2, 5))
    assert_both_match_the_engine(controller, np.float32(inputs), tmp_path)


@pytest.fixture(scope="module")
def module(trial):
    return runpy.run_path(str(trial[-1]))


SINGLES = st.floats(-(2.0**40), 2.0**40, width=32)
NEAR_TIES = st.tuples(st.integers(1, 300), st.sampled_from([-1, 1]), st.integers(2**23, 2**24 - 1)).map(
    lambda x: (1 + x[0] * 2.0**-23, x[1] * (0.5 - x[0] * 2.0**-24), float(x[2]))  # a * b is just under 1/2
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.tuples(SINGLES, SINGLES, SINGLES) | NEAR_TIES)
def test_pythons_multiply_add_rounds_once(module, terms):
    a, b, c = map(Fraction, terms)
    found = np.float32(module["_fma"](*terms))
    neighbours = np.nextafter(found, np.float32([-np.inf, np.inf]))
    error, *others = (abs(Fraction(float(x)) - (a * b + c)) for x in (found, *neighbours))
    assert error <= min(others)


def test_python_forgets_on_reset_and_refuses_bad_inputs(module):
    brain, inputs = module["Brain"](), [0.5] * 18
    first = brain(inputs)
    for bad in (inputs[1:], [*inputs, 0], [float("nan")] * 18):
        with pytest.raises(ValueError, match=r"a finite number for each of: infrared\.0"):
            brain(bad)
    assert brain(inputs) != first
    brain.reset()
    assert brain(inputs) == first


def damaged(file, folder, old, new):
    text = file.read_text()
    assert old in text
    (folder / file.name).write_text(text.replace(old, new))
    return folder / file.name


def test_pythons_self_test_needs_no_packages_and_notices_a_fault(trial, tmp_path):
    assert run(sys.executable, "-I", "-S", trial[-1]).startswith("0 of 300 outputs differ")
    run(sys.executable, "-I", "-S", damaged(trial[-1], tmp_path, "0.5, 0.5)", "0.5, 0.5000001)"), status=1)


def self_test_sources(c):
    return "-DSELF_TEST_MAIN", f"-I{c.parent}", c.with_name("controller_self_test.c")


@needs_gcc
def test_cs_self_test_notices_a_fault(trial, tmp_path):
    c, program = trial[-2], tmp_path / "self-test"
    for source, status in (c, 0), (damaged(c, tmp_path, "0.5f, 0.5f)", "0.5f, 0.5000001f)"), 1):
        run("gcc", *STRICT, *self_test_sources(c), source, "-lm", "-o", program)
        assert run(program, status=status).startswith("0 of 300") == (status == 0)


@needs_arm_gcc
def test_it_fits_a_cortex_m4_and_calls_no_library(trial, tmp_path):
    c, compiled = trial[-2], tmp_path / "controller.o"
    run("arm-none-eabi-gcc", *STRICT, *CORTEX_M4, "-Os", "-c", c, "-o", compiled)
    flash, data, zeroed = map(int, run("arm-none-eabi-size", compiled).splitlines()[1].split()[:3])
    print(f"Cortex-M4, 300 links: {flash} bytes of flash, {data + zeroed} of static RAM")
    assert 6 * 300 < flash < 6 * 300 + 1000
    assert data == zeroed == 0
    assert set(run("arm-none-eabi-nm", "--undefined-only", "--just-symbols", compiled).split()) <= {"memset"}


@needs_arm_gcc
@needs("qemu-system-arm", "qemu-system-arm")
def test_cortex_m4_code_gives_the_same_bits(trial, tmp_path):
    """In GCC's default mode, which fuses what it can."""
    rng = np.random.default_rng(0)
    links = tuple((k, rng.normal(), False) for k in range(4))
    every = controller_of(
        pack([[Node(k, name, links=links) for k, name in enumerate(EVERY_ACTIVATION)]], 4, 18)
    )
    for c in trial[-2], rc.export(every, to="c", out=tmp_path).files[0]:
        assert on_cortex_m4(tmp_path, *self_test_sources(c), c).startswith("0 of ")
