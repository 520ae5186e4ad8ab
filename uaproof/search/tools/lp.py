"""Large systems of linear constraints: HiGHS proposes, and exact arithmetic settles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from uaproof.kernel.claims.networks import exact
from uaproof.kernel.core.ranges import sign_of
from uaproof.kernel.core.terms import NEG, NIL
from uaproof.search.budget import Budget
from uaproof.search.tools.elimination import null_space
from uaproof.search.tools.highs import MarginProgram
from uaproof.search.tools.simplex import Constraint, Farkas, feasible, holds

_CLEAR = 1e-7
"""A margin that HiGHS, whose tolerance is near 1e-8, can be believed about."""


@dataclass(frozen=True)
class System:
    """Constraints weights * x + constants >= 0, or > 0, in floats; `row` gives one exactly."""

    weights: NDArray[np.float64]
    constants: NDArray[np.float64]
    row: Callable[[int], Constraint]

    @staticmethod
    def of(constraints: Sequence[Constraint]) -> "System":
        table = np.array([[float(v) for v in (*c.weights, c.constant)] for c in constraints])
        return System(table[:, :-1], table[:, -1], constraints.__getitem__)


def solve(system: System, budget: Budget) -> list[fmpq] | Farkas:
    """A solution, which has a wide margin if any has, or the proof that there is none."""
    count, size = system.weights.shape
    used: list[int] = []
    if np.isfinite(system.weights).all() and np.isfinite(system.constants).all():
        point, used = _widest_margin(system, budget)
        if point is not None:
            return [exact(v) for v in point.tolist()]
        if (proof := _dependence({i: system.row(i) for i in used})) is not None:
            return proof
    rows = [system.row(i) for i in range(count)]
    while True:
        budget.tick()
        found = feasible([rows[i] for i in used], size)
        if isinstance(found, Farkas):
            return Farkas({used[i]: weight for i, weight in found.multipliers.items()})
        if not (broken := [i for i, row in enumerate(rows) if not holds(row, found)]):
            return found
        used += broken[:: len(broken) // (size + 1) + 1]


def _widest_margin(system: System, budget: Budget) -> tuple[NDArray[Any] | None, list[int]]:
    """A point with a clear margin, or the rows that leave none. Rows join when broken."""
    (count, size), inf = system.weights.shape, np.inf
    largest = np.maximum(system.weights.max(axis=0), -system.weights.min(axis=0))
    columns = 2.0 ** -np.frexp(largest)[1].clip(-900, 900)
    unit = float(np.abs(system.constants).max())
    weights, constants = system.weights * columns, system.constants / (unit or 1)
    reach = np.full(size, inf if unit else 1.0)
    program = MarginProgram(-reach, reach, most=1)
    active, batch = np.empty(0, int), np.arange(0, count, count // (3 * size + 20) + 1)
    while True:
        budget.tick()
        program.add_functions(weights[batch], constants[batch])
        active = np.append(active, batch)
        if (solution := program.optimum()) is None:
            return None, []
        point, margin = solution[:-1], solution[-1]
        if margin < _CLEAR:
            return None, active[program.prices() > 1e-12].tolist()
        slack = weights @ point + constants
        if slack.min() > margin / 4:
            return point * columns * (unit or 1), []
        slack[active] = inf
        if not len(broken := np.flatnonzero(slack < margin)):
            return None, []
        batch = broken[np.argsort(slack[broken], kind="stable")[: size + 10]]


def _dependence(rows: dict[int, Constraint]) -> Farkas | None:
    """The contradiction among rows, if they have just one linear dependence and it is one."""
    if not rows:
        return None
    relations = null_space(list(zip(*(row.weights for row in rows.values()), strict=True)))
    if len(relations) != 1:
        return None
    weights = list(map(fmpq, relations[0]))
    way = 1 if max(weights) > 0 else -1
    used = {i: way * w for i, w in zip(rows, weights, strict=True) if w}
    left = sign_of(sum((w * rows[i].constant for i, w in used.items()), fmpq()))
    strict = any(not rows[i].signs & NIL for i in used)
    return Farkas(used) if min(used.values()) > 0 and left & (NEG | NIL * strict) else None
