"""Run folders as each format wrote them. Later releases must open them, so they are never regenerated."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from oracle.network import Network
from running import history

import rolecall as rc

FOLDERS = pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parent.glob("format-*")), ids=lambda x: x.name
)


@FOLDERS
def test_the_champion_computes_what_its_file_says(folder):
    stored = json.loads((folder / "champion.json").read_text())["network"]
    inputs, labels = len(stored["inputs"]), [node["label"] for node in stored["nodes"]]
    nodes = [
        (x["activation"], x["bias"], x["response"], [tuple(link.values()) for link in x["links"]])
        for x in stored["nodes"]
    ]
    naive = Network(inputs, nodes, [inputs + labels.index(k) for k in range(len(stored["outputs"]))])
    brain = rc.load(folder).brain()
    for readings in np.random.default_rng(0).random((5, inputs)):
        assert brain(readings) == pytest.approx(naive.step(list(readings)), abs=1e-5)
    assert rc.evaluate(folder, robots=2, trials=4).fitness[0] > 0


@FOLDERS
def test_the_run_resumes_with_its_history(folder, tmp_path):
    copy, before = shutil.copytree(folder, tmp_path / "run"), history(folder)
    rc.evolve(copy / "experiment.toml", out=copy, generations=len(before) + 2, progress=False)
    assert [{column: row[column] for column in before[0]} for row in history(copy)[:-2]] == before
