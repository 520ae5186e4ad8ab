"""Points of an infinite domain that show its shape, for fitting and for probes."""

from functools import lru_cache, partial
from random import Random
from typing import Any

import numpy as np
from flint import fmpq

from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import TRUE, Term, subterms
from uaproof.numeric.floats import Floats
from uaproof.search.tools.bisection import bisected
from uaproof.search.tools.boundaries import boundary_of
from uaproof.search.tools.data import Data, value_at, values_at
from uaproof.search.tools.rounding import ceil_log2, dyadic_rows
from uaproof.search.tools.samples import cell_points, grid_points

_HALVINGS = 16
"""A point near an edge is rounded to fewer bits than these."""
_NUDGE = 1e-9
"""A point whose class changes under so small a relative move is taken to be on an edge."""


@lru_cache(maxsize=4)
def sample(task: Task) -> Data:
    """Some hundreds of points, the roundest first. For a region they are off its edges."""
    points = _random_points(task)
    if (boundary := boundary_of(task)) is not None:
        near = [p for below, on, above in boundary.straddles(3, 1) for p in (below, above, on)]
        corners = [p for c in boundary.cells for p in cell_points(c, False, task.is_pointwise)]
        points += [*(cell.inside() for cell in boundary.cells), *near, *corners[:300]]
    elif len(points) < 10:
        points += grid_points(task.inputs, task.domain, generic=False)
        points += _on_circles(task)
        points = [p for p in points if normal(surely(task.domain), task.named(p)) is TRUE]
        return Data(task, list(dict.fromkeys(points)))
    data = Data(task, list(dict.fromkeys(points)))
    return data.take(np.flatnonzero(_is_plain(task, data.x)).tolist())


def _is_plain(task: Task, x: Floats) -> Any:
    """Which points are in the domain, and for a region also clear of its edges."""
    plain = _is_inside(task, x).copy()
    if not task.is_pointwise and task.classifies:
        tests = [task.domain, *task.formulas]
        here = values_at(tests, task.inputs, x)
        shifts = np.random.default_rng(0).normal(size=(4, x.shape[1])) * _NUDGE
        for shift in (*shifts, *-shifts):
            beside = values_at(tests, task.inputs, x + shift * (1 + np.abs(x)))
            plain &= (beside == here).all(axis=1)
    return plain


def _is_inside(task: Task, x: Floats) -> Any:
    return value_at(task.domain, task.inputs, x)


def _random_points(task: Task) -> list[Point]:
    """Points across the part of space where things happen, near the edges, and far out."""
    size, random = len(task.inputs), np.random.default_rng(0)
    grid = Data(task, grid_points(task.inputs, task.domain, generic=False)).x.reshape(-1, size)
    at_all_scales = [random.uniform(-1, 1, (600, size)) * 2.0**k for k in range(-4, 13)]
    rough = np.vstack([grid, *at_all_scales])
    inside = rough[_is_inside(task, rough)]
    if len(inside) < 10:
        return []
    parts = [inside]
    for formula in task.formulas if task.classifies else ():
        parts += [
            inside[value_at(formula, task.inputs, inside) == wanted] for wanted in (True, False)
        ]
    boxes = [(p.min(axis=0), p.max(axis=0)) for p in parts if len(p) > 1]
    low, high = min(boxes, key=lambda box: float((box[1] - box[0]).max()))
    if (high - low).max() > 2000:
        low, high = np.maximum(low, -4), np.maximum(np.minimum(high, 4), low + 8)
    reach = max(float((high - low).max()), 2.0**-30)
    bits = 4 - ceil_log2(reach)
    middle, spans = (low + high) / 2, np.maximum(high - low, reach / 64)
    scales = ((0.5, 300), (2, 2500), (8, 600), (32, 100))
    x = np.vstack([middle + random.uniform(-k, k, (n, size)) * spans for k, n in scales])
    random.shuffle(x)
    fine = bits + (4 if size == 1 else 1)
    x = np.rint(x * 2.0**fine) / 2.0**fine
    within = _is_inside(task, x)
    kinds = value_at(task.formulas[0], task.inputs, x) if task.classifies else within
    shares = [part for kind in (True, False) if len(part := x[within & (kinds == kind)])]
    found = [row for part in shares for row in dyadic_rows(part[: 300 // len(shares)], fine)]
    for part in shares if not within.all() else ():
        good, bad = (random.choice(side, 200 // len(shares)) for side in (part, x[~within]))
        edge = bisected(good, bad, partial(_is_inside, task), _HALVINGS)
        found += dyadic_rows(edge + (good - edge) / 2**5, bits + 1)
        found += dyadic_rows(edge + (good - edge) / 2**9, bits + 10)
    found += dyadic_rows(random.choice(inside, 40), bits)
    found += dyadic_rows(x[:200], bits - 1 - size) if size < 4 else []
    return [tuple(row) for row in found]


def boundary_points(data: Data, wanted: bool, count: int) -> Floats:
    """Points of one class, as near as they get to points of the other."""
    task, random, ours = data.task, np.random.default_rng(0), data.y[:, 0] == wanted
    good, bad = random.choice(data.x[ours], count), random.choice(data.x[~ours], count)

    def is_ours(x: Floats) -> Any:
        return _is_inside(task, x) & (value_at(task.formulas[0], task.inputs, x) == wanted)

    return bisected(good, bad, is_ours, _HALVINGS)


def _on_circles(task: Task) -> list[Point]:
    """Rational points of the domain's quadrics: where lines from a first one meet them again."""
    found: list[Point] = []
    random, size = Random(0), len(task.inputs)
    axes = [
        tuple(fmpq(k * (i == j), 4) for i in range(size)) for j in range(size) for k in range(41)
    ]
    for test in (t for t in subterms(normal(task.domain)) if t.op == "cmp"):

        def value(point: Point, side: Term = test.args[0]) -> fmpq | None:
            there = normal(side, task.named(point))
            return fmpq(there.data) if there.op == "num" else None

        start = next((p for p in axes if value(p) == 0), None)
        for _ in range(80 if start else 0):
            way = [random.randint(-9, 9) for _ in range(size)]
            pairs = list(zip(start or (), way, strict=True))
            ahead, behind = (value(tuple(p + t * w for p, w in pairs)) for t in (1, -1))
            if ahead is not None and behind is not None and ahead + behind:
                found.append(tuple(p + (behind - ahead) / (ahead + behind) * w for p, w in pairs))
    return found
