"""Targets that are limits of difference quotients of a few units."""

from collections.abc import Iterable, Iterator, Sequence
from math import comb, factorial

from flint import fmpq

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    ONE,
    ZERO,
    Term,
    call,
    combination,
    compare,
    fresh,
    num,
    product,
    total,
    var,
)
from uaproof.kernel.geometry.polyhedra import integral
from uaproof.kernel.networks.rules.closure import Closure, Quotient
from uaproof.present.document import (
    Block,
    Case,
    Display,
    Inline,
    Line,
    Paragraph,
    series,
)
from uaproof.present.points import value_text
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.families.no_polynomial import named_s
from uaproof.present.text import numeral, plural
from uaproof.present.tidy import tidy

_HEAVY = 20
"""Nobody would think of a quotient with a larger coefficient."""
_SHOWN, _MOST_UNITS = 4, 10
"""The quotients that are explained, and the terms of one that a summary gives."""


def explain(node: Node) -> Iterable[Block]:
    goal, step = expect(node.goal, Possible), expect(node.step, Closure)
    if step.jets:
        return _jets(goal, step)
    return _by_derivatives(goal, step) if is_by_derivatives(goal, step) else _chain(goal, step)


def findings(node: Node) -> Findings:
    family, step = expect(node.goal, Possible).family, expect(node.step, Closure)
    if step.jets:
        return Findings(
            "The target is made of derivatives of the activation, and those are limits of "
            "difference quotients of a few units."
        )
    count = sum(any(w) or not family.output_bias for q in step.quotients for _, w in q.units)
    return Findings(
        "The target is a limit of difference quotients in the weights, which are networks "
        f"with {plural(count, 'hidden unit')}."
    )


def _increment(goal: Possible) -> Term:
    return var(next(name for name in ("h", "t", "δ", "h_0") if name not in goal.task.inputs))


def _jets(goal: Possible, step: Closure) -> Iterator[Block]:
    s, inputs, h = goal.family.activation, goal.task.inputs, _increment(goal)
    yield Paragraph("Write s(x) = ", s, ". We get its derivatives from difference quotients.")
    for jet in step.jets:
        sources = [*map(var, inputs), ONE]
        z, m = (
            tidy(normal(combination(zip(sources, row, strict=True))))
            for row in (jet.base, jet.move)
        )
        orders = [(k, scale) for k, scale in enumerate(jet.scales) if scale]
        limits = (
            (named_s(k, z) if k == 0 or m is ONE else m**k * named_s(k, z), c) for k, c in orders
        )
        yield Paragraph(
            "For each ",
            h,
            " other than 0, this is a network with "
            f"{plural(orders[-1][0] + 1 if orders else 0, 'unit')}:",
        )
        yield Display(combination((_difference_quotient(z, m, h, k), c) for k, c in orders))
        yield Paragraph("As ", h, " tends to 0, it tends to")
        yield Display(combination(limits), " = ", tidy(normal(jet.value(s, inputs))))
    where = "on the whole line" if step.everywhere else "where it is used, as the domain is bounded"
    yield Paragraph(
        "By Taylor's theorem, a difference quotient differs from its limit by at most a constant "
        "times ",
        call("abs", h),
        f", provided that the next derivative of s is bounded. That is so {where}. "
        "Hence the convergence is uniform.",
    )
    rest = "a polynomial, which is a limit of difference quotients too"
    if not any(q.order for q in step.quotients):
        rest = "a constant, which a bias supplies"
    limit = "the sum of these limits" if step.jets[1:] else "that limit"
    yield Paragraph(
        f"The target is {limit}",
        f" plus {rest}" * any(c is not ZERO for c in step.scales),
        ". So a small enough ",
        h,
        " meets the tolerance.",
    )


def _difference_quotient(z: Term, m: Term, h: Term, order: int) -> Term:
    units = [named_s(0, z + tidy(normal(j * h * m)) if j else z) for j in range(order + 1)]
    top = combination(
        (units[j], (-1) ** (order - j) * comb(order, j)) for j in range(order, -1, -1)
    )
    return top / h**order if order > 1 else top / h if order else top


def is_by_derivatives(goal: Possible, step: Closure) -> bool:
    """Whether the width is free, and the quotients with few units would be hard to see through."""
    inputs = goal.task.inputs
    is_mixed = any(len(normal(q.moment(inputs, q.order)).free) > 1 for q in step.quotients)
    is_heavy = any(
        max(map(abs, integral([c for c, _ in q.units]))) > _HEAVY for q in step.quotients
    )
    return goal.family.widths == (None,) and not step.jets and (is_mixed or is_heavy)


def biases_of(goal: Possible, step: Closure) -> list[Inline]:
    """For each degree, a derivative of the activation that is not 0."""
    found: dict[int, list[Inline]] = {}
    for q in step.quotients:
        value = value_text(normal(q.slope(goal.family.activation, q.order))) or "not 0"
        found[q.order] = [named_s(q.order, num(q.bias)), f" is {value}"]
    return series(words for order, words in sorted(found.items()) if order)


def _by_derivatives(goal: Possible, step: Closure) -> Iterator[Block]:
    inputs = goal.task.inputs
    weights = [var(fresh(f"w{i}", *map(var, inputs))) for i in range(1, len(inputs) + 1)]
    bias = var(fresh("b", *map(var, inputs)))
    unit = total([*(w * var(x) for w, x in zip(weights, inputs, strict=True)), bias])
    yield Paragraph(
        "Write s(x) = ", goal.family.activation, ", and take a unit ", named_s(0, unit), "."
    )
    yield Paragraph(
        "Its derivative in one of its weights is a limit of difference quotients. Each of those "
        "is a network with two units, and the limit is uniform, as the domain is bounded and s is "
        "smooth. Difference quotients of such limits are limits of networks again. So derivatives "
        "of every order in the weights are uniform limits of networks."
    )
    yield Paragraph(
        "Differentiating in an input's weight differentiates s and multiplies by that input. Do "
        "so once for each factor of a monomial of degree k, and then set the weights to 0. That "
        "leaves the monomial times the k-th derivative of s at ",
        bias,
        ".",
    )
    constant = " A constant is a unit whose weights are 0." * any(
        not q.order for q in step.quotients
    )
    yield Paragraph(
        "The target is a polynomial. For each degree in it, there is a bias at which that "
        "derivative is not 0: ",
        *biases_of(goal, step),
        f". Dividing by it gives the monomial.{constant} So the target is a uniform limit of "
        "networks.",
    )


def _chain(goal: Possible, step: Closure) -> Iterator[Block]:
    s, inputs, h = goal.family.activation, goal.task.inputs, _increment(goal)
    varying = [q for q in step.quotients if q.order]
    parts = [tidy(normal(q.moment(inputs, q.order))) for q in varying]
    is_whole = len(step.quotients) == 1 and [normal(p) for p in parts] == [
        normal(f) for f in goal.task.formulas
    ]
    yield Paragraph("Write s(x) = ", s, ".")
    if not is_whole:
        pieces: list[Line] = [*parts[:_SHOWN], *["others like them"] * (len(parts) > _SHOWN)]
        pieces += ["a constant"] * (len(varying) < len(step.quotients))
        yield Paragraph(
            "The target is a weighted sum of ",
            *series(pieces),
            ". Networks can be scaled and added, so it is enough to get each of these.",
        )
    for q, part in zip(varying[:_SHOWN], parts, strict=False):
        blocks = _quotient(s, inputs, q, h, part)
        yield from [Case(["For ", part, ":"], blocks)] if varying[1:] else blocks
    if len(varying) > _SHOWN:
        yield Paragraph(f"The other {plural(len(varying) - _SHOWN, 'degree')} go the same way.")
    is_constant_used = len(varying) < len(step.quotients) or any(
        not any(w) for q in varying for _, w in q.units
    )
    constant = "A constant term goes into the output's bias. "
    if not goal.family.has_output_bias:
        constant = "A constant term takes one more unit, whose input weights are 0. "
    yield Paragraph(constant * is_constant_used, "So a small enough ", h, " meets the tolerance.")


def _signed_factors(inputs: Sequence[str], q: Quotient) -> list[Term]:
    """The inputs whose product is the limit, if there is a unit for each choice of signs."""
    part = normal(q.moment(inputs, q.order))
    own = [var(name) for name in inputs if name in part.free]
    scale = normal(part, {x.data: ONE for x in own})
    is_product = normal(part - scale * product((x, 1) for x in own)) is ZERO and len(own) > 1
    return own if is_product and sum(any(w) for _, w in q.units) >= 2 ** len(own) else []


def _by_signs(factors: Sequence[Term], bias: fmpq, h: Term) -> Iterator[Block]:
    """The quotient for a product of different inputs, by a rule that serves any number of them."""
    k = len(factors)
    signs = [var(f"σ{i}") for i in range(1, k + 1)]
    sign, whole = (product((t, 1) for t in terms) for terms in (signs, factors))
    inner = h * total(e * x for e, x in zip(signs, factors, strict=True))
    yield Paragraph(
        "Take one unit for each choice of the signs ",
        *series(signs),
        f" from 1 and -1. Add up these 2^{k} = {2**k} terms:",
    )
    yield Display(sign * named_s(0, inner + bias if bias else inner) / (2 * h) ** k)
    yield Paragraph(
        "Expand each by Taylor's theorem in ",
        h,
        ", and multiply out. If an input has an even power in a monomial, or is missing from it, "
        "then flipping that input's sign only flips the factor in front, so the monomial cancels "
        "in the sum. The lowest one that is left is ",
        whole,
        f". The others have a degree above {k}, so they keep a factor ",
        h,
        " after the division. The domain is bounded, so one bound on the remainder serves for all "
        "of it. As ",
        h,
        " tends to 0, the sum therefore tends uniformly to ",
        named_s(k, num(bias)) * whole,
        ".",
    )


def _numerator(inputs: Sequence[str], q: Quotient, h: Term) -> tuple[Term, fmpq]:
    """That of the quotient with whole coefficients, and the factor that makes them whole."""

    def unit(w: Iterable[fmpq]) -> Term:
        linear = tidy(normal(combination(zip(map(var, inputs), w, strict=True))))
        moved = tidy(normal(h * linear)) if len(linear.free) < 2 else h * linear
        parts = [(ONE, q.bias)] * bool(q.bias) + [(moved, 1)] * bool(linear.free)
        return named_s(0, combination(parts))

    whole = integral([c for c, _ in q.units])
    scale = next(n / c for n, (c, _) in zip(whole, q.units, strict=True) if c)
    units = sorted(zip(whole, q.units, strict=True), key=lambda pair: pair[0] < 0)
    return combination((unit(w), n) for n, (_, w) in units), scale


def _power(h: Term, k: int) -> Term:
    return h**k if k > 1 else h


def quotients_of(goal: Possible, step: Closure) -> list[Inline]:
    """A clause that gives the network, if it is one short quotient."""
    if step.jets or len(step.quotients) != 1 or not (q := step.quotients[0]).order:
        return []
    inputs, h = goal.task.inputs, _increment(goal)
    if factors := _signed_factors(inputs, q):
        return [f"take the {2 ** len(factors)} terms for all choices of {len(factors)} signs"]
    quotient = _numerator(inputs, q, h)[0] / _power(h, q.order)
    return ["take ", quotient] if len(q.units) <= _MOST_UNITS else []


def _by_taylor(inputs: Sequence[str], q: Quotient, h: Term) -> Iterator[Block]:
    """The quotient and its limit."""
    (top, scale), count = _numerator(inputs, q, h), sum(any(w) for _, w in q.units)
    terms = {
        k: named_s(k, num(q.bias)) * tidy(moment)
        for k in range(q.order + 1)
        if (moment := normal(q.moment(inputs, k) * scale / factorial(k))) is not ZERO
    }
    zeros = [compare(named_s(k, num(q.bias)), "==", 0) for k in terms if k < q.order]
    yield Paragraph(
        "For each ",
        h,
        f" other than 0, this is a network with {plural(count, 'unit')}",
        " and a constant" * (count < len(q.units)),
        ":",
    )
    yield Display(top / _power(h, q.order))
    yield Paragraph(
        f"Expand each term of the numerator by Taylor's theorem at {numeral(q.bias)}, up to ",
        _power(h, q.order),
        ". After cancelling, that leaves",
    )
    yield Display(total([*(t * _power(h, k) if k else t for k, t in terms.items()), var("R")]))
    yield Paragraph(
        *(["Here ", *series(zeros), ". "] if zeros else []),
        "The domain is bounded, so on all of it the remainder R is at most a constant times ",
        call("abs", h) ** (q.order + 1),
        ". So as ",
        h,
        " tends to 0, the network tends uniformly to ",
        terms[q.order],
        ".",
    )


def _quotient(s: Term, inputs: Sequence[str], q: Quotient, h: Term, part: Term) -> Iterator[Block]:
    if factors := _signed_factors(inputs, q):
        yield from _by_signs(factors, q.bias, h)
    else:
        yield from _by_taylor(inputs, q, h)
    value = value_text(normal(q.slope(s, q.order)))
    yield Paragraph(
        "Now ",
        named_s(q.order, num(q.bias)),
        f" is {value}, which is not 0" if value else " is not 0",
        ". So after rescaling the output weights, these networks tend to ",
        part,
        ".",
    )


register(Closure, explain=explain, findings=findings)
