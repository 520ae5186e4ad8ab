"""The pieces of a deep network of relus, counted in each cell of its first layer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations, compress

from flint import fmpq, fmpq_mat

from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Pieces
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import TRUE, X, call, var
from uaproof.kernel.geometry.pieces import pieces, solving
from uaproof.kernel.geometry.polyhedra import (
    Plane,
    Polyhedron,
    integral,
    plane_of,
    reverse,
    unoriented,
)
from uaproof.present.document import Block, Grid, Line, Paragraph
from uaproof.present.networks import pre_activations, unit_names
from uaproof.present.proofs.counting.sides import is_inside, value_at
from uaproof.present.text import listed, plural

Pattern = tuple[bool, ...]
"""Which units of the first layer are on."""

_MOST_SECOND_UNITS = 6
"""Units up to which each set of them is checked for weights that cancel."""


def by_first_layer(subject: Pieces) -> list[Block]:
    """How many pieces lie in each cell; or nothing, if the function is no such network."""
    output, inputs = subject.outputs[0], subject.inputs
    net = output.data[0] if output.op == "net" else None
    if not isinstance(net, Net) or len(net.layers) < 3 or output.args != tuple(map(var, inputs)):
        return []
    first = [plane_of(normal(t), inputs) for t in pre_activations(net)[0]]
    if solving(inputs, subject.domain)[1].solved or net.layers[0].activation is not call("relu", X):
        return []
    found, parts = pieces(subject), Counter[Pattern]()
    for _, cells in found:
        points = [cell.inside() for cell in cells]
        parts.update({tuple(bool(w and value_at(w, p) > 0) for w in first) for p in points})
    lead = Paragraph(
        f"The first layer cuts the domain into {plural(len(parts), 'cell')}, by which of its units "
        "are on. Within one, the later units see affine functions, and cut it further."
    )
    walls, surplus = list(filter(None, first)), parts.total() - len(found)
    is_planar = (
        len(inputs) == 2
        and subject.domain is TRUE
        and len(set(map(unoriented, walls))) == len(first)
    )
    if is_planar and not surplus and (blocks := _by_lines(net, walls, parts)):
        return [lead, *blocks]
    names = unit_names(net)[0]
    rows: list[list[Line]] = [
        [listed(compress(names, on)) or "none", n] for on, n in sorted(parts.items())
    ]
    shared = "No two of them in neighbouring cells have the same formula."
    if surplus:
        shared = f"Some pieces reach into several cells, which makes {surplus} too many."
    return [
        lead,
        Paragraph("Exact computation gives these numbers of pieces."),
        Grid(["first units that are on", "pieces"], rows),
        Paragraph(f"They add up to {parts.total()}. {shared}"),
    ]


def _second_lines(net: Net, on: Pattern) -> list[Plane]:
    """What each unit of the second layer sees in a cell, up to a positive factor."""
    first, second = net.layers[:2]
    rules = zip(first.weights.rows, first.bias, on, strict=True)
    values = fmpq_mat([[v * is_on for v in (*row, bias)] for row, bias, is_on in rules])
    sums = (fmpq_mat([list(row) for row in second.weights.rows]) * values).tolist()
    return [integral([a, b, c + bias]) for (a, b, c), bias in zip(sums, second.bias, strict=True)]


def _cross_inside(one: Plane, other: Plane, walls: Sequence[Plane]) -> bool:
    (a, b, c), (d, e, f) = one, other
    if not (determinant := a * e - b * d):
        return False
    point = fmpq(b * f - c * e, determinant), fmpq(c * d - a * f, determinant)
    return is_inside(point, walls)


def _never_cancel(net: Net) -> bool:
    """Whether each first unit affects the output, whichever second units are on, if any is."""
    (outgoing,), rows = net.layers[2].weights.rows, net.layers[1].weights.rows
    effects = [[v * w for w in row] for v, row in zip(outgoing, rows, strict=True)]
    groups = (group for n in range(len(effects)) for group in combinations(effects, n + 1))
    return all(sum(column) for group in groups for column in zip(*group, strict=True))


def _by_lines(net: Net, walls: Sequence[Plane], parts: Mapping[Pattern, int]) -> list[Block]:
    """For two layers in the plane, if the lines and their crossings account for all the pieces."""
    if len(net.layers) != 3 or net.outputs != 1 or any(layer.skip for layer in net.layers):
        return []
    first, second = unit_names(net)[:2]
    is_plain = net.layers[1].activation is call("relu", X) and net.layers[2].activation is X
    if not is_plain or len(second) > _MOST_SECOND_UNITS:
        return []
    rows: list[list[Line]] = []
    for on, count in sorted(parts.items()):
        sides = [wall if is_on else reverse(wall) for wall, is_on in zip(walls, on, strict=True)]
        lines = {
            name: line
            for name, line in zip(second, _second_lines(net, on), strict=True)
            if any(line[:2])
            and all(Polyhedron.within(2, [*sides, side]) for side in (line, reverse(line)))
        }
        crossings = sum(_cross_inside(*pair, sides) for pair in combinations(lines.values(), 2))
        if 1 + len(lines) + crossings != count:
            return []
        cut_by = ", ".join(lines) or "none"
        rows.append([", ".join(compress(first, on)) or "none", cut_by, crossings, count])
    merging = "Working out each part's formula shows that no two neighbours share one."
    if _never_cancel(net):
        merging = (
            "Across one of these lines a single unit switches, so the output changes its formula. "
            "Between two cells it changes by one first unit times a factor. That factor is a sum "
            "over the second units that are on: each one's weight for the first unit, times its "
            "output weight. No choice of one or more units makes such a sum 0, and on each border "
            "between parts of two cells some second unit is on."
        )
    return [
        Paragraph(
            "In a cell, each second unit switches on one line at most. Each line that cuts "
            "the cell adds one part, and each crossing of two lines inside it adds another."
        ),
        Grid(["first units on", "cut by the lines of", "crossings", "parts"], rows),
        Paragraph(f"{merging} So all {sum(parts.values())} parts are pieces."),
    ]
