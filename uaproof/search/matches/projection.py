"""Means and root mean squares over a region, where a network is a combination of fixed features.

The best combination is fitted in floats. If it errs by too much, then its error, or the sign of
its error, less the exact projection of that on the features, is a weight that shows it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from math import comb

import numpy as np
from flint import fmpq, fmpq_mat

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.analysis.regularity import between, powers
from uaproof.kernel.analysis.rules.averages import Box, Orthogonality, integral
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.ranges import Range
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import ZERO, Term, combination, compare, if_, num, total, var
from uaproof.kernel.networks.activations import Spline
from uaproof.kernel.networks.rules.degree import Degree, PieceCount
from uaproof.kernel.networks.unrolling import listed_features
from uaproof.numeric.floats import Floats
from uaproof.search.budget import Budget
from uaproof.search.completion import OPEN
from uaproof.search.formulas.calculus.drafts import Drafter
from uaproof.search.tools.boxes import mesh
from uaproof.search.tools.data import allowed, values_at
from uaproof.search.tools.elimination import independent
from uaproof.search.tools.fitting import least_squares
from uaproof.search.tools.polynomials import monomials
from uaproof.search.tools.rounding import multiple_above, simplest
from uaproof.search.tools.splines import spline

_MOST_FEATURES, _MOST_WINDOWS, _POINTS = 40, 64, 14_400
_NOISE = 1e-12
"""An error below this is taken for rounding."""


class Projection:
    """The least error of a combination, at the middles of a grid of cells in the domain.

    The features at the indices in `positive` get no negative coefficient.
    """

    def __init__(
        self,
        task: Task,
        features: Sequence[Term],
        box: Box,
        size: int = _POINTS,
        positive: Sequence[int] = (),
    ) -> None:
        self.task, self.features, self.box, self.positive = task, features, box, list(positive)
        steps = max(round(size ** (1 / len(box))), 2)
        if steps ** len(box) > 8 * _POINTS:
            raise GaveUp("There are too many inputs for a grid.")
        points = mesh(float(a) + float(b - a) * (np.arange(steps) + 0.5) / steps for a, b in box)
        self.inside = values_at([surely(task.domain)], task.inputs, points)[:, 0]
        table = values_at([*features, *task.formulas], task.inputs, points[self.inside])
        if not len(table) or not np.isfinite(table).all():
            raise GaveUp("A feature or target has no value in floating point.")
        self.design, self.targets = np.split(table, [len(features)], axis=1)
        self.rows = np.array([self._solved(target) for target in self.targets.T])

    def _solved(self, target: Floats) -> Floats:
        """Least squares; for a mean, reweighted until it is least absolute errors."""
        roots = np.ones(len(target))
        for turn in range(40 if self.task.norm == "mean" else 1):
            row = least_squares(self.design * roots[:, None], target * roots, self.positive)
            sizes = abs(target - self.design @ row)
            roots = np.maximum(sizes, sizes.mean() * max(0.7**turn, 1e-4) + 1e-300) ** -0.5
            roots /= roots.max()
        return np.asarray(row)

    def error(self, rows: Floats) -> float:
        power = 1 + (self.task.norm == "rms")
        return float((abs(self.targets - self.design @ rows.T) ** power).mean() ** (1 / power))

    def coefficients(self) -> Iterator[list[list[fmpq]]]:
        """The simplest that seem to match, then the simplest that seem to be the best."""
        least, bound, tried = self.error(self.rows), allowed(self.task), []
        aims = (least + bound) / 2, least * (1 + 1e-6) + _NOISE
        for aim in aims if least < bound * 1.001 + _NOISE else ():
            for digits in range(12):
                rows = [[simplest(v, 0.1**digits / 2) for v in row] for row in self.rows]
                if self.error(np.array([[float(v) for v in row] for row in rows])) <= aim:
                    yield from [] if rows in tried else [rows]
                    tried.append(rows)
                    break

    def correlations(self, budget: Budget) -> Iterator[Orthogonality]:
        if self.error(self.rows) < allowed(self.task) * 0.999:
            return
        if self.task.norm == "rms":
            errors = (f - self._projection(f, budget) for f in self.task.formulas)
            yield Orthogonality(tuple(errors), fmpq(1), self.box, OPEN)
            return
        sides = {name: Range(*side) for name, side in zip(self.task.inputs, self.box, strict=True)}
        for cells in (48, 720, _POINTS) if len(self.box) == 1 else (0,):
            signs = [self._signs(k, cells) for k in range(self.task.outputs)]
            shifts = [self._projection(g, budget) for g in signs]
            ends = [end for shift in shifts for end in enclose(shift, sides)[:2]]
            if None not in ends:
                peak = 1 + multiple_above(max(abs(end or fmpq()) for end in ends), fmpq(1, 10**6))
                weights = tuple(g - shift for g, shift in zip(signs, shifts, strict=True))
                if self._seems_enough(weights, peak):
                    yield Orthogonality(weights, peak, self.box, OPEN)

    def _seems_enough(self, weights: Sequence[Term], peak: fmpq) -> bool:
        gap = Projection(replace(self.task, norm="rms"), weights, self.box)
        return bool((gap.design * self.targets).mean() > float(peak) * allowed(self.task) * 0.9999)

    def _signs(self, output: int, cells: int) -> Term:
        """The sign of the error; in one input, its average over each of so many cells."""
        if not cells:
            row = [simplest(v, 1e-3) for v in self.rows[output]]
            best = combination(zip(self.features, row, strict=True))
            return if_(compare(self.task.formulas[output], ">", best), 1, -1)
        errors, signs = self.targets[:, output] - self.design @ self.rows[output], 0.0 * self.inside
        small = 1e-4 * abs(errors).mean() + _NOISE * abs(self.targets[:, output]).max() + 1e-300
        signs[self.inside] = (errors / small).clip(-1, 1)
        levels = np.round(signs.reshape(cells, -1).mean(axis=1) * 4).astype(int)
        runs = [(int(level), len(list(run))) for level, run in groupby(levels)]
        if len(runs) > 8 * _MOST_FEATURES:
            raise GaveUp("The error changes sign too often.")
        (low, high), x, end = self.box[0], var(self.task.inputs[0]), 0
        parts = [num(fmpq(runs[0][0], 4))]
        for (before, length), (after, _) in pairwise(runs):
            end += length
            test = compare(x, ">", low + (high - low) * end / cells)
            parts.append(if_(test, fmpq(after - before, 4), 0))
        return total(parts)

    def _projection(self, f: Term, budget: Budget) -> Term:
        def inner(a: Term, b: Term) -> Term:
            whole = integral(self.task, self.box, a * b)
            return normal(Drafter(budget, with_sympy=False).closed(State(), whole))

        gram = [[inner(a, b) for a in self.features] for b in self.features]
        if any(entry.op != "num" for row in gram for entry in row):
            raise GaveUp("The features have irrational inner products.")
        kept = independent([entry.data for entry in row] for row in gram)
        inverse = fmpq_mat([[gram[i][j].data for i in kept] for j in kept]).inv().tolist()
        moments = [inner(f, self.features[i]) for i in kept]
        shares = [combination(zip(moments, row, strict=True)) for row in inverse]
        return normal(total(c * self.features[i] for c, i in zip(shares, kept, strict=True)))


def obstacles(goal: Possible, box: Box, budget: Budget) -> Iterator[Step]:
    family, task = goal.family, goal.task
    features = listed_features(family, task.inputs)
    if family.hidden is None and family.widths:
        if (pieces := spline(family.activation)) is None:
            return
        degree = pieces.degree(family)
        if comb(degree + len(box), degree) > _MOST_FEATURES:
            return
        features = monomials([*map(var, task.inputs)], degree)
        if not family.bias and pieces.knots == (fmpq(),) and len(box) == len(family.widths) == 1:
            # Each kink is at the origin, so a network is one polynomial on each side of it.
            right = if_(compare(var(task.inputs[0]), ">", 0), 1, 0)
            has_constant = any(0 in powers(p) for p in pieces.pieces if p is not ZERO)
            used = [m for m in features if m.free or has_constant]
            features = [side * m for m in used for side in (right, 1 - right)]
        elif pieces.knots:
            if len(box) == 1 and None not in family.widths:
                yield from _windows(task, pieces, pieces.joints(family), features, box)
            return
        if len(family.widths) > 1:
            yield Degree(pieces, (), OPEN)
            return
    if 0 < len(features) <= _MOST_FEATURES:
        yield from Projection(task, features, box).correlations(budget)


def _windows(
    task: Task, pieces: Spline, joints: int, features: Sequence[Term], box: Box
) -> Iterator[PieceCount]:
    """The fewest equal windows, on each of which polynomials seem to err by enough."""
    [(low, high)], power = box, 1 + (task.norm == "rms")
    for count in range(joints + 1, min(4 * joints + 4, _MOST_WINDOWS) + 1):
        needed = allowed(task) * (count / (count - joints)) ** (1 / power)
        ends, least = tuple(low + (high - low) * k / count for k in range(count + 1)), np.inf
        for a, b in pairwise(ends):
            part = replace(task, domain=between(a, var(task.inputs[0]), b))
            fit = Projection(part, features, ((a, b),), 240)
            if (least := min(least, fit.error(fit.rows))) <= max(needed * 1.01, _NOISE):
                break
        else:
            aim = simplest((3 * needed + least) / 4, (least - needed) / 5)
            yield PieceCount(pieces, ends, OPEN, aim)
            return
