"""How far a function on a line is from the polynomials of a degree, by divided differences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, prod

import numpy as np
from flint import fmpq

from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, linear, summands
from uaproof.kernel.core.terms import Term, X
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.kernel.networks.rules.rank import Mix
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.tools.boxes import finite_box
from uaproof.search.tools.charts import Line, lines
from uaproof.search.tools.data import allowed
from uaproof.search.tools.rounding import simplest, whole
from uaproof.search.tools.stencils import annihilator


@dataclass(frozen=True)
class Profile:
    """One output of a target at `steps` + 1 evenly spaced points of a line, up to `far` out."""

    task: Task
    line: Line
    output: int
    steps: int
    far: float = 16

    @cached_property
    def ends(self) -> tuple[fmpq, fmpq]:
        low, high = map(float, finite_box(self.line.low, self.line.high, self.far))
        return simplest(low, (high - low) * 1e-9), simplest(high, (high - low) * 1e-9)

    def place(self, index: int | fmpq) -> fmpq:
        return self.ends[0] + (self.ends[1] - self.ends[0]) * index / self.steps

    @cached_property
    def values(self) -> Floats:
        """The target, or nan outside the domain."""
        task, (low, high) = self.task, map(float, self.ends)
        x = {"x": np.linspace(low, high, self.steps + 1)}
        inside = evaluate(self.line.along(surely(task.domain), task.inputs, X), x)
        f = evaluate(self.line.along(task.formulas[self.output], task.inputs, X), x)
        return np.where(inside & np.isfinite(f), f, np.nan)

    def distance(self, start: int, stop: int, degree: int) -> tuple[float, list[int]]:
        """The least error of such a polynomial on these points, and degree + 2 that force it.

        This is the exchange algorithm. The error is negative if the target must be negated.
        """
        at = start + np.flatnonzero(~np.isnan(self.values[start:stop]))
        if len(at) < degree + 2:
            return 0.0, []
        y = self.values[at]
        basis = np.polynomial.chebyshev.chebvander(2 * (at - at[0]) / (at[-1] - at[0]) - 1, degree)
        signs = (-1.0) ** np.arange(degree + 1, -1, -1)
        shares = (1 - np.cos(np.linspace(0, np.pi, degree + 2))) / 2
        nodes = (shares * (len(at) - degree - 2)).round().astype(int) + np.arange(degree + 2)
        best = 0.0, nodes
        for _ in range(6 * degree + 8):
            *fitted, level = np.linalg.solve(np.column_stack([basis[nodes], signs]), y[nodes])
            best = max(best, (level, nodes), key=lambda pair: abs(pair[0]))
            errors = y - basis @ fitted
            worst = int(np.abs(errors).argmax())
            if abs(errors[worst]) <= abs(level) * (1 + 1e-9) or worst in nodes:
                break
            nodes = _exchanged(nodes, signs * (level or 1) * errors[worst] > 0, worst)
        noise = 1e-12 * (degree + 1) * np.abs(y).max()
        return (float(best[0]) if abs(best[0]) > noise else 0.0), at[best[1]].tolist()

    def _difference(self, level: float, nodes: Sequence[int]) -> dict[fmpq, fmpq]:
        """The weight of each place in the divided difference, signed like the level."""
        ts, sign = [self.place(i) for i in nodes], 1 if level > 0 else -1
        weights = whole([sign / prod((t - u for u in ts if u != t), start=fmpq(1)) for t in ts])
        return dict(zip(ts, weights, strict=True))

    def annihilator(self, level: float, nodes: Sequence[int], line: Line) -> Annihilate:
        """The divided difference on these nodes, which are taken as points of `line`."""
        weights = self._difference(level, nodes)
        return annihilator(map(line.at, weights), weights.values(), self.output, self.task)

    def mix(self, level: float, nodes: Sequence[int]) -> Mix:
        weights = self._difference(level, nodes).items()
        return tuple((w, tuple(c.data for c in self.line.at(t)), self.output) for t, w in weights)


def _exchanged(nodes: np.ndarray, agrees: np.ndarray, new: int) -> np.ndarray:
    """The nodes with a new one in place of a neighbour, so that the errors still alternate."""
    place = int(np.searchsorted(nodes, new))
    for j in (place - 1, place):
        if 0 <= j < len(nodes) and agrees[j]:
            return np.where(np.arange(len(nodes)) == j, new, nodes)
    return np.append(new, nodes[:-1]) if place == 0 else np.append(nodes[1:], new)


def profiles(task: Task, steps: int) -> Iterator[Profile]:
    for line in lines(task.inputs, task.domain):
        for output in range(min(task.outputs, 8)):
            yield Profile(task, line, output, steps)


def _without_powers(f: Term, degree: int) -> Term:
    """f less its terms up to this degree, which would hide a small remainder in floating point."""

    def is_low(m: Term) -> bool:
        powers = [n if atom.op == "var" and n > 0 else inf for atom, n in factors(m)]
        return sum(powers) <= degree

    return linear((m, c) for m, c in summands(normal(f)) if not is_low(m))


def exceeding(task: Task, degree: int) -> Iterator[Annihilate]:
    """Differences along lines that cancel this degree, and that the target misses by too much."""
    task = replace(task, target=tuple(_without_powers(f, degree) for f in task.formulas))
    for steps in (degree + 1, 4 * (degree + 1), 240 * (degree + 1)) if task.norm == "max" else ():
        for profile in profiles(task, steps):
            level, nodes = profile.distance(0, steps + 1, degree)
            is_close = steps > 200 and 0.999 < abs(level) / (allowed(task) or inf) < 1
            used = replace(profile, steps=2**18) if is_close else profile
            if is_close:
                level, nodes = used.distance(0, used.steps + 1, degree)
            if abs(level) > allowed(task) * (1 + 1e-9):
                yield used.annihilator(level, nodes, profile.line)
                break
