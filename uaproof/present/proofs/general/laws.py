"""Properties that networks inherit, and laws that a target breaks."""

from collections.abc import Iterator

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.steps import denied
from uaproof.kernel.networks.rules.general.laws import Regularity, Separation
from uaproof.present.proofs.general.theorem import headed_claims, register_theorem
from uaproof.present.wording import Words

_INHERITED_SINCE = {
    "bounded": "the output is a weighted sum of units, and a constant",
    "bounded on one side": "the output is a multiple of one unit, and a constant",
}


def _regularity(step: Regularity, claim: Universal) -> Iterator[Words]:
    why = _INHERITED_SINCE.get(step.inherited, "sums and compositions keep that")
    yield [f"The activation is {step.inherited}. So is each network, since {why}."]
    yield [f"The statement holds of every function that is {step.inherited}."]


def _separation(step: Separation, claim: Universal) -> Iterator[Words]:
    is_line = len(denied(claim.body, Possible).task.inputs) == 1 and not claim.shapes
    lead = "Every network obeys " if is_line else "With all inputs equal, every network obeys "
    yield [lead, step.law, ", and no function near the target does."]


register_theorem(Regularity, _regularity)
register_theorem(Separation, _separation, then=headed_claims)
