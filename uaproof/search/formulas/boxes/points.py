"""Solutions of a state: found in floats, and confirmed in balls."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from flint import fmpq

from uaproof.kernel.analysis.boxes import compared
from uaproof.kernel.analysis.germs import RATIONAL
from uaproof.kernel.analysis.laws import Laws
from uaproof.kernel.claims.networks import exact
from uaproof.kernel.claims.rules.witness import Root
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.polynomials import irreducibles
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import NIL, ZERO, Term, all_of, num, substitute, var
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.boxes.closed_forms import arguments, is_solution, recognised
from uaproof.search.formulas.boxes.hill_climbing import Points, Space, margin
from uaproof.search.tools.bisection import bisected, first_sign_change
from uaproof.search.tools.polynomials import degree, zero_of
from uaproof.search.tools.rounding import last_place, multiple_below, significant


def find(state: State, budget: Budget) -> Sample | None:
    conditions = state.conditions()
    names = sorted(frozenset().union(*(c.free for c in conditions)))
    if not names:
        return None
    space = Space(state, names)
    equations = [c for c in conditions if c.op == "cmp" and c.data == NIL]
    for values in _vertices(conditions, names[0]) if len(names) == 1 else ():
        if is_solution(conditions, values):
            return Sample(values)

    def height(sample: Points) -> Floats:
        least: Floats = np.minimum.reduce([margin(c, sample) for c in conditions])
        return least

    drawn = space.draw(3000, conditions)
    points, heights = space.climb(height, drawn, 12 + 6 * min(len(names), 6), budget)
    promising = points[heights > -1e-4]
    nearest = drawn[height(space.named(drawn)) >= 0]
    nearest = nearest[np.argsort(abs(nearest).sum(axis=1), kind="stable")]
    for point in (*nearest[:2], *promising[:3]):
        for values in exact_points(state, names, point):
            if is_solution(conditions, values):
                return Sample(values)
    for point in promising[abs(promising).max(axis=1) < 1e6]:
        for values in _at_simple_arguments(conditions, state, names, point):
            if is_solution(conditions, values):
                return Sample(values)
    if (p := _common_factor(equations)) is not None:
        others = [c for c in conditions if c not in equations]
        promising = np.concatenate([_crossed(p, others, space, drawn), promising])
        for point in promising[np.argsort(abs(promising).sum(axis=1), kind="stable")]:
            if found := _root_near(p, others, state, space, point):
                return found
    return None


def _common_factor(equations: Sequence[Term]) -> Term | None:
    """The side of the one equation from which any others follow, as its multiples."""
    sides = sorted((e.args[0] for e in equations), key=degree)
    for p in sides[1:]:
        parts = (normal(sides[0] / f) for f, _ in irreducibles(Laws(State()).fraction(p)[0])[1])
        if not any(part.op == "num" for part in parts):
            return None
    return sides[0] if sides else None


def _vertices(conditions: Sequence[Term], name: str) -> Iterator[dict[str, Term]]:
    """The vertex of each quadratic argument, where a bump may be too thin to be sampled."""
    for argument in arguments([p for c in conditions for p in compared(c)])[:24]:
        if argument.ops <= RATIONAL and (zero := zero_of(normal(derivative(argument, name)), name)):
            yield {name: zero[0]}


def exact_points(state: State, names: Sequence[str], point: Floats) -> Iterator[dict[str, Term]]:
    """Exact points near one in floats, the simplest first. An end of a side stays that end."""
    coordinates = dict(zip(names, map(float, point), strict=True))
    if not np.isfinite(point).all():
        return
    ends = {
        name: num(end)
        for name, value in coordinates.items()
        for end in state.box(name)[:2]
        if end is not None and float(end) == value
    }
    known = {n: recognised(v, 1e-5 * (1 + abs(v))) for n, v in coordinates.items()}
    tried = [{n: (known[n] or [num(significant(v, 3))])[0] for n, v in coordinates.items()}]
    tried += [
        {n: num(significant(v, digits)) for n, v in coordinates.items()} for digits in (3, 6, 10)
    ]
    tried += [{n: num(exact(v)) for n, v in coordinates.items()}]
    for k, values in enumerate(tried):
        if values not in tried[:k]:
            yield values | ends


def _at_simple_arguments(
    conditions: Sequence[Term], state: State, names: Sequence[str], point: Floats
) -> Iterator[dict[str, Term]]:
    """Exact points near one in floats, at which an affine argument is a simple constant."""
    values = next(exact_points(state, names, point))
    for argument in arguments([p for c in conditions for p in compared(c)])[:4]:
        near = float(evaluate(argument, dict(zip(names, point, strict=True))))
        for constant, name in product(recognised(near, 1e-3), sorted(argument.free)):
            if zero := zero_of(normal(argument - constant), name):
                yield values | {name: normal(substitute(zero[0], values))}


def _crossed(p: Term, others: Sequence[Term], space: Space, points: Floats) -> Floats:
    """Zeros of p, by bisection between points that pass the other conditions."""
    points = points[evaluate(all_of(others), space.named(points))]
    points = points[np.argsort(abs(points).max(axis=1) > 10, kind="stable")]
    values = evaluate(p, space.named(points))
    below, above = points[values < 0][:8], points[values > 0][:8]
    below, above = below[: len(above)], above[: len(below)]
    return bisected(below, above, lambda x: evaluate(p, space.named(x)) < 0, 60)


def _root_near(
    p: Term, others: Sequence[Term], state: State, space: Space, point: Floats
) -> Sample | None:
    """A zero of p along one axis, between two near points at which the other conditions hold."""
    for values in exact_points(state, space.names, point):
        for name, start in zip(space.names, point, strict=True):
            rest = {n: v for n, v in values.items() if n != name}
            f = normal(substitute(p, rest))
            if f.free != {name} or not f.ops <= RIGID - {"smooth"}:
                continue
            for low, high in _crossings(f, name, float(start)):
                ends = [rest | {name: num(end)} for end in (low, high)]
                changes = is_true(substitute(f, ends[0]) * substitute(f, ends[1]), "<", ZERO)
                if changes and all(is_solution(others, end) for end in ends):
                    return Sample(rest | {name: var(name)}, roots=(Root(name, f, low, high),))
    return None


def _crossings(f: Term, name: str, start: float) -> Iterator[tuple[fmpq, fmpq]]:
    """Narrow intervals around the nearest change of sign on each side of the start."""
    for side in (1, -1):
        grid = start + side * (1e-9 + abs(start)) * np.array([-1e-4, *np.logspace(-4, 0, 40)])
        if (root := first_sign_change(lambda x: evaluate(f, {name: x}), grid, 33, 7)) is not None:
            for digits, room in ((7, 0), (7, 1), (12, 1)):
                step = last_place(abs(root) + 1e-30, digits)
                below = multiple_below(exact(root), step)
                yield below - room * step, below + (1 + room) * step
