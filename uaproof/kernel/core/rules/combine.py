"""Sums of products of known signs: Farkas' lemma, sums of squares, and identities."""

from collections import Counter
from functools import reduce

from flint import fmpq

from uaproof.kernel.core import ranges
from uaproof.kernel.core.polynomials import linear, multiply
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Refutation, Subgoals, number, require
from uaproof.kernel.core.terms import ANY, NIL, ONE, POS, Term, combination


class Combine(Refutation):
    """A sum whose parts force one sign multiplies out to something of another sign.

    Each part is a weight times a product of factors. At a solution every factor is defined, and
    has one of the signs that the state knows for it; a repeated factor is a power. That gives the
    possible signs of each part, and so of the sum. The sum's normal form has the same value, and
    signs of its own. If the two sets of signs are disjoint there is no solution.
    """

    parts: tuple[tuple[fmpq, tuple[Term, ...]], ...]

    def refute(self, state: State) -> Subgoals:
        forced, products = NIL, []
        for weight, factors in self.parts:
            signs = POS
            for factor, times in Counter(factors).items():
                require(state.defines(number(factor)), "a factor may be undefined", factor)
                known = state.signs(state.normal(factor)) & signs_by_form(factor)
                signs = ranges.times(signs, ranges.power(known, times))
            value = reduce(multiply, map(state.normal, factors), ONE)
            forced = ranges.added(forced, ranges.times(ranges.sign_of(weight), signs))
            products.append((value, weight))
        total = linear(products)
        require(not forced & state.signs(total), "the sum is no contradiction", total)
        return ()


def floor_gaps(floor: Term) -> dict[Term, int]:
    """a - floor(a) and floor(a) + 1 - a, with their signs."""
    below = combination([(floor, -1), (floor.args[0], 1)])
    return {below: NIL | POS, combination([(floor, 1), (floor.args[0], -1), (ONE, 1)]): POS}


def signs_by_form(factor: Term) -> int:
    """What the normal form of a factor would hide."""
    if factor.op == "sum" and factor.args[0].op == "floor":
        return floor_gaps(factor.args[0]).get(factor, ANY)
    return NIL | POS if factor.op == "relu" else ANY
