"""The sizes and the functions at which to look for a counterexample, simplest first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from flint import fmpq

from uaproof.kernel.claims.propositions import Holds, terms_in
from uaproof.kernel.claims.universal import Size, Universal
from uaproof.kernel.core.logic import function
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    FOLDS,
    ONE,
    PI,
    SCOPES,
    ZERO,
    Term,
    X,
    call,
    compare,
    if_,
    num,
    substitute,
)
from uaproof.search.sizes.problem import Values

LARGEST = 4096
"""No size is tried beyond this, since an instance is written out."""

_SUGGESTIVE = 20
"""A smaller number in a claim is too common to suggest a size."""

_MOST_PATTERNS = 27
"""Ways to make some sizes large, which are all the ways for three."""

_HALF = num(fmpq(1, 2))
_SIMPLE_FUNCTIONS = (
    ZERO,
    ONE,
    X,
    call("abs", X),
    X**2,
    -X,
    call("sigmoid", X),
    if_(compare(X, "<", _HALF), -1, 1),
    call("relu", X),
    X - _HALF,
    -ONE,
    -(X**2),
    if_(compare(X, "<", 0), 0, 1),
    call("abs", X - _HALF),
    -call("abs", X),
    X**3,
    2 * X,
    X + 1,
    X / 2,
    call("tanh", X),
    call("exp", X),
    call("sin", X),
    call("cos", X),
    X * (1 - X),
    if_(compare(X, "==", 0), 1, 0),
    call("min", call("relu", X), 1),
    X * call("abs", X),
    call("exp", -X),
    call("exp", -(X**2)),
    call("cos", 2 * PI * X),
    call("sin", 2 * PI * X),
    1 - X,
    call("floor", X),
)


def simple_functions(names: Sequence[str]) -> Iterator[Values]:
    """Every way to give each name a simple formula, the simplest first."""
    for picks in _by_sum(len(names), len(_SIMPLE_FUNCTIONS) - 1):
        yield {
            name: function(("x",), _SIMPLE_FUNCTIONS[k])
            for name, k in zip(names, picks, strict=True)
        }


def _by_sum(length: int, most: int) -> Iterator[tuple[int, ...]]:
    """Tuples of whole numbers from 0 to `most`, in the order of their sums."""

    def summing(places: int, total: int) -> Iterator[tuple[int, ...]]:
        if not places:
            yield from [()] * (total == 0)
            return
        for last in range(max(0, total - most * (places - 1)), min(total, most) + 1):
            yield from ((*start, last) for start in summing(places - 1, total - last))

    for total in range(length * most + 1):
        yield from summing(length, total)


def size_variables(claim: Universal) -> tuple[Size, ...]:
    """The sizes, and any variable on which it depends how the claim is written out."""
    nodes = terms_in((claim.body, claim.given))
    ends = [t.args[1:] for t in nodes if t.op in FOLDS or t.op == "forall"]
    ends += [t.args[1:2] for t in nodes if t.op == "iterate"]
    ends += [t.args[2:] for t in nodes if t.op == "nth_diff"]
    ends += [shape for _, shape in claim.shapes]
    used = {name for group in ends for end in group for name in end.free}
    used -= {t.data[0] for t in nodes if t.op in SCOPES} | {name for name, _ in claim.shapes}
    variables = (*claim.parameters, *(claim.body.inputs if isinstance(claim.body, Holds) else ()))
    return *claim.sizes, *(Size(name, ZERO) for name in variables if name in used)


def _at_offsets(sizes: Sequence[Size], offsets: Sequence[int]) -> Values | None:
    """Each size so far above its least value, or for a negative offset at its greatest."""
    values: Values = {}
    for size, offset in zip(sizes, offsets, strict=True):
        low = _end(-call("floor", -size.low), values)
        high = _end(call("floor", size.high), values) if size.high else None
        if low is None or (size.high and high is None):
            return None
        value = high if offset < 0 and high is not None else low + max(offset, 0)
        if high is not None and not low <= value <= high:
            return None
        values[size.name] = num(value)
    return values


def _end(t: Term, values: Values) -> int | None:
    end = normal(substitute(t, values))
    return int(end.data) if end.op == "num" else None


def small_sizes(sizes: Sequence[Size]) -> Iterator[Values]:
    """Every combination, by the sum of the sizes. It ends where ranges do, or far out."""
    offsets = islice(_by_sum(len(sizes), LARGEST), LARGEST)
    return (values for offset in offsets if (values := _at_offsets(sizes, offset)) is not None)


def suggested_sizes(claim: Universal) -> list[int]:
    """Where a claim may start to fail: at a large number in it, or the inverse of a small one."""
    targets = {int(abs(v).ceil()) for c in _numbers(claim) for v in (c, 1 / c)}
    return sorted(target for target in targets if _SUGGESTIVE <= target < LARGEST)


def large_sizes(claim: Universal) -> list[int]:
    """Powers of 2, and the claim's numbers with their squares and inverses."""
    targets = {int(abs(v)) + 1 for c in _numbers(claim) for v in (c, 1 / c, c * c, 1 / (c * c))}
    targets |= {1 << k for k in range(3, LARGEST.bit_length() - 1)}
    return sorted(target for target in targets if 4 < target <= LARGEST)


def _numbers(claim: Universal) -> set[fmpq]:
    nodes = terms_in((claim.body, claim.given))
    coefficients = (c for t in nodes if t.op == "sum" for c in t.data)
    return {*(t.data for t in nodes if t.op == "num"), *coefficients} - {fmpq()}


def as_large_as(sizes: Sequence[Size], targets: Iterable[int]) -> Iterator[Values]:
    """Sizes that are as large as each of these numbers: each alone, and several at once."""
    seen = []
    for target in targets:
        for pattern in islice(product((target, 0, -1), repeat=len(sizes)), _MOST_PATTERNS):
            if target in pattern and (values := _at_offsets(sizes, pattern)) and values not in seen:
                seen.append(values)
                yield values
