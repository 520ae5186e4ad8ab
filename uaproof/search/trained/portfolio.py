"""A portfolio of searches that take turns on one state, with ever longer attacks in between."""

from collections.abc import Callable, Container
from contextlib import suppress
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.claims.graphs import Model
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import NIL, Term
from uaproof.kernel.networks.bounds.domains import is_union
from uaproof.kernel.networks.bounds.propagation import FEW_INPUTS
from uaproof.kernel.networks.bounds.slopes import gaps
from uaproof.search.budget import Budget, OutOfTime, Sample
from uaproof.search.formulas.cases import split
from uaproof.search.trained.attack import Attack
from uaproof.search.trained.gradients import GradientSearch
from uaproof.search.trained.inputs import InputSearch
from uaproof.search.trained.progress import progress
from uaproof.search.trained.protocol import Search
from uaproof.search.trained.steepest import SteepestSearch
from uaproof.search.trained.units import UnitSearch

_LOW_DIMENSION = 5
"""Up to this many inputs, halving boxes nearly always beats splitting units."""
_FEW_CHOICES = 8
"""With more inputs, a union of up to this many boxes is split before anything else."""
_FIRST_WORK = 3000
"""The work that the first search does alone, before one with a share of 1 joins it."""
_ATTACK_SPACING = 3
"""Each attack waits for this many times the work that came before the last."""
_HEAD_START = 0.15
"""What counts as closed from the start, so that no search waits for ever."""
_TIE_SHARE = 0.1
"""Where two uses of a network may tie, bounds on values can only find counterexamples."""
_LOW_DIMENSION_SHARE = 0.05
"""The share of the search on units, where that on boxes is likely to win."""
_REPORT_SECONDS = 1


class _Strategy(NamedTuple):
    start: Callable[[], Search]
    share: float
    """Of the work."""


def branch_and_bound(state: State, budget: Budget, models: Container[Model] = ()) -> Step | Sample:
    """Raises GaveUp where floating point cannot decide. A note may name an output of `models`."""
    with np.errstate(all="ignore"):
        attack = None
        with suppress(Rejected):
            attack = Attack(state)
        unions = _wide_unions(state, attack)
        if not unions or prod(len(union.args) for union in unions) > _FEW_CHOICES:
            portfolio = _Portfolio(_strategies(state, attack, budget), attack, models)
            try:
                return portfolio.run(budget)
            except (GaveUp, OutOfTime) as error:
                if not unions or isinstance(error, OutOfTime):
                    if sentence := portfolio.progress():
                        budget.note(sentence)
                    raise
    return split(state, unions[0].args[0], budget)


def _wide_unions(state: State, attack: Attack | None) -> list[Term]:
    """Choices between boxes, if there are too many inputs for halving to separate them."""
    if attack is None or len(attack.domain.names) <= _LOW_DIMENSION:
        return []
    return [condition for condition in state.pending if is_union(condition)]


def _strategies(state: State, attack: Attack | None, budget: Budget) -> list[_Strategy]:
    """The searches that suit a state, with the largest share first."""
    strategies = []
    if differences := gaps(state):
        steepest = SteepestSearch(state)
        by_boxes = _Strategy(partial(GradientSearch, state, steepest, by_units=False), 1)
        by_units = _Strategy(partial(GradientSearch, state, steepest, by_units=True), 1)
        strategies = (
            [_Strategy(lambda: steepest, 1), by_boxes, by_units] if steepest.gaps else [by_boxes]
        )
    if attack:
        inputs = len(attack.domain.names)
        may_tie = any(gap.is_strict or gap.conclusion.data & NIL for gap in differences)
        share = _TIE_SHARE if may_tie else 1
        if inputs <= FEW_INPUTS:
            discount = min(1, (_LOW_DIMENSION / inputs) ** 2)
            strategies.append(_Strategy(partial(InputSearch, attack, budget), share * discount))
        on_units = partial(UnitSearch, attack, budget)
        if inputs > _LOW_DIMENSION:
            strategies.append(_Strategy(on_units, share))
        elif not attack.is_large:
            strategies.append(_Strategy(on_units, share * _LOW_DIMENSION_SHARE))
    return sorted(strategies, key=lambda strategy: -strategy.share)


class _Portfolio:
    """A search gets work in proportion to its share, and more as it closes more of its tree."""

    def __init__(
        self, waiting: list[_Strategy], attack: Attack | None, models: Container[Model]
    ) -> None:
        self.waiting, self.attack, self.models = waiting, attack, models
        self.shares: dict[Search, float] = {}
        """Of the searches that are running."""
        self.spent = 0.0
        self.failure = GaveUp("The inputs have no bounds.")

    @property
    def is_over(self) -> bool:
        return not self.waiting and not self.shares

    def progress(self) -> str:
        return progress(list(self.shares), self.attack, self.models)

    def run(self, budget: Budget) -> Step | Sample:
        attack, attack_due, last_report = self.attack, 0.0, budget.remaining
        if attack and (sample := attack.first_attempt()):
            return sample
        while not self.is_over:
            budget.tick()
            if found := self._turn():
                return found
            if attack and (self.spent >= attack_due or self.is_over):
                attack_due = _ATTACK_SPACING * max(self.spent, _FIRST_WORK)
                if sample := attack.escalate():
                    return sample
            if last_report - budget.remaining > _REPORT_SECONDS:
                last_report = budget.remaining
                done = max((search.done for search in self.shares), default=0)
                budget.report(f"{done:.0%} of the branches closed. {self.progress()}")
        raise self.failure

    def _turn(self) -> Step | Sample | None:
        search = None
        try:
            search = self._next_search()
            before = search.work
            found = search.advance()
        except GaveUp as error:
            self.failure = error
            if search:
                del self.shares[search]
            return None
        self.spent += search.work - before
        return found

    def _next_search(self) -> Search:
        """A new one if its time has come, and otherwise the one that is furthest behind."""
        is_due = self.waiting and self.spent * self.waiting[0].share > _FIRST_WORK
        if is_due or not self.shares:
            strategy = self.waiting.pop(0)
            search = strategy.start()
            self.shares[search] = strategy.share
            return search
        if len(self.shares) == 1:
            return next(iter(self.shares))
        return min(self.shares, key=lambda s: s.work / self.shares[s] / (_HEAD_START + s.done))
