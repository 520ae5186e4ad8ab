"""What floats and sympy make of a limit or an integral that stays open, for the reason alone."""

from contextlib import suppress
from math import isfinite

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import BINDERS, Term
from uaproof.search.budget import Budget
from uaproof.search.formulas.calculus.polynomial_fit import values


def note(binder: Term, budget: Budget) -> None:
    if "smooth" in binder.ops:
        return
    if parts := Integral.of(binder):
        is_constant = not binder.free and not normal(parts.body).ops & BINDERS
        # Quadrature cannot follow a wave out to infinity, unless an exponential damps it.
        is_wavy = bool(parts.body.ops & {"sin", "cos"}) and "exp" not in parts.body.ops
        is_reliable = not is_wavy or None not in (parts.low, parts.high)
        if is_constant and is_reliable and isfinite(value := float(values(binder, {}))):
            budget.note(f"Floating point puts {budget.show(binder)} near {value:.6g}.")
    elif binder.op == "limit" and (limit := _by_sympy(binder)):
        shown = f"{budget.show(binder)} is {budget.show(limit)}"
        budget.note(f"sympy believes that {shown}, but that is no proof.")


def _by_sympy(limit: Term) -> Term | None:
    import sympy  # slow to import

    from uaproof.search.tools.symbolic import from_sympy, symbol, to_sympy

    name, side = limit.data
    with suppress(GaveUp, NotImplementedError, ValueError, TypeError, sympy.PoleError):
        body, at = map(to_sympy, limit.args)
        if "inf" in side:
            at, side = (sympy.oo, "-") if side == "inf" else (-sympy.oo, "+")
        return from_sympy(sympy.limit(body, symbol(name), at, side or "+-"))
    return None
