"""Numbers of labellings, and the bounds on labellings and pieces."""

from collections.abc import Iterable

from uaproof.kernel.claims.propositions import Count, Labellings, MostLabellings, MostPieces
from uaproof.kernel.claims.universal import as_universal
from uaproof.kernel.core.steps import expect, stance
from uaproof.kernel.core.terms import num
from uaproof.kernel.geometry.rules.capacity import Cover, Dichotomies, Zaslavsky, points_of
from uaproof.present.document import Block, Case, Paragraph
from uaproof.present.points import places
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.text import capital, numeral, plural
from uaproof.tactics.geometry.capacity import AllLabellings, PointSet


def _dichotomies(node: Node, step: Dichotomies) -> Iterable[Block]:
    from uaproof.present.proofs.counting.labellings import of_given_points

    subject = expect(stance(node.goal, Count)[1].subject, Labellings)
    if not step.leaves:
        yield from of_given_points(subject)
        return
    reached = sum(possible for _, possible, _ in step.leaves)
    rest = "" if reached == len(step.leaves) else " Each of the others has a proof that none does."
    yield Paragraph(
        f"Go through the labellings of the {plural(len(points_of(subject)), 'point')}. For "
        f"{reached:,} of them the certificate has a network that produces it.{rest}"
    )
    for child, (_, possible, _) in zip(node.children, step.leaves, strict=True):
        if not possible:
            yield Case("The first that fails:", child.explain())
            break


def _bound(node: Node) -> str:
    """An upper bound, as a clause."""
    subject = expect(node.goal, Count).subject
    if isinstance(subject, MostPieces):
        return f"by Zaslavsky's theorem none has more than {numeral(Zaslavsky.bound(subject))}"
    most = expect(subject, MostLabellings)
    if isinstance(node.step, AllLabellings):
        return f"{plural(most.points, 'point')} have only 2^{most.points} labellings in all"
    return f"by Cover's theorem no points have more than {numeral(Cover.bound(most))}"


def _cover(node: Node) -> Iterable[Block]:
    from uaproof.present.proofs.counting.labellings import by_cover

    most = expect(expect(node.goal, Count).subject, MostLabellings)
    family, d = most.family, len(most.inputs)
    if family.hidden is not None:
        d = len(family.hidden) + d * family.skip
        yield Paragraph(f"The output is one affine unit of the {d} values that it sees.")
    elif family.widths and node.children:
        yield Paragraph(
            "The activation is monotone, and each layer has one unit. So the output is a monotone "
            "function of the first unit's weighted sum, and one affine unit gives the same classes."
        )
    elif family.widths:
        yield Paragraph("The activation is affine, and so is the network.")
    yield from by_cover(num(most.points), num(d)).argument


def _zaslavsky(node: Node) -> Iterable[Block]:
    from uaproof.present.proofs.counting.sizes import Sizes
    from uaproof.present.proofs.counting.upper_bounds import by_images

    return by_images(Sizes(as_universal(node.goal)))


def explain(node: Node) -> Iterable[Block]:
    step = node.step
    if isinstance(step, Dichotomies):
        yield from _dichotomies(node, step)
    elif isinstance(step, PointSet):
        yield Paragraph(f"Take the points {places(step.points)}.")
        yield from node.children[0].explain()
    elif isinstance(step, Zaslavsky):
        yield from _zaslavsky(node)
    elif isinstance(step, Cover):
        yield from _cover(node)
    else:
        yield Paragraph(f"{capital(_bound(node))}.")


def findings(node: Node) -> Findings:
    step = node.step
    if isinstance(step, Dichotomies):
        return Findings()
    if isinstance(step, PointSet):
        low = expect(node.goal, Count).low
        return Findings(
            f"The points {places(step.points)} have {numeral(low.data) if low else 'some'}."
        )
    return Findings(f"{capital(_bound(node))}.")


def marks(node: Node) -> Iterable[Mark]:
    points = node.step.points if isinstance(node.step, PointSet) else ()
    return [Mark(tuple(map(num, point))) for point in points]


register(
    Dichotomies,
    PointSet,
    AllLabellings,
    Cover,
    Zaslavsky,
    explain=explain,
    findings=findings,
    marks=marks,
)
