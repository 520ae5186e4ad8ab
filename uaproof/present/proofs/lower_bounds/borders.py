"""A network of steps needs a unit for each hyperplane along which its region has a border."""

from collections.abc import Mapping, Sequence
from itertools import product

from flint import fmpq

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import monic
from uaproof.kernel.core.terms import (
    FALSE,
    TRUE,
    ZERO,
    Term,
    call,
    compare,
    num,
    rewrite,
    subterms,
    var,
)
from uaproof.kernel.networks.hypotheses import hyperplanes
from uaproof.present.document import Block, Grid, Line, Paragraph, series
from uaproof.present.points import coordinates
from uaproof.present.proofs.counting.census import inside
from uaproof.present.proofs.witnesses.drawn_regions import cells_of
from uaproof.present.text import hyperplane_name, plural
from uaproof.present.tidy import tidy

_MOST_KINKS, _MOST_CELLS = 3, 300
_SCALES = (1, 2, 4, 10)
"""The denominators that are tried for a point of a border."""


def _pieces(p: Term) -> list[Term] | None:
    """The formulas that a normal form with a few relus can be, and what those are taken of."""
    kinks = [t for t in subterms(p) if t.op == "relu"]
    if len(kinks) > _MOST_KINKS or any("relu" in t.args[0].ops for t in kinks):
        return None
    choices = product(*((ZERO, t.args[0]) for t in kinks))
    values = (dict(zip(kinks, choice, strict=True)) for choice in choices)
    forms = [normal(rewrite(p, "relu", value.__getitem__)) for value in values]
    return [*forms, *(t.args[0] for t in kinks)]


def _cuts(*conditions: Term) -> list[Term]:
    """Formulas off whose zeros no condition changes. Nothing if they are too many to find."""
    found = [_pieces(t.args[0]) for t in subterms(*map(normal, conditions)) if t.op == "cmp"]
    if None in found:
        return []
    forms = (p for pieces in found for p in pieces or () if p.free)
    return list(dict.fromkeys(normal(p / monic(p)[0]) for p in forms))


def _rounded(point: dict[str, Term], cut: Term, cuts: Sequence[Term]) -> dict[str, Term]:
    """A round point of the cut, on the same side of each other cut as this one; or this one."""
    name = max(cut.free)
    slope = normal(derivative(cut, name))

    def sides(at: Mapping[str, Term]) -> list[Term]:
        return [normal(call("sign", other), at) for other in cuts]

    for scale in _SCALES:
        near = {
            x: num(fmpq((v.data * scale + fmpq(1, 2)).floor(), scale)) for x, v in point.items()
        }
        near[name] = normal(var(name) - cut / slope, near)
        if sides(near) == sides(point):
            return near
    return point


def _border(
    cut: Term, cuts: Sequence[Term], one: Mapping[str, Term], other: Mapping[str, Term]
) -> list[Line]:
    """The row for a cut that alone parts a point of class 1 from one of class 0."""
    here, there = normal(cut, one), normal(cut, other)
    share = here / (here - there)
    crossing = {name: normal(one[name] + share * (other[name] - one[name])) for name in one}
    side = compare(cut, ">" if here.data > 0 else "<", 0)
    return [
        tidy(compare(cut, "==", 0)),
        coordinates(_rounded(crossing, cut, cuts).values()),
        tidy(side),
    ]


def _on_a_line(borders: Sequence[Line], units: int) -> Block:
    return Paragraph(
        "The class changes at ",
        *series(borders),
        ". A network's output changes only where a unit of its first layer switches. If none "
        "switches at one of these points, the output is constant around it, and so is wrong on a "
        "whole interval on one side. That is more than an edge. Hence each point needs a unit of "
        f"its own. That takes {len(borders)} units, and there are at most {units}.",
    )


def by_borders(possible: Possible) -> list[Block]:
    """For a family whose first layer is constant off their hyperplanes, or nothing."""
    task, units = possible.task, hyperplanes(possible.family)
    noun = hyperplane_name(len(task.inputs))
    if not task.classifies or task.outputs > 1 or task.points is not None:
        return []
    cuts, classes, places = _cuts(task.formulas[0], task.domain), {}, {}
    for signs, cell in cells_of(cuts, task.inputs, _MOST_CELLS):
        point = dict(zip(task.inputs, map(num, inside(cell)), strict=True))
        if normal(task.domain, point) is TRUE:
            classes[signs], places[signs] = normal(task.formulas[0], point), point
    rows: dict[Term, list[Line]] = {}
    for one, other in product(classes, repeat=2):
        crossed = [cut for cut, a, b in zip(cuts, one, other, strict=True) if a != b]
        if len(crossed) == 1 and (classes[one], classes[other]) == (TRUE, FALSE):
            rows.setdefault(crossed[0], _border(crossed[0], cuts, places[one], places[other]))
    if len(rows) <= units:
        return []
    if len(task.inputs) == 1:
        return [_on_a_line([row[0] for row in rows.values()], units)]
    return [
        Paragraph(
            f"The region has a border on each of these {plural(len(rows), noun)}. For each, "
            "here is a point of the border, and the side of it that has class 1."
        ),
        Grid([noun, "a point of the border", "class 1 nearby"], list(rows.values())),
        Paragraph(
            f"A network's output changes only across the {noun} of a unit of its first layer. "
            f"Suppose that one of the {noun}s above belongs to no unit. Then some point of that "
            f"border is on no unit's {noun}, and the output is constant all around it. But "
            "both classes occur there, so the network is wrong all over one side, which is more "
            f"than an edge. Hence each of the {noun}s needs a unit of its own. That takes "
            f"{len(rows)} units, and there are at most {units}."
        ),
    ]
