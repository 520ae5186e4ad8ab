"""Write polynomials as short sums of functions of one linear form each: polarisation."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, product
from math import comb

import numpy as np
from flint import fmpq, fmpq_mpoly

from uaproof.search.budget import Budget
from uaproof.search.tools.elimination import coordinates
from uaproof.search.tools.polynomials import ring
from uaproof.search.tools.rounding import whole

Vector = tuple[fmpq, ...]
Column = dict[tuple[int, ...], fmpq]
"""A sparse vector, such as the coefficients of a polynomial by their exponents."""


def column(p: fmpq_mpoly) -> Column:
    return {tuple(map(int, e)): c for e, c in p.terms()}


def form(weights: Sequence[fmpq]) -> fmpq_mpoly:
    """The linear polynomial with these coefficients."""
    size = len(weights)
    units = {tuple(int(i == j) for j in range(size)): w for i, w in enumerate(weights) if w}
    return ring(size).from_dict(units)


def directions(targets: Sequence[fmpq_mpoly]) -> list[Vector]:
    """Linear forms whose powers span the targets' terms, with the most promising first."""
    own = (w for p in targets for w in _own_directions(p))
    grids = (w for p in targets for e in p.monoms() for w in _grid([int(n) for n in e]))
    found = (tuple(whole(w)) for w in chain(own, grids) if any(w))
    return list(dict.fromkeys(w if next(filter(None, w)) > 0 else _minus(w) for w in found))


def _minus(w: Vector) -> Vector:
    return tuple(-v for v in w)


def _grid(exponents: Sequence[int]) -> Iterator[list[fmpq]]:
    """The nodes of a central difference of these orders; and the same, on the first axes only."""
    for orders in product(*(range(n, -1, -1) if sum(exponents) < 5 else [n] for n in exponents)):
        for nodes in product(*(range(n, -n - 1, -2) for n in orders)):
            yield [fmpq(v) for v in nodes]


def _own_directions(p: fmpq_mpoly) -> Iterator[list[fmpq]]:
    """The linear part, the squares that complete the quadratic part, and any linear factors."""
    size = p.context().nvars()
    for degree in range(p.total_degree(), 0, -1):
        part = p.context().from_dict({e: c for e, c in p.terms() if sum(e) == degree})
        if degree == 2:
            yield from _squares(part)
        elif not part.is_zero():
            linear = [f for f, _ in part.factor()[1] if f.total_degree() == 1]
            yield from (_weights(f, size) for f in linear)


def _weights(p: fmpq_mpoly, size: int) -> list[fmpq]:
    terms = column(p)
    return [terms.get(tuple(int(i == j) for j in range(size)), fmpq()) for i in range(size)]


def _squares(q: fmpq_mpoly) -> Iterator[list[fmpq]]:
    """Lagrange's reduction: as many linear forms as the rank of a quadratic form."""
    size = q.context().nvars()
    while not q.is_zero():
        # A term x*y or x^2 gives a point at which the form is not 0; take out the square there.
        point = [fmpq(min(int(n), 1)) for n in max(q.monoms(), key=max)]
        slope = sum((q.derivative(i) * v for i, v in enumerate(point) if v), q * 0)
        yield _weights(slope, size)
        q -= slope**2 / (4 * q(*point))


def sparse(
    columns: Sequence[Column], target: Column, budget: Budget, *, nonnegative: bool = False
) -> dict[int, fmpq] | None:
    """Coefficients for few columns, by their indices, that add up to the target exactly."""
    keys = list(dict.fromkeys(chain(target, *columns)))
    if not target or not columns or len(keys) * len(columns) > 4_000_000:
        return None if target else {}
    matrix = np.array([[float(c.get(k, 0)) for k in keys] for c in [*columns, target]]).T
    matrix /= np.abs(matrix).max(axis=1, keepdims=True) + 1e-300
    matrix /= np.linalg.norm(matrix, axis=0) + 1e-300
    best = None
    for chosen in _supports(matrix[:, :-1], matrix[:, -1], budget):
        if best is None or len(chosen) < len(best):
            found = coordinates(target, [columns[j] for j in chosen])
            if found is not None and not (nonnegative and min(found) < 0):
                best = {j: c for j, c in zip(chosen, found, strict=True) if c}
    if best is None and (found := coordinates(target, columns)) is not None:
        best = {j: c for j, c in enumerate(found) if c}
    return best


def _supports(matrix: np.ndarray, target: np.ndarray, budget: Budget) -> Iterator[list[int]]:
    """Sets of columns that seem to span the target: greedy ones, from each of several starts."""
    count = matrix.shape[1]
    effort = max(2_000_000 // (matrix.size + 2000), 1)
    first = [j for j in range(count) if comb(j, 2) < effort]
    starts = chain([()], combinations(range(count), 1), combinations(first, 2))
    fewest = count + 1
    for _, start in zip(range(min(effort, 300)), starts, strict=False):
        rest, left = matrix.copy(), target.copy()
        chosen: list[int] = []
        while len(chosen) < fewest - 1 and np.linalg.norm(left) > 1e-9:
            budget.tick()
            sizes = np.linalg.norm(rest, axis=0)
            gains = np.where(sizes > 1e-9, np.abs(left @ rest) / (sizes + 1e-300), -1)
            j = start[len(chosen)] if len(chosen) < len(start) else int(gains.round(9).argmax())
            if sizes[j] <= 1e-9:
                break
            unit = rest[:, j] / sizes[j]
            rest, left = rest - np.outer(unit, unit @ rest), left - unit * (unit @ left)
            chosen.append(j)
        if np.linalg.norm(left) <= 1e-9:
            fewest = len(chosen)
            yield chosen
        if fewest <= 2 and len(start) == 2:
            return
