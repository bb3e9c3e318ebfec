"""All that can be shown about the CUDA back end with no GPU."""

import importlib.util
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from gpu import cases
from running import finish, rolecall, start_rolecall

import rolecall as rc
from rolecall.engine.gpu.plan import Plan
from rolecall.engine.states import States
from rolecall.world.program import Program

needs_extra = pytest.mark.skipif(not importlib.util.find_spec("numba_cuda"), reason="needs the cuda extra")
_checked = set()


def compile_ptx(phases, states):
    from rolecall.engine.gpu.backend import first_launch
    from rolecall.engine.gpu.device import words_of
    from rolecall.engine.gpu.kernel import ptx_of

    plan = Plan(phases)
    launch = first_launch(plan, states, None, shared_bytes=2**17)
    ptx = ptx_of(plan, launch, (9, 0))
    declared = re.findall(r"^\s*\.param ", ptx, re.MULTILINE)
    assert len(declared) == len(words_of(launch, defaultdict(int))), "Numba passes its arguments otherwise"
    return ptx


@needs_extra
@pytest.mark.parametrize(
    "name", [*rc.presets(), *cases.EXAMPLES, "pillars"], ids=lambda name: Path(name).name
)
def test_every_task_compiles_to_ptx_that_rounds_as_the_cpu_does(name):
    (task,) = cases.tasks([name]).values()
    program = Program(task, max(task.robots))
    for phases in program.step, [program.scatter], [program.begin]:
        if (code := tuple(phase.digest for phase in phases)) in _checked:
            continue
        ptx = compile_ptx(phases, States.zeros(program.layout, 1, 2))
        operations = set(re.findall(r"^\s*(?:@\S+\s+)?([a-z][\w.]+)", ptx, re.MULTILINE))
        assert not [x for x in operations if re.search(r"f64|approx|ftz|full|^call|^(min|max|mad).*f32", x)]
        # A fused multiply-add that we did not write could only come from a multiplication without .rn.
        assert {x for x in operations if re.match(r"mul.*f32", x)} <= {"mul.rn.f32"}
        ours = {x.operation for phase in phases for x in phase.tape}
        assert ("fma.rn.f32" in operations) == ("fma" in ours)
        _checked.add(code)


@needs_extra
def test_no_multiplication_is_fused_with_an_addition():
    from rolecall.engine.layout import Field, Layout
    from rolecall.engine.memory import load, store
    from rolecall.engine.trace import Phase

    row, layout = Field("row", size=3), Layout()
    phase = Phase("sum", lambda: store(row, load(row) * load(row, row=1) + load(row, row=2)), layout, 1)
    ptx = compile_ptx([phase], States.zeros(layout, 1, 1))
    assert ("mul.rn.f32" in ptx, "add.f32" in ptx, "fma" in ptx) == (True, True, False)


@needs_extra
def test_machine_code_is_built_once_for_each_kernel(tmp_path, monkeypatch):
    from rolecall.engine.gpu import backend, kernel

    def code(fitness, noise):
        program = Program(rc.Patrol(fitness=fitness, noise=noise).build(), 4)
        plan, states = Plan(program.judge), States.zeros(program.layout, 1, 4)
        return kernel.machine_code(plan, backend.first_launch(plan, states, None, 2**17), (9, 0))

    monkeypatch.setattr(kernel, "cache_folder", lambda: tmp_path)
    first, other = code("tcd", 0.05), code("bf", 0.05)
    monkeypatch.setattr(kernel, "ptx_of", None)
    assert (first[:4], kernel.ENTRY.encode() in first) == (b"\x7fELF", True)
    assert other != first == code("tcd", 0.1)


def test_another_parameter_needs_no_other_kernel():
    programs = [Program(rc.Patrol(robots=n, light_range=n / 10, noise=n / 100).build(), n) for n in (4, 9)]
    first, second = (Plan(program.step) for program in programs)
    assert first.code == second.code
    assert first.parameters != second.parameters


@needs_extra
def test_launching_splitting_and_copying_back_give_the_cpus_bits_under_the_simulator():
    """The kernel runs as Python, and each step as the one-lane build of the same phases."""
    names = ["patrol-crf-mixed", "lights-oneroleact-comm", "forage-free", "pillars", str(cases.EXAMPLES[-1])]
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": "1", "PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, cases.__file__, json.dumps(names)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == names


@needs_extra
def test_without_a_gpu_the_command_says_so_and_runs_nothing(tmp_path):
    words = "evolve", "patrol-tcd-4", "--out", tmp_path / "run", "--device", "cuda"
    status, _, err = finish(start_rolecall(*words, environment={"CUDA_VISIBLE_DEVICES": ""}))
    assert (status, "driver" in err, "Traceback" in err) == (2, True, False)
    assert not (tmp_path / "run").exists()


def test_without_the_extra_the_command_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    result = rolecall("evaluate", "scripted-patrol", "--device", "cuda")
    assert (result.exit_code, 'pip install ".[cuda]"' in result.stderr) == (2, True)
