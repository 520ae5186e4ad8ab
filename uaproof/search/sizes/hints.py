"""A network for all sizes: the author's hint, or else a guess."""

from uaproof.kernel.check import derive
from uaproof.kernel.claims.propositions import Not, Possible
from uaproof.kernel.claims.rules.universal import Specialise
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import (
    Term,
)
from uaproof.kernel.networks.rules.general.construction import matching
from uaproof.search.budget import Budget
from uaproof.search.sizes.counterexamples import counterexample
from uaproof.search.sizes.guesses import guesses
from uaproof.search.sizes.instances import QUICK
from uaproof.search.sizes.layers import layouts
from uaproof.search.sizes.obligations import first_proved
from uaproof.search.sizes.problem import Problem


def construct(problem: Problem, budget: Budget) -> Step | None:
    claim, hint = problem.claim, problem.advice.outputs
    if hint and (proof := _from_hint(problem, budget)):
        return proof
    with budget.aside():
        for outputs in guesses(claim):
            rules = [] if outputs == hint else layouts(claim, outputs)[0]
            is_target = outputs == expect(claim.body, Possible).task.formulas
            is_likely = rules and (is_target or not _mismatch(claim, outputs, budget))
            if is_likely and (proof := first_proved(problem, rules, budget)):
                return proof
    return None


def _from_hint(problem: Problem, budget: Budget) -> Step | None:
    claim, hint = problem.claim, problem.advice.outputs
    rules, complaint = layouts(claim, hint)
    if not rules:
        budget.remarks.setdefault(f"The hint was not used, since {complaint}.")
    elif wrong := _mismatch(claim, hint, budget):
        shown = derive(Not(matching(claim, hint)), wrong)
        budget.remarks.setdefault("The hint does not match, and was not used.", shown)
    elif proof := first_proved(problem, rules, budget):
        return proof
    else:
        budget.note("The hint is in layers, but was not shown both to fit and to match.")
    return None


def _mismatch(claim: Universal, outputs: tuple[Term, ...], budget: Budget) -> Specialise | None:
    """A refutation, found by sampling, of the claim that these outputs match."""
    return counterexample(matching(claim, outputs), Budget(budget.remaining), QUICK)
