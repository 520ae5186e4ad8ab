"""Is an activation universal on a domain? And what follows for a task, if it is."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations_with_replacement, pairwise, product
from math import comb, prod
from random import Random

import numpy as np
from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.analysis.regularity import may_jump, poles, powers
from uaproof.kernel.claims.finite import Point, finite_points
from uaproof.kernel.claims.propositions import All, Dense, Possible
from uaproof.kernel.claims.tasks import Task, is_one_of
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import never
from uaproof.kernel.core.terms import (
    FALSE,
    NIL,
    Term,
    X,
    apply,
    call,
    combination,
    num,
    substitute,
    subterms,
    var,
)
from uaproof.kernel.core.terms import product as monomial
from uaproof.kernel.networks.activations import NoPolynomial, Spline
from uaproof.kernel.networks.rules.degree import PolynomialOnArc
from uaproof.kernel.networks.rules.density import FullRank, Leshno, is_wide, unit_at
from uaproof.numeric.floats import evaluate
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN, affirmed, refuted
from uaproof.search.matches import compactness
from uaproof.search.plan import proof_of
from uaproof.search.tools.charts import charts, cloud, radius
from uaproof.search.tools.data import values_at
from uaproof.search.tools.elimination import echelon, independent
from uaproof.search.tools.isolated import solutions
from uaproof.search.tools.rounding import simplest
from uaproof.search.tools.splines import knots, spline
from uaproof.tactics.claims.density import Unapproximable

_MOST_POINTS = 400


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
        if points is None and (solved := solutions(goal.domain, goal.inputs, budget)):
            return _on_solutions(goal, pieces, solved, budget)
        budget.note("The activation seems to be a polynomial almost everywhere.")
    if reason := why_no_polynomial(goal.activation, budget):
        return affirmed(goal, [Leshno(reason, shape[1], shape[0], (), OPEN)], budget)
    return _spanned(goal, points, budget) if points else None


def _isolated(goal: Dense, budget: Budget) -> tuple[Term, fmpq] | None:
    """As `compact_set`, for a domain whose equations have a few solutions."""
    points = solutions(goal.domain, goal.inputs, budget)
    if not points:
        return None
    return is_one_of(goal.inputs, points), max(abs(v) for point in points for v in point)


def _polynomial(
    goal: Dense, pieces: Spline, points: Sequence[Point] | None, budget: Budget
) -> Answer | None:
    degree = max(powers(pieces.pieces[0]))
    if points is not None:
        missed = None if pieces.knots else _beyond(goal.inputs, points, degree)
        if missed is None:
            return _spanned(goal, points, budget)
        return refuted(goal, [Unapproximable(missed, OPEN)], budget)
    targets = []
    for chart in charts(goal.inputs, goal.domain)[:2]:
        if all(normal(c).ops <= {"num", "var", "sum"} for c in chart.coordinates):
            targets += [Unapproximable(var(name) ** (degree + 1), OPEN) for name in chart.free[:1]]
    return refuted(goal, targets, budget) or refuted(goal, _curves(goal, pieces), budget)


def _on_solutions(
    goal: Dense, pieces: Spline, points: Sequence[Point], budget: Budget
) -> Answer | None:
    """A divided difference at the points denies density. To affirm it the kernel needs a list."""
    missed = _beyond(goal.inputs, points, max(powers(pieces.pieces[0])))
    if missed is not None and (answer := refuted(goal, [Unapproximable(missed, OPEN)], budget)):
        return answer
    listed = ", ".join(f"({', '.join(map(str, point))})" for point in points)
    budget.note(
        f"The domain is finite; list its points: ({', '.join(goal.inputs)}) in {{{listed}}}."
    )
    return None


def _beyond(inputs: Sequence[str], points: Sequence[Point], degree: int) -> Term | None:
    """A monomial of the next degree that no polynomial of this degree equals on the points.

    If there is none, multiplying by the inputs gives nothing new, and these polynomials give all.
    """
    if comb(len(inputs) + degree + 1, degree + 1) > 20 * _MOST_POINTS:
        return None
    indices = range(len(inputs))
    exponents = [e for k in range(degree + 2) for e in combinations_with_replacement(indices, k)]
    rows = [[prod((p[i] for i in e), start=fmpq(1)) for e in exponents] for p in points[:2000]]
    high = [exponents[j] for j in echelon(rows) if len(exponents[j]) > degree]
    return normal(monomial((var(inputs[i]), 1) for i in high[0])) if high else None


def _spanned(goal: Dense, points: Sequence[Point], budget: Budget) -> Answer | None:
    """Independent units among random ones that put a point at, or near, a knot."""
    if len(points) > _MOST_POINTS:
        budget.note(f"The rank is computed on at most {_MOST_POINTS} points.")
        return None
    random, centres = Random(0), knots(goal.activation) or [fmpq()]
    units: list[tuple[fmpq, ...]] = []
    columns = [[fmpq(1)] * len(points)]
    for size in (1, 2, 8, 64, 4096):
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


def _curves(goal: Dense, pieces: Spline) -> Iterator[PolynomialOnArc]:
    """Short arcs along the first free coordinate of each chart."""
    for chart in charts(goal.inputs, goal.domain)[:4]:
        found = chart.parameters(400)
        for share in (0.6, 0.3) if len(found) else ():
            name, at = chart.free[0], chart.rational(found[int(len(found) * share)])
            path = tuple(substitute(c, at | {name: X}) for c in chart.coordinates)
            size = (chart.box[0][1] - chart.box[0][0]) / 64
            yield PolynomialOnArc(
                pieces, path, at[name].data, at[name].data + simplest(size, size / 2), OPEN
            )


def why_no_polynomial(activation: Term, budget: Budget) -> NoPolynomial | None:
    """The reason for Leshno's theorem to apply to this activation, if its goals can be proved."""
    try:
        if proof_of(never(poles(activation)), budget) is None:
            budget.note("The activation is not shown to be defined and locally bounded everywhere.")
            return None
        for reason in _reasons(activation):
            if proof_of(All(tuple(reason.obligations(activation))), budget):
                return reason
    except Rejected:
        budget.note("Density is decided for activations made of the built-in functions alone.")
        return None
    budget.note("The activation is shown neither to be a polynomial nor to differ from all.")
    return None


@lru_cache(maxsize=64)
def _reasons(s: Term) -> list[NoPolynomial]:
    """Those that floating point does not rule out, with the slowest growth first."""
    marks = knots(s)
    beyond = max((abs(k) for k in marks), default=fmpq()) + 1
    found = []
    for side in (1, -1):
        for reach in (beyond, 4 * beyond, 64 * beyond):
            trial = NoPolynomial(side, reach, fmpq(), fmpq(1))
            order, excess = trial.order(s)
            far = side * float(reach) * np.geomspace(1, 1e4, 300)
            if not evaluate(excess, {"x": far}).any():
                found.append((order, NoPolynomial(side, reach, *_difference(s, order, marks))))
                break
    rates = [t.args[0] for t in subterms(normal(s)) if t.op == "exp"]
    steep = []
    for rate, side, reach in product(rates, (1, -1), (4 * beyond, 64 * beyond)):
        x = side * float(reach) * np.geomspace(1, 100, 30)
        lead = evaluate(reach * call("abs", s) - call("exp", rate), {"x": x})
        if not (lead < 0).any() and (float(reach) * evaluate(rate, {"x": x}) >= side * x).all():
            steep.append(NoPolynomial(side, reach, fmpq(), fmpq(1), rate))
    return [*(reason for _, reason in sorted(found, key=lambda pair: pair[0])), *steep[:2]]


def _difference(s: Term, order: int, marks: Sequence[fmpq]) -> tuple[fmpq, fmpq]:
    """The first plain start and spacing at which the next difference is not 0, or else a guess."""
    signs = [(-1) ** j * comb(order + 1, j) for j in range(order + 2)]
    spacings = [fmpq(1), fmpq(2), fmpq(1, 3), fmpq(7), *(fmpq(8) ** k for k in range(-4, 8))]
    centres = [fmpq(), *marks[:8], *((a + b) / 2 for a, b in pairwise(marks[:8]))]
    jumps = may_jump(s)
    for spacing, centre, back in product(
        spacings, centres, (fmpq(), fmpq(1), fmpq(1, 2), fmpq(2, 7))
    ):
        start = centre - back * spacing
        points = [start + j * spacing for j in range(order + 2)]
        values = (apply(s, num(p)) for p in points)
        shows = not enclose(combination(zip(values, signs, strict=True)), bits=256).signs() & NIL
        if shows and all(normal(apply(jumps, num(p))) is FALSE for p in points):
            return start, spacing
    return fmpq(1, 3), fmpq(1)


def by_density(goal: Possible, budget: Budget) -> Answer | None:
    """A proof by Leshno's theorem, if the family is wide enough for it."""
    family, task = goal.family, goal.task
    if not is_wide(family, task):
        return None
    if not family.bias or family.nonnegative:
        budget.note("Leshno's theorem does not apply: it needs biases, and weights of both signs.")
        return None
    if (pieces := spline(family.activation)) is not None and len(set(pieces.pieces)) == 1:
        return None
    if task.size is None and task.within != "any" and normal(task.tolerance) is num(0):
        return None
    if (reason := why_no_polynomial(family.activation, budget)) is None:
        return None
    return affirmed(goal, _citations(task, reason), budget)


def _citations(task: Task, reason: NoPolynomial) -> Iterator[Leshno]:
    if task.size is not None:
        yield Leshno(reason, fmpq(1), None, (), OPEN)
    elif (size := radius(task.inputs, task.domain)) is None:
        return
    elif task.classifies:
        yield Leshno(reason, size, None, (), OPEN)
    else:
        if task.norm != "max":
            values = values_at(task.formulas, task.inputs, cloud(task.inputs, task.domain, 4000))
            if (top := np.abs(values).max(initial=1)) < 1e100:
                yield Leshno(reason, max(size, fmpq(2) ** int(np.log2(top) + 2)), None, (), OPEN)
        hull = compactness.hull(task.domain, task.inputs, size)
        for extension in compactness.extensions(task):
            yield Leshno(reason, size, hull, extension, OPEN)
