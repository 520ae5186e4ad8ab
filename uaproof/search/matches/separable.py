"""Errors that are sums of functions of one direction each, as in products made from squares.

Each part is bounded on its own line, and the bounds are added. The work grows with the number of
kinks, not with the number of cells that they cut out.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import floor

import numpy as np
from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.regularity import between
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts, linear, monic, summands
from uaproof.kernel.core.rules.lemma import Lemma
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step, never
from uaproof.kernel.core.terms import (
    ONE,
    Term,
    any_of,
    fresh,
    negation,
    num,
    substitute,
    subterms,
    total,
    var,
)
from uaproof.kernel.networks.probes import coefficient_rows
from uaproof.numeric.floats import evaluate
from uaproof.search.budget import Budget
from uaproof.search.formulas.boxes.nesting import nested_refutation
from uaproof.search.plan import proof_of
from uaproof.search.tools.elimination import solution
from uaproof.search.tools.polynomials import zero_of
from uaproof.search.tools.rounding import last_place, simple_ratio

_MOST_DIRECTIONS = 6


class Parts:
    """An error as one function along each direction, plus an affine rest. Raises GaveUp."""

    def __init__(self, error: Term, domain: State) -> None:
        self.u = var(fresh("u", error))
        self.statements: dict[Term, Term] = {}
        """For each direction, bounds on its part, in terms of u."""
        parts, rest = self._grouped(error)
        shift = [fmpq(), fmpq()]
        for (way, part), square in zip(parts.items(), _squares(rest, list(parts)), strict=True):
            low, high = _ends(domain, way)
            curve = normal(part + square * self.u**2)
            first, last = (normal(curve, {self.u.data: num(end)}) for end in (low, high))
            slope = normal((last - first) / (high - low))
            curve, rest = normal(curve - slope * self.u), rest - square * way**2 + slope * way
            y = evaluate(curve, {self.u.data: np.linspace(float(low), float(high), 15 * 2**12 + 1)})
            bounds = -_above(-y.min(), np.ptp(y)), _above(y.max(), np.ptp(y))
            shift = [a + b for a, b in zip(shift, bounds, strict=True)]
            self.statements[way] = any_of(
                [
                    negation(between(low, self.u, high, "<=")),
                    between(bounds[0], curve, bounds[1], "<="),
                ]
            )
        ends = _ends(domain, normal(rest))
        self.bound: fmpq = max(-ends[0] - shift[0], ends[1] + shift[1])
        """What the error seems never to exceed in size."""

    def _grouped(self, error: Term) -> tuple[dict[Term, Term], Term]:
        groups: dict[Term, list[tuple[Term, fmpq]]] = defaultdict(list)
        rest, names = [], sorted(error.free)
        for m, c in summands(error):
            kinks = (t.args[0] for t in subterms(m) if t.op == "relu" and t.free)
            if (kink := next((k for k in kinks if affine_parts(k, names)), None)) is None:
                rest.append((m, c))
                continue
            way = monic(kink)[1]
            zero = zero_of(normal(way - self.u), min(way.free))
            along = normal(substitute(m, {min(way.free): zero[0]} if zero else {}))
            if not along.free <= self.u.free or len(groups) > _MOST_DIRECTIONS:
                raise GaveUp("The units do not fall into a few directions.")
            groups[way].append((along, c))
        return {way: linear(group) for way, group in groups.items()}, linear(rest)

    def refute(self, state: State, budget: Budget) -> Step:
        """A refutation of a state which says that the error exceeds `bound`."""
        proofs: dict[Term, Step] = {}
        for way, statement in self.statements.items():
            if statement not in proofs:
                if (found := proof_of(never(negation(surely(statement))), budget)) is None:
                    raise GaveUp("A part exceeds its bounds between the samples.")
                proofs[statement] = found
            state = state.assume(substitute(surely(statement), {self.u.data: way}))
        proof = nested_refutation(state, budget, plain=True)
        for way, statement in reversed(self.statements.items()):
            proof = Lemma(statement, proofs[statement], ({self.u.data: way},), proof)
        return proof


def _squares(p: Term, ways: Sequence[Term]) -> list[fmpq]:
    """Multiples of the squares of the directions that leave an affine function of p."""
    free = [*map(var, sorted(total([p, *ways]).free)), ONE]
    rows = coefficient_rows([*(normal(way**2) for way in ways), *free, p])
    if (found := solution(rows, len(ways) + len(free))) is None:
        raise GaveUp("The rest is no sum of squares of the directions.")
    return found[: len(ways)]


def _ends(domain: State, p: Term) -> tuple[fmpq, fmpq]:
    low, high, *_ = domain.range(p)
    if low is None or high is None or (p.free and low == high):
        raise GaveUp("The domain is no box.")
    return low, high


def _above(value: float, spread: float) -> fmpq:
    """The value itself if it is a simple fraction, and else a short decimal just above."""
    if (ratio := simple_ratio(value, 1e-14, 2**22)) is not None:
        return ratio
    step = last_place(spread + 1e-300, 4)
    return (floor(value / float(step)) + 2) * step
