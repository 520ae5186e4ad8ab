"""One argument for every value of a `for` name that counts iterations or derivatives."""

from collections import Counter
from collections.abc import Mapping, Sequence

from uaproof.kernel.claims.propositions import Holds
from uaproof.kernel.core.derivatives import derivative, is_smooth
from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    LOGICAL,
    NIL,
    ONE,
    Term,
    call,
    compare,
    fresh,
    make,
    num,
    product,
    substitute,
    var,
)
from uaproof.present.document import MOST_ROWS, Block, Display, Grid, Line, Paragraph, under
from uaproof.present.points import value_text
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.by_hand import by_hand
from uaproof.present.proofs.algebra.grounds import bounded
from uaproof.present.proofs.sentences import COMPARED
from uaproof.present.rational import replaced
from uaproof.present.tidy import tidy

Instances = Sequence[Mapping[str, Term]]


def for_every_order(claim: Holds, instances: Instances) -> list[Block]:
    """Nothing unless one of these arguments applies. The kernel has checked each instance."""
    if (
        claim.formula.op != "cmp"
        or claim.domain.ops & LOGICAL
        or claim.domain.free & instances[0].keys()
    ):
        return []
    return _equal_iterates(claim) or _chain_rule(claim) or _derivatives_at_a_point(claim, instances)


def _equal_iterates(claim: Holds) -> list[Block]:
    """Two maps that agree on an interval, and keep it, have the same iterates."""
    left, right = claim.formula.args
    if claim.formula.data != NIL or left.op != "iterate" or right.op != "iterate":
        return []
    count, x = left.args[1:]
    if right.args[1:] != (count, x) or x.op != "var" or claim.domain.free - x.free:
        return []
    f, g = (substitute(side.args[0], {side.data[0]: x}) for side in (left, right))
    if (f + g).ops & LOGICAL or (f + g).free != x.free:
        return []
    box = State.of([claim.domain]).box(x.data)
    inside = bounded(x, box)
    goals = compare(f, "==", g), bounded(f, box)
    proofs = [by_hand(Aim((inside,), goal)) for goal in goals]
    if any(rest is not None for _, rest in proofs):
        return []
    return [
        under(["For ", inside, ", we first show that ", goals[0], ":"], proofs[0][0]),
        under(["Next, ", goals[1], ":"], proofs[1][0]),
        Paragraph(
            "So one step of either map takes a point of the interval to the same point, which is "
            "in the interval again. By induction on ",
            count,
            ", the iterates agree.",
        ),
    ]


def _differentiated(t: Term) -> tuple[list[tuple[Term, Term]], Term, Term] | None:
    """For repeated derivatives of s(affine): each slope with its power, the order, and the call."""
    if t.op == "smooth":
        return [], num(t.data[1]), t
    inner = (
        _differentiated(t.args[0]) if t.op == "nth_diff" and t.args[1] is var(t.data[0]) else None
    )
    if inner is None or not is_smooth(inner[2]):
        return None
    (powers, order, function), name = inner, t.data[0]
    slope = normal(derivative(function.args[0], name))
    if any(name in base.free for base in (slope, *(base for base, _ in powers))):
        return None
    return [*powers, (tidy(slope), t.args[2])], tidy(normal(order + t.args[2])), function


def _chain_rule(claim: Holds) -> list[Block]:
    """An equation between such derivatives, which the right side has as one of its factors."""
    left, right = claim.formula.args
    parts = list(right.args) if right.op == "mul" and set(right.data) == {1} else [right]
    found = [_differentiated(t) for t in (left, parts[-1])]
    if claim.formula.data != NIL or not found[0] or not found[1] or left.op != "nth_diff":
        return []
    (powers, order, function), (own, same, other) = found[0], found[1]
    powers, own = ([pair for pair in each if pair[0] is not ONE] for each in (powers, own))
    on_the_right = Counter([*(call("pow", *pair) for pair in own), *parts[:-1]])
    if order is not same or normal(function) is not normal(other):
        return []
    if Counter(call("pow", *pair) for pair in powers) != on_the_right:
        return []
    z = var(fresh("z", claim.formula))
    shown = make("nth_diff", (make("smooth", (z,), function.data), z, order), (z.data,))
    values = [
        product([*((call("pow", *p), 1) for p in each), (shown, 1)]) for each in (powers, own)
    ]
    return [
        Paragraph(
            "Write ",
            z,
            " = ",
            function.args[0],
            ". By the chain rule, differentiating a function of ",
            z,
            " in one of its variables differentiates that function once more, and multiplies by "
            "the coefficient of that variable. Doing so again and again gives",
        ),
        Display(left, " == ", values[0]),
        Display(parts[-1], " == ", values[1]),
        Paragraph("So the two sides are equal."),
    ]


def _derivatives_at_a_point(claim: Holds, instances: Instances) -> list[Block]:
    """Successive derivatives of sigmoid or tanh, as polynomials in its value."""
    derived, bound = claim.formula.args
    if (
        derived.op != "nth_diff"
        or derived.args[0].op not in ("sigmoid", "tanh")
        or bound.op != "num"
    ):
        return []
    (unit, x, order), known = derived.args, State.of([claim.domain])
    orders = [values.get(order.data) if order.op == "var" else None for values in instances]
    if unit.args != (x,) or x is not var(derived.data[0]) or known.normal(x).free:
        return []
    if orders != [num(k + 1) for k in range(len(orders))] or len(orders) > MOST_ROWS:
        return []
    relation = {NIL: "equal to", **COMPARED}.get(claim.formula.data, "different from")
    s, form, rows = var(fresh("s", claim.formula)), unit, list[list[Line]]()
    for k in range(len(orders)):
        form = normal(derivative(form, x.data))
        rows.append(
            [k + 1, value_text(known.normal(form)) or "", tidy(normal(replaced(form, unit, s)))]
        )
    slope = replaced(substitute(ANALYTIC[unit.op].slope, {"x": x}), unit, s)
    return [
        Paragraph(
            "Write ",
            s,
            " = ",
            unit,
            ", whose derivative is ",
            slope,
            ". So each derivative is a polynomial in ",
            s,
            ": differentiate the one before in ",
            s,
            ", and multiply by ",
            slope,
            ".",
        ),
        Paragraph(
            "At ",
            compare(x, "==", known.normal(x)),
            ", ",
            s,
            f" is {value_text(known.normal(unit))}, which gives:",
        ),
        Grid([order, "value", "derivative"], rows),
        Paragraph(f"Each value is {relation} ", bound, "."),
    ]
