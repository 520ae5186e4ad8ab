"""The laws of limits, for formulas of the logic.

No tactic can do this work, since no rule of the logic looks inside a limit.
"""

from uaproof.kernel.analysis.rules.differentiate import (
    CalculusLaw,
    constant_slope,
    continuity_premise,
)
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.functions import ARITY, defined, surely
from uaproof.kernel.core.logic import at, for_each
from uaproof.kernel.core.rules.quantifiers import everywhere_defined
from uaproof.kernel.core.steps import require
from uaproof.kernel.core.terms import (
    TRUE,
    ZERO,
    Term,
    all_of,
    compare,
    fresh,
    if_,
    make,
    product,
    substitute,
    var,
)


class LimitLaws(CalculusLaw):
    """Under its premise, a limit exists and has its value.

    At a point, a formula that is continuous there and defined around it tends to its value.
    `continuous` alone does not say the second: it is true of sqrt at 0, which has no limit from the
    left. A quotient of two that vanish at the point and have slopes is a quotient of difference
    quotients, and tends to that of the slopes.

    At infinity it is by induction on the formula: where the premise is true, the formula is
    defined far out and tends to that value. Limits pass through sums and products, and through a
    quotient whose denominator does not tend to 0. An affine argument with a slope other than 0
    tends to one of the two infinities, so a function of it tends to its own limit there.
    """

    def law(self) -> tuple[Term, Term]:
        t = self.term
        require(t.op == "limit", "not a limit", t)
        is_far = t.data[1] in ("inf", "-inf")
        premise, value = _at_infinity(t.args[0], *t.data) if is_far else _at_a_point(t)
        return premise, all_of([make("exists", (t,)), compare(t, "==", value)])


def _at_a_point(t: Term) -> tuple[Term, Term]:
    body, name, point = t.args[0], t.data[0], everywhere_defined(t.args[1])
    powers = list(zip(body.args, body.data, strict=True)) if body.op == "mul" else []
    above = product((base, n) for base, n in powers if n >= 0)
    below = product((base, -n) for base, n in powers if n < 0)
    if canonical(substitute(below, {name: point})) is not ZERO:
        premise = make("continuous", (body, point), (name,))
        if defined(body) is not TRUE:
            premise = continuity_premise(premise)
        return premise, at(t, point)
    rise, run = (make("diff", (part, point), (name, 1)) for part in (above, below))
    vanishes = compare(substitute(above, {name: point}), "==", 0)
    has_slopes = [make("exists", (slope,)) for slope in (rise, run)]
    return all_of([*has_slopes, vanishes, compare(run, "!=", 0)]), rise / run


def _at_infinity(t: Term, name: str, side: str) -> tuple[Term, Term]:
    """A premise, and the limit of the term where that is true."""
    if name not in t.free:
        return defined(t), t
    if t.op in ("sum", "mul"):
        premises, values = zip(*(_at_infinity(a, name, side) for a in t.args), strict=True)
        value = make(t.op, values, t.data)
        pairs = zip(values, t.data, strict=True)
        denominators = (compare(v, "!=", 0) for v, n in pairs if t.op == "mul" and n < 0)
        return all_of([*premises, *denominators]), value
    if t.op in ("guard", "bigsum"):
        fixed = t.args[1:]
        require(all(name not in a.free for a in fixed), "a test or an end varies", t)
        premise, value = _at_infinity(t.args[0], name, side)
        if t.op == "guard":
            return all_of([surely(fixed[0]), premise]), value
        each = for_each(t.data[0], fixed[0], fixed[1], premise)
        return all_of([*map(defined, fixed), each]), make(t.op, (value, *fixed), t.data)
    require(len(t.args) == 1 and (t.op == "apply" or t.op in ARITY), "no rule", t.op)
    is_affine, slope = constant_slope(t.args[0], name)
    bound = fresh("t", t)
    outer = make(t.op, (var(bound),), t.data)
    above, below = (make("limit", (outer, ZERO), (bound, end)) for end in ("inf", "-inf"))
    rises = compare(slope, ">" if side == "inf" else "<", 0)
    has_limit = if_(rises, make("exists", (above,)), make("exists", (below,)))
    return all_of([is_affine, compare(slope, "!=", 0), has_limit]), if_(rises, above, below)
