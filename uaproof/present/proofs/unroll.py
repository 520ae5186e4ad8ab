"""A fixed architecture at a few points."""

import re
from collections.abc import Iterable, Sequence

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import Term, substitute, var
from uaproof.kernel.networks.probes import Probe, locate
from uaproof.kernel.networks.rules.unroll import MonotoneChain, Scaled, Unroll
from uaproof.present.document import Block, Case, Paragraph
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.proofs.changes import by_midpoints
from uaproof.present.proofs.probes import looking_at, probe_marks, targets_at
from uaproof.present.text import numeral, plural

_MOST_CASES = 5


def _as_one_unit(block: Block) -> Block:
    """With w1, w2, ... and b for the kernel's names of a lone unit's weights and bias."""

    def renamed(t: Term) -> Term:
        own = {name: re.split("[@_]", name) for name in t.free if "@" in name}
        return substitute(t, {n: var("b" if p[0] == "b" else f"w{p[-1]}") for n, p in own.items()})

    return block.mapped(renamed)


def _is_on_a_line(task: Task, probes: Sequence[Probe]) -> bool:
    """Whether the probes are different values of the only input, with one output."""
    points = {tuple(locate(task, probe).point.values()) for probe in probes}
    return len(task.inputs) == task.outputs == 1 and len(points) == len(probes)


def _never_turns(task: Task, step: MonotoneChain) -> Block:
    what = "the class both rises and falls"
    if not task.classifies and step.level is not None:
        what = f"the output has to cross {numeral(step.level)} both upwards and downwards"
    return Paragraph(
        f"The activation never {'falls' if step.rising else 'rises'}, and each layer has one unit. "
        "So the network is a chain of monotone functions, and is monotone itself. But from left to "
        f"right along these points, {what}: a contradiction."
    )


def _chain(node: Node, task: Task, step: MonotoneChain) -> Iterable[Block]:
    if _is_on_a_line(task, step.probes):
        yield from looking_at(task, step.probes)
        yield _never_turns(task, step)
        return
    monotone = Paragraph(
        f"The activation never {'falls' if step.rising else 'rises'}, and each hidden layer has "
        "one unit. So the output is a monotone function of the first unit's weighted sum z."
    )
    if blocks := by_midpoints(task, targets_at(task, step.probes)):
        yield from [monotone, *blocks]
        return
    yield from looking_at(task, step.probes)
    if step.level is not None and not task.classifies:
        yield Paragraph(
            "Class these points by whether the output is above or below ", step.level, "."
        )
    yield monotone
    yield Paragraph(
        "So an affine function of the inputs would give the same classes. Suppose that one does, "
        "with the weights w1, w2, ... and the bias b."
    )
    yield from (_as_one_unit(block) for block in node.children[1].explain())


def explain(node: Node) -> Iterable[Block]:
    possible = denied(node.goal, Possible)
    task = possible.task
    if isinstance(node.step, MonotoneChain):
        yield from _chain(node, task, node.step)
        return
    step = expect(node.step, Unroll)
    yield from looking_at(task, step.probes)
    if len(step.focus) == 2:
        first, second = (task.classes[k] for k in step.focus)
        yield Paragraph(f"Look only at the output for {first} less the output for {second}.")
    elif step.focus:
        yield Paragraph(f"Look only at output {step.focus[0] + 1}.")
    scaled = Scaled(possible, step.focus)
    yield Paragraph(
        "Take the weights as unknowns."
        + " The size of a unit's outgoing weight can move into its own weights, which leaves only "
        "its sign, and makes the conditions linear." * any(scaled.scales)
    )
    cases = list(zip(scaled.cases(), node.children, strict=False))
    if len(step.proofs) == 1 or len(cases) < len(step.proofs):
        yield from node.children[0].explain()
        return
    for case, child in cases[:_MOST_CASES]:
        counts = " and ".join(str(n) for n, s in zip(case, scaled.scales, strict=True) if s)
        yield Case(f"Units with a positive outgoing weight: {counts}.", child.explain())
    if len(cases) > _MOST_CASES:
        yield Paragraph(f"The other {plural(len(cases) - _MOST_CASES, 'case')} go the same way.")


def findings(node: Node) -> Findings:
    if isinstance(node.step, MonotoneChain):
        if not denied(node.goal, Possible).task.classifies:
            return Findings("One monotone unit is high on a half-space, and the target is not.")
        return Findings(
            "One monotone unit draws no more than a lone output unit, which cannot classify "
            f"{len(node.step.probes)} of the points."
        )
    points = plural(len(expect(node.step, Unroll).probes), "point")
    return Findings(f"No weights are right even at {points}, whichever units are active at each.")


def marks(node: Node) -> Iterable[Mark]:
    step = node.step if isinstance(node.step, MonotoneChain) else expect(node.step, Unroll)
    return probe_marks(denied(node.goal, Possible).task, step.probes)


register(Unroll, MonotoneChain, explain=explain, findings=findings, marks=marks)
