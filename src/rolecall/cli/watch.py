"""`rolecall watch`."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli.options import Changes, Device, TaskFile, group_sizes, read_changes
from rolecall.cli.output import working


def watch(
    controller: Annotated[
        str, typer.Argument(help="A run folder, a JSON file, a shipped script or FILE.py:FUNCTION.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .html page or the .gif to write.")],
    robots: Annotated[
        str | None, typer.Option(metavar="SIZES", help="Group sizes, such as 8 or 2,4,10; else the task's.")
    ] = None,
    trials: Annotated[int, typer.Option(help="For each size.")] = 1,
    seed: Annotated[int, typer.Option(help="Chooses the trials, as for evaluate.")] = 0,
    changes: Changes = None,
    task: TaskFile = None,
    device: Device = "cpu",
) -> None:
    """Record a controller's first test trials, as a web page or a GIF."""
    with working():
        from rolecall.report import replay

        replay.watch(
            controller,
            out=out,
            robots=None if robots is None else group_sizes(robots),
            trials=trials,
            seed=seed,
            task=task,
            settings=read_changes(changes),
            device=device,
        )
        size = out.stat().st_size
    typer.echo(f"Wrote {out} ({size / 1000:,.0f} kB)")
