"""Inequalities between plain numbers: by increasing functions, by factors, and by equivalences."""

from collections.abc import Iterator
from itertools import filterfalse, permutations
from typing import NamedTuple

from flint import fmpq

from uaproof.kernel.core import ranges
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    ONE,
    POS,
    ZERO,
    Term,
    call,
    compare,
    has_sign,
    make,
    product,
    rewrite,
)
from uaproof.present.document import Block, Grid, Inline, Line, series
from uaproof.present.proofs.abbreviations import terms_of
from uaproof.present.proofs.aims import margin, rising
from uaproof.present.proofs.algebra.by_hand import by_hand
from uaproof.present.proofs.algebra.grounds import SQUARES
from uaproof.present.proofs.direct.board import Board, is_a_size
from uaproof.present.proofs.direct.forms import (
    Part,
    flat,
    joined,
    outer,
    parts,
    powers,
    rectified,
    times,
)
from uaproof.present.proofs.direct.rewrites import INCREASING, distinct, in_factors
from uaproof.present.proofs.sentences import said
from uaproof.present.tidy import tidy

_MOST_SUMMANDS = 3
"""Of each side, that are paired with those of the other."""
_SIGNS = {POS: "positive", NEG: "negative", POS | NIL: "at least 0", NEG | NIL: "at most 0"}
_KINKED = frozenset({"max", "min", "if"})
_AT_ZERO = {"exp": (ONE, ZERO), "log": (ZERO, ONE)}
"""A value that a function has, and where."""


def is_inequality(t: Term) -> bool:
    return t.op == "cmp" and t.data & ~NIL in (NEG, POS)


def since(reasons: list[Line], goal: Term) -> list[Block]:
    """The goal, after its reasons."""
    return said(["As ", *series(distinct(reasons)), ", we have"] if reasons else ["We have"], goal)


def at_once(board: Board, goal: Term) -> list[Block] | None:
    """One sentence, for an inequality that facts and increasing functions give."""
    if not is_inequality(goal):
        return None
    low, high = rising(goal).args
    if (reasons := _why_below(board, low, high, not goal.data & NIL)) is None:
        return None
    if not reasons and goal.free and not board.is_same(*goal.args):
        return None
    if (
        low is ZERO
        and high.op in ("bigsum", "bigprod")
        and board.has_sign_of_terms(high, is_strict=not goal.data & NIL)
    ):
        return said(
            ["No term is negative, so" if goal.data & NIL else "Each term is positive, so"], goal
        )
    only = reasons[0] if len(reasons) == 1 else None
    if isinstance(only, Term) and is_inequality(only) and rising(only) is rising(goal):
        return said(["We know that"], goal)
    return since(reasons, goal)


def _why_below(board: Board, low: Term, high: Term, is_strict: bool) -> list[Line] | None:
    if not is_strict and board.is_same(low, high):
        return []
    scale, factors = powers(high)
    if low is ZERO and not is_strict and scale > 0 and all(n % 2 == 0 for _, n in factors):
        return [SQUARES] * bool(factors)
    if low is (rectified(high) or high) or (high.op == "abs" and low is high.args[0]):
        return None if is_strict else [f"{high.op} is at least its argument"]
    for attempt in (_by_function, _by_summands, _by_common_factors):
        if (found := attempt(board, low, high, is_strict)) is not None:
            return found
    test = compare(low, "<" if is_strict else "<=", high)
    if (facts := board.reasons(test)) is None:
        return _by_transitivity(board, low, high, is_strict)
    known = set(outer(*facts))
    if any(t.op in _KINKED and t not in known for t in outer(test)) and ZERO not in test.args:
        return None  # That would take cases.
    return [*_plain_signs(test), *filterfalse(_is_about_a_size, facts)]


def _by_transitivity(board: Board, low: Term, high: Term, is_strict: bool) -> list[Line] | None:
    facts = [rising(t) for t in board.about(compare(low, "<=", high)) if is_inequality(t)]
    for first, second in permutations(facts, 2):
        is_enough = not (is_strict and first.data & second.data & NIL)
        if is_enough and (*first.args, high) == (low, *second.args):
            return [first, second]
    return None


def _is_about_a_size(fact: Term) -> bool:
    """Whether it only says that an absolute value or a square is not negative."""
    return fact.op == "cmp" and fact is compare(fact.args[0], ">=", 0) and is_a_size(fact.args[0])


def _plain_signs(test: Term) -> list[Line]:
    """Why a comparison with 0 may need no fact."""
    factors = [pair for side in test.args for _, own in parts(side) for pair in own]
    laws: dict[str, bool] = {
        "exp is positive": any(a.op == "exp" for a, _ in factors),
        "relu is never negative": any(a.op == "relu" for a, _ in factors),
        SQUARES: any(n % 2 == 0 for _, n in factors) and bool(test.data & NIL),
    }
    return [law for law, is_used in laws.items() if is_used and ZERO in test.args]


def _by_function(board: Board, low: Term, high: Term, is_strict: bool) -> list[Line] | None:
    op = low.op if low.args else high.op
    if op not in INCREASING and (op != "relu" or is_strict):
        return None
    value, place = _AT_ZERO.get(op, (None, ZERO))
    if any(t.op != op and t is not value for t in (low, high)):
        return None
    first, second = (place if t is value else t.args[0] for t in (low, high))
    inner = _why_below(board, first, second, is_strict)
    return None if inner is None else [*inner, f"{op} is increasing"]


def _without_common(board: Board, first: list[Part], second: list[Part]) -> list[list[Part]]:
    rest, others = [], list(second)
    for part in first:
        twin = next((p for p in others if board.is_same(joined([p]), joined([part]))), None)
        if twin is None:
            rest.append(part)
        else:
            others.remove(twin)
    return [rest, others]


def _by_summands(board: Board, low: Term, high: Term, is_strict: bool) -> list[Line] | None:
    """Each summand is below one of the other side, and strictly so if that is asked."""
    if not 1 < len(parts(low)) == len(parts(high)):
        return None
    lows, highs = _without_common(board, parts(low), parts(high))
    if not 0 < len(lows) <= _MOST_SUMMANDS:
        return None
    for order in permutations(highs):
        pairs = zip(lows, order, strict=True)
        whys = [_why_below(board, joined([a]), joined([b]), is_strict) for a, b in pairs]
        if None not in whys:
            return [reason for why in whys for reason in why or ()]
    return None


def _by_common_factors(board: Board, low: Term, high: Term, is_strict: bool) -> list[Line] | None:
    (scale, first), (other, second) = powers(low), powers(high)
    lists = _without_common(board, *([(fmpq(1), [p]) for p in side] for side in (first, second)))
    rests = [product(p[0] for _, p in side) for side in lists]
    common = product(p for p in first if (fmpq(1), [p]) not in lists[0])
    if scale != other or not scale or (common is ONE and scale == 1):
        return None
    if (sign := board.reasons(compare(common, ">" if is_strict else ">=", 0))) is None:
        return None
    smaller, larger = rests if scale > 0 else rests[::-1]
    inner = _why_below(board, smaller, larger, is_strict)
    return None if inner is None else [*inner, *filterfalse(_is_about_a_size, sign)]


def _with_exponentials_apart(t: Term) -> Term:
    def apart(power: Term) -> Term:
        summands = parts(power.args[0])
        is_short = len(summands) == 2 and all(scale > 0 for scale, _ in summands)
        return product((call("exp", joined([p])), 1) for p in summands) if is_short else power

    return rewrite(t, "exp", apart)


def _with_positive_brackets(board: Board, form: Term) -> Term:
    """(b - a)*(d - c) for (a - b)*(c - d), where those are negative."""
    scale, factors = powers(form)
    for place, (factor, n) in enumerate(factors):
        if factor.op == "sum" and n % 2 and next(_signs(board, factor), (POS,))[0] & NEG:
            scale, factors[place] = -scale, (tidy(flat(-factor)), n)
    return times(scale, factors)


def signed_factors(board: Board, t: Term, wanted: int) -> tuple[Term, int, list[Line]] | None:
    """The term in factors, its signs, and the reasons, if each factor has a plain sign."""
    form = _with_positive_brackets(board, in_factors(board, _with_exponentials_apart(t)))
    (scale, factors), reasons = powers(form), list[Line]()
    signs = ranges.sign_of(scale)
    for factor, n in factors:
        found = next(_signs(board, factor), None) if n % 2 or not wanted & NIL else None
        if found is None and n % 2:
            return None
        own, why = found or (POS | NIL, [SQUARES])
        signs = ranges.times(signs, own if n % 2 else ranges.times(own, own) & ~NEG)
        reasons += why
    return None if signs & ~wanted or signs not in _SIGNS else (form, signs, reasons)


def by_factors(board: Board, goal: Term) -> list[Block] | None:
    """The difference of the sides is a product, each of whose factors has a plain sign."""
    if not is_inequality(goal):
        return None
    gap, wanted = margin(goal)
    factors = powers(in_factors(board, _with_exponentials_apart(gap)))[1]
    if sum(abs(n) for _, n in factors) < 2 or not (found := signed_factors(board, gap, wanted)):
        return None
    form, signs, reasons = found
    if flat(gap) is form:
        return since(reasons, goal)
    equation = said(["In factors,"], compare(gap, "==", form))
    because = [", as ", *series(distinct(reasons))] if reasons else []
    return [*equation, *said([f"That is {_SIGNS[signs]}", *because, ". So"], goal)]


def _signs(board: Board, t: Term) -> Iterator[tuple[int, list[Line]]]:
    plus, minus = (joined(p for p in parts(t) if p[0] * sign > 0) for sign in (1, -1))
    sides = [plus, flat(-minus)]
    for signs in (POS, NEG, POS | NIL, NEG | NIL):
        low, high = sides[:: -1 if signs & POS else 1]
        if (why := _why_below(board, low, high, not signs & NIL)) is not None:
            yield signs, why
        elif (facts := board.reasons(has_sign(t, signs))) is not None:
            yield signs, [*facts]


def by_algebra(board: Board, goal: Term) -> list[Block] | None:
    """As for a claim with no sums or entries."""
    aim, atoms = board.aim(goal), board.work.atoms
    if aim.known.absurd or "forall" in goal.ops:
        return None
    blocks, rest = by_hand(aim)
    if rest is not None or not blocks:
        return None
    blocks = [block.mapped(atoms.restored) for block in blocks]
    is_said = goal.args[-1] is ZERO or any(isinstance(block, Grid) for block in blocks)
    return blocks if is_said or goal in terms_of(blocks[-1:]) else [*blocks, *said(["So"], goal)]


class Reduction(NamedTuple):
    simpler: Term
    lead: list[Inline]
    """The start of a sentence that gets the goal from it."""
    why: list[Inline]
    """A clause that says why the two are equivalent."""


def reduced(board: Board, goal: Term) -> Reduction | None:
    """A simpler comparison that says the same, and how the goal comes from it."""
    if goal.op != "cmp":
        return None
    left, right = goal.args
    is_of_exp = left.op == "exp" and right is ONE
    if is_of_exp or (left.op == right.op and left.op in INCREASING - {"log"}):
        simpler = make("cmp", (left.args[0], ZERO if is_of_exp else right.args[0]), goal.data)
        law = f"{left.op} is strictly increasing"
        return Reduction(simpler, [f"As {law},"], [f"The function {law}"])
    return _without_logarithms(board, goal) or _without_factors(board, goal)


def _without_logarithms(board: Board, goal: Term) -> Reduction | None:
    summands = parts(flat(goal.args[0] - goal.args[1]))
    logs = [(p, a) for p in summands for a, n in p[1] if a.op == "log" and n == 1]
    units = {times(abs(scale), (f for f in fs if f[0] is not a)) for (scale, fs), a in logs}
    if len(units) != 1 or not board.is_positive(unit := units.pop()):
        return None
    sides = []
    for sign in (1, -1):
        factors = [(a.args[0], 1) for (scale, _), a in logs if scale * sign > 0]
        rest = joined(p for p in summands if p[0] * sign > 0 and all(p is not q for q, _ in logs))
        if rest is not ZERO:
            exponent = flat(sign * rest) if unit is ONE else in_factors(board, sign * rest / unit)
            factors.append((call("exp", exponent), 1))
        sides.append(flat(product(factors)))
    scaled: list[Inline] = [" and multiplying by ", unit, " > 0,"] * (unit is not ONE)
    lead = ["Taking logarithms, which keeps the order,", *scaled, " we get"]
    why: list[Inline] = ["The function exp is strictly increasing"]
    return Reduction(make("cmp", tuple(sides), goal.data), lead, why)


def _without_factors(board: Board, goal: Term) -> Reduction | None:
    """Without positive denominators; or against 0, without positive factors."""
    own = [powers(side)[1] for side in goal.args]
    if goal.args[1] is ZERO and len(own[0]) > 1:
        outside = product((a, n) for a, n in own[0] if a.op == "var" and board.is_positive(a))
        if outside is ONE:
            return None
        simpler, sign = in_factors(board, goal.args[0] / outside), compare(outside, ">", 0)
        return Reduction(has_sign(simpler, goal.data), ["As ", sign, ","], ["We know that ", sign])
    below = dict.fromkeys((a, -n) for side in own for a, n in side if n < 0)
    if not below or any(len(parts(side)) > 1 for side in goal.args):
        return None
    if not all(board.is_positive(a) for a, _ in below):
        return None
    sides = []
    for side in goal.args:
        scale, factors = powers(side)
        others = [(a, n) for a, n in below if (a, -n) not in factors]
        sides.append(flat(times(scale, [*((a, n) for a, n in factors if n > 0), *others])))
    lead: list[Inline] = ["Dividing by ", product(below), ", which is positive, we get"]
    why: list[Inline] = ["We know that ", compare(product(below), ">", 0)]
    return Reduction(make("cmp", tuple(sides), goal.data), lead, why)


def is_same_condition(board: Board, first: Term, second: Term) -> bool:
    atoms = board.work.atoms
    return normal(atoms.hidden(first)) is normal(atoms.hidden(second))
