"""A statement about every network, at any size: by additivity, or by an inherited property."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from uaproof.errors import Rejected
from uaproof.kernel.claims.propositions import (
    HoldsForAll,
)
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import (
    BINDERS,
    call,
    num,
    subterms,
    total,
    var,
)
from uaproof.kernel.networks.rules.additivity import Additivity
from uaproof.kernel.networks.rules.general.laws import Property, Regularity
from uaproof.search.budget import Budget
from uaproof.search.completion import OPEN
from uaproof.search.sizes.obligations import first_proved, prove_part
from uaproof.search.sizes.problem import Problem

_LOOSE_CONSTANT = 8
"""Above the bound and the Lipschitz constant of each usual activation, such as 6 for relu6."""


def every_network(problem: Problem, budget: Budget) -> Step | None:
    claim = problem.claim
    with suppress(Rejected):
        proofs = [prove_part(goal, problem, budget) for goal in Additivity.obligations(claim)]
        if all(proofs):
            return Additivity(*filter(None, proofs))
    rules = _regularities(expect(claim.body, HoldsForAll), claim.parameters)
    with budget.aside():
        return first_proved(problem, rules, budget)


def _regularities(claim: HoldsForAll, parameters: tuple[str, ...]) -> Iterator[Regularity]:
    """The properties that the form of the statement suggests, in the arguments that move."""
    formula = claim.statement.formula
    calls = [t for t in subterms(formula) if t.op == "member"]
    inputs = range(len(claim.inputs))
    moving = tuple(k for k in inputs if len({t.args[k] for t in calls if t.args[k:]}) > 1)
    choices = [moving] if moving else [*((k,) for k in inputs), tuple(inputs)]
    properties: tuple[Property, ...] = ("continuous", "differentiable")
    if formula.ops.isdisjoint(BINDERS):
        properties = ("bounded", "bounded on one side", "Lipschitz", "continuous")
    sizes = [call("abs", var(name)) for name in parameters]
    constant = total([num(_LOOSE_CONSTANT), *sizes])
    for inherited, positions in product(properties, dict.fromkeys(choices)):
        yield Regularity(OPEN, positions, inherited, constant)
