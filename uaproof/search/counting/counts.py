"""From a number, or bounds on it, to the answer to a claim about it."""

from contextlib import suppress

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.claims.propositions import Count, Not, Parameters
from uaproof.kernel.claims.rules.counts import allows
from uaproof.kernel.claims.rules.definitions import parameters
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import FALSE, TRUE, Term, num
from uaproof.search.budget import Answer, Budget, give_up
from uaproof.tactics.claims.counts import Exactly, ParameterCount

Bound = tuple[int, Step]
"""A number, with the proof that a count is at least that, at most that, or exactly that."""


def counted(goal: Count, value: int | Term, proof: Step) -> Answer:
    """The answer to a claim, from a proof that its subject has exactly this number."""
    value = num(value) if isinstance(value, int) else value
    verdict = allows(goal, value)
    if verdict is not TRUE and (verdict is not FALSE or value.free):
        raise GaveUp("The number could not be compared with the claim.")
    return Answer(verdict is TRUE, Exactly(value, proof))


def bounded(goal: Count, bounds: Step) -> Answer | None:
    """The answer that a step with bounds gives, if any. A claim with no number needs the number."""
    asks_number = goal.low is None and goal.high is None
    for truth, claim in ((False, Not(goal)), (True, goal))[: 2 - asks_number]:
        with suppress(Rejected):
            list(bounds.reduce(claim))
            return Answer(truth, bounds)
    return None


def parameter_count(goal: Count, budget: Budget) -> Answer:
    return counted(goal, parameters(expect(goal.subject, Parameters)), ParameterCount())


def open_between(budget: Budget, noun: str, low: int, high: int | None) -> GaveUp:
    """Note the proved bounds on a number that stays open; raise the result."""
    above = "with no upper bound proved" if high is None else f"and at most {high}"
    return give_up(budget, f"The {noun} is open: it is at least {low}, {above}.")
