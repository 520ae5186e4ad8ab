"""The arguments about networks, and that each is given only where it is valid."""

import pytest
from flint import fmpq
from support import theorem

from uaproof.kernel.core.terms import num
from uaproof.present.explanation import explain
from uaproof.present.proofs.tolerance import with_decimal

UNIT = "x in [0, 1]"


def told(kind, **keys):
    return " ".join(explain(theorem(kind=kind, **keys)).text().split())


def relus(width, **more):
    return {"activation": "relu", "width": width} | more


def test_a_parabola_is_missed_on_one_of_equal_intervals():
    text = told("impossible", family=relus([2, 2]), function="3*x^2", domain=UNIT, within="0.004")
    assert "9 equal intervals, of length L = 1/9" in text
    assert "3/8*L^2 = 1/216 (about 0.00463), which is more than the tolerance 0.004" in text


def test_a_cubic_is_missed_by_chebyshevs_bound():
    family = {"activation": "relu(x)^2", "width": 1}
    text = told("impossible", family=family, function="x^3", domain=UNIT, within="0.003")
    assert "2*(L/4)^3 = 1/256" in text


def test_another_target_is_missed_on_round_intervals():
    text = told("impossible", family=relus(2), function="x^3", domain=UNIT, within="0.01")
    assert "equal intervals" not in text and "0 0.2 0.4 0.012" in text


@pytest.mark.parametrize(("function", "way"), [("x^2", "upwards"), ("-x^2", "downwards")])
def test_each_bend_needs_a_relu_of_its_own(function, way):
    text = told("impossible", family=relus(1), function=function, domain=UNIT, within="0.055")
    assert f"bends {way}" in text and "That makes 2 units, and there are at most 1." in text


@pytest.mark.parametrize(
    ("family", "region", "words"),
    [
        ({"activation": "step", "hidden": ["y - x", "y + x"]}, "y > 0", "nor any unit changes"),
        ({"width": 0}, "x*y > 0", "the right sign strictly"),
        ({"activation": "x^3", "hidden": ["x", "y"]}, "x^2 + y^2 < 2", "w1 = w2 = b = 0"),
    ],
)
def test_why_edges_do_not_excuse_an_error_at_a_probe(family, region, words):
    assert words in told("impossible", family=family, region=region)


def test_a_border_is_shown_by_a_point_on_it():
    family = {"activation": "step", "width": 3}
    text = told("impossible", family=family, region="abs(x) < 1 and abs(y) < 1")
    assert "x == -1 (-1, 0) x > -1" in text and "y == 1 (0, 1) y < 1" in text


def test_a_product_takes_a_unit_for_each_choice_of_signs():
    keys = {"function": "x*y*z", "domain": "x, y, z in [-1, 1]", "within": "any"}
    text = told("possible", family={"activation": "exp", "width": 8}, **keys)
    assert "σ1*σ2*σ3*s(h*(σ1*x + σ2*y + σ3*z))/(2*h)^3" in text


def test_a_pit_is_deeper_than_two_errors():
    keys = {"function": "x^2 + y^2", "domain": "x, y in [-1, 1]", "within": "0.4"}
    assert "make up at most 0.8" in told("impossible", family=relus([2, 2, 2]), **keys)


def test_decimals_have_enough_digits_to_differ():
    assert with_decimal(num(fmpq(1, 81)), num(fmpq(12346, 10**6))) == "1/81 (about 0.012345679)"


def test_steps_miss_a_line_by_half_its_rise():
    family = {"activation": "step", "width": 1}
    text = told("impossible", family=family, function="2*x", domain=UNIT, within="0.49")
    assert "changes by 2*L across it" in text and "half of that: 1/2" in text


def test_a_chain_of_single_units_never_turns():
    text = told("impossible", family=relus([1, 1, 1]), function="abs(x)", domain="x in {-1, 0, 1}")
    assert "both upwards and downwards" in text


def test_the_taylor_terms_of_a_quotient_are_listed():
    keys = {"function": "x^2", "domain": UNIT, "within": "any"}
    text = told("possible", family={"activation": "exp", "width": 2}, **keys)
    assert "that leaves s''(0)*x^2*h^2 + R" in text


@pytest.mark.parametrize(
    ("function", "words"), [("x^2", "N(1) + N(-1) == 0"), ("1 + x^3", "the error is 1,")]
)
def test_a_network_without_biases_is_odd(function, words):
    family = {"activation": "tanh", "width": ["any", "any"], "bias": False}
    text = told("impossible", family=family, function=function, domain="x in [-1, 1]", within="0.9")
    assert words in text


def test_a_rank_argument_shows_the_sum_of_each_row():
    keys = {"function": ["x", "x^2"], "domain": "x in [-1, 1]", "within": "0.01"}
    text = told("impossible", family={"activation": "tanh", "width": [4, 1]}, **keys)
    assert "c1*N1 + c2*N2 is constant" in text


def test_the_units_of_a_sum_are_counted():
    keys = {"function": "sum(relu(x - k) - relu(x + k), k, 1, n)", "for": {"n": "1.."}}
    assert "The number of units is 2*n." in told("possible", family=relus("2*n"), **keys)


def test_a_weighted_integral_ends_in_the_least_error():
    keys = {"function": "x^2", "domain": UNIT, "within": "0.07", "norm": "rms"}
    text = told("impossible", family={"width": 0}, **keys)
    assert "error is at least about 0.0745356, which is more than the tolerance 0.07" in text


def test_chebyshevs_bound_is_stated_for_networks_of_any_depth():
    family = {"activation": "identity", "width": "any", "depth": "any"}
    text = told("impossible", family=family, function="x^2", domain="x in [-1, 1]", within="0.49")
    assert "So the error reaches 1/2, which is more than the tolerance 0.49." in text


def test_a_derivative_of_the_activation_is_named():
    keys = {"function": "1 - tanh(x)^2", "within": "any"}
    text = told("possible", family={"activation": "tanh", "width": 2}, **keys)
    assert "s'(x) = 1 - tanh(x)^2" in text


def test_a_disc_is_probed_at_its_centre_and_on_two_opposite_sides():
    keys = {"region": "x^2 + y^2 < 2", "domain": "x^2 + y^2 <= 1 or 5 <= x^2 + y^2 <= 9"}
    text = told("impossible", family={"width": 0}, **keys)
    assert "(0, 0) 1 b > 0 2" in text and "class 0: 2*b < 0" in text


def test_a_jump_is_compared_at_two_ordinary_points_of_a_line():
    text = told("impossible", family={"activation": "step", "width": "any"}, region="x*y > 0")
    assert "A = (0, 1) 0 1 B = (0, -1) 1 0" in text and "go up at A and down at B" in text


@pytest.mark.parametrize(
    ("function", "domain", "words"),
    [
        ("1 - x", UNIT, "N(0) <= N(1)"),
        ("sqrt(x)", UNIT, "every network N is convex"),
        ("max(x, y)", "x, y in [0, 1]", "gains no less on the second rise"),
    ],
)
def test_nonnegative_weights_keep_an_inequality(function, domain, words):
    keys = {"function": function, "domain": domain, "within": "0.1"}
    assert words in told("impossible", family=relus(["any", "any"], weights="nonnegative"), **keys)


def test_a_high_difference_is_described():
    family = {"activation": "x^4", "width": "any"}
    text = told("impossible", family=family, function="3*x^5", domain=UNIT, within="any")
    assert "ends as 3·5!·h^5 = 0.1152" in text


def test_squares_have_second_derivatives_of_low_rank():
    text = told("impossible", family={"activation": "x^2", "width": 1}, function="x*y")
    assert "x 0 1 y 1 0 Its determinant is -1" in text


def test_two_steps_give_one_class_as_two_half_spaces():
    keys = {"region": "(a + b + c) mod 2 == 1", "domain": "a, b, c in {0, 1}"}
    text = told("impossible", family={"activation": "step", "width": 2}, **keys)
    assert "(0, 0, 1) + (0, 1, 0) = (0, 0, 0) + (0, 1, 1)" in text and "computer" not in text


def test_a_wave_is_looked_at_where_it_peaks():
    text = told("impossible", family=relus("any"), function="cos(x)", within="0.5")
    assert "The target is 1 at x = 0 and -1 at x = pi." in text


def test_a_corner_is_shown_by_its_two_slopes():
    family = {"activation": "tanh", "width": "any"}
    text = told("impossible", family=family, function="abs(2*x - 1)", domain=UNIT)
    assert "their slopes are -2 and 2" in text


def test_the_other_instances_are_summed_up():
    keys = {"function": "x", "domain": UNIT, "within": "0.9/(2*n + 2)", "for": {"n": [1, 3, 7]}}
    text = told("impossible", family={"activation": "step", "width": "n"}, **keys)
    assert "For n = 7: with 8 equal intervals, the error is at least 1/16" in text


def test_a_class_of_an_affine_network_beats_its_rivals():
    text = told("impossible", family={"width": 0}, labels="x,c\n0,ant\n1,bee\n2,ant\n3,cat")
    assert "N2(1) > N1(1)" in text and "the two sides are equal" in text


def test_an_average_over_points_is_bounded_by_the_weights():
    keys = {"function": "(a + b) mod 2", "domain": "a, b in {0, 1}", "within": "0.4"}
    for norm in ("mean", "rms"):
        text = told("impossible", family={"width": 0}, norm=norm, **keys)
        assert "1/2, which is more than the tolerance 0.4" in text


def test_a_fast_wave_is_looked_at_at_short_decimals():
    keys = {"function": "sin(100*x)", "domain": UNIT, "within": "any"}
    text = told("impossible", family={"activation": "sigmoid", "width": 3}, **keys)
    assert "P1 0.02 " in text and "P9 0.27 " in text


def test_the_exceptional_points_of_an_activation_do_not_help():
    family = {"activation": "sign(x)^2", "width": "any"}
    text = told("impossible", family=family, function="x", domain=UNIT, within="0.4")
    assert "is constant, except at finitely many points" in text
    assert "it is enough to rule out every constant" in text


def test_one_monotone_unit_fails_at_round_points():
    text = told("impossible", family=relus(1), region="x > 0 and y > 0")
    assert "2*z(1, 1) == z(-1, 3) + z(3, -1)" in text and "Edges do not help" in text


def test_a_curved_border_needs_no_large_multipliers():
    text = told("impossible", family={"width": 0}, region="y > x^2", domain="x, y in [0, 1]")
    assert "But z is affine" in text and "multiply by" not in text


def test_a_table_on_a_line_needs_a_kink_for_each_bend():
    text = told("impossible", family=relus(1), values="x,y\n0,1\n1,3\n2,2\n4,5")
    assert "0, 1, 2 1, 3, 2 above fall 1, 2, 4 3, 2, 5 below rise" in text


def test_intervals_are_told_apart_at_round_points_off_their_ends():
    text = told("impossible", family=relus(2), region="1 < abs(x) < 2")
    assert "-5/2 0 -3/2 1 -1/2 0 3/2 1 5/2 0" in text and "computer" not in text


def test_uneven_points_give_way_to_chebyshev():
    keys = {"function": "x^(2^k + 1)", "domain": UNIT, "within": "any", "for": {"k": [2, 3, 4]}}
    text = told("impossible", family={"activation": "x^2", "width": "any", "depth": "k"}, **keys)
    assert "That is 1/8589934592" in text
