"""States with derivatives, limits and integrals in them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.analysis.rules.calculus import Rewrite, binders
from uaproof.kernel.analysis.series import Unsettled
from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import BINDERS, NEG, POS, Term, subterms
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.boxes.nesting import is_nested
from uaproof.search.formulas.calculus.drafts import Draft, Drafter, justified
from uaproof.search.formulas.cases import solve, split

Found = Step | Sample | None

_ADVICE = {
    "limit": "No expansion settled a limit.",
    "diff": "No expansion settled whether a derivative exists.",
    "continuous": "No expansion settled whether a function is continuous.",
    "integral": "No antiderivative of an integrand was found and checked, and no enclosure of the "
    "integral settled the claim; try bounds on its parameters, or a little slack.",
}


def attempt(state: State, budget: Budget) -> Step | Sample | None:
    """Evaluate one binder, splitting on the parameters where its value depends on them."""
    ready = [t for t in binders(state) if not any(end.ops & BINDERS for end in t.args[1:])]
    for method in _methods(state, ready, budget):
        try:
            found = method()
        except Unsettled as case:
            if state.normal(case.test).args:
                return split(state, case.test, budget)
        else:
            if found is not None:
                return found
    return None


def _methods(state: State, ready: list[Term], budget: Budget) -> Iterator[Callable[[], Found]]:
    """Our own closed forms; then the rules of integrals and enclosures; last, sympy's."""
    open_ = []

    def by_closed_form(binder: Term) -> Found:
        if (step := _exact(state, binder, budget, with_sympy=False)) is None:
            open_.append(binder)
            return None
        if (
            isinstance(step, Rewrite)
            and binder.op == "integral"
            and step.body.ops & ANALYTIC.keys()
        ):
            with suppress(
                GaveUp
            ):  # an inner integral may be easier to enclose than its closed form
                return _continued(state, step, budget)
            return _by("quadrature", state, binder, budget)
        return _continued(state, step, budget)

    def by_sympy(binder: Term) -> Found:
        step = _exact(state, binder, budget, with_sympy=True)
        return None if step is None else _continued(state, step, budget)

    yield from (partial(by_closed_form, binder) for binder in ready)
    limits = [t for t in open_ if t.op == "limit" and not t.args[0].ops & BINDERS]
    yield from (partial(_by, "squeezing", state, binder, budget) for binder in limits)
    if any(map(Integral.of, open_)):
        rules = [partial(_by, "integral_rules", state, budget)]
        enclosures = [
            partial(_by, "quadrature", state, t, budget) for t in open_ if t.op == "integral"
        ]
        yield from rules + enclosures if _is_beyond_quadrature(state) else enclosures + rules
    for binder in open_[:1]:  # before sympy, which may take all the time that is left
        budget.note(_ADVICE["integral" if Integral.of(binder) else binder.op])
        if not is_nested():
            import_module(f"{__name__}.estimates").note(binder, budget)
    yield from (
        partial(by_sympy, t) for t in open_ if "integral" in t.ops and "smooth" not in t.ops
    )


def _by(module: str, *arguments: object) -> Found:
    """The `attempt` of a module here, which is loaded only now since most need numpy."""
    found: Found = import_module(f"{__name__}.{module}").attempt(*arguments)
    return found


def _is_beyond_quadrature(state: State) -> bool:
    """Whether an integral is improper, or is to be shown equal to something."""
    tests = (t for t in subterms(*state.conditions()) if t.op == "cmp" and "integral" in t.ops)
    return any(t.data == NEG | POS or "limit" in t.ops for t in tests)


def _continued(state: State, step: Draft, budget: Budget) -> Step | Sample:
    following, _ = next(iter(step.refute(state)))
    rest = solve(expect(following, State), budget)
    return rest if isinstance(rest, Sample) else replace(step, then=rest)


def _exact(state: State, binder: Term, budget: Budget, *, with_sympy: bool) -> Draft | None:
    with suppress(GaveUp):
        return justified(state, binder, Drafter(budget, with_sympy).draft(state, binder), budget)
    return None
