"""`pytest -m gpu` holds a real GPU to the CPU's results."""

from pathlib import Path

import pytest
from gpu import cases
from running import SMALL, contents

import rolecall as rc
from rolecall.experiment.devices import backend_for

pytestmark = pytest.mark.gpu


@pytest.fixture(autouse=True)
def gpu():
    try:
        return backend_for("cuda", None)
    except rc.RolecallError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize(
    "name", [*rc.presets(), *cases.EXAMPLES, "pillars"], ids=lambda name: Path(name).name
)
def test_whole_trials_give_the_cpus_bits(name, gpu):
    (task,) = cases.tasks([name]).values()
    cases.assert_agrees_with_the_cpu(task, gpu, trials=500, steps=task.steps)


def test_a_batch_that_is_too_large_is_split(gpu):
    gpu.most_bytes = 200_000
    cases.assert_agrees_with_the_cpu(rc.Patrol().build(), gpu, trials=500, steps=300)


def test_rows_in_global_memory_give_the_cpus_bits(gpu):
    gpu.shared_bytes = 0
    cases.assert_agrees_with_the_cpu(rc.Patrol().build(), gpu, trials=500, steps=300)


def test_a_large_group_gives_the_cpus_bits(gpu):
    cases.assert_a_large_group_agrees(gpu, steps=200)


def test_a_fault_is_raised(gpu):
    cases.assert_a_fault_is_raised(gpu)


def test_a_run_moves_between_the_cpu_and_the_gpu(tmp_path):
    for generations, device in (5, "cuda"), (10, "cpu"), (15, "cuda"):
        rc.evolve(
            "patrol-crf-mixed", out=tmp_path / "both", generations=generations, settings=SMALL, device=device
        )
    rc.evolve("patrol-crf-mixed", out=tmp_path / "cpu", generations=15, settings=SMALL)
    assert contents(tmp_path / "both") == contents(tmp_path / "cpu")


def test_runs_in_one_launch_give_the_cpus_champions():
    on_gpu, on_cpu = (
        [
            run.champion
            for run in rc.evolve_many("patrol-tcd-mixed", seeds=range(8), generations=5, device=device)
        ]
        for device in ("cuda", "cpu")
    )
    assert on_gpu == on_cpu
