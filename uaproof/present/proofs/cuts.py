"""Where the first layer's hyperplanes have to lie."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, product

from flint import fmpq

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import (
    ONE,
    ZERO,
    Term,
    X,
    call,
    combination,
    compare,
    num,
    total,
    var,
)
from uaproof.kernel.geometry.rules.cuts import Cuts, is_cellwise_constant
from uaproof.kernel.geometry.rules.kinks import Bends, Kinks
from uaproof.kernel.networks.activations import is_flat
from uaproof.kernel.networks.hypotheses import hyperplanes
from uaproof.kernel.networks.probes import locate
from uaproof.present.document import (
    Block,
    Display,
    Grid,
    Inline,
    Line,
    Paragraph,
    sample_size,
    series,
)
from uaproof.present.points import coordinates
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.proofs.borders import by_borders
from uaproof.present.proofs.rows import target_cells
from uaproof.present.proofs.unroll import probe_marks
from uaproof.present.text import plural
from uaproof.present.tidy import tidy

_FEW_KINKS = 3
"""Kinks up to which every choice of their units' directions is listed."""


def _cutter(possible: Possible) -> str:
    return {1: "threshold", 2: "line", 3: "plane"}.get(len(possible.task.inputs), "hyperplane")


def _by_direction(step: Cuts, points: Sequence[Sequence[fmpq]]) -> str:
    """For two pairs with the same step between their points, which go opposite ways."""
    pairs = [group.members for group in step.groups if len(group.members) == 2]
    moves = {tuple(b - a for a, b in zip(points[i], points[k], strict=True)) for i, k in pairs}
    if len(pairs) != 2 or len(moves) != 1 or sorted(g.bend for g in step.groups) != [-1, 1]:
        return ""
    return (
        "Both pairs take the same step, which changes a unit's weighted sum by the same amount. "
        "So a unit cannot rise on one and fall on the other, and it serves at most one."
    )


def _shortfall(possible: Possible, step: Cuts) -> str:
    """Why the hyperplanes are too few."""
    task, most, cutter = possible.task, hyperplanes(possible.family), _cutter(possible)
    rows = task.points or ()
    points = tuple(
        rows[p] if isinstance(p, int) else tuple(normal(c).data for c in p) for p in step.probes
    )
    best = max(orbit[0].bit_count() for orbit in step.sets(possible.family, points))
    tried = f"A computer tries every way in which a {cutter} can split these points, and finds that"
    if best * most < len(step.groups):
        each = f"{tried} one {cutter} serves at most {best} of the groups."
        if best == 1 and is_flat(possible.family.activation):
            each = _by_direction(step, points) or each
        if best == 1 and len(task.inputs) == 1:
            alike = " that go the same way" * any(group.bend for group in step.groups)
            each = f"No threshold lies inside two groups{alike}, so a unit serves at most one."
        served = f"With {plural(most, 'unit')} that makes at most {best * most}"
        return f"{each} {served}, and there are {len(step.groups)} groups."
    moved = " (symmetries of the points shorten the search)" * bool(step.motions)
    return f"{tried} no {most} {cutter}s together serve all the groups{moved}."


def _group_table(possible: Possible, step: Cuts) -> Grid:
    task, is_step = possible.task, is_flat(possible.family.activation)
    counts = Counter((group.members, group.bend) for group in step.groups)
    bends, repeats = any(bend for _, bend in counts), len(counts) < len(step.groups)

    def described(member: int) -> list[Inline]:
        site = locate(task, step.probes[member])
        place = coordinates(site.point[name] for name in task.inputs)
        return [f"{place} → ", *series(target_cells(task, site.wanted), ", ")]

    rows: list[list[Line]] = []
    for (members, bend), times in islice(counts.items(), sample_size(len(counts))):
        in_line = (members[1], members[0], members[2]) if len(members) == 3 else members
        rows.append([", ".join(f"P{i + 1}" for i in in_line)])
        rows[-1].append(series(map(described, in_line), "; ", "; "))
        rows[-1] += [{1: "upwards", -1: "downwards"}.get(bend, "either way")] * bends
        rows[-1] += [times] * repeats
    header = ["group", f"points → {'class' if task.classifies else 'target'}"]
    header += ["it goes" if is_step else "it bends"] * bends + ["counted"] * repeats
    return Grid(header, rows, len(counts))


def explain(node: Node) -> Iterable[Block]:
    possible = denied(node.goal, Possible)
    if isinstance(node.step, Kinks):
        yield from _kinks(possible, node.step)
        return
    step, cutter = expect(node.step, Cuts), _cutter(possible)
    is_constant = is_cellwise_constant(possible.family)
    if is_constant and (blocks := by_borders(possible, hyperplanes(possible.family), cutter)):
        yield from blocks
        return
    kind, verb = ("constant", "jumps") if is_constant else ("affine", "bends")
    moved = "" if possible.task.is_pointwise else " (after a small shift, if an edge meets a point)"
    yield Paragraph(
        f"Suppose that a network matches. Its first layer {verb} only at "
        f"{plural(hyperplanes(possible.family), cutter)}, and in between the network is {kind}. "
        f"It is right at all of the points below{moved}. They come in "
        f"{plural(len(step.groups), 'group')}, and no {kind} function is right on the whole of a "
        f"group. So the {cutter} of some unit passes through each group:"
    )
    yield _group_table(possible, step)
    yield Paragraph(_serving(step, is_step=is_flat(possible.family.activation)))
    yield Paragraph(_shortfall(possible, step))


def _serving(step: Cuts, *, is_step: bool) -> str:
    """What a unit must do for a group."""
    if not any(group.bend for group in step.groups):
        return "Say that such a unit serves the group."
    twist = (
        " Four points p, p + d, p + e, p + d + e go upwards if the outer two add up to more than "
        "the inner two."
    ) * any(len(group.members) == 4 for group in step.groups)
    if is_step:
        return (
            "A unit with a negative output weight can be turned round, with the bias making up the "
            "difference. So let all output weights be positive. The output then rises from one "
            "point to another only if some unit does. Say that a unit serves a group if it goes "
            f"the same way as the target. Each group needs such a unit.{twist}"
        )
    sign = "For a unit v·relu(w·x + b), that is 0 or has the sign of v·(w·d)·(w·e)."
    product = f" {sign}" if twist else ""
    return (
        "The output is a sum of units, so it bends one way only if some unit does. Say that such "
        f"a unit serves the group.{twist}{product}"
    )


def _kinks(possible: Possible, step: Kinks) -> Iterable[Block]:
    inputs = possible.task.inputs
    bends = Bends(step.formula, inputs, possible.family.activation)
    yield Paragraph("On the domain, the target equals")
    yield Display(tidy(step.formula))
    yield Paragraph(
        "It bends at each of these places. A network bends only where one of its units does, so "
        "each place takes a unit of its own, and the bend fixes that unit's weight."
    )
    sources = [*map(var, inputs), ONE]
    planes = sorted(bends.planes, key=lambda plane: (plane[1], -plane[2]))
    kinks = [
        (c, tidy(normal(combination(zip(sources, [*w, b], strict=True))))) for c, w, b in planes
    ]
    yield Grid(["kink", "bend"], [[tidy(compare(z, "==", 0)), c] for c, z in kinks])
    most = hyperplanes(possible.family)
    if most < len(step.kinks):
        yield Paragraph(f"That makes {plural(len(step.kinks), 'unit')}, and there are only {most}.")
        return
    yield from _linear_part(step.formula, kinks, possible.family.activation)
    if most > len(step.kinks):
        yield Paragraph(
            "One more unit does not help. A kink of its own would show in the output, so it must "
            "share one. Two units there can add any multiple of that kink's own affine function, "
            "and no such multiple makes up what is left over."
        )


def _linear_part(
    formula: Term, kinks: list[tuple[fmpq, Term]], activation: Term
) -> Iterable[Block]:
    """What is left over, whichever way the units face."""
    rest = normal(formula - combination((call("relu", z), c) for c, z in kinks))
    if activation is not call("relu", X) or "relu" in rest.ops:
        yield Paragraph(
            "Only the way that each unit faces is free, and turning one round changes the output "
            "by an affine function. Each choice is tried, and none gives the target's own."
        )
        return
    yield Paragraph(
        "Only the way that each unit faces is free. With the units as in the formula, ",
        tidy(rest),
        " is left over. As relu(z) = relu(−z) + z, turning a unit round adds its bend "
        "times z to that.",
    )
    if len(kinks) > _FEW_KINKS:
        yield Paragraph(
            f"None of the {2 ** len(kinks):,} choices leaves a constant, which is all that the "
            "output's bias can give."
        )
        return
    choices = product(*((ZERO, c * z) for c, z in kinks))
    left = dict.fromkeys(tidy(normal(rest + total(turned))) for turned in choices)
    yield Paragraph(
        "So what is left is ", *series(left, " or "), ", and the output's bias cannot make that up."
    )


def _missing(possible: Possible, step: Kinks) -> str:
    kinks, spare = len(step.kinks), hyperplanes(possible.family) - len(step.kinks)
    each = f"The target has {plural(kinks, 'kink')}, and a kink takes a unit of its own."
    if spare < 0:
        return each
    wrong = "Facing either way, such units leave a wrong linear part"
    if not spare:
        return f"{each} {wrong}."
    return f"{each} {wrong}; one more unit must share a kink, and cannot mend it there."


def findings(node: Node) -> Findings:
    possible = denied(node.goal, Possible)
    if isinstance(node.step, Kinks):
        return Findings(_missing(possible, node.step))
    step = expect(node.step, Cuts)
    constant = is_cellwise_constant(possible.family)
    what = "pairs of points with different targets" if constant else "places where the target bends"
    most = plural(hyperplanes(possible.family), _cutter(possible))
    return Findings(f"The first layer must cut {len(step.groups)} {what}, and {most} cannot.")


def marks(node: Node) -> Iterable[Mark]:
    if isinstance(node.step, Kinks):
        return [Mark(tuple(map(num, kink.point))) for kink in node.step.kinks]
    return probe_marks(denied(node.goal, Possible).task, expect(node.step, Cuts).probes)


register(Cuts, Kinks, explain=explain, findings=findings, marks=marks)
