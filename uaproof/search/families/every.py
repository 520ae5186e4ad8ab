"""Statements about every network of a family."""

from contextlib import suppress
from dataclasses import replace
from random import Random

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Holds, HoldsForAll
from uaproof.kernel.claims.rules.definitions import Definition, with_unknown_weights
from uaproof.kernel.claims.rules.witness import Point, about
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import FALSE, num
from uaproof.kernel.networks.rules.additivity import Additivity
from uaproof.kernel.networks.unrolling import unroll
from uaproof.search.budget import Answer, Budget, give_up
from uaproof.search.families.examples import examples, refuted_by, simplest
from uaproof.search.plan import decide, proof_of
from uaproof.search.tools.layers import with_weights
from uaproof.tactics.claims.families import SymbolicWeights

_EXAMPLES, _POINTS = 40, 12
"""Networks, and points for each, at which a statement is tested before a proof is sought."""
_SOME_WIDTH = 2
"""Stands for any width, where only a counterexample is sought."""


def attempt(goal: HoldsForAll, budget: Budget) -> Answer:
    def fails(net: Net) -> bool:
        return _fails_somewhere(about(goal, net.unfolded))

    for net in filter(fails, examples(goal.family, goal.inputs, goal.outputs, _EXAMPLES)):
        simpler = simplest(net, fails) if goal.family.hidden is None else net
        if answer := refuted_by(goal, simpler, budget):
            return answer
    with suppress(Rejected):
        proofs = [proof_of(part, budget) for part in Additivity.obligations(goal)]
        if all(proofs):
            return Answer(True, Additivity(*filter(None, proofs)))
    fixed = replace(goal.family, widths=tuple(width or _SOME_WIDTH for width in goal.family.widths))
    with suppress(Rejected):
        answer = decide(with_unknown_weights(replace(goal, family=fixed)), budget)
        if answer.truth and fixed == goal.family:
            return Answer(True, SymbolicWeights(answer.proof))
        if isinstance(answer.proof, Definition) and isinstance(point := answer.proof.proof, Point):
            values = {name: v.data for name, v in point.values.items() if v.op == "num"}
            net = with_weights(unroll(fixed, goal.inputs, goal.outputs), values)
            if found := refuted_by(goal, net, budget):
                return found
    raise give_up(
        budget,
        "No small network is a counterexample. Every width is proved at once only for statements "
        "that are linear in the network; try a small fixed width.",
    )


def _fails_somewhere(statement: Holds) -> bool:
    """A quick look at a few round points."""
    random, [domain, failure] = Random(0), statement.failure().conditions
    names = sorted(domain.free | failure.free)
    for _ in range(_POINTS):
        at = {name: num(fmpq(random.randint(-6, 6), random.choice((1, 1, 2, 4)))) for name in names}
        if normal(domain, at) is not FALSE and normal(failure, at).op == "true":
            return True
    return False
