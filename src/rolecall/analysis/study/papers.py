"""Which paper a study repeats."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from rolecall.analysis.study import behaviour
from rolecall.analysis.study.evidence import Condition, Rule
from rolecall.engine.packed import Networks
from rolecall.experiment.study import STUDIES
from rolecall.experiment.subjects import Subject


class Paper(NamedTuple):
    study: str
    kind: str  # of its tasks
    rule: Rule  # by which it chose among runs
    observe: Callable[[Subject, Networks, int], list[dict[str, float]]]


TWO_ROLES = Paper("two-role-paper", "patrol", "training", behaviour.patrolling)
THREE_ROLES = Paper("three-role-paper", "lights", "test", behaviour.guarding)
FORAGING = Paper("forage-paper", "forage", "training", behaviour.foraging)


def paper_of(conditions: Iterable[Condition]) -> Paper | None:
    """A study repeats a paper if it has just the conditions of a built-in one, whatever their settings."""
    kinds = {condition.name: condition.task.get("kind") for condition in conditions}
    for paper in TWO_ROLES, THREE_ROLES, FORAGING:
        if kinds == dict.fromkeys(STUDIES[paper.study]["conditions"], paper.kind):
            return paper
    return None
