"""What polynomial and piecewise-polynomial networks miss. See docs/rules/degree.md."""

from dataclasses import replace
from itertools import pairwise

from flint import fmpq, fmpz_poly

from uaproof.kernel.analysis.regularity import between, elementary, faults, in_box, powers, unless
from uaproof.kernel.claims.options import FREE_UNITS, TASK, VALUES
from uaproof.kernel.claims.propositions import All, Dense, Not, Possible
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core import limits
from uaproof.kernel.core.steps import Goal, Step, Subgoals, denied, never, number, require
from uaproof.kernel.core.terms import (
    CONDITIONS,
    ONE,
    ZERO,
    Term,
    X,
    all_of,
    any_of,
    compare,
    if_,
    make,
    num,
    substitute,
    total,
    var,
)
from uaproof.kernel.networks.activations import Spline
from uaproof.kernel.networks.hypotheses import denied_possibility, max_norm_tolerance, target_at


def of_degree(degree: int) -> Family:
    """All polynomials of at most this degree, since powers of affine functions span them."""
    return Family(X**degree if degree else ONE, (None,))


class Degree(Step):
    """A polynomial activation gives polynomials, and one hidden layer of powers has them all.

    The degrees in a layer are among those of the activation applied to the layer before, and 0
    if there are biases. Without degree 0, bias-free units give each degree that occurs. Affine
    layers keep the rank of the narrowest one.

    If the activation has knots, the same polynomial must serve between them all. A network is then
    a polynomial on a dense subset of `box`, where the target must be continuous, so that this
    polynomial is as close on the whole box.
    """

    covers = (*FREE_UNITS, *TASK)

    spline: Spline
    box: tuple[tuple[fmpq, fmpq], ...]
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = denied_possibility(goal)
        (polynomial,), top = set(self.spline.pieces), self.spline.degree(family)
        facts, larger = self.spline.obligations(family.activation), of_degree(top)
        if self.spline.knots:
            max_norm_tolerance(task)
            require(task.formulas and all(a < b for a, b in self.box), "no box")
            box = in_box(task.inputs, self.box)
            bad = [unless(task.domain), *(faults(f, task.inputs) for f in task.formulas)]
            facts.append(never(box, any_of(bad)))
            task = replace(task, domain=box)
        elif max(powers(polynomial)) == 1:
            narrowest = min((w for w in family.widths if w is not None), default=None)
            bias = family.bias or 0 in powers(polynomial)
            larger = Family(X, (narrowest,), skip=family.skip, bias=bias)
        elif not family.bias and 0 not in (exponents := powers(polynomial)):
            shape = fmpz_poly([int(k in exponents) for k in range(max(exponents) + 1)])
            seen = fmpz_poly([0, 1])
            for _ in family.widths:
                seen = fmpz_poly([int(c != 0) for c in shape(seen).coeffs()])
            units = total(X**k for k, c in enumerate(seen.coeffs()) if c)
            larger = Family(units, (None,), skip=family.skip, bias=False)
        return [(All((*facts, Not(Possible(larger, task)))), self.proof)]


class PolynomialOnArc(Step):
    """An activation that is one polynomial between its knots is not dense on a domain with a curve.

    `path` has x itself as a coordinate, so on part of the interval it is an analytic arc. There
    each network equals a polynomial of bounded degree off a countable set. A continuous limit of
    networks then lies in a space of finite dimension, which the powers of that coordinate do not.
    """

    spline: Spline
    path: tuple[Term, ...]
    low: fmpq
    high: fmpq
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        dense, (polynomial,) = denied(goal, Dense), set(self.spline.pieces)
        powers(polynomial)
        path = [elementary(number(t)) for t in self.path]
        require(X in path and self.low < self.high and total(path).free == {"x"}, "not a curve")
        inside = substitute(dense.domain, dict(zip(dense.inputs, path, strict=True)))
        has_value = compare(total(path), "==", total(path))
        on_domain = never(between(self.low, X, self.high), unless(has_value, inside))
        return [(All((*self.spline.obligations(dense.activation), on_domain)), self.proof)]


class PieceCount(Step):
    """In one input, there are more open intervals between the `ends` than a network has joints.

    So it is one polynomial on one of them; but no polynomial of that degree matches on any.

    For an average, the domain is the interval that they fill, and on each a polynomial errs by
    more than `least`. That is so for a network on all but as many as it has joints, and even the
    shortest ones then add up to more than the tolerance allows.
    """

    covers = (*FREE_UNITS, *TASK)

    spline: Spline
    ends: tuple[fmpq, ...]
    proof: Step
    least: fmpq | None = None

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = denied_possibility(goal)
        (x,), windows = map(var, task.inputs), list(pairwise(self.ends))
        require(task.formulas and all(a < b for a, b in windows), "the windows overlap")
        spare, facts = len(windows) - self.spline.joints(family), []
        require(spare > 0, "too few windows")
        if self.least is None:
            max_norm_tolerance(task)
        else:
            require(task.norm != "max" and not task.classifies and self.least > 0, "no average")
            low, high, k = self.ends[0], self.ends[-1], 1 + (task.norm == "rms")
            lost = sum(sorted(b - a for a, b in windows)[:spare], fmpq()) * self.least**k
            within = task.least_tolerance
            facts = [
                never(task.domain, unless(between(low, x, high, "<="))),
                never(between(low, x, high), unless(task.domain)),
                never(unless(compare(lost, ">=", (high - low) * within**k))),
            ]
            task = replace(task, within=num(self.least))
        polynomials = of_degree(self.spline.degree(family))
        parts = [all_of([between(a, x, b), task.domain]) for a, b in windows]
        missed = [Not(Possible(polynomials, replace(task, domain=part))) for part in parts]
        return [(All((*self.spline.obligations(family.activation), *missed, *facts)), self.proof)]


class Oscillation(Step):
    """In one input, a network that matches at the `points` turns more often than it can.

    From each point to the next the target rises and falls in turn, by more than two errors or
    from one class to the other, and so does the network. It is continuous, and each of its pieces
    of degree D has at most D monotone stretches. No stretch serves a rise and a fall, so there
    are as many stretches as swings.
    """

    covers = (*FREE_UNITS, *VALUES)

    spline: Spline
    output: int
    points: tuple[fmpq, ...]
    proof: Step

    def most(self, family: Family) -> int:
        return (self.spline.joints(family) + 1) * self.spline.degree(family)

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = denied_possibility(goal)
        require(all(a < b for a, b in pairwise(self.points)), "the points do not increase")
        require(len(self.points) > max(self.most(family), 1) + 1, "too few swings")
        require(not task.classifies or (task.is_pointwise and not task.classes), "not by signs")
        slack = ZERO if task.classifies else max_norm_tolerance(task)
        inside, wanted = zip(
            *(target_at(task, [num(p)], self.output) for p in self.points), strict=True
        )
        values = [if_(f, 1, 0) if f.op in CONDITIONS else f for f in wanted]
        rises = [(-1) ** k * (b - a) for k, (a, b) in enumerate(pairwise(values))]
        swings = any_of(all_of(compare(s * r, ">", 2 * slack) for r in rises) for s in (1, -1))
        facts = never(faults(family.activation, "x")), never(unless(*inside, swings))
        return [(All((*self.spline.obligations(family.activation), *facts)), self.proof)]


class Curvature(Step):
    """In one input, a target whose derivative of order D + 1 is never 0 on an interval.

    It is then no polynomial of degree D, nor a limit of such, on any part of the interval. A
    network has finitely many pieces of degree D, so none is exact. At finite widths there is a
    bound on their number, and `PieceCount` gives a least error.
    """

    covers = (*FREE_UNITS, *VALUES)

    spline: Spline
    output: int
    low: fmpq
    high: fmpq
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = denied_possibility(goal)
        require(max_norm_tolerance(task) is ZERO and self.low < self.high, "there is a tolerance")
        require(task.within is ZERO or None not in family.widths, "the width is not limited")
        order = self.spline.degree(family) + 1
        require(order <= limits.DERIVATIVE, "the degree is too high")
        inside, f = target_at(task, [X], self.output)
        bends = compare(make("diff", (f, X), ("x", order)), "!=", 0)
        curved = never(between(self.low, X, self.high), unless(inside, bends))
        return [(All((*self.spline.obligations(family.activation), curved)), self.proof)]
