"""Sharp bounds and exact constructions for small networks, each beside its near miss."""

import pytest
from support import assert_no_transplant, theorem

import uaproof
from uaproof.errors import GaveUp
from uaproof.present.explanation import explain
from uaproof.reading.claims import build
from uaproof.search.budget import Budget
from uaproof.search.prove import prove

DEEP = ["any", "any"]
PAIRS = {"function": "if((a and b) or (c and d), 1, 0)", "domain": "a, b, c, d in {0, 1}"}
SQUARE = {"function": "max(x, y)", "domain": "x, y in [0, 1]"}
BOWL = {"function": "abs(x) + abs(y)", "domain": "x, y in [-1, 1]", "within": 0.4}
TWO_LARGEST = "max(a + b, a + c, a + d, b + c, b + d, c + d)"
ONE_HOT = "a,b,c,d,class\n1,0,0,0,p\n0,1,0,0,q\n0,0,1,0,r\n0,0,0,1,s"


def claim(kind, activation, width=None, **keys):
    options = {k: keys.pop(k) for k in ("skip", "weights", "depth") if k in keys}
    family = {"activation": activation, **({} if width is None else {"width": width}), **options}
    return {"kind": kind, "family": family, **keys}


def can(*args, **keys):
    return claim("possible", *args, **keys)


def cannot(*args, **keys):
    return claim("impossible", *args, **keys)


def parity(bits):
    return {
        "inputs": bits,
        "region": f"sum(x[i], i, 1, {bits}) mod 2 == 1",
        "domain": "x in {0, 1}",
    }


def alternating(count):
    return {"region": "x mod 2 == 1", "domain": f"x in {{1..{count}}}"}


def limit(activation, width, function, domain="x in [-1, 1]", **keys):
    return can(activation, width, function=function, domain=domain, within="any", **keys)


def pieces(widths, inputs, **bounds):
    return claim("count", "relu", widths, of="pieces", inputs=inputs, **bounds)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (can("relu", DEEP, function="max(a, b, min(c, d), f - 1)"), "these nine maxima"),
        (can("leaky_relu(x, 1/4)", DEEP, inputs=5, function="min(x)"), "we may take x1 < x2"),
        (can("relu", DEEP, function=TWO_LARGEST), "Take this network"),
        (can("hardtanh", DEEP, inputs=3, function="max(x)", domain="x in [0, 2]"), "Take this"),
        (can("abs", [2, 2], region="abs(x) + abs(y) < 1"), "Take this network"),
        (can("x^2 + x", [1, 1], function="(x^2 + x)^2 + x^2 + x"), "Take this network"),
        (can("relu6", 2, function="relu6(x) - relu6(y)", domain="y == x^2"), "Take this network"),
        (claim("min-width", "step", **parity(5), equals=5), "all choices of 4 cases"),
        (claim("min-width", "relu", **parity(5), equals=4), "corners of a rectangle"),
        (cannot("step", 4, **parity(7)), "all choices of 4 cases"),
        (claim("min-width", "tanh", **parity(4), equals=3), "4 terms"),
        (cannot("sigmoid", 2, labels="x,y\n0,1\n1,0\n3.5,1\n4,0\n9,1"), "Rolle"),
        (cannot("1/(1 + exp(-x))", 2, skip=True, **alternating(9)), "doubles the count"),
        (
            cannot("tanh", 2, function="sin(x)", domain="x in [0, 20]", within=0.5),
            "above and below",
        ),
        (cannot("x^2", DEEP, **parity(5)), "degree at most 4"),
        (can("x^7", "any", **parity(7)), "Take this network"),
        (can("x^2", "any", depth=3, **parity(8)), "Take this network"),
        (can("tanh", 5, **alternating(10)), "Take this network"),
        (can("sigmoid", 3, **alternating(7)), "Take this network"),
        (can("sigmoid", 1, labels=ONE_HOT), "Take this network"),
        (limit("softplus", 2, "silu(x)"), "difference quotients"),
        (limit("tanh", 2, "1 - tanh(x)^2", "true"), "on the whole line"),
        (limit("arctan", 2, "1/(1 + x^2)"), "difference quotients"),
        (limit("gelu", 2, "abs(x)", "true"), "a constant over t"),
        (limit("sigmoid", 1, "if(x > 0, 2, 5)", "x <= 0 or x >= 1"), "tends uniformly"),
        (limit("relu", 2, "sign(x)", norm="rms"), "average error"),
        (limit("sigmoid", 1, "step(x - 1/2)", "x in {0..3}"), "finitely many points"),
        (cannot("tanh", "any", weights="nonnegative", **PAIRS, within=0.16), "at least 1/6"),
        (can("step", "any", weights="nonnegative", **PAIRS, within="1/6"), "Take this network"),
        (cannot("softplus", DEEP, weights="nonnegative", **SQUARE, within=0.24), "at least 1/4"),
        (cannot("relu", 2, depth=4, **BOWL), "has no local m"),
        (cannot("tanh", 2, depth=3, **BOWL | {"function": "2*exp(-x^2 - y^2)"}), "has no local m"),
        (cannot("sigmoid", 2, depth=3, region="x^2 + y^2 < 1"), "has no local m"),
        (pieces([1, 4], 1, equals=6), "at most 1 + 4 kinks"),
        (pieces([2, 3], 1, equals=9), "at most twice"),
        (pieces([2, 2], 2, equals=10), "two of the 11 parts merge"),
        (pieces([2, 1], 1, equals=5), "5 pieces"),
    ],
)
def test_proved_and_explained(keys, words):
    found = theorem(**keys)
    assert found.truth
    assert words in " ".join(explain(found).text().split())


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (cannot("step", 3, **parity(4)), cannot("step", 3, skip=True, **parity(4))),
        (cannot("step", 3, **parity(4)), cannot("step", 4, **parity(4))),
        (cannot("relu", 2, **parity(4)), cannot("relu", [2, 2], **parity(4))),
        (cannot("tanh", 2, **alternating(5)), cannot("tanh", 2, skip=True, **alternating(5))),
        (cannot("x^3", "any", **parity(4)), cannot("x^4", "any", **parity(4))),
        (limit("relu", 2, "step(x)", norm="mean"), limit("relu", 2, "step(x)")),
        (limit("softplus", 2, "silu(x)"), limit("softplus", 1, "silu(x)")),
        (cannot("relu", [2, 2], **BOWL), cannot("relu", [4, 1], **BOWL)),
        (
            cannot("step", "any", weights="nonnegative", **PAIRS, within=0.16),
            cannot("step", "any", weights="nonnegative", **PAIRS, within=0.17),
        ),
        (
            cannot("relu", DEEP, weights="nonnegative", **SQUARE, within=0.2),
            cannot("hardtanh", DEEP, weights="nonnegative", **SQUARE, within=0.2),
        ),
    ],
)
def test_a_proof_fails_on_its_near_miss(true, false):
    assert_no_transplant(true, false, tries=15)


@pytest.mark.parametrize(
    ("width", "hint", "remark"),
    [
        (3, "max(x, y)", None),
        (3, "min(x, y)", "it does not match at x = "),
        (2, "max(x, y)", "too many units: 3"),
        (3, "(x + y + sqrt((x - y)^2))/2", "not a sum of the family's units"),
    ],
)
def test_a_hint_is_used_or_says_why_not(width, hint, remark):
    prove(build(can("relu", width, function="max(x, y)", hint=hint)), budget := Budget())
    assert [remark in made for made in budget.remarks] == [True] * (remark is not None)
    assert ("exact representation" in budget.methods) == (width == 3 and remark is not None)


def test_a_hint_serves_a_least_width():
    hint = "step(a + b - 1/2) - step(a + b - 3/2) - 1/2"
    keys = claim("min-width", "step", region="a xor b", domain="a, b in {0, 1}", at_most=2)
    assert prove(build(keys | {"hint": hint}), budget := Budget()).truth
    assert not budget.remarks and "width construction" not in budget.methods


@pytest.mark.parametrize(
    ("keys", "bounds"),
    [
        (
            claim("count", "abs", [2, 1], of="pieces", inputs=1, equals=6, weights="nonnegative"),
            "at most 6",
        ),
        (claim("min-width", "softsign", **alternating(4)), "at least 1, and at most 2"),
    ],
)
def test_an_open_number_has_its_bounds_and_best_witness(keys, bounds):
    with pytest.raises(GaveUp, match=bounds):
        prove(build(keys), budget := Budget())
    assert budget.best is not None


def test_a_result_shows_the_best_witness():
    family = {"activation": "abs", "width": [2, 1], "weights": "nonnegative"}
    result = uaproof.count(of="pieces", family=family, inputs=1, equals=6)
    assert result.network is None and result.best([0]) is not None
    assert "best" in result.to_json() and "best so far" in result.evidence()[-1]
