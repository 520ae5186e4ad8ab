"""A polyhedral region as hyperplanes, and a class for each of their cells."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.geometry.pieces import affine_cells
from uaproof.kernel.geometry.polyhedra import Plane, Polyhedron, dot, reverse
from uaproof.search.construct.exact.graphs import is_listable
from uaproof.search.tools.flats import Chart
from uaproof.search.tools.planes import MOST_CELLS, arrangement, distinct, enclosing

_MOST_PLANES = 24
"""With five inputs or more."""


@dataclass(frozen=True)
class Partition:
    """A convex `space` holds the domain. Cells outside the domain have no class."""

    space: Polyhedron
    planes: list[Plane]
    classes: dict[int, bool]

    @staticmethod
    def of(chart: Chart, output: int) -> "Partition | None":
        """None unless the region and the domain have few, polyhedral cells, with interior."""
        with suppress(Rejected, GaveUp):
            return (
                Partition._of(chart, output) if is_listable(chart, chart.target(output)) else None
            )
        return None

    @staticmethod
    def _of(chart: Chart, output: int) -> "Partition | None":
        domain = chart.polyhedral
        parts = list(islice(affine_cells(chart.inputs, domain, [chart.target(output)]), MOST_CELLS))
        space = enclosing(domain, chart.inputs)
        if not parts or space is None:
            return None
        planes = distinct(wall for cell, _ in parts for wall in cell.walls)
        if len(chart.inputs) > 4 and len(planes) > _MOST_PLANES:
            return None
        bits = {plane: 1 << i for i, plane in enumerate(planes)}
        by_walls: dict[int, dict[int, bool]] = defaultdict(dict)
        for cell, (wanted,) in parts:
            above = sum(bits.get(wall, 0) for wall in cell.walls)
            by_walls[above + sum(bits.get(reverse(w), 0) for w in cell.walls)][above] = wanted
        status = {
            mask: next((g[mask & used] for used, g in by_walls.items() if mask & used in g), None)
            for mask, _ in arrangement(space, planes)
        }
        walls = distinct(space.walls)
        kept = [
            i
            for i, plane in enumerate(planes)
            if plane in walls or any(status.get(m ^ 1 << i, s) != s for m, s in status.items())
        ]
        classes = {
            sum((mask >> i & 1) << k for k, i in enumerate(kept)): wanted
            for mask, wanted in status.items()
            if wanted is not None
        }
        return Partition(space, [planes[i] for i in kept], classes)

    @property
    def dimension(self) -> int:
        return len(self.space.walls[0]) - 1

    def refined(self, extra: Sequence[Plane]) -> Iterator[tuple[int, Polyhedron, bool]]:
        """The domain's cells among `planes` and then more hyperplanes, each with its class."""
        own = (1 << len(self.planes)) - 1
        for mask, cell in arrangement(self.space, [*self.planes, *extra]):
            if mask & own in self.classes:
                yield mask, cell, self.classes[mask & own]

    @cached_property
    def cells(self) -> list[tuple[int, Polyhedron, bool]]:
        return list(self.refined(()))

    @cached_property
    def outline(self) -> list[int]:
        """The places of the hyperplanes that have different classes on their two sides."""
        return [
            i
            for i in range(len(self.planes))
            if any(self.classes.get(m ^ 1 << i, c) != c for m, c in self.classes.items())
        ]

    @cached_property
    def corners(self) -> dict[Plane, list[tuple[int, Polyhedron, bool]]]:
        """The points, and directions, at which the region or the domain turns; and their cells."""
        around = defaultdict(list)
        for entry in self.cells:
            for ray, _ in entry[1].rays:
                around[ray].append(entry)
        found = {}
        for ray, entries in around.items():
            through = [i for i, plane in enumerate(self.planes) if not dot(plane, ray)]
            active = [i for i in through if any(self._changes(e[0], i) for e in entries)]
            if len(active) >= self.dimension - len(entries[0][1].lines) - (not ray[-1]):
                found[ray] = entries
        return found

    def _changes(self, mask: int, place: int) -> bool:
        """Whether this hyperplane is a side of the cell, beyond which the class is another."""
        return (
            place in self._sides[mask] and self.classes.get(mask ^ 1 << place) != self.classes[mask]
        )

    @cached_property
    def _sides(self) -> dict[int, set[int]]:
        every = {mask for mask, _ in arrangement(self.space, self.planes)}
        walls = distinct(self.space.walls)
        return {
            mask: {i for i, p in enumerate(self.planes) if mask ^ 1 << i in every or p in walls}
            for mask in self.classes
        }

    def cover(self, wanted: bool) -> list[list[Plane]]:
        """Few convex sets, each by its walls, that cover one class and miss the other."""
        others = [mask for mask, c in self.classes.items() if c != wanted]
        left, found = [mask for mask, c in self.classes.items() if c == wanted], []
        while left:
            mask, used, wrongly_inside = left[0], 0, others
            while wrongly_inside:
                scores = {
                    1 << i: (
                        sum((m ^ mask) >> i & 1 for m in wrongly_inside)
                        / (1 + sum((m ^ mask) >> i & 1 for m in left))
                    )
                    for i in range(len(self.planes))
                }
                used |= max(scores, key=scores.__getitem__)
                wrongly_inside = [m for m in wrongly_inside if not (m ^ mask) & used]
            for i in range(len(self.planes)):
                if used >> i & 1 and all((m ^ mask) & used & ~(1 << i) for m in others):
                    used ^= 1 << i
            left = [m for m in left if (m ^ mask) & used]
            sides = enumerate(self.planes)
            found.append([p if mask >> i & 1 else reverse(p) for i, p in sides if used >> i & 1])
        return found
