from itertools import combinations

import numpy as np
import pytest

from uaproof.kernel.claims.networks import Layer, Matrix, Net
from uaproof.kernel.claims.propositions import Claim, Holds, Instance
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.terms import compare
from uaproof.present.document import plain
from uaproof.present.statement import expanded_words, statement
from uaproof.reading.claims import build

RELU = {"activation": "relu", "width": 2}
FUNCTION = {"kind": "possible", "family": RELU, "function": "x^2", "domain": "x in [0, 1]"}
REGION = {"kind": "matches", "network": "step(x) + y", "region": "x > y"}
TABLE = {"kind": "possible", "family": RELU, "labels": "a,b,c\n0,0,0\n0,1,1"}
HOLDS = {"kind": "holds", "formula": "step(x) <= y"}
EVERY = {"kind": "holds", "family": RELU, "inputs": ["x"], "formula": "net(x) >= 0"}
CELLS = {"kind": "count", "of": "cells", "hidden": ["x", "y"], "equals": 4}
MOST = {"kind": "count", "of": "labellings", "family": RELU, "inputs": 2, "points": 3}
SIZE = {"kind": "count", "of": "parameters", "family": RELU, "inputs": 2, "equals": 9}
WIDTH = {"kind": "min-width", "family": {"activation": "relu"}, "function": "abs(x)"}
LISTS = {"kind": "tabulates", "hidden": ["x"], "labels": "h,c\n0,0\n1,1"}
RANGE = {"kind": "holds", "formula": "x^2 + n^2 >= 0", "for": {"n": "1..3"}}
CONTAINS = {"kind": "contains", "family": RELU, "other": RELU, "inputs": 1}
OPTIONS = [{"skip": True}, {"bias": False}, {"output_bias": False}, {"weights": "nonnegative"}]
SHAPES = [{"width": w} for w in (0, 1, "any", [2, 2], [2, 3])] + [{"activation": "x^2"}]


def families(key="family", changes=(*OPTIONS, *SHAPES)):
    return [{key: RELU | change} for change in changes]


@pytest.mark.parametrize(
    ("base", "changes"),
    [
        (FUNCTION, [*families(), {"kind": "impossible"}, {"domain": "x in [0, 1)"}]),
        (FUNCTION, [{"within": w} for w in (0.1, 0.2, "any")] + [{"inputs": ["x", "y"]}]),
        (FUNCTION | {"within": 0.1}, [{"norm": "mean"}, {"norm": "rms"}]),
        (FUNCTION, [{"family": {"activation": "relu", "hidden": [h]}} for h in ("x", "2x")]),
        (REGION, [{"edges": True}, {"at_zero": 0}, {"at_zero": 1}, {"at_zero": 1, "edges": False}]),
        (REGION, [{"within": 0.1}, {"within": "any"}, {"domain": "x == 2y"}, {"network": "y"}]),
        (TABLE, [{"labels": f"a,b,c\n0,0,{rows}"} for rows in ("1\n0,1,1", "0\n1,1,1", "0")]),
        (
            HOLDS,
            [{"at_zero": 0}, {"at_zero": 1}, {"formula": "step(x, 1) <= y"}, {"domain": "y > 1"}],
        ),
        (EVERY, [*families(), {"domain": "x > 0"}]),
        (CELLS, [{"equals": 5}, {"domain": "x > 0"}, {"hidden": ["x", "y - 1"]}]),
        (MOST, [{"at_least": 8}, {"at_most": 8}, {"equals": 8}, {"points": 4}, {"inputs": 3}]),
        (
            SIZE,
            [*families(changes=OPTIONS + SHAPES[:2] + SHAPES[3:5]), {"outputs": 2}, {"inputs": 3}],
        ),
        (WIDTH, [{"family": {"activation": "relu"} | o} for o in OPTIONS] + [{"within": "any"}]),
        (LISTS, [{"region": "x > 0"}, {"domain": "x > -1"}, {"labels": "h,c\n0,0\n1,0"}]),
        (RANGE, [{"for": {"n": n}} for n in ("1..4", "2..3", [1, 3], [1, 2, 4])]),
        (RANGE, [{"formula": "x^2 + n^3 >= 0"}, {"formula": "x^2 + n >= 0"}]),
        (CONTAINS, [*families(), *families("other"), {"inputs": 2}]),
    ],
)
def test_claims_that_differ_are_stated_differently(base, changes):
    texts = [statement(build(base | change)) for change in [{}, *changes]]
    for a, b in combinations(texts, 2):
        assert a != b


def test_a_statement_in_full():
    assert statement(build(FUNCTION | {"kind": "impossible", "within": "any"})) == (
        "For some ε > 0, no network with one hidden layer of at most 2 relu units and an affine "
        "output is within ε of x^2 for all x in [0, 1]."
    )


def test_instances_share_one_sentence():
    assert statement(build(RANGE)) == "For n from 1 to 3, and for all real x: x^2 + n^2 >= 0."
    assert plain(expanded_words(build(RANGE))) == (
        "For n from 1 to 3, and for all real x: x^2 + ‹1› >= 0, where ‹1› is 1, 4, 9 in turn."
    )


def test_what_is_left_out_still_changes_the_statement():
    def long_table(flipped):
        rows = "\n".join(f"{k},{int(k == flipped)}" for k in range(500))
        return statement(build(TABLE | {"labels": "x,c\n" + rows}))

    assert len(long_table(250)) < 500
    assert long_table(250) != long_table(251)
    assert long_table(250) == long_table(250)


def test_a_float_model_is_named_and_said_to_be_exact():
    def claim(seed):
        weights = Matrix(np.random.default_rng(seed).normal(size=(1, 3)))
        net = Net(("a", "b", "c"), (Layer(weights, (weights.row(0)[0],)),))
        return Claim((Instance(Holds(net.inputs, compare(net.terms()[0], ">", 0))),))

    assert "read at their exact values in real arithmetic" in statement(claim(0))
    assert statement(claim(0)) != statement(claim(1))


def test_a_number_that_follows_a_size_is_written_in_it():
    keys = {"kind": "holds", "formula": "x^(n + 1) != 2^n", "for": {"n": "1..3"}}
    said = plain(expanded_words(build(keys)))
    assert "x^(n + 1) != ‹1›, where ‹1› is 2, 4, 8 in turn" in said


def test_an_empty_domain_is_not_written_as_an_interval():
    assert "x > 1 and x < 0" in statement(build(HOLDS | {"domain": "x > 1 and x < 0"}))


VECTORS = {
    "kind": "holds",
    "for": {"n": "1.."},
    "functions": ["f"],
    "domain": "A, B in R^(n, n) and x, y in R^n and c in R",
}


def formula_of(keys):
    return build(keys).instances[0].proposition.body.formula


@pytest.mark.parametrize(
    "formula",
    [
        "B @ (A @ x) == (B @ A) @ x",
        "(c*A) @ x - c*(A @ x) == x/c - (y - x)",
        "-dot(y, log(softmax(x))) > 0 or not (x <= y and x != y)",
        "n > 0 and (0 < softmax(x) < 1 implies (sum(x) == 1 iff norm(x, inf) <= 2^(-n)))",
        "convex(mean((A @ x - y)^2), x)",
        "grad(f(dot(x, y)), x) == f'(dot(x, y))*y",
        "c > 0 or (exists u, v in [0, 1)^n: forall k in {1..n}: (A @ u)[k] >= dot(A[k], v) mod 2)",
        "limit(softmax(x/t)[1], t, 0+) == sum([if(j == 1, pi, 0) for j in 1..n]*x)",
        "step(A @ x) in {0, 1}^n xor (dot(x, y) == 0 and sum(A) < 0)",
    ],
)
def test_a_formula_in_vectors_is_stated_as_it_was_written(formula):
    claim = build(VECTORS | {"formula": formula})
    assert f" and all real c: {formula}." in statement(claim)
    assert "sum(" in plain(expanded_words(claim))


@pytest.mark.parametrize(
    "formula",
    [
        "A @ x / 2 * c <= 2 * A @ x @ y",
        "-A @ x^2 == -(-x)^2 / (c / 2) / 3",
        "‖x − y‖₁ ≥ |x @ y| · √2 + 2c",
        "not (x < y or y < x and x == 0 implies (x == y implies not x > 0))",
        "if((c, n in [0, 1]), sum(x), 0) > -sum(y) mod 3 * 2",
    ],
)
def test_the_stated_formula_reads_back_as_the_checked_one(formula):
    stated = statement(build(VECTORS | {"formula": formula})).partition(": ")[2].rstrip(".")
    assert ", 1, n)" not in stated
    first, second = (formula_of(VECTORS | {"formula": text}) for text in (formula, stated))
    assert canonical(first) is canonical(second)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"domain": "x in {0, 1}^n and c in R"}, "all x in {0, 1}^n and all real c: sum(x) >= c."),
        ({"domain": "x in [0, c]^n"}, "all x in R^n and all real c with x in [0, c]^n: "),
        ({"domain": "x in R^n", "formula": "softmax(x) > 0"}, "Here softmax(x) = exp(x)/sum("),
        ({"formula": "relu6(n) >= 0"}, "relu6(n) >= 0. Here relu6(x) = min(max(x, 0), 6)."),
        ({"formula": "p", "define": {"p": "n > 0"}}, "Here p means n > 0."),
        ({"formula": "a or not a", "domain": "a in {-1, 1}"}, "counts as true if it is positive"),
        ({"formula": "exists k in R: k > n implies n > 0"}, "is k in R such that if k > n, then"),
        ({"formula": "(forall k in R: k > n) iff n < 0"}, "(forall k in R: k > n) if and only if"),
        (
            {"formula": "f(n) > 0", "functions": ["f"], "given": "continuous(f)"},
            "every continuous function f from R to R: ",
        ),
    ],
)
def test_a_statement_says_what_its_names_are(keys, words):
    base = {"kind": "holds", "formula": "sum(x) >= c", "for": {"n": "1.."}}
    assert words in statement(build(base | keys))


def test_an_integral_over_the_line_is_one_integral():
    claim = build({"kind": "holds", "formula": "2*integral(exp(-t^2), t, -inf, inf) > 1"})
    assert plain(expanded_words(claim)).startswith("2*integral(exp(-t^2), t, -inf, inf) > 1")


def test_an_abridged_definition_brings_a_fingerprint():
    def stated(middle):
        terms = [f"{middle if k == 200 else 2}*x{k}" for k in range(1, 400)]
        keys = {"kind": "holds", "formula": "p^2 >= 0", "define": {"p": " + ".join(terms)}}
        return statement(build(keys))

    assert "…" in stated(2)
    assert stated(2) != stated(3)


def test_parts_that_are_read_as_one_term_are_all_stated():
    formula = "1 + 1 == 2 and 2*1 == 2 and 3 - 1 == 2"
    assert statement(build({"kind": "holds", "formula": formula})) == f"{formula}."


def test_a_matrix_of_a_fixed_size_is_quantified_whole():
    keys = {"domain": "W in R^(3, 4) and x in R^4", "formula": "W @ (2*x) == 2*(W @ x)"}
    assert statement(build({"kind": "holds"} | keys)) == (
        "For all W in R^(3, 4) and all x in R^4: W @ (2*x) == 2*(W @ x) "
        "(their entries are W1_1, x1 and so on)."
    )


def test_a_comparison_of_numbers_is_printed_from_the_checked_term():
    keys = {"kind": "holds", "formula": "ReLU(x_1) + x_2 >= 1/2", "domain": "x in [1, 2]^2"}
    assert statement(build(keys)).endswith(": relu(x1) + x2 >= 1/2.")
