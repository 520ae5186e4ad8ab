"""The affine pieces of one function, in a table with where each lies."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import prod

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.propositions import Pieces
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.terms import (
    ONE,
    TRUE,
    Term,
    all_of,
    any_of,
    combination,
    compare,
    conjuncts,
    num,
    substitute,
    var,
)
from uaproof.kernel.geometry.pieces import Affine, pieces, solving
from uaproof.kernel.geometry.polyhedra import Plane, Polyhedron, reverse, walls_of
from uaproof.present.document import MOST_ROWS, Block, Grid, Line, Paragraph, sample_size, series
from uaproof.present.naming import has_a_name
from uaproof.present.proofs.counting.first_layer import by_first_layer
from uaproof.present.proofs.counting.sides import value_at
from uaproof.present.proofs.counting.sizes import product_of
from uaproof.present.text import listed
from uaproof.present.tidy import tidy

Piece = tuple[tuple[Affine, ...], list[Polyhedron]]

_MOST_TERMS = 4
"""Terms of a sum up to which each has a column."""
_MOST_JOINED = 3
"""Convex parts up to which a piece is described as their union."""
_WITH_CASES = ("relu", "leaky_relu", "abs", "max", "min", "step", "sign", "floor", "if")
_THE_REST = "outside these and their borders"
"""The other rows are open sets, on whose borders the last row's formula need not hold."""

BOXES = (
    "Choose a piece of each term. That gives a box, on which the sum is affine. Between "
    "neighbouring boxes just one term changes its formula, so the sum does too. Hence each box is "
    "a piece, and there are "
)


def count_pieces(subject: Pieces) -> Iterator[Block]:
    inputs, known = solving(subject.inputs, subject.domain)
    if known.solved:
        equations = (compare(var(name), "==", tidy(t)) for name, t in known.solved.items())
        yield Paragraph("On the domain ", *series(equations), ".")
    found = pieces(subject)
    if len(found) == 1 and all(t.ops <= {"num", "var", "sum", "mul"} for t in subject.outputs):
        yield Paragraph("The formula is affine as it stands.")
        return
    is_long = len(inputs) > 1 and len(found) > MOST_ROWS
    if blocks := _input_by_input(subject) or (by_first_layer(subject) if is_long else []):
        yield from blocks
        return
    terms = _terms(subject)
    parts = pieces(replace(subject, outputs=(*terms, *subject.outputs))) if terms else found
    if len(parts) > MOST_ROWS:
        terms, parts = [], found
    parts = _in_order(parts)
    owners = [_piece_of(part, found) for part in parts[:MOST_ROWS]]
    numbers = {owner: k for k, owner in enumerate(dict.fromkeys(owners), 1)}
    do_merge = len(parts) > len(found)
    rows = _rows(subject, parts)
    values = ["sum" if terms else "value"]
    if subject.outputs[1:]:
        values = [f"output {k}" for k in range(1, len(subject.outputs) + 1)]
    if do_merge:
        rows = [[*row, numbers[owner]] for row, owner in zip(rows, owners, strict=True)]
    switching = [op for op in _WITH_CASES if any(op in t.ops for t in subject.outputs)] or ["unit"]
    yield Paragraph(
        f"The formula can change only where some {listed(switching, 'or')} switches from one case "
        "to another. On each of these parts it is affine."
    )
    yield Grid(["where", *terms, *values, *["piece"] * do_merge], rows, len(parts))
    if do_merge:
        yield Paragraph("Neighbours with the same sum are one piece, as the last column shows.")
    elif len(parts) > 1:
        yield Paragraph("No two neighbours have the same formula, so each part is a piece.")


def _in_order(parts: Sequence[Piece]) -> list[Piece]:
    return sorted(parts, key=lambda part: part[1][0].inside())


def _summands(t: Term) -> list[Term]:
    if t.op != "sum" or has_a_name(t):
        return [t]
    pairs = zip(t.args, t.data, strict=True)
    return [combination([(part, c)]) for arg, c in pairs for part in _summands(arg)]


def _terms(subject: Pieces) -> list[Term]:
    """The terms of a short sum, if each is affine by parts."""
    terms = _summands(subject.outputs[0])
    with_cases = [t for t in terms if not t.ops.isdisjoint(_WITH_CASES)]
    if len(subject.outputs) > 1 or len(with_cases) < 2 or len(terms) > _MOST_TERMS:
        return []
    with suppress(Rejected):
        pieces(replace(subject, outputs=(*terms, *subject.outputs)))
        return terms
    return []


def _piece_of(part: Piece, found: Sequence[Piece]) -> int:
    point = part[1][0].inside()
    return next(
        k
        for k, (_, cells) in enumerate(found)
        if any(all(value_at(w, point) >= 0 for w in c.walls) for c in cells)
    )


def _affine(rule: Sequence[fmpq | int], inputs: Sequence[str]) -> Term:
    pairs = zip([*map(var, inputs), ONE], rule, strict=True)
    return tidy(combination(pair for pair in pairs if pair[1]))


def _rows(subject: Pieces, parts: Sequence[Piece]) -> list[list[Line]]:
    inputs, known = solving(subject.inputs, subject.domain)
    domain_walls = walls_of(known.normal(surely(subject.domain)), inputs)[0]
    given = domain_walls if inputs[1:] else []  # On a line, both ends of an interval are named.
    shown = parts[: sample_size(len(parts))]
    regions = [_region(cells, parts, inputs, given) for _, cells in shown]
    rows: list[list[Line]] = [
        [_THE_REST if region is None else region, *(_affine(rule, inputs) for rule in rules)]
        for region, (rules, _) in zip(regions, shown, strict=True)
    ]
    bent = [k for k, region in enumerate(regions) if region is None]
    if len(bent) == 1 and len(shown) == len(parts) and not _terms(subject):
        return [*rows[: bent[0]], *rows[bent[0] + 1 :], rows[bent[0]]]
    for k in bent:
        cells = shown[k][1]
        some = [_inequalities(cell.walls[1:], inputs, given) for cell in cells[:_MOST_JOINED]]
        rows[k][0] = [any_of(some), *[" or …"] * (len(cells) > _MOST_JOINED)]
    return rows


def _region(
    cells: Sequence[Polyhedron], parts: Sequence[Piece], inputs: Sequence[str], given: list[Plane]
) -> Line | None:
    """The inequalities of a piece, or None if it is not convex."""
    walls = [w for cell in cells for w in cell.walls[1:]]
    outer = [w for w in dict.fromkeys(walls) if not any(c.cut(reverse(w)) for c in cells)]
    others = (cell for _, group in parts if group is not cells for cell in group)
    if cells[1:] and any(Polyhedron.within(len(inputs), (*outer, *c.walls[1:])) for c in others):
        return None
    found = _inequalities(outer, inputs, given)
    return "everywhere" if found is TRUE else found


def _inequalities(walls: Sequence[Plane], inputs: Sequence[str], given: Sequence[Plane]) -> Term:
    """Those that the others and the domain's do not imply, with each input's bounds together."""
    kept = list(walls)
    for wall in walls:
        rest = [w for w in kept if w != wall]
        if Polyhedron.within(len(inputs), (*rest, *given, reverse(wall))) is None:
            kept = rest
    tests = []
    for wall in sorted(kept, key=lambda w: ([not v for v in w[:-1]].count(False), _side(w))):
        used = [(var(name), v) for name, v in zip(inputs, wall, strict=False) if v]
        lead = used[0][1] if len(used) == 1 else 1 if used[0][1] > 0 else -1
        form, level = combination((x, fmpq(v, lead)) for x, v in used), fmpq(-wall[-1], lead)
        is_bounded = any(w != wall and _are_opposite(w, wall) for w in kept)
        if not level and sorted(v for _, v in used) == [-1, 1]:
            tests.append(compare(used[0][0], ">" if lead > 0 else "<", used[1][0]))
        elif lead > 0 and is_bounded:
            tests.append(compare(level, "<", form))
        else:
            tests.append(compare(form, ">" if lead > 0 else "<", level))
    return all_of(tests)


def _side(wall: Plane) -> tuple[tuple[fmpq, ...], bool]:
    """A key that puts parallel walls together, with the lower bound first."""
    lead = next(v for v in wall if v)
    return tuple(-fmpq(v, lead) for v in wall[:-1]), lead < 0


def _are_opposite(one: Plane, other: Plane) -> bool:
    return _side(one)[0] == _side(other)[0]


def _input_by_input(subject: Pieces) -> list[Block]:
    """For a sum of functions of one input each, on a box."""
    terms, tests = _summands(subject.outputs[0]), conjuncts(subject.domain)
    if len(subject.outputs) > 1 or len(subject.inputs) < 2:
        return []
    if (
        any(len(t.free) > 1 for t in (*terms, *tests))
        or solving(subject.inputs, subject.domain)[1].solved
    ):
        return []
    factors = [
        Pieces(
            (name,),
            (combination((t, 1) for t in terms if name in t.free),),
            all_of(test for test in tests if name in test.free),
        )
        for name in subject.inputs
    ]
    counts = [len(pieces(factor)) for factor in factors]
    if min(counts) < 2 or prod(counts) != len(pieces(subject)):
        return []
    blocks: list[Block] = [Paragraph("The function is a sum of terms in one input each.")]
    told: dict[tuple[Term, ...], Term] = {}
    for factor, count in zip(factors, counts, strict=True):
        (output,), renamed = factor.outputs, {factor.inputs[0]: var("x")}
        key = tuple(substitute(t, renamed) for t in (output, factor.domain))
        if told.setdefault(key, output) is output:
            rows = _rows(factor, _in_order(pieces(factor)))
            blocks.append(Paragraph("The term ", output, f" has {count} pieces:"))
            blocks.append(Grid(["where", "value"], rows, count))
    if len(told) < len(factors):
        blocks.append(Paragraph("The terms that are not listed are the same, in another input."))
    boxes = compare(product_of(list(map(num, counts))), "==", prod(counts))
    return [*blocks, Paragraph(BOXES, boxes, " of them.")]
