"""Paths on which a target jumps, or grows faster than any network."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from math import isfinite

import numpy as np
from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.analysis.regularity import growth, may_jump
from uaproof.kernel.claims.propositions import Not, Possible
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import FALSE, ONE, PI, TRUE, Term, X, call, num
from uaproof.kernel.networks.rules.obstacles import Discontinuity, GrowthRate, Periodicity
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.completion import OPEN
from uaproof.search.obstruct.differences import Profile, profiles
from uaproof.search.tools.data import allowed
from uaproof.search.tools.rounding import simplest
from uaproof.search.tools.splines import asymptotes, knots

_MOST_TRIES = 3


def steps(goal: Possible) -> Iterator[Step]:
    if goal.task.size is None:
        with suppress(Rejected):
            for _, step in zip(range(_MOST_TRIES), _steps(goal), strict=False):
                yield step


def _steps(goal: Possible) -> Iterator[Step]:
    follows_jumps = _jumps(goal.family.activation)
    for profile in profiles(goal.task, 1000):
        yield from _rays(goal, profile)
        yield from _periods(goal, profile)
        f = goal.task.formulas[profile.output]
        if normal(may_jump(f)) is not FALSE or normal(defined(f)) is not TRUE:
            for place in _places(profile):
                yield from _poles(profile, place)
                yield from () if follows_jumps else _gaps(profile, place)


def _jumps(activation: Term) -> bool:
    near = np.array(
        [[float(k) + d for d in (-1e-9, 0, 1e-9)] for k in [*knots(activation), fmpq(1)]]
    )
    return not np.ptp(evaluate(activation, {"x": near}), axis=1).max() < 1e-4


def _target(profile: Profile, t: Term, x: Floats) -> Floats:
    """The target at these values of x along the path t on the line; nan outside the domain."""
    task, line = profile.task, profile.line
    inside, f = (
        evaluate(normal(line.along(part, task.inputs, t)), {"x": x})
        for part in (surely(task.domain), task.formulas[profile.output])
    )
    return np.where(inside, f, np.nan)


def _diverges(sizes: Floats) -> bool:
    """Whether values at ever larger x, each the square of the last, keep growing."""
    return bool((sizes[1:] >= 1.2 * sizes[:-1]).all() and sizes[-1] > 0)


_FAR = np.array([2.0**7, 2.0**14, 2.0**28, 2.0**56])


def _rays(goal: Possible, profile: Profile) -> Iterator[GrowthRate]:
    for way, end in ((1, profile.line.high), (-1, profile.line.low)):
        for bound in (fmpq(1), fmpq(2**10)) if not isfinite(end) else ():
            excess = growth(normal(goal.family.activation), bound)[1]
            step = GrowthRate(
                profile.output, profile.line.at(way * X), fmpq(128), False, bound, OPEN
            )
            if not evaluate(excess, {"x": np.sinh(np.linspace(-12, 12, 241))}).any():
                scale = _FAR ** min(step.order(Not(goal)), 16)
                if _diverges(np.abs(_target(profile, way * X, _FAR)) / scale):
                    yield step
                break


def _periods(goal: Possible, profile: Profile) -> Iterator[Periodicity]:
    """A period that is a simple multiple of 1 or pi, on a ray from the origin."""
    line, ends = profile.line, asymptotes(goal.family.activation)
    for way, end in ((1, line.high), (-1, line.low)):
        if ends is None or isfinite(end) or any(line.origin):
            continue
        x = np.arange(16 * 16, 48 * 16) / 16
        y = _target(profile, way * X, x)
        if not np.ptp(y) > 2 * allowed(profile.task):
            continue
        for period in (k * unit for k in (2, 1, 4, 6, 12, 60) for unit in (PI, ONE)):
            later = _target(profile, way * X, x + 1e-3 + float(evaluate(period, {})))
            if np.abs(later - _target(profile, way * X, x + 1e-3)).max() < 1e-9:
                high, low = (simplest(x[i], 0) for i in (y.argmax(), y.argmin()))
                direction = tuple(way * v for v in line.direction)
                yield Periodicity(
                    profile.output, direction, ends, fmpq(16), period, high, low, OPEN
                )
                return


def _poles(profile: Profile, place: Term) -> Iterator[GrowthRate]:
    for way in (1, -1):
        t = place + way / X
        if _diverges(np.abs(_target(profile, t, _FAR[:3] * 64))):
            yield GrowthRate(
                profile.output, profile.line.at(t), _START, True, _size(profile, t), OPEN
            )


_START = fmpq(2**13)


def _size(profile: Profile, t: Term) -> fmpq:
    """A round bound on the coordinates of the path where x is 1, and on its speed."""
    sizes = [abs(float(evaluate(c, {"x": 1}))) for c in profile.line.at(t)]
    return fmpq(2) ** int(
        np.log2(max(sizes) + 3 * float(max(map(abs, profile.line.direction)))) + 2
    )


def _places(profile: Profile) -> Iterator[Term]:
    """Where on the line the target may jump: its knots, and its largest step between samples."""
    task, line = profile.task, profile.line
    marks = knots(line.along(task.formulas[profile.output], task.inputs, X))
    yield from (num(k) for k in marks[:16] if line.low - 1e-9 <= float(k) <= line.high + 1e-9)
    rises = np.nan_to_num(np.abs(np.diff(profile.values)))
    index = int(rises.argmax())
    low, high = float(profile.place(index)), float(profile.place(index + 1))
    for _ in range(8):
        x = np.linspace(low, high, 33)
        index = int(np.nan_to_num(np.abs(np.diff(_target(profile, X, x)))).argmax())
        low, high = x[index], x[index + 1]
    error = 1e-11 * (1 + abs(low))
    plain, square, turns = (simplest(v, error) for v in (low, low * low, low / np.pi))
    guesses = {
        plain: num(plain),
        turns: turns * PI,
        square: call("sqrt", square) * int(np.sign(low)),
    }
    if plain not in marks:
        yield num(plain) if plain.q < 1000 else guesses[min(guesses, key=lambda v: v.q)]


def _gaps(profile: Profile, place: Term) -> Iterator[Discontinuity]:
    """The two of left, right and the place itself whose targets are furthest apart."""
    x = np.array([2.0**-k for k in range(1, 41)])
    ways = {way: _target(profile, place + way * X, x) for way in (1, -1, 0)}
    gaps = {(a, b): ways[a] - ways[b] for a, b in permutations(ways, 2)}
    (left, right), gap = max(gaps.items(), key=lambda item: np.nan_to_num(item[1][-1]).round(9))
    least = 2 * allowed(profile.task)
    if gap[-1] > least + 1e-9 and gap[-1] > 0.9 * gap[-8]:
        top = min(gap[-1], 2 * least + 1)
        claimed = simplest((top + least) / 2, (top - least) / 4)
        if (gap[4:] == gap[-1]).all() and (plain := simplest(gap[-1], 1e-12)).q < 1000:
            claimed = plain
        short = np.flatnonzero(~(gap >= float(claimed)))
        reach = fmpq(1, 2) ** int(short.max(initial=-1) + 3)
        above, below = (profile.line.at(place + way * X) for way in (left, right))
        yield Discontinuity(
            profile.output, above, below, reach, _size(profile, place), claimed, OPEN
        )
