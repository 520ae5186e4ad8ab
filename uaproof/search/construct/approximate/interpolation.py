"""Towers and broken lines: networks whose units, seen from afar, are steps or hinges.

In several inputs, the target is first written as a sum of functions of one direction each.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, combinations, pairwise
from typing import Any

import numpy as np
from flint import fmpq

from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.terms import Term
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.budget import Budget
from uaproof.search.construct.approximate import segmentation
from uaproof.search.construct.approximate.problem import Problem
from uaproof.search.tools.charts import FAR
from uaproof.search.tools.layers import layer, rows_of
from uaproof.search.tools.rounding import ceil_log2, dyadic, simplest
from uaproof.search.tools.splines import asymptotes, knots, spline

Curve = Callable[[Floats], Floats]

_SIDES = np.array([-1, 1])
_PRECISIONS = [(bits, kind) for bits in (*range(1, 13), 14, 17, 20, 26) for kind in (True, False)]
_MIDDLES: dict[str, Callable[[Floats], Any]] = {
    "max": lambda errors: (errors.max() + errors.min()) / 2,
    "mean": np.median,
    "rms": np.mean,
}


@dataclass(frozen=True)
class Asymptotics:
    """An activation from afar: its slopes to the left and right of `knot`, or else its rise."""

    knot: fmpq
    left: fmpq
    right: fmpq
    rise: fmpq
    is_sharp: bool
    """Whether it has that shape from near by too."""

    @staticmethod
    def of(activation: Term) -> "Asymptotics | None":
        if (ends := asymptotes(activation)) is None:
            return None
        (left, below), (right, above) = ends
        marks, pieces = knots(activation) or [fmpq()], spline(activation)
        rise = fmpq() if left or right else above - below
        is_sharp = pieces is not None and len(pieces.knots) == 1
        return Asymptotics(marks[0], left, right, rise, is_sharp) if rise or left != right else None


@dataclass(frozen=True)
class Ridge:
    """A function of direction . inputs, which is part of one output, and the places that matter."""

    output: int
    direction: tuple[int, ...]
    curve: Curve
    places: Floats


Unit = tuple[fmpq, fmpq, fmpq]
"""A unit along a ridge: its weight, its knot and its coefficient."""


def is_near_optimal(problem: Problem) -> bool:
    """Whether fitting can hardly save a unit."""
    shape = Asymptotics.of(problem.family.activation)
    return shape is not None and shape.is_sharp and problem.points.shape[1] == 1


def networks(problem: Problem, budget: Budget) -> Iterator[Net]:
    """Networks that seem to match, with a first hidden layer that is narrow enough."""
    family, shape = problem.family, Asymptotics.of(problem.family.activation)
    if shape is None or not family.bias:
        return
    if len(family.widths) > 1 and not (shape.is_sharp and shape.rise):
        return
    found, is_line = 0, problem.points.shape[1] == 1
    if not is_line and not (shape.is_sharp and shape.rise and problem.is_bounded):
        return
    ridges, spare = _lines(problem) if is_line else _ridge_sums(problem)
    shares = [1.02, 0.98, 0.9, 0.7, 0.5] if shape.is_sharp and is_line else [0.95, 0.7, 0.4]
    if problem.goal.task.norm != "max":
        shares = [3, 2.5, 2.04, 1.9, 1.76, 1.6, 1.45, 1.3, 1.15, *shares]
    for share in shares if ridges else ():
        for flat in (False,) if shape.rise or family.skip else (True, False):
            budget.tick()
            net = _Builder(problem, shape, ridges, spare, flat).network(share * spare)
            if net is not None:
                found += 1
                yield _adapted(net, family, shape)
        if found > 1:
            return


def _adapted(net: Net, family: Family, shape: Asymptotics) -> Net:
    """With a constant unit in place of an output bias, and later layers that copy the steps."""
    first, last = net.layers
    s, units, rows = family.activation, rows_of(first), rows_of(last)
    low, high = (simplest(v, 1e-12) for v in evaluate(s, {"x": float(shape.knot) + _SIDES}))
    if not family.output_bias and any(last.bias):
        units.append([*[fmpq()] * len(net.inputs), shape.knot + (1 if high else -1)])
        rows = [[*row[:-1], row[-1] / (high or low), fmpq()] for row in rows]
    count, way = len(units), 2 if high > low else -2
    copies = [[way * (i == j) for j in range(count)] for i in range(count)]
    later = layer([[*row, shape.knot - way * (low + high) / 2] for row in copies], s)
    hidden = layer(units, s), *[later] * (len(family.widths) - 1)
    return Net(net.inputs, (*hidden, replace(layer(rows), skip=last.skip)))


def _lines(problem: Problem) -> tuple[list[Ridge], float]:
    task, (x, first) = problem.goal.task, np.unique(problem.points[:, 0], return_index=True)
    curves: list[Curve] = [partial(_between, x, y[first]) for y in problem.targets.T]
    if task.size is None:
        curves = [
            partial(_at, f, task.inputs[0], c) for f, c in zip(task.formulas, curves, strict=True)
        ]
    return [Ridge(k, (1,), c, x) for k, c in enumerate(curves) if len(x) > 1], problem.tolerance


def _between(places: Floats, values: Floats, x: Floats) -> Floats:
    return np.interp(x, places, values)


def _at(f: Term, name: str, otherwise: Curve, x: Floats) -> Floats:
    y = evaluate(f, {name: x})
    return np.where(np.isfinite(y), y, otherwise(x))


def _ridge_sums(problem: Problem) -> tuple[list[Ridge], float]:
    """Polynomials in a few directions whose sum is near the target, and the error left to spend."""
    size = problem.points.shape[1]
    axes = np.eye(size, dtype=int)
    pairs = list(combinations(axes, 2))
    groups = [[*axes], [a + s * b for a, b in pairs for s in (1, -1)]]
    groups.append([p * a + q * b for a, b in pairs for p, q in ((2, 1), (1, 2), (2, -1), (1, -2))])
    for ways in [groups[0], groups[1], *list(accumulate(groups))[1:]] if size <= 3 else ():
        sums = problem.points @ np.array(ways).T
        spans = np.stack([sums.min(axis=0), sums.max(axis=0) + 1e-9], axis=1)
        scaled = 2 * (sums - spans[:, 0]) / (spans[:, 1] - spans[:, 0]) - 1
        basis = np.polynomial.chebyshev.chebvander(scaled, 8).reshape(len(sums), -1)
        gram = basis.T @ basis / len(sums) + 1e-7 * np.eye(basis.shape[1])
        fitted = np.linalg.solve(gram, basis.T @ problem.targets / len(sums))
        error = problem.size(basis @ fitted - problem.targets)
        if error < problem.tolerance / 4:
            return [
                Ridge(
                    k,
                    tuple(way.tolist()),
                    np.polynomial.Chebyshev(c, span),
                    np.linspace(span[0], span[1], 2049),
                )
                for k, column in enumerate(fitted.T)
                for way, span, c in zip(ways, spans, column.reshape(len(ways), -1), strict=True)
            ], problem.tolerance - error
    return [], 0


@dataclass(frozen=True)
class _Builder:
    problem: Problem
    shape: Asymptotics
    ridges: list[Ridge]
    spare: float
    """The error that the ridges of one output may add up to."""
    starts_flat: bool

    def network(self, tolerance: float) -> Net | None:
        """The paths for this tolerance, at the coarsest rounding that keeps to the task's."""
        problem, shape = self.problem, self.shape
        method = (
            segmentation.stairs
            if shape.rise
            else partial(segmentation.links, starts_flat=self.starts_flat)
        )
        values = [ridge.curve(ridge.places) for ridge in self.ridges]
        needs = np.sqrt([np.abs(np.diff(y)).sum() + 1e-12 for y in values])
        outputs, paths = np.array([ridge.output for ridge in self.ridges]), []
        for ridge, y, need in zip(self.ridges, values, needs, strict=True):
            share = tolerance * need / needs[outputs == ridge.output].sum()
            if (path := segmentation.tightest(method, ridge.places, y, share)) is None:
                return None
            paths.append(path)
        width = problem.family.widths[0]
        if width is not None and sum(len(path) - 2 for path, _ in paths) > width:
            return None
        for steepness in (1,) if shape.is_sharp else (2**k for k in range(4, 28, 4)):
            for bits, is_dyadic in _PRECISIONS if shape.is_sharp else ((12, True), (24, True)):
                net = self._rounded(paths, steepness, bits, is_dyadic)
                if net is not None and (width is None or len(net.layers[0].bias) <= width):
                    return net
        return None

    def _rounded(
        self,
        paths: Sequence[tuple[segmentation.Path, float]],
        steepness: int,
        bits: int,
        is_dyadic: bool,
    ) -> Net | None:
        """With dyadic numbers; or with plain fractions, which can reach the tolerance exactly."""
        problem, shape = self.problem, self.shape
        task, fine = problem.goal.task, bits - int(np.log2(problem.tolerance)) - 2
        height = partial(dyadic, bits=fine) if is_dyadic else partial(simplest, error=1e-12)
        loose = 1e-7 if task.norm == "max" else 1e-3 * problem.tolerance
        limit = 0.999 if is_dyadic else 1 + 1e-9 if task.norm == "max" else 1.002
        left = [limit * self.spare] * task.outputs
        hidden, columns, biases = [], [], [fmpq()] * task.outputs
        skip = [[fmpq()] * len(task.inputs) for _ in range(task.outputs)]
        for ridge, (path, used) in zip(self.ridges, paths, strict=True):
            x, span, k = ridge.places, min(np.ptp(ridge.places), 16), ridge.output
            if is_dyadic:
                corners = [dyadic(x[i], bits - int(np.log2(span))) for i, _ in path]
            else:
                corners = [simplest(x[i], span * 2.0**-bits) for i, _ in path]
            if any(a >= b for a, b in pairwise(corners)):
                return None
            if shape.rise:
                units = self._steps(ridge, corners, height)
            else:
                offsets = [h * (used if is_dyadic else problem.tolerance) for _, h in path]
                skip[k][0], units = self._hinges(ridge, corners, offsets, height)
            units = [(way * steepness, at, c / (shape.rise or steepness)) for way, at, c in units]
            errors = self._errors(ridge, units, skip[k][0])
            middle = _MIDDLES[task.norm](errors)
            if not np.isfinite(middle):
                return None
            bias = height(middle) if is_dyadic else simplest(middle, loose)
            biases[k] += bias
            left[k] -= problem.size(errors - float(bias))
            if left[k] < 0:
                return None
            for slope, at, c in units:
                hidden.append([*(slope * v for v in ridge.direction), shape.knot - slope * at])
                columns.append([c * (j == k) for j in range(task.outputs)])
        if not hidden:
            hidden, columns = [[fmpq()] * len(task.inputs) + [fmpq(1)]], [[fmpq()] * task.outputs]
        rows = [[*(column[k] for column in columns), b] for k, b in enumerate(biases)]
        output = layer(rows, skip=skip if problem.family.skip else None)
        return Net(task.inputs, (layer(hidden, problem.family.activation), output))

    def _errors(self, ridge: Ridge, units: Sequence[Unit], slope: fmpq) -> Floats:
        """Of these units along a ridge, with no bias: at its places, and beside each knot."""
        task, x = self.problem.goal.task, ridge.places
        ways, marks, weights = np.array(units, dtype=float).reshape(-1, 3).T
        if task.size is None and task.norm == "max":
            near = np.add.outer(marks, [-1e-13, 1e-13]).ravel().clip(x[0], x[-1])
            if len(task.inputs) == 1:
                near = near[evaluate(surely(task.domain), {task.inputs[0]: near})]
            x = np.append(x, near)
        sums = np.subtract.outer(x, marks) * ways + float(self.shape.knot)
        values = evaluate(self.problem.family.activation, {"x": sums})
        return np.asarray(ridge.curve(x) - values @ weights - float(slope) * x)

    def _steps(
        self, ridge: Ridge, corners: list[fmpq], height: Callable[[float], fmpq]
    ) -> list[Unit]:
        """Each stair is halfway between the least and the greatest value on it."""
        x, levels = ridge.places, []
        for low, high in pairwise([x[0] - 1, *map(float, corners[1:]), x[-1] + 1]):
            ends = np.clip([low + 1e-13, high - 1e-13], x[0], x[-1])
            inside = x[(low < x) & (x < high)]
            sampled = self.problem.goal.task.size is not None and len(inside)
            y = ridge.curve(inside if sampled else np.append(inside, ends))
            levels.append(height((y.max() + y.min()) / 2))
        if self.problem.goal.task.size is not None:
            corners = [_before(x, float(c)) for c in corners]
        rises = [b - a for a, b in pairwise(levels)]
        return [
            (fmpq(1), knot, rise) for knot, rise in zip(corners[1:], rises, strict=True) if rise
        ]

    def _hinges(
        self,
        ridge: Ridge,
        corners: list[fmpq],
        offsets: list[float],
        height: Callable[[float], fmpq],
    ) -> tuple[fmpq, list[Unit]]:
        """The slope that a skip connection must add, and the units.

        Units face either way so that their linear parts give the first slope, if they can.
        """
        shape, x = self.shape, np.array([float(c) for c in corners])
        y = ridge.curve(x) + offsets
        y[1] = y[0] if self.starts_flat else y[1]
        slopes = self._slopes(ridge, corners, y, height)
        bends = [(b - a) / (shape.right - shape.left) for a, b in pairwise(slopes)]
        first = slopes[0] - shape.left * sum(bends, fmpq())
        rests = list(accumulate((c * (shape.left + shape.right) for c in bends), initial=first))
        turned = rests.index(fmpq()) if fmpq() in rests else 0
        units = [
            (fmpq(-1 if j < turned else 1), knot, c)
            for j, (knot, c) in enumerate(zip(corners[1:], bends, strict=False))
            if c
        ]
        rest = rests[turned]
        if self.problem.family.skip or not rest:
            return rest, units
        if x[0] > -FAR / 2 and shape.right:
            edge = fmpq(int(np.floor(ridge.places[0])) - (not shape.is_sharp))
            return fmpq(), [(fmpq(1), edge, rest / shape.right), *units]
        c = rest / ((shape.left + shape.right) or 1)
        return fmpq(), [(fmpq(1), fmpq(), c), (fmpq(-1), fmpq(), -c), *units]

    def _slopes(
        self, ridge: Ridge, corners: list[fmpq], y: Floats, height: Callable[[float], fmpq]
    ) -> list[fmpq]:
        """Each aims from where the rounded ones before it end. An endless one is the target's."""
        slopes, reached = [], y[0]
        for (a, b), wanted in zip(pairwise(corners), y[1:], strict=True):
            run = float(b - a)
            if run > FAR / 2:
                far = np.array([1.0, 2.0]) * float(max(a, b, key=abs))
                slopes.append(simplest(np.diff(ridge.curve(far))[0] / np.diff(far)[0], 1e-7))
                reached = wanted
            else:
                scale = fmpq(2) ** ceil_log2(run)
                slopes.append(height((wanted - reached) / run * float(scale)) / scale)
                reached += float(slopes[-1]) * run
        return slopes


def _before(x: Floats, place: float) -> fmpq:
    """A round number between two samples, the later of which is nearest to the place."""
    index = max(int(np.abs(x - place).argmin()), 1)
    return simplest((x[index - 1] + x[index]) / 2, (x[index] - x[index - 1]) / 4)
