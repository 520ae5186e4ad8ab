"""How many pieces and labellings a family has at every size, and what follows."""

from collections.abc import Iterator
from dataclasses import replace
from math import comb

from uaproof.kernel.claims.propositions import Count, MostLabellings, MostPieces, Possible
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.claims.universal import Universal, as_universal
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import (
    LOGICAL,
    ONE,
    ZERO,
    Term,
    apply,
    call,
    combination,
    compare,
    make,
)
from uaproof.kernel.networks.activations import kink_count
from uaproof.kernel.networks.rules.general import (
    dimension,
    most_pieces,
    new_variable,
    on_diagonal,
    one_function,
)
from uaproof.kernel.networks.rules.general.pieces import (
    CountFormula,
    FewPieces,
    Sawtooth,
    WidthBounds,
    iterate_of,
    spline_pieces,
)
from uaproof.kernel.networks.rules.general.regions import Facets
from uaproof.present.document import Block, Case, Display, Paragraph, series
from uaproof.present.proofs import Node
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.general.theorem import about_networks, register_theorem
from uaproof.present.rational import factored
from uaproof.present.text import numeral, times
from uaproof.present.tidy import collected, tidy
from uaproof.present.wording import Words

_ONE_HYPERPLANE = "It changes its sign across only one hyperplane, so the same argument applies."
_AFFINE = [Paragraph("It is affine, and has one.")]


def _plain(t: Term) -> Term:
    return collected(readable(t)) if t.ops & {"pow", *LOGICAL} else factored(normal(t))


def _kind(order: int) -> str:
    return {1: "constant", 2: "affine"}.get(order, f"of degree below {order}")


def _few_pieces(step: FewPieces, claim: Universal) -> Iterator[Words]:
    count = spline_pieces(denied(claim.body, Possible).family.layers, step.spline)
    yield [
        "On a line a network has at most ",
        count,
        f" pieces, each {_kind(step.order)}, and that is too few to follow the target.",
    ]


def _in_one_piece(node: Node) -> Iterator[Block]:
    step, claim = expect(node.step, FewPieces), as_universal(node.goal)
    possible, k = denied(claim.body, Possible), new_variable("k", claim)
    count, order = _plain(spline_pieces(possible.family.layers, step.spline)), step.order
    line = "" if dimension(claim) is ONE else "Look only at the line where all inputs are equal. "
    yield Paragraph(
        f"{line}A unit changes its formula only where what it sees passes a break of the "
        "activation. Counting those places layer by layer, a network has at most ",
        *(count, f" pieces, each {_kind(order)}."),
    )
    a, h = new_variable("a", claim), new_variable("h", claim)
    points = [a, *(tidy(normal(a + j * h)) for j in range(1, order + 1))]
    start, spacing = (_plain(apply(t, k)) for t in (step.start, step.spacing))
    yield Paragraph(
        "For ", k, " from 1 to ", count, ", take the points ", *series(points), ", with"
    )
    yield Display(compare(a, "==", start), " and ", compare(h, "==", spacing))
    signs = [(-1) ** (order - j) * comb(order, j) for j in range(order + 1)]
    values = (make("named", (point,), "f") for point in points)
    difference = combination(reversed(list(zip(values, signs, strict=True))))
    yield Paragraph(
        "These groups lie side by side, and are more than the places where a piece ends. So one "
        "group lies within one piece. For a function f, consider ",
        *(difference, f" on that group. It is 0 for the network, which is {_kind(order)} there."),
    )
    target = [
        on_diagonal(one_function(possible.task), claim, start + j * spacing)
        for j in range(order + 1)
    ]
    gap, tolerance = combination(zip(target, signs, strict=True)), possible.task.least_tolerance
    size: Words = [] if gap.ops & LOGICAL else [" is ", _plain(gap), ", which"]
    limit: Words = ["is not 0"]
    if tolerance is not ZERO:
        limit = [f"is more in size than {2**order} times the tolerance ", tolerance]
    yield Paragraph(
        *("For the target it", *size, " ", *limit, ". So the network is too far off at one of "),
        "these points.",
    )


def _sawtooth(step: Sawtooth, claim: Universal) -> Iterator[Words]:
    if isinstance(claim.body, Count):
        parts = len(step.corners) - 1
        yield [
            f"The map runs from end to end of the interval {times(parts)}, so each time it is "
            f"applied multiplies the pieces by {parts}."
        ]
    else:
        most = _most_pieces(denied(claim.body, Possible).family)
        yield [
            "The target has ",
            _iterated(step, claim),
            " pieces, and a network at most ",
            most,
            ".",
        ]


def _most_pieces(family: Family) -> Term:
    return _plain(most_pieces(family.layers, expect(kink_count(family.activation), int)))


def _by_counting_pieces(node: Node) -> Iterator[Block]:
    from uaproof.present.proofs.counting.iterates import zigzag_pieces
    from uaproof.present.proofs.counting.sizes import Sizes
    from uaproof.present.proofs.counting.upper_bounds import piece_bounds

    step, claim = expect(node.step, Sawtooth), as_universal(node.goal)
    yield from zigzag_pieces(iterate_of(claim.body), step.corners)
    if isinstance(claim.body, Count):
        return
    possible = denied(claim.body, Possible)
    if possible.task.least_tolerance is not ZERO or possible.task.within == "any":
        half = numeral((step.corners[-1] - step.corners[0]) / 2)
        yield Paragraph(
            f"A network that errs by less than {half} rises across each of these pieces that "
            "rises, and falls across each that falls. So it has at least as many pieces."
        )
    counted = Count(MostPieces(possible.family, possible.task.inputs))
    bound = next(piece_bounds(Sizes(replace(claim, body=counted), ())), None)
    yield Case("Now count the pieces of a network:", bound.argument if bound else _AFFINE)
    most = _most_pieces(possible.family)
    yield Paragraph("But ", compare(most, "<", _iterated(step, claim)), ". So no network does it.")


def _iterated(step: Sawtooth, claim: Universal) -> Term:
    return call("pow", len(step.corners) - 1, iterate_of(claim.body).args[1])


def _count_formula(step: CountFormula, claim: Universal) -> Iterator[Words]:
    most = readable(step.bounds(claim)[1])
    if isinstance(expect(claim.body, Count).subject, MostLabellings):
        yield ["By Cover's theorem there are at most ", most, ", and some points have that many."]
    else:
        yield ["By Zaslavsky's theorem there are at most ", most, "."]


def _counted_in_general(node: Node) -> list[Block]:
    from uaproof.present.proofs.counting.greatest import for_all_sizes

    claim = as_universal(node.goal)
    least, most, _ = expect(node.step, CountFormula).bounds(claim)
    return for_all_sizes(claim, readable(least), readable(most))


def _by_formula(step: CountFormula, claim: Universal) -> Term | None:
    least, most, _ = step.bounds(claim)
    if least is not most:
        return None
    return most if most.ops & {"pow", *LOGICAL} else tidy(normal(most))


def _width_bounds(step: WidthBounds, claim: Universal) -> Iterator[Words]:
    yield ["That many units are enough, and fewer are not."]


def _enough_and_too_few(node: Node) -> Iterator[Block]:
    count = expect(as_universal(node.goal).body, Count)
    enough, *too_few = about_networks(node)
    width: Words = [count.high, " units are"] if count.high else ["Some width is"]
    yield Case(
        ["First, ", *width, " enough:"] if count.high else [*width, " enough:"], enough.explain()
    )
    if count.low and too_few:
        lone, *fewer = too_few
        for part in fewer:
            yield Case(["Next, ", _plain(count.low - 1), " or fewer are not:"], part.explain())
        is_alike = bool(fewer) and all(isinstance(part.step, Facets) for part in too_few)
        blocks = [Paragraph(_ONE_HYPERPLANE)] if is_alike else lone.explain()
        yield Case("Nor is a network with no hidden layer:", blocks)


register_theorem(FewPieces, _few_pieces, then=_in_one_piece, is_reason_told=False)
register_theorem(
    Sawtooth, _sawtooth, then=_by_counting_pieces, count=_iterated, is_reason_told=False
)
register_theorem(
    CountFormula, _count_formula, then=_counted_in_general, count=_by_formula, is_reason_told=False
)
register_theorem(WidthBounds, _width_bounds, then=_enough_and_too_few, is_reason_told=False)
