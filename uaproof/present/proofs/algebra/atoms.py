"""Sums, entries and derivatives as mere numbers, so that normal forms apply."""

import itertools
from collections.abc import Iterable

from uaproof.kernel.core.logic import at
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.terms import (
    BINDERS,
    CONDITIONS,
    LOGICAL,
    NIL,
    ONE,
    SCOPES,
    ZERO,
    Term,
    call,
    compare,
    make,
    num,
    product,
    rewrite,
    substitute,
    subterms,
    var,
)
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.facts import readable
from uaproof.present.rational import factored

_OPAQUE = LOGICAL | BINDERS


class Atoms:
    """A variable for each such part. Two share one if their arguments have equal normal forms."""

    def __init__(self) -> None:
        self._names: dict[object, Term] = {}
        self._meanings: dict[str, Term] = {}
        self._hidden: dict[Term, Term] = {}

    def hidden(self, t: Term) -> Term:
        if t not in self._hidden:
            if t.op == "pow" and (power := self._power(t)):
                self._hidden[t] = power
            elif t.op in _OPAQUE or t.op == "exists":
                name = self._name(t)
                self._hidden[t] = compare(name, ">", 0) if t.op in CONDITIONS else name
            else:
                self._hidden[t] = make(t.op, tuple(map(self.hidden, t.args)), t.data)
        return self._hidden[t]

    def _power(self, t: Term) -> Term | None:
        """4^(m + 1) as 4*(2^m)^2, with a variable for 2^m."""
        base, exponent = t.args
        if base.op != "num" or base.data.q != 1 or base.data < 2 or exponent.ops & LOGICAL:
            return None
        parts = list(summands(normal(exponent)))
        if any(scale.q != 1 for _, scale in parts):
            return None
        powers = []
        for (prime, times), (part, scale) in itertools.product(base.data.p.factor(), parts):
            power = num(prime) if part is ONE else self._name(call("pow", num(prime), part))
            powers.append((power, int(times * scale.p)))
        return product(powers)

    def _name(self, t: Term, mark: str = "@") -> Term:
        arguments, data = list(t.args), t.data
        if t.op in SCOPES:
            arguments[0], data = at(t, var(f"#{_height(t)}")), t.data[1:]
        key = t.op, data, *(_form(self.hidden(argument)) for argument in arguments)
        name = self._names.setdefault(key, var(f"{mark}{len(self._names)}"))
        self._meanings.setdefault(name.data, t)
        return name

    def restored(self, t: Term) -> Term:
        return with_powers(substitute(t, self._meanings))

    def aim(self, goal: Term, facts: Iterable[Term]) -> Aim:
        plain = [fact for fact in facts if fact.ops.isdisjoint({"forall", "exists", "continuous"})]
        for fact in plain:
            if fact.op == "cmp" and fact.data == NIL and fact.args[0].op in _OPAQUE:
                self._name(fact.args[0], "~")  # The name that sorts last is the one solved for.
        tests = map(self.hidden, plain)
        given, goal = [test for test in tests if "floor" not in test.ops], self.hidden(goal)
        powers = (var(name) for name, t in self._meanings.items() if t.op == "pow")
        return Aim((*given, *(compare(power, ">", 0) for power in powers)), goal)


def _form(t: Term) -> Term:
    """Its normal form, with the denominators of a number in their factors."""
    form = normal(t)
    below = (a for s in subterms(form) if s.op == "mul" for a, n in factors(s) if n < 0)
    has_brackets = t.op not in CONDITIONS and any(a.op == "sum" for a in below)
    return normal(factored(form)) if has_brackets else form


def _height(t: Term) -> int:
    """How deeply binders are nested in it. Named after that, none captures another's variable."""
    if t.ops.isdisjoint(SCOPES):
        return 0
    return (t.op in SCOPES) + max(map(_height, t.args))


def with_powers(root: Term) -> Term:
    """With 2^n for exp(log(2)*n), and 4^n for its square."""

    def power(t: Term) -> Term:
        if t.args[0] is ZERO:
            return ONE
        logs = {s for s in subterms(t.args[0]) if s.op == "log" and not s.free}
        if len(logs) != 1 or t.args[0].ops & LOGICAL:
            return t
        (log,) = logs
        exponent = normal(t.args[0] / log)
        return t if "log" in exponent.ops else make("pow", (log.args[0], readable(exponent)))

    def merged(t: Term) -> Term:
        pairs = zip(t.args, t.data, strict=True)
        return product(
            (make("pow", (a.args[0] ** abs(n), a.args[1])), n // abs(n))
            if a.op == "pow" and a.args[0].op == "num" and abs(n) > 1
            else (a, n)
            for a, n in pairs
        )

    found = rewrite(root, "exp", power)
    return rewrite(found, "mul", merged) if "pow" in found.ops else found
