"""The ways into the search for general claims. `plan.IN_GENERAL` has a method for each kind."""

from uaproof.errors import GaveUp
from uaproof.kernel.claims.propositions import Advice, Not, Proposition
from uaproof.kernel.claims.universal import Universal, as_universal
from uaproof.kernel.core.steps import Step
from uaproof.search import plan
from uaproof.search.budget import Answer, Budget, OutOfTime
from uaproof.search.methods import first_answer
from uaproof.search.sizes import formulas
from uaproof.search.sizes.advice import without_false_steps
from uaproof.search.sizes.problem import Problem, sizes_checked

_SPARED = 0.4
"""The share of the time that a general proof leaves to the search for a failing instance."""
_FIRST_TRY = 15
"""Seconds for a general proof before larger instances are tried. Nearly all proofs need less."""


def attempt(goal: Universal, budget: Budget, advice: Advice | None = None) -> Answer:
    problem = Problem(goal, advice or Advice(), wants_refutation=budget.wants_refutation)
    try:
        answer: Answer | None = first_answer(plan.ALL_SIZES, problem, budget)
    except OutOfTime:
        budget.note(sizes_checked(problem))
        raise
    if answer is None:
        budget.note(sizes_checked(problem))
        raise GaveUp("No proof for all sizes was found.")
    return answer


def advised(goal: Proposition, advice: Advice, budget: Budget) -> Answer | None:
    """Decide a claim with its author's help. None leaves an ordinary claim to the usual methods."""
    advice = without_false_steps(goal, advice, budget)
    if isinstance(goal, Universal):
        return attempt(goal, budget, advice)
    with budget.sparing(_SPARED):
        if advice.outputs:
            return by_kind(Problem(as_universal(goal), advice), budget)
        if advice.steps or advice.lemmas:
            return formulas.with_advice(goal, advice, budget)
    return None


def prove_in_general(problem: Problem, budget: Budget) -> Answer | None:
    """A first try is cut short, so that a false claim is refuted soon. A second has the rest."""
    is_first, problem.is_interrupted = not problem.is_interrupted, True
    spared = max(_SPARED, 1 - _FIRST_TRY / max(budget.remaining, 1)) if is_first else 0
    with budget.sparing(spared):
        answer = by_kind(problem, budget)
        problem.is_interrupted = False
        return answer
    return None


def by_kind(problem: Problem, budget: Budget) -> Answer | None:
    body = problem.claim.body
    kind = (Not, type(body.inner)) if isinstance(body, Not) else type(body)
    proof: Step | None = first_answer(plan.IN_GENERAL.get(kind, ()), problem, budget)
    return Answer(True, proof) if proof else None


def decide_in_general(goal: Proposition, budget: Budget) -> Answer | None:
    """A claim about any depth or every domain, or its negation, by a general theorem."""
    for truth, side in ((True, goal), (False, Not(goal))):
        if answer := prove_in_general(Problem(as_universal(side)), budget):
            return Answer(truth, answer.proof)
    return None
