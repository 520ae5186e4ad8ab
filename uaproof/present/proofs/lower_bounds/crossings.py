"""One hidden layer changes in the same way all along a hyperplane, and the target does not."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from flint import fmpq

from uaproof.kernel.analysis.germs import EPSILON
from uaproof.kernel.analysis.germs import series as powers
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import FALSE, TRUE, ZERO, Term, X, call, compare, num, total, var
from uaproof.kernel.geometry.rules.cuts import is_cellwise_constant
from uaproof.kernel.networks.activations import breaks
from uaproof.present.document import MOST_ROWS, Block, Grid, Line, Paragraph, series
from uaproof.present.points import coordinates
from uaproof.present.proofs.lower_bounds.cancelling import Place, parting, tight_groups
from uaproof.present.proofs.lower_bounds.probes import SUPPOSE_CLASSES
from uaproof.present.proofs.lower_bounds.weighted_probes import WeightedProbes
from uaproof.present.tidy import tidy

_EPSILONS = tuple(fmpq(1, q) for q in (1, 2, 4, 10, 100))
"""The values that are tried for ε, to get a round point from a group of probes."""
_RADIUS = fmpq(1, 10**5)
"""Of the box around a point, in which the target is simplified. It is far below each ε."""


class _Crossing(NamedTuple):
    """A point of a hyperplane, and the target close by on its negative and its positive side."""

    plane: Term
    point: Place
    below: Term
    above: Term

    @property
    def change(self) -> Term:
        """A class counts as 0 or 1."""
        below, above = ({TRUE: num(1), FALSE: ZERO}.get(t, t) for t in (self.below, self.above))
        return normal(above - below)


def _crossing_at(task: Task, plane: Term, point: Place) -> _Crossing | None:
    """None unless the target is one class, or affine, on each side."""
    named = dict(zip(task.inputs, point, strict=True))
    if any(c.op != "num" for c in point) or normal(plane, named) is not ZERO:
        return None
    box = State.of(
        compare(var(name), side, value.data + way * _RADIUS)
        for name, value in named.items()
        for side, way in ((">", -1), ("<", 1))
    )
    forms = [box.assume(compare(plane, side, 0)).normal(task.formulas[0]) for side in "<>"]
    if task.classifies:
        is_plain = all(form in (TRUE, FALSE) for form in forms)
    else:
        is_plain = all(affine_parts(form, task.inputs) for form in forms)
    return _Crossing(plane, point, *forms) if is_plain and box.normal(task.domain) is TRUE else None


def _crossings(task: Task, group: Sequence[Place]) -> Iterator[_Crossing]:
    """At round points near the middle of probes that straddle one hyperplane."""
    if len(group) < 2 or (plane := parting(group[0], group[1], task.inputs)) is None:
        return
    middle = [total(column) / len(group) for column in zip(*group, strict=True)]
    is_far = any(k < 0 for c in middle for k in powers(normal(c)) or {})
    for value in _EPSILONS if is_far else (fmpq(), *_EPSILONS):
        point = [normal(c, {EPSILON.data: num(value)}) for c in middle]
        if found := _crossing_at(task, plane, point):
            yield found


def _clash(task: Task, points: Sequence[Place]) -> tuple[_Crossing, _Crossing] | None:
    """Two points of one hyperplane at which no network changes as the target does."""
    groups = ([points[i] for i in members] for members in tight_groups(points))
    found = [first for group in groups if (first := next(_crossings(task, group), None))]
    for one, other in combinations(found, 2):
        is_opposite = one.change is not ZERO and normal(one.change + other.change) is ZERO
        differs = is_opposite if task.classifies else one.change is not other.change
        if one.plane is other.plane and differs:
            return one, other
    return None


def _table(task: Task, pair: Sequence[_Crossing]) -> Grid:
    what = "class" if task.classifies else "target"
    sides = (tidy(compare(pair[0].plane, side, 0)) for side in "<>")
    header: list[Line] = ["near", *(series([f"{what} where", side], " ") for side in sides)]
    rows: list[list[Line]] = []
    for name, crossing in zip("AB", pair, strict=True):
        forms = (crossing.below, crossing.above)
        cells = [int(form is TRUE) if task.classifies else tidy(form) for form in forms]
        change = [] if task.classifies else [tidy(crossing.change)]
        rows.append([f"{name} = {coordinates(crossing.point)}", *cells, *change])
    return Grid([*header, *["difference"] * (not task.classifies)], rows)


def crossed_pair(probes: WeightedProbes) -> tuple[_Crossing, _Crossing] | None:
    """The two ordinary points A and B of the argument, if the probes lead to such."""
    family, task = probes.family, probes.task
    is_shallow = len(family.widths) == 1 and family.hidden is None and breaks(family.activation)
    is_exact = task.within is ZERO and task.norm == "max" and len(task.formulas) == 1
    if not (is_shallow and is_exact and probes.is_infinitesimal and probes.count <= MOST_ROWS):
        return None
    if task.classifies and not is_cellwise_constant(family):
        return None
    return _clash(task, probes.points)


def by_crossing(probes: WeightedProbes) -> list[Block]:
    if not (pair := crossed_pair(probes)):
        return []
    task, noun = probes.task, probes.noun
    start = SUPPOSE_CLASSES if task.classifies else "Suppose that a network equals the target."
    kind = "constant" if is_cellwise_constant(probes.family) else "affine"
    is_relu = probes.family.activation is call("relu", X)
    example = ": for v·relu(z), with z its weighted sum, these are 0 and v·z" * is_relu
    blocks: list[Block] = [
        Paragraph(
            f"{start} Look at two points of the {noun} ",
            tidy(compare(pair[0].plane, "==", 0)),
            ", and at both sides of it there.",
        ),
        _table(task, pair),
        Paragraph(
            f"The units switch at finitely many {noun}s, and between those the output is {kind}. "
            f"Slide A and B a little along our {noun}, so that no other of these {noun}s passes "
            "through them. The table still holds. Now a crossing at A or at B switches just the "
            f"units whose own {noun} is ours, and those are the same at both points. Each such "
            "unit has one formula on one side and one on the other, all along the "
            f"{noun}{example}."
        ),
    ]
    if not task.classifies:
        end = (
            "So the difference between the network's formulas on the two sides is the same at A "
            "as at B. For the target it is not: a contradiction."
        )
        return [*blocks, Paragraph(end)]
    rise, fall = "AB" if pair[0].above is TRUE else "BA"
    edges = (
        "On each side of A and of B the network gives the right class, since an error there would "
        "fill a neighbourhood, which is no edge. "
    )
    return [
        *blocks,
        Paragraph(
            "So the output jumps by the same amount at A as at B. ",
            edges * (not task.is_pointwise),
            "On crossing to ",
            tidy(compare(pair[0].plane, ">", 0)),
            f", the output must therefore go up at {rise} and down at {fall}: a contradiction.",
        ),
    ]
