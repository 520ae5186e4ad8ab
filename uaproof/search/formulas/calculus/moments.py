"""Products of integrals, and hypotheses about them: expand each, and use Cauchy and Schwarz."""

from contextlib import suppress
from itertools import combinations

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.analysis.rules.integrals import Comparison, Summand
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import (
    BINDERS,
    NIL,
    ONE,
    POS,
    TRUE,
    Term,
    compare,
    fresh,
    product,
    var,
)
from uaproof.search.budget import Budget
from uaproof.search.formulas.abstraction import Abstraction
from uaproof.search.formulas.boxes.nesting import Chain
from uaproof.search.formulas.calculus.merging import as_integral
from uaproof.search.formulas.calculus.outline import Outline, integrals
from uaproof.search.tools.polynomials import by_monomial
from uaproof.tactics.reals.absurd import Absurd

_MOST_MOMENTS = 10


def by_moments(state: State, budget: Budget) -> Step:
    """For smooth integrands on one finite interval. Raises GaveUp."""
    found = {t: as_integral(t) for t in integrals(state)}
    first = next(iter(found.values()))
    low, high = first.low, first.high
    if not (low and high) or not all(
        p[2:] == first[2:] and is_smooth(p.body) for p in found.values()
    ):
        raise GaveUp("The integrals are not of one kind.")
    u = var(fresh(first.variable, *state.conditions(), *map(var, state.solved)))
    outline, moments = Outline(state, budget), {ONE: high - low}

    def compared(signs: int, *weighted: tuple[Term, Term]) -> Comparison:
        terms = tuple(Summand(weight, t, u) for weight, t in weighted)
        return Comparison(terms, u.data, low, high, signs, Absurd(), Absurd())

    def moment(m: Term) -> Term:
        return Integral(m, u.data, low, high).term()

    for integral, parts in found.items():
        weights = by_monomial(state.normal(parts.at(u)), u.data)
        moments |= {m: moment(m) for m in weights}
        outline.add(compared(NIL, (-ONE, integral), *((w, moment(m)) for m, w in weights.items())))
    if len(moments) > _MOST_MOMENTS:
        raise GaveUp("The integrands have too many terms.")
    is_ordered = state.normal(compare(low, "<=", high)) is TRUE
    roots = [root for m in moments if is_ordered and (root := _square_root(m))]
    for f in roots:
        outline.add(compared(NIL | POS, (ONE, moment(normal(f * f)))))
    for m in moments:
        with suppress(GaveUp):
            outline.evaluate(moment(m))
    chain = Chain(outline.state, budget)
    for f, g in combinations(roots, 2):
        if (mixed := normal(f * g)) in moments:
            products = normal(f * f), mixed, normal(g * g)
            _cauchy_schwarz(chain, compare(low, "<=", high), *map(moment, products))
    named = Abstraction(chain.state, lambda t: t.op in BINDERS)
    return outline.ending_in(chain.ending_in(named.refute(budget)))


def _square_root(m: Term) -> Term | None:
    is_square = all(n % 2 == 0 for _, n in factors(m))
    return normal(product((atom, n // 2) for atom, n in factors(m))) if is_square else None


def _cauchy_schwarz(chain: Chain, is_ordered: Term, a: Term, b: Term, c: Term) -> None:
    """Add b^2 <= a*c for the integrals of f^2, f*g and g^2, by that of (p*f - q*g)^2."""
    p, q = (var(fresh(name, a, b, c, is_ordered)) for name in "pq")
    negative = compare(p**2 * a - 2 * p * q * b + q**2 * c, "<", 0)
    uses = [{p.data: b, q.data: a}, {p.data: c + 1, q.data: 2 * b}]
    chain.exclude_each([is_ordered, negative], uses)
    x, y, z = var("a"), var("b"), var("c")
    given = [compare(x, ">=", 0), compare(x * (x * z - y**2), ">=", 0)]
    given.append(compare((z + 1) ** 2 * x - 4 * y**2, ">=", 0))
    chain.exclude([*given, compare(y**2, ">", x * z)], {"a": a, "b": b, "c": c})
