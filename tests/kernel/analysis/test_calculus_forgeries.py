"""Forged facts of calculus. Each list of conditions has a solution."""

from flint import fmpq
from kernel.forging import all_caught, terms

from uaproof.kernel.analysis.rules.analysis import Identity, MeanValue
from uaproof.kernel.analysis.rules.calculus import Diverge, Expand, Integrate, Piece, Rewrite
from uaproof.kernel.analysis.rules.integrals import Integrable
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.steps import never
from uaproof.kernel.core.terms import NIL, ONE, POS, TRUE, ZERO, X, call, make, negation
from uaproof.reading.formulas.meaning import parse
from uaproof.search.completion import OPEN
from uaproof.tactics.reals.calculus import SineSign


def mean_value(function, signs, given=TRUE, ends=(ZERO, ONE)):
    return MeanValue(parse(function), "t", *ends, given, signs, OPEN, OPEN, OPEN)


JUMP = "if(t < 1/2, 1, 1 + 0*relu(t))"
WILD = make("integral", (call("sign", make("smooth", (X,), ("g", 0))), ZERO, ONE), ("x",))
"""A smooth function may vanish on a fat Cantor set."""
FORGERIES = [
    (
        "the jumps have positive measure",
        lambda: never(negation(defined(WILD))),
        Integrable(WILD, 4, OPEN, OPEN),
    ),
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
