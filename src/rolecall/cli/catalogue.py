"""`rolecall list` and `rolecall show`."""

from typing import Annotated

import typer

from rolecall.cli.options import AsJson, Changes, read_changes
from rolecall.cli.output import print_json, working


def list_(as_json: AsJson = False) -> None:
    """List the presets, the shipped controllers and the built-in studies."""
    from rolecall.catalogue import champions, presets, scripts, studies

    groups = {"presets": presets(), "champions": champions(), "scripts": scripts(), "studies": studies()}
    if as_json:
        print_json(groups)
        return
    titles = (
        "Presets, for evolve and show:",
        "\nChampions, for evaluate, watch, audit and export:",
        "\nScripted controllers, for evaluate and watch:",
        "\nStudies, for study and show:",
    )
    for title, summaries in zip(titles, groups.values(), strict=True):
        typer.echo("\n".join([title, *(f"  {name:25}{summary}" for name, summary in summaries.items())]))


def show(
    name: Annotated[
        str, typer.Argument(metavar="NAME|FILE", help="A preset, a built-in study or a settings file.")
    ],
    changes: Changes = None,
    parts: Annotated[
        bool, typer.Option("--parts", help="Spell the task out part by part, to build on.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print a preset as complete, commented TOML, to copy and edit."""
    import tomllib

    from rolecall import catalogue

    with working():
        text = catalogue.show(name, settings=read_changes(changes), parts=parts)
    if as_json:
        print_json(tomllib.loads(text))
    else:
        typer.echo(text.encode(), nl=False)  # TOML is UTF-8 whatever the locale
