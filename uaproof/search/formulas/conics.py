"""A polyhedron that misses a quadric: the case that curved regions bring by the hundred."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, combinations_with_replacement

from flint import fmpq, fmpq_mat

from uaproof.kernel.analysis.germs import RATIONAL
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.rules.combine import Combine
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import NEG, NIL, POS, ZERO, Term, compare
from uaproof.kernel.geometry.polyhedra import Plane, Polyhedron, dot, plane_of, reverse
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas import algebra
from uaproof.search.formulas.cases import split
from uaproof.search.formulas.relax import facts_of, relax
from uaproof.search.tools.elimination import Vector
from uaproof.search.tools.planes import formula, gradient, height, joins


def attempt(state: State, budget: Budget) -> Step | Sample | None:
    facts = [f for f in facts_of(state) if f.value.ops <= RATIONAL]
    names = tuple(sorted(frozenset().union(*(fact.value.free for fact in facts))))
    if not 2 <= len(names) <= 3:
        return None
    walls = {
        plane if fact.signs & POS else reverse(plane): fact
        for fact in facts
        if fact.signs != NIL and (plane := plane_of(fact.value, names))
    }
    if not walls or (cell := Polyhedron.within(len(names), walls)) is None:
        return None
    rays = [*(ray for ray, _ in cell.rays), *cell.lines]
    sides = [w for w in walls if sum(not dot(w, ray) for ray in rays) >= len(names)]
    for fact, way in ((f, way) for f in facts if "mul" in f.value.ops for way in (1, -1)):
        if fact.signs & (POS if way > 0 else NEG) or not (form := _form(way * fact.value, names)):
            continue
        # The state says that the form is at most 0; the aim is to show that it is above.
        squares = _squares(form, len(names))
        if squares is not None and (low := _lowest(form, sides)):
            bases = [formula([*row, -height([*row, 0], low)], names) for row in squares]
            pool = [*map(walls.__getitem__, sides), *(algebra.square(normal(b)) for b in bases)]
        elif all(_polar(form, a, b) >= 0 for a, b in combinations_with_replacement(rays, 2)):
            if cell.lines or (len(names) == 3 and len(sides) > 8):
                continue
            if len(names) == 2 < len(rays) - 1 and (cut := _diagonal(cell, rays)):
                return split(state, compare(formula(cut, names), ">", 0), budget)
            known = [walls[side] for side in sides]
            pool = [*known, *(algebra.times(*p) for p in combinations_with_replacement(known, 2))]
        else:
            continue
        if isinstance(proof := relax([fact, *pool]), Combine):
            return proof
    return None


@lru_cache(maxsize=64)
def _form(p: Term, names: tuple[str, ...]) -> list[Vector] | None:
    """The symmetric matrix of a polynomial of degree 2, on (x, 1)."""
    slopes = [row for slope in gradient(p, names) if (row := affine_parts(slope, names))]
    if len(slopes) < len(names) or not any(any(weights) for weights, _ in slopes):
        return None
    rows = [[v / 2 for v in (*weights, constant)] for weights, constant in slopes]
    at_zero = normal(p, dict.fromkeys(names, ZERO)).data
    return [*rows, [*(row[-1] for row in rows), at_zero]]


def _polar(form: Sequence[Vector], a: Plane, b: Plane) -> fmpq:
    return height([*(height([*row, 0], b) for row in form), 0], a)


def _squares(form: Sequence[Vector], size: int) -> list[Vector] | None:
    """Linear forms whose squares, with positive weights, add up to the part of degree 2."""
    rest, found = [row[:size] for row in form[:size]], []
    for k in range(size):
        row = rest[k]
        if row[k] < 0 or (not row[k] and any(row)):
            return None
        if row[k]:
            found.append(row)
            rest = [[v - r[k] * u / row[k] for v, u in zip(r, row, strict=True)] for r in rest]
    return found


def _lowest(form: Sequence[Vector], sides: Sequence[Plane]) -> Vector | None:
    """Where a convex form is least on the polyhedron: by trying each set of sides as active."""
    size = len(form) - 1
    for active in (c for k in range(size + 1) for c in combinations(sides, k)):
        rows = [[*form[i][:size], *(fmpq(-side[i]) for side in active)] for i in range(size)]
        matrix = fmpq_mat(rows + [list(map(fmpq, s[:-1] + (0,) * len(active))) for s in active])
        if matrix.det():
            right = -fmpq_mat([[row[-1]] for row in form[:size]] + [[fmpq(s[-1])] for s in active])
            found = matrix.solve(right).entries()
            point, pushes = found[:size], found[size:]
            if all(push >= 0 for push in pushes) and all(height(s, point) >= 0 for s in sides):
                return list(point)
    return None


def _diagonal(cell: Polyhedron, corners: Sequence[Plane]) -> Plane | None:
    """A hyperplane through corners that cuts the polyhedron in two."""
    cuts = joins(corners, len(corners[0]) - 1, 100)
    return next((cut for cut in cuts if cell.signs(cut) == NEG | POS), None)
