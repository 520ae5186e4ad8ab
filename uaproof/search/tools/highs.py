"""HiGHS, set up for small programs that are solved again and again as rows join.

It accepts violations of 1e-8, drops entries of 1e-10 and takes 1e20 for infinity: it only proposes.
"""

from collections.abc import Mapping
from typing import Any

import highspy
import numpy as np

from uaproof.numeric.floats import Floats

_OPTIONS = {"output_flag": False, "presolve": "off", "threads": 1}
"""Presolve would discard the last basis and hide the dual ray; one thread makes runs repeat."""


class Program:
    """A linear program that minimises the costs of its unknowns. It starts with no rows."""

    def __init__(self, lows: Floats, highs: Floats, costs: Floats | None = None) -> None:
        self._solver: Any = highspy.Highs()
        for option, value in _OPTIONS.items():
            self._solver.setOptionValue(option, value)
        self._solver.addVars(len(lows), lows, highs)
        self._columns = np.arange(len(lows), dtype=np.int32)
        if costs is not None:
            self.set_costs(costs)

    def set_costs(self, costs: Floats) -> None:
        self._solver.changeColsCost(len(costs), self._columns, costs)

    def set_bounds(self, lows: Floats, highs: Floats) -> None:
        self._solver.changeColsBounds(len(lows), self._columns, lows, highs)

    def set_row_bounds(self, row: int, low: float = -np.inf, high: float = np.inf) -> None:
        self._solver.changeRowBounds(row, low, high)

    def add_rows(
        self, block: Floats, lows: Floats | float = -np.inf, highs: Floats | float = np.inf
    ) -> None:
        """Require lows <= block @ unknowns <= highs."""
        count, (rows, columns) = len(block), np.nonzero(block)
        starts = np.searchsorted(rows, np.arange(count))
        bounds = np.full(count, lows), np.full(count, highs)
        self._solver.addRows(count, *bounds, len(rows), starts, columns, block[rows, columns])

    def add_equation(self, weights: Mapping[int, float], value: float) -> None:
        """Require that a weighted sum of a few unknowns has this value."""
        self._solver.addRow(value, value, len(weights), list(weights), list(weights.values()))

    def optimum(self) -> Floats | None:
        """Solve, and give the unknowns; or None if it is infeasible, unbounded or too hard."""
        self._solver.run()
        is_solved = self._solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
        return np.array(self._solver.getSolution().col_value) if is_solved else None

    def prices(self) -> Floats:
        """The size of each row's multiplier at the last optimum."""
        return np.asarray(np.abs(self._solver.getSolution().row_dual))

    def dual_ray(self) -> Floats | None:
        """Multipliers under which the rows contradict each other, if the last run found that."""
        is_infeasible = self._solver.getModelStatus() == highspy.HighsModelStatus.kInfeasible
        return np.asarray(self._solver.getDualRay()[2]) if is_infeasible else None

    def forget_basis(self) -> None:
        self._solver.clearSolver()


class MarginProgram(Program):
    """The point of a box at which the least of some affine functions is largest, up to `most`.

    That least value, the margin, is the last unknown.
    """

    def __init__(self, lows: Floats, highs: Floats, most: float = np.inf) -> None:
        costs = np.append(np.zeros(lows.size), -1.0)
        super().__init__(np.append(lows, -np.inf), np.append(highs, most), costs)

    def add_functions(self, weights: Floats, constants: Floats) -> None:
        self.add_rows(np.hstack([weights, -np.ones((len(weights), 1))]), -constants)
