"""Several hidden layers that equal a piecewise-affine target."""

from collections.abc import Callable, Sequence
from heapq import heapify, heappop, heappush
from itertools import combinations, islice

from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.core.functions import DERIVED
from uaproof.kernel.core.normal import normal, opposite
from uaproof.kernel.core.rules.combine import Combine
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    POS,
    Term,
    combination,
    has_sign,
    product,
    subterms,
    total,
)
from uaproof.kernel.geometry.polyhedra import Plane, cells, integral, plane_of
from uaproof.search.budget import Budget
from uaproof.search.construct.circuits import Shape, conjunction, depth, unit
from uaproof.search.construct.exact.graphs import Graph
from uaproof.search.construct.exact.shallow import Feature
from uaproof.search.formulas.relax import facts_of, relax
from uaproof.search.tools.elimination import independent, null_space
from uaproof.search.tools.flats import Chart
from uaproof.search.tools.planes import formula, height

_MOST_CASES = 2000
_MOST_HATS = 300
_MOST_PIECES = 40


def extreme(values: Sequence[Term], way: int, shape: Shape) -> Term:
    """The largest (way = 1) or the least (-1) of some sums of units, two at a time."""
    queue = [(depth(value), i, value) for i, value in enumerate(values)]
    heapify(queue)
    while len(queue) > 1:
        (_, _, a), (_, i, b) = heappop(queue), heappop(queue)
        both = a + way * shape.relu(way * (b - a))
        heappush(queue, (depth(both), i, both))
    return queue[0][2]


def by_excesses(values: Sequence[Term], way: int, shape: Shape) -> Term:
    """As `extreme`: the first value, and the most by which another passes it.

    An excess is not negative, so one unit carries it through a layer where a value needs two.
    """
    excesses = [shape.relu(way * (value - values[0])) for value in values[1:]]
    return values[0] + way * extreme(excesses, 1, shape) if excesses else values[0]


def as_written(
    target: Term, shape: Shape, choose: Callable[[Sequence[Term], int, Shape], Term] = extreme
) -> Term | None:
    """The formula itself, if it is built from affine maps, max, min, abs and rectifiers."""
    done: dict[Term, Term] = {}

    def operands(t: Term, op: str) -> list[Term]:
        return [x for a in t.args for x in operands(a, op)] if t.op == op else [visit(t)]

    def visit(t: Term) -> Term:
        return done.get(t) or done.setdefault(t, translate(t))

    def translate(t: Term) -> Term:
        if t.op in ("num", "var"):
            return t
        if t.op == "sum":
            return combination(zip(map(visit, t.args), t.data, strict=True))
        if t.op == "relu":
            return shape.relu(visit(t.args[0]))
        if t.op in ("max", "min"):
            return choose(operands(t, t.op), 1 if t.op == "max" else -1, shape)
        if t.op == "abs" and shape.is_even:
            return combination([(unit(visit(t.args[0])), 1 / shape.slopes[1])])
        if t.op == "abs":
            return shape.relu(visit(t.args[0])) + shape.relu(-visit(t.args[0]))
        if t.op == "leaky_relu":
            return visit(DERIVED[t.op](*t.args))
        if t.op == "net":
            return visit(t.data[0].unfolded(t.args)[t.data[1]])
        varying = (
            [(a, n) for a, n in zip(t.args, t.data, strict=True) if a.free] if t.op == "mul" else []
        )
        if len(varying) == 1 and varying[0][1] == 1:
            scale = normal(
                product((a, n) for a, n in zip(t.args, t.data, strict=True) if not a.free)
            )
            if scale.op == "num":
                return combination([(visit(varying[0][0]), scale.data)])
        raise GaveUp("The formula has another operator.")

    try:
        return visit(target)
    except GaveUp:
        return None


def hats(graph: Graph, shape: Shape) -> list[Feature]:
    """Two-layer features for kinks that end: relu(min(a, b)), where a = b is a third hyperplane.

    In the plane, these and single units span the continuous functions on the cells.
    """
    found = []
    for triple in islice(combinations(graph.breaks, 3), 20_000):
        relations = null_space(list(zip(*triple, strict=True)))
        if len(relations) == 1 and len(independent(p[:-1] for p in triple)) == 2:
            first, second, _ = relations[0]
            a, b = tuple(first * v for v in triple[0]), tuple(-second * v for v in triple[1])
            found.append(_hat(a, b, graph.chart.inputs, shape))
    return found[:_MOST_HATS]


def _hat(a: Plane, b: Plane, inputs: Sequence[str], shape: Shape) -> Feature:
    def at(point: Point) -> fmpq:
        return max(fmpq(), min(height(a, point), height(b, point)))

    return Feature(shape.relu(extreme([formula(a, inputs), formula(b, inputs)], -1, shape)), at)


def lattice(graph: Graph, shape: Shape) -> Term | None:
    """The largest, over the cells, of the least of the pieces that are nowhere below it there.

    That is the target if it is continuous and the domain is convex.
    """
    maps = list(dict.fromkeys(affine for _, affine in graph.cells.values()))
    if not 0 < len(maps) <= _MOST_PIECES:
        return None
    groups = set()
    for cell, own in graph.cells.values():
        gaps = [integral([a - b for a, b in zip(other, own, strict=True)]) for other in maps]
        for signs, _ in cells(cell, gaps):
            groups.add(frozenset(i for i, sign in enumerate(signs) if sign != NEG))
    least = sorted(sorted(g) for g in groups if not any(other < g for other in groups))
    pieces = [formula(affine, graph.chart.inputs) for affine in maps]
    return extreme([extreme([pieces[i] for i in g], -1, shape) for g in least], 1, shape)


def table_of_cases(chart: Chart, output: int, shape: Shape, budget: Budget) -> Term | None:
    """For step units: one in the second layer for each case in which the target is not 0."""
    target, parts = chart.target(output), list[tuple[Term, fmpq]]()
    stack: list[tuple[State, list[Term]]] = [(State(), [])]
    for _ in range(_MOST_CASES):
        if not stack:
            return combination(parts)
        budget.tick()
        state, tests = stack.pop()
        if state.absurd or isinstance(relax(facts_of(state)), Combine):
            continue
        value = state.normal(target)
        if value.op == "num":
            parts += [(conjunction([_bit(t, chart, shape) for t in tests]), value.data)] * bool(
                value.data
            )
            continue
        open_tests = (t for t in subterms(value) if t.op in ("cmp", "relu"))
        test = next((t for t in open_tests if plane_of(t.args[0], chart.inputs)), None)
        if test is None:
            return None
        test = test if test.op == "cmp" else has_sign(test.args[0], POS)
        stack += [(state.assume(case), [*tests, case]) for case in (opposite(test), test)]
    return None


def _bit(test: Term, chart: Chart, shape: Shape) -> Term:
    """1 where the sign of an affine formula is among the test's, else 0."""
    h = formula(plane_of(test.args[0], chart.inputs) or (), chart.inputs)
    above, below = (1 - unit(-h), 1 - unit(h)) if shape.middle else (unit(h), unit(-h))
    parts = {POS: above, NEG: below, NIL: 1 - above - below}
    return total(part for sign, part in parts.items() if test.data & sign)
