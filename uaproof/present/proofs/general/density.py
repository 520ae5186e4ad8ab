"""Leshno's theorem in every dimension, and for activations that are known by their properties."""

from collections.abc import Iterator

from uaproof.kernel.claims.propositions import Count, Dense, Labellings, Possible
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.claims.universal import Universal, as_universal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import ONE, Term, call
from uaproof.kernel.networks.rules.general.density import Universality, grid_size
from uaproof.present.document import Block, Paragraph
from uaproof.present.proofs import Node
from uaproof.present.proofs.families.density import by_thresholds
from uaproof.present.proofs.families.no_polynomial import THEOREM, leshno
from uaproof.present.proofs.general.theorem import register_theorem
from uaproof.present.wording import Words


def _reason(step: Universality, claim: Universal) -> Iterator[Words]:
    why = "is locally bounded, and no polynomial"
    if step.reason is None:
        why = f"is continuous, {_property(step)} and is not constant, so it is no polynomial"
    yield [
        f"The activation {why}. So Leshno's theorem makes one hidden layer dense on every compact "
        "set."
    ]


def _property(step: Universality) -> str:
    """What the activation has, and no polynomial but a constant."""
    return "is bounded on a half-line" if step.period is None else "is periodic"


def _proof(node: Node) -> Iterator[Block]:
    step, claim = expect(node.step, Universality), as_universal(node.goal)
    body, points = claim.body, grid_size(claim)
    activation = body.activation if isinstance(body, Dense) else _family(claim).activation
    is_plain = isinstance(body, Dense) or _is_one_plain_layer(_family(claim))
    if points and is_plain and (blocks := by_thresholds(activation, points)):
        yield from (*blocks, *_every_labelling(claim, points))
        return
    yield from leshno(activation, step.reason) if step.reason else _by_properties(step, claim)
    if isinstance(body, Dense):
        compact = "The domain is closed and bounded, so it is compact. " * (not body.every_domain)
        yield Paragraph(f"{compact}So the theorem applies.")
    elif points:
        yield from _on_a_grid(claim, points)
    else:
        yield Paragraph(
            "The domain is closed and bounded, and the target is continuous on it. So the theorem "
            "gives a network with one hidden layer that is as close to it as is asked."
        )
        if not _family(claim).has_output_bias:
            yield Paragraph("It needs no output bias, as a unit with the weights 0 is a constant.")
        yield from _in_depth(_family(claim))


def _is_one_plain_layer(family: Family) -> bool:
    return len(family.layers.widths) == 1 and family.layers.depth is ONE and family.has_output_bias


def _family(claim: Universal) -> Family:
    if isinstance(claim.body, Count):
        return expect(claim.body.subject, Labellings).family
    return expect(claim.body, Possible).family


def _by_properties(step: Universality, claim: Universal) -> Iterator[Block]:
    yield Paragraph(
        f"We use {THEOREM}. If an activation is continuous and is not a polynomial, then networks "
        "with one hidden layer come as close as we like to any continuous function on a compact "
        "set."
    )
    has_limit = any(test.op == "cmp" and test.args[0].op == "limit" for test in claim.given)
    since = ", as it has a finite limit there" * (has_limit and not step.bound and not step.period)
    yield Paragraph(
        f"By the hypotheses, the activation is continuous. It {_property(step)}{since}. A "
        "polynomial with that property is a constant, since any other grows without bound in both "
        "directions. But by the hypotheses the activation is not constant. So it is not a "
        "polynomial."
    )


def _every_labelling(claim: Universal, points: Term) -> Iterator[Block]:
    if isinstance(claim.body, Count):
        yield Paragraph(
            "In particular, each point can be given the output 1 or -1 at will. So all ",
            *(call("pow", 2, points), " labellings occur."),
        )


def _on_a_grid(claim: Universal, points: Term) -> Iterator[Block]:
    yield Paragraph(
        "The domain has ",
        points,
        " points, so the functions on it form a vector space of that dimension. By the theorem, "
        "the span of the units is dense in it. A subspace of finite dimension is closed, so that "
        "span is the whole space.",
    )
    basis: Words = [points, " units"]
    if _family(claim).has_output_bias:
        basis = ["the constant 1 and ", points - 1, " units"]
    yield Paragraph(
        "Choose a basis of ", *basis, ". Their weighted sums are networks, and give every function."
    )
    yield from _every_labelling(claim, points)
    yield from _in_depth(_family(claim))


def _in_depth(family: Family) -> Iterator[Block]:
    """How the family does the work of one wide layer, if that takes more layers."""
    layers = family.layers
    if layers.depth is None and any(layers.widths):
        yield Paragraph(
            "Narrow layers compute that layer's units one at a time. Their other units carry the "
            "inputs and the running sum. Those are bounded, so a bias makes them positive, and "
            "then a ReLU passes them on unchanged."
        )
    elif len(layers.widths) > 1 or layers.depth not in (None, ONE):
        yield Paragraph(
            "By the same theorem, each earlier layer can pass the inputs on, as closely as is "
            "needed. The last hidden layer then does that work."
        )


def _labellings(step: Universality, claim: Universal) -> Term | None:
    points = grid_size(claim)
    return points and call("pow", 2, points)


register_theorem(Universality, _reason, then=_proof, count=_labellings, is_reason_told=False)
