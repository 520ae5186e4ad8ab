"""Given networks that are too large to write out, built so that their extremes are known."""

from fractions import Fraction as F

from ..cases import cell, holds, n, topic
from ..oracles import dot

INPUTS = 40
"""With eight units, that is more weights than a normal form writes out."""


def one_layer(rows, biases, weights):
    hidden = {"weights": rows, "bias": [*map(cell, biases)], "activation": "relu"}
    return {"f": {"layers": [hidden, {"weights": [weights]}]}}


def positive_rows(rng, count):
    return [[rng.randint(1, 3) for _ in range(INPUTS)] for _ in range(count)]


@topic(1)
def paired_units(rng):
    """Each relu(u) - relu(u + b) runs from 0, where all inputs are -1, to -b, where all are 1."""
    rows, lags = positive_rows(rng, 4), [rng.randint(1, 3) for _ in range(4)]
    network = one_layer(rows + rows, [0] * 4 + lags, [1] * 4 + [-1] * 4)
    relation, extreme, way = rng.choice([("<=", 0, 1), (">=", -sum(lags), -1)])
    gap = F(1, 10 ** rng.randint(1, 3))
    for side in 1, -1:
        formula = f"f(x) {relation} {n(extreme + way * side * gap)}"
        yield holds(formula, side > 0, define=network, domain=f"x in [-1, 1]^{INPUTS}")


@topic(1)
def steepest_slopes(rng):
    """With no negative weight, the gradient is largest where each unit is on."""
    rows, weights = positive_rows(rng, 8), [rng.randint(1, 3) for _ in range(8)]
    network = one_layer(rows, [rng.randint(-3, 3) for _ in rows], weights)
    gradient = [dot(weights, column) for column in zip(*rows, strict=True)]
    order, steepest = rng.choice([("1", max(gradient)), ("inf", sum(gradient))])
    gap = F(1, 10 ** rng.randint(1, 3))
    for side in 1, -1:
        formula = f"f(x) - f(y) <= {n(steepest * (1 + side * gap))}*norm(x - y, {order})"
        yield holds(formula, side > 0, define=network, domain=f"x, y in [-1, 1]^{INPUTS}")
