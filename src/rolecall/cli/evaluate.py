"""`rolecall evaluate`."""

from typing import Annotated, Any

import typer

from rolecall.cli.options import (
    AsJson,
    Changes,
    ControllerName,
    Device,
    TaskFile,
    Workers,
    group_sizes,
    read_changes,
)
from rolecall.cli.output import print_json, print_results, working
from rolecall.cli.stressing import Add, At, Remove, Sweeps, print_stress, read_sweeps


def evaluate(
    controller: ControllerName,
    robots: Annotated[
        str | None, typer.Option(metavar="SIZES", help="Group sizes, such as 2-12 or 2,4,10.")
    ] = None,
    trials: Annotated[int, typer.Option(help="For each size.")] = 100,
    seed: Annotated[int, typer.Option(help="Chooses the trials.")] = 0,
    sweeps: Sweeps = None,
    remove: Remove = None,
    add: Add = None,
    at: At = None,
    changes: Changes = None,
    task: TaskFile = None,
    workers: Workers = None,
    device: Device = "cpu",
    as_json: AsJson = False,
) -> None:
    """Test a controller on new trials, for each group size; or stress it, beside a control."""
    with working():
        from rolecall.api import evaluating, stressing
        from rolecall.world.disturbance import regrouping

        sweep, events = read_sweeps(sweeps), regrouping(remove, add, at)
        options: dict[str, Any] = {
            "robots": None if robots is None else group_sizes(robots),
            "trials": trials,
            "seed": seed,
            "task": task,
            "settings": read_changes(changes) | events,
            "workers": workers,
            "device": device,
        }
        if sweep or events:
            rows = stressing.stress_results(controller, sweep=sweep, **options)
        else:
            results = evaluating.results_of(controller, **options)
    if sweep or events:
        print_stress(rows, list(sweep), as_json)
    elif as_json:
        print_json({"results": [result._asdict() for result in results]})
    else:
        print_results(results)
