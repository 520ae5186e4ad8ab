"""Canonical forms: normal forms of terms that are read totally (see `logic`).

The contract: a term and its canonical form have the same value, whatever the functions and the
variables are, if the variables in `whole` are whole numbers.

A canonical number is a polynomial, as in `normal`. An operation that may be undefined is one atom
under `total`, so nothing cancels across it. Bound names are `#1`, `#2` and so on. A sum is linear:
each of its atoms adds up one monomial, every factor of which has the index in it.
"""

from functools import cache
from itertools import count

from uaproof.errors import Rejected
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import Knowledge
from uaproof.kernel.core.polynomials import factors, linear, multiply, power, summands
from uaproof.kernel.core.terms import (
    BINDERS,
    CONDITIONS,
    FALSE,
    FOLDS,
    NIL,
    ONE,
    TRUE,
    ZERO,
    Term,
    call,
    functions_in,
    make,
    num,
    product,
    substitute,
    var,
)

_HIGHEST_POWER, _LARGEST_FACTORED = 64, 10**9
"""Bounds on the work of writing a power in primes. They are part of the canonical form."""
_LINEAR = frozenset({"cmp", "sum", "var", "num"})


def canonical(t: Term, whole: frozenset[str] = frozenset()) -> Term:
    if not t.args:
        return t
    whole &= t.free
    forms: dict[frozenset[str], Term] = t.memo.setdefault("canonical", {})
    if whole not in forms:
        forms[whole] = _Canonical(whole).compute(t)
    return forms[whole]


def is_integral(monomial: Term, whole: frozenset[str]) -> bool:
    """Whether a canonical monomial is a product of whole numbers."""
    return all(
        n > 0 and (atom.op == "floor" or (atom.op == "var" and atom.data in whole))
        for atom, n in factors(monomial)
    )


def own_domain(node: Term) -> Term:
    """Where an operation that binds no name is defined, if its arguments are."""
    names, condition = _domain(node.op, len(node.args), node.data)
    return substitute(condition, dict(zip(names, node.args, strict=True)))


@cache
def _domain(op: str, arity: int, data: object) -> tuple[list[str], Term]:
    names = [f"a{i}" for i in range(arity)]
    return names, defined(make(op, tuple(map(var, names)), data))


class _Canonical(Knowledge):
    """The normal form with nothing known. It meets only operations that are defined everywhere."""

    def __init__(self, whole: frozenset[str]) -> None:
        super().__init__()
        self.whole = whole

    def normal(self, t: Term) -> Term:
        return canonical(t, self.whole)

    def compute(self, t: Term) -> Term:
        op = t.op
        if op in ("total", "guard"):
            return self.normal(t.args[0])
        if op == "lambda":
            raise Rejected("a function is no number")
        if op == "exists":
            return make(op, (self.normal(t.args[0]),))
        if op in BINDERS or op == "nth_diff":
            name, body = _renamed(t)
            return make(op, (body, *map(self.normal, t.args[1:])), (name, *t.data[1:]))
        if op in FOLDS or op in ("forall", "iterate"):
            return self._scope(t)
        if op == "if":
            return self._choice(self._compute(t))
        if op in CONDITIONS or op == "sum":
            return self._compute(t)
        return self._operation(make(op, tuple(map(self.normal, t.args)), t.data))

    def _choice(self, t: Term) -> Term:
        """if(k == i, a, b) is b, if a and b are the same when i is put for k. So for several."""
        if t.op != "if":
            return t
        test, then, otherwise = t.args
        gap = then - otherwise
        for part in test.args if test.op == "and" else (test,):
            if part.op == "cmp" and part.data == NIL and part.ops <= _LINEAR:
                first, scale = next(iter(summands(part.args[0])))
                if first.data not in functions_in(gap):
                    gap = substitute(gap, {first.data: first - part.args[0] / scale})
        is_changed = gap.args and gap is not then - otherwise
        return otherwise if is_changed and self.normal(gap) is ZERO else t

    def _operation(self, t: Term) -> Term:
        """An operation whose arguments are canonical."""
        if t.op == "apply":
            return t
        if t.op == "mul":
            found = ONE
            for base, n in zip(t.args, t.data, strict=True):
                found = multiply(found, power(base if n >= 0 else self._inverse(base), abs(n)))
            return found
        if t.op == "pow" and t.args[1].op == "num" and t.args[1].data.q == 1:
            return self.normal(t.args[0] ** int(t.args[1].data))
        if t.op == "exp":
            return self._exponential(t.args[0])
        if t.op == "floor":
            parts = summands(t.args[0])
            whole = linear((m, c) for m, c in parts if c.q == 1 and is_integral(m, self.whole))
            rest = call("floor", linear([(t.args[0], 1), (whole, -1)]))
            return linear([(whole, 1), (self._compute(rest), 1)])
        return self._partial(t)

    def _exponential(self, exponent: Term) -> Term:
        """exp(c*u*log(b) + rest) is exp(u*log(b))^c * exp(rest), for whole c and rational b.

        With b in primes, that makes 4^(n + 1) into 4*(2^n)^2.
        """
        found, rest = ONE, []
        for m, c in summands(exponent):
            logs = [(a, n) for a, n in factors(m) if a.op == "log" and a.args[0].op == "num"]
            if len(logs) != 1 or logs[0][1] != 1 or c.q != 1 or abs(c) > _HIGHEST_POWER:
                rest.append((m, c))
                continue
            base = logs[0][0].args[0].data
            times = product(pair for pair in factors(m) if pair not in logs)
            for side, sign in ((base.p, 1), (base.q, -1)):
                for prime, n in side.factor() if side < _LARGEST_FACTORED else [(side, 1)]:
                    unit = (
                        num(prime)
                        if times is ONE
                        else call("exp", multiply(times, call("log", num(prime))))
                    )
                    found = multiply(found, power(unit, sign * int(n * c)))
        return multiply(found, self._compute(call("exp", linear(rest))))

    def _partial(self, t: Term) -> Term:
        domain = self.normal(own_domain(t))
        if domain is TRUE:
            return self._compute(t)
        return ZERO if domain is FALSE else make("total", (t,))

    def _inverse(self, p: Term) -> Term:
        """1/p. Since 1/0 is 0, the inverse of a product is the product of the inverses."""
        if p is ZERO:
            return ZERO
        (first, scale), *others = summands(p)
        powers = [(linear([(p, 1 / scale)]), 1)] if others else factors(first)
        found = linear([(ONE, 1 / scale)])
        for base, n in powers:
            if n < 0:
                inverse = base
            elif base.op == "total" and base.args[0].op == "mul":
                inverse = base.args[0].args[0]
            elif self.normal(own_domain(base**-1)) is TRUE:
                inverse = power(base, -1)
            else:
                inverse = make("total", (base**-1,))
            found = multiply(found, power(inverse, abs(n)))
        return found

    def _scope(self, t: Term) -> Term:
        name, body = _renamed(t)
        is_index = t.op in FOLDS or (t.op == "forall" and t.data[1] == "whole")
        body = canonical(body, self.whole | {name} if is_index else self.whole - {name})
        others = t.args[1:]
        if is_index and others:
            others = -call("floor", -others[0]), call("floor", others[1])
        found = make(t.op, (body, *map(self.normal, others)), (name, *t.data[1:]))
        if t.op == "bigsum":
            return self._linear_sum(found)
        if t.op == "forall" and body is TRUE:
            return TRUE
        return found if _renamed(found)[0] == name else self.normal(found)

    def _linear_sum(self, t: Term) -> Term:
        """A sum of a canonical body between whole ends, with what has no index taken out."""
        (body, low, high), name, parts = t.args, t.data[0], []
        length = self.normal(call("relu", high - low + 1))
        for m, c in summands(body) if length is not ZERO else ():
            inside = product((atom, n) for atom, n in factors(m) if name in atom.free)
            outside = product((atom, n) for atom, n in factors(m) if name not in atom.free)
            atom = make("bigsum", (inside, low, high), t.data)
            if inside is ONE:
                atom = length
            elif _renamed(atom)[0] != name:
                atom = self.normal(atom)
            parts.append((multiply(outside, atom), c))
        return linear(parts)


def _renamed(scope: Term) -> tuple[str, Term]:
    """The first of the canonical bound names that captures nothing, and the body with it."""
    body, bound = scope.args[0], scope.data[0]
    taken = body.free - {bound}
    name = next(name for i in count(1) if (name := f"#{i}") not in taken)
    return name, body if name == bound else substitute(body, {bound: var(name)})
