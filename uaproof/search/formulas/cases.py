"""Case analysis: split until each case is contradictory or has a solution."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from uaproof.errors import GaveUp, Rejected, TooLarge
from uaproof.kernel.claims.propositions import Exists
from uaproof.kernel.claims.rules.witness import Point
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import Knowledge, normal
from uaproof.kernel.core.polynomials import monic, summands
from uaproof.kernel.core.rules.combine import Combine
from uaproof.kernel.core.rules.split import Split, Unfold
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step, denied
from uaproof.kernel.core.terms import (
    BINDERS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    compare,
    negation,
    num,
    substitute,
    subterms,
)
from uaproof.search import plan
from uaproof.search.budget import Answer, Budget, Sample, give_up
from uaproof.search.formulas.relax import facts_of, relax
from uaproof.search.guards import CASES, conditions_of, operators, state_of, variables
from uaproof.search.methods import first_answer
from uaproof.search.tools.rounding import nearest_multiple
from uaproof.tactics.reals.absurd import Absurd

_MOST_UNFOLDED = 100_000
"""Writing out more weights takes the time and memory of a whole run, and decides nothing."""
Model = dict[Term, fmpq]
_BESIDE = fmpq(1, 10)
_FEW_VALUES = 32
"""A floor with no more values than this is split into them."""


def attempt(goal: Exists, budget: Budget) -> Answer:
    try:
        return answer_from(goal, solve(state_of(goal), budget), budget)
    except RecursionError as error:  # It visits the values of a floor for ever.
        raise give_up(budget, "The case analysis did not end; try a bounded domain.") from error


def answer_from(goal: Exists, found: Step | Sample, budget: Budget) -> Answer:
    """The answer that a refutation or a sample gives. Raises GaveUp."""
    if isinstance(found, Step):
        return Answer(False, found)
    names = sorted(frozenset().union(*(c.free for c in goal.conditions)))
    sample = Sample({n: found.values.get(n, ZERO) for n in names}, found.functions, found.roots)
    try:
        for candidate in (*_simpler(goal, sample), sample):
            with suppress(GaveUp):
                return Answer(True, confirm(goal, candidate, budget))
    except TooLarge:  # A huge whole exponent is multiplied out, while one beside it is enclosed.
        beside = {name: value + _BESIDE for name, value in sample.values.items()}
        with suppress(GaveUp):
            return Answer(True, confirm(goal, replace(sample, values=beside), budget))
    raise give_up(budget, "A point was found, but the conditions could not be checked there.")


def confirm(goal: Exists, sample: Sample, budget: Budget) -> Point:
    """The proof that a sample is a solution. Raises GaveUp."""
    point = Point(sample.values, Absurd(), sample.functions, sample.roots)
    proof = solve(State.of(denied(point.obligation(goal), Exists).conditions), budget)
    if isinstance(proof, Sample):
        raise GaveUp("The point is no solution.")
    return Point(sample.values, proof, sample.functions, sample.roots)


def _simpler(goal: Exists, sample: Sample) -> Iterator[Sample]:
    """The sample with rounder coordinates, if it is plainly still a solution."""
    values = dict(sample.values)
    if sample.functions or any(v.op != "num" for v in values.values()) or len(values) > 12:
        return
    conditions = [c for condition in goal.conditions for c in (defined(condition), condition)]
    for name, value in sample.values.items():
        scales = [d for d in (1, 2, 4, 10, 100, 10**3, 10**4, 10**6, 10**9) if d < value.data.q]
        nearby = [num(nearest_multiple(value.data, fmpq(1, d))) for d in scales]
        for candidate in dict.fromkeys(nearby):
            if all(normal(c, values | {name: candidate}) is TRUE for c in conditions):
                values[name] = candidate
                break
    if values != sample.values:
        yield Sample(values)


def solve(state: State, budget: Budget) -> Step | Sample:
    """A refutation of the state, or one of its points. Raises GaveUp.

    The sample gives the variables of the state, solved ones too; any others are free.
    """
    budget.tick()
    if state.absurd:
        return Absurd()
    found = _solve(state, budget)
    if isinstance(found, Step):
        return found
    values = dict(found.values)
    for value in state.solved.values():
        values |= {name: ZERO for name in value.free if name not in values}
    values |= {name: normal(substitute(v, values)) for name, v in state.solved.items()}
    return Sample(values, found.functions, found.roots)


def refutation_of(state: State, budget: Budget) -> Step | None:
    """None if the state has a solution, or is undecided."""
    with suppress(GaveUp):
        return found if isinstance(found := solve(state, budget), Step) else None
    return None


def solution_of(state: State, budget: Budget) -> Sample | None:
    """None if the state has no solution, or is undecided."""
    with suppress(GaveUp):
        return found if isinstance(found := solve(state, budget), Sample) else None
    return None


def _solve(state: State, budget: Budget) -> Step | Sample:
    if special := _first_found(plan.BEFORE_RELAXING, state, budget):
        return special
    if "net" in operators(state) and not state.unfolds:
        return unfolding(state, budget)
    model = relax(facts_of(state))
    if isinstance(model, Combine):
        return model
    conditions, names = conditions_of(state), variables(state)
    at = Knowledge()
    at.solved = dict.fromkeys(names, ZERO) | {
        m.data: num(v) for m, v in model.items() if m.op == "var"
    }
    if all(at.normal(defined(c)) is TRUE and at.normal(c) is TRUE for c in conditions):
        return Sample(dict(at.solved))
    if special := _first_found(plan.BEFORE_SPLITTING, state, budget):
        return special
    if has_wide_floor(state):  # Its values are too many to visit, so the other cases go first.
        if (test := _choose(state, conditions, model, at, CASES - {"floor"})) is not None:
            return split(state, test, budget)
        if special := _first_found(plan.WITH_WIDE_FLOORS, state, budget):
            return special
    if (test := _choose(state, conditions, model, at, CASES)) is not None:
        return split(state, test, budget)
    if special := _first_found(plan.WITHOUT_CASES, state, budget):
        return special
    raise GaveUp("A case with no further splits was neither refuted nor solved.")


def unfolding(state: State, budget: Budget) -> Step | Sample:
    """Solve with every network written out, and so by exact methods alone."""
    models = {t.data[0] for t in subterms(*state.conditions()) if t.op == "net"}
    if sum(model.size for model in models) > _MOST_UNFOLDED:
        raise GaveUp(
            "Floating point does not decide it, and the networks are too large to write out."
        )
    found = solve(state.unfolded(), budget)
    return Unfold(found) if isinstance(found, Step) else found


def _first_found(table: plan.Table, state: State, budget: Budget) -> Step | Sample | None:
    for method in table:
        found: Step | Sample | None = first_answer([method], state, budget, TooLarge)
        if found and (not isinstance(found, Combine) or cancels(found, state)):
            return found
    return None


def cancels(step: Combine, state: State) -> bool:
    """With denominators, the order of a product can change its form; so the kernel is asked."""
    with suppress(Rejected, TooLarge):
        step.reduce(state)
        return True
    return False


def split(state: State, test: Term, budget: Budget) -> Step | Sample:
    """Solve both cases of a test."""
    while not state.defines(test):
        test = first_literal(state.normal(defined(test)))
    found = each_case(state, (test, negation(test)), budget)
    return found if isinstance(found, Sample) else Split(test, *found)


def each_case(state: State, cases: Sequence[Term], budget: Budget) -> list[Step] | Sample:
    """A refutation of each case. A solution of one outweighs a failure in another."""
    proofs, failure = [], None
    for case in cases:
        try:
            found = solve(state.assume(case), budget)
        except GaveUp as error:
            failure = error
            continue
        if isinstance(found, Sample):
            return found
        proofs.append(found)
    if failure is not None:
        raise failure
    return proofs


def first_literal(condition: Term) -> Term:
    while condition.op in ("and", "or"):
        condition = condition.args[0]
    if condition is FALSE:
        raise GaveUp("A condition is nowhere defined.")
    return condition


def has_wide_floor(state: State) -> bool:
    """Whether some floor outside the binders may take too many values to visit each."""
    if "floor" not in operators(state):
        return False
    floors = (t for t in _open_subterms(conditions_of(state)) if t.op == "floor")
    ranges = (state.range(t.args[0]) for t in floors if not t.ops & BINDERS)
    return any(low is None or high is None or high - low > _FEW_VALUES for low, high, *_ in ranges)


def _choose(
    state: State, conditions: Sequence[Term], model: Model, at: Knowledge, cases: frozenset[str]
) -> Term | None:
    """What to split on: a clause, then a kink or jump, that the relaxation's point gets wrong."""
    clauses = [c for c in state.pending if c.op == "or" and not c.ops & BINDERS]
    broken = [c for c in clauses if at.normal(c) is not TRUE]
    if broken:
        return first_literal(min(broken, key=lambda c: len(c.args)))
    wrong = [c for c in conditions if at.normal(c) is not TRUE]
    for group in (wrong, conditions):
        tests = [
            (t in model and at.normal(t) is num(model[t]), test)
            for t in _open_subterms(group)
            if t.op in cases and (test := _test_for(t, state, at, cases)) is not None
        ]
        if tests:
            return _median([test for agrees, test in tests if not agrees] or [t for _, t in tests])
    if clauses:
        return first_literal(clauses[0])
    for core, holes in state.holes.items():
        if all(m.op == "var" or m is ONE for m, _ in summands(core)):
            for hole in holes:
                if at.normal(core) is num(hole) and state.normal(compare(core, ">", hole)).args:
                    return compare(core, ">", hole)
    return None


def _open_subterms(conditions: Sequence[Term]) -> list[Term]:
    """The subterms with cases that are not inside a binder, innermost first."""
    reached = set(conditions)
    nodes = [t for t in subterms(*conditions) if t.ops & CASES]
    for t in reversed(nodes):
        if t in reached:
            reached.update(
                t.args[1:] if t.op in BINDERS else t.args[:1] if t.op == "if" else t.args
            )
    return [t for t in nodes if t in reached]


def _test_for(t: Term, state: State, at: Knowledge, cases: frozenset[str]) -> Term | None:
    """The test that settles a relu, if or floor, once nothing inside it has cases."""
    inner = first_literal(t.args[0]) if t.op == "if" else t.args[0]
    if inner.ops & (cases | BINDERS):
        return None
    if t.op != "floor":
        return inner if t.op == "if" else compare(inner, ">", 0)
    low, high, *_ = state.range(inner)
    guess = at.normal(inner)
    if low is not None and high is not None:
        middle = fmpq(((low + high) / 2).floor())
    else:
        middle = fmpq(guess.data.floor()) if guess.op == "num" else low or high or fmpq()
    side = ">=" if low is None else "<"  # The bounded case comes first.
    tests = (compare(inner, side, fmpq(middle.floor()) + k) for k in (0, 1, -1, 2))
    return next((test for test in tests if state.normal(test).args), None)


def _median(tests: list[Term]) -> Term:
    """Among tests parallel to the first, the middle one: it settles half of the others."""
    parts = [(monic(t.args[0]), t) for t in tests if t.args[1] is ZERO]
    if not parts:
        return tests[0]
    parallel = [
        (shift / scale, i)
        for i, ((scale, core, shift), _) in enumerate(parts)
        if core is parts[0][0][1]
    ]
    return parts[sorted(parallel)[len(parallel) // 2][1]][1]
