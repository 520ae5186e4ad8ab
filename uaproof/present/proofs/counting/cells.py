"""The number of cells of an arrangement, by adding its hyperplanes one at a time."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, pairwise
from math import factorial

from flint import fmpq, fmpq_mat

from uaproof.kernel.claims.propositions import Cells
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import TRUE, compare, num, var
from uaproof.kernel.geometry.polyhedra import Plane, primitive, reverse, walls_of
from uaproof.kernel.geometry.rules.census import Pattern, planes
from uaproof.present.document import Block, Grid, Line, Paragraph
from uaproof.present.points import coordinates
from uaproof.present.proofs.counting.sides import is_inside
from uaproof.present.text import hyperplane_name, listed, numeral, plural

_MOST_CROSSINGS = 5
"""Points up to which a row of the table lists them."""

Point = tuple[fmpq, ...]


def as_orderings(subject: Cells) -> list[Block]:
    """If the hyperplanes are those on which two inputs agree, and all of them."""
    pairs = combinations(map(var, subject.inputs), 2)
    ties = {normal(compare(a, "==", b)) for a, b in pairs}
    own = {normal(compare(unit, "==", 0)) for unit in subject.hidden}
    if subject.domain is not TRUE or len(ties) < 2 or own != ties:
        return []
    count = len(subject.inputs)
    return [
        Paragraph(
            f"These formulas compare each two of the {count} inputs. A cell fixes the sign of "
            "each, which is to say which of the two is larger. So a cell is one strict ordering "
            f"of the inputs. Every ordering occurs, and there are {count}! = {factorial(count):,}."
        )
    ]


def one_at_a_time(subject: Cells, patterns: Collection[Pattern]) -> Iterator[Block]:
    """For a polyhedron with interior. The cells so far are the starts of the patterns."""
    d, found = len(subject.inputs), planes(subject)
    walls = walls_of(normal(subject.domain), subject.inputs)[0]
    if d == 1:
        yield _on_a_line(found, walls)
        return
    noun, inside = hyperplane_name(d), " inside the domain" * (subject.domain is not TRUE)
    how = f"The earlier ones cut the new {noun} into parts{inside}, and each part splits one cell."
    if d == 2:
        how = (
            f"A new line that crosses the earlier ones at m points{inside} is cut into m + 1 "
            "parts, and each part splits one cell in two."
        )
    elif d == 3 and not walls:
        how += (
            " They meet it in lines. By the same argument within that plane, its parts number 1, "
            "plus the lines, plus their crossings. A point on m lines counts as m − 1 crossings."
        )
    yield Paragraph(f"Start with one cell, and add the {noun}s one at a time. {how}")
    counts = [len({pattern[:k] for pattern in patterns}) for k in range(len(found) + 1)]
    columns = ["crosses earlier lines at"] * (d == 2) + ["lines", "crossings"] * (
        d == 3 and not walls
    )
    rows: list[list[Line]] = []
    for k, (before, after) in enumerate(pairwise(counts)):
        grounds: list[Line] = []
        if after == before:
            grounds += [_why_idle(found[k], found[:k]), ""][: len(columns)]
        elif d == 2:
            points = _crossings(found[k], found[:k], walls)
            is_short = len(points) <= _MOST_CROSSINGS
            named = ", ".join(coordinates(map(num, point)) for point in sorted(points))
            grounds = [(named if is_short else plural(len(points), "point")) or "no point"]
        elif columns:
            lines = len(_traces(found[k], found[:k]))
            grounds = [lines, after - before - 1 - lines]
        rows.append([compare(subject.hidden[k], "==", 0), *grounds, after - before, after])
    yield Grid([noun, *columns, "new cells", "cells so far"], rows)


def _unsigned(plane: Sequence[int]) -> Plane:
    return max(primitive(plane), reverse(primitive(plane)))


def _why_idle(plane: Plane, earlier: Sequence[Plane]) -> str:
    if not any(plane[:-1]):
        return "(it is a constant)"
    return (
        "(it is not new)" if _unsigned(plane) in map(_unsigned, earlier) else "(it is not inside)"
    )


def _on_a_line(found: Sequence[Plane], walls: Sequence[Plane]) -> Block:
    zeros = {fmpq(-b, a) for a, b in found if a}
    points = sorted(zero for zero in zeros if is_inside((zero,), walls))
    where, whole = (" inside the domain", "it") if walls else ("", "the line")
    if not points:
        return Paragraph(f"No formula changes its sign{where}.")
    return Paragraph(
        f"The formulas change their signs at {plural(len(points), 'point')}{where}: "
        f"{listed(map(numeral, points))}. That cuts {whole} into {len(points) + 1} intervals."
    )


def _crossings(line: Plane, earlier: Sequence[Plane], walls: Sequence[Plane]) -> set[Point]:
    points = set()
    for other in earlier:
        if (normals := fmpq_mat([line[:2], other[:2]])).det():
            points.add(tuple(normals.solve(fmpq_mat([[-line[2]], [-other[2]]])).entries()))
    return {point for point in points if is_inside(point, walls)}


def _traces(plane: Plane, earlier: Sequence[Plane]) -> set[Plane]:
    """The different hyperplanes of this one in which the earlier ones meet it."""
    k, pivot = next((k, v) for k, v in enumerate(plane) if v)
    traces = ([pivot * p[j] - p[k] * v for j, v in enumerate(plane) if j != k] for p in earlier)
    return {_unsigned(trace) for trace in traces if any(trace[:-1])}
