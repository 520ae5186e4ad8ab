"""From a claim to a theorem."""

from contextlib import suppress
from dataclasses import replace

from uaproof.errors import GaveUp, InvalidInput, Rejected
from uaproof.kernel.check import Certificate, Theorem, check, posedness
from uaproof.kernel.claims.propositions import (
    Advice,
    Claim,
    Instance,
    Proposition,
    meaning,
    under,
)
from uaproof.kernel.claims.rules.logic import Each, Pick
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.steps import Step
from uaproof.search.budget import Answer, Budget, OutOfTime
from uaproof.search.methods import report_rejection
from uaproof.search.plan import accepts, decide, proof_of
from uaproof.search.shrinking import shrunk


def prove(claim: Claim, budget: Budget) -> Theorem:
    """The claim or its negation, checked by the kernel.

    Raises InvalidInput if the claim is ill posed, and GaveUp with the reason if it is undecided.
    """
    try:
        posed = _posed(claim, budget)
        budget.answered.clear()  # A result names the methods that answered the claim itself.
        first: dict[Instance, Answer] = {}
        # One proof nearly always serves both values of step(0), so try that before checking twice.
        with suppress(Rejected):
            return check(claim, _certificate(claim, posed, first, budget, careful=False))
        return check(claim, _certificate(claim, posed, first, budget, careful=True))
    except RecursionError as error:
        raise GaveUp("The case analysis did not end; try a bounded domain.") from error
    except Rejected as error:
        report_rejection(", ".join(budget.methods), error)
        raise GaveUp(f"The kernel rejected what the search found: {error}.") from error
    except (GaveUp, OutOfTime) as error:
        notes = list(budget.notes)[-4:]
        is_said = any(note.startswith(budget.late) for note in notes)
        lead = [str(error)] if not notes or (isinstance(error, OutOfTime) and not is_said) else []
        raise GaveUp(" ".join([*lead, *notes])) from error


def _posed(claim: Claim, budget: Budget) -> Step:
    proofs = []
    for premise, complaint in posedness(meaning(claim.instances)).items():
        try:
            answer = decide(premise, budget)
        except GaveUp as error:
            budget.note(f"It is undecided whether {complaint}.")
            raise GaveUp from error
        if not answer.truth:
            values = getattr(answer.proof, "values", {})
            at = [f"{name} = {v.data}" for name, v in values.items() if v.op == "num"]
            raise InvalidInput(complaint + (f", at {', '.join(at)}" if at else ""))
        proofs.append(answer.proof)
    return Each(tuple(proofs))


def _certificate(
    claim: Claim, posed: Step, first: dict[Instance, Answer], budget: Budget, *, careful: bool
) -> Certificate:
    proofs, failure = [], None
    for index, instance in enumerate(claim.instances):
        try:
            answer = _instance(instance, first, budget, careful=careful)
        except GaveUp as error:
            if instance.values:
                at = ", ".join(f"{name} = {value!r}" for name, value in instance.values)
                budget.note(f"The claim is undecided at {at}.")
            failure = error
            continue
        if not answer.truth:
            return Certificate(False, posed, Pick(index, answer.proof))
        proofs.append(answer.proof)
    if failure is not None:
        raise failure
    general = None
    if claim.general is not None:
        with suppress(OutOfTime):
            general = proof_of(meaning((claim.general,)), Budget(min(budget.remaining / 2, 5)))
    return Certificate(True, posed, Each(tuple(proofs)), general)


def _instance(
    instance: Instance, first: dict[Instance, Answer], budget: Budget, *, careful: bool
) -> Answer:
    ties, readings = zip(*instance.readings().items(), strict=True)
    if instance not in first:
        first[instance] = _reading(instance, ties[0], readings[0], budget)
    answers = [first[instance]]
    if answers[0].truth and len(readings) == 2:
        if not careful or accepts(readings[1], answers[0].proof):
            answers.append(answers[0])
        else:
            answers.append(_reading(instance, ties[1], readings[1], budget))
            if answers[1].truth and accepts(readings[0], answers[1].proof):
                answers[0] = answers[1]
    if not answers[-1].truth:
        return Answer(False, Pick(len(answers) - 1, answers[-1].proof))
    return Answer(True, Each(tuple(answer.proof for answer in answers)))


def _reading(instance: Instance, tie: int, goal: Proposition, budget: Budget) -> Answer:
    advice = instance.advice
    if isinstance(goal, Universal) or advice != Advice():
        from uaproof.search.sizes.dispatch import advised  # most claims need none of it

        fixed = replace(advice, steps=under(tie, advice.steps), outputs=under(tie, advice.outputs))
        if answer := advised(goal, fixed, budget):
            return answer
    if instance.hint is not None:
        from uaproof.search.construct.hints import hinted

        if answer := hinted(goal, under(tie, instance.hint), budget):
            return answer
    return shrunk(goal, decide(goal, budget))
