"""Networks without biases obey laws along each line through the origin."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from flint import fmpq

from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import Term, num
from uaproof.kernel.networks.rules.obstacles import Homogeneity
from uaproof.numeric.floats import evaluate
from uaproof.search.completion import OPEN
from uaproof.search.tools.charts import cloud
from uaproof.search.tools.data import Targets, allowed
from uaproof.search.tools.rounding import simplest
from uaproof.search.tools.stencils import annihilator

_X = np.sinh(np.linspace(-3, 3.1, 23))
_SCALES = (fmpq(), fmpq(-1), fmpq(1, 2), fmpq(1, 4), fmpq(7, 8), fmpq(1, 2**10))
_HALF = fmpq(1, 2)
_LAWS: tuple[dict[fmpq, int], ...] = (
    {fmpq(1): 1, fmpq(): -2, fmpq(-1): 1},
    {fmpq(1): 1, _HALF: -2, -_HALF: 2, fmpq(-1): -1},
    {fmpq(1): 1, _HALF: -2, fmpq(): 1},
    {fmpq(1): 1, -_HALF: -1, _HALF: -1, fmpq(-1): 1},
)
"""Weights on multiples of a point: the even part is constant, or the odd part linear, and so on."""


def steps(goal: Possible) -> Iterator[Step]:
    family, task, s = goal.family, goal.task, goal.family.activation
    if family.bias:
        return
    for scale in _SCALES:
        factors = [scale]
        while len(factors) <= len(family.widths) and (f := _factor(s, factors[-1])) is not None:
            factors.append(f)
        if len(factors) > len(family.widths):
            law = {scale: fmpq(1), fmpq(1): -factors[-1]}
            for point, output, _ in _violations(task, law):
                yield Homogeneity(output, point, tuple(factors), OPEN)
    for weights in _LAWS if len(family.widths) == 1 else ():
        total = sum(w * evaluate(s, {"x": float(m) * _X}) for m, w in weights.items())
        if np.abs(total).max() < 1e-12:
            for point, output, sign in _violations(task, {m: fmpq(w) for m, w in weights.items()}):
                probes = tuple(_probe(task, [m * v for v in point]) for m in weights)
                yield annihilator(probes, (sign * w for w in weights.values()), output, task)


def _probe(task: Task, point: Sequence[fmpq]) -> int | tuple[Term, ...]:
    return tuple(map(num, point)) if task.points is None else task.points.index(tuple(point))


def _factor(s: Term, scale: fmpq) -> fmpq | None:
    """The number c for which s(scale*x) seems to be c*s(x)."""
    plain, scaled = evaluate(s, {"x": _X}), evaluate(s, {"x": float(scale) * _X})
    if not np.isfinite(ratio := (plain @ scaled) / (plain @ plain)):
        return None
    fits = np.abs(scaled - ratio * plain).max() <= 1e-12 * np.abs(scaled).max()
    return simplest(ratio, 1e-12 * abs(ratio)) if fits else None


def _violations(task: Task, law: dict[fmpq, fmpq]) -> Iterator[tuple[Point, int, int]]:
    """The point and output at which the target breaks a law most, with the sign of its sum."""
    if task.points is not None:
        points = list(islice(task.points, 2000))
    else:
        found = cloud(task.inputs, task.domain, 200)
        points = [tuple(simplest(v, 1e-3) for v in p) for p in found[np.abs(found).max(1) < 1e5]]
        points.insert(0, (fmpq(),) * len(task.inputs))
    targets, sums = Targets(task), np.zeros((len(points), task.outputs))
    for multiple, weight in law.items():
        if weight:
            sums += float(weight) * targets.at([tuple(multiple * v for v in p) for p in points])
    sizes = np.nan_to_num(np.abs(sums))
    index, output = np.unravel_index(sizes.argmax(), sizes.shape)
    if sizes.max() > allowed(task) * float(sum(map(abs, law.values()))) + 1e-12:
        yield points[index], int(output), int(np.sign(sums[index, output]))
