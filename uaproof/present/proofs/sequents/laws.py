"""The facts that come from a law: of exp and log, of calculus, or of a recursion."""

from collections.abc import Iterator
from contextlib import suppress

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.analysis.rules.differentiate import Differentiate
from uaproof.kernel.analysis.rules.limits import LimitLaws
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.rules.ground import Ground
from uaproof.kernel.core.rules.quantifiers import (
    Cut,
    Recurse,
)
from uaproof.kernel.core.terms import (
    FOLDS,
    NIL,
    TRUE,
    Term,
    compare,
    make,
)
from uaproof.present.document import Block
from uaproof.present.proofs import Node
from uaproof.present.proofs.aims import conjuncts
from uaproof.present.proofs.calculus.derivatives import rules_for
from uaproof.present.proofs.facts import Known, readable
from uaproof.present.proofs.sentences import SHORT
from uaproof.present.proofs.sequents.algebra import (
    by_linearity,
)
from uaproof.present.proofs.sequents.lemmas import lead_of
from uaproof.present.proofs.sequents.links import used_later
from uaproof.present.proofs.sequents.routine import (
    implication,
)
from uaproof.present.proofs.sequents.telling import Telling
from uaproof.present.rational import size
from uaproof.present.tidy import tidy


def by_law(step: Cut, later: list[Node], known: Known, telling: Telling) -> list[Block]:
    """An instance of a law, without its proof."""
    fact = implication(used_later(later, step.statement, known))[1]
    is_equation = fact.op == "cmp" and fact.data == NIL
    if isinstance(step.proof, Ground) and step.proof.algebraic:
        return []  # It is school algebra, such as cancelling.
    if is_equation and "exp" in fact.ops and fact.ops.isdisjoint({"log", "sin", "cos"}):
        telling.give_reason("exp turns sums into products")
        return []
    if is_equation and _is_undone(telling.read(fact.args[0])):
        telling.give_reason("exp undoes log")
        return []
    return telling.state([lead_of(step.label)], _inequality_of(fact), known)


def _is_undone(t: Term) -> bool:
    return t.op == "exp" and t.args[0].op == "log"


def _inequality_of(fact: Term) -> Term:
    """a >= b, for a law which says that a > b but at one point, where the two are equal."""
    first = conjuncts(fact)[0]
    if first.op == "or" and len(first.args) == 2 and all(t.op == "cmp" for t in first.args):
        point, strict = first.args
        return make("cmp", strict.args, strict.data | NIL) if point.data == NIL else fact
    return fact


def derivatives_of(
    step: Differentiate | LimitLaws, known: Known, telling: Telling
) -> Iterator[Block]:
    for law in conjuncts(step.law()[1]):
        if law.op != "cmp":
            continue
        derived, value = law.args
        is_limit = derived.op == "limit"
        lead = "By the laws of limits," if is_limit else f"Differentiating {rules_for(derived)},"
        if not is_limit and len(derived.args) > 2:  # Its order is a variable.
            lead = "By the chain rule, each derivative brings out the inner slope once more, so"
        sifted = by_linearity(value, known) if "bigsum" in value.ops else value
        with suppress(Rejected, TooLarge):
            sifted = min(sifted, readable(tidy(canonical(sifted, known.whole))), key=size)
        if "if" not in value.ops or size(sifted) >= size(readable(value)):
            yield from telling.state([lead], law, known)
            continue
        if size(readable(value)) <= SHORT:
            yield from telling.state([lead], law, known)
            lead = "Every other term of such a sum is 0, so"
        else:
            lead += " and keeping of each sum the term that has the variable,"
        yield from telling.state([lead], compare(derived, "==", sifted), known, is_repeated=True)


def recursion(step: Recurse, known: Known) -> Term:
    """The defining equation, in the case that applies if that is plain."""
    fact, (_, low, high) = step.fact(), step.term.args
    left, value = (fact.args[-1] if fact.op == "or" else fact).args
    if step.term.op in FOLDS and known.has(compare(high, "<=", low)):
        return TRUE  # A reader knows a sum of one term or none.
    while value.op == "if":
        value = value.args[1 if known.has(value.args[0]) else 2]
    return compare(left, "==", value)
