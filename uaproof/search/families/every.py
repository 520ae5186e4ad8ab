"""Statements about every network of a family."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from random import Random

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Contains, Holds, HoldsForAll, Not
from uaproof.kernel.claims.rules.definitions import Definition, with_unknown_weights
from uaproof.kernel.claims.rules.witness import Point, about
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import FALSE, num
from uaproof.kernel.networks.rules.additivity import Additivity
from uaproof.kernel.networks.unrolling import unroll
from uaproof.search.budget import Answer, Budget, give_up
from uaproof.search.plan import decide, proof_of
from uaproof.search.tools.layers import with_weights
from uaproof.tactics.claims.families import Member, SymbolicWeights
from uaproof.tactics.reals.absurd import Absurd


def attempt(goal: HoldsForAll, budget: Budget) -> Answer:
    for net in examples(goal.family, goal.inputs, goal.outputs, 40):
        if _fails_somewhere(about(goal, net.unfolded)) and (
            answer := refuted_by(goal, net, budget)
        ):
            return answer
    with suppress(Rejected):
        proofs = [proof_of(part, budget) for part in Additivity.obligations(goal)]
        if all(proofs):
            return Answer(True, Additivity(*filter(None, proofs)))
    fixed = replace(goal.family, widths=tuple(width or 2 for width in goal.family.widths))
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


def refuted_by(goal: HoldsForAll | Contains, net: Net, budget: Budget) -> Answer | None:
    with suppress(Rejected):
        if proof := proof_of(Member(net, Absurd()).obligation(Not(goal)), budget):
            return Answer(False, Member(net, proof))
    return None


def _fails_somewhere(statement: Holds) -> bool:
    """A quick look at a few round points."""
    random, [domain, failure] = Random(0), statement.failure().conditions
    names = sorted(domain.free | failure.free)
    for _ in range(12):
        at = {name: num(fmpq(random.randint(-6, 6), random.choice((1, 1, 2, 4)))) for name in names}
        if normal(domain, at) is not FALSE and normal(failure, at).op == "true":
            return True
    return False


def examples(family: Family, inputs: tuple[str, ...], outputs: int, count: int) -> Iterator[Net]:
    """Networks of the family with small whole weights, the narrowest and simplest first."""
    random = Random(0)
    for k in range(count):
        most = 1 + 4 * k // count
        widths = tuple(min(width or most, most) for width in family.widths)
        with suppress(Rejected):
            net = unroll(replace(family, widths=widths), inputs, outputs)
            sizes = (1, 1, 2, 3, 0)[: 1 + k % 5]
            signs = (1,) if k == 0 else (1, -1)
            values = {
                name: fmpq(random.choice(sizes) * random.choice(signs)) for name in net.unknowns
            }
            fixed = [w.args[0].data for w in net.conditions if w.args[0].free]
            yield with_weights(net, values | {name: abs(values[name]) for name in fixed})
