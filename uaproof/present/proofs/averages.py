"""A mean or root mean square error, as a sum or an integral."""

from collections.abc import Iterable

from uaproof.kernel.analysis.rules.averages import Average
from uaproof.kernel.claims.propositions import Matches
from uaproof.kernel.claims.rules.witness import Point
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect, stance
from uaproof.kernel.core.terms import TRUE
from uaproof.present.document import Block, Paragraph
from uaproof.present.points import value_text
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.calculus import calculation, last_state
from uaproof.present.text import brief

_LOSSES = {"mean": "absolute error", "rms": "squared error"}


def findings(node: Node) -> Findings:
    asserted, matches = stance(node.goal, Matches)
    task = matches.task
    bound = "the tolerance" if task.norm == "mean" else "the square of the tolerance"
    verdict = f"{'at most' if asserted else 'more than'} {bound}"
    if not asserted and any(defined(output) is not TRUE for output in matches.outputs):
        verdict += ", or the network is undefined somewhere"
    elif task.size is not None:
        lost, size = expect(node.step, Average).totals(matches)
        if (mean := normal(lost / size)).op == "num":
            verdict = f"{brief(mean.data)}, which is {verdict}"
    return Findings(f"The mean {_LOSSES[task.norm]} is {verdict}.")


def explain(node: Node) -> Iterable[Block]:
    task = stance(node.goal, Matches)[1].task
    if task.size is None:
        yield Paragraph(
            f"Integrate the {_LOSSES[task.norm]}, and divide by the size of the domain."
        )
        bound = node.children[-1].children[-1]
        proof = bound.children[0] if isinstance(bound.step, Point) else bound
        yield from calculation(proof) or proof.explain()
        lost, size = expect(node.step, Average).totals(stance(node.goal, Matches)[1])
        if proof.is_refutation and (mean := value_text(last_state(proof).normal(lost / size))):
            limit = normal(task.tolerance ** (1 if task.norm == "mean" else 2))
            yield Paragraph(f"That makes {mean}, against a limit of {value_text(limit)}.")
    else:
        yield Paragraph(f"Add up the {_LOSSES[task.norm]} at each point.")
    yield Paragraph(findings(node).reason)


register(Average, explain=explain, findings=findings)
