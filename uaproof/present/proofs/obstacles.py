"""What no width can follow: jumps, growth, waves, kinks, and the lack of biases."""

from collections.abc import Iterable, Sequence

from uaproof.kernel.analysis.regularity import between
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import ZERO, Term, X, apply, call, combination, num, substitute, var
from uaproof.kernel.networks.hypotheses import target_at
from uaproof.kernel.networks.rules.obstacles import (
    Discontinuity,
    GrowthRate,
    Homogeneity,
    Nonsmoothness,
    Periodicity,
)
from uaproof.present.document import Block, Paragraph
from uaproof.present.formulas import show
from uaproof.present.points import coordinates, value_text
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.tolerance import beside_tolerance
from uaproof.present.text import numeral
from uaproof.present.tidy import tidy

_T = var("t")


def _place(task: Task, path: Sequence[Term]) -> str:
    """A point, or a path in t."""
    values = [tidy(normal(substitute(c, {"x": _T}))) for c in path]
    if len(values) == 1:
        return f"{task.inputs[0]} = {show(values[0])}"
    return coordinates(values)


def _value(task: Task, point: Sequence[Term], output: int) -> str:
    f = normal(target_at(task, point, output)[1])
    return value_text(f) or show(f)


def _growth(node: Node, step: GrowthRate) -> str:
    order = step.order(node.goal)
    return (
        ("is bounded", "grows at most linearly")[order]
        if order < 2
        else f"grows like |x|^{order} at most"
    )


def _forced_error(task: Task, step: Homogeneity) -> list[str]:
    """What two errors that make up the gap between the target and its scaling come to."""
    first, last = step.factors[0], step.factors[-1]
    here, there = (
        target_at(task, [num(c * v) for v in step.point], step.output)[1] for c in (1, first)
    )
    if task.classifies or not last or task.within is ZERO:
        return [" So no network matches it."]
    gap = normal(call("abs", there - last * here))
    mix = f"The first value less {numeral(last)} times the second"
    if last < 0:
        mix = f"The first value plus {numeral(-last)} times the second"
    if abs(last) == 1:
        mix = f"The {'difference' if last > 0 else 'sum'} of the two values"
    return [
        f" {mix} is 0 for a network, and has the size {value_text(gap)} for the target. Errors of "
        f"size at most E change it by at most {numeral(1 + abs(last))}·E. So one of the two errors "
        f"is at least {beside_tolerance(normal(gap / (1 + abs(last))), task)}."
    ]


def _at_the_origin(activation: Term, task: Task, output: int) -> Block:
    origin = [ZERO] * len(task.inputs)
    end = "So no network equals it."
    if task.within is not ZERO:
        error = normal(call("abs", target_at(task, origin, output)[1]))
        end = f"So the error is {beside_tolerance(error, task)}."
    return Paragraph(
        "There are no biases, and ",
        apply(activation, ZERO),
        " = 0. So at the origin every unit sees 0 and gives 0, layer after layer, and the output "
        f"is 0. But the target is {_value(task, origin, output)} there. {end}",
    )


def explain(node: Node) -> Iterable[Block]:
    possible = denied(node.goal, Possible)
    family, task = possible.family, possible.task
    match step := node.step:
        case Discontinuity():
            yield Paragraph(
                "For ",
                between(0, _T, step.reach),
                f", the target at {_place(task, step.left)} is at least {numeral(step.gap)} above "
                f"the target at {_place(task, step.right)}. Both points are in the domain.",
            )
            yield Paragraph(
                "The activation is continuous, and so is every network. As t falls to 0 the "
                "points come together, and so do the network's values. Its error at one of them "
                f"therefore approaches {numeral(step.gap / 2)} or more, which is too much."
            )
        case GrowthRate():
            yield Paragraph(
                f"As t grows, the point {_place(task, step.path)} stays in the domain",
                " and in a bounded set. The activation is locally bounded, so every network is "
                "bounded there."
                if step.stays
                else ". A weighted sum grows no faster than its fastest term, so the growth of the "
                f"activation limits that of each layer. Hence every network {_growth(node, step)}.",
            )
            f = tidy(normal(substitute(target_at(task, step.path, step.output)[1], {"x": _T})))
            yield Paragraph(
                "The target there is ",
                f,
                ", which is unbounded." if step.stays else ", which outgrows that.",
                " So the error has no bound.",
            )
        case Periodicity():
            ends = [[num(v * t) for v in step.direction] for t in (step.high, step.low)]
            yield Paragraph(
                "The activation approaches a line at each end. So every network approaches a line "
                f"along the ray {_place(task, [v * X for v in step.direction])}, as t grows. If it "
                "stays near a bounded target, that line is level."
            )
            yield Paragraph(
                "But the target has the period ",
                tidy(normal(step.period)),
                f" there, so it comes back for ever to {_value(task, ends[0], step.output)} and to "
                f"{_value(task, ends[1], step.output)}. No one level is close enough to both.",
            )
        case Homogeneity(factors=(first, *others)) if not first and not any(others):
            yield _at_the_origin(family.activation, task, step.output)
        case Homogeneity(factors=factors):
            here, there = ([num(c * v) for v in step.point] for c in (1, factors[0]))
            s = family.activation
            yield Paragraph(
                "There are no biases, and ",
                apply(s, normal(factors[0] * X)),
                " = ",
                combination([(s, factors[1])]) if factors[1] else 0,
                f". So, layer by layer, multiplying the input by {numeral(factors[0])} multiplies "
                f"the output by {numeral(factors[-1])}.",
            )
            values = [f"{_value(task, p, step.output)} at {_place(task, p)}" for p in (there, here)]
            wanted = values[0] if not factors[-1] else " and ".join(values)
            yield Paragraph(f"But the target is {wanted}.", *_forced_error(task, step))
        case Nonsmoothness():
            yield Paragraph(
                "The activation is smooth, and so is every network. But the target has no "
                f"derivative of order {step.order} at {_place(task, [num(step.at)])}, which is "
                "inside the domain."
            )


def findings(node: Node) -> Findings:
    task = denied(node.goal, Possible).task
    match step := node.step:
        case Discontinuity():
            place = _place(task, [substitute(c, {"x": num(0)}) for c in step.left])
            return Findings(
                f"The target jumps by at least {numeral(step.gap)} at {place}, and every network "
                "is continuous."
            )
        case GrowthRate(stays=True):
            return Findings(
                "The target is unbounded on a bounded set, where every network is bounded."
            )
        case GrowthRate():
            return Findings(f"Every network {_growth(node, step)}, and the target outgrows that.")
        case Periodicity():
            return Findings(
                "Far out every network approaches a line, and the target keeps swinging."
            )
        case Homogeneity(factors=(first, *_, last)) if not first and not last:
            return Findings("With no biases, every network is 0 at the origin. The target is not.")
        case Homogeneity(factors=factors):
            return Findings(
                f"With no biases, multiplying the input by {numeral(factors[0])} multiplies the "
                f"output by {numeral(factors[-1])}. The target does not scale so."
            )
    place = _place(task, [num(expect(step, Nonsmoothness).at)])
    return Findings(f"Every network is smooth, and the target is not smooth at {place}.")


register(
    Discontinuity,
    GrowthRate,
    Periodicity,
    Homogeneity,
    Nonsmoothness,
    explain=explain,
    findings=findings,
)
