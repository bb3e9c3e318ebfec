"""The papers' own figures and tables, redrawn, and the numbers that bear on their claims."""

from collections.abc import Iterator

from rolecall.analysis.study.papers import FORAGING, THREE_ROLES, TWO_ROLES
from rolecall.report.study.exhibits import Exhibit
from rolecall.report.study.findings import Findings
from rolecall.report.study.papers import foraging, three_roles, two_roles

_EXHIBITS = {TWO_ROLES: two_roles.exhibits, THREE_ROLES: three_roles.exhibits, FORAGING: foraging.exhibits}


def exhibits_of(findings: Findings) -> Iterator[Exhibit]:
    if findings.paper:
        yield from _EXHIBITS[findings.paper](findings)
