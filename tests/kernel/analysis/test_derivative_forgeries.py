"""Derivatives in the logic that do not exist, or have another value. Each is a whole proof."""

import pytest
from flint import fmpq
from kernel.forging import all_fail

from uaproof.errors import Rejected
from uaproof.kernel.analysis.rules.differentiate import Differentiate
from uaproof.kernel.check import derive
from uaproof.kernel.core.logic import applied, fold, forall, guarded, iterated, nth_derivative
from uaproof.kernel.core.rules.ground import Assumption
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.terms import FALSE, ONE, PI, ZERO, call, compare, if_, make, num, var

x, y, k = map(var, "xyk")
HALF, TWO, UNDEFINED, DONE = num(fmpq(1, 2)), num(2), ONE / ZERO, Assumption()
F, EXP, KINK = applied("f", x), call("exp", x), call("relu", x)


def same(a, b):
    return compare(a, "==", b)


def exists(term):
    return make("exists", (term,))


def slope(body, at, order=1):
    return make("diff", (body, at), ("x", order))


def continuous(body, at=ZERO):
    return make("continuous", (body, at), ("x",))


def smooth(argument):
    return make("smooth", (argument,), ("s", 0))


def nth(body, order=ONE, at=ZERO):
    return nth_derivative("x", body, at, order)


def shows(term, *hypotheses):
    """That a derivative exists, or that a formula is continuous."""
    conclusion = term if term.op == "continuous" else exists(term)
    return Sequent(hypotheses, conclusion), Differentiate(term, DONE)


def equals(term, value):
    return Sequent((), same(term, value)), Differentiate(term, DONE)


def derivative_exists(body, at):
    return shows(slope(body, at))


def of_order(order, argument):
    return shows(nth(smooth(argument), order))


def turns(body, count=TWO, start=x):
    return iterated("y", body, count, start)


HAS_SLOPES = forall("y", "real", exists(slope(F, y)))

FORGERIES = [
    ("a kink", *derivative_exists(call("abs", x), ZERO)),
    ("a pole", *derivative_exists(1 / x, ZERO)),
    ("a pole that cancels", *derivative_exists(x / x, ZERO)),
    ("the root of 0", *derivative_exists(call("sqrt", x), ZERO)),
    ("a power at 0", *derivative_exists(call("pow", x, HALF), ZERO)),
    ("a jump", *derivative_exists(if_(compare(x, ">", 0), 1, 0), ZERO)),
    ("a floor", *derivative_exists(call("floor", x), ZERO)),
    ("an undefined constant", *derivative_exists(x + UNDEFINED, ZERO)),
    ("an arbitrary function", *derivative_exists(applied("f", x), ZERO)),
    ("one term of a sum", *derivative_exists(fold("bigsum", "k", 1, 3, 1 / (x - k)), ONE)),
    ("an end that moves", *derivative_exists(fold("bigsum", "k", 1, x, k), ONE)),
    ("a kink in the first derivative", *derivative_exists(slope(call("relu", x) ** 2, x), ZERO)),
    ("a test that is undefined", *derivative_exists(if_(compare(UNDEFINED, ">", 0), x, x), ZERO)),
    ("a kink in one case", *derivative_exists(if_(compare(y, ">", 0), call("abs", x), x), ZERO)),
    ("a guard that fails", *derivative_exists(guarded(x, FALSE), ZERO)),
    ("an undefined guard", *derivative_exists(guarded(x, same(UNDEFINED, 0)), ZERO)),
    ("a kink under a guard", *derivative_exists(guarded(call("abs", x), same(0, 0)), ZERO)),
    ("an undefined end", *derivative_exists(fold("bigsum", "k", 1, UNDEFINED, x), ZERO)),
    ("a power that is not whole", *derivative_exists(call("pow", x, 3 * HALF), -ONE)),
    ("a negative power", *derivative_exists(call("pow", x, -1), ZERO)),
    ("a jump of the sign", *derivative_exists(call("sign", x), ZERO)),
    ("no first derivative", *derivative_exists(slope(0 * applied("f", x), x), ZERO)),
    ("an undefined point", *derivative_exists(slope(x, x + UNDEFINED), ZERO)),
    ("half an order", *of_order(HALF, x)),
    ("a negative order", *of_order(-ONE, x)),
    ("a kink inside", *of_order(num(2), call("relu", x) ** 2)),
    ("a pole that cancels inside", *of_order(ONE, x + 0 / x)),
    ("a limit for a derivative", *equals(make("limit", (x, ZERO), ("x", "")), 1)),
    ("a limit at infinity", *equals(make("limit", (EXP, ZERO), ("x", "-inf")), 1)),
    ("order 0 for order 1", *equals(slope(x, ZERO, 0), 1)),
    ("an inner derivative is undefined", *derivative_exists(slope(x + UNDEFINED, x), ZERO)),
    ("one derivative for two", *shows(slope(2 * F, ZERO, 2), HAS_SLOPES)),
    (
        "the second derivative at another point",
        *shows(slope(slope(applied("f", x + 1), x), ZERO), exists(slope(F, ZERO, 2))),
    ),
    ("a root that ends", *derivative_exists(call("sqrt", x) ** 2, ZERO)),
    ("a kink under a root", *derivative_exists(call("sqrt", KINK) ** 2, ZERO)),
    ("the square of no root", *equals(slope(call("exp", x**2) ** 2, ONE), 2)),
    ("the cube of a root", *equals(slope(call("sqrt", x**2) ** 3, ONE), 2)),
    ("continuous for differentiable", *shows(slope(F, ZERO), continuous(F))),
    ("a continuous function's slope", *shows(continuous(slope(F, x)), continuous(F))),
    ("an undefined constant, of any order", *shows(nth(UNDEFINED))),
    ("an undefined factor", *shows(nth(UNDEFINED * EXP))),
    ("a kink in a multiple", *shows(nth(2 * call("exp", KINK)))),
    ("a square for a multiple", *equals(nth(EXP**2), 1)),
    ("a product for a multiple", *equals(nth(EXP * call("exp", 2 * x)), 1)),
    ("the argument is not affine", *equals(nth(call("exp", x**2), TWO), 0)),
    ("an inner order is half", *shows(nth(nth(EXP, HALF, x)))),
    ("an inner point is undefined", *shows(nth(nth(EXP, ONE, x + UNDEFINED)))),
    ("an inner point that is dropped is undefined", *shows(nth(nth(ONE, ONE, x + UNDEFINED)))),
    ("an inner point has a kink", *shows(nth(nth(EXP, ONE, KINK)))),
    ("an inner order moves", *shows(nth(nth(smooth(x), call("floor", x) ** 2, x)))),
    ("the inner order of a formula moves", *shows(nth(nth(EXP, call("floor", x) ** 2, x)))),
    ("half an inner order of a smooth function", *shows(nth(nth(smooth(x), HALF, x)))),
    ("an inner function is not smooth", *shows(nth(nth(KINK, ONE, x)))),
    ("a kink in each turn", *derivative_exists(turns(call("abs", y)), ZERO)),
    ("a kink before the first turn", *derivative_exists(turns(y, start=KINK), ZERO)),
    ("half a turn", *derivative_exists(turns(y, HALF), ZERO)),
    ("a count that moves", *derivative_exists(turns(y, x), ONE)),
    ("a recursion that moves", *equals(slope(turns(x * y, ONE, ONE), ZERO), 0)),
    ("a sine that does not turn", *equals(nth(call("sin", x)), 0)),
    ("an inner argument is not smooth", *shows(nth(nth(smooth(KINK), ONE, x)))),
    ("an undefined count", *derivative_exists(turns(y, UNDEFINED), ZERO)),
]


test_a_forgery_fails = all_fail(FORGERIES)


@pytest.mark.parametrize(
    ("goal", "step"),
    [
        equals(slope(call("abs", x), ONE), 1),
        equals(slope(call("sqrt", x**2) ** 2, ZERO), 0),
        equals(slope(call("pow", x, 3 * HALF), ONE), 3 * HALF),
        equals(slope(call("pow", x, ONE), -ONE), 1),
        equals(nth(3 * call("exp", 2 * x), TWO), 12),
        equals(nth(EXP, ZERO), 1),
        equals(nth(call("sin", x)), call("sin", PI / 2)),
        shows(slope(turns(call("exp", y)), ZERO)),
        equals(nth(nth(EXP, TWO, x)), 1),
        shows(slope(F, ZERO, 2), exists(slope(F, ZERO, 2))),
        shows(nth(nth(smooth(x), TWO, 2 * x))),
        shows(continuous(2 * F), continuous(F)),
        shows(continuous(2 * F), exists(slope(F, ZERO))),
        equals(slope(slope(EXP, x), ZERO), 1),
    ],
)
def test_the_same_shapes_of_proof_pass_where_they_are_right(goal, step):
    assert derive(goal, step).goal == goal


@pytest.mark.parametrize(
    "term",
    [
        slope(call("floor", x), HALF),
        nth(fold("bigsum", "k", 1, 2, x)),
        nth(fold("bigsum", "k", x, 2, smooth(k))),
    ],
)
def test_a_formula_has_no_law(term):
    with pytest.raises(Rejected, match="no rule"):
        Differentiate(term, DONE).law()
