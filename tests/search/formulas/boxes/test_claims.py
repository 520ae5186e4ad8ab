"""Smooth claims, from their text to the verdict."""

from fractions import Fraction

import mpmath as mp
import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from support import theorem, truth

from uaproof.errors import GaveUp
from uaproof.present.explanation import explain
from uaproof.present.summary import summarise

GELU = "0.5*x*(1 + tanh(sqrt(2/pi)*(x + 0.044715*x^3)))"
TOWERS = "sum((1 + ((i + 1/2)/10)^2)*(sigmoid(200*x - 20*i) - sigmoid(200*x - 20*i - 20)), i, 0, 9)"
TENT = {"tent(t)": "2*relu(t) - 4*relu(t - 1/2)"}
PRODUCT = (
    "(sum(relu(x + y - k/4), k, 1, 7) - sum(relu(abs(x - y) - k/4), k, 1, 3))/8"
    " + (x + y - abs(x - y))/16"
)


def square(u, teeth):
    return f"({u} - sum(iterate(tent, j, {u})/4^j, j, 1, {teeth}))"


def holds(text, **keys):
    formula, *domain = text.split(" for ")
    return {
        "kind": "holds",
        "formula": formula,
        "define": TENT,
        **dict(zip(["domain"], domain, strict=False)),
        **keys,
    }


@pytest.mark.parametrize(
    "text",
    [
        "exp(x) >= 1 + x",
        "sin(x) < x for x > 0",
        "sin(x) >= 0 for x in [0, pi]",
        "softplus(x) > relu(x)",
        "softplus(x) - relu(x) <= log(2)",
        "gelu(x) <= relu(x)",
        "silu(w*x + b) >= -0.279",
        "log(x) <= x - 1 for x > 0",
        "x*exp(-x) <= 1/e",
        "exp(x) > x^3 for x >= 5",
        "sigmoid'(x) <= 1/4",
        "abs(sigmoid''(x)) < 0.1",
        "sigmoid(x) < sigmoid(y) for x < y",
        "sigmoid(w*x + b) > 1/2 for w > 0 and x > -b/w",
        "abs(tanh(x) - tanh(y)) <= abs(x - y)",
        "0 < sigmoid(k*(x - a)) - sigmoid(k*(x - c)) < 1 for a < c and k > 0",
        "log(exp(x) + exp(y)) > max(x, y)",
        "sin(x) + sin(2*x) <= 1.77",
        "x*tanh(softplus(x)) > -0.31",
        f"abs(gelu(x) - {GELU}) < 0.000474",
        "exp(x*y) < 1.65 for x^2 + y^2 <= 1",
        "sigmoid(200*x - 80) - sigmoid(200*x - 120) > 1e-36 for x in [0, 1]",
        "exp(x^2) < 3 for x in [-1, 1]",
        "softplus(-60) > 0",
        "softplus(x) <= exp(x)",
        "exp(sin(x)) >= 1 + sin(x)",
        "silu(x + y - z) >= (x + y - z)/2",
        "x^x >= 0.69 for x in (0, 1]",
        "exp''''''''''''(0) == 1",
        "exp(x) + exp(-x) <= 2*exp(x^2/2)",
        "gelu(x) >= silu(x) for x >= 1",
        "(1 + 1/n)^n < e for n >= 1",
        "exp(-z) >= softplus(-z)",
        "sqrt((3*x + 2)^2) == abs(3*x + 2)",
        "sigmoid''(x) <= 1/(6*sqrt(3))",
        "iterate(tanh, 3, x) <= x for x >= 0",
        "0 < diff(iterate(tanh, 4, x), x) <= 1",
        "p*log(p/r) + (1 - p)*log((1 - p)/(1 - r)) >= 0 for 0 < p < 1 and 0 < r < 1",
        f"0 <= {square('x', 7)} - x^2 <= 1/4^8 for x in [0, 1]",
    ],
)
def test_true_inequalities(text):
    found = theorem(**holds(text))
    assert found.truth
    assert "By the rule" not in explain(found).text()


@pytest.mark.parametrize(
    "text",
    [
        "silu(x) >= -0.278",
        "exp(-(2000*(x - 55/7))^2) < 1",
        "sigmoid'''(b) != 0",
        "(1 + 1/n)^n < 2.718 for n >= 1",
        f"0 <= {square('x', 5)} - x^2 < 1/4^6 for x in [0, 1]",
        "sigmoid'(x) < 1/4",
        "sin(x) < 1",
        "gelu(x) < gelu(y) for x < y",
        "abs(sigmoid(x) - sigmoid(y)) <= abs(x - y)/4.01",
        "log(x) < 200 for x > 0",
        "sigmoid(1000000*(x - 0.3)) - sigmoid(1000000*(x - 0.30001)) < 0.9",
        "exp(x) + x != 2",
        "tanh(x) != x/2 for x > 0",
        "sin(1 - x) < 1",
        "exp(x) + y != 2.2 for x^2 + y^2 == 1",
        "sin(x)/x > 1/2 for x in [-1, 1]",
        "(1/x)^0 == 1 for x in [-1, 1]",
        "sqrt(x)^2 == x",
        "exp(log(x)) == x",
        "log(x*y) == log(x) + log(y) for x*y > 0",
        "log(1 + exp(-30)) <= 0",
    ],
)
def test_false_ones(text):
    assert not truth(**holds(text))


def test_arbitrary_functions():
    assert not truth(**holds("s(x + y) == s(x) + s(y)", smooth=["s"]))
    assert truth(**holds("exp(s(x)) >= 1 + s(x)", smooth=["s"]))


def test_unknown_says_where():
    with pytest.raises(GaveUp, match="could not settle the claim near x"):
        theorem(**holds("sin(x) + sin(sqrt(2)*x) < 2"))


@pytest.mark.parametrize(
    ("network", "function", "domain", "within", "verdict", "low", "high"),
    [
        (TOWERS, "1 + x^2", "x in [0.1, 0.9]", "0.06", True, "0.0522", "0.0523"),
        (TOWERS, "1 + x^2", "x in [0.1, 0.9]", "0.0522", False, "0.05221", "0.05223"),
        (
            "-1000000*(sigmoid((x + y)/50) + sigmoid((y - x)/50) - 2*sigmoid(y/50))",
            "x^2*y",
            "x, y in [-1, 1]",
            "0.00025",
            True,
            "0.0001",
            "0.00024",
        ),
        ("sigmoid(1000000*(x - 0.3))", "step(x - 0.3)", "x in [0, 1]", "0.4", False, "1/2", "1/2"),
        ("2*relu(x) - 4*relu(x - 1/2)", "4*x*(1 - x)", "x in [0, 1]", "1", True, "1/4", "1/4"),
        ("x", "x + 0.3", "x in [0, 1]", "0.29999999999999999", False, "0.3", "0.3"),
        ("floor(10*x)/10", "x", "x in [0, 1]", "0.1", True, "0.0999", "0.1"),
        ("tanh(x)", "2*sigmoid(2*x) - 1", "x > 0", "0.1", True, "0", "0"),
    ],
)
def test_the_largest_error(network, function, domain, within, verdict, low, high):
    found = theorem(
        kind="matches", network=network, function=function, domain=domain, within=within
    )
    summary = summarise(found)
    ends = [fmpq(*Fraction(end).as_integer_ratio()) for end in (low, high)]
    assert found.truth == verdict and bool(summary.point) != verdict
    assert ends[0] <= summary.error[0] <= summary.error[1] <= ends[1]
    assert summary.error[1] - summary.error[0] <= summary.error[1] / 100
    text = " ".join(explain(found).text().split())
    assert ("the error is at most" if verdict else "largest error") in text


@pytest.mark.parametrize(("within", "verdict"), [("1/1024", True), ("0.00097", False)])
def test_a_product_of_squares_is_bounded_one_direction_at_a_time(within, verdict):
    network = f"{square('(x + y)/2', 4)} - {square('abs(x - y)/2', 4)}"
    task = {"function": "x*y", "domain": "x, y in [0, 1]", "within": within}
    found = theorem(kind="matches", network=network, define=TENT, **task)
    assert found.truth is verdict
    assert summarise(found).error[1] == fmpq(1, 1024)


def test_an_error_that_peaks_along_lines_is_enclosed():
    found = theorem(
        kind="matches", network=PRODUCT, function="x*y", domain="x, y in [0, 1]", within="0.01"
    )
    low, high = summarise(found).error
    assert found.truth and fmpq(1, 260) <= low <= fmpq(1, 256) <= high <= fmpq(1, 230)


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.integers(1, 5), st.integers(-40, 40), st.integers(-9, 9)),
        min_size=1,
        max_size=4,
    )
)
def test_a_bound_just_under_the_maximum_is_refuted(units):
    def f(x):
        return mp.sin(7 * x) + sum(v / (1 + mp.exp(-w * x - b)) for v, w, b in units)

    peak = max((mp.mpf(k) / 200 for k in range(-200, 201)), key=f)
    for scale in (1e-3, 1e-4, 1e-5, 1e-6):
        peak = max((min(max(peak + k * scale, -1), 1) for k in range(-10, 11)), key=f)
    text = "sin(7*x) + " + " + ".join(f"{v}*sigmoid({w}*x + {b})" for v, w, b in units)
    assert not truth(**holds(f"{text} <= {float(f(peak)) - 1e-9:.12f} for x in [-1, 1]"))
    assert truth(**holds(f"{text} <= {float(f(peak)) + 1e-3:.12f} for x in [-1, 1]"))
