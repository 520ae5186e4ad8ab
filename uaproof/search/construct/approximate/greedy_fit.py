"""Grow a network unit by unit until it fits, and round its weights as far as they allow."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise

import numpy as np
from flint import fmpq

from uaproof.kernel.claims.networks import Net
from uaproof.numeric.floats import Floats, forward
from uaproof.search.budget import Budget
from uaproof.search.construct.approximate.problem import Problem
from uaproof.search.construct.approximate.variable_projection import (
    HiddenWeights,
    Model,
    VariableProjection,
)
from uaproof.search.tools.layers import layer
from uaproof.search.tools.rounding import dyadic, simplest
from uaproof.search.tools.splines import knots, spline

_MOST_UNITS, _MOST_WEIGHTS = 96, 700
_WORK = 0.25
"""The `Descent.work` that one unit of effort allows."""


def networks(problem: Problem, most: int | None, effort: int, budget: Budget) -> Iterator[Net]:
    """Networks that seem to match, with few units first, and at `most` so many."""
    pieces = spline(problem.family.activation)
    if most == 0 or (pieces is not None and not any(piece.free for piece in pieces.pieces)):
        return
    fit = _GreedyFit(problem, effort, budget)
    with suppress(np.linalg.LinAlgError):
        for model in fit.models(_MOST_UNITS if most is None else most):
            if (close := fit.refitted(model)) and (net := fit.rounded(close)):
                yield net
                fit.aim *= 0.8
    if np.isfinite(fit.least):
        budget.note(f"The closest network that fitting found errs by about {fit.least:.3g}.")


def identities(problem: Problem, budget: Budget) -> Iterator[Net]:
    """Networks of a few units with simple weights that seem to be the target itself."""
    if spline(problem.family.activation) is not None or len(problem.points[0]) > 4:
        return
    fit = _GreedyFit(problem, 2, budget)
    fit.descent.ridge, near = 1e-14, np.abs(fit.descent.points).max(axis=1) < 3
    fit.descent.shares = near / max(near.sum(), 1)
    with suppress(np.linalg.LinAlgError):
        for model in fit.models(3):
            if model.loss < 1e-3:
                close = fit.descent.descend(model, 60)[0]
                net = fit.network(close.hidden, close.output, lambda v: simplest(v, 1e-4))
                if problem.error(net) < 1e-9 * (1 + np.abs(problem.targets).max()):
                    yield net


class _GreedyFit:
    """The inputs are scaled to about [-1, 1] while fitting."""

    def __init__(self, problem: Problem, effort: int, budget: Budget) -> None:
        self.problem, self.family, self.limit = problem, problem.family, effort * _WORK
        self.random = np.random.default_rng(0)
        self.aim, self.least = 0.97 * problem.tolerance, np.inf
        points, targets = problem.few
        tail = 0 if problem.is_bounded else 0.2
        low, high = np.quantile(points, [tail, 1 - tail], axis=0)
        self.centre = (low + high) / 2 * self.family.has_output_bias
        self.scale = np.maximum(high - self.centre, self.centre - low)
        self.scale[self.scale == 0] = 1
        # Large output weights cost accuracy in float32, unless the target needs them.
        ridge = min(3e-7, problem.tolerance * 1e-3 / (1 + np.ptp(targets)))
        self.descent = VariableProjection(self.family, self._scaled(points), targets, ridge, budget)
        marks = [float(k) for k in knots(self.family.activation)] or [0.0]
        self.middle = marks[len(marks) // 2] * self.family.bias
        """Where the activation bends."""

    def _scaled(self, points: Floats) -> Floats:
        return np.asarray((points - self.centre) / self.scale)

    def models(self, most: int) -> Iterator[Model]:
        """Least-squares fits at growing widths, and then more at the widest."""
        count, best, turn = 0, None, 0
        inputs, descent = len(self.scale), self.descent
        while descent.work < self.limit:
            wider = self._widths(count + 1 + count // 8 + 2 * (count // 24))
            weights = sum((a + 1) * b for a, b in pairwise([inputs, *wider]))
            if sum(wider) <= most and weights <= _MOST_WEIGHTS and wider != self._widths(count):
                count = max(wider)
            elif sum(nearer := self._widths(count + 1)) <= most and nearer != self._widths(count):
                if weights > _MOST_WEIGHTS:
                    return
                count += 1
            elif not all(self._widths(count)) or (turn := turn + 1) > 60:
                return
            if self.problem.tolerance:
                descent.reset()
            widths = self._widths(count)
            starts = [self._fresh(widths, turn + k) for k in range(1 + (count < 12))]
            starts += [self._grown(best, widths)] if best is not None else []
            tried = [descent.descend(m, 12)[0] for m in map(descent.model, starts) if m is not None]
            if tried:
                model = descent.descend(min(tried, key=lambda m: m.loss), 50, 1e-4)[0]
                if not turn or best is None or model.loss < best.loss:
                    best = model
                self.least = min(self.least, self.problem.size(model.errors))
                yield model

    def _widths(self, count: int) -> list[int]:
        return [count if width is None else min(width, count) for width in self.family.widths]

    def _units(self, below: Floats, count: int, steepness: Floats | float) -> Floats:
        """Units with random directions that bend at points spread through the data."""
        ways = self.random.normal(size=(count, below.shape[1]))
        ways = np.abs(ways) if self.family.nonnegative else ways
        sums = below @ ways.T
        low, high = np.quantile(sums, [0.15, 0.85], axis=0)
        ways *= (1.4 * steepness / (high - low + 1e-9))[:, None]
        places = (self.random.permutation(count) + self.random.uniform(0.3, 0.7)) / count
        sums = np.sort(below @ ways.T * np.sign(ways[:, 0]), axis=0) * np.sign(ways[:, 0])
        bias = self.middle - sums[(places * len(sums)).astype(int), np.arange(count)]
        return np.column_stack([ways, bias * self.family.bias])

    def _fresh(self, widths: list[int], turn: int) -> HiddenWeights:
        steep = max(widths[0] ** (1 / len(self.scale)) / len(widths) ** 2, 1)
        steepness = (steep, 1, 0.25, 2 * steep, 0.5, 0.06)[turn % 6]
        hidden: HiddenWeights = []
        for width in widths:
            below = np.nan_to_num(self.descent.layers(hidden, self.descent.points)[1][-1])
            hidden.append(self._units(below, width, 1 if hidden else steepness))
        return hidden

    def _grown(self, model: Model, widths: list[int]) -> HiddenWeights:
        """The model with more units; or, at the same widths, with one of them drawn afresh."""
        descent, hidden = self.descent, list(model.hidden)
        if [len(rows) for rows in hidden] == widths:
            hidden[-1] = hidden[-1][np.sort(self.random.permutation(widths[-1])[1:])]
        for k, width in enumerate(widths[:-1]):
            below = descent.layers(hidden[:k], descent.points)[1][-1]
            new = self._units(below, width - len(hidden[k]), 1)
            hidden[k] = np.vstack([hidden[k], new])
            hidden[k + 1] = np.insert(hidden[k + 1], [-1] * len(new), 0.01, axis=1)
        while len(hidden[-1]) < widths[-1] and (now := descent.model(hidden)) is not None:
            below = now.values[-2]
            pool = self._units(below, 48, 2.0 ** self.random.uniform(-1, 5, 48))
            # Some candidates bend where the error is largest, and may be much steeper.
            pool[:16] *= 2.0 ** self.random.uniform(0, 5, (16, 1))
            worst = below[np.abs(now.errors).max(axis=1).argmax()]
            pool[:20, -1] = (self.middle - pool[:20, :-1] @ worst) * self.family.bias
            columns = descent.layers([pool], below)[1][-1] * np.sqrt(descent.shares)[:, None]
            basis = now.basis[: len(below)]
            columns -= basis @ (basis.T @ columns)
            pull = now.residual[: len(below)].T @ columns
            gains = (pull.clip(0) if self.family.nonnegative else pull) ** 2
            gains = gains.sum(axis=0) / ((columns**2).sum(axis=0) + 1e-12)
            hidden[-1] = np.vstack([hidden[-1], pool[np.nan_to_num(gains).argmax()]])
        return hidden

    def refitted(self, model: Model) -> Model | None:
        """The model, refitted in the task's norm, if that brings it within the aim everywhere."""
        descent, problem, norm = self.descent, self.problem, self.problem.goal.task.norm
        slack = 1.6 if norm == "mean" else 1
        damping, scaled = 1e-4, self._scaled(problem.points)
        for turn in range(120 if model.loss < slack * self.aim else 0):
            if problem.size(model.errors) <= self.aim * (0.92 if turn < 50 else 1):
                features = descent.features(descent.layers(model.hidden, scaled)[1])
                errors = problem.targets - features @ model.output
                if problem.size(errors) <= self.aim:
                    return model
                if norm == "max":
                    sizes = np.abs(errors).max(axis=1)
                    over = np.flatnonzero(~(sizes <= self.aim))
                    worst = over[np.argsort(-sizes[over])[:: len(over) // 12 + 1]]
                    descent.add(scaled[worst], problem.targets[worst])
                    model = descent.model(model.hidden) or model
            if norm == "rms" or descent.work > 1.5 * self.limit:
                break
            model, damping = descent.descend(descent.reweigh(model, norm), 1, damping)
            self.least = min(self.least, problem.size(model.errors))
            if norm == "max" and turn > 3 and model.loss > self.aim * (1 + 2 / turn):
                break
        return None

    def _original(self, hidden: HiddenWeights) -> HiddenWeights:
        """The weights for inputs that are not scaled."""
        weights = hidden[0][:, :-1] / self.scale
        return [np.column_stack([weights, hidden[0][:, -1] - weights @ self.centre]), *hidden[1:]]

    def network(self, hidden: HiddenWeights, output: Floats, exact: Callable[[float], fmpq]) -> Net:
        family, width = self.family, len(hidden[-1])
        layers = [
            layer([[exact(v) for v in row] for row in rows], family.activation)
            for rows in self._original(hidden)
        ]
        direct = output[width : width + len(self.scale) * family.skip].T
        direct = direct / self.scale if family.skip else direct
        bias = output[-1] * family.has_output_bias - (direct @ self.centre if family.skip else 0)
        rows = [[exact(v) for v in row] for row in np.column_stack([output[:width].T, bias])]
        skip = [[exact(v) for v in row] for row in direct] if family.skip else None
        return Net(self.problem.goal.task.inputs, (*layers, layer(rows, skip=skip)))

    def rounded(self, model: Model) -> Net | None:
        """The shortest dyadic weights that keep some margin. The outputs are fitted again."""
        problem, descent = self.problem, self.descent
        error = problem.size(model.errors)
        limit = max((error + 2 * problem.tolerance) / 3, 0.9 * problem.tolerance)
        limit = max(limit, self.aim) if error > 0.8 * self.aim else limit
        first = int(np.log2(self.scale.max())) if self.scale.max() < 1 else 0
        for bits in range(max(first, -2), 44):
            hidden = [
                np.round(rows * 2.0**bits) / 2.0**bits for rows in self._original(model.hidden)
            ]
            shifted = hidden[0][:, -1] + hidden[0][:, :-1] @ self.centre
            hidden[0] = np.column_stack([hidden[0][:, :-1] * self.scale, shifted])
            near = descent.model(hidden)
            if near is None or problem.size(near.errors) > limit:
                continue
            for more in range(bits, bits + 24):
                net = self.network(hidden, near.output, partial(dyadic, bits=more))
                if problem.size(forward(net, problem.few[0]) - problem.few[1]) <= limit:
                    if problem.error(net) <= limit:
                        return net
                    if problem.size(near.errors) > 0.99 * limit or more > bits + 12:
                        break
        return None
