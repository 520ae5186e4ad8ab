"""False goals about networks, each with a step that one check alone stops."""

import numpy as np
import pytest
from flint import fmpq
from kernel.forging import TINY, all_caught, goal_of, layer, left_open, net

from uaproof.errors import Rejected
from uaproof.kernel.core.goals import Exists
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import never
from uaproof.kernel.core.terms import TRUE, X, all_of, call, compare, num, substitute, var
from uaproof.kernel.networks.bounds.hints import CLOSED, OPEN, WEIGHED, Branches, Tightening
from uaproof.kernel.networks.bounds.peeling import peeled
from uaproof.kernel.networks.rules.bounds import Bound, Branch, Lipschitz, Peel
from uaproof.reading.formulas.meaning import parse
from uaproof.search.trained.protocol import packed
from uaproof.tactics.reals.absurd import Absurd

Y, RELU = var("y"), call("relu", X)
BOX = parse("x in [-1, 1] and y in [-1, 1]")
HINGE = ["x in [-1, 1]", "relu(x) > 1/2"]
"""Its unit is number 1, and has solutions only where it is on."""
BAND = ["x in [-1, 1]", "relu(x) > 1/4", "relu(x) + x < 3/2"]
CHOICE = ["x in [-1, 1]", "relu(x) > 1/2 or relu(x) - x > 3/2"]


def unit(gain, activation=RELU, shift=0):
    return net(layer([[1, shift]], activation), [[gain, 0]]).graph


def at(model, point):
    return model.terms([point])[0]


def second(point):
    return FLAT_THEN_STEEP.terms([point])[1]


def change(model, relation, allowed, *domain):
    return lambda: never(*domain, compare(at(model, X) - at(model, Y), relation, allowed))


def apart(first, second, margin):
    return lambda: never(BOX, compare(at(first, X) - at(second, X), ">", margin))


def branch(cuts, *rows, units=(1,), **keys):
    return Branch(Branches(units, cuts, packed(map(np.array, rows)), **keys))


def weighed(*row):
    return Bound((WEIGHED,), (), 0, packed([np.array(row)]))


WHOLE, SPECTRAL = Lipschitz(0, (CLOSED,), Absurd()), Lipschitz(0, (), Absurd())
DISTANCE, RISING = call("abs", X - Y), compare(X, "<", Y)
TWO_INPUTS = net([[1, 1, 0]], inputs=("a", "b")).graph
U, W = (X, var("s")), (Y, var("t"))
DOUBLED_INSIDE = net(layer([[2, 0]], RELU), [[1, 0]]).graph
FLAT_THEN_STEEP = net(layer([[1, 0]], RELU), [[0, 0], [1, 0]]).graph
LARGEST_MOVE = call("max", DISTANCE, call("abs", U[1] - W[1]))

FORGERIES = [
    ("a negative multiplier", BAND, weighed(-1, -1)),
    ("multipliers that are all 0", BAND, weighed(0, 0)),
    ("a multiplier that is no number", BAND, weighed(np.nan, 1)),
    ("a weighed leaf with one case left", CHOICE, weighed(1, 1)),
    ("the far box of a union", ["x in {0, 3}", "relu(x - 1) > 1"], Bound((0, -1, -1), (), 1)),
    (
        "a box that touches the ball",
        ["x^2 + y^2 <= 1", "relu(x - 1/2) + y/9 > 1/3"],
        Bound((0, -1, -1), (), 2),
    ),
    ("a case that is not false", HINGE, branch((CLOSED,))),
    ("no such unit", HINGE, branch((CLOSED,), units=(99,))),
    ("a branch with a solution", HINGE, branch((0, WEIGHED, WEIGHED), [1, 0], [1, 1])),
    ("a branch that is left out", HINGE, branch((0, WEIGHED), [1, 0])),
    ("a branch that is left open", HINGE, branch((0, WEIGHED, OPEN), [1, 0])),
    ("a leaf with no duals", HINGE, branch((0, WEIGHED, WEIGHED), [1, 0])),
    ("a negative multiplier", ["x in [-1, 1]", "relu(x) + x > -2"], branch((WEIGHED,), [-1, 0])),
    (
        "a case that is left out",
        ["x in [-1, 1]", "relu(x) - x > 3/2 or relu(x) > 1/2"],
        branch((-1,)),
    ),
    ("another case's objective", CHOICE, branch((WEIGHED, CLOSED), [0, 1, 1])),
    (
        "a unit that is listed twice",
        ["x in [-1, 1]", "relu(x) > 1/2"],
        branch((0, WEIGHED, 1, WEIGHED, WEIGHED), *[[1, 0, 0]] * 3, units=(1, 1)),
    ),
    (
        "a tightening with no effect",
        HINGE,
        branch((CLOSED,), tightenings=(Tightening(1, (0,), (0,), packed([np.full(2, -9)])),)),
    ),
    ("a slope that is too steep", change(unit(3), ">", 2 * DISTANCE, BOX), WHOLE),
    ("a spectral norm that is too large", change(unit(3), ">", 2 * DISTANCE, BOX), SPECTRAL),
    ("a fall where a rise is claimed", change(unit(-1), ">", 0, BOX, RISING), WHOLE),
    ("a fall that floats would lose", change(unit(-fmpq(1, 2**1100)), ">", 0, BOX, RISING), WHOLE),
    ("arguments in either order", change(unit(1), ">", 0, BOX), WHOLE),
    ("a flat part is no strict rise", change(unit(1), ">=", 0, BOX, RISING), WHOLE),
    ("arguments that may meet", change(unit(1, X), ">=", 0, BOX, compare(X, "<=", Y)), WHOLE),
    ("equal at equal arguments", change(unit(1), ">=", 2 * DISTANCE, BOX), WHOLE),
    ("a negative margin", change(unit(1), ">", 2 * DISTANCE - 1, BOX), WHOLE),
    (
        "a kink beyond the first argument's range",
        change(unit(-1, RELU, -2), ">", 0, parse("x in [0, 1] and y in [1, 3]")),
        WHOLE,
    ),
    (
        "a spectral norm for the max norm",
        lambda: never(
            compare(TWO_INPUTS.terms(U)[0] - TWO_INPUTS.terms(W)[0], ">", LARGEST_MOVE * fmpq(3, 2))
        ),
        SPECTRAL,
    ),
    (
        "a case in which the unit is on",
        change(unit(3), ">", 2 * DISTANCE, BOX),
        Lipschitz(0, (0, CLOSED, CLOSED), Absurd(), (1,)),
    ),
    ("other weights", apart(unit(2), unit(1), fmpq(1, 2)), WHOLE),
    ("a unit that only the other has on", apart(unit(-1, RELU, -2), unit(-1, RELU, 2), 1), WHOLE),
    ("another activation", apart(unit(1), unit(1, call("tanh", X)), fmpq(1, 10)), WHOLE),
    ("a unit that may be on or off", apart(DOUBLED_INSIDE, unit(1), fmpq(3, 4)), WHOLE),
    (
        "other weights and another argument",
        lambda: never(BOX, compare(at(unit(1), X) - at(unit(1), Y), ">", 1 / num(2))),
        WHOLE,
    ),
    (
        "a second output that the rows miss",
        lambda: never(BOX, RISING, compare(at(FLAT_THEN_STEEP, X), "<", second(Y))),
        WHOLE,
    ),
    ("a negative constant margin", change(unit(1), ">", -1 / num(9), BOX, RISING), WHOLE),
    ("a margin with no lower end", change(unit(1), ">", var("z"), BOX, RISING), WHOLE),
    ("a square on all of space", change(unit(1, X**2), ">", 999 * DISTANCE), SPECTRAL),
    ("a power on all of space", change(unit(1, call("exp", X)), ">", 999 * DISTANCE), SPECTRAL),
    (
        "a factor whose sign is not known",
        lambda: never(parse("x in [1, 2]"), compare(at(unit(1, parse(f"{TINY}*x")), X), ">", 0)),
        Bound((CLOSED,)),
    ),
    (
        "a solution on the wall between two open boxes",
        ["x in [-1, 1]", "relu(x) + relu(-x) <= 0"],
        Bound((0, OPEN, OPEN), (Absurd(), Absurd())),
    ),
    ("a sum of squares that is 0", ["sqrt(x^2 + y^2) <= 0"], Peel(Absurd())),
    ("a cube is no square", ["x^3 + y^2 < 0 or sqrt(x^3 + y^2) < 0"], Peel(Absurd())),
    ("a square that may be undefined", ["x < 0 or sqrt(log(x)^2 + y^2) < 0"], Peel(Absurd())),
    ("a level that is out of range", ["tanh(x) < 2", "x > 5"], Peel(Absurd())),
    ("a root above a negative level", ["sqrt(x + y) > -1", "x + y < 1"], Peel(Absurd())),
    ("a sum that is no sum of squares", ["x^2 - y^2 < 0 or sqrt(x^2 - y^2) < 0"], Peel(Absurd())),
]


test_a_forgery_is_caught = all_caught(FORGERIES)


def test_a_weight_that_underflows_is_not_lost_from_a_sparse_matrix():
    width, two = 520, fmpq(2)

    def corner(weight, rows, columns):
        return [[weight] + [0] * columns] + [[0] * (columns + 1)] * (rows - 1)

    first, second = corner(two**990, width, 1), corner(two**-1080, width, width)
    model = net(layer(first, RELU), layer(second, RELU), corner(two**100, 1, width)).graph
    assert model.at((num(1),)) == [num(1024)]
    with pytest.raises(Rejected, match="refute nothing"):
        left_open(never(parse("x in [1, 2]"), compare(at(model, X), ">", 1)), Bound((CLOSED,)))


@pytest.mark.parametrize(
    ("goal", "step"),
    [
        (["x in [-1, 2]", "relu(x) + x > 1", "relu(x) < 1/4"], weighed(1, 2)),
        (["x in [-1, 1]", "relu(x) > 2"], branch((0, WEIGHED, WEIGHED), [1, 0], [1, 1])),
        (change(unit(1), ">", 2 * DISTANCE), SPECTRAL),
        (change(unit(1), ">", 0, BOX, RISING), WHOLE),
        (change(unit(1, X), ">=", 0, BOX, RISING), WHOLE),
        (apart(unit(2), unit(1), 2), WHOLE),
    ],
)
def test_the_honest_twin_is_accepted(goal, step):
    assert all(state.absurd for state, _ in left_open(goal_of(goal), step))


@pytest.mark.parametrize(
    "condition",
    [
        "3 - 4*sigmoid(x + y) > 0",
        "tanh(x) - tanh(2*y) >= 0",
        "tanh(x) - 2*tanh(y) >= 0",
        "tanh(x) - tanh(y) >= 1/2",
        "tanh(x) < sigmoid(y)",
        "exp(x) + exp(y) < 3*exp(x - y)",
        "exp(x)/(exp(x) + 2*exp(y)) > 1/3",
        "exp(x)/(exp(x) - 2*exp(y)) > 1/3",
        "exp(x)/(exp(x) + y) > 1/3",
        "exp(x)/(exp(x) + exp(y))^2 > 1/3",
        "exp(x)/(exp(x) + exp(y)) < exp(2*y)/(exp(2*y) + exp(-x))",
        "exp(x)/(exp(x) + exp(y)) < exp(2*y)/(exp(2*y) - exp(-x))",
        "tanh(y)/(exp(x) + exp(y)) > exp(x)/9",
        "exp(x)/(tanh(x) + exp(y)) > 1/3",
        "tanh(x) + tanh(y) - tanh(x - y) > 0",
        "sqrt(x^2 + y^2) <= 3/2",
        "-2*log(x + 3) <= -2",
    ],
)
def test_peeling_changes_the_truth_at_no_point(condition):
    written = parse(condition)
    after = all_of(peeled(Exists((written,))).conditions())
    for x, y in np.random.default_rng(0).integers(-20, 20, (25, 2)).tolist():
        point = {"x": num(fmpq(2 * x + 1, 20)), "y": num(fmpq(2 * y + 1, 22))}
        assert (normal(after, point) is TRUE) == (normal(substitute(written, point)) is TRUE)
