"""The numbers that bear on a paper's claims: for a best controller, as in the paper, and over runs."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rolecall.analysis.statistics import fisher, holm, interquartile_mean, mann_whitney, share
from rolecall.analysis.study.evidence import Rule
from rolecall.report.study.exhibits import Table
from rolecall.report.study.findings import (
    RULE_NAMES,
    Findings,
    NoRunsError,
    number,
    p_value,
    sizes,
    with_interval,
)


class Answer(NamedTuple):
    best: str
    runs: str
    p: float | None = None  # of a test over runs


class Check(NamedTuple):
    measure: str
    answer: Callable[[Findings, Rule], Answer]


class Claim(NamedTuple):
    number: int
    says: str
    checks: Sequence[Check]


Values = Callable[[Findings, str, Rule], pd.Series]  # one for each of a condition's runs, by seed


def column(name: str) -> Values:
    return lambda findings, condition, rule: (
        findings.runs(condition, rule).set_index("seed").reindex(columns=[name])[name].astype(float)
    )


def at_sizes(*robots: int) -> Values:
    return lambda findings, condition, rule: (
        findings.by_size(condition, rule).reindex(columns=robots).mean(axis=1, skipna=False)
    )


def span(findings: Findings, condition: str, rule: Rule) -> pd.Series:
    """How many group sizes a run scales over."""
    runs = findings.runs(condition, rule).set_index("seed")
    return (runs.scales_to - runs.scales_from + 1).fillna(0)


def of(flags: pd.Series) -> str:
    count = int(flags.sum())
    _, low, high = share(count, len(flags))
    return f"{count} of {len(flags)} [{low:.0%}, {high:.0%}]"


def _middle(values: pd.Series, digits: int = 2) -> str:
    known = values.dropna()
    return with_interval(*interquartile_mean(known), digits) if len(known) else "n/a"


def _best(findings: Findings, condition: str, rule: Rule, values: pd.Series) -> float:
    return float(values[findings.evidence.picks[condition, rule].seed])


def scales(condition: str, low: int, high: int) -> Check:
    def answer(findings: Findings, rule: Rule) -> Answer:
        best, runs = findings.best(condition, rule).row, findings.runs(condition, rule)
        surely = sizes(best.surely_scales_from, best.surely_scales_to)
        covers = (runs.scales_from <= low) & (runs.scales_to >= high)
        return Answer(
            f"{sizes(best.scales_from, best.scales_to)} (by the lower bound: {surely})",
            f"{of(runs.succeeded)} succeed; {of(covers)} scale over {sizes(low, high)}",
        )

    return Check(f"Scalable range of {condition}", answer)


def level(measure: str, condition: str, values: Values, digits: int = 2) -> Check:
    def answer(findings: Findings, rule: Rule) -> Answer:
        runs = values(findings, condition, rule)
        return Answer(number(_best(findings, condition, rule, runs), digits), _middle(runs, digits))

    return Check(f"{measure}: {condition}", answer)


def counts(measure: str, condition: str, values: Values) -> Check:
    def answer(findings: Findings, rule: Rule) -> Answer:
        runs = values(findings, condition, rule)
        return Answer("yes" if _best(findings, condition, rule, runs) else "no", of(runs))

    return Check(f"{measure}: {condition}", answer)


def versus(measure: str, first: str, second: str, values: Values) -> Check:
    def answer(findings: Findings, rule: Rule) -> Answer:
        a, b = values(findings, first, rule), values(findings, second, rule)
        if a.hasnans or b.hasnans:
            return Answer("n/a", "n/a")
        best = (number(_best(findings, name, rule, runs)) for name, runs in ((first, a), (second, b)))
        a12, p = mann_whitney(a, b)
        return Answer(" against ".join(best), f"{_middle(a)} against {_middle(b)}; A12 {a12:.2f}", p)

    return Check(f"{measure}: {first} against {second}", answer)


def more_often(measure: str, first: str, second: str, values: Values) -> Check:
    def answer(findings: Findings, rule: Rule) -> Answer:
        a, b = values(findings, first, rule), values(findings, second, rule)
        return Answer("", f"{of(a)} against {of(b)}", fisher(a, b))

    return Check(f"{measure}: {first} against {second}", answer)


def leaders(measure: str, conditions: Sequence[str], values: Values, count: int) -> Check:
    def listed(scores: pd.Series) -> str:
        return "; ".join(f"{name} {number(x)}" for name, x in scores.nlargest(count).items())

    def answer(findings: Findings, rule: Rule) -> Answer:
        runs = {name: values(findings, name, rule) for name in conditions}
        best = pd.Series({name: _best(findings, name, rule, x) for name, x in runs.items()})
        return Answer(listed(best), listed(pd.Series({k: interquartile_mean(x)[0] for k, x in runs.items()})))

    return Check(f"{measure}: the first {count} of {len(conditions)} experiments", answer)


def behaves(condition: str, measures: Mapping[str, str], digits: int = 2) -> Check:
    """`measures` names some columns of the runs' behaviour. Runs in which nothing was seen are left out."""

    def answer(findings: Findings, rule: Rule) -> Answer:
        runs = [column(name)(findings, condition, rule) for name in measures]
        seen = pd.concat(runs, axis=1).dropna()
        best = "; ".join(number(_best(findings, condition, rule, values), digits) for values in runs)
        medians = "; ".join(number(float(x), digits) for x in seen.median())
        return Answer(best, f"{medians} (medians of {len(seen)})" if len(seen) else "not seen in any run")

    return Check(f"{condition}: {'; '.join(measures.values())}", answer)


def _answers(findings: Findings, rule: Rule, checks: list[Check]) -> pd.DataFrame:
    def answer(check: Check) -> Answer:
        try:
            return check.answer(findings, rule)
        except NoRunsError:
            return Answer("no runs yet", "")

    table = pd.DataFrame(map(answer, checks)).astype({"p": float}).assign(p_holm=np.nan)
    table.loc[table.p.notna(), "p_holm"] = holm(table.p.dropna())
    return table


def claims_table(findings: Findings, claims: Sequence[Claim], note: str) -> Table:
    rows = [(f"C{claim.number}", claim.says, check) for claim in claims for check in claim.checks]
    about = pd.DataFrame(
        [(*row, check.measure) for *row, check in rows], columns=["claim", "says", "measure"]
    )
    first = ~about.duplicated(["claim", "says"])
    shown = pd.DataFrame(
        {"Claim": (about.claim + ". " + about.says).where(first, ""), "Measure": about.measure}
    )
    data = []
    for rule, name in zip(findings.rules[::-1], ("Paper's rule", "Validation"), strict=True):
        answers = _answers(findings, rule, [check for *_, check in rows])
        data.append(pd.concat([about.assign(chosen_by=rule), answers], axis=1))
        tests = [
            "" if np.isnan(p) else f"; p {p_value(p)}, Holm {p_value(adjusted)}"
            for p, adjusted in zip(answers.p, answers.p_holm, strict=True)
        ]
        shown[f"{name}: best"], shown[f"{name}: over runs"] = answers.best, answers.runs + pd.Series(tests)
    caption = (
        "By the paper's rule a run's controller is its fittest in training, and the best run is chosen by "
        f"{RULE_NAMES[findings.rules[1]]}. By validation, both are chosen on validation trials. Over runs, "
        "a value is an interquartile mean and brackets hold a 95% interval. Values are compared by "
        f"Mann-Whitney's test and counts by Fisher's, with Holm's correction over each column. {note}"
    )
    tidy = pd.concat(data).sort_index(kind="stable").reset_index(drop=True)
    return Table("claims", "The paper's claims in numbers", caption, tidy, shown, is_prose=True)
