"""The post-evaluation figures of Martins and Urbano."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from rolecall.report.study import charts
from rolecall.report.study.findings import RULE_NAMES, Findings


def scaling_figure(findings: Findings, rows: Mapping[str, Mapping[str, str]]) -> Figure | None:
    """`rows` gives, under each row's title, its conditions with their labels."""
    rows = {title: row for title, row in rows.items() if any(map(findings.has, row))}
    if not rows:
        return None
    ours, theirs = findings.rules
    sides = {theirs: f"The paper's rule: best by {RULE_NAMES[theirs]}", ours: "Best by validation"}
    titles = [f"{title}\n{side}".strip() for title in rows for side in sides.values()]
    figure, panels = charts.panels(titles, 2, shape=0.66, labels=("Robots", "Post-evaluation score"))
    for axes, (row, rule) in zip(
        panels, ((row, rule) for row in rows.values() for rule in sides), strict=True
    ):
        for k, (condition, label) in enumerate(row.items()):
            if findings.has(condition, rule):
                shift = 0.1 * (k - (len(row) - 1) / 2)
                charts.draw_scaling(axes, findings.best(condition, rule).tests, k, label, shift)
        charts.mark_satisfactory(axes, next(x.trained for x in findings.conditions if x.name in row))
    charts.add_legend(figure)
    return figure


CAPTION = "One controller for each experiment, with 95% intervals. Shading marks the trained sizes."
