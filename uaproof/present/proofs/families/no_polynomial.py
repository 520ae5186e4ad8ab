"""Leshno's theorem, and why an activation meets its hypotheses."""

from collections.abc import Iterator
from math import comb

from flint import fmpq

from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.analysis.regularity import between, may_jump
from uaproof.kernel.core.analytic import ANALYTIC
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.ranges import Range
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    FALSE,
    Term,
    X,
    apply,
    call,
    combination,
    compare,
    make,
    num,
    rewrite,
    subterms,
    total,
)
from uaproof.kernel.networks.activations import NoPolynomial, breaks
from uaproof.present.document import Block, Inline, Paragraph, series
from uaproof.present.points import value_text
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.cases import cases_of
from uaproof.present.proofs.lower_bounds.cancelling import degree_of
from uaproof.present.tidy import tidy

THEOREM = "the theorem of Leshno, Lin, Pinkus and Schocken (1993)"
_PLAIN_POINTS = tuple(fmpq(halves, 2) for halves in (0, 2, -2, 4, -4, 1, -1, 3))


def named_s(order: int, at: Term) -> Term:
    """A derivative of the activation, by the name s."""
    return make("smooth", (at,), ("s", order))


def _is_continuous(s: Term) -> bool:
    """Whether the formula shows that, once its branches are compared where they meet."""
    jumps = normal(may_jump(s))
    if jumps is FALSE:
        return True
    kinks = total(t for t in subterms(jumps) if t.op == "relu")
    cases = cases_of(Aim((), jumps), kinks)
    return bool(cases) and all(case.aim.known.assume(jumps).absurd for case in cases)


def _jumps_at_integers(s: Term) -> bool:
    """Whether nothing in it but floor(x) can jump."""
    return normal(may_jump(rewrite(s, "floor", lambda t: X if t.args == (X,) else t))) is FALSE


def leshno(s: Term, reason: NoPolynomial) -> Iterator[Block]:
    """The theorem, and that the activation meets its hypotheses."""
    is_continuous = _is_continuous(s)
    hypotheses, tame, apart = "is continuous and is not a polynomial", "is continuous", ""
    if is_continuous and normal(may_jump(s)) is not FALSE:
        tame += ", since its branches have the same value wherever they meet"
    elif not is_continuous and breaks(s) is not None:
        tame, apart = "is affine between finitely many jumps or kinks", " apart from its jumps"
        hypotheses = f"is continuous but for finitely many jumps, and is not a polynomial{apart}"
    elif not is_continuous:
        where = "the integers" if _jumps_at_integers(s) else "a countable closed set of points"
        tame = f"is bounded on bounded sets, and jumps only at {where}"
        apart = " apart from its jumps"
        hypotheses = (
            "is bounded on bounded sets, is continuous outside a countable closed set, and is not "
            "a polynomial there"
        )
    yield Paragraph(
        f"We use {THEOREM}. If an activation s {hypotheses}, then networks with one hidden layer "
        "come as close as we like to any continuous function on a compact set."
    )
    yield Paragraph(
        "Here ",
        named_s(0, X),
        " = ",
        s,
        f", which {tame}. That leaves the other condition.",
    )
    *start, last = _by_one_piece(s, reason) or _by_a_bound(s, reason) or list(_by_growth(s, reason))
    yield from (*start, Paragraph(*last.parts, f" So s is not a polynomial{apart}."))


def _half_lines(reason: NoPolynomial) -> list[tuple[Term, Range]]:
    """The certificate's half-line first, and then the opposite one."""
    return [
        (compare(X, ">=", reason.reach), Range(reason.reach, None))
        if side > 0
        else (compare(X, "<=", -reason.reach), Range(None, -reason.reach))
        for side in (reason.side, -reason.side)
    ]


def _steady_points(s: Term, reason: NoPolynomial) -> list[Term]:
    """Simple points at which the activation does not jump."""
    own = (reason.start + j * reason.spacing for j in range(3))
    points = dict.fromkeys(map(num, (*_PLAIN_POINTS, *own)))
    return [p for p in points if normal(apply(may_jump(s), p)) is FALSE]


def _value(s: Term, point: Term, unlike: Term | None = None) -> list[Inline]:
    value = normal(apply(s, point))
    return [named_s(0, point), " is ", value_text(value, unlike) or tidy(value)]


def _by_one_piece(s: Term, reason: NoPolynomial) -> list[Paragraph]:
    """If it is one polynomial on an interval, and differs from that elsewhere."""
    for interval in (*(test for test, _ in _half_lines(reason)), between(0, X, 1)):
        piece = State.of([interval]).normal(s)
        for point in _steady_points(s, reason) if degree_of(piece) is not None else ():
            if is_true(apply(s, point), "!=", there := normal(apply(piece, point))):
                start = Paragraph(
                    *("For ", interval, " it equals ", tidy(piece), ". A polynomial is fixed by "),
                    *(
                        "its values on an interval, so the only one that s could be is ",
                        tidy(piece),
                    ),
                    *(". But ", *_value(s, point, there), ", not ", tidy(there), "."),
                )
                return [start]
    return []


def _whole_bounds(t: Term, where: Range) -> tuple[int, int] | None:
    low, high, *_ = enclose(t, {X.data: where})
    return None if low is None or high is None else (int(low.floor()), int(high.ceil()))


def _is_a_product(t: Term) -> bool:
    """Whether two factors vary, so that a bound on it takes an argument."""
    return t.op in ("silu", "gelu") or (t.op == "mul" and sum(bool(a.free) for a in t.args) > 1)


def _by_a_bound(s: Term, reason: NoPolynomial) -> list[Paragraph]:
    """If it is bounded on a half-line, and not constant."""
    first, *others = _steady_points(s, reason) or [num(0)]
    other = next((p for p in others if is_true(apply(s, p), "!=", apply(s, first))), None)
    for test, half_line in _half_lines(reason) if other else ():
        there = State.of([test]).normal(s)
        is_evident = not any(_is_a_product(t) for t in subterms(s))
        if other and is_evident and (bounds := _whole_bounds(there, half_line)):
            a, b = (normal(apply(s, point)) for point in (first, other))
            values = series([_value(s, first, b), _value(s, other, a)])
            start = Paragraph(
                *("For ", test, f" its values stay between {bounds[0]} and {bounds[1]}. A "),
                "polynomial that stays bounded on a half-line is a constant. But ",
                *(*values, "."),
            )
            return [start]
    return []


def _by_growth(s: Term, reason: NoPolynomial) -> Iterator[Paragraph]:
    far, half_line = _half_lines(reason)[0]
    if reason.rate is not None:
        least = call("exp", tidy(reason.rate)) / reason.reach
        yield Paragraph(
            "For ", far, " its size is at least ", least, ", which outgrows every polynomial."
        )
        return
    k, there = reason.order(s)[0], State.of([far]).normal(s)
    growth: list[Inline] = [" it grows no faster than ", X**k] if k else [" it is bounded"]
    if there.op in ANALYTIC and (definition := ANALYTIC[there.op].definition):
        there = apply(definition, there.args[0])
    if k and (bounds := _whole_bounds(quotient := normal(there / X**k), half_line)):
        ratio = compare(named_s(0, X) / X**k, "==", tidy(quotient))
        growth = [", the quotient ", ratio, f" stays between {bounds[0]} and {bounds[1]}"]
    kind = ("is a constant", "is affine")[k] if k < 2 else f"has degree at most {k}"
    parts = [
        (num(reason.start + j * reason.spacing), (-1) ** (k + 1 - j) * comb(k + 1, j))
        for j in reversed(range(k + 2))
    ]
    difference = combination((named_s(0, p), c) for p, c in parts)
    yield Paragraph(
        *("For ", far, *growth, f". A polynomial that grows so slowly {kind}, and would have "),
        *(compare(difference, "==", 0), "."),
    )
    value = value_text(normal(combination((apply(s, p), c) for p, c in parts)))
    steady = "" if _is_continuous(s) else " None of these points is a jump."
    yield Paragraph(
        *("But ", *series(_value(s, point) for point, _ in parts)),
        f", which makes the left side {value or 'other than 0'}.{steady}",
    )
