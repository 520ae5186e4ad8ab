"""A claim about the greatest number of pieces or labellings, from the simplest bounds that do."""

from collections.abc import Iterable, Sequence

from uaproof.kernel.claims.propositions import (
    Count,
    MostLabellings,
    MostPieces,
    Pieces,
    Subject,
)
from uaproof.kernel.claims.universal import Universal, as_universal
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import LOGICAL, ZERO, Term, var
from uaproof.present.document import Block, Case, Grid, Line, Paragraph
from uaproof.present.formulas import show
from uaproof.present.proofs import Node
from uaproof.present.proofs.counting.constructions import many_pieces
from uaproof.present.proofs.counting.iterates import pieces_in_the_sizes
from uaproof.present.proofs.counting.labellings import labelling_bounds
from uaproof.present.proofs.counting.sizes import Bound, Sizes, value_at
from uaproof.present.proofs.counting.upper_bounds import piece_bounds
from uaproof.present.scopes import quoted
from uaproof.present.wording import bounds

_IN_GENERAL_POSITION = (
    "That many cells occur in the domain if the units' hyperplanes are in general position, and "
    "close enough together. In the sum of the units, each cell is a piece of its own."
)


def _upper_bounds(sizes: Sizes) -> Iterable[Bound]:
    if isinstance(sizes.subject, MostLabellings):
        return labelling_bounds(sizes)
    return piece_bounds(sizes) if sizes.has_solid_domain else ()


def at_most(sizes: Sizes, high: Term) -> Bound | None:
    return next((b for b in _upper_bounds(sizes) if sizes.always(b.value, "<=", high)), None)


def at_least(sizes: Sizes, low: Term, upper: Bound | None = None) -> Bound | None:
    """A lower bound. Its argument may go on from that for `upper`."""
    if upper and upper.reached and sizes.always(upper.value, ">=", low):
        return Bound(upper.value, upper.reached)
    found = [Bound(b.value, [*b.argument, *b.reached]) for b in _upper_bounds(sizes) if b.reached]
    found += many_pieces(sizes) if isinstance(sizes.subject, MostPieces) else ()
    return next((b for b in found if sizes.always(b.value, ">=", low)), None)


def by_bounds(needed: Count, grounds: Sequence[Node]) -> list[Block]:
    """The argument for bounds that are numbers. `grounds` has the proofs that were checked."""
    sizes, above, below = Sizes(as_universal(needed)), list[Block](), list[Block]()
    upper = at_most(sizes, needed.high) if needed.high else None
    if needed.high:
        proof = next(node for node in grounds if expect(node.goal, Count).high)
        above = upper.argument if upper else proof.explain()
    if needed.low:
        proof = next(node for node in grounds if expect(node.goal, Count).low)
        lower = at_least(sizes, needed.low, upper)
        below = lower.argument if lower else proof.explain()
    return both_sides(above, below)


def both_sides(upper: Sequence[Block], lower: Sequence[Block]) -> list[Block]:
    """The arguments for the two bounds, under headings if there are both."""
    if upper and lower:
        return [Case("The upper bound:", upper), Case("The lower bound:", lower)]
    return [*upper, *lower]


def at_listed_sizes(sizes: Sizes) -> list[Block]:
    """One argument for all the instances of a true claim, if there is such a one."""
    count = expect(sizes.claim.body, Count)
    ends = [end for end in (count.low, count.high) if end]
    if not ends or any(end.ops & LOGICAL for end in ends):
        return []
    if isinstance(count.subject, Pieces) and (exact := pieces_in_the_sizes(sizes)):
        compared = (b for end in dict.fromkeys(ends) for b in _compared(sizes, exact.value, end))
        last = Paragraph("So the number of pieces is ", *bounds(count), ".")
        return [*exact.argument, *compared, last]
    if not isinstance(count.subject, MostPieces | MostLabellings):
        return []
    upper = at_most(sizes, count.high) if count.high else None
    lower = at_least(sizes, count.low, upper) if count.low else None
    if bool(upper) != bool(count.high) or bool(lower) != bool(count.low):
        return []
    pairs = [(b.value, end) for b, end in ((lower, count.low), (upper, count.high)) if b and end]
    noun = "pieces" if isinstance(count.subject, MostPieces) else "labellings"
    return [
        *both_sides(upper.argument if upper else [], lower.argument if lower else []),
        *(block for pair in dict.fromkeys(pairs) for block in _compared(sizes, *pair)),
        Paragraph(f"So the greatest number of {noun} is ", *bounds(count), "."),
    ]


def for_all_sizes(claim: Universal, least: Term, most: Term) -> list[Block]:
    """For sizes with no end. The kernel has compared these two bounds with the claim's."""
    count, sizes = expect(claim.body, Count), Sizes(claim, ())
    if isinstance(count.subject, MostLabellings):
        upper = next(labelling_bounds(sizes))
    elif isinstance(count.subject, MostPieces):
        upper = next(piece_bounds(sizes), Bound(most, [Paragraph("Every such network is affine.")]))
    else:
        upper = _of_one_function(count.subject, most)
    lower = Bound(least, [_by_multiplying(least)] * bool(least.free))
    if upper.reached or least is most:
        lower = Bound(upper.value, upper.reached or [Paragraph(_IN_GENERAL_POSITION)])
    if not count.low and count.high:
        lower = Bound(least, [])
    is_needed = bool(count.high) or lower.value is upper.value
    ends = [(lower.value, "at least", count.low), (upper.value, "at most", count.high)]
    if count.low is count.high:
        ends = [(upper.value, "equal to", count.high)]
    compared = (
        Paragraph("For these sizes, ", found, f" is {relation} ", claimed, ".")
        for found, relation, claimed in ends
        if claimed and show(claimed) != show(found)
    )
    number = bounds(count) if count.low or count.high else [upper.value]
    last = Paragraph("So the number is ", *number, ".")
    return [*both_sides(upper.argument * is_needed, lower.argument), *compared, last]


def _of_one_function(subject: Subject, most: Term) -> Bound:
    what = "The formulas are affine, so their zeros are hyperplanes."
    if isinstance(subject, Pieces):
        what = (
            "The function is a network of relus. On a piece of the layers before it, each unit is "
            "affine on each side of one hyperplane."
        )
    argument = Paragraph(
        f"{what} By Zaslavsky's theorem, w hyperplanes in d dimensions make at most C(w, 0) + … + "
        "C(w, d) cells, where C(w, j) is w choose j. Here that makes at most ",
        *(most, "."),
    )
    return Bound(most, [argument])


def _by_multiplying(least: Term) -> Block:
    return Paragraph(
        "With w units, a layer can run from 0 to 1 and back in turn, w times across [0, 1]: each "
        "unit gives one change of slope. That puts a copy of the later layers' graph, perhaps "
        "mirrored, over each of w intervals. So the widths multiply, and some network has ",
        *(least, " pieces or more."),
    )


def _compared(sizes: Sizes, found: Term, claimed: Term) -> list[Block]:
    """The formula that the argument gave, against the claim's."""
    if show(found) == show(claimed):
        return []
    if found.ops.isdisjoint({"named", *LOGICAL}) and normal(found - claimed) is ZERO:
        return [Paragraph("Multiplied out, ", quoted(claimed), " is the same as ", found, ".")]
    names = list(sizes.instances[0])
    rows: list[list[Line]] = [
        [*values.values(), value_at(found, values), value_at(claimed, values)]
        for values in sizes.instances
    ]
    return [
        Paragraph("Compare that with the claim at each size."),
        Grid([*map(var, names), found, claimed], rows),
    ]
