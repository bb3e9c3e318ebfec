"""Martins and Urbano's three-role task: Figures 5 to 10."""

from collections import Counter
from collections.abc import Iterator
from typing import cast

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from rolecall.analysis.study.behaviour import ROLES
from rolecall.analysis.study.evidence import Rule
from rolecall.report.clips import Clip
from rolecall.report.drawing import INK, draw_bodies, draw_scenery
from rolecall.report.study import charts
from rolecall.report.study.exhibits import Exhibit, Plot
from rolecall.report.study.figures import box_figure, film_for_trails, shape_of, trail_panels
from rolecall.report.study.findings import Findings, number
from rolecall.report.study.papers.claims import (
    Answer,
    Check,
    Claim,
    behaves,
    claims_table,
    column,
    counts,
    more_often,
    scales,
    span,
    versus,
)
from rolecall.report.study.papers.scaling import CAPTION, scaling_figure
from rolecall.tasks import Lights

_NAMES = {
    "lights-oneroleact": "OneRoleAct",
    "lights-tworoleact": "TwoRoleAct",
    "lights-oneroleact-comm": "OneRoleAct-Comm",
    "lights-tworoleact-comm": "TwoRoleAct-Comm",
}
_VARIANTS = {"": "Obstacle distance between centres", "-bodies": "Obstacle distance between bodies"}
_SIDES = (0, 1), (0, -1), (2.2, 0), (-2.2, 0)  # on which a label may stand
_NEGOTIATION, _STRIDE = 80, 0.01  # steps that the paper allows; m a step at full speed


def threshold(task: Lights) -> float:
    """The dotted line of Figure 7: the fitness of negotiating, driving straight to the lights, and staying.

    A reward for signals is earned once the negotiation is over.
    """
    driven = _STRIDE * np.maximum(0, np.arange(1, task.steps + 1) - _NEGOTIATION)
    behaviour = float(np.clip(1 - (task.light_distance - driven) / task.k, 0, 1).mean())
    return 0.75 * behaviour + 0.25 * float((driven > 0).mean()) if task.signal_reward else behaviour


def _task(findings: Findings, name: str) -> Lights:
    return cast(Lights, findings.subject(name, "validation").task)


def _above(findings: Findings, name: str, rule: Rule) -> pd.Series:
    return column("training_fitness")(findings, name, rule) > threshold(_task(findings, name))


def _figures_5_and_6(findings: Findings, names: list[str]) -> Iterator[Plot]:
    name = max(names, key=lambda name: findings.best(name, "test").row.score)
    clip = film_for_trails(findings.subject(name, "test"), findings.sample.seed, points=1600)[0]
    for count, (step, word) in {5: (0, "initial"), 6: (-1, "final")}.items():
        figure, (axes,) = charts.panels([""], shape=shape_of([clip]))
        draw_scenery(axes, clip)
        places = np.column_stack([clip.x[step], clip.y[step]])
        draw_bodies(axes, places, clip.task.radius, ["white"] * clip.robots)
        for robot, (x, y) in enumerate(places):
            axes.text(x, y, str(robot), ha="center", va="center_baseline", size=7)
        caption = f"The first test trial of {name}, the best at the trained size: {clip.outcome}."
        yield Plot.of(figure, f"figure-{count}", f"Figure {count}: one {word} position", caption)


def _figure_7(findings: Findings, names: list[str]) -> Plot:
    labels = [_NAMES[name.removesuffix("-bodies")] + ", bodies" * name.endswith("-bodies") for name in names]
    figure, (axes,) = box_figure(labels, 1)
    charts.draw_boxes(axes, [findings.runs(name) for name in names], "training_fitness")
    lines, rows = [threshold(_task(findings, name)) for name in names], np.arange(len(names))
    axes.vlines(lines, rows - 0.5, rows + 0.5, colors=INK, linestyles=":", linewidths=0.9)
    axes.set_xlabel("Highest training fitness of each run")
    caption = (
        "The dotted lines are the fitness of negotiating for 80 steps, driving straight to the lights "
        "and staying. The paper's text has no values for them, so they are worked out from that description."
    )
    return Plot.of(figure, "figure-7", "Figure 7: the highest fitness of each run", caption)


def _label_signals(axes: Axes, clip: Clip) -> None:
    """At the step in which a robot first comes to a light, or else the last."""
    at_a_light = (clip.roles >= 0).any(axis=1)
    step = max(int(at_a_light.argmax()) - 1, 0) if at_a_light.any() else -1
    signals = [values[step] for name, values in clip.series.items() if name.startswith("signal.")]
    places = np.column_stack([clip.x[step], clip.y[step]])
    draw_bodies(axes, places, clip.task.radius, ["white"] * clip.robots)
    taken, line = list(places), 0.05 * np.ptp(axes.get_xlim())  # about the height of a label

    def room(spot: NDArray[np.float64]) -> float:
        return min(1.0, float((abs(np.array(taken) - spot) / (2.2 * line, 0.9 * line)).max(axis=1).min()))

    for robot, place in enumerate(places):
        taken.append(max((place + line * np.array(side) for side in _SIDES), key=room))
        axes.annotate(
            ", ".join(number(values[robot], 1) for values in signals),
            taken[-1],
            annotation_clip=False,
            ha="center",
            va="center_baseline",
            size=7,
            zorder=5,
            path_effects=[withStroke(linewidth=2, foreground="white")],
        )


def _figures_9_and_10(findings: Findings, names: list[str]) -> Iterator[Plot]:
    for count, rewarded in {9: False, 10: True}.items():
        if some := [name for name in names if ("-comm" in name) == rewarded]:
            films = [film_for_trails(findings.subject(name, "test"), findings.sample.seed) for name in some]
            figure, panels = trail_panels(some, films, min(len(some), 2))
            for axes, clips in zip(panels, films, strict=True):
                _label_signals(axes, clips[0])
            caption = (
                "The paper's champions. A trail has the colour of the light where it ends. White discs "
                "are the robots of the first trial just before one reaches a light, with their signals."
            )
            title = f"Figure {count}: ten trials with{'' if rewarded else 'out'} the reward for signals"
            yield Plot.of(figure, f"figure-{count}", title, caption)


def _code(name: str) -> Check:
    """The best controller's signals, and those of the runs that succeed as low, middle or high."""

    def answer(findings: Findings, rule: Rule) -> Answer:
        runs, channels = findings.runs(name, rule).set_index("seed"), range(_task(findings, name).channels)
        signals = runs.reindex(columns=[f"{role}_signal{k}" for role in ROLES for k in channels])
        good = signals[runs.succeeded == 1].dropna()
        levels = np.array(list("LMH"))[np.digitize(good, (1 / 3, 2 / 3))]
        codes = Counter(" ".join(map("".join, np.split(run, len(ROLES)))) for run in levels)
        best = np.split(signals.loc[findings.evidence.picks[name, rule].seed].to_numpy(), len(ROLES))
        return Answer(
            "; ".join(", ".join(map(number, role)) for role in best),
            ", ".join(f"{code} in {count}" for code, count in codes.most_common()) or "no run succeeds",
        )

    return Check(f"{name}: the signals of left; right; the rest", answer)


def _claims(variant: str) -> list[Claim]:
    names = one, two, one_comm, two_comm = [name + variant for name in _NAMES]
    flicker = {"flicker_on_the_way": "change a step on the way", "flicker_at_light": "at the light"}
    timing = {
        "settled": "step of settling on a signal",
        "departure": "of setting off",
        "arrival": "of arriving",
    }
    rewarded = (one_comm, one), (two_comm, two)
    claims = {
        16: (
            "Each experiment yields a controller above the dotted line.",
            [counts("Above it", x, _above) for x in names],
        ),
        17: (
            "TwoRoleAct yields more of them than OneRoleAct.",
            [more_often("Above it", *pair, _above) for pair in ((two, one), (two_comm, one_comm))],
        ),
        18: (
            "Both architectures do 4 robots, and OneRoleAct does not scale.",
            [scales(one, 3, 5), scales(one_comm, 3, 5)],
        ),
        19: ("TwoRoleAct scales from 3 to 6.", [scales(two, 3, 6)]),
        20: ("TwoRoleAct-Comm scales from 2 to 9.", [scales(two_comm, 2, 9)]),
        21: (
            "Left, right and the rest emit 1, 0.2 and 0.5 in OneRoleAct, and (1, 1), (0, 0) and a mix in "
            "TwoRoleAct. Signals turn unsteady at the lights.",
            [_code(one), _code(two), behaves(one, flicker), behaves(two, flicker)],
        ),
        22: (
            "With the reward, robots negotiate before they move, and in TwoRoleAct the rest emit under 0.4.",
            [behaves(one_comm, timing, 0), behaves(two_comm, timing, 0), _code(two_comm)],
        ),
        23: ("Runs differ in what their signals mean.", list(map(_code, names))),
        24: (
            "The reward for signals raises performance and scalability.",
            [
                *(versus("Score at all sizes", *pair, column("overall")) for pair in rewarded),
                *(versus("Sizes scaled over", *pair, span) for pair in rewarded),
                *(more_often("Runs that succeed", *pair, column("succeeded")) for pair in rewarded),
            ],
        ),
    }
    return [Claim(k, *claim) for k, claim in claims.items()]


def exhibits(findings: Findings) -> Iterator[Exhibit]:
    names = [name + variant for variant in _VARIANTS for name in _NAMES if findings.has(name + variant)]
    if picked := [name for name in names if findings.has(name, "test")]:
        yield from _figures_5_and_6(findings, picked)
    yield _figure_7(findings, names)
    rows = {
        title: {x + variant: label for x, label in _NAMES.items()} for variant, title in _VARIANTS.items()
    }
    if figure := scaling_figure(findings, rows):
        yield Plot.of(figure, "figure-8", "Figure 8: post-evaluation of the three-role experiments", CAPTION)
    yield from _figures_9_and_10(findings, picked)
    claims = sorted((claim for variant in _VARIANTS for claim in _claims(variant)), key=lambda x: x.number)
    note = (
        "Behaviour is seen in satisfactory trials, and signals while a robot is on its way to a light. Over "
        "the runs that succeed, a signal is given as low, middle or high, with a letter for each channel."
    )
    yield claims_table(findings, claims, note)
