"""`rolecall audit`."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli.options import (
    AsJson,
    Changes,
    Device,
    TaskFile,
    TestSeed,
    Workers,
    read_changes,
)
from rolecall.cli.output import print_json, working


def audit(
    controller: Annotated[str, typer.Argument(help="Anything that evaluate takes.")],
    robots: Annotated[int | None, typer.Option(help="One group size; else the task's largest.")] = None,
    trials: Annotated[int, typer.Option(help="For each condition.")] = 100,
    seed: TestSeed = 0,
    out: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a page with figures.")] = None,
    changes: Changes = None,
    task: TaskFile = None,
    workers: Workers = None,
    device: Device = "cpu",
    as_json: AsJson = False,
) -> None:
    """Test whether a controller's communication is real, and print its code."""
    with working():
        from rolecall.api import auditing

        result = auditing.audit(
            controller,
            out=out,
            robots=robots,
            trials=trials,
            seed=seed,
            task=task,
            settings=read_changes(changes),
            workers=workers,
            device=device,
        )
    if out:
        typer.echo(f"Wrote {out}", err=True)
    if as_json:
        print_json(result.to_dict())
    else:
        typer.echo(result)
