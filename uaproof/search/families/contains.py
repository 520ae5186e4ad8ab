"""Whether one family has every network of another: unit by unit, or one that it lacks."""

from contextlib import suppress
from dataclasses import replace

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.claims.propositions import Contains, Not
from uaproof.kernel.networks.rules.general.containment import (
    FreeUnits,
    Generators,
    OnALine,
    generators,
)
from uaproof.search.budget import Answer, Budget, OutOfTime, give_up
from uaproof.search.completion import OPEN, affirmed
from uaproof.search.families.examples import examples, hard_examples, refuted_by
from uaproof.search.families.simulation import simulation
from uaproof.search.plan import accepts, decide

_EXAMPLES = 16
"""Random networks of the other family that are tried as out of reach."""
_TRIED = (
    "The other family's units could not be rebuilt from this one's within its widths, and no "
    "network of it was shown to be out of reach."
)


def attempt(goal: Contains, budget: Budget) -> Answer:
    try:
        with budget.aside():
            if answer := _answer(goal, budget):
                return answer
    except OutOfTime:
        budget.note(_TRIED)
        raise
    raise give_up(budget, _TRIED)


def _by_generators(goal: Contains, budget: Budget) -> Answer | None:
    with suppress(Rejected, GaveUp):
        answer = decide(generators(goal), budget)
        return Answer(answer.truth, Generators(answer.proof))
    return None


def _answer(goal: Contains, budget: Budget) -> Answer | None:
    if step := simulation(goal, lambda _: None, budget):
        return Answer(True, step)
    if answer := _by_generators(goal, budget):
        return answer
    if goal.other.hidden and (proof := affirmed(goal, [FreeUnits(OPEN)], budget)):
        return proof
    if len(goal.other.widths) > 1 and (
        proof := affirmed(goal, [OnALine(OPEN), OnALine(OPEN, is_counted=True)], budget)
    ):
        return proof
    # An obstruction to every width is far cheaper to look for than one to these widths.
    wide = replace(goal, family=replace(goal.family, widths=(None,) * len(goal.family.widths)))
    hard = list(hard_examples(goal))
    nets = (*hard, *examples(goal.other, goal.inputs, goal.outputs, _EXAMPLES))
    for net in () if simulation(wide, lambda _: None, budget) else nets:
        if (answer := refuted_by(wide, net, budget)) and accepts(Not(goal), answer.proof):
            return answer
    for net in hard if wide != goal else ():
        if answer := refuted_by(goal, net, budget):
            return answer
    return None
