"""A layer that is too narrow for the rank of the target: in its outputs, or its derivatives."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, product

import numpy as np
from flint import fmpq

from uaproof.kernel.analysis.regularity import powers
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.networks.rules.rank import MOST_RANK, Mix, Rank
from uaproof.search.completion import OPEN
from uaproof.search.tools.charts import charts, cloud
from uaproof.search.tools.data import Targets, allowed
from uaproof.search.tools.rounding import simplest
from uaproof.search.tools.splines import spline

Stencil = dict[Point, fmpq]
"""Weights on points."""
Entry = dict[tuple[Point, int], fmpq]
"""Weights on outputs at points."""


def matrices(goal: Possible) -> Iterator[Rank]:
    family, task = goal.family, goal.task
    width = family.widths[-1]
    if width is None or width >= MOST_RANK or task.classifies or task.norm != "max":
        return
    targets = Targets(task)
    if task.outputs > width:
        rows = _stencils(goal, targets)
        entries = [
            [{(p, k): c for p, c in row.items()} for k in range(task.outputs)] for row in rows
        ]
        yield from _dominant(entries, targets, width + 1)
    pieces = spline(family.activation)
    if len(family.widths) == 1 and task.formulas and pieces is not None and not pieces.knots:
        degree = max(powers(pieces.pieces[0]))
        for entries in _derivatives(task, degree) if 2 <= degree <= 4 else ():
            yield from _dominant(entries, targets, width + 1)


def _total(entry: Entry, targets: Targets) -> float:
    values = targets.at([point for point, _ in entry])
    weighted = zip(entry.items(), values, strict=True)
    return sum(float(weight) * float(row[output]) for ((_, output), weight), row in weighted)


def _stencils(goal: Possible, targets: Targets) -> list[Stencil]:
    """Stencils that the output biases and the skip connection do not feel."""
    family, task = goal.family, goal.task
    if task.points is not None:
        points = list(task.points[:300])
    else:
        found = cloud(task.inputs, task.domain, 120)
        reach = 64 * (1 + allowed(task))
        points = [tuple(simplest(v, 1e-3) for v in p) for p in found.clip(-reach, reach)]
    points = [p for p in dict.fromkeys(points) if np.isfinite(targets.at([p])).all()]
    pairs = [*zip(points, reversed(points), strict=True), *product(points[:1], points[1:])]
    if family.skip:
        middles = [tuple((a + b) / 2 for a, b in zip(p, q, strict=True)) for p, q in pairs]
        triples = [(p, m, q) for (p, q), m in zip(pairs, middles, strict=True) if p != q]
        usable = [t for t in triples if task.formulas or t[1] in targets.known]
        return [{p: fmpq(1), m: fmpq(-2), q: fmpq(1)} for p, m, q in usable]
    if family.has_output_bias:
        return [{q: fmpq(1), p: fmpq(-1)} for p, q in pairs if p != q]
    return [{p: fmpq(1)} for p in points]


def _derivatives(task: Task, degree: int) -> Iterator[list[list[Entry]]]:
    """Central differences of this order along the axes, which are shared among rows and columns."""
    size = len(task.inputs)
    for chart in charts(task.inputs, task.domain)[:1] if size <= MOST_RANK else ():
        if chart.free != task.inputs:
            continue
        reach = 4 * (1 + allowed(task))
        sides = [
            (max(a, min(b, reach) - 2 * reach), min(b, max(a, -reach) + 2 * reach))
            for a, b in chart.box
        ]
        centre = tuple(simplest((a + b) / 2, (b - a) * 1e-9) for a, b in sides)
        rows, columns = (
            list(combinations_with_replacement(range(size), k))[:24]
            for k in (degree // 2, degree - degree // 2)
        )
        for shrink in (2 * degree, 16 * degree):
            steps = [simplest((b - a) / shrink, (b - a) * 1e-9) for a, b in sides]
            yield [
                [
                    {(p, k): c for p, c in _difference(centre, (*i, *j), steps).items()}
                    for j, k in product(columns, range(task.outputs))
                ]
                for i in rows
            ]


def _difference(centre: Point, axes: Sequence[int], steps: Sequence[fmpq]) -> Stencil:
    found: Stencil = {}
    for signs in product((1, -1), repeat=len(axes)):
        point = list(centre)
        for axis, sign in zip(axes, signs, strict=True):
            point[axis] += sign * steps[axis]
        found[tuple(point)] = found.get(tuple(point), fmpq()) + (-1) ** signs.count(-1)
    return found


def _dominant(entries: list[list[Entry]], targets: Targets, size: int) -> Iterator[Rank]:
    """Pick a square part by complete pivoting, and mix its rows so that it is nearly diagonal."""
    values = np.nan_to_num(np.array([[_total(entry, targets) for entry in row] for row in entries]))
    rest, rows, columns = values.copy(), [], []
    for _ in range(size):
        if not rest.size or np.abs(rest).max() <= 1e-9 * np.abs(values).max():
            return
        i, j = np.unravel_index(np.abs(rest).argmax(), rest.shape)
        rest = rest - np.outer(rest[:, j], rest[i]) / rest[i, j]
        rows.append(int(i))
        columns.append(int(j))
    part = values[np.ix_(rows, columns)]
    inverse = np.linalg.inv(part)
    inverse /= np.abs(inverse).max(axis=1, keepdims=True)
    for error in (1e-2, 1e-11):
        mixing = [[simplest(v, error) for v in row] for row in inverse]
        matrix = [[_mixed(row, [entries[i][j] for i in rows]) for j in columns] for row in mixing]
        sizes = np.abs(np.array(mixing, dtype=float) @ part)
        spreads = [sum(float(abs(c)) for mix in row for c, _, _ in mix) for row in matrix]
        if (
            2 * sizes.diagonal() - sizes.sum(axis=1) > allowed(targets.task) * np.array(spreads)
        ).all():
            yield Rank(tuple(map(tuple, matrix)), OPEN)
            return


def _mixed(weights: Sequence[fmpq], entries: Sequence[Entry]) -> Mix:
    found: Entry = {}
    for weight, entry in zip(weights, entries, strict=True):
        for key, c in entry.items():
            found[key] = found.get(key, fmpq()) + weight * c
    return tuple((c, point, output) for (point, output), c in found.items() if c)
