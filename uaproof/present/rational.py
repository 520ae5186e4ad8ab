"""Terms as one fraction in lowest terms, with its factors, for an explanation to show."""

from collections.abc import Iterable, Sequence
from functools import cache, reduce
from itertools import chain, count

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import summands
from uaproof.kernel.core.terms import (
    BINDERS,
    ONE,
    ZERO,
    Term,
    call,
    combination,
    num,
    product,
    rewrite,
    subterms,
    var,
)
from uaproof.present.tidy import tidy

MOST_NODES, MOST_DEGREE = 400, 24
"""A larger term is left as it is: its factors would be slow to find, and no easier to read."""


def size(t: Term) -> int:
    """The number of its nodes, written as a tree."""
    sizes: dict[Term, int] = {}
    for s in subterms(t):
        sizes[s] = 1 + sum(sizes[a] for a in s.args)
    return sizes[t]


def atoms(t: Term) -> list[Term]:
    """What a term is a rational function of."""
    if t.op in ("sum", "mul"):
        return list(dict.fromkeys(atom for a in t.args for atom in atoms(a)))
    return [] if t.op == "num" else [t]


def outermost(t: Term, ops: Iterable[str]) -> list[Term]:
    """The parts with one of these operators that lie in no other such part, and in no binder."""
    wanted = frozenset(ops)
    found, waiting, seen = [], [t], set()
    while waiting:
        if (s := waiting.pop()) not in seen and s.ops & wanted:
            seen.add(s)
            if s.op in wanted:
                found.append(s)
            else:
                waiting += reversed(s.args[1:] if s.op in BINDERS else s.args)
    return found


def factored(t: Term) -> Term:
    """An equal term wherever this one is defined: a number times powers of irreducible factors."""
    if size(t) > MOST_NODES or not (found := atoms(t)):
        return tidy(t)
    if any(abs(n) > MOST_DEGREE for s in subterms(t) if s.op == "mul" for n in s.data):
        return tidy(t)
    ring = fmpq_mpoly_ctx.get(("x", len(found)))
    one = ring.constant(1)

    @cache
    def ratio(s: Term) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        if s.op not in ("sum", "mul"):
            return (one * s.data if s.op == "num" else ring.gen(found.index(s))), one
        top, bottom = one * int(s.op == "mul"), one
        for (above, below), k in zip(map(ratio, s.args), s.data, strict=True):
            if s.op == "sum":
                top, bottom = top * below + above * bottom * k, bottom * below
            else:
                above, below = (above, below) if k > 0 else (below, above)
                top, bottom = top * above ** abs(k), bottom * below ** abs(k)
            if not bottom.is_zero():
                common = top.gcd(bottom)
                top, bottom = top / common, bottom / common
        return top, bottom

    def written(p: fmpq_mpoly) -> Term:
        powers = (
            ([(a, int(n)) for a, n in zip(found, e, strict=True) if n], c) for e, c in p.terms()
        )
        return tidy(combination((product(monomial), c) for monomial, c in powers))

    top, bottom = ratio(t)
    if top.is_zero() or bottom.is_zero():
        return tidy(t) if bottom.is_zero() else ZERO
    (scale, above), (divisor, below) = top.factor(), bottom.factor()
    parts = [(written(p), int(n)) for p, n in above] + [(written(p), -int(n)) for p, n in below]
    scale /= divisor
    for i, (part, n) in enumerate(parts):
        if scale < 0 and n % 2 and part.op == "sum" and min(part.data) < 0:
            scale, parts[i] = -scale, (tidy(normal(-part)), n)
    if scale.q != 1 and any(n < 0 for _, n in parts):
        parts, scale = [*parts, (num(fmpq(scale.q)), -1)], fmpq(scale.p)
    return combination([(tidy(product(parts)), scale)])


def plainest(t: Term) -> Term:
    """A normal form, multiplied out or in factors, whichever is shorter."""
    return min(tidy(t), factored(t), key=size)


def in_powers(terms: Sequence[Term], taken: frozenset[str]) -> tuple[list[Term], dict[Term, Term]]:
    """Normal forms with each exp as powers of new variables, and what those stand for."""
    exps = [s for s in subterms(*terms) if s.op == "exp"]
    units: dict[Term, list[fmpq]] = {}
    for m, c in (pair for s in exps for pair in summands(s.args[0])):
        units.setdefault(m, []).append(abs(c))
    unit = {m: reduce(fmpq.gcd, found) for m, found in units.items()}
    is_steep = any(c / unit[m] > MOST_DEGREE for m in units for c in units[m])
    if is_steep or any("exp" in s.args[0].ops for s in exps):
        return list(terms), {}
    letters = (n for n in chain("uvpqrs", (f"u{k}" for k in count(1))) if n not in taken)
    names = {m: var(next(letters)) for m in unit}

    def powers(s: Term) -> Term:
        return product((names[m], int(c / unit[m])) for m, c in summands(s.args[0]))

    meanings = {
        names[m]: call("exp", num(c) if m is ONE else combination([(m, c)]))
        for m, c in unit.items()
    }
    return [rewrite(t, "exp", powers) for t in terms], meanings
