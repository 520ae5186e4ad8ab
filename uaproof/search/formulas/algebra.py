"""Polynomial conditions: denominators, factors, and products of what is known.

Atoms such as sigmoid(x) count as unknowns within their ranges.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations_with_replacement, islice

from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.germs import RATIONAL
from uaproof.kernel.core import ranges
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, irreducibles, linear, multiply, power, summands
from uaproof.kernel.core.rules.combine import Combine
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import ANY, NEG, NIL, ONE, POS, Term, compare, product
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.cases import split
from uaproof.search.formulas.relax import Fact, facts_of, range_facts, relax, unknowns
from uaproof.search.tools.polynomials import degree, monomials

MOST_ATOMS = 12
MOST_PRODUCTS = 400
PIVOTING = 2_000_000
_MOST_TERMS, _MOST_FACTS = 250, 100
"""Completing squares, and pairing facts, take time that grows as the squares of these."""
_MOST_BITS = 256
"""A longer coefficient shows that completing squares only makes the remainder grow."""
_MANY_ATOMS = 4
"""With fewer, products of the facts are quick."""


def attempt(state: State, budget: Budget) -> Step | Sample | None:
    """The quick methods."""
    literals = state.literals()
    curved = [c for c in literals if degree(c.args[0]) > 1]
    if not curved or len(atoms([c.args[0] for c in curved])) > 5 * MOST_ATOMS:
        return None
    tests = []
    for literal in curved:
        fact = cleared(state, Fact(literal.args[:1], literal.args[0], literal.data))
        if isinstance(fact, Term):
            tests.append(fact)
            continue
        scale, parts = irreducibles(fact.value)
        forced = ranges.sign_of(scale)
        for part, n in parts:
            forced = ranges.times(forced, ranges.power(state.signs(part), n))
        flat = tuple(part for part, n in parts for _ in range(n))
        if not all(map(state.defines, (*flat, *fact.factors))):
            continue
        if not forced & fact.signs:
            return Combine(((fmpq(1), fact.factors), (-scale, flat)))
        if len(flat) > 1 or len(fact.factors) > 1:
            tests += [t for part, n in parts for t in _open_tests(state, part, n)]
    facts = known(state)
    if len(atoms([f.value for f in facts])) <= MOST_ATOMS:
        with suppress(GaveUp):
            proof = relax([*facts, *products(state, facts, 2)], PIVOTING)
            if isinstance(proof, Combine):
                return proof
            if test := _boundary(state, facts):
                return split(state, test, budget)
    elif len(facts) <= _MOST_FACTS:
        with suppress(GaveUp):
            proof = relax([*facts, *_relevant_products(state, facts)], PIVOTING)
            if isinstance(proof, Combine):
                return proof
    for core, holes in state.holes.items():
        if any(f.signs == NIL for f in facts):
            tests += [t for hole in holes if state.normal(t := compare(core, ">", hole)).args]
    return split(state, tests[0], budget) if tests else None


def _boundary(state: State, facts: Sequence[Fact]) -> Term | None:
    """Whether a weak linear inequality is tight, if products refute the state where none is."""
    weak = [f for f in facts if f.signs in (NEG | NIL, NIL | POS) and degree(f.value) == 1]
    if not weak:
        return None
    strict = [f._replace(signs=f.signs & ~NIL) if f in weak else f for f in facts]
    proof = relax([*strict, *products(state, strict, 2)], PIVOTING)
    used = {t for _, part in proof.parts for t in part} if isinstance(proof, Combine) else ()
    tests = (compare(f.value, "==", 0) for f in weak if f.factors[0] in used)
    return next(
        (test for test in tests if test.ops <= RATIONAL | {"cmp"} and state.normal(test).args), None
    )


def _open_tests(state: State, part: Term, n: int) -> Iterator[Term]:
    """Tests that would settle the sign of part^n."""
    for relation in ("==",) if n % 2 == 0 else (">", "<"):
        if state.normal(test := compare(part, relation, 0)).args:
            yield test


def atoms(polynomials: Sequence[Term]) -> list[Term]:
    return list(dict.fromkeys(atom for m in unknowns(polynomials) for atom, _ in factors(m)))


def cleared(state: State, fact: Fact) -> Fact | Term:
    """The fact times its denominators, or a test for the sign of one that is open."""
    while pole := next((a for m, _ in summands(fact.value) for a, n in factors(m) if n < 0), None):
        signs = state.signs(pole)
        if signs not in (NEG, POS):
            return next(_open_tests(state, pole, 1), compare(pole, "==", 0))
        value = multiply(fact.value, pole)
        fact = Fact((*fact.factors, pole), value, ranges.times(fact.signs, signs))
    return fact


def known(state: State) -> list[Fact]:
    """The facts of the state, without denominators where their signs allow."""
    found = (cleared(state, fact) for fact in facts_of(state))
    facts = [fact for fact in found if isinstance(fact, Fact)]
    present = unknowns(f.value for f in facts)
    hidden = [atom for atom in atoms(list(present)) if atom not in present]
    return facts + [fact for atom in hidden for fact in range_facts(state, atom)]


def times(a: Fact, b: Fact) -> Fact:
    return Fact(
        (*a.factors, *b.factors), multiply(a.value, b.value), ranges.times(a.signs, b.signs)
    )


def square(p: Term) -> Fact:
    return Fact((p, p), power(p, 2), NIL | POS)


def products(state: State, facts: Sequence[Fact], most: int) -> list[Fact]:
    """Products of up to `most` facts, multiples of equations, and squares of monomials.

    Their degree goes no higher than that of the facts, unless `most` is above 2.
    """
    top = max([most, *(degree(f.value) for f in facts)]) + (most > 2)
    found: list[Fact] = []
    latest = list(enumerate(f for f in facts if f.signs != NIL))
    inequalities = [f for _, f in latest]
    for _ in range(most - 1):
        pairs = (
            (j, fact, other)
            for i, fact in latest
            for j, other in enumerate(inequalities[i:], i)
            if degree(fact.value) + degree(other.value) <= top
        )
        latest = [(j, times(a, b)) for j, a, b in islice(pairs, MOST_PRODUCTS)]
        found += [fact for _, fact in latest]
    basis = [a for a in atoms([f.value for f in facts]) if state.defines(a)]
    for fact in facts:
        if fact.signs == NIL:
            multipliers = monomials(basis, min(top - degree(fact.value), 6))[1:MOST_PRODUCTS]
            found += [times(fact, Fact((m,), m, ANY)) for m in multipliers]
    return found + [square(m) for m in monomials(basis, min(top // 2, 2))[1:]]


def _relevant_products(state: State, facts: Sequence[Fact]) -> list[Fact]:
    """For many unknowns: the products of two facts, and squares, that bring in least that is new.

    Each has a curved monomial that the facts have too.
    """
    present = unknowns(f.value for f in facts)
    curved = {m for m in present if degree(m) > 1}
    basis = [
        Fact((a,), a, ANY) for a in atoms([m for m in present if m in curved]) if state.defines(a)
    ]
    pairs = [*combinations_with_replacement([f for f in facts if f.signs != NIL], 2)]
    pairs += [(f, a) for f in facts if f.signs == NIL for a in basis]
    top = max(map(degree, curved), default=0)
    found = [times(a, b) for a, b in pairs if degree(a.value) + degree(b.value) <= top]
    found += [square(p) for f in facts for p in completed_squares(f.value) if state.defines(p)]
    found = [f for f in found if not curved.isdisjoint(unknowns([f.value]))]
    found.sort(key=lambda f: sum(m not in present for m in unknowns([f.value])))
    return found[: MOST_PRODUCTS // 2]


def completed_squares(p: Term) -> Iterator[Term]:
    """The bases found by completing squares in p, which a bound that is attained needs exactly."""
    size = len(list(summands(p)))
    for _ in range(size):
        even = [
            (m, c)
            for m, c in summands(p)
            if m is not ONE and all(n % 2 == 0 for _, n in factors(m))
        ]
        if not even:
            return
        top, scale = max(even, key=lambda pair: degree(pair[0]))
        root = normal(product((atom, n // 2) for atom, n in factors(top)))
        quotient = multiply(p, power(root, -1))
        rest = [
            (m, c / scale / 2)
            for m, c in summands(quotient)
            if m is not root and all(n > 0 for _, n in factors(m))
        ]
        base = linear([(root, 1), *rest])
        if len(rest) > size or any(c.height_bits() > _MOST_BITS for _, c in rest):
            return
        yield base
        p = linear([(p, 1), (power(base, 2), -scale)])


def by_completed_squares(state: State, budget: Budget) -> Step | Sample | None:
    """One fact in many unknowns that a sum of squares contradicts, or that makes each square 0."""
    ties = []
    for fact in facts_of(state):
        is_wide = len(atoms([fact.value])) >= _MANY_ATOMS and len(fact.value.args) <= _MOST_TERMS
        if is_wide and degree(fact.value) in (2, 4, 6):
            budget.tick()
            bases = [p for p in completed_squares(fact.value) if state.defines(p)]
            squares = [square(p)._replace(signs=ranges.power(state.signs(p), 2)) for p in bases]
            if isinstance(proof := relax([fact, *squares]), Combine):
                return proof
            strict = [s._replace(signs=POS) for s in squares]
            if isinstance(proof := relax([fact, *strict]), Combine):
                ties += [part[0] for _, part in proof.parts if part is not fact.factors]
    tests = (compare(p, "==", 0) for p in ties if degree(p) == 1)
    test = next((t for t in tests if state.normal(t).args), None)
    return None if test is None else split(state, test, budget)
