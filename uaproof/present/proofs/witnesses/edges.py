"""A network against a region: apart from edges, or up to an area."""

from collections.abc import Iterable, Sequence

from flint import fmpq

from uaproof.kernel.claims.propositions import Matches
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect, stance
from uaproof.kernel.core.terms import (
    TRUE,
    ZERO,
    Term,
    all_of,
    compare,
    make,
    negation,
    num,
    var,
)
from uaproof.kernel.geometry.polyhedra import Polyhedron
from uaproof.kernel.geometry.rules.edges import (
    Area,
    Cellwise,
    DenseSubset,
    WrongNeighbourhood,
    area,
    flat,
)
from uaproof.present.document import (
    Block,
    Display,
    Grid,
    Line,
    Paragraph,
    sample_size,
)
from uaproof.present.formulas import show
from uaproof.present.networks import written_out
from uaproof.present.points import at, coordinates, exact_part, in_order, mismatch
from uaproof.present.proofs import Coordinate, Findings, Mark, Node, register
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.by_hand import by_hand
from uaproof.present.proofs.algebra.kinks import by_kinks
from uaproof.present.proofs.sentences import said
from uaproof.present.proofs.tolerance import with_decimal
from uaproof.present.proofs.witnesses.drawn_regions import why_it_draws
from uaproof.present.text import brief, plural
from uaproof.present.tidy import tidy

_BY_CELLS = (
    "The boundaries of the units and of the region cut the domain into open cells. On each, the "
    "output is affine and the class is fixed. An affine function has a sign all over a cell if its "
    "corners and edges say so, and a computer checks that for each. What is left lies on the "
    "cells' boundaries, which are edges."
)

_FEW_POLYGONS = 6
"""Up to this many are all listed. More are grouped by area."""


def _values_by_cells(matches: Matches, step: Cellwise) -> Iterable[Block]:
    task = matches.task
    goal = compare(matches.outputs[0], "==", task.formulas[0])
    is_equation = task.outputs == 1 and task.within is ZERO
    if is_equation and (blocks := by_kinks(Aim((task.domain,), goal))):
        yield from blocks
        return
    inputs = [var(name) for name in flat(task)[0]]
    if order := [compare(inputs[i], "<", inputs[j]) for i, j in step.swaps]:
        yield Paragraph(
            "Neither the network nor the target changes if the two inputs in one of these pairs "
            "are exchanged, so we may take ",
            all_of(order),
            ".",
        )
    yield Paragraph(
        "Cut the domain where a unit of the first layer switches. On each part those units are "
        "affine. Add up the later units there: kinks that do not cancel cut it again. On each "
        "cell that is left, both sides are affine, and a computer compares them in exact "
        "arithmetic. Both are continuous, so they agree on the cells' boundaries too."
    )


def explain(node: Node) -> Iterable[Block]:
    matches = stance(node.goal, Matches)[1]
    is_drawing = isinstance(node.step, Cellwise | DenseSubset) and matches.task.classifies
    if is_drawing and (blocks := why_it_draws(matches.task, written_out(matches.outputs[0]))):
        yield from blocks
        return
    match step := node.step:
        case Cellwise() if matches.task.classifies:
            yield Paragraph(_BY_CELLS)
        case Cellwise():
            yield from _values_by_cells(matches, step)
        case DenseSubset() if step.generic is not TRUE:
            yield Paragraph("Set the edges aside, and keep the points of the domain where")
            yield Display(tidy(normal(step.generic)))
            yield Paragraph(
                "A small move takes any other point of the domain to one of these, so the edges "
                "have no interior. It remains to show that none of these is wrong."
            )
            yield from _no_wrong_point(node.children[0], matches, step.generic)
        case DenseSubset():
            yield Paragraph("No point is wrong, not even on an edge.")
            yield from _no_wrong_point(node.children[0], matches, TRUE)
        case Area() if step.cuts:
            yield Paragraph(
                f"Cut the plane into {plural(len(step.proofs), 'polygon')}, finely at curves. "
                + (
                    "Most are shown to have no wrong point; add up the areas of the others."
                    if stance(node.goal, Matches)[0]
                    else "Add up the areas of those that are shown to be wrong all over."
                )
            )
            yield Paragraph(findings(node).reason)
        case Area():
            yield from _polygons(step.counted(matches, asserted=True))
            yield Paragraph(_in_all(node, step, matches))
        case _:
            yield Paragraph(findings(node).reason)


def _in_all(node: Node, step: Area, matches: Matches) -> str:
    """The sum of the polygons' areas, next to what the claim allows."""
    size, task = area(step.counted(matches, asserted=True)), matches.task
    if size is None or task.within == "any" or not isinstance(node.goal, Matches):
        return findings(node).reason
    allowed = normal(task.tolerance)
    return (
        f"The wrongly classified area is {with_decimal(num(size), allowed)} in all, and the claim "
        f"allows {with_decimal(allowed, num(size))}."
    )


def _corners(polygon: Polyhedron) -> str:
    corners = (coordinates(num(fmpq(c, ray[-1])) for c in ray[:-1]) for ray, _ in polygon.rays)
    return ", ".join(sorted(corners))


def _polygons(wrong: Sequence[Polyhedron]) -> Iterable[Block]:
    yield Paragraph(
        "Cut the plane along each line on which the output has a kink or a jump, the output is 0, "
        "or the class changes. On each part one point shows whether the sign of the output is "
        f"right. It is wrong on {plural(len(wrong), 'polygon')}."
    )
    if not wrong or area(wrong) is None:
        return
    if len(wrong) <= _FEW_POLYGONS:
        each: list[list[Line]] = [[_corners(p), area([p]) or fmpq()] for p in wrong]
        yield Grid(["corners", "area"], each)
        return
    by_area: dict[fmpq, list[Polyhedron]] = {}
    for polygon in wrong:
        by_area.setdefault(area([polygon]) or fmpq(), []).append(polygon)
    rows: list[list[Line]] = []
    for size, alike in sorted(by_area.items())[: sample_size(len(by_area))]:
        rows.append([len(alike), size, _corners(alike[0])])
    yield Grid(["polygons", "area of each", "corners of one"], rows, len(by_area))


def _no_wrong_point(proof: Node, matches: Matches, generic: Term) -> list[Block]:
    task, output = matches.task, written_out(matches.outputs[0])
    if task.outputs > 1:
        return [Paragraph("Suppose that one were."), *proof.explain()]
    positive, region = compare(output, ">", 0), task.formulas[0]
    if normal(positive) is normal(region):
        return said(["Rearranged, the condition ", positive, " is that of the region,"], region)
    same = negation(make("xor", (positive, region)))
    blocks, rest = by_hand(Aim((task.domain, generic), same))
    return blocks if rest is None else [Paragraph("Suppose that one were."), *proof.explain()]


def _point(node: Node, matches: Matches, step: WrongNeighbourhood) -> dict[str, Coordinate]:
    """A wrong point: the centre, unless that is just off a curved domain."""
    centre = matches.task.named(step.centre)
    if normal(matches.task.domain, centre) is TRUE:
        return dict(centre)
    return in_order(node.children[0].findings().point, matches.task.inputs)


def findings(node: Node) -> Findings:
    asserted, matches = stance(node.goal, Matches)
    task, step = matches.task, node.step
    if isinstance(step, WrongNeighbourhood):
        point = _point(node, matches, step)
        values = exact_part(point)
        wrong = mismatch(matches, values) if len(values) == len(point) else "the class is wrong"
        return Findings(
            f"At {at(point)}, {wrong}. That is no edge: all of the domain within "
            f"{brief(step.radius)} of it is wrong.",
            point=point,
        )
    if isinstance(step, Area):
        size = area(step.counted(matches, asserted=asserted))
        bound = ("at most " if asserted else "at least ") * bool(step.cuts)
        amount = "infinite" if size is None else bound + brief(size)
        allowed = "" if asserted or task.within == "any" else f", above {show(task.tolerance)}"
        return Findings(f"The wrongly classified area is {amount}{allowed * (size is not None)}.")
    if not task.classifies:
        return Findings("The network equals the target on each cell, and so everywhere.")
    if isinstance(step, DenseSubset) and step.generic is TRUE:
        return Findings("The network gives the right class at every point of the domain.")
    return Findings("The network gives the right class everywhere off the edges.")


def marks(node: Node) -> Iterable[Mark]:
    is_patch = isinstance(node.step, WrongNeighbourhood)
    return (
        [Mark(tuple(map(num, expect(node.step, WrongNeighbourhood).centre)), "wrong")]
        if is_patch
        else []
    )


register(
    DenseSubset, Cellwise, WrongNeighbourhood, Area, explain=explain, findings=findings, marks=marks
)
