"""Every activation, as a function over lanes. With z = bias + response * sum(weight * source):

    tanh      tanh z                      softplus  0.2 ln(1 + exp 5z), with z held within ±12
    logistic  1 / (1 + exp -z)            clamped   z, held within ±1
    identity  z                           inv       1 / z, and 0 at 0
    relu      max(z, 0)                   log       ln max(z, 1e-7)
    sin       sin 5z, with z within ±12   exp       exp z, with z held within ±60
    gauss     exp -5z², with z in ±3.4    abs       |z|
    elu       z above 0, else exp z - 1   hat       max(1 - |z|, 0)
    lelu      z above 0, else 0.005 z     square    z²
    selu      λz, else λα (exp z - 1)     cube      z³

Those after relu are neat-python's, under its names. Every value is held within ±1e30, even for an infinite
or NaN z, because lanes multiply each other's nodes by zero weights.
"""

from collections.abc import Callable, Sequence

from rolecall.engine.bits import at_most_in_size
from rolecall.engine.lanes import Lanes, where
from rolecall.engine.maths import (
    TANH_LIMIT,
    TANH_SCALE,
    confine,
    exp,
    fma,
    log,
    maximum,
    sin,
    tanh_of_scaled,
)
from rolecall.engine.packed import Activation

Function = Callable[[Lanes], Lanes]

_LARGEST = 1e30
_SELU_LAMBDA, _SELU_ALPHA = 1.0507009873554805, 1.6732632423543772

RARE = [kind for kind in Activation if kind > Activation.RELU]

# Each function takes z times its gain, which `union` folds into the node's bias and weights.
# logistic(z) is (1 + tanh(z / 2)) / 2.
GAINS = dict.fromkeys(Activation, 1.0) | {Activation.TANH: TANH_SCALE, Activation.LOGISTIC: TANH_SCALE / 2}


def squash(sums: Sequence[Lanes]) -> list[Lanes]:
    """The tanh of several sums, in step."""
    return tanh_of_scaled([at_most_in_size(z, TANH_LIMIT * TANH_SCALE) for z in sums])


def to_logistic(squashed: Lanes) -> Lanes:
    return fma(squashed, 0.5, 0.5)


def _finite(function: Function) -> Function:
    # Adding zero turns -0 into 0, as passing through another lane's union would.
    return lambda z: confine(function(z), -_LARGEST, _LARGEST) + 0.0


ACTIVATIONS: dict[Activation, Function] = {
    Activation.TANH: lambda z: squash([z])[0],
    Activation.LOGISTIC: lambda z: to_logistic(squash([z])[0]),
    Activation.IDENTITY: lambda z: confine(z, -_LARGEST, _LARGEST),
    Activation.RELU: lambda z: confine(z, 0.0, _LARGEST),
    Activation.SIN: _finite(lambda z: sin(confine(5 * z, -60.0, 60.0))),
    Activation.GAUSS: _finite(lambda z: exp(-5 * confine(z, -3.4, 3.4) ** 2)),
    Activation.ELU: _finite(lambda z: where(z > 0, z, exp(z) - 1)),
    Activation.LELU: _finite(lambda z: where(z > 0, z, 0.005 * z)),
    Activation.SELU: _finite(lambda z: _SELU_LAMBDA * where(z > 0, z, _SELU_ALPHA * (exp(z) - 1))),
    Activation.SOFTPLUS: _finite(lambda z: 0.2 * log(1 + exp(confine(5 * z, -60.0, 60.0)))),
    Activation.CLAMPED: _finite(lambda z: confine(z, -1.0, 1.0)),
    Activation.INV: _finite(lambda z: where(z == 0, 0.0, 1 / z)),
    Activation.LOG: _finite(lambda z: log(maximum(z, 1e-7))),
    Activation.EXP: _finite(lambda z: exp(confine(z, -60.0, 60.0))),
    Activation.ABS: _finite(abs),
    Activation.HAT: _finite(lambda z: maximum(1 - abs(z), 0.0)),
    Activation.SQUARE: _finite(lambda z: z * z),
    Activation.CUBE: _finite(lambda z: z * z * z),
}
