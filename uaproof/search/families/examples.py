"""Small networks of a family, as candidates for a counterexample."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from random import Random

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.matrices import Matrix
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Contains, HoldsForAll, Not
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.networks.unrolling import Unrolled, unroll
from uaproof.search.budget import Answer, Budget
from uaproof.search.plan import proof_of
from uaproof.search.tools.layers import layer, with_weights
from uaproof.tactics.claims.families import Member
from uaproof.tactics.reals.absurd import Absurd

_WIDEST = 4
_MOST_SHRUNK = 24
"""Weights up to which a counterexample is reading matter, and so is made simpler."""
_SIZES = (1, 1, 2, 3, 0)
"""Of the weights. Each network draws from a longer start of these, and then it starts again."""


def refuted_by(goal: HoldsForAll | Contains, net: Net, budget: Budget) -> Answer | None:
    with suppress(Rejected):
        if proof := proof_of(Member(net, Absurd()).obligation(Not(goal)), budget):
            return Answer(False, Member(net, proof))
    return None


def examples(family: Family, inputs: tuple[str, ...], outputs: int, count: int) -> Iterator[Net]:
    """Networks of the family with small whole weights, the narrowest and simplest first."""
    random = Random(0)
    for k in range(count):
        most = 1 + _WIDEST * k // count
        widths = tuple(min(width or most, most) for width in family.widths)
        with suppress(Rejected):
            net = unroll(replace(family, widths=widths), inputs, outputs)
            sizes = _SIZES[: 1 + k % len(_SIZES)]
            signs = (1,) if k == 0 else (1, -1)
            values = {
                name: fmpq(random.choice(sizes) * random.choice(signs)) for name in net.unknowns
            }
            fixed = [w.args[0].data for w in net.conditions if w.args[0].free]
            yield with_weights(net, values | {name: abs(values[name]) for name in fixed})


def simplest(net: Net, still_fails: Callable[[Net], bool]) -> Net:
    """A small network with each weight and bias at 0, or else at 1 or -1, where it still fails.

    Each unit keeps a weight, since a constant network shows less.
    """
    rows = [
        [[*row, bias] for row, bias in zip(old.weights.rows, old.bias, strict=True)]
        for old in net.layers
    ]

    def rebuilt() -> Net:
        layers = (
            replace(old, weights=Matrix([row[:-1] for row in new]), bias=tuple(r[-1] for r in new))
            for old, new in zip(net.layers, rows, strict=True)
        )
        return replace(net, layers=tuple(layers))

    free = rows if net.size <= _MOST_SHRUNK else []
    for row in (row for units in free for row in units):
        for k, weight in enumerate(row):
            is_only_weight = k < len(row) - 1 and bool(weight) and sum(map(bool, row[:-1])) == 1
            choices = (fmpq(), fmpq(1 if weight > 0 else -1), weight)
            for simpler in choices[1:] if is_only_weight else choices:
                row[k] = simpler
                if simpler == weight or still_fails(rebuilt()):
                    break
    return rebuilt()


def hard_examples(goal: Contains) -> Iterator[Net]:
    """Networks of the other family that use all their units, with and without biases."""
    other = goal.other
    if len(other.widths) == 1 and other.widths[0] != 1:
        pair = [[sign, *[0] * len(goal.inputs)] for sign in (1, -1)]  # unbounded both ways
        yield Net(goal.inputs, (layer(pair, other.activation), layer([[1, -1, 0]] * goal.outputs)))
    if len(other.widths) == 2 and len(goal.inputs) > 1:  # The second layer's boundary is bent.
        axes = [[int(i == j) for i in range(len(goal.inputs) + 1)] for j in (0, 1)]
        hidden = (layer(rows, other.activation) for rows in (axes, [[1, 1, -1]]))
        yield Net(goal.inputs, (*hidden, layer([[1, 0]] * goal.outputs)))
    ours = max((width or 0 for width in goal.family.widths), default=0)
    for most, ratio in product(dict.fromkeys((1, 2, ours + 1)), (0, 1, -1)):
        widths = tuple(min(width or most, most) for width in other.widths)
        with suppress(Rejected):
            net = unroll(replace(other, widths=widths), goal.inputs, goal.outputs)
            yield with_weights(net, _distinct_units(net, ratio))


def _distinct_units(net: Unrolled, ratio: int) -> dict[str, fmpq]:
    """Weights with which each unit leans on one value before it, and no two are alike.

    `ratio` gives the signs of those main weights, and 0 also leaves out the biases.
    """
    values = {w.data: fmpq(1) for row in net.skip for w in row}
    for rows in net.layers:
        for j, (*weights, bias) in enumerate(rows):
            for i, weight in enumerate(weights):
                is_main = len(rows) == 1 or i == j % len(weights)
                mixed = (j // len(weights)) * (i + 1) ** j
                values[weight.data] = fmpq((ratio**i or 1) if is_main else mixed)
            if bias.free:
                values[bias.data] = fmpq(abs(ratio) * (j + 1))
    return values
