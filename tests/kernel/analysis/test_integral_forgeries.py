"""Forged facts of integrals, squeezed limits and whole numbers. Each list has a solution."""

import pytest
from kernel.forging import all_caught, left_open
from support import assert_no_transplant

from uaproof.errors import Rejected
from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.analysis.rules.calculus import Expand, Squeeze
from uaproof.kernel.analysis.rules.integrals import Comparison, CutIntegral, Integrable, Summand
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import never
from uaproof.kernel.core.terms import NEG, NIL, POS, negation
from uaproof.reading.formulas.meaning import parse
from uaproof.search.completion import OPEN
from uaproof.tactics.reals.whole import WholeCut


def formula(text):
    return normal(parse(str(text)))


def integrable(text):
    integral = formula(text)
    return lambda: never(negation(defined(integral))), Integrable(integral, 4, OPEN, OPEN)


def comparison(integral, low, high, signs, path="t", weight=1):
    summand = Summand(parse(str(weight)), formula(integral), parse(path))
    ends = formula(low), None if high is None else formula(high)
    return Comparison((summand,), "t", *ends, signs, OPEN, OPEN)


def squeeze(low, high, value, reach=1):
    return Squeeze(0, parse(low), parse(high), reach, 4, parse(value), OPEN, OPEN)


def cut(text):
    return WholeCut(formula(text), OPEN, OPEN)


UNIT, ONE_LIMIT = "integral(1, t, 0, 1)", ["limit(1 + 1/t, t, inf) == 1"]
FORGERIES = [
    ("a variable", ["0 < x < 1"], cut("x")),
    ("half of a floor", ["1 < x < 2"], cut("floor(x)/2")),
    ("a fractional constant", ["0 < x < 1"], cut("floor(x) + 1/2")),
    ("a reciprocal", ["2 < x < 3"], cut("1/floor(x)")),
    ("undefined", ["x == 0"], cut("floor(1/x)")),
    ("a pole at an end", *integrable("integral(1/t, t, 0, 1)")),
    ("a pole that a case hides", *integrable("integral(if(t > 0, 1/t, 0), t, 0, 1)")),
    ("a divisor that jumps", *integrable("integral(1/(t + step(-t, 1)), t, 0, 1)")),
    ("too slow a decay", *integrable("integral(1/t, t, 1, inf)")),
    ("too slow to the left", *integrable("integral(exp(-t), t, -inf, 0)")),
    ("undefined inside", *integrable("integral(sqrt(t), t, -1, 1)")),
    (
        "a limit of something else",
        *integrable("limit(integral(exp(-t)*b, t, 0, b), b, inf)"),
    ),
    (
        "the point is beyond a pole",
        ["integral(1/t, t, 1, 2) > 0"],
        CutIntegral(formula("integral(1/t, t, 1, 2)"), formula(-1), OPEN),
    ),
    (
        "the point is undefined",
        ["x == 0", f"{UNIT} > 0"],
        CutIntegral(formula(UNIT), parse("1/x"), OPEN),
    ),
    ("another sign", [f"{UNIT} > 0"], comparison(UNIT, 0, 1, NIL)),
    ("no such signs", ["x > 0"], comparison("integral(t, t, -1, 1)", -1, 1, NEG | POS)),
    ("reversed ends", [f"{UNIT} > 0"], comparison(UNIT, 1, 0, NIL | POS, weight=-1)),
    ("the ends may be one", ["x >= 0"], comparison("integral(1, t, 0, x)", 0, "x", POS)),
    ("other ends", ["x > 0"], comparison("integral(t, t, -2, 1)", 0, 1, POS)),
    ("a path with a pole", ["x > 0"], comparison("integral(1, t, -1, 1)", -1, 1, POS, "1/t", -1)),
    (
        "the path runs the other way",
        ["x > 0"],
        comparison("integral(exp(-t), t, 0, inf)", 0, None, POS, "-t", -1),
    ),
    (
        "the path stops short",
        ["x > 0"],
        comparison("integral(exp(-t)*(1 - 2*t), t, 0, inf)", 0, None, POS, "tanh(t)/2"),
    ),
    ("an undefined weight", ["x == 0"], comparison(UNIT, 0, 1, POS, weight="x/x")),
    ("the body is outside", ONE_LIMIT, squeeze("0", "1/t", "0")),
    ("the bounds are apart", ONE_LIMIT, squeeze("0", "2", "0")),
    ("another value", ONE_LIMIT, squeeze("1", "1 + 1/t", "2")),
    ("nothing is in reach", ["limit(1 + t, t, 0) == 1"], squeeze("0", "0", "0", reach=-1)),
    ("floors have a limit", ["limit(floor(t)/t, t, inf) == 1"], Expand(0, 4, None, OPEN)),
    (
        "floors at two rates",
        ["limit(floor(2*t) - floor(t) - floor(t + 1/2), t, inf) == 0"],
        Expand(0, 4, None, OPEN),
    ),
    ("undefined inside, backwards", *integrable("integral(sqrt(t), t, 1, -1)")),
    ("a pole in a sum", *integrable("integral(step(t, 1) + if(t > 0, 1/t, 0), t, 0, 1)")),
    ("the limit is at a point", *integrable("limit(integral(1/t^2, t, -1, b), b, 0)")),
    ("the end moves another way", *integrable("limit(integral(exp(-t), t, 0, -b), b, inf)")),
    (
        "the point may be beyond a pole",
        ["x < 0", "x*y > 0", "integral(1/t, t, 1, 2) > 0"],
        CutIntegral(formula("integral(1/t, t, 1, 2)"), formula("y"), OPEN),
    ),
    (
        "a part does not exist",
        lambda: never(negation(defined(formula("integral(1/t, t, 0, 2)")))),
        CutIntegral(formula("integral(1/t, t, 0, 2)"), formula(1), OPEN),
    ),
    ("the ends may be reversed", ["x*y < 0"], comparison("integral(1, t, 0, x)", 0, "x", POS)),
    (
        "the integral does not exist",
        lambda: never(negation(defined(formula("integral(1/t, t, 0, 1)")))),
        comparison("integral(1/t, t, 0, 1)", 0, 1, POS),
    ),
    (
        "the body is undefined between the bounds",
        lambda: never(negation(defined(formula("limit(0*sqrt(-1 - t^2), t, inf)")))),
        squeeze("0", "0", "0"),
    ),
    (
        "half a floor's rate",
        ["limit(floor(t) - floor(t/2) - floor(t/2 + 1/2), t, inf) == 0"],
        Expand(0, 4, None, OPEN),
    ),
    (
        "a value that is undefined where the limit is negative",
        ["limit(x + 1/t, t, inf) < 0"],
        squeeze("x", "x + 1/t", "exp(log(x))"),
    ),
]


test_a_forgery_is_caught = all_caught(FORGERIES)


@pytest.mark.parametrize("text", ["integral(t, t, a, b)", "integral(b*t, t, -inf, b)"])
def test_an_integral_is_rebuilt_from_its_parts(text):
    parts = Integral.of(parse(text))
    assert Integral.of(parts.term()) == parts


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("floor(x) + floor(y) <= floor(x + y)", "floor(x) + floor(y) >= floor(x + y)"),
        (
            "integral(tanh(t)*exp(-t^2), t, -inf, inf) == 0",
            "integral(sigmoid(t)*exp(-t^2), t, -inf, inf) == 0",
        ),
        ("limit(x*sign(sin(1/x)), x, 0) == 0", "limit(sign(sin(1/x)), x, 0) == 0"),
    ],
)
def test_a_proof_does_not_serve_a_false_claim(true, false):
    assert_no_transplant(*({"kind": "holds", "formula": f} for f in (true, false)), tries=30)


@pytest.mark.parametrize(
    "step",
    [
        comparison("integral(1, t, 0, 1)", 0, 1, POS, weight="x/x"),
        comparison("integral(1, t, 0, 1)", 0, 1, POS, weight="integral(t, t, 0, 1)"),
        comparison("integral(t, t, 0, 1)", 0, 1, NEG),
        comparison("integral(1, t, 0, 1)", 0, 1, POS, "sqrt(t)"),
        comparison("integral(1/sqrt(t), t, 0, 1)", 0, 1, POS, "t^2"),
        comparison("integral(exp(-t), t, 0, inf)", 0, None, POS, "t + t^3"),
        CutIntegral(parse("integral(1, t, 0, x/x)"), formula(0), OPEN),
        CutIntegral(formula("integral(1, t, 0, 1/x)"), formula(0), OPEN),
        Integrable(formula("integral(1, t, 0, 1/x)"), 4, OPEN, OPEN),
        Integrable(parse("integral(1, t, 0, x + x)"), 4, OPEN, OPEN),
        comparison(UNIT, 1, 0, NEG),
        comparison("integral(1, t, 0, x)", 0, "x", POS),
    ],
)
def test_a_step_outside_its_hypotheses_is_rejected(step):
    with pytest.raises(Rejected):
        left_open(never(), step)
