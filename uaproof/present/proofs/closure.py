"""Targets that are limits of difference quotients of a few units."""

from collections.abc import Iterable, Iterator, Sequence
from math import factorial

from flint import fmpq

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    ONE,
    ZERO,
    Term,
    combination,
    num,
    product,
    total,
    var,
)
from uaproof.kernel.networks.rules.closure import Closure, Quotient
from uaproof.present.document import (
    Block,
    Case,
    Display,
    Grid,
    Line,
    Paragraph,
    plain,
    series,
)
from uaproof.present.points import value_text
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.no_polynomial import named_s
from uaproof.present.text import plural
from uaproof.present.tidy import tidy

_SHOWN = 4


def explain(node: Node) -> Iterable[Block]:
    goal, step = expect(node.goal, Possible), expect(node.step, Closure)
    return _jets(goal, step) if step.jets else _chain(goal, step)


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


def _jets(goal: Possible, step: Closure) -> Iterator[Block]:
    uniformly = "as the next derivative is bounded" if step.everywhere else "on a bounded domain"
    move = "a constant" if step.everywhere else "affine too"
    yield Paragraph(
        f"Write s for the activation. Let z be affine, and m {move}. "
        "The n units s(z), s(z + h·m), …, "
        "s(z + (n − 1)·h·m) give the difference quotients in h of each order k below n. As h "
        f"shrinks these tend to m^k·s^(k)(z), and uniformly so, {uniformly}. A weighted sum of "
        "these limits needs no further units."
    )
    for jet in step.jets:
        value = tidy(normal(jet.value(goal.family.activation, goal.task.inputs)))
        sources = [*map(var, goal.task.inputs), ONE]
        z, m = (
            tidy(normal(combination(zip(sources, row, strict=True))))
            for row in (jet.base, jet.move)
        )
        limits = (
            named_s(k, z) if k == 0 or m is ONE else m**k * named_s(k, z)
            for k in range(len(jet.scales))
        )
        mix = combination(pair for pair in zip(limits, jet.scales, strict=True) if pair[1])
        yield Paragraph(
            "With z = ", z, " and m = ", m, f", the limit of {plural(len(jet.scales), 'unit')} is"
        )
        yield Display(mix, " = ", value)
    if any(q.order for q in step.quotients):
        yield Paragraph("The rest of the target is a polynomial, which is a limit in the same way.")
    yield Paragraph(
        "Up to a constant, that is the target. So a small enough h meets the tolerance."
    )


def _chain(goal: Possible, step: Closure) -> Iterator[Block]:
    s, inputs = goal.family.activation, goal.task.inputs
    h = var(next(name for name in ("h", "t", "δ", "h_0") if name not in inputs))
    yield Paragraph(
        "Write s(x) = ",
        s,
        ". The idea is that a difference quotient of units is itself a network, and that its limit "
        "is a derivative of s times a polynomial in the inputs.",
    )
    for q in step.quotients[:_SHOWN]:
        part = tidy(normal(q.moment(inputs, q.order)))
        blocks = _quotient(s, inputs, q, h, part)
        yield from [Case(["For ", part, ":"], blocks)] if step.quotients[1:] else blocks
    if len(step.quotients) > _SHOWN:
        yield Paragraph(
            f"The other {plural(len(step.quotients) - _SHOWN, 'degree')} go the same way."
        )
    yield Paragraph(
        "The domain is bounded, so the remainder in Taylor's theorem has one bound on all of it, "
        "and each limit is uniform. So a small enough ",
        h,
        " meets the tolerance.",
    )


def _distinct_factors(part: Term, inputs: Sequence[str]) -> list[Term]:
    """The inputs of which this is a multiple of the product, or none."""
    own = [var(name) for name in inputs if name in part.free]
    scale = normal(part, {x.data: ONE for x in own})
    return own if normal(part - scale * product((x, 1) for x in own)) is ZERO else []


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
        " after the division. As ",
        h,
        " tends to 0, the sum therefore tends to",
    )
    yield Display(named_s(k, num(bias)) * whole)


def _why_the_limit(s: Term, inputs: Sequence[str], q: Quotient, h: str) -> Iterator[Block]:
    if q.order == 1:
        yield Paragraph(f"By the definition of the derivative, as {h} tends to 0, its limit is")
        return
    yield Paragraph(
        f"Each term of the numerator is c·s(b + {h}·u), with a weight c, the bias b and a linear "
        f"function u of the inputs. By Taylor's theorem, the numerator's coefficient of {h}^k is "
        "s^(k)(b)/k! times the sum of c·u^k over its terms:"
    )
    rows: list[list[Line]] = []
    for k in range(q.order + 1):
        slope = normal(q.slope(s, k))
        rows.append([k, value_text(slope) or slope, tidy(normal(q.moment(inputs, k)))])
    yield Grid(["k", "s^(k)(b)", "sum of c·u^k"], rows)
    yield Paragraph(
        f"So the powers of {h} below {q.order} cancel. Those above {q.order} still have a factor "
        f"{h} after the division. As {h} tends to 0, the quotient therefore tends to"
    )


def _quotient(
    s: Term, inputs: tuple[str, ...], q: Quotient, h: Term, part: Term
) -> Iterator[Block]:
    def unit(w: Iterable[fmpq]) -> Term:
        linear = tidy(normal(combination(zip(map(var, inputs), w, strict=True))))
        moved = [(h * linear, 1)] * bool(linear.free) + [(ONE, q.bias)] * bool(q.bias)
        return named_s(0, combination(moved))

    top, units = combination((unit(w), c) for c, w in q.units), sum(any(w) for _, w in q.units)
    slope, value = named_s(q.order, num(q.bias)), value_text(normal(q.slope(s, q.order)))
    if not q.order:
        yield Paragraph("A unit with no weights is a constant.")
        return
    factors = _distinct_factors(part, inputs)
    if len(factors) > 1 and units >= 2 ** len(factors):
        yield from _by_signs(factors, q.bias, h)
    else:
        yield Paragraph(
            "For each ",
            h,
            " other than 0, this is a network. ",
            f"It has {plural(units, 'unit')}, apart from constants:",
        )
        yield Display(top / h**q.order)
        yield from _why_the_limit(s, inputs, q, plain(h))
        yield Display(slope * tidy(normal(part / factorial(q.order))))
    yield Paragraph(
        "At the bias ",
        q.bias,
        ", ",
        slope,
        f" is {value}, not 0" if value else " is not 0",
        ". So after a change of the output weights, these networks tend to ",
        part,
        ".",
    )


register(Closure, explain=explain, findings=findings)
