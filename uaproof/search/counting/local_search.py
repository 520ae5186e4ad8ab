"""Networks with many pieces, by local search: one unit at a time is exchanged for a better one.

Cells are counted on a cloud of points, so thin ones are missed; the caller counts exactly.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import MostPieces
from uaproof.kernel.networks.activations import Break, is_rectifier
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.budget import Budget
from uaproof.search.tools.layers import layer
from uaproof.search.tools.rounding import dyadic_rows

_SAMPLE_POINTS, _CANDIDATES = 4096, 200
"""Enough points to meet the cells of a few units, and the units that compete in one exchange."""
_EXCHANGES = 60
"""For each unit of a layer."""
_ROOM, _NOISE = 1 / 15, 0.15
"""What larger parts, and chance, add to a unit's count of parts. Both lead out of local optima."""
_BITS = 20

Bits = NDArray[Any]
"""A row for each set of the cloud's points, packed in words."""


def improving_networks(
    most: MostPieces, cube: Floats, kink: Break, starts: int, budget: Budget
) -> Iterator[Net]:
    """Each network that seems to have about as many pieces as the best before it.

    `cube` is an affine map, a row a coordinate, that takes a cube in the domain onto [0, 1]^d.
    """
    family, size, random, best = most.family, len(most.inputs), np.random.default_rng(0), 0
    widths = [width or 0 for width in family.widths]
    spread = random.normal(size=(_SAMPLE_POINTS, size)) * np.exp(
        0.8 * random.normal(size=(_SAMPLE_POINTS, 1))
    )
    inner = 1 / 2 + spread / (2 * np.abs(spread).max())
    cloud = np.linalg.solve(cube[:, :-1], (inner - cube[:, -1]).T).T
    for _ in range(starts):
        values, cells, layers, count = cloud, _packed(np.ones((1, _SAMPLE_POINTS), bool)), [], 0
        for depth, width in enumerate(widths, 1):
            budget.tick()
            merges = depth == len(widths) and is_rectifier([kink])
            rows, cells, count = _layer(values, cells, width, merges, random)
            rows *= -1 if kink.slopes[1] == 0 else 1  # A rectifier's flat side is where it is off.
            rows[:, -1] += float(kink.at)
            values = evaluate(family.activation, {"x": values @ rows[:, :-1].T + rows[:, -1]})
            layers.append(rows)
        if count >= best - 1:
            best = max(best, count)
            hidden = [layer(dyadic_rows(rows, _BITS), family.activation) for rows in layers]
            yield Net(most.inputs, (*hidden, layer([[*(3**k for k in range(widths[-1])), 0]])))


def _layer(
    values: Floats, cells: Bits, width: int, merges: bool, random: np.random.Generator
) -> tuple[Floats, Bits, int]:
    """Units that cut the cells into many parts; the parts; and their number.

    With `merges`, the parts where every unit is off do not count: they are mostly one piece.
    """
    reads = np.hstack([values, np.ones((len(values), 1))])
    rows, count = _planes(reads, width, random), 0
    sides = _packed(rows @ reads.T > 0)
    for turn in range(_EXCHANGES * width if len(cells) > 1 else width):
        k = turn % width
        others = np.delete(sides, k, axis=0)
        parts, on = _cut(cells, others), np.bitwise_or.reduce(others, axis=0)
        steps = random.normal(size=(_CANDIDATES // 2, reads.shape[1])) * np.abs(rows[k])
        near = rows[k] + steps * 2.0 ** random.uniform(-7, 0, (len(steps), 1))
        trials = np.vstack([rows[k], near, _planes(reads, _CANDIDATES // 2, random)])
        above = _packed(trials.astype("f4") @ reads.T.astype("f4") > 0)
        counts, balance = np.zeros((2, len(trials)))
        for part in parts:
            up = np.bitwise_count(above & part).sum(axis=1)
            down = np.bitwise_count(part).sum() - up
            down *= not merges or bool((part & on).any())
            counts += np.sign(up) + np.sign(down)
            balance += np.log1p(up) + np.log1p(down)
        # A first layer is left to chance, since its orientation shows its worth only later.
        scores = (
            counts
            + (_ROOM * balance if len(cells) > 1 else 0)
            + random.gumbel(size=len(trials)) * _NOISE
        )
        best = int(scores.argmax())
        rows[k], sides[k], count = trials[best], above[best], int(counts[best])
    return rows / np.abs(rows[:, :-1]).max(axis=1, keepdims=True), _cut(cells, sides), count


def _planes(reads: Floats, count: int, random: np.random.Generator) -> Floats:
    """Hyperplanes in directions that are random on the scale of each value, through points."""
    ways = random.normal(size=(count, reads.shape[1] - 1)) / (reads[:, :-1].std(axis=0) + 1e-12)
    ways *= np.exp(random.normal(size=ways.shape) / 2)
    through = reads[random.integers(len(reads), size=count), :-1]
    return np.hstack([ways, -(ways * through).sum(axis=1, keepdims=True) * (1 + 1e-3)])


def _packed(members: NDArray[np.bool_]) -> Bits:
    return np.packbits(members, axis=1).view(np.uint64)


def _cut(cells: Bits, sides: Sequence[Bits] | Bits) -> Bits:
    for side in sides:
        cells = np.vstack([cells & side, cells & ~side])
        cells = cells[cells.any(axis=1)]
    return cells
