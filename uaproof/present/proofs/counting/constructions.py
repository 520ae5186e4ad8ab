"""Deep networks of relus that have many pieces for a reason that can be told."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from flint import fmpq

from uaproof.kernel.claims.propositions import MostPieces
from uaproof.kernel.core.logic import fold
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    ONE,
    TRUE,
    Term,
    X,
    all_of,
    apply,
    call,
    combination,
    compare,
    fresh,
    make,
    num,
    product,
    var,
)
from uaproof.present import points
from uaproof.present.document import Block, Display, Grid, Line, Paragraph
from uaproof.present.proofs.counting.sizes import (
    Bound,
    Sizes,
    equalities,
    product_of,
    sum_of,
)
from uaproof.present.proofs.counting.upper_bounds import most_cells
from uaproof.present.text import listed
from uaproof.present.tidy import collected, tidy
from uaproof.present.wording import Words

_WIDE = 3
"""From this width on, a layer can rise and fall once more than it has units."""
_MOST_WRITTEN = 6
"""Units up to which a layer's formula has each term."""


def many_pieces(sizes: Sizes) -> Iterator[Bound]:
    """Lower bounds, the simplest first."""
    family = sizes.family
    is_plain = family.activation is call("relu", X) and family.bias and not family.nonnegative
    if not is_plain or not sizes.widths or sizes.is_shallow or not sizes.has_solid_domain:
        return
    if sizes.dimension is ONE:
        yield from _by_zigzags(sizes)
    elif sizes.dimension.op == "num" and sizes.depth is ONE:
        yield from _by_quadrants(sizes)
        yield from _by_folding(sizes)


def _relu(t: Term) -> Term:
    return call("relu", t)


def _named(name: str, *arguments: Term) -> Term:
    return make("named", arguments, name)


def _units_from(first: int, width: Term, *, alternate: bool) -> list[Term]:
    """The units relu(x - j), for j from `first` to the width, with the sign (-1)^j if so asked."""
    if width.op == "num" and width.data <= _MOST_WRITTEN:
        places = range(first, int(width.data) + 1)
        return [combination([(_relu(X - j), (-1) ** (j * alternate))]) for j in places]
    j = var(fresh("j", width))
    unit = call("pow", -1, j) * _relu(X - j) if alternate else _relu(X - j)
    return [fold("bigsum", j.data, first, width, unit)]


def _zigzag(width: Term, height: Term) -> tuple[Term, Term]:
    """A layer with its kinks at 1, 2, …, and the number of times that it runs across the height."""
    if width is ONE:
        formula, runs = _relu(X - 1), width
    elif width is num(2):
        formula, runs = _relu(X - 1) - 2 * _relu(X - 2), width
    else:
        parts = [(_relu(X - 1), -3), (_relu(X - 2), 2), (_relu(3 - X), -2)]
        later = [(unit, 2) for unit in _units_from(_WIDE + 1, width, alternate=True)]
        formula, runs = combination([(num(5), 1), *parts, *later]), collected(width + 1)
    return product([(height, 1), (formula, 1)]), runs


def _told_zigzag(name: str, width: Term, height: Term, *, is_wide: bool) -> list[Block]:
    t = var("t")
    formula, runs = _zigzag(width, height)
    turns: list[Line] = [0, height] * _MOST_WRITTEN
    start = [ONE / 2] if is_wide else []
    is_short = width.op == "num" and width.data <= _MOST_WRITTEN
    places = [*start, *map(num, range(1, 2 + int(width.data if is_short else _WIDE)))]
    more = ["…"] * (not is_short)
    values = [[_named(name, t), *turns[: len(places)], *more]]
    how_often: Words = [" once."] if runs is ONE else [" or back, ", runs, " times in all."]
    kinks: Words = ["its kinks at the whole numbers from 1 to ", width]
    if width is ONE:
        kinks = ["its kink at 1"]
    return [
        Display(_named(name, t), " = ", apply(formula, t)),
        Grid([t, *places, *more], values),
        Paragraph("It has ", *kinks, ". So it runs from 0 to ", height, *how_often),
    ]


def _by_zigzags(sizes: Sizes) -> Iterator[Bound]:
    """Each layer runs across the kinks of the later ones several times."""
    widths = sizes.widths
    if sizes.depth is not ONE or (len(widths) > 2 and len(set(widths)) == 1):
        if len(set(widths)) == 1 and sizes.always(widths[0], ">=", _WIDE):
            yield _by_iterating(sizes, widths[0], collected(sizes.depth * len(widths)))
        return
    first, *middle, last = widths
    is_first_known = first.op == "num" or sizes.always(first, ">=", _WIDE)
    are_wide = all(sizes.always(width, ">=", _WIDE) for width in middle)
    if is_first_known and are_wide and sizes.always(last, ">=", 2):
        yield _by_composing(sizes, widths)


_STACKED = (
    "Each of these functions is affine in the units of its layer, so the next layer can take it as "
    "its input."
)


def _fitted(sizes: Sizes) -> list[Block]:
    is_everywhere = expect(sizes.subject, MostPieces).domain is TRUE
    return [Paragraph("Scale and shift the input, to bring them all into the domain.")] * (
        not is_everywhere
    )


def _by_iterating(sizes: Sizes, width: Term, depth: Term) -> Bound:
    height = collected(width + 1)
    power = call("pow", height, depth)
    forms = [power] if power.free else [power, normal(power)]
    blocks = [
        Paragraph("Let each layer, with its ", width, " units, compute"),
        *_told_zigzag("z", width, height, is_wide=True),
        Paragraph(
            "The next layer can take z(t) as its input, since that is affine in this layer's "
            "units. The network is then z(z(…z(t))), with one z for each layer."
        ),
        Paragraph(
            *("Now z has ", height, " pieces, each of which covers all the values from 0 to "),
            *(
                height,
                ", and they rise and fall in turn. All the kinks of z lie between those two ",
            ),
            *("values. So applying z once more cuts each such piece into ", height, " of the "),
            *("same kind. By induction, ", depth, " layers make ", *equalities(*forms), " pieces."),
        ),
    ]
    return Bound(forms[-1], [*blocks, *_fitted(sizes)])


def _by_composing(sizes: Sizes, widths: Sequence[Term]) -> Bound:
    t, kinks = var("t"), widths[-1]
    last = sum_of([_relu(1 - X), *_units_from(2, kinks, alternate=False)])
    inner = _named("g", t)
    blocks: list[Block] = [
        Paragraph("Build a network from its end. Let the last hidden layer and the output compute"),
        Display(inner, " = ", apply(last, t)),
        Paragraph(
            *("That has ", kinks, " kinks, all strictly between 0 and ", collected(kinks + 1)),
            ", and beyond them its slope is not 0.",
        ),
    ]
    for k in reversed(range(len(widths) - 1)):
        name = f"z{k + 1}" if widths[2:] else "z"
        width, height = widths[k], collected(widths[k + 1] + 1)
        runs = _zigzag(width, height)[1]
        inner = make("named", (_inserted(inner.args[0], _named(name, t)),), "g")
        found = sum_of([kinks if runs is ONE else product_of([runs, kinks]), width])
        blocks += [
            Paragraph("Let the layer before compute"),
            *_told_zigzag(name, width, height, is_wide=sizes.always(width, ">=", _WIDE)),
            Paragraph(
                "On the way" if runs is ONE else "Each time",
                *(", it passes all the ", kinks, " kinks of what follows. And its own "),
                *(["kink remains"] if width is ONE else [width, " kinks remain"]),
                *(", as what follows is not flat at 0 or ", height, ". So ", inner, " has "),
                *(*equalities(found, collected(found)), " kinks"),
                *([", all strictly between 0 and ", collected(width + 1), "."] if k else ["."]),
            ),
        ]
        kinks = collected(found)
    value = collected(kinks + 1)
    blocks.append(Paragraph(f"{_STACKED} So that is a network with ", value, " pieces."))
    return Bound(value, [*blocks, *_fitted(sizes)])


def _inserted(chain: Term, first: Term) -> Term:
    """f(g(first)) from f(g(t))."""
    return make("named", (_inserted(chain.args[0], first),), chain.data) if chain.args else first


def _by_quadrants(sizes: Sizes) -> Iterator[Bound]:
    """Two first units make four quadrants, and the second layer's lines cut three of them."""
    subject = expect(sizes.subject, MostPieces)
    if len(sizes.widths) != 2 or sizes.widths[0] is not num(2) or subject.domain is not TRUE:
        return
    if (
        sizes.widths[1].op != "num"
        or not 2 <= (count := int(sizes.widths[1].data)) <= _MOST_WRITTEN
    ):
        return
    x, y = map(var, subject.inputs[:2])
    u, v = (var(fresh(stem, x, y)) for stem in "uv")
    output = []
    for j in range(1, count + 1):
        k, sign = count + 1 - j, -1 if j == 2 else 1
        output.append((_relu(tidy(normal(sign * (k * u + j * v - j * k)))), sign))
    crossing = f"{count} lines that cross there" + ", never three in a point" * (count > 2)
    intercepts = listed(map(str, range(1, count + 1)), "or")
    crossings = [
        (fmpq(i * j, count + 1), fmpq((count + 1 - i) * (count + 1 - j), count + 1))
        for i, j in combinations(range(1, count + 1), 2)
    ]
    cells = 1 + count * (count + 1) // 2
    cuts: dict[tuple[str, str], tuple[Line, int]] = {
        (">", ">"): (crossing, cells),
        (">", "<"): (["the lines where ", x, f" is {intercepts}"], count + 1),
        ("<", ">"): (["the lines where ", y, f" is {intercepts}"], count + 1),
        ("<", "<"): ("nothing", 1),
    }
    rows: list[list[Line]] = [
        [all_of([compare(x, a, 0), compare(y, b, 0)]), *cut] for (a, b), cut in cuts.items()
    ]
    parts_in_all = cells + 2 * (count + 1) + 1
    end = f"At each point of the axes some unit is on. So all {parts_in_all} parts are pieces."
    if count == 2:
        end = (
            f"Both are off at just one stretch of the axes, from (0, 1) to (0, 2). So two of the "
            f"{parts_in_all} parts merge, which leaves {parts_in_all - 1} pieces."
        )
    blocks = [
        Paragraph(
            *("Take the first units ", u, " = ", _relu(x), " and "),
            *(v, " = ", _relu(y), ", and the output"),
        ),
        Display(combination(output)),
        Paragraph("In each quadrant, the second layer's units switch on these lines."),
        Grid(["quadrant", "is cut by", "parts"], rows),
        Paragraph(f"The lines in the first quadrant cross at {points.places(crossings)}."),
        Paragraph(
            "Across one of these lines just one unit switches, so the output changes its formula. "
            "It does so across an axis too if a unit of the second layer is on, since each of "
            "those adds a positive slope in both ",
            u,
            " and ",
            v,
            f". {end}",
        ),
    ]
    yield Bound(num(parts_in_all - (count == 2)), blocks)


def _by_folding(sizes: Sizes) -> Iterator[Bound]:
    """Each layer but the last folds a cube onto itself, and the last cuts it into cells."""
    d = int(sizes.dimension.data)
    if any(width.op != "num" or width.data < d for width in sizes.widths):
        return
    *folding, last = (int(width.data) for width in sizes.widths)
    if last <= d:
        return
    shares = [width // d for width in folding]
    cells = most_cells(num(last), sizes.dimension)
    copies = product_of([call("pow", share, d) for share in shares])
    count = normal(copies)
    value = product_of([count, cells.value])
    cube = "square" if d == 2 else "cube"
    blocks: list[Block] = [
        Paragraph(
            "With p units, a function of one input can run from 0 to 1 and back in turn, p times "
            "across [0, 1]. For p = 2 it is 2·relu(t) − 4·relu(t − 1/2), and each further unit "
            f"adds one turn. Let each layer but the last do that to each of the {d} coordinates, "
            f"with p = {listed(map(str, shares))}{' in turn' * bool(shares[1:])}."
        ),
        Paragraph(
            *(f"That cuts the unit {cube} into ", *equalities(copies, count), " boxes, and maps "),
            f"each onto the whole {cube}, so that neighbours are mirror images.",
        ),
        Paragraph(f"The {last} units of the last layer cut that {cube} into cells."),
        *cells.argument,
        *cells.reached,
        Paragraph(
            "Choose them also so that no weight of these units is 0, and shrink the picture until "
            f"all of those cells meet the {cube}."
        ),
        Paragraph(
            *(f"There are 2^{last} ways to choose a side for each unit, but only ", cells.value),
            " cells, so some choice is no cell. Negating a unit's weights and bias swaps the side "
            "where it is on with the side where it is off. So let the chosen sides be those where "
            "the units are off. Then in each cell some unit is on.",
        ),
        Paragraph(
            "In a cell, the output's slope along an axis is a sum over the units that are on: each "
            "one's weight for that axis, times its output weight. Different cells have different "
            "units on. So for a slope to be 0, or for two cells' slopes to be equal or opposite, "
            "the output weights must solve one of finitely many linear equations, none of which "
            "always holds. Choose weights that solve none of them."
        ),
        Paragraph(
            "Then within a box, different cells have different formulas. Across the wall between "
            "two boxes, mirroring reverses the slope along one axis, so the formula changes too."
        ),
        Paragraph(
            "So each box has a piece of its own for each cell, which makes ",
            *(*equalities(value, normal(value)), " pieces or more."),
        ),
    ]
    yield Bound(normal(value), [*blocks, *_fitted(sizes)])
