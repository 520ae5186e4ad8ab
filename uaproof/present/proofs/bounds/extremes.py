"""Where a formula in one variable turns, in floats. That illustrates a bound, and proves none."""

from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.analysis.sides import Germ
from uaproof.kernel.core.ranges import Range
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import ZERO, Term, all_of
from uaproof.numeric.floats import evaluate

Floats = NDArray[np.float64]

_SAMPLES, _FAR = 8001, 30
"""The points of the first look, and how far it follows an unbounded range."""
_NOISE = 1e-9
"""Changes below this share of the largest value are put down to rounding."""
_DUST, _DIGITS = 1e-13, 4
"""The share below which a value is rounding alone, and the decimals to which a turn is placed."""
_TERMS = 4
"""Of the expansion that gives a limit."""


class Place(NamedTuple):
    at: float
    value: float
    kind: str


def _values(formula: Term, name: str, places: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.asarray(evaluate(formula, {name: places}) + 0 * places, dtype=np.float64)


def _samples(box: Range) -> Floats:
    if box.low is not None and box.high is not None:
        return np.linspace(float(box.low), float(box.high), _SAMPLES)
    low = min(float(box.high or 0), 0) - _FAR if box.low is None else float(box.low)
    high = max(low, 0) + _FAR if box.high is None else float(box.high)
    return np.asarray(np.sinh(np.linspace(np.arcsinh(low), np.arcsinh(high), _SAMPLES)))


def _turns(formula: Term, name: str, places: Floats, values: Floats) -> list[Place]:
    steps = np.diff(values)
    moving = np.flatnonzero(abs(steps) > _NOISE * abs(values).max())
    found = []
    for before, after in pairwise(moving):
        if steps[before] * steps[after] < 0:
            near = np.linspace(places[before], places[after + 1], _SAMPLES)
            there = _values(formula, name, near)
            best = np.nanargmax(there * np.sign(steps[before]))
            kind = "local maximum" if steps[before] > 0 else "local minimum"
            value = float(there[best]) if abs(there[best]) > _DUST * abs(values).max() else 0.0
            found.append(Place(round(float(near[best]), _DIGITS) + 0.0, value, kind))
    return found


def _far_end(formula: Term, name: str, side: int) -> list[Place]:
    (far,) = _values(formula, name, np.array([float(side * _FAR)]))
    with suppress(Rejected, TooLarge):
        germ = Germ(State(), name, None, side, _TERMS)
        if (form := germ.form(formula)) is not None and (limit := germ.limit(form)) is not None:
            return [Place(side * np.inf, float(evaluate(limit, {})), "limit")]
        if form is not None and germ.limit(1 / form) is ZERO:
            return [Place(side * np.inf, float(np.sign(far) * np.inf), "limit")]
    return [Place(side * _FAR, float(far), "far out")]


def outline(formula: Term, name: str, known: State) -> list[Place]:
    """The ends and turning points of the formula, from left to right, where the facts hold."""
    box, conditions = known.box(name), all_of(known.conditions())
    if not conditions.free <= {name}:
        return []
    places = _samples(box)
    values = _values(formula, name, places)

    def is_inside(points: Floats) -> NDArray[np.bool_]:
        return np.broadcast_to(evaluate(conditions, {name: points}), points.shape).copy()

    def end(index: int, beyond: int) -> Place:
        """The last point inside, on the way from one sample to the next."""
        near = np.linspace(places[index], places[min(max(beyond, 0), len(places) - 1)], _SAMPLES)
        at = near[is_inside(near)][-1:] if is_inside(near).any() else near[:1]
        return Place(float(at[0]), float(_values(formula, name, at)[0]), "end")

    inside = is_inside(places)
    inside[[0, -1]] |= inside[[1, -2]]  # An open end counts.
    indices, found = np.flatnonzero(inside & np.isfinite(values)), list[Place]()
    for run in np.split(indices, np.flatnonzero(np.diff(indices) > 1) + 1) if indices.size else ():
        first, last = run[0], run[-1]
        is_far = box.low is None and first == 0
        found += _far_end(formula, name, -1) if is_far else [end(first, first - 1)]
        found += _turns(formula, name, places[run], values[run])
        is_far = box.high is None and last == len(places) - 1
        found += _far_end(formula, name, 1) if is_far else [end(last, last + 1)]
    return [place for place in found if not np.isnan(place.value)]
