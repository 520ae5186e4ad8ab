"""Why an activation is no polynomial, as Leshno's theorem asks."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise, product
from math import comb

import numpy as np
from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.analysis.regularity import may_jump, poles
from uaproof.kernel.claims.propositions import All
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import never
from uaproof.kernel.core.terms import (
    FALSE,
    NIL,
    Term,
    apply,
    call,
    combination,
    num,
    subterms,
)
from uaproof.kernel.networks.activations import NoPolynomial
from uaproof.numeric.floats import evaluate
from uaproof.search.budget import Budget
from uaproof.search.plan import proof_of
from uaproof.search.tools.splines import knots

_SPACINGS = (*map(fmpq, (1, 2)), fmpq(1, 3), fmpq(7), *(fmpq(8) ** k for k in range(-4, 8)))
"""Between the points of a difference: simple ones, then those of any scale."""
_SET_BACKS = (fmpq(), fmpq(1), fmpq(1, 2), fmpq(2, 7))
"""The spacings by which the first point lies before a knot. The last avoids any symmetry."""
_MOST_KNOTS, _MOST_RATES = 8, 2


def why_no_polynomial(activation: Term, budget: Budget) -> NoPolynomial | None:
    """The reason for Leshno's theorem to apply to this activation, if its goals can be proved."""
    try:
        if proof_of(never(poles(activation)), budget) is None:
            budget.note("The activation is not shown to be defined and locally bounded everywhere.")
            return None
        for reason in _reasons(activation):
            if proof_of(All(tuple(reason.obligations(activation))), budget):
                return reason
    except Rejected:
        budget.note("Density is decided for activations made of the built-in functions alone.")
        return None
    budget.note("The activation is shown neither to be a polynomial nor to differ from all.")
    return None


@lru_cache(maxsize=64)
def _reasons(s: Term) -> list[NoPolynomial]:
    """Those that floating point does not rule out, with the slowest growth first."""
    places = knots(s)
    beyond = max((abs(k) for k in places), default=fmpq()) + 1
    found = []
    for side in (1, -1):
        for reach in (beyond, 4 * beyond, 64 * beyond):
            trial = NoPolynomial(side, reach, fmpq(), fmpq(1))
            order, excess = trial.order(s)
            far = side * float(reach) * np.geomspace(1, 1e4, 300)
            if not evaluate(excess, {"x": far}).any():
                found.append((order, NoPolynomial(side, reach, *_difference(s, order, places))))
                break
    slow = [reason for _, reason in sorted(found, key=lambda pair: pair[0])]
    return [*slow, *islice(_exponential_growth(s, beyond), _MOST_RATES)]


def _exponential_growth(s: Term, beyond: fmpq) -> Iterator[NoPolynomial]:
    """The exponentials in the formula that seem to bound its size from below, far out."""
    rates = [t.args[0] for t in subterms(normal(s)) if t.op == "exp"]
    for rate, side, reach in product(rates, (1, -1), (4 * beyond, 64 * beyond)):
        x = side * float(reach) * np.geomspace(1, 100, 30)
        lead = evaluate(reach * call("abs", s) - call("exp", rate), {"x": x})
        if not (lead < 0).any() and (float(reach) * evaluate(rate, {"x": x}) >= side * x).all():
            yield NoPolynomial(side, reach, fmpq(), fmpq(1), rate)


def _difference(s: Term, order: int, places: Sequence[fmpq]) -> tuple[fmpq, fmpq]:
    """The first plain start and spacing at which the next difference is not 0, or else a guess."""
    signs = [(-1) ** j * comb(order + 1, j) for j in range(order + 2)]
    near = places[:_MOST_KNOTS]
    centres, jumps = [fmpq(), *near, *((a + b) / 2 for a, b in pairwise(near))], may_jump(s)
    for spacing, centre, back in product(_SPACINGS, centres, _SET_BACKS):
        start = centre - back * spacing
        points = [start + j * spacing for j in range(order + 2)]
        values = (apply(s, num(p)) for p in points)
        shows = not enclose(combination(zip(values, signs, strict=True)), bits=256).signs() & NIL
        if shows and all(normal(apply(jumps, num(p))) is FALSE for p in points):
            return start, spacing
    return fmpq(1, 3), fmpq(1)
