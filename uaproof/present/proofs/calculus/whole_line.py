"""Integrals over the whole line: by an antiderivative, or against a bell curve by its symmetry."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.analysis.laws import is_zero, simplified
from uaproof.kernel.core.derivatives import derivative, is_smooth
from uaproof.kernel.core.functions import ANALYTIC, RIGID
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors
from uaproof.kernel.core.terms import (
    BINDERS,
    PI,
    TRUE,
    ZERO,
    Term,
    call,
    combination,
    compare,
    make,
    num,
    product,
    substitute,
    subterms,
    var,
)
from uaproof.present.document import Block, Paragraph, under
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.identities import identity
from uaproof.present.proofs.algebra.signs import told, why
from uaproof.present.proofs.bounds.bounding import function_letters
from uaproof.present.proofs.bounds.places import Real, outwards, rounded_up, value_at
from uaproof.present.proofs.calculus.quadrature import enclosed, estimates
from uaproof.present.proofs.sentences import COMPARED, said
from uaproof.present.rational import (
    factored,
    flattened,
    has_fractions,
    plainest,
    scaled_terms,
)
from uaproof.present.text import numeral

_SCALES = tuple(fmpq(p, q) for p, q in ((1, 1), (-1, 1), (1, 2), (-1, 2), (2, 1), (-2, 1)))
"""The multiples of a proof's own antiderivatives that may serve for the whole line."""
_CUTS = (3, 4, 5, 6, 8)
"""Where the tails of a bell curve may be cut off."""


@dataclass(frozen=True)
class _Claim:
    """The integral of `body` over the whole line, less `value`, has one of these signs."""

    body: Term
    t: Term
    value: Term
    signs: int
    integrands: Sequence[Term]
    """Those of the goal, of which the body is a combination."""

    def is_met_by(self, found: Term) -> bool:
        return normal(make("cmp", (simplified(found - self.value), ZERO), self.signs)) is TRUE


def _claim(goal: Term) -> _Claim | None:
    """The kernel has each integral over the line as the sum of two, which meet at 0."""
    halves: dict[tuple[Term, str], dict[int, fmpq]] = {}
    rest = []
    for term, scale in scaled_terms(goal.args[0] - goal.args[1]):
        half = Integral.of(term)
        if half and {half.low, half.high} == {None, ZERO}:
            sides = halves.setdefault((half.body, half.variable), {-1: fmpq(), 1: fmpq()})
            sides[1 if half.high is None else -1] += scale
        else:
            rest.append((term, -scale))
    value, names = combination(rest), {name for _, name in halves}
    if len(names) != 1 or value.ops & BINDERS or any(s[1] != s[-1] for s in halves.values()):
        return None
    body = combination((integrand, sides[1]) for (integrand, _), sides in halves.items())
    is_plain = is_smooth(body) and normal(body).ops <= RIGID - {"smooth"}
    integrands = [integrand for integrand, _ in halves]
    return _Claim(body, var(names.pop()), value, goal.data, integrands) if is_plain else None


def _bell(integrand: Term, t: Term) -> tuple[Term, Term, fmpq] | None:
    """The integrand as a bell curve C*exp(-c*t^2) times a slowly growing rest, and c."""
    (term, scale), *others = scaled_terms(integrand)
    powers = list(factors(term))
    rates = {f: normal(-f.args[0] / t**2) for f, n in powers if f.op == "exp" and n == 1}
    bells = [f for f, rate in rates.items() if rate.op == "num" and rate.data > 0]
    if others or len(bells) != 1:
        return None
    weight = product((f, n) for f, n in powers if f in bells or not f.free)
    rest = combination([(product((f, n) for f, n in powers if f.free and f not in bells), scale)])
    parts = list(subterms(rest))
    is_fast = any(s.op in ANALYTIC and ANALYTIC[s.op].growth == "faster" for s in parts)
    if is_fast or has_fractions(rest) or normal(compare(weight, ">", 0)) is not TRUE:
        return None
    return weight, rest, rates[bells[0]].data


def by_whole_line(aim: Aim, primitives: Sequence[Term]) -> list[Block]:
    """Nothing unless the goal compares such integrals, and one of these arguments settles it."""
    claim = _claim(aim.goal) if aim.goal.op == "cmp" and "limit" in aim.goal.ops else None
    if claim is None:
        return []
    bells = [_bell(integrand, claim.t) for integrand in claim.integrands]
    if len(bells) > 1 and not all(bells):
        return []
    start: list[Block] = []
    if all(bells):
        each = "Each integrand" if bells[1:] else "The integrand"
        fast = " is at most a polynomial times a bell curve, so its integral converges."
        start.append(Paragraph(each, fast))
    if blocks := _by_antiderivative(claim, primitives):
        return [*start * bool(bells[1:]), *blocks]
    letters = function_letters(aim.goal)
    if [claim.body] != claim.integrands or bells[0] is None or len(letters) < 2:
        return []
    weight, rest, rate = bells[0]
    bell = _Bell(claim, weight, rest, rate, *(make("named", (claim.t,), c) for c in letters[:2]))
    blocks = bell.by_symmetry(aim) or bell.by_comparison(aim) or bell.by_simpson()
    return [*start, bell.introduction(), *blocks] if blocks else []


def _by_antiderivative(claim: _Claim, primitives: Sequence[Term]) -> list[Block]:
    name = claim.t.data
    for primitive in (plainest(normal(c * p)) for p in primitives for c in _SCALES):
        if primitive.free != {name} or not is_smooth(primitive):
            continue
        if not is_zero(derivative(primitive, name) - claim.body):
            continue
        left, right = (value_at(primitive, name, Real.end(None, k), k) for k in (-1, 1))
        if not (left and left.exact and right and right.exact):
            continue
        if claim.is_met_by(change := normal(right.exact - left.exact)):
            subject, whole = "The integrand", "the integral"
            if len(claim.integrands) > 1:
                subject = "The integrand on the left less that on the right"
                whole = "the left side less the right"
            ends = plainest(left.exact), " at -∞ and to ", plainest(right.exact), " at ∞."
            return [
                *said([subject, " is the derivative of"], primitive),
                Paragraph("That tends to ", *ends, f" So {whole} is ", plainest(change), "."),
            ]
    return []


@dataclass(frozen=True)
class _Bell:
    """An integrand that is a bell curve `weight`, of this rate, times a `rest`."""

    claim: _Claim
    weight: Term
    rest: Term
    rate: fmpq
    f: Term
    w: Term
    """The names of the integrand and of the bell curve."""

    @property
    def mass(self) -> Term:
        peak = substitute(self.weight, {self.claim.t.data: ZERO})
        return plainest(simplified(peak * call("sqrt", PI / self.rate)))

    def introduction(self) -> Block:
        return Paragraph(
            "Write it as ",
            self.f,
            " = ",
            self.rest * self.w,
            ". The bell curve ",
            self.w,
            " = ",
            self.weight,
            " is positive and even, and its integral over the whole line is ",
            self.mass,
            ".",
        )

    def _mirrored(self, t: Term) -> Term:
        return substitute(t, {self.claim.t.data: -self.claim.t})

    def by_symmetry(self, aim: Aim) -> list[Block]:
        both = self.rest + flattened(self._mirrored(self.rest))
        constant = factored(simplified(both))
        found = normal(constant * self.mass / 2)
        if self.claim.t.data in constant.free or not self.claim.is_met_by(found):
            return []
        equation = compare(both, "==", constant)
        shown = under(["We show that ", equation, ":"], list(identity(equation, aim.known)))
        if constant is ZERO:
            return [shown, Paragraph("So ", self.f, " is odd, and its two halves cancel.")]
        return [
            shown,
            Paragraph(
                "Putting ",
                -self.claim.t,
                " for ",
                self.claim.t,
                " does not change the integral. So twice the integral is that of ",
                self.f + self._mirrored(self.f),
                " == ",
                flattened(constant * self.w),
                ", which is ",
                plainest(normal(2 * found)),
                ". So the integral is ",
                plainest(found),
                ".",
            ),
        ]

    def by_comparison(self, aim: Aim) -> list[Block]:
        if self.claim.signs not in COMPARED:
            return []
        level = plainest(simplified(self.claim.value / self.mass))
        test = make("cmp", (self.rest, level), self.claim.signs)
        if (sign := why(test, aim.known)) is None:
            return []
        side = COMPARED[self.claim.signs]
        return [
            *told(test, sign, aim.known),
            Paragraph(
                "So ",
                self.f,
                f" is everywhere {side} ",
                flattened(level * self.w),
                f", and its integral is {side} ",
                self.claim.value,
                ".",
            ),
        ]

    def by_simpson(self) -> list[Block]:
        claim, (least, most, *_) = self.claim, enclose(self.rest)
        if least is None or most is None or claim.value.free or claim.body.free != claim.t.free:
            return []
        if not is_zero(self.rest - self._mirrored(self.rest)):
            return []
        height = rounded_up(max(-least, most))
        for cut in _CUTS:
            beyond = self.mass * (1 - call("erf", cut * call("sqrt", self.rate))) / 2
            tail = rounded_up(height * enclosed(beyond).high)
            for estimate in estimates(claim.body, self.f, fmpq(), fmpq(cut)):
                low, high = estimate.ends
                low, high = outwards(2 * (low - tail), 2 * (high + tail))
                if (
                    claim.signs in COMPARED
                    and claim.is_met_by(num(low))
                    and claim.is_met_by(num(high))
                ):
                    return [
                        Paragraph(
                            "As ", self.f, " is even, the integral is twice that from 0 to ∞."
                        ),
                        Paragraph(
                            "Since ",
                            compare(call("abs", self.rest), "<=", height),
                            f", the part beyond {cut} is no larger than ",
                            f"{numeral(height)} times " * (height != 1),
                            "the area under ",
                            self.w,
                            " there, which makes at most ",
                            tail,
                            ".",
                        ),
                        *estimate.blocks,
                        Paragraph(
                            "Allow for both errors, and double: the integral lies between ",
                            low,
                            " and ",
                            high,
                            ".",
                        ),
                    ]
        return []
