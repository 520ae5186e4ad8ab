"""How many labellings one affine unit gives: of any points, and of given ones."""

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, pairwise, permutations, product
from math import comb

from flint import fmpq, fmpq_mat

from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.propositions import Labellings, MostLabellings
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import ONE, POS, Term, call, combination, compare, fresh, num, var
from uaproof.kernel.geometry.polyhedra import Plane, Polyhedron, cells, count_cells
from uaproof.kernel.geometry.rules.capacity import points_of, weight_planes
from uaproof.present.document import MOST_ROWS, Block, Display, Grid, Line, Paragraph, series
from uaproof.present.points import coordinates, places
from uaproof.present.proofs.counting.sizes import (
    BINOMIAL,
    Bound,
    Sizes,
    binomial_sum,
    equalities,
)
from uaproof.present.text import hyperplane_name, listed, plural
from uaproof.present.tidy import collected, tidy
from uaproof.present.wording import Words

_MOST_MISSING = 4
"""Labellings up to which those that are left out are named."""
_MOST_SOLVED = 5
"""Points up to which the weights are given as formulas in the wanted outputs."""
_CUBE_DIMENSION = 3
"""In fewer the points are in general position, and in more the kinds of labellings are too many."""
_CUBE_WEIGHTS = 2
"""The largest weight that a threshold function of three bits needs."""


def labelling_bounds(sizes: Sizes) -> Iterator[Bound]:
    """The most labellings by a lone output unit."""
    subject, family, d = expect(sizes.subject, MostLabellings), sizes.family, sizes.dimension
    is_lone = not family.layers.widths and family.hidden is None
    if not is_lone or not family.has_output_bias or family.nonnegative:
        return
    count = subject.point_count or num(subject.points)
    if d is ONE:
        yield _along_a_line(count)
    elif sizes.always(count, "<=", d + 1):
        yield _all_labellings(count)
    else:
        yield by_cover(count, d)


def _along_a_line(count: Term) -> Bound:
    value = collected(2 * count)
    argument = Paragraph(
        "Along a line an affine function never turns back, so the class changes at most once. "
        "There are 2 choices for the class of the first point. The change comes in one of the ",
        *(collected(count - 1), " gaps between neighbours, or nowhere, which makes ", count),
        *(" choices. So there are at most ", value, " labellings."),
    )
    reached = Paragraph(
        "Each of these occurs: take an affine function that has the right sign at the first point, "
        "and whose zero lies in the chosen gap, or beyond the last point."
    )
    return Bound(value, [argument], [reached])


def _all_labellings(count: Term) -> Bound:
    power = call("pow", 2, count)
    forms = [power] if count.free else [power, normal(power)]
    argument = Paragraph(
        *("Each point has one of 2 classes, so ", count, " points have at most "),
        *(*equalities(*forms), " labellings."),
    )
    y, i = var(fresh("y", count)), var(fresh("i", count))
    reached = Paragraph(
        *(
            "Take the origin and ",
            collected(count - 1),
            " of the unit vectors, and any labelling. ",
        ),
        *("Let ", y, " be 1 at the points of class 1, and -1 at the others. As the bias take the "),
        *(
            "value of ",
            y,
            " at the origin. As weight number ",
            i,
            " take its value at unit vector ",
        ),
        *("number ", i, ", less the bias. Then the output equals ", y, " at each point, so every "),
        "labelling occurs.",
    )
    return Bound(forms[-1], [argument], [reached])


def by_cover(count: Term, d: Term) -> Bound:
    """Cover's count for so many points in so many dimensions."""
    below = collected(count - 1)
    forms = binomial_sum(below, d)
    value, why = collected(2 * forms[-1]), list[Block]()
    every: Words = ["All the coefficients with ", below, " on top add up to "]
    every += [call("pow", 2, below), ". "]
    if d.free and normal(below - d) is ONE:
        value = call("pow", 2, count) - 2
        why = [
            Paragraph(*every, "This sum lacks only the last, which is 1. So we get ", value, ".")
        ]
    elif d.free and normal(below - 2 * d) is ONE:
        value = call("pow", 2, below)
        half = "This sum has the first half of them, and the second half is its mirror image."
        why = [Paragraph(*every, f"{half} So twice the sum is ", value, ".")]
    doubled = [combination([(form, 2)]) for form in forms[:-1] or forms]
    argument = [
        Paragraph(
            *("By Cover's theorem, the number of labellings that one affine unit can give to "),
            *(count, " points in ", d, f" dimension{'s' * (d is not ONE)} is at most"),
        ),
        Display(*equalities(*doubled, *[value] * (not why))),
        Paragraph(BINOMIAL),
        *why,
    ]
    plane = hyperplane_name(int(d.data)) if d.op == "num" else "hyperplane"
    reached = Paragraph(
        "The theorem also says that there are exactly that many if the points are in general ",
        *("position, which means that no ", collected(d + 1), f" of them lie on one {plane}."),
    )
    return Bound(value, argument, [reached])


def of_given_points(subject: Labellings) -> Iterator[Block]:
    """The labellings of a finite domain, if only the output unit is free."""
    points, planes = points_of(subject), list(weight_planes(subject) or ())
    is_affine = subject.family.hidden is None
    if planes and fmpq_mat(planes).rank() == len(points):
        yield from _by_solving(subject, points)
    elif is_affine and fmpq_mat(planes).rank() == 2:
        line = _along_a_line(num(len(points)))
        yield Paragraph(f"The points {places(sorted(points))} lie on one line, in that order.")
        yield from (*line.argument, *line.reached)
    elif is_affine and (blocks := _on_a_cube(subject, points, planes)):
        yield from blocks
    elif is_affine and len(points) <= MOST_ROWS and _are_in_general_position(planes):
        cover = by_cover(num(len(points)), num(len(subject.inputs)))
        yield from (*cover.argument, *cover.reached)
        yield Paragraph(f"That is true of the points {places(points)}.")
        yield from _missing(points, planes)
    elif is_affine and (blocks := _by_neighbours(points, planes)):
        yield from blocks
    else:
        yield from _point_by_point(points, planes)


def _are_in_general_position(planes: Sequence[Plane]) -> bool:
    """Whether the points have the most labellings, as only those in general position do."""
    d = len(planes[0]) - 2
    return count_cells(planes) == 2 * sum(comb(len(planes) - 1, k) for k in range(d + 1))


def _by_solving(subject: Labellings, points: Sequence[Point]) -> Iterator[Block]:
    """For points at which any outputs can be had."""
    count, inputs = len(points), list(map(var, subject.inputs))
    occur = f"So all 2^{count} labellings occur."
    if subject.family.hidden is not None or count != len(inputs) + 1 or count > _MOST_SOLVED:
        yield Paragraph(
            "Take any labelling, and ask for the output 1 at the points of class 1 and -1 at the "
            f"others. That makes {plural(count, 'linear equation')} in the weights and the "
            "bias. Elimination shows that their left sides are independent, so they have a "
            f"solution. {occur}"
        )
        return
    stem = next(s for s in "ycs" if not any(name.startswith(s) for name in subject.inputs))
    wanted = [var(f"{stem}{k}") for k in range(1, count + 1)]
    inverse = fmpq_mat([[*point, 1] for point in points]).inv().tolist()
    *weights, bias = (tidy(normal(combination(zip(wanted, row, strict=True)))) for row in inverse)
    yield Paragraph(
        f"Take any labelling of the points {places(points)}. Let ",
        *series(wanted),
        " stand for their classes, as 1 or -1. Take the network",
    )
    terms = [w * x for w, x in zip(weights, inputs, strict=True)]
    yield Display(combination((t, 1) for t in (*terms, bias)))
    yield Paragraph("At those points it has the values ", *series(wanted), f". {occur}")


def _missing(points: Sequence[Point], planes: Sequence[Plane]) -> Iterator[Block]:
    if not 0 < 2 ** len(points) - count_cells(planes) <= _MOST_MISSING:
        return
    space = expect(Polyhedron.within(len(planes[0]) - 1), Polyhedron)
    reached = {tuple(int(sign == POS) for sign in signs) for signs, _ in cells(space, planes)}
    missing = (m for m in product((0, 1), repeat=len(points)) if m not in reached)
    named = listed(f"({', '.join(map(str, labels))})" for labels in missing)
    yield Paragraph(
        f"With the points in that order, the labellings that are left out are {named}. In each, "
        "the two classes have convex hulls that meet, so no affine function parts them."
    )


def _by_neighbours(points: Sequence[Point], planes: Sequence[Plane]) -> list[Block]:
    """In the plane, a line splits the points in one way for each pair with no point between."""
    if len(points[0]) != 2 or len(points) > MOST_ROWS:
        return []
    lines = {
        tuple(r for r in points if (q[0] - p[0]) * (r[1] - p[1]) == (q[1] - p[1]) * (r[0] - p[0]))
        for p, q in combinations(points, 2)
    }
    blocked = {line: comb(len(line) - 1, 2) for line in sorted(lines) if line[2:]}
    pairs, lost = comb(len(points), 2), sum(blocked.values())
    if 2 + 2 * (pairs - lost) != count_cells(planes):
        return []
    rows: list[list[Line]] = [[places(sorted(line)), count] for line, count in blocked.items()]
    return [
        Paragraph(
            "Two labellings use only one class. Each of the others has a line between its classes. "
            "Turn that line anticlockwise, sliding it as needed, until it can turn no further. It "
            "then passes through a point of each class, with no other point between them."
        ),
        Paragraph(
            "Conversely, take any two points with no other between them, and turn the line through "
            "them a little clockwise about their midpoint. That splits the points in two, and the "
            "first step leads back to this pair. So each such pair gives one split, and so two "
            "labellings."
        ),
        Paragraph(
            f"The {len(points)} points make {pairs} pairs. Those with a point between them lie on "
            "these lines."
        ),
        Grid(["the line through", "pairs with a point between"], rows),
        Paragraph(
            f"That leaves {pairs} − {lost} = {pairs - lost} pairs, which makes "
            f"2 + 2·{pairs - lost} labellings."
        ),
    ]


def _point_by_point(points: Sequence[Point], planes: Sequence[Plane]) -> Iterator[Block]:
    yield Paragraph(
        "The output at a point is linear in the weights and the bias. So each point cuts the space "
        "of these in two, by the class that it gets, and the labellings are the cells of those "
        f"{len(points):,} hyperplanes."
    )
    if not planes or len(points) > MOST_ROWS:
        return
    yield Paragraph(
        "Add the points one at a time. A labelling of the earlier ones extends in both ways if "
        "its cell meets the new hyperplane, and otherwise in just one. That is, it does if weights "
        "that give the new point the output 0 can produce it."
    )
    counts = [count_cells(planes[:k]) for k in range(len(planes) + 1)]
    rows: list[list[Line]] = [
        [coordinates(map(num, point)), after - before, after]
        for point, (before, after) in zip(points, pairwise(counts), strict=True)
    ]
    yield Grid(["point", "extend in both ways", "labellings so far"], rows)


def _on_a_cube(
    subject: Labellings, points: Sequence[Point], planes: Sequence[Plane]
) -> list[Block]:
    """The corners of a cube: one labelling of each kind, up to the cube's symmetries."""
    d, sides = len(subject.inputs), sorted({c for point in points for c in point})
    if d != _CUBE_DIMENSION or len(sides) != 2 or len(points) != 2**d:
        return []
    corners = list(product((0, 1), repeat=d))
    kinds: dict[frozenset[tuple[int, ...]], Term] = {}
    for rising in combinations_with_replacement(range(_CUBE_WEIGHTS + 1), d):
        weights = rising[::-1]
        form = combination((var(x), w) for x, w in zip(subject.inputs, weights, strict=True) if w)
        for level in range(sum(weights) + 2):
            ones = frozenset(c for c in corners if sum(map(int.__mul__, weights, c)) >= level)
            bias = sides[0] * sum(weights) + (level - fmpq(1, 2)) * (sides[1] - sides[0])
            kinds.setdefault(ones, form - bias)
    counts = {ones: len(_images(ones, d)) for ones in sorted(kinds, key=len)}
    if sum(counts.values()) != count_cells(planes):
        return []
    rows: list[list[Line]] = [
        [
            " ".join("".join(map(str, c)) for c in sorted(ones, reverse=True)) or "none",
            kinds[ones],
            _shape(len(ones), n),
            n,
        ]
        for ones, n in counts.items()
    ]
    low, high = (coordinates([num(side)]) for side in sides)
    bits = "" if sides == [0, 1] else f", with 0 for {low} and 1 for {high}"
    order = series(compare(var(f"w{k}"), ">=", var(f"w{k + 1}") if k < d else 0) for k in (1, 2, 3))
    return [
        Paragraph(
            f"The points are the corners of a cube. Write each as three bits{bits}. Reflecting the "
            "cube changes the sign of a weight, and swapping two inputs swaps their weights. So up "
            "to these symmetries, the weights obey ",
            *order,
            ".",
        ),
        Paragraph(
            "Then the output does not fall along 000, 001, 010, nor along 101, 110, 111, and at "
            "011 and 100 it lies between those at 010 and 101. So class 1 is one of the sets "
            "below. Each has a network that is positive just there. The last column counts its "
            "different images under the symmetries, which are all the sets of its shape. A cube "
            "has 8 corners, 12 edges and 6 faces, each with 4 corners."
        ),
        Grid(
            ["class 1", "network", "shape", "images"],
            [*rows, ["total", "", "", sum(counts.values())]],
        ),
    ]


def _shape(size: int, images: int) -> str:
    """The name of a set of corners that a plane cuts off a cube."""
    corners = 2**_CUBE_DIMENSION
    if 2 * size == corners:
        return "a corner and its neighbours" if images == corners else "a face"
    if size in (0, corners):
        return "all" if size else "empty"
    smaller = ("a corner", "an edge", "3 corners of a face")[min(size, corners - size) - 1]
    return smaller if 2 * size < corners else f"all but {smaller}"


def _images(ones: frozenset[tuple[int, ...]], d: int) -> set[frozenset[tuple[int, ...]]]:
    """Those of a set of corners, under the symmetries of the cube."""
    return {
        frozenset(tuple(corner[i] ^ flips[i] for i in order) for corner in ones)
        for order in permutations(range(d))
        for flips in product((0, 1), repeat=d)
    }
