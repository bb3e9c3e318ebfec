"""The floors that any solution should beat. They run on every task."""

from rolecall.world import Lanes, Senses


def idle(senses: Senses) -> dict[str, float]:
    """Wheels at rest, and every other output at 0."""
    return {wheel: 0.5 for wheel in ("left", "right") if wheel in senses.outputs}


def random(senses: Senses) -> list[Lanes]:
    return [senses.random(name, low=-1.0 if signed else 0.0) for name, signed in senses.outputs.items()]
