"""Networks by numerical fitting: Levenberg-Marquardt from many starts at once, then rounding."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.networks.activations import breaks, is_flat
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.budget import Budget
from uaproof.search.construct.widths.readout import read_out, simplified
from uaproof.search.tools.data import Data
from uaproof.search.tools.elimination import solution
from uaproof.search.tools.fitting import damped_steps, next_damping
from uaproof.search.tools.rounding import dyadic_rows

_WORK = 400_000
"""Entries in the Jacobians of one batch of starts."""
_LARGEST = 1_000_000
"""Entries in the Jacobian of one start. A smaller model gets more seeds."""
_MOST_POINTS, _STEPS = 700, 70


def fitted(family: Family, data: Data, seeds: range, budget: Budget) -> Iterator[Net]:
    """Networks that are right on the data, from one batch of starts for each seed."""
    is_exact = not data.task.classifies and not data.tolerance
    if is_exact and not breaks(family.activation):
        return
    part = data if len(data) <= _MOST_POINTS else data.take(range(0, len(data), len(data) // 400))
    for seed in seeds:
        model = _Batch(family, part, seed)
        if model.size * model.low.size * (1 + seed) > _LARGEST * (2 if seed else 1):
            return
        for layers in model.solutions(budget):
            net = simplified(family, layers[:-1], data, budget)
            if net is None and is_exact and not is_flat(family.activation):
                net = _on_its_pattern(family, layers, data, budget)
            if net is not None:
                yield net


class _Batch:
    """A batch of networks on standardised data. Each is a vector, with each bias after its row."""

    def __init__(self, family: Family, data: Data, seed: int) -> None:
        self.family, self.data, self.random = family, data, np.random.default_rng(seed)
        free = family.bias and (family.output_bias or not family.skip)
        self.centre = np.median(data.x, axis=0) * free
        spread = np.abs(data.x - self.centre)
        self.spread = np.maximum(np.quantile(spread, 0.7, axis=0), spread.max(axis=0) / 2**14)
        self.spread[self.spread == 0] = 1
        self.x = (data.x - self.centre) / self.spread
        self.forms, low, high = data.tests
        self.unit = (
            1.0 if data.task.classifies else float(np.abs(data.y - data.y.mean()).mean() or 1)
        )
        if not data.task.classifies:
            low, high = low + (high - low) / 20, high - (high - low) / 20
        self.low, self.high = low / self.unit, high / self.unit
        self.point_weights = 1 / np.abs(self.x).max(axis=1, keepdims=True).clip(4) * 4
        """Points that are far out count for less."""
        count, inputs = data.x.shape
        widest = max(4, min(count * data.y.shape[1] // 2, 120 // len(family.widths)))
        widths = [min(w or min(widest, 12), widest) for w in family.widths]
        sizes = [inputs, *widths, data.y.shape[1]]
        self.shapes = [(after, before + 1) for before, after in pairwise(sizes)]
        self.shapes[-1] = (sizes[-1], sizes[-2] + 1 + inputs * family.skip)
        self.size = sum(a * b for a, b in self.shapes)
        is_bias = [np.arange(a * b) % b == b - 1 for a, b in self.shapes]
        allowed = [family.bias] * len(widths) + [family.has_output_bias]
        self.free = np.concatenate([~b | a for b, a in zip(is_bias, allowed, strict=True)])
        self.floor = np.where(~np.concatenate(is_bias) & family.nonnegative, 0, -np.inf)
        self.breaks = breaks(family.activation) or ()
        self.smoothing = 0.0
        """How far each kink is rounded off. Fading it out avoids many poor minima."""
        self.jumps = any(not b.is_kink for b in self.breaks)

    def _layers(self, vectors: Floats) -> list[Floats]:
        parts = np.split(vectors, np.cumsum([a * b for a, b in self.shapes])[:-1], axis=1)
        return [p.reshape(-1, *shape) for p, shape in zip(parts, self.shapes, strict=True)]

    def _activation(self, z: Floats, *, soft: bool) -> tuple[Floats, Floats]:
        """Values and slopes. With `soft`, each jump is a sigmoid and each kink is smoothed."""
        if not self.breaks:
            value, ahead = evaluate(self.family.activation, {"x": np.stack([z, z + 1e-6])})
            return value, (ahead - value) * 1e6
        first = self.breaks[0]
        slope = np.full(z.shape, float(first.slopes[0]))
        value = float(first.limits[0]) + slope * (z - float(first.at))
        for b in self.breaks:
            past, jump = z - float(b.at), float(b.limits[1] - b.limits[0])
            if bend := float(b.slopes[1] - b.slopes[0]):
                size = np.hypot(past, self.smoothing * soft + 1e-300)
                value, slope = (
                    value + bend * (past + size) / 2,
                    slope + bend * (1 + past / size) / 2,
                )
            if jump:
                rise = np.tanh(past) if soft else np.sign(past)
                value, slope = value + jump * (1 + rise) / 2, slope + jump * (1 - rise * rise) / 2
        return value, slope

    def _run(
        self, vectors: Floats, *, soft: bool = True
    ) -> tuple[Floats, list[Floats], list[Floats]]:
        """The residuals, what each layer reads, and the slopes of each hidden layer."""
        *hidden, last = self._layers(vectors)
        x = np.broadcast_to(self.x, (len(vectors), *self.x.shape))
        ones, value, reads, slopes = np.ones((*x.shape[:2], 1)), x, [], []
        for rows in hidden:
            reads.append(np.concatenate([value, ones], axis=2))
            value, slope = self._activation(reads[-1] @ rows.mT, soft=soft)
            slopes.append(slope)
        reads.append(np.concatenate([value, *[x] * self.family.skip, ones], axis=2))
        tests = np.einsum("nco,rno->rnc", self.forms, reads[-1] @ last.mT)
        return (tests - tests.clip(self.low, self.high)) * self.point_weights, reads, slopes

    def _step(self, vectors: Floats, damping: Floats) -> tuple[Floats, Floats]:
        """One damped Gauss-Newton step for each start, and the loss before it."""
        residuals, reads, slopes = self._run(vectors)
        back = ((residuals != 0) * self.point_weights)[..., None] * self.forms
        blocks = []
        for k, rows in reversed(list(enumerate(self._layers(vectors)))):
            block = back[..., None] * reads[k][:, :, None, None, :]
            blocks.append(block.reshape(len(vectors), residuals[0].size, -1))
            if k:
                units = slopes[k - 1].shape[2]
                back = (back @ rows[:, None, :, :units]) * slopes[k - 1][:, :, None, :]
        jacobian = np.concatenate(blocks[::-1], axis=2) * self.free
        moved = vectors - damped_steps(jacobian, residuals.reshape(len(vectors), -1), damping)
        return np.maximum(moved, self.floor), _loss(residuals)

    def _is_done(self, vectors: Floats) -> NDArray[np.bool_]:
        residuals, task = (
            np.abs(self._run(vectors, soft=False)[0]) / self.point_weights,
            self.data.task,
        )
        allowed = float(self.data.tolerance) / self.unit
        if task.norm != "max":
            return np.asarray(np.sqrt((residuals**2).mean(axis=(1, 2))) < allowed)
        if task.classifies:
            allowed = 0.99 if self.jumps else 0.3
        else:
            allowed = max(allowed / 20, 1e-3 if self.jumps else 1e-7)
        return np.asarray(residuals.max(axis=(1, 2)) < allowed)

    def solutions(self, budget: Budget) -> Iterator[list[Floats]]:
        """The layers of each start that comes to fit, in the task's own coordinates."""
        starts = int(np.clip(_WORK // (self.low.size * self.size), 1, 48))
        vectors = self.random.normal(size=(starts, self.size)) * self.free
        vectors = np.where(self.floor == 0, np.abs(vectors), vectors)
        hidden = self.size - int(np.prod(self.shapes[-1]))
        vectors[:, hidden:] *= np.resize([1 / 4, 1 / 4, 1 if self.breaks else 16], (starts, 1))
        damping, offered = np.ones(starts), 0
        for step in range(1, _STEPS * (1 if self.data.task.classifies else 3) + 1):
            budget.tick()
            self.smoothing = 2 * 0.9**step if step < _STEPS - 10 else 0.0
            with np.errstate(all="ignore"):
                moved, before = self._step(vectors, damping)
                better = _loss(self._run(moved)[0]) < before
                vectors = np.where(better[:, None], moved, vectors)
                done = self._is_done(vectors) if step % 3 == 1 else np.zeros(len(vectors), bool)
            damping = next_damping(damping, better).clip(before / 100 + 1e-9, 1e7)
            if self.jumps and step % 7 == 0 and 10 < step < _STEPS:
                vectors[:, :hidden] *= 2
                damping = damping.clip(max=1)
            for vector in vectors[done][: 4 - offered]:
                offered += 1
                yield self._unscaled(vector)
            kept = np.flatnonzero(~done)
            if step in (20, 40, 80):
                kept = kept[np.argsort(before[kept], kind="stable")[: max(2, len(kept) // 2)]]
            if offered == 4 or not len(kept):
                return
            vectors, damping = vectors[kept], damping[kept]

    def _unscaled(self, vector: Floats) -> list[Floats]:
        layers = [rows[0].copy() for rows in self._layers(vector[None])]
        layers[0][:, :-1] /= self.spread
        layers[0][:, -1] -= layers[0][:, :-1] @ self.centre
        return [*layers[:-1], layers[-1] * self.unit]


def _loss(residuals: Floats) -> Floats:
    return np.asarray(np.nan_to_num((residuals**2).sum(axis=(1, 2)), nan=np.inf))


def _on_its_pattern(family: Family, layers: list[Floats], data: Data, budget: Budget) -> Net | None:
    """Make a fit of values exact. On its own pieces a network is affine in its first layer."""
    found, later = breaks(family.activation) or (), [dyadic_rows(rows, 16) for rows in layers[1:]]
    cuts = [float(b.at) for b in found]
    lines = [(b.slopes[0], b.limits[0] - b.slopes[0] * b.at) for b in found]
    lines.append((found[-1].slopes[1], found[-1].limits[1] - found[-1].slopes[1] * found[-1].at))
    start, (units, size) = dyadic_rows(layers[0], 30), layers[0].shape
    outputs, equations = len(later[-1]), []
    extra = len(data.task.inputs) * family.skip + family.has_output_bias
    for point, x, wanted in zip(data.points, data.x, data.targets, strict=True):
        budget.tick()
        # Each value is a column: its slope in each pre-activation of the first layer, then itself.
        own = [sum(map(fmpq.__mul__, row, (*point, fmpq(1))), fmpq()) for row in start]
        value = np.array([[*(fmpq(i == j) for i in range(units)), own[j]] for j in range(units)])
        z = layers[0] @ np.append(x, 1)
        for rows, floats in zip(later, layers[1:], strict=True):
            line = np.array([lines[k] for k in np.searchsorted(cuts, z)])
            value = value * line[:, :1]
            value[:, -1] += line[:, 1]
            value = np.array(rows)[:, : len(z)] @ value
            value[:, -1] += np.array(rows)[:, -1]
            z = floats[:, : len(z)] @ evaluate(family.activation, {"x": z}) + floats[:, -1]
        reads = [*point, fmpq(family.bias)]
        direct = [fmpq(1)] * family.has_output_bias + list(point) * family.skip
        for k, row in enumerate(value.tolist()):
            rest = [v * (j == k) for j in range(outputs) for v in direct]
            equations.append(
                [*rest, *(s * v for s in row[:-1] for v in reads), wanted[k] - row[-1]]
            )
    if (changes := solution(equations, extra * outputs + units * size)) is None:
        return None
    change = iter(changes[extra * outputs :])
    first = [[w + next(change) for w in row] for row in start]
    return read_out(family, [first, *later[:-1]], data, budget)
