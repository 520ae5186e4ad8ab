"""Bounds in floating point, as short decimals that are still bounds."""

from decimal import ROUND_CEILING, Decimal

from flint import fmpq

from uaproof.present.text import rounded

_DIGITS = (4, 8, 17)
"""More are given only where fewer would not show that a bound is good enough."""


def rounded_up(bound: fmpq, limit: fmpq | None = None) -> fmpq:
    """A short decimal that is at least the bound, and is below the limit if the bound is."""
    for digits in _DIGITS:
        short = fmpq(*Decimal(rounded(bound, digits, ROUND_CEILING)).as_integer_ratio())
        if limit is None or short < limit or bound >= limit:
            return short
    return bound
