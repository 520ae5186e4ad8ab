"""One class enclosed in the other, or a peak or a pit."""

from collections.abc import Iterable
from dataclasses import replace

from flint import fmpq

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import TRUE, ZERO, compare, num, substitute
from uaproof.kernel.geometry.rules.cuts import is_cellwise_constant
from uaproof.kernel.networks.rules.rays import MaximumPrinciple, layer_widths
from uaproof.present.document import Block, Paragraph
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.proofs.lower_bounds.borders import by_borders
from uaproof.present.proofs.lower_bounds.probes import place
from uaproof.present.proofs.tolerance import with_decimal
from uaproof.present.text import listed, numeral, plural

_SCALES = (1, 2, 10)
"""The denominators that are tried for the centre."""
_DISTANCES = [fmpq(1), fmpq(2), fmpq(1, 2), fmpq(3), fmpq(5), fmpq(10)]


def _is_deep(node: Node) -> bool:
    """Whether the argument is that of open maps, and not that of a ray."""
    possible = denied(node.goal, Possible)
    return len(possible.family.widths) != 1 and layer_widths(possible.family)[0] == len(
        possible.task.inputs
    )


def _short_decimal(low: fmpq, high: fmpq) -> fmpq:
    """A number strictly between these two, with few digits."""
    scale = fmpq(1)
    while (found := ((low * scale).floor() + 1) / scale) >= high:
        scale *= 10
    return found


def _values(step: MaximumPrinciple, task: Task) -> tuple[str, str, str]:
    """What the target is at the centre and on the rim, and what that makes of the output."""
    way = "higher" if step.inner else "lower"
    if step.values is None:
        near, far = int(step.inner), int(not step.inner)
        return f"the class is {near}", f"the class is {far}", f"So the output must be {way}"
    sign = 1 if step.inner else -1
    peak = normal(task.formulas[step.output], task.named(step.centre))
    twice = ZERO if task.within == "any" else normal(2 * task.tolerance)
    rim = step.values[1]
    if peak.op == twice.op == "num":  # A weaker bound with fewer digits will do.
        weaker = sign * _short_decimal(sign * rim, sign * peak.data - twice.data)
        rim = min(rim, weaker, key=lambda bound: len(numeral(bound)))
    margin = ""
    if task.within == "any":
        margin = "Let the tolerance be below half the gap between these values. "
    elif twice is not ZERO:
        margin = f"Two errors within the tolerance make up at most {with_decimal(twice)}. "
    return (
        f"the target is {with_decimal(peak)}",
        f"the target is at {'most' if step.inner else 'least'} {with_decimal(num(rim))}",
        f"{margin}So the output must be {way}",
    )


def _with_a_round_centre(step: MaximumPrinciple, task: Task) -> MaximumPrinciple:
    """Any point of the core serves as its centre."""
    for scale in _SCALES:
        centre = tuple(fmpq((c * scale + fmpq(1, 2)).floor(), scale) for c in step.centre)
        if is_true(substitute(step.gauge, task.named(centre)), "<", num(step.core)):
            return replace(step, centre=centre)
    return step


def _at_three_points(step: MaximumPrinciple, task: Task) -> Block | None:
    """For values on a line: the centre, and a round point on each side where the target differs."""
    (centre,), sign = step.centre, 1 if step.inner else -1
    for distance in _DISTANCES if not task.classifies else ():
        places = [centre - distance, centre, centre + distance]
        if any(normal(task.domain, task.named([x])) is not TRUE for x in places):
            continue
        values = [normal(task.formulas[step.output], task.named([x])) for x in places]
        if all(is_true(sign * (values[1] - v), ">", 2 * task.least_tolerance) for v in values[::2]):
            wanted = (
                f"{with_decimal(v)} at {numeral(x)}" for v, x in zip(values, places, strict=True)
            )
            apart = " These are more than two errors apart." * (task.least_tolerance is not ZERO)
            ways = "rise and then fall" if step.inner else "fall and then rise"
            return Paragraph(
                f"The target is {listed(wanted)}.{apart} So the output must {ways}. But the "
                "activation is monotone, so with one hidden unit the output is monotone too: a "
                "contradiction."
            )
    return None


def explain(node: Node) -> Iterable[Block]:
    step, possible = expect(node.step, MaximumPrinciple), denied(node.goal, Possible)
    family, task = possible.family, possible.task
    is_of_steps = bool(family.widths) and is_cellwise_constant(family)
    if is_of_steps and (blocks := by_borders(possible)):
        yield from blocks
        return
    step = _with_a_round_centre(step, task)
    size, (near, far, so) = len(task.inputs), _values(step, task)
    start = (
        f"{'At and near' if task.classifies else 'At'} the point P = {place(step.centre)}, {near}. "
    )
    if size == 1 and not _is_deep(node) and len(node.children) != 3:
        yield _at_three_points(step, task) or Paragraph(
            f"{start}Further out, on the left and on the right, {far}. {so} at P than somewhere "
            "on each side of it. But one hidden unit only rises or only falls, and then so does "
            "the output: a contradiction."
        )
        return
    rim = {1: "pair of ends", 2: "curve"}.get(size, "surface")
    has_edges = task.classifies and not task.is_pointwise
    yield Paragraph(
        f"{start}The {rim} ",
        compare(step.gauge, "==", _short_decimal(step.low, step.high)),
        f" surrounds P; call it the rim. {'On it and near it' if task.classifies else 'There'}, "
        f"{far}.",
        f" {so} at P than anywhere on the rim." * (not has_edges),
    )
    if not _is_deep(node):
        yield _along_a_ray(possible, step, has_spare_direction=len(node.children) == 3)
        return
    if has_edges:
        yield _despite_edges(step, task)
    yield from _by_open_maps(size, is_peak=step.inner, is_rising=step.rising)


def _despite_edges(step: MaximumPrinciple, task: Task) -> Block:
    """Why a continuous output is strictly higher, or lower, at the centre than on the rim."""
    sign, bound, way = (
        ("positive", "most", "higher") if step.inner else ("negative", "least", "lower")
    )
    zero = (
        " (It is not 0 all round P. With these units, that would make it 0 on an open part of the "
        "other class too.)"
    )
    return Paragraph(
        "The points where the network errs form a set with no interior. So each point of the rim "
        "is a limit of points where it is right, and by continuity the output is at "
        f"{bound} 0 on the rim. It is also right at some point near P. Move P there, so that the "
        f"output is {sign} at P."
        f"{zero * (task.tie == step.inner)} Thus it is {way} at P than anywhere on the rim."
    )


def _by_open_maps(size: int, *, is_peak: bool, is_rising: bool) -> Iterable[Block]:
    extreme, way = ("largest", "higher") if is_peak else ("smallest", "lower")
    yield Paragraph(
        f"No layer is wider than the {plural(size, 'input')}, so with idle units added, each has a "
        f"{size} by {size} matrix. Move its entries a little to make it invertible. The activation "
        f"σ is monotone; replace it by σ(z) {'+' if is_rising else '−'} t·z, with a small t > 0."
    )
    yield Paragraph(
        "The output is a continuous function of the input, the weights and t together. So it is "
        "uniformly continuous while these stay in a closed and bounded set. Hence, if the changes "
        f"are small enough, the new output too is {way} at P than anywhere on the rim."
    )
    yield Paragraph(
        "The new activation is continuous, strictly monotone and unbounded both ways, so it has a "
        "continuous inverse. So has each matrix, and hence so have the hidden layers together. "
        "Thus any small move of the last hidden layer's values comes from a small move of the "
        "input. The output is an affine function of those values, and is not constant, so some "
        f"such move makes it {way}. Hence it has no local {'maximum' if is_peak else 'minimum'}."
    )
    yield Paragraph(
        f"But it is continuous, so on the closed region within the rim it has a {extreme} value. "
        f"That is not on the rim, since the output is {way} at P. So it is a local "
        f"{'maximum' if is_peak else 'minimum'}: a contradiction."
    )


def _along_a_ray(possible: Possible, step: MaximumPrinciple, *, has_spare_direction: bool) -> Block:
    size = len(possible.task.inputs)
    if has_spare_direction:
        along = "affine" if possible.family.skip else "constant"
        lead = (
            f"The first layer has fewer units than the {size} inputs, so some direction is at "
            "right angles to the weights of them all. Along the line through P in that direction, "
            f"no unit changes, and the output is {along}."
        )
    else:
        others = "the first unit" if size == 2 else f"the first {size - 1} units"
        lead = (
            f"With {size} inputs, some direction is at right angles to the weights of {others}. "
            "Along the line through P in that direction, only the last unit changes. Its "
            "activation is monotone, so the output is monotone along that line."
        )
    end = "Yet that way leads to the rim: a contradiction."
    if possible.task.classifies and not possible.task.is_pointwise:
        label = int(step.inner)
        end = (
            "The same holds, in the same direction, from any point near P. The network errs only "
            f"on edges, so it gives class {label} all over some small ball near P. Slide that "
            "ball in this direction until its centre is on the rim: the network still gives class "
            f"{label} all over it. So it is wrong all round that centre, which is more than an "
            "edge."
        )
    return Paragraph(
        f"{lead} So going one way from P it never {'falls' if step.inner else 'rises'}. {end}"
    )


def findings(node: Node) -> Findings:
    step = expect(node.step, MaximumPrinciple)
    near, extreme = int(step.inner), "peak" if step.inner else "pit"
    if step.values is not None:
        return Findings(f"The target has a {extreme}, and layers so narrow cannot enclose one.")
    why = f"with so few units the output stays in class {near} along some ray"
    if _is_deep(node):
        why = "layers no wider than the input cannot enclose anything, at any depth"
    return Findings(f"Class {1 - near} surrounds a part of class {near}, but {why}.")


def marks(node: Node) -> Iterable[Mark]:
    task = denied(node.goal, Possible).task
    yield Mark(
        tuple(map(num, _with_a_round_centre(expect(node.step, MaximumPrinciple), task).centre)), "P"
    )


register(MaximumPrinciple, explain=explain, findings=findings, marks=marks)
