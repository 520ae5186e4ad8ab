"""What is known of an activation: its pieces, its monotonicity, and that it is no polynomial."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from uaproof.kernel.analysis.regularity import (
    between,
    elementary,
    finite_difference,
    growth,
    may_jump,
    powers,
    unless,
)
from uaproof.kernel.claims.propositions import Not
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core import limits
from uaproof.kernel.core.derivatives import derivative, is_smooth
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Goal, never, number, require
from uaproof.kernel.core.terms import (
    LOGICAL,
    ONE,
    TRUE,
    ZERO,
    Term,
    X,
    all_of,
    any_of,
    apply,
    call,
    combination,
    compare,
    if_,
    make,
    negation,
    num,
    subterms,
    var,
)

_MOST_PIECES = 200
"""Intervals and points that are listed, so that an activation with endless breaks is given up."""
_MOST_DEGREE = 1000
"""That of a piece of a network. No search gets near it."""


class Break(NamedTuple):
    """A point of an activation, with the limit and the slope on its left and on its right."""

    at: fmpq
    value: fmpq
    limits: tuple[fmpq, fmpq]
    slopes: tuple[fmpq, fmpq]

    @property
    def is_kink(self) -> bool:
        return self.limits == (self.value, self.value)


@lru_cache(maxsize=16)
def breaks(activation: Term) -> tuple[Break, ...] | None:
    """Where a total piecewise-linear activation bends or jumps, in order; None for any other."""
    if defined(activation) is not TRUE:
        return None
    # Open intervals and the points between them alternate, from left to right.
    pieces: list[tuple[fmpq | None, fmpq, fmpq]] = []
    waiting = [State()]
    while waiting:
        f = (state := waiting.pop()).normal(activation)
        if line := affine_parts(f, ["x"]):
            pieces.append((state.box("x").low, line[0][0], line[1]))
            continue
        tests = (affine_parts(t.args[0], ["x"]) for t in subterms(f) if t.op in ("relu", "cmp"))
        if (test := next(filter(None, tests), None)) is None or len(pieces) > _MOST_PIECES:
            return None
        waiting += [state.assume(compare(X, r, -test[1] / test[0][0])) for r in (">", "==", "<")]
    found = []
    for k in range(1, len(pieces), 2):
        (_, a, b), (point, _, value), (_, c, d) = pieces[k - 1 : k + 2]
        at = point or fmpq()
        found.append(Break(at, value, (a * at + b, c * at + d), (a, c)))
    return tuple(b for b in found if not b.is_kink or b.slopes[0] != b.slopes[1])


def from_breaks(found: Sequence[Break]) -> Term:
    """The activation with these breaks, as a sum of x, 1, ReLUs and jumps."""
    first = found[0]
    parts = [(X - first.at, first.slopes[0]), (ONE, first.limits[0])]
    for at, value, (left, right), slopes in found:
        parts.append((call("relu", X - at), slopes[1] - slopes[0]))
        parts.append((if_(compare(X, ">=", at), 1, 0), value - left))
        parts.append((if_(compare(X, ">", at), 1, 0), right - value))
    return normal(combination(parts))


def is_flat(activation: Term) -> bool:
    """Whether the activation jumps, and is constant between its jumps."""
    found = breaks(activation)
    return bool(found) and not any(slope for b in found or () for slope in b.slopes)


STEP = if_(compare(X, ">", 0), 1, 0)


def monotonicity(activation: Term, *, rising: bool) -> Not:
    """A goal that makes the activation defined everywhere, and monotone in that direction."""
    require(normal(defined(activation)) is TRUE, "the activation may be undefined")
    wrong = "<" if rising else ">"
    if is_smooth(activation):
        slope = derivative(activation, "x")
        return never(negation(all_of([defined(slope), negation(compare(slope, wrong, ZERO))])))
    y = var("y")
    return never(compare(X, "<", y), compare(apply(activation, y), wrong, activation))


def convexity(activation: Term) -> Goal:
    """A goal that makes a total, monotone activation convex: midpoints are then enough."""
    if is_smooth(activation):
        return monotonicity(derivative(activation, "x"), rising=True)
    y = var("y")
    return never(
        compare(activation + apply(activation, y), "<", 2 * apply(activation, (X + y) / 2))
    )


def kink_count(activation: Term) -> int | None:
    """None unless the activation is continuous and piecewise linear."""
    found = None if activation.ops & LOGICAL or activation.free - {"x"} else breaks(activation)
    return len(found) if found is not None and all(b.is_kink for b in found) else None


def is_rectifier(found: Sequence[Break]) -> bool:
    return len(found) == 1 and found[0].is_kink and 0 in found[0].slopes


@dataclass(frozen=True)
class Spline:
    """An activation as one polynomial on each open interval that the `knots` leave."""

    knots: tuple[fmpq, ...]
    pieces: tuple[Term, ...]

    def obligations(self, activation: Term) -> list[Not]:
        """The intervals hold every number but the knots, in whatever order those are."""
        ends = pairwise([None, *self.knots, None])
        return [
            never(between(low, X, high), unless(compare(activation, "==", number(piece))))
            for (low, high), piece in zip(ends, self.pieces, strict=True)
        ]

    def degree(self, family: Family) -> int:
        """The highest degree of a piece of a network."""
        layers = min(len(family.widths), _MOST_DEGREE.bit_length())  # More pass the limit too.
        found = max(max(powers(p)) for p in self.pieces) ** layers
        require(found <= _MOST_DEGREE, "the degree is too high")
        return int(max(found, family.skip))

    def joints(self, family: Family) -> int:
        """The most points of a line at which a network of finite widths changes polynomial."""
        count = 0
        for depth, width in enumerate(family.widths):
            require(width is not None, "the width is not limited")
            degree = self.degree(Family(widths=family.widths[:depth]))
            count += (count + 1) * (width or 0) * len(self.knots) * degree
        return count


@dataclass(frozen=True)
class NoPolynomial:
    """Why an activation s is not a polynomial almost everywhere, seen where side*x >= reach.

    Such a polynomial would equal s wherever s is continuous, and would grow there as s does.
    With `rate`, s outgrows every polynomial: reach*|s| >= exp(rate) and reach*rate >= |x|.
    Otherwise s has `growth` k there, so the degree is at most k; but the difference of order
    k + 1, at points of continuity from `start` and `spacing` apart, is not 0.
    """

    side: int
    reach: fmpq
    start: fmpq
    spacing: fmpq
    rate: Term | None = None

    def order(self, s: Term) -> tuple[int, Term]:
        return growth(State.of([self.far()]).normal(elementary(s)), self.reach)

    def far(self) -> Term:
        require(self.side in (-1, 1) and self.reach > 0, "not a half-line")
        return compare(self.side * X, ">=", self.reach)

    def obligations(self, s: Term) -> list[Not]:
        if self.rate is not None:
            above = compare(self.reach * call("abs", s), ">=", call("exp", number(self.rate)))
            steep = compare(self.reach * self.rate, ">=", self.side * X)
            return [never(self.far(), unless(above)), never(self.far(), unless(steep))]
        k, excess = self.order(s)
        require(k < limits.DERIVATIVE, "the activation grows too fast")
        points = [num(self.start + j * self.spacing) for j in range(k + 2)]
        difference = finite_difference([apply(s, p) for p in points])
        return [
            never(self.far(), excess),
            never(any_of(apply(may_jump(s), p) for p in points)),
            never(unless(compare(difference, "!=", 0))),
        ]


Asymptotes = tuple[tuple[fmpq, fmpq], tuple[fmpq, fmpq]]
"""The slope and the intercept, at the left end and at the right."""


def approaching(f: Term, asymptotes: Asymptotes) -> list[Not]:
    """The goals that a formula in x has these asymptotes."""
    goals = []
    for (slope, intercept), end in zip(asymptotes, ("-inf", "inf"), strict=True):
        gap = make("limit", (f - slope * X - intercept, ZERO), ("x", end))
        goals.append(never(unless(compare(gap, "==", 0))))
    return goals
