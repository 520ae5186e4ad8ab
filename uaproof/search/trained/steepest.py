"""Counterexamples to monotonicity and Lipschitz bounds: a short step where it is steepest."""

from collections.abc import Iterator

import numpy as np
from flint import fmpq

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import TRUE, all_of, num
from uaproof.kernel.networks.bounds.arrays import Array
from uaproof.kernel.networks.bounds.slopes import DUAL, Gap, gaps
from uaproof.kernel.networks.bounds.trees import batch_size
from uaproof.search.budget import Sample
from uaproof.search.tools.boxes import finite_box
from uaproof.search.tools.rounding import significant
from uaproof.search.trained.points import Evaluation

_FAR = 10.0
"""Where to look, along an axis that has no end."""
_ROUNDS, _TRIALS = 400, 12
"""The batches of points after which it gives up, and the steep points that it tests exactly."""
_SURVIVORS = 8
"""The steepest points of a batch, from which half of the next one is drawn."""
_OVERHANG = 0.25
"""Points are drawn this far beyond each side and clipped, so that many lie on faces."""
_MOST_DIGITS = 7
"""The shortest step is 10 to the minus this. A long one reads better, but may leave the cell."""


class SteepestSearch:
    """The gradient is constant on cells, so points mutate at random and the steepest survive."""

    done, bound = 0.0, np.inf

    def __init__(self, state: State) -> None:
        self.state = state
        self.gaps = [gap for gap in gaps(state) if gap.order]
        self.survivors: dict[Gap, Array] = {}
        self.slope = 0.0
        """The steepest that it has seen."""
        self.random = np.random.default_rng(0)
        self.work, self.rounds, self.trials = 0.0, 0, 0

    def advance(self) -> Sample | None:
        gap = self.gaps[self.rounds % len(self.gaps)]
        self.rounds += 1
        if self.rounds > _ROUNDS or self.trials > _TRIALS:
            raise GaveUp("No place was found where the gradient is too large.")
        try:
            circuit = gap.pair.circuit
        except Rejected as error:
            raise GaveUp("The gradient has no bounds.") from error
        points = self._next_points(gap, batch_size(circuit))
        self.work += 50 * len(circuit.blocks) + len(points) * circuit.starts[-1] / 10
        return self.try_points(gap, points)

    def try_points(self, gap: Gap, points: Array) -> Sample | None:
        """A solution next to the steepest of these points, if that is too steep."""
        slopes = self._gradients(gap, points)
        may_rise, may_fall = gap.signs
        pulls = np.maximum(
            np.where(may_rise, slopes, -np.inf), np.where(may_fall, -slopes, -np.inf)
        )
        sizes = np.linalg.norm(np.maximum(pulls, 0), DUAL[gap.order or 2], axis=1)
        ranking = np.argsort(-np.where(sizes > 0, sizes, pulls.max(axis=1)))
        self.survivors[gap] = points[ranking[:_SURVIVORS]]
        best = ranking[0]
        self.slope = max(self.slope, float(sizes[best]))
        if not sizes[best] > float(gap.limit):
            return None
        self.trials += 1
        return self._step(gap, points[best], np.sign(slopes[best]) * np.maximum(pulls[best], 0))

    def _gradients(self, gap: Gap, points: Array) -> Array:
        """Of the gap's one row at each point, or of a random unit vector times its rows."""
        mixes = np.ones((len(points), 1))
        if len(gap.rows) > 1:
            mixes = self.random.normal(size=(len(points), len(gap.rows)))
            mixes /= np.linalg.norm(mixes, axis=1, keepdims=True)
        pair = gap.pair
        return Evaluation(pair.circuit, points).gradients(mixes @ pair.rows, pair.span[-1])

    def _next_points(self, gap: Gap, count: int) -> Array:
        low, high = finite_box(gap.boxes.low, gap.boxes.high, _FAR)
        shares = self.random.uniform(-_OVERHANG, 1 + _OVERHANG, (count, low.size))
        points = low + shares * (high - low)
        if gap in self.survivors:
            parents = np.resize(self.survivors[gap], points[::2].shape)
            reach = self.random.random((len(parents), 1)) ** 2 / 2
            points[::2] = parents + reach * (points[::2] - parents)
            points[0] = parents[0]
        return np.clip(points, low, high)

    def _step(self, gap: Gap, point: Array, gradient: Array) -> Sample | None:
        """Two arguments near the point, apart in the direction that gains most for its norm."""
        direction = gradient / np.abs(gradient).max()
        if gap.order == 1:
            direction = np.trunc(direction)
        elif gap.order == np.inf:
            direction = np.sign(direction)
        wanted = all_of(self.state.conditions())
        arguments = (*gap.arguments[0], *gap.arguments[1])
        for ends in _segments(gap, point, direction):
            values = {
                argument.data: num(_decimal(value))
                for argument, value in zip(arguments, ends.tolist(), strict=True)
                if argument.op == "var"
            }
            if normal(wanted, values) is TRUE:
                return Sample(values)
        return None


def _decimal(value: float) -> fmpq:
    """Without the roundings of floats, which would put a point on a face outside its box."""
    return significant(value, 14) if abs(value) > 1e-15 else fmpq()


def _segments(gap: Gap, point: Array, direction: Array) -> Iterator[Array]:
    """Ever shorter steps within the box, each as its end and then its start."""
    for digits in range(1, _MOST_DIGITS + 1):
        step = direction.round(digits + 1) / 10**digits
        low = gap.boxes.low[0] - np.minimum(step, 0)
        high = gap.boxes.high[0] - np.maximum(step, 0)
        start = np.clip(point.round(digits + 1), low, high)
        yield np.concatenate([start + step, start])
