"""Regions whose edges lie on hyperplanes."""

from collections.abc import Iterator

from uaproof.kernel.claims.universal import Universal, is_vector
from uaproof.kernel.core.terms import Term, compare, total, var
from uaproof.kernel.networks.rules.general.regions import Facets, OffHyperplanes
from uaproof.present.document import Block, series
from uaproof.present.proofs import Node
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
    yield [f"The network is right off {surfaces}, which have no interior."]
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
    yield [
        "The region's boundary lies on ",
        tidy(total(facet.count for facet in step.facets)),
        " different hyperplanes, and the class can change only across a first unit's own.",
    ]
    for facet in step.facets:
        lead: Words = ["Here "]
        if step.index in facet.plane.free:
            lead = ["For ", var(step.index), " from 1 to ", facet.count, ", "]
        yield [
            *lead,
            "the class changes across ",
            compare(tidy(facet.plane), "==", 0),
            ", near a point that is on no other of these hyperplanes.",
        ]
    yield ["So each of them needs a unit, and there are too few."]


register_theorem(OffHyperplanes, _off_hyperplanes, then=_at_other_points)
register_theorem(Facets, _facets)
