"""Forged lower bounds on width, forged limits, and forged identities."""

from dataclasses import replace

from flint import fmpq
from kernel.forging import (
    about,
    all_caught,
    exact,
    impossible,
    matches,
    net,
    possible,
    terms,
    with_task,
)

from uaproof.kernel.core.terms import ZERO, num
from uaproof.kernel.geometry.rules.capacity import Zaslavsky
from uaproof.kernel.geometry.rules.census import CellEnumeration
from uaproof.kernel.geometry.rules.cuts import Cuts, Group
from uaproof.kernel.geometry.rules.edges import Cellwise
from uaproof.kernel.networks.rules.alternation import Alternation
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.kernel.networks.rules.closure import Closure, Jet
from uaproof.kernel.networks.rules.rays import MaximumPrinciple
from uaproof.kernel.networks.rules.rescaling import Rescaling
from uaproof.search.completion import OPEN

XOR = {"region": "a xor b", "domain": "a, b in {0, 1}"}
LINE = {"region": "x mod 2 == 1", "domain": "x in {1..5}"}
FIVE = Alternation((0, 1, 2, 3, 4), (5,), (0,), None, exact(1, 1, 0, 0), OPEN)
SQUARE = Alternation((0, 1, 2, 3), (2, 2), (0,))
ALTERNATION = [
    ("a skip doubles the terms", impossible("sigmoid", 2, skip=True, **LINE), FIVE),
    ("a third unit", impossible("sigmoid", 3, **LINE), FIVE),
    ("any width", impossible("sigmoid", "any", **LINE), FIVE),
    ("a second layer", impossible("sigmoid", [2, 2], **LINE), FIVE),
    ("another activation", impossible("sin", 2, **LINE), FIVE),
    ("no polynomial", impossible("sin", 1, **XOR), SQUARE),
    ("the degree is enough", impossible("x^2", 1, **XOR), SQUARE),
    ("degrees multiply", impossible("x^2", [2, 2], **LINE), replace(FIVE, logistic=None)),
    ("one class twice", impossible("sigmoid", 2, **LINE | {"region": "x == 3"}), FIVE),
    (
        "the line turns back",
        impossible("sigmoid", 2, **LINE),
        replace(FIVE, probes=(0, 1) * 2 + (0,)),
    ),
    (
        "the square is no parallelogram",
        impossible("identity", 1, **XOR | {"region": "a > 0"}),
        replace(SQUARE, probes=(0, 2, 3, 1)),
    ),
    ("the shape is larger", impossible("x^2", 1, **XOR), replace(SQUARE, shape=(2, 2, 2))),
    (
        "the tolerance reaches the level",
        impossible("sigmoid", 2, function="x mod 2", domain=LINE["domain"], within="1/2"),
        replace(FIVE, level=fmpq(1, 2)),
    ),
    (
        "an average",
        impossible(
            "sigmoid", 2, function="x mod 2", domain=LINE["domain"], within=0.4, norm="mean"
        ),
        replace(FIVE, level=fmpq(1, 2)),
    ),
    (
        "the tolerance reaches a level under the peaks",
        impossible("identity", 1, values="x y\n0 2\n1 -1\n2 2", within="3/2"),
        Alternation((0, 1, 2), (3,), (0,), fmpq(1, 2)),
    ),
    (
        "an area ignores the probes",
        with_task(impossible("identity", 1, region="x == 0"), within="any", edges=True),
        Alternation((terms(-1), terms(0), terms(1)), (3,), (0,)),
    ),
]


def edge(start, end, bend):
    return Group((start, end), exact(-1, 1), OPEN, bend)


def triple(first, bend=0):
    """The second difference of three probes in a row, from the middle one."""
    return Group((first + 1, first, first + 2), exact(-2, 1, 1), OPEN, bend)


EDGES = Cuts((0, 1, 2, 3), (edge(0, 1, 1), edge(0, 2, 1), edge(3, 1, 1), edge(3, 2, 1)))
BUMP = {"region": "x == 1", "domain": "x in {0, 1, 2}"}
TWIST = Cuts((0, 1, 2, 3), (Group((0, 1, 2, 3), exact(1, -1, -1, 1), OPEN, -1),))
CUTS = [
    ("two steps serve", impossible("step", 2, **XOR), EDGES),
    ("a skip rises too", impossible("step", 1, skip=True, **XOR), EDGES),
    (
        "a second layer turns the cut round",
        impossible("step", [1, 1], region="x > 0", domain="x in {0, 1}"),
        Cuts((0, 1), (edge(0, 1, 1), edge(1, 0, -1))),
    ),
    (
        "a wrong orientation",
        impossible("step", 1, region="x > 0", domain="x in {0, 1}"),
        Cuts((0, 1), (edge(0, 1, 1), edge(0, 1, -1))),
    ),
    ("one ReLU serves", impossible("relu", 1, skip=True, **XOR), TWIST),
    (
        "a motion is not affine",
        impossible("step", 2, **BUMP),
        Cuts((0, 1, 2), (edge(0, 1, 1), edge(2, 1, 1)), (), ((1, 0, 2),)),
    ),
    (
        "a motion moves the groups away",
        impossible("step", 1, region="x > 1", domain=BUMP["domain"]),
        Cuts((0, 1, 2), (edge(1, 2, 1),), (), ((2, 1, 0),)),
    ),
    (
        "a motion moves the groups away, the other way",
        impossible("step", 1, region="x > 0", domain=BUMP["domain"]),
        Cuts((0, 1, 2), (edge(0, 1, 1),), (), ((2, 1, 0),)),
    ),
    (
        "a motion is no permutation",
        impossible("step", 2, **XOR),
        replace(EDGES, motions=((0, 0, 0, 0),)),
    ),
    (
        "a second layer of ReLUs bends between the cuts",
        impossible("relu", [1, 2], values="x y\n1 0\n2 0\n3 1\n4 2\n5 2\n6 2"),
        Cuts(tuple(range(6)), (triple(0), triple(3))),
    ),
    (
        "a unit that bends and jumps serves both ways",
        impossible("relu(x) - 5*sign(relu(x))", 1, function="relu(x) - 5*sign(relu(x))"),
        Cuts(
            tuple(map(terms, (-3, -1, 1, 10, -10))),
            (triple(0, -1), Group((0, 3, 4), exact(-20, 7, 13), OPEN, 1)),
        ),
    ),
]

BOWL = {"function": "x^2 + y^2", "domain": "x, y in [-1, 1]", "within": 0.4}
DIAMOND = {"region": "abs(x) + abs(y) < 1", "at_zero": 0}
LEVELS = exact(1, 31, 32, 64)
PIT = MaximumPrinciple(
    *terms("32*x^2 + 32*y^2"),
    exact(0, 0),
    False,
    *LEVELS,
    (OPEN,) * 4,
    True,
    (fmpq(1, 32), fmpq(31, 32)),
)
CORE = MaximumPrinciple(
    *terms("abs(x) + abs(y)"), exact(0, 0), True, *exact(1, 2, 3, 4), (OPEN,) * 4
)
NARROW = [
    ("a wider second layer", impossible("relu", [2, 9], **BOWL), PIT),
    ("a skip", impossible("relu", [2, 2], skip=True, **DIAMOND), CORE),
    ("the activation turns", impossible("abs", [2, 2], **BOWL), PIT),
    ("the tolerance is enough", impossible("relu", [2, 2], **BOWL | {"within": 1}), PIT),
    ("an average", impossible("relu", [2, 2], **BOWL, norm="mean"), PIT),
    ("the values are turned round", impossible("relu", [2, 2], **BOWL), replace(PIT, inner=True)),
    ("the target has no pit", impossible("relu", [2, 2], **BOWL | {"function": "0*x + 0*y"}), PIT),
    ("a tie is the inner class", impossible("hardtanh", [2, 2], **DIAMOND | {"at_zero": 1}), CORE),
    ("the activation jumps", impossible("x + step(x)", [2, 2], **DIAMOND), CORE),
    (
        "the values are just two errors apart",
        impossible(
            "relu", [2, 2], **BOWL | {"function": "if(x^2 + y^2 < 1/2, 0, 1)", "within": 0.5}
        ),
        replace(PIT, values=exact(0, 1)),
    ),
    ("a layer has any width", impossible("relu", [2, "any"], **BOWL), PIT),
]

OR = {"function": "max(a, b)", "domain": "a, b in {0, 1}", "weights": "nonnegative"}
RECTANGLE = Annihilate((0, 1, 2, 3), tuple((num(w),) for w in (-1, 1, 1, -1)), OPEN, OPEN, OPEN)
MONOTONE = [
    ("not convex", impossible("hardtanh", ["any", "any"], **OR), RECTANGLE),
    ("a step is not cancelled", impossible("step", "any", **OR), replace(RECTANGLE, convex=None)),
    ("not rising", impossible("abs", "any", **OR), RECTANGLE),
    (
        "negative weights",
        impossible("relu", "any", function="max(a, b)", domain=OR["domain"]),
        RECTANGLE,
    ),
    (
        "the weights leave a constant",
        impossible(
            "sigmoid(x) - 1", "any", **OR | {"function": "-1 + 0*a + 0*b"}, output_bias=False
        ),
        Annihilate((0,), ((num(-1),),), rising=OPEN),
    ),
    (
        "a later weight may be negative",
        impossible("step", ["any", "any"], function="1 - max(a, b)", domain=OR["domain"]),
        Annihilate((0, 3), ((num(1),), (num(-1),)), OPEN, OPEN),
    ),
]

ANY = {"within": "any"}
GAP = {"function": "sign(x)", "domain": "1 <= abs(x) <= 2", **ANY}
UNIT = net([[1, 0]], [[1, 0]])
SIGN = Rescaling((exact(1, 1, 0),), (exact(0, -1), exact(0, 1)), UNIT, fmpq(1), OPEN)
RAMP = replace(SIGN, units=(exact(1, 1, 1), exact(-1, 1, 0)), asymptotes=(exact(0, 0), exact(0, 1)))
SLOPE = {"function": "sigmoid(x)*(1 - sigmoid(x))", "domain": "x in [-1, 1]", **ANY}
JET = Closure((), (), fmpq(9), OPEN, (Jet(0, exact(1, 0), exact(0, 1), exact(0, 1)),))
LIMITS = [
    ("no gap", possible("tanh", 1, **GAP | {"domain": "x in [-1, 1]"}), SIGN),
    (
        "a gap of 0",
        possible("tanh", 1, **GAP | {"domain": "x in [-1, 1]"}),
        replace(SIGN, gap=fmpq()),
    ),
    ("no tolerance", possible("tanh", 1, **GAP | {"within": 0}), SIGN),
    ("other asymptotes", possible("exp", 1, **GAP), SIGN),
    ("another target", possible("tanh", 1, **GAP | {"function": "abs(x)"}), SIGN),
    ("a ramp takes two units", possible("relu", 1, **GAP | {"function": "step(x)"}), RAMP),
    (
        "signs are limited",
        possible("relu", 2, weights="nonnegative", **GAP | {"function": "step(x)"}),
        RAMP,
    ),
    ("a quotient takes two units", possible("sigmoid", 1, **SLOPE), JET),
    ("another derivative", possible("sigmoid", 2, **SLOPE | {"function": "sin(9*x)"}), JET),
    (
        "the move grows",
        possible("sin", 2, function="x*cos(x)", **ANY),
        replace(JET, jets=(Jet(0, exact(1, 0), exact(1, 0), exact(0, 1)),), everywhere=True),
    ),
    (
        "the derivatives grow",
        possible("exp(x^2)", 2, function="2*x*exp(x^2)", **ANY),
        replace(JET, everywhere=True),
    ),
    (
        "the unit has a hole",
        possible("tanh(x) + 0*log(abs(x - 1))", 1, **GAP | {"domain": "abs(x) >= 1"}),
        SIGN,
    ),
]

SORTED = Cellwise(((ZERO, ZERO),), OPEN, ((0, 1),))
CELLS = [
    ("the network has no symmetry", matches("y + 0*x", function="max(x, y)"), SORTED),
    ("the target has no symmetry", matches("max(x, y)", function="y + 0*x"), SORTED),
    (
        "the domain has no symmetry",
        matches("max(x, y)", function="min(x, y)", domain="x > y"),
        SORTED,
    ),
    (
        "opposite orders",
        matches("max(x, y)", function="min(x, y)"),
        replace(SORTED, swaps=((0, 1), (1, 0))),
    ),
    (
        "wrong on an edge",
        matches("sign(x - y)^2", function="1 + 0*x + 0*y"),
        replace(SORTED, swaps=()),
    ),
    ("undefined on an edge", matches("y*x/x", function="y + 0*x"), replace(SORTED, swaps=())),
    (
        "a lone point",
        {
            "kind": "count",
            "of": "pieces",
            "network": "abs(x)",
            "domain": "x > 0 or x == -1",
            "equals": 1,
        },
        CellEnumeration(),
    ),
    (
        "a leaky unit is never off",
        about("count", "leaky_relu(x, 1/2)", [2, 2], of="pieces", inputs=2, at_most=10),
        Zaslavsky(),
    ),
    (
        "three units zigzag",
        about("count", "relu", [3, 2], of="pieces", inputs=1, at_most=11),
        Zaslavsky(),
    ),
    (
        "three units need not merge",
        about("count", "relu", [2, 3], of="pieces", inputs=2, at_most=15),
        Zaslavsky(),
    ),
    (
        "an input is exchanged with itself",
        matches("x + 0*y", function="y + 0*x"),
        replace(SORTED, swaps=((0, 0),)),
    ),
    (
        "a negative place turns the order round",
        matches("max(x, y)", function="min(x, y)"),
        replace(SORTED, swaps=((0, 1), (-1, 0))),
    ),
    (
        "a region has no symmetry",
        matches("-1 + 0*x + 0*y", region="x > y"),
        SORTED,
    ),
    (
        "an edge counts",
        with_task(matches("x + 0*y", region="x >= 0", at_zero=0), edges=True),
        replace(SORTED, swaps=()),
    ),
    (
        "a floor has no last step",
        {"kind": "count", "of": "pieces", "network": "floor(x)", "domain": "x > 0", "equals": 2},
        CellEnumeration(),
    ),
    (
        "a unit with two kinks is off on neither side",
        about("count", "relu(x) + relu(x - 1)", [1, 1], of="pieces", inputs=1, at_most=4),
        Zaslavsky(),
    ),
    (
        "a unit that jumps is no rectifier",
        about("count", "relu(x) + step(x)", [2, 1], of="pieces", inputs=1, at_most=5),
        Zaslavsky(),
    ),
]

FORGERIES = [*ALTERNATION, *CUTS, *NARROW, *MONOTONE, *LIMITS, *CELLS]


test_a_forgery_is_caught = all_caught(FORGERIES)
