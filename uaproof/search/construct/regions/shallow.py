"""One hidden layer that draws a partition: a linear program over the cells of candidate units."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, product

import numpy as np
from flint import fmpq, fmpq_mat

from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.terms import ONE, Term, combination, subterms, var
from uaproof.kernel.geometry.polyhedra import Plane, Polyhedron, dot, integral, primitive, reverse
from uaproof.numeric.floats import Floats
from uaproof.search.budget import Budget
from uaproof.search.construct.circuits import Shape, unit
from uaproof.search.construct.regions.partitions import Partition
from uaproof.search.construct.regions.programs import Sparse, exact_solution
from uaproof.search.tools.planes import axes, distinct, formula, generators, joins

_MOST_PLANES = {1: 400, 2: 130, 3: 36}
_MOST_INPUTS = 6
_MOST_KINKS = 48
"""With more units than this, exact pivots take minutes."""
_MOST_TO_CHOOSE_FROM, _NODES = 24, 6_000
"""Hyperplanes among which a given number of units is sought, and the effort on each such set."""
_MOST_MARKS, _MOST_CHORDS, _MOST_SUMMED = 48, 56, 4
_EFFORT = 50_000
"""The most cells in all the programs for one partition."""
Cells = list[tuple[int, Polyhedron, bool]]


@dataclass
class Drawing:
    """The search for one partition. `most` is the largest number of hyperplanes that it tried."""

    partition: Partition
    inputs: Sequence[str]
    family: Family
    shape: Shape
    tie: int
    budget: Budget
    most: int = 0
    latest: tuple[Sequence[Plane], Cells] | None = None

    def search(self, stages: int, *, ties: bool) -> Term | None:
        """A sum of units with the partition's sign, off the edges."""
        limit = _MOST_PLANES.get(self.partition.dimension, 16)
        tried: list[set[Plane]] = []
        fallback, effort = None, 0
        for extra in self._candidates(limit):
            if len(tried) == stages:
                break
            if any(set(extra) <= before for before in tried):
                continue
            tried.append(set(extra))
            self.most = max(self.most, len(self.partition.planes) + len(extra))
            if found := self.fit(extra):
                if self._has_room(found):
                    return found
                stages = min(stages, len(tried) + 2)
            if (effort := effort + len(self._cells(extra))) > _EFFORT / (
                1 if self.shape.jump else 8
            ):
                break
            if ties and not self.shape.jump:
                tied = fallback or self.fit(extra, ties=True)
                fallback = tied if tied and self._has_room(tied) else None
                if fallback and len(tried) >= 4:
                    break
        return fallback

    def narrow(self) -> Term | None:
        """A sum of no more units than the family has, on a few hyperplanes through the corners."""
        limit = min(_MOST_PLANES.get(self.partition.dimension, 16), _MOST_TO_CHOOSE_FROM)
        pools = list(dict.fromkeys(map(tuple, islice(self._candidates(limit), 9))))
        for ties, extra in product((False, True), pools):
            if found := self.fit(extra, ties=ties, most=self.family.widths[0]):
                return found
        return None

    def cancelling(self) -> Term | None:
        """A sum of kinks that cross the outline at the same few places, where they can cancel."""
        if self.shape.jump:
            return None
        extra = self._chords() if self.partition.dimension == 2 else self._signed_sums()
        found = extra and (self.fit(extra) or self.fit(extra, ties=True))
        return found if found and self._has_room(found) else None

    def _chords(self) -> list[Plane]:
        """The lines that meet the outline only at vertices and at the middles of edges."""
        marks = {*self._crossings([], is_near=True), *self._midpoints(list(self.partition.corners))}
        lines = self._new(joins(sorted(marks), 2, _MOST_MARKS**2)) * (len(marks) <= _MOST_MARKS)
        chords = []
        for line in lines:
            self.budget.tick()
            chords += [line] * marks.issuperset(self._crossings([line], is_near=True))
        return sorted(chords, key=lambda line: max(map(abs, line)))[:_MOST_CHORDS]

    def _signed_sums(self) -> list[Plane]:
        """Sums and differences of a few sides, each scaled to reach 1 at the farthest corner.

        On any side, each such sum is the same as two others.
        """
        sides = [self.partition.planes[i] for i in self.partition.outline]
        corners = [ray for ray in self.partition.corners if ray[-1]]
        if not 0 < len(sides) <= _MOST_SUMMED:
            return []
        sizes = [max((abs(fmpq(dot(p, c), c[-1])) for c in corners), default=0) for p in sides]
        scaled = fmpq_mat(
            [[fmpq(v) / (s or 1) for v in p] for p, s in zip(sides, sizes, strict=True)]
        )
        signs = fmpq_mat(list(product((-1, 0, 1), repeat=len(sides))))
        return self._new(map(integral, (signs * scaled).tolist()))

    def _has_room(self, score: Term) -> bool:
        width = self.family.widths[0]
        return width is None or sum(t.op == "smooth" for t in subterms(score)) <= width

    def _new(self, planes: Iterable[Plane]) -> list[Plane]:
        own = set(self.partition.planes)
        return [p for p in distinct(planes) if p not in own and (self.family.bias or not p[-1])]

    def _candidates(self, limit: int) -> Iterator[list[Plane]]:
        """Hyperplanes to add to the partition's own: more, or others, each time."""
        partition, size = self.partition, self.partition.dimension
        yield []
        if size > _MOST_INPUTS:
            return
        room = limit - len(partition.planes)
        corners = [ray for ray in partition.corners if ray[-1]]
        slopes = list(dict.fromkeys(primitive(partition.planes[i][:-1]) for i in partition.outline))
        links = self._new(joins([*partition.corners, *partition.space.lines], size, 4 * limit))
        across = self._new(_between(partition.planes))
        options = [_through(corners, axes(size)), _through(corners, slopes), links]
        if not self.shape.jump:
            marks = [*partition.corners, *self._midpoints(list(partition.corners))]
            options += [across, [*across, *links], list(joins(marks, size, 4 * limit))]
        if not self.family.bias:
            options.append([(*p[:-1], 0) for p in (*partition.planes, *across, *axes(size + 1))])
        options = sorted(map(self._new, options), key=len)
        everything = self._new(p for planes in options for p in planes)
        yield from (planes for planes in (*options, everything) if len(planes) <= room)
        diagonals = [primitive(p[:-1]) for p in across if any(p[:-1])]
        common = [
            normal
            for normal, _ in Counter(
                [*diagonals, *(primitive(p[:-1]) for p in links)]
            ).most_common()
        ]
        others = [normal for normal in common if normal not in slopes][: size + 1]
        frames = [axes(size), *map(list, combinations(others, size)), slopes]
        starts = [(frame, list[Plane]()) for frame in frames] + [(axes(size), everything)]
        for is_near, (frame, extra) in product((False, True), starts):
            while len(extra) <= room:
                more = self._new([*extra, *_through(self._crossings(extra, is_near), frame)])
                if not len(extra) < len(more) <= room:
                    break
                yield (extra := more)

    def _midpoints(self, corners: Sequence[Plane]) -> Iterator[Plane]:
        """Halfway between corners on one edge. Two kinks that meet there can leave it straight."""
        for plane in map(self.partition.planes.__getitem__, self.partition.outline):
            for a, b in combinations([ray for ray in corners if not dot(plane, ray)], 2):
                yield primitive(
                    [u * (b[-1] or 1) + v * (a[-1] or 1) for u, v in zip(a, b, strict=True)]
                )

    def _crossings(self, extra: Sequence[Plane], is_near: bool) -> list[Plane]:
        """The vertices on the outline, if `is_near`; else those on its hyperplanes, in its box."""
        seen = {(ray, wanted) for _, cell, wanted in self._cells(extra) for ray, _ in cell.rays}
        on = {ray for ray, wanted in seen if wanted and ray[-1] and (ray, False) in seen}
        if is_near or not on:
            return sorted(on)
        box = [
            (min(c), max(c)) for c in zip(*([fmpq(v, r[-1]) for v in r] for r in on), strict=True)
        ]
        planes = [self.partition.planes[i] for i in self.partition.outline]
        return sorted(
            ray
            for ray in {ray for ray, _ in seen if ray[-1]}
            if not all(dot(plane, ray) for plane in planes)
            and all(
                low <= fmpq(v, ray[-1]) <= high for v, (low, high) in zip(ray, box, strict=True)
            )
        )

    def _cells(self, extra: Sequence[Plane]) -> Cells:
        if self.latest is None or self.latest[0] != extra:
            self.latest = extra, list(self.partition.refined(extra))
        return self.latest[1]

    def fit(
        self, extra: Sequence[Plane], *, ties: bool = False, most: int | None = None
    ) -> Term | None:
        """Weights for units on these hyperplanes, or on the best choice of `most` of them.

        With `ties`, an output of 0 may give a class.
        """
        planes, cells = [*self.partition.planes, *extra], self._cells(extra)
        sloped = [False] * bool(self.shape.jump) + [True] * (
            self.family.skip or not self.shape.jump
        )
        for is_sloped in sloped:
            problem = _Problem(self, planes, cells, is_sloped=is_sloped, ties=ties)
            if found := problem.solve(most):
                return found
        return None


class _Problem:
    """An output that is affine on a cell must be right inside it, and wrong at no corner."""

    def __init__(
        self,
        drawing: Drawing,
        planes: Sequence[Plane],
        cells: Cells,
        *,
        is_sloped: bool,
        ties: bool,
    ) -> None:
        self.drawing, family, shape = drawing, drawing.family, drawing.shape
        one_way = shape.is_even or (family.skip if not shape.jump else family.bias)
        both = [*planes, *([] if one_way and not family.nonnegative else map(reverse, planes))]
        self.units = [
            p
            for p in both
            if (family.bias or not p[-1]) and not (family.nonnegative and min(p[:-1]) < 0)
        ]
        size = len(drawing.inputs)
        self.direct = [*range(size if is_sloped and family.skip else 0), *[size] * family.bias]
        self.rows: dict[tuple[Plane, Plane, int, bool], None] = {}
        for _, cell, wanted in cells:
            way, inside = 1 if wanted else -1, _inside(cell)
            self.rows[inside, inside, way, not (ties and wanted == bool(drawing.tie))] = None
            for ray in generators(cell) if is_sloped else ():
                self.rows[ray, inside if shape.jump else ray, way, False] = None

    def solve(self, most: int | None) -> Term | None:
        drawing, shape = self.drawing, self.drawing.shape
        if not self.rows:  # A thin domain, such as the whole numbers, has no cell.
            return None
        points, insides, ways, strict = zip(*self.rows, strict=True)
        at = _scaled(points)
        planes = _scaled(self.units).reshape(-1, at.shape[1])
        if shape.jump:
            values = (_scaled(insides) @ planes.T > 0) * at[:, -1:]
        else:
            sums = at @ planes.T
            values = sums * np.where(sums > 0, float(shape.slopes[1]), float(shape.slopes[0]))
        matrix = np.hstack([values, at[:, self.direct]]) * np.array(ways)[:, None]
        if shape.jump:
            matrix /= np.where(at[:, -1:] > 0, at[:, -1:], 1)
        costs = np.append(np.ones(len(self.units)), np.zeros(len(self.direct)))
        is_bias = np.append(
            np.zeros(len(self.units), bool), np.array(self.direct) == at.shape[1] - 1
        )
        signed = is_bias | (not drawing.family.nonnegative)
        if not len(costs):
            return None
        program = Sparse(matrix, np.array(strict, float), costs, signed, drawing.budget)
        own = len(self.units) <= len(drawing.partition.planes)
        if most is None:
            support = program.support(1 if own or matrix.size > 100_000 else 3)
        else:
            support = program.small_support(most, _NODES)
        if support is None or (not shape.jump and len(support) > _MOST_KINKS):
            return None
        return self._exactly(support, signed.tolist())

    def _exactly(self, support: Sequence[int], signed: Sequence[bool]) -> Term | None:
        drawing, shape, count = self.drawing, self.drawing.shape, len(self.units)
        units = [self.units[j] for j in support if j < count]
        direct = [self.direct[j - count] for j in support if j >= count]
        rows: dict[tuple[Plane, bool], None] = {}
        for point, inside, way, strict in self.rows:
            if shape.jump:
                values = [fmpq(point[-1] * (dot(p, inside) > 0)) for p in units]
            else:
                values = [shape(fmpq(dot(p, point))) for p in units]
            row = [way * v for v in (*values, *(fmpq(point[i]) for i in direct))]
            rows[integral(row), strict] = None
        for axis, j in zip(axes(len(support)), support, strict=True):
            rows |= {} if signed[j] else {(axis, False): None}
        if (weights := exact_solution(list(rows), len(support), drawing.budget)) is None:
            return None
        sources = [*map(var, drawing.inputs), ONE]
        features = [
            *(unit(formula(p, drawing.inputs)) for p in units),
            *(sources[i] for i in direct),
        ]
        return combination(zip(features, weights, strict=True))


def _inside(cell: Polyhedron) -> Plane:
    """A point inside, as (t*x, t), far quicker to find than a round one."""
    sizes = [ray[-1] or max(map(abs, ray)) for ray, _ in cell.rays]
    largest = 16 * max(sizes)
    shares = [largest // size for size in sizes]
    return tuple([dot(shares, column) for column in zip(*(r for r, _ in cell.rays), strict=True)])


def _scaled(vectors: Sequence[Plane]) -> Floats:
    """In floats, each with a largest entry of 1."""
    return np.array([[v / size for v in p] for p in vectors for size in [max(map(abs, p))]], float)


def _through(points: Iterable[Plane], normals: Sequence[Plane]) -> list[Plane]:
    return [
        primitive([*(v * point[-1] for v in n), -dot(n, point)])
        for point in points
        for n in normals
    ]


def _between(planes: Sequence[Plane]) -> Iterator[Plane]:
    """Sums and differences: the kinks of the smaller, or the larger, of two sides."""
    for a, b in combinations(planes, 2):
        for way in (1, -1):
            yield primitive([u + way * v for u, v in zip(a, b, strict=True)])
