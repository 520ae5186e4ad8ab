"""Forged lower bounds from finitely many probes."""

import pytest
from flint import fmpq
from kernel.forging import (
    NOUGHT,
    TINY,
    XOR,
    all_caught,
    exact,
    goal_of,
    impossible,
    possible,
    terms,
    with_task,
)

from uaproof.kernel.analysis.germs import EPSILON
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import ONE, TRUE, ZERO, all_of
from uaproof.kernel.geometry.rules.cuts import Cuts, Group
from uaproof.kernel.geometry.rules.kinks import Kink, Kinks
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.kernel.networks.rules.unroll import MonotoneChain, Scaled, Unroll
from uaproof.reading.formulas.meaning import parse
from uaproof.search.completion import OPEN


def annihilate(probes, *weights):
    """A probe is a row, or its coordinates as text."""
    probes = tuple(p if isinstance(p, int) else terms(*p.split(",")) for p in probes)
    return Annihilate(probes, tuple(map(terms, weights)), OPEN)


def kinks(formula, *point):
    return Kinks(parse(formula), OPEN, (Kink(exact(*point), fmpq(1), OPEN),))


ROWS, AND = (0, 1, 2, 3), XOR | {"region": "a and b"}
ACROSS_XOR = annihilate(ROWS, -1, 1, 1, -1)
CUT_XOR = Cuts(ROWS, (Group(ROWS, exact(1, -1, -1, 1), OPEN),))
THREE_CLASSES = impossible(width=0, labels="x y\n0 a\n1 b\n2 c")
FORGERIES = [
    ("asserts what it denies", possible(width=0, **XOR), ACROSS_XOR),
    (
        "a weight names a unit's weight",
        impossible("exp", 2, output_bias=False, values="x y\n0 0\n1 -1"),
        annihilate((0, 1), "exp(w1)", -1),
    ),
    (
        "an area",
        impossible(width=0, region="x*y < 0", domain="x, y in [-2, 2]", within=100),
        annihilate(("-1,-1", "-1,1", "1,-1", "1,1"), -1, 1, 1, -1),
    ),
    (
        "a probe on a pole",
        impossible("identity", hidden=["1/x^2"], region="abs(x) < 1"),
        annihilate(("0", "2", "1/2"), 15, -16, 1),
    ),
    (
        "a probe on a spike of a unit",
        impossible("identity", hidden=["if(x == 0, 5, x)"], region="x < 1"),
        annihilate(("0", "2", "1/2"), 1, -3, 2),
    ),
    (
        "a probe on a spike of the region",
        impossible(width=0, region="if(x == 0, 1, -1) > 0"),
        annihilate(("-1", "0", "1"), -1, 2, -1),
    ),
    (
        "a probe on a spike under a floor",
        impossible(width=0, region="floor(if(x == 0, 3/2, 1/2)) > 1/2"),
        annihilate(("-1", "0", "1"), -1, 2, -1),
    ),
    (
        "a probe where the domain only seems to go on",
        impossible(width=0, region="x < 1/2", domain="0*sqrt(x^2*(x - 1)) == 0"),
        annihilate(("0",), 1),
    ),
    (
        "a sum in doubt",
        impossible("identity", hidden=[f"{TINY}*x"], function="x"),
        annihilate(("1", "0"), 1, -1),
    ),
    (
        "a class in doubt",
        impossible(width=0, region=f"x == 0 or {TINY} > 0", domain="x in {-1, 0, 1}"),
        annihilate((0, 1, 2), -1, 2, -1),
    ),
    (
        "forgets a weight of 0",
        impossible("if(x == 0, 1, 0)", 1, bias=False, weights="nonnegative", values="x y\n1 1"),
        annihilate((0,), 1),
    ),
    ("no gap", impossible(width=0, function="x", within="any"), annihilate(("0",), 0)),
    (
        "just within the root mean square",
        impossible(width=0, values="x y\n0 0\n0 1", within=0.5, norm="rms"),
        annihilate((0, 1), -1, 1),
    ),
    ("a smooth activation", impossible("sigmoid", 2, **XOR), CUT_XOR),
    (
        "two outputs bend both ways",
        impossible("relu", 1, values="x p q\n-1 0 0\n0 0 0\n1 1 -1", outputs=2),
        Cuts((0, 1, 2), tuple(Group((1, 0, 2), exact(-2, 1, 1), OPEN, bend) for bend in (1, -1))),
    ),
    ("asserts what it denies", possible("relu", 1, function="abs(x)"), kinks("abs(x)", 0)),
    ("two spare units", impossible("relu", 3, function="relu(x) + y"), kinks("relu(x) + y", 0, 0)),
    ("the unit can face that way", impossible("relu", 1, function="relu(x)"), kinks("relu(x)", 0)),
    (
        "the kink is at a hidden wall",
        impossible("relu", 1, function="abs(x)", domain="sqrt(x) >= 0"),
        kinks("abs(x)", 0),
    ),
    ("asserts what it denies", possible(width=0, **XOR), Unroll(ROWS, (OPEN,))),
    (
        "fixed units",
        impossible("relu", hidden=["a + b", "a + b - 1"], **XOR),
        Unroll(ROWS, (OPEN,)),
    ),
    ("the middle class against all", THREE_CLASSES, Unroll((0, 1, 2), (OPEN,))),
    ("a class against itself", THREE_CLASSES, Unroll((0, 1, 2), (OPEN,), (1, 1))),
    ("a window is no step", impossible("if(0 < x <= 1, 1, 0)", 1, **XOR), Unroll(ROWS, (OPEN,))),
    ("a spike is no step", impossible("if(x == 0, 1, 0)", 1, **XOR), Unroll(ROWS, (OPEN,))),
    (
        "a step cannot turn with no output bias",
        impossible("step", 1, output_bias=False, values="x y\n0 -1"),
        Unroll((0,), (OPEN,)),
    ),
    (
        "a step cannot turn with no negative weight",
        impossible("step(-x)", 1, weights="nonnegative", values="x y\n0 1\n1 0"),
        Unroll((0, 1), (OPEN,)),
    ),
    (
        "asserts what it denies",
        possible("sigmoid", 1, **XOR),
        MonotoneChain(ROWS, True, OPEN, OPEN),
    ),
    ("a lone unit can", impossible("sigmoid", 1, **AND), MonotoneChain(ROWS, True, OPEN, OPEN)),
    ("the activation turns", impossible("abs", 1, **XOR), MonotoneChain(ROWS, True, OPEN, OPEN)),
    *(
        (
            why,
            impossible("tanh", 1, values="x y\n0 0\n1 2\n2 0", **keys),
            MonotoneChain((0, 1, 2), True, OPEN, OPEN, *exact(1)),
        )
        for why, keys in (
            ("the tolerance reaches the level", {"within": 1}),
            ("one probe may be far off", {"within": "0.9", "norm": "mean"}),
        )
    ),
    (
        "an affine activation is not flat",
        impossible("identity", 1, labels="x y\n0 0\n1 1"),
        Cuts((0, 1), (Group((0, 1), exact(1, -1), OPEN),)),
    ),
    (
        "only the first layer cancels",
        impossible("x^2", [1, 1], function="x^4"),
        annihilate("0123", -1, 3, -3, 1),
    ),
    (
        "only later layers cancel",
        impossible("x", [1, 1], bias=False, function="x"),
        annihilate("1", 1),
    ),
    (
        "a target just near enough to the level",
        impossible("sigmoid", 1, values="x y\n0 1\n1 -1\n2 1", within=1),
        MonotoneChain((0, 1, 2), True, OPEN, OPEN, fmpq()),
    ),
    (
        "only the middle target is near it",
        impossible("sigmoid", 1, values="x y\n0 2\n1 -1\n2 2", within=1.5),
        MonotoneChain((0, 1, 2), True, OPEN, OPEN, fmpq()),
    ),
    (
        "only the outer targets are near it",
        impossible("sigmoid", 1, values="x y\n0 1\n1 -2\n2 1", within=1.5),
        MonotoneChain((0, 1, 2), True, OPEN, OPEN, fmpq()),
    ),
    (
        "an area ignores a point",
        with_task(impossible("sigmoid", 1, region="x == 0"), within="any", edges=True),
        MonotoneChain((terms(-1), terms(0), terms(1)), True, OPEN, OPEN),
    ),
    (
        "the gap only seems to stay as the probes meet",
        impossible(
            "relu",
            "any",
            function=f"x^2 + if(x == 1, relu({NOUGHT}), 0)",
            domain="x in [0, 2]",
            within="any",
        ),
        Annihilate(
            ((ONE,), (1 + EPSILON,), (1 + 2 * EPSILON,)),
            tuple((w / EPSILON**4,) for w in (1, -2, 1)),
            OPEN,
        ),
    ),
    (
        "a slope with a jump is no step",
        impossible("x + step(x)", 1, values="x y\n1 2\n2 3\n3 4"),
        Unroll((0, 1, 2), (OPEN,)),
    ),
]


test_a_forgery_is_caught = all_caught(FORGERIES)


@pytest.mark.parametrize("weights", [{}, {"weights": "nonnegative"}])
def test_removing_symmetries_keeps_equal_and_idle_units(weights):
    scaled = Scaled(goal_of(possible("relu", 2, **XOR, **weights)))
    zeros = dict.fromkeys(scaled.net.unknowns, ZERO)
    assert all(normal(all_of(scaled.conditions(case)), zeros) is TRUE for case in scaled.cases())
