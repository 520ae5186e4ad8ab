"""Candidate networks for finitely many points, the cheapest and simplest first."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

import numpy as np
from flint import fmpq

from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.geometry.polyhedra import reverse
from uaproof.kernel.networks.activations import breaks, is_flat
from uaproof.search.budget import Budget
from uaproof.search.construct.widths import parallel_units
from uaproof.search.construct.widths.large_weights import by_variable_projection
from uaproof.search.construct.widths.readout import activated, simplified
from uaproof.search.construct.widths.separating_polytope import by_polytope
from uaproof.search.construct.widths.training import fitted
from uaproof.search.tools.boundaries import boundary_of
from uaproof.search.tools.data import Data
from uaproof.search.tools.layers import Rows, after, identity_rows, layer, rows_of, sums

_FEW_LEVELS = 40


def constructed(family: Family, data: Data, budget: Budget) -> Iterator[Net]:
    """Networks that need no fitting."""
    shallow = replace(family, widths=family.widths[:1], skip=family.skip and not family.widths[1:])
    if planes := _own_planes(family, data):
        yield from _on_planes(family, planes, data, budget)
    for net in _shallow(shallow, data, budget):
        yield from _continued(family, net, data, budget) if family.widths[1:] else [net]


def _on_planes(family: Family, planes: Rows, data: Data, budget: Budget) -> Iterator[Net]:
    """A first layer of these units. Where edges count, so does the side that each one faces."""
    edges = data.task.is_pointwise
    [at] = [b.at for b in breaks(family.activation) or ()]
    turned = [[*(-v for v in row[:-1]), 2 * at - row[-1]] for row in planes]
    if not edges:
        data = data.take(i for i, row in enumerate(sums(planes, data.points)) if at not in row)
    if not family.widths[1:]:
        rows = planes + turned * (edges or family.nonnegative or not is_flat(family.activation))
        yield from filter(None, [parallel_units.pruned(family, rows, data, budget, on_jumps=True)])
    elif len(planes) <= (family.widths[0] or len(planes)):
        passed = layer(identity_rows(len(planes)))
        for faces in islice(product(*zip(planes, turned, strict=True)), 16 if edges else 1):
            first = Net(data.task.inputs, (layer(faces, family.activation), passed))
            yield from _continued(family, first, data, budget)


def _own_planes(family: Family, data: Data) -> Rows:
    """Units that jump or bend on the hyperplanes across which the target changes."""
    found = breaks(family.activation) or ()
    boundary = boundary_of(data.task) if data.rows is None and len(found) == 1 else None
    planes = [
        min(plane, reverse(plane)) if sum(plane[:-1]) < 0 else plane
        for plane in (boundary.crossings if boundary else ())
    ]
    return [[*map(fmpq, plane[:-1]), plane[-1] + found[0].at] for plane in planes]


def _shallow(family: Family, data: Data, budget: Budget) -> Iterator[Net]:
    way = parallel_units.direction(data, nonnegative=family.nonnegative) if family.bias else None
    if way is not None and (data.rows is not None or max(map(abs, way)) <= 4):
        yield from islice(parallel_units.stacked(family, way, data, budget), 2)
    task = data.task
    if data.rows is None and task.classifies and task.outputs == 1 and len(task.inputs) > 1:
        boundary = boundary_of(task)
        yield from () if boundary and boundary.crossings else by_polytope(family, data, budget)
    width = family.widths[0]
    if data.rows is not None and task.classifies and task.outputs > 2 and family.bias and width:
        yield from _encoders(family, data, budget)
    if data.rows is not None and (width is None or width >= len(data)) and len(data) <= 300:
        for count in (len(data), 4 * len(data) + 8):
            rows = parallel_units.random_units(family, data, count)
            yield from filter(None, [parallel_units.pruned(family, rows, data, budget)])


def _encoders(family: Family, data: Data, budget: Budget) -> Iterator[Net]:
    """Where an affine map can send each class to any code: codes on a circle, or else on a line.

    The codes are small, so that the activation is nearly affine on them.
    """
    kinds = np.unique(data.y, axis=0, return_inverse=True)[1].ravel()
    turns = 2 * np.pi * kinds / (kinds.max() + 1)
    codes = (
        turns[:, None] / np.pi - 1
        if family.widths[0] == 1
        else np.column_stack([np.cos(turns), np.sin(turns)])
    )
    reads = np.column_stack([data.x, np.ones(len(data))])
    rows = np.linalg.lstsq(reads, codes)[0].T
    if np.abs(reads @ rows.T - codes).max() > 1 / (kinds.max() + 1) ** 2:
        return
    for size, centre in ((1, 0), (1 / 4, 1 / 2)):
        hidden = rows * size + np.eye(reads.shape[1])[-1] * centre
        yield from filter(None, [simplified(family, [hidden], data, budget)])


def _continued(family: Family, first: Net, data: Data, budget: Budget) -> Iterator[Net]:
    """Let the family's other layers read the outputs of a network with one hidden layer."""
    values = activated(family.activation, sums(rows_of(first.layers[0]), data.points), True)
    if values is not None:
        rest = replace(family, widths=family.widths[1:], skip=False)
        seen = data.seen_as([tuple(row) for row in sums(rows_of(first.layers[1]), values)])
        for second in islice(constructed(rest, seen, budget), 1):
            yield after(first, second)
        if len(first.layers[1].bias) > data.task.outputs and is_flat(family.activation):
            for second in islice(fitted(rest, seen, range(1), budget), 1):
                yield after(first, second)


def trained(family: Family, data: Data, seeds: range, budget: Budget) -> Iterator[Net]:
    """Fitted networks: along one direction if the target has few levels there, then freely."""
    way = (
        parallel_units.direction(data, nonnegative=family.nonnegative)
        if data.x.shape[1] > 1
        else None
    )
    if way is not None and len(set(places := parallel_units.along(way, data))) <= min(
        _FEW_LEVELS, len(data) // 2
    ):
        projection = Net(data.task.inputs, (layer([[*way, 0]]),))
        for net in _fitted(family, data.seen_as(places), seeds, budget):
            yield after(projection, net)
    yield from _fitted(family, data, seeds, budget)


def _fitted(family: Family, data: Data, seeds: range, budget: Budget) -> Iterator[Net]:
    yield from fitted(family, data, seeds, budget)
    is_line = data.x.shape[1] == data.y.shape[1] == 1 and data.task.classifies
    is_free = family.has_output_bias and not family.nonnegative and not breaks(family.activation)
    is_tight = (
        len(family.widths) == 1 and 2 < (family.widths[0] or 0) + 1 < len(data) <= _FEW_LEVELS
    )
    if is_line and is_free and is_tight and not seeds.start:
        yield from by_variable_projection(family, data, budget)
