"""Evenly spaced probes around a round centre, in place of those that a solver happened on."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice, product
from math import comb

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.propositions import Not, Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.terms import TRUE, ZERO, Term, combination, num
from uaproof.kernel.networks.probes import locate, surroundings
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.search.plan import accepts
from uaproof.search.shrinking import is_small
from uaproof.search.tools.rounding import nearest_multiple

Stencil = dict[Point, int]
"""Points, with their weights in a difference."""

_SPACINGS = [fmpq(*r) for r in ((1,), (2,), (1, 2), (3,), (5, 2), (3, 2), (4,), (1, 4))]
_MOST_INPUTS, _MOST_CENTRES, _MOST_CHECKS = 3, 10, 6
"""They keep the search to a few milliseconds."""


def _centres(points: Sequence[Point]) -> list[Point]:
    """The origin, then these points, each rounded ever less."""
    rounded = (
        tuple(nearest_multiple(c, fmpq(1, q)) for c in point)
        for point in points
        for q in (1, 2, 4, 10)
    )
    return list(dict.fromkeys([(fmpq(),) * len(points[0]), *rounded]))[:_MOST_CENTRES]


def _difference(centre: Point, step: Point, order: int) -> Stencil:
    return {
        tuple(c + (j - order // 2) * d for c, d in zip(centre, step, strict=True)): (
            (-1) ** j * comb(order, j)
        )
        for j in range(order + 1)
    }


def _stencils(centre: Point, order: int) -> Iterator[Stencil]:
    """A difference along an axis or the diagonal; then the second differences of all axes."""
    size = len(centre)
    axes = [[int(i == k) for i in range(size)] for k in range(size)]
    for spacing, way in product(_SPACINGS, [*axes, *[[1] * size] * (size > 1)]):
        yield _difference(centre, tuple(spacing * d for d in way), order)
    for spacing in _SPACINGS if order == 2 and size > 1 else ():
        arms = (_difference(centre, tuple(spacing * d for d in way), order) for way in axes)
        yield {point: w for arm in arms for point, w in arm.items()} | {centre: -2 * size}


def _target(task: Task, point: Point) -> Term | None:
    """None outside the domain, and on an edge of it or of a region whose edges do not count."""
    with suppress(Rejected):
        site = locate(task, tuple(map(num, point)))
        if not task.classifies or task.is_pointwise or surroundings(task, site) is TRUE:
            return site.wanted[0]
    return None


def _sign(task: Task, stencil: Stencil, targets: Sequence[Term]) -> int:
    """1 or -1 if the target makes that multiple of the difference positive; otherwise 0."""
    pairs = list(zip(targets, stencil.values(), strict=True))
    if task.classifies:
        signs = {1 if (wanted is TRUE) == (weight > 0) else -1 for wanted, weight in pairs}
        return signs.pop() if len(signs) == 1 else 0
    gap = normal(combination(pairs))
    room = task.least_tolerance * sum(map(abs, stencil.values()))
    return is_true(gap, ">", room) - is_true(gap, "<", ZERO - room)


def _candidates(task: Task, points: Sequence[Point], order: int) -> Iterator[Stencil]:
    target = cache(partial(_target, task))
    for centre in _centres(points):
        for stencil in _stencils(centre, order) if target(centre) is not None else ():
            known = [t for t in map(target, stencil) if t is not None]
            if len(known) == len(stencil) and (sign := _sign(task, stencil, known)):
                yield {point: sign * weight for point, weight in stencil.items()}


def at_round_points(goal: Possible, step: Annihilate, order: int) -> Annihilate | None:
    """The step as a difference of this order. None if it is as simple already, or none is found."""
    task = goal.task
    weighted = [
        (abs(row[0].data), tuple(c.data for c in probe))
        for probe, row in zip(step.probes, step.weights, strict=True)
        if not isinstance(probe, int) and all(c.op == "num" for c in (*probe, *row))
    ]
    if len(weighted) < len(step.probes) or task.outputs > 1 or len(task.inputs) > _MOST_INPUTS:
        return None
    if all(size <= comb(order, order // 2) and is_small(point) for size, point in weighted):
        return None
    points = [point for _, point in sorted(weighted, reverse=True)]  # The heaviest lies amid them.
    for stencil in islice(_candidates(task, points, order), _MOST_CHECKS):
        moved = replace(
            step,
            probes=tuple(tuple(map(num, point)) for point in stencil),
            weights=tuple((num(weight),) for weight in stencil.values()),
        )
        if accepts(Not(goal), moved):
            return moved
    return None
