"""A controller as source code that needs nothing but its language's standard library."""

import json
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import jinja2
import numpy as np
from numpy.typing import NDArray

from rolecall.exchange.formulas import PYTHON, C, c_float, formula
from rolecall.exchange.tables import tables_of
from rolecall.network import Controller
from rolecall.world.parts import numbered
from rolecall.world.recording import record
from rolecall.world.simulation import Simulation
from rolecall.world.trials import draw_trials

MARK = "Exported by Rolecall"  # near the top of every file, which tells an earlier export from a user's work
SELF_TEST_STEPS = 100
_MOST_FRAMES = 500


class SelfTest(NamedTuple):
    """A row for each step from a fresh memory."""

    inputs: NDArray[np.float32]
    outputs: NDArray[np.float32]


def self_test_of(controller: Controller, simulation: Simulation | None) -> SelfTest:
    """Readings from all over a trial, one robot's after another's, and the engine's answers to them."""
    if simulation is None:
        inputs = np.random.default_rng(0).random((SELF_TEST_STEPS, len(controller.inputs)), np.float32)
    else:
        robots, task = min(simulation.task.robots), simulation.task
        keys = draw_trials(1, [robots], seed=0, purpose="self-test").keys
        every = 1 + task.steps // _MOST_FRAMES
        readings = record(simulation, controller.network.packed(), keys, robots, every).readings[1:, 0]
        sensed = readings.swapaxes(0, 1).reshape(-1, len(controller.inputs))
        inputs = sensed[np.linspace(0, len(sensed) - 1, SELF_TEST_STEPS).astype(int)]
    brain = controller.brain()
    return SelfTest(inputs, np.array([brain(row) for row in inputs]))


def _identifier(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")


def _comment(text: str) -> str:
    """One line of ASCII that cannot end a C comment, open another or form a trigraph."""
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", ascii(text)[1:-1].replace("\\'", "'"))


def _wrapped(items: Iterable[object], indent: int = 4) -> str:
    return textwrap.fill(
        ", ".join(map(str, items)), 110, subsequent_indent=" " * indent, break_on_hyphens=False
    )


def _render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rolecall.exchange"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"comment": _comment, "wrapped": _wrapped, "c_float": c_float, "ascii": ascii}
    return environment.get_template(f"{template}.jinja").render(mark=MARK, **values)


def _constants(entries: Sequence[dict[str, Any]]) -> list[str]:
    return numbered([_identifier(entry["name"]).upper()[:40] or "UNNAMED" for entry in entries])


def c_files(controller: Controller, manifest: dict[str, Any], test: SelfTest, stem: str) -> dict[str, str]:
    """The text of each file, by its name. C's own names start with the stem."""
    prefix = _identifier(stem)
    prefix = prefix if prefix[:1].isalpha() else f"controller_{prefix}".rstrip("_")
    tables = tables_of(controller.network)
    formulas = {kind: formula(kind, C) for kind in tables.activations}
    values = {
        "stem": stem,
        "prefix": prefix,
        "PREFIX": prefix.upper(),
        "manifest": manifest,
        "constants": {side: _constants(manifest[side]) for side in ("inputs", "outputs")},
        "tables": tables,
        "formulas": formulas,
        "operations": set().union(*(x.operations for x in formulas.values())),
        "test": test,
    }
    files = {stem + end: _render(f"controller{end}", **values) for end in (".c", ".h", "_self_test.c")}
    return files | {f"{stem}.manifest.json": json.dumps({"origin": MARK} | manifest, indent=1) + "\n"}


def python_files(
    controller: Controller, manifest: dict[str, Any], test: SelfTest, stem: str
) -> dict[str, str]:
    tables = tables_of(controller.network)
    formulas = {kind: formula(kind, PYTHON) for kind in tables.activations}
    return {
        f"{stem}.py": _render("controller.py", manifest=manifest, tables=tables, formulas=formulas, test=test)
    }
