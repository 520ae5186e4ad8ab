"""Labellings, and the most labellings and pieces: a witness from below, a theorem from above."""

from collections.abc import Iterator
from contextlib import suppress

from uaproof.errors import Rejected
from uaproof.kernel.claims.propositions import (
    Count,
    Labellings,
    MostLabellings,
    MostPieces,
)
from uaproof.kernel.core.steps import expect
from uaproof.kernel.geometry.rules.capacity import (
    Zaslavsky,
)
from uaproof.search.budget import Answer, Budget
from uaproof.search.counting import labellings, pieces
from uaproof.search.counting.counts import Bound, bounded, counted, open_between
from uaproof.tactics.claims.counts import Between
from uaproof.tactics.claims.families import Member
from uaproof.tactics.geometry.capacity import PointSet

_MOST_LISTED = 12
"""Points that the reason for an `unknown` gives."""
_WORTH_REACHING = 1000
"""A larger bound that settles the claim is not shown to be reached as well."""


def attempt(goal: Count, budget: Budget) -> Answer:
    subject = goal.subject
    if isinstance(subject, Labellings):
        return counted(goal, *labellings.count(subject, budget))
    if isinstance(subject, MostLabellings):
        upper = labellings.upper_bound(subject, budget)
        return _greatest(goal, labellings.lower_bounds(subject, budget), upper, budget)
    most, limit = expect(subject, MostPieces), None
    with suppress(Rejected):
        limit = Zaslavsky.bound(most), Zaslavsky()
    return _greatest(goal, pieces.lower_bounds(goal, limit, budget), limit, budget)


def _greatest(goal: Count, lower: Iterator[Bound], upper: Bound | None, budget: Budget) -> Answer:
    """Raise the lower bound until it meets the upper one, or there are no more candidates."""
    high, above = upper or (None, None)
    step = Between(None, None, high, above)
    if high and high > _WORTH_REACHING and (answer := bounded(goal, step)):
        return answer
    with budget.sparing(0):
        for low, below in lower:
            if low == high:
                return counted(goal, low, Between(low, below, high, above))
            if low > (step.low or 0):
                step = Between(low, below, high, above)
                if isinstance(below, Member):
                    budget.best = below.network
            budget.tick()
    if answer := bounded(goal, step):
        return answer
    if isinstance(step.lower, PointSet):
        listed = step.lower.points[:_MOST_LISTED]
        points = ", ".join(f"({', '.join(map(str, point))})" for point in listed)
        more = ", …" * (len(step.lower.points) > _MOST_LISTED)
        budget.note(f"The best points found are {points}{more}.")
    raise open_between(budget, "greatest number", step.low or 1, high)
