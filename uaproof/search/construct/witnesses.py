"""Trying a candidate network on a goal."""

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Matches, Possible
from uaproof.kernel.claims.rules.witness import Point
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import ZERO
from uaproof.kernel.geometry.rules.edges import WrongNeighbourhood
from uaproof.search.budget import Budget
from uaproof.search.plan import proof_of
from uaproof.tactics.claims.witness import Network
from uaproof.tactics.reals.absurd import Absurd


def obligation(goal: Possible, net: Net) -> Matches:
    """What the kernel will ask of this network. Raises Rejected if it is not of the family."""
    [(subgoal, _)] = Network(net, Absurd()).reduce(goal)
    return expect(subgoal, Matches)


def try_network(goal: Possible, net: Net, budget: Budget) -> Network | None:
    """A proof of the goal by this network, if it is of the family and is shown to match."""
    try:
        matches = obligation(goal, net)
    except Rejected:
        return None
    proof = proof_of(matches, budget)
    return None if proof is None else Network(net, proof)


def counterexample(proof: Step | None, inputs: tuple[str, ...]) -> tuple[fmpq, ...] | None:
    """The rational point at which a refutation shows a network to be wrong."""
    while proof is not None and not isinstance(proof, WrongNeighbourhood | Point):
        proof = getattr(proof, "proof", None)
    if not isinstance(proof, Point):
        return None if proof is None else proof.centre
    values = [proof.values.get(name, ZERO) for name in inputs]
    return tuple(v.data for v in values) if all(v.op == "num" for v in values) else None
