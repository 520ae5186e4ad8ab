"""A statement about an iterate, from its last turn, on each piece of the map."""

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import NIL, Term, compare, conjuncts
from uaproof.present.document import Case
from uaproof.present.proofs.aims import denial
from uaproof.present.proofs.direct.board import Board, Proof, Prover
from uaproof.present.proofs.direct.calculation import in_case, simplified, told
from uaproof.present.proofs.direct.forms import outer, rectified, replaced
from uaproof.present.proofs.direct.order import since
from uaproof.present.proofs.sentences import said
from uaproof.present.tidy import tidy


def by_last_turn(board: Board, goal: Term, prove: Prover) -> Proof:
    for iterate in (t for t in outer(goal) if t.op == "iterate"):
        is_known = any(fact.args[:1] == (iterate,) and fact.data == NIL for fact in board.facts)
        if is_known or not (lines := simplified(board, iterate, goal))[1:]:
            continue
        value = lines[-1].value
        kinks = [t.args[0] if t.op == "abs" else rectified(t) for t in outer(value)]
        if not (tests := [tidy(compare(_multiplied_out(board, u), "<=", 0)) for u in kinks if u]):
            rest = _with_value(board, goal, iterate, value, prove) if goal.op == "and" else None
            return rest and [*told(lines), *rest]
        blocks = told(lines)
        for case in (tests[0], denial(tests[0])):
            (piece,) = in_case(board, case, value)
            piece = _multiplied_out(board, piece)
            if not (rest := _with_value(board.knowing(case), goal, iterate, piece, prove)):
                return None
            blocks.append(Case(["If ", case, ", then ", compare(iterate, "==", piece), "."], rest))
        return blocks
    return None


def _multiplied_out(board: Board, t: Term) -> Term:
    atoms = board.work.atoms
    return atoms.restored(tidy(normal(atoms.hidden(t))))


def _with_value(board: Board, goal: Term, iterate: Term, value: Term, prove: Prover) -> Proof:
    rest = replaced(goal, {iterate: value})
    if goal.op == "cmp":
        return prove(board.knowing(compare(iterate, "==", value)), goal)
    if set(conjuncts(rest)) <= set(board.facts):
        return said(["We know that"], rest)
    if reasons := board.reasons(rest):
        return since([*reasons], rest)
    return prove(board, rest)
