"""The largest error of a network."""

from collections.abc import Iterable

from uaproof.kernel.analysis.rules.largest import LargestError
from uaproof.kernel.claims.propositions import Matches, Not
from uaproof.kernel.claims.rules.rows import Rows
from uaproof.kernel.core.steps import expect, stance
from uaproof.kernel.core.terms import call, compare
from uaproof.present.document import Block, Case, Paragraph
from uaproof.present.formulas import show
from uaproof.present.points import at, exact_part, in_order, mismatch
from uaproof.present.proofs import Coordinate, Findings, Mark, Node, register
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.by_hand import by_hand
from uaproof.present.proofs.algebra.evident import opening
from uaproof.present.proofs.bounds.sampling import by_sampling
from uaproof.present.text import numeral, uncapital


def _peak(node: Node) -> dict[str, Coordinate]:
    """A point at which the error is at least the lower end."""
    return in_order(node.children[0].findings().point, stance(node.goal, Matches)[1].task.inputs)


def _size(step: LargestError) -> str:
    if step.low == step.high:
        return f"The largest error is exactly {numeral(step.low)}."
    return f"The largest error is between {numeral(step.low)} and {numeral(step.high)}."


def _miss(node: Node) -> str:
    """Where the error is more than the tolerance."""
    if isinstance(rows := expect(node.step, LargestError).reached, Rows):
        return Node(node.goal, rows).findings().reason
    point = _peak(node)
    return f"At {at(point)}, {mismatch(stance(node.goal, Matches)[1], exact_part(point))}."


def _by_hand(matches: Matches) -> list[Block]:
    """An argument for the claim's own tolerance, which needs no sharper bound."""
    task = matches.task
    if task.outputs > 1:
        return []
    error = call("abs", matches.outputs[0] - task.formulas[0])
    aim, start = opening(Aim((task.domain,), compare(error, "<=", task.tolerance)))
    blocks, rest = by_hand(aim)
    if rest is not None:
        blocks = by_sampling(aim)
    if not blocks:
        return []
    return [*start, *blocks, Paragraph("So the error is at most ", task.tolerance, " throughout.")]


def explain(node: Node) -> Iterable[Block]:
    step, (asserted, matches) = expect(node.step, LargestError), stance(node.goal, Matches)
    if not asserted:
        yield Paragraph(_miss(node))
        yield Paragraph(
            f"The proof needs no more, but a computer search shows that {uncapital(_size(step))}"
        )
        return
    bound = node.children[1]
    if matches.task.size is None:
        if blocks := _by_hand(matches):
            yield from blocks
            return
        proof = bound.forwards() if isinstance(bound.goal, Not) else bound.explain()
        yield Case(f"We show that the error is at most {numeral(step.high)} throughout.", proof)
    else:
        yield from bound.explain()
    tolerance = show(matches.task.tolerance)
    if tolerance != numeral(step.high):
        yield Paragraph(f"That is within {tolerance}.")
    if step.low == step.high:
        yield Paragraph(f"The error reaches {numeral(step.low)} at {at(_peak(node))}.")


def findings(node: Node) -> Findings:
    step, (asserted, _) = expect(node.step, LargestError), stance(node.goal, Matches)
    if asserted:
        return Findings(_size(step), error=(step.low, step.high))
    return Findings(f"{_miss(node)} {_size(step)}", point=_peak(node), error=(step.low, step.high))


def marks(node: Node) -> Iterable[Mark]:
    inputs, point = stance(node.goal, Matches)[1].task.inputs, exact_part(_peak(node))
    if all(name in point for name in inputs):
        yield Mark(tuple(point[name] for name in inputs), "largest error")


register(LargestError, explain=explain, findings=findings, marks=marks)
