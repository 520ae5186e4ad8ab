"""Normal forms read as polynomials: in one variable, in their atoms, or in all the inputs."""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement

from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, linear, summands
from uaproof.kernel.core.terms import ONE, ZERO, Term, X, product, var


def by_monomial(p: Term, name: str) -> dict[Term, Term]:
    """A normal form as monomials that have the variable, with coefficients that lack it."""
    found: dict[Term, Term] = {}
    for m, c in summands(p):
        moving = product((atom, n) for atom, n in factors(m) if name in atom.free)
        fixed = product((atom, n) for atom, n in factors(m) if name not in atom.free)
        found[moving] = linear([(found.get(moving, ZERO), 1), (fixed, c)])
    return found


def quadratic_in(parts: Mapping[Term, Term], atom: Term) -> tuple[Term, Term, Term] | None:
    """The c, b and a for which the parts of `by_monomial` are c + b*atom + a*atom^2, if any."""
    if not set(parts) <= {ONE, atom, atom**2}:
        return None
    return parts.get(ONE, ZERO), parts.get(atom, ZERO), parts.get(atom**2, ZERO)


def zero_of(p: Term, name: str) -> tuple[Term, Term] | None:
    """Where a normal form is 0, and its slope, if it is affine in this variable."""
    x, moving, rest = var(name), [], []
    for m, c in summands(p):
        if name not in m.free:
            rest.append((m, c))
        elif [(atom, n) for atom, n in factors(m) if name in atom.free] == [(x, 1)]:
            moving.append((normal(m / x), c))
        else:
            return None
    slope = linear(moving)
    return None if slope is ZERO else (normal(-linear(rest) / slope), slope)


def degree(p: Term) -> int:
    """The degree in the atoms, where a denominator counts double."""
    sizes = (sum(n if n > 0 else -2 * n for _, n in factors(m)) for m, _ in summands(p))
    return max(sizes, default=0)


def monomials(basis: Sequence[Term], most: int) -> list[Term]:
    """All products of up to so many atoms."""
    chosen = (c for n in range(most + 1) for c in combinations_with_replacement(basis, n))
    return list(dict.fromkeys(normal(product((atom, 1) for atom in c)) for c in chosen))


def coefficients(p: Term) -> fmpq_poly | None:
    """A normal form as a polynomial in x with rational coefficients."""
    found = fmpq_poly()
    for monomial, c in summands(p):
        exponents = dict(factors(monomial))
        if exponents.keys() - {X} or exponents.get(X, 0) < 0:
            return None
        found += c * fmpq_poly([0, 1]) ** exponents.get(X, 0)
    return found


def ring(size: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("x", size), "deglex")


def polynomial(p: Term, inputs: Sequence[str]) -> fmpq_mpoly | None:
    """A normal form, if it is a polynomial in the inputs with rational coefficients."""
    found = {}
    for monomial, c in summands(p):
        exponents = {atom.data if atom.op == "var" else atom: n for atom, n in factors(monomial)}
        if exponents.keys() - set(inputs) or min(exponents.values(), default=0) < 0:
            return None
        found[tuple(exponents.get(name, 0) for name in inputs)] = c
    return ring(len(inputs)).from_dict(found)
