"""A box in which every point of the domain is wrong."""

from collections.abc import Sequence
from contextlib import suppress

from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.claims.propositions import Exists, Matches
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import TRUE, ZERO, Term, num, substitute
from uaproof.kernel.geometry.polyhedra import Polyhedron
from uaproof.kernel.geometry.rules.edges import WrongNeighbourhood, box, flat
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.cases import confirm, solve
from uaproof.search.plan import proof_of
from uaproof.search.tools.planes import clearance
from uaproof.search.tools.rounding import nearest_multiple


def _radius(cell: Polyhedron, point: Sequence[fmpq]) -> fmpq:
    room = clearance(cell, point)
    return fmpq(1) if room is None else min(room, fmpq(1))


def round_point(cell: Polyhedron) -> tuple[fmpq, ...]:
    """A point well inside the cell, whose coordinates have a small power of 2 below them."""
    inside, scale = cell.inside(), 1
    room = _radius(cell, inside) / 2
    while True:
        point = tuple(nearest_multiple(x, fmpq(1, scale)) for x in inside)
        if _radius(cell, point) >= room:
            return point
        scale *= 2


def patch_in(goal: Matches, cells: Sequence[Polyhedron], budget: Budget) -> WrongNeighbourhood:
    """A patch in the roomiest of some wrong cells."""
    cell = max(cells[:50], key=lambda c: _radius(c, c.inside()))
    point = round_point(cell)
    inputs, knowledge = flat(goal.task)
    values = dict(zip(inputs, map(num, point), strict=True))
    values |= {name: normal(value, values) for name, value in knowledge.solved.items()}
    halvings = int((1 / _radius(cell, point)).ceil() - 1).bit_length()
    found = patch_around(goal, Sample(values), budget, (halvings,))
    if found is None:
        raise GaveUp("A wrong cell gave no patch.")
    return found


def patch_around(
    goal: Matches,
    sample: Sample,
    budget: Budget,
    halvings: Sequence[int] = (2, 5, 10, 20, 40, 80, 160, 640),
) -> WrongNeighbourhood | None:
    """A patch around a point of the domain, whose radius is 1 halved one of so many times."""
    task = goal.task
    values = {name: sample.values.get(name, ZERO) for name in task.inputs}
    centre = tuple(_estimate(value, sample) for value in values.values())
    for count in halvings:
        radius = fmpq(1, 2**count)
        inside = box(task.inputs, centre, radius)
        with suppress(GaveUp):
            proof = solve(State.of([task.domain, inside, task.right(goal.outputs)]), budget)
            if isinstance(proof, Step):
                somewhere = Exists((task.domain, inside))
                if sample.roots or normal(task.domain, values) is not TRUE:
                    inhabited = proof_of(somewhere, budget)
                else:
                    inhabited = confirm(somewhere, Sample(values), budget)
                return WrongNeighbourhood(centre, radius, inhabited, proof) if inhabited else None
    return None


def _estimate(value: Term, sample: Sample) -> fmpq:
    """A coordinate, or a rational near it."""
    for root in sample.roots if value.free else ():
        low, high = root.low, root.high
        way = "<" if is_true(substitute(root.function, {root.name: num(low)}), "<", ZERO) else ">"
        for _ in range(200):
            middle = (low + high) / 2
            short = is_true(substitute(root.function, {root.name: num(middle)}), way, ZERO)
            low, high = (middle, high) if short else (low, middle)
        value = normal(value, {root.name: num(low)})
    return enclose(value, bits=256).low or fmpq()
