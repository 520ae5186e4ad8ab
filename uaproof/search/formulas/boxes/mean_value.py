"""Uses of the mean value theorem: increasing functions, and the slope of a whole inequality."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.rules.analysis import MeanValue
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.ranges import flipped
from uaproof.kernel.core.rules.combine import Combine
from uaproof.kernel.core.rules.split import Split
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    ONE,
    POS,
    TRUE,
    ZERO,
    Term,
    all_of,
    call,
    compare,
    fresh,
    has_sign,
    negation,
    substitute,
    subterms,
    var,
)
from uaproof.numeric.floats import Floats, evaluate
from uaproof.numeric.functions import FORMS
from uaproof.search.budget import Budget
from uaproof.search.formulas.boxes.closed_forms import arguments, recognised, recognised_log
from uaproof.search.formulas.boxes.hill_climbing import Points, signs_seen
from uaproof.search.formulas.boxes.nesting import Chain, nested_refutation, nested_split
from uaproof.search.formulas.boxes.subdivision import Stuck
from uaproof.search.tools.polynomials import degree, zero_of
from uaproof.search.tools.rounding import dyadic_near, floor_log2
from uaproof.tactics.reals.absurd import Absurd

_INCREASING = {op for op, forms in FORMS.items() if forms.increasing}
_MOST_PAIRS = 24


@dataclass(frozen=True)
class Inequality:
    """One literal of a state, which seems to be false wherever the `given` conditions hold."""

    state: State
    literal: Term
    given: Sequence[Term]
    sample: Points
    """Points at which `given` holds."""
    stuck: Stuck


def seen(p: Term, sample: Points) -> int:
    """The signs that a term plainly takes in a sample."""
    return int(np.bitwise_or.reduce(signs_seen(normal(p), sample), initial=0)) & ~NIL


def mean_value(
    chain: Chain, f: Term, name: str, ends: Sequence[Term | None], given: Term, signs: int
) -> None:
    """Add the change in f from one end to the other, by the sign of its slope. Raises GaveUp."""
    step = MeanValue(f, name, ends[0], ends[1], given, signs, Absurd(), Absurd(), Absurd())
    total, slope = (nested_refutation(goal, chain.budget) for goal in step.obligations())
    chain.add(lambda then: replace(step, total=total, slope=slope, then=then), step.conclusion())


def increase(chain: Chain, op: str, low: Term, high: Term) -> None:
    """Add that an increasing function keeps the order of two terms."""
    name = fresh("t", low, high)
    given = {"log": compare(low, ">", 0), "sqrt": compare(low, ">=", 0)}.get(op, TRUE)
    mean_value(chain, call(op, var(name)), name, (low, high), given, POS)


def by_order(problem: Inequality, budget: Budget) -> Step:
    """Compare the values of each increasing function by comparing its arguments."""
    state, chain = problem.state, Chain(problem.state, budget)
    atoms = [t for t in subterms(*state.literals()) if t.op in _INCREASING]
    p = problem.literal.args[0]
    if sum(bool(a.free) for a in atoms) == len(p.free) == 1 and degree(p) > 2:
        raise GaveUp("A polynomial in one function is better followed by its slope.")
    special = [(a.op, ONE if a.op == "log" else ZERO, a.args[0]) for a in atoms if a.op != "sqrt"]
    pairs = [(a.op, a.args[0], b.args[0]) for a, b in combinations(atoms[:40], 2) if a.op == b.op]
    ordered = []
    for op, a, b in (*special, *pairs):
        if (a.free or b.free) and (signs := seen(b - a, problem.sample)) != NEG | POS:
            ordered.append((op, b, a) if signs == NEG else (op, a, b))
    for op, low, high in sorted(ordered, key=lambda o: max(o[1].depth, o[2].depth))[:_MOST_PAIRS]:
        with suppress(GaveUp):
            if chain.state.defines(test := compare(low, "<=", high)):
                _settle(chain, test)
                increase(chain, op, low, high)
    if chain.state is state:
        raise GaveUp("No two arguments are in order.")
    return chain.close()


def _settle(chain: Chain, test: Term) -> None:
    """Add a condition whose failure needs no lemma to refute."""
    if chain.state.normal(test) is not TRUE:
        fails = nested_refutation(chain.state.assume(negation(test)), chain.budget, plain=True)
        chain.add(lambda then: Split(test, then, fails), test)


def by_slope(problem: Inequality, budget: Budget) -> Step:
    """Start from an anchor at which the literal is false, and move away from making it true."""
    p, state = problem.literal.args[0], problem.state
    if not p.ops <= RIGID or problem.literal.data == NEG | POS:
        raise GaveUp("The literal has no slope to follow.")
    local = []
    for name in sorted(p.free):
        x = var(name)
        for anchor in _anchors(problem, name):
            offset = evaluate(x - anchor, problem.sample)
            wrong = _wrong_way(problem, name, anchor)
            if wrong is None:
                continue
            if not wrong.any():
                with suppress(GaveUp):
                    if (
                        state.normal(test := compare(x, ">=", anchor)).args
                        and (offset > 0).any()
                        and (offset < 0).any()
                    ):
                        return nested_split(state, test, budget)
                    return _from_anchor(problem, name, anchor, bool((offset > 0).any()), budget)
                wrong = abs(offset) > 2
            if len(p.free) == 1 and not anchor.free and wrong.any():
                local.append((name, anchor, offset[wrong]))
    for name, anchor, offsets in local:
        if (cut := _isolating(problem, name, anchor, offsets)) is not None:
            return nested_split(state, cut, budget)
    raise GaveUp("No anchor serves.")


def _anchors(problem: Inequality, name: str) -> Iterator[Term]:
    """Ends of the variable's range, zeros of arguments, and the point that enclosures missed."""
    p = problem.literal.args[0]
    zeros = (zero_of(q, name) for q in (*arguments(problem.given), *arguments([p])[:4]))
    found = [zero[0] for zero in zeros if zero is not None]
    if abs(near := float(problem.stuck.point.get(name, fmpq()))) < 1e4:
        guesses = recognised(near, 1e-4) + recognised_log(near)
        tight = [a for a in guesses if is_true(substitute(p, {name: a}), "==", ZERO)]
        found += tight or guesses
    found += [var(other) for other in sorted(p.free - {name})[:3]] + [ZERO, ONE]
    for anchor in dict.fromkeys(found):
        if problem.state.defines(substitute(p, {name: anchor}) + anchor):
            yield anchor


def _side(problem: Inequality, sample: Points) -> int:
    """The sign that the literal's term is to be shown to have, or else to be 0."""
    wanted = (NEG | POS) & ~problem.literal.data
    return wanted if wanted != NEG | POS else seen(problem.literal.args[0], sample) & POS or NEG


def _wrong_way(problem: Inequality, name: str, anchor: Term) -> NDArray[np.bool_] | None:
    """The points on the way to which the term turns back, unless the anchor itself is bad."""
    p, sample = problem.literal.args[0], problem.sample
    start, slope = evaluate(anchor, sample), normal(derivative(p, name))
    wrong = np.zeros(start.shape, dtype=bool)
    for way in (1, -1):
        chosen = way * (sample[name] - start) > 0
        part = {n: values[chosen] for n, values in sample.items()}
        side = _side(problem, part)
        if seen(substitute(p, {name: anchor}), part) & ~side:
            return None
        for share in (1, 0.7, 0.3, 0.05):
            between = part | {name: start[chosen] + share * (part[name] - start[chosen])}
            wrong[chosen] |= signs_seen(slope, between) == (flipped(side) if way > 0 else side)
    return wrong


def _from_anchor(problem: Inequality, name: str, anchor: Term, above: bool, budget: Budget) -> Step:
    p, state, chain = problem.literal.args[0], problem.state, Chain(problem.state, budget)
    side, start = _side(problem, problem.sample), normal(substitute(p, {name: anchor}))
    ends = (anchor, var(name)) if above else (var(name), anchor)
    _settle(chain, compare(ends[0], "<=", ends[1]))
    strict = bool(problem.literal.data & NIL)
    clear = bool((signs_seen(start, problem.sample) == side).all())
    wanted = has_sign(start, side if strict and clear else side | NIL)
    if state.normal(wanted) is not TRUE:
        chain.exclude([*problem.given, negation(wanted)])
    slope = (side if above else flipped(side)) | NIL * (clear or not strict)
    moving = fresh("t", *state.conditions(), anchor)
    mean_value(
        chain, substitute(p, {name: var(moving)}), moving, ends, all_of(problem.given), slope
    )
    return chain.close(Combine(((fmpq(1), (p,)), (fmpq(-1), (p - start,)))))


def _isolating(problem: Inequality, name: str, anchor: Term, wrong: Floats) -> Term | None:
    """A test that cuts off the part around the anchor, where boxes fail and the slope serves."""
    start = float(evaluate(anchor, {}))
    nearest = float(wrong[np.argmin(abs(wrong))])
    reach = 2.0 ** floor_log2(min(abs(nearest) / 2, 1))
    if abs(float(problem.stuck.point[name]) - start) >= 1e-3 or reach <= 1e-3:
        return None
    return compare(var(name), ">=", dyadic_near(start + np.sign(nearest) * reach, reach / 4))
