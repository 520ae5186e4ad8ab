"""Subproblems of a lemma: each goes back to the general search, under a limit on the effort."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.analysis import laws
from uaproof.kernel.analysis.rules.analysis import Identity
from uaproof.kernel.claims.propositions import Exists, Not
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.rules.lemma import Lemma
from uaproof.kernel.core.rules.split import Split
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step, denied, never
from uaproof.kernel.core.terms import Term, all_of, compare, negation, substitute
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.cases import solve

DEEPEST, MOST_SUBPROBLEMS = 18, 80


@dataclass
class Effort:
    """What one state and all its subproblems have used."""

    path: list[frozenset[Term]] = field(default_factory=list)
    subproblems: int = 0
    plain: bool = False
    """Whether the search is within a step that should need no further lemma."""


_current: ContextVar[Effort | None] = ContextVar("effort", default=None)
_lemmas: WeakKeyDictionary[Budget, dict[Term, Step]] = WeakKeyDictionary()
"""What each search has proved. A lemma does not depend on the case that first needed it."""


def is_plain() -> bool:
    return (_current.get() or Effort()).plain


def is_nested() -> bool:
    return _current.get() is not None


@contextmanager
def entering(state: State) -> Iterator[bool]:
    """Whether lemmas may be tried on this state."""
    effort, key = _current.get() or Effort(), frozenset(state.conditions())
    allowed = not effort.plain and key not in effort.path and len(effort.path) < DEEPEST
    token = _current.set(effort)
    effort.path.append(key)
    effort.subproblems += 1
    try:
        yield allowed and effort.subproblems <= MOST_SUBPROBLEMS
    finally:
        effort.path.pop()
        _current.reset(token)


def nested_refutation(goal: State | Not, budget: Budget, *, plain: bool = False) -> Step:
    """A refutation, with no further lemmas if `plain`. Raises GaveUp."""
    state = goal if isinstance(goal, State) else State.of(denied(goal, Exists).conditions)
    effort = _current.get() or Effort()
    before = effort.plain
    effort.plain |= plain
    token = _current.set(effort)
    try:
        with budget.aside():
            found = solve(state, budget)
    finally:
        effort.plain = before
        _current.reset(token)
    if not isinstance(found, Step):
        raise GaveUp("A lemma is false.")
    return found


def nested_split(state: State, test: Term, budget: Budget) -> Step:
    cases = (state.assume(case) for case in (test, negation(test)))
    return Split(test, *(nested_refutation(case, budget) for case in cases))


class Chain:
    """Steps that each add to a state and go on with one subgoal."""

    def __init__(self, state: State, budget: Budget) -> None:
        self.state, self.budget = state, budget
        self._links: list[Callable[[Step], Step]] = []

    def add(self, link: Callable[[Step], Step], *learnt: Term) -> None:
        self._links.append(link)
        self.state = self.state.assume(*learnt)

    def exclude(
        self, conditions: Sequence[Term], use: dict[str, Term] | None = None, *, plain: bool = False
    ) -> None:
        """Prove on their own that the conditions have no solution, and assume it at `use`."""
        self.exclude_each(conditions, [use or {}], plain=plain)

    def exclude_each(
        self, conditions: Sequence[Term], uses: Sequence[dict[str, Term]], *, plain: bool = False
    ) -> None:
        if self.state.absurd:
            return
        statement = negation(all_of(map(surely, conditions)))
        if not all(self.state.defines(value) for use in uses for value in use.values()):
            raise GaveUp("A value may be undefined.")
        proved = _lemmas.setdefault(self.budget, {})
        if (proof := proved.get(statement)) is None:
            proof = nested_refutation(never(negation(surely(statement))), self.budget, plain=plain)
            proved[statement] = proof
        self.use(statement, proof, uses)

    def use(self, statement: Term, proof: Step, uses: Sequence[dict[str, Term]]) -> None:
        """Assume instances of a statement whose failure the proof refutes."""
        learnt = [substitute(surely(statement), use) for use in uses]
        self.add(lambda then: Lemma(statement, proof, tuple(uses), then), *learnt)

    def identify(self, left: Term, right: Term) -> None:
        """Assume that two terms are equal. Raises GaveUp unless the laws show it."""
        if not self.state.absurd:
            if not (self.state.defines(left - right) and laws.is_zero(left - right, self.state)):
                raise GaveUp("The laws do not apply.")
            self.add(lambda then: Identity(left, right, then), compare(left, "==", right))

    def close(self, *guesses: Step) -> Step:
        """The whole refutation, if what is left needs no further lemma. Raises GaveUp."""
        proof = next((guess for guess in guesses if self._ends_with(guess)), None)
        return self.ending_in(proof or nested_refutation(self.state, self.budget, plain=True))

    def solve(self) -> Step | Sample:
        """The whole refutation, or a solution, by any method. Raises GaveUp."""
        found = solve(self.state, self.budget)
        return self.ending_in(found) if isinstance(found, Step) else found

    def ending_in(self, proof: Step) -> Step:
        for link in reversed(self._links):
            proof = link(proof)
        return proof

    def _ends_with(self, step: Step) -> bool:
        try:
            return not list(step.reduce(self.state))
        except Rejected:
            return False
