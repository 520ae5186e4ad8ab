"""Deep ReLU chains in one input, whose pieces are often copies of each other at a smaller scale.

Each piece is stretched to [0, 1], one way round or the other, and proved there as a lemma. So a
copy costs nothing more, and a sawtooth with 2^m teeth takes about m lemmas.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.regularity import between
from uaproof.kernel.claims.propositions import Exists
from uaproof.kernel.core.functions import RIGID, surely
from uaproof.kernel.core.order import order_key
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.ranges import Range
from uaproof.kernel.core.rules.lemma import Lemma
from uaproof.kernel.core.rules.split import Split
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import (
    CONDITIONS,
    Term,
    all_of,
    compare,
    negation,
    substitute,
    subterms,
    var,
)
from uaproof.search.budget import Answer, Budget
from uaproof.search.formulas.cases import refutation_of
from uaproof.search.guards import state_of
from uaproof.tactics.reals.absurd import Absurd

_OPS = frozenset({"num", "var", "sum", "mul", "relu", "cmp", "and", "or"})
_SHALLOW, _ROUNDS_A_LAYER, _FEWEST_COPIES, _MOST_KINKS = 3, 3, 3, 12


def attempt(goal: Exists, budget: Budget) -> Answer | None:
    """A refutation, unless there may be a solution or the pieces are not alike."""
    written = all_of(goal.conditions)
    if len(written.free) != 1 or written.ops <= RIGID | CONDITIONS:
        return None
    state = state_of(goal)
    whole = all_of(state.conditions())
    if not whole.ops <= _OPS or (layers := _layers(whole)) <= _SHALLOW:
        return None
    copies = _Copies(min(written.free), _ROUNDS_A_LAYER * layers, budget)
    proof = copies.refuted(state)
    return Answer(False, proof) if copies.reused >= _FEWEST_COPIES else None


def _layers(root: Term) -> int:
    found: dict[Term, int] = {}
    for t in subterms(root):
        found[t] = max((found[a] for a in t.args), default=0) + (t.op == "relu")
    return found[root]


class _Copies:
    def __init__(self, name: str, rounds: int, budget: Budget) -> None:
        self.name, self.rounds, self.budget = name, rounds, budget
        self.proofs: dict[Term, Step] = {}
        self.reused = 0

    def refuted(self, state: State) -> Step:
        """Cut at the kinks of the first layer, and use one lemma for each kind of piece."""
        inner = (t.args[0] for t in subterms(*state.conditions()) if t.op == "relu")
        if not (tests := [compare(k, ">", 0) for k in inner if self._is_affine(k)]):
            return self._plainly(state)
        self.rounds -= 1
        if self.rounds < 0 or len(tests) > _MOST_KINKS:
            raise GaveUp("The pieces are not alike.")
        uses: dict[Term, list[dict[str, Term]]] = defaultdict(list)
        direct: dict[Range, Step] = {}

        def prepare(piece: State) -> Step:
            side = piece.box(self.name)
            if side.low is None or side.high is None or side.low == side.high:
                direct[side] = self.refuted(piece)
            else:
                statement, place = self._lemma(piece, side.low, side.high)
                uses[statement].append({self.name: place})
            return Absurd()

        _split(state, tests, prepare)
        learnt = state.assume(*(substitute(surely(s), use) for s in uses for use in uses[s]))
        proof = _split(learnt, tests, lambda p: direct.get(p.box(self.name)) or self._plainly(p))
        for statement, places in uses.items():
            proof = Lemma(statement, self.proofs[statement], tuple(places), proof)
        return proof

    def _lemma(self, piece: State, low: fmpq, high: fmpq) -> tuple[Term, Term]:
        """That a piece has no solution, as a proved statement on [0, 1], and where to use it."""
        x = var(self.name)
        unit = between(0, x, 1, "<=")
        rest = all_of(c for c in piece.conditions() if not self._is_affine(c.args[0]))
        ways = {}
        for a, b in ((low, high), (high, low)):
            failure = State.of([unit]).normal(substitute(rest, {self.name: a + (b - a) * x}))
            ways[negation(all_of([unit, failure]))] = (x - a) / (b - a)
        statement = min(ways, key=lambda s: (s not in self.proofs, order_key(s)))
        self.reused += statement in self.proofs
        if statement not in self.proofs:
            self.proofs[statement] = self.refuted(State.of([negation(surely(statement))]))
        return statement, ways[statement]

    def _is_affine(self, p: Term) -> bool:
        return affine_parts(p, [self.name]) is not None

    def _plainly(self, state: State) -> Step:
        if proof := refutation_of(state, self.budget):
            return proof
        raise GaveUp("A piece is not refuted.")


def _split(state: State, tests: Sequence[Term], finish: Callable[[State], Step]) -> Step:
    if state.absurd:
        return Absurd()
    if not (tests := [test for test in tests if state.normal(test).args]):
        return finish(state)
    cases = (state.assume(case) for case in (tests[0], negation(tests[0])))
    return Split(tests[0], *(_split(case, tests, finish) for case in cases))
