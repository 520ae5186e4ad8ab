"""A whole number lies on one side of a gap."""

from collections.abc import Iterable

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import summands
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import ONE, compare
from uaproof.present.document import Block, Case, Paragraph
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.tidy import tidy
from uaproof.tactics.reals.whole import WholeCut


def explain(node: Node) -> Iterable[Block]:
    value = expect(node.step, WholeCut).value
    end = -dict(summands(value)).get(ONE, 0)
    whole = tidy(normal(value + end))
    cases = compare(whole, "<=", end), compare(whole, ">=", end + 1)
    possible = [pair for pair in zip(cases, node.children, strict=True) if not pair[1].is_plain]
    if len(possible) == 1:
        yield Paragraph("As it is a whole number, that makes ", possible[0][0], ".")
        yield from possible[0][1].explain()
        return
    yield Paragraph("Since ", whole, " is a whole number, there are two cases.")
    for case, proof in zip(cases, node.children, strict=True):
        if proof.is_plain:
            yield Paragraph("If ", case, ", simplifying gives a contradiction.")
        else:
            yield Case(["If ", case, ":"], proof.explain())


def findings(node: Node) -> Findings:
    return Findings("An exception would put a whole number strictly between two neighbouring ones.")


register(WholeCut, explain=explain, findings=findings)
