"""Exact terms for the places that matter: zeros of arguments, and recognised constants."""

import math
from collections.abc import Mapping, Sequence

from uaproof.kernel.core.functions import ANALYTIC, surely
from uaproof.kernel.core.normal import Knowledge, normal
from uaproof.kernel.core.terms import PI, TRUE, Term, call, num, subterms
from uaproof.search.tools.rounding import simple_ratio


def has_analytic_call(t: Term) -> bool:
    """Whether an analytic function in it varies."""
    return any(s.op in ANALYTIC and s.free for s in subterms(t))


def arguments(terms: Sequence[Term]) -> list[Term]:
    """The arguments of the functions and the sides of the tests in some normal forms."""
    inner = (t.args[0] for t in subterms(*terms) if t.op in ANALYTIC or t.op in ("relu", "cmp"))
    return [a for a in dict.fromkeys(inner) if a.free]


def recognised(value: float, error: float) -> list[Term]:
    """Simple constants within about that error: fractions, multiples of pi, logs, roots, exps."""
    found = []
    if (ratio := simple_ratio(value, error, 100)) is not None:
        found.append(num(ratio))
    if ratio := simple_ratio(value / math.pi, error, 12):
        found.append(PI * ratio)
    if abs(value) < 5 and (ratio := simple_ratio(math.exp(value), error * math.exp(value), 12)):
        found.append(call("log", ratio))
    if abs(value) < 100 and (ratio := simple_ratio(value * value, 2 * error * abs(value), 12)):
        found.append(call("sqrt", ratio) * (1 if value > 0 else -1))
    if value > 0 and (ratio := simple_ratio(math.log(value), error / value, 4)):
        found.append(call("exp", ratio))
    return list(dict.fromkeys(map(normal, found)))


def recognised_log(value: float) -> list[Term]:
    """A multiple of log(a + sqrt(b)), as at a turning point of a polynomial in the sigmoid."""
    for k in (1, 2) if 0.01 < abs(value) < 5 else ():
        u = math.exp(k * value)
        for norm in (1, -1):
            a = simple_ratio((u + norm / u) / 2, 1e-4 * (u + 1 / u), 10)
            if a and a * a > norm:
                root = call("sqrt", a * a - norm) * (1 if u > float(a) else -1)
                return [normal(call("log", root + a) / k)]
    return []


def is_solution(conditions: Sequence[Term], values: Mapping[str, Term]) -> bool:
    """Whether the conditions are plainly defined and true at a point of constants."""
    at = Knowledge()
    at.solved = values
    return all(at.normal(surely(condition)) is TRUE for condition in conditions)
