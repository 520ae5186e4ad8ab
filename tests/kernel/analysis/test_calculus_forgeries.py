"""Forged facts of calculus. Each list of conditions has a solution."""

import pytest
from flint import fmpq
from kernel.forging import all_caught, left_open, terms

from uaproof.kernel.analysis.rules.analysis import Identity, MeanValue
from uaproof.kernel.analysis.rules.calculus import Diverge, Expand, Integrate, Piece, Rewrite
from uaproof.kernel.analysis.rules.integrals import Integrable
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.steps import never
from uaproof.kernel.core.terms import (
    NIL,
    ONE,
    POS,
    TRUE,
    ZERO,
    X,
    call,
    compare,
    if_,
    make,
    negation,
    substitute,
)
from uaproof.reading.formulas.meaning import parse
from uaproof.search.completion import OPEN
from uaproof.tactics.reals.calculus import SineSign


def mean_value(function, signs, given=TRUE, ends=(ZERO, ONE)):
    return MeanValue(parse(function), "t", *ends, given, signs, OPEN, OPEN, OPEN)


JUMP = "if(t < 1/2, 1, 1 + 0*relu(t))"
G = make("smooth", (X,), ("g", 0))
"""A smooth function may vanish on a fat Cantor set."""


def integral(body):
    return make("integral", (body, ZERO, ONE), ("x",))


def enclosed(body):
    """That an integral exists, because its body is between -1 and 1."""
    step = Integrate(0, (), (Piece(ZERO, fmpq(1), OPEN),), 4, ZERO, OPEN)
    return never(negation(defined(integral(body)))), step


WILD = integral(call("sign", G))
FORGERIES = [
    (
        "the jumps have positive measure",
        lambda: never(negation(defined(WILD))),
        Integrable(WILD, 4, OPEN, OPEN),
    ),
    ("bounded jumps have positive measure", *enclosed(call("sign", G))),
    ("the jumps of a choice have", *enclosed(if_(compare(G, "==", 0), 1, 0))),
    ("the jumps of a power have", *enclosed(call("pow", 0, G**2))),
    ("the slope is nowhere defined", ["x > 0"], mean_value("sqrt(t - t)", POS)),
    ("the premise is undefined", ["x < 0"], mean_value("x*t", NIL | POS, parse("0*log(x) == 0"))),
    ("another value", ["limit(sin(t)/t, t, 0) == 1"], Expand(0, 4, ZERO, OPEN)),
    ("another body", ["limit(sin(t)/t, t, 0) == 1"], Rewrite(0, ZERO, OPEN, OPEN)),
    (
        "all of the slack is used",
        [f"integral({JUMP}, t, 0, 1) == 1"],
        Integrate(0, (), (Piece(ZERO, fmpq(1), OPEN),), 4, ZERO, OPEN),
    ),
    (
        "the pole may be outside",
        ["x < 1", "integral(1/t, t, x, 1) > 0"],
        Diverge(0, ZERO, 1, 4, OPEN),
    ),
    ("outside the arch", ["sin(x) < 0"], SineSign(parse("sin(x)"), 0, OPEN)),
    (
        "a side may be undefined",
        ["x + y <= 0", "y >= 0"],
        Identity(*terms("exp(log(x))", "x"), OPEN),
    ),
    ("a pole at an end", ["x > 0"], mean_value("-1/t", POS)),
    ("the ends are one", ["x > 0"], mean_value("t", POS, ends=(ONE, ONE))),
    ("the ends are reversed", ["x > 0"], mean_value("t", POS, ends=(ONE, ZERO))),
    ("another integrand", [f"integral({JUMP}, t, 0, 1) == 1"], Rewrite(0, ZERO, OPEN, OPEN)),
    ("another one, backwards", [f"integral({JUMP}, t, 1, 0) == -1"], Rewrite(0, ZERO, OPEN, OPEN)),
    (
        "a pole on an empty piece",
        ["integral(abs(t), t, 0, 1) > 0"],
        Integrate(
            0, (ZERO,), tuple(Piece(p, fmpq(), OPEN) for p in terms("1/t", "t^2/2")), 4, None, OPEN
        ),
    ),
    (
        "another primitive",
        ["integral(abs(t), t, 0, 1) > 0"],
        Integrate(0, (), (Piece(ZERO, fmpq(), OPEN),), 4, ZERO, OPEN),
    ),
]


test_a_forgery_is_caught = all_caught(FORGERIES)


@pytest.mark.parametrize(
    "body",
    [
        if_(compare(2 * X, ">", 1), call("tanh", G), 0),
        call("pow", call("sigmoid", G), ONE / 3),
        call("sign", X + substitute(G, {"x": ONE})),
        call("abs", call("tanh", make("diff", (G, X), ("x", 1)))),
    ],
)
def test_a_smooth_function_that_places_no_jump_may_be_enclosed(body):
    assert left_open(*enclosed(body))
