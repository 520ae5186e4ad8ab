"""Proofs of what a general rule leaves, with the author's advice where it bears."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from uaproof.errors import InvalidInput, Rejected
from uaproof.kernel.claims.propositions import Advice, Exists, Not, Proposition, setting
from uaproof.kernel.claims.rules.logic import Each
from uaproof.kernel.claims.universal import Universal, is_general
from uaproof.kernel.core.steps import Step, denied
from uaproof.kernel.core.terms import TRUE, Term
from uaproof.kernel.networks.rules.general import GeneralRule, outer_names
from uaproof.kernel.rules import admit
from uaproof.search.budget import Budget
from uaproof.search.plan import proof_of
from uaproof.search.sizes.advice import prove_never
from uaproof.search.sizes.problem import Problem

_SPARED = 0.5
"""The share of the time that an attempt by real algebra leaves to later rules."""


def first_proved(problem: Problem, rules: Iterable[GeneralRule], budget: Budget) -> Step | None:
    """The first of the rules that fits the claim and whose hypotheses are proved."""
    known: dict[Proposition, Step | None] = {}
    for rule in rules:
        try:
            admit(problem.claim, rule)
            goals = rule.obligations(problem.claim).parts
        except (Rejected, InvalidInput):
            continue
        if any(known.get(goal, rule) is None for goal in goals):
            continue
        for goal in goals:
            if goal not in known:
                known[goal] = prove_part(goal, problem, budget)
            if known[goal] is None:
                break
        else:
            return replace(rule, proof=Each(tuple(filter(None, map(known.get, goals)))))
    return None


def prove_part(goal: Proposition, problem: Problem, budget: Budget) -> Step | None:
    """A proof of a goal that a rule has made from the problem's claim."""
    from uaproof.search.sizes.dispatch import by_kind  # which leads back here

    if isinstance(goal, Universal):
        answer = by_kind(Problem(goal, problem.advice), budget)
        return answer.proof if answer else None
    if not (isinstance(goal, Not) and isinstance(goal.inner, Exists)):
        return proof_of(goal, budget)
    return prove_obligation(goal, problem.claim, problem.advice, budget)


def prove_obligation(goal: Not, claim: Universal, advice: Advice, budget: Budget) -> Step | None:
    """A proof of a `never` under the claim's hypotheses. Steps serve only within its domain."""
    conditions = denied(goal, Exists).conditions
    inputs, domain, _ = setting(claim.body)
    is_about_inputs = not inputs or not conditions[-1].free.isdisjoint(inputs)
    is_inside = domain is TRUE or domain in conditions
    steps = tuple(
        (text, step if is_inside and (is_about_inputs or step.free.isdisjoint(inputs)) else TRUE)
        for text, step in advice.steps
    )
    advice = replace(advice, steps=steps if any(step is not TRUE for _, step in steps) else ())
    if not (advice.steps or advice.lemmas or claim.sizes or is_general(goal)):
        return proof_of(goal, budget)
    proof = prove_never(goal, advice, budget, _positions(conditions, claim))
    if proof is None and not is_general(goal):  # It may be true of real sizes, by real algebra.
        with budget.aside(), budget.sparing(_SPARED), suppress(RecursionError):
            return proof_of(goal, budget)
    return proof


def _positions(conditions: tuple[Term, ...], claim: Universal) -> tuple[str, ...]:
    """The names that place a point: the inputs, and the variables that a rule has made."""
    return tuple(sorted(conditions[-1].free - outer_names(claim)))
