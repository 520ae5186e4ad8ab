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
from uaproof.present.document import Block, Case, Paragraph, plain
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.general.theorem import hypotheses, register_theorem
from uaproof.present.text import numeral
from uaproof.present.tidy import tidy
from uaproof.present.wording import Words, network


def _on_a_line(step: OnALine, claim: Universal) -> Iterator[Words]:
    kinks: Words = ["finitely many kinks"]
    if step.is_counted:
        other = expect(claim.body, Contains).other
        most = most_pieces(other.layers, expect(kink_count(other.activation), int))
        kinks = ["at most ", tidy(most), " pieces"]
    yield [
        "In one input such a network is continuous and piecewise affine, with ",
        *kinks,
        ", and one layer of ReLUs gives any such function.",
    ]
    yield [
        "Two ReLUs give its first piece, since x = relu(x) − relu(−x). Where the slope then "
        "changes by c, at a kink a, add the unit c·relu(x − a)."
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
    first = "Why it has them:" if asserted else "Why they are equal:"
    second = "Why one does it:" if asserted else "Why none does it:"
    return [Case(first, containment.explain()), Case(second, claim.explain())]


def _free_units(step: FreeUnits, claim: Universal) -> Iterator[Words]:
    yield ["The fixed units are one choice for a free layer as wide."]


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
        "The family is closed under sums and positive multiples. So it has the other's networks "
        "just if it has each of the functions that they combine."
    )
    yield from node.children[0].explain()


def generator_findings(node: Node) -> Findings:
    if not isinstance(node.goal, Not):
        return Findings("The family has each function that the other combines, and so their sums.")
    missing = node.children[0].children[0]
    (target,) = denied(missing.goal, Possible).task.formulas
    return Findings(plain(["Nothing in the family equals ", target, "."]))


register_theorem(OnALine, _on_a_line)
register_theorem(Subfamily, _subfamily, then=_both_halves)
register_theorem(FreeUnits, _free_units)
register_theorem(FewerInputs, _fewer_inputs)
register(OneDepth, explain=explain_depth, findings=depth_findings)
register(Generators, explain=explain_generators, findings=generator_findings)
