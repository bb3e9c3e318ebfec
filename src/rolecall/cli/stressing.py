"""The options that disturb a task, and the tables of a stress test."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from typer import Option, echo

from rolecall.cli.options import read_changes
from rolecall.cli.output import print_json
from rolecall.errors import RolecallError

Sweeps = Annotated[
    list[str] | None,
    Option(
        "--sweep",
        metavar="NAME=VALUES",
        help="Such as loss=0,0.2,0.5; or noise, delay, range or any key under task. Repeatable.",
    ),
]
Remove = Annotated[
    str | None,
    Option(metavar="role|random", help="In mid-trial, take out the robot that holds a role, or any one."),
]
Add = Annotated[int | None, Option(metavar="N", help="In mid-trial, put new robots into the start area.")]
At = Annotated[int | None, Option(metavar="STEP", help="When robots leave or join; by default halfway.")]


def read_sweeps(sweeps: list[str] | None) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for sweep in sweeps or ():
        name, _, text = (piece.strip() for piece in sweep.partition("="))
        if not all([*name.split("."), *map(str.strip, text.split(","))]):
            raise RolecallError(f"--sweep takes NAME=VALUES, such as loss=0,0.2,0.5, not {sweep!r}")
        if name in found:
            raise RolecallError(f"{name} is swept twice: give all its values at once, with commas between")
        if any(mark in text for mark in "[{\"'"):  # commas may lie within the values
            found[name] = read_changes([f"values=[{text}]"])["values"]
        else:
            found[name] = [read_changes([f"value={piece}"])["value"] for piece in text.split(",")]
    return found


def _estimate(row: dict[str, Any], name: str, form: str) -> str:
    prefix = "" if name == "score" else f"{name}_"
    value, low, high = row[name], row[f"{prefix}low"], row[f"{prefix}high"]
    if math.isnan(value):
        return "-"
    return f"{value:{form}}" + f" ({low:{form}} to {high:{form}})" * (not math.isnan(low))


def _print_table(rows: Sequence[dict[str, Any]]) -> None:
    lines = [list(rows[0]), *([str(cell) for cell in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        echo("  ".join(map(str.rjust, line, widths)))


def _scores(row: dict[str, Any]) -> dict[str, str]:
    return {
        "score (95% interval)": _estimate(row, "score", ".2f"),
        "control": f"{row['control']:.2f}",
        "change": _estimate(row, "change", "+.2f"),
        "collisions": f"{row['collisions']:.0%}",
    }


def _recovery(row: dict[str, Any]) -> dict[str, str]:
    return {
        "tested": row["tested"],
        "upset": f"{row['upset']:.0%}" if row["tested"] else "-",
        "recovered": _estimate(row, "recovered", ".0%"),
        "control kept": _estimate(row, "control_kept", ".0%"),
        "median steps": _estimate(row, "recovery_steps", ".0f"),
    }


def print_stress(rows: Sequence[dict[str, Any]], swept: Sequence[str], as_json: bool) -> None:
    if as_json:
        print_json({"results": [{key: None if x != x else x for key, x in row.items()} for row in rows]})
        return
    labels = [{name: row[name] for name in (*swept, "robots")} for row in rows]
    _print_table([label | _scores(row) for label, row in zip(labels, rows, strict=True)])
    if "tested" in rows[0]:
        echo("\nRecovery, in the trials that were going well when they were disturbed:")
        _print_table([label | _recovery(row) for label, row in zip(labels, rows, strict=True)])
        if not all(row["tested"] for row in rows):
            echo("\n0 tested means that trials had ended or had gained nothing by then. Try another --at.")
