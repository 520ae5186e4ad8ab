"""One hidden layer that equals a piecewise-affine target: units on its breaks, by elimination."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from flint import fmpq

from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.terms import ONE, Term, combination, var
from uaproof.kernel.geometry.polyhedra import Plane, integral, reverse
from uaproof.search.budget import Budget
from uaproof.search.construct.circuits import Shape, unit
from uaproof.search.construct.exact.graphs import Graph
from uaproof.search.tools.elimination import solution
from uaproof.search.tools.planes import axes, distinct, formula, height, least_value

_TURNS = 1 << 14
"""The most ways of turning units round that are tried, to do without a linear part."""


class Feature(NamedTuple):
    term: Term
    at: Callable[[Point], fmpq]


def fit(
    graph: Graph, family: Family, shape: Shape, budget: Budget, more: Sequence[Feature] = ()
) -> Term | None:
    """A sum of units, and of `more` features, that agrees with the target on every cell."""
    inputs, samples = graph.chart.inputs, graph.inner_samples()
    is_odd = bool(shape.jump) or len(inputs) == 1
    samples |= graph.edge_samples() if is_odd else {}
    direct = [Feature(ONE, lambda _: fmpq(1))] * family.bias
    if family.skip or not (shape.jump or family.nonnegative):
        direct += [Feature(var(name), _coordinate(i)) for i, name in enumerate(inputs)]
    for planes in _candidates(graph, family, shape):
        budget.tick()
        units = [_unit(plane, inputs, shape) for plane in planes]
        features = [*direct, *units, *more]
        rows = list(dict.fromkeys((*(f.at(p) for f in features), v) for p, v in samples.items()))
        positive = range(family.bias, len(features)) if family.nonnegative else ()
        if not rows or (weights := solution(rows, len(features), positive)) is None:
            continue
        if shape.jump or family.skip or family.nonnegative or more:
            return combination((f.term, w) for f, w in zip(features, weights, strict=True) if w)
        linear = [*weights[family.bias : len(direct)], weights[0] * family.bias]
        used = {p: w for p, w in zip(planes, weights[len(direct) :], strict=True) if w}
        return _absorbed(graph, shape, used, linear, has_bias=family.bias)
    return None


def _coordinate(place: int) -> Callable[[Point], fmpq]:
    return lambda point: point[place]


def _unit(plane: Plane, inputs: Sequence[str], shape: Shape) -> Feature:
    return Feature(unit(formula(plane, inputs)), lambda point: shape(height(plane, point)))


def _candidates(graph: Graph, family: Family, shape: Shape) -> Iterator[list[Plane]]:
    """The breaks; then where two pieces would meet across a gap; then every side of a cell."""
    maps = list(dict.fromkeys(affine for _, affine in graph.cells.values()))
    pairs = combinations(maps if len(maps) <= 12 else (), 2)
    meetings = [integral([a - b for a, b in zip(*pair, strict=True)]) for pair in pairs]
    options = [graph.breaks, distinct([*graph.breaks, *meetings, *graph.planes])]
    for planes in dict.fromkeys(map(tuple, options)):
        usable = [p for p in planes if family.bias or not p[-1]]
        if family.nonnegative:
            rising = [*usable, *(p for p in axes(len(graph.chart.inputs) + 1)[:-1])]
            yield [p for p in (*rising, *_always_on(graph)) if min(p[:-1]) >= 0]
        elif shape.jump:
            yield usable
            yield [*usable, *map(reverse, usable)]
        else:
            yield usable


def _always_on(graph: Graph) -> list[Plane]:
    size = len(graph.chart.inputs)
    found = (_positive(graph, axis[:-1]) for axis in axes(size + 1)[:-1])
    return [plane for plane in found if plane]


def _positive(graph: Graph, normal: Sequence[int]) -> Plane | None:
    """A hyperplane with this normal that is nowhere negative on the cells, if there is one."""
    if (least := least_value(normal, (cell for cell, _ in graph.cells.values()))) is None:
        return None
    lows = [fmpq(), least]
    lows += [height((*normal, 0), p) for p in graph.edge_samples()] if len(normal) == 1 else []
    return (*normal, -int(min(lows).floor()))


def _absorbed(
    graph: Graph, shape: Shape, units: dict[Plane, fmpq], linear: list[fmpq], *, has_bias: bool
) -> Term | None:
    """The same sum with no linear part, and as few units as turning some of them round allows.

    unit(h) - unit(-h) is a multiple of h. What is left takes one more unit, if it is parallel to
    a break or has one sign on the domain, and else two.
    """
    inputs, gain = graph.chart.inputs, sum(shape.slopes, fmpq())
    planes, best = list(units), None
    normals = {integral(list(map(fmpq, p[:-1]))): p for h in planes for p in (h, reverse(h))}
    for turned, rest in islice(_turns(units, linear, gain), _TURNS):
        cost = 0 if not any(rest[:-1]) else 1 if gain and integral(rest[:-1]) in normals else 2
        best = min(best or (3, turned, rest), (cost, turned, rest))
        if not cost:
            break
    cost, turned, rest = best or (2, 0, linear)
    parts = [
        (unit(formula(reverse(p) if turned >> i & 1 else p, inputs)), units[p])
        for i, p in enumerate(planes)
    ]
    if cost:
        normal = integral(rest[:-1])
        ways = (_positive(graph, normal), _positive(graph, reverse(normal)))
        one_sided = next((p for p in ways if p and (has_bias or not p[-1])), None)
        plane = normals[normal] if cost == 1 else one_sided or (*normal, 0)
        scale = next(r / v for r, v in zip(rest, plane, strict=True) if v)
        rest = [rest[-1] - scale * plane[-1]]
        h = formula(plane, inputs)
        if plane is one_sided:
            side = h if shape.slopes[1] else -h
            parts.append((unit(side), scale / (shape.slopes[1] or -shape.slopes[0])))
        elif gain:
            parts += [
                (unit(h), scale / gain),
                (unit(formula(reverse(plane), inputs)), -scale / gain),
            ]
        else:
            return None
    return combination([*parts, (ONE, rest[-1])])


def _turns(
    units: dict[Plane, fmpq], linear: list[fmpq], gain: fmpq
) -> Iterator[tuple[int, list[fmpq]]]:
    """Each set of units to turn round, as bits, with the linear part that is then left."""
    changes = [[gain * weight * v for v in plane] for plane, weight in units.items()]
    turned, rest = 0, linear
    yield turned, rest
    for count in range(1, 1 << len(units) if gain else 0):
        i = (count & -count).bit_length() - 1
        way = -1 if turned >> i & 1 else 1
        turned, rest = turned ^ 1 << i, [r + way * c for r, c in zip(rest, changes[i], strict=True)]
        yield turned, rest
