"""Lower bounds that can be seen in the points alone: a class that changes too often.

Each function gives nothing unless it has found points for which its argument is valid.
"""

from collections.abc import Iterator, Sequence

from flint import fmpq

from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.normal import is_true
from uaproof.kernel.core.terms import ZERO, Term, call
from uaproof.kernel.geometry.rules.cuts import is_cellwise_constant
from uaproof.kernel.networks.activations import breaks
from uaproof.kernel.networks.hypotheses import hyperplanes
from uaproof.present.document import MOST_ROWS, Block, Grid, Paragraph
from uaproof.present.proofs.lower_bounds.probes import Targets, place, wanted_at
from uaproof.present.proofs.witnesses.rows import target_cells
from uaproof.present.text import listed, plural

_SCALES = (1, 2, 4, 10)
"""The denominators that are tried for points of a line."""
_NEARBY = (
    "Edges do not help. Each of these points has one class all around it, and the network is right "
    "somewhere there."
)


def _must_differ(task: Task, one: Sequence[Term], other: Sequence[Term]) -> bool:
    """Whether no one output is right for both of these targets."""
    if task.classifies:
        return one != other
    room = ZERO if task.within == "any" else 2 * task.tolerance
    return any(is_true(call("abs", a - b), ">", room) for a, b in zip(one, other, strict=True))


def _changing(task: Task, points: Sequence[Point], targets: Targets) -> list[Point]:
    """The first point, and then each whose output must differ from that of the last one kept."""
    kept = list(points[:1])
    for point in points[1:]:
        if _must_differ(task, targets[kept[-1]], targets[point]):
            kept.append(point)
    return kept


def _at_round_numbers(task: Task, targets: Targets) -> Iterator[Targets]:
    """The targets at ever less round numbers next to these points of a line, and then at them."""
    for scale in _SCALES if task.formulas else ():
        ends = (end for (x,) in targets for end in ((x * scale).floor(), (x * scale).ceil()))
        points = dict.fromkeys((fmpq(end, scale),) for end in ends)
        yield {point: found for point in points if (found := wanted_at(task, point))}
    yield {p: t for p, t in targets.items() if task.is_pointwise or wanted_at(task, p)}


def along_the_line(possible: Possible, targets: Targets) -> list[Block]:
    """For one input: more changes than the network has pieces for."""
    family, task = possible.family, possible.task
    if len(task.inputs) != 1 or not (
        task.is_pointwise or (task.classifies and task.within is ZERO)
    ):
        return []
    switches = hyperplanes(family)
    start = f"The units of the first layer switch at no more than {plural(switches, 'point')}. "
    if is_cellwise_constant(family):
        most = switches
        why = (
            f"{start}Between those points the output is constant. So from left to right it "
            f"changes at most {plural(most, 'time')}."
        )
    elif (
        task.classifies
        and task.outputs == 1
        and all(b.is_kink for b in breaks(family.activation) or ())
    ):
        most = switches + 1
        why = (
            f"{start}So the output is continuous, and has at most {most} affine pieces. Each piece "
            f"crosses 0 at most once, so the class changes at most {plural(most, 'time')}."
        )
    else:
        return []
    for own in _at_round_numbers(task, targets):
        points = _changing(task, sorted(own), own)[: most + 2]
        if len(points) == most + 2:
            rows = [[point[0], *target_cells(task, own[point])] for point in points]
            heads = ["class" if task.classifies else "target"] * (len(rows[0]) - 1)
            return [
                Paragraph(f"{why} But it has to change {plural(most + 1, 'time')} here:"),
                Grid([task.inputs[0], *heads], rows),
                *[Paragraph(_NEARBY)] * (not task.is_pointwise),
            ]
    return []


def _rim(points: Sequence[Point]) -> list[Point]:
    """The points on the boundary of their convex hull, in order. None if all are on one line."""

    def turn(a: Point, b: Point, c: Point) -> fmpq:
        return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])

    found: list[Point] = []
    for way in (sorted(points), sorted(points, reverse=True)):
        half: list[Point] = []
        for point in way:
            while len(half) > 1 and turn(half[-2], half[-1], point) < 0:
                half.pop()
            half.append(point)
        found += half[:-1]
    return found if len(set(found)) == len(found) else []


def round_the_rim(possible: Possible, targets: Targets) -> list[Block]:
    """For steps in the plane: a line crosses the boundary of a convex polygon only twice."""
    family, task = possible.family, possible.task
    if len(task.inputs) != 2 or not task.is_pointwise or not is_cellwise_constant(family):
        return []
    points, lines = _changing(task, _rim(list(targets)), targets), hyperplanes(family)
    if points and not _must_differ(task, targets[points[-1]], targets[points[0]]):
        points.pop()
    is_closed = bool(points) and _must_differ(task, targets[points[-1]], targets[points[0]])
    if not is_closed or not 2 * lines < len(points) <= MOST_ROWS:
        return []
    what = "class" if task.classifies else "target"
    return [
        Paragraph(
            f"Walk once round the convex hull of the points, through {listed(map(place, points))}, "
            f"and back to the start. The {what} changes at each of these {len(points)} steps, so "
            "the output must change too."
        ),
        Paragraph(
            "The output changes only where we cross the line at which a unit of the first layer "
            "switches. A walk round a convex polygon crosses a line at most twice. So "
            f"{plural(lines, 'line')} can give at most {2 * lines} changes, which is too few."
        ),
    ]
