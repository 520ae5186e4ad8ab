"""Properties that networks keep at every width and depth, and that a target lacks.

A path is one formula in x for each input. `output` picks the target that fails.
"""

from collections.abc import Sequence
from itertools import pairwise

from flint import fmpq

from uaproof.kernel.analysis.regularity import between, elementary, faults, growth, poles, unless
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.options import FREE_UNITS, VALUES
from uaproof.kernel.claims.propositions import All
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core import limits
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import Goal, Step, Subgoals, never, number, require
from uaproof.kernel.core.terms import ZERO, Term, X, apply, call, compare, make, num, total
from uaproof.kernel.networks.activations import Asymptotes, approaching
from uaproof.kernel.networks.hypotheses import (
    bounded,
    denied_possibility,
    max_norm_tolerance,
    target_at,
)


def _along(task: Task, path: Sequence[Term], output: int) -> tuple[Term, Term]:
    require(task.formulas and total(map(number, path)).free <= {"x"}, "not a path")
    return target_at(task, path, output)


class Discontinuity(Step):
    """Two bounded paths in the domain come together as x falls to 0, and their targets do not.

    A continuous activation gives a network that is uniformly continuous on bounded sets. Its
    values on the paths come together, so it misses one of the targets by nearly `gap`/2.
    """

    covers = (*FREE_UNITS, *VALUES, "stack", "depth")

    output: int
    left: tuple[Term, ...]
    right: tuple[Term, ...]
    reach: fmpq
    radius: fmpq
    gap: fmpq
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = denied_possibility(goal)
        require(self.reach > 0, "the paths are empty")
        near = between(0, X, self.reach)
        (on_left, f), (on_right, g) = (
            _along(task, p, self.output) for p in (self.left, self.right)
        )
        closing = [(a - b) / X for a, b in zip(self.left, self.right, strict=True)]
        facts = (
            never(unless(compare(self.gap, ">", 2 * max_norm_tolerance(task)))),
            never(faults(family.activation, "x")),
            bounded(near, [*self.left, *closing], self.radius),
            never(near, unless(on_left, on_right, compare(f - g, ">=", self.gap))),
        )
        return [(All(facts), self.proof)]


class GrowthRate(Step):
    """Along a path in the domain, as x grows from `start`, the target outgrows every network.

    If the path `stays` within `bound`, a locally bounded activation keeps a network bounded on it.
    Otherwise an activation of `growth` k gives L layers growth k^L, or 1 with a skip connection.
    Either way the error has no bound.
    """

    covers = (*FREE_UNITS, *VALUES)

    output: int
    path: tuple[Term, ...]
    start: fmpq
    stays: bool
    bound: fmpq
    proof: Step

    def order(self, goal: Goal) -> int:
        family = denied_possibility(goal)[0]
        k = growth(normal(elementary(family.activation)), self.bound)[0]
        layers = min(len(family.widths), limits.DEGREE.bit_length())  # More pass the limit too.
        found: int = 0 if self.stays else max(k**layers, family.skip)
        require(found <= limits.DEGREE, "the networks grow too fast")
        return int(found)

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = denied_possibility(goal)
        max_norm_tolerance(task)
        require(self.bound > 0, "no bound")
        s, far = family.activation, compare(X, ">=", self.start)
        inside, f = _along(task, self.path, self.output)
        if self.stays:
            facts = [never(poles(s)), bounded(far, self.path, self.bound)]
        else:
            facts = [never(growth(normal(elementary(s)), self.bound)[1])]
        size = (1 + total(t**2 for t in self.path)) ** self.order(goal)
        ratio = make("limit", (size / f**2, ZERO), ("x", "inf"))
        facts += [never(far, unless(inside)), never(unless(compare(ratio, "==", 0)))]
        return [(All(tuple(facts)), self.proof)]


class Periodicity(Step):
    """On the ray x*direction, from `start`, the target repeats and is not nearly constant.

    The activation has an asymptote at each end, and is continuous if there are several layers. So,
    layer by layer, a network has an asymptote on the ray, which must be level. But the target
    comes back for ever to its values at `high` and `low`, which are too far apart.
    """

    covers = (*FREE_UNITS, *VALUES, "stack", "depth")

    output: int
    direction: Point
    asymptotes: Asymptotes
    start: fmpq
    period: Term
    high: fmpq
    low: fmpq
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = denied_possibility(goal)
        s, period = family.activation, number(self.period)
        require(not period.free and self.start <= min(self.high, self.low), "no period")
        inside, f = _along(task, [v * X for v in self.direction], self.output)
        swing = apply(f, num(self.high)) - apply(f, num(self.low))
        is_wide = compare(swing, ">", 2 * max_norm_tolerance(task))
        repeats = compare(apply(f, X + period), "==", f)
        facts = [
            *approaching(s, self.asymptotes),
            never(unless(compare(period, ">", 0), is_wide)),
            never(compare(X, ">=", self.start), unless(inside, repeats)),
        ]
        if family.stack or len(family.widths) > 1:
            facts.append(never(faults(s, "x")))
        return [(All(tuple(facts)), self.proof)]


class Homogeneity(Step):
    """Without biases, scaling the input by factors[0] scales layer k by factors[k].

    That follows layer by layer from s(factors[k]*x) = factors[k + 1]*s(x). The target does not
    scale so at `point`, by more than the errors at the two points allow.
    """

    covers = (*FREE_UNITS, *VALUES)

    output: int
    point: Point
    factors: tuple[fmpq, ...]
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = denied_possibility(goal)
        require(not family.bias and len(self.factors) == len(family.widths) + 1, "there are biases")
        s, first, last = family.activation, self.factors[0], self.factors[-1]
        require(not family.skip or first == last, "the skip connection scales otherwise")
        laws = [compare(apply(s, a * X), "==", b * s) for a, b in pairwise(self.factors)]
        here, f = target_at(task, [num(v) for v in self.point], self.output)
        there, g = target_at(task, [num(first * v) for v in self.point], self.output)
        off = compare(call("abs", g - last * f), ">", (1 + abs(last)) * max_norm_tolerance(task))
        return [(All((never(unless(*laws)), never(unless(here, there, off)))), self.proof)]


class Nonsmoothness(Step):
    """In one input, a smooth network is not a target that lacks a derivative inside the domain."""

    covers = (*FREE_UNITS, *VALUES, "stack", "depth")

    output: int
    at: fmpq
    reach: fmpq
    order: int
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = denied_possibility(goal)
        require(max_norm_tolerance(task) is task.within is ZERO, "not exact")
        require(is_smooth(family.activation), "the activation is not smooth")
        require(self.reach > 0 and 0 < self.order <= limits.DERIVATIVE, "no such derivative")
        inside, f = _along(task, [X], self.output)
        around = between(self.at - self.reach, X, self.at + self.reach)
        slope = make("diff", (f, num(self.at)), ("x", self.order))
        return [(All((never(around, unless(inside)), never(make("exists", (slope,))))), self.proof)]
