"""The arguments for formulas in real variables, and that the numbers in them are true."""

import numpy as np
import pytest
from flint import fmpq
from support import theorem

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.ranges import Range
from uaproof.kernel.core.terms import POS, TRUE, X, call, compare, var
from uaproof.numeric.floats import evaluate
from uaproof.present.document import lines_of
from uaproof.present.explanation import explain, handout
from uaproof.present.formulas import show
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.by_hand import by_hand
from uaproof.present.proofs.algebra.cases import cases_of, joined
from uaproof.present.proofs.bounds.curve_sketching import course_of
from uaproof.present.proofs.bounds.sampling import by_sampling, derivative_bound
from uaproof.reading.claims import build

BELL = "exp(-t^2/2)/sqrt(2*pi)"


def told(formula=None, **keys):
    keys = {"kind": "holds", "formula": formula} | keys if formula else keys
    return " ".join(explain(theorem(**keys)).text().split())


def aim_of(formula, domain=None):
    keys = {"kind": "holds", "formula": formula} | ({"domain": domain} if domain else {})
    claim = build(keys).instances[0].proposition
    return Aim((claim.domain,), claim.formula)


def flat(blocks):
    return " ".join(" ".join(lines_of(blocks)).split())


@pytest.mark.parametrize(
    ("formula", "domain", "words"),
    [
        ("x*exp(-x) < 0.37", None, "rises from -∞ (its limit at -∞) to about 0.367879 at x == 1"),
        ("exp(x) >= 1 + x", None, "Hence g(x) is always at least 0."),
        ("abs(max(min(x, 1), -1) - tanh(x)) < 1/4", None, "That is an odd function"),
        ("0.1*sin(40*x) + x^2 - x < 0.11", "x in [0, 1]", "lie between -1 and 1"),
        ("diff(tanh(tanh(x)), x) <= 1", None, "2 factors of the form 1 - s^2"),
        ("abs(c*tanh(x) - c) <= abs(c)/100", "x >= 3", "Both sides have the factor abs(c)"),
        ("log(exp(a) + exp(b) + exp(c)) <= max(a, b, c) + log(3)", None, "<= 3*exp(M)"),
        ("relu(max(a, b, c)) == max(relu(a), relu(b), relu(c))", None, "== max(a, b, c, 0)"),
        ("abs(a*p + b*q) <= abs(a) + abs(b)", "abs(p) <= 1 and abs(q) <= 1", "abs(a)*abs(p)"),
        ("relu(3*x + 4*y - 6) == 0", "x^2 + y^2 <= 1", "By the Cauchy-Schwarz inequality"),
        ("a*x + y != 0 or y != 0", "a != 0 and x != 0", "Suppose instead that"),
        ("abs(tanh(x) - tanh(y)) <= abs(x - y)", None, "By the mean value theorem"),
        ("p*log(p/q) >= p - q", "p > 0 and q > 0", "is least at q == p, where it is 0"),
        ("sqrt(x*y) <= (x + y)/2", "x > 0 and y > 0", "it is enough to compare squares"),
        ("tanh(x)/x <= 1", "x != 0", "from 1 (its limit at 0)"),
        ("(1 + x)^t >= 1 + t*x", "x >= 0 and t in Z and t >= 0", "Both are 0 at x == 0"),
        ("(x mod 4) mod 2 == x mod 2", None, "can be taken out of another floor"),
        ("abs((x/2 + relu(x - 1/2)) - x^2) <= 1/16", "x in [0, 1]", "greatest at the midpoint"),
        ("relu(x) - relu(-x) == x", None, "case relu(x) relu(-x) relu(x) - relu(-x)"),
        ("sigmoid(w*x + b) + sigmoid(-w*x - b) == 1", None, "With u = exp(w*x + b)"),
    ],
)
def test_an_argument_that_needs_no_search(formula, domain, words):
    blocks, rest = by_hand(aim_of(formula, domain))
    assert rest is None and words in flat(blocks)


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        ("x*exp(-x) < 0.36", None),
        ("exp(x) > 1 + x", None),
        ("silu(x) > -0.278", None),
        ("abs(max(min(x, 1), -1) - tanh(x)) < 0.238", None),
        ("max(min(x, 1), -1) - tanh(x) > -0.1", None),
        ("0.1*sin(40*x) + x^2 - x > -0.3", "x in [0, 1]"),
        ("diff(tanh(x), x)*diff(tanh(y), y) < 1", None),
        ("log(exp(a) + exp(b)) < max(a, b) + log(2)", None),
        ("relu(a) + relu(b) + relu(c) <= relu(a + b + c)", None),
        ("relu(3*x + 4*y - 4.9) == 0", "x^2 + y^2 <= 1"),
        ("abs(sigmoid(1.702*x) - (1 + erf(x/sqrt(2)))/2) <= 0.0094", None),
        ("abs(tanh(2*x) - tanh(2*y)) <= abs(x - y)", None),
        ("p*log(p/q) <= p - q", "p > 0 and q > 0"),
        ("(1 + x)^t >= 1 + t*x", "x >= 0 and t >= 0"),
        ("abs((x/2 + relu(x - 1/2)) - x^2) < 1/16", "x in [0, 1]"),
        ("1/x + x >= 2", "x != 0"),
    ],
)
def test_no_argument_is_found_for_what_is_false(formula, domain):
    aim = aim_of(formula, domain)
    assert by_hand(aim)[1] is not None and not by_sampling(aim)


@pytest.mark.parametrize(
    "f",
    [
        call("gelu", X),
        call("silu", X) - X / 2,
        X**2 * call("exp", -X),
        call("tanh", X) - X + X**3 / 3,
        X**5 - 5 * X**2 + X,
    ],
)
def test_a_course_agrees_with_the_values(f):
    course = course_of(normal(f), "x", Range(fmpq(-3), fmpq(4)), "ghp")
    places = [float(place.low) for place in course.places]
    assert np.allclose(evaluate(f, {"x": places}), [float(v.low) for v in course.values])
    for low, high, slope in zip(places, places[1:], course.slopes, strict=False):
        steps = np.diff(evaluate(f, {"x": np.linspace(low, high, 30)}))
        assert (steps > 0).all() if slope == POS else (steps < 0).all()


def test_a_grid_comes_with_its_tails_and_a_true_bound_on_the_bend():
    text = flat(by_sampling(aim_of("abs(sigmoid(1.702*x) - (1 + erf(x/sqrt(2)))/2) <= 0.01")))
    assert "shrinks steadily to 0" in text and "points of that grid" in text
    assert 9 <= derivative_bound(normal(call("sin", 3 * X)), "x", 2, fmpq(), fmpq(1)) < 10


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (f"integral(tanh(t)*{BELL}, t, -inf, inf) == 0", "is odd, and its two halves cancel"),
        ("integral(sigmoid'(t), t, -inf, inf) == 1", "tends to 0 at -∞ and to 1 at ∞"),
        ("integral(silu(t), t, -2, 0) < -0.4", "Use Simpson's rule from -2 to 0"),
        ("limit(sigmoid'(1/h), h, 0) == 0", "from the left, 1/h tends to -∞"),
        ("differentiable(relu(x)^2, x)", "with the value 0 and the slope 0 there"),
        ("differentiable(x + sign(x), x)", "It is not even continuous there"),
        ("diff(x/(1 + exp(x)^2), x) == 1/(1 + exp(x)^2) - 2*x*exp(x)^2/(1 + exp(x)^2)^2", "rule"),
    ],
)
def test_calculus_is_worked_out(formula, words):
    assert words in told(formula)


def test_every_instance_is_given_and_what_they_share_is_said_once():
    text = told("relu(x) + relu(k - x) >= k", **{"for": {"k": "1..3"}})
    assert all(f"For k = {k}:" in text for k in (1, 2, 3)) and text.count("Take the cases") == 1


def test_cases_that_cannot_happen_are_left_out_if_the_others_plainly_cover():
    formula = "diff(if(abs(x) <= d, x^2/2, d*(abs(x) - d/2)), x) == max(-d, min(d, x))"
    assert "cannot happen" not in told(formula, domain="d > 0")


def test_arithmetic_that_reading_does_is_shown():
    assert "== 1*3 + 2*4 == 3 + 8 == 11" in told("dot([1, 2], [3, 4]) == 11")
    assert "== 6^2*2 == 72 That is not what" in told("(5 + 1)^(3 - 1)*2 == 70")


def test_one_argument_serves_every_order():
    orders = {"for": {"k": "1..3"}}
    maps = {"f(t)": "abs(t)/2", "g(t)": "relu(t)/2"}
    text = told("iterate(f, k, x) == iterate(g, k, x)", domain="x in [0, 1]", define=maps, **orders)
    assert "By induction on k" in text
    assert "1 about 0.419974 1 - s^2" in told("diff(tanh(b), b, k) != 0", domain="b == 1", **orders)


def test_a_case_that_its_neighbour_covers_gets_no_row():
    size = X * call("sign", X)
    leaves = joined(cases_of(Aim((), TRUE), size), [size])
    assert [show(leaf.heading) for leaf in leaves] == ["x <= 0", "x > 0"]


def test_a_large_given_network_has_a_plain_name():
    layers = [{"weights": [[1]] * 200, "activation": "relu"}, {"weights": [[1] * 200]}]
    keys = {"kind": "matches", "network": {"layers": layers}, "function": "200*relu(x)"}
    text = handout(theorem(**keys))
    assert "model(x)" in text and "net_" not in text


def test_a_sign_is_not_its_own_reason():
    blocks, _ = by_hand(Aim((TRUE,), compare(call("softplus", var("x")), ">", call("relu", X))))
    assert "since softplus(x) > 0" not in flat(blocks)


@pytest.mark.parametrize(
    ("integrand", "piece"),
    [
        ("(t - 1/3)*relu(1 - t)", "From 0 to 1 the integrand is -t^2 + 4/3*t - 1/3"),
        ("relu(1 - abs(t - 1)) - relu(1 - abs(t - 3))", "From 3 to 4 the integrand is t - 4"),
    ],
)
def test_an_improper_integral_that_cancels_is_worked_piece_by_piece(integrand, piece):
    text = told(f"integral({integrand}, t, 0, inf) == 0")
    assert piece in text and "to b the integrand is 0" in text


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("limit(x*sin(1/x), x, 0) == 0", "bounded. It is multiplied by something that tends to 0"),
        ("limit((2*x^2 + 1)/(x^2 + 3), x, inf) == 2", "tends to 2, as its highest powers show"),
        ("limit((x^2 - 1)/(x - 1), x, 1) == 2", "Cancelling, (x^2 - 1)/(x - 1) == x + 1"),
        ("limit(log(1 + x)/x, x, 0) == 1", "has the Taylor series x - x^2/2"),
        ("limit(x/sqrt(1 + x^2), x, -inf) == -1", "put -x in place of the root"),
        ("limit(x*(sqrt(x^2 + 1) - x), x, inf) == 1/2", "Expand the root"),
    ],
)
def test_a_limit_that_its_parts_leave_open_has_a_reason(formula, reason):
    assert reason in told(formula)


def test_an_equation_that_only_renames_a_wave_is_passed_over():
    assert "two sides are equal" not in told("sin(x) + cos(x) < 1.42")


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("limit(-log(p), p, 0+) == inf", "log(p) < -M once p < exp(-M)"),
        ("limit(exp(x)/x^3, x, inf) == inf", "An exponential outweighs any power"),
        ("limit(x^3 - x^2, x, -inf) == -inf", "The highest powers decide"),
        ("limit(sin(x)/x^3, x, 0) == inf", "sin(x) has the Taylor series"),
    ],
)
def test_an_infinite_limit_is_told_without_the_tanh_that_stands_for_it(formula, words):
    text = told(formula)
    assert words in text and "tanh" not in text


def test_a_tanh_that_stands_for_an_infinite_limit_is_introduced():
    assert told("limit(1/x, x, inf) == inf").startswith("A formula tends to ∞ just when its tanh")
    assert "just when" not in told("limit(tanh(x^2), x, inf) == 1")


@pytest.mark.parametrize("formula", ["sign(x) == step(x) - step(-x)", "sign(x) == 2*step(x) - 1"])
def test_values_that_depend_on_the_step_at_zero_are_given_for_both(formula):
    text = told(formula)
    assert "With step(0) = 0" in text and "With step(0) = 1" in text


def test_a_definition_is_worked_out_where_its_value_is_a_given_fact():
    assert "== y - x != 0" in told("f(x, y) != 0", domain="x != y", define={"f(a, b)": "b - a"})


def test_a_reason_is_the_bound_that_is_known_and_not_its_consequence():
    text = told("abs(abs(x) - sqrt(x^2 + 0.01)) <= 0.1")
    assert "> -0.1" not in text and text.count("Here abs(x) == -x") == 1


def test_the_terms_that_matter_in_a_long_sum_are_given():
    define = {"unit(t)": "sigmoid(t)", "net(t)": "sum(unit(t - 20*i), i, 0, 9)"}
    text = told("net(1) < 0.74", define=define)
    assert "about 0.731059" in text and "the other 9, in all about 5.6028e-9" in text


def test_a_table_in_tenths_has_no_fractions():
    stairs = "sum(step(x - i/10), i, 1, 9)/10"
    text = told(kind="matches", network=stairs, function="x", domain="x in [0, 1]", within="0.1")
    assert "0.4 to 0.5 0.4 -0.1 0" in text and "1/2" not in text


def test_a_row_of_plain_arithmetic_is_headed_as_it_was_written():
    text = told("abs(tanh(1) - 0.76) < 0.01 and abs(0.3*0.7 - 0.2) < 0.02 and exp(1) < 3")
    assert "tanh(1) about 0.761594" in text and "abs(0.3*0.7 - 0.2) 0.01" in text
