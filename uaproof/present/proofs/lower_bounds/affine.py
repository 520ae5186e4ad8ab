"""The width 0 of a least width, which takes a sentence once the larger widths are ruled out."""

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied
from uaproof.kernel.core.terms import TRUE, ZERO, combination, compare
from uaproof.kernel.networks.probes import locate, surroundings
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.present.document import Block, Case, Inline, Paragraph
from uaproof.present.points import value_text
from uaproof.present.proofs import Node
from uaproof.present.proofs.lower_bounds.probes import SHIFTED, point_of, two_sides
from uaproof.present.proofs.witnesses.rows import MOST_INPUTS

_START = "Nor is a network with no hidden layer enough."
_MOST_PROBES = 6


def no_hidden_layer(node: Node) -> Block:
    words = _identity(node, node.step) if isinstance(node.step, Annihilate) else []
    return Paragraph(f"{_START} ", *words) if words else Case(_START, node.explain())


def _identity(node: Node, step: Annihilate) -> list[Inline]:
    """An equation that every affine function obeys and the target breaks, if it is a short one."""
    possible = denied(node.goal, Possible)
    family, task = possible.family, possible.task
    is_short = len(step.probes) <= _MOST_PROBES and len(task.inputs) <= MOST_INPUTS
    if not is_short or family.nonnegative or task.classes or task.within is not ZERO:
        return []
    columns = [[normal(row[k]) for row in step.weights] for k in range(task.outputs)]
    used = [k for k, column in enumerate(columns) if any(w is not ZERO for w in column)]
    sites = [locate(task, probe) for probe in step.probes]
    if len(used) != 1 or not all(site.is_ordinary for site in sites):
        return []
    (output,) = used
    if any(w.op != "num" for w in columns[output]):
        return []
    weighted = [(site, w.data) for site, w in zip(sites, columns[output], strict=True)]
    left, right = two_sides([(point_of(task, site.point), w) for site, w in weighted])
    if ZERO in (left, right):
        return []
    which = "output" if task.outputs == 1 else f"output {output + 1}"
    kind = "affine" if family.has_output_bias else "linear"
    start: list[Inline] = [
        f"Write N for its {which}. That is {kind}, so ",
        compare(left, "==", right),
    ]
    if task.classifies:
        if not task.is_pointwise and any(surroundings(task, site) is not TRUE for site in sites):
            return []
        return [
            *start,
            ". But N is to be positive at each point on the left side of this equation, and "
            "negative at the others.",
            f" {SHIFTED}" * (not task.is_pointwise),
        ]
    first, second = (
        normal(combination((s.wanted[output], abs(w)) for s, w in weighted if w * sign > 0))
        for sign in (1, -1)
    )
    return [
        *start,
        ". But for the target these two sides are ",
        value_text(first, second) or first,
        " and ",
        value_text(second, first) or second,
        ".",
    ]
