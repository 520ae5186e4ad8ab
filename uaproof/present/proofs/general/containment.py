"""Claims that are settled in a smaller or a larger family."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from uaproof.kernel.claims.propositions import Contains, Dense, Not, Possible
from uaproof.kernel.claims.universal import Universal, as_universal
from uaproof.kernel.core.steps import denied, expect, stance
from uaproof.kernel.networks.activations import kink_count
from uaproof.kernel.networks.rules.general import most_pieces
from uaproof.kernel.networks.rules.general.containment import (
    FreeUnits,
    Generators,
    OnALine,
    OneDepth,
    Subfamily,
)
from uaproof.kernel.networks.rules.restriction import FewerInputs
from uaproof.present.document import Block, Grid, Paragraph, plain, series
from uaproof.present.formulas import show
from uaproof.present.networks import outputs
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.general.theorem import hypotheses, register_theorem
from uaproof.present.text import numeral, plural
from uaproof.present.wording import Words, network


def _on_a_line(step: OnALine, claim: Universal) -> Iterator[Words]:
    yield [
        "In one input, the given network is continuous and affine between finitely many kinks, "
        "because its activation is, and sums and compositions keep that."
    ]
    yield [
        "Let s·x + t be its formula on its leftmost piece. Two relus and the bias give that, as "
        "s·relu(x) − s·relu(−x) + t."
    ]
    yield [
        "Wherever its slope changes, by c at a point a, add the unit c·relu(x − a). That changes "
        "nothing to the left of a, and adds c to the slope to the right. So this one hidden layer "
        "agrees with the given network on each piece in turn."
    ]
    if step.is_counted:
        other = expect(claim.body, Contains).other
        kinks = expect(kink_count(other.activation), int)
        most = readable(most_pieces(other.layers, kinks))
        yield [
            f"Each unit of the given network adds at most {plural(kinks, 'kink')} to each piece of "
            "the layers before it. So it has at most ",
            *(most, " pieces, and one kink fewer. That takes at most ", most + 1, " relus."),
        ]


def _subfamily(step: Subfamily, claim: Universal) -> Iterator[Words]:
    asserted, possible = stance(claim.body, Possible)
    other = network(
        replace(possible.family, activation=step.activation, widths=step.widths, stack=None)
    )
    if asserted:
        yield ["The family has every ", *other, ", and one of those does it."]
    else:
        yield ["Each of its networks equals some ", *other, ", and none of those does it."]


def _both_halves(node: Node) -> list[Block]:
    """Why one family has the other's networks, and the claim about the other."""
    containment, claim = hypotheses(node)
    asserted = stance(as_universal(node.goal).body, Possible)[0]
    family = expect(as_universal(containment.goal).body, Contains).other
    if asserted:
        link = Paragraph("That network can be rewritten as one of the kind that is claimed.")
        return [*claim.explain(), link, *containment.explain()]
    larger = expect(as_universal(containment.goal).body, Contains).family
    link = Paragraph("It remains to show that no ", *network(larger), " does it.")
    return [
        Paragraph("Take any ", *network(family), "."),
        *containment.explain(),
        link,
        *claim.explain(),
    ]


def _free_units(step: FreeUnits, claim: Universal) -> Iterator[Words]:
    yield [
        "Each fixed unit sees an affine function of the inputs, so a unit with free weights and a "
        "free bias can be that unit. Hence the given network is one with a free hidden layer of "
        "the same width, and it is enough to show the claim for those."
    ]


def _fewer_inputs(step: FewerInputs, claim: Universal) -> Iterator[Words]:
    yield [
        f"With the inputs after the first {step.kept} fixed at {numeral(step.rest)}, "
        "the target is ",
        step.target,
        ", which no such network matches.",
    ]


def explain_depth(node: Node) -> Iterable[Block]:
    yield Paragraph(_depth(node))
    yield from node.children[0].explain()


def _depth(node: Node) -> str:
    if isinstance(getattr(node.goal, "inner", None), Dense):
        return "It fails on the interval [-1, 1]."
    return f"Take depth {expect(node.step, OneDepth).depth}."


def depth_findings(node: Node) -> Findings:
    found = node.children[0].findings()
    return replace(found, reason=f"{_depth(node)} {found.reason}".strip())


def explain_generators(node: Node) -> Iterable[Block]:
    yield Paragraph(
        "Each network of the first kind is a sum of positive multiples of a few fixed functions. "
        "Sums and positive multiples of networks of the second kind are again of that kind. So the "
        "claim holds just if each of those functions is a network of the second kind."
    )
    proofs = node.children[0].children
    nets = [proof.findings().network for proof in proofs]
    if isinstance(node.goal, Not) or not all(nets):
        yield from node.children[0].explain()
        return
    targets = [expect(proof.goal, Possible).task.formulas[0] for proof in proofs]
    formulas = [outputs(net)[0] for net in nets if net]
    if all(show(a) == show(b) for a, b in zip(targets, formulas, strict=True)):
        yield Paragraph(
            "The functions are ", *series(targets), ". Each is itself of the second kind."
        )
        return
    yield Paragraph("Here is a network of the second kind for each.")
    yield Grid(["function", "network"], list(zip(targets, formulas, strict=True)))


def generator_findings(node: Node) -> Findings:
    if not isinstance(node.goal, Not):
        return Findings("The family has each function that the other combines, and so their sums.")
    missing = node.children[0].children[0]
    (target,) = denied(missing.goal, Possible).task.formulas
    return Findings(plain(["Nothing in the family equals ", target, "."]))


register_theorem(OnALine, _on_a_line)
register_theorem(Subfamily, _subfamily, then=_both_halves, is_reason_told=False)
register_theorem(FreeUnits, _free_units, then=lambda node: hypotheses(node)[-1].explain())
register_theorem(FewerInputs, _fewer_inputs)
register(OneDepth, explain=explain_depth, findings=depth_findings)
register(Generators, explain=explain_generators, findings=generator_findings)
