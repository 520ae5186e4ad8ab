"""Polynomial conditions, the slow way: z3 for a solution, else sums of squares by cutting planes.

The relaxation gives each monomial a value. If those were the moments of a real point, the matrix
of values of m*n would be positive semidefinite; where it is not, a square has a negative value,
and joins the facts.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import z3
from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.germs import RATIONAL
from uaproof.kernel.claims.rules.witness import Root
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import irreducibles, linear, multiply
from uaproof.kernel.core.rules.combine import Combine
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    ONE,
    POS,
    TRUE,
    Term,
    call,
    compare,
    num,
    product,
    subterms,
    total,
    var,
)
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas import algebra
from uaproof.search.formulas.boxes.nesting import Chain, is_nested
from uaproof.search.formulas.boxes.subdivision import subdivide
from uaproof.search.formulas.cases import split
from uaproof.search.formulas.relax import Fact, relax, unknowns, value_in
from uaproof.search.tools.polynomials import degree, monomials
from uaproof.search.tools.rounding import whole_directions
from uaproof.search.tools.smt import Translator, checked, rational

_EFFORT = 2_000_000
_ROUNDS, _FEW_BOXES = 25, 300
_BELIEF = "z3 believes that a polynomial case is empty, but no sum of squares was found."


def attempt(state: State, budget: Budget) -> Step | Sample | None:
    conditions = state.conditions()
    values = [c.args[0] for c in state.literals()]
    if all(degree(p) < 2 and "sqrt" not in p.ops for p in values):
        return None
    if len(algebra.atoms(values)) > 4 * algebra.MOST_ATOMS:
        return None
    if proof := _without_a_root(state, budget):
        return proof
    translate = Translator()
    solver = translate.solver([*conditions, *map(defined, conditions)], _EFFORT, "QF_NRA")
    opinion = checked(solver, budget.remaining)
    budget.tick()
    if opinion == z3.sat:
        return _sample(translate, solver.model()) if translate.is_exact else None
    if opinion == z3.unsat:
        budget.note(_BELIEF)
    found = _certified(state, budget, is_believed=opinion == z3.unsat)
    if found is not None:
        budget.notes.pop(_BELIEF, None)
    return found


def _certified(state: State, budget: Budget, *, is_believed: bool) -> Step | Sample | None:
    values = [c.args[0] for c in state.literals()]
    # In one variable a tie is a repeated factor, and has been dealt with.
    has_room = len(total(values).free) == 1 and max(map(degree, values)) > 2
    if has_room and isinstance(found := subdivide(state, _FEW_BOXES, budget), Step):
        return found
    facts = algebra.known(state)
    basis = algebra.atoms([f.value for f in facts])
    if len(basis) <= algebra.MOST_ATOMS:
        with suppress(GaveUp):
            for most in (2,) if is_nested() else (2, 3, 4):
                if proof := _cutting_planes(state, facts, most, budget):
                    return proof
    if not is_believed:
        return None
    tests = [compare(core, ">", hole) for core, holes in state.holes.items() for hole in holes]
    tests += [compare(a, r, 0) for r in (">", "<") for a in basis[:4] if a.op == "var"]
    if test := next((t for t in tests if state.normal(t).args), None):
        return split(state, test, budget)
    return None


def _without_a_root(state: State, budget: Budget) -> Step | Sample | None:
    """Replace the root of a square that has been multiplied out."""
    for root in (t for t in subterms(*state.literals()) if t.op == "sqrt" and t.free):
        if (
            root.args[0].op != "sum"
            or not root.args[0].ops <= RATIONAL
            or defined(root.args[0]) is not TRUE
        ):
            continue
        scale, parts = irreducibles(root.args[0])
        if scale <= 0 or any(n % 2 for _, n in parts):
            continue
        base = normal(call("sqrt", scale) * product((f, n // 2) for f, n in parts))
        if state.normal(test := compare(base, ">=", 0)).args:
            return split(state, test, budget)
        size, u = base if state.normal(test) is TRUE else -base, var("u")
        if state.normal(compare(root, "==", size)) is not TRUE:
            chain = Chain(state, budget)
            chain.exclude([compare(u, ">=", 0), compare(call("sqrt", u**2), "!=", u)], {"u": size})
            with suppress(GaveUp):
                return chain.close()
    return None


def _cutting_planes(state: State, facts: list[Fact], most: int, budget: Budget) -> Combine | None:
    pool = [*facts, *algebra.products(state, facts, most)]
    atoms = [a for a in algebra.atoms([f.value for f in facts]) if state.defines(a)]
    top = max(degree(f.value) for f in pool)
    if len(unknowns(f.value for f in pool)) > 120:
        return None
    blocks = [(Fact((), ONE, POS), monomials(atoms, min(top // 2, 4))[:30])]
    for fact in facts:
        if fact.signs != NIL and (room := (top - degree(fact.value)) // 2):
            blocks.append((fact, monomials(atoms, min(room, 2))[:10]))
        pool += [algebra.square(p) for p in algebra.completed_squares(fact.value)]
    for _ in range(_ROUNDS):
        budget.tick()
        model = relax(pool, algebra.PIVOTING)
        if isinstance(model, Combine):
            return model
        cuts = [cut for fact, basis in blocks for cut in _cuts(fact, basis, model)]
        if not cuts or len(pool) > 2 * algebra.MOST_PRODUCTS:
            break
        pool += cuts
    return None


def _cuts(fact: Fact, basis: Sequence[Term], model: dict[Term, fmpq]) -> Iterator[Fact]:
    """The fact times a square with small coefficients, to which the model gives the wrong sign."""
    import numpy as np

    way = -1 if fact.signs & NEG else 1
    products = [[multiply(fact.value, multiply(a, b)) for a in basis] for b in basis]
    moments = way * np.array([[float(value_in(p, model)) for p in row] for row in products])
    if not np.isfinite(moments).all():
        return
    sizes, vectors = np.linalg.eigh(moments)
    for vector in vectors.T[sizes < -1e-12][:3]:
        for whole in whole_directions(vector, (1, 2, 3, 4, 6, 12, 60, 1000, 10**6)):
            if whole @ moments @ whole < 0.3 * (vector @ moments @ vector) * (whole @ whole):
                p = linear(zip(basis, map(int, whole), strict=True))
                yield algebra.times(fact, algebra.square(p))
                break


def _sample(translate: Translator, model: z3.ModelRef) -> Sample:
    """A model as rationals, or as polynomials in one root where it is irrational."""
    found = {name: model.eval(v, model_completion=True) for name, v in translate.variables.items()}
    values = {name: num(rational(v)) for name, v in found.items()}
    irrational = {name: v for name, v in found.items() if z3.is_algebraic_value(v)}
    if not irrational:
        return Sample(values)
    import sympy

    t, root = sympy.Symbol("t"), var("root@")
    numbers = []
    for value in irrational.values():
        polynomial = sympy.Poly([int(c.as_string()) for c in reversed(value.poly())], t)
        numbers.append(polynomial.real_roots(radicals=False)[value.index() - 1])
    minimal, mix, forms = sympy.primitive_element(numbers, t, ex=True, polys=True)

    def in_root(coefficients: Sequence[object]) -> Term:
        return total(fmpq(str(c)) * root**k for k, c in enumerate(reversed(coefficients)))

    near = sum(
        (int(c) * values[name].data for c, name in zip(mix, irrational, strict=True)), fmpq()
    )
    low = fmpq((near * 10**20).floor() - 1, 10**20)
    values |= {name: normal(in_root(form)) for name, form in zip(irrational, forms, strict=True)}
    function = normal(in_root(minimal.all_coeffs()))
    return Sample(values, roots=(Root("root@", function, low, low + fmpq(3, 10**20)),))
