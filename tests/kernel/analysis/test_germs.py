"""Expansions near a point or far out, at the edge of what they can tell."""

import pytest
from flint import fmpq
from kernel.forging import NOUGHT

from uaproof.errors import Rejected
from uaproof.kernel.analysis.germs import EPSILON, eventually
from uaproof.kernel.analysis.series import UNIT, Expander, Series
from uaproof.kernel.analysis.sides import Germ, evaluate
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import ONE, TRUE, ZERO, call, compare, make
from uaproof.reading.formulas.meaning import parse


def far_out(phase=None):
    return Expander(State(), "x", ((ONE, 0),), 4, phase)


@pytest.mark.parametrize("formula", ["1/(x - x)", "log(x - x)", "log(-x)", "sqrt(-x)"])
def test_an_undefined_formula_has_no_expansion(formula):
    with pytest.raises(Rejected):
        far_out().expand(parse(formula))


def test_half_of_a_whole_number_of_turns_is_not_known():
    expander = far_out(ZERO)
    assert expander.expand(parse("cos(2*x)")) == Series(((ONE, UNIT),))
    assert expander.expand(parse("cos(3*x)")) == Series((), UNIT)


def test_a_root_of_zero_does_not_disprove_a_derivative():
    """The body is 0 throughout, but the chain rule divides by it."""
    second = make("diff", (parse("sqrt(sqrt(t^2) - abs(t))"), ZERO), ("t", 2))
    with pytest.raises(Rejected, match="root of 0"):
        evaluate(State(), normal(second), 4)


def test_a_term_that_may_equal_its_limit_is_not_rounded_down():
    with pytest.raises(Rejected):
        eventually(call("floor", -EPSILON * parse(f"relu({NOUGHT})")))


def test_no_sign_comes_from_derivatives_of_an_arbitrary_function():
    p = call("sin", EPSILON) * call("exp", make("smooth", (EPSILON,), ("s", 0)))
    with pytest.raises(Rejected):
        eventually(compare(p, ">", 0))


@pytest.mark.parametrize("formula", ["integral(x^3*exp(-x^2/t)/t^2, t, 0, 1)", "diff(1/x, x)"])
def test_no_derivative_passes_a_binder_whose_body_is_not_smooth(formula):
    """The integral has the slope 1 at 0, where the slope of its body is 0 for each t."""
    with pytest.raises(Rejected):
        derivative(parse(formula), "x")


@pytest.mark.parametrize("formula", ["limit(1/t, t, 0)", "integral(sqrt(t), t, -1, 1)"])
def test_a_binder_is_not_taken_to_exist(formula):
    assert not State().defines(parse(formula))


def test_the_part_that_tends_to_0_keeps_its_remainder():
    expander = far_out()
    *_, small = expander.parts(expander.expand(normal(parse("exp(1/x)"))))
    assert small.error is not None


@pytest.mark.parametrize(
    ("first", "second"), [("x", "x^2"), ("x", "x/2"), ("floor(x)", "floor(x)")]
)
def test_a_sequence_settles_only_the_floors_of_whole_multiples(first, second):
    germ = Germ(State(), "x", None, 1, 4, fraction=fmpq(1, 2))
    germ._on_the_sequence(normal(parse(first)))
    assert germ._on_the_sequence(normal(parse(second))) is None


def test_a_formula_need_not_be_continuous_on_a_side_where_it_is_undefined():
    binder = make("continuous", (parse("sqrt(x) + floor(x + 1/2)"), ZERO), ("x",))
    assert evaluate(State(), binder, 4) is TRUE
