"""Polynomials in bounded functions, such as the slope of a deep chain, in Bernstein's basis."""

from collections import defaultdict
from math import comb, prod

from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.ranges import sign_of
from uaproof.kernel.core.rules.combine import Combine
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import NIL, Term
from uaproof.search.budget import Budget
from uaproof.search.formulas.algebra import atoms
from uaproof.search.formulas.boxes.mean_value import Inequality
from uaproof.search.formulas.cases import cancels

_MOST_PRODUCTS = 300
Factors = tuple[Term, ...]


def by_ranges(problem: Inequality, budget: Budget) -> Step:
    """Write the literal in products of each atom's distances from the ends of its range."""
    p = problem.literal.args[0]
    rows = [(dict(factors(m)), c) for m, c in summands(p)]
    powers = {a: _powers(problem.state, a, {row.get(a, 0) for row, _ in rows}) for a in atoms([p])}
    if prod(len(table[max(table)]) for table in powers.values()) > _MOST_PRODUCTS:
        raise GaveUp("There are too many products.")
    weights: dict[Factors, fmpq] = defaultdict(fmpq)
    for row, c in rows:
        budget.tick()
        parts: list[tuple[Factors, fmpq]] = [((), c)]
        for a, table in powers.items():
            parts = [(f + g, u * v) for f, u in parts for g, v in table[row.get(a, 0)] if v]
        for product, weight in parts:
            weights[product] += weight
    if any(sign_of(w) & problem.literal.data & ~NIL for w in weights.values()):
        raise GaveUp("A coefficient has the wrong sign.")
    step = Combine(((fmpq(1), (p,)), *((-w, f) for f, w in weights.items() if w)))
    if not cancels(step, problem.state):
        raise GaveUp("The ranges do not settle it.")
    return step


def _powers(state: State, atom: Term, used: set[int]) -> dict[int, list[tuple[Factors, fmpq]]]:
    """Each of these powers of an atom, as a combination of products that are never negative."""
    low, high, *_ = state.range(atom)
    if low is None or high is None or low == high or min(used) < 0 or max(used) > 12:
        raise GaveUp("An atom is unbounded.")
    step, above, below = 1, [atom - low], [high - atom]
    if all(n % 2 == 0 for n in used):
        size = max(-low, high)
        step, above, below, low, high = 2, [atom, atom], [size - atom, size + atom], fmpq(), size**2
    top = max(used) // step

    def weight(k: int, j: int) -> fmpq:
        """Of above^j*below^(top - j), in (high*above + low*below)^k*(above + below)^(top - k)."""
        terms = (
            comb(k, i) * comb(top - k, j - i) * high**i * low ** (k - i)
            for i in range(min(j, k) + 1)
        )
        return sum(terms, fmpq()) / (high - low) ** top

    return {
        n: [((*above * j, *below * (top - j)), weight(n // step, j)) for j in range(top + 1)]
        for n in used
    }
