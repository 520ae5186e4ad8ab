"""A mean or root mean square error, as a sum or an integral."""

from collections.abc import Iterable

from uaproof.kernel.analysis.rules.averages import Average
from uaproof.kernel.claims.propositions import Matches
from uaproof.kernel.claims.rules.witness import Point
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import expect, stance
from uaproof.kernel.core.terms import TRUE, call
from uaproof.present.document import Block, Paragraph
from uaproof.present.points import value_text
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.calculus.binders import calculation, last_state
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


def _by_integrating(node: Node, task: Task) -> Iterable[Block]:
    asserted, matches = stance(node.goal, Matches)
    loss = _LOSSES[task.norm]
    yield Paragraph(f"Integrate the {loss}, and divide by the size of the domain.")
    bound = node.children[-1].children[-1]
    proof = bound.children[0] if isinstance(bound.step, Point) else bound
    lost, size = expect(node.step, Average).totals(matches)
    yield from calculation(proof, with_volumes=False) or proof.explain()
    known = last_state(proof) if proof.is_refutation else State()
    mean, volume = known.normal(lost / size), value_text(known.normal(size))
    error, tolerance = (
        normal(call("sqrt", mean)) if task.norm == "rms" else mean,
        normal(task.tolerance),
    )
    if not (volume and value_text(mean) and (text := value_text(error, tolerance))):
        yield Paragraph(findings(node).reason)
        return
    root = f" Its square root is {text}." * (task.norm == "rms")
    yield Paragraph(
        f"The domain has the size {volume}, so the mean {loss} is {value_text(mean)}.{root}",
        f" That is {'at most' if asserted else 'more than'} ",
        task.tolerance,
        ".",
    )


def explain(node: Node) -> Iterable[Block]:
    task = stance(node.goal, Matches)[1].task
    if task.size is None:
        yield from _by_integrating(node, task)
        return
    yield Paragraph(f"Add up the {_LOSSES[task.norm]} at each point.")
    yield Paragraph(findings(node).reason)


register(Average, explain=explain, findings=findings)
