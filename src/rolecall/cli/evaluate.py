"""`rolecall evaluate`."""

from typing import Annotated

import typer

from rolecall.cli.options import AsJson, Changes, Device, TaskFile, Workers, group_sizes, read_changes
from rolecall.cli.output import print_json, print_results, working


def evaluate(
    controller: Annotated[
        str, typer.Argument(help="A run folder, a JSON file, a shipped script or FILE.py:FUNCTION.")
    ],
    robots: Annotated[
        str | None, typer.Option(metavar="SIZES", help="Group sizes, such as 2-12 or 2,4,10.")
    ] = None,
    trials: Annotated[int, typer.Option(help="For each size.")] = 100,
    seed: Annotated[int, typer.Option(help="Chooses the trials.")] = 0,
    changes: Changes = None,
    task: TaskFile = None,
    workers: Workers = None,
    device: Device = "cpu",
    as_json: AsJson = False,
) -> None:
    """Test a controller on new trials, for each group size."""
    with working():
        from rolecall.api import evaluating

        results = evaluating.results_of(
            controller,
            robots=None if robots is None else group_sizes(robots),
            trials=trials,
            seed=seed,
            task=task,
            settings=read_changes(changes),
            workers=workers,
            device=device,
        )
    if as_json:
        print_json({"results": [result._asdict() for result in results]})
    else:
        print_results(results)
