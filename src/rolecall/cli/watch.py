"""`rolecall watch`."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli.options import Changes, Device, TaskFile, group_sizes, read_changes
from rolecall.cli.output import working
from rolecall.cli.stressing import Add, At, Remove


def watch(
    controller: Annotated[
        str, typer.Argument(help="A run folder, a JSON file, a shipped script or FILE.py:FUNCTION.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .html page, .gif or .mp4 to write.")],
    robots: Annotated[
        str | None, typer.Option(metavar="SIZES", help="Group sizes, such as 8 or 2,4,10; else the task's.")
    ] = None,
    trials: Annotated[int, typer.Option(help="For each size.")] = 1,
    seed: Annotated[int, typer.Option(help="Chooses the trials, as for evaluate.")] = 0,
    remove: Remove = None,
    add: Add = None,
    at: At = None,
    changes: Changes = None,
    task: TaskFile = None,
    device: Device = "cpu",
) -> None:
    """Record a controller's first test trials, as a web page, a GIF or a video."""
    with working():
        from rolecall.report import replay
        from rolecall.world.disturbance import regrouping

        replay.watch(
            controller,
            out=out,
            robots=None if robots is None else group_sizes(robots),
            trials=trials,
            seed=seed,
            task=task,
            settings=read_changes(changes) | regrouping(remove, add, at),
            device=device,
        )
        size = out.stat().st_size
    typer.echo(f"Wrote {out} ({size / 1000:,.0f} kB)")
