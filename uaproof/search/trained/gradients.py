"""Monotonicity, Lipschitz bounds and closeness, from bounds on a gradient."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.networks.bounds.arrays import TINY, Array, Indices
from uaproof.kernel.networks.bounds.gradients import Parts
from uaproof.kernel.networks.bounds.slopes import Gap, gaps
from uaproof.kernel.networks.bounds.trees import batch_size
from uaproof.kernel.networks.rules.bounds import Lipschitz
from uaproof.search.budget import Sample
from uaproof.search.trained.branching import Batch, Tree
from uaproof.search.trained.steepest import SteepestSearch
from uaproof.tactics.reals.absurd import Absurd

_FINEST = 12
"""Halvings of each side, on average, after which a gradient is taken to be too large."""
_CENTRE_TURNS = 4
"""Once in so many turns, the gradient is also computed at the centres of the open boxes."""
_OWN_WIDTH = 0.1
"""How much an input's width counts towards halving it, beside the slopes that it leaves open."""


class _Proof(NamedTuple):
    """The fields of a `Lipschitz`. With no cuts, spectral norms are enough."""

    cuts: tuple[int, ...] = ()
    units: tuple[int, ...] = ()


class GradientSearch:
    """Makes the state's gaps false one after another, until nothing is left of it."""

    bound = np.inf

    def __init__(self, state: State, steepest: SteepestSearch, *, by_units: bool) -> None:
        """It splits the ranges of units, or else the box of the arguments."""
        self.state, self.steepest, self.by_units = state, steepest, by_units
        self.most_steps = len(gaps(state))
        self.steps: list[tuple[int, _Proof]] = []
        self.work, self.test = 0.0, 0
        self.current: _GapTree | None = None

    @property
    def done(self) -> float:
        return self.current.tree.done if self.current else 0

    @property
    def slope(self) -> float:
        """A bound on the slope in the gap at hand, if its limit is one on slopes."""
        if not self.current or not self.current.gap.order or self.current.gap.is_strict:
            return np.inf
        return self.current.tree.bound

    def advance(self) -> Step | Sample | None:
        if self.test >= len(gaps(self.state)) or len(self.steps) > self.most_steps:
            raise GaveUp("Bounds on the gradient do not settle it.")
        gap = gaps(self.state)[self.test]
        try:
            outcome = self._grow(self.current) if self.current else self._start(gap)
        except (GaveUp, Rejected):
            self.test, self.current = self.test + 1, None
            return None
        if not isinstance(outcome, _Proof):
            return outcome
        self.steps.append((self.test, outcome))
        self.state = self.state.assume(gap.conclusion)
        self.test, self.current = 0, None
        return self._certificate() if self.state.absurd else None

    def _start(self, gap: Gap) -> _Proof | None:
        with suppress(Rejected):
            gap.check(())
            return _Proof()
        self.current = _GapTree(gap, by_units=self.by_units)
        return None

    def _grow(self, current: "_GapTree") -> _Proof | Sample | None:
        gap, tree, circuit = current.gap, current.tree, current.gap.pair.circuit
        batch = tree.pop()
        entries = len(batch) * circuit.starts[-1] * len(gap.rows)
        self.work += 150 * len(circuit.blocks) + entries / (4 if self.by_units else 2)
        batch, slacks = current.left_open(batch)
        if len(batch):
            is_finest = batch.depth.max() > _FINEST * batch.low.shape[1]
            is_due = is_finest or tree.turn % _CENTRE_TURNS == 1
            if is_due and not self.by_units and (sample := self._test_centres(gap, batch)):
                return sample
            if is_finest or not gap.boxes.is_bounded:
                raise GaveUp("The bound on the gradient stays too large.")
            tree.halve(batch, current.choices(batch, slacks))
        if tree.stack:
            return None
        return _Proof(tuple(cut for _, cut in tree.in_order()), tuple(current.units.tolist()))

    def _test_centres(self, gap: Gap, batch: Batch) -> Sample | None:
        """No halving closes a box that is too steep at its centre, but a solution may be there."""
        if not gap.boxes.is_bounded:
            return None
        centres = (batch.low + batch.high) / 2
        needed, _ = gap.needs(gap.pair.on_boxes(centres, centres))
        if gap.is_met(needed).all():
            return None
        if gap.order and (sample := self.steepest.try_points(gap, centres)):
            return sample
        raise GaveUp("The gradient is too large somewhere.")

    def _certificate(self) -> Step:
        proof: Step = Absurd()
        for test, (cuts, units) in reversed(self.steps):
            proof = Lipschitz(test, cuts, proof, units)
        return proof


class _GapTree:
    """The tree for one gap, and how to choose its cuts."""

    def __init__(self, gap: Gap, *, by_units: bool) -> None:
        self.gap, self.by_units = gap, by_units
        self.bending, self.pulls = _bending(gap, gap.pair.on_boxes(gap.boxes.low, gap.boxes.high))
        if by_units and not len(self.bending):
            raise GaveUp("No unit can be split.")
        self.units = self.bending if by_units else np.empty(0, np.int64)
        root, self.parts = gap.divisible(self.units)
        self.tree = Tree(root, batch_size(gap.pair.circuit))

    def left_open(self, batch: Batch) -> tuple[Batch, Array]:
        """The branches that bounds do not close, and how much each bending unit leaves open."""
        needed, by_block = self.gap.needs(self.parts(batch.low, batch.high))
        starts = self.gap.pair.circuit.starts
        slacks = np.zeros((len(needed), starts[-1]))
        for number, slack in by_block.items():
            slacks[:, starts[number] : starts[number + 1]] = slack
        is_open = ~self.gap.is_met(needed)
        batch = replace(batch, bound=np.where(np.isnan(needed), np.inf, needed))
        return batch.take(is_open), np.nan_to_num(slacks[is_open][:, self.bending])

    def choices(self, batch: Batch, slacks: Array) -> Indices:
        """The unit whose slope leaves most open, or the input that moves such units most."""
        is_moved = self.gap.signs.any(axis=0) if self.gap.order else True
        slacks = slacks * np.linalg.norm(self.pulls * is_moved, axis=1)
        if self.by_units:
            if not slacks.any(axis=1).all():
                raise GaveUp("The gradient is too large for some pattern of units.")
            return np.asarray(slacks.argmax(axis=1))
        sides = batch.high - batch.low
        unit_ranges = sides @ self.pulls.T + TINY
        scores = (slacks / unit_ranges) @ self.pulls * sides
        widths = sides * (self.pulls.sum(axis=0) + TINY)
        return np.asarray((_relative(scores) + _OWN_WIDTH * _relative(widths)).argmax(axis=1))


def _relative(scores: Array) -> Array:
    return np.asarray(scores / (scores.max(axis=1, keepdims=True) + TINY))


def _bending(gap: Gap, whole: Parts) -> tuple[Indices, Array]:
    """The first network's units that may bend, and how strongly each input moves each."""
    units, slopes = [np.empty(0, np.int64)], [np.empty((0, gap.boxes.low.size))]
    for number in whole.ranges:
        if whole.bounds and number in gap.pair.span:
            own = np.flatnonzero(whole.bounds.may_bend(number))
            units.append(own + gap.pair.circuit.starts[number])
            slopes += [planes.slopes for planes in whole.bounds.planes(number, 0 * own, own)]
    pulls = np.abs(np.vstack(slopes))  # of the planes above and below each unit, in turn
    return np.concatenate(units), pulls[::2] + pulls[1::2] + 1e-12
