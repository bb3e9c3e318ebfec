"""What every back end does."""

from collections.abc import Sequence
from typing import Protocol

from rolecall.engine.packed import Networks
from rolecall.engine.states import States
from rolecall.engine.trace import Phase


class Backend(Protocol):
    robots_at_once: int  # in one call of `advance`: enough to keep it busy, few enough to keep memory flat
    is_remote: bool  # a call costs a journey, so small jobs are better done on the CPU
    workers: int  # threads on which calls may run side by side

    def advance(self, phases: Sequence[Phase], states: States, networks: Networks | None, steps: int) -> None:
        """Run the phases in order, `steps` times or until it ends, on every running trial, in place.

        Trial k is driven by `networks[states.network[k]]`. A fault in any trial raises `RolecallError`.
        """
