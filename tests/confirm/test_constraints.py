"""Solvers that read our scripts agree with our verdicts."""

import pytest
import z3
from support import theorem

from uaproof.confirm.constraints import constraints
from uaproof.errors import InvalidInput
from uaproof.reading.claims import build
from uaproof.search.construct.widths.probes import solver_probes

XOR = {"region": "a xor b", "domain": "a, b in {0, 1}"}
BOW_TIE = {"region": "abs(y) < abs(x)"}
TRIANGLE = {"region": "x > 0 and y > 0 and x + y < 1"}
ODD_NAMES = {"labels": "and,b) (assert false,class\n0,0,0\n0,1,1\n1,0,1\n1,1,1"}


def possible(task, **family):
    return {"kind": "possible", "family": family, **task}


SCRIPTS = [
    (possible(XOR, width=0), "unsat"),
    (possible(XOR, activation="step", width=2), "sat"),
    (possible(XOR, activation="step", width=[1, 2]), "unsat"),
    (possible(XOR, activation="relu", width=1), "unsat"),
    (possible(XOR, activation="relu", width=1, skip=True), "sat"),
    (possible(XOR, activation="relu", width="any"), "sat"),
    (possible(BOW_TIE, activation="step", hidden=["y - x", "y + x"]), "unsat"),
    (possible(BOW_TIE, activation="step", width="any"), "unsat"),
    (possible(TRIANGLE, activation="step", hidden=["x", "y", "x + y - 1"]), "sat"),
    (possible(TRIANGLE, activation="step", width=2), "unsat"),
    (possible({"function": "max(x, y)"}, activation="relu", width=2), "unsat"),
    (
        possible(
            {"function": "a*b", "domain": XOR["domain"], "norm": "mean", "within": "0.2"}, width=0
        ),
        "unsat",
    ),
    ({"kind": "min-width", "family": {"activation": "step"}, **XOR}, "unsat"),
    ({"kind": "holds", "formula": "relu(x) >= x"}, "unsat"),
    ({"kind": "holds", "formula": "x/x == 1"}, "sat"),
    ({"kind": "holds", "formula": "x^2 >= n*x - 1", "for": {"n": "1..4"}}, "sat"),
    ({"kind": "matches", "network": "abs(x) - abs(y)", **BOW_TIE}, "unsat"),
    ({"kind": "matches", "network": "x - y", **BOW_TIE}, "sat"),
    (
        {
            "kind": "matches",
            "network": {"layers": [{"weights": [[2, 2]], "bias": [-3], "activation": "identity"}]},
            **ODD_NAMES,
        },
        "sat",
    ),
]


def by_z3(script):
    solver = z3.Solver()
    solver.from_string(script)
    return str(solver.check())


def by_cvc5(script):
    cvc5 = pytest.importorskip("cvc5")
    solver = cvc5.Solver(cvc5.TermManager())
    parser, said = cvc5.InputParser(solver), ""
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "claim")
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, parser.getSymbolManager())
    return said.strip()


@pytest.mark.parametrize("solve", [by_z3, by_cvc5])
@pytest.mark.parametrize(("keys", "wanted"), SCRIPTS)
def test_a_solver_agrees(keys, wanted, solve):
    found = theorem(**keys)
    assert solve(constraints(found.claim, found, solver_probes)) == wanted


def test_an_undecided_claim_has_a_script_too():
    assert (
        by_z3(constraints(build(possible(XOR, activation="step", width=1)), None, solver_probes))
        == "unsat"
    )


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (possible(XOR, activation="sigmoid", width=2), "no sigmoid"),
        (possible(XOR, activation="relu", width="any"), "at any width"),
        ({"kind": "count", "of": "cells", "hidden": ["x"]}, "is for possible"),
        (possible({"function": "x^2", "within": "any"}, activation="relu", width=2), "tolerance"),
    ],
)
def test_a_claim_with_no_script_says_why(keys, cause):
    with pytest.raises(InvalidInput, match=cause):
        constraints(build(keys), None, solver_probes)
