"""A plane region up to an area: fit the output weights of many units to pixels, then drop most."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uaproof.errors import GaveUp
from uaproof.kernel.core.terms import ONE, Term, combination
from uaproof.kernel.geometry.polyhedra import Plane, primitive, reverse
from uaproof.numeric.floats import Floats
from uaproof.search.budget import Budget
from uaproof.search.construct.circuits import Shape, unit
from uaproof.search.construct.regions import deep, polygonal
from uaproof.search.construct.regions.rasters import Raster, cells_of, plane_at, sides
from uaproof.search.tools.planes import axes, distinct, formula
from uaproof.search.tools.rounding import whole_directions

_FINENESS = (3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
MOST_UNITS = 280
_SAFETY = 0.88
"""The share of the allowed area that the pixels may show as wrong."""


class RasterFit:
    def __init__(self, raster: Raster, shape: Shape, allowed: float, budget: Budget) -> None:
        self.raster, self.shape, self.budget = raster, shape, budget
        self.pixel = float(raster.pixel.prod())
        self.allowed = allowed * _SAFETY / self.pixel
        middle, near = (raster.low + raster.high) / 2, raster.points.reshape(-1, 2)
        far = [middle + (near[:: 211 + k] - middle) * 3**k for k in (1, 2, 4)]
        points = np.concatenate([near, *(p[~self._shows(p)] for p in far)])
        classes = raster.classes_at(points)
        self.points, self.classes = points[classes >= 0], classes[classes >= 0]
        self.sizes = np.where(self._shows(self.points), 1.0, 2 * self.allowed)
        """What a wrong point costs, in pixels: one outside the window is too much."""
        is_key = np.append(raster.outline.ravel(), np.ones(len(points) - len(near), bool))
        self.is_key = (is_key | (np.arange(len(points)) % 41 == 0))[classes >= 0]
        """Units with kinks are fitted to these points: on the outline, far out, and a few more."""
        self.least = np.inf

    def _shows(self, points: Floats) -> NDArray[Any]:
        return np.asarray(((self.raster.low <= points) & (points <= self.raster.high)).all(axis=1))

    def scores(self, *, is_deep: bool) -> Iterator[Term]:
        """Sums of units that seem to be wrong on a small enough area, the smallest first."""
        for planes in self._candidates():
            self.budget.tick()
            if found := self._fit(planes):
                yield found
            elif is_deep and self._mixed(planes) <= self.allowed:
                with suppress(GaveUp):
                    partition = polygonal.labelled(
                        self.raster, planes, self.points, self.classes, strict=False
                    )
                    yield deep.union(partition, self.raster.chart.inputs, self.shape)

    def _candidates(self) -> Iterator[list[Plane]]:
        raster, edges = self.raster, self.raster.edges
        outline = raster.points[raster.outline]
        reach = np.array([raster.pixel @ np.abs(edge[:-1]) for edge in edges])
        curved = outline[(np.abs(sides(outline, edges)) > 2 * reach).all(axis=1)]
        slanted = [(1, 0), (0, 1), (1, 1), (1, -1)]
        for count in _FINENESS:
            chords, spokes = self._chords(curved, count)
            chords = chords if self.shape.jump else spokes
            options = [chords] * bool(chords) + [
                [*chords, *raster.grid(axes(2), count)],
                [*chords, *raster.grid(slanted, count // 2)],
            ]
            for extra in options:
                if 0 < len(extra) * (1 if self.shape.jump else 6) <= MOST_UNITS:
                    yield distinct([*edges, *extra])

    def _chords(self, outline: Floats, count: int) -> tuple[list[Plane], list[Plane]]:
        """Lines that best fit stretches of about equal length, and lines across those."""
        if len(outline) < 8 * count:
            return [], []
        centres = outline[:1]
        while len(centres) < count:
            distances = np.linalg.norm(outline[:, None] - centres, axis=2).min(axis=1)
            centres = np.vstack([centres, outline[distances.argmax()]])
        for _ in range(12):
            nearest = np.linalg.norm(outline[:, None] - centres, axis=2).argmin(axis=1)
            groups = [outline[nearest == k] for k in np.unique(nearest)]
            centres = np.array([group.mean(axis=0) for group in groups])
        found: tuple[list[Plane], list[Plane]] = [], []
        for group, centre in zip(groups, centres, strict=True):
            directions = np.linalg.eigh((group - centre).T @ (group - centre))[1].T
            for lines, direction in zip(found, directions, strict=True):
                normal = primitive([round(v * 2 * count) for v in direction])
                precision = float(self.raster.pixel @ np.abs(normal) / 4)
                lines.append(plane_at(normal, centre @ normal - precision / 3, precision))
        return found

    def _cells(self, planes: Sequence[Plane]) -> tuple[Floats, NDArray[Any], NDArray[Any]]:
        """A point in each cell, and how much of the cell has class 1, and class 0."""
        _, first, places = cells_of(self.points, planes)
        ones, zeros = (np.bincount(places, self.sizes * (self.classes == c)) for c in (1, 0))
        return self.points[first], ones, zeros

    def _mixed(self, planes: Sequence[Plane]) -> float:
        return float(np.minimum(*self._cells(planes)[1:]).sum())

    def _features(self, points: Floats, units: Sequence[Plane]) -> Floats:
        sums, (left, right) = sides(points, units), map(float, self.shape.slopes)
        values = sums > 0 if self.shape.jump else sums * np.where(sums > 0, right, left)
        remoteness = np.abs((points - self.raster.low) / (self.raster.high - self.raster.low)).max(
            axis=1
        )
        features: Floats = np.column_stack([values, np.ones(len(points))])
        return features if self.shape.jump else features / np.maximum(remoteness, 1)[:, None]

    def _fit(self, planes: Sequence[Plane]) -> Term | None:
        if self.shape.jump:
            units, (points, ones, zeros) = list(planes), self._cells(planes)
            if np.minimum(ones, zeros).sum() > self.allowed:
                self.least = min(self.least, np.minimum(ones, zeros).sum() * self.pixel)
                return None
            fitted = np.ones(len(points), bool)
        else:
            units = [*planes, *([] if self.shape.is_even else map(reverse, planes))]
            points, ones, zeros = (
                self.points,
                self.sizes * self.classes,
                self.sizes * (1 - self.classes),
            )
            fitted = self.is_key
        features = self._features(points, units)
        chosen = features[fitted]
        lead = (ones - zeros)[fitted] if self.shape.jump else np.sign(ones - zeros)[fitted]

        def wrong(columns: NDArray[Any], weights: Floats) -> float:
            outputs = features[:, columns] @ weights
            return float(ones[outputs <= 0].sum() + zeros[outputs >= 0].sum())

        used, best, share = np.arange(len(units) + 1), None, 4
        trial = used
        for _ in range(1 + 1200 // len(used)):
            self.budget.tick()
            weights, needs = _logistic(chosen[:, trial], lead)
            if (error := wrong(trial, weights)) <= self.allowed:
                used, best, order = trial, weights, np.argsort(needs[:-1], kind="stable")
            elif best is None or len(used) - len(trial) <= 1:
                self.least = min(self.least, error * self.pixel)
                break
            else:
                share *= 3
            if len(used) == 1:
                break
            trial = np.delete(used, order[: len(used) // share + 1])
        if best is None:
            return None
        scaled = whole_directions(best, 2.0 ** np.arange(40))
        whole = next((w for w in scaled if wrong(used, w) <= self.allowed * 1.02), None)
        terms = [*(unit(formula(units[j], self.raster.chart.inputs)) for j in used[:-1]), ONE]
        return None if whole is None else combination(zip(terms, map(int, whole), strict=True))


def _logistic(features: Floats, lead: Floats) -> tuple[Floats, Floats]:
    """Weights that give rows the signs of their leads, by Newton's method; and each one's need."""
    scales = np.sqrt((features**2).mean(axis=0)) + 1e-9
    rows, sizes = features / scales * np.sign(lead)[:, None], np.abs(lead) / np.abs(lead).sum()
    weights, ridge = np.zeros(len(scales)), 1e-9

    def loss(w: Floats) -> float:
        return float(sizes @ np.logaddexp(0, -rows @ w) + ridge * w @ w / 2)

    for _ in range(22):
        doubts = np.exp(-np.logaddexp(0, rows @ weights))
        live = doubts > 1e-9
        curvature = rows[live].T * (sizes * doubts * (1 - doubts))[live] @ rows[live]
        inverse = np.linalg.inv(curvature + ridge * np.eye(len(scales)))
        step, before = inverse @ (rows.T @ (sizes * doubts) - ridge * weights), loss(weights)
        weights += step * next(
            (s for s in 0.5 ** np.arange(20) if loss(weights + s * step) < before), 0
        )
        if before - loss(weights) < before * 1e-3:
            break
    return weights / scales, weights**2 / np.abs(np.diag(inverse))
