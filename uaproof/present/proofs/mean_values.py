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
    substitute,
    subterms,
    var,
)
from uaproof.present.document import Block, Display, Paragraph
from uaproof.present.proofs.aims import Aim, conjuncts, margin, rising
from uaproof.present.proofs.bounding import function_letters
from uaproof.present.proofs.derivatives import unexpanded
from uaproof.present.proofs.grounds import bounded
from uaproof.present.proofs.sentences import SHORT, because, said
from uaproof.present.proofs.signs import has_signs, why
from uaproof.present.rational import atoms, factored, size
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


def _turning(gap: Term, g: Term, known: State) -> list[Block]:
    x = g.args[0]
    conditions = [c for c in known.conditions() if x.data in c.free]
    if (
        known.solved
        or x in known.holes
        or any(c.free != x.free or c.ops - _LINEAR for c in conditions)
    ):
        return []  # It does not run over an interval of its own.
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
