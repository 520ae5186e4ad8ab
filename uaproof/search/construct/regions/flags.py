"""Why one layer of step units cannot draw a polyhedral region.

A flag is a vertex, a line through it, a plane through that, and so on, among the flats of the
region's hyperplanes and the one at infinity. Its probe is t0*b0 + t1*b1*ε + t2*b2*ε^2 + ..., in
homogeneous coordinates, where b_k leads from one flat to the next and each t_k is 1 or -1. A
unit's sign there is t_k times a constant, for the first flat that the unit does not contain. So
any network gives the sum of t_k * (an unknown for that pair of flats), and we solve for those.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from random import Random

from flint import fmpq

from uaproof.kernel.analysis.germs import EPSILON
from uaproof.kernel.core.terms import POS, ZERO, Term, combination
from uaproof.kernel.geometry.polyhedra import Plane, dot, integral, primitive
from uaproof.search.budget import Budget
from uaproof.search.construct.regions.partitions import Partition
from uaproof.search.tools.elimination import independent
from uaproof.search.tools.planes import axes
from uaproof.search.tools.rounding import whole
from uaproof.search.tools.simplex import Constraint, Farkas, feasible
from uaproof.search.tools.stencils import Weighted

_FLAGS = 40_000
_SLICES = 12

Level = tuple[tuple[int, int], int, Plane]
"""A pair of flats, each as the bits of the hyperplanes that contain it; t; and b."""


@dataclass(frozen=True)
class _Flag:
    levels: tuple[Level, ...]
    """From the vertex up."""
    wanted: bool

    @property
    def is_finite(self) -> bool:
        return bool(self.levels[0][2][-1])

    def series(self) -> dict[tuple[int, int], fmpq]:
        """The coefficient of each power of ε in each coordinate of the probe."""
        lead, scale = next((k, t * b[-1]) for k, (_, t, b) in enumerate(self.levels) if b[-1])
        return {
            (k - lead, i): fmpq(t * v, scale)
            for k, (_, t, b) in enumerate(self.levels)
            for i, v in enumerate(b[:-1])
            if v
        }


def obstructions(partition: Partition, budget: Budget, *, skip: bool) -> Iterator[Weighted]:
    """Weights on probes that cancel each step unit, in the whole space or else in slices of it."""
    for basis in _slices(partition):
        budget.tick()
        flags = list(islice(_flags(partition, basis), _FLAGS))
        aside = independent(axes(partition.dimension + 1)[:-1], basis)
        for weights in _contradictions(flags, budget, skip=skip):
            yield [(w, _probe(flag, partition.dimension, aside)) for flag, w in weights]
        if len(flags) < _FLAGS and len(basis) == _rank(partition) + 1:
            return


def _rank(partition: Partition) -> int:
    return len(independent(plane[:-1] for plane in partition.planes))


def _slices(partition: Partition) -> Iterator[list[Plane]]:
    """Bases of flats: directions, then a point. First those inputs that matter, if they are few."""
    size, random = partition.dimension, Random(0)
    basis = axes(size + 1)
    matter = independent(zip(*(plane[:-1] for plane in partition.planes), strict=True))
    if len(matter) <= 4:
        yield [*(basis[i] for i in matter), basis[-1]]
    spots = [ray for ray in partition.corners if ray[-1]][: _SLICES // 2]
    spots += [integral([*cell.inside(), fmpq(1)]) for _, cell, _ in partition.cells[:_SLICES]]
    for spot in spots[:_SLICES]:
        yield [*((*(random.randint(-9, 9) for _ in range(size)), 0) for _ in range(2)), spot]


def _flags(partition: Partition, top: list[Plane]) -> Iterator[_Flag]:
    planes = [*partition.planes, axes(partition.dimension + 1)[-1]]
    infinity = 1 << len(partition.planes)
    known: dict[int, list[tuple[int, list[Plane], Plane, int]]] = {}

    def inner_flats(key: int, basis: list[Plane]) -> list[tuple[int, list[Plane], Plane, int]]:
        """Each with its basis, the vector b, and the bits of the planes that b makes positive."""
        if key not in known:
            known[key], done = [], key
            for i, plane in enumerate(planes):
                if not done >> i & 1:
                    b = next(v for v in basis if dot(plane, v))
                    inner = [_onto(plane, v, b) for v in basis if v is not b]
                    new = [
                        j
                        for j, p in enumerate(planes)
                        if not done >> j & 1 and not any(dot(p, v) for v in inner)
                    ]
                    bits = sum(1 << j for j in new)
                    above = sum(1 << j for j in new if dot(planes[j], b) > 0)
                    known[key].append((key | bits, inner, b, above))
                    done |= bits
        return known[key]

    def descend(
        key: int, basis: list[Plane], mask: int, above: tuple[Level, ...]
    ) -> Iterator[_Flag]:
        if not basis and mask ^ infinity in partition.classes:
            yield _Flag(above, partition.classes[mask ^ infinity])
        for inner_key, inner, b, positive in inner_flats(key, basis) if basis else ():
            for t, bits in ((1, positive), (-1, inner_key ^ key ^ positive)):
                if not (inner_key ^ key) & ~bits & infinity:
                    level = ((key, inner_key), t, b)
                    yield from descend(inner_key, inner, mask | bits, (level, *above))

    if all(any(dot(plane, v) for v in top) for plane in planes):
        yield from descend(0, top, 0, ())


def _onto(plane: Plane, vector: Plane, along: Plane) -> Plane:
    """Slide a vector onto the hyperplane."""
    a, b = dot(plane, along), dot(plane, vector)
    way = 1 if a > 0 else -1
    return primitive([way * (a * v - b * u) for v, u in zip(vector, along, strict=True)])


def _probe(flag: _Flag, size: int, aside: Sequence[int]) -> list[Term]:
    """Its coordinates, nudged out of the slice so that no hyperplane holds it for all ε."""
    parts: list[list[tuple[Term, fmpq | int]]] = [[] for _ in range(size)]
    for (power, i), c in flag.series().items():
        parts[i].append((EPSILON**power, c))
    for power, i in enumerate(aside, len(flag.levels)):
        parts[i].append((EPSILON**power, 1))
    return [combination(part) if part else ZERO for part in parts]


def _contradictions(
    flags: Sequence[_Flag], budget: Budget, *, skip: bool
) -> Iterator[list[tuple[_Flag, fmpq]]]:
    """The shortest first: a hyperplane crossed both ways; then at one vertex; then anywhere."""
    by_rest: dict[object, list[_Flag]] = defaultdict(list)
    for flag in flags:
        by_rest[flag.levels[:-1], flag.levels[-1][0]].append(flag)
    crossings: dict[object, list[list[_Flag]]] = defaultdict(list)
    for pair in by_rest.values():
        if len(pair) == 2 and pair[0].wanted != pair[1].wanted:
            crossings[pair[0].levels[-1][0]].append(pair)
    clashes = [
        [*a, *b]
        for group in crossings.values()
        for a, b in combinations(group[:60], 2)
        if a[0].wanted != b[0].wanted
    ]
    clashes.sort(key=lambda c: (sum(not f.is_finite for f in c), c[0].levels[0] != c[2].levels[0]))
    for clash in clashes[:3]:
        if found := _cancelling(clash, budget, skip=skip):
            yield found
            return
    if anywhere := _cancelling(flags, budget, skip=skip):
        by_vertex = defaultdict(list)
        for flag in sorted(flags, key=lambda f: not f.is_finite):
            by_vertex[flag.levels[0][0]].append(flag)
        mixed = [g for g in by_vertex.values() if len({f.wanted for f in g}) == 2]
        local = (_cancelling(group, budget, skip=skip) for group in mixed[:60])
        yield next(filter(None, local), anywhere)


def _cancelling(flags: Sequence[_Flag], budget: Budget, *, skip: bool) -> list[tuple[_Flag, fmpq]]:
    """Weights, positive on class 1, that cancel each unknown; none if there are none."""
    rows: list[dict[object, fmpq]] = []
    for flag in flags:
        row: dict[object, fmpq] = {pair: fmpq(t) for pair, t, _ in flag.levels}
        row |= {("input", *key): c for key, c in flag.series().items()} if skip else {}
        rows.append({key: c if flag.wanted else -c for key, c in row.items()})
    remaining = _pruned(rows)
    if len(remaining) > 40:
        from uaproof.search.construct.regions.programs import dependent_rows  # it needs HiGHS

        remaining = [remaining[i] for i in dependent_rows([rows[i] for i in remaining])]
    keys = list(dict.fromkeys(key for i in remaining for key in rows[i]))
    system = [Constraint([rows[i].get(k, fmpq()) for k in keys], fmpq(), POS) for i in remaining]
    budget.tick()
    found = feasible(system, len(keys))
    if not isinstance(found, Farkas):
        return []
    order = sorted(found.multipliers)
    sizes = whole([found.multipliers[n] for n in order])
    chosen = [flags[remaining[n]] for n in order]
    return [(f, size if f.wanted else -size) for f, size in zip(chosen, sizes, strict=True)]


def _pruned(rows: Sequence[dict[object, fmpq]]) -> list[int]:
    """The rows that may be in a cancelling sum: each unknown in it has both signs."""
    remaining = list(range(len(rows)))
    while True:
        seen = {(key, c > 0) for i in remaining for key, c in rows[i].items()}
        kept = [i for i in remaining if all((key, c < 0) in seen for key, c in rows[i].items())]
        if len(kept) == len(remaining):
            return remaining
        remaining = kept
