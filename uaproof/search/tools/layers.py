"""Layers as lists of exact rows, and the networks that they make."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from flint import fmpq, fmpq_mat

from uaproof.kernel.claims.networks import Layer, Matrix, Net
from uaproof.kernel.core.terms import Term, X
from uaproof.kernel.networks.unrolling import Unrolled
from uaproof.search.tools.elimination import Row

Rows = list[list[fmpq]]
"""A layer, or any affine map: for each unit its weights, then its bias."""


def layer(rows: Sequence[Row], activation: Term = X, skip: Sequence[Row] | None = None) -> Layer:
    weights, bias = Matrix([row[:-1] for row in rows]), tuple(fmpq(row[-1]) for row in rows)
    return Layer(weights, bias, activation, Matrix(skip) if skip else None)


def rows_of(source: Layer) -> Rows:
    return [[*row, bias] for row, bias in zip(source.weights.rows, source.bias, strict=True)]


def identity_rows(size: int) -> Rows:
    return [[fmpq(i == j) for j in range(size + 1)] for i in range(size)]


def sums(rows: Rows, points: Sequence[Sequence[fmpq]]) -> Rows:
    """Each unit's pre-activation at each point."""
    found: Rows = (fmpq_mat([[*p, 1] for p in points]) * fmpq_mat(rows).transpose()).tolist()
    return found


def composed(outer: Rows, inner: Rows) -> Rows:
    """The affine map that applies `inner`, and then `outer`."""
    constant = [*[0] * (len(inner[0]) - 1), 1]
    found: Rows = (fmpq_mat(outer) * fmpq_mat([*inner, constant])).tolist()
    return found


def after(first: Net, second: Net) -> Net:
    """The network that feeds the outputs of the first, which has no skip, to the second."""
    entry, *rest = second.layers
    merged = layer(composed(rows_of(entry), rows_of(first.layers[-1])), entry.activation)
    layers = [*first.layers[:-1], merged, *rest]
    if (skip := layers[-1].skip) is not None:
        carried = skip.flint * first.layers[-1].weights.flint  # the first is then a linear map
        layers[-1] = replace(layers[-1], skip=Matrix(carried.tolist()))
    return Net(first.inputs, tuple(layers))


def with_weights(net: Unrolled, values: Mapping[str, fmpq]) -> Net:
    """The network with these weights, and 0 for any that is not given."""

    def numbers(rows: Sequence[Sequence[Term]]) -> Rows:
        return [[values.get(w.data, fmpq()) if w.free else w.data for w in r] for r in rows]

    activation, fixed = net.family.activation, net.family.hidden
    *hidden, last = map(numbers, net.layers)
    if fixed is not None:
        hidden.insert(0, identity_rows(len(fixed)))
    output = layer(last, skip=numbers(net.skip) if any(net.skip) else None)
    return Net(net.inputs, (*(layer(rows, activation) for rows in hidden), output), fixed)
