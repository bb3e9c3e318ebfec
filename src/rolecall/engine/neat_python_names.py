"""neat-python's names for the activations."""

from rolecall.engine.packed import Activation

_STEEPER = {Activation.LOGISTIC: 5.0, Activation.TANH: 2.5}

# Each of its functions is our activation of z times a factor.
FUNCTIONS: dict[str, tuple[Activation, float]] = {
    "sigmoid" if kind == Activation.LOGISTIC else kind.name.lower(): (kind, _STEEPER.get(kind, 1.0))
    for kind in Activation
}
