"""Numbers of labellings, and the bounds on labellings and pieces."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, product
from math import comb, factorial, prod
from operator import mul

from flint import fmpq, fmpq_mat

from uaproof.kernel.claims.propositions import Count, Labellings, MostLabellings, MostPieces
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import Goal, expect, stance
from uaproof.kernel.core.terms import ONE, POS, TRUE, X, call, num, total, var
from uaproof.kernel.geometry.polyhedra import Polyhedron, cells, count_cells
from uaproof.kernel.geometry.rules.capacity import (
    Cover,
    Dichotomies,
    Zaslavsky,
    must_merge,
    points_of,
    weight_planes,
)
from uaproof.kernel.networks.activations import breaks, is_rectifier
from uaproof.present.document import MOST_ROWS, Block, Case, Display, Grid, Inline, Line, Paragraph
from uaproof.present.points import coordinates
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.text import capital, listed, numeral, plural
from uaproof.present.tidy import tidy
from uaproof.tactics.geometry.capacity import AllLabellings, PointSet

MOST_POINTS = 12
_MOST_MISSING, _MOST_LAYERS = 4, 4
_COVER = "2·(C(n − 1, 0) + C(n − 1, 1) + … + C(n − 1, d))"
_MOST_EXPANDED = 3
"""Dimensions up to which the bound on cells is a short polynomial."""


def _places(points: Iterable[Iterable[fmpq]]) -> str:
    shown = [coordinates(map(num, point)) for point in list(points)[: MOST_POINTS + 1]]
    return listed(shown) if len(shown) <= MOST_POINTS else ", ".join([*shown[:-1], "…"])


def _lie_together(d: int) -> str:
    return {1: "coincide", 2: "lie on a line", 3: "lie in a plane"}.get(d, "lie in a hyperplane")


def _point_by_point(points: Sequence[Iterable[fmpq]], counts: Sequence[int]) -> Iterable[Block]:
    yield Paragraph(
        "Add the points one at a time. A labelling of the earlier ones extends in both ways if "
        "its cell meets the new hyperplane, and otherwise in just one. That is, it does if weights "
        "that give the new point the output 0 can produce it."
    )
    rows: list[list[Line]] = [
        [coordinates(map(num, point)), after - before, after]
        for point, (before, after) in zip(points, pairwise(counts), strict=True)
    ]
    yield Grid(["point", "extend in both ways", "labellings so far"], rows)


def _by_weights(subject: Labellings) -> Iterable[Block]:
    """The labellings of one free unit, as the cells of its space of weights."""
    points, planes = points_of(subject), list(weight_planes(subject) or ())
    if planes and fmpq_mat(planes).rank() == len(points):
        yield Paragraph(
            "Take any labelling, and ask for the output 1 at the points of class 1 and -1 at the "
            f"others. That makes {plural(len(points), 'linear equation')} in the weights and the "
            "bias. Elimination shows that their left sides are independent, so they have a "
            f"solution. Hence all 2^{len(points)} labellings occur."
        )
        return
    yield Paragraph(
        "The output at a point is linear in the weights and the bias. So each point cuts the space "
        "of these in two, by the class that it gets, and the labellings are the cells of those "
        f"{len(points):,} hyperplanes."
    )
    if not planes or len(points) > MOST_ROWS:
        return
    counts = [count_cells(planes[:k]) for k in range(len(planes) + 1)]
    d = len(subject.inputs)
    terms = _cells(len(points) - 1, d)
    if subject.family.hidden is None and counts[-1] == 2 * sum(terms):
        yield Paragraph(
            f"The points are in general position: no {d + 1} of them {_lie_together(d)}. For n "
            "such points in d dimensions, Cover's theorem says that the count is exactly "
            f"{_COVER}. Here that is 2·({' + '.join(map(numeral, terms))}) = {counts[-1]:,}."
        )
    else:
        yield from _point_by_point(points, counts)
    if 0 < 2 ** len(points) - counts[-1] <= _MOST_MISSING:
        space = expect(Polyhedron.within(len(planes[0]) - 1), Polyhedron)
        reached = {tuple(int(sign == POS) for sign in signs) for signs, _ in cells(space, planes)}
        missing = (m for m in product((0, 1), repeat=len(points)) if m not in reached)
        named = listed("".join(map(str, labels)) for labels in missing)
        why = " In each, the two classes have convex hulls that meet, so no hyperplane parts them."
        yield Paragraph(
            f"With the points in this order, the labellings that are left out are {named}.",
            why * (subject.family.hidden is None),
        )


def _dichotomies(node: Node, step: Dichotomies) -> Iterable[Block]:
    points = points_of(expect(stance(node.goal, Count)[1].subject, Labellings))
    if not step.leaves:
        yield from _by_weights(expect(stance(node.goal, Count)[1].subject, Labellings))
        return
    reached = sum(possible for _, possible, _ in step.leaves)
    rest = "" if reached == len(step.leaves) else " Each of the others has a proof that none does."
    yield Paragraph(
        f"Go through the labellings of the {plural(len(points), 'point')}. For {reached:,} of them "
        f"the certificate has a network that produces it.{rest}"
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


def _cells(n: int, d: int) -> list[int]:
    return [comb(n, k) for k in range(min(d, n) + 1)]


def _sum_of(terms: list[int]) -> str:
    return f"{' + '.join(map(numeral, terms))} = {numeral(sum(terms))}"


_ZASLAVSKY = (
    "For the upper bound: a network is affine wherever no unit switches, and a unit of the first "
    "layer switches on one hyperplane. By Zaslavsky's theorem, n hyperplanes in d dimensions make "
    "at most C(n, 0) + C(n, 1) + … + C(n, d) cells."
)


def in_general_position(goal: Goal) -> list[Block]:
    """A layer of relus with as many pieces as can be, by a rule that serves every width."""
    if not isinstance(goal, Count) or not isinstance(most := goal.subject, MostPieces):
        return []
    family, d = most.family, len(most.inputs)
    is_plain = family.activation is call("relu", X) and family.bias and not family.nonnegative
    if not is_plain or len(family.widths) != 1 or most.domain is not TRUE or family.skip:
        return []
    n = family.widths[0] or 0
    if family.hidden is not None or n < 2 or goal.low is not num(sum(_cells(n, d))):
        return []
    if d == 1:
        start = f"Take {n} units with their kinks at {n} different points. Those cut the line into"
        cells = f"{n + 1} intervals"
    else:
        start = (
            f"Take {n} units whose hyperplanes are in general position: any {min(n, d)} of them "
            f"have independent normals, and no {d + 1} meet in a point. Almost every choice of "
            "weights gives that. Such hyperplanes reach the bound of Zaslavsky's theorem: they make"
        )
        cells = f"{_sum_of(_cells(n, d))} cells"
    return [
        Paragraph(
            f"{start} {cells}. Let the output be the sum of the units. Between two neighbours just "
            "one unit switches on, which changes the affine map. So each is a piece of its own. "
            "The same works for any number of units."
        )
    ]


def _closed_form(units: int, d: int) -> list[Inline]:
    """Zaslavsky's sum as a formula in n, as a claim about several widths would write it."""
    if d > _MOST_EXPANDED:
        return [" For n <= d those are all the binomial coefficients, with the sum 2^n."] * (
            units <= d
        )
    n = var("n")
    falling = accumulate((n - k for k in range(d)), mul, initial=ONE)
    top = total(t * (factorial(d) // factorial(k)) for k, t in enumerate(falling))
    return [f" For d = {d}, that multiplies out to ", tidy(normal(top)) / factorial(d), "."]


def _plain_bound(most: MostPieces, claimed: fmpq) -> list[Block]:
    """The bound with its numbers, if the product of the layers' own bounds is low enough."""
    widths, d = [width or 0 for width in most.family.widths], len(most.inputs)
    bounds = [sum(_cells(width, d)) for width in widths]
    if prod(bounds) > claimed or not widths:
        return []
    in_all = f"{' × '.join(map(numeral, bounds))} = " * (len(widths) > 1) + numeral(prod(bounds))
    if d == 1 and len(widths) == 1:
        kinks = plural(widths[0], "kink")
        return [
            Paragraph(
                "For the upper bound: each unit has one kink at most, and the network is affine "
                f"between the kinks. With {kinks} the line falls into at most {in_all} pieces."
            )
        ]
    if d == 1:
        return [
            Paragraph(
                "For the upper bound: on an interval where the earlier layers are affine, each "
                "unit of the next layer switches at most once. So a layer of n units cuts each "
                f"piece into at most n + 1, and there are at most {in_all} pieces."
            )
        ]
    first = f"With n = {widths[0]} and d = {d}, that is {_sum_of(_cells(widths[0], d))}."
    later = f" Each later layer cuts each cell again in that way, which makes at most {in_all}."
    return [
        Paragraph(_ZASLAVSKY, *_closed_form(widths[0], d), f" {first}", later * (len(widths) > 1))
    ]


def _narrow_first_layer(most: MostPieces, claimed: fmpq) -> list[Block]:
    """The bound for one input and two layers of relus, if the first has one or two units."""
    family = most.family
    is_plain = family.activation is call("relu", X) and len(most.inputs) == 1
    if not is_plain or len(family.widths) != 2 or family.widths[0] not in (1, 2):
        return []
    first, second = (width or 0 for width in family.widths)
    kinks = first + first * second
    if kinks + 1 > claimed:
        return []
    why = (
        "The first unit has one kink at most, and is monotone. So is the weighted sum that a unit "
        "of the second layer sees, which therefore changes sign at most once."
    )
    if first == 2:
        why = (
            "The first layer has two kinks at most. A unit of the second layer sees a weighted sum "
            "with three slopes: one of them is 0, or the middle one is the sum of the others. "
            "Either way it cannot rise, fall and rise again, nor the reverse. So it changes sign "
            "at most twice."
        )
    return [
        Paragraph(
            f"For the upper bound, count the kinks. {why} That makes at most {first} + {first} × "
            f"{second} = {kinks} kinks, and so {kinks + 1} pieces."
        )
    ]


def _by_images(widths: Sequence[int], d: int) -> list[tuple[int, int, int]]:
    """For each number of first units that are off: cells, their images' dimension, and parts."""
    first, *later = widths
    rows = []
    for off, count in enumerate(_cells(first, d)):
        dimension = min(d, first - off)
        inner = _by_images(later, dimension) if later else [(1, 0, 1)]
        rows.append((count, dimension, sum(cells * parts for cells, _, parts in inner)))
    return rows


def _deep_bound(most: MostPieces) -> Iterable[Block]:
    """What keeps a network below the product of its layers' bounds."""
    widths, found = [w or 0 for w in most.family.widths], breaks(most.family.activation) or ()
    yield Paragraph(_ZASLAVSKY)
    if len(found) > 1:
        yield Paragraph("A unit with several breaks gives several parallel hyperplanes.")
    if not most.family.bias:
        yield Paragraph(
            "Hyperplanes through the origin make at most 2·(C(n − 1, 0) + … + C(n − 1, d − 1))."
        )
    if len(widths) < 2:
        return
    yield Paragraph("Each later layer cuts each cell again, where d is the dimension of its image.")
    if not is_rectifier(found):
        return
    yield Paragraph(
        "Where j of n units are off, the image has dimension n − j or less. The worst case has as "
        "few units off as can be, which is C(n, j) cells for each j:"
    )
    is_small = sum(widths) <= MOST_ROWS and len(widths) <= _MOST_LAYERS
    rows = _by_images(widths, len(most.inputs)) if is_small else []
    in_all = sum(cells * parts for cells, _, parts in rows)
    if rows:
        header = ["units off", "cells", "dimension", "parts of each, at most"]
        yield Grid(header, [[off, *row] for off, row in enumerate(rows)])
        yield Paragraph(f"That makes at most {numeral(in_all)} cells.")
    if 2 in widths[:-1] and in_all - must_merge(most) != Zaslavsky.bound(most):
        yield Paragraph(
            "Along a line, a sum of two units cannot rise, fall and rise again. So each unit after "
            "a layer of two crosses zero at most twice there, which lowers the count."
        )
    if must_merge(most):
        yield Paragraph(
            "If all of those cells occur, the part where the whole second layer is off crosses a "
            "boundary of the first layer. So two cells are one piece."
        )


def _zaslavsky(node: Node) -> Iterable[Block]:
    count = expect(node.goal, Count)
    most = expect(count.subject, MostPieces)
    is_usual = len(breaks(most.family.activation) or ()) == 1
    claimed = normal(count.high).data if is_usual and count.high else fmpq()
    if blocks := _plain_bound(most, claimed) or _narrow_first_layer(most, claimed):
        yield from blocks
    else:
        yield from _deep_bound(most)
        yield Paragraph(f"So no network has more than {numeral(Zaslavsky.bound(most))} pieces.")


def _cover(node: Node) -> Iterable[Block]:
    most = expect(expect(node.goal, Count).subject, MostLabellings)
    family, d = most.family, len(most.inputs)
    if family.hidden is not None:
        d = len(family.hidden) + d * family.skip
        yield Paragraph(f"The output is one affine unit of the {d} values that it sees.")
    elif family.widths:
        kind = "A chain of single monotone units" if node.children else "An affine network"
        yield Paragraph(f"{kind} labels points only as one affine unit can.")
    yield Paragraph(
        "By Cover's theorem, one affine unit labels n points in d dimensions in at most this many "
        "ways:"
    )
    yield Display(_COVER)
    terms = " + ".join(map(numeral, _cells(most.points - 1, d)))
    yield Paragraph(
        f"With n = {most.points} and d = {d}, that is 2·({terms}) = {numeral(Cover.bound(most))}."
    )


def explain(node: Node) -> Iterable[Block]:
    step = node.step
    if isinstance(step, Dichotomies):
        yield from _dichotomies(node, step)
    elif isinstance(step, PointSet):
        yield Paragraph(f"Take the points {_places(step.points)}.")
        yield from node.children[0].explain()
    elif isinstance(step, Zaslavsky):
        yield from _zaslavsky(node)
    elif isinstance(step, Cover):
        yield from _cover(node)
    else:
        yield Paragraph(f"No more is possible, for {_bound(node)}.")


def findings(node: Node) -> Findings:
    step = node.step
    if isinstance(step, Dichotomies):
        return Findings()
    if isinstance(step, PointSet):
        low = expect(node.goal, Count).low
        return Findings(
            f"The points {_places(step.points)} have {numeral(low.data) if low else 'some'}."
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
