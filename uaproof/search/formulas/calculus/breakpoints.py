"""Where an integrand changes from one case to another."""

import math
from collections.abc import Iterator

from uaproof.kernel.analysis.laws import Laws, simplified
from uaproof.kernel.analysis.series import passes
from uaproof.kernel.analysis.sides import Germ
from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.normal import Knowledge, is_true, normal
from uaproof.kernel.core.polynomials import factors, irreducibles, linear, summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    ONE,
    PI,
    POS,
    ZERO,
    Term,
    X,
    apply,
    call,
    substitute,
    subterms,
    var,
)
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.boxes.closed_forms import recognised
from uaproof.search.formulas.cases import solve
from uaproof.search.tools.polynomials import by_monomial, quadratic_in
from uaproof.tactics.reals.absurd import Absurd
from uaproof.tactics.reals.calculus import SineSign

_INVERSES = {
    "exp": (call("log", X), X),
    "log": (call("exp", X), ONE),
    "sqrt": (X**2, ONE),
    "sigmoid": (call("log", X / (1 - X)), X * (1 - X)),
    "tanh": (call("log", (1 + X) / (1 - X)) / 2, 1 - X**2),
    "softplus": (call("log", call("exp", X) - 1), X),
}
"""The inverse of a function, and what must be positive for it to be defined."""


def next_cut(germ: Germ, start: Term, end: Term) -> Term:
    """The first point after `start` at which a test of the germ is found to vanish, or `end`."""
    state = germ.state
    for test in list(germ.tests):
        for root in _roots(state, test, germ.name, start):
            root = state.normal(root)
            gaps = (linear([(b, 1), (a, -1)]) for a, b in ((start, root), (root, end)))
            if all(passes(state, gap, POS) for gap in gaps):
                end = root
    return end


def _roots(state: Knowledge, p: Term, name: str, near: Term) -> Iterator[Term]:
    """Zeros that have a closed form; of a wave, only those that are near a point."""
    parts = by_monomial(p, name)
    if set(parts) <= {ONE, var(name)}:
        yield from _solutions(state, parts, var(name))
        return
    if p.op == "sum" and p.ops & {"sin", "cos"} and p.free == {name} and not near.free:
        yield from _recognised_root(p, name, near)
    for factor, _ in irreducibles(Laws(state).fraction(p)[0])[1]:
        parts = by_monomial(factor, name)
        atoms = {atom for m in parts for atom, _ in factors(m)}
        for atom in atoms if len(atoms) == 1 else ():
            for value in _solutions(state, parts, atom):
                for inner in _preimages(state, atom, state.normal(value), name, near):
                    if atom.op == "var":
                        yield inner
                    else:
                        yield from _roots(state, state.normal(atom.args[0] - inner), name, near)


def _recognised_root(p: Term, name: str, near: Term) -> Iterator[Term]:
    """The next change of sign, if it is at a simple constant such as 5*pi/6."""
    import numpy as np

    from uaproof.numeric.floats import evaluate
    from uaproof.search.tools.bisection import first_sign_change

    grid = float(evaluate(near, {})) + np.linspace(1e-6, 32, 8193)
    change = first_sign_change(lambda x: evaluate(p, {name: x}), grid, 1025, 3)
    for root in () if change is None else recognised(change, 1e-7):
        if is_true(substitute(p, {name: root}), "==", ZERO):
            yield root


def _solutions(state: Knowledge, parts: dict[Term, Term], atom: Term) -> list[Term]:
    """The values of the atom at which a polynomial in it, of degree 2 at most, is 0."""
    if (quadratic := quadratic_in(parts, atom)) is None:
        return []
    c, b, a = quadratic
    if passes(state, a, NIL):
        return [] if passes(state, b, NIL) else [-c / b]
    square = state.normal((b**2 - 4 * a * c) / (4 * a**2))
    if passes(state, square, NEG):
        return []
    return [side * simplified(call("sqrt", square), state) - b / (2 * a) for side in (-1, 1)]


def _preimages(state: Knowledge, atom: Term, value: Term, name: str, near: Term) -> list[Term]:
    if atom.op == "var":
        return [value]
    if atom.op in _INVERSES:
        inverse, positive = (state.normal(apply(f, value)) for f in _INVERSES[atom.op])
        return [inverse] if passes(state, positive, POS) else []
    if value is not ZERO or atom.op not in ANALYTIC:
        return []
    if ANALYTIC[atom.op].keeps_sign:
        return [ZERO]
    index = _arch(atom, {name: near})
    shift = PI / 2 if atom.op == "cos" else ZERO
    return [] if index is None else [(index + k) * PI - shift for k in range(-1, 3)]


def _arch(wave: Term, point: dict[str, Term]) -> int | None:
    """Roughly which arch of a sine or cosine lies over the point."""
    angle = normal(substitute(wave.args[0], point))
    if angle.free:
        return None
    from uaproof.numeric.floats import evaluate  # it loads numpy

    turns = float(evaluate(angle, {})) / math.pi + (wave.op == "cos") / 2
    return math.floor(turns) if math.isfinite(turns) else None


def with_arches(state: State, budget: Budget) -> Step | Sample:
    """Solve the state, knowing the sign of each wave whose variable lies between two constants."""
    arches = []
    for wave in [t for t in subterms(*state.conditions()) if t.op in ("sin", "cos")]:
        for name in wave.free if len(wave.free) == 1 and _is_tested(state, wave) else ():
            lines = [by_monomial(c.args[0], name) for c in state.literals() if c.free == {name}]
            ends = [
                -p.get(ONE, ZERO) / p[var(name)] for p in lines if set(p) - {ONE} == {var(name)}
            ]
            index = _arch(wave, {name: (ends[0] + ends[1]) / 2}) if len(ends) == 2 else None
            if index is not None and state.defines(wave):
                arches.append((wave, index))
    for wave, index in arches:
        [(following, _)] = SineSign(wave, index, Absurd()).refute(state)
        state = expect(following, State)
    found = solve(state, budget)
    for wave, index in reversed(arches):
        found = found if isinstance(found, Sample) else SineSign(wave, index, found)
    return found


def _is_tested(state: State, wave: Term) -> bool:
    """Whether a case depends on the sign of the wave."""
    tests = [t.args[0] for t in subterms(*state.conditions()) if t.op in ("relu", "cmp")]
    return any(wave in dict(factors(m)) for p in tests if p.op != "sum" for m, _ in summands(p))
