"""Arguments by the few values that entries can have, as those of a vector of bits."""

from collections.abc import Iterator
from itertools import product as combinations

from uaproof.kernel.core.logic import at, function
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    FALSE,
    NIL,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    compare,
    if_,
    make,
    negation,
    substitute,
    subterms,
    var,
)
from uaproof.present.connectives import spoken
from uaproof.present.document import Block, Case, Inline, Paragraph, series, under
from uaproof.present.proofs.aims import denial
from uaproof.present.proofs.direct.board import Board, Prover, listed_values
from uaproof.present.proofs.direct.forms import (
    flat,
    length,
    outer,
    replaced,
    sums_in,
)
from uaproof.present.proofs.direct.rewrites import by_single_term, fully
from uaproof.present.proofs.sentences import said

_MOST_ENTRIES = 3
"""In one term, whose values are tried in every combination."""


def _values(board: Board, t: Term) -> tuple[list[Term], list[dict[Term, Term]]]:
    """The entries and steps in a term that have listed values, and each way to give them those."""
    lists = dict(filter(None, map(listed_values, board.about(t))))
    lists |= {s: [ZERO, ONE] for s in outer(t) if s.op == "step"}
    subjects = [s for s in outer(t) if s in lists][:_MOST_ENTRIES]
    ways = combinations(*(lists[s] for s in subjects))
    return subjects, [dict(zip(subjects, way, strict=True)) for way in ways] if subjects else []


def by_values(board: Board, goal: Term, prove: Prover) -> list[Block] | None:
    """For each of the few values that its entries can have."""
    subjects, ways = _values(board, goal)
    if not subjects or "forall" in goal.ops:
        return None
    options: list[list[Inline]] = [
        [s, " is ", *series(dict.fromkeys(way[s] for way in ways), " or ")] for s in subjects
    ]
    cases = [flat(replaced(goal, way)) for way in ways]
    if all(not case.free and normal(case) is TRUE for case in cases):
        if all(subject.op == "step" for subject in subjects):
            return said(["A step takes no values but 0 and 1, so"], goal)
        return said(["As ", *series(options), ", in each case"], goal)
    blocks: list[Block] = []
    for way in ways if len(subjects) == 1 else ():
        (given,) = (compare(s, "==", value) for s, value in way.items())
        proof = prove(board.knowing(given), goal)
        if not proof:
            return None
        blocks.append(under(["If ", given, ":"], proof))
    return blocks or None


def by_two_values(board: Board, goal: Term, prove: Prover) -> list[Block] | None:
    """Terms with two values: either all have one of them, or some term has the other."""
    for fold in sums_in(goal):
        inner, index = board.under(fold, "k")
        ways = _values(inner, term := at(fold, index))[1]
        values = [flat(replaced(term, way)) for way in ways]
        if len(set(values)) != 2 or any(t.op != "num" for t in values):
            continue
        low, high = sorted(set(values), key=lambda t: t.data)
        pivots = (t for t in outer(goal) if t.args[1:] == fold.args[1:] and board.has_terms(t))
        for pivot, (usual, odd) in combinations(pivots, ((high, low), (low, high))):
            extreme = "bigmin" if usual is high else "bigmax"
            outcomes = (TRUE, FALSE) if pivot.op == "forall" else (usual, odd)
            agreeing = [outcomes[value is odd] for value in values]
            is_decided = [flat(replaced(at(pivot, index), way)) for way in ways] == agreeing
            if is_decided and pivot.op in ("forall", extreme):
                return _all_or_not(board, goal, fold, (usual, odd), pivot, prove)
    return None


def _all_or_not(
    board: Board, goal: Term, fold: Term, values: tuple[Term, Term], pivot: Term, prove: Prover
) -> list[Block] | None:
    """The pivot is an extreme of the terms, or says that each has the first of the values."""
    usual, odd = values
    full = flat(usual * length(fold))
    relation = "<=" if odd.data < usual.data else ">="
    facts = compare(fold, "==", full), compare(fold, relation, flat(full - usual + odd))
    outcomes = (TRUE, FALSE) if pivot.op == "forall" else values
    blocks: list[Block] = [Paragraph("Each term of ", fold, " is ", usual, " or ", odd, ".")]
    for word, value, fact, outcome in zip(("every", "some"), values, facts, outcomes, strict=True):
        if not (proof := prove(board.knowing(fact), _given(replaced(goal, {pivot: outcome})))):
            return None
        also: list[Inline] = [compare(pivot, "==", outcome)]
        if pivot.op == "forall":
            also = spoken(pivot if outcome is TRUE else negation(pivot))
        blocks.append(
            Case([f"If {word} term is ", value, ", then ", fact, " and ", *also, "."], proof)
        )
    return blocks


def _given(goal: Term) -> Term:
    """What is left of an equivalence, one of whose sides is true or false."""
    sides = goal.args[0].args if goal.op == "not" and goal.args[0].op == "xor" else ()
    for known, other in (sides, sides[::-1]) if len(sides) == 2 else ():
        if known in (TRUE, FALSE):
            return other if known is TRUE else denial(other)
    return flat(goal)


def _one_hot(board: Board) -> Iterator[Term]:
    """The sums of all the entries of a vector of zeros and ones, which are known to be 1."""
    for fact in board.facts:
        fold = fact.args[0] if fact.op == "cmp" else fact
        if fold.op == "bigsum" and fact is compare(fold, "==", 1):
            inner, index = board.under(fold)
            entry = at(fold, index)
            is_a_bit = (entry, [ZERO, ONE]) in map(listed_values, inner.about(entry))
            yield from [fold] * (is_a_bit and entry.op == "apply" and entry.args == (index,))


def by_one_hot(board: Board, goal: Term, prove: Prover) -> list[Block] | None:
    """For a vector of zeros and ones that add up to 1."""
    for fold in _one_hot(board):
        name = fold.args[0].data
        entries = [t for t in subterms(goal) if (t.op, t.data) == ("apply", name)]
        own = [t for t in subterms(goal) if t.op == "bigsum" and t.args[1:] == fold.args[1:]]
        if not entries or not {t.args for t in entries} <= {(var(t.data[0]),) for t in own}:
            continue
        inner, index = board.choosing(fold)
        for place in board.indices(*board.facts):
            if compare(at(fold, place), "==", 1) in board.facts and board.is_in_range(place, fold):
                inner, index = board, place
        hot = {name: function(("#",), if_(compare(var("#"), "==", index), 1, 0))}
        left, right = (fully(inner, flat(substitute(t, hot)), by_single_term) for t in goal.args)
        simpler = make("cmp", (left, right), goal.data)
        if "if" in simpler.ops or not (rest := prove(inner, simpler)):
            continue
        start: list[Inline] = ["The entries of ", var(name), " are 0 or 1, and add up to 1. "]
        start += ["So just one is 1: ", "say " * (inner is not board), at(fold, index), "."]
        pairs = zip(goal.args, simpler.args, strict=True)
        changed = all_of(compare(old, "==", new) for old, new in pairs if name in old.free)
        is_all = goal.data == NIL and left is right
        return [
            Paragraph(*start),
            *said(["The other terms are 0, so"], changed),
            *rest * (not is_all),
        ]
    return None
