"""Inequalities in several variables that one derivative settles."""

from uaproof.kernel.analysis.laws import is_zero
from uaproof.kernel.core.derivatives import derivative, interior, is_smooth
from uaproof.kernel.core.functions import ANALYTIC, RIGID
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    POS,
    TRUE,
    Term,
    call,
    compare,
    fresh,
    make,
    num,
    rewrite,
    substitute,
    subterms,
    var,
)
from uaproof.present.document import Block, Display, Paragraph
from uaproof.present.proofs.aims import Aim, conjuncts, margin, rising
from uaproof.present.proofs.algebra.grounds import bounded
from uaproof.present.proofs.algebra.signs import has_signs, why
from uaproof.present.proofs.bounds.bounding import function_letters
from uaproof.present.proofs.calculus.derivatives import unexpanded
from uaproof.present.proofs.sentences import SHORT, because, said
from uaproof.present.rational import atoms, factored, outermost, size
from uaproof.present.tidy import tidy

_LINEAR = frozenset({"cmp", "num", "var", "sum"})


def as_a_slope(aim: Aim) -> tuple[list[Block], Aim] | None:
    """abs(f(x) - f(y)) <= L*abs(x - y) follows from a bound on the slope of f."""
    goal = rising(aim.goal) if aim.goal.op == "cmp" and not aim.shown else TRUE
    if goal is TRUE or goal.data != NEG | NIL or goal.args[0].op != "abs":
        return None
    change, limit = goal.args[0].args[0], goal.args[1]
    distances = [t for t in atoms(limit) if t.op == "abs" and len(t.free) == 2]
    if len(distances) != 1 or change.op != "sum" or list(change.data) != [1, -1]:
        return None
    x, y = sorted(distances[0].free, key=lambda name: name not in change.args[0].free)
    f, constant = change.args[0], factored(limit / distances[0])
    is_a_distance = normal(distances[0]) is normal(call("abs", var(x) - var(y)))
    is_one_function = f.free == {x} and substitute(f, {x: var(y)}) is change.args[1]
    if not (is_a_distance and is_one_function and constant.op == "num" and is_smooth(f)):
        return None
    t = var(fresh("t", goal))
    body = substitute(f, {x: t})
    slope = unexpanded(body, t.data)
    bound = compare(call("abs", slope), "<=", constant)
    start = said(["The derivative of ", body, " is"], slope)
    if (sign := has_signs(slope, POS | NIL, State())) and sign.is_direct:
        start.append(Paragraph("That is never negative", *because(sign.reasons), "."))
        bound = compare(slope, "<=", constant)
    return [
        *start,
        *said(["By the mean value theorem, it is enough to show for every ", t, " that"], bound),
    ], Aim((), bound)


def by_one_minimum(aim: Aim) -> list[Block]:
    """The gap falls and then rises in one variable, and is 0 where it turns."""
    goal, letters = aim.goal, function_letters(aim.goal)
    if goal.op != "cmp" or len(goal.free) < 2 or not goal.ops <= RIGID | {"cmp"} or not letters:
        return []
    gap, wanted = margin(goal)
    if wanted != POS | NIL or size(gap) > 2 * SHORT or goal.ops.isdisjoint(ANALYTIC):
        return []
    needs = [test for t in subterms(gap) for test in conjuncts(interior(t))]
    if not all(why(test, aim.known) for test in needs):
        return []
    for name in sorted(goal.free, reverse=True):
        if blocks := _turning(gap, make("named", (var(name),), letters[0]), aim.known):
            return blocks
    return []


def by_tangent(aim: Aim) -> list[Block]:
    """The gap and its slope in one variable are 0 at an end of its range, and the gap is convex."""
    goal, known, letters = aim.goal, aim.known, function_letters(aim.goal)
    if goal.op != "cmp" or len(goal.free) < 2 or not letters or size(goal) > SHORT:
        return []
    gap, wanted = margin(goal)
    form = known.normal(gap)
    if wanted != POS | NIL or not form.ops <= RIGID or form.ops.isdisjoint(ANALYTIC):
        return []
    if any(known.normal(interior(t)) is not TRUE for t in subterms(form)):
        return []
    for name in sorted(goal.free):
        x, (low, _, is_open, _) = var(name), known.box(name)
        if low is None or is_open or not _has_its_own_range(x, known):
            continue
        slope = normal(derivative(form, name))
        if not all(is_zero(substitute(t, {name: num(low)}), known) for t in (form, slope)):
            continue
        if bend := _never_negative(normal(derivative(slope, name)), aim):
            g, first, second = (make("named", (x,), letters[0] + "'" * k) for k in range(3))
            start = Paragraph("Fix the other variables, and let ", g, " = ", gap, ". Then")
            shown = Display(first, " == ", _with_powers(factored(slope)))
            zeros = "Both are 0 at ", compare(x, "==", low), ". Also"
            end = Paragraph("So ", first, " is never negative, and neither is ", g, ".")
            return [start, shown, Paragraph(*zeros), Display(second, " == ", bend[0]), bend[1], end]
    return []


def _with_powers(root: Term) -> Term:
    """With a^s for exp(s*log(a))."""

    def power(t: Term) -> Term:
        logs = outermost(t.args[0], ["log"])
        exponent = normal(t.args[0] / logs[0]) if len(logs) == 1 else t
        return t if exponent.ops & {"exp", "log"} else call("pow", logs[0].args[0], tidy(exponent))

    return rewrite(root, "exp", power)


def _never_negative(p: Term, aim: Aim) -> tuple[Term, Block] | None:
    """A form of it, and why. A whole number may be taken on each side of the gap from 0 to 1."""
    if (sign := has_signs(p, POS | NIL, aim.known)) and sign.is_direct:
        return _with_powers(sign.form), Paragraph("That is at least 0", *because(sign.reasons), ".")
    for n in map(var, sorted(p.free)):
        sides = compare(n, "<=", 0), compare(n, ">=", 1)
        cases = [aim.knowing(side).known for side in sides]
        signs = (has_signs(p, POS | NIL, known) for known in cases if not known.absurd)
        is_whole = aim.follows(compare(call("floor", n), "==", n))
        if is_whole and all(sign and sign.is_direct for sign in signs):
            why_so = (
                "That is at least 0, since the whole number ",
                n,
                " has ",
                sides[0],
                " or ",
                sides[1],
            )
            return _with_powers(factored(p)), Paragraph(*why_so, ".")
    return None


def _has_its_own_range(x: Term, known: State) -> bool:
    """Whether it runs over an interval, whatever the other variables are."""
    conditions = [c for c in known.conditions() if x.data in c.free]
    is_tied = any(c.free != x.free or c.ops - _LINEAR for c in conditions)
    is_solved = any(x.data in (name, *value.free) for name, value in known.solved.items())
    return not (is_solved or x in known.holes or is_tied)


def _turning(gap: Term, g: Term, known: State) -> list[Block]:
    x = g.args[0]
    if not _has_its_own_range(x, known):
        return []
    slope = factored(derivative(gap, x.data))
    whole = slope.args[0] if slope.op == "sum" and len(slope.args) == 1 else slope
    for factor, exponent in factors(whole):
        rate = normal(derivative(factor, x.data))
        if exponent != 1 or rate.op != "num" or not rate.data:
            continue
        turn = tidy(normal(x - factor / rate))
        rest = has_signs(factored(slope / (x - turn)), POS, known)
        is_inside = all(why(test, known) for test in conjuncts(bounded(turn, known.box(x.data))))
        if (
            rest
            and rest.is_direct
            and is_inside
            and is_zero(substitute(gap, {x.data: turn}), known)
        ):
            return [
                Paragraph("Fix the other variables, and let ", g, " = ", gap, ". Then"),
                Display(make("named", (x,), f"{g.data}'"), " == ", slope),
                Paragraph("That has the sign of ", x - turn, *because(rest.reasons), "."),
                Paragraph("So ", g, " is least at ", compare(x, "==", turn), ", where it is 0."),
            ]
    return []
