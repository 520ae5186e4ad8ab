"""Targets that polynomials miss, and networks that are made of a few polynomials."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce

from uaproof.errors import Rejected
from uaproof.kernel.claims.propositions import (
    Dense,
    Not,
    Possible,
)
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.logic import at
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.steps import Step, denied, expect, require
from uaproof.kernel.core.terms import (
    LOGICAL,
    ONE,
    TRUE,
    ZERO,
    Term,
    X,
    call,
    combination,
    num,
    substitute,
    subterms,
)
from uaproof.kernel.networks.activations import Spline
from uaproof.kernel.networks.rules.general import (
    dimension,
    on_diagonal,
    one_function,
)
from uaproof.kernel.networks.rules.general.polynomials import (
    NoPolynomialTarget,
    PolynomialActivation,
    degree_of,
)
from uaproof.search.budget import Budget
from uaproof.search.completion import OPEN
from uaproof.search.sizes.density import reasons_against_polynomial
from uaproof.search.sizes.domains import segment
from uaproof.search.sizes.obligations import first_proved
from uaproof.search.sizes.problem import Problem


def polynomial_activation(problem: Problem, budget: Budget) -> Step | None:
    with suppress(Rejected):
        return first_proved(problem, _degree_bounds(problem.claim), budget)
    return None


def _degree_bounds(claim: Universal) -> Iterator[PolynomialActivation]:
    """For a target, each of its terms in turn is taken for the leading one. Raises Rejected."""
    denial, (low, high) = expect(claim.body, Not).inner, segment(claim)
    if isinstance(denial, Dense):
        degree = _degree(denial.activation)
        yield PolynomialActivation(OPEN, degree, low, high)
        yield PolynomialActivation(OPEN, degree, ZERO, 1 / (2 * dimension(claim) + 2))
        return
    possible = expect(denial, Possible)
    degree = _degree(possible.family.activation)
    target = on_diagonal(one_function(possible.task), claim, X)
    parts = (
        list(zip(target.args, target.data, strict=True)) if target.op == "sum" else [(target, 1)]
    )
    for power, scale in parts:
        if "x" in power.free:
            leading = scale * substitute(power, {"x": ONE})
            rest = combination(other for other in parts if other != (power, scale))
            yield PolynomialActivation(OPEN, degree, low, high, _degree(power), leading, rest)


def _degree(t: Term) -> Term:
    """The degree in x, if that of a sum's terms grows with its index. Raises Rejected."""
    if t.op == "bigsum" and "x" in t.free:
        return _degree(at(t, t.args[2]))
    if t.op != "sum":
        degree = degree_of(t, [])
        return degree if "pow" in degree.ops else normal(degree)
    degrees = [degree for degree in map(_degree, t.args) if degree is not ZERO]
    return reduce(partial(call, "max"), degrees) if degrees else ZERO


def no_polynomial_target(problem: Problem, budget: Budget) -> Step | None:
    with suppress(Rejected):
        return first_proved(problem, _reasons(problem.claim, budget), budget)
    return None


def _reasons(claim: Universal, budget: Budget) -> Iterator[NoPolynomialTarget]:
    """That the target is analytic and no polynomial, or has a kink. Raises Rejected."""
    possible = denied(claim.body, Possible)
    if possible.task.least_tolerance is not ZERO:
        return
    activation = possible.family.activation
    rule = NoPolynomialTarget(OPEN, *segment(claim))
    if possible.task.domain is TRUE:
        rule = replace(rule, low=-ONE)
    try:
        rule = replace(rule, degree=_degree(activation))
    except Rejected:
        rule = replace(rule, spline=spline_of(activation))
    target = on_diagonal(one_function(possible.task), claim, X)
    if is_smooth(target):
        yield from (replace(rule, reason=r) for r in reasons_against_polynomial(target, budget))
    elif not target.ops & LOGICAL:
        for t in subterms(normal(target)):
            if t.op in ("relu", "cmp") and (line := affine_parts(t.args[0], ["x"])):
                (slope,), intercept = line
                yield replace(rule, kink=num(-intercept / slope))


def spline_of(activation: Term) -> Spline:
    """Raises Rejected unless the activation is one formula that is made of polynomials."""
    from uaproof.search.tools.splines import spline  # it loads numpy

    require(not activation.ops & LOGICAL and activation.free <= {"x"}, "not one formula")
    return expect(spline(activation), Spline)
