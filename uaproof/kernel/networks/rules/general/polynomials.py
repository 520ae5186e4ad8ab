"""What networks miss when their activation is a polynomial, or is made of a few."""

from collections.abc import Iterator

from uaproof.kernel.analysis.regularity import between, elementary, powers
from uaproof.kernel.cited import CITED
from uaproof.kernel.claims.options import FREE_UNITS
from uaproof.kernel.claims.propositions import (
    Dense,
    Not,
    Possible,
    Proposition,
)
from uaproof.kernel.claims.universal import (
    Universal,
)
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.logic import at, for_each
from uaproof.kernel.core.steps import denied, expect, require
from uaproof.kernel.core.terms import (
    ONE,
    ZERO,
    Term,
    X,
    all_of,
    apply,
    call,
    compare,
    fresh,
    make,
    negation,
    num,
    var,
)
from uaproof.kernel.networks.activations import NoPolynomial, Spline
from uaproof.kernel.networks.rules.general import (
    GeneralRule,
    dimension,
    in_names,
    is_counting,
    new_variable,
    on_diagonal,
    on_segment,
    one_function,
    under_hypotheses,
)


class PolynomialActivation(GeneralRule):
    """An activation of degree at most `degree` gives polynomials of bounded degree.

    On the diagonal from `low` to `high` they lie in a space of finite dimension, which is closed,
    so they are not dense. Let the target there be `leading`*t^`power` plus `rest`, of lower degree,
    with `power` above the degree of any network. By Chebyshev's theorem each network is then at
    least 2*|leading|*((high - low)/4)^power away.
    """

    covers = (*FREE_UNITS, "stack", "depth", "every_domain", "within")
    cites = (CITED["Chebyshev"].reference,)

    degree: Term
    low: Term = ZERO
    high: Term = ONE
    power: Term = ONE
    leading: Term = ONE
    rest: Term = ZERO
    """A formula in x."""

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        denial = expect(claim.body, Not).inner
        degree, low, high, power, leading = (
            in_names(t, claim) for t in (self.degree, self.low, self.high, self.power, self.leading)
        )
        yield compare(low, "<", high)
        if isinstance(denial, Dense):
            yield degree_at_most(denial.activation, degree)
            if not denial.every_domain:
                yield compare(dimension(claim), ">=", ONE)
                yield on_segment(claim, low, high)
            return
        family, task = expect(denial, Possible).family, expect(denial, Possible).task
        stack, t, target = family.layers, new_variable("t", claim), one_function(task)
        yield from [degree_at_most(family.activation, degree), compare(degree, ">=", ONE)]
        if stack.depth is None:
            yield compare(degree, "<=", ONE)
        elif stack.depth is not ONE or len(stack.widths) != 1:
            degree = call("pow", degree, stack.depth * len(stack.widths))
        yield from is_counting(power)
        yield all_of([compare(degree, "<", power), compare(leading, "!=", 0)])
        yield degree_at_most(in_names(self.rest, claim, "x"), power - 1)
        expansion = leading * call("pow", t, power) + apply(self.rest, t)
        yield on_segment(claim, low, high, compare(target, "==", expansion))
        if task.within != "any":
            gap = 2 * call("abs", leading) * call("pow", (high - low) / 4, power)
            yield compare(task.tolerance, "<", gap)


class NoPolynomialTarget(GeneralRule):
    """Networks that are polynomial piece by piece miss a target that is nowhere a polynomial.

    The activation is a `spline`, or else a polynomial of at most this `degree`. On the diagonal a
    network then has finitely many polynomial pieces. Their number and degree are bounded if the
    depth is, and for a spline the widths too. Cut the segment from `low` to `high` into more parts
    than that. Of networks whose errors tend to 0, infinitely many are one polynomial on the same
    part. Those of bounded degree form a closed set, so the target is a polynomial there.

    But with a `reason` the target is analytic on the whole line and no polynomial, so it is one on
    no interval. Without, there is only one piece, and the target has no derivative at `kink`.

    No tactic can do this, because the logic cannot take the limit of a sequence of networks.
    """

    covers = (*FREE_UNITS, "stack", "depth", "within")

    low: Term
    high: Term
    spline: Spline | None = None
    degree: Term = ONE
    reason: NoPolynomial | None = None
    kink: Term = ZERO

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        possible = denied(claim.body, Possible)
        family, task = possible.family, possible.task
        require(task.least_tolerance is ZERO, "there is a tolerance")
        if task.within == "any":
            require(family.layers.depth, "the depth is not limited")
            require(not self.spline or all(family.layers.widths), "a width is not limited")
        if self.spline:
            for piece in self.spline.pieces:
                powers(piece)  # It rejects what is no polynomial.
            yield from under_hypotheses(claim, self.spline.obligations(family.activation))
        else:
            yield degree_at_most(family.activation, in_names(self.degree, claim))
        low, high, kink = (in_names(t, claim) for t in (self.low, self.high, self.kink))
        yield compare(low, "<", high)
        yield on_segment(claim, low, high)
        target = on_diagonal(one_function(task), claim, X)
        if self.reason:
            require(is_smooth(elementary(target)), "the target is not analytic")
            yield from under_hypotheses(claim, self.reason.obligations(target))
        else:
            require(not self.spline, "a joint may lie at the kink")
            yield between(low, kink, high)
            yield negation(make("exists", (make("diff", (target, kink), ("x", 1)),)))


def degree_at_most(formula: Term, most: Term) -> Term:
    """A condition under which a formula in x is a polynomial of this degree where it is defined."""
    if "x" in formula.free and formula.op == "sum":
        return all_of(degree_at_most(part, most) for part in formula.args)
    if "x" in formula.free and formula.op == "bigsum":
        require("x" not in (formula.args[1] - formula.args[2]).free, "an end depends on x")
        index = var(fresh("j", formula, most, X))
        each_term = surely(degree_at_most(at(formula, index), most))
        return for_each(index.data, formula.args[1], formula.args[2], each_term)
    conditions: list[Term] = []
    return all_of([compare(degree_of(formula, conditions), "<=", most), *conditions])


def degree_of(t: Term, conditions: list[Term]) -> Term:
    """A bound on the degree in x, under conditions that it adds to the list."""
    if "x" not in t.free or t is X:
        return num(int(t is X))
    if t.op == "pow" and "x" not in t.args[1].free:
        conditions += is_counting(t.args[1], 0)
        return t.args[1] * degree_of(t.args[0], conditions)
    require(t.op in ("sum", "mul"), "not a polynomial", t)
    degrees = [degree_of(part, conditions) for part in t.args]
    found = ZERO
    for part, degree, n in zip(t.args, degrees, t.data, strict=True):
        require(t.op == "sum" or n >= 0 or "x" not in part.free, "not a polynomial", t)
        found = call("max", found, degree) if t.op == "sum" else found + n * degree
    return found
