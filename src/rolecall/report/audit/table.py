"""An audit's evidence as one table."""

import math

import pandas as pd

from rolecall.analysis.audit.findings import Findings
from rolecall.report.audit.words import uses

_COLUMNS = "test", "channel", "verdict", "p", "measure", "condition", "effect", "low", "high"


def table_of(found: Findings) -> pd.DataFrame:
    nothing = math.nan
    rows: list[tuple[object, ...]] = [
        ("wired", x.channel, x.verdict, nothing, " > ".join(x.path), "", nothing, nothing, nothing)
        for x in found.wired.channels
    ]
    for told in found.signalling.channels:
        rows += [("signalling", *told[:3], x.state, "", *x.bits) for x in told.states]
    rows += [("listening", *x[:3], "actions", "swap", *x.change) for x in found.listening.channels]
    for use in uses(found):
        rows += [("useful", *use[:3], x.score, x.condition, *x.loss) for x in use.losses]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"channel": "Int64", "verdict": bool})
