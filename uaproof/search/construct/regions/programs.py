"""The linear programs behind regions, in floating point; then exactly, on the columns in use."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_, mul
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from uaproof.kernel.core.terms import NIL, POS
from uaproof.kernel.geometry.polyhedra import Plane, dot, primitive, reverse
from uaproof.numeric.floats import Floats
from uaproof.search.budget import Budget
from uaproof.search.tools.design import solved
from uaproof.search.tools.elimination import null_space
from uaproof.search.tools.highs import Program
from uaproof.search.tools.simplex import Constraint, Farkas

_TINY = 1e-7
_NODES_PER_PROGRAM = 20
_FEW_COLUMNS = 12
"""Up to these, exact pivots are quick with the equations left in, and give simpler weights."""


def dependent_rows(rows: Sequence[Mapping[object, fmpq]]) -> list[int]:
    """Sparse rows of which a positive combination seems to be 0."""
    columns: dict[object, dict[int, float]] = defaultdict(dict)
    for place, row in enumerate(rows):
        for key, entry in row.items():
            columns[key][place] = float(entry)
    program = Program(np.zeros(len(rows)), np.full(len(rows), np.inf))
    program.add_equation(dict.fromkeys(range(len(rows)), 1.0), 1)
    for column in columns.values():
        program.add_equation(column, 0)
    found = program.optimum()
    return [] if found is None else [int(i) for i in np.flatnonzero(found > 1e-9)]


def exact_solution(
    rows: Sequence[tuple[Plane, bool]], size: int, budget: Budget
) -> list[fmpq] | None:
    """Weights that make each row at least 0, or above 0 if it is marked as strict."""
    weak = {row for row, strict in rows if not strict}
    equations = sorted(row for row in weak if reverse(row) in weak and any(row))
    if size <= _FEW_COLUMNS or not equations:
        system = [Constraint(list(map(fmpq, r)), fmpq(), POS | NIL * (not s)) for r, s in rows]
        weights = solved(system, size, budget)
        return None if isinstance(weights, Farkas) else weights
    if not (basis := list(map(primitive, null_space(equations)))):
        return None
    within = dict.fromkeys((primitive([dot(row, way) for way in basis]), s) for row, s in rows)
    if (shares := exact_solution(list(within), len(basis), budget)) is None:
        return None
    return [sum(map(mul, shares, column), fmpq()) for column in zip(*basis, strict=True)]


class Sparse:
    """Solutions of matrix * w >= lows that use few of the columns that have a cost."""

    def __init__(
        self, matrix: Floats, lows: Floats, costs: Floats, signed: NDArray[Any], budget: Budget
    ) -> None:
        """A column's weight may be negative if it is `signed`."""
        self.matrix, self.lows, self.costs, self.budget = matrix, lows, costs, budget
        self.size = len(costs)
        self.highest = np.append(np.full(self.size, np.inf), np.where(signed, np.inf, 0))
        self.joined: list[int] = []
        """The rows that the program has so far."""
        self.program = Program(np.zeros(2 * self.size), self.highest)

    def solve(self, costs: Floats, allowed: NDArray[Any]) -> Floats | None:
        """The least weighted sum of sizes. Rows join the program when they are broken."""
        self.program.set_costs(np.tile(costs, 2))
        highest = np.where(np.tile(allowed, 2), self.highest, 0)
        self.program.set_bounds(np.zeros_like(highest), highest)
        for _ in range(len(self.lows) + 1):
            self.budget.tick()
            if (both := self.program.optimum()) is None:
                return None
            weights = both[: self.size] - both[self.size :]
            slack = self.matrix @ weights - self.lows
            broken = np.flatnonzero(slack < -1e-6 * (1 + np.abs(weights).max() / 100))
            if not len(broken):
                return weights
            broken = broken[np.argsort(slack[broken], kind="stable")]
            batch = broken[:: len(broken) // 25 + 1]
            block = self.matrix[batch]
            self.program.add_rows(np.hstack([block, -block]), self.lows[batch])
            self.joined += batch.tolist()
        return None

    def support(self, tries: int) -> list[int] | None:
        """The columns of a solution: reweight the sizes, then drop one column at a time."""
        best, random = None, np.random.default_rng(0)
        everything, free = np.ones(self.size, bool), self.costs == 0
        for attempt in range(tries):
            costs = self.costs * (random.uniform(1, 3, self.size) if attempt else 1)
            if (weights := self.solve(costs, everything)) is None:
                break
            for _ in range(3):
                sizes = np.abs(weights)
                again = self.solve(costs / (sizes + 0.1 * sizes.max() + _TINY), everything)
                weights = weights if again is None else again
            used = free | (np.abs(weights) > _TINY)
            for column in np.argsort(np.abs(weights), kind="stable"):
                if used[column] and not free[column]:
                    used[column] = False
                    used[column] = self.solve(costs, used) is None
            if best is None or used.sum() < best.sum():
                best = used
        return None if best is None else [int(i) for i in np.flatnonzero(best)]

    def small_support(self, most: int, effort: int) -> list[int] | None:
        """The columns of a solution in which at most so many have a cost, within `effort` nodes.

        Where some columns are not enough, a combination of rows shows it. Each solution uses a
        column that this combination does not cancel, so the search branches on those.
        """
        free, needs, nodes = self.costs == 0, list[int](), 0
        if self.solve(self.costs, np.ones(self.size, bool)) is None:
            return None
        stack = [(0, 0)]  # the columns that are taken, and those that are barred, as bits
        while stack and nodes < effort:
            taken, barred = stack.pop()
            nodes += 1
            unmet = [need & ~barred for need in needs if not need & taken]
            if not unmet:
                used = free | [bool(taken >> j & 1) for j in range(self.size)]
                if self.solve(self.costs, used) is not None:
                    return [int(j) for j in np.flatnonzero(used)]
                needs.append(self._helpful(~used))
                unmet, nodes = [needs[-1] & ~barred], nodes + _NODES_PER_PROGRAM
            options = min(unmet, key=int.bit_count) if taken.bit_count() < most else 0
            if taken.bit_count() == most - 1:
                options = reduce(and_, unmet)
            for bit in (1 << j for j in reversed(range(self.size)) if options >> j & 1):
                stack.append((taken | bit, barred | options & (bit - 1)))
        return None

    def _helpful(self, left_out: NDArray[Any]) -> int:
        """After a program with no solution: the columns, as bits, that could give it one."""
        if (ray := self.program.dual_ray()) is not None and ray.any():
            left_out = left_out & (np.abs(ray @ self.matrix[self.joined]) > _TINY * max(abs(ray)))
        return sum(1 << int(j) for j in np.flatnonzero(left_out))
