"""What the form of a formula shows: where it is continuous, how fast it grows, and its degree.

The lemmas are proved in docs/rules/density.md.
"""

from collections.abc import Sequence
from math import comb

from flint import fmpq

from uaproof.kernel.core.analytic import ANALYTIC, POSITIVE
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.steps import require
from uaproof.kernel.core.terms import (
    BINDERS,
    CONDITIONS,
    LOGICAL,
    TRUE,
    Like,
    Term,
    X,
    all_of,
    any_of,
    call,
    combination,
    compare,
    make,
    negation,
    rewrite,
    subterms,
    var,
)

_NOT_ELEMENTARY = BINDERS | LOGICAL | {"smooth", "member", "net"}
"""The logic can hide a jump: 1/x, read totally, is defined at 0."""
_GROWTH = {op: entry.growth for op, entry in ANALYTIC.items()}
_BOUNDED = {"num", "pi", "exp", *(op for op in _GROWTH if _GROWTH[op] == "bounded")}
"""exp is among them because `growth` bounds its argument."""
_AT_MOST_LINEAR = {"sum", "relu", "floor", *(op for op in _GROWTH if _GROWTH[op] == "linear")}


def unless(*conditions: Term) -> Term:
    """True exactly where one of the conditions is false or undefined."""
    return negation(surely(all_of(conditions)))


def between(low: Like | None, value: Term, high: Like | None, relation: str = "<") -> Term:
    pairs = ((low, value), (value, high))
    return all_of(compare(a, relation, b) for a, b in pairs if a is not None and b is not None)


def in_box(inputs: Sequence[str], box: Sequence[tuple[fmpq, fmpq]]) -> Term:
    """That each input is between its two ends, or at one."""
    sides = zip(inputs, box, strict=True)
    return all_of(between(low, var(name), high, "<=") for name, (low, high) in sides)


def finite_difference(values: Sequence[Term]) -> Term:
    """That of order n, from n + 1 values at even steps. It is 0 for polynomials of lower degree."""
    n = len(values) - 1
    return combination((value, (-1) ** (n - j) * comb(n, j)) for j, value in enumerate(values))


def unfolded(root: Term) -> Term:
    """The term with its networks written out."""
    return rewrite(root, "net", lambda t: t.data[0].unfolded(t.args)[t.data[1]])


def elementary(f: Term) -> Term:
    """The formula with its networks written out. It must be made of built-in functions alone."""
    f = unfolded(f)
    require(f.ops.isdisjoint(_NOT_ELEMENTARY), "not an elementary formula", f)
    return f


def may_jump(f: Term) -> Term:
    """A total condition: where it is false and f is defined, f is continuous on its domain."""
    found = []
    for t in subterms(elementary(f)):
        if t.op in ("step", "sign"):
            found.append(surely(compare(t.args[0], "==", 0)))
        elif t.op in ("floor", "mod"):
            inner = t.args[0] if t.op == "floor" else t.args[0] / t.args[1]
            found.append(surely(compare(call("floor", inner), "==", inner)))
        elif t.op == "pow":
            found.append(surely(all_of(compare(a, "==", 0) for a in t.args)))
        elif t.op == "if":
            apart = [
                compare(c.args[0], "!=", c.args[1]) for c in subterms(t.args[0]) if c.op == "cmp"
            ]
            found.append(all_of([unless(*apart), unless(compare(t.args[1], "==", t.args[2]))]))
    return any_of(found)


def faults(f: Term, inputs: Sequence[str]) -> Term:
    """A total condition: where it is false, f is defined, and continuous on its domain."""
    if "continuous" not in f.ops and f.ops & BINDERS:
        f = normal(f) if normal(defined(f)) is TRUE else f
    doubts = [may_jump(f)]
    if len(inputs) == 1:
        doubts.append(negation(make("continuous", (f, var(inputs[0])), (inputs[0],))))
    return any_of([negation(defined(f)), all_of(doubts)])


def poles(activation: Term) -> Term:
    """A total condition: if it is nowhere true, the activation is total and locally bounded."""
    risky = [a for t in subterms(normal(elementary(activation))) for a in _divisors(t)]
    near_zero = any_of(any_of([unless(compare(a, "!=", 0)), may_jump(a)]) for a in risky)
    return any_of([negation(defined(activation)), all_of([near_zero, faults(activation, "x")])])


def _divisors(t: Term) -> list[Term]:
    """The arguments at whose zeros a normal term is unbounded."""
    if t.op == "mul":
        return [a for a, n in factors(t) if n < 0]
    return [t.args[0]] if t.op in ANALYTIC and ANALYTIC[t.op].domain is POSITIVE else []


def growth(p: Term, bound: fmpq) -> tuple[int, Term]:
    """k and a total condition, for a normal form p in x that is `elementary`.

    For some C, |p| <= C*(1 + |x|)^k wherever p is defined and the condition is false. The
    condition is that an exponent is above `bound`, or a divisor is below its reciprocal in size.
    """
    order: dict[Term, int] = {}
    excess = []
    for t in subterms(p):
        excess += [compare(bound * call("abs", a), "<", 1) for a in _divisors(t)]
        if t.op == "exp":
            excess.append(compare(t.args[0], ">", bound))
        if t.op == "mul":
            order[t] = sum(order[a] * max(n, 0) for a, n in factors(t))
        elif t.op == "var" or t.op in _BOUNDED:
            order[t] = int(t.op == "var")
        elif t.op == "if" or t.op in _AT_MOST_LINEAR:
            order[t] = max(order[a] for a in t.args[t.op == "if" :])
        else:
            require(t.op in CONDITIONS, "nothing is known of its growth", t)
    return order[p], any_of(map(surely, excess))


def powers(polynomial: Term) -> set[int]:
    """The exponents of x in a polynomial, whose coefficients may be any constants."""
    found = set()
    for monomial, _ in summands(normal(polynomial)):
        exponents = {atom: n for atom, n in factors(monomial) if atom.free}
        require(exponents.keys() <= {X} and exponents.get(X, 0) >= 0, "no polynomial", polynomial)
        found.add(exponents.get(X, 0))
    return found or {0}
