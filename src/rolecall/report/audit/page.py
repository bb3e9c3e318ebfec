"""An audit as one offline web page, with no script."""

import base64
import re

import jinja2

from rolecall.analysis.audit.findings import Findings
from rolecall.report.audit import words
from rolecall.report.audit.figures import panels, svg_of
from rolecall.world import Task

_MOST_COLUMNS = 6  # of the others' actions around the arrival


def _motors(found: Findings) -> list[list[str]]:
    """Laid out as Chang and Worlanyo's Table 3."""
    if not found.probes.first_arrival:
        return []
    example = found.probes.first_arrival.example
    others = [k for k in range(found.robots) if k != example.robot]
    columns = [(f"Robot {k} {name}", x[k]) for k in others for name, x in example.actions.items()][
        :_MOST_COLUMNS
    ]
    head = ["Step", f"Robot {example.robot} has reached {example.place}", *(name for name, _ in columns)]
    return [head] + [
        [str(step), words.yes_or_no(step >= example.step), *(f"{x[row]:.4f}" for _, x in columns)]
        for row, step in enumerate(example.steps)
    ]


def _unbroken(text: str) -> str:
    """Keeps each interval, and each p value, on one line."""
    return re.sub(r"\([^()]{,30}\)|p = ", lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), text)


def page_of(found: Findings, task: Task, name: str) -> str:
    figures: dict[str, list[tuple[str, str]]] = {}
    for place, panel in panels(found, task):
        picture = base64.b64encode(svg_of(panel, wide=place == "time")).decode()
        figures.setdefault(place, []).append((panel[0], picture))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rolecall.report.audit", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["unbroken"] = _unbroken
    template = environment.get_template("page.html")
    return template.render(found=found, name=name, words=words, figures=figures, motors=_motors(found))
