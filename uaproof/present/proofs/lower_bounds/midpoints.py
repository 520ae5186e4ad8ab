"""A pair of points of each class with one midpoint, which no half-space can tell apart."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, combinations_with_replacement, islice, product

from flint import fmpq

from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.terms import FALSE, TRUE, compare, num
from uaproof.kernel.networks.hypotheses import side_of_level
from uaproof.kernel.networks.probes import Probe
from uaproof.present.document import Block, Display, Paragraph
from uaproof.present.proofs import Mark
from uaproof.present.proofs.lower_bounds.probes import (
    SHIFTED,
    Targets,
    targets_at,
    two_sides,
    wanted_at,
)
from uaproof.present.proofs.witnesses.rows import MOST_INPUTS

Weighted = list[tuple[Point, fmpq]]
"""The points, with positive weights on class 1 and negative ones on class 0."""

_PLAIN = 12
"""A coordinate is plain if its numerator and denominator add up to no more."""
_SPACINGS = (fmpq(1), fmpq(2), fmpq(1, 2), fmpq(5), fmpq(1, 3), fmpq(1, 4), fmpq(1, 10))
_LEVEL_SPACINGS = (fmpq(1), fmpq(1, 2), fmpq(1, 10))
_REACH, _MOST_CENTRES = {1: 4, 2: 4, 3: 1}, 5
"""The steps that a grid goes each way, by dimension, and the points that get grids of their own."""


def shared_midpoint(targets: Targets) -> Weighted:
    if any(len(point) > MOST_INPUTS for point in targets):
        return []
    by_sum: dict[bool, dict[Point, tuple[Point, Point]]] = {True: {}, False: {}}
    for p, q in combinations_with_replacement(targets, 2):
        if targets[p] == targets[q]:
            by_sum[targets[p][0] is TRUE].setdefault(tuple(map(fmpq.__add__, p, q)), (p, q))
    shared = next((key for key in by_sum[True] if key in by_sum[False]), None)
    if shared is None:
        return []
    return [
        (point, fmpq(sign * pair.count(point)))
        for pair, sign in ((by_sum[True][shared], 1), (by_sum[False][shared], -1))
        for point in dict.fromkeys(pair)
    ]


def _round_targets(task: Task, near: Iterable[Point]) -> Iterator[Targets]:
    """Small grids of round points, about the origin and about these, off the region's edges."""
    size = len(task.inputs)
    if size not in _REACH or not task.formulas:
        return
    offsets = sorted(
        product(range(-_REACH[size], _REACH[size] + 1), repeat=size),
        key=lambda offset: (sum(map(abs, offset)), sum(map(bool, offset[1:])), offset),
    )

    wanted = cache(partial(wanted_at, task))
    for centre, spacing in product([(fmpq(),) * size, *islice(near, _MOST_CENTRES)], _SPACINGS):
        middle = [(c / spacing + fmpq(1, 2)).floor() for c in centre]
        grid = (
            tuple((m + k) * spacing for m, k in zip(middle, offset, strict=True))
            for offset in offsets
        )
        yield {point: found for point in grid if (found := wanted(point)) is not None}


def round_level(task: Task, probes: Sequence[Probe], level: fmpq) -> fmpq:
    """A rounder level, if one leaves each probe on its side."""
    wanted = [values[0] for values in targets_at(task, probes).values()]
    sides = [side_of_level(task.tightest, value, level) for value in wanted]
    for spacing in _LEVEL_SPACINGS:
        rounder = (level / spacing + fmpq(1, 2)).floor() * spacing
        if sides == [side_of_level(task.tightest, value, rounder) for value in wanted]:
            return rounder
    return level


def round_midpoint(task: Task, probes: Sequence[Probe], level: fmpq | None = None) -> Weighted:
    """Among round points if possible, or else among the probes.

    With a `level`, the class of a point is the side of it on which the first output has to be.
    """
    own = targets_at(task, probes)
    is_plain = all(abs(c.p) + c.q <= _PLAIN for point in own for c in point)
    for targets in chain([own] * is_plain, _round_targets(task, own), [own]):
        classes = targets
        if level is not None:
            sides = {p: side_of_level(task.tightest, t[0], level) for p, t in targets.items()}
            classes = {p: (TRUE if side > 0 else FALSE,) for p, side in sides.items() if side}
        if weighted := shared_midpoint(classes):
            return weighted
    return []


def by_midpoint(task: Task, weighted: Weighted) -> list[Block]:
    """For an output that is monotone in an affine z."""
    left, right = two_sides(weighted, "z")
    return [
        Paragraph(
            "For the classes to be right, z must be larger at every point of class 1 than at any "
            "point of class 0, or else smaller at every one. But z is affine, so"
        ),
        Display(compare(left, "==", right)),
        Paragraph(
            "The points on the left have class 1, and those on the right have class 0. So one "
            "side would be larger than the other: a contradiction.",
            f" {SHIFTED}" * (task.classifies and not task.is_pointwise),
        ),
    ]


def midpoint_marks(weighted: Weighted) -> list[Mark]:
    return [Mark(tuple(map(num, point)), "") for point, _ in weighted]
