"""Hypotheses that a rule's proof uses, though we know no false claim that passes without them."""

from dataclasses import replace

import pytest
from flint import fmpq
from kernel.forging import (
    TINY,
    Denial,
    about,
    all_caught,
    all_outside,
    exact,
    goal_of,
    impossible,
    is_caught,
    left_open,
    matches,
    net,
    possible,
    terms,
    with_task,
)

from uaproof.errors import Rejected
from uaproof.kernel.analysis.germs import EPSILON, eventually, is_eventually
from uaproof.kernel.analysis.rules.averages import Average, Orthogonality
from uaproof.kernel.analysis.rules.calculus import Integrate, Piece
from uaproof.kernel.analysis.rules.largest import LargestError
from uaproof.kernel.claims.propositions import Dense, Exists, Holds, Not, terms_in
from uaproof.kernel.claims.rules.witness import Point, Root
from uaproof.kernel.claims.tasks import Family, Stack
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.rules.split import Split
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    FALSE,
    ONE,
    POS,
    TRUE,
    ZERO,
    X,
    call,
    compare,
    has_sign,
    make,
    negation,
    num,
    substitute,
    var,
)
from uaproof.kernel.geometry.halves import dirichlet_walls, vectors_of
from uaproof.kernel.geometry.rules.census import CellEnumeration
from uaproof.kernel.geometry.rules.cuts import Cuts, Group, has_bends, served
from uaproof.kernel.geometry.rules.edges import Area, Cellwise, DenseSubset, is_symmetric
from uaproof.kernel.geometry.rules.kinks import Kink, Kinks
from uaproof.kernel.networks.activations import NoPolynomial, Spline, breaks, from_breaks
from uaproof.kernel.networks.hypotheses import require_free, side_of_level
from uaproof.kernel.networks.probes import (
    is_piecewise_constant,
    is_piecewise_linear,
    right_at,
)
from uaproof.kernel.networks.rules.additivity import Additivity
from uaproof.kernel.networks.rules.alternation import Alternation
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.kernel.networks.rules.bounds import Bound
from uaproof.kernel.networks.rules.closure import Closure, Quotient
from uaproof.kernel.networks.rules.degree import Degree, PieceCount, PolynomialOnArc
from uaproof.kernel.networks.rules.density import Leshno
from uaproof.kernel.networks.rules.obstacles import Discontinuity, GrowthRate
from uaproof.kernel.networks.rules.rank import Rank
from uaproof.kernel.networks.rules.rays import MaximumPrinciple, layer_widths
from uaproof.kernel.networks.rules.rescaling import Rescaling
from uaproof.kernel.networks.rules.resolve import Conflict, _joined, _summed, facts
from uaproof.kernel.networks.rules.restriction import Restrict
from uaproof.kernel.networks.rules.unroll import Unroll
from uaproof.reading.formulas.meaning import parse
from uaproof.search.completion import OPEN
from uaproof.tactics.claims.density import Unapproximable
from uaproof.tactics.claims.families import SymbolicWeights

T, UNIT, UNDEFINED = var("t"), "x in [0, 1]", parse("1 + 0*log(-1)")
RIGHT, SMOOTH = matches("x", region="x > 0"), make("smooth", (X,), ("s", 0))
NOT_DENSE = {"kind": "not-dense", "activation": "x", "domain": "x, y in [0, 1]"}
NEAR_X = possible("relu", "any", function="x", domain=UNIT, within="any")
BENDS = NoPolynomial(1, *exact(1, -1, 1))
KINK = Kinks(parse("abs(x)"), OPEN, (Kink(exact(0), fmpq(1), OPEN),))


def leshno(hull=UNIT, extension=X):
    return Leshno(BENDS, fmpq(1), parse(hull), (extension,), OPEN)


def escape(gauge):
    return MaximumPrinciple(gauge, exact(0), True, *exact(1, 1, 2, 2), (OPEN,) * 4)


def one_row(activation, weight=ONE):
    goal = impossible(activation, 1, output_bias=False, values="x y\n0 1")
    return goal, Annihilate((0,), ((weight,),), OPEN)


def two_outputs():
    goal = goal_of(about("holds", "relu", 1, formula="net(1) >= 0", inputs=1))
    first, second = (make("member", (ONE,), k) for k in (0, 1))
    return replace(goal, outputs=2, statement=Holds((), compare(first, ">=", second)))


def steep(depth):
    network = net(*[[[1, 0]]] * (depth + 1))
    return Rescaling((exact(1, 1, 0),), (exact(0, -1), exact(0, 1)), network, fmpq(1), OPEN)


def by_steps(points, weights):
    probes = tuple((point,) for point in points)
    return Annihilate(probes, tuple(map(terms, weights)), OPEN, rising=OPEN)


FALLING = impossible("tanh", 1, weights="nonnegative", function="-x")
RING = MaximumPrinciple(parse("x^2 + y^2"), exact(0, 0), True, *exact(1, 1, 2, 2), (OPEN,) * 3)
SIGN = {"function": "sign(x)", "within": "any"}
ZIGZAG = impossible("identity", 1, values="x y\n0 1\n1 -1\n2 1")
QUADRANTS = impossible("identity", hidden=["x", "y"], region="x*y < 0")
CORNERS, SIGNS = (terms(-1, -1), terms(-1, 1), terms(1, -1), terms(1, 1)), (-1, 1, 1, -1)
OUTSIDE = [
    ("a number as a test", ["x > 0"], Split(X, OPEN, OPEN)),
    ("a condition as a value", lambda: Exists(()), Point({"x": parse("x > 0")}, OPEN)),
    (
        "a root's function has a parameter",
        lambda: Exists(()),
        Point({}, OPEN, roots=(Root("r", parse("r + 0*x"), *exact(0, 1)),)),
    ),
    (
        "one arbitrary function for another",
        lambda: Exists((compare(SMOOTH, ">", 0),)),
        Point({}, OPEN, {"s": SMOOTH}),
    ),
    ("an undefined weight", *one_row("x", UNDEFINED)),
    ("a partial activation", *one_row("x + 0/x")),
    (
        "a deep sum in doubt",
        impossible("step", [1, 1], output_bias=False, values="x y\n0 1\n0 0"),
        Annihilate((0, 1), (terms(f"1 + {TINY}"), terms(-1)), OPEN),
    ),
    ("a moving probe", impossible(width=0, function="x"), Unroll(((EPSILON,),), (OPEN,))),
    (
        "the activation jumps",
        impossible("relu(x) + step(x)", 1, function="relu(x) + y", inputs=["x", "y"]),
        Kinks(parse("relu(x) + y"), OPEN, (Kink(exact(0, 0), fmpq(1), OPEN),)),
    ),
    (
        "an average",
        impossible("relu", 1, function="abs(x)", domain="x in [-1, 1]", norm="mean", within=0),
        KINK,
    ),
    ("two outputs", impossible("relu", 1, function=["abs(x)", "x"]), KINK),
    (
        "a flat box",
        impossible("sign(x)^2", 1, function="x"),
        Degree(Spline(exact(0), (ONE, ONE)), (exact(0, 0),), OPEN),
    ),
    (
        "a path has a parameter",
        NOT_DENSE,
        PolynomialOnArc(Spline((), (X,)), (X, T), *exact(0, 1), OPEN),
    ),
    (
        "a path has a parameter",
        impossible("relu", 1, function="x"),
        Discontinuity(0, (T,), (X,), *exact(1, 1, 1), OPEN),
    ),
    ("a target has a parameter", NOT_DENSE, Unapproximable(T, OPEN)),
    ("a hull has a parameter", NEAR_X, leshno(hull="x^2 <= t")),
    ("an extension has a parameter", NEAR_X, leshno(extension=T)),
    (
        "a negative tolerance",
        with_task(possible("relu", "any", values="x y\n0 0"), within=num(-1)),
        leshno(),
    ),
    (
        "a region on a hull",
        possible("relu", "any", region="x > y", domain="x, y in [0, 1]", within="any"),
        leshno(),
    ),
    (
        "a kink",
        possible("relu", 1, function="0*x", domain=UNIT, within="any"),
        Closure((), (), fmpq(1), OPEN),
    ),
    ("a condition has a parameter", RIGHT, DenseSubset(parse("t > 0"), OPEN, (), OPEN)),
    ("a move has a parameter", RIGHT, DenseSubset(parse("x > 0"), OPEN, ((T,),), OPEN)),
    ("a direction has ε", RIGHT, Cellwise(((-EPSILON,),), OPEN)),
    (
        "an undefined cut",
        matches("1", region="x < y", domain="x == y", within=1),
        Area((X * UNDEFINED, None, None), (OPEN, OPEN)),
    ),
    (
        "a partial activation",
        about("holds", "sqrt(x)", 1, formula="1 > 0 or net(1) > 0", inputs=1),
        Additivity(OPEN),
    ),
    (
        "a spare unit has no value",
        about("holds", "log(x - 5)", 2, formula="net(1) > 0", inputs=1),
        SymbolicWeights(OPEN),
    ),
    ("a region", matches("x", region="x > 0", at_zero=0), LargestError(*exact(0, 0), OPEN, OPEN)),
    ("a region", Denial(with_task(possible("relu", 1, region="x > 0"), edges=True)), KINK),
    (
        "a curved formula",
        impossible("relu", 1, function="abs(x) + x^2"),
        Kinks(parse("abs(x) + x^2"), OPEN, KINK.kinks),
    ),
    ("a region", possible("tanh", 1, region="x > y", within="any"), Closure((), (), fmpq(1), OPEN)),
    (
        "a table",
        impossible(width=0, values="x y\n0 0", within=1, norm="rms"),
        Orthogonality((), fmpq(1), (), OPEN),
    ),
    (
        "an average with a parameter",
        with_task(matches("x", values="x y\n0 0", within=1, norm="rms"), within=T),
        Average(OPEN),
    ),
    ("three inputs", Denial(with_task(matches("-1", region="x + y + z > 0"), within=ONE)), Area()),
    (
        "an input called ε",
        with_task(RIGHT, inputs=("x", "ε")),
        DenseSubset(parse("x > 0"), OPEN, ((ONE, ONE),), OPEN),
    ),
    (
        "a table",
        impossible("relu", 1, values="x y\n0 0"),
        PieceCount(Spline((), (X,)), exact(0, 1), OPEN),
    ),
    ("a long row", impossible("x", 1, function="x"), Rank((((), (), ()), ((), (), ())), OPEN)),
    (
        "a focus on one class",
        impossible(width=0, labels="x y\n0 a\n1 b\n2 c"),
        Unroll((1,), (OPEN,), (1,)),
    ),
    ("a box too large for floats", ["x in [0, 2^600]", "relu(x - 1) > 2*x"], Bound((-2,), (OPEN,))),
    (
        "an undefined cut",
        ["integral(abs(t), t, 0, 2) > 0"],
        Integrate(0, (UNDEFINED,), (Piece(T**2 / 2, fmpq(), OPEN),) * 2, 4, num(2), OPEN),
    ),
    (
        "a unit that is always 0",
        Denial({"kind": "tabulates", "hidden": ["0*x"], "labels": "h y\n0 0"}),
        CellEnumeration(),
    ),
    ("values", impossible("relu", 1, function="x"), escape(X**2)),
    ("a gauge has a parameter", impossible("relu", 1, region="x > 0"), escape(X**2 - T**2)),
    (
        "a deep bias",
        impossible("x", [1, 1], output_bias=False, function="1", inputs=["x"]),
        Annihilate(((ONE,),), ((ONE,),), OPEN),
    ),
    (
        "a moving sum in doubt",
        impossible("step", [1, 1], output_bias=False, function="x"),
        Annihilate(((1 + EPSILON,), (EPSILON,)), (terms(f"1 + {TINY}"), terms(-1)), OPEN),
    ),
    (
        "fixed units and a moving probe",
        QUADRANTS,
        Annihilate((*CORNERS, (EPSILON, EPSILON)), tuple(map(terms, (*SIGNS, 0)))),
    ),
    (
        "fixed units and two regions",
        with_task(QUADRANTS, target=terms("x*y < 0", "x > 0")),
        Annihilate(CORNERS, tuple(terms(sign, 0) for sign in SIGNS)),
    ),
    (
        "an arbitrary tolerance",
        with_task(
            matches("x", values="x y\n0 0", within=1, norm="rms"),
            within=substitute(SMOOTH, {"x": ONE}),
        ),
        Average(OPEN),
    ),
    ("no hidden layer", impossible(width=0, function="x^2"), Restrict(exact(0), exact(1), OPEN)),
    (
        "two regions",
        with_task(NEAR_X, classifies=True, target=terms("x > 0", "x < 1")),
        Leshno(BENDS, fmpq(1), None, (), OPEN),
    ),
    ("two outputs", two_outputs, Additivity(OPEN)),
    (
        "a named class",
        with_task(impossible("relu", 1, region="x^2 < 1"), classes=("a",)),
        escape(X**2),
    ),
    ("a later layer of steps", possible("tanh", [1, 1], **SIGN), steep(2)),
    ("a region", possible("tanh", 1, region="x > y", within="any"), steep(1)),
    ("a negative output", ZIGZAG, Alternation((0, 1, 2), (3,), (-1,), fmpq())),
    ("a probe is left over", ZIGZAG, Alternation((0, 1, 2, 0), (3,), (0,), fmpq())),
    (
        "a weight overflows",
        impossible("step", 1, values="x y\n0 1\n1 -1\n2 1"),
        Cuts(
            (0, 1, 2),
            (
                Group((0, 1, 2), exact(2**61, -(2**61) - 1, 1), OPEN, 1),
                Group((0, 1), exact(1, -1), OPEN),
                Group((1, 2), exact(1, -1), OPEN),
            ),
        ),
    ),
    (
        "a quotient on all of space",
        possible("sin", 1, function="x", within="any"),
        Closure((Quotient(0, 1, fmpq(), ((fmpq(1), exact(1)),)),), (ONE,), fmpq(1), OPEN, (), True),
    ),
    (
        "a class",
        impossible("tanh", 1, region="x > 0"),
        GrowthRate(0, (X,), fmpq(1), False, fmpq(1), OPEN),
    ),
    ("the units are not tame", impossible("floor(x)^2", 1, region="x^2 + y^2 < 1"), RING),
    ("the activation has a hole", impossible("x + 0/x", 1, region="x^2 + y^2 < 1"), RING),
    ("a negative output", impossible("relu", 1, region="x^2 + y^2 < 1"), replace(RING, output=-1)),
    (
        "steps for a unit with negative weights",
        impossible("sigmoid", 1, values="x y\n0 1\n1 0"),
        Annihilate((0, 1), (terms(1), terms(-1)), rising=OPEN),
    ),
    ("a largest error as an average", matches("0", values="x y\n0 1", within=0.5), Average(OPEN)),
    (
        "cells say nothing of an average",
        matches("x", function="x", domain="x in [0, 1]", norm="mean", within=1),
        Cellwise((), OPEN),
    ),
    (
        "steep units for a region",
        possible("tanh", 1, region="x > 0", domain="x in [-1, 1]", within=1),
        steep(1),
    ),
    ("steps stand in at a moving probe", FALLING, by_steps((EPSILON, ONE), (1, -1))),
    (
        "the bias may not be cancelled",
        impossible("relu", 1, weights="nonnegative", output_bias=False, function="-x"),
        replace(by_steps((ZERO, ONE), (f"1 - {TINY}", -1)), convex=OPEN),
    ),
    (
        "a step may not be cancelled",
        FALLING,
        by_steps((ZERO, ONE, num(2)), (1, f"-1 - {TINY}", TINY)),
    ),
]
PARTIAL = [
    (
        "a target",
        with_task(impossible("relu", 1, function="x"), target=terms("abs(x) + 0/x")),
        KINK,
    ),
    (
        "a coordinate that the domain ignores",
        lambda: Not(Dense(activation=X, inputs=("x", "y"), domain=parse(UNIT))),
        PolynomialOnArc(Spline((), (X,)), (X, parse("log(-x)")), *exact(0, 1), OPEN),
    ),
    (
        "an output, at one point of an average",
        matches("x/x", function="1", domain="x in [-1, 1]", within=1, norm="mean"),
        Average(OPEN, (exact(-1, 1),), OPEN),
    ),
]


test_a_subgoal_asks_that_a_term_be_defined = all_caught(PARTIAL)


test_a_step_outside_its_hypotheses_is_rejected = all_outside(OUTSIDE)


@pytest.mark.parametrize(
    ("keys", "probe"),
    [
        ({"function": "x"}, "t"),
        ({"function": "x"}, "relu(1)"),
        ({"function": "x"}, "0/(h - h)"),
        ({"function": "x/x"}, "0"),
        ({"region": "x < 1", "domain": "0*sqrt(x) == 0"}, "0"),
        ({"region": "0*sqrt(x) < 1"}, "0"),
        ({"region": "x < y", "within": 1}, "0, 1"),
        ({"region": "x < 2", "domain": "y == x^2"}, "h, h^2"),
        ({"region": "x < 2", "domain": "y == 1/x"}, "1, 1"),
        ({"region": "x < 2", "domain": "y/x == 1"}, "1, 1"),
        ({"region": "x < 2", "activation": "integral(t, t, 0, x)"}, "1"),
        ({"region": "x < 2", "domain": "y == pi*x"}, "0, 0"),
        ({"region": "x < 2", "domain": "x*y == 1/x"}, "1, 1"),
        ({"function": "x", "domain": "x in [0, 2]", "norm": "mean", "within": 0}, "1"),
        ({"region": "x < 2", "bias": False, "weights": "nonnegative"}, "1"),
    ],
    ids=str,
)
def test_a_network_need_not_be_right_at_such_a_probe(keys, probe):
    goal = goal_of(possible(**{"activation": "relu", "width": 1} | keys))
    point = tuple(substitute(t, {"h": EPSILON}) for t in terms(*probe.split(",")))
    with pytest.raises(Rejected):
        right_at(goal.family, goal.task, [point])


def test_a_network_cannot_move_on_a_surface_with_a_parameter():
    goal = with_task(possible("relu", 1, region="x < 2"), domain=parse("t*x == 0"))()
    with pytest.raises(Rejected):
        right_at(goal.family, goal.task, [terms(0)])


def test_only_a_choice_joins_conflicts():
    false = parse("1 < 0")
    with pytest.raises(Rejected):
        _joined(Conflict((negation(false),), earlier=(0,)), [frozenset([false])])


def test_a_variable_is_not_solved_as_a_term_with_cases():
    assert not State.of(terms("x == relu(y)")).solved


def test_steep_units_need_a_bounded_domain_for_an_average():
    keys = possible("tanh", 1, norm="mean", domain="x in [-2, 2]", **SIGN)
    assert is_caught(keys, steep(1))


@pytest.mark.parametrize("order", [(0, 0, 0), (1, 0, 2)])
def test_a_motion_is_an_affine_permutation(order):
    with pytest.raises(Rejected):
        dirichlet_walls(vectors_of(map(exact, range(3))), [order])


def test_a_partial_activation_has_no_pieces():
    partial = parse("relu(x) + 0/x")
    assert breaks(partial) is None
    assert not is_piecewise_linear(partial)
    assert not is_piecewise_constant(parse("0/x"))


@pytest.mark.parametrize("text", ["sign(x)", "if(x > 0, 1, x)", "if(x >= 0, 1, x)"])
def test_an_activation_is_rebuilt_with_its_value_at_a_jump(text):
    rebuilt = from_breaks(breaks(parse(text)))
    for x in terms(-1, 0, 1):
        assert normal(rebuilt, {"x": x}) is normal(parse(text), {"x": x})


@pytest.mark.parametrize("stack", [Stack((T,)), Stack((ZERO,)), Stack((ONE,), ZERO)])
def test_a_maximum_principle_needs_layers_with_units(stack):
    with pytest.raises(Rejected):
        layer_widths(Family(stack=stack))


def test_a_conflict_leaves_no_variable():
    with pytest.raises(Rejected):
        _summed(Conflict((has_sign(X - 1, POS),), exact(1)))


@pytest.mark.parametrize("x", [-1, 0, 1])
def test_the_facts_of_a_resolution_are_total_and_true(x):
    state = State.of(terms("if(x > 0, 2, 0) + relu(x) < 9", "x < 5 or 1/x > 0"))
    for fact in facts(state):
        assert normal(surely(fact), {"x": num(x)}) is TRUE


@pytest.mark.parametrize("text", ["limit(1, t, 1/x)", "if(x == 0, 1/x, 1)", "if(x > 0, 1, 1/x)"])
def test_an_undefined_point_or_branch_leaves_no_value(text):
    assert normal(defined(parse(text)), {"x": ZERO}) is FALSE


def test_a_condition_that_is_undefined_is_not_eventually_true():
    assert not is_eventually(compare(0 * call("sqrt", -EPSILON), "==", 0))


@pytest.mark.parametrize(("x", "truth"), [(1, TRUE), (0, TRUE), (-1, FALSE)])
def test_the_first_coefficient_that_is_not_zero_gives_the_sign(x, truth):
    positive = eventually(compare(X + (X + 1) * EPSILON + (X - 1) * EPSILON**2, ">", 0))
    assert normal(positive, {"x": num(x)}) is truth


def test_a_step_has_no_normal_form_before_its_tie_is_fixed():
    with pytest.raises(Rejected):
        normal(make("step", (X,), None))


def test_a_value_that_is_avoided_is_not_every_value():
    assert State.of(terms("x != 1")).normal(parse("x != 2")) is not TRUE


def test_a_rising_unit_may_be_level_between_two_probes():
    goal = goal_of(impossible("tanh", [1, 1], weights="nonnegative", function="-x"))
    *_, (units, _) = left_open(goal, by_steps((ZERO, ONE), (1, -1)))
    assert parse("f1 <= f2") in terms_in(units)


@pytest.mark.parametrize("family", [Family(), Family(widths=(1,), hidden=(X,))])
def test_a_family_has_no_free_units(family):
    with pytest.raises(Rejected):
        require_free(family)


@pytest.mark.parametrize("target", [ONE, -ONE])
def test_an_output_may_be_on_a_level_that_is_just_within_the_tolerance(target):
    task = goal_of(possible("relu", 1, function="x", within=1)).task
    assert side_of_level(task, target, fmpq()) == 0


@pytest.mark.parametrize("width", [1, [1, 1]])
def test_two_outputs_may_bend_both_ways(width):
    assert not has_bends(goal_of(possible("relu", width, function=["x", "-x"])))


def test_a_parallelogram_has_sides():
    group = Group((0, 0, 1, 1), exact(1, -1, -1, 1), OPEN, 1)
    with pytest.raises(Rejected):
        served((exact(0), exact(1)), (group,), (), steps=False)


def test_a_domain_that_is_undefined_for_one_input_is_not_symmetric():
    goal = goal_of(matches("x + y", function="x + y", domain="0*sqrt(x) + x + y <= 1"))
    assert not is_symmetric(goal, "x", "y")
