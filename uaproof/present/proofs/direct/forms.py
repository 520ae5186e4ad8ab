"""Formulas taken apart and put together in the order in which they are written."""

from collections.abc import Iterable, Iterator, Mapping

from flint import fmpq

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors
from uaproof.kernel.core.terms import (
    FALSE,
    NIL,
    ONE,
    SCOPES,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    combination,
    make,
    product,
    raised,
    rewrite,
    substitute,
)
from uaproof.present.proofs.aims import denial

Power = tuple[Term, int]
Part = tuple[fmpq, list[Power]]
"""A summand: a number, and the powers that it multiplies."""

_LINEAR = frozenset({"cmp", "var", "num", "sum"})


def powers(t: Term) -> Part:
    """A term as one product. Nothing is cancelled between numerator and denominator."""
    if t.op == "num":
        return t.data, []
    if t.op == "sum" and len(t.args) == 1:
        scale, inner = powers(t.args[0])
        return scale * t.data[0], inner
    if t.op != "mul" or any(a is ZERO and n <= 0 for a, n in zip(t.args, t.data, strict=True)):
        return fmpq(1), [(t, 1)]
    scale, found = fmpq(1), dict[tuple[Term, bool], int]()
    for factor, n in zip(t.args, t.data, strict=True):
        own, inner = powers(factor)
        scale *= raised(own, n)
        for base, k in inner if n else ():
            found[base, n * k > 0] = found.get((base, n * k > 0), 0) + n * k
    return scale, [(base, n) for (base, _), n in found.items()]


def parts(t: Term) -> list[Part]:
    """A term as one sum of products. A multiple of a bracket stays one."""
    if t.op != "sum":
        return [powers(t)] * (t is not ZERO)
    found: list[Part] = []
    for summand, scale in zip(t.args, t.data, strict=True):
        inner = parts(summand) if abs(scale) == 1 else [powers(summand)]
        found += [(scale * own, rest) for own, rest in inner]
    return found


def joined(summands: Iterable[Part]) -> Term:
    """Their sum, with like terms collected."""
    found: dict[Term, fmpq] = {}
    for scale, own in summands:
        found[product(own)] = found.get(product(own), fmpq()) + scale
    return combination((t, scale) for t, scale in found.items() if scale)


def flat(t: Term) -> Term:
    """An equal term without needless brackets, zeros, ones, and tests that are settled."""
    if t.op == "if" and (test := flat(t.args[0])) in (TRUE, FALSE):
        return flat(t.args[1 if test is TRUE else 2])
    if not t.args:
        return t
    t = make(t.op, tuple(map(flat, t.args)), t.data)
    if t.op in ("sum", "mul"):
        return joined(parts(t))
    if t.op == "cmp" and t.ops <= _LINEAR and normal(t) in (TRUE, FALSE):
        return normal(t)
    if t.op == "if" and _has_one_value(t):
        return t.args[2]
    if t.op == "bigsum" and t.args[0] is ZERO:
        return ZERO
    if t.op == "not" and t.args[0].op in ("cmp", "true", "false"):
        return denial(t.args[0])
    if t.op == "and":
        return FALSE if FALSE in t.args else all_of(t.args)
    if t.op == "or":
        return TRUE if TRUE in t.args else any_of(t.args)
    return t


def _has_one_value(choice: Term) -> bool:
    """Whether the branches agree where the test's equations for indices hold."""
    test, then, otherwise = choice.args
    tests = test.args if test.op == "and" else (test,)
    equations = (t.args for t in tests if t.op == "cmp" and t.data == NIL and t.ops <= _LINEAR)
    values = {left.data: right for left, right in equations if left.op == "var"}
    return then in (otherwise, substitute(otherwise, values))


def without_ones(root: Term) -> Term:
    """Without what reading leaves in a formula: factors 1 and -1, and tests such as i == i."""

    def plainer(t: Term) -> Term:
        has_one = any(a.op == "num" and abs(a.data) == 1 for a, _ in factors(t))
        is_reciprocal = t.args[0] is ONE and max(t.data[1:], default=0) < 0
        return times(*powers(t)) if has_one and not is_reciprocal else t

    def settled(t: Term) -> Term:
        return flat(t) if flat(t.args[0]) in (TRUE, FALSE) else t

    return rewrite(rewrite(root, "if", settled), "mul", plainer)


def unordered(t: Term) -> object:
    """A key that terms share if they only list their summands and factors in another order."""
    if t.op in ("sum", "mul"):
        return t.op, frozenset(zip(map(unordered, t.args), t.data, strict=True))
    return t.op, t.data, *map(unordered, t.args)


def outer(*roots: Term) -> list[Term]:
    """The parts that lie in the body of no sum, quantifier or other binder."""

    def walk(t: Term) -> Iterator[Term]:
        yield t
        for argument in t.args[t.op in SCOPES :]:
            yield from walk(argument)

    return list(dict.fromkeys(part for root in roots for part in walk(root)))


def closed(*roots: Term) -> list[Term]:
    """The parts that have no bound variable in them."""

    def walk(t: Term, bound: frozenset[str]) -> Iterator[Term]:
        yield from [t] * t.free.isdisjoint(bound)
        for place, argument in enumerate(t.args):
            yield from walk(
                argument, bound | {t.data[0]} if t.op in SCOPES and not place else bound
            )

    return list(dict.fromkeys(part for root in roots for part in walk(root, frozenset())))


def sums_in(*terms: Term) -> list[Term]:
    return [t for t in outer(*terms) if t.op == "bigsum"]


def replaced(t: Term, changes: Mapping[Term, Term]) -> Term:
    """With other terms for some parts, except under a binder of a name that either has."""
    if t in changes or not t.args:
        return changes.get(t, t)
    args = [replaced(a, changes) for a in t.args[t.op in SCOPES :]]
    if t.op in SCOPES:
        free = {old: new for old, new in changes.items() if t.data[0] not in old.free | new.free}
        args.insert(0, replaced(t.args[0], free))
    return make(t.op, tuple(args), t.data)


def over(scope: Term, index: Term, body: Term) -> Term:
    """A sum or other scope with the same ends, and this index and body."""
    return make(scope.op, (body, *scope.args[1:]), (index.data, *scope.data[1:]))


def length(fold: Term) -> Term:
    return flat(fold.args[2] - fold.args[1] + ONE)


def rectified(t: Term) -> Term | None:
    """u, if the term is relu(u) or max(0, u)."""
    if t.op == "max" and ZERO in t.args:
        return t.args[t.args[0] is ZERO]
    return t.args[0] if t.op == "relu" else None


def times(scale: fmpq, own: Iterable[Power]) -> Term:
    return joined([(scale, list(own))])
