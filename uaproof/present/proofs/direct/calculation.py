"""An equation, by rewriting its sides until they agree."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from uaproof.kernel.analysis.laws import is_zero
from uaproof.kernel.core.logic import at
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import FOLDS, NIL, SCOPES, Term, compare, make, substitute, subterms
from uaproof.present.document import Block, Inline, Paragraph
from uaproof.present.naming import defining
from uaproof.present.proofs.aims import denial
from uaproof.present.proofs.direct import rewrites
from uaproof.present.proofs.direct.board import Board
from uaproof.present.proofs.direct.forms import flat, outer, over, unordered
from uaproof.present.proofs.direct.rewrites import Law, rewritten
from uaproof.present.proofs.sentences import said
from uaproof.present.text import uncapital

MOST_LINES = 12
"""Rewritings of one side. A Hessian of the cross-entropy takes seven."""
_BY_ALGEBRA: list[Inline] = ["Simplified,"]


class Line(NamedTuple):
    value: Term
    lead: Sequence[Inline] = ()
    """Why it equals the line before."""


def _laws(board: Board, *sides: Term) -> list[Law]:
    """Those that shorten come first."""
    scopes = (t for t in subterms(*sides, *board.facts) if t.op in FOLDS or t.op == "forall")
    ranges = {tuple(map(normal, t.args[1:])) for t in scopes}
    turns = (t for t in subterms(*sides, *board.facts) if t.op in ("iterate", "pow"))
    return [
        rewrites.by_hypothesis,
        rewrites.by_single_term,
        rewrites.by_listed_entries,
        partial(rewrites.by_end_term, ranges),
        partial(rewrites.by_recursion, {normal(t.args[1]) for t in turns}),
        rewrites.by_continuity,
        rewrites.by_known_case,
        rewrites.by_order,
        rewrites.by_whole_numbers,
        rewrites.by_remainders,
        rewrites.by_logarithms,
        rewrites.by_exponentials,
        rewrites.by_linearity,
        rewrites.by_positive_factor,
        rewrites.by_differentiating,
        rewrites.by_changed_term,
        rewrites.by_multiplying_out,
        rewrites.by_cancelling,
    ]


def _continued(board: Board, lines: list[Line], laws: Sequence[Law]) -> bool:
    """Add a line by the first law that applies. Two in a row for one reason become one."""
    for law in laws:
        value, lead = rewritten(board, lines[-1].value, law)
        if lead and all(value is not line.value for line in lines):
            lines[len(lines) - (lead == lines[-1].lead) :] = [Line(value, lead)]
            return True
    return False


def simplified(board: Board, side: Term, *others: Term) -> list[Line]:
    """The lines that the laws lead to."""
    lines, laws = [Line(side)], _laws(board, side, *others)
    for _ in range(MOST_LINES):
        if not _continued(board, lines, laws):
            break
    return lines


def _agree(board: Board, left: Term, right: Term) -> list[Inline] | None:
    """How one becomes the other, if that takes no more than algebra."""
    if board.is_same(left, right):
        return _BY_ALGEBRA
    if tests := [t.args[0] for t in outer(right, left) if t.op == "if"]:
        cases = (in_case(board, case, left, right) for case in (tests[0], denial(tests[0])))
        is_same = all(board.is_same(*sides) for sides in cases)
        return ["Whether or not ", tests[0], ","] if is_same else None
    if (left.ops | right.ops).isdisjoint({"exp", "log"}):
        return None
    gap = compare(left, "==", right)
    signs = [fact for fact in board.about(gap) if fact.op == "cmp" and fact.data != NIL]
    aim = board.work.atoms.aim(gap, signs)
    is_such = not aim.known.absurd and is_zero(aim.goal.args[0] - aim.goal.args[1], aim.known)
    has_cases = gap.ops & {"if", "relu", "abs", "max", "min", "step", "sign"}
    laws = " and ".join(op for op in ("exp", "log") if op in gap.ops)
    return [f"By the laws of {laws},"] if is_such and not has_cases else None


def in_case(board: Board, case: Term, *terms: Term) -> list[Term]:
    """The terms where a test has this outcome."""
    is_named = case.op == "cmp" and case.data == NIL and case.args[0].op == "var"
    values = {case.args[0].data: case.args[1]} if is_named and case.ops == {"cmp", "var"} else {}
    settled = (rewrites.fully(board.knowing(case), t, rewrites.by_known_case) for t in terms)
    return [substitute(t, values) for t in settled]


def by_calculation(board: Board, goal: Term) -> list[Block] | None:
    if goal.op != "cmp" or goal.data != NIL:
        return None
    if goal in board.about(goal):
        return said(["We know that"], goal)
    sides = [[Line(side)] for side in goal.args]
    if blocks := _meeting(board, *sides, by_laws=False):
        return blocks
    left, right = simplified(board, *goal.args), simplified(board, *goal.args[::-1])
    if blocks := _meeting(board, left, right, by_laws=False) or _meeting(board, left, right):
        return blocks
    for lines in (left, right):
        _continued(board, lines, [rewrites.by_one_double_sum])
    _continued(board, left, [rewrites.by_interchange])
    names = dict[tuple[Term, ...], list[Term]]()
    left, right = (
        [line._replace(value=_by_range(board, line.value, names)) for line in lines]
        for lines in (left, right)
    )
    return _meeting(board, left, right)


def _by_range(board: Board, t: Term, names: dict[tuple[Term, ...], list[Term]]) -> Term:
    """With one name for the indices that have one range, and more only where those are nested."""
    if t.op != "bigsum":
        is_plain = t.op in SCOPES or "bigsum" not in t.ops
        return (
            t if is_plain else make(t.op, tuple(_by_range(board, a, names) for a in t.args), t.data)
        )
    own = names.setdefault(t.args[1:], [])
    if all(index.data in board.taken for index in own):
        used = {index.data for indices in names.values() for index in indices}
        own.append(replace(board, taken=board.taken | used).under(t, "i")[1])
    inner, index = board.under(t, next(i.data for i in own if i.data not in board.taken))
    return over(t, index, _by_range(inner, at(t, index), names))


def _meeting(
    board: Board, left: list[Line], right: list[Line], *, by_laws: bool = True
) -> list[Block] | None:
    """The shortest calculation in which the sides agree."""
    pairs = [(i, j) for i in range(len(left)) for j in range(len(right))]
    for i, j in sorted(pairs, key=lambda pair: (sum(pair), pair[1])):
        ends = left[i].value, right[j].value
        is_allowed = by_laws and (i or j or "if" not in ends[0].ops | ends[1].ops)
        if (is_allowed or board.is_same(*ends)) and (how := _agree(board, *ends)):
            return _told(board, left[: i + 1], right[: j + 1], how)
    return None


def told(lines: Sequence[Line], name: str = "") -> list[Block]:
    """That the first line equals each of the others. It goes by its name if its tests nest."""
    first, second, *rest = lines
    blocks = said(second.lead, compare(first.value, "==", second.value))
    if name and any(t.op == "if" and "if" in t.args[0].ops for t in subterms(first.value)):
        blocks = said([*second.lead, f" {name} is"], second.value)
    return [*blocks, *(b for line in rest for b in said([*line.lead, " that is"], line.value))]


def _told(board: Board, left: list[Line], right: list[Line], how: list[Inline]) -> list[Block]:
    first, second = left[-1].value, right[-1].value
    is_identical = len({unordered(board.work.atoms.hidden(flat(t))) for t in (first, second)}) == 1
    if not left[1:] and not right[1:]:
        if is_identical:
            return said(["Written out, both sides are"], defining(first))
        return said(
            ["Simplifying gives"] if how is _BY_ALGEBRA else how, compare(first, "==", second)
        )
    if not right[1:]:
        last = [Line(second, left[-1].lead)] if is_identical else [left[-1], Line(second, how)]
        return told([*left[:-1], *last], "the left side")
    end: list[Block] = [Paragraph("So the two sides agree.")]
    if how is not _BY_ALGEBRA:
        end = [Paragraph(*how, " the two sides agree.")]
    elif not left[1:] and is_identical:
        end = [Paragraph("That is the left side.")]
        if first is not second:
            end = said(["That is the left side,"], flat(first))
    elif not left[1:]:
        end = said(["Simplified, that is the left side,"], first)
    return [*(told(left) if left[1:] else ()), *told(on_side("right", right)), *end]


def on_side(side: str, lines: Sequence[Line]) -> list[Line]:
    """With the first step saying which side it rewrites."""
    first, (value, lead), *rest = lines
    return [first, Line(value, [f"On the {side}, ", uncapital(str(lead[0])), *lead[1:]]), *rest]
