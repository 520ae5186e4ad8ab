"""Steps that evaluate a binder, first drafted without its index and their proofs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import TypeVar

from flint import fmpq

from uaproof.errors import GaveUp, Rejected, TooLarge
from uaproof.kernel.analysis.regularity import unfolded
from uaproof.kernel.analysis.rules.calculus import (
    Diverge,
    Expand,
    Integrate,
    Piece,
    Rewrite,
    binders,
    context,
    oriented,
    scope,
)
from uaproof.kernel.analysis.series import Unsettled
from uaproof.kernel.analysis.sides import Germ, evaluate, unused
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import (
    BINDERS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    if_,
    make,
    negation,
    substitute,
    subterms,
    var,
)
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.calculus.antiderivatives import primitive
from uaproof.search.formulas.calculus.breakpoints import next_cut, with_arches
from uaproof.search.formulas.cases import first_literal, refutation_of
from uaproof.search.guards import CASES
from uaproof.tactics.reals.absurd import Absurd

Draft = Expand | Rewrite | Integrate | Diverge
T = TypeVar("T")

LENGTHS = (2, 4, 8, 14)
MOST_CUTS = 2000
MOST_OPEN_CUTS = 40
"""Cuts whose order depends on the parameters."""
MOST_SPLITS = 120
"""Splits on one path through the cases of an inner binder."""
MOST_BOXES = 4000
_UNDEFINED = ONE / ZERO


@dataclass
class Drafter:
    """Its methods raise Unsettled where they need a split, and GaveUp where they fail."""

    budget: Budget
    with_sympy: bool

    def draft(self, state: State, binder: Term) -> Draft:
        for end in binder.args[1:]:
            if not state.defines(end):
                raise Unsettled(first_literal(state.normal(defined(end))))
        name, body = unused(state, binder.data[0], binder), unfolded(binder.args[0])
        inner = [t for t in subterms(body) if t.op in BINDERS and not _is_plain(t)]
        if inner and binder.op != "integral" and all(map(is_smooth, inner)):
            with suppress(GaveUp):
                return self._expansion(state, binder)
        if inner:
            around = context(state, binder).assume(scope(binder, var(name)))
            body = self.closed(around, substitute(body, {binder.data[0]: var(name)}))
            return Rewrite(0, substitute(body, {name: var(binder.data[0])}), Absurd(), Absurd())
        if binder.op == "integral":
            return self._lengthening(lambda length: self._integral(state, binder, name, length))
        return self._expansion(state, binder)

    def _expansion(self, state: State, binder: Term) -> Expand:
        return self._lengthening(lambda n: Expand(0, n, evaluate(state, binder, n), Absurd()))

    def _lengthening(self, attempt: Callable[[int], T]) -> T:
        for length in LENGTHS:
            self.budget.tick()
            try:
                return attempt(length)
            except Unsettled:
                raise
            except Rejected:
                continue
            except TooLarge:
                break
        raise GaveUp("No expansion is long enough.")

    def closed(self, state: State, t: Term) -> Term:
        """The term with each binder replaced by a formula with cases."""
        if not t.ops & BINDERS:
            return t
        if t.op == "exists":
            return defined(self.closed(state, t.args[0]))
        kept = t.args[:1] if t.op in BINDERS else ()
        t = make(t.op, (*kept, *(self.closed(state, a) for a in t.args[len(kept) :])), t.data)
        if t.op not in BINDERS or _is_plain(t):
            return t
        return self._cases(state, t, MOST_SPLITS)

    def _cases(self, state: State, t: Term, splits: int) -> Term:
        binder = state.normal(t)
        if binder.op not in BINDERS:
            return binder
        try:
            step = self.draft(state, binder)
        except Unsettled as case:
            if not splits:
                raise GaveUp("An inner binder has too many cases.") from case
            sides = [state.assume(case.test), state.assume(negation(case.test))]
            possible = (side for side in sides if not refutation_of(side, self.budget))
            found = [self._cases(side, t, splits - 1) for side in possible]
            found = found or [FALSE if t.op == "continuous" else ZERO]
            return if_(case.test, *found) if len(set(found)) == 2 else found[0]
        if isinstance(step, Rewrite):
            return self._cases(
                state, make(t.op, (step.body, *binder.args[1:]), binder.data), splits
            )
        return _UNDEFINED if isinstance(step, Diverge) or step.value is None else step.value

    def _integral(self, state: State, binder: Term, name: str, length: int) -> Integrate | Diverge:
        if "smooth" in binder.ops and _has_arbitrary_cases(binder):
            raise GaveUp("An arbitrary function may change its sign anywhere.")
        direction, low, high = oriented(state, binder)
        body = substitute(binder.args[0], {binder.data[0]: var(name)})
        points, germs = [low], list[Germ]()
        while direction and (not germs or points[-1] is not high):
            self.budget.tick()
            germs.append(Germ(state, name, points[-1], 1, length))
            if germs[-1].form(body) is None:
                return Diverge(0, points[-1], 1, length, Absurd())
            try:
                points.append(next_cut(germs[-1], points[-1], high))
            except Unsettled as case:
                if len(germs) < MOST_OPEN_CUTS:
                    raise
                raise GaveUp("The number of pieces depends on a parameter.") from case
            if len(points) > MOST_CUTS:
                raise GaveUp("The integrand has too many pieces.")
        pieces = []
        for germ in germs:
            found = primitive(germ, germ.normal(body), self.budget, with_sympy=self.with_sympy)
            if found is None:
                return _pole(state, binder, points, length)
            pieces.append(Piece(substitute(found, {name: var(binder.data[0])}), fmpq(), Absurd()))
        step = Integrate(0, tuple(points[1:-1]), tuple(pieces), length, None, Absurd())
        return replace(step, value=step.outcome(state, binder)[0])


def _has_arbitrary_cases(binder: Term) -> bool:
    if binder.args[1] is binder.args[2]:
        return False
    tests = (t.args[0] for t in subterms(normal(binder.args[0])) if t.op in CASES)
    return any(t.op == "smooth" and binder.data[0] in t.free for t in subterms(*tests))


def _is_plain(binder: Term) -> bool:
    """Whether the normal form evaluates it."""
    return binder.op in ("diff", "continuous") and is_smooth(binder.args[0])


def _pole(state: State, binder: Term, points: list[Term], length: int) -> Diverge:
    for a, b in pairwise(points) if defined(binder.args[0]) is not TRUE else ():
        for at, side in ((a, 1), (b, -1)):
            with suppress(Rejected):
                step = Diverge(0, at, side, max(length, LENGTHS[1]), Absurd())
                step.outcome(state, binder)
                return step
    raise GaveUp("No antiderivative was found.")


def enclosed(state: State, most: int, budget: Budget) -> Step | None:
    """A refutation by at most that many boxes. Algebra is slow on a fitted polynomial."""
    if state.absurd:
        return Absurd()
    if all_of(state.conditions()).ops & (BINDERS | {"net"}):
        return None
    from uaproof.search.formulas.boxes.subdivision import subdivide  # most claims need no boxes

    found = subdivide(state, most, budget)
    return found if isinstance(found, Step) else None


def justified(state: State, binder: Term, step: Draft, budget: Budget) -> Draft | None:
    """The step with its index and the proofs of its side conditions; None if one is false."""
    step, proofs = replace(step, index=binders(state).index(binder)), []
    is_close = isinstance(step, Integrate) and any(piece.slack for piece in step.pieces)
    for goal, _ in islice(step.refute(state), 1, None):
        side = expect(goal, State)
        proof = (is_close and enclosed(side, MOST_BOXES, budget)) or with_arches(side, budget)
        if isinstance(proof, Sample):
            return None
        proofs.append(proof)
    if isinstance(step, Integrate):
        pieces = zip(step.pieces, proofs, strict=True)
        return replace(step, pieces=tuple(replace(piece, proof=proof) for piece, proof in pieces))
    return replace(step, same=proofs[0]) if isinstance(step, Rewrite) else step
