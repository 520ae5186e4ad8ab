"""Each side condition of the rules: a step that is right for one claim fails on a false one.

The search is asked to finish each forged step, so that it fails for want of a true subgoal and
not just because an old subproof does not fit.
"""

from dataclasses import replace

import pytest
from flint import fmpq
from support import assert_no_transplant, theorem

from uaproof.errors import Rejected
from uaproof.kernel.claims.propositions import opposite_of
from uaproof.kernel.core.terms import ONE, ZERO, X, call, compare, var
from uaproof.kernel.networks.activations import Spline
from uaproof.kernel.networks.rules.degree import Degree, PolynomialOnArc
from uaproof.kernel.networks.rules.density import FullRank
from uaproof.reading.claims import build
from uaproof.search.budget import Budget
from uaproof.search.completion import OPEN, completed
from uaproof.search.plan import accepts

UNIT, BOTH, SQUARE = "x in [0, 1]", "x in [-1, 1]", "x, y in [-1, 1]"
DEEP, Q = ["any", "any"], fmpq


def claim(kind, activation, width, function, domain=None, within=None, **options):
    keys = {"function": function, "domain": domain, "within": within}
    family = {"activation": activation, "width": width, **options}
    return {"kind": kind, "family": family, **{k: v for k, v in keys.items() if v}}


def changed(keys, changes):
    own = {k: v for k, v in changes.items() if k in keys.get("family", ()) or k in OPTIONS}
    if "family" not in keys:
        return keys | changes
    rest = {k: v for k, v in changes.items() if k not in own}
    return keys | rest | {"family": keys["family"] | own}


OPTIONS = ("skip", "bias", "output_bias", "weights")
DENSE = {"kind": "dense", "activation": "relu", "domain": BOTH}
TABLE = {"kind": "possible", "family": {"activation": "tanh", "width": 2}}
TRUE_CLAIMS = {
    "Leshno": DENSE,
    "Leshno steep": DENSE | {"activation": "exp(x) + exp(-x)"},
    "Leshno function": claim("possible", "relu", "any", "x^2", UNIT, "any"),
    "Leshno mean": claim("possible", "relu", "any", "step(x)", BOTH, "any") | {"norm": "mean"},
    "Leshno table": TABLE | {"values": "x,y\n0,0\n1,1\n2,0"},
    "Closure": claim("possible", "tanh", 2, "x^2", BOTH, "any"),
    "Unapproximable": DENSE | {"kind": "not-dense", "activation": "x^2"},
    "PolynomialOnArc": {"kind": "not-dense", "activation": "x^2", "domain": "x^2 + y^2 == 3"},
    "Degree": claim("impossible", "x^2", "any", "x^3", BOTH, "0.2"),
    "Degree constant": claim("impossible", "0*x", "any", "x", BOTH, "0.2"),
    "Degree unbiased": claim("impossible", "x^2", "any", "x", BOTH, "0.2", bias=False),
    "Degree linear": claim("impossible", "identity", [1, 2], ["x", "y"]),
    "Degree almost": claim("impossible", "sign(x)^2", "any", "x", UNIT, "0.4"),
    "Rank": claim("impossible", "tanh", 1, ["x", "y"], SQUARE, "0.1"),
    "Rank square": claim("impossible", "x^2", 1, "x*y", SQUARE),
    "PieceCount": claim("impossible", "relu", 3, "x^2", UNIT, "0.007"),
    "PieceCount mean": claim("impossible", "relu", 1, "x^2", UNIT, "0.005") | {"norm": "mean"},
    "Oscillation": claim("impossible", "relu", [1, 2], "x mod 2", "x in {1..8}", "0.4"),
    "Orthogonality": claim("impossible", "x^2", "any", "x^3", BOTH, "0.151") | {"norm": "rms"},
    "Orthogonality mean": claim("impossible", "identity", 0, "x^2", UNIT, "0.06")
    | {"norm": "mean"},
    "UnitPigeonhole": claim("impossible", "relu", 2, "x^2", UNIT, "0.019"),
    "Curvature": claim("impossible", "relu", 3, "x^2", UNIT, "any"),
    "Restrict": claim("impossible", "relu", 2, "x*y", SQUARE, "0.01"),
    "Discontinuity": claim("impossible", "relu", "any", "step(x)", BOTH, "0.4"),
    "GrowthRate": claim("impossible", "tanh", DEEP, "x", None, "1"),
    "GrowthRate deep": claim("impossible", "relu(x)^2", "any", "x^4", None, "1"),
    "GrowthRate pole": claim("impossible", "tanh", "any", "1/x", "x in (0, 1]", "1"),
    "Periodicity": claim("impossible", "relu", "any", "sin(x)", None, "0.5"),
    "Homogeneity": claim("impossible", "tanh", "any", "x^2", BOTH, "0.5", bias=False),
    "Homogeneity even": claim("impossible", "abs", "any", "x", BOTH, "0.5", bias=False),
    "Nonsmoothness": claim("impossible", "tanh", "any", "abs(x)", BOTH),
}
FALSE_TWINS = [
    ("Leshno", {"activation": "x^2"}),
    ("Leshno", {"activation": "relu(x) - relu(-x)"}),
    ("Leshno", {"activation": "if(x == 0, 5, x)"}),
    ("Leshno", {"activation": "sign(x)^2"}),
    ("Leshno", {"activation": "if(x == 0, 0, 1/x)"}),
    ("Leshno", {"activation": "relu(x) + 0*log(x)"}),
    ("Leshno", {"domain": "x in (-1, 1]"}),
    ("Leshno", {"domain": "x >= -1"}),
    ("Leshno steep", {"activation": "x^4 + 100"}),
    ("Leshno function", {"width": 5}),
    ("Leshno function", {"width": [1, "any"], "function": "x*y", "domain": SQUARE}),
    ("Leshno function", {"bias": False}),
    ("Leshno function", {"weights": "nonnegative", "function": "-x^2"}),
    ("Leshno function", {"within": "0"}),
    ("Leshno function", {"function": "step(x - 1/2)"}),
    ("Leshno function", {"domain": "x >= 0"}),
    ("Leshno mean", {"norm": "max"}),
    ("Leshno mean", {"function": "1/x", "domain": "x in (0, 1]"}),
    ("Leshno table", {"width": 1}),
    ("Leshno table", {"output_bias": False}),
    ("Leshno table", {"values": "x,y\n0,0\n1,1\n1,0"}),
    ("Closure", {"width": 1}),
    ("Closure", {"output_bias": False}),
    ("Closure", {"activation": "identity"}),
    ("Closure", {"activation": "relu"}),
    ("Closure", {"within": "0"}),
    ("Closure", {"domain": "x >= -1"}),
    ("Closure", {"function": "x^2 + step(x)"}),
    ("Closure", {"bias": False}),
    ("Closure", {"weights": "nonnegative"}),
    ("Unapproximable", {"activation": "relu"}),
    ("Unapproximable", {"domain": "x in {-1, 0, 1}"}),
    ("PolynomialOnArc", {"activation": "relu(x)^2"}),
    ("PolynomialOnArc", {"domain": "x^2 + y^2 == 3 and x == 0"}),
    ("Degree", {"activation": "x^3"}),
    ("Degree", {"width": DEEP}),
    ("Degree", {"within": "0.25"}),
    ("Degree constant", {"skip": True}),
    ("Degree unbiased", {"bias": True}),
    ("Degree unbiased", {"skip": True}),
    ("Degree linear", {"width": [2, 2]}),
    ("Degree linear", {"skip": True}),
    ("Degree almost", {"domain": "x in {0, 1/2, 1}"}),
    ("Degree almost", {"function": "1 - sign(x)^2"}),
    ("Degree almost", {"activation": "sign"}),
    ("Rank", {"width": 2}),
    ("Rank", {"skip": True}),
    ("Rank", {"within": "1"}),
    ("Rank", {"domain": "x == y and x in [-1, 1]"}),
    ("PieceCount", {"width": 4}),
    ("PieceCount", {"width": "any"}),
    ("PieceCount", {"width": [3, 3]}),
    ("PieceCount", {"activation": "relu(x)^2"}),
    ("PieceCount", {"activation": "floor(x)"}),
    ("PieceCount", {"within": "1/98"}),
    ("PieceCount mean", {"width": 4}),
    ("PieceCount mean", {"within": "0.06"}),
    ("PieceCount mean", {"domain": "x in [0, 1/4]"}),
    ("PieceCount mean", {"function": "relu(x)*min(x, 1)", "domain": "x in [0, 1000]"}),
    ("Oscillation", {"width": [3, 3]}),
    ("Oscillation", {"within": "0.5"}),
    ("Oscillation", {"activation": "step", "width": [7, 1]}),
    ("Oscillation", {"function": "x"}),
    ("Oscillation", {"domain": "x in {1, 2, 3}"}),
    ("Oscillation", {"norm": "mean", "function": "if(x == 2, 1, 0)"}),
    ("Orthogonality", {"within": "0.152"}),
    ("Orthogonality", {"activation": "x^3"}),
    ("Orthogonality", {"width": DEEP}),
    ("Orthogonality", {"norm": "mean"}),
    ("Orthogonality", {"domain": "x in [-1/2, 1/2]"}),
    ("Orthogonality", {"function": "x^3*step(1 - abs(x))", "domain": "x in [-100, 100]"}),
    ("Orthogonality mean", {"within": "1/16"}),
    ("Orthogonality mean", {"activation": "relu", "width": 1}),
    ("Orthogonality mean", {"function": "x"}),
    ("UnitPigeonhole", {"width": 3}),
    ("UnitPigeonhole", {"width": [2, 2]}),
    ("UnitPigeonhole", {"skip": True}),
    ("UnitPigeonhole", {"within": "0.02"}),
    ("UnitPigeonhole", {"activation": "relu(x)^2"}),
    ("UnitPigeonhole", {"domain": "x in [1/2, 1]"}),
    ("Rank square", {"width": 2}),
    ("Curvature", {"width": "any"}),
    ("Curvature", {"within": "0.1"}),
    ("Curvature", {"function": "abs(x)"}),
    ("Curvature", {"domain": "x in {0, 1}"}),
    ("Curvature", {"activation": "tanh"}),
    ("Restrict", {"function": "x + y"}),
    ("Restrict", {"norm": "mean", "within": "1"}),
    ("Discontinuity", {"activation": "step"}),
    ("Discontinuity", {"within": "0.5"}),
    ("Discontinuity", {"domain": "0.01 <= abs(x) <= 1"}),
    ("Discontinuity", {"norm": "mean"}),
    ("GrowthRate", {"skip": True}),
    ("GrowthRate", {"activation": "relu"}),
    ("GrowthRate", {"activation": "exp"}),
    ("GrowthRate", {"domain": "x in [0, 1000]"}),
    ("GrowthRate deep", {"width": DEEP}),
    ("GrowthRate pole", {"activation": "if(x == 0, 0, 1/x)"}),
    ("GrowthRate pole", {"domain": "x in [1e-9, 1]"}),
    ("Periodicity", {"activation": "sin"}),
    ("Periodicity", {"within": "1"}),
    ("Periodicity", {"domain": "x in [0, 100]"}),
    ("Periodicity", {"function": "sin(min(abs(x), 100))"}),
    ("Homogeneity", {"bias": True}),
    ("Homogeneity", {"activation": "cos"}),
    ("Homogeneity", {"domain": UNIT}),
    ("Homogeneity", {"within": "1"}),
    ("Homogeneity even", {"skip": True}),
    ("Nonsmoothness", {"activation": "relu"}),
    ("Nonsmoothness", {"within": "any"}),
    ("Nonsmoothness", {"function": "tanh(x)"}),
    ("Nonsmoothness", {"domain": UNIT, "function": "tanh(abs(x))"}),
]


def goal_of(keys):
    return build(keys | {"at_zero": 1}).instances[0].readings()[1]


@pytest.fixture(scope="module")
def steps():
    found = {}
    for name, keys in TRUE_CLAIMS.items():
        proved = theorem(**keys)
        assert proved.truth
        rule = name.split()[0]
        found[name] = next(
            d.step for d in proved.derivation.walk() if type(d.step).__name__ == rule
        )
    return found


def finishes(keys, step):
    goal = goal_of(keys)
    try:
        whole = completed(goal, [step], Budget(60))
    except (ValueError, LookupError):  # the kernel turns these into a rejection
        return False
    return whole is not None and accepts(goal, whole)


@pytest.mark.parametrize("name", TRUE_CLAIMS)
def test_a_step_can_be_finished_on_its_own_claim(steps, name):
    assert finishes(TRUE_CLAIMS[name], steps[name])


@pytest.mark.parametrize(("name", "changes"), FALSE_TWINS, ids=str)
def test_a_step_fails_where_a_side_condition_does(steps, name, changes):
    assert not finishes(changed(TRUE_CLAIMS[name], changes), steps[name])


@pytest.mark.parametrize("name", TRUE_CLAIMS)
def test_a_step_does_not_prove_the_opposite(steps, name):
    assert not accepts(opposite_of(goal_of(TRUE_CLAIMS[name])), steps[name])


@pytest.mark.parametrize("name", TRUE_CLAIMS)
def test_damaged_certificates_fail(name):
    changes = next(changes for twin, changes in FALSE_TWINS if twin == name)
    assert_no_transplant(TRUE_CLAIMS[name], changed(TRUE_CLAIMS[name], changes), tries=15)


HALF = Q(1, 2)
FORGED_HINTS = [
    ("Leshno", {"domain": "x in (-1, 1]"}, {"hull": compare(call("abs", X), "<", 1)}),
    ("Leshno", {"domain": "x in (-1, 1]"}, {"hull": compare(call("sign", 1 - X**2), ">=", 1)}),
    ("Leshno function", {"function": "step(x - 1/2)"}, {"extension": ()}),
    ("Leshno function", {"function": "floor(2*x)"}, {"extension": (call("floor", 2 * X),)}),
    ("Leshno function", {"function": "0^x"}, {"extension": (call("pow", 0, X),)}),
    ("Leshno function", {"function": "1/x", "domain": "x in (0, 1]"}, {"extension": (1 / X,)}),
    ("Closure", {"function": "x^2*abs(x)"}, {"scales": (call("abs", X),)}),
    ("Unapproximable", {"activation": "relu"}, {"target": call("sign", X)}),
    ("PolynomialOnArc", {"domain": "x == 0 and y == 0"}, {"path": (ZERO, ZERO)}),
    ("PolynomialOnArc", {"domain": "x == 0 and y == 0"}, {"low": Q(), "high": Q()}),
    ("Degree almost", {"function": "1 - sign(x)^2"}, {"box": ((Q(), Q()),)}),
    ("PieceCount", {"within": "0.02"}, {"ends": (Q(), Q(1), Q(), Q(1), Q(), Q(1))}),
    ("Curvature", {"function": "x"}, {"low": HALF, "high": HALF}),
    ("Discontinuity", {"function": "x"}, {"left": (ONE,), "right": (-ONE,), "radius": Q(100)}),
    ("Discontinuity", {"function": "x"}, {"reach": Q()}),
    ("Discontinuity", {"function": "x"}, {"gap": Q()}),
    ("Discontinuity", {}, {"output": -1}),
    ("Discontinuity", {}, {"left": (var("y"),)}),
    ("GrowthRate", {"activation": "relu"}, {"stays": True}),
    ("Periodicity", {"function": "min(x, 100)"}, {"period": ZERO}),
    ("Periodicity", {"function": "max(min(x, 1), 0)"}, {"high": Q(20), "low": Q()}),
    ("Nonsmoothness", {"domain": UNIT, "function": "tanh(abs(x))"}, {"reach": Q()}),
]


@pytest.mark.parametrize(("name", "changes", "hints"), FORGED_HINTS, ids=lambda v: str(v)[:30])
def test_forged_hints_fail(steps, name, changes, hints):
    assert not finishes(changed(TRUE_CLAIMS[name], changes), replace(steps[name], **hints))


def test_a_difference_must_be_taken_where_the_activation_is_continuous(steps):
    reason = replace(steps["Leshno"].reason, start=Q(), spacing=Q(1))
    assert not finishes(
        DENSE | {"activation": "sign(x)^2"}, replace(steps["Leshno"], reason=reason)
    )


def test_pieces_that_differ_are_no_polynomial():
    halves = Spline((Q(),), (ZERO, X))
    keys = claim("impossible", "relu", "any", "x^2", UNIT, "0.1")
    assert not finishes(keys, Degree(halves, ((Q(), Q(1)),), OPEN))
    assert not finishes(
        DENSE | {"kind": "not-dense"}, PolynomialOnArc(halves, (X,), Q(), Q(1), OPEN)
    )
    assert not finishes(keys, Degree(Spline((), (call("relu", X),)), (), OPEN))


@pytest.mark.parametrize(
    ("activation", "units"),
    [
        ("identity", [(1, 0), (2, 1)]),
        ("x^2", [(1, 0)]),
        ("x^3/x", [(1, 0), (1, 1)]),
    ],
)
def test_units_must_be_enough_defined_and_independent(activation, units):
    goal = goal_of({"kind": "dense", "activation": activation, "domain": "x in {0, 1, 2}"})
    with pytest.raises(Rejected):
        FullRank(tuple(tuple(map(Q, unit)) for unit in units)).reduce(goal)
