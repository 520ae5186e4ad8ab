"""Conditions on analytic functions: identities, enclosures, counterexamples, and then lemmas."""

from contextlib import suppress
from typing import NamedTuple

from uaproof.errors import GaveUp
from uaproof.kernel.analysis import laws
from uaproof.kernel.analysis.boxes import compared
from uaproof.kernel.analysis.rules.analysis import Identity
from uaproof.kernel.analysis.rules.enclose import Enclose
from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import (
    BINDERS,
    NIL,
    ZERO,
    Term,
    X,
    all_of,
    call,
    make,
    num,
    rewrite,
    subterms,
)
from uaproof.search import plan
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.boxes.closed_forms import is_solution
from uaproof.search.formulas.boxes.nesting import Chain, is_nested, is_plain
from uaproof.search.formulas.boxes.reductions import reduced
from uaproof.search.formulas.boxes.subdivision import Stuck, subdivide
from uaproof.search.formulas.cases import solution_of
from uaproof.search.guards import operators, variables
from uaproof.search.methods import first_answer
from uaproof.tactics.reals.absurd import Absurd

FEW_BOXES = 200
_LONG_SUM, _BOXES_PER_TERM = 6, 20
"""A shorter sum is worth algebra first. A sum of steep units needs a few boxes at each."""
_EXAMPLES = (
    X,
    X**2,
    X**3,
    call("exp", X),
    -X,
    ZERO,
    num(1),
    call("sin", X),
    2 * X,
    -call("exp", X),
    1 - X**2,
    1 - 2 * X,
)
"""What is tried for an arbitrary smooth function."""


class Unsettled(NamedTuple):
    """A state that a few boxes did not refute, and where they stopped."""

    state: State
    stuck: Stuck


def for_long_sums(state: State, budget: Budget) -> Enclose | None:
    """A long analytic sum in one bounded variable is usually an error bound with some slack.

    One tree serves both sides of the bound, which takes a third of the time of a case for each.
    """
    size = sum(len(p.args) for p in {p for c in state.conditions() for p in compared(c)})
    if size < _LONG_SUM:
        return None
    found = subdivide(state, _BOXES_PER_TERM * size, budget, refine=False)
    return found if isinstance(found, Enclose) else None


def by_identity(state: State, budget: Budget) -> Identity | None:
    for literal in state.literals():
        p = literal.args[0]
        if (
            not literal.data & NIL
            and p.ops & ANALYTIC.keys()
            and state.defines(p)
            and laws.is_zero(p, state)
        ):
            return Identity(p, ZERO, Absurd())
    return None


def attempt(state: State, budget: Budget) -> Step | Sample | None:
    conditions = state.conditions()
    if reduction := reduced(conditions):
        with suppress(GaveUp):
            chain = Chain(state, budget)
            chain.exclude(*reduction)
            return chain.close()
        if is_nested():
            return None
    size = sum(len(c.args[0].args) for c in state.literals())
    most = (FEW_BOXES + 40 * size) // max(_unbounded(state), 1) ** 2
    found = subdivide(state, most, budget, refine=False)
    if isinstance(found, Enclose):
        return found
    if operators(state) & BINDERS:
        return None
    unsettled = Unsettled(state, found)
    return _solution(unsettled) or first_answer(plan.AFTER_FEW_BOXES, unsettled, budget)


def by_local_search(goal: Unsettled, budget: Budget) -> Sample | None:
    from uaproof.search.formulas.boxes import points  # needs numpy

    if is_nested() or "smooth" in operators(goal.state):
        return None
    return points.find(goal.state, budget)


def by_lemmas(goal: Unsettled, budget: Budget) -> Step | None:
    from uaproof.search.formulas.boxes import lemmas  # needs numpy

    return lemmas.refute(goal.state, goal.stuck, budget)


def by_many_boxes(goal: Unsettled, budget: Budget, boxes: int) -> Enclose | Sample | None:
    state, stuck = goal
    if (stuck.exhausted or stuck.blurred) and not is_plain():
        most = boxes // (1 + 3 * _unbounded(state) ** 2) // (20 if is_nested() else 1)
        if isinstance(found := subdivide(state, most, budget), Enclose):
            return found
        if sample := _solution(Unsettled(state, stuck := found)):
            return sample
    budget.note(_reason(stuck))
    return None


def _unbounded(state: State) -> int:
    return sum(None in state.box(name)[:2] for name in variables(state))


def _solution(goal: Unsettled) -> Sample | None:
    values = {name: num(value) for name, value in goal.stuck.point.items()}
    return Sample(values) if is_solution(goal.state.conditions(), values) else None


def with_examples(given: State, budget: Budget) -> Sample | None:
    """A solution in which each arbitrary function is one of the examples."""
    from uaproof.search.formulas.boxes import points  # needs numpy

    conditions = given.conditions()
    names = sorted({t.data[0] for t in subterms(*conditions) if t.op == "smooth"})
    origin = dict.fromkeys(variables(given), ZERO)
    for stride in (1, 0)[: len(names)]:
        for first in range(len(_EXAMPLES)):
            chosen = {
                n: _EXAMPLES[(first + k * stride) % len(_EXAMPLES)] for k, n in enumerate(names)
            }
            state = State.of([_instance(all_of(conditions), chosen)])
            opaque = not state.conditions() or all_of(state.conditions()).ops & BINDERS
            is_likely = not state.absurd and (opaque or points.find(state, budget))
            if is_likely and (found := solution_of(state, budget)):
                return Sample(origin | found.values, chosen, found.roots)
    return None


def _instance(condition: Term, functions: dict[str, Term]) -> Term:
    def derivative(t: Term) -> Term:
        return make("diff", (functions[t.data[0]], t.args[0]), ("x", t.data[1]))

    return rewrite(condition, "smooth", derivative)


def _reason(stuck: Stuck) -> str:
    near = ", ".join(
        f"{name} = {float(value):.6g}" for name, value in list(stuck.point.items())[:6]
    )
    if stuck.exhausted:
        return (
            "No counterexample was found, and thousands of boxes did not prove the bound; "
            "try a smaller domain or a looser bound."
        )
    if not near:
        return "A constant is too large, or too close to a tie, for its enclosure to settle it."
    return (
        f"No counterexample was found, and enclosures could not settle the claim near {near}, "
        "where it may be tight; try a bounded domain, or a little slack."
    )
