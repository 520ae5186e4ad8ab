"""Steep units that tend to a kink or a step."""

from collections.abc import Iterable

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.rules.witness import member
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import apply, var
from uaproof.kernel.networks.rules.rescaling import Rescaling
from uaproof.present.document import Block, Display, Paragraph
from uaproof.present.networks import equations
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.text import numeral
from uaproof.present.tidy import tidy


def explain(node: Node) -> Iterable[Block]:
    step, goal = expect(node.step, Rescaling), expect(node.goal, Possible)
    limits, task, t, z = step.limits(goal.family), goal.task, var("t"), var("z")
    steep = tidy(normal(apply(step.combined(goal.family), t * z)))
    yield Paragraph("As t grows,")
    yield Display(steep if step.is_step else steep / t, " tends to ", apply(limits.activation, z))
    if not step.is_step:
        how = "The two differ by at most a constant over t, everywhere."
    elif task.size is not None:
        how = "There are finitely many points, so the error tends to 0."
    elif task.norm == "max":
        how = f"That is uniform for |z| ≥ {numeral(step.gap)}, as it is on the domain."
    else:
        how = "Both are bounded, so the average error tends to 0 as well."
    yield Paragraph(f"{how} With that limit as its activation, this network is exact:")
    yield from equations(member(limits, task.inputs, task.outputs, step.network))
    yield Paragraph(
        "Put the expression in t in place of each of its units. That gives a network of the "
        "family, whose error is as small as we like once t is large."
    )


def findings(node: Node) -> Findings:
    limit = "a step" if expect(node.step, Rescaling).is_step else "a kink"
    return Findings(f"Ever steeper units tend to {limit}, and with that the target is exact.")


register(Rescaling, explain=explain, findings=findings)
