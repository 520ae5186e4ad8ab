"""More forgeries for the theorems at every size: one for each hypothesis that they check."""

from dataclasses import replace

import pytest
from flint import fmpq
from kernel import forging
from kernel.forging import all_outside, each, goal_of, left_open, terms
from kernel.networks.test_general import (
    BITS,
    BOUNDED,
    BY_REASON,
    CUBIC,
    FALL,
    HALVES,
    IDENTITY,
    LEFT,
    RAMPS,
    RELU,
    RIGHT,
    SHARES,
    SQUARE,
    STEPS,
    TENT,
    UNIT,
    WIRE,
    XOR,
    N,
    claim,
    contains,
    count,
    dense,
    edges,
    every,
    fails,
    family,
    inherits,
    layered,
    sides,
    teeth,
    teeth_unreachable,
    unreachable,
)

from uaproof.errors import Rejected
from uaproof.kernel.claims.instances import Choice
from uaproof.kernel.claims.propositions import Holds, HoldsForAll, Not, Possible, terms_in
from uaproof.kernel.claims.tasks import Family, Stack
from uaproof.kernel.claims.universal import Size, Universal, as_universal, vector
from uaproof.kernel.core.goals import All
from uaproof.kernel.core.logic import (
    applied,
    fold,
    for_each,
    forall,
    function,
    is_whole,
    iterated,
    within,
)
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    X,
    all_of,
    apply,
    call,
    compare,
    make,
    negation,
    num,
    substitute,
    var,
)
from uaproof.kernel.networks.activations import Spline
from uaproof.kernel.networks.rules.additivity import _with_weight_vectors
from uaproof.kernel.networks.rules.general import _is_plain, stands_alone
from uaproof.kernel.networks.rules.general.construction import Layered, Tournament
from uaproof.kernel.networks.rules.general.containment import (
    FreeUnits,
    Generators,
    OneDepth,
    Subfamily,
)
from uaproof.kernel.networks.rules.general.density import _require_closed, grid_size
from uaproof.kernel.networks.rules.general.laws import Regularity, Separation
from uaproof.kernel.networks.rules.general.pieces import (
    CountFormula,
    FewPieces,
    Sawtooth,
    WidthBounds,
    _cells,
)
from uaproof.kernel.networks.rules.general.polynomials import (
    NoPolynomialTarget,
    PolynomialActivation,
    degree_at_most,
)
from uaproof.kernel.networks.rules.general.regions import (
    OffHyperplanes,
    _is_open,
    _varies,
    coefficient,
    interior,
)
from uaproof.kernel.networks.rules.restriction import FewerInputs
from uaproof.kernel.networks.rules.simulate import Simulate
from uaproof.search.completion import OPEN

K, SIZE, INPUTS = var("k"), var("n"), frozenset("x")
WIDE, GRID = family("relu", "any"), {"domain": "x in {0..n}"}
NEAR = {"within": "any", **UNIT}
SQUARES = Spline((), (X**2,))
VECTOR, ZEROS = {"domain": "x in R^n"}, vector("i", SIZE, ZERO)
(SHIFTED,) = terms("relu(x - n)")
HALF_LINE = edges("", "n*x", "x > 0", ["x"])[1]


def reaches(ours=WIDE, **keys):
    return claim("possible", ours, **keys)


def changed(keys, **changes):
    """A claim that the reader would refuse."""
    return replace(as_universal(goal_of(keys)), **changes)


def with_task(keys, **changes):
    universal = as_universal(goal_of(keys))
    return replace(universal, body=forging.with_task(universal.body, **changes)())


def on_bits(ours, **keys):
    return unreachable(ours, domain="x in {0, 1}^n", **keys)


def least_width(**bounds):
    return claim("min-width", {"activation": "relu"}, function="abs(x)", **bounds)


FALSE_SUBGOAL = [
    (
        "a wide layer of a polynomial",
        reaches(family("x^2", "any"), function="x^3", **NEAR),
        BY_REASON,
    ),
    ("the activation has a pole", dense("relu(x) + if(x > 5, 1/(x - 5), 0)"), BY_REASON),
    ("the activation is undefined", dense("tanh(x) + 0*log(x)"), BOUNDED),
    ("the domain is unbounded", reaches(function="n*x^2", within="any"), BY_REASON),
    ("the target has a pole", reaches(function="n/x", **NEAR), BY_REASON),
    ("undefined on the grid", reaches(function="1/x", **GRID), BY_REASON),
    (
        "a negative tolerance on the grid",
        with_task(reaches(function="x", **GRID), within=-ONE),
        BY_REASON,
    ),
    ("the unit is no polynomial of that degree", dense("x^3", kind="not-dense"), CUBIC),
    (
        "the segment is a point",
        dense("x", kind="not-dense", domain="x in {0}"),
        PolynomialActivation(OPEN, ONE, ZERO, ZERO),
    ),
    (
        "the power is the degree",
        unreachable(family("x^2", "n"), **SQUARE),
        PolynomialActivation(OPEN, num(2), ZERO, ONE, num(2)),
    ),
    (
        "the leading term is 0",
        unreachable(family("x", "n"), function="0*x", **NEAR),
        PolynomialActivation(OPEN, ONE, ZERO, ONE, num(2), ZERO),
    ),
    (
        "the power is not whole",
        unreachable(family("x", "n"), function="x^(3/2)", within="1/5", **UNIT),
        PolynomialActivation(OPEN, ONE, ZERO, ONE, num(fmpq(3, 2))),
    ),
    (
        "a power of the unit is not whole",
        dense("x^(n - 2)", kind="not-dense", **N),
        PolynomialActivation(OPEN, SIZE),
    ),
    ("the errors hide the teeth", teeth_unreachable(family("relu", 0), within="1/2"), HALVES),
    ("there are just enough pieces", teeth_unreachable(family("relu", "2^n - 1")), HALVES),
    (
        "the groups are single points",
        unreachable(family("relu", "n"), function="x", given="d < 0", within="d", **UNIT),
        FewPieces(OPEN, RAMPS, 2, ZERO, ZERO),
    ),
    (
        "there may be one input",
        on_bits({"width": 0}, region="sum(x) mod 2 == 1"),
        FewerInputs(OPEN, 2, fmpq(), BITS, XOR),
    ),
    (
        "the points are outside",
        unreachable({"width": 0}, function="sum(x) mod 2", domain="x in [2, 2]^(n + 1)"),
        FewerInputs(OPEN, 2, fmpq(), BITS, *terms("(x1 + x2) mod 2")),
    ),
    (
        "the smaller task is possible",
        on_bits(family("relu", 2), region="sum(x) mod 2 == 1") | {"for": {"n": "2.."}},
        FewerInputs(OPEN, 2, fmpq(), BITS, XOR),
    ),
    (
        "the unit may be undefined",
        unreachable(
            family("relu(x) + 0*log(x)", "n", weights="nonnegative"), function="-x", **UNIT
        ),
        FALL,
    ),
    (
        "a lone unit has one piece",
        count("pieces", family("relu", ["n - 1"]), inputs=1, at_least="n"),
        CountFormula(OPEN),
    ),
    layered("no turn, but a layer", family("relu", 2, depth="any"), "iterate(g, n - 1, x)", **TENT),
    (
        "no depth does it",
        {"kind": "possible", "family": family("x", 1, depth="any"), **SQUARE},
        OneDepth(1, OPEN),
    ),
    (
        "the units have the kink",
        unreachable(family("x^(n - 1/2)", 1), function="abs(x)"),
        NoPolynomialTarget(OPEN, -ONE, ONE, degree=SIZE),
    ),
    (
        "a joint that jumps lies at the shared end",
        unreachable(family("step", 1), function="if(x >= 1, n, 0)"),
        FewPieces(OPEN, STEPS, 1, X - 1, ONE),
    ),
    (
        "a fixed unit is undefined",
        contains(family("relu", 1), {"activation": "relu", "hidden": ["x1/(n - 1)"]}, **N),
        FreeUnits(OPEN),
    ),
    ("the activation has a hole", dense("tanh(x) + 0/(x - 3)"), BOUNDED),
    (
        "no error is allowed for",
        unreachable(WIDE, function="-x", **NEAR),
        replace(FALL, error=ZERO),
    ),
    ("the map has another value at a corner", teeth("if(x == 1/2, 1/4, 1 - abs(2*x - 1))"), HALVES),
    (
        "the copy of a unit is undefined",
        contains(family("relu", "n"), family("relu", "n"), **N),
        Simulate(None, None, sizes=OPEN, formula=RELU + 0 / (SIZE - 1)),
    ),
]

OUTSIDE = [
    ("x is a parameter", changed(dense("relu"), parameters=("x",)), BY_REASON),
    ("a hypothesis has an input", changed(dense("relu"), given=terms("y > 0")), BY_REASON),
    ("a bound moves", dense("x"), replace(BOUNDED, bound=call("abs", var("t")))),
    ("no such side", dense("tanh"), replace(BOUNDED, side=0)),
    ("no hidden layer", reaches({"width": 0}, function="n*x^2", **NEAR), BY_REASON),
    ("a bottleneck", reaches(family("relu", ["n + 1", 1]), function="x^2", **GRID), BY_REASON),
    ("a region", reaches(region="n*x > 1/2", **NEAR | {"domain": "x, y in [0, 1]"}), BY_REASON),
    ("an average", reaches(function="n*x", norm="mean", **NEAR), BY_REASON),
    ("the target jumps", reaches(function="n*floor(2*x)", **NEAR), BY_REASON),
    (
        "a deep spline of squares",
        unreachable(family("x^2", [1, "n"]), function="x^4"),
        FewPieces(OPEN, SQUARES, 3, *SHARES),
    ),
    (
        "a repeated one",
        unreachable(family("x^2", 1, depth="n"), function="x^4"),
        FewPieces(OPEN, SQUARES, 3, *SHARES),
    ),
    (
        "a lone unit has a slope",
        unreachable({"width": 0}, function="n*x"),
        FewPieces(OPEN, Spline((), (ONE,)), 1, *SHARES),
    ),
    (
        "any depth",
        unreachable(family("relu", "n", depth="any"), **SQUARE),
        FewPieces(OPEN, RAMPS, 2, *SHARES),
    ),
    ("two outputs", unreachable(family("x", "n"), function=["x^3", "x"], **UNIT), CUBIC),
    ("a region for a function", unreachable(family("x", "n"), region="x > 0"), CUBIC),
    ("a lone unit is unbounded", every({"width": 0}, "net(x) <= net(x)"), inherits("bounded")),
    (
        "another argument is a formula",
        every(WIDE, "net(x, y^2) >= 0", "xy"),
        inherits("continuous"),
    ),
    ("a layer has no unit", unreachable(WIDE, **SQUARE), Subfamily(OPEN, RELU, (0,))),
    (
        "the law has a variable",
        unreachable(WIDE, **SQUARE),
        Separation(OPEN, compare(applied("net", K), ">", 0)),
    ),
    ("the law is a number", unreachable(WIDE, **SQUARE), Separation(OPEN, applied("net", 0))),
    ("a parameter is called net", changed(unreachable(WIDE, **SQUARE), parameters=("net",)), FALL),
    (
        "the smaller family has sizes",
        on_bits(family("relu", "n"), region="sum(x) mod 2 == 1"),
        FewerInputs(OPEN, 2, fmpq(), BITS, XOR),
    ),
    (
        "the smaller target has a variable",
        on_bits({"width": 0}, function="sum(x)"),
        FewerInputs(OPEN, 2, fmpq(), BITS, K),
    ),
    (
        "the smaller domain has edges",
        on_bits({"width": 0}, region="sum(x) > 0"),
        FewerInputs(OPEN, 2, fmpq(), *terms("x1, x2 in [0, 1]"), XOR),
    ),
    (
        "a fixed unit is undefined",
        contains(WIDE, {"activation": "log(x)", "hidden": ["x1"]}),
        Generators(OPEN),
    ),
    (
        "no bias for Cover's count",
        count("labellings", {"width": 0, "output_bias": False}, inputs=1, points="n", equals="2*n"),
        CountFormula(OPEN),
    ),
    (
        "no negative weight for it",
        count(
            "labellings", {"width": 0, "weights": "nonnegative"}, inputs=1, points="n", equals="2*n"
        ),
        CountFormula(OPEN),
    ),
    ("any width has no count", count("pieces", WIDE, inputs="n", at_most=1), CountFormula(OPEN)),
    (
        "an iterate has more pieces",
        teeth("g", equals=1, **TENT) | {"network": "x + iterate(g, n, x)"},
        CountFormula(OPEN, ONE / 2),
    ),
    (
        "the centre is undefined",
        count("pieces", family("relu", "n"), inputs=1, at_most="n + 1"),
        CountFormula(OPEN, ONE / ZERO),
    ),
    ("corners out of order", teeth("g", **TENT), Sawtooth(OPEN, tuple(map(fmpq, (0, 2, 1))), True)),
    ("one corner", teeth("g", **TENT), Sawtooth(OPEN, (fmpq(),), True)),
    (
        "two outputs have more pieces",
        teeth("g", **TENT) | {"network": ["iterate(g, n, x)", "relu(x - 1/3)"]},
        HALVES,
    ),
    (
        "the input is the count",
        teeth("g", **TENT) | {"network": "iterate(g, n + floor(x), x)"},
        HALVES,
    ),
    layered(
        "a wire needs biases", family("relu", 9, depth="n", output_bias=False), "relu(x)", WIRE
    ),
    layered("no hidden layer", {"width": 0}, "n*relu(x)", WIRE),
    layered("a layer is missing", family("relu", ["n", "n"]), "relu(x)"),
    layered("a layer is left over", family("relu", ["n", "n"], depth="any"), "relu(relu(relu(x)))"),
    layered("the input alone needs a layer", family("step", "n"), "x"),
    layered(
        "a unit beside an iterate",
        family("relu", 2, depth="n"),
        "relu(x - 7) + iterate(g, n, x)",
        **TENT,
    ),
    layered("turns of two widths", family("relu", [2, 1], depth="n"), "iterate(g, n, x)", **TENT),
    layered(
        "a turn needs biases",
        family("relu", 2, depth="n", output_bias=False),
        "iterate(g, n, x)",
        **TENT,
    ),
    ("a weight is a variable", reaches(function="n*relu(x)"), Layered(OPEN, (K * RELU,))),
    edges("a plane has a variable", "n*x", "x > 0", ["x + k"]),
    edges("an area", "n*x + y", "x > 0", ["x"], within=1),
    edges("the domain is curved", "n*x", "x > 0", ["x"], domain="x^2 <= 1"),
    edges("the domain has a hole", "n*x", "x > 0", ["x"], domain="x != 1"),
    sides("a point has no value", replace(LEFT, point={}), RIGHT),
    sides("a plane is a condition", replace(LEFT, plane=compare(SIZE, ">", 0)), RIGHT),
    sides("a number is no open set", replace(LEFT, near=SIZE), RIGHT),
    sides("the index is a size", index="n"),
    sides("the units have a parameter", ours=family("step(x) + 0*n", 1)),
    (
        "the depth is limited",
        changed(reaches(family("relu", 1, depth=2), **SQUARE)).body,
        OneDepth(1, OPEN),
    ),
    (
        "a grid through narrow layers",
        reaches(family("relu", "n", depth="n"), function="x^2", **GRID),
        BY_REASON,
    ),
    ("an area on a grid", with_task(reaches(region="x > 0", **GRID), within=ONE), BY_REASON),
    (
        "a region is not continuous",
        with_task(reaches(function="n*x", **NEAR), classifies=True),
        BY_REASON,
    ),
    (
        "narrow layers need an output bias",
        reaches(family("relu", 3, depth="any", output_bias=False), function="n*x^2", **NEAR),
        BY_REASON,
    ),
    (
        "values have no edges",
        {"kind": "matches", "network": "n*x", "function": "x", **N},
        OffHyperplanes(OPEN, ()),
    ),
    (
        "the centre is undefined",
        HALF_LINE,
        OffHyperplanes(OPEN, (), ONE / ZERO),
    ),
    (
        "a shell has a variable",
        HALF_LINE,
        OffHyperplanes(OPEN, (), ZERO, (K,)),
    ),
    (
        "a shell is a condition",
        HALF_LINE,
        OffHyperplanes(OPEN, (), ZERO, terms("x > 0")),
    ),
    ("values have no facets", with_task(sides("")[1], classifies=False), sides("")[2]),
    (
        "a second network in the law",
        unreachable(WIDE, **SQUARE),
        Separation(OPEN, compare(applied("net", 0), ">", make("member", (ONE,), 1))),
    ),
    (
        "an entry is a size",
        on_bits({"width": 0}, region="sum(x) > 0") | {"for": {"n": "2..", "x1": "1.."}},
        FewerInputs(OPEN, 2, fmpq(), BITS, XOR),
    ),
    (
        "an area on the smaller domain",
        with_task(on_bits({"width": 0}, region="sum(x) > 0"), within=ONE),
        FewerInputs(OPEN, 2, fmpq(), BITS, XOR),
    ),
    ("teeth in two inputs", teeth("g", **TENT) | {"domain": "x, y in [0, 1]"}, HALVES),
    (
        "our layers differ",
        contains(family("relu", [2, 1], depth="n"), family("relu", 2, depth="n"), **N),
        Simulate(None, None, sizes=OPEN),
    ),
    (
        "the other may be deeper",
        contains(family("relu", 2), family("relu", 2, depth="n"), **N),
        Simulate(None, None, sizes=OPEN),
    ),
    ("a bound is a condition", dense("tanh"), replace(BOUNDED, bound=TRUE)),
    ("a radius is a vector", reaches(function="n*x", **NEAR), replace(BY_REASON, radius=ZEROS)),
    ("a vector for a function", unreachable(WIDE, function="x^3", **VECTOR), FALL),
    ("an output is a condition", reaches(function="n*x"), Layered(OPEN, (TRUE,))),
    ("an output is a matrix", reaches(function="n*x"), Layered(OPEN, (vector("j", SIZE, ZEROS),))),
    (
        "an iterate binds a size of the activation",
        reaches(family("relu(x - n)", 1, depth="n"), function="x"),
        Layered(OPEN, (iterated("n", apply(SHIFTED, SIZE), 2, X),)),
    ),
    layered(
        "each term has its own depth",
        family("relu", 2, depth="any"),
        "sum(iterate(g, k, x), k, 1, n)",
        **TENT,
    ),
    (
        "a player has a variable",
        reaches(function="n*x"),
        Tournament(OPEN, fold("bigmax", "j", 1, SIZE, K * X)),
    ),
    (
        "the depth is a number",
        Possible(Family(RELU, stack=Stack((ONE,), num(2))), goal_of(reaches(**SQUARE)).body.task),
        OneDepth(1, OPEN),
    ),
    ("the outputs are a vector", reaches(function="x", **VECTOR), Subfamily(OPEN, RELU, (1,))),
    (
        "the activation reads an entry of the input, which second units cannot see",
        reaches(family("relu", [1, 1]), function="abs(x[1])", **VECTOR),
        Subfamily(OPEN, call("relu", X - applied("x", 1)), (1, 1)),
    ),
    (
        "the input is a vector",
        changed(every(WIDE, "net(x) >= 0"), shapes=(("x", (ONE,)),)),
        inherits("continuous"),
    ),
    ("there is no such input", every(WIDE, "net(x) >= 0"), Regularity(OPEN, (1,), "continuous")),
    (
        "the law binds a weight",
        unreachable(WIDE, **SQUARE),
        Separation(OPEN, forall("b@1_1", "real", FALL.law)),
    ),
    ("a vector and a number", unreachable(WIDE, function="y", domain="x in R^n and y in R"), FALL),
    (
        "a matrix",
        changed(
            unreachable(WIDE, function="y", domain="x in R^n and y in R"),
            shapes=(("x", (SIZE, SIZE)),),
        ),
        FALL,
    ),
    (
        "the centre may be undefined",
        count("pieces", family("relu", "n"), inputs=1, at_most="n + 1"),
        CountFormula(OPEN, 1 / (SIZE - 1)),
    ),
    ("the centre may be undefined", HALF_LINE, OffHyperplanes(OPEN, (), 1 / (SIZE - 1))),
    ("a shell is a vector", HALF_LINE, OffHyperplanes(OPEN, (), ZERO, (ZEROS,))),
    ("a plane is a condition", HALF_LINE, OffHyperplanes(OPEN, terms("n > 0"))),
    ("teeth on a vector", changed(teeth("g", **TENT), shapes=(("x", (SIZE,)),)), HALVES),
    ("a choice for an iterate", teeth("g", network="if(n > 1, n, x)"), HALVES),
    ("two regions", with_task(sides("")[1], target=terms("x > 0", "x < 1")), sides("")[2]),
    (
        "a vector of regions",
        with_task(sides("")[1], target=(vector("i", SIZE, TRUE),)),
        sides("")[2],
    ),
    (
        "no input is kept",
        on_bits({"width": 0}, function="sum(x)"),
        FewerInputs(OPEN, 0, fmpq(), TRUE, ZERO),
    ),
    (
        "the smaller target is one of many",
        on_bits({"width": 0}, function="x"),
        FewerInputs(OPEN, 1, fmpq(), TRUE, ZERO),
    ),
    (
        "an entry that the smaller task ignores is a size",
        on_bits({"width": 0}, function="sum(x)") | {"for": {"n": "1..", "x1": "1.."}},
        FewerInputs(OPEN, 1, fmpq(), TRUE, ZERO),
    ),
    ("x is a parameter", changed(contains(WIDE, WIDE), parameters=("x",)), Simulate(None, None)),
    (
        "a wire must carry the output bias",
        contains(family("relu", [3, 3], output_bias=False), family("relu", 1)),
        Simulate(None, IDENTITY),
    ),
    (
        "a copy has no units",
        contains(WIDE, WIDE),
        Simulate(
            None, IDENTITY, sizes=OPEN, formula=fold("bigsum", "k", 1, 0, call("relu", X - K))
        ),
    ),
    (
        "our further layers need a wire",
        contains(family("x^2", 1, depth="n"), family("x^2", 1), **N),
        Simulate(None, None, sizes=OPEN),
    ),
    (
        "our repeats have two layers",
        contains(family("relu", [2, 2], depth="any"), family("relu", 2)),
        Simulate(None, IDENTITY),
    ),
]

ASKED = [
    ("defined units", unreachable(family("log(x)", "n"), **SQUARE), FALL, "t > 0"),
    (
        "a positive error",
        unreachable(WIDE, function="x", **NEAR),
        replace(FALL, error=SIZE - 1),
        "n - 1 > 0",
    ),
    ("a defined domain", dense("relu", domain="sqrt(x) <= n", **N), BY_REASON, "x >= 0"),
    ("a whole upper bound", least_width(at_most="n/2"), WidthBounds(OPEN), "floor(n/2) == n/2"),
    ("a whole lower bound", least_width(at_least="n/2"), WidthBounds(OPEN), "floor(n/2) == n/2"),
    (
        "defined planes",
        {"kind": "count", "of": "cells", "hidden": "x/(n - 1)", "at_most": 2, **N},
        CountFormula(OPEN),
        "n - 1 != 0",
    ),
    (
        "enough inputs",
        on_bits({"width": 0}, region="sum(x) mod 2 == 1"),
        FewerInputs(OPEN, 2, fmpq(), BITS, XOR),
        "n >= 2",
    ),
]
"""Conditions that must be among the subgoals, though another subgoal is false too."""
FORGERIES = [*FALSE_SUBGOAL, *OUTSIDE]


@each(FALSE_SUBGOAL)
def test_a_subgoal_is_false(goal, step):
    goal = goal_of(goal)
    assert any(fails(subgoal, as_universal(goal)) for subgoal, _ in left_open(goal, step))


test_a_step_outside_its_hypotheses_is_rejected = all_outside(OUTSIDE)


@pytest.mark.parametrize(
    "domain",
    [
        "x in {0..n} and y in {0, 1}",
        "x >= 0 and x <= n and x != 1/2",
        "x in {0..n - 2}",
        "x in {0, 1}^n and y in {0, 1}",
        "x in {0, 1}^n and sum(x) <= 1",
        "x in R^n and forall i in {1..n - 1}: x[i] in {0, 1}",
    ],
)
def test_only_a_range_or_a_power_of_a_list_is_a_grid(domain):
    assert grid_size(goal_of(reaches(function="n", domain=domain))) is None


@pytest.mark.parametrize(
    "condition",
    [
        *terms("x <= 0 or x > 1", "1/x <= 1", "log(x) <= 1", "x^(-1/2) <= 1", "not x < 1"),
        for_each("k", 1, X, compare(K, "<=", 1)),
        compare(applied("w", X), "<=", 1),
        compare(fold("bigsum", "k", 1, X, K), "<=", 1),
    ],
)
def test_a_set_is_not_closed_by_its_form(condition):
    with pytest.raises(Rejected):
        _require_closed(condition, INPUTS)


@pytest.mark.parametrize(
    "condition",
    [
        forall("k", "real", compare(X, "<", K)),
        for_each("k", 1, X, compare(K, "<", 1)),
        for_each("k", 1, SIZE, compare(X, "==", K)),
        for_each("x", 1, var("y"), compare(X, "<", var("z"))),
        negation(compare(X, "<", 1)),
    ],
)
def test_a_set_is_not_an_open_polyhedron_by_its_form(condition):
    inputs = frozenset("xz")
    assert not _is_open(condition, inputs)
    with pytest.raises(Rejected):
        interior(condition, inputs)


@pytest.mark.parametrize("formula", [*terms("2^x", "1/x"), fold("bigsum", "k", 1, X, K)])
def test_a_formula_has_no_degree(formula):
    with pytest.raises(Rejected):
        degree_at_most(formula, SIZE)


@pytest.mark.parametrize(
    "plane",
    [fold("bigsum", "k", 2, 2, applied("x", K)), fold("bigsum", "k", 1, 2, applied("x", K + 1))],
)
def test_a_sum_that_lacks_an_entry_gives_it_no_coefficient(plane):
    assert written_out(coefficient(plane, "x", ONE, num(2))) is ZERO


@pytest.mark.parametrize(
    ("domain", "inputs", "shapes"),
    [
        (all_of(terms("x != 1/2", "0 <= x", "x <= n")), "x", ()),
        (within(ONE / 2, X, SIZE + ONE / 2), "x", ()),
        (within(ONE, X, SIZE - 1), "x", ()),
        (within(ONE, X, SIZE), "xy", ()),
        (for_each("k", 1, SIZE, compare(applied("x", K), "==", 0)), "xy", (("x", (SIZE,)),)),
        (for_each("k", 1, SIZE, compare(applied("x", K), "==", 0)), "x", (("x", (SIZE, SIZE)),)),
        (within(ONE / 2, X, num(5) / 2), "x", ()),
    ],
)
def test_a_domain_with_the_form_of_a_grid_may_be_none(domain, inputs, shapes):
    body = Holds(tuple(inputs), TRUE, domain)
    assert grid_size(Universal(body, (Size("n", ONE),), (), (), (), shapes)) is None


@pytest.mark.parametrize(
    ("keys", "step"),
    [
        (dense("f(x)", functions=["f"]), BOUNDED),
        (reaches(function="f(x)", functions=["f"], **NEAR), BY_REASON),
    ],
)
def test_an_arbitrary_function_must_be_shown_continuous(keys, step):
    assert any(
        t.op == "continuous" and "f" in t.free for t in terms_in(step.obligations(goal_of(keys)))
    )


def test_three_points_cut_a_line_in_four():
    assert normal(_cells(num(3), ONE)) is num(4)


def test_a_parameter_is_not_plainly_whole():
    assert not _is_plain(is_whole(K), goal_of(reaches(function="n*x")))


@pytest.mark.parametrize(
    ("keys", "step", "condition"), [row[1:] for row in ASKED], ids=[row[0] for row in ASKED]
)
def test_a_hypothesis_is_a_subgoal(keys, step, condition):
    goal = goal_of(keys)
    assert as_universal(goal).always(*terms(condition)) in step.obligations(goal).parts


def test_a_network_need_not_be_near_the_target_where_the_domain_is_undefined():
    goal = goal_of(unreachable(WIDE, function="x", domain="sqrt(x) <= 1"))
    assert terms("t >= 0")[0] in terms_in(FALL.obligations(goal))


def test_the_teeth_of_a_tent_fill_a_closed_interval():
    goal = goal_of(teeth("1 - abs(2*x - 1)"))
    inside, domain = terms("0 <= x <= 1")[0], goal.body.subject.domain
    assert goal.always(inside, domain) in HALVES.obligations(goal).parts


def test_the_interval_that_stands_for_every_compact_set_is_closed():
    interval = OneDepth(1, OPEN).obligation(Not(goal_of(dense("x")))).inner.domain
    assert normal(interval, {"x": ONE}) is TRUE


@pytest.mark.parametrize("keys", [{"function": "n*x"}, {"function": "1", **VECTOR}])
def test_a_task_with_sizes_or_vectors_stays_under_their_quantifiers(keys):
    *_, same = Subfamily(OPEN, RELU, (1,)).obligations(goal_of(reaches(**keys))).parts
    assert isinstance(same, Universal)


def test_a_proposition_about_a_function_does_not_stand_alone():
    said = Holds((), compare(applied("f", 0), "==", 0))
    assert not stands_alone(said, Universal(said, (), (), ("f",), (), ()))


def test_a_condition_that_may_be_undefined_is_not_plain():
    assert not _is_plain(compare(0 / K, "==", 0), goal_of(reaches(function="n*x")))


def written_out(t):
    return normal(Choice(as_universal(All(())), {}).term(t))


@pytest.mark.parametrize(
    ("plane", "expected"),
    [
        (fold("bigsum", "k", 1, 2, K * applied("x", 3 - K)), 2),
        (fold("bigsum", "k", 1, 2, fold("bigsum", "k", 1, 2, applied("x", K))), 2),
    ],
)
def test_each_term_that_has_an_entry_adds_to_its_coefficient(plane, expected):
    assert written_out(coefficient(plane, "x", ONE, num(2))) is num(expected)


def test_an_index_that_hides_an_input_gives_it_no_coefficient():
    with pytest.raises(Rejected):
        coefficient(fold("bigsum", "x", 1, X, X), "x", K, None)


@pytest.mark.parametrize(("weight", "index"), [(0, 1), (1, 2)])
def test_a_plane_does_not_vary_with_an_entry_that_has_no_weight_or_is_not_there(weight, index):
    goal = goal_of(reaches(function="1", **VECTOR))
    varies = _varies(weight * applied("x", K), goal, goal.body.task)
    assert written_out(substitute(varies, {"n": ONE, "k": num(index)})) is FALSE


def one_unit(argument):
    said = Holds((), compare(make("member", (argument,), 0), ">=", 0))
    return _with_weight_vectors(
        HoldsForAll(Family(RELU, (1,), nonnegative=True), ("x",), 1, said), ONE
    )


@pytest.mark.parametrize("argument", [X, vector("i", ONE, 1 / X)])
def test_a_unit_with_a_weight_vector_takes_a_vector_that_is_defined(argument):
    with pytest.raises(Rejected):
        one_unit(argument)


@pytest.mark.parametrize(("weight", "is_allowed"), [(0, TRUE), (-1, FALSE)])
def test_a_nonnegative_weight_vector_may_be_0(weight, is_allowed):
    zeros = function(("i",), ZERO)
    signs = substitute(one_unit(ZEROS).domain, {"v@": num(weight), "w@": zeros, "u@": zeros})
    assert written_out(signs) is is_allowed
