"""Networks with many pieces: layers that fold a cube, then planes in general position."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from math import prod
from random import Random

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.matrices import Matrix
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import MostPieces
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import Term, num
from uaproof.kernel.networks.activations import breaks
from uaproof.kernel.networks.unrolling import unroll
from uaproof.search.budget import Budget
from uaproof.search.tools.elimination import solution
from uaproof.search.tools.layers import composed, identity_rows, layer, with_weights
from uaproof.search.tools.planes import clearance, enclosing

Row = list[fmpq]
_MOST_PIECES = 40_000
"""The most pieces that are worth counting one by one."""
_MOST_WEIGHTS = 300
"""In a first layer of any width."""
_RANDOM_NETWORKS, _NUMERATOR, _DENOMINATOR = 12, 99, 16
"""Networks that are drawn where folds do not apply, and the form of their weights."""
_FEW_UNITS = 16
"""Local search sees the cells of so many units."""
_MOST_STARTS, _SEARCH_EFFORT = 60, 2200
"""Its starts. One start costs about the square of the units, and all of them this much."""
_0, _1 = fmpq(0), fmpq(1)


def many_pieces(most: MostPieces, wanted: int) -> Iterator[Net]:
    """Candidates, the best first. `wanted` sizes a layer of any width."""
    family, size = most.family, len(most.inputs)
    widths = [width or min(max(wanted, size), _MOST_WEIGHTS // size) for width in family.widths]
    if not widths:
        yield Net(most.inputs, (layer([[1] * size + [0]]),))
        return
    if family.bias and (found := breaks(family.activation)) and (cube := _onto_cube(most)):
        yield _folded(most, widths, cube, found[0].at, found[-1].at - found[0].at)
    if prod(width + 1 for width in widths) ** min(size, 3) <= _MOST_PIECES:
        with suppress(Rejected):
            yield from _random_networks(replace(family, widths=tuple(widths)), most.inputs)


def _random_networks(family: Family, inputs: tuple[str, ...]) -> Iterator[Net]:
    """Their hyperplanes are almost surely in general position. Raises Rejected."""
    net, random = unroll(family, inputs, 1), Random(0)
    for _ in range(_RANDOM_NETWORKS):
        values = {}
        for name in net.unknowns:
            least = 1 if family.nonnegative and not name.startswith("b") else -_NUMERATOR
            values[name] = fmpq(random.randint(least, _NUMERATOR), _DENOMINATOR)
        yield with_weights(net, values)


def by_local_search(most: MostPieces, budget: Budget) -> Iterator[Net]:
    """Ever better candidates by local search, for small deep networks with one kink."""
    family, found = most.family, breaks(most.family.activation) or ()
    units = sum(width or _FEW_UNITS for width in family.widths)
    is_free = family.bias and not family.nonnegative and len(found) == 1 and found[0].is_kink
    if is_free and family.widths[1:] and units <= _FEW_UNITS and (cube := _onto_cube(most)):
        from uaproof.search.counting.local_search import improving_networks  # it needs numpy

        starts = min(_MOST_STARTS, _SEARCH_EFFORT // units**2)
        yield from improving_networks(most, Matrix(cube).floats, found[0], starts, budget)


def _onto_cube(most: MostPieces) -> list[Row] | None:
    """An affine map, a row a coordinate, that takes a cube inside the domain onto [0, 1]^d."""
    size = len(most.inputs)
    space = enclosing(normal(surely(most.domain)), most.inputs)
    if space is None:
        return None
    centre = space.inside()
    if (half := clearance(space, centre)) is None:
        return identity_rows(size)
    corner = [c - half for c in centre]
    return [
        [*(fmpq(i == j) / (2 * half) for j in range(size)), -corner[i] / (2 * half)]
        for i in range(size)
    ]


def _folded(most: MostPieces, widths: list[int], cube: list[Row], kink: fmpq, spread: fmpq) -> Net:
    """`cube` gives each coordinate of the cube from the previous layer; units break at `kink`."""
    activation, size, layers, count = most.family.activation, len(cube), [], 1
    for width in widths[:-1]:
        shares = [width // size + (i < width % size) for i in range(size)]
        shares = [
            min(share, max(1, int((_MOST_PIECES / count) ** (1 / size) / 4))) for share in shares
        ]
        folds = [_fold(activation, kink, share) for share in shares if share]
        units = [_through(cube[i], *unit) for i, (some, _) in enumerate(folds) for unit in some]
        layers.append(layer(units, activation))
        starts = list(accumulate((len(some) for some, _ in folds), initial=0))
        cube = [
            [*[_0] * start, *weights[:-1], *[_0] * (len(units) - end), weights[-1]]
            for start, end, (_, weights) in zip(starts, starts[1:], folds, strict=False)
        ]
        size, count = len(cube), count * prod(len(some) + 1 for some, _ in folds)
    planes = _general_position(widths[-1], size, spread)
    units = [[*row[:-1], row[-1] + kink] for row in composed(planes, cube)]
    output = layer([[*((k + 1) ** 2 for k in range(len(units))), 0]])
    return Net(most.inputs, (*layers, layer(units, activation), output))


def _through(row: Row, slope: fmpq, shift: fmpq) -> Row:
    return [*(slope * v for v in row[:-1]), slope * row[-1] + shift]


def _fold(activation: Term, kink: fmpq, count: int) -> tuple[list[tuple[fmpq, fmpq]], Row]:
    """Units of one input, and output weights, that zigzag between 0 and 1 across [0, 1].

    From three units on, ReLUs make one stroke more than their number, if the first stroke is half
    as long as the others and the third unit faces backwards.
    """
    uneven = [fmpq(2 * k + 1, 2 * count + 1) for k in range(count)]
    even = [fmpq(k, count + 1) for k in range(1, count + 1)]
    plain = [fmpq(k, count) for k in range(count)]
    for corners, backwards in ((even, None), (uneven, 2), (plain, None)):
        ways = [-_1 if k == backwards else _1 for k in range(count)]
        units = [(way, kink - way * at) for way, at in zip(ways, corners, strict=True)]
        equations = [
            [*(normal(activation, {"x": num(w * at + b)}).data for w, b in units), 1, k % 2]
            for k, at in enumerate(sorted({_0, *corners, _1}))
        ]
        if weights := solution(equations, count + 1):
            return units, weights
    return units, [*[_1] * count, _0]


def _general_position(count: int, size: int, spread: fmpq) -> list[Row]:
    """Planes of which any `size` meet inside the unit cube, and no more meet at all.

    Plane t is where the monic polynomial with the point's scaled coordinates has the root t. They
    are steep enough that parallels up to `spread` away are in general position too.
    """
    reach = [2 * (count + 1) ** (size - k) * 2**size for k in range(size)]
    steep = 1 + spread * 4 * size * (count + 1) ** size
    rows = []
    for t in range(1, count + 1):
        weights = [fmpq(reach[k] * t**k) for k in range(size)]
        way = steep if t % 2 else -steep  # A flat cell would merge with its mirror image.
        rows.append([way * v for v in (*weights, t**size - sum(weights, _0) / 2)])
    return rows
