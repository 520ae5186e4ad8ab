"""Recognise an activation as a polynomial, or as one on each of a few intervals."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from flint import fmpq, fmpq_poly

from uaproof.errors import Rejected
from uaproof.kernel.analysis.regularity import between, powers
from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import BINDERS, Term, X, combination, num, subterms
from uaproof.kernel.networks.activations import Spline
from uaproof.search.tools.polynomials import coefficients

_MOST_KNOTS = 64


def knots(f: Term) -> list[fmpq]:
    """Rational x at which a formula changes case, or at which a divisor or a logarithm vanishes."""
    found: set[fmpq] = set()
    pending: list[tuple[fmpq | None, fmpq | None]] = [(None, None)]
    while pending and len(found) < _MOST_KNOTS:
        low, high = pending.pop()
        state = State.of([between(low, X, high)])
        roots = {r for test in _tests(state.normal(f)) for r, _ in test.roots()}
        inside = sorted(r for r in roots if (low is None or low < r) and (high is None or r < high))
        found.update(inside)
        pending += pairwise([low, *inside, high]) if inside else ()
    return sorted(found)


def _tests(p: Term) -> Iterator[fmpq_poly]:
    for t in subterms(p):
        divisors = [a for a, n in factors(t) if n < 0]
        for arg in t.args[:1] if t.op in ("cmp", "relu", "log", "sqrt") else divisors:
            if arg.free and (test := coefficients(arg)) is not None:
                yield test


@lru_cache(maxsize=64)
def spline(activation: Term) -> Spline | None:
    """The pieces that the activation seems to have. A knot at which nothing happens is left out."""
    kept: list[fmpq] = []
    pieces: list[Term] = []
    ends: list[fmpq | None] = [None, *knots(activation), None]
    for low, high in pairwise(ends):
        if (piece := _piece(activation, low, high)) is None:
            return None
        if low is not None:
            at = {"x": num(low)}
            if piece is pieces[-1] and normal(activation, at) is normal(piece, at):
                continue
            kept.append(low)
        pieces.append(piece)
    return Spline(tuple(kept), tuple(pieces))


def _piece(activation: Term, low: fmpq | None, high: fmpq | None) -> Term | None:
    form = State.of([between(low, X, high)]).normal(activation)
    with suppress(Rejected):
        powers(form)
        return form
    if (form.op in ANALYTIC and form.args[0] is X) or form.ops & BINDERS:
        return None
    return _fitted_polynomial(form, low, high)


def _fitted_polynomial(form: Term, low: fmpq | None, high: fmpq | None) -> Term | None:
    """A polynomial with simple coefficients that has the formula's values in floating point."""
    import numpy as np

    from uaproof.numeric.floats import evaluate
    from uaproof.search.tools.rounding import simplest

    start = float(low) if low is not None else -7.3 if high is None else float(high) - 7.3
    stop = float(high) if high is not None else max(start, -0.4) + 7.1
    x = np.linspace(start, stop, 63)[1:-1]
    y = evaluate(form, {"x": x})
    for degree in range(9) if np.isfinite(y).all() else ():
        fitted = np.polynomial.Polynomial.fit(x, y, degree)
        if np.abs(fitted(x) - y).max() <= 1e-11 * (1 + np.abs(y).max()):
            simple = [simplest(c, 1e-8) for c in fitted.convert().coef.astype(float)]
            if all(c.q <= 5040 for c in simple):
                return normal(combination((X**k, c) for k, c in enumerate(simple)))
    return None


def asymptotes(activation: Term) -> tuple[tuple[fmpq, fmpq], tuple[fmpq, fmpq]] | None:
    """The slope and intercept of the lines that it seems to approach, at the left and the right."""
    import numpy as np

    from uaproof.numeric.floats import evaluate
    from uaproof.search.tools.rounding import simplest

    found = []
    for way in (-1, 1):
        x = way * 2.0**22 * np.array([1, 1.3717, 2])
        y = evaluate(activation, {"x": x})
        if not np.abs(y).max() < 1e15:
            return None
        slope = simplest((y[2] - y[0]) / (x[2] - x[0]), 1e-10)
        rests = y - float(slope) * x
        if np.ptp(rests) > 1e-6:
            return None
        found.append((slope, simplest(rests[2], 1e-6)))
    return found[0], found[1]
