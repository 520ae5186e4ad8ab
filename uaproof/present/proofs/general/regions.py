"""Regions whose edges lie on hyperplanes."""

from collections.abc import Iterator

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.universal import Universal, as_universal, is_vector
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import Term, compare, total, var
from uaproof.kernel.networks.activations import breaks
from uaproof.kernel.networks.rules.general.regions import Facets, OffHyperplanes
from uaproof.present.document import Block, Paragraph, series
from uaproof.present.proofs import Node
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.general.theorem import hypotheses, register_theorem
from uaproof.present.tidy import tidy
from uaproof.present.wording import Words


def _zeros(plane: Term) -> Words:
    """The equation of a hyperplane, or of each in a `vector` of them."""
    if is_vector(plane):
        entry, length = plane.args
        return [*_zeros(entry), " for ", var(plane.data[0]), " from 1 to ", length]
    return [compare(plane, "==", 0)]


def _off_hyperplanes(step: OffHyperplanes, claim: Universal) -> Iterator[Words]:
    surfaces = "a few surfaces" if step.shells else "finitely many hyperplanes"
    yield [f"It is enough to be right off {surfaces}, which have no interior."]
    if step.planes:
        yield ["Leave out the hyperplanes ", *series(map(_zeros, step.planes)), "."]
    for shell in step.shells:
        yield [
            "Leave out the points with ",
            *_zeros(shell),
            ". Each ray from the point whose coordinates are all ",
            step.centre,
            " has at most one of them, so they fill no ball.",
        ]


def _at_other_points(node: Node) -> list[Block]:
    return hypotheses(node)[-1].explain()


def _facets(step: Facets, claim: Universal) -> Iterator[Words]:
    count = tidy(total(facet.count for facet in step.facets))
    yield [
        *("The region's boundary lies on ", count, " different hyperplanes, and the class can "),
        "change only across a first unit's own.",
    ]


def _too_few_hyperplanes(node: Node) -> Iterator[Block]:
    step, claim = expect(node.step, Facets), as_universal(node.goal)
    family = denied(claim.body, Possible).family
    if widths := family.layers.widths:
        most = tidy(len(breaks(family.activation) or ()) * expect(widths[0], Term))
        yield Paragraph(
            *(
                "The units of the first layer jump across at most ",
                readable(most),
                " hyperplanes. ",
            ),
            "Near any point off those, these units are constant, and so is the network.",
        )
    else:
        yield Paragraph("An affine network changes its sign only across one hyperplane.")
    for facet in step.facets:
        lead: Words = ["The region"]
        if step.index in facet.plane.free:
            lead = ["For ", var(step.index), " from 1 to ", facet.count, ", the region"]
        point = (compare(var(x), "==", readable(t)) for x, t in facet.point.items())
        is_plain = not any(map(is_vector, facet.point.values()))
        yield Paragraph(
            *(
                *lead,
                " has a flat side on the hyperplane ",
                compare(readable(facet.plane), "==", 0),
            ),
            *([", around the point with ", *series(point)] if is_plain else []),
            ".",
        )
    yield Paragraph(
        "Each of these sides has a point that is on no other of their hyperplanes. So those are ",
        tidy(total(facet.count for facet in step.facets)),
        " different ones, and one of them is not the network's. Its side then has a point that is "
        "off all the network's hyperplanes. Near that point the network gives one class, but the "
        "region and its outside both have interior there. So the network is wrong on more than "
        "edges.",
    )


register_theorem(OffHyperplanes, _off_hyperplanes, then=_at_other_points)
register_theorem(Facets, _facets, then=_too_few_hyperplanes, is_reason_told=False)
