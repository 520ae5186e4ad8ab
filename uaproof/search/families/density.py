"""Whether an activation is universal on a domain."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations_with_replacement
from math import comb, prod
from random import Random

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.analysis.regularity import powers
from uaproof.kernel.claims.finite import Point, finite_points
from uaproof.kernel.claims.propositions import Dense
from uaproof.kernel.claims.tasks import is_one_of
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    Term,
    X,
    substitute,
    var,
)
from uaproof.kernel.core.terms import product as monomial
from uaproof.kernel.networks.activations import Spline
from uaproof.kernel.networks.rules.degree import PolynomialOnArc
from uaproof.kernel.networks.rules.density import FullRank, Leshno, unit_at
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN, affirmed, refuted
from uaproof.search.families.no_polynomial import why_no_polynomial
from uaproof.search.matches import compactness
from uaproof.search.tools.charts import charts
from uaproof.search.tools.elimination import echelon, independent
from uaproof.search.tools.isolated import isolated_points
from uaproof.search.tools.rounding import simplest
from uaproof.search.tools.splines import knots, spline
from uaproof.tactics.claims.density import Unapproximable

_MOST_POINTS = 400
"""Of a finite domain on which a rank is computed exactly."""
_MOST_MONOMIALS, _MOST_ROWS = 8000, 2000
"""The matrix in which a monomial is sought that no network equals."""
_WEIGHT_SIZES = (1, 2, 8, 64, 4096)
"""The largest random weight in each round. Small ones read best, and large ones are generic."""
_CHARTS, _ARC_SHARE = 4, 64
"""The charts in which an arc is sought, and how many times shorter than its chart an arc is."""


def attempt(goal: Dense, budget: Budget) -> Answer | None:
    notes = dict(budget.notes)
    shape = compactness.compact_set(goal.inputs, goal.domain, budget) or _isolated(goal, budget)
    if shape is None:
        return None
    budget.notes = notes  # Any doubt about compactness is settled.
    points, pieces = finite_points(goal.domain, goal.inputs), spline(goal.activation)
    if pieces is not None and len(set(pieces.pieces)) == 1:
        if answer := _polynomial(goal, pieces, points, budget):
            return answer
        if points is None and (solved := isolated_points(goal.domain, goal.inputs, budget)):
            return _on_solutions(goal, pieces, solved, budget)
        budget.note("The activation seems to be a polynomial almost everywhere.")
    if reason := why_no_polynomial(goal.activation, budget):
        return affirmed(goal, [Leshno(reason, shape[1], shape[0], (), OPEN)], budget)
    return _by_full_rank(goal, points, budget) if points else None


def _isolated(goal: Dense, budget: Budget) -> tuple[Term, fmpq] | None:
    """As `compact_set`, for a domain whose equations have a few solutions."""
    points = isolated_points(goal.domain, goal.inputs, budget)
    if not points:
        return None
    return is_one_of(goal.inputs, points), max(abs(v) for point in points for v in point)


def _polynomial(
    goal: Dense, pieces: Spline, points: Sequence[Point] | None, budget: Budget
) -> Answer | None:
    degree = max(powers(pieces.pieces[0]))
    if points is not None:
        missed = None if pieces.knots else _missed_monomial(goal.inputs, points, degree)
        if missed is None:
            return _by_full_rank(goal, points, budget)
        return refuted(goal, [Unapproximable(missed, OPEN)], budget)
    targets = []
    for chart in charts(goal.inputs, goal.domain)[:2]:
        if all(normal(c).ops <= {"num", "var", "sum"} for c in chart.coordinates):
            targets += [Unapproximable(var(name) ** (degree + 1), OPEN) for name in chart.free[:1]]
    return refuted(goal, targets, budget) or refuted(goal, _arcs(goal, pieces), budget)


def _on_solutions(
    goal: Dense, pieces: Spline, points: Sequence[Point], budget: Budget
) -> Answer | None:
    """A divided difference at the points denies density. To affirm it the kernel needs a list."""
    missed = _missed_monomial(goal.inputs, points, max(powers(pieces.pieces[0])))
    if missed is not None and (answer := refuted(goal, [Unapproximable(missed, OPEN)], budget)):
        return answer
    listed = ", ".join(f"({', '.join(map(str, point))})" for point in points)
    budget.note(
        f"The domain is finite; list its points: ({', '.join(goal.inputs)}) in {{{listed}}}."
    )
    return None


def _missed_monomial(inputs: Sequence[str], points: Sequence[Point], degree: int) -> Term | None:
    """A monomial of the next degree that no polynomial of this degree equals on the points.

    If there is none, multiplying by the inputs gives nothing new, and these polynomials give all.
    """
    if comb(len(inputs) + degree + 1, degree + 1) > _MOST_MONOMIALS:
        return None
    indices = range(len(inputs))
    exponents = [e for k in range(degree + 2) for e in combinations_with_replacement(indices, k)]
    rows = [
        [prod((p[i] for i in e), start=fmpq(1)) for e in exponents] for p in points[:_MOST_ROWS]
    ]
    high = [exponents[j] for j in echelon(rows) if len(exponents[j]) > degree]
    return normal(monomial((var(inputs[i]), 1) for i in high[0])) if high else None


def _by_full_rank(goal: Dense, points: Sequence[Point], budget: Budget) -> Answer | None:
    """Independent units among random ones that put a point at, or near, a knot."""
    if len(points) > _MOST_POINTS:
        budget.note(f"The rank is computed on at most {_MOST_POINTS} points.")
        return None
    random, centres = Random(0), knots(goal.activation) or [fmpq()]
    units: list[tuple[fmpq, ...]] = []
    columns = [[fmpq(1)] * len(points)]
    for size in _WEIGHT_SIZES:
        for p in points:
            budget.tick()
            w = [fmpq(random.choice([-1, 1]) * random.randint(1, size)) for _ in p]
            shift = random.choice(centres) + random.choice([0, random.randint(-size, size)])
            for bias in dict.fromkeys([shift, centres[0]]):
                unit = (*w, bias - sum(map(fmpq.__mul__, w, p), fmpq()))
                with suppress(Rejected):
                    columns.append([unit_at(goal.activation, unit, q) for q in points])
                    units.append(unit)
        kept = independent(columns)
        units, columns = [units[j - 1] for j in kept[1:]], [columns[j] for j in kept]
        if len(columns) == len(points):
            return Answer(True, FullRank(tuple(units)))
    return None


def _arcs(goal: Dense, pieces: Spline) -> Iterator[PolynomialOnArc]:
    """Short arcs along the first free coordinate of each chart."""
    for chart in charts(goal.inputs, goal.domain)[:_CHARTS]:
        found = chart.parameters(400)
        for share in (0.6, 0.3) if len(found) else ():
            name, at = chart.free[0], chart.rational(found[int(len(found) * share)])
            path = tuple(substitute(c, at | {name: X}) for c in chart.coordinates)
            size = (chart.box[0][1] - chart.box[0][0]) / _ARC_SHARE
            yield PolynomialOnArc(
                pieces, path, at[name].data, at[name].data + simplest(size, size / 2), OPEN
            )
