"""Limits in the logic that do not exist, or have another value. Each is a whole proof."""

import pytest
from kernel.forging import all_fail

from uaproof.errors import Rejected
from uaproof.kernel.analysis.rules.limits import LimitLaws
from uaproof.kernel.check import derive
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.logic import applied, fold, guarded
from uaproof.kernel.core.rules.ground import Assumption
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.terms import FALSE, ONE, ZERO, call, compare, make, var

x, k = var("x"), var("k")


def f(argument):
    return applied("f", argument)


def limit(body, side="inf"):
    return make("limit", (body, ZERO), ("x", side))


def exists(term):
    return make("exists", (term,))


def slope(body):
    return make("diff", (body, ZERO), ("x", 1))


def shows(term, *hypotheses, value=None):
    conclusion = exists(term) if value is None else compare(term, "==", value)
    return Sequent(hypotheses, conclusion), LimitLaws(term, Assumption())


ABOVE, BELOW = limit(f(x)), limit(f(x), "-inf")
SLOPES = exists(slope(f(x))), exists(slope(x)), compare(slope(x), "!=", 0)
VANISHES = compare(f(ZERO), "==", 0)
CONTINUOUS = make("continuous", (f(x), ZERO), ("x",))

FORGERIES = [
    ("a derivative for a limit", *shows(slope(x))),
    ("a function that may jump", *shows(limit(f(x), ""), value=f(ZERO))),
    ("infinity for 0", *shows(limit(f(x)), CONTINUOUS)),
    ("a numerator that need not vanish", *shows(limit(f(x) / x, ""), *SLOPES)),
    ("a numerator with no slope", *shows(limit(f(x) / x, ""), VANISHES, *SLOPES[1:])),
    (
        "a denominator with slope 0",
        *shows(limit(f(x) / x**2, ""), VANISHES, SLOPES[0], exists(slope(x**2))),
    ),
    ("a function with no limit", *shows(limit(2 * f(x)))),
    ("the other infinity", *shows(limit(f(-x)), exists(ABOVE))),
    ("the other infinity, from below", *shows(limit(2 * f(x), "-inf"), exists(ABOVE))),
    ("a constant argument", *shows(limit(f(0 * x + 1)), exists(BELOW), value=BELOW)),
    ("an argument that is not affine", *shows(limit(f(call("sin", x))), exists(ABOVE))),
    ("a denominator that may tend to 0", *shows(limit(1 / f(x)), exists(ABOVE))),
    ("an undefined term", *shows(limit(f(x) + ONE / ZERO), exists(ABOVE))),
    ("a guard that fails", *shows(limit(guarded(f(x), FALSE)), exists(ABOVE))),
    ("an end that moves", *shows(limit(fold("bigsum", "k", 1, x, ONE)))),
    ("a term with no limit", *shows(limit(fold("bigsum", "k", 1, 2, k * f(x))))),
    ("the variable itself", *shows(limit(x))),
    ("no limit under a guard", *shows(limit(guarded(f(x), compare(0, "==", 0))))),
    (
        "an undefined guard",
        *shows(limit(guarded(f(x), compare(ONE / ZERO, "==", 0))), exists(ABOVE)),
    ),
]


test_a_forgery_fails = all_fail(FORGERIES)


@pytest.mark.parametrize(
    ("goal", "step"),
    [
        shows(limit(f(x), "+"), CONTINUOUS, value=f(ZERO)),
        shows(limit(f(x) / x, ""), VANISHES, *SLOPES, value=slope(f(x)) / slope(x)),
        shows(limit(3 * f(2 * x + 1) ** 2), exists(ABOVE), value=3 * ABOVE**2),
        shows(limit(f(-x)), exists(BELOW), value=BELOW),
        shows(limit(1 / f(x)), exists(ABOVE), compare(ABOVE, "!=", 0), value=1 / ABOVE),
        shows(limit(1 - f(x)), exists(ABOVE)),
    ],
)
def test_the_same_shapes_of_proof_pass_where_they_are_right(goal, step):
    assert derive(goal, step).goal == goal


def test_continuity_at_the_end_of_a_domain_gives_no_limit():
    root = call("sqrt", var("x"))
    is_continuous, term = (
        make("continuous", (root, ZERO), ("x",)),
        make("limit", (root, ZERO), ("x", "")),
    )
    with pytest.raises(Rejected):
        derive(Sequent((is_continuous,), make("exists", (term,))), LimitLaws(term, Assumption()))


@pytest.mark.parametrize("term", [slope(x), limit(applied("f", x, x)), limit(call("total", x))])
def test_a_term_has_no_law(term):
    with pytest.raises(Rejected):
        LimitLaws(term, Assumption()).law()


def test_a_sum_with_an_undefined_end_has_no_limit():
    premise, _ = LimitLaws(limit(fold("bigsum", "k", 1, ONE / ZERO, f(x))), Assumption()).law()
    assert canonical(premise) is FALSE
