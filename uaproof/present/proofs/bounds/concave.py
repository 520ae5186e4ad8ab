"""An inequality of Jensen's kind: the gap is 0 at both ends of [0, 1], and concave between."""

from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    NIL,
    ONE,
    POS,
    ZERO,
    Term,
    all_of,
    compare,
    make,
    rewrite,
    substitute,
    var,
)
from uaproof.present.document import Block, Display, Inline, Paragraph, series
from uaproof.present.proofs.aims import Aim, margin
from uaproof.present.proofs.algebra.signs import arguments
from uaproof.present.proofs.sentences import because
from uaproof.present.rational import outermost
from uaproof.present.tidy import tidy

_SMOOTH = frozenset({"num", "var", "sum", "mul", *ANALYTIC}) - {"sqrt"}
"""What is smooth wherever it is defined."""


def by_concavity(aim: Aim) -> list[Block]:
    """Nothing unless the second derivative in some variable of [0, 1] has a plain sign."""
    goal, known = aim.goal, aim.known
    if goal.op != "cmp" or not goal.ops <= _SMOOTH | {"cmp"} or goal.ops.isdisjoint(ANALYTIC):
        return []
    gap, wanted = margin(goal)
    for name in sorted(goal.free) if wanted == POS | NIL and len(goal.free) > 1 else ():
        box, t = known.box(name), var(name)
        is_free = not any(name in c.free and len(c.free) > 1 for c in known.conditions())
        is_free &= not (box.low_open or box.high_open or t in known.holes)
        ends = (known.normal(substitute(gap, {name: end})) for end in (ZERO, ONE))
        if box.low != 0 or box.high != 1 or not is_free or any(end is not ZERO for end in ends):
            continue
        if bend := _bending_down(gap, name, aim):
            g = make("named", (t,), next(c for c in "gGqQ" if c not in goal.free))
            zeros = compare(t, "==", 0), " and at ", compare(t, "==", 1)
            return [
                Paragraph("Fix the other variables. Let ", g, " be the difference of the sides,"),
                Display(gap),
                Paragraph("That is 0 at ", *zeros, "."),
                *bend,
                Paragraph("So ", g, " is concave, and between two zeros it is at least 0."),
            ]
    return []


def _bending_down(gap: Term, name: str, aim: Aim) -> list[Block]:
    """That the second derivative is at most 0, with a letter for each exponential in it."""
    bend = aim.known.normal(derivative(normal(derivative(normal(gap), name)), name))
    exps, taken = outermost(bend, ["exp"]), all_of([*aim.facts, aim.goal]).free
    letters = dict(zip(exps, (var(c) for c in "uvpq" if c not in taken), strict=False))
    if len(letters) < len(exps) or any("exp" in t.args[0].ops for t in exps):
        return []
    known = aim.knowing(*(compare(letter, ">", 0) for letter in letters.values())).known
    signs = arguments(known.normal(rewrite(bend, "exp", letters.__getitem__)), known)
    sign = next((s for s in signs if s.is_direct and s.signs and not s.signs & POS), None)
    if sign is None:
        return []
    meanings = series([letter, " = ", tidy(t)] for t, letter in letters.items())
    lead: list[Inline] = ["With ", *meanings, ", its"] if letters else ["Its"]
    return [
        Paragraph(*lead, " second derivative is"),
        Display(sign.form),
        Paragraph("That is at most 0", *because(sign.reasons), "."),
    ]
