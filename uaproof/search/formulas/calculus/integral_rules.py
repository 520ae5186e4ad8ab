"""Integrals with no closed form, by linearity, additivity, substitution, symmetry and order."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.analysis.laws import is_zero, simplified
from uaproof.kernel.analysis.rules.integrals import Comparison, CutIntegral, Summand
from uaproof.kernel.analysis.series import Unsettled, sign
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import (
    BINDERS,
    NEG,
    NIL,
    ONE,
    POS,
    TRUE,
    ZERO,
    Term,
    compare,
    product,
    subterms,
    var,
)
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.abstraction import outer_terms
from uaproof.search.formulas.calculus import nested_integrals
from uaproof.search.formulas.calculus.drafts import Drafter
from uaproof.search.formulas.calculus.merging import (
    as_integral,
    comparisons,
    merged,
    weighted_integrals,
)
from uaproof.search.formulas.calculus.moments import by_moments
from uaproof.search.formulas.calculus.outline import Outline, integrals
from uaproof.search.formulas.cases import first_literal, solve, split
from uaproof.search.guards import operators
from uaproof.search.tools.polynomials import zero_of
from uaproof.tactics.reals.absurd import Absurd

_MOST_CUTS = 8


def attempt(state: State, budget: Budget) -> Step | Sample | None:
    with suppress(GaveUp):
        if (unnested := nested_integrals.attempt(state, budget)) is not None:
            return unnested
    if not integrals(state):
        return None
    outline = Outline(state, budget)
    with suppress(GaveUp):
        _show_all_to_exist(outline)
        if outline.links:
            found = solve(outline.state, budget)
            return outline.ending_in(found) if isinstance(found, Step) else found
        if (test := _open_case(state)) is not None:
            return split(state, test, budget)
        for method in _methods(state, budget):
            with suppress(GaveUp):
                return method()
    return None


def _show_all_to_exist(outline: Outline) -> None:
    for integral in integrals(outline.state):
        outline.show_to_exist(integral)


def _open_case(state: State) -> Term | None:
    """A test on integrals from a clause or a kink, which a case analysis leaves alone."""
    tests = [first_literal(c) for c in state.pending]
    kinks = (t for t in outer_terms(*state.literals()) if t.op == "relu")
    tests += [compare(t.args[0], ">", 0) for t in kinks]
    return next((t for t in tests if t.op == "cmp" and t.ops & BINDERS and state.defines(t)), None)


def _methods(state: State, budget: Budget) -> Iterator[Callable[[], Step | Sample]]:
    cuts = (False, True) if _cut(state) else (False,)
    for use in (_cancelling, _with_value):
        yield from (partial(_by_merging, state, budget, cut, use) for cut in cuts)
    if "limit" in operators(state) and "smooth" not in operators(state):
        from uaproof.search.formulas.calculus import tails  # it loads numpy

        yield partial(tails.attempt, state, budget)
    yield from (partial(_by_merging, state, budget, cut, _with_sign) for cut in cuts)
    yield partial(by_moments, state, budget)


def _cut(state: State) -> CutIntegral | None:
    """At a kink or another integral's end: one inside, or one to which both ends are joined."""
    found = {t: as_integral(t) for t in integrals(state)}
    spans = {frozenset((p.low, p.high)) for p in found.values()}
    points = dict.fromkeys(end for p in found.values() for end in (p.low, p.high) if end)
    for p in found.values():
        kinks = (t.args[0] for t in outer_terms(normal(p.body)) if t.op == "relu")
        points |= {zero[0]: None for t in kinks if (zero := zero_of(t, p.variable))}
    for is_inside in (True, False):
        for t, p in found.items():
            for at in (end for end in points if end not in (p.low, p.high)):
                joined = all(frozenset((end, at)) in spans for end in (p.low, p.high))
                if state.normal(p.holds(at, "<=")) is TRUE if is_inside else joined:
                    return CutIntegral(t, at, Absurd())
    return None


Use = Callable[[Outline, Comparison, Term, int], None]
"""Adds what a comparison shows, given the rest of the literal and the literal's signs."""


def _by_merging(state: State, budget: Budget, is_cut: bool, use: Use) -> Step:
    """Write the integrals of one literal as one."""
    start = Outline(state, budget)
    while is_cut and len(start.links) < _MOST_CUTS and (cut := _cut(start.state)):
        start.add(cut)
    _show_all_to_exist(start)
    for literal in start.state.literals():
        weighted, rest = weighted_integrals(literal.args[0]) or ([], ONE)
        for step in comparisons(start.state, weighted) if weighted else ():
            outline = Outline(start.state, budget)
            try:
                use(outline, step, rest, literal.data)
                return start.ending_in(outline.close())
            except Unsettled:
                raise
            except (GaveUp, Rejected):  # A substitution is a guess.
                continue
    return start.close()


def _cancelling(outline: Outline, step: Comparison, rest: Term, signs: int) -> None:
    """The one integrand is 0."""
    inside, body = merged(outline.state, step)
    if not is_zero(body, inside):
        raise GaveUp("The integrands do not cancel.")
    outline.add(step)


def _with_value(outline: Outline, step: Comparison, rest: Term, signs: int) -> None:
    """The one integrand has an antiderivative."""
    body = merged(outline.state, step)[1]
    orders = [t.data[1] for t in subterms(body) if t.op == "smooth" and step.variable in t.free]
    if orders and not any(orders):
        raise GaveUp("An arbitrary function has no antiderivative.")
    _with_closed_form(outline, step, -ONE, body)


def _with_closed_form(outline: Outline, step: Comparison, weight: Term, body: Term) -> None:
    known = Integral(body, step.variable, step.low, step.high).term()
    outline.add(
        replace(step, summands=(*step.summands, Summand(weight, known, var(step.variable))))
    )
    outline.evaluate(known)


def _with_sign(outline: Outline, step: Comparison, rest: Term, signs: int) -> None:
    """The literal fails at each point, with its constant spread between the ends."""
    if signs in (NIL, NEG | POS):
        raise GaveUp("The literal is no inequality.")
    way = 1 if signs & NEG else -1
    terms = tuple(replace(s, weight=normal(way * s.weight)) for s in step.summands)
    step = replace(step, summands=terms, signs=POS if signs & NIL else NIL | POS)
    if step.high is None:
        _with_a_density(outline, step, normal(way * rest))
        return
    low, high = step.low, step.high
    if sign(outline.state, outline.state.normal(high - low)) < 0:
        low, high = high, low
    weight = outline.state.normal(way * rest / (high - low))
    _with_closed_form(outline, replace(step, low=low, high=high), weight, ONE)


def _with_a_density(outline: Outline, step: Comparison, rest: Term) -> None:
    """On a half-line, spread the constant as the exponential that every term has is spread."""
    body = merged(outline.state, step)[1]
    if ZERO in (rest, body):
        outline.add(step)
        return
    first, *others = (dict(factors(m)) for m, _ in summands(body))
    shared = [(a, n) for a, n in first.items() if all(other.get(a) == n for other in others)]
    density = product((a, n) for a, n in shared if a.op == "exp" or step.variable not in a.free)
    whole = Integral(density, step.variable, step.low, None).term()
    mass = simplified(Drafter(outline.budget, with_sympy=False).closed(outline.state, whole))
    _with_closed_form(outline, step, outline.state.normal(rest / mass), density)
