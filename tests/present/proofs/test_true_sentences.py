"""Sentences that hold only under a condition say so, or are left out."""

import pytest
from support import theorem

from uaproof.kernel.core.terms import TRUE, X, call, total
from uaproof.present.explanation import explain
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra import cases

_NONNEGATIVE = {"activation": "abs", "hidden": ["x + y + 1", "2*x + 3*y"], "weights": "nonnegative"}
_NO_BIAS = {"activation": "step", "bias": False, "width": 2}


def told(**keys):
    return " ".join(explain(theorem(**keys)).text().split())


@pytest.mark.parametrize(
    ("formula", "domain", "words"),
    [
        ("step(x) == step(2*x)", None, "With step(0) = 1:"),
        ("integral(relu(sin(t)), t, 3*pi, 5*pi) != 2 + 1e-30", None, "is 2, which is not 2.0"),
        ("log(exp(1 - x/2)) == 1 - x/2", None, "log(exp(t)) == t"),
        ("sqrt(u^2) == u", "u >= 0", "has that square and is not negative"),
        ("1/x + y > -2.1", "(x, y) in {(-1, 0), (-1, 1)}", "in each case"),
    ],
)
def test_a_formula_has_its_reason(formula, domain, words):
    assert words in told(kind="holds", formula=formula, **{"domain": domain} if domain else {})


def test_a_one_sided_sum_needs_nonnegative_output_weights():
    text = told(kind="impossible", family=_NONNEGATIVE, labels="x y c\n0 2 0\n1 1 1")
    assert "own weights are not negative" in text
    assert "any output weights" not in text


def test_the_cases_of_a_step_unit_name_their_convention():
    labels = "x c\n-3 1\n-2 1\n-1 0\n1 0\n3 1"
    assert "taking step(0) = 0" in told(kind="impossible", family=_NO_BIAS, labels=labels)


def test_a_count_that_is_the_claimed_formula_needs_no_inequalities():
    family = {"activation": "relu", "width": 3, "depth": "n"}
    keys = {"for": {"n": "1.."}, "of": "parameters", "inputs": 3, "equals": "12*n + 4"}
    assert "<=" not in told(kind="count", family=family, **keys)


def test_cases_are_all_given_or_none(monkeypatch):
    formula, sizes = total(call("relu", X - k) for k in range(4)), set()
    for most in range(12):
        monkeypatch.setattr(cases, "_MOST_SIGNS", most)
        sizes.add(len(cases.cases_of(Aim((), TRUE), formula)))
    assert sizes == {0, 5}


@pytest.mark.parametrize("formula", ["sigmoid(u) + sigmoid(-u) == 1", "sqrt(u^2) == abs(u)"])
def test_a_letter_of_the_author_keeps_its_meaning(formula):
    text = told(kind="holds", formula=formula, define={"u": "3*x - y"})
    assert "With v = " in text
    assert "With u = " not in text


def test_an_instance_of_a_hypothesis_is_no_identity():
    given = ["forall u, v in R: abs(f(u) - f(v)) <= 2*abs(u - v)"]
    text = told(kind="holds", formula="abs(f(t + 1) - f(t)) <= 2", functions=["f"], given=given)
    assert "two sides agree" not in text
    assert "hypothes" in text


def test_a_condition_that_never_holds_is_said_in_words():
    text = told(kind="holds", formula="exists u in [0, 1]: f(u) == 3", functions=["f"])
    assert "false at every value" in text


@pytest.mark.parametrize(
    ("keys", "words"),
    [({}, "which is above 0"), ({"norm": "mean", "within": "0.1"}, "at least that weighted sum")],
)
def test_a_one_sided_sum_bounds_the_errors_on_one_side(keys, words):
    values = "x y t\n0 2 1\n1 1 3"
    assert words in told(kind="impossible", family=_NONNEGATIVE, values=values, **keys)
