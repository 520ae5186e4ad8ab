"""The value of a smooth integral by Simpson's rule, with its classical bound on the error."""

from collections.abc import Iterator
from dataclasses import dataclass

from flint import fmpq

from uaproof.errors import TooLarge
from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.analysis.regularity import between
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    BINDERS,
    Term,
    call,
    combination,
    compare,
    fresh,
    make,
    num,
    substitute,
    var,
)
from uaproof.present.document import Block, Grid, Line, Paragraph
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.bounds.bounding import function_letters
from uaproof.present.proofs.bounds.places import Real, outwards, rounded_up
from uaproof.present.proofs.bounds.sampling import derivative_bound, derivative_shown
from uaproof.present.rational import outermost, replaced
from uaproof.present.text import rounded

_STEPS = (4, 8, 10, 16, 20)
"""The numbers of steps whose table still fits a page."""
_DIGITS = 5


@dataclass(frozen=True)
class Estimate:
    """An integral lies within `error` of `value`. The blocks say why."""

    value: Real
    error: fmpq
    blocks: list[Block]

    @property
    def ends(self) -> tuple[fmpq, fmpq]:
        return outwards(self.value.low - self.error, self.value.high + self.error)


def estimates(integrand: Term, f: Term, low: fmpq, high: fmpq) -> Iterator[Estimate]:
    """Ever finer ones. The integrand is called `f`, which is a name applied to its variable."""
    t, body = f.args[0], normal(integrand)
    is_plain = body.free == t.free and body.ops <= RIGID - {"smooth"} and is_smooth(body)
    bound = derivative_bound(body, t.data, 4, low, high) if is_plain and low < high else None
    for steps in _STEPS if bound is not None else ():
        step = (high - low) / steps
        points = [low + k * step for k in range(steps + 1)]
        weights = [1, *[4, 2] * (steps // 2 - 1), 4, 1]
        values = [normal(substitute(body, {t.data: num(point)})) for point in points]
        whole = combination((v, w * step / 3) for v, w in zip(values, weights, strict=True))
        reals = [enclosed(value) for value in (whole, *values)]
        error = rounded_up((high - low) * step**4 * (bound or 0) / 180)
        near = [rounded(real.low, _DIGITS) for real in reals]
        rows: list[list[Line]] = [list(row) for row in zip(points, near[1:], weights, strict=True)]
        fourth = call("abs", make("named", (t,), f.data + "'" * 4))
        yield Estimate(
            reals[0],
            error,
            [
                Paragraph(
                    "Use Simpson's rule from ", low, " to ", high, ", with steps of ", step, ":"
                ),
                Grid([t, f, "weight"], rows),
                Paragraph(f"The weighted sum, times a third of the step, is about {near[0]}."),
                *derivative_shown(body, f, 4),
                Paragraph(
                    "The error of the rule is at most length·step^4·M/180, where M bounds the size "
                    "of the fourth derivative. "
                    "Bounding the terms of that derivative on short intervals gives ",
                    compare(fourth, "<=", bound or 0),
                    ", so the error is at most ",
                    error,
                    ".",
                ),
            ],
        )


def enclosed(constant: Term) -> Real:
    low, high, *_ = enclose(constant)
    if low is None or high is None:
        raise TooLarge("a value is too large to enclose")
    return Real(low, high)


def settles(goal: Term, integral: Term, low: fmpq, high: fmpq) -> bool:
    """Whether the goal is true for every value of the integral between two numbers."""
    value = var(fresh("I", goal))
    plain = replaced(goal, integral, value)
    return not plain.ops & BINDERS and Aim(
        (between(num(low), value, num(high), "<="),), plain
    ).follows(plain)


def by_simpson(aim: Aim) -> list[Block]:
    """Nothing unless the goal only bounds one integral between two numbers."""
    integrals = outermost(aim.goal, BINDERS)
    if len(integrals) != 1 or integrals[0].op != "integral" or aim.goal.free:
        return []
    (integral,), letters = integrals, function_letters(aim.goal)
    body, low, high = integral.args
    if not letters or normal(low).op != "num" or normal(high).op != "num":
        return []
    f = make("named", (var(integral.data[0]),), letters[0])
    for estimate in estimates(body, f, normal(low).data, normal(high).data):
        least, most = estimate.ends
        if settles(aim.goal, integral, least, most):
            end = Paragraph("So the integral lies between ", least, " and ", most, ".")
            return [Paragraph("Let ", f, " = ", body, "."), *estimate.blocks, end]
    return []
