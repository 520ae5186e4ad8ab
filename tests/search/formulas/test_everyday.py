"""Everyday facts: each is decided, and by the method that is meant for its kind."""

import random

import pytest
from support import saved

from uaproof.certificates.encoding import decode
from uaproof.kernel.check import check
from uaproof.reading.claims import build
from uaproof.reading.formulas.meaning import parse
from uaproof.search.budget import Budget
from uaproof.search.formulas.calculus import estimates
from uaproof.search.prove import prove

NORMAL = "exp(-t^2/2)/sqrt(2*pi)"
WHOLE = "a in Z and b in Z"


def mean(formula):
    return f"integral(({formula})*{NORMAL}, t, -inf, inf)"


def unit(formula):
    return f"integral({formula}, t, 0, 1)"


CLAIMS = {
    "whole numbers": [
        (True, "floor(x) + floor(x + 1/2) == floor(2*x)"),
        (True, "floor(max(x, y)) == max(floor(x), floor(y))"),
        (True, "x <= y implies h*floor(x/h) <= h*floor(y/h)", "h > 0"),
        (True, "ceil(a/b) == floor((a + b - 1)/b)", f"{WHOLE} and b >= 1"),
        (True, "a^2 mod 4 <= 1", "a in Z"),
        (True, "(-1)^(a + 1) == -(-1)^a", "a in Z"),
        (True, "(-1)^a == 1 or (-1)^a == -1", "a in Z"),
        (False, "3*a + 5*b != 1", WHOLE),
        (False, "ceil(log2(8)) == 4"),
        (False, "log2(a) < 5000", "a in Z and a > 0"),
    ],
    "powers": [
        (True, "abs(floor(2^m*x)/2^m - x) < 2^(-m)"),
        (True, "x^2*9^m + y^2 >= 2*x*y*3^m"),
    ],
    "completed squares": [
        (True, "(a*p + b*q + c*r)^2 <= (a^2 + b^2 + c^2)*(p^2 + q^2 + r^2)"),
    ],
    "real algebra": [
        (
            True,
            "sum(w[i]*x[i], i, 1, 9) <= m*sum(w[i], i, 1, 9)",
            " and ".join(f"w{i} >= 0 and x{i} <= m" for i in range(1, 10)),
        ),
    ],
    "squaring": [
        (True, "abs(sqrt(a^2 + b^2) - sqrt(c^2 + d^2)) <= sqrt((a - c)^2 + (b - d)^2)"),
        (True, "(a*c + b*d)/(sqrt(a^2 + b^2 + 1)*sqrt(c^2 + d^2 + 1)) < 1"),
    ],
    "term by term": [
        (True, "sum(abs(relu(x) - relu(y))) <= sum(abs(x - y))", "x in R^9, y in R^9"),
        (True, "norm(relu(x)) <= norm(x)", "x in R^12"),
        (True, "sum(x*(1 - x)) <= 3", "x in [0, 1]^12"),
    ],
    "logsumexp": [
        (True, "log(exp(k*a) + exp(k*b))/k <= max(a, b) + log(2)/k", "k > 0"),
        (True, "T*log(exp(a/T) + exp(b/T) + exp(c/T)) <= max(a, b, c) + T*log(3)", "T > 0"),
        (True, "log(exp(a) + exp(b)) - log(exp(c) + exp(d)) <= max(a - c, b - d)"),
        (True, "log(exp(a) + exp(b) + exp(c)) >= (a + b + c)/3 + log(3)"),
    ],
    "equal arguments": [
        (True, "s(a*(x + u) + b*(y + v)) == s(a*x + b*y)", "a*u + b*v == 0"),
        (False, "s(x) != 7 or s(x + 1) != 3 or s'(x) != 5"),
    ],
    "extreme points": [(False, "log(p/(1 - p)) < 2000", "p in (0, 1)")],
    "calculus": [
        (True, f"{unit('2*t*s(t^2)')} == {unit('s(t)')}"),
        (True, "integral(s(t), t, 0, 1) + integral(s(t), t, 1, 3) == integral(s(t), t, 0, 3)"),
        (True, f"integral(s'(t)*t, t, 0, 1) + {unit('s(t)')} == s(1)"),
        (True, f"{unit('s(t)')}^2 <= {unit('s(t)^2')}"),
        (True, f"{unit('(s(t) - c)^2')} >= {unit('(s(t) - integral(s(u), u, 0, 1))^2')}"),
        (True, f"{unit('integral(s(t)*s(u), u, 0, 1)')} >= 0"),
        (True, f"0 < {unit('sigmoid(s(t))')}"),
        (True, f"integral(relu(t)*s(t), t, -1, 1) == {unit('t*s(t)')}"),
        (True, f"{mean('tanh(t)^2')} + {mean('diff(tanh(t), t)')} == 1"),
        (True, f"{mean('sigmoid(t)')} == 1/2"),
        (True, f"{mean('gelu(t)')} == 1/(2*sqrt(pi))"),
        (True, f"{mean('normal_cdf(t)^2')} == 1/3"),
        (False, f"{unit('relu(s(t))')} == relu({unit('s(t)')})"),
        (True, f"{mean('tanh(a*t)^2')} < 1"),
        (False, f"{mean('tanh(t)^2')} >= 1/2"),
        (True, "limit(1/(n*(2 + sin(n))), n, inf) == 0"),
        (True, "limit(tanh(s(x))/x, x, inf) == 0"),
        (False, "limit(x*(1 + sin(x)), x, inf) == inf"),
        (False, "limit(x mod 2, x, inf) == 1"),
    ],
}


def holds(formula, domain=None):
    keys = {"kind": "holds", "formula": formula} | ({"domain": domain} if domain else {})
    is_arbitrary = any(f"{before}s{after}" in f" {formula}" for before in " (*" for after in "('")
    return build(keys | ({"smooth": ["s"]} if is_arbitrary else {}))


@pytest.mark.parametrize(
    ("method", "row"),
    [pytest.param(method, row, id=row[1]) for method, rows in CLAIMS.items() for row in rows],
)
def test_a_fact_is_decided_by_its_method(method, row):
    (truth, *text), budget = row, Budget(60)
    found = prove(holds(*text), budget)
    assert check(holds(*text), decode(saved(found.certificate))).truth == truth
    assert method in budget.methods


def test_linear_claims_about_floors_agree_with_a_grid():
    """The sum has the period 6 and jumps only at points of the grid, so the grid decides."""
    rng = random.Random(0)
    for _ in range(25):
        parts = [
            (rng.choice([-2, -1, 1, 2]), rng.choice([1, 2, 3, 6, 12]), rng.randrange(6))
            for _ in range(3)
        ]
        parts.append((-1, sum(weight * rate for weight, rate, _ in parts) or 1, 0))
        if sum(weight * rate for weight, rate, _ in parts):
            continue
        steps = 12 * abs(parts[-1][1])
        most = max(
            sum(w * ((r * k + c * steps) // (6 * steps)) for w, r, c in parts)
            for k in range(6 * steps)
        )
        formula = " + ".join(f"({w})*floor((({r})*x + {c})/6)" for w, r, c in parts)
        assert prove(holds(f"{formula} <= {most}"), Budget(60)).truth
        assert not prove(holds(f"{formula} < {most}"), Budget(60)).truth


@pytest.mark.parametrize(("function", "truth"), [("abs(x)", True), ("abs(x) + 10^(-50)", False)])
def test_to_match_at_every_tolerance_is_to_be_equal(function, truth):
    keys = {"kind": "matches", "network": "relu(x) + relu(-x)", "within": "any"}
    assert prove(build(keys | {"function": function}), Budget(60)).truth == truth


@pytest.mark.parametrize(
    ("formula", "belief"),
    [
        ("integral(log(1 + t)/(1 + t^2), t, 0, 1)", "near 0.272198"),
        ("integral(exp(-t^2), t, -inf, 0)", "near 0.886227"),
        ("limit(abs(x)/x, x, 0-)", "is -1, but that is no proof"),
    ],
)
def test_the_reason_says_what_a_tool_believes(formula, belief):
    estimates.note(parse(formula), budget := Budget(60))
    assert belief in " ".join(budget.notes)
