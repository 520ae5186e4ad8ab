"""The shape of a domain, in floating point: its parts, their extent, points and lines in them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from math import isfinite

import numpy as np
from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import NIL, TRUE, ZERO, Term, all_of, call, num, substitute, var
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.budget import Budget, OutOfTime, Sample
from uaproof.search.formulas import cases
from uaproof.search.tools.boxes import float_box, mesh
from uaproof.search.tools.data import value_at, values_at
from uaproof.search.tools.polynomials import by_monomial, quadratic_in
from uaproof.search.tools.rounding import ceil_log2, simplest

FAR = 1e6
"""How far out an unbounded side is sampled."""


@dataclass(frozen=True)
class Parametrisation:
    """Part of a domain: the `coordinates` at those values of `free` that meet the condition."""

    free: tuple[str, ...]
    coordinates: tuple[Term, ...]
    condition: Term
    box: tuple[tuple[float, float], ...]

    def parameters(self, count: int) -> Floats:
        """Values of `free`: those of a grid of about `count` points that meet the condition."""
        if not (size := len(self.free)):
            return np.empty((0, 0))
        steps = round(count ** (1 / size)) | 1
        if steps >= 5:
            shares = mesh([np.linspace(0, 1, steps)] * size)
        else:
            shares = np.random.default_rng(0).uniform(-0.2, 1.2, (count, size)).clip(0, 1)
            shares[::4] = 0.5 + (shares[::4] - 0.5) / size**0.5
        found = np.stack([spread(s, *side) for s, side in zip(shares.T, self.box, strict=True)], -1)
        return np.asarray(found[value_at(self.condition, self.free, found)])

    def points(self, count: int) -> Floats:
        if not self.free:
            return np.array([[float(evaluate(t, {})) for t in self.coordinates]])
        return values_at(self.coordinates, self.free, self.parameters(count))

    def rational(self, parameters: Floats) -> dict[str, Term]:
        """Round values near these."""
        errors = [min(high - low, 16) / 4096 for low, high in self.box]
        triples = zip(self.free, parameters, errors, strict=True)
        return {name: num(simplest(value, error)) for name, value, error in triples}


def spread(shares: Floats, low: float, high: float) -> Floats:
    """Points from low to high for shares from 0 to 1; most are near 0 or a finite end."""
    if isfinite(high - low):
        return np.where(shares < 1, low + (high - low) * shares, high)
    centre = low if isfinite(low) else high if isfinite(high) else 0
    t = shares if isfinite(low) else shares - 1 if isfinite(high) else 2 * shares - 1
    return centre + 4 * t / (1 + 4 / FAR - t**2)


@lru_cache(maxsize=16)
def charts(inputs: tuple[str, ...], domain: Term) -> list[Parametrisation]:
    """Charts that cover the domain, as far as its equations are linear or quadratic in an input."""
    found = []
    for state in islice(_branches(State.of([domain])), 64):
        conditions = state.conditions()
        equation = next((c for c in conditions if c.op == "cmp" and c.data == NIL), None)
        roots = [] if equation is None else list(islice(_roots(equation.args[0]), 2))
        for solved in roots or [{}]:
            free = tuple(n for n in inputs if n not in state.solved and n not in solved)
            rest = [substitute(c, solved) for c in conditions if not solved or c is not equation]
            coordinates = tuple(substitute(state.normal(var(n)), solved) for n in inputs)
            condition = all_of([*rest, *map(defined, solved.values())])
            found.append(
                Parametrisation(free, coordinates, condition, _box(state, free, condition))
            )
    return found


def _branches(state: State) -> Iterator[State]:
    clause = next((c for c in state.pending if c.op == "or"), None)
    if clause is None:
        yield from [] if state.absurd else [state]
    elif not state.absurd:
        for case in clause.args:
            narrower = state.assume(case)
            yield from [narrower] if clause in narrower.pending else _branches(narrower)


def _roots(p: Term) -> Iterator[dict[str, Term]]:
    """The solutions of p = 0 for one variable, in which it is of degree 1 or 2."""
    for name in sorted(p.free, reverse=True):
        if quadratic := quadratic_in(by_monomial(p, name), var(name)):
            c, b, a = quadratic
            if a is ZERO:
                yield {name: -c / b}
            else:
                root = call("sqrt", normal((b**2 - 4 * a * c) / 4))
                yield from ({name: (sign * root - b / 2) / a} for sign in (1, -1))
            return


def _box(state: State, free: tuple[str, ...], condition: Term) -> tuple[tuple[float, float], ...]:
    """The stated bounds; for the others, how far random points of the chart reach."""
    low, high = float_box(state, free)
    if condition is not TRUE and not np.isfinite(high - low).all():
        seed, random = np.zeros(len(free)), np.random.default_rng(0)
        with suppress(GaveUp, OutOfTime):
            if isinstance(sample := cases.solve(state, Budget()), Sample) and not sample.roots:
                seed = np.array([float(evaluate(sample.values.get(n, ZERO), {})) for n in free])
        scales = 2.0 ** random.uniform(-8, 14, (max(400_000 // len(free) ** 2, 200), 1))
        cloud = seed + scales * random.uniform(-1, 1, (len(scales), len(free)))
        cloud = np.where(random.random(cloud.shape) < 0.2, seed, cloud).clip(low, high)
        cloud = np.vstack([seed, cloud[value_at(condition, free, cloud)]])
        least, most = cloud.min(axis=0), cloud.max(axis=0)
        pad = (most - least) / 16
        low = np.where(np.isfinite(low) | (least < seed - 2**12), low, least - pad)
        high = np.where(np.isfinite(high) | (most > seed + 2**12), high, most + pad)
    return tuple(zip(low.tolist(), high.tolist(), strict=True))


def cloud(inputs: tuple[str, ...], domain: Term, count: int) -> Floats:
    """About `count` points of the domain, or fewer."""
    parts = charts(inputs, domain)
    found = [chart.points(max(count // len(parts), 25)) for chart in parts]
    return np.vstack([np.empty((0, len(inputs))), *found])


def radius(inputs: tuple[str, ...], domain: Term) -> fmpq | None:
    """A power of 2 that seems to bound every coordinate, or None if the domain seems unbounded."""
    parts = charts(inputs, domain)
    if not all(isfinite(high - low) for chart in parts for low, high in chart.box):
        return None
    size = max(np.abs(cloud(inputs, domain, 2000)).max(initial=1), *_ends(parts))
    exact = all(len(chart.free) == len(inputs) for chart in parts)
    return fmpq(2) ** (ceil_log2(size) + (not exact)) if size < FAR**2 else None


def _ends(parts: Sequence[Parametrisation]) -> list[float]:
    return [1, *(abs(end) for chart in parts for side in chart.box for end in side)]


@dataclass(frozen=True)
class Line:
    """The points origin + t*direction, of which those in the domain have t from low to high."""

    origin: Point
    direction: Point
    low: float
    high: float

    def at(self, t: Term | fmpq) -> tuple[Term, ...]:
        pairs = zip(self.origin, self.direction, strict=True)
        return tuple(normal(num(a) + num(b) * t) for a, b in pairs)

    def along(self, f: Term, inputs: Sequence[str], t: Term) -> Term:
        return substitute(f, dict(zip(inputs, self.at(t), strict=True)))


def lines(inputs: tuple[str, ...], domain: Term) -> Iterator[Line]:
    """Lines through the domain: along the axes and diagonals, through the middle and off it."""
    for chart in charts(inputs, domain)[:8]:
        size = len(chart.free)
        found = chart.parameters(700)
        if not len(found):
            continue
        middle = found[np.abs(found - np.median(found, axis=0)).sum(axis=1).argmin()]
        aside = found[[len(found) * k // 7 for k in (2, 5)]]
        others = [p for p in aside if size > 1 and np.abs(p).max() < FAR / 8]
        signs = [[1] * size, [(-1) ** i for i in range(size)]][: 2 * (size > 1)]
        ways = [*np.eye(size, dtype=int)[:6].tolist(), *signs]
        for start in chain([middle * (size > 1)], others):
            through = chart.rational(start)
            for way in ways:
                if line := _line(chart, through, way):
                    yield line


def _line(chart: Parametrisation, through: dict[str, Term], way: Sequence[int]) -> Line | None:
    ends = []
    for t in (0, 1, 2):
        at = {name: through[name] + t * d for name, d in zip(chart.free, way, strict=True)}
        ends.append([normal(c, at) for c in chart.coordinates])
    if any(c.op != "num" for point in ends for c in point):
        return None
    if any((a - 2 * b + c) is not ZERO for a, b, c in zip(*ends, strict=True)):
        return None
    spans = [
        sorted((end - float(through[name].data)) / d for end in side)
        for name, side, d in zip(chart.free, chart.box, way, strict=True)
        if d
    ]
    low, high = max(s[0] for s in spans), min(s[1] for s in spans)
    direction = tuple((b - a).data for a, b in zip(ends[0], ends[1], strict=True))
    return Line(tuple(c.data for c in ends[0]), direction, low, high) if low < high else None
