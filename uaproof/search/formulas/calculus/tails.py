"""Enclosures of integrals with an infinite end: quadrature up to a cut, and a bound beyond it."""

from dataclasses import replace

import numpy as np

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.analysis.rules.calculus import binders
from uaproof.kernel.analysis.rules.integrals import Comparison, CutIntegral, Summand
from uaproof.kernel.claims.networks import exact
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import NIL, ONE, POS, Term, all_of, call, num, var
from uaproof.numeric.floats import evaluate
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.abstraction import outer_terms
from uaproof.search.formulas.calculus.merging import as_integral
from uaproof.search.formulas.calculus.outline import Outline, integrals
from uaproof.search.formulas.calculus.polynomial_fit import PiecewiseFit, values
from uaproof.search.formulas.calculus.quadrature import ACCURACIES, by_trial
from uaproof.search.tools.rounding import floor_log2
from uaproof.tactics.reals.absurd import Absurd

_TIE = 1e-9
"""Floats cannot tell a comparison that is closer than this."""
_CUTS = (2, 3, 4, 5, 6, 8, 12, 16, 32, 64, 256, 1024, 4096)
"""Distances from the finite end, or from 0."""
_BEYOND = np.geomspace(1, 1e6, 2000)


def attempt(state: State, budget: Budget) -> Step | Sample:
    """Raises GaveUp."""
    conditions = all_of(state.conditions())
    if conditions.free and (sample := by_trial(state, budget)):
        return sample
    if any(t.free for t in integrals(state)):
        raise GaveUp("An improper integral has parameters.")
    if not conditions.free:
        gaps = [values(t.args[0], {}) for t in outer_terms(conditions) if t.op == "cmp"]
        if not all(abs(gap) > _TIE for gap in gaps):
            raise GaveUp("The comparison is all but an equation.")
        if values(conditions, {}):
            return Sample({})
    for accuracy in ACCURACIES[1:]:
        outline = Outline(state, budget)
        for integral in integrals(state):
            _enclose(outline, integral, accuracy)
        if (proof := outline.contradiction()) is not None:
            return outline.ending_in(proof)
    raise GaveUp("No enclosure is close enough.")


def _enclose(outline: Outline, integral: Term, accuracy: float) -> None:
    parts = as_integral(integral)
    if not (parts.low and parts.high):
        parts = _without_the_tail(outline, parts, accuracy)
    if (binder := outline.state.normal(parts.term())) in binders(state := outline.state):
        step = PiecewiseFit(state, binder, {}, outline.budget).draft(accuracy)
        value, _ = step.outcome(state, binder)
        outline.add(replace(step, index=binders(state).index(binder), value=value))


def _without_the_tail(outline: Outline, parts: Integral, accuracy: float) -> Integral:
    """Cut where the integrand falls below K/t^2, for a K that makes the rest negligible."""
    side, t = 1 if parts.low else -1, var(parts.variable)
    start = max(0, int(side * float(evaluate(expect(parts.low or parts.high, Term), {}))) + 1)
    size = float(values(parts._replace(body=call("abs", parts.body)).term(), {}))
    if not 0 < size < np.inf:
        raise GaveUp("The integral is past the range of floats.")
    for cut in (start + distance for distance in _CUTS):
        bound, far = 2.0 ** floor_log2(accuracy * size * cut), cut * _BEYOND
        if (
            np.nanmax(abs(evaluate(parts.body, {t.data: side * far})) * far**2, initial=0)
            < bound / 4
        ):
            break
    else:
        raise GaveUp("The integrand decays too slowly.")
    outline.add(CutIntegral(outline.state.normal(parts.term()), num(side * cut), Absurd()))
    below, above = parts._replace(high=num(side * cut)), parts._replace(low=num(side * cut))
    near, tail = (below, above)[::side]
    outline.show_to_exist(tail.term())
    majorant = Integral(exact(float(bound)) / t**2, t.data, num(cut), None).term()
    for weight in (ONE, -ONE):
        terms = Summand(ONE, majorant, t), Summand(weight, tail.term(), side * t)
        outline.add(Comparison(terms, t.data, num(cut), None, NIL | POS, Absurd(), Absurd()))
    outline.evaluate(majorant)
    return near
