"""Why no network of a family has more than so many pieces."""

from collections.abc import Iterator, Sequence
from math import comb

from uaproof.kernel.claims.propositions import MostPieces
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import ONE, TRUE, Term, X, call, fresh, num, product, var
from uaproof.kernel.geometry.rules.capacity import Zaslavsky, must_merge
from uaproof.kernel.networks.activations import Break, breaks, is_flat, is_rectifier
from uaproof.present.document import MOST_ROWS, Block, Display, Grid, Line, Paragraph, series
from uaproof.present.proofs.counting.sizes import (
    BINOMIAL,
    Bound,
    Sizes,
    binomial_sum,
    equalities,
    product_of,
    sum_of,
)
from uaproof.present.text import hyperplane_name
from uaproof.present.tidy import collected
from uaproof.present.wording import Words

_MOST_LAYERS = 4
"""Layers up to which the table of a deep bound is worked out."""

_MOST_ADDED = 6
"""Lines up to which the cells of each are listed in the sum."""

_EACH_IS_A_PIECE = (
    "Let the output be the sum of the units. From one {0} to the next just one unit changes its "
    "formula, so the sum does too. Hence each {0} is a piece of its own."
)


def piece_bounds(sizes: Sizes) -> Iterator[Bound]:
    """Upper bounds for a convex domain, the simplest first."""
    found = breaks(sizes.family.activation)
    if not found or not sizes.widths:
        return
    if sizes.dimension is ONE:
        yield _on_a_line(sizes, found) if sizes.is_shallow else _in_depth_on_a_line(sizes, found)
        yield from _after_a_narrow_layer(sizes)
    elif not sizes.is_shallow:
        yield _in_depth(sizes, len(found))
    else:
        if len(found) == 1 and sizes.always(sizes.widths[0], "<=", sizes.dimension):
            yield _by_sides(sizes, found)
        yield _by_arrangement(sizes, found)
        if not sizes.family.bias and [point.at for point in found] == [0]:
            yield _through_the_origin(sizes, found)


def _change_the_formula(found: Sequence[Break]) -> bool:
    """Whether each break parts two different affine formulas."""
    return all(len({*zip(point.limits, point.slopes, strict=True)}) == 2 for point in found)


def _can_be_placed(sizes: Sizes, found: Sequence[Break]) -> bool:
    """Whether units can switch wherever they are wanted, and are seen to."""
    return sizes.family.bias and sizes.has_solid_domain and _change_the_formula(found)


def _into_the_domain(sizes: Sizes) -> str:
    if expect(sizes.subject, MostPieces).domain is TRUE:
        return ""
    return " Shrink and shift the picture until each of them meets the inside of the domain."


def _break_noun(found: Sequence[Break]) -> str:
    return "kink" if all(point.is_kink for point in found) else "break"


def _each_has(found: Sequence[Break]) -> str:
    noun = _break_noun(found)
    counted = f"one {noun}" if len(found) == 1 else f"{len(found)} {noun}s"
    return f"at most {counted}" + " (a jump or a kink)" * (noun == "break")


def _on_a_line(sizes: Sizes, found: Sequence[Break]) -> Bound:
    (width,), nouns = sizes.widths, f"{_break_noun(found)}s"
    count = collected(len(found) * width)
    value = collected(count + 1)
    argument = Paragraph(
        *(f"Each unit has {_each_has(found)}, and is affine elsewhere. So ", width, " units have "),
        *("at most ", count, f" {nouns} in all. These cut the line into at most ", value),
        " intervals, and on each of those the network is affine.",
    )
    reached = Paragraph(
        *("Choose the biases so that the units have their ", count, f" {nouns} at different "),
        *("points, which cut the line into ", value, f" intervals.{_into_the_domain(sizes)} "),
        _EACH_IS_A_PIECE.format("interval"),
    )
    return Bound(value, [argument], [reached] * _can_be_placed(sizes, found))


def _over_all_layers(sizes: Sizes, each: Sequence[Term]) -> list[Term]:
    """Equal forms of the product of one number for each layer."""
    if sizes.depth is not ONE:
        return [call("pow", product((t, 1) for t in each), sizes.depth)]
    value = product((t, 1) for t in each)
    return [product_of(each), value] if value.op == "num" else [value]


def _in_depth_on_a_line(sizes: Sizes, found: Sequence[Break]) -> Bound:
    each = [collected(len(found) * width + 1) for width in sizes.widths]
    layers: list[Words] = [
        ["a layer of ", width, " units cuts it into at most ", parts]
        for width, parts in dict(zip(sizes.widths, each, strict=True)).items()
    ]
    forms = _over_all_layers(sizes, each)
    first = Paragraph(
        "Go through the layers in turn, starting with the whole domain as one interval. Take an "
        "interval on which all the earlier units are affine. There each unit of the next layer "
        f"sees an affine function, and so has {_each_has(found)}. Hence ",
        *series(layers),
        " intervals of the same kind.",
    )
    last = Paragraph(
        "So these numbers multiply. After the last layer there are at most ",
        *equalities(*forms),
        " intervals, and on each the network is affine.",
    )
    return Bound(forms[-1], [first, last])


def _after_a_narrow_layer(sizes: Sizes) -> Iterator[Bound]:
    """For one input and two layers of relus, if the first has one or two units."""
    if sizes.family.activation is not call("relu", X) or sizes.depth is not ONE:
        return
    if len(sizes.widths) != 2 or sizes.widths[0] not in (ONE, num(2)):
        return
    first, second = sizes.widths
    why = (
        "The first unit has at most one kink, and is monotone. A unit of the second layer sees a "
        "multiple of it plus a constant. That is monotone too, so it changes sign at most once, "
        "and the unit adds at most one kink."
    )
    if first is not ONE:
        why = (
            "The first layer has at most two kinks. A unit of the second layer sees a weighted sum "
            "of its two units and a constant, which has at most three slopes. If both units are "
            "off somewhere, one slope is 0. If not, they are both on in the middle, and the middle "
            "slope is the sum of the other two. Either way the sum cannot rise, fall and rise "
            "again, nor the reverse. So it changes sign at most twice, and the unit adds at most "
            "two kinks."
        )
    kinks = sum_of([first, second if first is ONE else product_of([first, second])])
    value = collected(kinks + 1)
    last = Paragraph("That makes at most ", kinks, " kinks, and so at most ", value, " pieces.")
    yield Bound(value, [Paragraph(why), last])


def _names(dimension: Term) -> tuple[str, str]:
    """What a hyperplane and the space are called."""
    if dimension.op != "num":
        return "hyperplane", "the space"
    count = int(dimension.data)
    return hyperplane_name(count), "the plane" if count == 2 else "the space"


def _affine_on_cells(sizes: Sizes, count: int, unit: str = "Each unit") -> str:
    plane, space = _names(sizes.dimension)
    where = f"on each side of one {plane}"
    if count > 1:
        where = f"between and beyond {count} parallel {plane}s"
    return (
        f"{unit} is affine {where}. These {plane}s cut {space} into cells, on each of which "
        f"{'the network' if sizes.is_shallow else 'that whole layer'} is affine."
    )


def _by_sides(sizes: Sizes, found: Sequence[Break]) -> Bound:
    (width,), (plane, _) = sizes.widths, _names(sizes.dimension)
    value = call("pow", 2, width)
    forms = [value] if width.free else [value, normal(value)]
    argument = Paragraph(
        f"{_affine_on_cells(sizes, 1)} A cell is fixed by its side of each {plane}, so with ",
        *(
            width,
            f" unit{'s' * (width is not ONE)} there are at most ",
            *equalities(*forms),
            " cells.",
        ),
    )
    reached = Paragraph(
        "There are at least as many inputs as units, so let each unit see one input of its own. "
        "Then the side of each can be chosen freely, and all ",
        forms[-1],
        f" cells occur.{_into_the_domain(sizes)} {_EACH_IS_A_PIECE.format('cell')}",
    )
    return Bound(forms[-1], [argument], [reached] * _can_be_placed(sizes, found))


def most_cells(width: Term, dimension: Term, count: int = 1) -> Bound:
    """The cells of `width` hyperplanes, or of that many groups of `count` parallel ones."""
    plane, _ = _names(dimension)
    if dimension is num(2) and count == 1:
        value = collected(1 + width * (width + 1) / 2)
        formula = sum_of([ONE, product_of([width, collected(width + 1)]) / 2])
        added: Words = ["1 + (1 + … + ", width, ") == ", *equalities(formula, value)]
        if width.op == "num" and width.data <= _MOST_ADDED:
            added = equalities(sum_of([ONE, *map(num, range(1, int(width.data) + 1))]), value)
        j = var(fresh("j", width))
        argument = Paragraph(
            "Start with one cell, and add the lines one at a time. The earlier ones cut line "
            "number ",
            *(j, " into at most ", j, " parts, and each part splits one cell in two. So ", width),
            *(" lines make at most ", *added, " cells."),
        )
        return Bound(value, [argument], [Paragraph(_general_position(dimension))])
    forms = binomial_sum(width, dimension, count)
    groups = f" such groups of {plane}s" if count > 1 else f" {plane}s"
    lead = Paragraph(
        *("By Zaslavsky's theorem, the number of cells that ", width, f"{groups} make in "),
        *(dimension, " dimensions is at most"),
    )
    argument_by_theorem = [lead, Display(*equalities(*forms)), Paragraph(BINOMIAL)]
    return Bound(forms[-1], argument_by_theorem, [Paragraph(_general_position(dimension))])


def _general_position(dimension: Term) -> str:
    if dimension is num(2):
        return (
            "That many occur if the lines of different units all cross, and no three meet in a "
            "point. Almost every choice of weights and biases gives that."
        )
    return (
        f"The theorem also says that this many occur if the {_names(dimension)[0]}s are in general "
        "position, as they are for almost every choice of weights and biases."
    )


def _by_arrangement(sizes: Sizes, found: Sequence[Break]) -> Bound:
    cells = most_cells(sizes.widths[0], sizes.dimension, len(found))
    pieces = Paragraph(f"{_into_the_domain(sizes)} {_EACH_IS_A_PIECE.format('cell')}".strip())
    return Bound(
        cells.value,
        [Paragraph(_affine_on_cells(sizes, len(found))), *cells.argument],
        [*cells.reached, pieces] if _can_be_placed(sizes, found) else [],
    )


def _through_the_origin(sizes: Sizes, found: Sequence[Break]) -> Bound:
    (width,), (plane, _) = sizes.widths, _names(sizes.dimension)
    start = f"{_affine_on_cells(sizes, 1)} With no biases, the {plane}s pass through the origin."
    if sizes.dimension is num(2):
        value = collected(2 * width)
        cut = " line cuts" if width is ONE else " lines cut"
        count: list[Block] = [
            Paragraph("So ", width, f"{cut} the plane into at most ", value, " sectors.")
        ]
        placed: Words = ["Lines that are all different make exactly that many."]
    else:
        forms = binomial_sum(collected(width - 1), collected(sizes.dimension - 1))
        value = collected(2 * forms[-1])
        count = [
            Paragraph("By Zaslavsky's theorem, the number of cells is then at most"),
            Display(*equalities(2 * forms[0], value)),
            Paragraph(BINOMIAL),
        ]
        placed = ["The theorem also says that this many occur for almost every choice of weights."]
    reached = Paragraph(*placed, f" {_EACH_IS_A_PIECE.format('cell')}")
    is_everywhere = expect(sizes.subject, MostPieces).domain is TRUE
    is_reached = (
        is_everywhere and _change_the_formula(found) and sizes.always(2, "<=", sizes.dimension)
    )
    return Bound(value, [Paragraph(start), *count], [reached] * is_reached)


def _in_depth(sizes: Sizes, count: int) -> Bound:
    cells = {width: most_cells(width, sizes.dimension, count) for width in sizes.widths}
    first, *others = cells
    forms = _over_all_layers(sizes, [cells[width].value for width in sizes.widths])
    later = series(["at most ", cells[w].value, " for ", w, " units"] for w in others)
    last = Paragraph(
        "Within one cell, each unit of the next layer again sees an affine function. So that layer "
        "cuts the cell into parts in the same way",
        *([": ", *later] if later else []),
        ". These numbers multiply, which makes at most ",
        *equalities(*forms),
        " parts. On each the network is affine.",
    )
    start = Paragraph(_affine_on_cells(sizes, count, "Each unit of the first layer"))
    return Bound(forms[-1], [start, *cells[first].argument, last])


def by_images(sizes: Sizes) -> Iterator[Block]:
    """The kernel's own bound, where that is below the product of the layers' bounds."""
    most = expect(sizes.subject, MostPieces)
    widths, found = [w or 0 for w in most.family.widths], breaks(most.family.activation) or ()
    if not widths or not found:
        yield Paragraph("Every such network is affine, and so has one piece.")
        return
    unit = "Each unit" if sizes.is_shallow else "Each unit of the first layer"
    yield Paragraph(_affine_on_cells(sizes, len(found), unit))
    yield from most_cells(num(widths[0]), sizes.dimension, len(found)).argument
    if not most.family.bias and [point.at for point in found] == [0]:
        through = 2 * sum(_binomials(widths[0] - 1, len(most.inputs) - 1))
        yield Paragraph(f"With no biases they pass through the origin, and make at most {through}.")
    if is_flat(most.family.activation):
        yield Paragraph("On a cell the first layer is constant, so no later unit cuts one.")
    elif is_rectifier(found) and widths[1:]:
        yield from _by_units_off(most, widths)
    elif widths[1:]:
        yield Paragraph(
            "Each later layer cuts each cell again. The same count holds there, with the least "
            "width before that layer as the dimension, if that is less. These numbers multiply."
        )


def _binomials(n: int, d: int) -> list[int]:
    return [comb(n, k) for k in range(min(d, n) + 1)]


def _worst_cells(widths: Sequence[int], d: int) -> list[tuple[int, int, int]]:
    """For each number of first units that are off: cells, their images' dimension, and parts."""
    first, *later = widths
    rows = []
    for off, count in enumerate(_binomials(first, d)):
        dimension = min(d, first - off)
        inner = _worst_cells(later, dimension) if later else [(1, 0, 1)]
        rows.append((count, dimension, sum(cells * parts for cells, _, parts in inner)))
    return rows


def _by_units_off(most: MostPieces, widths: Sequence[int]) -> Iterator[Block]:
    """For rectifiers: a cell where units are off has an image of lower dimension."""
    first, d = widths[0], len(most.inputs)
    yield Paragraph(
        "The next layer cuts each cell again, but it sees only the units that are on there. If j "
        f"of the {first} are off, what it sees varies in at most {first} − j dimensions, and never "
        f"in more than {d}. In r dimensions, m units make at most C(m, 0) + … + C(m, r) parts, by "
        "Zaslavsky's theorem, where C(m, r) is m choose r."
        + " Later layers are counted in the same way."
        * bool(widths[2:])
    )
    yield Paragraph(
        f"A cell is fixed by which units are off, so at most C({first}, j) cells have j of them "
        "off. The total is greatest if the cells have as few off as that allows."
    )
    if sum(widths) > MOST_ROWS or len(widths) > _MOST_LAYERS:
        return
    worst = _worst_cells(widths, d)
    rows: list[list[Line]] = [[off, *row] for off, row in enumerate(worst)]
    yield Grid(["units off", "cells", "dimensions", "parts of each, at most"], rows)
    in_all = sum_of([product_of([num(cells), num(parts)]) for cells, _, parts in worst])
    yield Paragraph("That makes at most ", *equalities(in_all, normal(in_all)), " parts.")
    if 2 in widths[:-1] and normal(in_all).data - must_merge(most) != Zaslavsky.bound(most):
        yield Paragraph(
            "Along a line, a sum of two units cannot rise, fall and rise again. So each unit after "
            "a layer of two crosses zero at most twice there, which lowers the count."
        )
    if must_merge(most):
        yield from _two_parts_merge(widths)
        yield Paragraph("That leaves at most ", normal(in_all - 1), " pieces.")


def _two_parts_merge(widths: Sequence[int]) -> Iterator[Block]:
    """For two layers of rectifiers, the first no wider than the input and the second no wider."""
    if list(widths) == [2, 2]:
        yield Paragraph(
            "Suppose that all of these parts occur. The pair of the first units' values ranges "
            "over a quadrant, and each second unit switches on a line across that quadrant. A cell "
            "with one unit on is sent to one of its two half-axes. It has 3 parts only if both "
            "lines cross that half-axis. So each line runs from one half-axis to the other."
        )
        yield Paragraph(
            "The cell with both units on has 4 parts, so the two lines cross inside the quadrant. "
            "Each of the 4 parts then borders a stretch of a half-axis. On one of them both second "
            "units are off, and so the output is its bias. It is the same on the part of the "
            "neighbouring cell that is sent to that stretch. So those two parts are one piece."
        )
        return
    yield Paragraph(
        "Suppose that all of these parts occur. Use the first layer's values as coordinates on "
        "the cell where they are all positive. A cell with one unit on is sent to a positive "
        "half-axis. To have all its parts, each unit of the second layer must switch on each such "
        "half-axis. So in the first cell it switches on a simplex, with a corner on each."
    )
    yield Paragraph(
        "On one part of that cell the whole second layer is off. The hyperplanes of those units "
        "bound it, and are no more than the coordinates, so along them it runs on without end. But "
        "the simplices are bounded, so it meets the cell's boundary. Just beyond, the second layer "
        "is still off, and the output has the same formula. So two of the parts are one piece."
    )
