"""A user's hint as a witness, or a remark on why it is none."""

from collections.abc import Iterator
from dataclasses import replace

from uaproof.errors import GaveUp, Rejected, TooLarge
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Count, LeastWidth, Not, Possible, Proposition
from uaproof.kernel.claims.rules.rows import Rows
from uaproof.kernel.core.steps import Step
from uaproof.search.budget import Answer, Budget
from uaproof.search.construct import transcription
from uaproof.search.construct.exact import transcribed
from uaproof.search.construct.witnesses import counterexample, obligation
from uaproof.search.counting.least_width import least_width
from uaproof.search.plan import decide
from uaproof.tactics.claims.witness import Network

_FEW_INPUTS, _SHORT_BITS = 8, 40
"""Up to these, a wrong point is worth printing."""


def hinted(goal: Proposition, hint: Net, budget: Budget) -> Answer | None:
    claim = goal.inner if isinstance(goal, Not) else goal
    if isinstance(claim, Possible) and (proof := _witness(claim, hint, budget)):
        return Answer(claim is goal, proof)
    if isinstance(goal, Count) and isinstance(goal.subject, LeastWidth):
        return least_width(goal, budget, _witness(goal.subject.possible(None), hint, budget))
    return None


def _witness(goal: Possible, hint: Net, budget: Budget) -> Network | None:
    """All readings of a hint are one function, so only the first in the family is checked."""
    why = "it is not a sum of the family's units, and was not rewritten as one"
    for net in _readings(goal, hint):
        try:
            matches = obligation(goal, net)
        except Rejected as error:
            widths = ", ".join(str(len(layer.bias)) for layer in net.layers[:-1]) or "none"
            why = f"with hidden widths {widths} it is not in the family ({error})"
            continue
        try:
            with budget.aside():
                answer = decide(matches, budget)
        except (GaveUp, TooLarge):
            why = "it is undecided whether it matches"
            break
        if answer.truth:
            return Network(net, answer.proof)
        why = f"it does not match{_where(goal, answer.proof)}"
        break
    budget.remarks[f"The hint was not used: {why}."] = None
    return None


def _readings(goal: Possible, hint: Net) -> Iterator[Net]:
    is_formula = hint.features is not None and len(hint.layers) == 1
    if not is_formula:
        yield hint
    if is_formula or any(h.activation is not goal.family.activation for h in hint.layers[:-1]):
        formulas = hint.unfolded(hint.terms()[0].args)
        yield from transcription.networks(goal, formulas)
        wide = replace(goal.family, widths=(None,) * len(goal.family.widths))
        yield from transcribed(replace(goal, family=wide), formulas)


def _where(goal: Possible, refutation: Step) -> str:
    task = goal.task
    point = counterexample(refutation, task.inputs)
    if isinstance(refutation, Rows) and task.points:
        point = task.points[refutation.row or 0]
    if (
        point is None
        or len(point) > _FEW_INPUTS
        or any(v.height_bits() > _SHORT_BITS for v in point)
    ):
        return ""
    return " at " + ", ".join(f"{name} = {v}" for name, v in zip(task.inputs, point, strict=True))
