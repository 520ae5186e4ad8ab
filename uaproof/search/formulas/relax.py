"""The linear relaxation of a system: each monomial is an unknown of its own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import NamedTuple

from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.core.polynomials import linear, summands
from uaproof.kernel.core.ranges import sign_of
from uaproof.kernel.core.rules.combine import Combine, floor_gaps
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import NEG, NIL, ONE, POS, Term, call
from uaproof.search.tools.simplex import Constraint, Farkas, feasible

_MANY = 200
"""Monomials from which their own bounds are tried first, since a tableau grows as their square."""
_ENTRIES = 20_000_000
"""The largest tableau, which takes about a gigabyte once its entries fill in."""


class Fact(NamedTuple):
    """A product of `factors`, whose normal form is `value`, with signs that `Combine` can see."""

    factors: tuple[Term, ...]
    value: Term
    signs: int


def facts_of(state: State) -> list[Fact]:
    """The state's inequalities and equations, and the ranges of the monomials in them."""
    literals = [c for c in state.literals() if "net" not in c.ops and state.defines(c.args[0])]
    found = [Fact(c.args[:1], c.args[0], c.data) for c in literals if c.data != NEG | POS]
    monomials = unknowns(c.args[0] for c in literals)
    return found + [fact for m in monomials if m.op != "var" for fact in range_facts(state, m)]


def range_facts(state: State, m: Term) -> Iterator[Fact]:
    """What is known of a monomial by its form."""
    if not state.defines(m):
        return
    low, high, low_open, high_open = state.range(m)
    for end, signs in ((low, POS | NIL * (not low_open)), (high, NEG | NIL * (not high_open))):
        if end is not None:
            gap = linear([(m, 1), (ONE, -end)])
            yield Fact((gap,), gap, signs)
    if m.op == "floor":
        yield from (Fact((gap,), state.normal(gap), signs) for gap, signs in floor_gaps(m).items())
    if m.op == "relu":
        mirror = call("relu", -m.args[0])
        yield Fact((mirror,), state.normal(mirror), NIL | POS)


def relax(facts: Sequence[Fact], effort: float = inf) -> dict[Term, fmpq] | Combine:
    """Values of the monomials that satisfy the facts, or the combination that contradicts them."""
    if len(unknowns(fact.value for fact in facts)) < _MANY:
        return _by_pivots(facts, effort)
    bounds, joint = defaultdict[Term, list[Fact]](list), list[Fact]()
    for fact in facts:
        own = unknowns([fact.value])
        (bounds[next(iter(own))] if len(own) == 1 else joint).append(fact)
    model: dict[Term, fmpq] = {}
    for alone in bounds.values():
        if isinstance(found := _by_pivots(alone, effort), Combine):
            return found
        model |= found
    linked = unknowns(fact.value for fact in joint)
    rest = joint + [fact for m in linked for fact in bounds[m]]
    corner = {m: model.get(m, fmpq()) for m in linked}
    for fact in joint:
        for way in _ways(fact):
            if isinstance(found := _extreme(fact, way, bounds), Combine):
                return found
            corner |= found
    if all(sign_of(value_in(fact.value, corner)) & fact.signs for fact in rest):
        return model | corner
    found = _by_pivots(rest, effort)
    return found if isinstance(found, Combine) else model | found


def _ways(fact: Fact) -> list[int]:
    """The signs of the multiples of a fact that are at least 0."""
    return [way for way, barred in ((1, NEG), (-1, POS)) if not fact.signs & barred]


def value_in(p: Term, values: dict[Term, fmpq]) -> fmpq:
    """A normal form at these values of its monomials, and 0 for any other."""
    return sum((c if m is ONE else c * values.get(m, 0) for m, c in summands(p)), fmpq())


def _extreme(fact: Fact, way: int, bounds: dict[Term, list[Fact]]) -> dict[Term, fmpq] | Combine:
    """Where the bounds let `way` times a fact be largest, or the proof that it fails even there."""
    corner, used = {}, [(fmpq(way), fact)]
    for m, c in summands(fact.value):
        limits = []
        for bound in () if m is ONE else bounds[m]:
            slope = dict(summands(bound.value))[m]
            if (1 if (weight := -way * c / slope) > 0 else -1) in _ways(bound):
                end = -value_in(bound.value, {}) / slope
                limits.append(((way * c * end, bound.signs & NIL), end, weight, bound))
        if limits:
            _, corner[m], weight, bound = min(limits, key=lambda limit: limit[0])
            used.append((weight, bound))
    most, is_reached = way * value_in(fact.value, corner), all(f.signs & NIL for _, f in used)
    if len(corner) == len(unknowns([fact.value])) and (most < 0 or not (most or is_reached)):
        return Combine(tuple((weight, f.factors) for weight, f in used))
    return corner


def _by_pivots(facts: Sequence[Fact], effort: float) -> dict[Term, fmpq] | Combine:
    monomials = unknowns(fact.value for fact in facts)
    if len(facts) * len(monomials) > _ENTRIES:
        raise GaveUp("A linear system is too large for exact pivots.")
    result = feasible(
        [constraint(f.value, f.signs, monomials) for f in facts], len(monomials), effort
    )
    if isinstance(result, Farkas):
        return Combine(
            tuple((weight, facts[i].factors) for i, weight in result.multipliers.items())
        )
    return dict(zip(monomials, result, strict=True))


def unknowns(polynomials: Iterable[Term]) -> dict[Term, int]:
    """The monomials of normal forms, numbered."""
    found = dict.fromkeys(m for p in polynomials for m, _ in summands(p) if m is not ONE)
    return {m: i for i, m in enumerate(found)}


def constraint(p: Term, signs: int, monomials: dict[Term, int]) -> Constraint:
    weights, constant = [fmpq()] * len(monomials), fmpq()
    for m, c in summands(p):
        if m is ONE:
            constant = c
        else:
            weights[monomials[m]] = c
    return Constraint(weights, constant, signs)
