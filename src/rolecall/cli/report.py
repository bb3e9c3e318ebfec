"""`rolecall report`."""

import json
from typing import Annotated

import typer

from rolecall.cli.options import AsJson, Device, TaskFile, Workers, group_sizes
from rolecall.cli.output import print_json, working


def report(
    folder: Annotated[
        str,
        typer.Argument(metavar="DIR", help="A study's or a run's folder, finished or not, or an archive."),
    ],
    out: Annotated[str | None, typer.Option(metavar="DIR", help="Where to write; else DIR/report.")] = None,
    keep: Annotated[
        str | None, typer.Option(metavar="DIR", help="Also write a small archive that redraws the report.")
    ] = None,
    robots: Annotated[
        str | None, typer.Option(metavar="SIZES", help="Group sizes to test, such as 2-12 or 2,4,10.")
    ] = None,
    trials: Annotated[int | None, typer.Option(help="For each controller and size; else 100.")] = None,
    seed: Annotated[int | None, typer.Option(help="Chooses the test trials; else 0.")] = None,
    task: TaskFile = None,
    workers: Workers = None,
    device: Device = "cpu",
    as_json: AsJson = False,
) -> None:
    """Write figures, tables and one page for a run or a study."""
    with working("The same command again reuses the conditions that have been tested."):
        from rolecall.api.reporting import write_report

        written = write_report(
            folder,
            out=out,
            keep=keep,
            robots=None if robots is None else group_sizes(robots),
            trials=trials,
            seed=seed,
            task=task,
            workers=workers,
            device=device,
        )
    if as_json:
        tables = {
            x: json.loads(written.tables[x].to_json(orient="records")) for x in ("summary", "champions")
        }
        files = {"page": str(written.page), "files": list(map(str, written.files))}
        print_json(files | {"evaluated": written.evaluated, "notes": written.notes} | tables)
    else:
        typer.echo("\n".join([written.overview, *written.notes, f"Wrote {written.page}"]))
