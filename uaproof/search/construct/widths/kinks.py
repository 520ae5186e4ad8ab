"""Exact functions that are an affine map plus ReLUs: one unit for each kink, and up to two more."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Not, Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import ONE, Term, call, combination, var
from uaproof.kernel.geometry.pieces import affine_cells
from uaproof.kernel.geometry.rules.kinks import Bends, Kink, Kinks, outside
from uaproof.kernel.networks.activations import breaks
from uaproof.search.budget import Answer, Budget
from uaproof.search.construct.widths.readout import read_out, scales_freely
from uaproof.search.construct.witnesses import try_network
from uaproof.search.plan import accepts, proof_of
from uaproof.search.tools.boundaries import Boundary, boundary_of, moved
from uaproof.search.tools.data import Data
from uaproof.search.tools.layers import Rows
from uaproof.search.tools.planes import formula, height, least_value
from uaproof.search.tools.rounding import whole
from uaproof.search.tools.task_samples import sample
from uaproof.tactics.reals.absurd import Absurd


def settle(goal: Possible, budget: Budget) -> Answer | None:
    family, task = goal.family, goal.task
    if task.classifies or task.outputs != 1 or len(family.widths) != 1:
        return None
    if (boundary := boundary_of(task)) is None:
        return None
    with suppress(Rejected):
        relus = _as_relus(task, boundary)
        bends = Bends(relus, task.inputs, family.activation)
        for net in _networks(goal, bends, boundary, budget):
            if proof := try_network(goal, net, budget):
                return Answer(True, proof)
        return _too_few(goal, relus, bends, boundary, budget)
    return None


def _as_relus(task: Task, boundary: Boundary) -> Term:
    """The one sum of ReLUs on its kinks and an affine map that the target can be."""
    cells = list(affine_cells(task.inputs, normal(surely(task.domain)), [normal(task.formulas[0])]))
    sources = [*map(var, task.inputs), ONE]

    def map_at(point: tuple[fmpq, ...]) -> list[fmpq]:
        return next(list(m) for c, [m] in cells if all(height(w, point) > 0 for w in c.walls))

    centre = boundary.cells[0].inside()
    parts = list(zip(sources, map_at(centre), strict=True))
    for plane, [(on, step), *_] in boundary.crossings.items():
        above, below = moved(on, step, 1), moved(on, step, -1)
        k = next(k for k, w in enumerate(plane) if w)
        bend = (map_at(above)[k] - map_at(below)[k]) / plane[k]
        way = -1 if height(plane, centre) > 0 else 1
        z = formula([way * w for w in plane], task.inputs)
        parts.append((call("relu", z), bend))
    return normal(combination(parts))


def _networks(goal: Possible, bends: Bends, boundary: Boundary, budget: Budget) -> Iterator[Net]:
    """Units on the kinks, facing the right way; else with one or two more for the affine part."""
    family, data = goal.family, sample(goal.task)
    units = [[*w, b] for _, w, b in bends.planes]
    options: list[Rows] = [units] if family.skip else []
    if len(units) <= 18:
        for split in (False, True):
            if (sides := bends.sides(split=split)) is not None:
                pairs = zip(units, sides, strict=True)
                faces = [(u, way) for u, side in pairs for way in (1, -1) if side != -way]
                options.append([[way * v for v in unit] for unit, way in faces])
    else:
        options += [[*units, [-v for v in units[0]]]]
    for side in (1, -1):
        faced = [[side * v for v in unit] for unit in units]
        slope = [
            s + sum(c * w[k] * (fmpq(1, 2) - side * bends.lean) for c, w, _ in bends.planes)
            for k, s in enumerate(bends.slope)
        ]
        ways = [slope, [-v for v in slope]]
        lows = [(way, least_value(way, boundary.cells)) for way in ways]
        options += [[*faced, [*way, -low]] for way, low in lows if low is not None]
        options.append([*faced, *([*way, fmpq()] for way in ways)])
    constant = [[fmpq()] * len(slope) + [fmpq(1)]] * (not family.output_bias)
    [kink] = breaks(family.activation) or ()
    for rows in sorted(options, key=len):
        rows = [whole(row) if scales_freely(family.activation) else row for row in rows + constant]
        rows = [[*row[:-1], row[-1] + kink.at] for row in rows]
        if 0 < len(rows) - len(constant) <= (family.widths[0] or len(rows)):
            yield from filter(None, [read_out(family, [rows], _subsample(data), budget)])


def _subsample(data: Data) -> Data:
    return data.take([*range(min(40, len(data))), *range(300, len(data))])


def _too_few(
    goal: Possible, relus: Term, bends: Bends, boundary: Boundary, budget: Budget
) -> Answer | None:
    draft = Kinks(relus, Absurd(), ())
    same = proof_of(expect(next(iter(draft.reduce(Not(goal))))[0], Not), budget)
    crossings, kinks = [on for _, on, _ in boundary.straddles(1, 0)], list[Kink]()
    for _, weights, bias in bends.planes:
        points = [p for p in crossings if not height((*weights, bias), p)]
        boxes = ((p, fmpq(1, 2**bits)) for bits in (2, 10, 40) for p in points)
        proofs = ((*box, proof_of(outside(goal.task, *box), budget)) for box in boxes)
        kinks += islice((Kink(p, radius, proof) for p, radius, proof in proofs if proof), 1)
    step = Kinks(relus, same or Absurd(), tuple(kinks))
    return Answer(False, step) if accepts(Not(goal), step) else None
