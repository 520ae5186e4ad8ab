"""The jobs that search."""

from contextlib import suppress
from functools import partial

from uaproof.errors import GaveUp
from uaproof.kernel.claims.propositions import Claim
from uaproof.kernel.core.terms import Term
from uaproof.present import networks
from uaproof.present.formulas import show
from uaproof.present.naming import as_written, named
from uaproof.present.proofs.facts import readable
from uaproof.present.summary import remarks
from uaproof.run import jobs
from uaproof.run.jobs.cases import held, theorem_of
from uaproof.run.jobs.findings import Findings, findings, in_brief
from uaproof.search.budget import Budget, OutOfTime
from uaproof.search.prove import prove


def decide(token: bytes, seconds: float) -> Findings:
    """Search for a certificate. If a number stays open, give the best network found."""
    case, budget = held[token], Budget(seconds)
    budget.show, budget.report = partial(_for_the_author, case.claim), jobs.report
    try:
        case.theorem = prove(case.claim, budget)
    except GaveUp as error:
        net = budget.best
        best = {"best": networks.to_json(net), "best_formula": in_brief(net)} if net else {}
        return {
            "verdict": "unknown",
            "reason": " ".join([*remarks(budget.remarks), str(error)]),
            **best,
        }
    found = findings(case.theorem)
    reason = " ".join([found["reason"], *remarks(budget.remarks)])
    return found | {"reason": reason, "methods": budget.methods}


def _for_the_author(claim: Claim, formula: Term) -> str:
    """A formula of the search, tidied and in the claim's own notation."""
    with as_written(claim.notation):
        return show(readable(named(formula)))


def repairs(token: bytes, seconds: float, on_tie: bool) -> list[str]:
    """Sentences on the changes of convention that would make a refuted claim true."""
    from uaproof.search import repairs  # a proved claim needs none

    with suppress(OutOfTime):
        return repairs.repairs(theorem_of(token), Budget(seconds), on_tie=on_tie)
    return []
