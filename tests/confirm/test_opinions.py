"""The tools confirm what is true, contradict what is false, and say nothing past their reach."""

import ast
import time
from types import SimpleNamespace

import pytest
import z3
from campaign.opinions import transplanted
from support import theorem

from uaproof.confirm import plan
from uaproof.confirm.opinions import opinion, time_limit
from uaproof.confirm.questions import Argument, Question
from uaproof.reading.claims import build

XOR = {"region": "a xor b", "domain": "a, b in {0, 1}"}
PARITY = {"region": "a xor b xor c", "domain": "a, b, c in {0, 1}"}
BOW_TIE = {"region": "abs(y) < abs(x)"}
CUBE = {"function": "x^3", "domain": "x in [0, 1]", "within": "any"}


def holds(formula, **keys):
    return {"kind": "holds", "formula": formula, **keys}


def possible(task, **family):
    return {"kind": "possible", "family": family, **task}


def said(tool, parts):
    found = opinion(tool, parts, 20)
    return found and ("disagrees" if not found.agrees else "core" if found.is_core else "claim")


CONFIRMED = [
    ("z3", "claim", possible(XOR, width=0)),
    ("z3", "claim", possible(XOR, activation="relu", width=1)),
    ("z3", "claim", possible(XOR, activation="step", width=2)),
    ("z3", "claim", {"kind": "min-width", "family": {"activation": "step"}, "equals": 2, **XOR}),
    ("z3", "claim", possible(BOW_TIE, activation="step", hidden=["y - x", "y + x"])),
    ("z3", "core", possible(BOW_TIE, activation="step", width="any")),
    ("z3", "claim", {"kind": "matches", "network": "x", "region": "x > 0"}),
    ("z3", "claim", {"kind": "matches", "network": "x - y", **BOW_TIE}),
    ("z3", "claim", {"kind": "count", "of": "cells", "hidden": ["x", "y", "x + y"], "equals": 6}),
    ("z3", "claim", {"kind": "count", "of": "cells", "hidden": ["x", "y"], "equals": 3}),
    ("z3", "claim", {"kind": "tabulates", "hidden": ["x"], "labels": "L1,class\n0,0\n1,1"}),
    ("z3", "claim", {"kind": "tabulates", "hidden": ["x", "y"], "labels": "a,b,class\n0,0,0"}),
    ("z3", "claim", holds("sqrt(x^2) == abs(x)")),
    ("z3", "claim", holds("n*x^2 >= x^2", **{"for": {"n": "1.."}})),
    ("z3", "core", holds("x^2 >= n*x - 9", **{"for": {"n": "1.."}})),
    ("sympy", "claim", holds("sigmoid'(x) == sigmoid(x)*(1 - sigmoid(x))")),
    ("sympy", "claim", holds("limit((s(x + h) - s(x))/h, h, 0) == s'(x)", smooth=["s"])),
    ("sympy", "claim", holds("limit(sigmoid(t), t, inf) == 1")),
    ("sympy", "claim", holds("integral(x*t, t, 0, 1) == x/2")),
    ("sympy", "claim", holds("exp(x) < 1 + x")),
    ("sympy", "core", possible(XOR, activation="2*x + 1", width=["any", "any"])),
    ("z3", "core", possible(PARITY, activation="x^2", width="any")),
    ("sympy", "core", possible(CUBE, activation="x^2", width="any")),
    ("sympy", "core", possible(CUBE, activation="sigmoid", width="any")),
]


@pytest.mark.parametrize(("tool", "scope", "keys"), CONFIRMED)
def test_a_tool_confirms_and_its_script_stands_alone(tool, scope, keys, capsys):
    parts = plan.parts(theorem(**keys))
    assert said(tool, parts) == scope
    script = opinion(tool, parts, 20).script()
    if tool == "z3":
        context = z3.Context()
        answers = z3.Z3_eval_smtlib2_string(context.ref(), script).split()
        announced = [line.split()[-1] for line in script.splitlines() if "z3 answers" in line]
        assert announced and announced == [f"{answer}." for answer in answers]
    else:
        assert "uaproof" not in script and "assert sign" in script
        exec(script, {})
        assert capsys.readouterr().out == "confirmed\n"


def asked(formula, **keys):
    """The parts that a kernel would leave if it had proved this."""
    goal = build(holds(formula, at_zero=0, **keys)).instances[0].readings()[0]
    return [[Argument("", (Question("a point", goal.domain, goal.formula, is_decisive=True),))]]


FALSE = [
    "x/x == 1",
    "0*log(x) == 0",
    "sqrt(x)^2 == x",
    "sqrt(x^2) == x",
    "1/(x - x) == 0 or x == x",
    "step(x)/2 == 0",
    "0.1 + 0.2 != 0.3",
    "mod(x, y) == mod(x, y)",
    "limit(abs(h)/h, h, 0) == 1",
    "limit(h/(h + x), h, 0) == 0",
    "exists(limit(sin(1/h), h, 0))",
    "integral(relu(sin(t)), t, 0, 2*pi) == 0",
    "integral(1/t^2, t, -1, 1) == -2",
    "differentiable(sqrt(x^2), x)",
    "continuous(step(x), x)",
    "diff(x^2/x, x) == 1",
    "exp(-100) + 1 == 1",
]


@pytest.mark.parametrize("tool", ["z3", "sympy"])
@pytest.mark.parametrize("formula", FALSE)
def test_no_fault_of_a_library_confirms_a_falsehood(tool, formula):
    assert said(tool, asked(formula)) in (None, "disagrees")


@pytest.mark.parametrize(
    ("tool", "formula"), [("z3", "x/x == 1"), ("sympy", "diff(sin(x), x) == -cos(x)")]
)
def test_a_falsehood_is_contradicted(tool, formula):
    assert said(tool, asked(formula)) == "disagrees"


@pytest.mark.parametrize(
    ("source", "change", "wanted"),
    [
        (possible(XOR, width=0), {"region": "a == 1 or b == 1"}, "disagrees"),
        (possible(XOR, activation="step", width=2), {"region": "a == b"}, "disagrees"),
        (possible(XOR, activation="step", width=2), possible({}, activation="step", width=1), None),
        (possible(BOW_TIE, activation="step", width="any"), {"region": "y > x"}, None),
        (possible(BOW_TIE, activation="step", width="any"), {"domain": "y > 0"}, None),
        (
            possible(BOW_TIE, activation="step", width="any"),
            possible({}, activation="step(x) + relu(x)", width="any"),
            None,
        ),
        (possible(CUBE, activation="x^2", width="any"), {"function": "x^2"}, None),
        (
            possible(CUBE, activation="x^2", width="any"),
            possible({}, activation="x^3", width="any"),
            None,
        ),
        (possible(CUBE, activation="sigmoid", width="any"), {"function": "floor(2*x)"}, None),
    ],
)
def test_the_hints_of_another_claim_confirm_nothing(source, change, wanted):
    parts = plan.parts(transplanted(theorem(**source), build(source | change)))
    assert said("z3", parts) == wanted
    assert said("sympy", parts) in (None, wanted)


@pytest.mark.parametrize(
    "keys",
    [
        possible({"function": "relu(x)", "within": "any"}, activation="softplus", width=1),
        holds("limit(x^2*(1 - cos(x)), x, inf) == inf"),
    ],
)
def test_what_is_beyond_the_tools_is_not_disputed(keys):
    parts = plan.parts(theorem(**keys))
    assert said("z3", parts) is said("sympy", parts) is None


def test_some_sizes_do_not_confirm_all():
    claim = build(holds("2^n > n", **{"for": {"n": "1.."}}))
    root = SimpleNamespace(walk=list)
    parts = plan.parts(SimpleNamespace(claim=claim, truth=True, derivation=root))
    assert said("z3", parts) is None and said("sympy", parts) is None


@pytest.mark.parametrize("name", ['"""\nimport os', "b) (assert false", "pi", "sign", "lambda"])
def test_a_name_stays_text(name):
    from uaproof.kernel.core.terms import TRUE, compare, var

    x = var(name)
    parts = [[Argument("", (Question("a point", TRUE, compare(x + x, "==", 2 * x)),))]]
    smt, python = (opinion(tool, parts, 20).script() for tool in ("z3", "sympy"))
    assert [line for line in smt.splitlines() if "declare" in line] == ["(declare-fun x@1 () Real)"]
    block = ast.unparse(ast.parse(python.partition("# This rules out a point.")[2]))
    assert block.startswith("var1 = Symbol('var1', real=True)\nassert sign(var1 + var1")


def test_a_slow_tool_is_stopped():
    steps = 0
    with time_limit(0.01):
        while steps < 10**9:
            steps += 1
    assert 0 < steps < 10**9


def test_the_time_limit_outlasts_a_finalizer():
    def spin(seconds):
        end = time.process_time() + seconds
        while time.process_time() < end:
            pass

    class Slow:
        def __del__(self):
            spin(0.03)
            reached.append("the finalizer's end")

    reached = []
    with time_limit(0.01):
        Slow()
        spin(5)
        reached.append("the block's end")
    assert reached == ["the finalizer's end"]


def test_a_quantified_hypothesis_is_no_error():
    keys = {"kind": "matches", "functions": ["f"], "given": "forall u in R: f(u) == u"}
    parts = plan.parts(theorem(network="x", function="f(x)", domain="x > 0", **keys))
    assert said("z3", parts) != "disagrees"
