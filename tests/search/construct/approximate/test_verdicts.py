"""Claims on both sides of what networks can approximate, each with the rule that decides it."""

import pytest
from support import theorem, truth

from uaproof.present.explanation import explain
from uaproof.present.summary import summarise

UNIT, BOTH, SQUARE = "x in [0, 1]", "x in [-1, 1]", "x, y in [-1, 1]"
DEEP = ["any", "any"]
ZIGZAG = "x,y\n0,0\n1,1\n2,0\n3,1"


def possible(activation, width, function=None, domain=None, within=None, options=None, **keys):
    family = {"activation": activation, "width": width, **(options or {})}
    given = {"function": function, "domain": domain, "within": within}
    return {"kind": "possible", "family": family, **{k: v for k, v in given.items() if v}, **keys}


def decided(keys):
    """The verdict, and the rules used. Every proof must be put in words."""
    found = theorem(**keys)
    assert summarise(found).reason
    assert explain(found).text()
    return found.truth, {type(part.step).__name__ for part in found.derivation.walk()}


IMPOSSIBLE = [
    ("Degree", possible("x^2", "any", "x^3", BOTH, "0.249")),
    ("Degree", possible("x^2", DEEP, "x^5", BOTH, "0.062")),
    ("Degree", possible("identity", DEEP, "x*y", "x, y in [0, 1]", "0.249")),
    ("Degree", possible("relu(x) - relu(-x)", DEEP, "abs(x)", BOTH, "0.4")),
    ("Alternation", possible("x^2", "any", region="a xor b xor c", domain="a, b, c in {0, 1}")),
    ("Alternation", possible("x^2", "any", values=ZIGZAG, within="0.1")),
    ("Degree", possible("x^2", "any", "x[1]*x[2]*x[3]", UNIT, "any", inputs=30)),
    ("Degree", possible("x^2", DEEP, "x^2", UNIT, "any", {"bias": False})),
    ("Degree", possible("sign(x)^2", "any", "x", UNIT, "0.49")),
    ("Rank", possible("identity", 1, ["x", "y"])),
    ("Rank", possible("identity", [3, 2, 3], ["x", "y", "z"], "x, y, z in [0, 1]", "0.1")),
    ("Rank", possible("sigmoid", [5, 2], ["x", "x^2", "x^3"], BOTH, "0.01")),
    ("Rank", possible("x^2", 1, "x*y", SQUARE, "any")),
    ("Rank", possible("x^3", 2, "x*y*z")),
    ("Discontinuity", possible("sigmoid", "any", "step(x)", BOTH, "0.49")),
    ("Discontinuity", possible("relu", DEEP, "sign(x)", "x in [-1, 1] and x != 0", "0.99")),
    ("Discontinuity", possible("tanh", "any", "step(x^2 - 2)", "x in [0, 2]", "0.4")),
    ("Discontinuity", possible("relu", "any", "if(x^2 + y^2 < 1/4, 1, 0)", SQUARE, "0.4")),
    ("Discontinuity", possible("relu", "any", "if(x == 0.3, 1, 0)", UNIT, "0.4")),
    ("GrowthRate", possible("sigmoid", "any", "1/x", "x in (0, 1]", "any")),
    ("GrowthRate", possible("step", DEEP, "log(x)", "x in (0, 1]", "10")),
    ("GrowthRate", possible("relu", "any", "x^2", None, "100")),
    ("GrowthRate", possible("sigmoid", [4, 4], "x", None, "5")),
    ("Periodicity", possible("relu", DEEP, "sin(x)", None, "0.9")),
    ("Homogeneity", possible("relu", "any", "cos(x)", BOTH, "any", {"bias": False})),
    ("Homogeneity", possible("tanh", [3, 3], "x^2", BOTH, "0.9", {"bias": False})),
    ("Annihilate", possible("sigmoid", "any", "x^2", BOTH, "0.4", {"bias": False})),
    ("Annihilate", possible("relu", "any", "sqrt(x)", UNIT, "0.1", {"weights": "nonnegative"})),
    ("Curvature", possible("relu", 3, "x^2", UNIT, "any")),
    ("Curvature", possible("relu", DEEP, "sqrt(x)", UNIT)),
    ("PieceCount", possible("relu", 3, "x^2", UNIT, "0.0078")),
    ("PieceCount", possible("relu", [3, 3], "x^2", UNIT, "0.0001")),
    ("PieceCount", possible("step", 3, "x", UNIT, "0.124")),
    ("UnitPigeonhole", possible("relu", 3, "x^2", UNIT, "0.0102")),
    ("UnitPigeonhole", possible("relu", 1, "sqrt(x)", UNIT, "0.07")),
    ("Restrict", possible("relu", 4, "x*y", SQUARE, "0.001")),
    ("Nonsmoothness", possible("sigmoid", DEEP, "abs(x)", BOTH)),
    ("Orthogonality", possible("relu", "any", "1", UNIT, "0.49", {"bias": False}, norm="rms")),
    ("Orthogonality", possible("identity", 0, ["x^2", "x"], UNIT, "0.031", norm="mean")),
]
POSSIBLE = [
    ("Network", possible("x^2", "any", "x^3", BOTH, "0.25")),
    ("Network", possible("x^2", 2, "x*y")),
    ("Network", possible("x^2", 1, "x^2 + 3*x + 1")),
    ("Network", possible("x^3", 4, "x*y*z")),
    ("Network", possible("x^3 - 2*x + 1", "any", "x^2*y + x*y - 3")),
    ("Network", possible("x^2", [1, 1], "(x + y)^4")),
    ("Network", possible("x^2", DEEP, "x*y*z*w + x")),
    ("Network", possible("x^2", 1, "x^2 + y", options={"skip": True})),
    ("Network", possible("x^2", DEEP, region="1 < x^2 + y^2 < 4")),
    ("Network", possible("identity", [3, 2, 3], ["x", "y + z", "x + y + z + 1"])),
    ("Network", possible("sigmoid", "any", "step(x)", BOTH, "0.5")),
    ("Network", possible("sigmoid", "any", "step(x)", "0.1 <= abs(x) <= 1", "0.4")),
    ("Network", possible("sigmoid", [2, 1], "3*tanh(tanh(x + y) - 2*tanh(x - 1))")),
    ("Network", possible("sigmoid", 3, "x^2*y", SQUARE, "0.001")),
    ("Network", possible("relu", 3, "x^2", UNIT, "1/98")),
    ("Network", possible("step", 3, "x", UNIT, "1/8")),
    ("Network", possible("step", 3, "x", UNIT, "1/16", norm="mean")),
    ("Network", possible("step", [5, 6], "x", UNIT, "0.1", {"output_bias": False})),
    ("Network", possible("relu", 6, "gelu(x)", None, "0.03")),
    (
        "Network",
        possible("identity", 0, "-x", UNIT, "1/4", {"weights": "nonnegative"}, norm="mean"),
    ),
    ("Network", possible("identity", 0, "if(x == 0, 1, 0)", BOTH, "0", norm="mean")),
    ("Closure", possible("sigmoid", "any", "x^2*y", SQUARE, "any")),
    ("Closure", possible("tanh", 3, "x^2*y", SQUARE, "any")),
    ("Closure", possible("exp", "any", "x^3 + 2*x*y - 1", SQUARE, "any")),
    ("Leshno", possible("step", DEEP, "sin(x)*y", "x^2 + y^2 < 1", "any")),
    ("Leshno", possible("tanh", "any", "sin(x)/x", "x in (0, 1]", "any")),
    ("Leshno", possible("tanh", "any", "step(x)", "x in (0, 1]", "any")),
    ("Leshno", possible("tanh", "any", "step(x)", BOTH, "any", norm="rms")),
    ("Leshno", possible("tanh", "any", region="x^2 + y^2 < 1", domain=SQUARE, within="any")),
    ("Leshno", possible("sigmoid", 3, values=ZIGZAG)),
]


def name(value):
    return value if isinstance(value, str) else value["family"]["activation"]


@pytest.mark.parametrize(("rule", "keys"), IMPOSSIBLE, ids=name)
def test_impossible(rule, keys):
    truth, rules = decided(keys)
    assert not truth
    assert rule in rules


@pytest.mark.parametrize(("rule", "keys"), POSSIBLE, ids=name)
def test_possible(rule, keys):
    truth, rules = decided(keys)
    assert truth
    assert rule in rules


def test_the_reason_gives_the_certified_distance():
    found = theorem(**possible("x^2", "any", "x^3", BOTH, "0.249"))
    assert "at least 1/4" in summarise(found).reason


def test_the_closure_argument_shows_its_links_and_cites_nothing():
    found = theorem(**possible("sigmoid", "any", "x^2", BOTH, "any"))
    text = " ".join(explain(found).text().split())
    for link in ("this is a network", "tends uniformly to", "which is not 0", "tend to x^2"):
        assert link in text
    assert not found.cites


@pytest.mark.parametrize(
    ("family", "function", "domain", "within", "verdict"),
    [
        ({"activation": "x^3"}, "-3*x^4 - 2*x", "x in [1, 1.5]", "3/2048", True),
        ({"activation": "x^3"}, "-3*x^4 - 2*x", "x in [1, 1.5]", "3/2048 - 2e-9", False),
        ({"activation": "x^2"}, "x^2 + 1e-17*exp(x)", "x in [1, 2]", "any", False),
        (
            {"activation": "identity", "skip": True, "output_bias": False},
            "x + 1",
            "x > 0",
            "0",
            True,
        ),
        (
            {"activation": "tanh", "width": [2, 1], "output_bias": False},
            "x",
            "0 <= x <= 1",
            "0.1",
            True,
        ),
    ],
)
def test_ties_tiny_terms_and_missing_biases(family, function, domain, within, verdict):
    task = {"function": function, "domain": domain, "within": within}
    assert theorem(kind="possible", family={"width": "any"} | family, **task).truth is verdict


def test_a_network_with_no_output_bias_can_be_zero():
    family = {"activation": "tanh", "width": [1, 1], "output_bias": False}
    assert truth(kind="possible", family=family, function="x", domain="x in [-1, 1]", within=1)
