"""Polynomial activations, the identity included: their networks are polynomials of known degree."""

from collections.abc import Iterator
from itertools import islice, pairwise

from flint import fmpq, fmpq_poly, fmpz_poly

from uaproof.errors import Rejected
from uaproof.kernel.analysis.regularity import powers
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import All, Not, Possible
from uaproof.kernel.claims.rules.logic import Each
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step, denied, expect
from uaproof.kernel.core.terms import (
    ONE,
    ZERO,
    Term,
    X,
    combination,
    num,
    product,
    substitute,
    subterms,
    var,
)
from uaproof.kernel.networks.activations import Spline
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.kernel.networks.rules.degree import Degree
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN, refuted
from uaproof.search.construct.witnesses import try_network
from uaproof.search.obstruct.round_probes import at_round_points
from uaproof.search.plan import accepts, proof_of
from uaproof.search.tools.layers import after, layer
from uaproof.search.tools.polynomials import coefficients, degree
from uaproof.search.tools.splines import spline

_MOST_MONOMIALS = 1200
_MANY_ROWS = 32
"""With fewer, a polynomial in all the inputs is found as quickly, and has a lower degree."""


def attempt(goal: Possible, budget: Budget) -> Answer | None:
    family = goal.family
    if family.hidden is not None or not family.widths:
        return None
    pieces = spline(family.activation)
    if pieces is None or len(set(pieces.pieces)) > 1:
        return None
    if pieces.knots:
        steps = (Degree(pieces, box, OPEN) for box in _boxes(goal.task))
        return refuted(goal, steps, budget)
    step = Degree(pieces, (), OPEN)
    try:
        [(subgoal, _)] = step.reduce(Not(goal))
    except Rejected as error:
        budget.note(f"The degree bound does not apply: {error}.")
        return None
    larger = denied(expect(subgoal, All).parts[-1], Possible)
    found = _decide(goal, larger, pieces, budget)
    if found is None or found.truth:
        return found
    same = proof_of(pieces.obligations(family.activation)[0], budget)
    return None if same is None else Answer(False, Degree(pieces, (), Each((same, found.proof))))


def _decide(goal: Possible, larger: Possible, pieces: Spline, budget: Budget) -> Answer | None:
    """A proof of the goal, or a refutation of the `larger` one that the degree bound leaves."""
    from uaproof.search.construct import span
    from uaproof.search.obstruct import differences, rank

    task, top = goal.task, pieces.degree(goal.family)
    is_exact = task.within in (ZERO, "any")
    if not task.classifies and task.size is None:
        if answer := _build(goal, pieces, [normal(f) for f in task.formulas], budget):
            return answer
        for step in differences.exceeding(task, top) if is_exact or len(task.inputs) == 1 else ():
            if accepts(Not(larger), step):
                rounder = at_round_points(larger, step, top + 1) if task.inputs[1:] else None
                return Answer(False, rounder or step)
        for outputs in () if is_exact else _economised(task, top):
            if answer := _build(goal, pieces, outputs, budget):
                return answer
    if answer := _along_one_direction(goal, pieces, budget):
        return answer
    for edge in _edges(task, top):
        if answer := _build(goal, pieces, [edge], budget):
            return answer
    if answer := refuted(larger, rank.matrices(larger), budget):
        return answer
    for degrees in _degree_sets(larger.family, top):
        monomials = (m for k in degrees for m in _monomials(task, k, reduced=larger.family.bias))
        if len(features := list(islice(monomials, _MOST_MONOMIALS + 1))) > _MOST_MONOMIALS:
            budget.note(f"Polynomials of degree {max(degrees)} have too many terms to search.")
            break
        found = span.best(task, features, budget)
        if isinstance(found, span.Fit):
            outputs = [normal(combination(zip(features, row, strict=True))) for row in found.rows]
            if answer := _build(goal, pieces, outputs, budget):
                return answer
            if degrees[-1] == top or None not in goal.family.widths:
                budget.note(
                    "A polynomial of this degree matches, but was not built in this family."
                )
                break
        elif found is not None and degrees[-1] == top and (proof := _closed(larger, found, top)):
            return Answer(False, proof)
    return None


def _along_one_direction(goal: Possible, pieces: Spline, budget: Budget) -> Answer | None:
    """Classes that depend on one linear form: a polynomial in it with a root at each change."""
    family, task = goal.family, goal.task
    if not task.classifies or (task.size or 0) < _MANY_ROWS or task.outputs > 1:
        return None
    from uaproof.search.construct.polynomial.building import networks  # these need numpy
    from uaproof.search.construct.widths import parallel_units
    from uaproof.search.tools.data import Data

    data, activation = Data.of_rows(task), coefficients(pieces.pieces[0])
    way = parallel_units.direction(data, nonnegative=family.nonnegative)
    if way is None or activation is None:
        return None
    line = data.seen_as(parallel_units.along(way, data))
    levels = sorted(zip(line.points, line.targets, strict=True))
    roots = [(a + b) / 2 for ([a], first), ([b], second) in pairwise(levels) if first != second]
    if len(roots) > pieces.degree(family):
        return None
    place, (_, [last_class]) = var(line.task.inputs[0]), levels[-1]
    score = normal(product((place - root, 1) for root in roots) * (2 * last_class - 1))
    projection = Net(task.inputs, (layer([[*way, 0]]),))
    for ridge in networks(Possible(family, line.task), activation, [score], budget):
        if proof := try_network(goal, after(projection, ridge), budget):
            return Answer(True, proof)
    return None


def _economised(task: Task, top: int) -> Iterator[list[Term]]:
    """The best fit on an interval to a polynomial of one degree more, after Chebyshev."""
    if len(task.inputs) > 1 or task.outputs > 1 or task.norm != "max":
        return
    x, (low, high, *_) = var(task.inputs[0]), State.of([task.domain]).box(task.inputs[0])
    target = coefficients(normal(substitute(task.formulas[0], {x.data: X})))
    if target is None or target.degree() != top + 1 or low is None or high is None or low == high:
        return
    wave = fmpq_poly(fmpz_poly.chebyshev_t(top + 1))(fmpq_poly([-low - high, 2]) / (high - low))
    size = target[top + 1] / wave[top + 1]
    if is_true(num(abs(size)), "<=", task.tolerance):
        yield [
            normal(combination((x**k, c) for k, c in enumerate((target - wave * size).coeffs())))
        ]


def _edges(task: Task, top: int) -> Iterator[Term]:
    """The product of a region's edges, with either sign, if that seems to draw the region."""
    from uaproof.search.tools.charts import cloud
    from uaproof.search.tools.data import values_at

    if not task.classifies or task.size is not None or task.outputs > 1:
        return
    edges = [t.args[0] for t in subterms(normal(task.formulas[0])) if t.op == "cmp"]
    if 1 < len(set(edges)) <= top and sum(map(degree, set(edges))) <= top:
        whole = normal(product((edge, 1) for edge in dict.fromkeys(edges)))
        points = cloud(task.inputs, task.domain, 2000)
        sides, classes = values_at([whole, *task.formulas], task.inputs, points).T
        for sign in (1, -1):
            if (sign * sides * (2 * classes - 1) > -1e-9).all():
                yield normal(sign * whole)


def _closed(goal: Possible, found: Annihilate, degree: int) -> Step | None:
    step = Annihilate(found.probes, found.weights, OPEN)
    if not accepts(Not(goal), step):
        return None
    return at_round_points(goal, step, degree + 1) or step


def _degree_sets(family: Family, top: int) -> Iterator[list[int]]:
    """The degrees of the monomials to try: first a few, since low degrees need few units."""
    degrees = {*(range(top + 1) if family.bias else powers(family.activation)), *[1] * family.skip}
    for most in sorted({*range(1, min(top, 9)), *range(12, top, 4), top}):
        if kept := sorted(k for k in degrees if k <= most):
            yield kept


def _monomials(task: Task, degree: int, *, reduced: bool) -> Iterator[Term]:
    """If `reduced`, less those that lower ones make needless: on bits, x^2 is x."""
    columns = zip(*task.points or (), strict=True) if reduced else ()
    highest = [len(set(column)) - 1 for column in columns] or [degree] * len(task.inputs)

    def from_place(start: int, left: int) -> Iterator[list[tuple[Term, int]]]:
        if not left:
            yield []
        for k in range(start, len(highest)) if 0 < left <= sum(highest[start:]) else ():
            for n in range(min(left, highest[k]), 0, -1):
                for rest in from_place(k + 1, left - n):
                    yield [(var(task.inputs[k]), n), *rest]

    return (normal(product(factors)) if factors else ONE for factors in from_place(0, degree))


def _build(goal: Possible, pieces: Spline, outputs: list[Term], budget: Budget) -> Answer | None:
    from uaproof.search.construct.polynomial.building import networks

    if (activation := coefficients(pieces.pieces[0])) is not None:
        for net in networks(goal, activation, outputs, budget):
            if proof := try_network(goal, net, budget):
                return Answer(True, proof)
    return None


def _boxes(task: Task) -> Iterator[tuple[tuple[fmpq, fmpq], ...]]:
    """The box that bounds a domain with interior, and smaller ones around its middle."""
    from uaproof.search.tools.charts import charts
    from uaproof.search.tools.rounding import simplest

    for chart in charts(task.inputs, task.domain)[:2] if task.formulas else ():
        if chart.free == task.inputs and len(found := chart.parameters(400)):
            sides = [(max(low, -(2.0**20)), min(high, 2.0**20)) for low, high in chart.box]
            for share in (1, 1 - 2**-10, 1 / 2, 1 / 64):
                yield tuple(
                    (simplest(c + share * (low - c), 1e-9), simplest(c + share * (high - c), 1e-9))
                    for c, (low, high) in zip(found[len(found) // 2], sides, strict=True)
                )
