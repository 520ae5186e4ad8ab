"""The steps of a chain, and which of their facts count."""

from uaproof.kernel.core.rules.ground import Assumption, Ground
from uaproof.kernel.core.rules.quantifiers import (
    Induct,
    Instantiate,
)
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    NIL,
    Term,
    all_of,
    negation,
)
from uaproof.present.proofs import Node
from uaproof.present.proofs.aims import conjuncts
from uaproof.present.proofs.facts import Known
from uaproof.present.proofs.sequents.routine import (
    implication,
)
from uaproof.present.proofs.sequents.telling import Telling


def chain_from(node: Node) -> list[Node]:
    """The steps that each add a fact, and the one that ends them."""
    found = [node]
    while not isinstance(found[-1].step, Assumption | Ground | Induct):
        found.append(found[-1].children[-1])
    return found


def used_later(chain: list[Node], fact: Term, known: Known) -> Term:
    """The conjuncts of a fact that later steps use. Premises that get met are dropped."""
    needs = Known((u for n in chain for u in getattr(n.step, "using", ())), known.whole)
    rest = known.rest(fact)
    while rest.op == "or" and any(map(needs.has, conjuncts(rest.args[-1]))) and not needs.has(rest):
        rest = rest.args[-1]
    parts = list(rest.args) if rest.op == "and" else [rest]
    uses = {n.step.universal for n in chain if isinstance(n.step, Instantiate)}
    kept = [p for p in parts if needs.facts.issuperset(needs.parts(p)) or p in uses] or parts
    strict = {p.args for p in kept if p.op == "cmp" and not p.data & NIL}
    return all_of(p for p in kept if not (p.op == "cmp" and p.data & NIL and p.args in strict))


def is_denial(node: Node, fact: Term, telling: Telling) -> bool:
    """Whether a fact is known only because the conclusion is supposed to fail."""
    sequent = expect(node.goal, Sequent)
    premises, conclusion = implication(sequent.conclusion)
    fair = Known((*sequent.hypotheses, *telling.ranges, *premises), sequent.whole)
    return not fair.has(fact) and Known([negation(conclusion)], sequent.whole).has(fact)


def is_a_premise(node: Node, universal: Term) -> bool:
    """Whether a hypothesis needs it, so that a reader sees at once that it is met."""
    sequent = expect(node.goal, Sequent)
    premises = (
        p for h in sequent.hypotheses for part in conjuncts(h) for p in implication(part)[0]
    )
    return universal in (part for premise in premises for part in conjuncts(premise))
