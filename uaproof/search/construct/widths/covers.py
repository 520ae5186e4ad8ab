"""Groups of points that the first layer must cut, in the hope that it has too few units."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np
from flint import fmpq

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.steps import Step
from uaproof.kernel.geometry.halves import CLOCK, COVER_EFFORT, Permutation, cover, vectors_of
from uaproof.kernel.geometry.polyhedra import integral, reverse
from uaproof.kernel.geometry.rules.cuts import (
    MOST_GROUPS,
    MOST_PROBES,
    Cuts,
    Group,
    has_bends,
    is_cellwise_constant,
    moved_groups,
    unbent,
)
from uaproof.kernel.networks.activations import breaks
from uaproof.kernel.networks.hypotheses import hyperplanes
from uaproof.kernel.networks.probes import ordinary_sites, rank
from uaproof.numeric.floats import Floats
from uaproof.search.budget import Budget
from uaproof.search.construct.widths.symmetries import axis_symmetries
from uaproof.search.plan import proof_of
from uaproof.search.tools.boundaries import boundary_of
from uaproof.search.tools.data import Data, distances
from uaproof.search.tools.highs import Program
from uaproof.search.tools.rounding import whole, whole_directions
from uaproof.tactics.reals.absurd import Absurd

QUICK = 300_000
"""A small effort: the points in use, times the ways in which a hyperplane can split them."""
_SHORT_SEARCH = 30_000_000
"""The sets that a quick search for a cover looks at. That grows as the square of the effort."""
_MOST_POINTS = 1200

_FACE_INPUTS, _MOST_FACES, _MOST_INPUTS = (4, 5, 6), 20, 16
"""A cube that is too large as a whole may have a face that is hard enough."""
_FEW_HALVES = 500
"""Up to this many, listing them all is quick, and may give a proof by counting."""
_COST_OF_A_CELL = 20
"""How many halves are listed in the time of one within walls, once its orbit is counted in."""

Members = tuple[int, ...]


def too_few(goal: Possible, data: Data, effort: int, budget: Budget) -> Cuts | None:
    """Use as many of the tightest groups as the effort allows."""
    token = CLOCK.set(budget.tick)
    try:
        return _too_few(goal, data, effort, budget)
    finally:
        CLOCK.reset(token)


def _too_few(goal: Possible, data: Data, effort: int, budget: Budget) -> Cuts | None:
    try:
        most = hyperplanes(goal.family)
    except Rejected:
        return None
    for source, members in _candidates(goal, data):
        if len(members) <= most:
            continue
        with suppress(Rejected, TooLarge):
            if (cost := _cost_by_orbits(source, members)) is not None and cost <= effort:
                is_new, kept = True, members
            else:
                kept, cost = _affordable(source, members, effort), None
                is_new = effort == QUICK or len(kept) > len(_affordable(source, members, QUICK))
            if is_new and len(kept) > most:
                used, groups = _groups(goal, source, kept, budget)
                motions = () if cost is None else _motions(used, groups)
                if groups and (step := _uncoverable(goal, used, groups, motions, effort)):
                    return step
    return None


def too_few_by_symmetry(goal: Possible, data: Data, effort: int, budget: Budget) -> Cuts | None:
    """As `too_few`, but only if symmetry brings all of the groups within the effort."""
    costs = (_cost_by_orbits(*candidate) for candidate in _candidates(goal, data))
    is_within = breaks(goal.family.activation) and any(c and QUICK < c <= effort for c in costs)
    return too_few(goal, data, effort, budget) if is_within else None


def _cost_by_orbits(data: Data, members: Sequence[Members]) -> int | None:
    """The effort of listing the halves orbit by orbit; None if that is not the way to."""
    if not 0 < len(members) <= MOST_GROUPS or len(data) > MOST_PROBES:
        return None
    count = sum(comb(len(data) - 1, k) for k in range(data.dimension + 1))
    if count <= _FEW_HALVES or len({i for group in members for i in group}) < len(data):
        return None
    _, order = axis_symmetries(data.points, _keeps(members))
    return count // order * len(data) * _COST_OF_A_CELL if order > _COST_OF_A_CELL else None


def _keeps(members: Sequence[Members]) -> Callable[[Permutation], bool]:
    known = set(map(frozenset, members))
    return lambda motion: all(frozenset([motion[i] for i in group]) in known for group in members)


def _motions(data: Data, groups: Sequence[Group]) -> tuple[Permutation, ...]:
    def keeps(motion: Permutation) -> bool:
        with suppress(Rejected):
            return bool(moved_groups(groups, motion))
        return False

    if not groups or not (found := axis_symmetries(data.points, keeps)[0]):
        raise TooLarge("the groups have no symmetry")
    return found


def _candidates(goal: Possible, data: Data) -> Iterator[tuple[Data, list[Members]]]:
    constant, size = is_cellwise_constant(goal.family), len(goal.task.inputs)
    boundary = boundary_of(goal.task) if data.rows is None else None
    if boundary is not None and boundary.crossings:
        for each, bits in ((size, 4), (size, 12), (size + 2, 12)):
            across = boundary.straddles(each, bits)
            if constant:
                points = [p for below, _, above in across for p in (below, above)]
                yield Data(goal.task, points), [(k, k + 1) for k in range(0, len(points), 2)]
            elif not goal.task.classifies:
                points = [p for triple in across for p in triple]
                yield Data(goal.task, points), [(k + 1, k, k + 2) for k in range(0, len(points), 3)]
    data = data.take(range(min(len(data), _MOST_POINTS)))
    if data.rows is not None and len(data) <= MOST_PROBES:  # Walls suit points that are in order.
        data = data.take(sorted(range(len(data)), key=data.points.__getitem__))
    yield from _tightest(data, constant=constant)
    for free in _FACE_INPUTS if data.rows is not None and size <= _MOST_INPUTS else ():
        faces = (face for face in data.faces(free, _MOST_FACES) if len(face) == 2**free)
        if (face := max(faces, key=_sensitivity, default=None)) is not None:
            yield from _tightest(face, constant=constant)


def _sensitivity(data: Data) -> float:
    """How often the target differs between nearest points."""
    far = distances(data.x)
    return float(_differences(data)[far == far[far > 0].min(initial=np.inf)].sum())


def _tightest(data: Data, *, constant: bool) -> Iterator[tuple[Data, list[Members]]]:
    if not constant:
        yield data, (triples := _nonaffine_triples(data))
        if squares := _nonaffine_parallelograms(data):
            yield data, [*squares, *triples]
        return
    pairs = _differing_pairs(data)
    yield data, (near := _neighbours(data, pairs))
    if len(near) < len(pairs) <= MOST_GROUPS // 3:
        yield data, pairs


def _ranges(data: Data) -> tuple[Floats, Floats]:
    """Bounds on each right output, a little narrowed for a class."""
    if data.task.classifies:
        return np.where(data.y > 0, 1, -np.inf), np.where(data.y > 0, np.inf, -1)
    room = float(data.tolerance) + 1e-12 * (1 + np.abs(data.y))
    return data.y - room, data.y + room


def _differences(data: Data) -> Floats:
    """1 for each two points on which no constant is right."""
    low, high = _ranges(data)
    above = (low[:, None] > high).any(axis=2)
    return np.asarray(above | above.T, dtype=float)


def _differing_pairs(data: Data) -> list[Members]:
    """Those pairs: the shortest first, and those of early points."""
    later, earlier = np.nonzero(np.tril(_differences(data)))
    order = np.argsort(distances(data.x)[later, earlier], kind="stable")[: 4 * MOST_GROUPS]
    return list(zip(earlier[order].tolist(), later[order].tolist(), strict=True))


def _neighbours(data: Data, pairs: Sequence[Members]) -> list[Members]:
    """The pairs whose ball holds no other point; on a line with a tolerance, no shorter pair."""
    far = distances(data.x)
    if data.tolerance and data.x.shape[1] == 1:
        differ, x = _differences(data), data.x[:, 0]
        return [(a, b) for a, b in pairs if not differ[a][(x - x[a]) * (x - x[b]) < 0].any()]
    return [(a, b) for a, b in pairs if (far[a] + far[b] <= far[a, b] * (1 + 1e-9)).sum() <= 2]


def _nonaffine_triples(data: Data) -> list[Members]:
    """Three points in a line, the middle one first, on which no affine map is right."""
    low, high = _ranges(data)
    far, found = distances(data.x), list[Members]()
    for line in collinear(data):
        t = np.sqrt(far[line[0], line])
        ends: dict[tuple[int, bool], Members] = {}
        for i in range(len(line) - 2):
            a, later = line[i], line[i + 1 : i + 200]
            run = (t[i + 1 : i + 200] - t[i])[:, None]
            with np.errstate(all="ignore"):  # slopes from the first point
                dip, top = ((side[later] - low[a]) / run for side in (high, low))
                peak, bottom = ((side[later] - high[a]) / run for side in (low, high))
            dips = (np.fmin.accumulate(dip)[:-1] < top[1:]).any(axis=1)
            peaks = (np.fmax.accumulate(peak)[:-1] > bottom[1:]).any(axis=1)
            for j in np.flatnonzero(dips | peaks)[:1] + 1:
                inner = ((dip[:j] < top[j]) | (peak[:j] > bottom[j])).any(axis=1).argmax()
                ends[later[j], bool(dips[j - 1])] = (later[inner], a, later[j])
        found += ends.values()
    return sorted(found, key=lambda triple: far[triple[1], triple[2]])


def _nonaffine_parallelograms(data: Data) -> list[Members]:
    """Points p, p + d, p + e, p + d + e, near each other, on which no affine map is right."""
    if data.rows is None or not 1 < data.dimension < len(data) <= MOST_PROBES // 2:
        return []
    (low, high), vectors = _ranges(data), vectors_of(data.points)
    place, found = {v: i for i, v in enumerate(vectors)}, dict[frozenset[int], Members]()
    for p, row in enumerate(distances(data.x)):
        reach = np.sort(row)[data.dimension] * (1 + 1e-9)
        nearest = np.flatnonzero((row > 0) & (row <= reach))[: 2 * data.dimension].tolist()
        for q, r in combinations(nearest, 2):
            columns = zip(vectors[p], vectors[q], vectors[r], strict=True)
            if (s := place.get(tuple([b + c - a for a, b, c in columns]), p)) != p:
                found.setdefault(frozenset((p, q, r, s)), (p, q, r, s))
    return [
        (p, q, r, s)
        for p, q, r, s in found.values()
        if ((low[p] + low[s] > high[q] + high[r]) | (high[p] + high[s] < low[q] + low[r])).any()
    ]


def collinear(data: Data) -> list[list[int]]:
    """The sets of three or more points that lie in a line, each in its order."""
    order = sorted(range(len(data)), key=data.points.__getitem__)
    if data.x.shape[1] == 1:
        return [order]
    if len(data) > 130:
        return []
    lines, joined = [], set[tuple[int, int]]()
    for k, a in enumerate(order):
        through: dict[tuple[int, ...], list[int]] = {}
        for b in (b for b in order[k + 1 :] if (a, b) not in joined):
            way = integral([q - p for p, q in zip(data.points[a], data.points[b], strict=True)])
            through.setdefault(max(way, reverse(way)), [a]).append(b)
        for line in (line for way, line in through.items() if len(line) > 2 and any(way)):
            lines.append(line)
            joined.update(combinations(line, 2))
    return lines


def _affordable(data: Data, members: Sequence[Members], effort: int) -> list[Members]:
    used: set[int] = set()
    kept, basis = list[Members](), list[list[fmpq]]()
    for group in members:
        grown, wider = used.union(group), basis
        for i in sorted(grown - used) if len(basis) <= data.x.shape[1] else ():
            row = [*data.points[i], fmpq(1)]
            wider = [*wider, row] if rank([*wider, row]) > len(wider) else wider
        count = sum(comb(len(grown) - 1, k) for k in range(len(wider)))
        most = MOST_PROBES if effort == QUICK else 64
        if count * len(grown) <= effort and len(grown) <= most and len(kept) < MOST_GROUPS:
            used, basis = grown, wider
            kept.append(group)
    return kept


def _groups(
    goal: Possible, data: Data, members: Sequence[Members], budget: Budget
) -> tuple[Data, list[Group]]:
    """The points that the groups use, and each group that is shown to need a cut."""
    places = {i: k for k, i in enumerate(sorted({i for group in members for i in group}))}
    data = data.take(places)
    sites = ordinary_sites(goal, [data.probe(k) for k in range(len(data))])
    proofs: dict[tuple[object, ...], Step | None] = {}
    found = []
    for group in (tuple(places[i] for i in group) for group in members):
        weights = _weights([data.points[i] for i in group])
        for bend in (1, -1, 0) if has_bends(goal) else (0,):
            draft = Group(group, weights, Absurd(), bend)
            kind = (bend, integral(weights), *(sites[i].wanted for i in group))
            if kind not in proofs:
                proofs[kind] = proof_of(unbent(goal.task, [sites[i] for i in group], draft), budget)
            if proof := proofs[kind]:
                found.append(replace(draft, proof=proof))
                break
    return data, found


def _weights(points: Sequence[Point]) -> tuple[fmpq, ...]:
    if len(points) == 2:
        return fmpq(-1), fmpq(1)
    if len(points) == 4:
        return fmpq(1), fmpq(-1), fmpq(-1), fmpq(1)
    middle, a, b = next(column for column in zip(*points, strict=True) if column[1] != column[2])
    return tuple(whole([-1, (b - middle) / (b - a), (middle - a) / (b - a)]))


def _uncoverable(
    goal: Possible,
    data: Data,
    groups: list[Group],
    motions: tuple[Permutation, ...],
    effort: int,
) -> Cuts | None:
    """Prefer a proof by counting, then one by a short search."""
    points, most = tuple(data.points), hyperplanes(goal.family)
    step = Cuts(tuple(map(data.probe, range(len(data)))), tuple(groups), motions=motions)
    sets = [mask for orbit in step.sets(goal.family, points) for mask in orbit]
    if _greedy(sets, len(groups)) <= most:
        return None
    if not motions:
        if (counted := _by_counting(sets, groups, most)) is not None:
            return _step(data, counted)
        with suppress(TooLarge):
            induced = (moved_groups(groups, motion) for motion in _motions(data, groups))
            step = replace(step, symmetries=tuple(induced))
    limit = min(COVER_EFFORT, _SHORT_SEARCH * (effort // QUICK) ** 2)
    found = cover(step.sets(goal.family, points), len(groups), most, limit)
    return step if found is None else None


def _step(data: Data, groups: Sequence[Group]) -> Cuts:
    places = {i: k for k, i in enumerate(sorted({i for g in groups for i in g.members}))}
    moved = (replace(g, members=tuple(places[i] for i in g.members)) for g in groups)
    return Cuts(tuple(map(data.probe, places)), tuple(moved))


def _greedy(sets: list[int], size: int) -> int:
    """How many sets it takes to cover the bits, taking the best each time."""
    left, count = 2**size - 1, 0
    while left and count <= size:
        left, count = left & ~max(sets, key=lambda s: (s & left).bit_count()), count + 1
    return count


def _by_counting(sets: list[int], groups: list[Group], most: int) -> list[Group] | None:
    """Groups, some of them repeated, of which one hyperplane cuts less than its share."""
    size = len(groups)
    if len(sets) > 20_000:
        return groups if max(map(int.bit_count, sets)) * most < size else None
    raw = b"".join(s.to_bytes(size // 8 + 1, "little") for s in sorted(sets))
    bits = np.frombuffer(raw, np.uint8).reshape(len(sets), -1)
    table = np.unpackbits(bits, axis=1, count=size, bitorder="little").astype(float)
    program, shares = Program(np.zeros(size), np.ones(size), -np.ones(size)), np.ones(size)
    while (loads := table @ shares).max() > 1 + 1e-6:
        program.add_rows(table[np.argsort(-loads, kind="stable")[:30]], 0, 1)
        if (found := program.optimum()) is None or found.sum() <= most + 1e-6:
            return None
        shares = found
    for times in sorted([*whole_directions(shares, range(1, 13)), np.ones(size)], key=np.sum):
        if (table @ times).max() * most < times.sum() <= MOST_GROUPS:
            return [g for g, n in zip(groups, times, strict=True) for _ in range(int(n))]
    return None
