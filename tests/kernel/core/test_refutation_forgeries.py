"""Forged steps for logic, systems of conditions and witnesses."""

from flint import fmpq
from kernel.forging import (
    NOUGHT,
    TINY,
    XOR,
    Denial,
    all_caught,
    exact,
    impossible,
    matches,
    net,
    possible,
    terms,
)

from uaproof.kernel.analysis.rules.enclose import Enclose
from uaproof.kernel.claims.propositions import All, Exists
from uaproof.kernel.claims.rules.definitions import Definition
from uaproof.kernel.claims.rules.finite import Enumerate
from uaproof.kernel.claims.rules.logic import Each, Pick
from uaproof.kernel.claims.rules.rows import Rows
from uaproof.kernel.claims.rules.witness import Point, Root
from uaproof.kernel.core.rules.combine import Combine
from uaproof.kernel.core.rules.lemma import Lemma
from uaproof.kernel.core.rules.split import Split, Unfold
from uaproof.kernel.core.terms import X
from uaproof.kernel.networks.rules.bounds import Bound, Sweep
from uaproof.kernel.networks.rules.resolve import Conflict, Resolve
from uaproof.reading.formulas.meaning import parse
from uaproof.search.completion import OPEN
from uaproof.search.tools.layers import layer
from uaproof.tactics.claims.rows import ContradictoryRows
from uaproof.tactics.claims.witness import Network
from uaproof.tactics.reals.absurd import Absurd


def solvable(*conditions):
    return lambda: Exists(terms(*conditions))


def root(function, low, high):
    return Point({}, OPEN, roots=(Root("r", parse(function), fmpq(low), fmpq(high)),))


def network(*layers, **keys):
    return Network(net(*layers, **keys), OPEN)


def summed(*conditions):
    return Resolve((Conflict(terms(*conditions), exact(*[1] * len(conditions))),))


SAME, SHIFTED, MIRRORED = [[1, 0]], [[1, -1]], [[-1, 0]]
FORGERIES = [
    ("denies a true conjunction", Denial(lambda: All(())), Each(())),
    ("picks a true part", Denial(lambda: All((All(()),))), Pick(0, OPEN)),
    ("a false formula", {"kind": "holds", "formula": "x > 0"}, Definition(OPEN)),
    ("no contradiction", ["x > 0"], Absurd()),
    ("a solution passes", ["x > 0"], Split(parse("x > 0"), OPEN, OPEN)),
    ("a solution fails", ["x > 0"], Split(parse("x < 0"), OPEN, OPEN)),
    ("a listed solution", ["x in {0, 1}", "y in {0, 1}", "x + y > 1"], Enumerate(("x", "y"))),
    ("nothing changes", ["x > 0"], Unfold(OPEN)),
    ("no opposite signs", ["x > 0"], Combine(((fmpq(1), (X,)),))),
    ("a box with a solution", ["x in [0, 1]", "exp(x) > 2"], Enclose(".")),
    ("a box with a solution", ["x in [-1, 1]", "relu(x) > 2*x + 1"], Bound((-1,))),
    ("a line has no cells", ["x >= y", "y >= z", "z >= x"], Sweep()),
    ("the sum is no number", ["relu(x) > 0"], summed("relu(x) > 0")),
    (
        "true only where it is defined",
        ["x < 0"],
        Lemma(parse("exp(log(t)) == t"), OPEN, ({"t": X},), OPEN),
    ),
    (
        "an undefined value inside a binder",
        solvable("not continuous(t + x, t)"),
        Point({"x": parse("log(-1)")}, OPEN),
    ),
    ("a jump is no root", solvable("x < x"), root("floor(r) - 1/2", 0, 1)),
    ("the root is the lower end", solvable("x < x"), root("r", 0, 1)),
    ("the root is the upper end", solvable("x < x"), root("r", -1, 0)),
    ("the signs are not known", solvable("x < x"), root(f"r^2 + {TINY}", 0, 1)),
    ("denies what it gives", impossible(width=0, function="x"), network(SAME)),
    (
        "a hidden layer sees the inputs",
        possible("relu", [1, 1], function="abs(x)"),
        network(SAME, layer([[2, 0]], skip=[[-1]]), SAME),
    ),
    (
        "two layers for one with a skip",
        possible("relu", 1, skip=True, function="relu(1 - relu(x))"),
        network(SAME, [[-1, 1]], SAME),
    ),
    (
        "a hidden bias",
        possible("relu", 1, bias=False, function="relu(x - 1)"),
        network(SHIFTED, SAME),
    ),
    (
        "a free layer after the fixed one",
        possible("relu", hidden=["x"], function="relu(x - 1)"),
        network(SAME, SHIFTED, SAME),
    ),
    (
        "a fixed unit is undefined at 0",
        possible("identity", hidden=["x + 0/x"], function="x"),
        network(SAME, SAME),
    ),
    (
        "shifts a fixed unit",
        possible("relu", hidden=["x"], function="relu(x - 1)"),
        network(SHIFTED, SAME, features=(X,)),
    ),
    (
        "mirrors a fixed unit",
        possible("relu", hidden=["x"], function="relu(-x)"),
        network(MIRRORED, SAME, features=(X,)),
    ),
    ("a row is not decided", matches(NOUGHT, labels="x y\n0 1", at_zero=0), Rows()),
    ("an output is undefined", matches("0/x", values="x y\n0 0"), Rows()),
    ("asserts what it denies", possible(width=0, values="x y\n0 0\n0 1"), ContradictoryRows(0, 1)),
    ("two points", impossible("relu", 2, **XOR), ContradictoryRows(0, 1)),
    ("there are no rows", matches("x", function="x + 1"), Rows()),
    (
        "the inputs are swapped",
        possible("relu", hidden=["x"], function="relu(y)", inputs=["x", "y"]),
        network([[0, 1, 0]], SAME, inputs=("y", "x")),
    ),
]


test_a_forgery_is_caught = all_caught(FORGERIES)
