"""The points of a domain that is finite only once its equations are solved."""

from uaproof.errors import GaveUp
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.propositions import Exists
from uaproof.kernel.claims.rules import witness
from uaproof.kernel.claims.tasks import is_one_of
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.terms import Term, negation
from uaproof.search.budget import Budget
from uaproof.search.plan import decide

_MOST_POINTS = 16


def isolated_points(domain: Term, inputs: tuple[str, ...], budget: Budget) -> list[Point] | None:
    """All the points, in increasing order, if they are few and rational."""
    found: list[Point] = []
    while len(found) <= _MOST_POINTS:
        try:
            answer = decide(Exists((surely(domain), negation(is_one_of(inputs, found)))), budget)
        except GaveUp:
            return None
        if not answer.truth:
            return sorted(found)
        values = answer.proof.values if isinstance(answer.proof, witness.Point) else {}
        if not all(name in values and values[name].op == "num" for name in inputs):
            return None
        found.append(tuple(values[name].data for name in inputs))
    return None
