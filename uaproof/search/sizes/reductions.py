"""A claim about any depth or dimension, from the same claim at a small one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.instances import Choice
from uaproof.kernel.claims.propositions import (
    Dense,
    Not,
    Possible,
    Proposition,
)
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.claims.universal import as_universal
from uaproof.kernel.core.steps import Step, denied
from uaproof.kernel.core.terms import (
    ZERO,
    substitute,
)
from uaproof.kernel.networks.rules.general.containment import (
    OneDepth,
)
from uaproof.kernel.networks.rules.restriction import FewerInputs
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN
from uaproof.search.obstruct import bounded_component
from uaproof.search.plan import accepts, proof_of
from uaproof.search.sizes.choices import small_sizes
from uaproof.search.sizes.obligations import first_proved
from uaproof.search.sizes.problem import Problem

_SPARED = 0.5
"""The share of the time that one depth leaves to the others."""
_DEPTHS = (1, 2, 3, 4)
"""The depths at which a network is sought, where any will do."""


def by_invariant(problem: Problem, budget: Budget) -> Step | None:
    """An obstacle at depth 2 whose argument serves at every depth."""
    claim = problem.claim
    possible = denied(claim.body, Possible)
    stack = possible.family.stack
    if claim != as_universal(claim.body) or stack is None or stack.depth:
        return None
    with budget.aside():
        if possible.task.formulas and (answer := bounded_component.attempt(possible, budget)):
            return answer.proof
        wide = replace(possible.family, stack=None, widths=(None, None))
        proof = proof_of(Not(replace(possible, family=wide)), budget)
    return proof if proof and accepts(claim.body, proof) else None


def with_fewer_inputs(problem: Problem, budget: Budget) -> Step | None:
    """The obstacle of the first instance, found again within every later one."""
    claim = problem.claim
    inputs = denied(claim.body, Possible).task.inputs
    is_one_vector = [(name, len(shape)) for name, shape in claim.shapes] == [(inputs[0], 1)]
    if not is_one_vector or inputs[1:] or claim.parameters or claim.functions:
        return None
    with suppress(Rejected, StopIteration), budget.aside():
        sizes = next(small_sizes(claim.sizes))
        task = denied(Choice(claim, sizes).part(claim.body), Possible).task
        if len(task.formulas) == 1 and task.inputs:
            return first_proved(problem, _restrictions(task), budget)
    return None


def _restrictions(first: Task) -> Iterator[FewerInputs]:
    """The first instance's task, with later inputs at a plain value; and with its own last one."""
    (target,), count = first.formulas, len(first.inputs)
    for rest in map(fmpq, (0, 1, -1)):
        yield FewerInputs(OPEN, count, rest, first.domain, target)
    if count > 1:
        last = {first.inputs[-1]: ZERO}
        yield FewerInputs(
            OPEN, count - 1, fmpq(), *(substitute(t, last) for t in (first.domain, target))
        )


def at_one_depth(goal: Proposition, budget: Budget) -> Answer | None:
    """A network of some small depth that settles a claim about any depth."""
    for depth in _DEPTHS[:1] if isinstance(goal, Dense) else _DEPTHS:
        for truth, side in ((True, goal), (False, Not(goal))):
            with suppress(Rejected), budget.aside(), budget.sparing(_SPARED):
                if proof := proof_of(OneDepth(depth, OPEN).obligation(side), budget):
                    return Answer(truth, OneDepth(depth, proof))
    return None
