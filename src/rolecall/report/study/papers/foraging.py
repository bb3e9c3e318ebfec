"""Chang and Worlanyo's foraging: Tables 2 and 3, and Figure 5."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from rolecall.analysis.audit.arrival import Arrival, Probes, Trace, probes
from rolecall.analysis.audit.flow import Flow
from rolecall.analysis.audit.footage import Footage, Roles
from rolecall.analysis.audit.tap import Tapped
from rolecall.analysis.study.evidence import Rule
from rolecall.experiment.evaluation import TEST_TRIALS
from rolecall.report.colours import COLOURS
from rolecall.report.study import charts
from rolecall.report.study.exhibits import Exhibit, Plot, Table
from rolecall.report.study.findings import RULE_NAMES, Findings, number, with_interval
from rolecall.report.study.papers.claims import (
    Claim,
    Values,
    behaves,
    claims_table,
    column,
    counts,
    level,
    versus,
)
from rolecall.world.recording import Recording

_NAMES = {"forage-free": "Free", "forage-fixed": "Hard-coded", "forage-silent": "No communication"}
_FREE, _FIXED, _SILENT = _NAMES
_PRINTED = {"Paper's average": (0.31181, 0.33213, 0.58797), "Mean of its rows": (0.33757, 0.35526, 0.58797)}
_GENERATIONS, _TRAINING_TRIALS = 25, 3  # the paper's


def _table_2(findings: Findings) -> Iterator[Table]:
    fitness = column("fitness")
    if found := {
        name: fitness(findings, name, "training") for name in _NAMES if findings.has(name, "training")
    }:
        runs = pd.DataFrame(found).reindex(columns=list(_NAMES))
        below = pd.DataFrame({"Average": runs.mean(), **_PRINTED}, list(_NAMES)).T
        shown = pd.concat([runs.rename(index=str), below]).map(number, digits=3).rename(columns=_NAMES)
        caption = (
            "The test fitness of each run's fittest genome. The paper lists ten genomes of three trials "
            "each, and two of its averages are not those of its rows. It gives no weights for its "
            "fitness, so only the order of the groups can be compared."
        )
        data = (
            runs.melt(var_name="condition", value_name="fitness", ignore_index=False).dropna().reset_index()
        )
        yield Table(
            "table-2", "Table 2: the three groups' fitness", caption, data, shown.reset_index(names="Run")
        )


def _probes(findings: Findings, rule: Rule) -> Probes:
    subject = findings.subject(_FREE, rule)
    plain, robots = subject.simulation, max(subject.simulation.task.robots)
    reach = (plain.task.radius + plain.program.scene.items["food"].radius) * (1 + 1e-6)  # float32's rounding

    def at_the_food(recording: Recording) -> Roles:
        food = recording.items["food"][:, None]
        gaps = np.hypot(recording.x - food[..., 0], recording.y - food[..., 1])
        return Roles(["food"], (gaps <= reach).astype(np.int16) - 1)

    flow = Flow(plain.program_for(robots), subject.networks)
    trials = {"robots": robots, "trials": TEST_TRIALS, "seed": findings.sample.seed}
    return probes(Footage(Tapped(plain, robots), subject.networks, flow, at_the_food, **trials))


def _table_3(arrival: Arrival, rule: Rule, *, is_disturbed: bool) -> Table:
    example = arrival.example
    data = pd.DataFrame({"Step": example.steps, "A1 at food": np.array(example.steps) >= example.step})
    others = [robot for robot in range(len(example.actions["rotate"])) if robot != example.robot]
    for count, robot in enumerate(others, 2):
        data[f"Speed A{count}"], data[f"Rotation A{count}"] = (x[robot] for x in example.actions.values())
    shown = data.iloc[:, :2].astype(str).join(data.iloc[:, 2:].map(number, digits=4))
    caption = (
        f"The best controller by {RULE_NAMES[rule]} with free communication, in test trial {example.trial}. "
        f"Over {arrival.trials} trials, withholding the news of the first arrival moves the others' motors "
        f"by {with_interval(*arrival.reaction, 3)} of their range."
    ) + " In these trials no robot leaves or joins." * is_disturbed
    name, again = ("table-3", "") if rule == "training" else (f"table-3-{rule}", " again")
    return Table(name, f"Table 3{again}: the others' motors as the first agent arrives", caption, data, shown)


def _figure_5(traces: dict[Rule, Trace]) -> Plot:
    agents = range(min(len(trace.arrivals) for trace in traces.values()))
    cells = [(agent, rule, trace) for agent in agents for rule, trace in traces.items()]
    titles = [f"Agent {agent + 1}, best by {RULE_NAMES[rule]}" for agent, rule, _ in cells]
    figure, panels = charts.panels(titles, len(traces), shape=0.2, labels=("Step", "Frequency"))
    for axes, (agent, _, trace) in zip(panels, cells, strict=True):
        axes.plot(trace.steps, trace.signals[0][agent], color=COLOURS[0], lw=0.7, drawstyle="steps-post")
        if arrival := trace.arrivals[agent]:
            axes.axvline(arrival, label="The agent arrives", **charts.series(1))
        axes.set(ylim=(-1.15, 1.15), yticks=(-1, 0, 1))
    charts.add_legend(figure)
    caption = "The trials of Table 3."
    return Plot.of(figure, "figure-5", "Figure 5: the agents' frequencies in free communication", caption)


def _gain(after: int) -> Values:
    """How much a run's best validation fitness rose after a generation, if it went on."""

    def values(findings: Findings, name: str, rule: Rule) -> pd.Series:
        curves, seeds = findings.evidence.curves, findings.runs(name, rule).seed
        curves = curves[curves.condition == name]
        early, late = (
            x.groupby("seed").record_fitness.max()
            for x in (curves[curves.generation <= after], curves[curves.generation > after])
        )
        return (late - early).reindex(seeds)

    return values


def _noise(findings: Findings, name: str, rule: Rule) -> pd.Series:
    return column("fitness_sd")(findings, name, rule) / math.sqrt(_TRAINING_TRIALS)


def _luck(findings: Findings, name: str, rule: Rule) -> pd.Series:
    return column("training_fitness")(findings, name, rule) - column("fitness")(findings, name, rule)


def _claims() -> list[Claim]:
    pairs = (_SILENT, _FIXED), (_SILENT, _FREE), (_FREE, _FIXED)
    motors = {"motors_before": "change of the others' motors in 2 steps before", "motors_after": "after"}
    signal = {
        "signal_before": "change of signal a step before",
        "signal_jump": "one step after",
        "signal_after": "later",
    }
    claims = {
        25: (
            "No communication beats a hard-coded signal and a free one, which are alike.",
            [versus("Test fitness", *pair, column("fitness")) for pair in pairs],
        ),
        26: (
            "Silent controllers sweep along the edges.",
            [
                level(
                    "Share of the search within a body's width of a wall, 0.32 by chance",
                    _SILENT,
                    column("near_wall"),
                )
            ],
        ),
        27: (
            "Most communicating controllers fail, and the others ignore signals.",
            [
                *(counts("80% of agents arrive", name, column("succeeded")) for name in _NAMES),
                *(level("Fitness lost when deaf", x, column("loss_when_deaf"), 3) for x in (_FREE, _FIXED)),
            ],
        ),
        28: (
            "The first arrival leaves the others' motors as they were.",
            [behaves(x, motors, 3) for x in (_FREE, _FIXED)],
        ),
        29: (
            "An agent's signal jumps one step after it arrives, and then stays.",
            [behaves(_FREE, signal, 3)],
        ),
        30: (
            "More than 25 generations bring nothing new.",
            [
                level(f"Validation fitness gained after generation {after}", name, _gain(after), 3)
                for after in (_GENERATIONS - 10, _GENERATIONS)
                for name in _NAMES
            ],
        ),
        31: (
            "Three trials are too few to score a genome.",
            [
                *(level("Standard error of three trials", name, _noise, 3) for name in _NAMES),
                *(level("Highest training fitness minus test fitness", name, _luck, 3) for name in _NAMES),
            ],
        ),
    }
    return [Claim(k, *claim) for k, claim in claims.items()]


def exhibits(findings: Findings) -> Iterator[Exhibit]:
    yield from _table_2(findings)
    rules = [rule for rule in findings.rules[::-1] if findings.has(_FREE, rule)]
    if rules and findings.subject(_FREE, rules[0]).simulation.task.all_channels():
        found = {rule: _probes(findings, rule) for rule in rules}
        is_disturbed = findings.subject(_FREE, rules[0]).simulation.task.disturbance is not None
        for rule, x in found.items():
            if x.first_arrival:
                yield _table_3(x.first_arrival, rule, is_disturbed=is_disturbed)
        yield _figure_5({rule: x.signals_over_time for rule, x in found.items()})
    note = (
        "Deafness also takes away what a constant signal gives, such as the others' direction. A gain after "
        "generation 25 needs a study with more generations."
    )
    yield claims_table(findings, _claims(), note)
