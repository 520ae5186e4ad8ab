"""Properties that networks inherit, and laws that a target breaks."""

from collections.abc import Iterator

from uaproof.kernel.claims.propositions import HoldsForAll, Possible
from uaproof.kernel.claims.universal import Universal, as_universal
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import var
from uaproof.kernel.networks.rules.general.laws import Regularity, Separation
from uaproof.present.document import Block, Paragraph
from uaproof.present.layout import with_functions
from uaproof.present.plain import without_definedness
from uaproof.present.proofs import Node
from uaproof.present.proofs.general.theorem import (
    claims,
    headed_claims,
    hypotheses,
    register_theorem,
)
from uaproof.present.proofs.instances.universal import in_its_notation
from uaproof.present.proofs.sentences import stated
from uaproof.present.wording import Words

_INHERITED_SINCE = {
    "bounded": "the output is a weighted sum of units, and a constant",
    "bounded on one side": "the output is a multiple of one unit, and a constant",
}


def _regularity(step: Regularity, claim: Universal) -> Iterator[Words]:
    why = _INHERITED_SINCE.get(step.inherited, "sums and compositions keep that")
    yield [f"The activation is {step.inherited}. So is each network, since {why}."]


def _separation(step: Separation, claim: Universal) -> Iterator[Words]:
    is_line = len(denied(claim.body, Possible).task.inputs) == 1 and not claim.shapes
    lead = "Every network obeys " if is_line else "With all inputs equal, every network obeys "
    yield [lead, with_functions(step.law, ("net",)), ", and no function near the target does."]


def _inheritance(node: Node) -> list[Block]:
    from uaproof.present.proofs.families.inherited import by_inheritance

    claim = as_universal(node.goal)
    if blocks := by_inheritance(expect(claim.body, HoldsForAll)):
        return blocks
    step = expect(node.step, Regularity)
    rest = f" We show that the statement holds of every function that is {step.inherited}."
    blocks = [Paragraph(*next(_regularity(step, claim)), rest)]
    general = as_universal(hypotheses(node)[-1].goal)
    for constant in general.parameters[len(claim.parameters) :]:
        lead: Words = ["Such a function has a number ", var(constant), " such that"]
        bound = without_definedness(general.given[-1], everywhere=True)
        blocks += in_its_notation(stated(lead, bound), general)
    return [*blocks, *claims(node)]


register_theorem(Regularity, _regularity, then=_inheritance, is_reason_told=False)
register_theorem(Separation, _separation, then=headed_claims)
