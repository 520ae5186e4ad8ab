"""Piecewise-polynomial networks have too few pieces for the target; smooth ones have no kink."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from math import inf

import numpy as np
from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.analysis.regularity import between, powers
from uaproof.kernel.claims.propositions import All, Not, Possible
from uaproof.kernel.claims.rules.logic import Each
from uaproof.kernel.core.derivatives import derivative, is_smooth
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step, denied
from uaproof.kernel.core.terms import ZERO, Term, X
from uaproof.kernel.networks.activations import Spline
from uaproof.kernel.networks.rules.degree import Curvature, PieceCount
from uaproof.kernel.networks.rules.obstacles import Nonsmoothness
from uaproof.kernel.networks.rules.rank import MOST_SHARES, UnitPigeonhole
from uaproof.kernel.networks.rules.restriction import Restrict
from uaproof.numeric.floats import evaluate
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN, completed, refuted
from uaproof.search.obstruct.differences import Profile, profiles
from uaproof.search.plan import accepts, proof_of
from uaproof.search.tools.charts import Line
from uaproof.search.tools.data import allowed
from uaproof.search.tools.splines import knots, spline

_MOST_WINDOWS = 1200
_AXIS = Line((fmpq(),), (fmpq(1),), -inf, inf)


@np.errstate(all="ignore")
def attempt(goal: Possible, budget: Budget) -> Answer | None:
    family, task = goal.family, goal.task
    pieces, is_exact = spline(family.activation), task.within is ZERO
    if task.size is not None or (None in family.widths and not is_exact):
        return None
    if pieces is None and not (is_exact and is_smooth(family.activation)):
        return None
    for profile in profiles(task, 256):
        budget.tick()
        restriction = Restrict(profile.line.origin, profile.line.direction, OPEN)
        [(subgoal, _)] = restriction.reduce(Not(goal))
        is_itself = profile.line.at(X) == (X,)
        inner = Not(goal if is_itself else denied(subgoal, Possible))
        with suppress(Rejected):
            if pieces is None:
                proof = completed(inner, _kinks(profile), budget)
            elif task.within in (ZERO, "any"):
                proof = completed(inner, _bends(profile, pieces, pieces.degree(family)), budget)
            else:
                proof = None
            if proof is None and pieces is not None and not is_exact:
                proof = _windows(inner, profile, pieces, budget)
            if proof is not None:
                return Answer(False, proof if is_itself else replace(restriction, proof=proof))
        if pieces is not None and (
            answer := refuted(goal, _pigeonholes(goal, profile, pieces), budget)
        ):
            return answer
    return None


def _on_line(profile: Profile) -> Term:
    task = profile.task
    return profile.line.along(task.formulas[profile.output], task.inputs, X)


def _derivatives(f: Term, low: fmpq, high: fmpq) -> Iterator[Term]:
    """The derivatives from order 0 on an interval; Rejected if the formula has cases there."""
    f = State.of([between(low, X, high)]).normal(f)
    while True:
        yield f
        f = normal(derivative(f, "x"))


def _kinks(profile: Profile) -> Iterator[Nonsmoothness]:
    """Knots inside the domain at which the two sides disagree in some derivative."""
    f, (low, high) = _on_line(profile), profile.ends
    marks = [low, *(k for k in knots(f) if low < k < high), high]
    for before, at, after in zip(marks, marks[1:], marks[2:], strict=False):
        sides = zip(range(8), _derivatives(f, before, at), _derivatives(f, at, after), strict=False)
        for order, left, right in sides:
            if not abs(evaluate(left - right, {"x": float(at)})) < 1e-9:
                reach = min(at - before, after - at, fmpq(1)) / 16
                yield Nonsmoothness(profile.output, at, reach, max(order, 1), OPEN)
                break


def _bends(profile: Profile, pieces: Spline, degree: int) -> Iterator[Curvature]:
    """A short interval on which the next derivative seems to keep its sign."""
    f = _on_line(profile)
    for start in (136, 72, 200, 8, 232):
        low, high = profile.place(start), profile.place(start + 8)
        if not np.isnan(profile.values[start : start + 9]).any():
            with suppress(Rejected):
                slopes = zip(range(degree + 2), _derivatives(f, low, high), strict=False)
                x = np.linspace(float(low), float(high), 9)
                y = evaluate([slope for _, slope in slopes][-1], {"x": x})
                if (y * y[0] > 1e-24).all():
                    yield Curvature(pieces, profile.output, low, high, OPEN)
                    return


def _windows(goal: Not, coarse: Profile, pieces: Spline, budget: Budget) -> Step | None:
    """Close each window as soon as no polynomial matches on it, and see if there are enough."""
    family = denied(goal, Possible).family
    count, degree = pieces.joints(family) + 1, pieces.degree(family)
    if count > _MOST_WINDOWS:
        return None
    bound = allowed(coarse.task) * (1 + 1e-9)
    # Round points make a proof that is easy to read, so finer ones are a last resort.
    for density in (2 * degree + 4, 64, max(256, 2**14 // count)):
        profile = replace(coarse, steps=count * density, far=16 + 4 * count * (1 + bound))
        budget.tick()
        found = _shortest(profile, [degree] * count, bound, gap=1)
        if len(found) == count:
            break
        if len(found) < count // 2 - 1:
            return None
    else:
        return None
    half = fmpq(1, 2)
    ends = [-half, *(nodes[-1] + half for _, nodes in found)]
    facts = proof_of(All(tuple(pieces.obligations(family.activation))), budget)
    if not isinstance(facts, Each):
        return None
    misses = (profile.annihilator(level, nodes, _AXIS) for level, nodes in found)
    step = PieceCount(pieces, tuple(map(profile.place, ends)), Each((*facts.proofs, *misses)))
    return step if accepts(goal, step) else None


def _pigeonholes(goal: Possible, coarse: Profile, pieces: Spline) -> Iterator[UnitPigeonhole]:
    """A rise at one end, then a bend the same way for each unit. A ReLU serves only one of them."""
    family, (width, *deeper) = goal.family, goal.family.widths
    if deeper or family.skip or width is None or width >= MOST_SHARES or not allowed(goal.task):
        return
    if len(pieces.knots) != 1 or sorted(max(powers(p)) for p in pieces.pieces) != [0, 1]:
        return
    line, bound = coarse.line, allowed(goal.task) * (1 + 1e-9)
    mirror = Line(line.origin, tuple(-v for v in line.direction), -line.high, -line.low)
    for steps, way in product((2 * width + 1, 2**14), (line, mirror)):
        profile = replace(coarse, line=way, steps=steps)
        found = _shortest(profile, [0, *[1] * width], bound, gap=0)
        if len(found) > width and len({level > 0 for level, _ in found}) == 1:
            yield UnitPigeonhole(tuple(profile.mix(level, nodes) for level, nodes in found), OPEN)
            return


def _shortest(
    profile: Profile, degrees: Sequence[int], bound: float, gap: int
) -> list[tuple[float, list[int]]]:
    """For each degree in turn, the next points on which its polynomials miss by over `bound`."""
    found: list[tuple[float, list[int]]] = []
    start, last = 0, profile.steps + 1
    for degree in degrees:
        fits, stop = start, min(start + degree + 2, last)
        while abs((miss := profile.distance(start, stop, degree))[0]) <= bound:
            if stop == last:
                return found
            fits, stop = stop, min(2 * stop - start, last)
        while stop - fits > 1:
            middle = (fits + stop) // 2
            if abs((trial := profile.distance(start, middle, degree))[0]) > bound:
                stop, miss = middle, trial
            else:
                fits = middle
        found.append(miss)
        start = miss[1][-1] + gap
    return found
