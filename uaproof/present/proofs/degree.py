"""Bounds on the degree, the number of pieces and the rank of a network."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import prod

from flint import fmpq

from uaproof.kernel.analysis.regularity import between, powers
from uaproof.kernel.claims.propositions import Dense, Possible
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import ZERO, Term, X, call, num, total, var
from uaproof.kernel.networks.activations import Spline
from uaproof.kernel.networks.hypotheses import max_norm_tolerance
from uaproof.kernel.networks.probes import locate
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.kernel.networks.rules.degree import (
    Curvature,
    Degree,
    Oscillation,
    PieceCount,
    PolynomialOnArc,
)
from uaproof.kernel.networks.rules.rank import Mix, Rank, UnitPigeonhole, mixed
from uaproof.kernel.networks.rules.restriction import Restrict
from uaproof.present.document import (
    MOST_ROWS,
    Block,
    Case,
    Display,
    Grid,
    Inline,
    Paragraph,
    series,
)
from uaproof.present.formulas import show
from uaproof.present.points import coordinates, value_text
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.proofs.bends import by_bends, by_equal_intervals
from uaproof.present.proofs.rows import target_cells
from uaproof.present.proofs.tolerance import with_decimal
from uaproof.present.text import listed, numeral, plural, rounded
from uaproof.present.tidy import tidy

_FEW_WINDOWS = 5
_EVEN = fmpq(21, 20)
"""Intervals count as equally long up to this ratio."""


def _last(node: Node) -> Node:
    """The last part of the one conjunction that a step leaves."""
    return node.children[0].children[-1]


def _beyond(node: Node) -> Node:
    """What refutes the polynomials that one or more `Degree` steps leave."""
    return _beyond(_last(node)) if isinstance(node.step, Degree) else node


def _kind(degree: int) -> str:
    return ("constant", "affine")[degree] if degree < 2 else f"of degree at most {degree}"


def _polynomial(degree: int) -> str:
    return _kind(degree) if degree < 2 else f"a polynomial {_kind(degree)}"


def distance(node: Node) -> Term | None:
    """The error that a weighted sum over ordinary points forces on every network."""
    task, step = denied(node.goal, Possible).task, node.step
    if not isinstance(step, Annihilate) or task.classifies or task.norm != "max":
        return None
    weights = [w for row in step.weights for w in row]
    wanted = [f for probe in step.probes for f in locate(task, probe).wanted]
    gap = total(w * f for w, f in zip(weights, wanted, strict=True))
    found = normal(gap / total(call("abs", w) for w in weights))
    return None if found.free else found


def _at_least(errors: Iterable[Term | None]) -> str:
    """The least of these errors, if it is known."""
    found = list(errors)
    known = [e for e in found if e is not None]
    if not known or len(known) < len(found):
        return ""
    least = known[0]
    for error in known[1:]:
        least = normal(call("min", least, error))
    text = value_text(least)
    return f"errs by at least {text} somewhere" if text else ""


def _activation(spline: Spline, s: Term) -> list[Inline]:
    if not spline.knots:
        same = normal(s) is spline.pieces[0]
        return [] if same else ["The activation equals ", tidy(spline.pieces[0]), ". "]
    knots = listed(map(numeral, spline.knots))
    if len(set(spline.pieces)) == 1:
        return ["The activation equals ", tidy(spline.pieces[0]), f" except at {knots}. "]
    kind = _polynomial(max(max(powers(p)) for p in spline.pieces))
    return [f"On each side of {knots}, the activation is {kind}. "]


def explain(node: Node) -> Iterable[Block]:
    step = node.step
    if isinstance(step, PolynomialOnArc):
        dense, degree = denied(node.goal, Dense), max(powers(step.spline.pieces[0]))
        yield Paragraph(
            *_activation(step.spline, dense.activation),
            "For ",
            between(step.low, X, step.high),
            f", the point {coordinates(tidy(normal(c)) for c in step.path)} lies in the domain. "
            f"On this curve a network is {_polynomial(degree)} in the inputs, except at countably "
            "many points.",
        )
        yield Paragraph(
            "Those polynomials form a space of finite dimension, so it holds their limits too. "
            "The continuous functions on a curve do not fit in it."
        )
        return
    possible = denied(node.goal, Possible)
    family, task = possible.family, possible.task
    match step:
        case Degree():
            yield from _degree(family, step)
            yield from _beyond(node).explain()
        case Restrict(origin=origin, direction=direction):
            line = [tidy(normal(a + b * X)) for a, b in zip(origin, direction, strict=True)]
            inner = denied(node.children[0].goal, Possible).task
            yield Paragraph(
                f"Look along the line {coordinates(line)}. There a network has the one input x, "
                "and the target is ",
                *series(tidy(normal(f)) for f in inner.formulas),
                ".",
            )
            yield from node.children[0].explain()
        case Oscillation():
            yield from _oscillation(family, task, step)
        case PieceCount(least=least) if least is not None:
            yield from _windows_on_average(node, family, step, least)
        case PieceCount():
            yield from _windows(node, family, task, step)
        case Curvature():
            degree = step.spline.degree(family)
            count = "finitely many"
            if task.within is not ZERO:
                count = f"at most {step.spline.joints(family) + 1:,}"
            yield Paragraph(
                *_activation(step.spline, family.activation),
                "" if task.within is ZERO else _why_so_few(step.spline, family),
                f"So a network has {count} pieces, each {_polynomial(degree)}.",
            )
            yield Paragraph(
                "For ",
                between(step.low, var(task.inputs[0]), step.high),
                f", the target's derivative of order {degree + 1} is never 0, so on no part of "
                f"this interval is the target {_polynomial(degree)}. ",
                "But on some part the network is a single piece, so there it is not the target."
                if task.within is ZERO
                else "Cut the interval into more parts than a network can have pieces. On each "
                "part the target is some positive distance from all such functions; let ε be below "
                "the least of these distances. On one part the network is a single piece, so there "
                "it errs by more than ε.",
            )
        case UnitPigeonhole(mixes=mixes):
            yield from _a_unit_for_each(family, task, mixes)
        case Rank():
            yield from _rank(family, task, step)


def _a_unit_for_each(family: Family, task: Task, mixes: Sequence[Mix]) -> Iterator[Block]:
    yield Paragraph(
        f"Suppose that a network N matches, and look at these {len(mixes)} sums. Each is positive "
        "for the target. It is so for N too, since errors within the tolerance change it by less."
    )
    rows = []
    for mix in mixes:
        change = normal(max_norm_tolerance(task) * sum((abs(c) for c, _, _ in mix), fmpq()))
        wanted = normal(mixed(task, mix))
        rows.append([_mix(task, mix), with_decimal(wanted, change), with_decimal(change, wanted)])
    yield Grid(["sum", "for the target", "errors change it by at most"], rows)
    yield from by_bends(family, task, mixes) or [
        Paragraph(
            "The output bias cancels in each, so some hidden unit must add a positive amount. "
            "But trying each place where a unit can bend, and each way that it can face, shows "
            f"that none does so for two of the sums. So {len(mixes)} units are needed, "
            "which is too many."
        )
    ]


def _why_so_few(spline: Spline, family: Family) -> str:
    """Where the bound on the pieces comes from, if it is the usual one."""
    layers = [(width or 0) + 1 for width in family.widths]
    if len(spline.knots) != 1 or prod(layers) != spline.joints(family) + 1:
        return ""
    if len(layers) == 1:
        return "Each unit switches at one point at most. "
    return (
        "Where the layers before it are affine, a unit switches at most once, so a layer of n "
        "units cuts each piece into at most n + 1. That makes at most "
        f"{' × '.join(map(str, layers))} = {prod(layers):,} pieces. "
    )


def _oscillation(family: Family, task: Task, step: Oscillation) -> Iterator[Block]:
    yield Paragraph(
        *_activation(step.spline, family.activation),
        _why_so_few(step.spline, family),
        f"So a network is continuous, and has at most {step.spline.joints(family) + 1} "
        f"pieces, each {_polynomial(step.spline.degree(family))}. It goes up and down in "
        f"at most {step.most(family)} stretches. But the target has these values:",
    )
    name, points = task.inputs[0], step.points[:MOST_ROWS]
    values = (normal(task.formulas[0], {name: num(point)}) for point in points)
    rows = [[x, *target_cells(task, (value,))] for x, value in zip(points, values, strict=True)]
    yield Grid([var(name), "class" if task.classifies else "target"], rows, len(step.points))
    apart = (
        "are in different classes" if task.classifies else "differ by more than twice the tolerance"
    )
    yield Paragraph(
        f"Neighbours {apart}. So to match, a network must rise and fall in turn, which takes "
        f"{len(step.points) - 1} stretches. That is too many."
    )


def _degree(family: Family, step: Degree) -> Iterator[Block]:
    own, top = max(powers(step.spline.pieces[0])), step.spline.degree(family)
    layers = len(family.widths)
    start = "Away from there, a" if step.spline.knots else "A"
    exceptions = ", except on finitely many hyperplanes" * bool(step.spline.knots)
    growth = f"Each of the {layers} hidden layers multiplies the degree by at most {own}. "
    yield Paragraph(
        *_activation(step.spline, family.activation),
        f"{start} unit is {_polynomial(own)} in what it sees, and so is a sum of such units. ",
        growth * (layers > 1 and own > 1),
        f"So every network, however wide, is {_polynomial(top)}{exceptions}.",
    )
    if step.spline.knots:
        yield Paragraph(
            "Each point below is a limit of points off them, and the target is continuous. So if "
            "the network is close to the target, that one formula is as close at those points "
            "too. From here on, we take the network to be that formula everywhere."
        )


def _windows(node: Node, family: Family, task: Task, step: PieceCount) -> Iterator[Block]:
    joints, degree = step.spline.joints(family), step.spline.degree(family)
    parts = node.children[0].children[len(step.spline.pieces) :]
    widths = [(high - low) for low, high in pairwise(step.ends)]
    even = f", each of length about {rounded(widths[0], 3)}" * (max(widths) < _EVEN * min(widths))
    yield Paragraph(
        *_activation(step.spline, family.activation),
        _why_so_few(step.spline, family),
        "So a network changes from one piece to the next at no more than "
        f"{plural(joints, 'point')}.",
    )
    if blocks := by_equal_intervals(task, joints + 1, degree):
        yield from blocks
        return
    yield Paragraph(
        f"Take {len(parts)} intervals side by side{even}. One of them has no such point inside, "
        f"so on it the network is {_polynomial(degree)}."
    )
    rows: list[list[Inline]] = [
        [between(low, var(task.inputs[0]), high), value_text(distance(part) or ZERO) or ""]
        for (low, high), part in zip(pairwise(step.ends), parts[:_FEW_WINDOWS], strict=False)
    ]
    least = _at_least(map(distance, parts))
    if least:
        yield Paragraph(f"But on each interval, every such function {least}, which is too much:")
        yield Grid(["interval", "error at least"], rows, len(parts))
    else:
        yield Paragraph("But on each interval, every such function errs by too much.")
    heading = f"For example, take the networks that are {_kind(degree)} on the first interval:"
    yield Case(heading, parts[0].explain())


def _windows_on_average(
    node: Node, family: Family, step: PieceCount, least: fmpq
) -> Iterator[Block]:
    joints, count = step.spline.joints(family), len(step.ends) - 1
    yield Paragraph(
        *_activation(step.spline, family.activation),
        f"So a network changes from one piece to the next at no more than {plural(joints, 'point')}"
        f". Cut the domain into {count} intervals. On at least {count - joints} of them the network"
        f" is {_polynomial(step.spline.degree(family))}, and errs by more than {numeral(least)} on "
        "average. That alone uses up the tolerance.",
    )
    first = node.children[0].children[len(step.spline.pieces)]
    kind = _kind(step.spline.degree(family))
    heading = f"For example, take the networks that are {kind} on the first interval:"
    yield Case(heading, first.explain())


def _mix(task: Task, mix: Mix, function: str = "") -> list[Inline]:
    words: list[Inline] = []
    for weight, point, output in mix:
        name = function or (f"N{output + 1}" if task.outputs > 1 else "N")
        size = "" if abs(weight) == 1 else f"{numeral(abs(weight))}*"
        sign = (" + " if words else "") if weight > 0 else " - " if words else "-"
        words.append(f"{sign}{size}{name}({', '.join(map(numeral, point))})")
    return words or ["0"]


def _wanted(task: Task, mix: Mix) -> str:
    value = normal(mixed(task, mix))
    return value_text(value) or show(value)


def _outputs_of_columns(step: Rank) -> list[int]:
    """The output of each column, if each row applies one sum to all of them; or nothing."""
    columns = [
        {k for mix in column for _, _, k in mix} for column in zip(*step.matrix, strict=True)
    ]
    sums = [{tuple((c, point) for c, point, _ in mix) for mix in row} for row in step.matrix]
    is_uniform = all(len(found) == 1 for found in (*columns, *sums))
    return [min(outputs) for outputs in columns] if is_uniform else []


def _rank(family: Family, task: Task, step: Rank) -> Iterator[Block]:
    size, width = len(step.matrix), family.widths[-1] or 0
    if outputs := _outputs_of_columns(step):
        yield Paragraph(
            "Suppose that a network matches. For any function N of the inputs, form these sums:"
        )
        yield from (Display(*_mix(task, row[0], "N")) for row in step.matrix)
        why = (
            f"Put them in a column for each of the outputs {listed(str(k + 1) for k in outputs)}. "
            "The weights in a sum add up to 0, so the output biases cancel. A unit of the last "
            "hidden layer has a column of its own sums, and adds a multiple of that to each column"
        )
    else:
        names = " Write N1, N2, … for its outputs." * (task.outputs > 1)
        yield Paragraph(
            f"Suppose that a network N matches.{names} Form a {size} by {size} matrix, in which "
            "each entry is a weighted sum of outputs. The first row has these entries:"
        )
        yield from (Display(*_mix(task, mix)) for mix in step.matrix[0])
        why = (
            "The weights in an entry add up to 0, so the output biases cancel. The entries are "
            "chosen so that each unit of the last hidden layer adds a column times a row"
        )
    skip = " The weights cancel the inputs too, so the skip connection adds nothing." * family.skip
    yield Paragraph(
        f"{why}: a matrix of rank at most 1.{skip} With {plural(width, 'unit')} the rank is at "
        f"most {width}, so the determinant is 0. With the target in place of the network, the "
        "matrix is"
    )
    columns = [f"column {j + 1}" for j in range(size)]
    yield Grid(columns, [[_wanted(task, mix) for mix in row] for row in step.matrix])
    allowing = "" if task.within is ZERO else ", even after the errors that are allowed"
    yield Paragraph(
        f"Each diagonal entry outweighs the rest of its row{allowing}, and such a matrix "
        "has a determinant other than 0. That is a contradiction."
    )


def findings(node: Node) -> Findings:
    step = node.step
    if isinstance(step, PolynomialOnArc):
        kind = _polynomial(max(powers(step.spline.pieces[0])))
        return Findings(f"Along a curve in the domain, every network is {kind} almost everywhere.")
    if isinstance(step, Restrict):
        inner = node.children[0].findings()
        return replace(inner, reason=f"It fails along one line. {inner.reason}")
    family = denied(node.goal, Possible).family
    if isinstance(step, UnitPigeonhole):
        return Findings(
            f"The target rises or bends in {len(step.mixes)} places, which each need a unit."
        )
    if isinstance(step, Rank):
        return Findings(
            f"The target has rank at least {len(step.matrix)}, and a layer of "
            f"{plural(family.widths[-1] or 0, 'unit')} gives less."
        )
    kind = _polynomial(expect(getattr(step, "spline", None), Spline).degree(family))
    if isinstance(step, Curvature):
        return Findings(f"A network has too few pieces, each {kind}, and the target is curved.")
    if isinstance(step, Oscillation):
        most = step.most(family)
        return Findings(
            f"A network rises or falls in at most {most} stretches, and that is too few."
        )
    if isinstance(step, PieceCount) and step.least is not None:
        return Findings(f"A network has too few pieces, each {kind}, to be that close on average.")
    if isinstance(step, PieceCount):
        parts = node.children[0].children[len(step.spline.pieces) :]
        error = _at_least(map(distance, parts)) or "misses the target"
        pieces = plural(step.spline.joints(family) + 1, "piece")
        return Findings(f"A network has at most {pieces}, each {kind}, so it {error}.")
    every = f"Every network is {kind}{' almost everywhere' * bool(expect(step, Degree).box)}"
    if error := _at_least([distance(_beyond(node))]):
        return Findings(f"{every}, so at any width it {error}.")
    return Findings(f"{every}. {_beyond(node).findings().reason}".strip())


def marks(node: Node) -> Iterable[Mark]:
    """The probes of a proof along a line are in other coordinates."""
    if isinstance(node.step, Degree | PieceCount):
        return [mark for child in node.children for mark in child.marks()]
    return []


register(
    Degree,
    PolynomialOnArc,
    Restrict,
    PieceCount,
    Oscillation,
    Curvature,
    Rank,
    UnitPigeonhole,
    explain=explain,
    findings=findings,
    marks=marks,
)
