"""Polyhedral partitions that stand in for a curved region, where the domain leaves room."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

import numpy as np

from uaproof.errors import GaveUp
from uaproof.kernel.geometry.polyhedra import Plane, primitive
from uaproof.numeric.floats import Floats
from uaproof.search.construct.regions.partitions import Partition
from uaproof.search.construct.regions.rasters import Raster, cells_of, plane_at, sides
from uaproof.search.tools.planes import arrangement, axes, distinct, enclosing

_GRIDS = {1: (8, 32, 128), 2: (6, 12, 20, 32), 3: (5, 8)}


def approximations(raster: Raster) -> Iterator[Partition]:
    """Partitions, the simplest first, none of whose cells seems to meet both classes."""
    size, (points, classes) = len(raster.low), _grown(raster)
    with suppress(GaveUp):
        yield labelled(raster, raster.edges, points, classes, strict=True)
    space = enclosing(raster.chart.domain, raster.chart.inputs)
    for hull, wanted in hulls(raster):
        if space is not None:
            masks = (mask for mask, _ in arrangement(space, hull))
            yield Partition(space, hull, {mask: wanted == (not mask) for mask in masks})
    slanted = [p[:-1] for p in distinct((*n, 0) for n in normals(size, 8))]
    for parts, directions in product(_GRIDS[size], [axes(size), slanted][: 1 + (size == 2)]):
        with suppress(GaveUp):
            planes = distinct([*raster.edges, *raster.grid(directions, parts)])
            yield labelled(raster, planes, points, classes, strict=True)


def _grown(raster: Raster) -> tuple[Floats, Floats]:
    """The pixels of the domain, and those beside it that no straight edge parts from it."""
    classes, edges = raster.classes.copy(), raster.edges
    signature = (sides(raster.points, edges) > 0) @ np.random.default_rng(0).random(len(edges))
    for beside, its in zip(raster.shifted(raster.classes), raster.shifted(signature), strict=True):
        classes = np.where((classes < 0) & (np.abs(its - signature) < 1e-9), beside, classes)
    return raster.points[classes >= 0], classes[classes >= 0]


def normals(size: int, count: int) -> list[Plane]:
    """Whole vectors that point all round: so many in the plane, and at least so many in space."""
    if size == 2:
        angles, scale = 2 * np.pi * np.arange(count) / count, {3: 2.2, 6: 2.2}.get(count, count / 4)
        rounded = np.round(
            np.column_stack([np.cos(angles), np.sin(angles)]) * scale * (1 + count % 2)
        )
        return [primitive([int(v) for v in row]) for row in rounded]
    if size == 3 and count == 4:
        return [(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]
    vectors = [v for v in product((1, 0, -1), repeat=size) if any(v)]
    return [v for v in vectors if sum(map(abs, v)) <= (1 if count <= 6 else 2 if count < 16 else 3)]


def hulls(raster: Raster, most: int = 32) -> Iterator[tuple[list[Plane], bool]]:
    """Convex polyhedra around one class that hold nothing of the other. Walls face outwards."""
    size, seen, (points, classes) = len(raster.low), [], _grown(raster)
    counts = [n for n in ((3, 4, 6, 8, 12, 16, 24, 32) if size == 2 else (4, 6, 8)) if n <= most]
    for count, wanted, coarse in product(counts, (True, False), (32, 8, 2, 0.5)):
        own, others = raster.points[raster.classes == wanted], points[classes != wanted]
        hull = []
        for normal in normals(size, count) if len(own) and len(others) else ():
            step, reach = float(raster.pixel @ np.abs(normal)), (own @ normal).max()
            wall = plane_at(normal, reach + step * (coarse < 8) / 2, step * coarse)
            if (beyond := sides(others, [wall])[:, 0] > 0).any():
                hull.append(wall)
                others = others[~beyond]
        if hull and not len(others) and hull not in seen:
            seen.append(hull)
            yield hull, wanted


def labelled(
    raster: Raster, planes: Sequence[Plane], points: Floats, classes: Floats, *, strict: bool
) -> Partition:
    """Each cell gets the class of most of its points. If `strict`, a mixed one raises GaveUp."""
    chart = raster.chart
    space = enclosing(chart.domain, chart.inputs)
    if space is None or not planes:
        raise GaveUp("There are no cells.")
    masks, _, places = cells_of(points, planes)
    shares = np.bincount(places, classes) / np.bincount(places)
    if strict and ((shares > 0) & (shares < 1)).any():
        raise GaveUp("A cell meets both classes.")
    seen = {mask: bool(share > 0.5) for mask, share in zip(masks, shares, strict=True)}
    cells = arrangement(space, planes)
    inner = raster.classes_at(np.array([[float(v) for v in cell.inside()] for _, cell in cells]))
    found = {
        mask: seen.get(mask, bool(wanted))
        for (mask, _), wanted in zip(cells, inner, strict=True)
        if mask in seen or wanted >= 0
    }
    return Partition(space, list(planes), found)
