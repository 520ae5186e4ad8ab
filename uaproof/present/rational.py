"""Terms as one fraction in lowest terms, with its factors, for an explanation to show."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, reduce
from itertools import chain, count

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, monic, summands
from uaproof.kernel.core.terms import (
    BINDERS,
    ONE,
    ZERO,
    Term,
    call,
    combination,
    make,
    num,
    product,
    rewrite,
    subterms,
    var,
)
from uaproof.present.naming import is_defined
from uaproof.present.text import natural
from uaproof.present.tidy import tidy

MOST_NODES, MOST_DEGREE = 400, 24
"""A larger term is left as it is: its factors would be slow to find, and no easier to read."""


@lru_cache(maxsize=1024)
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


def replaced(root: Term, old: Term, new: Term) -> Term:
    return rewrite(root, old.op, lambda t: new if t is old else t)


def has_fractions(*terms: Term) -> bool:
    """Whether something is divided by more than a number."""
    products = (t for t in subterms(*terms) if t.op == "mul")
    return any(n < 0 and f.op != "num" for t in products for f, n in factors(t))


def scaled_terms(t: Term) -> list[tuple[Term, fmpq]]:
    """The terms of a sum, with sums inside sums opened and numbers taken out of products."""
    if t.op == "num":
        return [(ONE, t.data)]
    if t.op == "sum":
        pairs = zip(t.args, t.data, strict=True)
        return [(term, c * k) for a, c in pairs for term, k in scaled_terms(a)]
    if t.op != "mul":
        return [(make(t.op, tuple(map(flattened, t.args)), t.data), fmpq(1))]
    scale, powers = fmpq(1), list[tuple[Term, int]]()
    for factor, n in zip(t.args, t.data, strict=True):
        inner = scaled_terms(factor)
        if len(inner) == 1 and inner[0][1]:
            scale *= inner[0][1] ** n
            powers += [(f, k * n) for f, k in factors(inner[0][0]) if n]
        elif n:
            powers.append((flattened(factor), n))
    if len(powers) == 1 and powers[0][1] == 1:
        return [(term, scale * k) for term, k in scaled_terms(powers[0][0])]
    return [(product(powers), scale)]


@lru_cache(maxsize=1024)  # or an iterated function costs as much as its tree
def flattened(t: Term) -> Term:
    """An equal term without needless brackets. No product of sums is multiplied out."""
    return combination((term, c) for term, c in scaled_terms(t) if c) if t.args else t


def up_to_order(t: Term) -> object:
    """A key that terms share if they differ only in brackets and in the order of their parts."""

    @cache
    def key(s: Term) -> object:
        if s.op in ("sum", "mul"):
            return s.op, frozenset(Counter(zip(map(key, s.args), s.data, strict=True)).items())
        return (s.op, s.data, *map(key, s.args)) if s.args else s

    return key(flattened(t))


@lru_cache(maxsize=256)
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


def _exponents(exps: Sequence[Term]) -> dict[Term, list[tuple[Term, fmpq]]]:
    """Each exponent as a sum of multiples of parts: of one alone, if all are multiples of it."""
    inner = {s: s.args[0] for s in exps}
    if all(p.op == "sum" for p in inner.values()):
        scales = {s: monic(p)[0] for s, p in inner.items()}
        wholes = {normal(p / scales[s]) for s, p in inner.items()}
        if len(wholes) == 1:
            whole = wholes.pop()
            return {s: [(whole, scale)] for s, scale in scales.items()}
    return {s: list(summands(p)) for s, p in inner.items()}


def in_powers(terms: Sequence[Term], taken: frozenset[str]) -> tuple[list[Term], dict[Term, Term]]:
    """Normal forms with each exp as powers of new variables, and what those stand for."""
    exponents = _exponents([s for s in subterms(*terms) if s.op == "exp"])
    units: dict[Term, list[fmpq]] = {}
    for m, c in chain.from_iterable(exponents.values()):
        units.setdefault(m, []).append(abs(c))
    in_order = sorted(units, key=lambda m: (not m.free, sorted(map(natural, m.free))))
    unit = {m: reduce(fmpq.gcd, units[m]) for m in in_order}
    is_steep = any(c / unit[m] > MOST_DEGREE for m in units for c in units[m])
    if is_steep or any("exp" in s.args[0].ops for s in exponents):
        return list(terms), {}
    candidates = chain("uvwpqr", (f"u{k}" for k in count(1)))
    letters = (n for n in candidates if n not in taken and not is_defined(n))
    names = {m: var(next(letters)) for m in unit}

    def powers(s: Term) -> Term:
        return product((names[m], int(c / unit[m])) for m, c in exponents[s])

    meanings = {names[m]: call("exp", normal(c * m)) for m, c in unit.items()}
    return [rewrite(t, "exp", powers) for t in terms], meanings
