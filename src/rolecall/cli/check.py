"""`rolecall check`."""

from typing import Annotated

import typer

from rolecall.cli.options import Changes, read_changes
from rolecall.cli.output import working


def check(
    task: Annotated[str, typer.Argument(metavar="NAME|FILE.toml|FILE.py", help="The task.")],
    changes: Changes = None,
) -> None:
    """Run each part of a task on NumPy and compiled, and report any mistake."""
    with working():
        from rolecall.api import evaluating

        evaluating.check(task, settings=read_changes(changes))
    typer.echo("Every part runs, and gives the same values on NumPy and compiled.")
