"""From a float, or a long rational, to a short rational near it."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import ceil, floor, isfinite, log2, log10
from typing import TYPE_CHECKING

from flint import fmpq

from uaproof.kernel.claims.networks import exact
from uaproof.kernel.geometry.polyhedra import integral

if TYPE_CHECKING:
    from uaproof.numeric.floats import Floats

_SCALES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, *(2**k for k in range(5, 54)))
"""The largest entries that a whole multiple is tried with: those that read well come first."""


def nearest_multiple(value: fmpq, unit: fmpq | int = 1) -> fmpq:
    """A tie goes up."""
    return fmpq((value / unit + fmpq(1, 2)).floor()) * unit


def multiple_below(value: fmpq, unit: fmpq) -> fmpq:
    return (value / unit).floor() * unit


def multiple_above(value: fmpq, unit: fmpq) -> fmpq:
    return (value / unit).ceil() * unit


def floor_log2(size: float) -> int:
    """A size of 0 counts as the least that floats hold safely."""
    return floor(log2(max(size, 1e-300)))


def ceil_log2(size: float) -> int:
    return ceil(log2(max(size, 1e-300)))


def dyadic(value: float, bits: int) -> fmpq:
    """The nearest multiple of 2^-bits."""
    return round(value * 2.0**bits) / fmpq(2) ** bits


def dyadic_near(value: float, step: float) -> fmpq:
    """The nearest multiple of the largest power of 2 that is at most `step`."""
    return dyadic(value, -floor_log2(step))


def dyadic_rows(rows: "Floats", bits: int) -> list[list[fmpq]]:
    unit = fmpq(2) ** -bits
    return [[int(v) * unit for v in row] for row in (rows * 2.0**bits).round().tolist()]


def last_place(value: float, digits: int) -> fmpq:
    """The power of 10 of the last of so many significant digits of a value other than 0."""
    return fmpq(10) ** (floor(log10(abs(value))) + 1 - digits)


def significant(value: float, digits: int) -> fmpq:
    """The value to so many significant decimal digits."""
    return nearest_multiple(exact(value), last_place(value, digits)) if value else fmpq()


def nearest_fraction(value: float | fmpq, largest: int) -> fmpq:
    """The nearest fraction whose denominator is at most `largest`."""
    ratio = value if isinstance(value, fmpq) else exact(value)
    near = Fraction(int(ratio.p), int(ratio.q)).limit_denominator(largest)
    return fmpq(near.numerator, near.denominator)


def simplest(value: float, error: float) -> fmpq:
    """The first convergent of the value's continued fraction that is within `error` of it."""
    top, bottom = float(value).as_integer_ratio()
    p, q, last_p, last_q = 1, 0, 0, 1
    while True:
        whole, rest = divmod(top, bottom)
        p, q, last_p, last_q = whole * p + last_p, whole * q + last_q, p, q
        if not rest or abs(p / q - value) <= error:
            return fmpq(p, q)
        top, bottom = bottom, rest


def simple_ratio(value: float, error: float, largest: int = 1000) -> fmpq | None:
    """`simplest`, if the value is finite and that has a denominator of at most `largest`."""
    ratio = simplest(value, error) if isfinite(value) else None
    return ratio if ratio is not None and ratio.q <= largest else None


def round_between(low: fmpq, high: fmpq) -> fmpq:
    """The shortest dyadic number in the middle half of an interval."""
    unit, middle = power_of_two_above(high - low), (low + high) / 2
    while 4 * abs((near := nearest_multiple(middle, unit)) - middle) > high - low:
        unit /= 2
    return near


def whole(row: Sequence[fmpq | int]) -> list[fmpq]:
    """The positive multiple of a row that has whole entries with no common factor."""
    return [fmpq(v) for v in integral([fmpq(v) for v in row])]


def power_of_two_above(value: fmpq) -> fmpq:
    """The least power of 2, from 1 on, that exceeds the value rounded up."""
    return fmpq(2) ** int(value.ceil()).bit_length()


def whole_multiples(point: Sequence[fmpq]) -> Iterator[list[fmpq]]:
    """Whole vectors ever nearer the direction of this one, and at last exactly in it."""
    parallel = integral(point)
    largest = max(map(abs, parallel), default=0)
    for scale in _SCALES:
        if scale < largest:  # The nearest whole number to v*scale/largest; a tie goes up.
            yield [fmpq((2 * v * scale + largest) // (2 * largest)) for v in parallel]
    yield list(map(fmpq, parallel))


def whole_directions(vectors: "Floats", scales: Iterable[float]) -> Iterator["Floats"]:
    """For each scale, whole vectors near the directions of these, with that largest entry."""
    units = vectors / abs(vectors).max(axis=-1, keepdims=True)
    return ((units * scale).round() for scale in scales)


def approximants(point: Sequence[fmpq]) -> Iterator[list[fmpq]]:
    """Vectors of simple fractions ever nearer this one, and at last itself."""
    for scale in (2**k for k in range(50)):
        yield [nearest_multiple(v, fmpq(1, scale)) for v in point]
        if scale in (16, 256, 2**16):
            yield [nearest_fraction(v, scale) for v in point]
    yield list(point)
