"""Goals about floor and whole numbers: by fractional parts, by one period, or by a gap."""

from math import lcm

from uaproof.kernel.analysis.laws import simplified
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import linear, summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    NIL,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    call,
    compare,
    make,
    rewrite,
    substitute,
    subterms,
    var,
)
from uaproof.present.document import Block, Display, Grid, Line, Paragraph, series, under
from uaproof.present.naming import is_called
from uaproof.present.proofs.aims import Aim, margin
from uaproof.present.proofs.algebra.kinks import by_kinks, column_head
from uaproof.present.proofs.algebra.signs import told, why
from uaproof.present.proofs.laws import BY_RELU
from uaproof.present.proofs.sentences import RELATIONS, because, said
from uaproof.present.tidy import tidy

_LETTERS = "rsuvq"
_GAPS = (0, -1, 1, -2, 2)
_MOST_FLOORS, _LONGEST_PERIOD = 4, 12


def by_floors(aim: Aim) -> list[Block]:
    """Nothing unless the goal is a comparison that one of these ways settles."""
    if aim.goal.op != "cmp" or not aim.goal.free:
        return []
    if aim.goal.ops.isdisjoint({"floor", "mod"}):
        return _by_a_gap(aim)
    return _by_whole_parts(aim) or _by_fractional_parts(aim) or _by_one_period(aim)


def _is_given_whole(x: Term, aim: Aim) -> bool:
    return aim.known.normal(compare(call("floor", x), "==", x)) is TRUE


def _by_a_gap(aim: Aim) -> list[Block]:
    """For an inequality in one whole number, which fails only between two neighbours."""
    x = var(min(aim.goal.free))
    if len(aim.goal.free) > 1 or aim.goal.data == NIL or not _is_given_whole(x, aim):
        return []
    for k in _GAPS:
        tests = compare(x, "<=", k), compare(x, ">=", k + 1)
        cases = [State.of([test]) for test in tests]
        signs = [sign for known in cases if (sign := why(aim.goal, known))]
        if len(signs) == len(cases):
            start = Paragraph("No whole number lies strictly between ", k, " and ", k + 1, ".")
            each = zip(tests, signs, cases, strict=True)
            return [start, *(under(["If ", t, ":"], told(aim.goal, s, c)) for t, s, c in each)]
    return []


def _floors(t: Term) -> list[Term]:
    return [part for part in subterms(t) if part.op == "floor"]


def _is_whole(p: Term) -> bool:
    return all((m is ONE or m.op == "floor") and c.q == 1 for m, c in summands(p))


def _by_whole_parts(aim: Aim) -> list[Block]:
    """For an equation that follows from floor(a + n) = floor(a) + n, where n is whole."""
    laws: list[Block] = []

    def taken_out(t: Term) -> Term:
        whole = linear(
            (m, c) for m, c in summands(normal(t.args[0])) if m.op == "floor" and c.q == 1
        )
        if whole is ZERO:
            return t
        value = normal(call("floor", t.args[0] - whole) + whole)
        laws.append(Display(tidy(t), " == ", tidy(value)))
        return value

    left, right = (normal(rewrite(normal(side), "floor", taken_out)) for side in aim.goal.args)
    if not laws or aim.goal.data != NIL or left is not right:
        return []
    start = [Paragraph("By definition, ", BY_RELU["mod"], ".")] * ("mod" in aim.goal.ops)
    return [
        *start,
        Paragraph("A floor is a whole number, and so can be taken out of another floor:"),
        *laws,
        *said(["So both sides equal"], tidy(left)),
    ]


def _by_fractional_parts(aim: Aim) -> list[Block]:
    """floor(a) is a - r for some r in [0, 1). What is whole and above -1 is at least 0."""
    gap, wanted = margin(aim.goal)
    floors, taken = _floors(gap), all_of([*aim.facts, aim.goal]).free
    letters = [var(letter) for letter in _LETTERS if letter not in taken]
    is_nested = any("floor" in t.args[0].ops for t in floors)
    if wanted == NIL or is_nested or not 0 < len(floors) <= min(_MOST_FLOORS, len(letters)):
        return []
    parts = dict(zip(floors, letters, strict=False))
    ranges = [all_of([compare(r, ">=", 0), compare(r, "<", 1)]) for r in parts.values()]
    known = aim.knowing(*ranges).known
    smooth = rewrite(gap, "floor", lambda t: t.args[0] - parts[t])
    meanings = series([t, " = ", t.args[0] - r] for t, r in parts.items())
    start = Paragraph("Write ", *meanings, ", with ", *series(parts.values()), " in [0, 1). Then")
    forms = (smooth, simplified(normal(smooth), known))
    signs = (why(make("cmp", (form, ZERO), wanted), known) for form in forms)
    if sign := next((sign for sign in signs if sign and sign.is_direct), None):
        line = Display(gap, " == ", sign.form, RELATIONS[sign.signs])
        return [start, line, Paragraph("That sign is right", *because(sign.reasons), ".")]
    value = known.normal(smooth)
    if wanted & NIL and _is_whole(normal(gap)) and why(compare(value, ">", -1), known):
        return [
            start,
            Display(gap, " == ", tidy(value), " > -1"),
            Paragraph("The left side is a whole number, so it is at least 0."),
        ]
    return []


def _period(gap: Term, name: str) -> int | None:
    """A whole number by which the variable can move without changing the gap."""
    x, gap = var(name), normal(gap)
    slopes = {t: normal(substitute(t.args[0], {name: x + 1}) - t.args[0]) for t in _floors(gap)}
    if any(slope.op != "num" or "floor" in t.args[0].ops for t, slope in slopes.items()):
        return None
    period = lcm(*(int(slope.data.q) for slope in slopes.values()))
    letters = {t: var(f"{name}#{k}") for k, t in enumerate(slopes)}
    moves = {letters[t].data: letters[t] + period * slope for t, slope in slopes.items()}
    plain = normal(rewrite(gap, "floor", letters.__getitem__))
    is_periodic = normal(substitute(plain, {name: x + period, **moves})) is plain
    return period if period <= _LONGEST_PERIOD and is_periodic else None


def _by_one_period(aim: Aim) -> list[Block]:
    goal = aim.goal
    if len(goal.free) != 1:
        return []
    (name,), x = goal.free, var(min(goal.free))
    if (period := _period(goal.args[0] - goal.args[1], name)) is None:
        return []
    start = Paragraph(
        f"Adding {period} to ",
        x,
        " changes both sides by the same amount, as a whole number can be taken out of a floor. So "
        "one period is enough: ",
        all_of([compare(0, "<=", x), compare(x, "<", period)]),
        ".",
    )
    if not _is_given_whole(x, aim):
        inside = Aim((compare(x, ">=", 0), compare(x, "<", period)), goal)
        blocks = by_kinks(inside)
        return [start, *blocks] if blocks else []
    cases = [Aim((compare(x, "==", k),), goal) for k in range(period)]
    if not all(case.follows(goal) for case in cases):
        return []
    heads = [
        column_head(side, name) for side, name in zip(goal.args, ("left", "right"), strict=True)
    ]
    rows: list[list[Line]] = [[case.known.normal(t) for t in (x, *goal.args)] for case in cases]
    t = var("t")
    ceiling = [Paragraph("Recall that ceil(", t, ") == ", -call("floor", -t), ".")]
    end = Paragraph("So the claim holds in each case, and hence for every whole ", x, ".")
    return [*ceiling * is_called("ceil"), start, Grid([x, *heads], rows), end]
