"""What the kernel's definitions say at ties, at ends and where a term has no value."""

import pytest
from flint import fmpq
from kernel.forging import (
    NOUGHT,
    Denial,
    about,
    all_caught,
    exact,
    goal_of,
    impossible,
    matches,
    net,
)

from uaproof.errors import Rejected
from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.analysis.rules.calculus import Expand
from uaproof.kernel.claims.finite import finite_points
from uaproof.kernel.claims.propositions import MostPieces
from uaproof.kernel.claims.rules.definitions import Definition
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.claims.universal import Size
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.logic import forall, function
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.rules.quantifiers import Recurse, instance, statement_of
from uaproof.kernel.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    X,
    all_of,
    call,
    compare,
    make,
    num,
    var,
)
from uaproof.kernel.geometry.rules.capacity import must_merge
from uaproof.kernel.geometry.rules.cuts import has_bends
from uaproof.kernel.networks.hypotheses import hyperplanes
from uaproof.kernel.networks.rules.rescaling import Rescaling
from uaproof.kernel.networks.rules.unroll import Unroll
from uaproof.reading.formulas.meaning import parse
from uaproof.search.completion import OPEN

RELU, T = call("relu", X), var("t")

FORGERIES = [
    ("a formula with a hole", {"kind": "holds", "formula": "0/x == 0"}, Definition(OPEN)),
    (
        "an argument with a hole",
        about("holds", "0*x", 1, formula="net(1/x) == net(1)", inputs=1),
        Definition(OPEN),
    ),
    (
        "a tolerance is not 0",
        Denial(matches("0", values="x y\n0 1", within=2)),
        Definition(OPEN),
    ),
    (
        "a tie is right, and no bias can move it",
        impossible(width=0, output_bias=False, labels="x y\n0 0\n1 1", at_zero=0),
        Unroll((0, 1), (OPEN,)),
    ),
    ("the remainder is the limit", ["limit((t - sin(t))/t^3, t, 0) > 0"], Expand(0, 2, ZERO, OPEN)),
    ("so is this one", ["limit((exp(t) - 1)/t, t, 0) > 0"], Expand(0, 1, ZERO, OPEN)),
    (
        "no value at the point",
        ["not continuous(log(abs(t)), t)", "t == 0"],
        Expand(0, 4, TRUE, OPEN),
    ),
]


test_a_forgery_is_caught = all_caught(FORGERIES)


@pytest.mark.parametrize(
    ("task", "outputs", "wanted", "truth"),
    [
        (Task((), (), True, classes=("a", "b")), (ONE, ONE), (TRUE, FALSE), FALSE),
        (Task((), (), False, within=ONE), (ONE,), (ZERO,), TRUE),
        (Task((), (), True, tie=0), (ZERO,), (TRUE,), FALSE),
        (Task((), (), True, tie=1), (ZERO,), (TRUE,), TRUE),
    ],
)
def test_an_output_on_the_line(task, outputs, wanted, truth):
    assert normal(task.right(outputs, wanted)) is truth


def test_a_range_of_sizes_holds_its_end():
    assert normal(all_of(Size("n", ONE, num(2)).conditions), {"n": num(2)}) is TRUE


def test_a_point_in_doubt_leaves_the_points_unknown():
    assert finite_points(parse(f"x in {{0, 1}} and x*{NOUGHT} == 0"), ("x",)) is None


def test_a_point_without_a_value_is_not_in_the_domain():
    assert finite_points(parse("x in {0, 1} and 0/x == 0"), ("x",)) == [exact(1)]


def test_steep_units_keep_their_value_at_the_jump():
    step = Rescaling((exact(1, 1, 0),), (exact(0, -1), exact(0, 1)), net([[1, 0]]), fmpq(1), OPEN)
    limit = step.limits(Family(call("tanh", X), (1,))).activation
    assert normal(limit, {"x": ZERO}) is ZERO


@pytest.mark.parametrize(
    "keys",
    [impossible("step", [1, 1], function="x"), impossible("relu", 1, function=["x", "-x"])],
)
def test_a_bend_needs_one_layer_and_one_output(keys):
    assert not has_bends(goal_of(keys).inner)


@pytest.mark.parametrize(
    "most",
    [
        MostPieces(Family(RELU, (2, 2, 2)), ("x", "y")),
        MostPieces(Family(RELU, (2, 2)), ("x", "y"), parse("x^2 < 1")),
    ],
)
def test_cells_must_merge_only_in_two_layers_on_all_of_space(most):
    assert not must_merge(most)


@pytest.mark.parametrize(
    "text", ["limit(integral(t, t, b, 0), b, 0)", "limit(if(b > 0, 0, b), b, inf)"]
)
def test_a_limit_is_no_improper_integral(text):
    assert Integral.of(parse(text)) is None


def test_a_point_is_between_ends_in_either_order():
    assert normal(Integral(ONE, "t", ONE, ZERO).holds(ONE / 2, "<")) is TRUE


@pytest.mark.parametrize(
    "check",
    [
        lambda: hyperplanes(Family(RELU, (1, 2))),
        lambda: statement_of(X),
        lambda: instance(forall("t", "real", compare(T, ">", 0)), (TRUE,)),
        lambda: canonical(function(("t",), T)),
        lambda: Recurse(make("integral", (T, ZERO, ONE), ("t",)), OPEN).fact(),
    ],
)
def test_it_is_rejected(check):
    with pytest.raises(Rejected):
        check()
