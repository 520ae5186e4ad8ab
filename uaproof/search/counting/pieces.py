"""Networks of a family with many pieces, each with the proof of its count."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import (
    Count,
    MostPieces,
    Pieces,
)
from uaproof.kernel.claims.rules.witness import member
from uaproof.kernel.core.steps import expect
from uaproof.kernel.geometry.pieces import pieces
from uaproof.kernel.geometry.rules.census import CellEnumeration
from uaproof.search.budget import Budget
from uaproof.search.completion import OPEN
from uaproof.search.counting.counts import Bound, bounded
from uaproof.search.counting.folds import by_local_search, many_pieces
from uaproof.search.tools.layers import layer
from uaproof.search.tools.rounding import nearest_multiple
from uaproof.tactics.claims.counts import Between
from uaproof.tactics.claims.families import Member

_DECIMALS = (1, 2, 3, 4)
"""The places to which weights from local search are rounded, if that loses no piece."""


def lower_bounds(goal: Count, upper: Bound | None, budget: Budget) -> Iterator[Bound]:
    """The constructions first. Local search is slow, so it runs only while the claim is open."""
    most, (high, above) = expect(goal.subject, MostPieces), upper or (None, None)
    ends = (end for end in (goal.low, goal.high) if end and end.op == "num")
    wanted, best = max((int(end.data.floor()) + 1 for end in ends), default=2), 0
    for net in many_pieces(most, wanted):
        if bound := _counted(most, net):
            best = max(best, bound[0])
            yield bound
    candidates = by_local_search(most, budget)
    while not bounded(goal, Between(best, OPEN, high, above)) and (hint := next(candidates, None)):
        if (bound := _counted(most, hint)) and bound[0] > best:
            best, _ = bound = _rounded(most, hint, bound)
            yield bound


def _counted(most: MostPieces, hint: Net) -> Bound | None:
    with suppress(Rejected, TooLarge):
        net = member(most.family, most.inputs, 1, hint)
        count = len(pieces(Pieces(most.inputs, net.terms(), most.domain)))
        return count, Member(net, CellEnumeration())
    return None


def _rounded(most: MostPieces, net: Net, exact: Bound) -> Bound:
    """The network with the shortest decimals that keep as many pieces."""
    for places in _DECIMALS:
        unit = fmpq(1, 10**places)
        layers = []
        for old in net.layers:
            rows = zip(old.weights.rows, old.bias, strict=True)
            layers.append(layer([[nearest_multiple(w, unit) for w in (*r, b)] for r, b in rows]))
        bound = _counted(most, Net(net.inputs, tuple(layers)))
        if bound and bound[0] >= exact[0]:
            return bound
    return exact
