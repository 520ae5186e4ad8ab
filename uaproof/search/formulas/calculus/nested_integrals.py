"""An integral within an integrand: take out its constant factors, and name what is left."""

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.analysis.rules.calculus import Rewrite, binders
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import Term, all_of, compare, fresh, make, rewrite, total, var
from uaproof.search.budget import Budget
from uaproof.search.formulas.abstraction import by_linear_cases, outer_terms, replaced
from uaproof.search.formulas.boxes.nesting import Chain, nested_refutation
from uaproof.search.formulas.calculus.outline import Outline
from uaproof.search.tools.polynomials import by_monomial
from uaproof.tactics.reals.absurd import Absurd


def attempt(state: State, budget: Budget) -> Step | None:
    """Raises GaveUp."""
    if inner := _inner_constants(state):
        return _with_names(state, inner, budget)
    for index, outer in enumerate(binders(state)):
        if outer.op == "integral" and "smooth" in outer.ops and is_smooth(outer):
            nested = (t for t in outer_terms(outer.args[0]) if t.op == "integral")
            if values := {t: same for t in nested if (same := _separated(t, outer.data[0]))}:
                outline = Outline(state, budget)
                outline.add(Rewrite(index, replaced(outer.args[0], values), Absurd(), Absurd()))
                return outline.ending_in(nested_refutation(outline.state, budget))
    return None


def _separated(integral: Term, name: str) -> Term | None:
    """The same as a combination of integrals that lack this variable, if there is one."""
    body, *ends = integral.args
    weights = by_monomial(normal(body), integral.data[0])
    parts = {make("integral", (m, *ends), integral.data): w for m, w in weights.items()}
    if name not in integral.free or any(name in t.free for t in parts):
        return None
    return total(weight * t for t, weight in parts.items())


def _inner_constants(state: State) -> list[Term]:
    """The integrals within an integrand that do not depend on its variable, such as a mean."""
    outer = [parts for t in binders(state) if (parts := Integral.of(t))]
    found = (
        t
        for parts in outer
        for t in outer_terms(parts.body)
        if t.op == "integral" and parts.variable not in t.free and is_smooth(t)
    )
    return list(dict.fromkeys(found))


def _with_names(state: State, inner: list[Term], budget: Budget) -> Step:
    literals = all_of(state.literals())
    names = {t: var(fresh(f"c{k}", literals)) for k, t in enumerate(inner, 1)}

    def in_integrand(t: Term) -> Term:
        body = replaced(t.args[0], names) if t.data[0] not in total(inner).free else t.args[0]
        return make(t.op, (body, *t.args[1:]), t.data)

    chain, named = Chain(state, budget), rewrite(literals, "integral", in_integrand)
    if named is literals:
        raise GaveUp("An inner integral has a variable that an outer one binds.")
    equations = [compare(name, "==", t) for t, name in names.items()]
    chain.exclude([named, *equations], {name.data: t for t, name in names.items()})
    return chain.ending_in(by_linear_cases(chain.state, budget))
