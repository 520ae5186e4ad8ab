"""From hidden layers to a network: the output weights, exactly, and as few units as they use."""

from collections.abc import Iterator, Sequence
from math import frexp

import numpy as np
from flint import fmpq

from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.networks import Matrix, Net, exact
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.terms import Term
from uaproof.kernel.networks.activations import Break, breaks, is_flat
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.budget import Budget
from uaproof.search.tools.data import Data
from uaproof.search.tools.design import Design, Weights
from uaproof.search.tools.elimination import solutions
from uaproof.search.tools.layers import Rows, layer, sums
from uaproof.search.tools.rounding import dyadic_rows, whole


def activated(activation: Term, values: Rows, on_jumps: bool = False) -> Rows | None:
    """Exact if the activation is piecewise linear. None at a jump, unless that is allowed."""
    if not (found := breaks(activation)):
        floats = evaluate(activation, {"x": Matrix(values).floats})
        return [list(map(exact, r)) for r in floats.tolist()] if np.isfinite(floats).all() else None
    jumps = [b.at for b in found if not b.is_kink and b.value in b.limits and not on_jumps]
    if any(at in row for at in jumps for row in values):
        return None
    return [[_value(found, z) for z in row] for row in values]


def _value(found: Sequence[Break], z: fmpq) -> fmpq:
    for b in found:
        if z <= b.at:
            return b.value if z == b.at else b.limits[0] + b.slopes[0] * (z - b.at)
    return b.limits[1] + b.slopes[1] * (z - b.at)


def features_of(
    family: Family, hidden: Sequence[Rows], data: Data, *, on_jumps: bool = False
) -> list[Point] | None:
    """What the output units see at each point: 1 for a bias, any inputs, the last hidden layer."""
    values = [list(p) for p in data.points]
    for rows in hidden:
        found = activated(family.activation, sums(rows, values), on_jumps or not family.bias)
        if found is None:
            return None
        values = found
    ones, seen = [fmpq(1)] * family.has_output_bias, len(data.task.inputs) * family.skip
    return [(*ones, *p[:seen], *row) for p, row in zip(data.points, values, strict=True)]


def read_out(
    family: Family,
    hidden: Sequence[Rows],
    data: Data,
    budget: Budget,
    *,
    on_jumps: bool = False,
    with_room: bool = False,
) -> Net | None:
    """A network with these hidden layers, less any unused units, that is right on the data."""
    if (features := features_of(family, hidden, data, on_jumps=on_jumps)) is None:
        return None
    seen, units, ones = len(data.task.inputs) * family.skip, len(hidden[-1]), family.has_output_bias
    found = coefficients(
        _with_margin(features, data) if with_room else features, family, data, budget
    )
    if not isinstance(found, list):
        return None
    used = [j for j in range(units) if any(row[j - units] for row in found)] or [0]
    output = [[*(row[j - units] for j in used), row[0] if ones else 0] for row in found]
    skip = [row[ones:-units] for row in found] if seen else None
    kept = [*hidden[:-1], [hidden[-1][j] for j in used]]
    layers = (*(layer(rows, family.activation) for rows in kept), layer(output, skip=skip))
    return Net(data.task.inputs, layers)


def _with_margin(features: Sequence[Point], data: Data) -> list[Point]:
    """Each point's features, moved a little towards the usual ones of the other classes."""
    floats, pulls = Matrix(features).floats, {}
    for wanted in set(data.targets):
        others = np.flatnonzero([target != wanted for target in data.targets])
        pulls[wanted] = dyadic_rows(floats[others[:100]].sum(axis=0, keepdims=True) / 2048, 16)[0]
    pairs = zip(features, data.targets, strict=True)
    return [tuple(map(fmpq.__add__, row, pulls[wanted])) for row, wanted in pairs]


def coefficients(
    features: Sequence[Point], family: Family, data: Data, budget: Budget
) -> Rows | Weights | None:
    """Output weights for the features, or else perhaps weights on the points that cancel them."""
    budget.tick()
    size, task = len(features[0]), data.task
    if not (task.classifies or data.tolerance or family.nonnegative):
        return solutions([[*f, *t] for f, t in zip(features, data.targets, strict=True)], size)
    positive = range(family.has_output_bias, size) if family.nonnegative else ()
    design = Design(Matrix(features), Matrix(data.targets), positive)
    if data.tolerance and task.norm == "max":  # leave room to round, if there is any
        inner = design.solve(task, data.tolerance * fmpq(7, 8), budget)
        for bits in range(40) if isinstance(inner, list) else ():
            rows = dyadic_rows(np.array(inner, dtype=float), bits)
            errors = design.features.floats @ Matrix(rows).floats.T - data.y
            if np.abs(errors).max() < 0.999 * float(data.tolerance):
                return rows
    is_exact = breaks(family.activation) and task.table is not None
    return design.solve(task, data.tolerance * (1 if is_exact else 1 - fmpq(1, 2**20)), budget)


def scales_freely(activation: Term) -> bool:
    """Whether a positive factor on a unit's weights only scales and shifts its value."""
    found = breaks(activation) or ()
    return len(found) == 1 and not found[0].at and (found[0].is_kink or is_flat(activation))


def roundings(family: Family, hidden: Sequence[Floats]) -> Iterator[list[Rows]]:
    """The hidden layers with simple weights that come ever nearer to these."""
    free, flat = scales_freely(family.activation), is_flat(family.activation)
    for bits in (0, 1, 2, 3, 4, 6, 8, 12, 20):
        found = []
        for k, rows in enumerate(hidden, 1):
            largest = np.abs(rows[:, :-1]).max(axis=1, keepdims=True).clip(1e-30)
            if free and (flat or k == len(hidden)):
                scaled = rows / largest * 2.0**bits
                simple = dyadic_rows(scaled, 0)
                for row, bias in zip(simple, scaled[:, -1], strict=True) if family.bias else ():
                    row[-1] = int(bias // 1) + fmpq(1, 2) if flat else fmpq(round(bias * 2), 2)
                found.append([whole(row) for row in simple])
            else:
                found.append(dyadic_rows(rows, bits + max(0, 1 - frexp(float(largest.min()))[1])))
        yield found


def simplified(family: Family, hidden: Sequence[Floats], data: Data, budget: Budget) -> Net | None:
    """A network that is right on the data, with hidden weights that are simple and near these."""
    # Between the points of a sample, only a network with a margin is likely to be right too.
    rooms = (True, False) if data.rows is None and data.task.classifies else (False,)
    tries = ((rows, room) for room in rooms for rows in roundings(family, hidden))
    networks = (read_out(family, rows, data, budget, with_room=room) for rows, room in tries)
    return next(filter(None, networks), None)
