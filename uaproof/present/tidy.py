"""Normal forms, put back in the order in which a person would write them."""

from functools import lru_cache

from flint import fmpq

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.ranges import flipped
from uaproof.kernel.core.terms import (
    ANY,
    ONE,
    ZERO,
    Term,
    combination,
    make,
    product,
    substitute,
    subterms,
    var,
)
from uaproof.present.plain import without_definedness
from uaproof.present.text import natural


@lru_cache(maxsize=1024)  # one argument after another looks at the same terms
def tidy(root: Term) -> Term:
    """An equal term: sums by degree and name, and comparisons with no minus sign on the left."""
    root = without_definedness(root, everywhere=True)
    done: dict[Term, Term] = {}
    for t in subterms(root):
        args = tuple(done[a] for a in t.args)
        if t.op == "sum":
            pairs = [pair for pair in zip(args, t.data, strict=True) if pair[1]]
            done[t] = combination(_leading_plus(sorted(pairs, key=lambda pair: _order(pair[0]))))
        elif t.op == "mul":
            done[t] = product(sorted(zip(args, t.data, strict=True), key=_factor_order))
        elif t.op == "cmp" and args[1] is ZERO and args[0].op == "sum":
            done[t] = _balanced(args[0], t.data)
        elif t is root and t.op == "not" and args[0].op == "cmp":
            done[t] = make("cmp", args[0].args, ANY & ~args[0].data)
        else:
            done[t] = make(t.op, args, t.data)
    return done[root]


def collected(t: Term) -> Term:
    """With like terms added up, and over one denominator. Calls and powers are left whole."""
    names: dict[Term, Term] = {}

    def outline(part: Term) -> Term:
        if part.op in ("sum", "mul"):
            return make(part.op, tuple(map(outline, part.args)), part.data)
        return names.setdefault(part, var(f"~{len(names)}")) if part.args else part

    p = normal(outline(t))
    below = int(max(c.q for c in p.data)) if p.op == "sum" and len(p.args) > 1 else 1
    found = tidy(p) if below == 1 else tidy(normal(p * below)) / below
    return substitute(found, {name.data: part for part, name in names.items()})


def _leading_plus(pairs: list[tuple[Term, fmpq]]) -> list[tuple[Term, fmpq]]:
    """b - a rather than -a + b."""
    is_plus = [(c * t.data if t.op == "num" else c) > 0 for t, c in pairs]
    return pairs[::-1] if is_plus == [False, True] else pairs


def _order(t: Term) -> tuple[object, ...]:
    degree = sum(n for atom, n in factors(t) if atom.free)
    compound = any(atom.args for atom, _ in factors(t))
    return not t.free, not compound, -degree, sorted(map(natural, t.free))


def _factor_order(pair: tuple[Term, int]) -> tuple[object, ...]:
    """Constants, then variables, then the rest."""
    return bool(pair[0].free), bool(pair[0].args), sorted(map(natural, pair[0].free))


def _balanced(p: Term, signs: int) -> Term:
    parts = [(m, c) for m, c in summands(p) if m.op != "num"]
    constant = sum((c * m.data for m, c in summands(p) if m.op == "num"), fmpq())
    scale = 1 / parts[0][1]
    for _, c in parts:
        scale *= (c * scale).q if (c * scale).q < 100 else 1
    left = combination((m, c * scale) for m, c in parts if c * scale > 0)
    moved = [(m, -c * scale) for m, c in parts if c * scale < 0]
    right = combination(moved + [(ONE, -constant * scale)] * bool(constant))
    return make("cmp", (left, right), signs if scale > 0 else flipped(signs))
