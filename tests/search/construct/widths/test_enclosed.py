"""One class inside the other: too few units cannot, and enough can."""

from dataclasses import replace

import pytest
from flint import fmpq
from support import assert_no_transplant, theorem, truth

from uaproof.errors import Rejected
from uaproof.kernel.check import derive
from uaproof.kernel.claims.propositions import Not
from uaproof.kernel.core.terms import call, var
from uaproof.kernel.networks.rules.rays import MaximumPrinciple
from uaproof.present.explanation import explain
from uaproof.reading.claims import build

RING = {"region": "x^2 + y^2 < 2", "domain": "x^2 + y^2 <= 1 or 5 <= x^2 + y^2 <= 9"}


def impossible(family, **keys):
    return {"kind": "impossible", "family": {"activation": "relu", **family}, **RING, **keys}


def escape(keys):
    return next(
        n.step for n in theorem(**keys).derivation.walk() if isinstance(n.step, MaximumPrinciple)
    )


def denial(keys):
    [goal, *_] = build(keys).instances[0].readings().values()
    assert isinstance(goal, Not)
    return goal


@pytest.mark.parametrize(
    "keys",
    [
        impossible({"activation": "tanh", "width": 2}),
        impossible({"activation": "-sigmoid(x)", "width": 2}, region="x^2 + y^2 > 2"),
        impossible({"activation": "sin", "width": [1, "any"], "skip": True}),
        impossible({"width": 3}, region="x^2/9 + (y - 3)^2 + z^2 < 1", domain="z > -5"),
    ],
)
def test_too_few(keys):
    assert escape(keys)
    assert "surrounds P; call it the rim" in " ".join(explain(theorem(**keys)).text().split())


def test_steps_fence_a_thin_gap():
    keys = {"region": "x^2 + y^2 < 1.2", "domain": "x^2 + y^2 <= 1 or 1.5 <= x^2 + y^2 <= 9"}
    assert truth(kind="possible", family={"activation": "step", "width": 6}, **keys)


@pytest.mark.parametrize(
    "false",
    [
        impossible({"width": 3}),
        impossible({"width": 2, "skip": True}),
        impossible({"activation": "abs", "width": 2}),
        impossible({"activation": "x^2", "width": 2}),
        impossible({"width": 2}, domain=f"({RING['domain']}) and y >= 0"),
        impossible({"width": 2}, region="y < 0"),
        impossible({"width": 2}, within=100),
        impossible({"activation": "x^2", "hidden": ["x", "y"]}),
    ],
)
def test_the_proof_fails_on_false_claims(false):
    assert_no_transplant(impossible({"width": 2}), false, tries=8)


def test_forged_shells():

    step = escape(impossible({"width": 2}))
    goal = denial(impossible({"width": 2}))
    for changes in (
        {"low": step.high},
        {"core": fmpq(0)},
        {"centre": (fmpq(7), fmpq(0))},
        {"reach": fmpq(1)},
        {"inner": False},
        {"rising": False},
        {"gauge": step.gauge + 9 * call("floor", var("x"))},
        {"gauge": step.gauge + var("w")},
        {"proofs": step.proofs[:3]},
    ):
        with pytest.raises(Rejected):
            derive(goal, replace(step, **changes))
    with pytest.raises(Rejected, match="wide enough"):
        derive(denial(impossible({"width": [2, 3]})), step)
    with pytest.raises(Rejected, match="neither continuous"):
        derive(denial(impossible({"activation": "floor(x)", "width": 1})), step)
