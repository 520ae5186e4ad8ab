"""Nonnegative weights and an activation that never falls, at any width.

On finitely many points such a unit is a positive mixture of steps, or of ReLUs if it is convex.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product

import numpy as np
from flint import fmpq

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.claims.matrices import Matrix
from uaproof.kernel.claims.propositions import Not, Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import TRUE
from uaproof.kernel.geometry.halves import rising_halves
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.numeric.floats import evaluate
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN, proofs_of
from uaproof.search.construct.widths.readout import read_out, scales_freely
from uaproof.search.construct.witnesses import try_network
from uaproof.search.tools.data import Data
from uaproof.search.tools.design import Design, Weights
from uaproof.search.tools.layers import sums
from uaproof.search.tools.rounding import whole, whole_multiples
from uaproof.search.tools.samples import finite_ends
from uaproof.search.tools.stencils import annihilator

_MOST_POINTS = 36
"""Their halves are listed one by one: 3,287 for five bits."""
_MOST_CORNERS = 256
_FACE_INPUTS, _MOST_FACES = 4, 40
_NEW_COLUMNS = 4
"""Steps that join the linear program in each round."""
_STEEP = 64
"""The slope at which a saturating unit is a step, for points at distance 1."""
_UNBOUNDED = 4
"""How far a grid reaches where the domain has no end."""


def attempt(goal: Possible, budget: Budget) -> Answer | None:
    family, task = goal.family, goal.task
    is_pointwise = task.size is not None or task.norm == "max"
    if not family.nonnegative or not is_pointwise or (task.size or 0) > _MOST_CORNERS:
        return None
    with np.errstate(all="ignore"):
        shape = evaluate(family.activation, {"x": np.linspace(-16, 16, 257)})
        if not (np.diff(shape) > -1e-12).all() or not len(data := _points(task)):
            return None
        if not np.isfinite(data.y).all():
            return None
    if (np.diff(shape, 2) > -1e-9).all():
        for step in _convex_laws(data):
            if answer := _completed(goal, step, budget):
                return answer
    for part in () if family.widths[1:] else _faces(data):
        with suppress(TooLarge):
            if answer := _by_halves(goal, part, budget):
                return answer
    return None


def _faces(data: Data) -> Iterator[Data]:
    """Parts with few halves: faces, and then the whole."""
    yield from (f for f in data.faces(_FACE_INPUTS, _MOST_FACES) if len(f) <= _MOST_POINTS)
    if len(data) <= _MOST_POINTS and data.x.shape[1] <= _FACE_INPUTS + 1:
        yield data


def _points(task: Task) -> Data:
    """The rows; or a grid across the domain's bounding box, as fine as can be afforded."""
    if task.size is not None:
        return Data.of_rows(task)
    side, state, axes = (
        int(_MOST_POINTS ** (1 / max(len(task.inputs), 1))),
        State.of([task.domain]),
        [],
    )
    if 2 ** len(task.inputs) > _MOST_CORNERS:
        return Data(task, [])
    side = max(2, side - 1 + side % 2)
    for name in task.inputs:
        extent = state.box(name)
        (low, high), is_open = finite_ends(extent, _UNBOUNDED), extent.low_open or extent.high_open
        inset = (high - low) / 1021 * (is_open or task.classifies)  # off round edges too
        axes.append([low + inset + (high - low - 3 * inset) * k / (side - 1) for k in range(side)])
    inside = surely(task.domain)
    return Data(task, [p for p in product(*axes) if normal(inside, task.named(p)) is TRUE])


def _convex_laws(data: Data) -> Iterator[Annihilate]:
    """The rectangle where the target is least supermodular; the midpoint where least convex."""
    task, points = data.task, data.points
    place = {p: i for i, p in enumerate(points)}
    midpoints, rectangles = [], []
    for (i, p), (j, q) in combinations(enumerate(points), 2):
        middle = place.get(tuple((a + b) / 2 for a, b in zip(p, q, strict=True)))
        meet, join = (place.get(tuple(map(pick, p, q))) for pick in (min, max))
        if middle is not None:
            midpoints.append((i, j, middle))
        if meet is not None and join is not None and meet not in (i, j):
            rectangles.append((i, j, meet, join))
    y = 2 * data.y - 1 if task.classifies else data.y
    least = 1 - 1e-9 if task.classifies else float(data.tolerance)
    for stencils, weights in ((rectangles, (1, 1, -1, -1)), (midpoints, (-1, -1, 2))):
        for k in range(task.outputs) if stencils and not task.classes else ():
            if (gaps := y[stencils, k] @ weights / 4).max() > least:
                step = annihilator(map(data.probe, stencils[gaps.argmax()]), weights, k, task)
                yield replace(step, rising=OPEN, convex=OPEN)


def _by_halves(goal: Possible, data: Data, budget: Budget) -> Answer | None:
    """A linear program over all steps: its solution is a network, and its dual a refutation."""
    family, halves = goal.family, rising_halves(data.points)
    seen = len(goal.task.inputs) * family.skip
    masks, used = list(halves), list[int]()
    table = np.array([[half >> i & 1 for i in range(len(data))] for half in masks], dtype=float)
    while True:  # A step joins when the last refutation does not cancel it.
        rows = [
            [fmpq(1), *p[:seen], *(fmpq(masks[k] >> i & 1) for k in used)]
            for i, p in enumerate(data.points)
        ]
        design = Design(Matrix(rows), Matrix(data.targets), range(1, len(rows[0])))
        found = design.solve(goal.task, data.tolerance, budget)
        if not isinstance(found, Weights):
            break
        floats = Matrix(list(found.rows.values())).floats
        gains = (table[:, list(found.rows)] @ floats).max(axis=1) / np.abs(floats).max()
        best = np.argsort(-gains, kind="stable")[:_NEW_COLUMNS].tolist()
        if not (new := [k for k in best if gains[k] > 1e-12 and k not in used]):
            break
        used += new
    if isinstance(found, Weights):
        return _completed(goal, replace(found.on(data.probe), rising=OPEN), budget)
    if found is None or len(data) != goal.task.size:
        return None
    cells = enumerate((halves[masks[k]] for k in used), 1 + seen)
    units = [whole(cell.inside()) for k, cell in cells if any(row[k] for row in found)]
    if not units:
        return None
    units = [_smallest(row, data) for row in units]
    scale = _STEEP / min(abs(z) for row in sums(units, data.points) for z in row)
    scale = fmpq(1) if scales_freely(family.activation) else scale
    net = read_out(family, [[[scale * v for v in row] for row in units]], data, budget)
    proof = net and try_network(goal, net, budget)
    return Answer(True, proof) if proof else None


def _smallest(unit: list[fmpq], data: Data) -> list[fmpq]:
    """A unit with small whole weights that has each point strictly on the same side."""

    def signs(row: list[fmpq]) -> list[int]:
        return [(z > 0) - (z < 0) for (z,) in sums([row], data.points)]

    wanted = signs(unit)
    return next(row for row in whole_multiples(unit) if signs(row) == wanted)


def _completed(goal: Possible, step: Annihilate, budget: Budget) -> Answer | None:
    try:
        subgoals = [subgoal for subgoal, _ in step.reduce(Not(goal))]
    except Rejected:
        return None
    if (proofs := proofs_of(subgoals, budget)) is None:
        return None
    rising, convex, units = [*proofs, None, None][:3]
    return Answer(False, replace(step, rising=rising, convex=convex, proof=units))
