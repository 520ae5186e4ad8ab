"""The same question in fewer variables."""

from collections.abc import Sequence

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import linear, monic
from uaproof.kernel.core.ranges import flipped
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    POS,
    Term,
    all_of,
    compare,
    fresh,
    rewrite,
    substitute,
    subterms,
    var,
)
from uaproof.search.formulas.abstraction import replaced, within
from uaproof.search.formulas.boxes.closed_forms import arguments, has_analytic_call
from uaproof.search.tools.polynomials import zero_of

Reduction = tuple[list[Term], dict[str, Term]]
"""Conditions that follow from some others, once their new variables have these values."""


def reduced(conditions: Sequence[Term]) -> Reduction | None:
    if all(c.op == "cmp" for c in conditions) and any(map(has_analytic_call, conditions)):
        return (
            _without_unknown_functions(conditions)
            or _by_fourier_motzkin(conditions)
            or _by_one_argument(conditions)
            or _by_inner_polynomial(conditions)
        )
    return None


def _without_unknown_functions(literals: Sequence[Term]) -> Reduction | None:
    """Name each value of an arbitrary smooth function."""
    whole = all_of(literals)
    values = [t for t in subterms(whole) if t.op == "smooth"]
    if not values or any("smooth" in t.args[0].ops for t in values):
        return None
    names = {t: fresh(f"v{k}", whole) for k, t in enumerate(values, 1)}
    named = [rewrite(c, "smooth", lambda t: var(names[t])) for c in literals]
    return named, {name: t for t, name in names.items()}


def _by_fourier_motzkin(literals: Sequence[Term]) -> Reduction | None:
    """Eliminate a variable that occurs only linearly, and in no analytic literal."""
    for name in sorted(all_of(literals).free):
        using = [c for c in literals if name in c.free]
        zeros = [(zero_of(c.args[0], name), c.data) for c in using if not has_analytic_call(c)]
        ends = [
            (zero[0], signs if zero[1].data > 0 else flipped(signs))
            for zero, signs in zeros
            if zero and zero[1].op == "num"
        ]
        if len(ends) == len(using) <= 6:
            gaps = [
                compare(low, "<=" if a & b & NIL else "<", high)
                for low, a in ends
                for high, b in ends
                if not a & NEG and not b & POS
            ]
            return [c for c in literals if c not in using] + gaps, {}
    return None


def _by_one_argument(literals: Sequence[Term]) -> Reduction | None:
    """Name an argument, such as w*x + b, that alone carries some variables."""
    analytic = [c for c in literals if has_analytic_call(c)]
    name, before = fresh("u", *literals), all_of(analytic).free
    for argument in arguments([c.args[0] for c in analytic])[:4]:
        core = monic(argument)[1]
        for old in sorted(core.free, key=lambda n: var(n) not in core.args) if core.args else ():
            if zero := zero_of(linear([(core, 1), (var(name), -1)]), old):
                changed = {c: normal(substitute(c, {old: zero[0]})) for c in literals}
                inner = [c for c in analytic if argument in arguments([c.args[0]])]
                for users in (analytic, inner):
                    kept = all_of(changed[c] for c in users).free
                    rest = [c for c in changed.values() if c.free <= kept]
                    tied = sum(c.free == kept for c in rest) > len(users)
                    whole = len(rest) == len(literals) or (len(kept) == 1 and users is analytic)
                    if len(kept) < len(before) and (whole or tied):
                        return rest, {name: core}
    return None


def _by_inner_polynomial(literals: Sequence[Term]) -> Reduction | None:
    """Name a polynomial, such as x^2 + y^2, through which alone the functions see the variables."""
    analytic = [c for c in literals if has_analytic_call(c)]
    inner_terms = arguments([c.args[0] for c in analytic])
    cores = {monic(a)[1] for a in inner_terms if not has_analytic_call(a)}
    if len(cores) != 1 or len((core := cores.pop()).free) < 2:
        return None
    u, values = var(fresh("u", *literals)), {}
    for t in (t for t in subterms(*(c.args[0] for c in literals)) if t.free == core.free):
        scale, inner, shift = monic(t)
        if inner is core:
            values[t] = scale * u + shift
    renamed = {c: replaced(c, values) for c in literals}
    if any(renamed[c].free != u.free for c in analytic):
        return None
    kept = [c for c in renamed.values() if c.free == u.free]
    return [*kept, *within(u, State().range(core))], {u.data: core}
