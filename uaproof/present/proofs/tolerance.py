"""An error next to the tolerance of its claim, in numbers that are easy to compare."""

from decimal import Decimal

from flint import fmpq

from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import ZERO, Term
from uaproof.present.formulas import show
from uaproof.present.points import value_text
from uaproof.present.text import numeral, rounded

_DIGITS = (4, 8, 16)
"""Significant digits to try in turn, until two numbers look different."""


def with_decimal(value: Term, unlike: Term | None = None) -> str:
    """Such as "31/4096 (about 0.007568)"."""
    exact = value_text(value, unlike) or show(value)
    if value.op != "num" or "/" not in exact or value.data.q <= 10:
        return exact
    other = unlike.data if unlike is not None and unlike.op == "num" else None
    apart = (n for n in _DIGITS if other is None or rounded(other, n) != rounded(value.data, n))
    near = rounded(value.data, next(apart, _DIGITS[0]))
    is_exact = fmpq(*Decimal(near).as_integer_ratio()) == value.data
    return f"{numeral(value.data)} ({'' if is_exact else 'about '}{near})"


def beside_tolerance(error: Term, task: Task) -> str:
    """Such as "1/8, which is more than the tolerance 0.124". The caller knows that it is."""
    if task.within == "any":
        return f"{with_decimal(error)}, so no network meets a smaller tolerance"
    if task.within is ZERO:
        return f"{with_decimal(error)}, so no network equals the target"
    allowed = normal(task.tolerance)
    return (
        f"{with_decimal(error, allowed)}, which is more than the tolerance "
        f"{with_decimal(allowed, error)}"
    )
