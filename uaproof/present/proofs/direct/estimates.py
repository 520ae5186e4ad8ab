"""An inequality as a chain from one side to the other. Each link puts a bound for one part."""

from collections.abc import Iterator
from typing import NamedTuple

from uaproof.kernel.core.terms import (
    FOLDS,
    NEG,
    NIL,
    ONE,
    POS,
    ZERO,
    Term,
    combination,
    compare,
    has_sign,
    make,
    product,
    subterms,
)
from uaproof.present.document import Block, Inline, Line, series
from uaproof.present.proofs.aims import margin, rising
from uaproof.present.proofs.direct.board import Board, Proof
from uaproof.present.proofs.direct.calculation import simplified, told
from uaproof.present.proofs.direct.forms import flat, outer, replaced
from uaproof.present.proofs.direct.order import is_inequality, signed_factors
from uaproof.present.proofs.direct.rewrites import distinct
from uaproof.present.proofs.sentences import said

_MOST_BOUNDS = 3
"""In one chain. The step of an induction takes the hypothesis, and a bound on the new term."""
_UNKNOWNS = FOLDS | {"apply", "iterate", "pow"}
"""The parts of which only a hypothesis tells."""
_BOUNDED = frozenset({"sigmoid", "tanh", "erf", "sin", "cos"})
_RANGE_ENDS = {NEG: (("<", 1), ("<=", 1)), POS: ((">", 0), (">", -1), (">=", -1))}
_WORDS = {NEG: "less than", POS: "more than", NEG | NIL: "at most", POS | NIL: "at least"}


class Link(NamedTuple):
    signs: int
    """How the line before compares with the value."""
    value: Term
    reasons: list[Line]


def by_estimates(board: Board, goal: Term) -> Proof:
    if not is_inequality(goal):
        return None
    turned = goal.data ^ (NEG | POS)
    for (side, end), signs in ((goal.args, goal.data), (goal.args[::-1], turned)):
        lines = simplified(board, side, end)
        if found := _chain(board, lines[-1].value, end, signs, _MOST_BOUNDS):
            links, last = found
            blocks = told(lines) if lines[1:] else []
            for link in links:
                lead: list[Inline] = ["As ", *series(distinct(link.reasons)), ","]
                if blocks:
                    blocks += said([*lead, f" that is {_WORDS[link.signs]}"], link.value)
                    continue
                first = make("cmp", (side, link.value), link.signs)
                is_given = [_in_order(reason) for reason in link.reasons] == [_in_order(first)]
                blocks += said(["We know that"] if is_given else [*lead, " we have"], first)
            return [*blocks, *last, *said(["So"], goal) * (len(blocks) + len(last) > 1)]
    return None


def _in_order(reason: Line) -> Line:
    return flat(rising(reason)) if isinstance(reason, Term) else reason


def _chain(
    board: Board, start: Term, end: Term, signs: int, most: int
) -> tuple[list[Link], list[Block]] | None:
    """One or more links, and the words that take the last of them to the end."""
    for link in _links(board, start, signs & ~NIL) if most else ():
        needed = signs if link.signs & NIL else signs | NIL
        if needed & NIL and board.is_same(link.value, end):
            return [link], said(["Simplified, that is"], end) * (link.value is not flat(end))
        if rest := _chain(board, link.value, end, needed, most - 1):
            return [link, *rest[0]], rest[1]
        if last := _by_difference(board, link.value, end, needed):
            return [link], last
    return None


def _by_difference(board: Board, value: Term, end: Term, signs: int) -> Proof:
    gap = value - end if signs & POS or end is ZERO else end - value
    wanted = signs if end is ZERO else POS | (signs & NIL)
    if (found := signed_factors(board, gap, wanted)) is None:
        return None
    form, own, reasons = found
    sign = has_sign(form, own)
    reasons = [reason for reason in reasons if _in_order(reason) != _in_order(sign)]
    because = [", as ", *series(distinct(reasons))] if reasons else []
    if end is ZERO:
        return said(["Simplified, that is"], sign, *because, ".")
    relation = _WORDS[signs & ~NIL | own & NIL]
    lead: list[Inline] = [f"That is {relation} ", end, ": the difference is"]
    return said(lead, sign, *because, ".")


def _links(board: Board, t: Term, direction: int) -> Iterator[Link]:
    """With a bound for a part in which the term is linear. NEG is the way up."""
    for part in (s for s in outer(t) if s.op in _UNKNOWNS | _BOUNDED | {"max", "min"}):
        if (slope := _slope(t, part)) is None:
            continue
        for sign in (POS, NEG, POS | NIL):
            if (why := board.reasons(has_sign(flat(slope), sign))) is not None:
                way = direction if sign & POS else direction ^ (NEG | POS)
                for bound, fact in _bounds(board, part, way):
                    signs = direction | (NIL & (fact.data | sign))
                    yield Link(signs, flat(replaced(t, {part: bound})), [fact, *why])
                break


def _bounds(board: Board, part: Term, direction: int) -> Iterator[tuple[Term, Term]]:
    """Upper bounds for NEG, and lower ones for POS, each with the inequality that gives it."""
    if part.op == ("max" if direction == POS else "min"):
        yield from ((a, make("cmp", (part, a), direction | NIL)) for a in part.args)
    elif part.op in _BOUNDED:
        tests = (compare(part, relation, end) for relation, end in _RANGE_ENDS[direction])
        true = [(test.args[1], test) for test in tests if board.reasons(test) == []]
        yield from true[:1]
    for fact in filter(is_inequality, board.about(part)) if part.op in _UNKNOWNS else ():
        gap = flat(margin(fact)[0])
        slope = _slope(gap, part)
        if gap is part or slope is None or (slope := flat(slope)).op != "num" or slope is ZERO:
            continue
        if (slope.data > 0) == (direction == POS):
            is_solved = part in fact.args and abs(slope.data) == 1
            other = fact.args[fact.args[0] is part]
            is_solved &= part not in subterms(other)
            yield other if is_solved else flat(-replaced(gap, {part: ZERO}) / slope), fact


def _slope(t: Term, part: Term) -> Term | None:
    """The factor of a part, if the term is that multiple of it plus a rest without it."""
    if t is part or part not in subterms(t):
        return ONE if t is part else ZERO
    if t.op == "sum":
        slopes = [_slope(summand, part) for summand in t.args]
        return (
            None if None in slopes else combination(zip(filter(None, slopes), t.data, strict=True))
        )
    if t.op != "mul":
        return None
    factors = list(zip(t.args, t.data, strict=True))
    (factor, n), *more = (pair for pair in factors if part in subterms(pair[0]))
    if more or n != 1 or (inner := _slope(factor, part)) is None:
        return None
    return inner * product(pair for pair in factors if pair[0] is not factor)
