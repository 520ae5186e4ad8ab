"""Logarithms of sums of exponentials, compared by Gibbs' inequality.

The terms of such a sum, divided by it, are probabilities. For two such lists p and q, the mean
under p of log p - log q is at least 0. That gives the bounds by the maximum and the mean,
monotonicity, the Lipschitz constant and convexity.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import permutations

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.germs import RATIONAL
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import (
    ANY,
    NIL,
    ONE,
    ZERO,
    Term,
    all_of,
    any_of,
    call,
    compare,
    negation,
    subterms,
    total,
    var,
)
from uaproof.search.budget import Budget
from uaproof.search.formulas import algebra
from uaproof.search.formulas.abstraction import by_linear_cases, constant_facts, outer_terms
from uaproof.search.formulas.boxes.nesting import Chain, is_nested
from uaproof.search.formulas.relax import Fact, facts_of, unknowns
from uaproof.search.guards import variables
from uaproof.search.tools.polynomials import degree

_MOST_SUMS = 4
_U, _V = var("u"), var("v")
Logs = list[Term]
"""The logarithms of probabilities."""


def attempt(state: State, budget: Budget) -> Step | None:
    if state.pending or is_nested() or len(variables(state)) < 2:
        return None
    found = [logs for t in outer_terms(*state.literals()) if (logs := _probabilities(state, t))]
    if not 0 < len(found) <= _MOST_SUMS:
        return None
    chain = Chain(state, budget)
    sizes = {len(logs) for logs in found}
    uniform = [[state.normal(-call("log", n))] * n for n in sorted(sizes) if len(found) == 1]
    for logs in (*found, *uniform):
        chain.identify(total(call("exp", u) for u in logs), ONE)
    pairs = [(p, q) for p, q in permutations([*found, *uniform], 2) if len(p) == len(q)]
    with suppress(GaveUp):
        return chain.ending_in(_by_order(chain.state, found, pairs, budget))
    return chain.ending_in(_by_gibbs(chain.state, pairs, budget)) if pairs else None


def _probabilities(state: State, t: Term) -> Logs | None:
    """For the logarithm of a sum of exponentials, in the order of their variables' names."""
    if t.op != "log" or t.args[0].op != "sum" or not t.free:
        return None
    exponents = []
    for m, c in summands(t.args[0]):
        if c < 0 or any(atom.op != "exp" for atom, _ in factors(m)):
            return None
        exponents.append(total([call("log", c), *(n * atom.args[0] for atom, n in factors(m))]))
    exponents.sort(key=lambda e: sorted((len(name), name) for name in e.free))
    return [state.normal(e - t) for e in exponents]


def _by_order(
    state: State, found: Sequence[Logs], pairs: Sequence[tuple[Logs, Logs]], budget: Budget
) -> Step:
    """Each probability is below 1, and no list is below another throughout."""
    chain = Chain(state, budget)
    for size in {len(logs) for logs in found}:
        u, v = ([var(f"{stem}{k + 1}") for k in range(size)] for stem in "uv")
        sums = [compare(total(call("exp", t) for t in logs), "==", 1) for logs in (u, v)]
        below = all_of(compare(a, "<", b) for a, b in zip(u, v, strict=True))
        uses = [_named(u + v, p + q) for p, q in pairs if len(p) == size]
        _add(chain, [*sums, below], list(zip(u, v, strict=True)), uses)
        uses = [_named(u, logs) for logs in found if len(logs) == size]
        large = any_of(compare(a, ">=", 0) for a in u)
        _add(chain, [sums[0], large], [(ZERO, a) for a in u], uses)
    sides = [*(u for logs in found for u in logs), *(c.args[0] for c in state.literals())]
    divisors = dict.fromkeys(a for m in unknowns(sides) for a, n in factors(m) if n < 0)
    scales = [Fact((a,), a, state.signs(a)) for a in divisors if state.defines(a)]
    return chain.ending_in(by_linear_cases(chain.state, budget, weights=scales))


def _named(names: Sequence[Term], values: Sequence[Term]) -> dict[str, Term]:
    return {name.data: value for name, value in zip(names, values, strict=True)}


def _add(
    chain: Chain,
    conditions: Sequence[Term],
    pairs: Sequence[tuple[Term, Term]],
    uses: Sequence[dict[str, Term]],
) -> None:
    """Use that the conditions have no solution, since exp keeps the order of each pair."""
    statement = negation(all_of(conditions))
    exceeds = [compare(_U, relation, _V) for relation in ("<", "<=")]
    fails = [compare(call("exp", _U), r, call("exp", _V)) for r in (">=", ">")]
    inner = Chain(State.of(conditions), chain.budget)
    broken = any_of(all_of(pair) for pair in zip(exceeds, fails, strict=True))
    inner.exclude_each([broken], [{"u": a, "v": b} for a, b in pairs])
    proof = inner.ending_in(by_linear_cases(inner.state, chain.budget))
    if uses:
        chain.use(statement, proof, uses)


def _by_gibbs(state: State, pairs: Sequence[tuple[Logs, Logs]], budget: Budget) -> Step:
    """Add up the tangents of exp, which gives a polynomial in the probabilities."""
    chain = Chain(state, budget)
    chain.exclude_each(
        [compare(call("exp", _V), "<", call("exp", _U) * (1 + _V - _U))],
        [{"u": u, "v": v} for p, q in pairs for u, v in zip(p, q, strict=True)],
    )
    return chain.ending_in(by_linear_cases(chain.state, budget, _products(chain.state, pairs)))


def _products(state: State, pairs: Sequence[tuple[Logs, Logs]]) -> list[Fact]:
    """Gibbs' inequality for each pair, term by term, times each weight that a variable can give."""
    facts = facts_of(state)
    weights = [f for f in facts if f.value.ops <= RATIONAL and degree(f.value) == 1]
    logs = dict.fromkeys(t for p, _ in pairs for t in subterms(*p) if t.op == "log")
    sums = [f for f in facts if f.signs == NIL and "exp" in f.value.ops]
    varied = [f for f in facts if "exp" in f.value.ops and degree(f.value) > 1]
    monomials = unknowns(u for p, _ in pairs for u in p)
    shares = {state.normal(call("exp", p[0])) for p, _ in pairs if not p[0].free}
    uniform = [f for share in shares for f in constant_facts(state, share) if f.signs == NIL]
    varied += [algebra.times(f, Fact((m,), m, ANY)) for f in uniform for m in monomials]
    varied += [algebra.times(f, Fact((t,), t, ANY)) for f in sums for t in logs]
    return varied + [algebra.times(f, w) for f in (*varied, *sums) for w in weights]
