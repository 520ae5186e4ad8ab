"""Small pieces of English, and numbers as people write them.

The command line prints with these while a worker does the arithmetic, so flint is not loaded here.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_EVEN, Context, Decimal
from itertools import groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flint import fmpq, fmpz

LONG_NUMBER = 80
"""Digits past which the middle of a number is left out."""

_HIDDEN = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})


def printable(text: str) -> str:
    """The text with control characters, line breaks and direction marks written as escapes."""
    if text.isprintable():
        return text
    return "".join(
        c.encode("unicode_escape").decode() if unicodedata.category(c) in _HIDDEN else c
        for c in text
    )


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def uncapital(sentence: str) -> str:
    """A sentence that starts with an ordinary word, for use after a colon."""
    return sentence[:1].lower() + sentence[1:]


def article(noun: str) -> str:
    return "an" if noun.startswith(tuple("aeio")) else "a"


def plural(count: int, noun: str, several: str = "") -> str:
    return f"{count:,} {noun if count == 1 else several or noun + 's'}"


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def hyperplane_name(dimension: int) -> str:
    """What a hyperplane of that space is called."""
    return {1: "threshold", 2: "line", 3: "plane"}.get(dimension, "hyperplane")


def listed(items: Iterable[str], last: str = "and") -> str:
    """a, b and c"""
    *rest, final = list(items) or [""]
    return f"{', '.join(rest)} {last} {final}" if rest else final


def natural(name: str) -> tuple[str, int, str]:
    """A sorting key that puts x2 before x10."""
    stem = name.rstrip("0123456789")
    return stem, len(name), name


def runs(names: Sequence[str]) -> list[str]:
    """The names, with each long run such as x1 to x784 written as its ends around an ellipsis."""

    def run_of(item: tuple[int, str]) -> object:
        found = re.fullmatch(r"(.*?)(0|[1-9][0-9]{0,8})", item[1])
        return (found[1], int(found[2]) - item[0]) if found else item

    groups = ([name for _, name in group] for _, group in groupby(enumerate(names), run_of))
    return [name for g in groups for name in (g if len(g) < 6 else [g[0], g[1], "...", g[-1]])]


def _digits(whole: fmpz | int) -> str:
    text = str(whole)
    if len(text) <= LONG_NUMBER:
        return text
    return f"{text[:12]}…{text[-6:]} ({len(text):,} digits)"


def numeral(value: fmpq | int) -> str:
    """An exact number: a decimal where that is short and natural, and otherwise a fraction."""
    top, bottom = value.numerator, value.denominator
    if top < 0:
        return "-" + numeral(-value)
    fraction = _digits(top) + ("" if bottom == 1 else f"/{_digits(bottom)}")
    places = bottom.bit_length()
    if (bottom % 5 and top % 10**12) or not top or 10**places % bottom:
        return fraction
    scaled = str(top * 10**places // bottom)
    digits = scaled.rstrip("0")
    exponent = len(scaled) - len(digits) - places
    if len(digits) > LONG_NUMBER:
        return fraction
    if exponent >= 0 or len(digits) + exponent < -7:
        return f"{digits}e{exponent}"
    decimal = f"{digits[:exponent] or 0}.{digits[exponent:].zfill(-exponent)}"
    return decimal if len(decimal) <= len(fraction) + 2 else fraction


def rounded(value: fmpq, digits: int = 6, rounding: str = ROUND_HALF_EVEN) -> str:
    """A decimal with that many significant digits. `rounding` is one of `decimal`'s modes."""
    context = Context(prec=digits, rounding=rounding)
    near = context.divide(Decimal(str(value.p)), Decimal(str(value.q))).normalize(context)
    return f"{near:f}" if -7 < near.adjusted() < 9 else f"{near:e}".replace("e+", "e")


def brief(value: fmpq) -> str:
    """The exact number if it is short enough to read, and otherwise "about" a decimal."""
    exact = numeral(value)
    return exact if len(exact) <= 24 else f"about {rounded(value, 9)}"
