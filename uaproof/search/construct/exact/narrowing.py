"""Dropping the units that the rest of their layer makes needless on the domain."""

from dataclasses import replace
from itertools import islice

from flint import fmpq, fmpq_mat

from uaproof.errors import Rejected
from uaproof.kernel.claims.networks import Matrix, Net
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.terms import ONE
from uaproof.kernel.geometry.pieces import affine_cells
from uaproof.search.tools.elimination import echelon
from uaproof.search.tools.flats import Chart
from uaproof.search.tools.layers import layer, rows_of

_CELLS = 1500
"""Cells that are looked at. A unit that matters only beyond them makes a network that fails."""


def narrowed(net: Net, family: Family, chart: Chart) -> Net:
    """The same function with fewer units, if the network is too wide for the family."""
    for k, width in enumerate(family.widths[: len(net.layers) - 1]):
        if width is not None and len(net.layers[k].bias) > width:
            try:
                net = _narrowed(net, k, chart, has_bias=family.bias)
            except Rejected:
                break
            if len(net.layers[k].bias) > width:
                break
    return net


def _narrowed(net: Net, k: int, chart: Chart, *, has_bias: bool) -> Net:
    """Keep a basis of layer k's units, and let the next layer read the others from those."""
    own, following = net.layers[k : k + 2]
    units = Net(net.inputs, net.layers[: k + 1]).terms()
    roots = [*[ONE] * has_bias, *map(chart.knowledge.normal, units)]
    cells = islice(affine_cells(chart.inputs, chart.polyhedral, roots), _CELLS)
    rows = {row: None for _, maps in cells for row in zip(*maps, strict=True)}
    reduced = echelon(list(rows))
    basis, kept = list(reduced.values()), [j - has_bias for j in list(reduced)[has_bias:]]
    if not kept:
        return net
    merged = following.weights.flint * fmpq_mat([row[has_bias:] for row in basis]).transpose()
    shifts = [row[0] if has_bias else fmpq() for row in merged.tolist()]
    weights = Matrix([row[has_bias:] for row in merged.tolist()])
    bias = tuple(b + shift for b, shift in zip(following.bias, shifts, strict=True))
    own_rows = rows_of(own)
    narrow = layer([own_rows[j] for j in kept], own.activation)
    pair = narrow, replace(following, weights=weights, bias=bias)
    return Net(net.inputs, (*net.layers[:k], *pair, *net.layers[k + 2 :]))
