"""Branch and bound on the inputs, with the kernel's own linear bounds."""

from dataclasses import replace

import numpy as np

from uaproof.errors import GaveUp
from uaproof.kernel.core.steps import Step
from uaproof.kernel.networks.bounds.arrays import TINY, Array, Flags, Indices
from uaproof.kernel.networks.bounds.curves import RELU
from uaproof.kernel.networks.bounds.hints import OPEN, WEIGHED
from uaproof.kernel.networks.bounds.propagation import MOST_NOISY, Bounds, Effort
from uaproof.kernel.networks.bounds.trees import batch_size, inside
from uaproof.kernel.networks.rules.bounds import Bound
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.cases import unfolding
from uaproof.search.trained.attack import Attack
from uaproof.search.trained.branching import Batch, Tree
from uaproof.search.trained.points import case_margins, projected
from uaproof.search.trained.protocol import packed

_MOST_OPEN = 12
"""Boxes that may be left to exact methods before those take over the whole."""
_FINEST = 24
"""Halvings of each side, on average, after which a box is left to exact methods."""
_MOST_NOISES = 1 << 21
"""The entries that the generators of one box may need."""
_OWN_RANGE = 0.1
"""How much an input's own range counts towards halving it, beside the gaps of its units."""
_TIE_BREAK = 0.01
"""How much a side's share of its first length counts, so that none stays long for ever."""
_STALLED = 0.01
"""If a halving changed the bound by a smaller share, the scores misled, and the longest side is
next. An input may matter through the gaps of earlier units alone, which the scores miss."""
_TRIAL_TURNS = 3
"""Once in so many turns, the highest corner of each open box is tried as a solution."""
_RATES = 4 * 0.8 ** np.arange(10)
"""The steps of the descent on multipliers."""


class InputSearch:
    def __init__(self, attack: Attack, budget: Budget) -> None:
        self.attack, self.effort, self.budget = attack, _effort(attack), budget
        self.domain, self.circuit, self.members = attack.domain, attack.circuit, attack.members
        self.tree = Tree(self.domain, batch_size(self.circuit))
        self.multipliers: dict[int, Array] = {}
        """Of each WEIGHED leaf."""
        self.open: dict[int, tuple[Array, Array]] = {}
        """The corners of each OPEN leaf."""
        self.work, self.turn = 0.0, 0

    @property
    def done(self) -> float:
        return self.tree.done

    @property
    def bound(self) -> float:
        return self.tree.bound

    def advance(self) -> Step | Sample | None:
        batch = self.tree.pop()
        if self.domain.unions or self.domain.ball:
            batch = batch.take(~self.domain.is_empty(batch.low, batch.high))
        if len(batch) and (sample := self._bound(batch)):
            return sample
        return None if self.tree.stack else self._certificate()

    def _bound(self, batch: Batch) -> Sample | None:
        """Close each box of a batch, or halve it. `boxes` are the places of those still open."""
        self.turn += 1
        self.work += 100 * len(self.circuit.blocks) + len(batch) * self.circuit.starts[-1] / 3
        bounds = Bounds(self.circuit, batch.low, batch.high, self.effort, self.domain.ball)
        upper, _, slopes, gains = bounds.objectives()
        boxes = np.flatnonzero(self.circuit.margin(upper) >= 0)
        if not len(boxes):
            return None
        if not upper.size:
            raise GaveUp("No comparison has a side that linear bounds could rule out.")
        slopes = slopes.reshape(*upper.shape, -1)
        bound, rows = self._weigh(bounds, batch, boxes, upper[boxes], slopes[boxes])
        is_open = bound >= 0
        if not is_open.any():
            return None
        boxes, rows = boxes[is_open], rows[is_open]
        parent_bound = batch.bound[boxes]
        batch = replace(batch.take(boxes), bound=bound[is_open])
        pulls = _weighted(rows, slopes[boxes])
        corners = projected(self.domain, np.where(pulls > 0, batch.high, batch.low))
        is_stuck = self._is_stuck(bounds, batch, boxes, parent_bound, corners)
        is_due = self.turn % _TRIAL_TURNS == 1 or is_stuck.any()
        if is_due and (sample := self.attack.try_points(corners)):
            return sample
        self._leave(batch.take(is_stuck))
        lengths = self._lengths(batch.low, batch.high)
        scores = self._scores(bounds, boxes, rows, gains, pulls) + _TIE_BREAK * lengths
        has_stalled = np.abs(batch.bound / parent_bound - 1) < _STALLED
        scores[has_stalled] = lengths[has_stalled]
        axes = np.where(lengths > 0, scores, 0).argmax(axis=1)
        self.tree.halve(batch.take(~is_stuck), axes[~is_stuck])
        return None

    def _weigh(
        self, bounds: Bounds, batch: Batch, boxes: Indices, upper: Array, slopes: Array
    ) -> tuple[Array, Array]:
        """For each box, the highest bound among its cases, and the multipliers that gave it.

        A box whose bound is negative becomes a WEIGHED leaf.
        """
        members = self.members
        by_case = case_margins(upper, members)
        least = np.where(members, upper[:, None], np.inf).argmin(axis=2)
        rows = np.eye(members.shape[1])[least] * members
        box, case = np.nonzero((by_case >= 0) & (by_case < np.inf) & (members.sum(axis=1) > 1))
        if len(box):
            pulls = slopes[box] * ((batch.high - batch.low) / 2)[boxes[box], None]
            weights = _multipliers(upper[box], pulls, members[case]).astype(np.float32)
            sums = bounds.backward(weights.astype(np.float64), boxes[box]).upper
            better = sums < by_case[box, case]
            by_case[box[better], case[better]] = sums[better]
            rows[box[better], case[better]] = weights[better]
            for k in np.flatnonzero(by_case.max(axis=1) < 0).tolist():
                number = int(batch.numbers[boxes[k]])
                self.tree.close(number, WEIGHED)
                self.multipliers[number] = rows[k][members]
        worst = np.arange(len(boxes)), by_case.argmax(axis=1)
        return by_case[worst], rows[worst]

    def _is_stuck(
        self, bounds: Bounds, batch: Batch, boxes: Indices, parent_bound: Array, corners: Array
    ) -> Flags:
        """Halving cannot remove a bound that is no larger than the allowance for rounding, unless
        it is that small by chance: then no corner comes near it, and the parent's was larger."""
        last_allowances = list(bounds.allowances.values())[-2:]
        noise = 4 * sum(allowance[boxes].max(axis=1) for allowance in last_allowances)
        is_stuck = (batch.bound <= noise) & bounds.sound[boxes]
        if is_stuck.any():
            is_stuck &= (parent_bound <= noise) | (self.attack.margins(corners) >= -noise)
        is_stuck |= ~_can_halve(batch.low, batch.high).any(axis=1)
        return np.asarray(is_stuck | (batch.depth > _FINEST * len(self.domain.names)))

    def _scores(
        self, bounds: Bounds, boxes: Indices, rows: Array, gains: dict[int, Array], pulls: Array
    ) -> Array:
        """How much of each box's bound each input accounts for: through the gaps of the units that
        it moves, and through its own range."""
        low, high = bounds.low[boxes], bounds.high[boxes]
        scores = _OWN_RANGE * np.abs(pulls) * (high - low)
        for number in sorted(bounds.shares.keys() & gains.keys()):
            relaxation = bounds.relaxations[number]
            gap = relaxation.ceiling[boxes]
            if relaxation.floor is not None:
                gap -= relaxation.floor[boxes]
            by_objective = gains[number].reshape(len(bounds.low), rows.shape[1], -1)
            loss = np.abs(_weighted(rows, by_objective[boxes])) * gap
            shares = np.abs(bounds.shares[number][:, boxes])
            scores += np.vecdot(shares, loss / (shares.sum(axis=0) + TINY)).T
        largest = scores.max(axis=1, keepdims=True)
        return np.where(bounds.sound[boxes, None] & (largest > 0), scores / largest, 0)

    def _lengths(self, low: Array, high: Array) -> Array:
        """Each side's share of its first length, over the largest such share."""
        shares = np.where(_can_halve(low, high), (high - low) / self.attack.sides, 0)
        return np.asarray(shares / shares.max(axis=1, keepdims=True))

    def _leave(self, stuck: Batch) -> None:
        """Leave these boxes to exact methods."""
        for number, low, high in zip(stuck.numbers.tolist(), stuck.low, stuck.high, strict=True):
            self.tree.close(number, OPEN)
            self.open[number] = low, high
        if 0 in self.open or len(self.open) > _MOST_OPEN:
            raise GaveUp("The margin is too thin for floating point.")

    def _certificate(self) -> Step | Sample:
        levels, rest, multipliers = self.tree.in_order(), [], []
        for number, kind in levels:
            if kind == WEIGHED:
                multipliers.append(self.multipliers[number])
            elif kind == OPEN:
                part = inside(self.attack.state, self.domain.names, *self.open[number])
                found = unfolding(part, self.budget)
                if isinstance(found, Sample):
                    return found
                rest.append(found)
        cuts = tuple(cut for _, cut in levels)
        return Bound(cuts, tuple(rest), int(self.effort), packed(multipliers), self.attack.first)


def _weighted(rows: Array, vectors: Array) -> Array:
    """For each box, the sum of the vectors of its objectives with its row of multipliers."""
    return (rows[:, None] @ vectors)[:, 0]


def _can_halve(low: Array, high: Array) -> Flags:
    """Whether each side is more than the rounding around one value."""
    return high - low > 1e-12 * np.abs(high) + 1e-290


def _effort(attack: Attack) -> Effort:
    """Intervals cost little, and know that a relu is not negative, which affine forms lose.

    But with them a wide layer gets no noises, and dense ReLU layers need those more.
    """
    circuit, domain = attack.circuit, attack.domain
    matrices = [weights.array for block in circuit.blocks for _, weights in block.sources]
    is_dense = all(isinstance(matrix, np.ndarray) for matrix in matrices)
    if domain.ball or (is_dense and circuit.starts[-1] * circuit.width > _MOST_NOISES):
        return Effort.BACKWARD
    is_plain = all(block.curve in (None, RELU) for block in circuit.blocks)
    if is_plain and is_dense and not domain.unions and circuit.width**2 > MOST_NOISY:
        return Effort.FORMS
    return Effort.INTERVALS


def _multipliers(upper: Array, pulls: Array, members: Flags) -> Array:
    """Weights that make a sum of planes low throughout a box, by exponentiated gradient descent.

    Each plane has its largest value in `upper`, and its changes along half of each side in `pulls`.
    """
    reach = np.abs(pulls).sum(axis=2)
    scales = np.where(members, 1 / (reach + np.abs(upper) + TINY), 0)
    centres, pulls = np.nan_to_num((upper - reach) * scales), pulls * scales[:, :, None]
    weights = members / members.sum(axis=1, keepdims=True)
    best, least = weights, np.full(len(weights), np.inf)
    for rate in _RATES:
        values = centres + np.vecdot(pulls, np.sign(weights[:, None] @ pulls))
        value = np.vecdot(weights, values)
        best = np.where((value < least)[:, None], weights, best)
        least = np.minimum(value, least)
        weights = weights * np.exp(-rate * values)
        weights /= weights.sum(axis=1, keepdims=True)
    best = best * scales
    return np.asarray(np.nan_to_num(best / best.sum(axis=1, keepdims=True)))
