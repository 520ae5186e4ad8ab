"""Branch and bound on the units that may bend, with optimised duals."""

from dataclasses import dataclass, replace

import numpy as np

from uaproof.errors import GaveUp
from uaproof.kernel.core.steps import Step
from uaproof.kernel.networks.bounds.arrays import Array, Indices
from uaproof.kernel.networks.bounds.curves import RELU
from uaproof.kernel.networks.bounds.hints import CLOSED, WEIGHED, Branches, Tightening
from uaproof.kernel.networks.bounds.propagation import Bounds, Duals, Effort
from uaproof.kernel.networks.bounds.trees import BRANCHES, Splitter
from uaproof.kernel.networks.rules.bounds import Branch
from uaproof.search.budget import Budget, Sample
from uaproof.search.trained import tightening
from uaproof.search.trained.attack import Attack
from uaproof.search.trained.branching import Batch, Frontier
from uaproof.search.trained.duals import Descent, Optimum, Relaxed, Singles
from uaproof.search.trained.points import case_margins, projected
from uaproof.search.trained.protocol import packed

_BATCH_UNITS = 1 << 15
"""The units of all branches in a batch. With more, the arrays outgrow the cache."""
_ROOT_STEPS, _STEPS = 30, 12
"""A branch starts from its parent's duals, and so needs fewer steps of descent than a root."""
_SINGLE = 2e-6
"""What float32 may lose, beside the size of an objective's terms."""
_PROGRAM_WORK = 600
"""What a linear program counts for."""
_MOST_DUALS = 1 << 25
"""With more numbers, a certificate would pass the limit on memory."""
_MOST_IMPLIED = 1 << 14
"""With more units times inputs, what one relu implies for others is little, and slow to find."""
_SLACK_SHARE = 0.5
"""In choosing a unit, how much its slack at the best point counts beside its largest gap."""
_FALLING_SHARE = 1e-3
"""The same for the gap of a relu whose gain is negative, which only breaks ties."""
_NARROWEST = 1e-4
"""The share of its first range below which a smooth unit is not split."""
_TRIED_POINTS = 32
"""The branches of a batch whose best points are tried as solutions."""


@dataclass(frozen=True)
class _Branches(Batch):
    """Their ends are those of the units, and each has the duals to start from."""

    parameters: Singles
    multipliers: Singles


class UnitSearch:
    """It tries the roots, then tightens the ranges of units, and only then branches."""

    def __init__(self, attack: Attack, budget: Budget) -> None:
        self.attack, self.budget, domain = attack, budget, attack.domain
        self.bounds = Bounds(attack.circuit, domain.low, domain.high, Effort.BACKWARD, domain.ball)
        self.tightenings: list[Tightening] = []
        self.work, self.turn = 0.0, 0
        self.forest = self._new_forest()

    def _new_forest(self) -> "_Forest | None":
        """None if the bounds on the whole box refute each case."""
        upper = self.bounds.objectives().upper
        by_case = case_margins(upper, self.attack.members)[0]
        if by_case.max() == np.inf:
            raise GaveUp("The bounds on the whole box are not finite.")
        return _Forest(self.attack, self.bounds, upper, by_case) if by_case.max() >= 0 else None

    @property
    def done(self) -> float:
        return self.forest.frontier.done if self.forest else 1

    @property
    def bound(self) -> float:
        return self.forest.frontier.bound if self.forest else -np.inf

    def advance(self) -> Step | Sample | None:
        self.turn += 1
        if self.turn == 2 and self.forest:
            self._tighten(self.forest.relaxed)
        forest, tightenings = self.forest, tuple(self.tightenings)
        if forest is None:
            cuts = (CLOSED,) * len(self.attack.members)
            return Branch(Branches((), cuts, "", tightenings, first=self.attack.first))
        before = forest.work
        sample = forest.grow()
        self.work += forest.work - before
        if sample or forest.frontier.stack:
            return sample
        return Branch(forest.branches(tightenings))

    def _tighten(self, relaxed: Relaxed) -> None:
        for layer in tightening.affordable_layers(relaxed):
            self.budget.tick()
            self.tightenings.append(tightening.tighten(relaxed, layer))
            self.work += relaxed.work(2 * len(layer.bias), tightening.STEPS)
        if self.tightenings:
            self.forest = self._new_forest()


class _Forest:
    """A tree for each case that the bounds on the whole box leave open."""

    def __init__(self, attack: Attack, bounds: Bounds, upper: Array, by_case: Array) -> None:
        self.attack, self.bounds, self.work = attack, bounds, 0.0
        self.relaxed = Relaxed(bounds, attack.domain)
        self.units = self.relaxed.units
        self.implications = len(self.units) * self.relaxed.inputs <= _MOST_IMPLIED
        self.splitter: Splitter | None = None
        self.leaves: dict[int, Singles] = {}
        """The multipliers and tilts of each WEIGHED leaf."""
        low, high = bounds.ranges(self.units)
        self.widths = (high - low).T
        self.sizes = self.relaxed.sizes(low, high)
        cases = np.flatnonzero(by_case >= 0)
        weights = attack.members[cases] / np.maximum(np.abs(upper), 1e-4 * self.sizes.max())
        weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
        parameters = self.relaxed.first_parameters(low.T, high.T).T
        low, high, parameters = (row.repeat(len(cases), axis=0) for row in (low, high, parameters))
        roots = _Branches(
            cases, np.zeros_like(cases), by_case[cases], low, high, parameters, weights
        )
        size = min(max(_BATCH_UNITS // (len(self.units) + 1), 16), 512)
        self.frontier = Frontier(roots, trees=len(by_case), size=size, window=size)

    def grow(self) -> Sample | None:
        """Close each branch of a batch, or split it."""
        batch = self.frontier.pop()
        parts: list[Singles] = [batch.low, batch.high, batch.parameters, batch.multipliers]
        low, high, parameters, weights = (np.ascontiguousarray(part.T) for part in parts)
        descent = Descent(self.relaxed, low, high)
        steps = _STEPS if batch.depth.any() else _ROOT_STEPS
        goal = -_SINGLE * self.sizes[weights.any(axis=1)].max()
        best = descent.run(self.relaxed.objectives, weights, parameters, steps, goal)
        self.work += self.relaxed.work(len(batch), steps)
        is_closed = best.bound < goal
        rows = np.vstack([best.multipliers[:, is_closed], best.tilts[:, is_closed]]).T
        for number, row in zip(batch.numbers[is_closed].tolist(), rows, strict=True):
            self._close(number, row)
        if is_closed.all():
            return None
        points = np.nan_to_num(best.points.T[~is_closed][:_TRIED_POINTS].astype(np.float64))
        if sample := self.attack.try_points(projected(self.attack.domain, points)):
            return sample
        bound = np.fmin(batch.bound, best.bound)
        batch = replace(
            batch, bound=bound, parameters=best.parameters.T, multipliers=best.multipliers.T
        )
        scores = self._scores(descent, best)
        can_split = scores.max(axis=0, initial=0) > 0
        for k in np.flatnonzero(~is_closed & ~can_split):
            if sample := self._solve(batch.take(np.array([k]))):
                return sample
        splits = ~is_closed & can_split
        if splits.any():
            self._split(batch.take(splits), scores.argmax(axis=0)[splits])
        return None

    def _close(self, number: int, duals: Singles) -> None:
        self.frontier.close(number, WEIGHED)
        self.leaves[number] = duals
        if len(self.leaves) * len(self.units) > _MOST_DUALS:
            raise GaveUp("The certificate would be too large.")

    def _scores(self, descent: Descent, best: Optimum) -> Singles:
        """How much of each bound each unit's relaxation accounts for."""
        gains, sums = best.gains, np.clip(best.sums, descent.low, descent.high)
        slack = descent.chord * sums + descent.gap - np.maximum(sums, 0)
        loss = (1 - _SLACK_SHARE) * descent.gap + _SLACK_SHARE * slack
        tie_break = (_FALLING_SHARE * np.abs(gains) + 1e-20) * descent.gap
        scores = (np.maximum(gains, 0) * loss + tie_break) * descent.free
        for layer in self.relaxed.layers:
            if layer.curve is not RELU:
                own, f = layer.own, layer.curve.value
                low, high = descent.low[own].astype(float), descent.high[own].astype(float)
                inner: list[Singles] = [low + share * (high - low) for share in (0.25, 0.5, 0.75)]
                bulges = [np.abs(f(v) - f(low) - descent.chord[own] * (v - low)) for v in inner]
                is_wide = high - low > _NARROWEST * self.widths[own]
                scores[own] = np.abs(gains[own]) * np.max(bulges, axis=0) * is_wide
        return np.asarray(np.nan_to_num(scores))

    def _split(self, batch: _Branches, units: Indices) -> None:
        if self.splitter is None:
            self.splitter = Splitter(self.bounds, self.units, implications=self.implications)
        low, high = self.splitter.halved(batch.low, batch.high, units)
        halves = self.frontier.split(batch, units, low, high)
        could_bend = ((batch.low < 0) & (batch.high > 0)).repeat(2, axis=0)
        is_settled = could_bend & ((low >= 0) | (high <= 0))
        halves.parameters[is_settled & self.splitter.is_relu] = 0  # a slope becomes a multiplier

    def _solve(self, branch: _Branches) -> Sample | None:
        """Close a branch on which every unit is linear, or solve it, by a linear program."""
        from uaproof.search.trained.cells import best_in_cell  # loads HiGHS

        self.work += _PROGRAM_WORK
        members = branch.multipliers[0] > 0
        point, weights, tilts = best_in_cell(self.relaxed, branch.low[0], members)
        row = np.concatenate([weights, tilts]).astype(np.float32)
        weights, tilts = np.hsplit(row.astype(np.float64)[None], [len(weights)])
        duals = Duals(self.units, tilts, branch.low, branch.high)
        if self.bounds.backward(weights, np.zeros(1, np.int64), duals).upper[0] < 0:
            self._close(int(branch.numbers[0]), row)
            return None
        if sample := self.attack.try_points(projected(self.attack.domain, point[None])):
            return sample
        raise GaveUp("The margin is too thin for floating point.")

    def branches(self, tightenings: tuple[Tightening, ...]) -> Branches:
        """The finished trees, in the order in which the kernel reads them."""
        numbers, cuts = zip(*self.frontier.in_order(BRANCHES), strict=True)
        leaves = [self.leaves[number] for number in numbers if number in self.leaves]
        implications = self.implications and self.splitter is not None
        units, first = tuple(self.units.tolist()), self.attack.first
        return Branches(units, cuts, packed(leaves), tightenings, implications, first)
