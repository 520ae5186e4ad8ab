"""How many labellings a family produces, and the most labellings and pieces that it can."""

from collections.abc import Sequence
from itertools import accumulate
from math import comb, prod

from flint import fmpq

from uaproof.kernel.cited import CITED
from uaproof.kernel.claims.finite import Point, finite_points
from uaproof.kernel.claims.networks import Matrix
from uaproof.kernel.claims.options import FAMILY, FREE_UNITS
from uaproof.kernel.claims.propositions import (
    Count,
    Labellings,
    MostLabellings,
    MostPieces,
    Not,
    Possible,
)
from uaproof.kernel.claims.rules.counts import allows, require_number
from uaproof.kernel.claims.tasks import Table, Task
from uaproof.kernel.core import limits
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import Goal, Step, Subgoals, expect, require, stance
from uaproof.kernel.core.terms import TRUE, all_of, num, raised
from uaproof.kernel.geometry.polyhedra import Plane, count_cells, integral, walls_of
from uaproof.kernel.networks.activations import breaks, is_flat, is_rectifier, monotonicity
from uaproof.kernel.networks.unrolling import listed_features

_MOST_TERMS = 100_000
"""In the sums of the bound for rectifiers, which is skipped beyond that."""


def points_of(subject: Labellings) -> list[Point]:
    return expect(finite_points(subject.domain, subject.inputs), list)


def labelled(subject: Labellings, classes: tuple[bool, ...]) -> Possible:
    """That the family gives the first points these classes."""
    table = Table(Matrix(points_of(subject)[: len(classes)]), Matrix([[int(c)] for c in classes]))
    return Possible(subject.family, Task(subject.inputs, table, True, tie=subject.tie))


def weight_planes(subject: Labellings) -> list[Plane] | None:
    """If only the output unit is free, and has a bias: where in its weights each point is a tie."""
    family = subject.family
    if family.has_free_layers or family.nonnegative or not family.has_output_bias:
        return None
    features, planes = listed_features(family, subject.inputs), []
    for point in points_of(subject):
        at = dict(zip(subject.inputs, map(num, point), strict=True))
        values = [normal(feature, at) for feature in features]
        are_defined = normal(all_of(map(defined, features)), at) is TRUE
        if not are_defined or any(v.op != "num" for v in values):
            return None
        planes.append(integral([*(v.data for v in values), fmpq()]))
    return planes


class Dichotomies(Step):
    """Count the labellings of a finite domain.

    `leaves` walks the binary tree of labellings in order, class 0 first. Each gives its depth,
    whether the family can label the first points so, and the proof. Only a leaf at full depth
    can be possible, and no extension of an impossible one is.

    With no leaves, the labellings are the cells of `weight_planes`: moving the bias a little
    removes every tie and changes no class, and then the classes name a cell.

    The most labellings of n points are at most the 2^n leaves of the whole tree.
    """

    covers = FAMILY

    leaves: tuple[tuple[int, bool, Step], ...] = ()

    def reduce(self, goal: Goal) -> Subgoals:
        if isinstance(most := stance(goal, Count)[1].subject, MostLabellings):
            _require_at_most(goal, int(raised(fmpq(2), most.points).p))
            return
        subject = expect(most, Labellings)
        if not self.leaves:
            require_number(goal, count_cells(expect(weight_planes(subject), list)))
            return
        size, classes = len(points_of(subject)), list[bool]()
        for number, (depth, possible, proof) in enumerate(self.leaves, 1):
            require(0 < depth <= size and len(classes) <= depth, "no such leaf", number)
            require(depth == size or not possible, "a labelling leaves points out", number)
            classes += [False] * (depth - len(classes))
            claim = labelled(subject, tuple(classes))
            yield claim if possible else Not(claim), proof
            while classes and classes[-1]:
                classes.pop()
            require(bool(classes) == (number < len(self.leaves)), "the leaves are not the tree")
            classes[-1:] = [True]
        require_number(goal, sum(possible for _, possible, _ in self.leaves))


def _require_at_most(goal: Goal, bound: int) -> None:
    count = expect(goal, Count)
    require(count.low is None and allows(count, num(bound)) is TRUE, "the bound is only", bound)


class Cover(Step):
    """An affine unit labels n points in d dimensions in at most 2*sum(C(n - 1, k), k <= d) ways.

    Points in general position reach that number, and no others pass it. A unit with no bias or
    with nonnegative weights is an affine unit too, and a bias can be moved off any tie. With
    fixed hidden units, d counts what the output sees. A network of affine units is an affine
    unit, and a chain of single units labels as one does if `monotone` shows that its activation
    never falls, or never rises (see `MonotoneChain`).
    """

    covers = FAMILY

    rising: bool = True
    monotone: Step | None = None

    cites = (CITED["Cover"].reference,)

    def reduce(self, goal: Goal) -> Subgoals:
        most = expect(expect(goal, Count).subject, MostLabellings)
        _require_at_most(goal, self.bound(most))
        family = most.family
        if family.has_free_layers and breaks(family.activation) != ():
            require(set(family.widths) == {1} and not family.skip, "not a chain of single units")
            yield monotonicity(family.activation, rising=self.rising), expect(self.monotone, Step)

    @staticmethod
    def bound(most: MostLabellings) -> int:
        require(1 <= most.points <= limits.DEGREE, "too many points")
        family, d = most.family, len(most.inputs)
        d = d if family.hidden is None else len(family.hidden) + d * family.skip
        return 2 * sum(comb(most.points - 1, k) for k in range(min(d, most.points) + 1))


class Zaslavsky(Step):
    """n hyperplanes cut a convex set in d dimensions into at most sum(C(n, j), j <= d) cells.

    A unit whose activation has k breaks gives k parallel hyperplanes, and the terms become
    C(n, j)*k^j. If all pass through the origin, the bound is 2*sum(C(n - 1, j), j < d). On each
    cell of one layer the next layer's pre-activations are affine, so the layers' bounds multiply.
    The network is affine on each final cell, and a cell lies within one piece.

    A layer sees the image of a cell, whose dimension is at most the width before it, or 0 after a
    piecewise constant activation. For rectifiers the bound is lower still: see `_rectified`.
    """

    covers = FREE_UNITS

    cites = (CITED["Zaslavsky"].reference,)

    def reduce(self, goal: Goal) -> Subgoals:
        _require_at_most(goal, self.bound(expect(expect(goal, Count).subject, MostPieces)))
        return ()

    @staticmethod
    def bound(most: MostPieces) -> int:
        family, d = most.family, len(most.inputs)
        _, is_polyhedron = walls_of(normal(surely(most.domain)), most.inputs)
        require(is_polyhedron, "the domain is no polyhedron")
        found = expect(breaks(family.activation), tuple)
        widths = [expect(width, int) for width in family.widths]
        require(family.hidden is None and sum(widths) <= limits.DEGREE, "no bound for this family")
        sizes = accumulate((0 if is_flat(family.activation) else n for n in widths), min, initial=d)
        layers = zip(widths, sizes, strict=False)
        bounds = [
            sum(comb(n, j) * len(found) ** j for j in range(min(k, n) + 1)) for n, k in layers
        ]
        if widths and not family.bias and [b.at for b in found] == [0]:
            bounds[0] = 2 * sum(comb(widths[0] - 1, j) for j in range(min(d, widths[0])))
        terms = len(widths) * min(d, max(widths, default=0)) ** 2
        if not is_rectifier(found) or len(widths) < 2 or terms > _MOST_TERMS:
            return prod(bounds)
        return min(prod(bounds), _rectified(widths, d) - must_merge(most))


def must_merge(most: MostPieces) -> bool:
    """Whether rectifiers that reach the bound on cells have two cells in one piece.

    With n <= d and then m <= n units, all 2^m patterns occur where the whole first layer is on,
    and each later unit crosses each axis of that orthant. So its zeros in the orthant are bounded.
    The cone where all m are off has an unbounded edge of such zeros, and so it crosses a facet.
    """
    first, *later = (width or 0 for width in most.family.widths)
    return len(later) == 1 and max(2, *later) <= first <= len(most.inputs) and most.domain is TRUE


def _rectified(widths: Sequence[int], inputs: int) -> int:
    """The most cells of rectifiers.

    At most C(n, j) of a layer's cells have j units off, and their images have dimension n - j or
    less. The bound for the later layers grows with the dimension, so the worst case has the fewest
    units off. On a line, a sum of two units has slopes (0, a, b), (a, b, 0), (a, 0, b) or
    (a, a + b, b). None is a zigzag, so each unit of the next layer adds at most two cells.
    """
    sizes = range(min(inputs, widths[0]) + 1)
    # For each dimension of a cell: the most cells that the later layers make of it.
    from_next = from_second = [1] * len(sizes)
    next_width = 0
    for n in reversed(widths):
        bounds = [
            sum(comb(n, off) * from_next[min(d, n - off)] for off in range(min(d, n) + 1))
            for d in sizes
        ]
        if n == 2 and next_width and len(bounds) > 1:
            bounds[1] = min(bounds[1], (3 + 2 * next_width) * from_second[1])
        from_next, from_second, next_width = bounds, from_next, n
    return from_next[-1]
