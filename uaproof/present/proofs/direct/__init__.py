"""The proofs that a lecturer would give of statements about sums, vectors and arbitrary functions.

A certificate's proof is whatever the search found first. These arguments are tried before it is
told. The kernel does not check them, so each line is computed exactly, from the facts before it.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.terms import TRUE, Term, all_of, conjuncts
from uaproof.present.document import Block
from uaproof.present.plain import without_definedness
from uaproof.present.proofs.direct.best_entry import by_best_entry
from uaproof.present.proofs.direct.board import Board, Prover, Work
from uaproof.present.proofs.direct.calculation import by_calculation
from uaproof.present.proofs.direct.forms import flat, without_ones
from uaproof.present.proofs.direct.goals import prove
from uaproof.present.proofs.direct.induction import by_induction

_FOR_A_CLAIM, _FOR_A_STEP = 40, 8
"""The comparisons that may be tried. Most direct proofs are found within ten."""
_OUT_OF_REACH = frozenset({"integral", "nth_diff", "continuous", "guard", "net", "lambda"})


def _plain(t: Term) -> Term:
    return without_ones(without_definedness(t, everywhere=True))


def _goal(claim: Sequent) -> Term:
    """Its conclusion, without the parts that only say that its powers are defined."""
    goal = _plain(claim.conclusion)
    if goal.op != "and" or "pow" not in goal.ops:
        return goal
    parts = [part for part in conjuncts(goal) if flat(part) is not TRUE]
    of_exponents = [part for part in parts if "floor" in part.ops and "pow" not in part.ops]
    routine = [part for part in of_exponents if canonical(part, claim.whole) is TRUE]
    return all_of(part for part in parts if part not in routine)


def _board(goal: Term, facts: Iterable[Term], whole: frozenset[str], work: Work) -> Board:
    given = [fact for fact in map(_plain, facts) if "guard" not in fact.ops]
    return Board((), whole, whole | all_of([goal, *given]).free, work).knowing(*given)


def proof_of_claim(claim: Sequent, witnesses: Sequence[Term] = ()) -> list[Block]:
    """Nothing if none is found. A proved claim and its hypotheses are defined."""
    goal = _goal(claim)
    inducting: Prover = partial(by_induction, prove=prove)
    arguments = [prove, inducting] if "apply" in goal.ops else [by_calculation, inducting, prove]
    for argument in arguments if goal.ops.isdisjoint(_OUT_OF_REACH) else [by_best_entry]:
        board = _board(goal, claim.hypotheses, claim.whole, Work(_FOR_A_CLAIM, tuple(witnesses)))
        with suppress(Rejected, TooLarge):
            if blocks := argument(board, goal):
                return blocks
    return []


def proof_with_whole_numbers(claim: Sequent) -> list[Block]:
    """For a claim that needs no logic: by induction on an exponent, or by the laws of rounding."""
    goal = _goal(claim)
    board = _board(goal, claim.hypotheses, claim.whole, Work(_FOR_A_STEP))
    with suppress(Rejected, TooLarge):
        is_rounded = not goal.ops.isdisjoint({"floor", "mod"})
        found = by_calculation(board, goal) if is_rounded else by_induction(board, goal, prove)
        return found or []
    return []


def proof_of_step(
    step: Sequent, facts: Iterable[Term], taken: frozenset[str], witnesses: Sequence[Term]
) -> list[Block]:
    """For a step on the way, from the claim's hypotheses and from further facts.

    A sequent reads 1/0 as 0, so its goal and those facts only count if they are plainly defined.
    """
    goal = _plain(step.conclusion)
    board = _board(goal, step.hypotheses, step.whole, Work(_FOR_A_STEP, tuple(witnesses)))
    board = replace(board, taken=board.taken | taken)
    with suppress(Rejected, TooLarge):
        for fact in map(_plain, facts):
            board = board.knowing(fact) if board.is_defined(fact) else board
        if goal.ops.isdisjoint(_OUT_OF_REACH) and board.is_defined(goal):
            return prove(board, goal) or []
    return []
