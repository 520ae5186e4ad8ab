"""Each kind of argument that an explanation gives, and that its sentences are true."""

import itertools
import random

import pytest
from flint import fmpq
from support import theorem

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.ranges import sign_of
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import TRUE, call, compare, num, var
from uaproof.present.explanation import explain, handout
from uaproof.present.proofs.algebra.signs import arguments
from uaproof.present.proofs.sequents.lemmas import Kind, kind_of
from uaproof.present.statement import statement
from uaproof.reading.claims import build
from uaproof.search.generalising import for_all_sizes
from uaproof.search.logic import library

ALL_N = {"domain": "x in R^n", "for": {"n": "1.."}}
RELUS = {"activation": "relu", "width": "any"}


def told(formula=None, **keys):
    keys = {"kind": "holds", "formula": formula} | keys if formula else keys
    return " ".join(explain(theorem(**keys)).text().split())


@pytest.mark.parametrize(
    ("formula", "domain", "words"),
    [
        ("relu(relu(x)) == relu(x)", None, "x <= 0 0 0 x > 0 x x"),
        ("relu(c*x + c*y) == c*relu(x + y)", "c > 0", "Note that c*x + c*y == c*(x + y)"),
        ("relu(w*x + y) >= relu(v*x + y)", "w > v and x >= 0", "x*(w - v) >= 0"),
        ("sigmoid(k*x) > 1/2", "k > 0 and x > 0", "increasing, sigmoid(0) == 1/2 and k*x > 0"),
        ("silu(x) < x", "x > 0", "Write u = exp(x). Then x - silu(x) == x/(u + 1) > 0"),
        ("log(exp(a) + exp(b)) > a", None, "as exp(a) + exp(b) does with exp(a)"),
        ("sqrt(a^2 + b^2) >= a", None, "it is enough to compare squares"),
        ("if(x > 0, relu(x) == x, relu(x) == 0)", None, "If x <= 0: here relu(x) == 0."),
        ("diff(x^3, x, 2) == 6*x", None, "by the power rule: diff(x^3, x) == 3*x^2 diff"),
        ("floor(x + y) >= floor(x) + floor(y)", None, "a whole number, so it is at least 0"),
        ("floor((n - 1)/2) + 1 == -floor(-n/2)", "n in Z", "So one period is enough"),
        ("floor(x) <= floor(y)", "x <= y", "floor is weakly increasing"),
        ("limit(exp(x/t)/(exp(x/t) + exp(y/t)), t, 0+) == 1", "x > y", "Take the factor exp(x/t)"),
        ("silu(-1.28) < -0.2784 and x^2 >= 0", None, "silu(-1.28) is about -0.278464"),
        ("0 < 1/(1 + exp(a*x + b*y + c)) < 1", None, "Write E = exp("),
        ("abs(f - h) <= 2", "abs(f - g) <= 1 and abs(g - h) <= 1", "By the triangle inequality"),
        ("exp(t*a + (1 - t)*b) <= t*exp(a) + (1 - t)*exp(b)", "t in [0, 1]", "g(t) is concave"),
        ("elu(x, 1) > -1", None, "Recall that elu(t, a) == if(t > 0, t, a*(exp(t) - 1))."),
        ("(1 - t)*a + t*b > 0", "t in [0, 1] and a > 0 and b > 0", "since a > 0, b > 0 and t in"),
        ("n^2 >= n", "n in Z", "No whole number lies strictly between 0 and 1."),
        ("diff(1/x, x) == -1/x^2", "x != 0", "The difference quotient of 1/x"),
        ("continuous(relu(w*x) + relu(v*x + b), x)", None, "so the formula is continuous"),
        ("0.6 < integral(exp(-t^4), t, 0, 1) < 0.9", None, "lies between 0.8"),
    ],
)
def test_the_key_step_is_argued(formula, domain, words):
    text = told(formula, **({"domain": domain} if domain else {}))
    assert words in text
    assert "Lemma" not in text and "contradiction" not in text


def test_no_argument_gives_a_sign_that_a_point_contradicts():
    x, y = var("x"), var("y")
    functions = [call(op, t) for op in ("exp", "sigmoid") for t in (x, y, x - y)]
    atoms = [x, y, x * y, x**2, num(1), *functions, call("log", 1 + x**2), call("sqrt", 1 + y**2)]
    facts = [compare(x, ">=", 1), compare(x, "<", y), compare(y, "<=", 0), compare(x * y, ">", 1)]
    points = [{"x": num(a), "y": num(b)} for a, b in itertools.product(range(-2, 4), repeat=2)]
    rng, decided = random.Random(0), 0
    for _ in range(120):
        first, second, third = rng.sample(atoms, 3)
        p = normal((first - second) * rng.choice([num(1), third]) + rng.choice([0, 0, third]))
        fact = rng.choice(facts)
        inside = [point for point in points if normal(fact, point) is TRUE]
        seen = {State().signs(normal(p, point)) for point in inside}
        for sign in arguments(p, State.of([fact])):
            assert all(signs & sign.signs for signs in seen), (p, fact, sign)
            decided += sign.signs in (sign_of(fmpq(1)), sign_of(fmpq(-1)))
    assert decided > 20


def test_a_piecewise_error_has_its_exact_range_on_each_piece():
    keys = {"kind": "matches", "function": "x^2", "domain": "x in [0, 1]", "within": "1/32"}
    text = told(**keys, network="x/2 + relu(x - 1/2) - 1/32")
    assert "0 to 1/2 x/2 - 1/32 -x^2 + x/2 - 1/32 -1/32 1/32" in text


def test_a_network_that_interpolates_a_square_has_one_error_on_every_piece():
    keys = {"kind": "matches", "function": "x^2", "domain": "x in [0, 1]", "within": "1/16"}
    text = told(**keys, network="x/2 + relu(x - 1/2)")
    assert "(x - a)*(b - x)" in text and "at most 1/2 apart, so the error is at most 1/16" in text


def test_a_numerical_bound_shows_the_ends_of_a_domain_with_a_gap():
    text = told("exp(-x^2) < 0.4", domain="x <= -1 or x >= 2")
    assert "to about 0.367879 at x == -1" in text and "from about 0.0183156 at x == 2" in text


def test_a_mean_error_is_worked_out_and_compared():
    keys = {"kind": "matches", "function": "x^2", "domain": "x in [0, 1]", "within": "0.08"}
    text = told(**keys, network="x - 1/6", norm="rms")
    assert "is 1/180. Its square root is about 0.0745356." in text
    assert "contradiction" not in text


def test_a_region_of_relus_is_shown_cell_by_cell():
    text = told(kind="possible", family=RELUS, region="abs(y) < abs(x)")
    assert "x > 0 and y > 0 x - y x > y" in text


def test_units_that_face_either_way_leave_the_wrong_linear_part():
    family = {"activation": "relu", "width": 1}
    text = told(kind="impossible", family=family, function="max(x, y)", domain="x, y in [0, 1]")
    assert "either nothing or y - x. But the target has y" in text


def test_the_largest_of_five_is_told_by_its_kinds_of_unit():
    family = {"activation": "relu", "width": [20, 62]}
    text = told(kind="possible", family=family, inputs=5, function="max(x)")
    assert "Everything cancels in the total but x5" in text and "certificate" not in text


def test_short_instances_are_all_given():
    text = told("n^2 >= n", **{"for": {"n": "0..3"}})
    assert "For n = 0:" in text and "n^2 >= n reads 3^2 >= 3" in text


@pytest.mark.parametrize(
    ("lemma", "kind"),
    [
        (library.SIGNS, Kind.ARITHMETIC),
        (library.NONNEGATIVE, Kind.TERMWISE),
        (library.VANISHING, Kind.TERMWISE),
        (library.SINGLE_TERM, Kind.SINGLE_TERM),
        (library.CAUCHY_SCHWARZ, Kind.INEQUALITY),
        (library.EXCEEDS_EACH, Kind.OTHER),
    ],
)
def test_a_lemma_is_known_by_its_statement(lemma, kind):
    assert kind_of(lemma.statement) is kind


def test_a_chain_is_told_in_vectors_and_without_its_routine_steps():
    domain = "p, q in (0, 1]^n and sum(p) == 1 and sum(q) == 1"
    text = told("dot(p, log(q)) <= dot(p, log(p))", **ALL_N | {"domain": domain})
    assert "Summing over the index gives sum(p) + dot(p, log(q)) <=" in text
    assert not any(word in text for word in ("implies", "relu(n)", "k1", "certificate"))


def test_the_square_behind_an_inequality_of_sums_is_shown():
    keys = {"domain": "x, y in R^n", "for": {"n": "1.."}}
    text = told("sum(x*y)^2 <= sum(x^2)*sum(y^2)", **keys)
    assert "As a square is never negative" in text


def test_an_induction_goes_by_the_claims_own_name():
    text = told("2^n >= n^2", **{"for": {"n": "4.."}})
    assert "Step, from n to n + 1" in text and "since 2^n >= n^2 and n >= 4" in text


@pytest.mark.parametrize(
    ("formula", "keys", "words"),
    [
        ("sum(2^k, k, 0, n) == 2^(n + 1)", {"for": {"n": "1.."}}, "side is 3, but should be 4"),
        ("x[n + 1] == x[n + 1]", ALL_N, "undefined: an index is out of range."),
        ("exists K in (0, inf): forall t in (0, inf): K*t > 2", {}, "We show the opposite"),
    ],
)
def test_a_false_theorem_says_what_fails(formula, keys, words):
    assert words in told(formula, **keys)


def test_the_pieces_of_an_iterate_are_counted_for_all_depths():
    keys = {"kind": "count", "of": "pieces", "domain": "x in [0, 1]", "equals": "2^k"}
    found = theorem(**keys, network="iterate(1 - abs(2*x - 1), k, x)", **{"for": {"k": "1..3"}})
    assert "applying it k times gives 2^k pieces" in " ".join(
        handout(found, general=for_all_sizes(found.claim)).split()
    )


@pytest.mark.parametrize(
    ("width", "region", "words"),
    [
        (3, "abs(x) < 1 and abs(y) < 1", "That takes 4 units, and there are at most 3."),
        ("any", "(x > 2*y and x > -2*y) or (x < -3*y and x < y)", "P1 is opposite P2"),
    ],
)
def test_too_few_steps_are_told_from_the_region(width, region, words):
    family = {"activation": "step", "width": width}
    assert words in told(kind="impossible", family=family, region=region)


def test_a_hypothesis_at_one_number_gets_advice():
    assert "`forall x in R:`" in told("f(y) >= 0", functions=["f"], given="f(x) >= 0")


def test_a_derivative_past_the_degree_is_told_by_degrees():
    assert "of degree at most 4" in told("diff((a*x^2 + b)^2, x, 5) == 0")


def test_a_definition_that_only_another_uses_is_stated():
    define = {"f(t)": "1 + t^2", "g(t, n)": "sum(f(i)*t, i, 1, n)"}
    claim = build({"kind": "holds", "formula": "g(x, 2) == 7*x", "define": define})
    assert "f(t) = 1 + t^2" in statement(claim)


def test_cells_that_are_orderings_are_counted_as_such():
    text = told(kind="count", of="cells", hidden=["a - b", "a - c", "b - c"], equals=6)
    assert "3! = 6" in text


def test_a_floor_of_a_floor_is_explained():
    assert "floor" in told("floor(x) in Z")


def test_a_statement_keeps_arithmetic_that_reading_works_out():
    assert "6^2 == 36" in statement(build({"kind": "holds", "formula": "6^2 == 36"}))


def test_a_known_case_is_said_before_the_value():
    assert "relu(h) == 0" in told("relu(h)/h == 0", domain="h < 0")


def test_each_of_two_values_that_must_exist_is_given():
    text = told("forall d in (0, inf): exists u, v in (-d, d): abs(relu(u)/u - relu(v)/v) == 1")
    assert "Take u = -d/2" in text and "Take v = d/2" in text and "not (" not in text


def test_integrals_come_apart_by_linearity():
    mean = "integral(s(u), u, 0, 1)"
    formula = f"integral((s(t) - c)^2, t, 0, 1) >= integral((s(t) - {mean})^2, t, 0, 1)"
    assert "(B - c)^2 >= 0" in told(formula, smooth=["s"])


def test_a_minimum_of_unknown_entries_is_explained():
    assert "no words were found" not in told("min(x) <= max(x) + 1", **ALL_N)
