"""Exact numbers, from text and from Python's values."""

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from numbers import Rational, Real
from typing import Any

from flint import fmpq, fmpz

from uaproof.errors import InvalidInput, TooLarge
from uaproof.kernel.claims.networks import Matrix, exact
from uaproof.kernel.core import limits
from uaproof.reading.formulas.names import NUMBER
from uaproof.reading.limits import EXPONENT
from uaproof.reading.messages import quote

_DIGITS = limits.NUMBER_BITS * 3 // 10
_SHORT = re.compile(r"(-?[0-9]{1,30})(?:\.([0-9]{1,30}))?")
_LITERAL = re.compile(rf"([-+−–]?) ?({NUMBER})(?: ?/ ?({NUMBER}))?")


def _short(text: str) -> fmpq | None:
    """The value of a short plain decimal, as most are."""
    if not (parts := _SHORT.fullmatch(text)):
        return None
    whole, fraction = parts.groups("")
    return fmpq(int(whole + fraction), 10 ** len(fraction))


def decimal(text: str, largest_exponent: int = _DIGITS) -> fmpq:
    """The value of text that matches NUMBER."""
    if (value := _short(text)) is not None:
        return value
    mantissa, _, exponent = text.lower().replace("−", "-").partition("e")
    whole, _, fraction = mantissa.partition(".")
    if len(exponent) > 12 or len(mantissa) + abs(int(exponent or 0)) > _DIGITS:
        raise TooLarge(f"a number has more than {_DIGITS:,} digits")
    if abs(int(exponent or 0)) > largest_exponent:
        raise TooLarge(f"a power of ten here has at most {largest_exponent:,} digits")
    shift = int(exponent or 0) - len(fraction)
    digits, scale = fmpz(whole + fraction), fmpz(10) ** abs(shift)
    return fmpq(digits * scale) if shift >= 0 else fmpq(digits, scale)


def literal(text: str) -> fmpq | None:
    """The value of a signed decimal or fraction; None for any other text."""
    if (value := _short(text)) is not None:
        return value
    parts = _LITERAL.fullmatch(text.strip())
    if parts is None:
        return None
    value = decimal(parts[2], EXPONENT)
    if parts[3]:
        if not (below := decimal(parts[3], EXPONENT)):
            return None
        value /= below
    return value if parts[1] in ("", "+") else -value


def is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal | fmpq | fmpz) and not isinstance(value, bool)


def is_float(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, Rational)


def rational(value: Any) -> fmpq:
    """An entry of a matrix. A binary float counts at its exact value."""
    if isinstance(value, fmpq | fmpz):
        return fmpq(value)
    if isinstance(value, Rational) and not isinstance(value, bool):
        return fmpq(int(value.numerator), int(value.denominator))
    if is_float(value) and math.isfinite(value) and hasattr(value, "as_integer_ratio"):
        return exact(value)
    text = str(value) if isinstance(value, str | Decimal | float) else None
    if text is None or (found := literal(text)) is None:
        raise InvalidInput(f"{quote(value if text is None else text)} is not a finite number")
    return found


def written(value: Any) -> str:
    """A number that stands alone, as text. A float means its shortest decimal."""
    text = str(value) if isinstance(value, Decimal) or is_float(value) else str(rational(value))
    if not _LITERAL.fullmatch(text):
        raise InvalidInput(f"{quote(text)} is not a finite number")
    return text


def as_floats(entries: Sequence[Any]) -> Any:
    """An array of the entries, if some are floats and the rest are small whole numbers."""
    kinds = set(map(type, entries))
    if not any(issubclass(kind, float) for kind in kinds) or not all(
        kind is int or issubclass(kind, float) for kind in kinds
    ):
        return None
    if int in kinds and any(type(v) is int and abs(v) > 2**53 for v in entries):
        return None
    import numpy as np  # slow to import

    return np.array(entries, dtype=np.float64)


def is_float_array(value: Any) -> bool:
    """Whether it is a numpy array that float64 holds exactly."""
    dtype = getattr(value, "dtype", None)
    return getattr(dtype, "kind", "") == "f" and getattr(dtype, "itemsize", 16) <= 8


def require_unmasked(array: Any) -> None:
    """numpy keeps a number under each masked entry, which is no part of the data."""
    if type(array).__name__ == "MaskedArray" and array.mask.any():
        raise InvalidInput("some entries are masked; fill them, or drop them")


def plain(value: Any) -> Any:
    """An array as nested lists; anything else as it is."""
    return value.tolist() if hasattr(value, "tolist") else value


def rounded(value: Any) -> Any:
    """Nested lists with each decimal as the nearest binary float, for data marked `binary`."""
    if isinstance(value, list | tuple):
        return [float(v) if isinstance(v, Decimal) else rounded(v) for v in value]
    return value


def matrix(value: Any, entry: Callable[[Any], fmpq] = rational) -> Matrix:
    """A matrix from a list of rows or a 2-D array."""
    require_unmasked(value)
    if is_float_array(value) and value.ndim == 2:
        return Matrix(value)
    rows = plain(value)
    rows = [plain(row) for row in rows] if isinstance(rows, list | tuple) else None
    if not rows or not all(isinstance(row, list | tuple) for row in rows):
        raise InvalidInput("expected a list of rows, such as [[1, 2], [3, 4]]")
    if len({len(row) for row in rows}) > 1:
        raise InvalidInput("the rows differ in length")
    floats = as_floats([v for row in rows for v in row])
    if floats is not None:
        return Matrix(floats.reshape(len(rows), -1))
    return Matrix([[entry(v) for v in row] for row in rows])
