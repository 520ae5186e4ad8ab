"""One family inside another at any size, and what that says of a task."""

from uaproof.kernel.claims.propositions import (
    Contains,
    Possible,
)
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.claims.universal import least_values, least_whole
from uaproof.kernel.core.steps import Step, expect, stance
from uaproof.kernel.core.terms import (
    ONE,
    X,
    call,
)
from uaproof.kernel.networks.rules.general.containment import (
    FreeUnits,
    OnALine,
    Subfamily,
)
from uaproof.search.budget import Budget
from uaproof.search.completion import OPEN
from uaproof.search.sizes.obligations import first_proved, prove_part
from uaproof.search.sizes.problem import Problem

_RELU = call("relu", X)


def containment(problem: Problem, budget: Budget) -> Step | None:
    from uaproof.search.families.simulation import simulation

    claim = problem.claim
    step = simulation(claim, lambda goal: prove_part(goal, problem, budget), budget)
    other = expect(claim.body, Contains).other
    if not step and other.hidden:
        return first_proved(problem, [FreeUnits(OPEN)], budget)
    is_shallow = len(other.layers.widths) == 1 and other.layers.depth is ONE
    if step or (is_shallow and other == Family(_RELU, other.widths, stack=other.stack)):
        return step
    return first_proved(problem, (OnALine(OPEN, counted) for counted in (False, True)), budget)


def by_another_family(problem: Problem, budget: Budget) -> Step | None:
    """A family of fixed sizes that is inside this one and matches, or holds it and does not."""
    asserted, possible = stance(problem.claim.body, Possible)
    s, stack = possible.family.activation, possible.family.stack
    if stack is None:
        return None
    if asserted:
        least = least_values(problem.claim.sizes)
        depth = (stack.depth and least_whole(stack.depth, least)) or 1
        others = [(s, tuple(least_whole(w, least) if w else None for w in stack.widths) * depth)]
    else:
        others = [(X, ())] + [(_RELU, (None,))] * (len(possible.task.inputs) == 1)
        if stack.depth and stack.depth.op == "num":
            others.append((s, (None,) * len(stack.widths) * int(stack.depth.data)))
    with budget.aside():
        return first_proved(problem, (Subfamily(OPEN, *other) for other in others), budget)
