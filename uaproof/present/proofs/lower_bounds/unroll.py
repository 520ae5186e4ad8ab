"""A fixed architecture at a few points."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import Term, X, call, substitute, var
from uaproof.kernel.networks.probes import Probe, locate
from uaproof.kernel.networks.rules.resolve import Resolve
from uaproof.kernel.networks.rules.unroll import MonotoneChain, Scaled, Unroll
from uaproof.present.document import Block, Paragraph
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.proofs.algebra.resolve import sums
from uaproof.present.proofs.lower_bounds.midpoints import (
    Weighted,
    by_midpoint,
    midpoint_marks,
    round_level,
    round_midpoint,
)
from uaproof.present.proofs.lower_bounds.probes import looking_at, probe_marks
from uaproof.present.text import numeral, plural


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


def _with_a_round_level(task: Task, step: MonotoneChain) -> MonotoneChain:
    if step.level is None or task.classifies:
        return step
    return replace(step, level=round_level(task, step.probes, step.level))


def _midpoint(task: Task, step: MonotoneChain) -> Weighted:
    if _is_on_a_line(task, step.probes):
        return []
    if task.classifies:
        return round_midpoint(task, step.probes) if task.outputs == 1 else []
    return [] if step.level is None else round_midpoint(task, step.probes, step.level)


def _chain(node: Node, task: Task, step: MonotoneChain) -> Iterable[Block]:
    if _is_on_a_line(task, step.probes):
        yield from looking_at(task, step.probes)
        yield _never_turns(task, step)
        return
    monotone = Paragraph(
        f"The activation never {'falls' if step.rising else 'rises'}, and each hidden layer has "
        "one unit. So the output is a monotone function of the first unit's weighted sum z."
    )
    rounder = _with_a_round_level(task, step)
    if weighted := _midpoint(task, rounder):
        yield monotone
        if rounder.level is not None and not task.classifies:
            yield Paragraph(
                f"Say that a point has class 1 if the {'first ' * (task.outputs > 1)}output has to "
                f"be above {numeral(rounder.level)} there, and class 0 if it has to be below."
            )
        yield from by_midpoint(task, weighted)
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
    yield from _as_unknowns(possible, scaled, len(step.proofs))
    resolved = [proof for proof in step.proofs if isinstance(proof, Resolve)]
    if len(resolved) < len(step.proofs) or not all(scaled.scales):
        yield Paragraph(
            "Unit j of layer l has the weights w_l_j_1, w_l_j_2, … and the bias b_l_j, where the "
            "output counts as the last layer."
        )
        yield from node.children[0].explain()
        others = len(step.proofs) - 1
        yield from [
            Paragraph(f"The other choices of signs, {others} in all, go the same way.")
        ] * bool(others)
        return
    yield Paragraph(
        "Now say, for each unit and each point, on which piece of the activation the unit is "
        "there. That is a linear inequality in the unknowns, and it makes the output at each "
        "point linear in them too. So each such choice gives a system of linear conditions, and "
        "the network would solve one of these systems."
    )
    count = sum(map(sums, resolved))
    yield Paragraph(
        f"A computer goes through the choices. It finds {plural(count, 'set')} of conditions, "
        "each of which can be added up, with suitable multipliers, to a false statement about "
        "numbers. Every system contains one of these sets. So no system has a solution, and there "
        "is no such network."
    )


def _as_unknowns(possible: Possible, scaled: Scaled, cases: int) -> Iterable[Block]:
    """The weights as unknowns, less the freedom of scaling a unit."""
    if not any(scaled.scales):
        yield Paragraph("Take the weights and biases as unknowns.")
        return
    how = (
        "With the activation s, a unit's term v·s(z) is ±a·s(u/a), with a = |v| and u = a·z. That "
        "is piecewise linear in a and u, which we take as the unknowns in place of v and z."
    )
    if possible.family.activation is call("relu", X) and all(scaled.scales):
        how = (
            "As v·relu(z) = ±relu(|v|·z), we may take each unit's outgoing weight v to be 1 or "
            "-1, and its own weights and bias as the unknowns."
        )
    signs = f" Up to the order of the units, there are {cases} choices of these signs."
    yield Paragraph(how, signs * (cases > 1))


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
    task = denied(node.goal, Possible).task
    if isinstance(step, MonotoneChain) and (
        weighted := _midpoint(task, _with_a_round_level(task, step))
    ):
        return midpoint_marks(weighted)
    return probe_marks(task, step.probes)


register(Unroll, MonotoneChain, explain=explain, findings=findings, marks=marks)
