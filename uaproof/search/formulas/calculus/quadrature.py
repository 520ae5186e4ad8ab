"""Enclosures of an integral with no closed form, by polynomials that are proved to be close."""

from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np
from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.claims.tasks import is_one_of
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import BINDERS, Term, all_of, compare, subterms, var
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.calculus.drafts import enclosed, justified
from uaproof.search.formulas.calculus.polynomial_fit import PiecewiseFit, Span, values
from uaproof.search.formulas.cases import solution_of, solve, split

ACCURACIES = (2**-3, 2**-5, 2**-7, 2**-10, 2**-15, 2**-21, 2**-28, 2**-36)
"""Relative to the largest value of the integrand."""
FEW_BOXES = 200
MOST_PARAMETERS = 2
NARROWEST = 2**-7
"""The span of a parameter that is still halved, relative to the length of the integral."""


def attempt(state: State, binder: Term, budget: Budget) -> Step | Sample | None:
    """Enclose an integral more and more closely, until that is enough."""
    if "smooth" in binder.ops or len(binder.free) > MOST_PARAMETERS:
        return None
    if binder.free and (sample := by_trial(state, budget)) is not None:
        return sample
    spans = _spans(state, binder)
    if spans is None:
        return None
    sample = None
    found: Step | Sample | None
    with suppress(GaveUp):
        fitter = PiecewiseFit(state, binder, spans, budget)
        for accuracy in ACCURACIES:
            step = fitter.draft(accuracy)
            value, following = step.outcome(state, binder)
            if not spans or all_of(following.conditions()).ops & BINDERS:
                found = solve(following, budget)
            else:
                found = None if _promising(following) else enclosed(following, FEW_BOXES, budget)
            if isinstance(found, Step):
                return justified(state, binder, replace(step, value=value, then=found), budget)
            if fitter.is_rough:
                return _halved(state, fitter, budget)
            sample = None if spans or value is None or _is_tight(state, binder, value) else found
    return sample


def _spans(state: State, binder: Term) -> dict[str, Span] | None:
    spans = {}
    for name in sorted(binder.free):
        low, high, *_ = state.box(name)
        if low is None or high is None:
            return None
        spans[name] = float(low), float(high)
    return spans


def _halved(state: State, fitter: PiecewiseFit, budget: Budget) -> Step | Sample | None:
    name, (a, b) = max(fitter.spans.items(), key=lambda item: item[1][1] - item[1][0])
    low, high, *_ = state.box(name)
    if low is None or high is None or b - a < NARROWEST * (fitter.hull[1] - fitter.hull[0]):
        return None
    return split(state, compare(var(name), ">", (low + high) / 2), budget)


def by_trial(state: State, budget: Budget) -> Sample | None:
    for point in _promising(state)[:2]:
        if sample := solution_of(state.assume(point), budget):
            return sample
    return None


def _promising(state: State) -> list[Term]:
    """Those of a few plain points that floats take for solutions, each as a condition."""
    conditions = all_of(state.conditions())
    names = sorted(conditions.free)
    if state.absurd or not 0 < len(names) <= MOST_PARAMETERS + 1 or "smooth" in conditions.ops:
        return []
    points = list(product(*(_trials(state, name) for name in names)))
    columns = np.array([[float(v) for v in point] for point in points]).T
    [found] = np.nonzero(values(conditions, dict(zip(names, columns, strict=True))))
    return [is_one_of(names, [points[index]]) for index in found]


def _trials(state: State, name: str) -> list[fmpq]:
    low, high, *_ = state.box(name)
    if low is not None and high is not None:
        return [low + (high - low) * fmpq(k, 8) for k in (4, 0, 8, 2, 6, 1, 3, 5, 7)]
    start = next((end for end in (low, high) if end is not None), fmpq())
    return [start + side * fmpq(k, 4) for k in (4, 8, 2, 1, 20) for side in (1, -1)]


def _is_tight(state: State, binder: Term, value: Term) -> bool:
    """Whether some comparison is all but an equation if the integral has this value."""
    at = values(value, {})
    tests = [t.args[0] for t in subterms(*state.conditions()) if t.op == "cmp" and not t.free]
    near = State().knowing({binder: value})
    gaps = [values(near.normal(p), {}) for p in tests if binder in subterms(p)]
    return any(abs(gap) < 1e-9 * (1 + abs(at)) for gap in gaps)
