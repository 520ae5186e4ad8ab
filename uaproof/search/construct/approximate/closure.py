"""Polynomials as limits of difference quotients in the weights of a smooth activation."""

from collections.abc import Iterator
from contextlib import suppress
from math import factorial, gcd

import numpy as np
from flint import fmpq, fmpq_mpoly

from uaproof.errors import Rejected
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import ONE, ZERO, Term
from uaproof.kernel.networks.rules.closure import Closure, Quotient
from uaproof.numeric.floats import evaluate
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN, affirmed
from uaproof.search.construct.approximate.problem import Problem
from uaproof.search.construct.polynomial.ridges import column, directions, form, sparse
from uaproof.search.tools.charts import radius
from uaproof.search.tools.layers import layer
from uaproof.search.tools.polynomials import polynomial
from uaproof.search.tools.rounding import dyadic

_BIASES = (fmpq(), fmpq(1), fmpq(-1), fmpq(2), fmpq(1, 2))
_MOST_DEGREE, _MOST_TERMS = 12, 200


def attempt(goal: Possible, budget: Budget) -> Answer | None:
    if (step := chain(goal, budget)) is None:
        return None
    return affirmed(goal, [step], budget)


def chain(goal: Possible, budget: Budget) -> Closure | None:
    """One quotient for the terms of each degree in each output, with as few units as were found."""
    family, task = goal.family, goal.task
    if len(family.widths) > 1 or not task.formulas or not is_smooth(family.activation):
        return None
    quotients = []
    for output, f in enumerate(task.formulas):
        p = polynomial(normal(f), task.inputs)
        if p is None or p.total_degree() > _MOST_DEGREE or len(p) > _MOST_TERMS:
            return None
        for order in sorted({int(sum(e)) for e in p.monoms()}):
            part = p.context().from_dict({e: c for e, c in p.terms() if sum(e) == order})
            found = list(_quotients(family.activation, output, part, budget))
            if not found:
                return None
            quotients.append(min(found, key=lambda q: sum(any(w) for _, w in q.units)))
    size = radius(task.inputs, task.domain)
    return None if size is None else Closure(tuple(quotients), (ONE,) * len(quotients), size, OPEN)


def _quotients(s: Term, output: int, part: fmpq_mpoly, budget: Budget) -> Iterator[Quotient]:
    """For each pattern of derivatives that vanish at a bias, units whose moment is `part`."""
    order, origin = int(part.total_degree()), (fmpq(),) * part.context().nvars()
    patterns: dict[tuple[int, ...], tuple[float, fmpq]] = {}
    for bias in _BIASES:
        slopes = [normal(Quotient(output, order, bias, ()).slope(s, k)) for k in range(order + 1)]
        if (size := abs(float(evaluate(slopes[-1], {})))) > 1e-9:
            kept = tuple(k for k in range(1, order + 1) if slopes[k] is not ZERO)
            if kept not in patterns or size > 8 * patterns[kept][0]:
                patterns[kept] = size, bias
    ways = directions([part])
    multiples = [m * sign for m in range(1, order + 1) for sign in (1, -1)]
    candidates = [tuple(m * v for v in w) for m in multiples for w in ways]
    for kept, (_, bias) in patterns.items():
        if not order:
            yield Quotient(output, 0, bias, ((part.coeffs()[0], origin),))
            return
        columns = [column(sum((form(w) ** k for k in kept), part * 0)) for w in candidates]
        if mix := sparse(columns, column(part), budget):
            common = gcd(*(int(v) for j in mix for v in candidates[j]))
            units = [
                (c * common**order, tuple(v / common for v in candidates[j]))
                for j, c in mix.items()
            ]
            rest = -sum((c for c, _ in units), fmpq())
            yield Quotient(output, order, bias, (*units, *[(rest, origin)] * bool(rest)))


def networks(problem: Problem, budget: Budget) -> Iterator[Net]:
    """The quotients at the largest step h, a power of 2, that is within the tolerance."""
    goal = problem.goal
    if (step := chain(goal, budget)) is None or not any(q.order for q in step.quotients):
        return
    with suppress(Rejected):
        step.reduce(goal)
        for halvings in range(-4, 24):
            net = _network(problem, step, fmpq(1, 2) ** halvings)
            if problem.error(net) <= 0.9 * problem.tolerance:
                yield net
                return


def _network(problem: Problem, step: Closure, h: fmpq) -> Net:
    family, task = problem.family, problem.goal.task
    units, weights, constants = [], [], np.zeros(task.outputs)
    bits = int(np.log2(1 + np.abs(problem.targets).max() / problem.tolerance)) + 6
    for q in step.quotients:
        value, slope = (float(evaluate(q.slope(family.activation, k), {})) for k in (0, q.order))
        # Only the common factor is rounded, so the lower derivatives still cancel exactly.
        factor = factorial(q.order) / slope
        exact = dyadic(factor, bits - int(np.log2(abs(factor)))) / h**q.order
        for c, w in q.units:
            if any(w) or not family.output_bias:
                units.append([*(h * v for v in w), q.bias])
                weights.append([c * exact * (k == q.output) for k in range(task.outputs)])
            else:
                constants[q.output] += float(c * exact) * value
    places = 6 - int(np.log2(problem.tolerance))
    rows = [[*(w[k] for w in weights), dyadic(c, places)] for k, c in enumerate(constants)]
    return Net(task.inputs, (layer(units, family.activation), layer(rows)))
