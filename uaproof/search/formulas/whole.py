"""Floors with too many values to visit: branch and bound on whole combinations of them.

The linear relaxation is mostly unbounded, and branching on one floor would never end. So it
branches only on the combinations that the relaxation bounds, such as floor(x) - floor(y) for y <= x
< y + 2. Once they are all whole, the relaxation has a whole solution too.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import combinations
from math import lcm
from typing import TypeVar

from flint import fmpq, fmpz_mat

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.core.functions import ANALYTIC, defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, linear, summands
from uaproof.kernel.core.rules.combine import Combine
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import (
    ANY,
    BINDERS,
    NEG,
    NIL,
    ONE,
    POS,
    TRUE,
    Term,
    all_of,
    any_of,
    call,
    combination,
    compare,
    fresh,
    negation,
    num,
    product,
    var,
)
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas import algebra
from uaproof.search.formulas.abstraction import (
    Abstraction,
    broken_test,
    linear_facts,
    outer_terms,
    replaced,
)
from uaproof.search.formulas.boxes import extremes
from uaproof.search.formulas.boxes.nesting import Chain
from uaproof.search.formulas.cases import Model, cancels, each_case, first_literal, solve, split
from uaproof.search.formulas.periods import by_periods
from uaproof.search.formulas.relax import Fact, constraint, relax, unknowns, value_in
from uaproof.search.guards import is_analytic, operators
from uaproof.search.tools.elimination import null_space
from uaproof.search.tools.polynomials import degree
from uaproof.search.tools.simplex import Constraint, Farkas, feasible
from uaproof.tactics.reals.whole import WholeCut, is_whole

_NAMED = ANALYTIC.keys() - {"sqrt"} | {"floor", "pi", "smooth"}
_DEEPEST = 16
"""Cuts on one path that need not lead anywhere, since the conditions are not linear."""
_LARGEST_MODULUS, _MOST_FACTS = 16, 30
_EFFORT = 500_000
"""z3's own steps in the search for a solution."""
_MOST_SECONDS = 2
"""Seconds: z3 does not count all its steps in nonlinear whole numbers."""
_depth: ContextVar[int] = ContextVar("depth", default=0)
_has_periods: ContextVar[bool] = ContextVar("has_periods", default=False)
"""Whether the values of waves have been added on this path."""
T = TypeVar("T")


def attempt(state: State, budget: Budget) -> Step | Sample | None:
    floors = [t for t in outer_terms(*state.conditions()) if t.op == "floor"]
    if any(t.ops & BINDERS for t in floors):
        return None
    for t in floors:
        if not state.defines(t):
            return split(state, first_literal(state.normal(defined(t))), budget)
    if values := {t: k for t in floors if not t.free and (k := _value(state, t))}:
        return _with_values(state, values, budget)
    if not any(t.free for t in floors):
        return None
    if not _has_periods.get() and "pi" in operators(state):
        with _setting(_has_periods, True):
            if chain := by_periods(state, [*_whole_variables(state), *floors], budget):
                return chain.solve()
    facts = linear_facts(state)
    facts = linear_facts(state, list(_in_floors(state, facts)))
    if isinstance(model := relax(facts), Combine):
        return model
    if (test := broken_test(state, model)) is not None:
        return split(state, test, budget)
    bounded = _bounded_combinations(facts)
    for p in bounded:
        if (value := value_in(p, model)).q != 1:
            return _cut(state, p, value, budget)
    find = extremes.beyond_floats if is_analytic(state) else _by_z3
    if not _depth.get() and (sample := find(state, budget)):
        return sample
    if _depth.get() >= _DEEPEST:
        return None
    with _setting(_depth, _depth.get() + 1):
        return _nonlinear(state, floors, bounded, model, budget)


@contextmanager
def _setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def _value(state: State, floor: Term) -> Term | None:
    """The floor of a constant, if it can be told."""
    if (high := enclose(floor).high) is None:
        return None
    values = (num(high), num(high - 1))
    return next((k for k in values if state.normal(_rounds_to(floor.args[0], k)) is TRUE), None)


def _rounds_to(t: Term, k: Term) -> Term:
    return all_of([compare(t, ">=", k), compare(t, "<", k + 1)])


def _with_values(state: State, values: dict[Term, Term], budget: Budget) -> Step | Sample:
    found = solve(State.of(replaced(c, values) for c in state.conditions()), budget)
    if isinstance(found, Sample):
        return found
    chain, u = Chain(state, budget), var("u")
    for floor, k in values.items():
        chain.exclude([_rounds_to(u, k), compare(call("floor", u), "!=", k)], {"u": floor.args[0]})
    return chain.ending_in(Abstraction(chain.state, values.__contains__).refute(budget))


def _whole_variables(state: State) -> dict[Term, Term]:
    """The variables that an equation shows to be whole, each with that equation's side."""
    found = {}
    for p in (c.args[0] for c in state.literals() if c.data == NIL):
        match [(m, c) for m, c in summands(p) if not is_whole(m)]:
            case [(m, scale)] if m.op == "var" and all((c / scale).q == 1 for _, c in summands(p)):
                found[m] = p
    return found


def _in_floors(state: State, facts: Sequence[Fact]) -> Iterator[Fact]:
    """Multiples of equations, which turn products of whole variables into products of floors."""
    equations = _whole_variables(state)
    waiting = list(unknowns(f.value for f in facts)) if equations else []
    for m in waiting:
        v = next((atom for atom, n in factors(m) if atom in equations and n > 0), None)
        if v is not None and v is not m and state.defines(rest := normal(m / v)):
            equation = Fact((equations[v],), equations[v], NIL)
            yield (fact := algebra.times(equation, Fact((rest,), rest, ANY)))
            waiting += [new for new in unknowns([fact.value]) if new not in waiting]


def _bounded_combinations(facts: Sequence[Fact]) -> list[Term]:
    """A short basis of the whole combinations of floors that the relaxation bounds."""
    monomials = unknowns(f.value for f in facts)
    whole = [m for m in monomials if is_whole(m)]
    cone = [constraint(f.value, f.signs | NIL, monomials)._replace(constant=fmpq()) for f in facts]
    rays = _directions(cone, len(monomials))
    # The short vectors of this lattice that end in zeros are those at right angles to every ray.
    ends = [[ray[monomials[m]] for ray in rays] for m in whole]
    heavy = 2 ** (len(whole) + 32)
    rows = [[int(m is other) for other in whole] for m in whole]
    rows = [row + [heavy * e for e in end] for row, end in zip(rows, ends, strict=True)]
    short = [[int(e) for e in row] for row in fmpz_mat(rows).lll().tolist()] if rows else []
    return [linear(zip(whole, r, strict=False)) for r in short if not any(r[len(whole) :])]


def _directions(cone: Sequence[Constraint], size: int) -> list[list[int]]:
    """Whole vectors that span the same space as a cone does."""
    tight = [c for c in cone if c.signs != NIL]
    while tight:
        ways = [-1 if c.signs & NEG else 1 for c in tight]
        columns = zip(*(c.weights for c in tight), strict=True)
        slack = [sum((a * w for a, w in zip(col, ways, strict=True)), fmpq()) for col in columns]
        ray = feasible([*cone, Constraint(slack, fmpq(), POS)], size)
        if isinstance(ray, Farkas):
            break
        tight = [c for c in tight if not sum(a * x for a, x in zip(c.weights, ray, strict=True))]
    rows = [[fmpq()] * size, *(list(c.weights) for c in cone if c.signs == NIL or c in tight)]
    return null_space(rows)


def _cut(state: State, p: Term, near: fmpq, budget: Budget) -> Step | Sample:
    """Solve the cases in which a whole term is at most a number, and above it."""
    value = linear([(p, 1), (ONE, -fmpq(near.floor()))])
    found = each_case(state, (compare(value, "<=", 0), compare(value, ">=", 1)), budget)
    return found if isinstance(found, Sample) else WholeCut(value, *found)


def _by_z3(state: State, budget: Budget) -> Sample | None:
    import z3

    from uaproof.search.tools.smt import Translator, checked

    conditions, translate = state.conditions(), Translator()
    solver = translate.solver([*conditions, *map(defined, conditions)], _EFFORT)
    if (opinion := checked(solver, _MOST_SECONDS)) == z3.unsat:
        budget.note(
            "z3 believes that there is no exception in whole numbers, but that is no proof."
        )
    if opinion != z3.sat or not translate.is_exact:
        return None
    values = {name: num(v) for name, v in translate.point(solver.model()).items()}
    return Sample(values) if normal(all_of(conditions), values) is TRUE else None


def _nonlinear(
    state: State, floors: Sequence[Term], bounded: Sequence[Term], model: Model, budget: Budget
) -> Step | Sample | None:
    """Try remainders; then take the floors for reals, and cut off a solution that is not whole."""
    if proof := _by_products(state) or _by_remainders(state, floors, budget):
        return proof
    if is_analytic(state):
        with suppress(GaveUp):
            return Abstraction(state, lambda t: t.op in _NAMED).refute(budget)
    reals = Abstraction(state, lambda t: t.op == "floor")
    with suppress(GaveUp):
        if isinstance(found := reals.solve(budget), Step):
            return found
        values = {p: normal(reals.named(p), found.values) for p in _whole_terms(state, floors)}
        broken = {p: v.data for p, v in values.items() if v.op == "num" and v.data.q != 1}
        # A term between 0 and 1 is likely to be one that the conditions keep there.
        if (p := min(broken, key=lambda p: abs(broken[p]) > 1, default=None)) is not None:
            return _cut(state, p, broken[p], budget)
    for p in bounded:  # An equation lets algebra cancel a combination.
        low, high, *_ = state.range(p)
        if low is None or low != high:
            near = value_in(p, model)
            return _cut(state, p, near - int(near == high), budget)
    return None


def _by_products(state: State) -> Step | None:
    """One sum of the facts without their denominators, and of their products."""
    cleared = (algebra.cleared(state, fact) for fact in linear_facts(state))
    facts = [fact for fact in cleared if isinstance(fact, Fact)]
    with suppress(GaveUp):
        if len(facts) <= _MOST_FACTS:
            proof = relax([*facts, *algebra.products(state, facts, 2)], algebra.PIVOTING)
            return proof if isinstance(proof, Combine) and cancels(proof, state) else None
    return None


def _whole_terms(state: State, floors: Sequence[Term]) -> Iterator[Term]:
    """What a proof by hand would round: facts without denominators, and sums of two of them."""
    equations = _whole_variables(state).items()
    same = {v: normal(v - p / dict(summands(p))[v]) for v, p in equations}
    facts = (algebra.cleared(state, fact) for fact in linear_facts(state))
    sides = [normal(_outside_floors(f.value, same)) for f in facts if isinstance(f, Fact)]
    pairs = [*combinations(floors, 2), *combinations(sides[:_MOST_FACTS], 2)]
    sums = (linear([(a, 1), (b, sign)]) for a, b in pairs for sign in (-1, 1))
    for p in dict.fromkeys([*sides, *sums, *floors]):
        if p.op != "num" and all(c.q == 1 and is_whole(m) for m, c in summands(p)):
            yield p


def _outside_floors(p: Term, values: dict[Term, Term]) -> Term:
    return combination(
        (product((values.get(a, a), n) for a, n in factors(m)), c) for m, c in summands(p)
    )


def _by_remainders(state: State, floors: Sequence[Term], budget: Budget) -> Step | None:
    """Write a whole variable by its quotient and remainder, if its products are divided."""
    parts = [(m, c) for t in floors for m, c in summands(t.args[0]) if degree(m) > 1]
    for v in _whole_variables(state):
        modulus = lcm(*(int(c.q) for m, c in parts if dict(factors(m)).get(v, 0) > 0))
        if 1 < modulus <= _LARGEST_MODULUS:
            # A state eliminates the last variable by name, which is to be v.
            chain, k = Chain(state, budget), var(fresh("K", *state.conditions()))
            quotient = call("floor", v / modulus)
            cases = any_of(compare(v, "==", modulus * k + r) for r in range(modulus))
            whole = compare(call("floor", k), "==", k)
            known = [compare(call("floor", v), "==", v), compare(quotient, "==", k)]
            with suppress(GaveUp):
                chain.exclude([compare(call("floor", quotient), "!=", quotient)])
                chain.exclude([*known, negation(cases)], {k.data: quotient})
                chain.exclude([*state.literals(), cases, whole], {k.data: quotient})
                return chain.close()
    return None
