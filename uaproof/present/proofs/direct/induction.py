"""Induction on a size, for a statement whose base and step both have direct proofs."""

from collections.abc import Iterator

from uaproof.kernel.core.terms import FOLDS, NIL, Term, compare, make, substitute, subterms, var
from uaproof.present.document import Block, Case, Inline, under
from uaproof.present.proofs.aims import rising
from uaproof.present.proofs.direct.board import Board, Proof, Prover
from uaproof.present.proofs.direct.forms import flat
from uaproof.present.proofs.direct.order import is_inequality
from uaproof.present.proofs.sentences import stated

_RECURSIONS = FOLDS | {"iterate", "pow"}


def outline(
    n: Term, start: Term, statement: Term, base: list[Block], step: list[Block]
) -> list[Block]:
    lead: list[Inline] = [
        "Use induction on ",
        n,
        " to show that, for ",
        compare(n, ">=", start),
        ",",
    ]
    hypothesis = stated(["The hypothesis is that"], statement)
    return [
        *stated(lead, statement),
        under(["Base, ", compare(n, "==", start), ":"], base),
        Case(["Step, from ", n, " to ", n + 1, ":"], [*hypothesis, *step]),
    ]


def _sizes(board: Board, goal: Term) -> Iterator[tuple[Term, Term]]:
    """The variables that count terms or turns, of which only a least value is known, with that."""
    counts = (t.args[2 if t.op in FOLDS else 1] for t in subterms(goal) if t.op in _RECURSIONS)
    for name in sorted(board.whole & goal.free & set().union(*(t.free for t in counts))):
        facts = [t for t in board.facts if name in t.free and "floor" not in t.ops]
        if len(facts) == 1 and is_inequality(facts[0]) and facts[0].data & NIL:
            start, n = rising(facts[0]).args
            if n is var(name) and start.op == "num" and start.data.q == 1:
                yield n, start


def _at(goal: Term, n: Term, value: Term) -> Term:
    """With the arithmetic of indices done, but with no comparison decided."""
    moved = substitute(goal, {n.data: value})
    if goal.op in ("and", "cmp"):
        return make(goal.op, tuple(_at(part, n, value) for part in goal.args), goal.data)
    return flat(moved) if value.free else moved


def by_induction(board: Board, goal: Term, prove: Prover) -> Proof:
    if goal.op == "cmp" and goal.data == NIL and goal.ops & _RECURSIONS == {"pow"}:
        return None  # The laws of powers give it at once.
    for n, start in _sizes(board, goal) if "forall" not in goal.ops else ():
        goal = _at(goal, n, n)
        base = prove(board.forgetting(n.data), _at(goal, n, start))
        if base and (step := prove(board.knowing(goal), _at(goal, n, n + 1))):
            return outline(n, start, goal, base, step)
    return None
