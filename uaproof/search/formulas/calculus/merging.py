"""A weighted sum of integrals as one integral: ways to bring them to the same ends."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.analysis.rules.calculus import context
from uaproof.kernel.analysis.rules.integrals import Comparison, Summand
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.functions import ANALYTIC, RIGID
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, linear, summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    BINDERS,
    NIL,
    ONE,
    ZERO,
    Term,
    X,
    apply,
    call,
    fresh,
    rewrite,
    substitute,
    subterms,
    total,
    var,
)
from uaproof.tactics.reals.absurd import Absurd

Weighted = list[tuple[Term, Term]]
"""Weights, each with its integral."""

_REFLECTIONS = {
    **{op: -call(op, X) for op in ("tanh", "erf", "sin", "arctan")},
    **{op: call(op, X) - X for op in ("softplus", "silu", "gelu")},
    "cos": call("cos", X),
    "sigmoid": 1 - call("sigmoid", X),
}
"""The value of each function at -x."""


def weighted_integrals(p: Term) -> tuple[Weighted, Term] | None:
    """The integrals of a normal form and the rest of it, if it is affine in them."""
    found, rest = [], []
    for m, c in summands(p):
        match [(atom, n) for atom, n in factors(m) if atom.ops & BINDERS]:
            case []:
                rest.append((m, c))
            case [(atom, 1)] if Integral.of(atom):
                found.append((normal(c * m / atom), atom))
            case _:
                return None
    return (found, linear(rest)) if found else None


def as_integral(integral: Term) -> Integral:
    return expect(Integral.of(integral), Integral)


def comparisons(state: State, weighted: Weighted) -> Iterator[Comparison]:
    """Each says that the sum is 0; on a finite interval, also with the integrand symmetrised."""
    parts = [as_integral(integral) for _, integral in weighted]
    u = var(fresh(parts[0].variable, *state.conditions(), *map(var, state.solved)))
    for low, high, paths in _alignments(state, parts, u):
        terms = [Summand(w, t, path) for (w, t), path in zip(weighted, paths, strict=True)]
        yield (step := Comparison(tuple(terms), u.data, low, high, NIL, Absurd(), Absurd()))
        if high is not None:
            mirror = {u.data: low + high - u}
            terms += [replace(s, path=normal(substitute(s.path, mirror))) for s in terms]
            yield replace(step, summands=tuple(replace(s, weight=s.weight / 2) for s in terms))


def _alignments(
    state: State, parts: Sequence[Integral], u: Term
) -> Iterator[tuple[Term, Term | None, list[Term]]]:
    finite = [(p.low, p.high) for p in parts if p.low and p.high]
    if not finite:
        starts = [p.low or -expect(p.high, Term) for p in parts]
        paths = [
            (u + a - starts[0]) * (1 if p.low else -1) for p, a in zip(parts, starts, strict=True)
        ]
        yield normal(starts[0]), None, [*map(normal, paths)]
        if all(start is ZERO for start in starts):
            yield from _rescalings(parts, u)
    elif len(finite) == len(parts) and all({*ends} == {*finite[0]} for ends in finite):
        yield *finite[0], [u] * len(parts)
    elif len(finite) == len(parts):
        yield ZERO, ONE, [normal(a + (b - a) * u) for a, b in finite]
    if len(finite) == len(parts):
        yield from _substitutions(state, parts, finite, u)


def _substitutions(
    state: State, parts: Sequence[Integral], spans: Sequence[tuple[Term, Term]], u: Term
) -> Iterator[tuple[Term, Term, list[Term]]]:
    """An inner argument of one integrand as the variable of the integrals with other integrands."""
    for base, span in zip(parts, spans, strict=True):
        for inner in _inner_arguments(base.at(u), u):
            image = {state.normal(substitute(inner, {u.data: end})) for end in span}
            paths = [
                u if p is base or {*s} != image else inner
                for p, s in zip(parts, spans, strict=True)
            ]
            if inner in paths:
                yield *span, paths


def _rescalings(parts: Sequence[Integral], u: Term) -> Iterator[tuple[Term, None, list[Term]]]:
    """The same on half-lines from 0, for an argument that is a multiple of the variable."""
    for base in {p.body: p for p in parts}.values():
        for inner in _inner_arguments(base.at(u), u):
            if u.data not in normal(inner / u).free:
                paths = [
                    (u if p.body is base.body else inner) * (1 if p.low else -1) for p in parts
                ]
                yield ZERO, None, [*map(normal, paths)]


def _inner_arguments(body: Term, u: Term) -> list[Term]:
    calls = (t.args[0] for t in subterms(body) if t.op in ANALYTIC or t.op == "smooth")
    return [
        a
        for a in dict.fromkeys(calls)
        if u.data in a.free and a is not u and a.ops <= RIGID and is_smooth(a)
    ]


def merged(state: State, step: Comparison) -> tuple[State, Term]:
    """What is known between the ends, and the one integrand there. Raises Rejected."""
    u = var(step.variable)
    body = total(step.integrand(state, s, u) for s in step.summands)
    ends = [end for end in (step.low, step.high) if end]
    span = Integral(body, u.data, step.low, step.high)
    inside = context(state, total([span.term(), *ends])).assume(span.holds(u, "<"))
    body = inside.normal(body)
    for op in _REFLECTIONS:
        body = rewrite(body, op, _with_a_positive_argument)
    return inside, inside.normal(body)


def _with_a_positive_argument(t: Term) -> Term:
    argument = normal(t.args[0])
    is_negative = any(c < 0 for _, c in list(summands(argument))[:1])
    return apply(_REFLECTIONS[t.op], normal(-argument)) if is_negative else t
