"""Points of the line, and the values or limits of a formula there: exact, or closely enclosed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Decimal
from typing import Any

from flint import fmpq, fmpq_poly

from uaproof.errors import Rejected
from uaproof.kernel.analysis.balls import enclose, precision, rational
from uaproof.kernel.analysis.laws import is_zero, simplified
from uaproof.kernel.analysis.sides import Germ
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, irreducibles, summands
from uaproof.kernel.core.ranges import Range
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    ANY,
    NEG,
    NIL,
    POS,
    TRUE,
    ZERO,
    Term,
    call,
    compare,
    num,
    substitute,
    var,
)
from uaproof.present.document import Inline
from uaproof.present.rational import size
from uaproof.present.text import rounded
from uaproof.present.tidy import tidy

_BITS, _HALVINGS = 128, 64
"""The working precision, and the bisections that place a zero far within the digits shown."""
_TERMS = (4, 8)
"""The lengths of expansion that are tried for a limit."""
_DIGITS, _SHORT = (6, 9, 12), 5
"""The digits that a value may be given to, and those of a bound."""
_EXACT = 6
"""Nodes up to which an exact value is easier to read than a decimal."""
_SHARES = (fmpq(3, 7), fmpq(1, 7), fmpq(6, 7), fmpq(1, 701), fmpq(700, 701))
"""Of the way across an interval. Near its ends, a steep unit has not yet saturated."""
_ROUND = 60
"""A zero is tested for being a multiple of the reciprocal of this."""


@dataclass(frozen=True)
class Real:
    """A number between two rationals, with its formula if it has one; or ∞ times `infinite`."""

    low: fmpq
    high: fmpq
    exact: Term | None = None
    infinite: int = 0

    @staticmethod
    def of(constant: Term) -> "Real | None":
        constant = ZERO if is_zero(constant) else min(constant, simplified(constant), key=size)
        low, high, *_ = enclose(constant, bits=_BITS)
        return None if low is None or high is None else Real(low, high, constant)

    @staticmethod
    def end(value: fmpq | None, side: int) -> "Real":
        """An end of a range, on the left (-1) or the right (1)."""
        if value is None:
            return Real(fmpq(), fmpq(), infinite=side)
        return Real(value, value, num(value))

    def against(self, other: "Real") -> int:
        """The signs that this less the other may have."""
        if self.infinite != other.infinite:
            return POS if self.infinite > other.infinite else NEG
        if self.infinite:
            return NIL
        if self.low > other.high or self.high < other.low:
            return POS if self.low > other.high else NEG
        return NIL if self.exact and other.exact and is_zero(self.exact - other.exact) else ANY

    def size(self) -> "Real":
        if self.high > 0 or self.infinite:
            return replace(self, infinite=abs(self.infinite))
        return Real(-self.high, -self.low, self.exact and normal(-self.exact))

    def order(self) -> tuple[int, fmpq]:
        return self.infinite, self.low

    def words(self, unlike: "Real | None" = None) -> Inline:
        """A decimal has enough digits to tell it from `unlike`."""
        if self.infinite:
            return "∞" if self.infinite > 0 else "-∞"
        if self.exact is not None and self.exact.op == "num" and self.exact.data.q < 10**6:
            return self.exact
        apart = (n for n in _DIGITS if not unlike or rounded(unlike.low, n) != rounded(self.low, n))
        return f"about {rounded(self.low, next(apart, _DIGITS[0]))}"

    def as_place(self) -> Inline:
        is_short = self.exact is not None and size(self.exact) <= _EXACT
        return tidy(self.exact) if self.exact is not None and is_short else self.words()

    def equated(self, x: Term) -> list[Inline]:
        """Such as "x == 2" or "x ≈ 1.27846"."""
        place = self.as_place()
        if isinstance(place, Term):
            return [compare(x, "==", place)]
        return [x, f" ≈ {rounded(self.low, _DIGITS[0])}"]


ORIGIN = Real.end(fmpq(), 0)


def rounded_up(value: fmpq, digits: int = 2) -> fmpq:
    return fmpq(*Decimal(rounded(value, digits, ROUND_CEILING)).as_integer_ratio())


def outwards(low: fmpq, high: fmpq) -> tuple[fmpq, fmpq]:
    """Two numbers, moved apart to short decimals."""
    return -rounded_up(-low, _SHORT), rounded_up(high, _SHORT)


def is_defined_at(f: Term, name: str, place: Real) -> bool:
    if place.exact is None:
        return not place.infinite
    return normal(defined(substitute(f, {name: place.exact}))) is TRUE


def value_at(f: Term, name: str, place: Real, side: int) -> Real | None:
    """The value of a formula with no cases, or else its limit from one side. None if unknown."""
    if not is_defined_at(f, name, place):
        return _limit(f, name, place, place.infinite or side)
    if place.exact is not None:
        return Real.of(normal(substitute(f, {name: place.exact})))
    low, high, *_ = enclose(f, {name: Range(place.low, place.high)}, bits=_BITS)
    return None if low is None or high is None else Real(low, high)


def _limit(f: Term, name: str, place: Real, side: int) -> Real | None:
    for length in _TERMS:
        with suppress(Rejected):
            germ = Germ(State(), name, place.exact, side, length)
            if (limit := germ.limit(f)) is not None:
                return Real.of(limit)
            if germ.limit(1 / f) is ZERO and (signs := germ.signs(normal(f))) in (NEG, POS):
                return Real.end(None, 1 if signs == POS else -1)
    return None


def sign_at(f: Term, name: str, at: fmpq) -> int:
    """The signs that an enclosure allows."""
    return enclose(f, {name: Range(at, at)}, bits=_BITS).signs()


def samples(left: Real, right: Real) -> Iterator[fmpq]:
    """Some rationals that lie strictly between two places."""
    low = min(right.low, fmpq()) - 2 if left.infinite else left.high
    high = max(low, fmpq()) + 3 if right.infinite else right.low
    return (low + (high - low) * share for share in _SHARES if low < high)


def _stepped_in(f: Term, name: str, end: Real, start: fmpq, wanted: int) -> fmpq | None:
    """A rational between the start and an end, at which the formula has the sign of that end."""
    for k in range(_HALVINGS // 4):
        if sign_at(f, name, start) == wanted:
            return start
        near = end.high if end.high < start else end.low
        start = start + end.infinite * 2**k if end.infinite else (start + near) / 2
    return None


def zero_between(f: Term, name: str, left: Real, right: Real, first: int) -> Real | None:
    """The zero of a strictly monotone formula whose sign changes from `first` to the other."""
    last, start = ANY & ~NIL & ~first, next(samples(left, right), None)
    if start is None:
        return None
    low, high = _stepped_in(f, name, left, start, first), _stepped_in(f, name, right, start, last)
    if low is None or high is None:
        return None
    for _ in range(_HALVINGS):
        middle = (2 * low + 3 * high) / 5  # Not the midpoint, which is so often the zero itself.
        if (signs := sign_at(f, name, middle)) not in (NEG, POS):
            break
        low, high = (middle, high) if signs == first else (low, middle)
    simple = fmpq((high * _ROUND).floor(), _ROUND)
    if low <= simple and is_zero(substitute(f, {name: num(simple)})):
        return Real.end(simple, 0)
    return Real(low, high) if (high - low) * 10 ** _DIGITS[1] < abs(low) else None


def as_polynomial(p: Term, name: str) -> fmpq_poly | None:
    """A normal form as a polynomial in one variable with rational coefficients, if it is one."""
    found = fmpq_poly()
    for monomial, scale in summands(p):
        powers = dict(factors(monomial))
        degree = powers.pop(var(name), 0)
        if powers or degree < 0:
            return None
        found += scale * fmpq_poly([0, 1]) ** degree
    return found


def real_roots(p: Term, name: str) -> list[Real] | None:
    """Those of a polynomial, in order. Roots of its linear and quadratic factors are exact."""
    if as_polynomial(p, name) is None:
        return None
    found: list[Real | None] = []
    for factor, _ in irreducibles(p)[1] if p.free else ():
        polynomial = as_polynomial(factor, name) or fmpq_poly()
        if polynomial.degree() == 1:
            found.append(Real.end(-polynomial[0] / polynomial[1], 0))
        elif polynomial.degree() == 2:
            centre = -polynomial[1] / (2 * polynomial[2])
            square = centre**2 - polynomial[0] / polynomial[2]
            offsets = [k * call("sqrt", square) for k in (-1, 1)] if square > 0 else []
            found += [Real.of(normal(offset + centre)) for offset in offsets]
        else:
            found += _enclosed_roots(polynomial)
    return sorted(filter(None, found), key=Real.order) if all(found) else None


def _enclosed_roots(polynomial: fmpq_poly) -> Iterator[Real | None]:
    with precision(_BITS):
        found: Any = polynomial.complex_roots()  # Its stub leaves out the multiplicities.
        roots = [root.real for root, _ in found if root.imag.is_zero()]
        ends = [(rational(root.lower(), -1), rational(root.upper(), 1)) for root in roots]
    return (None if low is None or high is None else Real(low, high) for low, high in ends)
