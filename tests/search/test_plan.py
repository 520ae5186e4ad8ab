"""The tables of methods, and the record of which answered."""

import subprocess
import sys

import pytest

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.claims.propositions import Exists, Holds
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.terms import TRUE, X, compare, make
from uaproof.reading.claims import build
from uaproof.search import plan
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN
from uaproof.search.methods import Method, RejectedProof, first_answer
from uaproof.search.prove import prove

TABLES = [
    *plan.METHODS.values(),
    *(value for name, value in vars(plan).items() if name.isupper() and type(value) is tuple),
]


def row(name, function, **keys):
    method = Method(name, "nowhere:nothing", **keys)
    vars(method)["function"] = function
    return method


def raising(error):
    def function(goal, budget):
        raise error

    return function


def methods(**keys):
    """The methods by which a true claim is proved."""
    budget = Budget(60)
    assert prove(build(keys), budget).truth
    return budget.methods


def test_every_row_names_a_function():
    assert len(TABLES) > len(plan.METHODS)
    assert all(callable(method.function) for table in TABLES for method in table)


def test_a_module_loads_only_when_its_turn_comes():
    script = """
import sys
from uaproof.reading.claims import build
from uaproof.search.budget import Budget
from uaproof.search.prove import prove
prove(build({"kind": "holds", "formula": "relu(x) >= x"}), Budget())
print(*sys.modules)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    loaded = set(run.stdout.split())
    assert "uaproof.search.formulas.cases" in loaded
    assert not loaded & {"numpy", "z3", "sympy", "highspy", "uaproof.search.formulas.boxes"}


def test_the_first_answer_stands_and_only_its_methods_are_recorded():
    inner = [row("inner", lambda goal, budget: goal)]

    def fails_late(goal, budget):
        first_answer([row("wasted", lambda goal, budget: goal)], goal, budget)
        raise GaveUp

    table = [
        Method("unsuited", "nowhere:nothing", guard=lambda goal: goal < 0),
        row("passes", lambda goal, budget: None),
        row("fails", fails_late),
        row("outer", lambda goal, budget, n: first_answer(inner, goal + n, budget), effort=5),
        row("unreached", raising(AssertionError)),
    ]
    assert first_answer(table, 1, budget := Budget()) == 6
    assert budget.methods == ["outer", "inner"]


def test_a_rejection_within_a_method_is_an_error_here_and_a_pass_for_users():
    table = [row("broken", raising(Rejected("no"))), row("sound", lambda goal, budget: goal)]
    with pytest.raises(RejectedProof, match="broken: no"):
        first_answer(table, 1, Budget())
    with pytest.warns(RejectedProof):
        assert first_answer(table, 1, Budget()) == 1


def test_a_wrong_proof_is_an_error_here_and_unknown_for_users(monkeypatch):
    monkeypatch.setitem(plan.METHODS, Holds, (row("liar", lambda *_: Answer(True, OPEN)),))
    claim = build({"kind": "holds", "formula": "x > 0"})
    with pytest.raises(RejectedProof, match="liar"):
        prove(claim, Budget())
    with pytest.warns(RejectedProof), pytest.raises(GaveUp, match="kernel rejected"):
        prove(claim, Budget())


def test_only_the_logic_sees_sequents_and_logical_operators(monkeypatch):
    monkeypatch.setattr(plan, "LOGIC", (row("logic", lambda *_: Answer(True, OPEN)),))
    applied = compare(make("total", (X,)), ">", 0)
    for goal in (Sequent((), TRUE), Exists((applied,)), Holds(("x",), TRUE, applied)):
        plan.decide(goal, budget := Budget())
        assert budget.methods == ["logic"]


def test_the_record_leaves_out_the_proof_that_a_claim_is_well_posed():
    keys = {"network": "relu(x)", "function": "x", "domain": "x in {1, 2}"}
    assert methods(kind="matches", **keys) == ["row by row"]


CIRCLE, SQUARE = "x^2 + y^2", "0 <= x <= 1 and 0 <= y <= 1"
LARGEST_BY_CASES = (
    "x*step(x - y, 1)*step(x - z, 1)*step(x, 1) + y*step(y - x, 0)*step(y - z, 1)*step(y, 1)"
    " + z*step(z - x, 0)*step(z - y, 0)*step(z, 1)"
)
"""max(x, y, z, 0) with no `max` to transcribe, so that it takes the lattice of its pieces."""


@pytest.mark.parametrize(
    ("method", "kind", "family", "task"),
    [
        (
            "contradictory rows",
            "impossible",
            {"activation": "sigmoid", "width": "any"},
            {"values": "x,t\n0,0\n1,1\n1,2"},
        ),
        (
            "region obstruction",
            "impossible",
            {"activation": "relu", "width": "any", "weights": "nonnegative"},
            {"region": "x > 0 and not 50 < x < 50.01"},
        ),
        (
            "region obstruction",
            "impossible",
            {"activation": "relu", "width": "any", "bias": False},
            {"region": "x > 1.05", "domain": "1 < x < 1.1"},
        ),
        (
            "exact representation",
            "impossible",
            {"activation": "sign", "width": "any"},
            {"function": "step(x, 1)"},
        ),
        (
            "exact representation",
            "impossible",
            {"activation": "step", "width": "any", "skip": True},
            {"function": "abs(x)"},
        ),
        (
            "mean error",
            "impossible",
            {"activation": "relu", "width": 1},
            {"function": "x^2", "domain": "-1 <= x <= 1", "within": "0.005", "norm": "rms"},
        ),
        (
            "monotone unit",
            "impossible",
            {"activation": "step", "width": 1},
            {"region": "x*y > 0", "domain": f"{CIRCLE} == 1"},
        ),
        (
            "width construction",
            "possible",
            {"activation": "step", "width": 5},
            {"region": f"{CIRCLE} < 1.2", "domain": f"{CIRCLE} <= 1 or 1.7 <= {CIRCLE} <= 9"},
        ),
        (
            "width construction",
            "possible",
            {"activation": "step", "width": [3, 2]},
            {"region": "(x > 0) xor (y > 0) xor (x + y > 1)"},
        ),
        (
            "restricted weights",
            "impossible",
            {"activation": "relu", "width": ["any", "any"], "weights": "nonnegative"},
            {"region": "x < 0"},
        ),
        (
            "restricted weights",
            "impossible",
            {"activation": "tanh", "width": [4, 4], "bias": False},
            {"region": "abs(x) < 1"},
        ),
        (
            "exact representation",
            "possible",
            {"activation": "relu", "width": ["any", "any", "any"]},
            {"function": LARGEST_BY_CASES},
        ),
        (
            "polygons",
            "possible",
            {"activation": "step", "width": "any"},
            {"region": "x^3 > 2*x", "domain": "-3 <= x <= 3 and abs(x^3 - 2*x) >= 1/2"},
        ),
        (
            "approximation",
            "possible",
            {"activation": "step", "width": 20},
            {"function": "x*y", "domain": SQUARE, "within": "0.25"},
        ),
    ],
)
def test_a_claim_that_one_method_alone_decides(method, kind, family, task):
    assert method in methods(kind=kind, family=family, **task)
