"""The pieces of an iterated zigzag, and of sums with a term for each input, at every size."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.propositions import Count, Pieces
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.logic import applied, at
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    LOGICAL,
    ONE,
    TRUE,
    Term,
    X,
    call,
    compare,
    fresh,
    make,
    num,
    rewrite,
    substitute,
    subterms,
    var,
)
from uaproof.kernel.geometry.polyhedra import integral, walls_of
from uaproof.kernel.networks.activations import breaks
from uaproof.present.document import Block, Case, Display, Grid, Paragraph
from uaproof.present.naming import defining, function_name
from uaproof.present.proofs.counting.pieces import BOXES, count_pieces
from uaproof.present.proofs.counting.sizes import Bound, Sizes, equalities, product_of
from uaproof.present.text import listed, numeral, times


def iterated_map(iterate: Term) -> tuple[Term, Term]:
    """The map of an iterate, as a call of its name, and that call's definition."""
    t = var(fresh("t", iterate))
    body = at(iterate, t)
    name = make("named", (t,), function_name(body, t) or fresh("f", iterate))
    return name, compare(name, "==", defining(body))


def zigzag_pieces(iterate: Term, corners: Sequence[fmpq]) -> list[Block]:
    """For a map that is affine between the corners, and takes the outer two in turn at them."""
    (name, definition), count = iterated_map(iterate), iterate.args[1]
    parts, whole = len(corners) - 1, f"[{numeral(corners[0])}, {numeral(corners[-1])}]"
    values = [normal(at(iterate, corner)) for corner in corners]
    j = var(fresh("j", iterate))
    inner = listed(map(numeral, corners[1:-1])) or "every value"
    base = Paragraph("The identity has one piece, and that runs across the interval.")
    step = Paragraph(
        f"On each of its pieces, the iterate passes {inner} exactly once. So applying the map "
        f"again cuts the piece into {parts} parts. On each, the result is affine and runs across "
        f"all of {whole}. Where two parts meet, the value is at an end of that interval, so the "
        "graph turns back, and no two are one piece."
    )
    return [
        Paragraph("The map that is iterated is"),
        Display(definition),
        Grid([name.args[0], *corners], [[name, *values]]),
        Paragraph(
            f"It is affine between the points of the table. So it runs across {whole} "
            f"{times(parts)}: its values go from one end of that interval to the other."
        ),
        Paragraph(
            *("We show by induction that applying it ", j, " times gives ", call("pow", parts, j)),
            f" pieces in {whole}, each of which runs across all of {whole}.",
        ),
        Case(["Base, ", compare(j, "==", 0), ":"], [base]),
        Case(["Step, from ", j, " to ", j + 1, ":"], [step]),
        Paragraph(
            *("So applying it ", count, " times gives ", call("pow", parts, count)),
            f" pieces in {whole}.",
        ),
    ]


def pieces_in_the_sizes(sizes: Sizes) -> Bound | None:
    """The exact number for a formula that has the sizes in it, if it is of a known kind."""
    subject = expect(expect(sizes.claim.body, Count).subject, Pieces)
    with suppress(Rejected):
        if len(subject.outputs) == 1:
            return _of_entries(sizes, subject) or _of_iterates(sizes, subject)
    return None


def _of_entries(sizes: Sizes, subject: Pieces) -> Bound | None:
    """For the sum of one function over all entries of the input."""
    (output,), shape = subject.outputs, dict(sizes.claim.shapes).get(subject.inputs[0])
    if output.op != "bigsum" or subject.domain is not TRUE or subject.inputs[1:]:
        return None
    entry, t = applied(subject.inputs[0], var(output.data[0])), var(fresh("t", output))
    each = rewrite(output.args[0], "apply", lambda part: t if part is entry else part)
    if output.args[1:] != (ONE, *(shape or ())) or each.free != {t.data} or each.ops & LOGICAL:
        return None
    count = 1 + len(breaks(normal(each, {t.data: X})) or ())
    if count == 1 or not all(b.is_kink for b in breaks(normal(each, {t.data: X})) or ()):
        return None
    value = call("pow", count, output.args[2])
    blocks = [
        Paragraph("Each term of the sum is ", each, ", with one input for ", t, "."),
        *count_pieces(Pieces((t.data,), (each,))),
        Paragraph(f"So each term has {count} pieces. {BOXES}", value, " of them."),
    ]
    return Bound(value, blocks)


def _of_iterates(sizes: Sizes, subject: Pieces) -> Bound | None:
    """For an iterated zigzag on the whole line, or a sum of one for each input on its cube."""
    (output,), inputs = subject.outputs, list(map(var, subject.inputs))
    terms = output.args if output.op == "sum" and all(output.data) else (output,)
    if any(t.op != "iterate" for t in terms) or [t.args[2] for t in terms] != inputs:
        return None
    if len({(at(t, X), t.args[1]) for t in terms}) > 1 or subject.domain.ops & LOGICAL:
        return None
    first, corners = terms[0], _corners(terms[0])
    if not corners or not sizes.always(first.args[1], ">=", 1):
        return None
    value, blocks = call("pow", len(corners) - 1, first.args[1]), zigzag_pieces(first, corners)
    if subject.domain is TRUE and len(terms) == 1:
        flat = Paragraph(
            "On each side of that interval the map is constant, and so is each iterate. That adds "
            "2 pieces, since the neighbouring ones are not constant."
        )
        return Bound(value + 2, [*blocks, flat])
    if len(terms) == 1 or not _is_the_cube(subject, corners[0], corners[-1]):
        return None
    boxes = call("pow", (len(corners) - 1) ** len(terms), first.args[1])
    forms = equalities(product_of([value] * len(terms)), boxes)
    last = Paragraph(f"Each term of the sum is such an iterate, in one input. {BOXES}", *forms)
    return Bound(boxes, [*blocks, Paragraph(*last.parts, " of them.")])


def nested_zigzags(subject: Pieces) -> list[Block]:
    """For f(f(…f(x))) written out, on an interval that f runs across several times; or nothing."""
    if len(subject.outputs) > 1 or len(subject.inputs) != 1:
        return []
    walls, is_interval = walls_of(normal(surely(subject.domain)), subject.inputs)
    ends = sorted(fmpq(-level, slope) for slope, level in walls if slope)
    iterate = _as_iterate(subject.outputs[0], subject.inputs[0])
    if iterate is None or not is_interval or len(ends) != 2 or walls[0][0] * walls[1][0] >= 0:
        return []
    inner = [b for b in breaks(at(iterate, X)) or () if ends[0] <= b.at <= ends[1]]
    corners = sorted({*ends, *(b.at for b in inner)})
    values = [normal(at(iterate, corner)) for corner in corners]
    runs_across = all({a, b} == set(map(num, ends)) for a, b in pairwise(values))
    is_zigzag = runs_across and corners[2:] and all(b.is_kink for b in inner)
    return zigzag_pieces(iterate, corners) if is_zigzag else []


def _as_iterate(output: Term, name: str) -> Term | None:
    """The formula as one of its parts, applied twice or more."""
    for part in subterms(output):
        if (
            not part.args
            or part.free != {name}
            or 2 * (part.depth - var(name).depth) > output.depth
        ):
            continue
        value, count = part, 1
        while value.depth < output.depth and count < output.depth:
            value, count = substitute(part, {name: value}), count + 1
        if value is output and count > 1:
            return make("iterate", (part, num(count), var(name)), (name,))
    return None


def _corners(iterate: Term) -> list[fmpq]:
    """The kinks of a map that is constant beyond them, and takes the outer two in turn at them."""
    turn = at(iterate, X)
    found = () if turn.free != {"x"} or turn.ops & LOGICAL else breaks(turn) or ()
    if not found[2:] or found[0].slopes[0] or found[-1].slopes[1]:
        return []
    ends = {found[0].at, found[-1].at}
    runs_across = all({a.value, b.value} == ends for a, b in pairwise(found))
    return [b.at for b in found] if runs_across and all(b.is_kink for b in found) else []


def _is_the_cube(subject: Pieces, low: fmpq, high: fmpq) -> bool:
    d = len(subject.inputs)
    sides = {
        integral([*(fmpq(sign * (i == k)) for i in range(d)), -sign * end])
        for k in range(d)
        for sign, end in ((1, low), (-1, high))
    }
    walls, is_polyhedron = walls_of(normal(surely(subject.domain)), subject.inputs)
    return is_polyhedron and set(walls) == sides
