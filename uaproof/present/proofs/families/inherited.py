"""Laws that a network inherits from its activation, layer by layer.

Each function gives an argument only if it has checked that the statement follows from that law.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.analysis.laws import is_zero
from uaproof.kernel.analysis.regularity import may_jump
from uaproof.kernel.claims.propositions import HoldsForAll
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    BINDERS,
    FALSE,
    LOGICAL,
    NIL,
    ONE,
    TRUE,
    ZERO,
    Term,
    X,
    apply,
    combination,
    compare,
    fresh,
    make,
    rewrite,
    subterms,
    total,
    var,
)
from uaproof.kernel.networks.activations import breaks
from uaproof.present.document import Block, Display, Grid, Line, Paragraph, series
from uaproof.present.formulas import show
from uaproof.present.proofs.aims import Aim, assuming
from uaproof.present.proofs.lower_bounds.cancelling import degree_of
from uaproof.present.proofs.sentences import said
from uaproof.present.tidy import tidy
from uaproof.present.wording import Words

_RISING = ("exp", "sigmoid", "tanh", "softplus", "arctan", "erf")
_CONVEX = ("exp", "softplus")
_MOST_VALUES = 4
"""Values of the network up to which their orders are tried."""


@dataclass(frozen=True)
class Law:
    """A statement about every network of a family, as one about a few of its values."""

    claim: HoldsForAll

    @property
    def family(self) -> Family:
        return self.claim.family

    @property
    def formula(self) -> Term:
        return self.claim.statement.formula

    @cached_property
    def calls(self) -> list[Term]:
        return [t for t in subterms(self.formula) if t.op == "member"]

    @property
    def is_shallow(self) -> bool:
        return len(self.family.layers.widths) == 1 and self.family.layers.depth is ONE

    def letter(self, stem: str) -> Term:
        return var(fresh(stem, self.formula, self.claim.statement.domain))

    def knows(self, condition: Term) -> bool:
        return Aim((self.claim.statement.domain,), TRUE).follows(condition)

    def follows(self, values: Mapping[Term, Term], *facts: Term) -> bool:
        """Whether the statement plainly holds if the network has these values."""
        formula = rewrite(self.formula, "member", values.__getitem__)
        aim = assuming(Aim((self.claim.statement.domain, *facts), formula))[0]
        return aim.follows(aim.goal)


def by_inheritance(claim: HoldsForAll) -> list[Block]:
    """The argument for a true statement, if it is one of the known laws; or nothing."""
    law, s = Law(claim), claim.family.activation
    parts = (s, law.formula, claim.statement.domain)
    if claim.family.hidden is not None or claim.outputs > 1 or s.free != {"x"}:
        return []
    if any(t.ops & LOGICAL for t in parts) or "member" in claim.statement.domain.ops:
        return []
    if not law.calls or any("member" in a.ops for t in law.calls for a in t.args):
        return []
    with suppress(Rejected, TooLarge):
        if normal(defined(s)) is not TRUE:
            return []
        if law.formula.ops & BINDERS:
            return _regular(law) or _of_low_degree(law)
        if not claim.family.layers.widths or breaks(s) == ():
            return _affine(law)
        return _at_the_origin(law) or _homogeneous(law) or _monotone(law) or _convex(law)
    return []


def _concluded(law: Law, lead: str, found: Term) -> list[Block]:
    """What the law gives, and then the statement if that is written otherwise."""
    is_same = show(found) == show(law.formula)
    return [*said([lead], found), *([] if is_same else said(["That gives"], law.formula))]


def _regular(law: Law) -> list[Block]:
    s, test = law.family.activation, law.formula
    if test.op == "continuous" and normal(may_jump(s)) is FALSE:
        quality = "continuous"
    elif test.op == "exists" and test.args[0].op == "diff" and is_smooth(s):
        test, quality = test.args[0], "differentiable"
    else:
        return []
    is_of_net = test.args[0].op == "member" and all(a.op == "var" for a in test.args[0].args)
    if not is_of_net or (test.op == "diff" and test.data[1] > 1):
        return []
    return [
        Paragraph(
            f"The inputs are {quality} functions, and so is the activation ",
            *(s, f". Suppose that the values of one layer are {quality}. Then so is any weighted "),
            "sum of them with a bias, and so is the activation of that sum, as a composition of "
            f"{quality} functions.",
        ),
        Paragraph(f"So layer by layer, every unit is {quality}, and so is the output."),
    ]


def _of_low_degree(law: Law) -> list[Block]:
    test, degree, widths = law.formula, degree_of(law.family.activation), law.family.widths
    if test.op != "cmp" or test.data != NIL or test.args[1] is not ZERO or law.family.stack:
        return []
    derivative = test.args[0]
    if derivative.op != "diff" or derivative.args[0].op != "member" or not degree or not widths:
        return []
    order, most = derivative.data[1], degree ** len(widths)
    if order <= most or any(a.op != "var" for a in derivative.args[0].args):
        return []
    degrees: list[list[Line]] = [[k, degree**k] for k in range(1, len(widths) + 1)]
    return [
        Paragraph(
            "A weighted sum of polynomials has no higher degree than they have. The activation ",
            *(law.family.activation, f" multiplies a degree by at most {degree}. The inputs "),
            "have degree 1, so the units are polynomials of these degrees.",
        ),
        Grid(["hidden layer", "degree, at most"], degrees),
        Paragraph(
            f"So the output has degree at most {most}. Each derivative lowers the degree by 1, and "
            f"that of a constant is 0. Hence the derivative of order {order} is 0."
        ),
    ]


def _unknowns(count: int) -> list[Term]:
    return [var(f"value@{k}") for k in range(count)]


def _share(middle: Term, one: Term, other: Term) -> Term | None:
    """The a for which one call's point is a times the second's plus 1 - a times the third's."""
    p, q = one.args[0], other.args[0]
    if p.op != "var" or q.op != "var" or p is q:
        return None
    share = normal(middle.args[0], {p.data: ONE, q.data: ZERO})
    points = zip(middle.args, one.args, other.args, strict=True)
    is_mean = all(normal(m - share * a - (1 - share) * b) is ZERO for m, a, b in points)
    return tidy(share) if is_mean else None


def _mean(share: Term, one: Term, other: Term) -> Term:
    if share is ONE / 2:
        return (one + other) / 2
    return share * one + tidy(normal(1 - share)) * other


def _affine(law: Law) -> list[Block]:
    inputs, family = [var(name) for name in law.claim.inputs], law.family
    stems = ["w"] if len(inputs) == 1 else [f"w{k}" for k in range(1, len(inputs) + 1)]
    weights, bias = [law.letter(stem) for stem in stems], [law.letter("b")] * family.bias

    def value(point: Sequence[Term]) -> Term:
        return total([*(w * x for w, x in zip(weights, point, strict=True)), *bias])

    if not family.bias and normal(apply(family.activation, ZERO)) is not ZERO:
        return []
    why = "With no hidden layer, the network is an affine function:"
    if family.layers.widths:
        why = (
            "Each layer is an affine map, since the activation is. A composition of affine maps is "
            "affine. So for some numbers that do not depend on the input,"
        )
    start = [
        Paragraph(why),
        Display(make("member", tuple(inputs), 0), " = ", value(inputs)),
    ]
    if blocks := _by_a_mean(law, value):
        return [*start, *blocks]
    values = {t: value(t.args) for t in law.calls}
    if law.formula.op != "cmp" or law.formula.data != NIL or not law.follows(values):
        return []
    left, right = (normal(rewrite(t, "member", values.__getitem__)) for t in law.formula.args)
    if left is not right:
        return []
    equations = (compare(t, "==", tidy(normal(found))) for t, found in values.items())
    return [
        *start,
        Paragraph("That gives ", *series(equations), "."),
        *said(["So both sides of the claim equal"], tidy(left)),
    ]


def _by_a_mean(law: Law, value: Callable[[Sequence[Term]], Term]) -> list[Block]:
    """An affine function keeps weighted means."""
    for middle, one, other in permutations(law.calls) if len(law.calls) == 3 else ():
        if (share := _share(middle, one, other)) is None:
            continue
        a, b = _unknowns(2)
        if not law.follows({one: a, other: b, middle: _mean(share, a, b)}):
            continue
        forms = (middle, value(middle.args), _mean(share, value(one.args), value(other.args)))
        mean = _mean(share, one, other)
        aim, premises = assuming(Aim((), law.formula))
        end = [Paragraph("So if ", *series(premises), ", then ", aim.goal, ".")] * bool(premises)
        return [
            Paragraph("Put in the weighted mean of the two points, and regroup:"),
            Display(*series((*forms, mean), " == ", " == ")),
            *(end or said(["So"], law.formula)),
        ]
    return []


def _at_the_origin(law: Law) -> list[Block]:
    s, is_origin = law.family.activation, all(a is ZERO for t in law.calls for a in t.args)
    if law.family.bias or not is_origin or normal(apply(s, ZERO)) is not ZERO:
        return []
    if not law.follows(dict.fromkeys(law.calls, ZERO)):
        return []
    return [
        Paragraph(
            "There are no biases, so a weighted sum of zeros is 0. Also ",
            compare(apply(s, ZERO), "==", 0),
            ". So if all the values of one layer are 0, then so are those of the next. At the "
            "input 0, every unit is therefore 0, and so is the output.",
        )
    ]


def _scales(law: Law, factor: Term, result: Term) -> Words:
    """Why s(factor*t) == result*s(t), if that is so."""
    s, t = law.family.activation, law.letter("t")
    identity = compare(apply(s, _times(factor, t)), "==", _times(result, apply(s, t)))
    found = breaks(s) or ()
    if [point.at for point in found] == [0] and law.knows(compare(factor, ">", 0)):
        is_linear = result is factor and found[0].is_kink and not found[0].value
        if is_linear or (result is ONE and not any(found[0].slopes)):
            positive: Words = [compare(factor, ">", 0)] if factor.free else [factor, " is positive"]
            return [
                *("As ", *positive, ", the numbers ", t, " and ", _times(factor, t)),
                *(" have the same sign. So ", identity, " for every ", t, "."),
            ]
    if not is_zero(normal(identity.args[0] - identity.args[1])):
        return []
    kind = {-ONE: "is odd", ONE: "is even"}.get(result) if factor is -ONE else None
    return [f"The activation {kind or 'has this property'}: ", identity, " for every ", t, "."]


def _times(factor: Term, t: Term) -> Term:
    return combination([(t, factor.data)]) if factor.op == "num" else factor * t


def _homogeneous(law: Law) -> list[Block]:
    """Without biases, a factor on the input passes through the layers, or is lost in the first."""
    if law.family.bias or len(law.calls) != 2:
        return []
    for scaled, given in permutations(law.calls):
        if given.args[0].op != "var":
            continue
        factor, (value,) = tidy(normal(scaled.args[0], {given.args[0].data: ONE})), _unknowns(1)
        pairs = zip(scaled.args, given.args, strict=True)
        if any(normal(a - factor * b) is not ZERO for a, b in pairs):
            continue
        for result in (factor,) if law.family.skip else (factor, ONE):
            identity = _scales(law, factor, result)
            if identity and law.follows({given: value, scaled: result * value}):
                equation = compare(scaled, "==", _times(result, given))
                return [Paragraph(*identity), *_through_the_layers(law, factor, result, equation)]
    return []


def _through_the_layers(law: Law, factor: Term, result: Term, equation: Term) -> list[Block]:
    start: Words = ["Multiply the input by ", factor, ". There are no biases, so the weighted sum "]
    start += ["that a unit of the first layer sees is multiplied by ", factor, " too. "]
    if result is ONE:
        rest = "By the identity, the unit's value stays the same. Then so does all that follows."
    else:
        later = " The same then happens in each later layer." * (not law.is_shallow)
        rest = (
            f"By the identity, so is the unit's value.{later} The output is a weighted sum of such "
            "values, with no bias."
        )
    return [Paragraph(*start, rest), *_concluded(law, "So", equation)]


def _never_falls(s: Term) -> bool:
    if (found := breaks(s)) is None:
        return s.op in _RISING and s.args == (X,)
    return all(min(b.slopes) >= 0 and b.limits[0] <= b.value <= b.limits[1] for b in found)


def _monotone(law: Law) -> list[Block]:
    family, s = law.family, law.family.activation
    is_chain = set(family.layers.widths) == {ONE} and len(law.claim.inputs) == 1 and not family.skip
    if not _never_falls(s) or not (family.nonnegative or is_chain):
        return []
    for calls in permutations(law.calls) if 1 < len(law.calls) <= _MOST_VALUES else ():
        points = (pair for a, b in pairwise(calls) for pair in zip(a.args, b.args, strict=True))
        if not all(law.knows(compare(p, "<=", q)) for p, q in points):
            continue
        first, *rises = _unknowns(len(calls))
        values = {t: total([first, *rises[:k]]) for k, t in enumerate(calls)}
        ways = (">=",) if family.nonnegative else (">=", "<=")
        if all(law.follows(values, *(compare(d, way, 0) for d in rises)) for way in ways):
            return _rising(law, calls) if family.nonnegative else _never_turning(law, calls)
    return []


def _rising(law: Law, calls: Sequence[Term]) -> list[Block]:
    order = [compare(a, "<=", b) for a, b in pairwise(calls)]
    return [
        Paragraph(
            "Let the input grow. No weight is negative, so the weighted sum that a unit sees does "
            "not decrease. The activation ",
            *(law.family.activation, " is nondecreasing, so the unit's value does not decrease "),
            f"either.{' The same then holds in each later layer.' * (not law.is_shallow)} The "
            "output is again a sum with nonnegative weights, and does not decrease.",
        ),
        Paragraph("So ", *series(order), "."),
        *(said(["Hence"], law.formula) if order != [law.formula] else ()),
    ]


def _never_turning(law: Law, calls: Sequence[Term]) -> list[Block]:
    rises = [b - a for a, b in pairwise(calls)]
    return [
        Paragraph(
            "Each hidden layer has one unit. So the network is a composition of affine functions "
            "of one variable and of the activation ",
            *(law.family.activation, ". Each of those is monotone, and so is their composition: "),
            "it never falls, or it never rises.",
        ),
        Paragraph(
            *("In the first case ", *series(compare(d, ">=", 0) for d in rises), ". In the "),
            *("second, ", *series(compare(d, "<=", 0) for d in rises), "."),
        ),
        *said(["Either way,"], law.formula),
    ]


def _why_convex(s: Term) -> str:
    found = breaks(s)
    if found and all(b.is_kink and b.slopes[0] < b.slopes[1] for b in found):
        return "it is continuous and its slope only ever increases"
    return "its slope is increasing" if s.op in _CONVEX and s.args == (X,) else ""


def _convex(law: Law) -> list[Block]:
    s = law.family.activation
    if not law.family.nonnegative or len(law.calls) != 3 or not (why := _why_convex(s)):
        return []
    for middle, one, other in permutations(law.calls) if law.is_shallow or _never_falls(s) else ():
        share, (a, b, gap) = _share(middle, one, other), _unknowns(3)
        if share is None or not all(law.knows(compare(t, ">=", 0)) for t in (share, 1 - share)):
            continue
        if law.follows({one: a, other: b, middle: _mean(share, a, b) - gap}, compare(gap, ">=", 0)):
            return _by_convexity(law, why, share, compare(middle, "<=", _mean(share, one, other)))
    return []


def _by_convexity(law: Law, why: str, share: Term, conclusion: Term) -> list[Block]:
    s, p, q = law.family.activation, law.letter("p"), law.letter("q")
    inequality = compare(apply(s, _mean(share, p, q)), "<=", _mean(share, apply(s, p), apply(s, q)))
    later = Paragraph(
        "A unit of a later layer thus sees at most the mean of what it sees at the two points. "
        "The activation is nondecreasing, so the same inequality follows for its value."
    )
    return [
        Paragraph(f"The activation is convex, as {why}. So for all ", p, " and ", q, ","),
        Display(inequality),
        Paragraph(
            *(
                "What a unit of the first layer sees is affine in the input. If that is ",
                p,
                " and ",
            ),
            *(q, " at the two points, then it is ", _mean(share, p, q), " at their mean. So the "),
            "unit's value there is at most the mean of its two values.",
        ),
        Paragraph("Multiplying by weights that are not negative keeps that, and so does adding."),
        *[later] * (not law.is_shallow),
        *_concluded(law, "The output is such a sum, plus an affine function. So", conclusion),
    ]
