"""Why a network that is known to draw a region, apart from edges, does so."""

from collections.abc import Sequence
from itertools import combinations, groupby, islice, pairwise

from flint import fmpq

from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    FALSE,
    NEG,
    NIL,
    POS,
    TRUE,
    ZERO,
    Term,
    all_of,
    compare,
    has_sign,
    if_,
    make,
    num,
    rewrite,
    subterms,
    var,
)
from uaproof.kernel.geometry.polyhedra import Plane, Polyhedron, cells, plane_of, walls_of
from uaproof.kernel.networks.probes import is_piecewise_linear
from uaproof.present.document import MOST_ROWS, Block, Display, Grid, Line, Paragraph, series
from uaproof.present.points import coordinates
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.cases import cases_of
from uaproof.present.proofs.counting.census import inside
from uaproof.present.proofs.witnesses.discs import by_a_polygon
from uaproof.present.proofs.witnesses.one_layer import one_layer
from uaproof.present.text import hyperplane_name, listed, numeral, plural
from uaproof.present.tidy import tidy

_MOST_CELLS = 1500
"""Cells up to which they are counted for a summary."""
_MOST_COLUMNS = 6
"""Of signs or of intervals, in a table that is to fit a page."""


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


def _nouns(task: Task) -> str:
    return f"{hyperplane_name(len(task.inputs))}s" if task.inputs[1:] else "points"


def _edges(task: Task) -> str:
    return f"What is left lies on finitely many {_nouns(task)}, which count as edges."


def _by_counting(task: Task, output: Term) -> list[Block]:
    """For steps that each test one side of a convex polyhedron, which is one of the classes."""
    layer = one_layer(output, task.inputs)
    if layer is None or layer.op != "step" or len(layer.units) > MOST_ROWS:
        return []
    units = sorted(layer.units, key=lambda u: ([not w for w in u.weights], -u.outgoing))
    least = min(abs(unit.outgoing) for unit in layer.units)
    for sign in (1, -1):
        best = layer.bias + sum(u.outgoing for u in layer.units if sign * u.outgoing > 0)
        sides = [(u.argument, ">" if sign * u.outgoing > 0 else "<") for u in units]
        if 0 < sign * best < least:
            break
    else:
        return []
    extreme, way, bound = ("largest", "lowers", "most")
    if sign < 0:
        extreme, way, bound = ("smallest", "raises", "least")
    region = "the region" if sign > 0 else "all that is outside the region"
    return [
        Paragraph(
            f"The output has its {extreme} value, {numeral(best)}, where the units with a "
            f"{'positive' if sign > 0 else 'negative'} weight are on and the others are off. That "
            "is where"
        ),
        Display(all_of(tidy(normal(compare(z, side, 0))) for z, side in sides)),
        Paragraph(
            f"Apart from edges, this is {region}{' within the domain' * (task.domain is not TRUE)}"
            f". Where one of these inequalities is reversed, its unit switches, which {way} the "
            f"output by at least {numeral(least)}. So there the output is at {bound} "
            f"{numeral(best - sign * least)}. {_edges(task)}"
        ),
    ]


def _intervals(name: str, ends: Sequence[fmpq]) -> list[tuple[Term, fmpq]]:
    """The open intervals between these numbers, each with a point in it."""
    x = var(name)
    inner = [
        (all_of([compare(a, "<", x), compare(x, "<", b)]), (a + b) / 2) for a, b in pairwise(ends)
    ]
    return [
        (compare(x, "<", ends[0]), ends[0] - 1),
        *inner,
        (compare(x, ">", ends[-1]), ends[-1] + 1),
    ]


def _first_layer(output: Term) -> list[Term]:
    """The arguments of the innermost steps, if the output sees the inputs only through those."""
    steps = [t for t in subterms(output) if t.op == "step"]
    sums = [unit.args[0] for unit in steps if "step" not in unit.args[0].ops]
    later = [output, *(unit.args[0] for unit in steps if unit.args[0] not in sums)]
    return [] if any(rewrite(t, "step", lambda _: ZERO).free for t in later) else sums


def _on_a_grid(task: Task, output: Term) -> list[Block]:
    """For steps along the axes, in one or two inputs: the output on each part, as a map."""
    planes = [plane_of(normal(z), task.inputs) for z in _first_layer(output)]
    upright = [p for p in planes if p and sum(map(bool, p[:-1])) == 1]
    if len(task.inputs) > 2 or len(upright) < len(planes):
        return []
    ends = [sorted({fmpq(-p[-1], p[k]) for p in upright if p[k]}) for k in range(len(task.inputs))]
    if not all(0 < len(own) < (_MOST_COLUMNS if ends[1:] else MOST_ROWS) for own in ends):
        return []
    first, *others = map(_intervals, task.inputs, ends)
    header: list[Line]
    table: list[list[Line]]
    if others:
        cut = "The units switch at lines that cut the plane into rectangles"
        header = ["", *(band for band, _ in first)]
        table = [
            [band, *(normal(output, task.named((x, y))) for _, x in first)]
            for band, y in reversed(others[0])
        ]
    else:
        cut = "The units switch at points that cut the line into intervals"
        header = ["interval", "output"]
        table = [[band, normal(output, task.named([x]))] for band, x in first]
    has_zero = any(cell is ZERO for row in table for cell in row)
    positive = "nonnegative output" if task.tie and has_zero else "positive output"
    return [
        Paragraph(f"{cut}. The output is constant on each:"),
        Grid(header, table),
        Paragraph(f"Those with a {positive} make up the region. {_edges(task)}"),
    ]


def _across(output: Term, task: Task, planes: Sequence[Plane], height: fmpq) -> list[list[Line]]:
    """Two rows: the cuts of a horizontal line, and the outputs between them with their class 1."""
    ends = sorted({-(p[1] * height + p[2]) / p[0] for p in planes if p[0]})
    values = [normal(output, task.named((x, height))) for _, x in _intervals(task.inputs[0], ends)]
    runs, stops = [], ["-∞", *map(numeral, ends), "∞"]
    classes = [normal(task.is_positive(value)) is TRUE for value in values]
    for is_one, run in groupby(range(len(values)), classes.__getitem__):
        places = list(run)
        runs += [f"({stops[places[0]]}, {stops[places[-1] + 1]})"] * is_one
    return [
        [height, "cuts", series(ends, ", "), ""],
        ["", "outputs", series(values, ", "), listed(runs) or "none"],
    ]


def _by_bands(task: Task, output: Term) -> list[Block]:
    """For steps in the plane with many cells: one level line for each band between corners."""
    sums = _first_layer(output)
    planes = [p for z in sums if (p := plane_of(normal(z), task.inputs))]
    is_such = len(task.inputs) == 2 and len(planes) == len(sums) and any(p[0] for p in planes)
    if not is_such or not _MOST_COLUMNS < len(planes) <= MOST_ROWS:
        return []
    heights = {fmpq(-p[2], p[1]) for p in planes if p[1] and not p[0]}
    for p, q in combinations(planes, 2):
        if cross := p[0] * q[1] - p[1] * q[0]:
            heights.add(fmpq(p[2] * q[0] - p[0] * q[2], cross))
    if not 0 < len(heights) < MOST_ROWS:
        return []
    y = var(task.inputs[1])
    bands = reversed(_intervals(y.data, sorted(heights)))
    rows = [row for _, at in bands for row in _across(output, task, planes, at)]
    return [
        Paragraph(
            "The units switch at lines, among which are the region's borders. These cut the plane "
            "into cells, on each of which the output and the class are constant. The lines meet, "
            "or run horizontally, only at the heights ",
            y,
            " = ",
            *series(sorted(heights)),
            ". So it is enough to go along one horizontal line in each band that these heights "
            "leave: that visits every cell. The table gives the places where the units cut that "
            "line, and the outputs before, between and after them.",
        ),
        Grid([y, "", "from left to right", "class 1 on"], rows),
        Paragraph(f"On each line, those intervals are just the region's. {_edges(task)}"),
    ]


def _by_cells(task: Task, output: Term) -> list[Block]:
    """The output on each cell of the first layer, if it is constant on each."""
    if not (sums := _first_layer(output)):
        return []
    rows: list[list[Line]] = []
    by_output: dict[fmpq, list[str]] = {}
    has_signs = len(sums) <= _MOST_COLUMNS
    for signs, cell in cells_of(sums, task.inputs, _MOST_CELLS):
        point = inside(cell)
        value, where = normal(output, task.named(point)), coordinates(map(num, point))
        if value.op != "num":
            return []
        marks = ["+" if sign == POS else "-" for sign in signs] * has_signs
        rows.append([*marks, where, value, int(normal(task.is_positive(value)) is TRUE)])
        by_output.setdefault(value.data, []).append(where)
    if not rows:
        return []
    lead = (
        f"The first layer's {plural(len(sums), 'unit')} switch at {_nouns(task)} that cut the "
        f"domain into {len(rows):,} cells. On each cell the output is constant, and so is the class"
    )
    if len(rows) <= MOST_ROWS:
        heads = [series([*["sign of"] * (len(sums) <= 2), tidy(z)], " ") for z in sums] * has_signs
        given = ". The first columns give the sign of each unit's argument" * (
            has_signs and len(sums) > 2
        )
        start, grid = f"{lead}{given}:", Grid([*heads, "a point in it", "output", "class"], rows)
    else:
        start = f"{lead}. So it is enough to try one point of each. Grouped by output, that gives:"
        rows = [
            [v, len(at), at[0], int(normal(task.is_positive(num(v))) is TRUE)]
            for v, at in sorted(by_output.items())
        ]
        header = ["output", "cells", "a point in one", "class of them all"]
        grid = Grid(header, rows, most=2 * MOST_ROWS)
    end = f"So the output has the right sign on every cell. {_edges(task)}"
    return [Paragraph(start), grid, Paragraph(end)]


def _simplified(condition: Term, known: State, cell: Polyhedron, inputs: Sequence[str]) -> Term:
    """A condition within an open cell, apart from edges."""

    def settled(test: Term) -> Term:
        plane = plane_of(test.args[0], inputs)
        signs = cell.signs(plane) if plane else NEG | POS
        if signs != NEG | POS:
            return TRUE if signs & test.data else FALSE
        return has_sign(test.args[0], test.data & ~NIL or NIL)

    # The sides come first, or an abs would be spread over two comparisons.
    sides = rewrite(
        condition, "cmp", lambda t: make("cmp", tuple(map(known.normal, t.args)), t.data)
    )
    return normal(rewrite(known.normal(sides), "cmp", settled))


def _by_cases(task: Task, output: Term) -> list[Block]:
    """The output and the region in each case that takes the kinks out of both."""
    region, inputs = task.formulas[0], task.inputs
    rows: list[list[Line]] = []
    has_zero = False
    for leaf in cases_of(Aim((task.domain,), TRUE), all_of([compare(output, ">", 0), region])):
        known = leaf.aim.known
        walls = walls_of(all_of(known.conditions()), inputs)[0]
        if known.solved or (cell := Polyhedron.within(len(inputs), walls)) is None:
            continue  # The case lies on edges.
        value = known.normal(output)
        given, wanted = (
            _simplified(c, known, cell, inputs) for c in (task.is_positive(value), region)
        )
        if given is not wanted or not plane_of(value, inputs):
            return []
        has_zero |= value is ZERO
        part = {TRUE: "everywhere", FALSE: "nowhere"}.get(wanted, tidy(wanted))
        rows.append([leaf.heading, tidy(value), part])
    if len(rows) < 2:
        return []
    sign = "at least 0" if has_zero and task.tie else "positive"
    zero = f" An output of 0 counts as class {task.tie} here." * has_zero
    return [
        Paragraph("Split into cases, and simplify the output and the region's condition in each."),
        Grid(["case", "output", "class 1 where"], rows),
        Paragraph(
            f"In each case the output is {sign} just on class 1, apart from finitely many "
            f"{_nouns(task)}, which count as edges.{zero}"
        ),
    ]


def why_it_draws(task: Task, output: Term) -> list[Block]:
    """For a written-out output. Nothing if none of the usual arguments applies."""
    if task.outputs > 1 or not task.formulas or "net" in output.ops:
        return []
    if blocks := by_a_polygon(task, output):
        return blocks
    is_polyhedral = all(is_piecewise_linear(if_(c, 1, 0)) for c in (task.domain, *task.formulas))
    if is_polyhedral and (blocks := _by_counting(task, output)):
        return blocks
    if "step" not in output.ops:
        is_solid = not any(t.op == "cmp" and t.data == NIL for t in subterms(normal(task.domain)))
        return _by_cases(task, output) if is_solid else []
    if task.domain is not TRUE:
        return []
    return _on_a_grid(task, output) or _by_bands(task, output) or _by_cells(task, output)
