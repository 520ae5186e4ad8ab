"""Seeded sampling and hill climbing in floats, to suggest points and to rule out false lemmas."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from uaproof.kernel.core.polynomials import summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import NEG, NIL, POS, Term
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.budget import Budget
from uaproof.search.formulas.boxes.closed_forms import arguments
from uaproof.search.tools.boxes import float_box
from uaproof.search.tools.polynomials import zero_of

Points = dict[str, Floats]
_FAR = 1e300


class Space:
    """The box around a state's solutions, for drawing points."""

    def __init__(self, state: State, names: Sequence[str]) -> None:
        self.names = names
        low, high = float_box(state, names)
        self.low, self.high = low.clip(max=_FAR), high.clip(min=-_FAR)
        self.random = np.random.default_rng(0)

    def named(self, points: Floats) -> Points:
        return dict(zip(self.names, np.moveaxis(points, -1, 0), strict=True))

    def draw(self, count: int, terms: Sequence[Term] = (), *, far: bool = True) -> Floats:
        """Points at every scale, on the faces, and where an argument in the terms is near 0."""
        random, shape = self.random, (count, len(self.names))
        scales = 10 ** random.uniform(-1, 1, (count, 1))
        if far:
            scales[::4] = 10 ** random.uniform(-6, 12, scales[::4].shape)
            scales[::28] **= 20
        free = random.normal(size=shape) * scales
        free[::5] = np.round(2 * free[::5]) / 2
        shares = random.uniform(-0.02, 1.02, shape)
        shares[::33] = shares[::33].round()
        with np.errstate(all="ignore"):
            even = self.low + (self.high - self.low) * shares
        near = np.where(np.isfinite(self.low), self.low + abs(free), self.high - abs(free))
        free = np.where((self.low <= free) & (free <= self.high), free, near)
        points = np.where(np.isfinite(even) & (random.random((count, 1)) < 0.9), even, free)
        self._seed(points[1::3], terms)
        return points.clip(self.low, self.high)

    def _seed(self, points: Floats, terms: Sequence[Term]) -> None:
        inner = arguments(terms)[: len(points)]
        for k, argument in enumerate(inner):
            chosen = points[k :: len(inner)]
            for axis, name in enumerate(self.names):
                if (found := zero_of(argument, name)) is not None:
                    zero, slope = (evaluate(t, self.named(chosen)) for t in found)
                    offset = self.random.normal(size=len(chosen)) * 3
                    offset[::8] = 0
                    with np.errstate(all="ignore"):
                        moved = zero + offset / slope
                    chosen[:, axis] = np.where(np.isfinite(moved), moved, chosen[:, axis])
                    break

    def climb(
        self, height: Callable[[Points], Floats], points: Floats, rounds: int, budget: Budget
    ) -> tuple[Floats, Floats]:
        """Points that are higher than the highest of these, with their heights, best first."""
        heights = np.nan_to_num(height(self.named(points)), nan=-np.inf)
        order = np.argsort(-heights, kind="stable")[[0, 1, 2, 4, 8, 16, 32, 64]]
        points, heights, rows = points[order], heights[order], np.arange(len(order))
        width = self.high - self.low
        reach = np.where(np.isfinite(width), width, 1 + abs(points)) / 8
        for _ in range(rounds):
            budget.tick()
            shape = len(points), 48, len(self.names)
            scales = 10 ** self.random.uniform(-2.5, 0.3, (*shape[:2], 1))
            moves = self.random.normal(size=shape) * scales * reach[:, None]
            moves[:, ::3] *= self.random.random(moves[:, ::3].shape) < 0.6
            tried = (points[:, None] + moves).clip(self.low, self.high)
            values = np.nan_to_num(height(self.named(tried)), nan=-np.inf)
            best = values.argmax(axis=1)
            better = values[rows, best] > heights
            points = np.where(better[:, None], tried[rows, best], points)
            heights = np.maximum(heights, values[rows, best])
            reach *= np.where(better, (4 * scales[rows, best, 0]).clip(0.1, 2), 0.05)[:, None]
        order = np.argsort(-heights, kind="stable")
        return points[order], heights[order]


def margin(condition: Term, sample: Points) -> Floats:
    """Above 0 where a normal condition holds with room to spare, and below where it fails."""
    if condition.op in ("and", "or"):
        parts = [margin(part, sample) for part in condition.args]
        joined: Floats = (np.minimum if condition.op == "and" else np.fmax).reduce(parts)
        return joined
    if condition.op != "cmp":
        return np.where(evaluate(condition, sample), np.inf, -np.inf)
    value = evaluate(condition.args[0], sample)
    sides = {
        POS: value,
        NEG: -value,
        NEG | POS: np.where(value == 0, -1e-300, np.inf),
        0: -abs(value),
    }
    return np.where(np.isfinite(value), sides[condition.data & ~NIL], np.nan)


def signs_seen(p: Term, sample: Points) -> NDArray[np.int64]:
    """The sign of a normal form at each point, and NIL wherever rounding could hide it."""
    with np.errstate(all="ignore"):
        parts = [float(c) * evaluate(m, sample) for m, c in summands(p)] or [evaluate(p, sample)]
        value, noise = np.sum(parts, axis=0), 1e-10 * np.abs(parts).sum(axis=0) + 1e-13
        return np.where(value > noise, POS, np.where(value < -noise, NEG, NIL))
