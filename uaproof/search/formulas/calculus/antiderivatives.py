"""Antiderivatives: a table, substitution and parts, and then sympy. The kernel checks each."""

from contextlib import suppress

from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.laws import simplified
from uaproof.kernel.analysis.series import passes
from uaproof.kernel.analysis.sides import Germ
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.polynomials import factors
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    ONE,
    PI,
    ZERO,
    Term,
    apply,
    call,
    make,
    rewrite,
    substitute,
    subterms,
    total,
    var,
)
from uaproof.search.budget import Budget
from uaproof.search.formulas.calculus.product_rule import by_undetermined_coefficients
from uaproof.search.tools.polynomials import by_monomial

MOST_STEPS = 400
LARGEST_FOR_SYMPY = 60
"""Nodes of an integrand."""
_LOGISTIC = frozenset({"tanh", "sigmoid", "softplus", "silu"})


def primitive(germ: Germ, p: Term, budget: Budget, *, with_sympy: bool) -> Term | None:
    """A proposal for an antiderivative of a normal form with no cases, on the germ's side."""
    found = None
    with suppress(GaveUp):
        found = _Table(germ, budget).integral(p)
    if found is None and not with_sympy:
        found = by_undetermined_coefficients(germ.state, germ.name, p)
    if found is None and with_sympy and _suits_sympy(p, germ.name):
        import sympy  # slow to import

        from uaproof.search.tools.symbolic import from_sympy, symbol, to_sympy

        with suppress(GaveUp, NotImplementedError, sympy.PolynomialError):
            answer = from_sympy(sympy.integrate(to_sympy(p), symbol(germ.name), meijerg=False))
            found = rewrite(answer, "log", lambda t: _log_size(t.args[0]))
    return None if found is None else germ.form(found)


def _suits_sympy(p: Term, name: str) -> bool:
    """It searches for minutes, and in vain, if a Gaussian meets a logistic function."""
    nodes = list(subterms(p))
    exponents = [t.args[0] for t in nodes if t.op == "exp"]
    is_gaussian = any(var(name) ** 2 in by_monomial(e, name) for e in exponents)
    return len(nodes) <= LARGEST_FOR_SYMPY and not (is_gaussian and p.ops & _LOGISTIC)


def _log_size(u: Term) -> Term:
    return call("log", call("abs", u))


class _Table:
    def __init__(self, germ: Germ, budget: Budget) -> None:
        self.state, self.name, self.v, self.budget = germ.state, germ.name, var(germ.name), budget
        self.known: dict[Term, Term | None] = {}

    def integral(self, t: Term) -> Term:
        """Raises GaveUp."""
        parts = by_monomial(self.state.normal(t), self.name)
        return total(c * self._once(m) for m, c in parts.items())

    def _once(self, m: Term) -> Term:
        self.budget.tick()
        is_arbitrary = any(a.op == "smooth" and not a.data[1] for a, _ in factors(m))
        if m not in self.known and not is_arbitrary and len(self.known) < MOST_STEPS:
            self.known[m] = None
            rules = self._power, self._shifted, self._chain, self._own_slope, self._parts
            for method in (*rules, self._by_laws):
                with suppress(GaveUp):
                    self.known[m] = self.known[m] or method(m)
        if (found := self.known.get(m)) is None:
            raise GaveUp("The table has no antiderivative.")
        return found

    def _slope(self, t: Term) -> Term:
        return self.state.normal(derivative(t, self.name))

    def _power(self, m: Term) -> Term | None:
        """A multiple of v^a, however it is spelt."""
        rates = []
        for atom, n in factors(m):
            if atom.op not in ("var", "sqrt", "exp"):
                return None
            u = atom.args[0] if atom.args else atom
            rate = self._slope(u) * self.v * n
            rates.append(rate if atom.op == "exp" else rate / u / (1 + (atom.op == "sqrt")))
        above = self.state.normal(total([*rates, ONE]))
        if self.name in above.free:
            return None
        return m * self.v * (_log_size(self.v) if passes(self.state, above, NIL) else 1 / above)

    def _shifted(self, m: Term) -> Term | None:
        """Move the zero of a linear argument, or the vertex of a quadratic one, to the origin."""
        v, sums = self.v, (t for t in subterms(m) if t.op == "sum" and self.name in t.free)
        for parts in [by_monomial(t, self.name) for t in sums][:1]:
            c, b, a = (parts.get(power, ZERO) for power in (ONE, v, v**2))
            top, bottom = (c, b) if a is ZERO else (b, 2 * a)
            if set(parts) <= {ONE, v, v**2} and top is not ZERO:
                if passes(self.state, self.state.normal(bottom), NIL):
                    return None
                moved = self.integral(substitute(m, {self.name: v - top / bottom}))
                return substitute(moved, {self.name: v + top / bottom})
        return None

    def _chain(self, m: Term) -> Term | None:
        """r*f(u)*u', by parts, where r is a polynomial; in erf too, against a Gaussian."""
        for atom, n in factors(m):
            u, outer = (atom.args[0] if atom.op not in ("sum", "var") else atom), _outer(atom, n)
            slope = by_monomial(self._slope(u), self.name)
            if outer is None or len(slope) != 1:
                continue
            [(moving, scale)] = slope.items()
            if passes(self.state, scale, NIL):
                continue
            rest = self.state.normal(m / atom**n / moving)
            gates = ("erf",) if atom.op == "exp" and moving is self.v else ()
            if all((a is self.v or a.op in gates) and k > 0 for a, k in factors(rest)):
                return (rest * outer - self.integral(self._slope(rest) * outer)) / scale
            if m.op == "exp" and moving is self.v and passes(self.state, scale, NEG):
                root, top = call("sqrt", -scale / 2), substitute(m, {self.name: ZERO})
                return top * call("sqrt", PI) * call("erf", root * self.v) / (2 * root)
        return None

    def _own_slope(self, m: Term) -> Term | None:
        """f^n*f', such as a power of erf against its Gaussian, or of log(v) over v."""
        for atom, n in factors(m):
            if atom.op in ("erf", "log", "arctan") and n > 0 and self._slope(atom) is not ZERO:
                scale = self.state.normal(m / atom**n / self._slope(atom))
                if self.name not in scale.free:
                    return scale * atom ** (n + 1) / (n + 1)
        return None

    def _parts(self, m: Term) -> Term | None:
        """v^k times a power of log, or erf, whose derivative is simpler."""
        k = dict(factors(m)).get(self.v, 0)
        rest = self.state.normal(m / self.v**k)
        is_logarithm = all(a.op == "log" and n > 0 for a, n in factors(rest))
        if k == -1 or not (rest.op == "erf" or is_logarithm):
            return None
        lifted = self.v ** (k + 1) / (k + 1)
        return lifted * rest - self.integral(lifted * self._slope(rest))

    def _by_laws(self, m: Term) -> Term | None:
        for t in subterms(m):
            if t.op == "gelu" and (definition := ANALYTIC[t.op].definition):
                return self.integral(m / t * apply(definition, t.args[0]))
        return self.integral(simplified(m, self.state))


def _outer(atom: Term, n: int) -> Term | None:
    """An antiderivative of atom^n with respect to its argument, or to itself if it is a sum."""
    if atom.op == "sum":
        return _log_size(atom) if n == -1 else atom ** (n + 1) / (n + 1)
    if atom.op == "var":
        return None
    u = atom.args[0]
    if atom.op == "exp":
        return atom**n / n
    if atom.op == "sqrt":
        return _log_size(u) if n == -2 else atom ** (n + 2) * fmpq(2, n + 2)
    if atom.op == "sigmoid" and n > 0:
        return call("softplus", u) - total(atom**k / k for k in range(1, n))
    if atom.op == "tanh" and n > 0:
        first = call("softplus", 2 * u) - u if n % 2 else u
        return first - total(atom**k / k for k in range(n - 1, 0, -2))
    if atom.op == "smooth" and n == 1 and atom.data[1]:
        return make("smooth", atom.args, (atom.data[0], atom.data[1] - 1))
    return {("sin", 1): -call("cos", u), ("cos", 1): call("sin", u)}.get((atom.op, n))
