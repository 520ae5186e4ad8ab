"""Grids and lines on which the target changes sign too often for sigmoids or polynomials."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, groupby, islice, product
from math import prod

import numpy as np
from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.analysis.regularity import powers
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.terms import Term
from uaproof.kernel.geometry.halves import vectors_of
from uaproof.kernel.networks.rules.alternation import Alternation
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN, refuted
from uaproof.search.construct.widths.covers import collinear
from uaproof.search.obstruct.differences import profiles
from uaproof.search.tools.data import Data, allowed
from uaproof.search.tools.rounding import simple_ratio, simplest

_MOST_ROWS = 5000
_NODES, _BRANCHES = 200, 3
"""Of the search for directions: in all, and at each choice."""
_PAIRS = 20_000
"""Of points with opposite signs, whose differences are the directions to choose from."""
_LINE_STEPS = 2048

Axes = Counter[int]
"""How many steps a grid takes in each direction."""


def attempt(goal: Possible, budget: Budget) -> Answer | None:
    family, task = goal.family, goal.task
    if task.norm != "max" or (task.size or 0) > _MOST_ROWS or not task.inputs:
        return None
    if (draft := _draft(goal)) is None:
        return None
    steps = draft.terms(family)
    if task.size is None:
        found = (
            _on_lines(task, draft, steps) if draft.logistic and steps < _LINE_STEPS else iter(())
        )
    else:
        found = (
            _on_rows(Data.of_rows(task), draft, steps, budget) if steps < task.size else iter(())
        )
    return refuted(goal, islice(found, 3), budget)


def _draft(goal: Possible) -> Alternation | None:
    """The step without its grid, unless simpler arguments cover the family."""
    family = goal.family
    with suppress(Rejected):
        return Alternation((), (), ()) if max(powers(family.activation)) > 1 else None
    if family.widths[1:] or family.widths[0] is None or family.widths[0] + family.skip < 2:
        return None
    logistic = _logistic(family.activation)
    return None if logistic is None else Alternation((), (), (), None, logistic, OPEN)


def _logistic(activation: Term) -> tuple[fmpq, fmpq, fmpq, fmpq] | None:
    """Numbers with which the activation seems to be a*sigmoid(b*x + c) + d."""
    with np.errstate(all="ignore"):
        low, high, *near = evaluate(activation, {"x": np.array([-300, 300, 0, 0.5, -0.25])})
        share = (np.array(near) - low) / (high - low)
        at_zero, ahead, behind = np.log(share / (1 - share))
        numbers = (high - low, 2 * (ahead - at_zero), at_zero, low)
    a, b, c, d = (simple_ratio(float(v), 1e-7) for v in numbers)
    if a is None or b is None or c is None or d is None:
        return None
    return (a, b, c, d) if abs(ahead + 2 * behind - 3 * at_zero) < 1e-7 else None


def _signs(task: Task, y: Floats) -> Iterator[tuple[fmpq | None, Floats]]:
    """For each level that is tried, the side of it on which each target clearly is, or 0."""
    if task.classifies:
        yield None, np.nan_to_num(2 * y - 1)
        return
    if not len(known := y[np.isfinite(y)]):
        return
    room, spread = allowed(task), float(np.ptp(known))
    middles = [known.min() + spread / 2, *np.quantile(known, [1 / 2, 1 / 4, 3 / 4]), known.mean()]
    for level in dict.fromkeys(simplest(float(v), spread / 1000) for v in middles):
        gaps = np.nan_to_num(y - float(level))
        yield level, np.sign(gaps) * (np.abs(gaps) > room + 1e-9 * spread)


def _runs(signs: Sequence[float] | Floats) -> list[int]:
    """The middle place of each run of one sign. Zeros are passed over."""
    places = (i for i, sign in enumerate(signs) if sign)
    runs = (list(run) for _, run in groupby(places, key=signs.__getitem__))
    return [run[len(run) // 2] for run in runs]


def _on_lines(task: Task, draft: Alternation, steps: int) -> Iterator[Alternation]:
    for profile in profiles(task, _LINE_STEPS):
        for level, signs in _signs(task, profile.values):
            signs[[0, -1]] *= not task.classifies  # The ends may be edges.
            if len(places := _runs(signs)[: steps + 1]) > steps:
                probes = tuple(profile.line.at(profile.place(i)) for i in places)
                yield replace(
                    draft, probes=probes, shape=(steps + 1,), focus=(profile.output,), level=level
                )


def _on_rows(data: Data, draft: Alternation, steps: int, budget: Budget) -> Iterator[Alternation]:
    task, lines = data.task, collinear(data)
    # Each point is one whole number, so that a move is an addition.
    vectors = vectors_of(data.points)
    base = 4 * max(abs(v) for vector in vectors for v in vector) + 1
    codes = [sum(v * base**k for k, v in enumerate(vector)) for vector in vectors]
    place = {code: i for i, code in enumerate(codes)}
    for focus in islice(combinations(range(task.outputs), 2 if task.classes else 1), 16):
        y = data.y[:, focus[0]]
        options = [(None, y - data.y[:, focus[1]])] if task.classes else _signs(task, y)
        for level, signs in options:
            step = replace(draft, focus=focus, level=level)
            for line in lines:
                if len(runs := _runs(signs[line])[: steps + 1]) > steps:
                    yield replace(step, probes=tuple(line[i] for i in runs), shape=(steps + 1,))
            signed = {code: float(signs[i]) for code, i in place.items() if signs[i]}
            if found := _grid(signed, steps, budget):
                origin, axes = found
                moves = product(*(range(0, d * (n + 1), d) for d, n in axes.items()))
                probes = tuple(place[origin + sum(move)] for move in moves)
                yield replace(step, probes=probes, shape=tuple(n + 1 for n in axes.values()))


def _grid(signs: dict[int, float], steps: int, budget: Budget) -> tuple[int, Axes] | None:
    """Keep the points whose sign flips along a direction, again and again."""
    stack = [(list(signs), Axes())]
    for _ in range(_NODES + steps):
        if not stack:
            break
        budget.tick()
        points, axes = stack.pop()
        if axes.total() == steps:
            return (points[0], axes) if prod(n + 1 for n in axes.values()) <= _MOST_ROWS else None
        above, below = ([p for p in points if signs[p] == sign] for sign in (1, -1))
        flips = Counter(abs(p - q) for p, q in islice(product(above, below), _PAIRS))
        left = set(points)
        for d, _ in reversed(flips.most_common(_BRANCHES)):
            kept = [p for p in points if p + d in left and signs[p + d] != signs[p]]
            if len(kept) >= steps - axes.total():
                stack.append((kept, axes + Counter([d])))
    return None
