"""How a theorem about all sizes is told: its argument, then the claims that it rests on."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from uaproof.kernel.claims.propositions import Count, Exists, Proposition
from uaproof.kernel.claims.universal import Universal, as_universal
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import Term
from uaproof.kernel.networks.rules.simulate import Simulate
from uaproof.present.document import Block, Case, Paragraph, plain
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.instances.universal import for_all, in_its_notation
from uaproof.present.wording import Words, clause, sentence

Rule = TypeVar("Rule", bound=Step)


def hypotheses(node: Node) -> list[Node]:
    """The proofs of all that the rule requires."""
    return node.children[0].children


def _is_side_condition(part: Node) -> bool:
    """Whether it is about sizes or formulas, or says that a family has its own networks."""
    if isinstance(part.step, Simulate):
        return not (part.step.unit or part.step.wire or part.step.formula)
    return isinstance(getattr(part.goal, "inner", part.goal), Exists)


def about_networks(node: Node) -> list[Node]:
    """The proofs of the hypotheses that are claims about networks."""
    return [part for part in hypotheses(node) if not _is_side_condition(part)]


def headed_claims(node: Node) -> list[Block]:
    """Each claim about networks among the hypotheses, with its proof under it."""
    return [
        Case(sentence(clause(expect(part.goal, Proposition))), part.explain())
        for part in about_networks(node)
    ]


def claims(node: Node) -> list[Block]:
    """The same, but a single claim needs no heading."""
    parts = about_networks(node)
    return parts[0].explain() if len(parts) == 1 else headed_claims(node)


def register_theorem(
    rule: type[Rule],
    argument: Callable[[Rule, Universal], Iterator[Words]],
    *,
    then: Callable[[Node], Iterable[Block]] = claims,
    count: Callable[[Rule, Universal], Term | None] | None = None,
    is_reason_told: bool = True,
) -> None:
    """Explain a rule by the paragraphs of `argument`, of which the first is the verdict's reason.

    `then` tells the rest of the proof. `count` gives the number, for a claim that asks for one.
    """

    def explain(node: Node) -> Iterable[Block]:
        claim = as_universal(node.goal)
        paragraphs = [Paragraph(*words) for words in argument(expect(node.step, rule), claim)]
        told = paragraphs if is_reason_told else paragraphs[1:]
        return in_its_notation([*told, *then(node)], claim)

    def findings(node: Node) -> Findings:
        step, claim = expect(node.step, rule), as_universal(node.goal)
        reason, value = plain(next(argument(step, claim))), None
        if isinstance(body := claim.body, Count):
            if body.low and body.low is body.high:
                value = body.low
            elif count:
                value = count(step, claim)
        return Findings(f"{for_all(claim)} {reason}".strip(), value=value)

    register(rule, explain=explain, findings=findings, marks=lambda _: ())
