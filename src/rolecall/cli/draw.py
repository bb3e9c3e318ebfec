"""`rolecall draw`."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli.options import (
    Changes,
    Device,
    ShownSizes,
    TaskFile,
    TestSeed,
    group_sizes,
    read_changes,
)
from rolecall.cli.output import working
from rolecall.cli.stressing import Add, At, Remove


def draw(
    what: Annotated[str, typer.Argument(metavar="trails|network|task", help="What to draw.")],
    source: Annotated[
        str, typer.Argument(help="A controller, as for evaluate. For a task, also a preset or a task file.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .png, .svg or .pdf to write.")],
    robots: ShownSizes = None,
    trials: Annotated[int, typer.Option(help="How many trials' trails to overlay, for each size.")] = 1,
    seed: TestSeed = 0,
    remove: Remove = None,
    add: Add = None,
    at: At = None,
    changes: Changes = None,
    task: TaskFile = None,
    device: Device = "cpu",
) -> None:
    """Draw a controller's trails, its network, or a task's arena and sensors."""
    with working():
        from rolecall.api import drawing
        from rolecall.world.disturbance import regrouping

        drawing.draw(
            what,
            source,
            out=out,
            robots=None if robots is None else group_sizes(robots),
            trials=trials,
            seed=seed,
            task=task,
            settings=read_changes(changes) | regrouping(remove, add, at),
            device=device,
        )
    typer.echo(f"Wrote {out}")
