"""Functions for a counterexample: solve for their values where the claim looks, and join those."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, pairwise

from flint import fmpq

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.claims.instances import Choice, skolemised
from uaproof.kernel.claims.propositions import Exists, Holds
from uaproof.kernel.claims.rules.witness import Point
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.logic import at, function, implies
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    BINDERS,
    LOGICAL,
    ONE,
    SCOPES,
    ZERO,
    Term,
    X,
    all_of,
    call,
    compare,
    if_,
    make,
    negation,
    num,
    rewrite,
    subterms,
    term,
    total,
    var,
)
from uaproof.search.budget import Budget
from uaproof.search.plan import proof_of
from uaproof.search.sizes.problem import Values

_MOST_PLACES = 8
"""Terms at which each quantifier is instantiated."""
_MOST_VALUES = 16
"""Values of arbitrary functions that are solved for."""


def solution(conditions: Sequence[Term], budget: Budget) -> Values | None:
    """Values that solve the conditions, as far as their quantifiers tell at a few places."""
    ground = _weakened(all_of(conditions), [ZERO, ONE, -ONE, num(fmpq(1, 2))])
    if ground.ops & LOGICAL:
        return None
    proof = proof_of(Exists((ground,)), budget)
    if not isinstance(proof, Point) or proof.roots:
        return None
    values = {name: proof.values.get(name, var(name)) for name in ground.free}
    return {name: normal(t, dict.fromkeys(t.free, ZERO)) for name, t in values.items()}


def _weakened(condition: Term, places: Sequence[Term], truth: bool = True) -> Term:
    """A condition that follows from this one, with no quantifier and no calculus on functions."""
    t = condition
    if t.op == "not":
        return negation(_weakened(t.args[0], places, not truth))
    if t.op in ("and", "or"):
        return make(t.op, tuple(_weakened(part, places, truth) for part in t.args))
    if t.op == "forall" and truth and t.data[1] == "real":
        return all_of(_weakened(at(t, place), places) for place in places)
    is_opaque = t.ops & (SCOPES - BINDERS) or (t.ops & BINDERS and "apply" in t.ops)
    return make("true" if truth else "false") if is_opaque else t


def functions(claim: Universal, sizes: Values, budget: Budget) -> Iterator[Values]:
    """Functions with the values that a counterexample needs: joined by lines, and by jumps."""
    with suppress(Rejected, TooLarge):
        if graphs := _graphs(claim, sizes, budget):
            for join in (_broken_line, _staircase):
                yield {name: function(("x",), join(graphs[name])) for name in claim.functions}


def _graphs(
    claim: Universal, sizes: Values, budget: Budget
) -> dict[str, list[tuple[fmpq, fmpq]]] | None:
    choice, body = Choice(replace(claim, functions=()), sizes), expect(claim.body, Holds)
    given = [surely(choice.term(c)) for c in (*claim.hypotheses, body.domain)]
    failure = skolemised(all_of([*given, negation(surely(choice.term(body.formula)))]))
    places = dict.fromkeys(t.args[0] for t in _applications(_weakened(failure, ())))
    ground = _weakened(failure, list(islice(places, _MOST_PLACES)) or [ZERO, ONE])
    uses = _applications(ground)
    if len(uses) > _MOST_VALUES:
        return None
    unknowns: dict[Term, Term] = {}

    def named(t: Term) -> Term:
        return unknowns.setdefault(t, var(f"value@{len(unknowns)}"))

    ground = rewrite(ground, "apply", named)
    congruence = [
        implies(compare(a.args[0], "==", b.args[0]), compare(unknowns[a], "==", unknowns[b]))
        for a, b in combinations(unknowns, 2)
        if a.data == b.data
    ]
    if (values := solution([ground, *congruence], budget)) is None:
        return None
    graphs: dict[str, dict[fmpq, fmpq]] = {name: {} for name in claim.functions}
    for use, unknown in unknowns.items():
        x, y = (normal(t, dict.fromkeys(t.free, ZERO) | values) for t in (use.args[0], unknown))
        if x.op != "num" or y.op != "num":
            return None
        graphs[use.data][x.data] = y.data
    return {name: sorted(graph.items()) or [(fmpq(), fmpq())] for name, graph in graphs.items()}


def _applications(t: Term) -> list[Term]:
    return [s for s in subterms(t) if s.op == "apply"]


def _broken_line(graph: Sequence[tuple[fmpq, fmpq]]) -> Term:
    """It is constant beyond the ends, so it keeps bounds, monotony and a Lipschitz constant."""
    slopes = [fmpq(), *((d - b) / (c - a) for (a, b), (c, d) in pairwise(graph)), fmpq()]
    bends = zip(graph, pairwise(slopes), strict=True)
    kinks = [
        (after - before) * call("relu", X - x)
        for (x, _), (before, after) in bends
        if before != after
    ]
    return normal(total([term(graph[0][1]), *kinks]))


def _staircase(graph: Sequence[tuple[fmpq, fmpq]]) -> Term:
    value = term(graph[-1][1])
    for (_, y), (x, following) in reversed(list(pairwise(graph))):
        value = value if y == following else if_(compare(X, "<", x), y, value)
    return value
