"""The labellings of given points, and points that have many."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from flint import fmpq

from uaproof.errors import GaveUp, Rejected, TooLarge
from uaproof.kernel.claims.finite import finite_points
from uaproof.kernel.claims.propositions import (
    Count,
    Labellings,
    MostLabellings,
    Not,
)
from uaproof.kernel.claims.tasks import is_one_of
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import num
from uaproof.kernel.geometry.polyhedra import count_cells
from uaproof.kernel.geometry.rules.capacity import (
    Cover,
    Dichotomies,
    labelled,
    weight_planes,
)
from uaproof.search.budget import Answer, Budget, give_up
from uaproof.search.counting.counts import Bound
from uaproof.search.plan import accepts, decide, proof_of
from uaproof.tactics.claims.witness import Network
from uaproof.tactics.geometry.capacity import AllLabellings, PointSet
from uaproof.tactics.reals.absurd import Absurd

_SCATTERED_SETS, _ROOM_PER_POINT = 2, 9
"""Random sets of points that are tried, with whole coordinates up to this times their number."""


def upper_bound(most: MostLabellings, budget: Budget) -> Bound:
    """Cover's number, if that applies and is less than all the labellings."""
    every = 2**most.points
    with suppress(Rejected):
        if (bound := Cover.bound(most)) < every and (cover := _cover(most, budget)):
            return bound, cover
    return every, AllLabellings()


def _cover(most: MostLabellings, budget: Budget) -> Cover | None:
    """Cover's theorem, if the family labels only as one affine unit does."""
    goal = Count(most, high=num(Cover.bound(most)))
    if accepts(goal, Cover()):
        return Cover()
    for rising in (True, False):
        [(monotony, _)] = Cover(rising, Absurd()).reduce(goal)
        if proof := proof_of(expect(monotony, Not), budget):
            return Cover(rising, proof)
    return None


def count(subject: Labellings, budget: Budget) -> Bound:
    points = finite_points(subject.domain, subject.inputs)
    if points is None:
        raise give_up(budget, "Labellings are counted on a domain of finitely many listed points.")
    if planes := weight_planes(subject):
        return count_cells(planes), Dichotomies()
    leaves: list[tuple[int, bool, Step]] = []
    # A network that gives the first points their classes gives the next one a class too.
    stack: list[tuple[tuple[bool, ...], Step | None]] = [((True,), None), ((False,), None)]
    while stack:
        classes, proof = stack.pop()
        goal = labelled(subject, classes)
        reused = isinstance(proof, Network) and accepts(goal, proof)
        answer = Answer(True, proof) if proof and reused else decide(goal, budget)
        if answer.truth and len(classes) < len(points):
            stack += [((*classes, c), answer.proof) for c in (True, False)]
        else:
            leaves.append((len(classes), answer.truth, answer.proof))
    return sum(possible for _, possible, _ in leaves), Dichotomies(tuple(leaves))


def lower_bounds(most: MostLabellings, budget: Budget) -> Iterator[Bound]:
    """Points on the moment curve, which are in general position; then scattered ones."""
    number, size, random = most.points, len(most.inputs), Random(0)
    curve = [[(t - number // 2) ** k for k in range(1, size + 1)] for t in range(number)]
    room = range(-_ROOM_PER_POINT * number, _ROOM_PER_POINT * number)
    scattered = (
        [random.sample(room, size) for _ in range(number)]
        for _ in range(_SCATTERED_SETS if size <= len(room) else 0)
    )
    for rows in (curve, *scattered):
        points = tuple(tuple(map(fmpq, row)) for row in rows)
        subject = Labellings(most.family, most.inputs, is_one_of(most.inputs, points), most.tie)
        if len(set(points)) == number:
            with suppress(GaveUp, TooLarge):
                found, proof = count(subject, budget)
                yield found, PointSet(points, proof)
