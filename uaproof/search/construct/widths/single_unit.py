"""Lower bounds that come down to one unit: a chain of monotone ones, or any one of a layer."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.networks import Matrix, exact
from uaproof.kernel.claims.propositions import Not, Possible
from uaproof.kernel.core.steps import expect
from uaproof.kernel.networks.activations import breaks, monotonicity
from uaproof.kernel.networks.rules.unroll import MonotoneChain
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN, refuted
from uaproof.search.construct.widths.parallel_units import random_units
from uaproof.search.construct.widths.readout import features_of
from uaproof.search.plan import proof_of
from uaproof.search.tools.data import Data
from uaproof.search.tools.design import Design, Weights
from uaproof.search.tools.rounding import round_between
from uaproof.tactics.reals.absurd import Absurd

_MOST_POINTS = 64


def by_monotony(goal: Possible, data: Data, budget: Budget) -> Answer | None:
    family = goal.family
    if set(family.widths) != {1} or family.skip or goal.task.norm != "max":
        return None
    for level, part, classes in _classes(data):
        design = Design(Matrix([(*p, 1) for p in part.points]), classes)
        task = goal.task if level is None else replace(goal.task, classifies=True, tie=0)
        if isinstance(weights := design.solve(task, fmpq(), budget), Weights):
            break
    else:
        return None
    probes = tuple(map(part.probe, weights.rows))
    for rising in (True, False):
        with suppress(Rejected):
            if monotone := proof_of(monotonicity(family.activation, rising=rising), budget):
                draft = MonotoneChain(probes, rising, monotone, Absurd(), level)
                [_, (subgoal, _)] = draft.reduce(Not(goal))
                lone = proof_of(expect(subgoal, Not), budget)
                return Answer(False, replace(draft, lone=lone)) if lone else None
    return None


def _classes(data: Data) -> Iterator[tuple[fmpq | None, Data, Matrix]]:
    """The task's own classes; or for some levels, the points that are clearly above or below."""
    if data.task.classifies:
        yield None, data, Matrix(data.targets)
        return
    y, room = data.y[:, 0], float(data.tolerance)
    low, high = exact(float(y.min()) + room), exact(float(y.max()) - room)
    for k in (8, 4, 12, 2, 14, 6, 10, 0, 15) if low < high else ():
        level = round_between(*(low + (high - low) * fmpq(j, 16) for j in (k - (k == 8), k + 1)))
        places = np.flatnonzero(np.abs(y - float(level)) > room + 1e-9 * np.abs(y).max())
        yield (
            level,
            data.take(places.tolist()),
            Matrix([[int(v > float(level))] for v in y[places]]),
        )


def by_one_unit(goal: Possible, data: Data, budget: Budget) -> Answer | None:
    """A family without biases, or without signs, may miss a table at every width.

    Weights on the rows that cancel many units, taken by chance, are likely to cancel all.
    """
    family = goal.family
    is_limited = family.nonnegative or not family.bias
    if not is_limited or family.widths[1:] or data.rows is None or not breaks(family.activation):
        return None
    data = data.take(range(min(len(data), _MOST_POINTS)))
    features = features_of(family, [random_units(family, data, 6 * len(data) + 20)], data) or [()]
    positive = range(family.has_output_bias, len(features[0])) if family.nonnegative else ()
    design = Design(Matrix(features), Matrix(data.targets), positive)
    weights = design.solve(goal.task, data.tolerance, budget) if features[0] else None
    if isinstance(weights, Weights):
        return refuted(goal, [replace(weights.on(data.probe), proof=OPEN)], budget)
    return None
