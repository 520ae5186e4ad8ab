"""What enclosures cannot show: bounds that are attained, and bounds in many unbounded variables."""

from contextlib import suppress
from functools import reduce
from itertools import combinations

import numpy as np
from flint import fmpq

from uaproof.errors import GaveUp, TooLarge
from uaproof.kernel.analysis import laws
from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, linear, monic, summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    ONE,
    POS,
    ZERO,
    Term,
    all_of,
    call,
    compare,
    fresh,
    has_sign,
    negation,
    num,
    rewrite,
    substitute,
    subterms,
    var,
)
from uaproof.numeric.floats import evaluate
from uaproof.search.budget import Budget
from uaproof.search.formulas.abstraction import replaced, within
from uaproof.search.formulas.boxes.closed_forms import arguments, has_analytic_call
from uaproof.search.formulas.boxes.hill_climbing import Space
from uaproof.search.formulas.boxes.mean_value import Inequality, increase, seen
from uaproof.search.formulas.boxes.nesting import Chain, entering, nested_split
from uaproof.search.formulas.boxes.subdivision import Stuck
from uaproof.search.formulas.powers import in_powers
from uaproof.search.methods import first_answer
from uaproof.search.plan import ANALYTIC_LEMMAS

_LARGEST = 150
"""Nodes in a literal."""


def refute(state: State, stuck: Stuck, budget: Budget) -> Step | None:
    with entering(state) as allowed:
        literals = state.literals()
        sizes = {c: len(list(subterms(c))) for c in literals if has_analytic_call(c)}
        targets = sorted((c for c in sizes if sizes[c] <= _LARGEST), key=sizes.__getitem__)
        if not allowed or not targets or "smooth" in all_of(literals).ops:
            return None
        space = Space(state, sorted(all_of(literals).free))
        points = space.draw(400 * min(len(space.names), 8), far=False)
        points[::7] *= 10
        sample, algebraic = space.named(points), [c for c in literals if c not in sizes]

        def posed(literal: Term, given: list[Term]) -> Inequality | None:
            """The problem, if no sampled point satisfies the literal along with the given ones."""
            inside = evaluate(all_of(given), sample) & np.isfinite(
                evaluate(literal.args[0], sample)
            )
            kept = {name: values[inside] for name, values in sample.items()}
            signs = seen(literal.args[0], kept)
            promising = inside.any() and not signs & literal.data and signs != NEG | POS
            return Inequality(state, literal, given, kept, stuck) if promising else None

        problems = [found for c in targets if (found := posed(c, algebraic))]
        for test in () if problems or len(targets) < 2 else _orderings(state, targets):
            cases = ([*algebraic, case] for case in (test, negation(test)))
            if all(any(posed(c, given) for c in targets) for given in cases):
                with suppress(GaveUp):
                    return nested_split(state, test, budget)
                return None
        others = (posed(c, given) for c in targets for given in _rest(literals, c))
        problems = (problems or [found for found in others if found])[:2]
        for method in ANALYTIC_LEMMAS:
            for problem in problems:
                if isinstance(proof := first_answer([method], problem, budget, TooLarge), Step):
                    return proof
    return None


def _rest(literals: list[Term], literal: Term) -> list[list[Term]]:
    """The other literals. No sampled point meets an equation, so it is weakened each way."""
    others = [c for c in literals if c is not literal]
    if literal.data == NIL or all(c.data != NIL for c in others):
        return [others]
    return [
        [has_sign(c.args[0], NIL | side) if c.data == NIL else c for c in others]
        for side in (NEG, POS)
    ]


def _orderings(state: State, literals: list[Term]) -> list[Term]:
    """Open comparisons of the first few arguments, with each other and with 0."""
    inner = [a for a in arguments([c.args[0] for c in literals])[:4] if not has_analytic_call(a)]
    tests = [compare(a, ">", b) for a, b in combinations([*inner, ZERO], 2)]
    return [test for test in tests if state.defines(test) and state.normal(test).args]


def on_the_circle(problem: Inequality, budget: Budget) -> Step:
    """Write the waves as polynomials in one sine and cosine, and name those."""
    p, chain = problem.literal.args[0], Chain(problem.state, budget)
    waves = [t for t in subterms(p) if t.op in ("sin", "cos") and t.free]
    parts = [monic(wave.args[0]) for wave in waves]
    if len(waves) < 2 or len({core for _, core, _ in parts}) > 1:
        raise GaveUp("There are no waves of one angle.")
    unit = reduce(fmpq.gcd, [scale for scale, _, _ in parts])
    angle, s, c = parts[0][1] * unit, var(fresh("s", p)), var(fresh("c", p))
    values = {}
    for wave, (scale, _, shift) in zip(waves, parts, strict=True):
        if abs(scale / unit) > 8:
            raise GaveUp("The powers are too high.")
        sine, cosine, turn = call("sin", shift), call("cos", shift), s if scale > 0 else -s
        for _ in range(abs(int((scale / unit).p))):
            sine, cosine = normal(sine * c + cosine * turn), normal(cosine * c - sine * turn)
        values[wave] = sine if wave.op == "sin" else cosine
    q = p
    for op in ("sin", "cos"):
        q = rewrite(q, op, lambda t: values.get(t, t))
    use = {s.data: call("sin", angle), c.data: call("cos", angle)}
    if not q.free <= use.keys():
        raise GaveUp("More than the angle matters.")
    chain.identify(p, substitute(q, use))
    chain.identify(substitute(s**2 + c**2, use), ONE)
    chain.exclude([compare(s**2 + c**2, "==", 1), has_sign(q, problem.literal.data)], use)
    return chain.close()


def by_laws_alone(problem: Inequality, budget: Budget) -> Step:
    return by_laws(problem, budget, plain=True)


def by_laws(problem: Inequality, budget: Budget, *, plain: bool = False) -> Step:
    """Restate the literal in powers of a few exponentials, without logs if they are summands."""
    state, chain = problem.state, Chain(problem.state, budget)
    p, signs = problem.literal.args[0], problem.literal.data
    q = laws.simplified(p, state)
    logs = [abs(c) for m, c in summands(q) if m.op == "log" and m.free]
    weighted = any(
        m.op == "mul" and "log" in m.ops and has_analytic_call(m) for m, _ in summands(q)
    )
    if logs and signs != NEG | POS and not weighted:
        p = linear([(p, 1 / reduce(fmpq.gcd, logs))])
        for ends, side in (((ZERO, p), NEG), ((p, ZERO), POS)):
            if not signs & side:
                increase(chain, "exp", *ends)
        p = call("exp", p) - 1
        q = laws.simplified(p, state)
    q = in_powers([q])[0]
    if q is problem.literal.args[0]:
        raise GaveUp("The laws change nothing.")
    bare = {frozenset(f for f in factors(m) if f[0].op == "var") for m, _ in summands(q)}
    if plain and len(bare) > 1:
        raise GaveUp("The variables also occur outside the functions.")
    if plain and not _is_algebra(q):
        raise GaveUp("The functions are not independent.")
    chain.identify(p, q)
    chain.exclude([*problem.given, has_sign(q, signs)], plain=plain)
    return chain.close()


def _is_algebra(q: Term) -> bool:
    """Whether the functions are about as free as the variables, and no root of a number is used."""
    calls = [t for t in subterms(q) if t.op in ANALYTIC]
    if len(q.free) == 1 and sum(t.op != "sqrt" for t in calls if t.free) > 1:
        return False
    nested = any(map(has_analytic_call, arguments([q])))
    return not nested and all(t.free or t.op != "sqrt" for t in calls)


def in_logarithms(problem: Inequality, budget: Budget) -> Step:
    """Write a positive variable as exp(u), which turns what happens near 0 into a tail."""
    p, chain = problem.literal.args[0], Chain(problem.state, budget)
    name = min(p.free)
    x, u = var(name), var(fresh("u", p))
    low, high, *_ = problem.state.box(name)
    lost = problem.stuck.point.get(name, 1) < fmpq(1, 10**9)
    if p.free != {name} or low != 0 or not lost or call("log", x) not in subterms(p):
        raise GaveUp("No variable is lost near 0.")
    q = laws.simplified(substitute(p, {name: call("exp", u)}))
    conditions = [has_sign(q, problem.literal.data)]
    if high is not None:
        increase(chain, "log", x, num(high))
        conditions.append(compare(u, "<=", call("log", high)))
    chain.identify(p, substitute(q, {u.data: call("log", x)}))
    chain.exclude(conditions, {u.data: call("log", x)})
    return chain.close()


def by_inner_value(problem: Inequality, budget: Budget) -> Step:
    """Name an inner function, such as exp(x), if the variables occur nowhere else."""
    p, chain = problem.literal.args[0], Chain(problem.state, budget)
    u = var(fresh("u", p))
    for q in (p, laws.simplified(p, problem.state)):
        for atom in (t for t in subterms(*arguments([q])) if t.op in ANALYTIC and t.free):
            if (named := replaced(q, {atom: u})).free == u.free:
                bounds = within(u, problem.state.range(atom))
                if q is not p:
                    chain.identify(p, q)
                chain.exclude([has_sign(named, problem.literal.data), *bounds], {u.data: atom})
                return chain.close()
    raise GaveUp("No inner function carries the variables.")
