"""A proof for all sizes of a claim that was checked size by size, since it keeps sums as sums."""

from contextlib import suppress

from uaproof.errors import GaveUp, InvalidInput
from uaproof.kernel.check import Theorem
from uaproof.kernel.claims.propositions import Claim, Count, Holds, Instance, Pieces, Proposition
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.terms import FOLDS
from uaproof.search.budget import Budget
from uaproof.search.prove import prove

SECONDS = 8
"""The verdict does not wait for this, but a reader does."""


def _has_a_recursion(body: Proposition) -> bool:
    if isinstance(body, Count) and isinstance(body.subject, Pieces):
        return body.subject.outputs[0].op == "iterate"
    return isinstance(body, Holds) and bool(body.formula.ops & FOLDS)


def for_all_sizes(claim: Claim) -> Theorem | None:
    """The claim from its least sizes upwards, if it recurses on them and is soon proved."""
    notation, first = claim.notation, claim.instances[0]
    ranged = notation and notation.ranged
    if not isinstance(ranged, Universal) or not _has_a_recursion(ranged.body):
        return None
    if any(t.data.q != 1 for instance in claim.instances for _, t in instance.values):
        return None
    with suppress(GaveUp, InvalidInput):
        general = Claim((Instance(ranged, at_zero=first.at_zero),), notation=notation)
        budget = Budget(SECONDS)
        budget.wants_refutation = False
        theorem = prove(general, budget)
        return theorem if theorem.truth else None
    return None
