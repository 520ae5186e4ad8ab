"""Counterexamples by projected gradient ascent, made short and exact."""

from collections.abc import Iterator

import numpy as np
from flint import fmpq

from uaproof.kernel.claims.matrices import exact
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import NEG, POS, TRUE, Term, all_of, num
from uaproof.kernel.networks.bounds.arrays import Array, Indices
from uaproof.kernel.networks.bounds.domains import is_wall
from uaproof.kernel.networks.bounds.trees import prepared
from uaproof.search.budget import Sample
from uaproof.search.trained.points import Evaluation, case_margins, farthest, projected

_MOST_TRIALS = 40
"""Exact evaluations of points that floating point takes for solutions."""
_DIGITS = np.array([0, 1, 2, 3, 4, 6, 9, 12])
"""The decimal places to which a point is rounded, fewest first."""
_STRIDE, _MOMENTUM = 0.3, 0.6
"""The first step of a climb, as a share of each side, and how much of its direction lasts."""
_OVERHANG = 0.15
"""Points are drawn this far beyond each side and pulled back, so that many lie on faces."""
_LARGE = 600
"""With more units, a first bound costs more than a short attack, and attacks get fewer points."""
_STARTS, _CLIMBERS, _STEPS, _MOST_DOUBLINGS = 64, 12, 8, 8
"""The first attack's random points, those of them that climb, and their steps; and how many
later attacks double the points."""
_BEST_POINTS = 16
_SAFE = 1e-5
"""A margin this large, beside the objectives' sizes, outlasts float32 in any order of summing."""


class Attack:
    """Looks for a solution of a state, and remembers the largest margin that it has seen."""

    def __init__(self, state: State) -> None:
        """Raises Rejected if the state has no box, or a network that has no linear bounds."""
        self.state, self.random = state, np.random.default_rng(0)
        self.domain, self.circuit = prepared(state, True, 0)
        self.sides = self.domain.high - self.domain.low
        self.first = self._nearest_to_false()
        """The condition that the circuit takes first."""
        self.domain, self.circuit = prepared(state, True, self.first)
        self.is_large = self.circuit.starts[-1] > _LARGE
        self.members = self.circuit.members
        self.best = -np.inf
        self.trials, self.attacks = 0, 0
        self.best_points = np.empty((0, len(self.domain.names)))
        """The best point of each recent batch that was tried."""

    def _nearest_to_false(self) -> int:
        """If not every clause fits into the circuit's cases, this one must."""
        circuit = self.circuit
        if len(set().union(*circuit.cases)) == len(circuit.objectives):
            return 0
        margins = circuit.margins(Evaluation(circuit, self._scattered(32)).objectives)
        return int(np.argmin([margin.max() for margin in margins]))

    def first_attempt(self) -> Sample | None:
        """What is cheaper than a first bound."""
        sample = self.try_points(self._scattered(self._affordable(_STARTS)))
        return self.escalate() if self.is_large and not sample else sample

    def escalate(self) -> Sample | None:
        """Each attack has twice the starts of the last, and longer climbs, up to a limit."""
        effort = min(self.attacks, _MOST_DOUBLINGS)
        self.attacks += 1
        starts = np.vstack([self.best_points, self._scattered(self._affordable(_STARTS << effort))])
        climbers = max(self._affordable(_CLIMBERS << effort), len(self.members))
        return self._ascend(starts, climbers, _STEPS + effort * _STEPS // 2)

    def _affordable(self, points: int) -> int:
        """So many points for a small circuit, and fewer for a large one."""
        return max(int(points * min(1, (_LARGE / self.circuit.starts[-1]) ** 0.5)), 2)

    def _scattered(self, count: int) -> Array:
        """Random points of the domain, after its centre."""
        shares = self.random.uniform(-_OVERHANG, 1 + _OVERHANG, (count, self.sides.size))
        shares[0] = 0.5
        return projected(self.domain, self.domain.low + shares * self.sides)

    def margins(self, points: Array, *, single: bool = False) -> Array:
        objectives = Evaluation(self.circuit, points, single=single).objectives
        margins = self.circuit.margin(objectives)
        return np.where(np.isnan(margins), -np.inf, margins)

    def try_points(self, points: Array) -> Sample | None:
        """A solution at or near the best of these points of the domain, if that is one."""
        margins = self.margins(points)
        best, margin = points[margins.argmax()][None], float(margins.max())
        self.best_points = np.vstack([best, self.best_points])[:_BEST_POINTS]
        self.best = max(self.best, margin)
        if margin < 0 or self.trials >= _MOST_TRIALS:
            return None
        self.trials += 1
        if margin < _SAFE * self._scale(best):
            best = self._deepened(best)
        # A rounding is within the box, so only a hole in it is left to test.
        wanted = all_of(c for c in self.state.conditions() if not is_wall(c) or c.data == NEG | POS)
        for values in self._roundings(best[0]):
            if normal(wanted, values) is TRUE:
                return Sample(values)
        return None

    def _deepened(self, solution: Array) -> Array:
        """A solution with a larger margin, from climbs with long and short strides."""
        strides = _STRIDE / 4 ** np.arange(6)
        objectives = Evaluation(self.circuit, solution).objectives
        cases = case_margins(objectives, self.members).argmax(axis=1).repeat(len(strides))
        starts = solution.repeat(len(strides), axis=0)
        return self._climbed(starts, cases, strides, steps=20, enough=np.inf)

    def _ascend(self, starts: Array, count: int, steps: int) -> Sample | None:
        """Climb from so many points: the best few for each case in turn, at two paces each."""
        margins = case_margins(Evaluation(self.circuit, starts).objectives, self.members)
        likeliest = np.argsort(-margins.max(axis=0))
        rounds, places = np.divmod(np.arange(count), len(likeliest))
        ranks, is_slow = np.divmod(rounds, 2)
        cases = likeliest[places]
        chosen = np.argsort(-margins, axis=0)[ranks % len(starts), cases]
        strides = np.where(is_slow, _STRIDE / 10, _STRIDE)
        return self.try_points(self._climbed(starts[chosen], cases, strides, steps, enough=0))

    def _climbed(
        self, points: Array, cases: Indices, strides: Array, steps: int, enough: float
    ) -> Array:
        """The best point, as one row, on the way of each up the least objective of its case."""
        top, best, momentum = -np.inf, points[:1], np.zeros_like(points)
        members, units = self.members[cases], np.eye(self.members.shape[1])
        for decay in np.geomspace(1, 0.3 / steps, steps):
            evaluation = Evaluation(self.circuit, points)
            margins = np.fmax(case_margins(evaluation.objectives, self.members), -np.inf)
            if margins.max() > top:
                top, best = margins.max(), points[margins.max(axis=1).argmax()][None]
            if top > enough or not members.any():
                break
            least = np.where(members, evaluation.objectives, np.inf).argmin(axis=1)
            slopes = evaluation.gradients(units[least])
            slopes /= (np.abs(slopes) * self.sides).sum(axis=1, keepdims=True) + 1e-300
            momentum = _MOMENTUM * momentum + slopes
            points = self._moved(points, momentum, decay * strides[:, None])
        return best

    def _moved(self, points: Array, slopes: Array, lengths: Array) -> Array:
        """A step uphill. A long one jumps to the better end along each axis that has gaps."""
        domain = self.domain
        if domain.ball:
            moved = points + 2 * lengths * (farthest(domain, slopes) - points)
        else:
            moved = points + lengths * self.sides * np.sign(slopes)
        for axes in [union.axes for union in domain.unions if len(union.axes) == 1]:
            ends = np.where(slopes[:, axes] > 0, domain.high[:, axes], domain.low[:, axes])
            moved[:, axes] = np.where(lengths > _STRIDE / 4, ends, moved[:, axes])
        return projected(domain, moved)

    def _scale(self, point: Array) -> float:
        """How large the terms of the objectives are at a point."""
        values, last = Evaluation(self.circuit, point).values, self.circuit.blocks[-1]
        sizes = [w.size.forward(np.abs(values[source])) for source, w in last.sources]
        return float(np.max(sum(sizes, np.abs(last.bias)), initial=0))

    def _roundings(self, point: Array) -> Iterator[dict[str, Term]]:
        """The shortest decimals that keep half of the margin, in float32 too; then the point."""
        domain, units = self.domain, 10.0 ** _DIGITS[:, None]
        if ball := domain.ball:  # a point on its surface has no short rounding inside it
            inner = np.where(ball.radii > 0, (9 * point + ball.centre) / 10, point)[None]
            inner = projected(domain, inner)
            point = inner[0] if self.margins(inner) >= self.margins(point[None]) / 2 else point
        short = np.clip(np.round(point * units) / units, domain.low, domain.high)
        margins = np.minimum(self.margins(short), self.margins(short, single=True))
        is_inside = np.abs(projected(domain, short) - short).max(axis=1) < 1e-13
        is_good = is_inside & (margins >= self.margins(point[None]) / 2)
        for digits in (*_DIGITS[is_good][:1].tolist(), 12, None):
            pairs = zip(domain.names, point.tolist(), strict=True)
            yield {name: num(self._within(name, value, digits)) for name, value in pairs}

    def _within(self, name: str, value: float, digits: int | None) -> fmpq:
        """A rounded value, pulled into the variable's exact range."""
        near = exact(value) if digits is None else fmpq(round(value * 10**digits), 10**digits)
        low, high, low_open, high_open = self.state.box(name)
        side = 1 if low is None or high is None else high - low
        step = fmpq(1, 10**9) * side
        if low is not None and near <= low:
            return low + step * low_open
        if high is not None and near >= high:
            return high - step * high_open
        return near
