"""The activations as C and as Python. Each is traced, so exported code does the engine's very sums."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from rolecall.engine.activations import ACTIVATIONS
from rolecall.engine.layout import Field, Kind, Layout
from rolecall.engine.memory import load, store
from rolecall.engine.packed import Activation
from rolecall.engine.trace import Phase


class Dialect(NamedTuple):
    """How a language writes numbers and operations. A key with a kind, that of the operands, goes first."""

    number: Callable[[float], str]
    whole: Callable[[int], str]
    operations: Mapping[str | tuple[str, Kind], str]


class Line(NamedTuple):
    name: str
    kind: Kind
    expression: str


class Formula(NamedTuple):
    """A function of `z`, whose value is that of its last line."""

    lines: list[Line]
    operations: set[str]


_COMMON: dict[str | tuple[str, Kind], str] = {
    "add": "{} + {}",
    "subtract": "{} - {}",
    "multiply": "{} * {}",
    "divide": "{} / {}",
    "negate": "-{}",
    "and": "{} & {}",
    "or": "{} | {}",
    "xor": "{} ^ {}",
    "shift_left": "{} << {}",
    "shift_right": "{} >> {}",
    "less": "{} < {}",
    "less_unsigned": "{} < {}",
    "less_equal": "{} <= {}",
    "equal": "{} == {}",
    "not_equal": "{} != {}",
    "as_bits": "as_bits({})",
    "from_bits": "from_bits({})",
}


def c_float(value: float) -> str:
    if np.isfinite(value):
        return f"{np.float32(value)!s}f"
    return "NAN" if np.isnan(value) else "-INFINITY" if value < 0 else "INFINITY"


# Integers are unsigned in both, since C leaves the overflow of signed ones undefined.
C = Dialect(
    c_float,
    lambda bits: f"{bits:#x}u" if bits > 255 else f"{bits}u",
    _COMMON
    | {
        ("less", Kind.INT): "(int32_t){} < (int32_t){}",
        ("less_equal", Kind.INT): "(int32_t){} <= (int32_t){}",
        "select": "{} ? {} : {}",
        "fma": "fmaf({}, {}, {})",
        "floor": "floorf({})",
        "int_to_float": "(float)(int32_t){}",
        "float_to_int": "(uint32_t)(int32_t){}",
    },
)
_ROUNDED, _WRAPPED = ("add", "subtract", "multiply"), ("add", "subtract", "multiply", "shift_left")
PYTHON = Dialect(
    lambda value: repr(value) if np.isfinite(value) else f"float('{value}')",
    lambda bits: f"{bits:#x}" if bits > 255 else str(bits),
    _COMMON
    | {(name, Kind.FLOAT): f"_single({_COMMON[name]})" for name in _ROUNDED}
    | {(name, Kind.INT): f"({_COMMON[name]}) & 0xffffffff" for name in _WRAPPED}
    | {
        ("less", Kind.INT): "_signed({}) < _signed({})",
        ("less_equal", Kind.INT): "_signed({}) <= _signed({})",
        "divide": "_divide({}, {})",
        "select": "{1} if {0} else {2}",
        "fma": "_fma({}, {}, {})",
        "floor": "_floor({})",
        "int_to_float": "_single(_signed({}))",
        "float_to_int": "int({}) & 0xffffffff",
        "as_bits": "_as_bits({})",
        "from_bits": "_from_bits({})",
    },
)


def formula(activation: Activation, dialect: Dialect) -> Formula:
    z = Field("z")
    tape = Phase("activation", lambda: store(z, ACTIVATIONS[activation](load(z))), Layout(), 1).tape
    lines: dict[str, Line] = {}  # by expression, so that none is worked out twice
    terms: dict[int, str] = {}  # by place on the tape
    used = set()

    def term(place: int) -> str:
        """Write only the lines that the result depends on: C compilers warn of the others."""
        operation, kind, operands, detail = tape[place]
        if operation == "load":
            return "z"
        if operation == "constant":
            bits = detail % 2**32
            number = float(np.uint32(bits).view(np.float32))
            return dialect.number(number) if kind == Kind.FLOAT else dialect.whole(bits)
        if place not in terms:
            of = tape[operands[0]].kind
            assert kind
            assert of
            form = dialect.operations.get((operation, of)) or dialect.operations[operation]
            expression = form.format(*map(term, operands))
            terms[place] = lines.setdefault(expression, Line(f"t{len(lines)}", kind, expression)).name
            used.add(operation)
        return terms[place]

    term(tape[-1].operands[-1])
    return Formula(list(lines.values()), used)
