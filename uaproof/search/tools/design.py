"""Fixed features at finitely many probes: coefficients that fit, or weights that show none do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import mul
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_mat

from uaproof.errors import GaveUp
from uaproof.kernel.claims.networks import Matrix
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.terms import NEG, NIL, POS, num
from uaproof.kernel.networks.probes import Probe
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.search.budget import Budget
from uaproof.search.tools.elimination import Vector
from uaproof.search.tools.rounding import approximants, whole, whole_multiples
from uaproof.search.tools.simplex import Constraint, Farkas, feasible, holds, nonnegative

if TYPE_CHECKING:
    from uaproof.search.tools.lp import System

_0, _1 = fmpq(0), fmpq(1)
_SMALL = 500
"""Entries up to which exact pivots beat loading and calling HiGHS."""


@dataclass(frozen=True)
class Weights:
    """For some rows, a weight for each output, in the sign convention of `Annihilate`."""

    rows: dict[int, Vector]

    def on(self, probe: Callable[[int], Probe]) -> Annihilate:
        """The step with these weights, where `probe` gives each row's."""
        weights = tuple(tuple(map(num, row)) for row in self.rows.values())
        return Annihilate(tuple(map(probe, self.rows)), weights)


@dataclass(frozen=True)
class Design:
    """The value of each feature, and of each target, at each probe."""

    features: Matrix
    targets: Matrix
    positive: Sequence[int] = ()
    """The features whose coefficients may not be negative."""
    roomy: bool = False

    def solve(self, task: Task, tolerance: fmpq, budget: Budget) -> list[Vector] | Weights | None:
        """Coefficients for each output that are right at each probe, or weights, or neither."""
        if task.classes:
            return self._largest(budget)
        if not task.classifies and task.norm != "max":
            return self._least_squares(tolerance) if task.norm == "rms" else self._mean(tolerance)
        found, outputs = [], self.targets.shape[1]
        for k in range(outputs):
            one = (
                self._class(k, task, budget)
                if task.classifies
                else self._near(k, tolerance, budget)
            )
            if isinstance(one, dict):
                return Weights({i: [w * (j == k) for j in range(outputs)] for i, w in one.items()})
            found.append(one)
        return found

    def _signs(self, blocks: int = 1, extra: int = 0) -> list[Constraint]:
        size = self.features.shape[1]
        places = [block * size + j for block in range(blocks) for j in self.positive]
        return nonnegative(places, blocks * size + extra)

    def _class(self, k: int, task: Task, budget: Budget) -> Vector | dict[int, fmpq]:
        """Try for no ties first. They can help only where there is no bias to shift."""
        count, size = self.features.shape

        def way(i: int) -> int:
            return 1 if self.targets.row(i)[k] else -1

        def row(i: int, signs: int = POS) -> Constraint:
            values = self.features.row(i)
            return Constraint(values if way(i) > 0 else [-v for v in values], _0, signs)

        if count * size <= _SMALL or self.positive or self.roomy:
            found = solved(
                [*map(row, range(count)), *self._signs()], size, budget, roomy=self.roomy
            )
        else:
            from uaproof.search.tools.lp import System

            ways = 2 * self.targets.floats[:, k : k + 1] - 1
            found = _large(System(self.features.floats * ways, 0 * ways[:, 0], row), budget)
        tying = 1 if task.tie else -1
        if isinstance(found, Farkas) and all(
            way(i) == tying for i in found.multipliers if i < count
        ):
            loose = [row(i, POS | NIL * (way(i) == tying)) for i in range(count)]
            found = solved([*loose, *self._signs()], size, budget)
        if isinstance(found, Farkas):
            return _whole({i: w * way(i) for i, w in found.multipliers.items() if i < count})
        return found

    def _largest(self, budget: Budget) -> list[Vector] | Weights:
        size, classes = self.features.shape[1], self.targets.shape[1]
        duels = [
            (i, [int(j == wanted.index(_1)) - int(j == loser) for j in range(classes)])
            for i, wanted in enumerate(self.targets.rows)
            for loser in range(classes)
            if not wanted[loser]
        ]
        rows = [[s * v for s in signs for v in self.features.row(i)] for i, signs in duels]
        constraints = [Constraint(row, _0, POS) for row in rows] + self._signs(classes)
        found = solved(constraints, size * classes, budget)
        if not isinstance(found, Farkas):
            return [found[k * size : (k + 1) * size] for k in range(classes)]
        weights: dict[int, Vector] = {}
        for n, weight in _whole(found.multipliers).items():
            if n < len(duels):
                i, signs = duels[n]
                before = weights.get(i, [_0] * classes)
                weights[i] = [w + weight * s for w, s in zip(before, signs, strict=True)]
        return Weights(weights)

    def _near(self, k: int, tolerance: fmpq, budget: Budget) -> Vector | dict[int, fmpq]:
        rows = [
            Constraint([way * v for v in values], tolerance - way * wanted[k], NIL | POS)
            for values, wanted in zip(self.features.rows, self.targets.rows, strict=True)
            for way in (1, -1)
        ]
        found = solved([*rows, *self._signs()], self.features.shape[1], budget, roomy=self.roomy)
        return _paired(found, len(rows)) if isinstance(found, Farkas) else found

    def _least_squares(self, tolerance: fmpq) -> list[Vector] | Weights | None:
        """The residuals of the best fit are orthogonal to each feature: they are the weights."""
        size, features, targets = self.features.shape[1], self.features.flint, self.targets.flint
        gram, moments = features.transpose() * features, features.transpose() * targets
        columns = [
            _projection(gram, [moments[j, k] for j in range(size)], self.positive)
            for k in range(moments.ncols())
        ]

        def residuals(flat: Vector) -> fmpq_mat:
            return targets - features * fmpq_mat(len(columns), size, flat).transpose()

        def close(flat: Vector) -> bool:
            errors = residuals(flat).entries()
            return bool(sum(e * e for e in errors) <= tolerance**2 * len(errors))

        if not close(best := [c for column in columns for c in column]):
            return Weights({i: row for i, row in enumerate(residuals(best).tolist()) if any(row)})
        best = next(filter(close, approximants(best)))
        return [best[k * size : (k + 1) * size] for k in range(len(columns))]

    def _mean(self, tolerance: fmpq) -> list[Vector] | Weights | None:
        """Each error gets an unknown that bounds it; their sum is bounded."""
        (count, size), outputs = self.features.shape, self.targets.shape[1]
        errors, rows = count * outputs, []
        if errors > 200:
            fit = self._least_squares(tolerance * 2)
            return None if isinstance(fit, Weights) else fit
        for n in range(errors):
            i, k = divmod(n, outputs)
            for way in (1, -1):
                fitted = [way * v * (j == k) for j in range(outputs) for v in self.features.row(i)]
                bound = [fmpq(m == n) for m in range(errors)]
                rows.append(Constraint(fitted + bound, -way * self.targets.row(i)[k], NIL | POS))
        total = Constraint([_0] * size * outputs + [_1] * errors, -tolerance * errors, NEG | NIL)
        found = feasible([*rows, total, *self._signs(outputs, errors)], size * outputs + errors)
        if not isinstance(found, Farkas):
            return [found[k * size : (k + 1) * size] for k in range(outputs)]
        flat = _paired(found, len(rows))
        used = dict.fromkeys(n // outputs for n in flat)
        return Weights({i: [flat.get(i * outputs + k, _0) for k in range(outputs)] for i in used})


def _projection(gram: fmpq_mat, moments: Vector, positive: Sequence[int]) -> Vector:
    """Solve the normal equations; with signs, by Murty's least-index pivoting."""
    size, fixed = len(moments), set[int]()
    for _ in range(size * size + 1):
        rows = [
            Constraint([fmpq(i == j) for i in range(size)], _0, NIL)
            if j in fixed
            else Constraint([gram[j, i] for i in range(size)], -moments[j], NIL)
            for j in range(size)
        ]
        found = feasible(rows, size)
        if isinstance(found, Farkas):
            break
        slopes = (gram * fmpq_mat(size, 1, found)).entries()
        wrong = [j for j in positive if found[j] < 0 or slopes[j] < moments[j]]
        if not wrong:
            return found
        fixed ^= {wrong[0]}
    raise GaveUp("The least-squares fit did not settle.")


def _paired(proof: Farkas, count: int) -> dict[int, fmpq]:
    """Weights from multipliers on rows that come in pairs, one for each side."""
    weights: dict[int, fmpq] = {}
    for n, weight in proof.multipliers.items():
        if n < count:
            weights[n // 2] = weights.get(n // 2, _0) + (-weight if n % 2 else weight)
    return _whole(weights)


def _whole(weights: dict[int, fmpq]) -> dict[int, fmpq]:
    order = sorted(i for i in weights if weights[i])
    return dict(zip(order, whole([weights[i] for i in order]), strict=True))


def solved(
    constraints: Sequence[Constraint], size: int, budget: Budget, *, roomy: bool = False
) -> Vector | Farkas:
    """The simplest solution that rounding finds, of constraints that are at least or above 0.

    A `roomy` one keeps half of the widest margin, for constraints that are only samples.
    """
    if len(constraints) * size <= _SMALL and not roomy:
        found = feasible(constraints, size)
    else:
        from uaproof.search.tools import lp

        found = lp.solve(lp.System.of(constraints), budget)
    if isinstance(found, Farkas):
        return found
    order, scalable = list(constraints), not any(c.constant for c in constraints)

    def margin(point: Vector) -> fmpq:
        least = min(sum(map(mul, c.weights, point), c.constant) for c in constraints)
        return least / (max(map(abs, point)) or 1) if scalable else least

    wanted = margin(found) / 2 if roomy else None

    def fits(point: Vector) -> bool:
        broken = next((i for i, c in enumerate(order) if not holds(c, point)), None)
        if broken is not None:
            order.insert(0, order.pop(broken))
        return broken is None and (wanted is None or margin(point) >= wanted)

    return next(filter(fits, whole_multiples(found) if scalable else approximants(found)), found)


def _large(system: "System", budget: Budget) -> Vector | Farkas:
    """As `solved`, for strict homogeneous constraints, without making each row exact."""
    import numpy as np

    from uaproof.search.tools import lp

    found = lp.solve(system, budget)
    if isinstance(found, Farkas):
        return found
    options = list(whole_multiples(found))
    floats, sizes = np.array(options, dtype=float), np.abs(system.weights).max(axis=0)
    near = system.weights[np.argsort(system.weights @ floats[-1], kind="stable")[:200]]
    for i in np.flatnonzero((near @ floats.T).min(axis=0) > 0):
        if (system.weights @ floats[i]).min() > 1e-11 * (sizes @ np.abs(floats[i])):
            return options[i]
    return found
