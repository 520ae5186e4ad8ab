"""Counterexamples, witnesses and probes, moved to numbers that a person can check by hand.

A search stops at the first thing that works, which may be near 1e138. Each of its numbers is then
replaced by the simplest that still works, as Hypothesis shrinks an example. The kernel is the test.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, product

from flint import fmpq

from uaproof.errors import InvalidInput, Rejected, TooLarge
from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.claims.matrices import Matrix
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Exists, Not, Possible, Proposition, opposite_of
from uaproof.kernel.claims.rules.definitions import Definition
from uaproof.kernel.claims.rules.rows import Rows
from uaproof.kernel.claims.rules.witness import Point
from uaproof.kernel.core.functions import RIGID, surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import TRUE, ZERO, Term, all_of, num, subterms
from uaproof.kernel.geometry.polyhedra import primitive
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.search.budget import Answer
from uaproof.search.plan import accepts
from uaproof.search.tools.elimination import null_space
from uaproof.search.tools.rounding import nearest_fraction, nearest_multiple
from uaproof.tactics.claims.witness import Network
from uaproof.tactics.reals.absurd import Absurd

Numbers = tuple[fmpq, ...]

MOST_NUMBERS, MOST_NODES = 24, 400
"""A larger example is no reading matter, however round, and is slow to test."""
MOST_PRODUCTS = 200
"""Weights times rows. Past this nobody checks a network by hand, and few moves keep it right."""
TRIALS = 300
"""Tests that one shrinking may make."""
SMALL = 12
"""A numerator and denominator that add up to no more than this are easy to work with."""
PLAIN_GAP = fmpq(1, 1000)
"""Two sides that are this far apart differ in the digits that a reader looks at."""

_CLOSE = 1000
"""The largest denominator of the fraction from which an irrational number starts."""

_ROUND = [fmpq(*ratio) for ratio in ((1,), (2,), (1, 2), (3,), (4,), (3, 2), (5,), (1, 4), (10,))]
_SIMPLE = [fmpq(), *(sign * value for value in _ROUND for sign in (1, -1))]


def cost(value: fmpq) -> tuple[int, bool]:
    """Smaller for a number that is simpler: 0, 1, -1, 2, -2, 1/2, ..."""
    return int(abs(value.p) + value.q) + (value.q > 1), value < 0


def is_small(values: Sequence[fmpq]) -> bool:
    return all(cost(value)[0] <= SMALL for value in values)


def _simpler(value: fmpq) -> list[fmpq]:
    """The numbers to try in its place, simplest first."""
    near = [nearest_fraction(value, largest) for largest in (1, 2, 4, 10, 100, 1000)]
    digits = (abs(value.p).bit_length() - value.q.bit_length()) * 3 // 10
    scales = [fmpq(10) ** k for k in (digits // 8, digits // 4, digits // 2, digits, digits + 1)]
    tens = [scale if value > 0 else -scale for scale in scales]
    return sorted({v for v in (*_SIMPLE, *near, *tens) if cost(v) < cost(value)}, key=cost)


def _rescaled(start: Numbers) -> Iterator[Numbers]:
    """Small whole numbers in about the same proportions."""
    largest = max(map(abs, start))
    for top in range(1, SMALL):
        yield tuple(nearest_multiple(value * top / largest) for value in start)


def _corners(start: Numbers) -> Iterator[Numbers]:
    """Points that are small in all coordinates at once, for those that cannot move one by one."""
    size = len(start)
    yield from (tuple(fmpq((v > 0) - (v < 0)) * k for v in start) for k in (1, 2))
    values = _SIMPLE[: {1: len(_SIMPLE), 2: 9, 3: 5, 4: 3}.get(size, 2)]
    points = islice(product(values, repeat=size), TRIALS // 2)
    yield from sorted(points, key=lambda point: sum(cost(v)[0] for v in point))


def shrink(start: Numbers, works: Callable[[Numbers], bool], *, anywhere: bool = True) -> Numbers:
    """Numbers that work, each as simple as the others allow, or as the trials reach.

    Large numbers are first all replaced at once: in proportion, or if `anywhere` by any small ones.
    """
    tried: set[Numbers] = set()

    def is_better(candidate: Numbers) -> bool:
        if candidate in tried or len(tried) >= TRIALS:
            return False
        tried.add(candidate)
        with suppress(InvalidInput, Rejected, TooLarge):
            return works(candidate)
        return False

    starts = chain(_corners(start) if anywhere else (), _rescaled(start))
    best = start if is_small(start) else next(filter(is_better, starts), start)
    before = None
    while best != before:
        before = best
        for i in range(len(best)):
            moves = ((*best[:i], value, *best[i + 1 :]) for value in _simpler(best[i]))
            best = next(filter(is_better, moves), best)
    return best


def shrunk(goal: Proposition, answer: Answer) -> Answer:
    """The same answer, with a simpler point or network if it gives one outright."""
    proved, step = goal if answer.truth else opposite_of(goal), answer.proof
    if isinstance(step, Definition) and isinstance(step.proof, Point):
        ((exists, _),) = step.reduce(proved)
        if isinstance(exists, Exists):
            return replace(answer, proof=Definition(_point(exists, step.proof)))
    if isinstance(step, Network) and isinstance(proved, Possible):
        return replace(answer, proof=_network(proved, step))
    return answer


def _point(goal: Exists, step: Point) -> Step:
    condition = surely(all_of(goal.conditions))
    nodes = list(islice(subterms(condition), MOST_NODES + 1))
    if step.roots or step.functions or len(step.values) > MOST_NUMBERS or len(nodes) > MOST_NODES:
        return step
    if (start := _rationals(step.values.values())) is None:
        return step
    if any(t.op == "net" and not t.data[0].is_small for t in nodes):
        return step
    gaps = [t.args[0] - t.args[1] for t in subterms(goal.conditions[-1]) if t.op == "cmp"]

    def at(values: Numbers) -> dict[str, Term]:
        return dict(zip(step.values, map(num, values), strict=True))

    def is_visible(values: Numbers) -> bool:
        return all(_is_clear(normal(gap, at(values))) for gap in gaps)

    must_show = not is_small(start) or is_visible(start)

    def works(values: Numbers) -> bool:
        return normal(condition, at(values)) is TRUE and (not must_show or is_visible(values))

    best = shrink(start, works)
    if not is_small(best):
        best = shrink(best, lambda values: normal(condition, at(values)) is TRUE)
    found = Point(at(best), Absurd())
    return found if at(best) != step.values and accepts(goal, found) else step


def _rationals(values: Iterable[Term]) -> Numbers | None:
    """The values, with a fraction close to each irrational one. None unless all are constants."""
    found = []
    for value in values:
        if value.free or not value.ops <= RIGID or (low := enclose(value).low) is None:
            return None
        found.append(low if value.op == "num" else nearest_fraction(low, _CLOSE))
    return tuple(found)


def _is_clear(gap: Term) -> bool:
    """Whether two sides are equal, or visibly apart."""
    if gap is ZERO or gap.free or not gap.ops <= RIGID:
        return True
    low, high, *_ = enclose(gap)
    return (low is not None and low >= PLAIN_GAP) or (high is not None and high <= -PLAIN_GAP)


def _network(goal: Possible, step: Network) -> Step:
    """Only on a few points, where a network is checked with no search."""
    net = step.network
    is_quick = isinstance(step.proof, Rows) and net.size * (goal.task.size or 0) <= MOST_PRODUCTS
    if not is_quick or net.size > MOST_NUMBERS or any(layer.skip for layer in net.layers):
        return step
    start = tuple(
        fmpq(v)
        for layer in net.layers
        for row, bias in zip(layer.weights.rows, layer.bias, strict=True)
        for v in (*row, bias)
    )

    def built(values: Numbers) -> Network:
        numbers, layers = iter(values), []
        for layer in net.layers:
            rows = [tuple(islice(numbers, len(row) + 1)) for row in layer.weights.rows]
            weights, bias = Matrix([row[:-1] for row in rows]), tuple(row[-1] for row in rows)
            layers.append(replace(layer, weights=weights, bias=bias))
        return replace(step, network=Net(net.inputs, tuple(layers), net.features))

    return (
        step
        if is_small(start)
        else built(shrink(start, lambda v: _fits(goal, built(v)), anywhere=False))
    )


def _fits(goal: Possible, step: Network) -> bool:
    """Whether the network matches, whichever way ties go."""
    outputs = step.network.terms()
    return accepts(goal, step) and not any(
        goal.task.classifies and normal(output, goal.task.row(i)[0]) is ZERO
        for output in outputs
        for i in range(goal.task.size or 0)
    )


def simpler_probes(goal: Possible, step: Annihilate, features: Sequence[Term]) -> Annihilate:
    """The step at rounder points, with the weights that cancel these features there."""
    inputs = goal.task.inputs
    points = [p for p in step.probes if not isinstance(p, int) and all(c.op == "num" for c in p)]
    start = tuple(c.data for point in points for c in point)
    is_movable = len(points) == len(step.probes) and goal.task.outputs == 1
    if not is_movable or len(start) > MOST_NUMBERS or is_small(start):
        return step
    found = {start: step}

    def works(values: Numbers) -> bool:
        probes = [
            tuple(map(num, values[i : i + len(inputs)])) for i in range(0, len(values), len(inputs))
        ]
        rows = [[normal(f, dict(zip(inputs, p, strict=True))) for p in probes] for f in features]
        if not rows or any(entry.op != "num" for row in rows for entry in row):
            return False
        relations = null_space([[entry.data for entry in row] for row in rows])
        weights = primitive(relations[0]) if relations else ()
        for sign in (1, -1) if relations else ():
            kept = [(p, (num(sign * w),)) for p, w in zip(probes, weights, strict=True) if w]
            moved = replace(
                step, probes=tuple(p for p, _ in kept), weights=tuple(w for _, w in kept)
            )
            if accepts(Not(goal), moved):
                found[values] = moved
                return True
        return False

    return found[shrink(start, works, anywhere=False)]
