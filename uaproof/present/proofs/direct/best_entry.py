"""That argmax and argmin do not notice an increasing function."""

from uaproof.kernel.core.logic import at, for_each
from uaproof.kernel.core.terms import NIL, ONE, Term, any_of, compare, make, negation
from uaproof.present.document import Inline
from uaproof.present.plain import plain
from uaproof.present.proofs.direct.board import Board, Proof
from uaproof.present.proofs.direct.forms import replaced
from uaproof.present.proofs.direct.rewrites import increasing_in
from uaproof.present.proofs.sentences import said


def by_best_entry(board: Board, goal: Term) -> Proof:
    """For argmax(f(x)) == argmax(x), where x is known to have a single best entry."""
    sides = plain(goal, True).args if goal.op == "cmp" and goal.data == NIL else ()
    if [t.op for t in sides] not in (["argmax"] * 2, ["argmin"] * 2):
        return None
    changed, scores = sorted((t.args[0] for t in sides), key=lambda t: -t.depth)
    if changed.op != "lambda" or scores.op != "lambda" or changed.args[1:] != scores.args[1:]:
        return None
    each = make("bigsum", (scores.args[0], ONE, scores.args[1]), scores.data)
    inner, i = board.under(each, "i")
    _, j = inner.under(each, "j")
    relation, word = ("<", "largest") if sides[0].op == "argmax" else (">", "smallest")
    is_worse = any_of([compare(j, "==", i), compare(at(scores, j), relation, at(scores, i))])
    is_best = for_each(j.data, ONE, scores.args[1], is_worse)
    is_single = board.has(negation(for_each(i.data, ONE, scores.args[1], negation(is_best))))
    if not is_single or increasing_in(inner, at(changed, i), i) is not at(scores, i):
        return None
    _, t = inner.with_name("t", "tuv")
    function = replaced(at(changed, i), {at(scores, i): t})
    start: list[Inline] = [
        "Entry ",
        i,
        " of ",
        changed,
        " is a strictly increasing function of ",
        t,
        " = ",
    ]
    end = f"So the two vectors have their entries in the same order. There is a single {word} one"
    return [
        *said([*start, at(scores, i), ", the same for every entry:"], function),
        *said(
            [end, ", by the hypothesis, and it is at the same place in both:"],
            make("cmp", sides, NIL),
        ),
    ]
