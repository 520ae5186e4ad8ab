"""Proofs in the logic: a chain of facts that ends in the conclusion.

The kernel refutes the negated conclusion. Here the chain is told forwards: its steps state facts,
and its end says what they give. Library lemmas are named, and routine steps are left out.
"""

from collections.abc import Iterable

from uaproof.kernel.analysis.rules.differentiate import Differentiate
from uaproof.kernel.analysis.rules.limits import LimitLaws
from uaproof.kernel.analysis.rules.textbook import Textbook
from uaproof.kernel.core.rules.ground import Assumption, Ground
from uaproof.kernel.core.rules.quantifiers import Cut, Induct, Instantiate, Introduce, Recurse
from uaproof.kernel.core.rules.sequents import Deny
from uaproof.present.document import Block
from uaproof.present.proofs import Findings, Node, inner_steps, register
from uaproof.present.proofs.sequents.lemmas import is_from_library
from uaproof.present.text import listed
from uaproof.tactics.logic.equality import Congruence
from uaproof.tactics.logic.existence import Exhibit
from uaproof.tactics.logic.generalise import Generalise


def explain(node: Node) -> Iterable[Block]:
    from uaproof.present.proofs.sequents.claim import proof_of  # a verdict does not need it

    return proof_of(node)


def findings(node: Node) -> Findings:
    """The inductions and lemmas of the claim's own proof, without those of the library."""
    waiting, has_induction, lemmas = [node.step], False, dict[str, None]()
    while waiting:
        step = waiting.pop()
        has_induction |= isinstance(step, Induct)
        if isinstance(step, Generalise | Textbook):
            lemmas[step.name if isinstance(step, Textbook) else f"the lemma {step.label}"] = None
        if isinstance(step, Generalise) or (isinstance(step, Cut) and is_from_library(step)):
            waiting.append(step.then)
        elif not isinstance(step, Ground):
            waiting += inner_steps(step)
    means = ["induction"] * has_induction + list(lemmas)
    return Findings(f"The proof uses {listed(means)}." if means else "")


register(
    *(Deny, Exhibit, Generalise, Cut, Introduce, Instantiate, Congruence, Recurse, Induct),
    *(Assumption, Ground, Differentiate, LimitLaws, Textbook),
    explain=explain,
    findings=findings,
    marks=lambda _: (),
)
