"""A network against a region: apart from edges, or up to an area."""

from collections.abc import Iterable, Sequence
from itertools import islice

from flint import fmpq

from uaproof.kernel.claims.propositions import Matches
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import expect, stance
from uaproof.kernel.core.terms import (
    FALSE,
    POS,
    TRUE,
    ZERO,
    Term,
    all_of,
    compare,
    has_sign,
    make,
    negation,
    num,
    rewrite,
    subterms,
    var,
)
from uaproof.kernel.geometry.polyhedra import Polyhedron, cells, plane_of
from uaproof.kernel.geometry.rules.edges import (
    Area,
    Cellwise,
    DenseSubset,
    WrongNeighbourhood,
    area,
    flat,
)
from uaproof.present.document import (
    MOST_ROWS,
    Block,
    Display,
    Grid,
    Line,
    Paragraph,
    sample_size,
    series,
)
from uaproof.present.formulas import show
from uaproof.present.networks import written_out
from uaproof.present.points import at, coordinates, exact_part, in_order, mismatch
from uaproof.present.proofs import Coordinate, Findings, Mark, Node, register
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.by_hand import by_hand
from uaproof.present.proofs.census import inside
from uaproof.present.proofs.kinks import by_kinks
from uaproof.present.proofs.sentences import said
from uaproof.present.proofs.tolerance import with_decimal
from uaproof.present.text import brief, plural
from uaproof.present.tidy import tidy

_MOST_CELLS = 1500
"""Cells up to which they are counted for a summary."""


def _signs(signs: Sequence[int]) -> str:
    return " ".join("+" if sign == POS else "-" for sign in signs)


def cells_of(
    sums: Sequence[Term], inputs: Sequence[str], most: int
) -> list[tuple[tuple[int, ...], Polyhedron]]:
    """The open cells that the zeros of affine formulas leave of space, unless there are more."""
    planes = [plane for t in sums if (plane := plane_of(normal(t), inputs))]
    if len(planes) < len(sums):
        return []
    space = expect(Polyhedron.within(len(inputs)), Polyhedron)
    found = sorted(islice(cells(space, planes), most + 1), key=lambda cell: cell[0])
    return [(tuple(signs), cell) for signs, cell in found] if 1 < len(found) <= most else []


def _of_steps(task: Task, output: Term) -> list[Block]:
    """The output on each cell of the first layer, if it is constant on each."""
    steps = [t for t in subterms(output) if t.op == "step"]
    sums = [unit.args[0] for unit in steps if "step" not in unit.args[0].ops]
    later = [output, *(unit.args[0] for unit in steps if unit.args[0] not in sums)]
    if any(rewrite(t, "step", lambda _: ZERO).free for t in later):
        return []
    rows: list[list[Line]] = []
    by_output: dict[fmpq, list[str]] = {}
    for signs, cell in cells_of(sums, task.inputs, _MOST_CELLS):
        point = [*map(num, inside(cell))]
        value = normal(output, dict(zip(task.inputs, point, strict=True)))
        if value.op != "num":
            return []
        rows.append([_signs(signs), coordinates(point), value, int(value.data > 0)])
        by_output.setdefault(value.data, []).append(coordinates(point))
    if not rows:
        return []
    leave = f" leave {len(rows):,} open cells. The output is constant on each, and so is the class"
    if len(rows) <= MOST_ROWS:
        start = Paragraph("The zeros of ", *series(map(tidy, sums)), f"{leave}:")
        grid = Grid(["signs of these", "a point in the cell", "output", "class"], rows)
    else:
        start = Paragraph(
            f"The zeros of the {len(sums)} first-layer sums{leave}. By output, they are:"
        )
        rows = [[v, len(at), at[0], int(v > 0)] for v, at in sorted(by_output.items())]
        grid = Grid(
            ["output", "cells", "a point in one", "class of them all"], rows, most=2 * MOST_ROWS
        )
    return [start, grid, Paragraph(_EDGES)]


_EDGES = (
    "So the output has the right sign on every cell. What is left lies on the cells' boundaries, "
    "which are edges."
)


def _of_kinks(task: Task, output: Term) -> list[Block]:
    """The output and the region on each cell that takes the kinks out of both."""
    region = task.formulas[0]
    kinks = (t for t in subterms(normal(output), normal(region)) if t.op == "relu")
    sums = list(dict.fromkeys(t.args[0] for t in kinks if "relu" not in t.args[0].ops))
    rows: list[list[Line]] = []
    for signs, _ in cells_of(sums, task.inputs, MOST_ROWS):
        known = State.of(map(has_sign, sums, signs))
        value, wanted = tidy(known.normal(output)), tidy(known.normal(region))
        part = {TRUE: "all of it", FALSE: "none of it"}.get(wanted, wanted)
        rows.append([_signs(signs), value, part])
    start = [
        "The zeros of ",
        *series(map(tidy, sums)),
        f" leave {len(rows)} open cells. Simplify on each:",
    ]
    end = (
        "On each cell, the output is positive in that part and negative in the rest, apart from "
        "lines or planes. Those and the cells' boundaries are edges."
    )
    header = ["signs of these", "output", "the part of class 1"]
    return [Paragraph(*start), Grid(header, rows), Paragraph(end)] if rows else []


def _region_by_cells(matches: Matches) -> list[Block]:
    task, output = matches.task, written_out(matches.outputs[0])
    is_plain = task.outputs == 1 and task.domain is TRUE and "net" not in output.ops
    if is_plain and (blocks := (_of_steps if "step" in output.ops else _of_kinks)(task, output)):
        return blocks
    return [
        Paragraph(
            "The boundaries of the units and of the region cut the domain into open cells. On "
            "each, the output is affine and the class is fixed. An affine function has a sign all "
            "over a cell if its corners and edges say so, and a computer checks that for each."
        ),
        Paragraph(_EDGES),
    ]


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
    match step := node.step:
        case Cellwise() if matches.task.classifies:
            yield from _region_by_cells(matches)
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


def _polygons(wrong: Sequence[Polyhedron]) -> Iterable[Block]:
    yield Paragraph(
        "Cut the plane along each line on which the output has a kink or a jump, the output is 0, "
        "or the class changes. On each part one point shows whether the sign of the output is "
        f"right. It is wrong on {plural(len(wrong), 'polygon')}."
    )
    rows: list[list[Line]] = []
    for polygon in wrong[: sample_size(len(wrong))] if area(wrong) is not None else ():
        corners = (coordinates(num(fmpq(c, ray[-1])) for c in ray[:-1]) for ray, _ in polygon.rays)
        rows.append([", ".join(sorted(corners)), area([polygon]) or 0])
    yield from [Grid(["corners", "area"], rows, len(wrong))] if rows else []


def _no_wrong_point(proof: Node, matches: Matches, generic: Term) -> list[Block]:
    task, output = matches.task, written_out(matches.outputs[0])
    if task.outputs > 1:
        return [Paragraph("Suppose that one were."), *proof.explain()]
    positive, region = compare(output, ">", 0), task.formulas[0]
    if normal(positive) is normal(region):
        return said(
            ["Rearranged, the condition ", positive, " is just that of the region,"], region
        )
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
