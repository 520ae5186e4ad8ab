"""The least width of one hidden layer, between a witness and an impossibility."""

from dataclasses import dataclass
from itertools import count

from uaproof.errors import GaveUp
from uaproof.kernel.claims.propositions import Count, LeastWidth
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import Term
from uaproof.search.budget import Answer, Budget, OutOfTime
from uaproof.search.counting.counts import bounded, counted, open_between
from uaproof.search.plan import decide
from uaproof.tactics.claims.counts import Widths
from uaproof.tactics.claims.witness import Network

_UNDECIDED_WIDTHS = 3
"""How many widths in a row may stay undecided before the search turns to any width."""
_FOR_SMALL_WIDTHS = 0.07
"""The share of the time that a hard width leaves, so that an open answer has a lower bound."""


def least_width(goal: Count, budget: Budget, hinted: Network | None = None) -> Answer:
    bracket = _Bracket(goal, expect(goal.subject, LeastWidth), budget)
    if hinted is not None and hinted.network.layers[1:]:
        bracket.record(None, Answer(True, hinted))
    return bracket.answer()


@dataclass
class _Bracket:
    """What is known so far of a least width."""

    goal: Count
    subject: LeastWidth
    budget: Budget
    enough: int | None = None
    witness: Step | None = None
    too_few: int | None = None
    impossible: Step | None = None
    lone: Step | None = None

    def answer(self) -> Answer:
        try:
            self._narrow()
        except OutOfTime:
            if self._settled() is None:
                self._note()
                raise
        if (answer := self._settled()) is None:
            raise self._note()
        return answer

    def _narrow(self) -> None:
        """Test the widths that the claim names; then close in on the true number."""
        low, high = (_whole(bound) for bound in (self.goal.low, self.goal.high))
        tried: set[int | None] = set()

        def test(width: int | None) -> bool:
            known = width is not None and (
                (self.enough is not None and width >= self.enough)
                or (self.too_few is not None and width <= self.too_few)
            )
            if known or width in tried or self._is_hopeless:
                return True
            tried.add(width)
            return self._test(width)

        test(0)
        self.lone = self.impossible
        with self.budget.sparing(_FOR_SMALL_WIDTHS):
            if high is not None and high >= 0:
                test(high)
            if low is not None and low >= 1:
                test(low - 1)
            if self.witness is None:
                test(None)
            # Witnesses are cheaper than lower bounds, so come down from above.
            while self.enough and self.enough - 1 not in tried and self.too_few != self.enough - 1:
                test(self.enough - 1)
        undecided = 0
        for width in count(0):
            reached = self.enough is not None and width >= self.enough
            if self._is_hopeless or reached or undecided == _UNDECIDED_WIDTHS:
                return
            undecided += not test(width)

    @property
    def _is_hopeless(self) -> bool:
        return self.impossible is not None and self.too_few is None

    def _test(self, width: int | None) -> bool:
        try:
            return self.record(width, decide(self.subject.possible(width), self.budget))
        except GaveUp:
            return False

    def record(self, width: int | None, answer: Answer) -> bool:
        if not answer.truth:
            if width != 0 and self.lone is None:
                return False
            self.too_few, self.impossible = width, answer.proof
        elif isinstance(answer.proof, Network):
            units = sum(len(layer.bias) for layer in answer.proof.network.layers[:-1])
            self.enough = max(units, int(width != 0))
            self.witness = answer.proof
            self.budget.best = answer.proof.network
        elif width is not None or self.witness is None:
            self.enough, self.witness = width, answer.proof
        return True

    def _settled(self) -> Answer | None:
        both = Widths(self.enough, self.witness, self.too_few, self.impossible, self.lone)
        least = 0 if self.too_few is None else self.too_few + 1
        if self.enough == least and not self._is_hopeless:
            return counted(self.goal, least, both)
        return bounded(self.goal, both)

    def _note(self) -> GaveUp:
        low = 0 if self.too_few is None else self.too_few + 1
        return open_between(self.budget, "least width", low, self.enough)


def _whole(bound: Term | None) -> int | None:
    return int(bound.data.floor()) if bound is not None and bound.op == "num" else None
