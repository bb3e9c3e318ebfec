"""Martins and Urbano's two-role task: Table 1, Figures 2 to 4, and the Friedman tests."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rolecall.analysis.statistics import friedman
from rolecall.engine.backend import Backend
from rolecall.report.study.exhibits import Exhibit, Plot, Table
from rolecall.report.study.findings import RULE_NAMES, Findings, number, p_value
from rolecall.report.study.papers.claims import (
    Answer,
    Check,
    Claim,
    at_sizes,
    behaves,
    claims_table,
    column,
    leaders,
    level,
    more_often,
    scales,
    span,
    versus,
)
from rolecall.report.study.papers.scaling import CAPTION, scaling_figure
from rolecall.tasks import Patrol
from rolecall.world.channels import signal_field
from rolecall.world.simulation import Simulation
from rolecall.world.state import X, Y
from rolecall.world.trials import trials_for_each

_NAMES = {"norole-bf": "noRole-BF", "bf": "role-BF", "crf": "role-CRF", "tcd": "role-TCD"}
_FIGURES = {2: ("4", "four robots"), 3: ("6", "six robots"), 4: ("mixed", "two and ten robots")}
_CONTROL = "patrol-norole-tcd-mixed"
_FRIEDMAN = {
    ("patrol-bf-4", "patrol-tcd-4"): 0.179,
    ("patrol-tcd-6", "patrol-crf-6"): 7.78e-5,
    ("patrol-tcd-mixed", "patrol-crf-mixed"): 0.062,
}
_CODE = {
    "searching_signal": "signal while searching",
    "finder_signal": "the finder's",
    "others_signal": "the others'",
}
_ROAM = {"others_roam": "how far the others roam, m", "crowded": "share of steps with a crowded corridor"}
_ALL = "Score at all sizes", column("overall")


def _intruded(robots: int, backend: Backend) -> dict[str, float]:
    """One step with a robot on the light, a second 0.25 m from it, and the rest 0.75 m. The first emits 1."""
    scores: dict[str, float] = {}
    for fitness in "bf", "crf":
        task = Patrol.parse({"fitness": fitness, "steps": 1, "collisions": "ignore"})
        simulation = Simulation(task, backend)
        states = simulation.start(trials_for_each(1, [robots], seed=0, purpose="test").keys, robots)
        states[X][0, :, 0] = task.light.x - np.array([0, 0.25] + [0.75] * (robots - 2))
        states[Y][0, :, 0] = task.light.y
        states[signal_field(simulation.task, 0)][0, :, 0] = np.arange(robots) == 0
        backend.advance(simulation.program_for(robots).judge, states, None, 1)
        total, parts = simulation.scores(states, "fitness")
        scores |= {name.upper(): float(x[0]) for name, x in (parts | {fitness: total}).items()}
    return scores


def _table_1(backend: Backend) -> Table:
    data = pd.DataFrame({"Robots": robots} | _intruded(robots, backend) for robots in (2, 4, 6, 10))
    shown = data.map(number).assign(Robots=data.Robots.astype(str))
    caption = (
        "One robot is at the light and a second intrudes. The fitness functions that evolution uses score it."
    )
    return Table("table-1", "Table 1: BF and CRF for different numbers of robots", caption, data, shown)


def _friedman(findings: Findings) -> Iterator[Table]:
    trials = findings.evidence.trials
    rows: list[dict[str, Any]] = []
    for pair, printed in _FRIEDMAN.items():
        for rule in (rule for rule in findings.rules[::-1] if all(findings.has(name, rule) for name in pair)):
            scores = trials[trials.chosen_by == rule].pivot_table("score", ["robots", "trial"], "condition")
            paired = scores[list(pair)].dropna()
            for blocks, table in ("trials", paired), ("sizes", paired.groupby("robots").mean().round(9)):
                test = friedman(*table.to_numpy().T)._asdict()
                names = {"first": pair[0], "second": pair[1], "chosen_by": rule, "blocks": blocks}
                rows.append(names | test | {"paper_p": printed})
    shown = [
        {
            "Controllers": f"{x['first']}, {x['second']}".replace("patrol-", ""),
            "Chosen by": RULE_NAMES[x["chosen_by"]],
        }
        | {"Blocks": x["blocks"], "Wins": str(x["wins"]), "Losses": str(x["losses"])}
        | {"p": p_value(x["p"]), "Paper's p": p_value(x["paper_p"])}
        for x in rows
    ]
    caption = (
        "Each compares two single controllers, and says nothing of the fitness functions that evolved them. "
        "The paper does not name its blocks, so both trials and group sizes are tried. Wins are the first's."
    )
    if rows:
        title = "Friedman tests between single controllers"
        yield Table("friedman", title, caption, pd.DataFrame(rows), pd.DataFrame(shown))


def _claims(table_1: pd.DataFrame) -> list[Claim]:
    def rising(name: str) -> Check:
        answer = Answer(", ".join(map(number, table_1[name])), "")
        return Check(f"{name} with 2, 4, 6 and 10 robots", lambda *_: answer)

    def compared(first: str, second: str) -> Check:
        return versus(_ALL[0], f"patrol-{first}", f"patrol-{second}", _ALL[1])

    def scores(condition: str, *robots: int) -> list[Check]:
        return [level(f"Score with {size} robots", f"patrol-{condition}", at_sizes(size)) for size in robots]

    silent = [(f"patrol-bf-{group}", f"patrol-norole-bf-{group}") for group, _ in _FIGURES.values()]
    silent.append(("patrol-tcd-mixed", _CONTROL))
    experiments = [f"patrol-{name}-{group}" for group, _ in _FIGURES.values() for name in _NAMES]
    claims = {
        1: ("With an intruder, BF and CRF rise with the group's size.", [rising("BF"), rising("CRF")]),
        2: (
            "Trained on 4, noRole-BF does 3 and 4 robots, and no more.",
            [scales("patrol-norole-bf-4", 3, 4)],
        ),
        3: (
            "Trained on 4, BF and TCD scale from 2 to 6, and are alike.",
            [scales("patrol-bf-4", 2, 6), scales("patrol-tcd-4", 2, 6), compared("bf-4", "tcd-4")],
        ),
        4: (
            "All emit 0 until the finder emits 1, and the others then orbit in place.",
            [behaves(f"patrol-{x}-4", measures) for x in ("bf", "tcd") for measures in (_CODE, _ROAM)],
        ),
        5: (
            "Trained on 4, CRF scales from 2 to 5, and elects a leader before anyone finds the light.",
            [
                scales("patrol-crf-4", 2, 5),
                behaves("patrol-crf-4", {"leader_margin": "loudest minus next, while searching"}),
            ],
        ),
        6: ("With NEAT, BF is enough to evolve the task.", [scales("patrol-bf-4", 4, 4)]),
        7: (
            "The task needs no communication, but scaling does.",
            [*(versus("Sizes scaled over", *pair, span) for pair in silent), scales(_CONTROL, 2, 10)],
        ),
        8: ("Trained on 6, noRole-BF does only 6 and 7 robots.", [scales("patrol-norole-bf-6", 6, 7)]),
        9: (
            "Trained on 6, BF is poor although it is fit: all echo 1 and spin, even in the corridor.",
            [
                level("Training fitness", "patrol-bf-6", column("training_fitness")),
                *(scales("patrol-bf-6", 6, 6), behaves("patrol-bf-6", _CODE), behaves("patrol-bf-6", _ROAM)),
            ],
        ),
        10: (
            "CRF and TCD do better with 7 to 9 robots when trained on 6 than on 4.",
            [
                versus("Score with 7 to 9", f"patrol-{x}-6", f"patrol-{x}-4", at_sizes(7, 8, 9))
                for x in ("crf", "tcd")
            ],
        ),
        11: ("Trained on 6, TCD is poor with 2 robots.", scores("tcd-6", 2)),
        12: ("Trained on 6, TCD beats CRF.", [compared("tcd-6", "crf-6")]),
        13: (
            "Trained on 2 and 10, noRole-BF does 2 robots, and declines with more.",
            scores("norole-bf-mixed", 2, 6, 10),
        ),
        14: (
            "Trained on 2 and 10, BF inverts the code, and does only 2 robots.",
            [scales("patrol-bf-mixed", 2, 2), *scores("bf-mixed", 3, 10), behaves("patrol-bf-mixed", _CODE)],
        ),
        15: (
            "Trained on 2 and 10, TCD and CRF scale from 2 to 10, are the best of all, and are alike.",
            [
                *(scales("patrol-tcd-mixed", 2, 10), scales("patrol-crf-mixed", 2, 10)),
                compared("tcd-mixed", "crf-mixed"),
                more_often("Runs that succeed", "patrol-tcd-mixed", "patrol-crf-mixed", column("succeeded")),
                *(compared(f"{x}-mixed", f"{x}-6") for x in ("tcd", "crf")),
                leaders(_ALL[0], experiments, _ALL[1], 4),
            ],
        ),
    }
    return [Claim(k, *claim) for k, claim in claims.items()]


def exhibits(findings: Findings) -> Iterator[Exhibit]:
    yield (table_1 := _table_1(findings.backend))
    for count, (group, words) in _FIGURES.items():
        row = {f"patrol-{name}-{group}": label for name, label in _NAMES.items()}
        row |= {_CONTROL: "noRole-TCD (added)"} if group == "mixed" else {}
        if figure := scaling_figure(findings, {"": row}):
            yield Plot.of(figure, f"figure-{count}", f"Figure {count}: evolved with {words}", CAPTION)
    yield from _friedman(findings)
    note = (
        "Behaviour is seen at the smallest trained size: searching lasts until a robot enters the corridor, "
        "and the rest is of the last steps of trials that end with a finder at the light."
    )
    yield claims_table(findings, _claims(table_1.data), note)
