"""Half-lines that enclosures cannot settle: divide by the leading term, or go to the limit."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

from flint import arb, fmpq

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.analysis import balls
from uaproof.kernel.analysis.laws import Laws
from uaproof.kernel.analysis.rules.enclose import Enclose
from uaproof.kernel.analysis.sides import Germ
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, multiply, power, summands
from uaproof.kernel.core.ranges import flipped
from uaproof.kernel.core.rules.combine import Combine
from uaproof.kernel.core.rules.split import Split
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import (
    ANY,
    NEG,
    NIL,
    ONE,
    POS,
    TRUE,
    ZERO,
    Term,
    compare,
    fresh,
    has_sign,
    negation,
    product,
    substitute,
    var,
)
from uaproof.search.budget import Budget
from uaproof.search.formulas.boxes.mean_value import Inequality, mean_value
from uaproof.search.formulas.boxes.nesting import Chain, nested_refutation
from uaproof.search.formulas.boxes.subdivision import subdivide

_STARTS = (1, 2, 4, 16, 64, 1024)
_FEW_BOXES = 24


def by_tail(problem: Inequality, budget: Budget) -> Step:
    p, state = problem.literal.args[0], problem.state
    if len(p.free) > 1 or not p.ops <= RIGID or problem.literal.data in (NIL, NEG | POS):
        raise GaveUp("It is no inequality in one variable.")
    (name,) = p.free
    low, high, *_ = state.box(name)
    for way, near, far in ((1, low, high), (-1, high, low)):
        first = [way * near] if near is not None and way * near > 0 else []
        starts = [*first, *(fmpq(s) for s in _STARTS if not first or s > first[0])]
        tails = [_Tail(problem, name, way, start, budget) for start in starts]
        if far is not None or tails[-1].encloses(problem.literal):
            continue
        for method in (_Tail.by_ratio, _Tail.by_limit):
            for tail in tails:
                if proof := method(tail):
                    if state.normal(tail.bound) is TRUE:
                        return proof
                    rest = nested_refutation(state.assume(negation(tail.bound)), budget)
                    return Split(tail.bound, proof, rest)
    raise GaveUp("No half-line is in the way.")


@dataclass
class _Tail:
    """The problem where way*x is at least `start`, which is positive."""

    problem: Inequality
    name: str
    way: int
    start: fmpq
    budget: Budget

    def __post_init__(self) -> None:
        self.bound = compare(var(self.name), ">=" if self.way > 0 else "<=", self.way * self.start)
        self.known = State.of([self.bound])
        self.laws, self.p = Laws(self.known), self.problem.literal.args[0]

    def encloses(self, literal: Term) -> Enclose | None:
        state = self.known.assume(literal)
        if state.absurd:
            return Enclose(".")
        found = subdivide(state, _FEW_BOXES, self.budget, refine=False)
        return found if isinstance(found, Enclose) else None

    def by_ratio(self) -> Step | None:
        """Clear the denominators, and enclose what the largest term leaves."""
        top, bottom = self.laws.fraction(self.laws.value(self.p))
        if top is ZERO:
            return None
        largest = max((m for m, _ in summands(top)), key=self._size)
        lead = product(f for f in factors(largest) if self.known.signs(f[0]) in (NEG, POS))
        ratio = self.laws.value(normal(top / lead))
        others = [lead, *(power(atom, -n) for atom, n in bottom)]
        if (literal := self._literal(ratio, others)) is None or not self.encloses(literal):
            return None
        chain = self._chain()
        chain.exclude([self.bound, literal], plain=True)
        return self._closed(chain, ratio, others)

    def by_limit(self) -> Step | None:
        """A quotient that moves steadily towards a limit, which is on the right side of 0."""
        for g, others in self._quotients():
            if (literal := self._literal(g, others)) is None:
                continue
            signs = ANY & ~(flipped(literal.data) if self.way > 0 else literal.data)
            if self._tends_to_zero(g) and self._seems(derivative(g, self.name), signs):
                x, t = var(self.name), fresh("t", g)
                f, ends = substitute(g, {self.name: var(t)}), (x, None)[:: self.way]
                with suppress(GaveUp):
                    chain = self._chain()
                    mean_value(chain, f, t, ends, self.bound, signs)
                    return self._closed(chain, g, others)
        return None

    def _quotients(self) -> Iterator[tuple[Term, list[Term]]]:
        """First those in which a log or erf stands alone, since the derivative then loses it."""
        q = self.laws.value(self.p)
        for m, _ in summands(q):
            rest = product(f for f in factors(m) if f[0].op not in ("log", "erf") or not f[0].free)
            if rest is not m and rest.free:
                yield self.laws.value(normal(q / rest)), [rest]
                break
        yield self.p, []

    def _literal(self, g: Term, others: list[Term]) -> Term | None:
        """What the literal says of g, if its term is g times factors whose signs are known."""
        sides, signs = [self.known.signs(f) for f in others], self.problem.literal.data
        if not set(sides) <= {NEG, POS}:
            return None
        return has_sign(g, flipped(signs) if sides.count(NEG) % 2 else signs)

    def _chain(self) -> Chain:
        return Chain(self.problem.state.assume(self.bound), self.budget)

    def _closed(self, chain: Chain, g: Term, others: list[Term]) -> Step:
        """The refutation, from what the chain has learnt about the factor g."""
        whole = reduce(multiply, (g, *others), ONE)
        if whole is not self.p:
            chain.identify(self.p, whole)
        one = fmpq(1)
        return chain.close(
            Combine(((one, (self.p,)), (-one, (self.p - whole,)), (-one, (g, *others))))
        )

    def _at(self, p: Term, distance: fmpq) -> balls.Interval:
        with balls.precision(256):
            return balls.Enclosures({self.name: balls.between(*[self.way * distance] * 2)}).of(p)

    def _size(self, m: Term) -> arb:
        return max(map(abs, self._at(m, fmpq(10**6))))

    def _seems(self, t: Term, signs: int) -> bool:
        places = (self.start * fmpq(5, 4) ** k for k in range(30))
        return all(balls.signs(self._at(normal(t), x)) & signs for x in places)

    def _tends_to_zero(self, g: Term) -> bool:
        with suppress(Rejected):
            limit = Germ(State(), self.name, None, self.way, 4).limit(g)
            return limit is not None and self.known.signs(limit) == NIL
        return False
