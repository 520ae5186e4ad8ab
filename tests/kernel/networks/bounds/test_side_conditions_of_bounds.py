"""The checks on hints and shapes that the floating-point bounds rest on."""

import numpy as np
import pytest
from kernel.forging import NOUGHT, exact, layer, left_open, net

from uaproof.errors import Rejected
from uaproof.kernel.claims.graphs import Graph, Softmax
from uaproof.kernel.claims.matrices import Matrix
from uaproof.kernel.claims.networks import Layer
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import never
from uaproof.kernel.core.terms import NEG, POS, X, call, combination, compare, has_sign, var
from uaproof.kernel.networks.bounds.arrays import _LEAST_SPARSE, Weights
from uaproof.kernel.networks.bounds.circuits import _rounded
from uaproof.kernel.networks.bounds.domains import Boxes
from uaproof.kernel.networks.bounds.gradients import Pair
from uaproof.kernel.networks.bounds.hints import CLOSED, WEIGHED
from uaproof.kernel.networks.bounds.lines import Lines
from uaproof.kernel.networks.bounds.norm_balls import Ball
from uaproof.kernel.networks.bounds.peeling import _inside, _is_squares, _may_peel
from uaproof.kernel.networks.bounds.slopes import gaps
from uaproof.kernel.networks.bounds.trees import increasing, leaves, prepared, unpacked
from uaproof.kernel.networks.rules.bounds import Lipschitz, Sweep
from uaproof.reading.formulas.meaning import parse
from uaproof.search.completion import OPEN
from uaproof.search.trained.protocol import packed

UNIT = Boxes(np.zeros((1, 1)), np.ones((1, 1)))
HINGE = net(layer([[1, 0]], call("relu", X)), [[1, 0]]).graph
AT_X, AT_Y = (HINGE.terms([var(name)])[0] for name in "xy")
DISTANCE = parse("abs(x - y)")


def slopes_of(*layers):
    graph = net(*layers).graph
    return Pair(graph, graph, [exact(1)])


@pytest.mark.parametrize(
    "check",
    [
        lambda: increasing([1, 1]),
        lambda: increasing([-1]),
        lambda: unpacked(packed([np.array([np.inf])]), 1),
        lambda: list(leaves(UNIT, [WEIGHED - 1])),
        lambda: list(leaves(UNIT, [1, CLOSED, CLOSED])),
        lambda: prepared(State.of([parse("x > 0 and relu(x - 1) > x")]), False, 0),
        lambda: _rounded(normal(parse(f"{NOUGHT} + 10^-36"))),
        lambda: _rounded(normal(parse("2^-600"))),
        lambda: left_open(never(compare(AT_X - AT_Y, ">", 2 * DISTANCE)), Lipschitz(-1, (), OPEN)),
        lambda: left_open(never(parse("x <= y <= z <= x and relu(x) > 0")), Sweep()),
        lambda: prepared(State(), False, 0),
        lambda: UNIT.halved(np.zeros((1, 1)), np.full((1, 1), np.inf), np.array([0])),
        lambda: slopes_of(layer([[1, 0]], call("exp", X)), [[1, 0]]).spectral(),
        lambda: slopes_of(
            Layer(Matrix(np.array([[2.0**-600]])), exact(0), call("relu", X)), [[1, 0]]
        ),
        lambda: Pair(*[Graph(("x",), (Softmax((0,), 1),))] * 2, [exact(1)]),
    ],
)
def test_it_is_rejected(check):
    with pytest.raises(Rejected):
        check()


@pytest.mark.parametrize(
    "text",
    [
        "x^2 + y^2 != 1",
        "x^2 + y^2 <= 0",
        "x^2 + y^2 + 2*x <= -2",
        "relu(x)^2 + y^2 <= 1",
        "relu(x)^2 + x^2 <= 1",
    ],
)
def test_a_condition_is_no_ball(text):
    assert Ball.of(normal(parse(text)), State(), "xy") is None


@pytest.mark.parametrize("text", ["x^2 - y^2", "x^2 + y", "x^2 + (1/y)^2"])
def test_a_term_is_no_sum_of_squares(text):
    assert not _is_squares(parse(text))


@pytest.mark.parametrize("text", ["exp(y)/(exp(x) - exp(z))", "exp(y)/(exp(x) + z)"])
def test_only_a_positive_denominator_is_cleared(text):
    assert _inside(normal(parse(text))) is None


@pytest.mark.parametrize("allowed", [DISTANCE + AT_X**2, DISTANCE + 1 / var("z") ** 2])
def test_what_a_change_is_allowed_has_no_network_and_no_pole(allowed):
    test = compare(AT_X - AT_Y, ">", allowed)
    assert not gaps(State().assume(test))


def test_the_points_off_a_sphere_are_no_ball():
    assert Ball.of(has_sign(normal(parse("1 - x^2")), NEG | POS), State(), "x") is None


def test_twice_a_term_is_no_square():
    assert not _is_squares(combination([(X, 2)]) + X**2)


def test_a_comparison_under_a_binder_is_not_peeled():
    assert not _may_peel(parse("limit(if(exp(t) > 1, 1, 0), t, x) > 0"))


def test_a_network_is_no_constant_of_a_line():
    assert Lines(constants="x").of(AT_X) == {AT_X: 1}


@pytest.mark.parametrize(
    "test",
    [
        compare(AT_X - AT_Y, ">=", 2 * DISTANCE),
        compare(call("sqrt", (AT_X - AT_Y) ** 2), ">=", var("z") ** 2),
    ],
)
def test_only_one_output_with_no_allowance_can_be_shown_to_fall(test):
    (gap,) = gaps(State().assume(test, compare((AT_X - AT_Y) ** 2, ">=", 0)))
    assert not gap.is_strict


def test_the_lead_of_one_network_on_another_counts_the_width_of_the_box():
    def with_weight(weight):
        skipping = Layer(Matrix([exact(weight)]), exact(-1), call("relu", X), Matrix([exact(1)]))
        return net(layer([[1, 0]], call("relu", X)), skipping, [[1, 0]]).graph

    pair = Pair(with_weight(2), with_weight(1), [exact(1)])
    _, drift, _ = pair.gradients(pair.on_boxes(-np.ones((1, 1)), np.ones((1, 1))))
    assert drift[1] >= 1


def test_a_long_diagonal_stays_a_vector():
    diagonal = np.zeros(_LEAST_SPARSE + 1)
    assert Weights(diagonal).array is diagonal
