"""A region as pixels, for edges that are curved or need not be exact."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from uaproof.kernel.claims.networks import exact
from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.terms import NIL, Term, call, compare, fresh, rewrite, subterms, var
from uaproof.kernel.geometry.polyhedra import Plane, integral, plane_of
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.tools.flats import Chart
from uaproof.search.tools.planes import distinct
from uaproof.search.tools.rounding import floor_log2, multiple_above

SIDES = {1: 4096, 2: 256, 3: 44}
"""Pixels along each input, by the number of inputs."""


@dataclass(frozen=True)
class Raster:
    """`classes` is 1, 0, or -1 outside the domain; each point lies at random in its pixel."""

    chart: Chart
    low: Floats
    high: Floats
    points: Floats
    classes: NDArray[Any]

    @staticmethod
    def of(chart: Chart) -> "Raster":
        """A window on the whole domain if that is bounded, else on the class that is."""
        size = len(chart.inputs)
        for wanted in (None, 1, 0):
            for reach in (4.0**k for k in range(-2, 7)):
                view = Raster._view(chart, np.full(size, -reach), np.full(size, reach), 2)
                shown = view.points[view.classes >= 0 if wanted is None else view.classes == wanted]
                if len(shown) and np.abs(shown).max() < reach * 0.9 and view._is_whole(wanted):
                    low, high = shown.min(axis=0), shown.max(axis=0)
                    rim = 4 * view.pixel + (high - low) * (0 if wanted is None else 0.75)
                    return Raster._view(chart, low - rim, high + rim, 1)
        return Raster._view(chart, np.full(size, -4.0), np.full(size, 4.0), 1)

    @staticmethod
    def _view(chart: Chart, low: Floats, high: Floats, coarser: int) -> "Raster":
        side = SIDES[len(low)] // coarser
        grid = np.moveaxis(np.indices((side,) * len(low)), 0, -1)
        points = low + (grid + np.random.default_rng(0).random(grid.shape)) * (high - low) / side
        return Raster(chart, low, high, points, _classes(chart, points, (high - low).max() / side))

    def _is_whole(self, wanted: int | None) -> bool:
        """Whether a wider view shows no more of this class, or of the domain."""
        wider = Raster._view(self.chart, self.low * 8, self.high * 8, 2)
        shown = wider.points[wider.classes >= 0 if wanted is None else wider.classes == wanted]
        return not len(shown) or bool(np.abs(shown).max() < self.high[0] * 1.2)

    @property
    def pixel(self) -> Floats:
        return (self.high - self.low) / len(self.points)

    def classes_at(self, points: Floats) -> NDArray[Any]:
        return _classes(self.chart, points, self.pixel.max())

    def shifted(self, values: NDArray[Any]) -> Iterator[NDArray[Any]]:
        """The value at each neighbouring pixel in turn."""
        padded, side = np.pad(values, 1, mode="edge"), values.shape[0]
        for move in product(range(3), repeat=values.ndim):
            yield padded[tuple(slice(k, k + side) for k in move)]

    @property
    def outline(self) -> NDArray[Any]:
        """Whether each pixel has a neighbour of the other class."""
        return np.asarray(
            np.any([b + self.classes == 1 for b in self.shifted(self.classes)], axis=0)
        )

    @property
    def edges(self) -> list[Plane]:
        """The straight sides of the region and of the domain."""
        tests = subterms(self.chart.domain, self.chart.target(0))
        planes = (plane_of(t.args[0], self.chart.inputs) for t in tests if t.op in ("cmp", "relu"))
        return distinct(filter(None, planes))

    def grid(self, normals: Sequence[Plane], parts: int) -> list[Plane]:
        """Parallel hyperplanes at round offsets that cut the window in about so many parts."""
        found = []
        for k, normal in enumerate(normals):
            middle = (self.low + self.high) @ normal / 2
            reach = float((self.high - self.low) @ np.abs(normal) / 2)
            gap = 2 * reach / parts
            offsets = middle - reach + gap * (np.arange(1, parts + k % 2) - k % 2 / 2)
            found += [plane_at(normal, offset, gap / 16) for offset in offsets]
        return found


def plane_at(normal: Sequence[int], offset: float, precision: float) -> Plane:
    """normal * x = offset, with the offset rounded up to a power of 2 near the precision."""
    rounded = multiple_above(exact(float(offset)), fmpq(2) ** floor_log2(precision))
    return integral([*map(fmpq, normal), -rounded])


def sides(points: Floats, planes: Sequence[Plane]) -> Floats:
    """The value of each hyperplane at each point."""
    matrix = np.array(planes, float).reshape(-1, points.shape[-1] + 1)
    return np.asarray(points @ matrix[:, :-1].T + matrix[:, -1])


def cells_of(
    points: Floats, planes: Sequence[Plane]
) -> tuple[list[int], NDArray[Any], NDArray[Any]]:
    """The cells that hold points, as bits; a point's place for each; and each point's cell."""
    batches = np.array_split(points, len(points) // 2048 + 1)
    bits = np.vstack(
        [np.packbits(sides(b, planes) > 0, axis=1, bitorder="little") for b in batches]
    )
    keys = bits.view(f"V{bits.shape[1]}").ravel()
    found, first, places = np.unique(keys, return_index=True, return_inverse=True)
    return [int.from_bytes(key.tobytes(), "little") for key in found], first, places


def _classes(chart: Chart, points: Floats, pixel: float) -> NDArray[Any]:
    """An equation in the domain is taken to hold within about a pixel of its solutions."""
    values = dict(zip(chart.inputs, np.moveaxis(points, -1, 0), strict=True))

    def thickened(test: Term) -> Term:
        if test.data != NIL or not test.ops - {"cmp"} <= RIGID:
            return test
        here, name = evaluate(test.args[0], values), fresh("slack", *map(var, values))
        moved = [evaluate(test.args[0], values | {n: values[n] + pixel}) for n in chart.inputs]
        values[name] = sum(np.abs(there - here) for there in moved)
        return compare(call("abs", test.args[0]), "<=", var(name))

    inside = evaluate(rewrite(chart.domain, "cmp", thickened), values)
    return np.where(inside, evaluate(chart.target(0), values).astype(int), -1)
