"""The convex relaxation of a circuit on one box, and good duals for it (alpha- and beta-CROWN).

Units that cannot bend are multiplied out. Arrays have a column for each branch, in float32.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uaproof.errors import GaveUp
from uaproof.kernel.networks.bounds.arrays import Array, Indices
from uaproof.kernel.networks.bounds.curves import RELU, Curve
from uaproof.kernel.networks.bounds.domains import Domain
from uaproof.kernel.networks.bounds.propagation import Bounds
from uaproof.search.trained.points import farthest, quick

Singles = NDArray[Any]
"""Of float32, which numpy's types lose track of."""
_MOST_WEIGHTS = 1 << 26
"""A relaxation with more would pass the limit on memory."""
_RATE, _DECAY, _FORGETTING = 0.25, 0.9, 0.5
"""Adam's first step, the ratio of each to the last, and the share of the newest gradient."""
_MULTIPLIER_RATE = 0.5
"""A multiplier's step, beside the gain of its unit and the mean gain of its layer."""
_HUGE = np.float32(1e30)


class Layer(NamedTuple):
    """The units of one block that may bend, as sums of the inputs and of earlier such units."""

    block: int
    curve: Curve
    own: slice
    """Their places among all the units that may bend."""
    weights: Singles
    bias: Singles


class Optimum(NamedTuple):
    """The best that was found on each branch."""

    bound: Singles
    parameters: Singles
    """What is optimised: for a relu, its lower slope, or its multiplier once it is split."""
    multipliers: Singles
    tilts: Singles
    gains: Singles
    """The coefficient on the value of each unit."""
    sums: Singles
    """The mean, over the steps, of the sums before each unit at the relaxation's best point."""
    points: Singles
    """That mean point."""


class _Pass(NamedTuple):
    """A backward pass, in which each unit's value is taken as slope * sum + lift."""

    bound: Singles
    """The constant of the bound."""
    slopes: Singles
    lifts: Singles
    tilts: Singles
    peaks: list[tuple[slice, Singles]]
    """For the units of each smooth layer, where the conjugate is attained."""


class Relaxed:
    def __init__(self, bounds: Bounds, domain: Domain) -> None:
        self.bounds, self.domain, self.inputs = bounds, domain, len(domain.names)
        circuit = bounds.circuit
        self.layers: list[Layer] = []
        self._bending: dict[int, tuple[Indices, slice]] = {}
        """For each block that has a layer: its units that may bend, and their places."""
        count, numbers = 0, [np.empty(0, np.int64)]
        for number in bounds.relaxations:
            own = np.flatnonzero(bounds.may_bend(number))
            if not len(own):
                continue
            places = slice(count, count + len(own))
            count = places.stop
            if count * (count + self.inputs) > _MOST_WEIGHTS:
                raise GaveUp("Too many units may bend.")
            curve = quick(circuit.blocks[number].curve or RELU)
            self.layers.append(Layer(number, curve, places, *self._sums(number, own, places.start)))
            self._bending[number] = own, places
            numbers.append(own + circuit.starts[number])
        self.units: Indices = np.concatenate(numbers)
        last = len(circuit.blocks) - 1
        self.objectives = self._sums(last, np.arange(len(circuit.objectives)), count)
        self._centre = ((domain.high + domain.low).T / 2).astype(np.float32)
        self._radius = ((domain.high - domain.low).T / 2).astype(np.float32)

    def _sums(self, top: int, own: Indices, earlier: int) -> tuple[Singles, Singles]:
        """The weights of some units of block `top` on the inputs and on the `earlier` units that
        may bend, and their biases."""
        blocks = self.bounds.circuit.blocks
        weights, bias = np.zeros((len(own), self.inputs + earlier), np.float32), np.zeros(len(own))
        pending = {top: np.zeros((len(own), len(blocks[top].bias)))}
        pending[top][np.arange(len(own)), own] = 1
        for number in range(top, 0, -1):
            if (gains := pending.pop(number, None)) is None:
                continue
            if number < top and blocks[number].curve:
                units, places = self._bending.get(number, ([], slice(0)))
                weights[:, self.inputs :][:, places] = gains[:, units]
                gains = gains * (self.bounds.relaxations[number].low >= 0)
                gains[:, units] = 0
            bias += gains @ blocks[number].bias
            for source, matrix in blocks[number].sources:
                pending[source] = pending.get(source, 0) + matrix.backward(gains)
        weights[:, : self.inputs] = pending.get(0, 0)
        return weights, bias.astype(np.float32)[:, None]

    def work(self, branches: int, steps: int) -> float:
        """What a descent counts for: a fit to measured microseconds."""
        weights = sum(layer.weights.size for layer in self.layers)
        arithmetic = len(self.units) / 70 + weights / 20_000
        return steps * (60 + 25 * len(self.layers) + branches * arithmetic)

    def sizes(self, low: Array, high: Array) -> Array:
        """How large the terms of each objective may be, if the units are between these rows."""
        matrix, constants = self.objectives
        low, high = np.hstack([self.domain.low, low]), np.hstack([self.domain.high, high])
        return np.asarray(np.abs(matrix) @ np.maximum(-low, high)[0] + np.abs(constants[:, 0]))

    def first_parameters(self, low: Array, high: Array) -> Singles:
        """A lower slope of 1 for a relu that is mostly on, and 0 for every other parameter."""
        parameters = np.zeros(low.shape, np.float32)
        for layer in self.layers:
            if layer.curve is RELU and layer.own.stop <= len(low):
                parameters[layer.own] = (high > -low)[layer.own]
        return parameters

    def farthest(self, slopes: Singles) -> Singles:
        if self.domain.ball:
            return farthest(self.domain, slopes.T.astype(np.float64)).T.astype(np.float32)
        return self._centre + self._radius * np.sign(slopes)


class Descent:
    """Adam on the duals of a batch of branches. Each bounds a weighted sum of some objectives."""

    def __init__(self, relaxed: Relaxed, low: Array, high: Array) -> None:
        """The ends have a row for each unit, or for those before some layer."""
        self.relaxed, self.inputs = relaxed, relaxed.inputs
        self.layers = [layer for layer in relaxed.layers if layer.own.stop <= len(low)]
        self.low, self.high = low.astype(np.float32), high.astype(np.float32)
        above, below = np.maximum(self.high, 0), np.maximum(-self.low, 0)
        self.chord = above / (above + below + 1 / _HUGE)
        self.gap = self.chord * below
        self.free = (self.gap > 0).astype(np.float32)
        """1 for a relu that may still bend."""
        self.sides = (low >= 0).astype(np.float32) - (high <= 0)
        """For a relu that is split, 1 if it is on and -1 if it is off."""
        self.least, self.most = np.zeros_like(self.gap), 1 + (1 - self.free) * _HUGE
        """The range of each parameter."""
        for layer in self.layers:
            if layer.curve is not RELU:  # its parameter is an offset to the tilt of the chord
                own, f = layer.own, layer.curve.value
                self.chord[own] = np.nan_to_num((f(high[own]) - f(low[own])) / (high - low)[own])
                self.sides[own], self.free[own] = 1, 0
                self.least[own], self.most[own] = -_HUGE, _HUGE
        self.fixed = self.chord * (1 - self.free)

    def run(
        self,
        rows: tuple[Singles, Singles],
        weights: Singles | None,
        parameters: Singles,
        steps: int,
        goal: Any,
    ) -> Optimum:
        """Lower the bound on weights * (rows * values + constants), until all are below `goal`.

        Weights that are 0 stay so, and the others keep their sum. With none, a branch has one row.
        """
        (matrix, constants), inputs = rows, self.inputs
        is_plain = weights is None
        weights = np.ones((1, len(matrix)), np.float32) if weights is None else weights
        has_choice = (weights > 0).sum(axis=0).max() > 1
        best: list[Singles] = []
        mean_sums, mean_point = _Mean(), _Mean()
        for step in range(steps):
            gains = matrix.T.copy() if is_plain else matrix.T @ weights
            backward = self._backward(gains, parameters)
            point = self.relaxed.farthest(gains[:inputs])
            bound = backward.bound + _dots(gains[:inputs], point)
            bound += constants[:, 0] if is_plain else constants[:, 0] @ weights
            best = _better(best, [bound, parameters, weights, backward.tilts, gains[inputs:]])
            sums, values = self._forward(point, backward)
            mean_sums.add(sums)
            mean_point.add(point)
            if step == steps - 1 or (best[0] < goal).all():
                break
            if step == 0:
                adam = _Adam(self._rates(gains[inputs:]))
            for own, peak in backward.peaks:
                sums[own] -= peak
            gradient = sums * (np.minimum(gains[inputs:], 0) * self.free + self.sides)
            moved = parameters - adam.step(gradient)
            parameters = np.minimum(np.maximum(moved, self.least), self.most)
            if has_choice:
                weights = _shifted(weights, matrix @ values + constants, _DECAY**step)
        return Optimum._make([*best, mean_sums.value, mean_point.value])

    def _backward(self, gains: Singles, parameters: Singles) -> _Pass:
        """It adds to the gains what each layer passes back."""
        slopes, tilts = self.fixed + self.free * parameters, self.sides * parameters
        lifts, bound = np.empty_like(parameters), np.zeros(parameters.shape[1], np.float32)
        peaks = []
        for layer in reversed(self.layers):
            own, end = layer.own, self.inputs + layer.own.start
            gain = gains[self.inputs :][own]
            if layer.curve is RELU:
                rises = (gain > 0).astype(np.float32)
                slopes[own] += rises * (self.chord[own] - slopes[own])
                np.multiply(self.gap[own], rises, out=lifts[own])
                tilts[own] += gain * slopes[own]
            else:
                offset, f = tilts[own].copy(), layer.curve.value
                tilts[own] += gain * slopes[own]
                a, b = layer.curve.peaks(gain, tilts[own], self.low[own], self.high[own])[:2]
                peak = np.where(gain * (f(a) - f(b)) > tilts[own] * (a - b), a, b)
                lifts[own] = f(peak) - slopes[own] * peak
                bound -= _dots(offset, peak)
                peaks.append((own, peak))
            bound += _dots(gain, lifts[own]) + layer.bias[:, 0] @ tilts[own]
            gains[:end] += layer.weights.T @ tilts[own]
        return _Pass(bound, slopes, lifts, tilts, peaks)

    def _forward(self, point: Singles, backward: _Pass) -> tuple[Singles, Singles]:
        """The sums before the units at a point, and the point followed by their relaxed values."""
        sums = np.empty_like(backward.slopes)
        values = np.empty((self.inputs + len(sums), sums.shape[1]), np.float32)
        values[: self.inputs] = point
        for layer in self.layers:
            own, end = layer.own, self.inputs + layer.own.start
            np.add(layer.weights @ values[:end], layer.bias, out=sums[own])
            values[self.inputs :][own] = backward.slopes[own] * sums[own] + backward.lifts[own]
        return sums, values

    def _rates(self, gains: Singles) -> Singles:
        """A slope moves on the scale of 1, and a multiplier on that of its layer's gains."""
        scales = np.abs(gains)
        for layer in self.layers:
            own = layer.own
            scales[own] = (scales[own] + scales[own].mean(axis=0)) * _MULTIPLIER_RATE
            if layer.curve is not RELU:
                scales[own] *= np.abs(self.chord[own]) / 2
        return np.asarray(self.free + (1 - self.free) * scales)


class _Adam:
    """Steps along a recent mean of gradients, over the root of the mean of all their squares."""

    def __init__(self, rates: Singles) -> None:
        self.rates, self.count = rates, 0
        self.mean, self.squares = np.zeros_like(rates), np.zeros_like(rates)

    def step(self, gradient: Singles) -> Singles:
        self.mean += np.float32(_FORGETTING) * (gradient - self.mean)
        self.squares += gradient * gradient
        rate = _RATE * _DECAY**self.count
        self.count += 1
        rate *= self.count**0.5 / (1 - (1 - _FORGETTING) ** self.count)
        return np.asarray(rate * self.rates * self.mean / (np.sqrt(self.squares) + 1e-18))


class _Mean:
    """A mean in which the k-th array counts k times."""

    def __init__(self) -> None:
        self.total: Any = 0
        self.count = 0

    def add(self, array: Singles) -> None:
        self.count += 1
        self.total += self.count * array

    @property
    def value(self) -> Singles:
        return np.asarray(self.total / (self.count * (self.count + 1) // 2))


def _dots(first: Singles, second: Singles) -> Singles:
    """The dot product of each column with its like."""
    return np.asarray(np.einsum("ij,ij->j", first, second))


def _better(best: list[Singles], found: list[Singles]) -> list[Singles]:
    """For each branch, the arrays that go with the lower bound, which is the first of them."""
    if not best:
        return [part.copy() for part in found]
    is_better = found[0] < best[0]
    for kept, part in zip(best, found, strict=True):
        np.copyto(kept, part, where=is_better)
    return best


def _shifted(weights: Singles, objectives: Singles, rate: float) -> Singles:
    """A step of exponentiated gradient descent, towards the objectives that are lowest."""
    gaps = (objectives - (weights * objectives).sum(axis=0)) * (weights > 0)
    scale = np.sqrt((weights * gaps * gaps).sum(axis=0)) + np.float32(1e-20)
    moved = weights * np.exp(np.clip(-0.4 * rate * gaps / scale, -1, 1))
    moved = np.maximum(moved, np.float32(1e-4) * (weights > 0))
    return np.asarray(moved / moved.sum(axis=0), np.float32)
