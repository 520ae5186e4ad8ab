"""A run of steps about integrals, whose side conditions are proved only if it leads somewhere."""

from contextlib import suppress
from dataclasses import replace

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.analysis.rules.calculus import binders
from uaproof.kernel.analysis.rules.integrals import Comparison, CutIntegral, Integrable
from uaproof.kernel.analysis.series import Unsettled
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import BINDERS, Term
from uaproof.search.budget import Budget
from uaproof.search.formulas.abstraction import Abstraction, by_linear_cases
from uaproof.search.formulas.boxes.nesting import nested_refutation
from uaproof.search.formulas.calculus.drafts import LENGTHS, Draft, Drafter, justified
from uaproof.tactics.reals.absurd import Absurd

Link = Draft | CutIntegral | Comparison | Integrable


def integrals(state: State) -> list[Term]:
    """The integrals of a state that have no binder in them but smooth derivatives."""
    found = ((t, Integral.of(t)) for t in binders(state))
    return [t for t, parts in found if parts and _is_plain(parts)]


def _is_plain(parts: Integral) -> bool:
    ends = (end for end in (parts.low, parts.high) if end)
    return not any(t.ops & BINDERS for t in (normal(parts.body), *ends))


class Outline:
    """Its methods raise GaveUp where they fail, and Unsettled where they need a split."""

    def __init__(self, state: State, budget: Budget) -> None:
        self.state, self.budget = state, budget
        self.links: list[tuple[State, Link]] = []

    def add(self, step: Link) -> None:
        self.budget.tick()
        if self.state.absurd:
            return
        try:
            following, _ = next(iter(step.refute(self.state)))
        except Unsettled:
            raise
        except Rejected as error:  # The kernel is the filter of these guesses.
            raise GaveUp("A rule of integrals does not apply.") from error
        self.links.append((self.state, step))
        self.state = expect(following, State)

    def show_to_exist(self, integral: Term) -> None:
        for length in LENGTHS[:3]:
            with suppress(GaveUp):
                if not self.state.defines(integral):
                    self.add(Integrable(self.state.normal(integral), length, Absurd(), Absurd()))
                return
        raise GaveUp("An integral is not shown to exist.")

    def evaluate(self, integral: Term) -> None:
        """Replace an integral of the state by its closed form."""
        while (binder := self.state.normal(integral)) in binders(self.state):
            step = Drafter(self.budget, with_sympy=False).draft(self.state, binder)
            self.add(replace(step, index=binders(self.state).index(binder)))

    def close(self) -> Step:
        if (proof := self.contradiction()) is None:
            raise GaveUp("The rules of integrals leave a case open.")
        return self.ending_in(proof)

    def contradiction(self) -> Step | None:
        """A refutation of the last state that takes its integrals for unknown numbers."""
        with suppress(GaveUp):
            return by_linear_cases(self.state, self.budget)
        with suppress(GaveUp):
            return Abstraction(self.state, lambda t: t.op in BINDERS).refute(self.budget)
        return None

    def ending_in(self, proof: Step) -> Step:
        for state, step in reversed(self.links):
            proof = replace(self._justified(state, step), then=proof)
        return proof

    def _justified(self, state: State, step: Link) -> Link:
        if isinstance(step, CutIntegral):
            return step
        if isinstance(step, Comparison | Integrable):
            _, (side, _) = step.refute(state)
            return replace(step, proof=nested_refutation(expect(side, State), self.budget))
        if (found := justified(state, binders(state)[step.index], step, self.budget)) is None:
            raise GaveUp("A closed form is wrong.")
        return found
