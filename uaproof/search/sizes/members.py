"""A small network of a family, of which a statement with quantifiers is false."""

from uaproof.kernel.claims.propositions import HoldsForAll, Not
from uaproof.kernel.claims.rules.definitions import Definition
from uaproof.kernel.claims.rules.witness import about
from uaproof.kernel.claims.universal import as_universal
from uaproof.kernel.core.steps import Step, denied
from uaproof.kernel.networks.rules.general.containment import OneDepth
from uaproof.search.budget import Budget
from uaproof.search.completion import OPEN
from uaproof.search.families.examples import examples
from uaproof.search.plan import proof_of
from uaproof.search.sizes.counterexamples import counterexample
from uaproof.tactics.claims.families import Member

_EXAMPLES = 12
"""Networks of one depth at which the statement is sampled."""
_DEPTHS = (1, 2)


def failing_network(claim: HoldsForAll, budget: Budget) -> Step | None:
    """A refutation by sampling each of a few networks, or by the prover for the simplest."""
    if claim.family.stack:
        for depth in _DEPTHS:
            fixed = denied(OneDepth(depth, OPEN).obligation(Not(claim)), HoldsForAll)
            if proof := failing_network(fixed, budget):
                return OneDepth(depth, proof)
        return None
    nets = list(examples(claim.family, claim.inputs, claim.outputs, _EXAMPLES))
    for net in nets:
        if refutation := counterexample(as_universal(about(claim, net.unfolded)), budget):
            return Member(net, refutation)
    for net in nets[:1]:
        if proof := proof_of(about(claim, net.unfolded).failure(), budget):
            return Member(net, Definition(proof))
    return None
