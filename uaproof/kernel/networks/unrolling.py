"""A family's network with its weights as variables."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import require
from uaproof.kernel.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    apply,
    combination,
    compare,
    if_,
    substitute,
    total,
    var,
)

WEIGHTS = 100_000
"""The most weights that a family may have to be unrolled."""

Row = tuple[Term, ...]


@dataclass(frozen=True)
class Unrolled:
    """Each layer, the output layer too, has a row for each unit: its weights, then its bias.

    Unit j of layer l has the weights `w@l_j_i` and the bias `b@l_j`, and output j has the skip
    weights `s@j_i`, all counted from 1. What the family lacks is ZERO. With `hidden` the only
    layer is the output layer. The values of these `unknowns` that meet the `conditions` give
    exactly the family's networks: a narrower one has spare units, which are constant and defined
    and have outgoing weights of 0.
    """

    family: Family
    inputs: tuple[str, ...]
    layers: tuple[tuple[Row, ...], ...]
    skip: tuple[Row, ...]

    @property
    def unknowns(self) -> list[str]:
        return [w.data for rows in (*self.layers, self.skip) for r in rows for w in r if w.free]

    @property
    def conditions(self) -> list[Term]:
        rows = [*(row[:-1] for layer in self.layers for row in layer), *self.skip]
        return [compare(w, ">=", 0) for row in rows for w in row if self.family.nonnegative]

    def at(self, args: Sequence[Term]) -> tuple[Term, ...]:
        """Each output, at arguments in which no unknown is free."""
        activation, values = self.family.activation, list(args)
        if self.family.hidden is not None:
            named = dict(zip(self.inputs, args, strict=True))
            values = [apply(activation, substitute(h, named)) for h in self.family.hidden]
        for layer in self.layers[:-1]:
            values = [apply(activation, dot(row, [*values, ONE])) for row in layer]
        rows = zip(self.layers[-1], self.skip, strict=True)
        return tuple(dot(row + skip, [*values, ONE, *args[: len(skip)]]) for row, skip in rows)


def unroll(family: Family, inputs: tuple[str, ...], outputs: int) -> Unrolled:
    """The general network of a family whose widths are numbers. Raises Rejected."""
    widths = [width or 0 for width in family.widths] if family.hidden is None else []
    require(all(width > 0 for width in widths), "a layer has no fixed width")
    spare = (normal(defined(family.activation), {"x": z}) for z in (ZERO, ONE)[: 1 + family.bias])
    require(not widths or TRUE in spare, "a spare unit may be undefined")
    sizes = [len(inputs if family.hidden is None else family.hidden), *widths, outputs]
    require(sum(a * b for a, b in pairwise(sizes)) <= WEIGHTS, "too many weights to unroll")
    layers = []
    for number, (before, units) in enumerate(pairwise(sizes), 1):
        biased = family.has_output_bias if number == len(sizes) - 1 else family.bias
        rows = [
            (*_names(f"w@{number}_{j}", before), var(f"b@{number}_{j}") if biased else ZERO)
            for j in range(1, units + 1)
        ]
        layers.append(tuple(rows))
    seen = len(inputs) if family.skip and (widths or family.hidden is not None) else 0
    skip = tuple(_names(f"s@{j}", seen) for j in range(1, outputs + 1))
    return Unrolled(family, inputs, tuple(layers), skip)


def _names(stem: str, count: int) -> Row:
    return tuple(var(f"{stem}_{i}") for i in range(1, count + 1))


def dot(weights: Sequence[Term], values: Sequence[Term]) -> Term:
    return total(_times(w, value) for w, value in zip(weights, values, strict=True))


def _times(weight: Term, value: Term) -> Term:
    """The product, with the weight inside any cases: times a step it stays linear."""
    if value.op == "num":
        return combination([(weight, value.data)])
    if weight.op != "num" and value.op == "if":
        return if_(value.args[0], _times(weight, value.args[1]), _times(weight, value.args[2]))
    if weight.op != "num" and value.op == "sum":
        return combination(zip([_times(weight, a) for a in value.args], value.data, strict=True))
    return weight * value


def listed_features(family: Family, inputs: Sequence[str]) -> list[Term]:
    """What the output units see, apart from free hidden units."""
    features = [apply(family.activation, unit) for unit in family.hidden or ()]
    if family.skip or (family.hidden is None and not family.widths):
        features += map(var, inputs)
    if family.has_output_bias:
        features.append(ONE)
    return features
