"""Regions apart from edges, and up to an area."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from flint import fmpq

from uaproof.kernel.analysis.germs import EPSILON, RATIONAL, eventually
from uaproof.kernel.claims.options import TASK
from uaproof.kernel.claims.propositions import Exists, Matches, Not
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.normal import Knowledge, is_true, normal
from uaproof.kernel.core.polynomials import factors, irreducibles, summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import (
    Goal,
    Step,
    Subgoals,
    condition,
    denied,
    expect,
    never,
    number,
    require,
    stance,
)
from uaproof.kernel.core.terms import (
    FALSE,
    TRUE,
    ZERO,
    Term,
    all_of,
    call,
    compare,
    has_sign,
    negation,
    num,
    product,
    rewrite,
    substitute,
    var,
)
from uaproof.kernel.geometry.pieces import OnCell, cells_where, solving
from uaproof.kernel.geometry.polyhedra import Polyhedron, plane_of
from uaproof.kernel.networks.probes import CONTINUOUS

_MOST_FACTORED, _MOST_MONOMIALS = 16, 500
"""The degree or variables, and the terms, up to which factoring a polynomial is quick."""

Move = tuple[Term, ...]
"""One formula for each input, in the inputs and ε: the point x moves to x + ε * move."""


class DenseSubset(Step):
    """The network is right wherever `generic` holds, and that is dense in the domain.

    `dense` shows that each other point of the domain has a move that stays among the generic
    points for all small ε. So right points come arbitrarily near each point of the domain, and
    the wrong ones have no interior in it.
    """

    covers = TASK

    generic: Term
    proof: Step
    moves: tuple[Move, ...]
    dense: Step

    def reduce(self, goal: Goal) -> Subgoals:
        matches = expect(goal, Matches)
        task, generic = _apart_from_edges(matches.task), surely(condition(self.generic))
        require(generic.free <= set(task.inputs), "the condition is not about the inputs")
        yield never(task.domain, generic, negation(task.right(matches.outputs))), self.proof
        yield approached(task, generic, self.moves), self.dense


def approached(task: Task, generic: Term, moves: Sequence[Move]) -> Not:
    """That each point of the domain is generic, or one of the moves makes it so."""
    wanted = all_of([surely(task.domain), generic])
    return never(task.domain, negation(generic), *(_stuck(task.inputs, m, wanted) for m in moves))


def _stuck(inputs: Sequence[str], move: Move, wanted: Term) -> Term:
    """A condition that is true unless the moved point has `wanted` for all small ε.

    The move is a quotient of polynomials that is defined at ε = 0, so the point tends to x.
    """
    require(EPSILON.data not in inputs and len(move) == len(inputs), "a move does not fit")
    for part in move:
        plain = number(part).ops <= RATIONAL and part.free <= {EPSILON.data, *inputs}
        require(plain and normal(defined(part), {EPSILON.data: ZERO}) is TRUE, "no move", part)
    moved = {name: var(name) + EPSILON * part for name, part in zip(inputs, move, strict=True)}
    return negation(surely(eventually(substitute(wanted, moved))))


class Cellwise(Step):
    """A piecewise-linear network is right on each open cell, and the cells are dense.

    That is a match of a region apart from edges. Values that are continuous, against a continuous
    target, are right on a closed set, and so on the whole domain.

    Cells are taken in the flat that holds the domain. `dense` shows that each point of the domain
    stays in it on a curve x + ε * direction + (ε^2, ε^3, ...). A hyperplane meets such a curve
    finitely often, so the curve comes in through a cell.

    If exchanging two inputs changes neither the domain, the outputs nor the targets, but on
    hyperplanes, it maps wrong cells to wrong cells. Such `swaps` sort any point, since each that
    is made lessens the sum of -i*x[i]. So only the cells where each pair is in order are checked.
    """

    covers = TASK

    directions: tuple[Move, ...]
    """In the inputs that `flat` leaves free, and without ε."""
    dense: Step
    swaps: tuple[tuple[int, int], ...] = ()
    """Pairs of places among those inputs."""

    def reduce(self, goal: Goal) -> Subgoals:
        matches = expect(goal, Matches)
        task = matches.task
        inputs, known = flat(task)
        if task.classifies:
            require(_apart_from_edges(task) and not self.swaps, "a region is checked whole")
        else:
            require(task.formulas and task.is_pointwise, "the task is not about each value")
            for t in (*matches.outputs, *task.formulas):
                is_total = known.normal(defined(t)) is TRUE
                require(is_total and known.normal(t).ops <= CONTINUOUS, "not continuous", t)
        order = []
        for i, j in self.swaps:
            require(0 <= i < j and is_symmetric(matches, inputs[i], inputs[j]), "no symmetry", i, j)
            order.append(compare(var(inputs[i]), "<", var(inputs[j])))
        require(not wrong_cells(matches, all_of(order), flatly=True), "a cell is wrong")
        return [(self.obligation(task), self.dense)]

    def obligation(self, task: Task) -> Not:
        inputs, knowledge = flat(task)
        domain, stuck = knowledge.normal(surely(task.domain)), []
        for direction in self.directions:
            require(all(EPSILON.data not in d.free for d in direction), "a direction has ε")
            move = tuple(number(d) + EPSILON**k for k, d in enumerate(direction, 1))
            stuck.append(_stuck(inputs, move, domain))
        return never(domain, *stuck)


def flat(task: Task) -> tuple[list[str], Knowledge]:
    return solving(task.inputs, task.domain)


@lru_cache(maxsize=64)
def is_symmetric(matches: Matches, first: str, second: str) -> bool:
    """Whether exchanging two inputs changes the domain, outputs and targets only on hyperplanes."""
    task, swap = matches.task, {first: var(second), second: var(first)}
    inputs, known = flat(task)
    domain = known.normal(surely(task.domain))
    changes = [all_of([domain, negation(substitute(domain, swap))])]
    for t in map(known.normal, (*task.formulas, *matches.outputs)):
        changes.append(compare(t, "!=", substitute(t, swap)))
    return not any(next(cells_where(inputs, known.normal(c)), None) for c in changes)


@lru_cache(maxsize=4)
def wrong_cells(matches: Matches, part: Term = TRUE, *, flatly: bool) -> list[Polyhedron]:
    """The wrong points in a part, but for finitely many hyperplanes. Raises Rejected otherwise."""
    inputs, known = solving(matches.task.inputs, matches.task.domain if flatly else TRUE)
    return list(cells_where(inputs, factored(known.normal(all_of([part, wrong_points(matches)])))))


def factored(t: Term) -> Term:
    """A normal form in which the sign of a polynomial is the product of its factors' signs."""

    def split(test: Term) -> Term:
        sizes = [[n for _, n in factors(m)] for m, _ in summands(test.args[0])]
        degree = max(map(sum, sizes), default=0)
        is_small = max(degree, len(test.free)) <= _MOST_FACTORED and len(sizes) <= _MOST_MONOMIALS
        if degree < 2 or not is_small:
            return test
        scale, parts = irreducibles(test.args[0])
        if [n for _, n in parts] == [1]:
            return test
        return has_sign(scale * product((call("sign", p), n) for p, n in parts), test.data)

    return normal(rewrite(t, "cmp", split)) if "mul" in t.ops else t


class WrongNeighbourhood(Step):
    """The domain has a point within `radius` of `centre`, and all such points are wrong.

    Distance is the largest difference in one input. The box is open, so its part of the domain is
    open in the domain.
    """

    covers = TASK

    centre: tuple[fmpq, ...]
    radius: fmpq
    inhabited: Step
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        matches = denied(goal, Matches)
        task = _apart_from_edges(matches.task)
        inside = box(task.inputs, self.centre, self.radius)
        yield Exists((task.domain, inside)), self.inhabited
        yield never(task.domain, inside, task.right(matches.outputs)), self.proof


def box(inputs: Sequence[str], centre: Sequence[fmpq], radius: fmpq) -> Term:
    return all_of(
        compare(var(name), relation, middle + way * radius)
        for name, middle in zip(inputs, centre, strict=True)
        for relation, way in ((">", -1), ("<", 1))
    )


def _apart_from_edges(task: Task) -> Task:
    is_region = task.classifies and task.formulas and task.within is ZERO
    require(is_region and not task.edges, "the task is not a region apart from edges")
    return task


class Area(Step):
    """Bound the wrong area by polygons: from above to prove the match, from below to deny it.

    `cuts` is a tree in prefix order: a line, then where it is negative, then where it is positive;
    None is a leaf. The leaves are disjoint open polygons that fill the plane but for lines. Each
    has a proof, or None. To prove the match, a proof shows that its leaf has no wrong point, and
    the other leaves are counted. To deny it, a proof shows that all of its leaf is wrong, and
    those are counted. With no tree, everything is piecewise linear and the area is exact.
    """

    covers = TASK

    cuts: tuple[Term | None, ...] = ()
    proofs: tuple[Step | None, ...] = ()

    def reduce(self, goal: Goal) -> Subgoals:
        asserted, matches = stance(goal, Matches)
        task = matches.task
        is_region = task.classifies and task.formulas and len(task.inputs) == 2
        require(is_region and task.within is not ZERO, "the task is not about an area")
        size = area(self.counted(matches, asserted=asserted))
        allowed = task.least_tolerance
        if asserted:
            require(size is not None and is_true(num(size), "<=", allowed), "too large", size)
        else:
            require(size is None or is_true(num(size), ">", allowed), "too small", size)
        if self.cuts:
            wrong = wrong_points(matches)
            for leaf, proof in self._leaves(task.inputs, wrong if asserted else negation(wrong)):
                if proof is not None:
                    yield leaf.emptiness, proof

    def counted(self, matches: Matches, *, asserted: bool) -> list[Polyhedron]:
        if not self.cuts:
            return wrong_cells(matches, flatly=False)
        leaves = self._leaves(matches.task.inputs, TRUE)
        return [leaf.cell for leaf, proof in leaves if (proof is None) == asserted]

    def _leaves(
        self, inputs: Sequence[str], wanted: Term
    ) -> Iterator[tuple["Polygon", Step | None]]:
        require(self.cuts.count(None) == len(self.proofs), "each leaf needs a proof, or None")
        stack, proofs = [Polygon(inputs, wanted)], iter(self.proofs)
        for line in self.cuts:
            if line is None:
                yield stack.pop(), next(proofs)
            else:
                stack += reversed(stack.pop().halves(line))
        require(not stack, "the tree is not complete")


def wrong_points(matches: Matches) -> Term:
    return all_of([surely(matches.task.domain), negation(matches.task.right(matches.outputs))])


class Polygon(OnCell):
    """An open polygon, with a total condition simplified by the signs of affine terms on it."""

    def __init__(
        self,
        inputs: Sequence[str],
        wanted: Term,
        cell: Polyhedron | None = None,
        sides: tuple[Term, ...] = (),
    ) -> None:
        super().__init__(inputs, cell or expect(Polyhedron.within(2), Polyhedron))
        self.sides, self.wanted = sides, self.normal(wanted)

    def halves(self, line: Term) -> list["Polygon"]:
        """Where the line is negative, and where it is positive."""
        plane = plane_of(normal(number(line)), self.inputs)
        halves = self.cell.halves(plane) if plane and defined(line) is TRUE else []
        require(len(halves) == 2, "a cut does not cross its polygon", line)
        return [
            Polygon(self.inputs, self.wanted, half, (*self.sides, compare(line, side, 0)))
            for half, side in zip(halves, "<>", strict=True)
        ]

    @property
    def emptiness(self) -> State:
        """The goal that no point of the polygon has the condition."""
        return State().assume(self.wanted, *(self.sides if self.wanted is not FALSE else ()))


def area(polygons: Sequence[Polyhedron]) -> fmpq | None:
    """The total area, or None if it is infinite: the triangles from an inner point to each side."""
    found = fmpq()
    for polygon in polygons:
        if polygon.lines or not all(ray[2] for ray, _ in polygon.rays):
            return None
        x, y = polygon.inside()
        corners = [(fmpq(a, t) - x, fmpq(b, t) - y, on) for (a, b, t), on in polygon.rays]
        for i, (a, b, on) in enumerate(corners):
            found += sum(abs(a * d - b * c) for c, d, also in corners[:i] if on & also) / fmpq(2)
    return found
