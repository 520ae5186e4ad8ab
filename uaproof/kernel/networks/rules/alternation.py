"""Sigmoid and polynomial networks cannot change sign often on a grid."""

from collections.abc import Sequence
from itertools import pairwise, product
from math import prod

from flint import fmpq

from uaproof.kernel.analysis.regularity import powers, unless
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.options import FREE_UNITS, VALUES
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.steps import Goal, Step, Subgoals, denied, expect, never, require
from uaproof.kernel.core.terms import TRUE, Term, X, call, compare
from uaproof.kernel.geometry.polyhedra import integral
from uaproof.kernel.networks.hypotheses import side_of_level
from uaproof.kernel.networks.probes import Probe, ordinary_sites

_MOST_DOUBLINGS = 64
"""No grid has 2^64 steps, so larger widths and depths need not be told apart."""


class Alternation(Step):
    """The target alternates on a grid with at least as many steps as a network has terms.

    The probes fill a grid of this `shape`, the last axis changing first. Each axis is any points
    in order on a line, and its steps are one fewer. A shift of the output bias removes ties, so a
    network that matches gives a function g whose sign alternates strictly: see `side`.

    If the activation is a polynomial, so is g, and its degree + 1 counts as its terms. If it is
    a*sigmoid(b*x + c) + d, as `proof` shows for the numbers `logistic`, multiply k units by their
    positive denominators. That leaves 2^k terms p*exp(u*x), each with a constant p, or with `skip`
    an affine one, which counts twice.

    Give each term as many steps as it counts for. On an axis with n steps, take the functions
    t^j*exp(u*t) of its terms, with j below the number of steps of that u. By Rolle's theorem no
    combination of these n has n zeros, so weights of alternating sign on the n + 1 points cancel
    them all. The product of the axes' weights cancels each term, yet its sum over g is not 0.

    No tactic does this, because the weights depend on the network.
    """

    covers = (*FREE_UNITS, *VALUES, "classes")

    probes: tuple[Probe, ...]
    shape: tuple[int, ...]
    focus: tuple[int, ...]
    """One output, or two named classes."""
    level: fmpq | None = None
    logistic: tuple[fmpq, fmpq, fmpq, fmpq] | None = None
    proof: Step | None = None

    def reduce(self, goal: Goal) -> Subgoals:
        possible = denied(goal, Possible)
        family, task = possible.family, possible.task
        require(all(0 <= k < task.outputs for k in self.focus), "no such output")
        require(all(n > 1 for n in self.shape) and prod(self.shape) == len(self.probes), "no grid")
        require(sum(n - 1 for n in self.shape) >= self.terms(family), "too few steps")
        if not task.classifies:
            task = task.tightest  # Some tolerance is below each gap.
        sites = ordinary_sites(Possible(family, task), self.probes)
        _require_grid(
            [tuple(s.point[name].data for name in task.inputs) for s in sites], self.shape
        )
        places = zip(sites, product(*map(range, self.shape)), strict=True)
        signs = {self.side(task, site.wanted) * (-1) ** sum(place) for site, place in places}
        require(signs in ({1}, {-1}), "the target does not alternate")
        if self.logistic is not None:
            a, b, c, d = self.logistic
            same = compare(family.activation, "==", a * call("sigmoid", b * X + c) + d)
            yield never(unless(same)), expect(self.proof, Step)

    def terms(self, family: Family) -> int:
        if self.logistic is None:
            degree = max(powers(family.activation)) ** min(len(family.widths), _MOST_DOUBLINGS)
            return int(max(degree, family.skip)) + 1
        require(len(family.widths) == 1, "not one hidden layer")
        return int(2 ** min(expect(family.widths[0], int) + family.skip, _MOST_DOUBLINGS))

    def side(self, task: Task, wanted: Sequence[Term]) -> int:
        """The sign of g, or 0 if that is open. g is an output, less `level` or less another."""
        if task.classes:
            first, second = self.focus
            return (wanted[first] is TRUE) - (wanted[second] is TRUE)
        (target,) = (wanted[k] for k in self.focus)
        if task.classifies:
            return 1 if target is TRUE else -1
        return side_of_level(task, target, self.level)


def _require_grid(points: Sequence[Point], shape: Sequence[int]) -> None:
    """Each point is the first, moved along each axis in turn; and no axis bends or turns back."""
    grid = [points[0]]
    for size in reversed(shape):
        axis = points[: size * len(grid) : len(grid)]
        steps = {integral(list(map(fmpq.__sub__, q, p))) for p, q in pairwise(axis)}
        require(len(steps) == 1, "an axis is not in order on a line")
        moves = [tuple(map(fmpq.__sub__, point, points[0])) for point in axis]
        grid = [tuple(map(fmpq.__add__, point, move)) for move in moves for point in grid]
    require(grid == list(points), "the probes are no grid")
