"""A case analysis whose cases share their contradictions."""

from collections.abc import Iterable

from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import has_sign
from uaproof.kernel.networks.rules.resolve import Resolve
from uaproof.present.document import Block, Grid, Paragraph
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.text import plural
from uaproof.present.tidy import tidy


def sums(step: Resolve) -> int:
    """How many sums of inequalities the proof has."""
    return sum(not conflict.earlier for conflict in step.conflicts)


def explain(node: Node) -> Iterable[Block]:
    step = expect(node.step, Resolve)
    shortest = min((c for c in step.conflicts if c.weights), key=lambda c: len(c.weights))
    if len(step.conflicts) == 1:
        yield Paragraph("These all hold. Each times the number beside it, they sum to a falsehood.")
    else:
        yield Paragraph(
            "Split on which units are active where. Every case is ruled out by one of "
            f"{plural(sums(step), 'set')} of inequalities whose weighted sum is false. For example:"
        )
    pairs = zip(shortest.conditions, shortest.weights, strict=True)
    yield Grid(["known", "times"], [[has_sign(tidy(c.args[0]), c.data), w] for c, w in pairs])


def findings(node: Node) -> Findings:
    count = plural(sums(expect(node.step, Resolve)), "sum")
    return Findings(f"Every case is ruled out, by {count} of inequalities in all.")


register(Resolve, explain=explain, findings=findings)
