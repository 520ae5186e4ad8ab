"""Limits of formulas that oscillate for ever, between the values at their extremes."""

from contextlib import suppress
from dataclasses import replace
from functools import cmp_to_key

from flint import fmpq

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.analysis.laws import is_zero
from uaproof.kernel.analysis.rules.calculus import Squeeze, binders, context, scope
from uaproof.kernel.analysis.series import Coarse, Unsettled
from uaproof.kernel.analysis.sides import Germ, beside
from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import (
    NEG,
    POS,
    Term,
    compare,
    if_,
    num,
    substitute,
    var,
)
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.abstraction import outer_terms, replaced
from uaproof.search.formulas.boxes.nesting import nested_refutation
from uaproof.search.formulas.cases import solve
from uaproof.tactics.reals.absurd import Absurd

_LENGTH = 4
_REACHES = (1, 16, 4096)
_MOST_OSCILLATING = 4


def attempt(state: State, binder: Term, budget: Budget) -> Step | Sample | None:
    body, germs = beside(state, binder, _LENGTH)
    v = var(germs[0].name)
    body = context(state, binder).assume(scope(binder, v)).normal(body)
    try:
        sides = [_bounds(germ, body) for germ in germs]
        value, *others = (g.limit(t) for g, pair in zip(germs, sides, strict=True) for t in pair)
    except Unsettled:
        raise
    except (GaveUp, Rejected):
        return None
    if value is None or not all(other and is_zero(other - value, state) for other in others):
        return None
    left = compare(v, "<", binder.args[1])
    low, high = (
        substitute(a if a is b else if_(left, a, b), {v.data: var(binder.data[0])})
        for a, b in zip(sides[0], sides[-1], strict=True)
    )
    for reach in _REACHES:
        index = binders(state).index(binder)
        step = Squeeze(index, low, high, reach, _LENGTH, value, Absurd(), Absurd())
        following, outside = (expect(goal, State) for goal, _ in step.refute(state))
        with suppress(GaveUp):
            proof = nested_refutation(outside, budget)
            rest = solve(following, budget)
            return rest if isinstance(rest, Sample) else replace(step, proof=proof, then=rest)
    return None


def _bounds(germ: Germ, body: Term) -> tuple[Term, Term]:
    """The least and the greatest of the extreme cases, near the point."""

    def order(a: Term, b: Term) -> int:
        signs = germ.signs(germ.normal(a - b))
        return bool(signs & POS) - bool(signs & NEG)

    cases = [germ.form(t) for t in _extremes(germ, body, _MOST_OSCILLATING)]
    found = sorted(dict.fromkeys(t for t in cases if t), key=cmp_to_key(order))
    if not found or None in cases:
        raise GaveUp("An extreme case is undefined.")
    return found[0], found[-1]


def _extremes(germ: Germ, t: Term, depth: int) -> list[Term]:
    """The term with each oscillating part at the ends of its range. A square's least is at 0."""
    oscillating = [s for s in outer_terms(t) if _oscillates(germ, s)]
    tests = [
        s for s in outer_terms(t) if s.op == "if" and {*outer_terms(s.args[0])} & {*oscillating}
    ]
    if not oscillating:
        return [t]
    chosen = (tests or oscillating)[-1]
    if not depth:
        raise GaveUp("Too many parts oscillate.")
    if chosen.op == "if":
        ends = chosen.args[1:]
    elif chosen.op == "floor":
        ends = (chosen.args[0] - 1, chosen.args[0])
    else:
        low, high, *_ = ANALYTIC[chosen.op].range
        ends = tuple(num(end) for end in (low, fmpq(), high) if end is not None)
    cases = (germ.state.normal(replaced(t, {chosen: end})) for end in ends)
    return [found for case in cases for found in _extremes(germ, case, depth - 1)]


def _oscillates(germ: Germ, t: Term) -> bool:
    if t.op in ANALYTIC and ANALYTIC[t.op].growth == "bounded" and "smooth" in t.ops:
        return germ.name in t.free
    if t.op not in ("sin", "cos", "floor") or germ.name not in t.free:
        return False
    try:
        return germ.limit(t.args[0]) is None
    except Coarse:
        return True
