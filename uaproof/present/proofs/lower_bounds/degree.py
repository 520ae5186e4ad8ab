"""Bounds on the degree of a network, and on its number of pieces."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from math import comb, prod

from flint import fmpq

from uaproof.kernel.analysis.regularity import between, in_box, powers
from uaproof.kernel.claims.propositions import Dense, Possible
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.derivatives import derivative, is_smooth
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import (
    TRUE,
    ZERO,
    Term,
    X,
    all_of,
    call,
    combination,
    compare,
    make,
    num,
    total,
    var,
)
from uaproof.kernel.networks.activations import Spline, kink_count
from uaproof.kernel.networks.probes import locate
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.kernel.networks.rules.degree import (
    Curvature,
    Degree,
    Oscillation,
    PieceCount,
    PolynomialOnArc,
)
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
from uaproof.present.points import coordinates, value_text
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.proofs.lower_bounds.bends import by_equal_intervals, by_round_intervals
from uaproof.present.proofs.sentences import SHORT
from uaproof.present.proofs.witnesses.rows import target_cells
from uaproof.present.rational import size
from uaproof.present.text import hyperplane_name, listed, numeral, plural, rounded
from uaproof.present.tidy import tidy

_FEW_WINDOWS = 5
_EVEN = fmpq(21, 20)
"""Intervals count as equally long up to this ratio."""


def _last(node: Node) -> Node:
    """The last part of the one conjunction that a step leaves."""
    return node.children[0].children[-1]


def beyond(node: Node) -> Node:
    """What refutes the polynomials that one or more `Degree` steps leave."""
    return beyond(_last(node)) if isinstance(node.step, Degree) else node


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
            yield from _degree(family, task, step)
            yield from beyond(node).explain()
        case Restrict(origin=origin, direction=direction):
            line = [tidy(normal(a + b * X)) for a, b in zip(origin, direction, strict=True)]
            inner = denied(node.children[0].goal, Possible).task
            yield Paragraph(
                f"It is enough to look at the points {coordinates(line)}, for ",
                tidy(normal(inner.domain)),
                ". Along this line a network is one of the same size with the single input x, and "
                "the target is ",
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
            yield from _curvature(family, task, step)


def _curved_part(task: Task, step: Curvature, order: int) -> tuple[Term, Term | None]:
    """An interval on which the target's derivative is never 0, and its formula if that is short."""
    name, f = task.inputs[0], task.formulas[step.output]
    own = between(step.low, var(name), step.high)
    if not is_smooth(f):
        return own, None
    for _ in range(order):
        f = normal(derivative(f, name))
    low, high, *_ = State.of([task.domain]).box(name)
    start = low if low is not None else min(fmpq(), fmpq(1) if high is None else high - 1)
    whole = between(start, var(name), start + 1 if high is None else high)
    is_plain = State.of([whole]).normal(all_of([task.domain, compare(f, "!=", 0)])) is TRUE
    return whole if is_plain else own, tidy(f) if size(f) <= SHORT else None


def _curvature(family: Family, task: Task, step: Curvature) -> Iterator[Block]:
    degree = step.spline.degree(family)
    order, kind = degree + 1, _polynomial(degree)
    interval, formula = _curved_part(task, step, order)
    name = {1: "derivative", 2: "second derivative"}.get(order, f"derivative of order {order}")
    is_exact = task.within is ZERO
    count = "finitely many" if is_exact else f"at most {step.spline.joints(family) + 1:,}"
    why = "Each layer cuts each piece of the layer before into finitely many. "
    yield Paragraph(
        *_activation(step.spline, family.activation),
        why * (len(family.widths) > 1) if is_exact else _why_so_few(step.spline, family),
        f"Hence a network has {count} pieces, each {kind}.",
    )
    value: list[Inline] = [] if formula is None else [formula, ", which is "]
    yield Paragraph("For ", interval, f", the target's {name} is ", *value, "never 0.")
    if is_exact:
        yield Paragraph(
            f"But on some part of this interval the network is a single piece, whose {name} is 0. "
            "So it is not the target."
        )
        return
    difference = {1: "difference", 2: "second difference"}.get(
        order, f"difference of order {order}"
    )
    weights = [(-1) ** (order - k) * comb(order, k) for k in range(order + 1)]
    values = (make("named", (var(f"p{k}"),), "f") for k in range(order + 1))
    yield Paragraph(
        f"Cut this interval into {step.spline.joints(family) + 1:,} parts, and choose {order + 1} "
        f"evenly spaced points inside each. There take the {difference} of a function f:"
    )
    yield Display(combination(zip(values, weights, strict=True)))
    yield Paragraph(
        f"By the mean value theorem, that is a positive multiple of the {name} at some point "
        "between them. So for the target it is never 0. Let δ be its least size among the parts."
    )
    yield Paragraph(
        f"On one of the parts the network is a single piece, so its {difference} is 0. Then at one "
        f"of those points it errs by at least δ/{2**order}. As δ does not depend on the network, "
        "any smaller ε is out of reach."
    )


def _why_so_few(spline: Spline, family: Family) -> str:
    """Where the bound on the pieces comes from, if it is the usual one."""
    layers = [(width or 0) + 1 for width in family.widths]
    if len(spline.knots) != 1 or prod(layers) != spline.joints(family) + 1:
        return ""
    if len(layers) == 1:
        return "So each unit switches from one formula to the other at one point at most. "
    return (
        "Where the layers before it are affine, a unit switches at most once, so a layer of n "
        "units cuts each piece into at most n + 1. That makes at most "
        f"{' × '.join(map(str, layers))} = {prod(layers):,} pieces. "
    )


def _oscillation(family: Family, task: Task, step: Oscillation) -> Iterator[Block]:
    yield Paragraph(
        *_activation(step.spline, family.activation),
        _why_so_few(step.spline, family),
        f"Hence a network is continuous, and has at most {step.spline.joints(family) + 1} "
        f"pieces, each {_polynomial(step.spline.degree(family))}. So the line splits into at most "
        f"{step.most(family)} intervals, on each of which the output is monotone. But the target "
        "has these values:",
    )
    name, points = task.inputs[0], step.points[:MOST_ROWS]
    values = (normal(task.formulas[0], {name: num(point)}) for point in points)
    rows = [[x, *target_cells(task, (value,))] for x, value in zip(points, values, strict=True)]
    yield Grid([var(name), "class" if task.classifies else "target"], rows, len(step.points))
    apart = (
        "are in different classes" if task.classifies else "differ by more than twice the tolerance"
    )
    yield Paragraph(
        f"Neighbours {apart}. So from point to point the network too must rise and fall in turn. "
        f"That takes {len(step.points) - 1} such intervals, which is too many."
    )


def _degree(family: Family, task: Task, step: Degree) -> Iterator[Block]:
    own, top = max(powers(step.spline.pieces[0])), step.spline.degree(family)
    layers = len(family.widths)
    if own == 1 and not step.spline.knots:
        yield Paragraph(
            *_activation(step.spline, family.activation),
            "Each layer is an affine map, and so is a composition of affine maps. So every "
            "network, however wide, is affine.",
        )
        return
    start = "Away from there, a" if step.spline.knots else "A"
    exceptions = ""
    if step.spline.knots and layers == 1:
        size = len(task.inputs)
        where = "at" if size == 1 else "on"
        noun = "point" if size == 1 else hyperplane_name(size)
        exceptions = f", except {where} finitely many {noun}s"
    elif step.spline.knots:
        exceptions = ", except on a set with no interior"
    growth = f"Each of the {layers} hidden layers multiplies the degree by at most {own}. "
    yield Paragraph(
        *_activation(step.spline, family.activation),
        f"{start} unit is {_polynomial(own)} in its inputs, and so is a sum of such units. ",
        growth * (layers > 1 and own > 1),
        f"So every network, however wide, is {_polynomial(top)}{exceptions}.",
    )
    if step.spline.knots:
        formula = ("constant", "affine function")[top] if top < 2 else "polynomial"
        yield Paragraph(
            "The target is continuous for ",
            in_box(task.inputs, step.box),
            f". If a network errs by at most E there, then so does its {formula}, even at the "
            "exceptional points, as each of those is a limit of other points. So it is enough to "
            f"rule out every {formula}.",
        )


def _windows(node: Node, family: Family, task: Task, step: PieceCount) -> Iterator[Block]:
    joints, degree = step.spline.joints(family), step.spline.degree(family)
    parts = node.children[0].children[len(step.spline.pieces) :]
    widths = [(high - low) for low, high in pairwise(step.ends)]
    even = f", each of length about {rounded(widths[0], 3)}" * (max(widths) < _EVEN * min(widths))
    yield Paragraph(
        *_activation(step.spline, family.activation),
        _why_so_few(step.spline, family),
        "Hence a network changes from one piece to the next at no more than "
        f"{plural(joints, 'point')}.",
    )
    blocks = by_equal_intervals(task, joints + 1, degree)
    if not blocks and kink_count(family.activation):
        blocks = by_round_intervals(task, joints + 1)
    if blocks:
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


def findings(node: Node) -> Findings:
    step = node.step
    if isinstance(step, PolynomialOnArc):
        kind = _polynomial(max(powers(step.spline.pieces[0])))
        return Findings(f"Along a curve in the domain, every network is {kind} almost everywhere.")
    if isinstance(step, Restrict):
        inner = node.children[0].findings()
        return replace(inner, reason=f"It fails along one line. {inner.reason}")
    family = denied(node.goal, Possible).family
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
    if error := _at_least([distance(beyond(node))]):
        return Findings(f"{every}, so at any width it {error}.")
    return Findings(f"{every}. {beyond(node).findings().reason}".strip())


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
    explain=explain,
    findings=findings,
    marks=marks,
)
