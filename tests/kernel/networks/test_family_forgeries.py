"""Forged steps for claims about every network of a family."""

import pytest
from kernel.forging import NOUGHT, Denial, about, all_caught, family, goal_of, net

from uaproof.errors import Rejected
from uaproof.kernel.check import derive
from uaproof.kernel.claims.rules.definitions import Definition
from uaproof.kernel.claims.rules.logic import Each
from uaproof.kernel.claims.rules.universal import WriteOut
from uaproof.kernel.core.rules.ground import Assumption
from uaproof.kernel.core.rules.sequents import Deny
from uaproof.kernel.core.terms import X, call
from uaproof.kernel.networks.rules.additivity import Additivity
from uaproof.kernel.networks.rules.simulate import Simulate
from uaproof.search.completion import OPEN
from uaproof.tactics.claims.families import Member, SymbolicWeights


def holds(formula, *args, **keys):
    return about("holds", *args, formula=formula, inputs=1, **keys)


def contains(ours, other, inputs=("x",)):
    return {"kind": "contains", "family": ours, "other": other, "inputs": list(inputs)}


def pieces(**keys):
    return about("count", "relu", 1, of="pieces", inputs=["x"], **keys)


SAME = [[1, 0]]
WIRE, UNIT = net(SAME), net(SAME, SAME)
FIRST = Member(net(SAME, inputs=("x1",)), OPEN)
LONE, RELU = family(width=0), family("relu", 1)
RISING = family("relu", 1, weights="nonnegative")
TRUE_OF_ALL = holds("net(1) - net(1) == 0", "relu", 1)
FORGERIES = [
    ("no counterexample", Denial(holds("net(0) + net(2) == 2*net(1)", width=0)), FIRST),
    ("asserts what it denies", holds("net(1) <= 0", width=0), FIRST),
    ("asserts what it denies", contains(LONE, RELU), Member(UNIT, OPEN)),
    ("denies what it shows", Denial(pieces(at_least=2)), Member(UNIT, OPEN)),
    ("an upper bound", pieces(at_least=1, at_most=1), Member(UNIT, OPEN)),
    (
        "a second output",
        Denial(contains(family("identity", 1), LONE, "xy")),
        Member(net([[1, 0, 0], [0, 1, 0]], inputs=("x", "y")), OPEN),
    ),
    ("a false statement", holds("net(1) >= 0", width=0), SymbolicWeights(OPEN)),
    ("denies what it shows", Denial(TRUE_OF_ALL), SymbolicWeights(OPEN)),
    ("denies what it shows", Denial(TRUE_OF_ALL), Additivity(OPEN)),
    (
        "no hidden layer",
        holds("net(-1) >= 0", "relu", 0, bias=False, weights="nonnegative"),
        Additivity(OPEN),
    ),
    (
        "the network is in the domain",
        holds("net(1) == 0", "exp", 2, output_bias=False, domain="net(0) == 0"),
        Additivity(OPEN),
    ),
    (
        "the network says where it is defined",
        holds("0*sqrt(net(0)*net(1)) == 0", "relu", 2, output_bias=False),
        Additivity(OPEN),
    ),
    (
        "the statement has calculus",
        holds("continuous(net(t), t)", "1 + x + step(x - 1)", [1, 1], bias=False, domain="t == 0"),
        Additivity(OPEN, OPEN),
    ),
    ("denies what it shows", Denial(contains(LONE, LONE)), Simulate(None, None)),
    ("our units are fixed", contains(family("relu", hidden=["x"]), LONE), Simulate(None, None)),
    ("its units are fixed", contains(LONE, family("relu", hidden=["x"])), Simulate(None, None)),
    ("no output bias", contains(family(width=0, output_bias=False), LONE), Simulate(None, None)),
    (
        "no hidden bias",
        contains(family("relu", 1, bias=False), family("relu", 1, output_bias=False)),
        Simulate((UNIT, OPEN), None),
    ),
    (
        "a hidden bias reaches the output",
        contains(family(width=0, output_bias=False), family("identity", 1, output_bias=False)),
        Simulate((WIRE, OPEN), None),
    ),
    ("a wire with no unit", contains(family("step", 1), LONE), Simulate(None, (WIRE, OPEN))),
    ("a partial network", Denial(contains(family("1/x", 1), family("1/x", 1))), Member(UNIT, OPEN)),
    (
        "no unit is left for the bias",
        contains(family("relu", 1, output_bias=False), RELU),
        Simulate((UNIT, OPEN), None),
    ),
    (
        "no unit gives a negative bias",
        contains(
            family("relu", 2, output_bias=False, weights="nonnegative"),
            family("relu", 1, weights="nonnegative"),
        ),
        Simulate((UNIT, OPEN), None),
    ),
    (
        "no unit is a constant other than 0",
        contains(family("0*x", 2, output_bias=False), family("0*x", 1)),
        Simulate((UNIT, OPEN), None),
    ),
    (
        "a constant in doubt",
        contains(family(f"{NOUGHT}*x", 2, output_bias=False), family(f"{NOUGHT}*x", 1)),
        Simulate((UNIT, OPEN), None),
    ),
    (
        "the only other constant is undefined",
        contains(family("if(x == 1, x + 0/(x - 1), 0)", 2, output_bias=False), family("0*x", 1)),
        Simulate((net([[0, 0]], SAME), OPEN), None),
    ),
    (
        "a formula needs a bias that our output lacks",
        contains(family("relu", 1, output_bias=False), family("relu(x) + 1", 1, output_bias=False)),
        Simulate(None, None, formula=call("relu", X) + 1),
    ),
    (
        "a formula has a negative weight",
        contains(RISING, family("-relu(x)", 1, weights="nonnegative")),
        Simulate(None, None, formula=-call("relu", X)),
    ),
    (
        "a repeating wire cannot carry a skip",
        contains(family("sign", 9), family("sign", 1, skip=True)),
        Simulate(None, (UNIT, OPEN), True),
    ),
    (
        "we are shallower",
        contains(family("relu", 9), family("relu", [2, 2])),
        Simulate(None, (net([[1, 0], [-1, 0]], [[1, -1, 0]]), OPEN)),
    ),
    ("the other has any width", contains(RELU, family("relu", "any")), Simulate(None, None)),
    (
        "an affine formula is not the activation",
        contains(LONE, RELU),
        Simulate(None, None, sizes=OPEN, formula=X),
    ),
    (
        "a skip is no unit",
        contains(family("relu", 1, skip=True), family("relu", 2)),
        Simulate(None, None),
    ),
]


test_a_forgery_is_caught = all_caught(FORGERIES)


@pytest.mark.parametrize(
    "ours", [family("sqrt(x)", 1, bias=False), family("identity", hidden=["sqrt(x1)"])]
)
def test_a_quantifier_does_not_hide_an_undefined_network(ours):
    keys = {"kind": "holds", "family": ours, "inputs": 1, "formula": "forall t in R: 0*net(t) == 0"}
    proof = WriteOut(Each((Definition(Definition(Deny(Assumption()))),)))
    with pytest.raises(Rejected, match="undefined under a quantifier"):
        derive(goal_of(keys), proof)
