"""`rolecall export`."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli.options import AsJson, TaskFile
from rolecall.cli.output import print_json, working


def export(
    controller: Annotated[str, typer.Argument(help="A shipped champion, a run folder or a JSON file.")],
    to: Annotated[str, typer.Option(metavar="c|python|neat-python", help="What to write.")],
    out: Annotated[Path, typer.Option(metavar="PATH", help="A .c, .py or .json file, or a folder for it.")],
    task: TaskFile = None,
    as_json: AsJson = False,
) -> None:
    """Write a controller as C for a robot, as plain Python, or for neat-python."""
    with working():
        from rolecall.api import exporting

        files, manifest = exporting.export(controller, to=to, out=out, task=task)
    if as_json:
        print_json({"files": [str(file) for file in files], "manifest": manifest})
    else:
        typer.echo(f"Wrote {', '.join(map(str, files))}")
