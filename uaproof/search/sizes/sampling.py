"""Simple points at which conditions seem to be true, in floating point."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.terms import BINDERS, LOGICAL, NEG, NIL, POS, Term, num, subterms
from uaproof.numeric.floats import evaluate
from uaproof.search.budget import Budget
from uaproof.search.sizes.problem import Values

_GRID = [fmpq(*pair) for pair in (
    (0, 1), (1, 1), (-1, 1), (2, 1), (1, 2), (-2, 1), (-1, 2), (3, 1), (1, 4), (3, 4), (-3, 1),
    (1, 3), (5, 1), (-5, 1), (1, 8), (10, 1), (-10, 1), (1, 100), (100, 1),
)]  # fmt: skip
_PROBES = 9
"""Values from the grid at which a quantified variable is tried."""
_MOST_NESTING = 3
"""Quantifiers that are probed, since each multiplies the work by `_PROBES`."""
_KINDS = ("constant", "constant", "one apart", "average", "ramp", "alternation", "any", "any")
"""The patterns of an array's entries, each as often as it is to be drawn."""
_TIE = 1e-11
"""Sides that are relatively this close count as equal, since rounding may have parted them."""


def points(
    conditions: Sequence[Term],
    names: tuple[str, ...],
    arrays: tuple[tuple[str, ...], ...],
    effort: int,
    budget: Budget,
) -> Iterator[Values]:
    """The likeliest solutions among `effort` points. The entries of an array vary in patterns."""
    entries = {name for array in arrays for name in array}
    bounds = tuple(_far_bounds(conditions, [name for name in names if name not in entries]))
    rows, values = _rows(names, arrays, bounds, effort if names else 1)
    possible = np.ones(len(rows), dtype=bool)
    for condition in conditions:
        possible &= _may_be(condition, True, values, 0, budget)
        if not possible.any():
            return
    for index in np.flatnonzero(possible):
        yield dict(zip(names, map(num, rows[index]), strict=True))


class _Bound(NamedTuple):
    """A variable, with a number that it must be above (`side` 1) or below (-1)."""

    name: str
    side: int
    end: fmpq


def _far_bounds(conditions: Sequence[Term], scalars: list[str]) -> Iterator[_Bound]:
    """The bounds on single variables that leave little or none of the grid."""
    for t in conditions:
        if t.op == "cmp" and t.data & ~NIL in (NEG, POS) and len(t.free) == 1:
            small, large = t.args if t.data & NEG else t.args[::-1]
            for variable, side, end in ((large, 1, small), (small, -1, large)):
                if variable.op == "var" and variable.data in scalars and end.op == "num":
                    yield from [_Bound(variable.data, side, end.data)] * (side * end.data > 1)


@lru_cache(maxsize=4)  # Each combination of functions asks for the same points.
def _rows(
    names: tuple[str, ...],
    arrays: tuple[tuple[str, ...], ...],
    bounds: tuple[_Bound, ...],
    count: int,
) -> tuple[list[tuple[fmpq, ...]], dict[str, Any]]:
    """Points, from the simplest on; and each variable's values at them, as floats."""
    random, listed = Random(0), {name for array in arrays for name in array}
    groups = [*arrays, *((name,) for name in names if name not in listed)]
    rows: dict[tuple[fmpq, ...], None] = {}
    for turn in range(count):
        choices = _GRID[: min(1 + turn, 3 + len(_GRID) * turn // count)]
        point: dict[str, fmpq] = {}
        for group in groups:
            point.update(zip(group, _pattern(len(group), choices, random), strict=True))
        for name, side, end in bounds:
            if side * point[name] < side * end:
                point[name] = end + side * abs(point[name])
        rows[tuple(point[name] for name in names)] = None
    floats = {name: np.array([float(row[k]) for row in rows]) for k, name in enumerate(names)}
    return list(rows), floats


def _pattern(length: int, choices: Sequence[fmpq], random: Random) -> list[fmpq]:
    """The entries of an array, of one of the `_KINDS`."""
    a, b, kind = random.choice(choices), random.choice(choices), random.choice(_KINDS)
    if length <= 1 or kind == "constant":
        return [a] * length
    if kind == "one apart":
        apart = random.choice((0, length - 1))
        return [b if k == apart else a for k in range(length)]
    if kind == "average":
        return [a / length] * length
    if kind == "ramp":
        return [a + k * b for k in range(length)]
    if kind == "alternation":
        return [(a, b)[k % 2] for k in range(length)]
    return random.choices(choices, k=length)


def _may_be(t: Term, truth: bool, values: Mapping[str, Any], depth: int, budget: Budget) -> Any:
    """Where a condition may have this truth value. What floats cannot tell may have either."""
    if t.op == "not":
        return _may_be(t.args[0], not truth, values, depth, budget)
    if t.op in ("and", "or"):
        parts = [_may_be(part, truth, values, depth, budget) for part in t.args]
        join = np.logical_and if (t.op == "and") == truth else np.logical_or
        return join.reduce(np.broadcast_arrays(*parts))
    if t.op == "xor":
        first, second = t.args
        cases = [
            _may_be(first, side, values, depth, budget)
            & _may_be(second, side != truth, values, depth, budget)
            for side in (True, False)
        ]
        return np.logical_or(*cases)
    if t.op == "forall" and t.data[1] == "real" and truth and depth < _MOST_NESTING:
        probes = np.array([float(v) for v in _GRID[:_PROBES]]).reshape((-1, *[1] * (depth + 1)))
        body = _may_be(t.args[0], truth, {**values, t.data[0]: probes}, depth + 1, budget)
        return body.all(axis=0) if np.ndim(body) > depth + 1 else body
    if t.op in ("true", "false"):
        return np.bool_((t.op == "true") == truth)
    if t.op != "cmp" or not _has_floats(t):
        return np.True_
    budget.tick()
    left, right = (evaluate(side, {name: values[name] for name in side.free}) for side in t.args)
    with np.errstate(all="ignore"):
        gap = left - right
        is_tie = np.abs(gap) <= _TIE * (1 + np.abs(left))
        signs = np.where(is_tie, NIL, np.where(gap > 0, POS, NEG))
        return np.isfinite(gap) & ((signs & t.data > 0) == truth)


def _has_floats(t: Term) -> bool:
    if t.ops & LOGICAL or t.ops & {"smooth", "member"}:
        return False
    binders = (s for s in subterms(t) if s.op in BINDERS) if t.ops & BINDERS else ()
    return all(s.op == "diff" and is_smooth(s.args[0]) for s in binders)


def is_informative(conditions: Sequence[Term]) -> bool:
    """Whether floats can tell anything about the last of the conditions."""
    return all(
        t.op not in ("exists", "continuous", "forall") and (t.op != "cmp" or _has_floats(t))
        for t in subterms(*conditions[-1:])
    )
