"""Sums over all the entries of vectors, in the notation of vectors. It is only to be printed."""

from collections.abc import Iterable, Mapping
from functools import cache

from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import FOLDS, ONE, Term, all_of, make, product, subterms, var
from uaproof.present.plain import in_entry

Shapes = Mapping[str, tuple[Term, ...]]

_ENTRYWISE = frozenset({"sum", "mul", "relu", "abs", "sign", "step", "smooth", *ANALYTIC})


def with_vectors(root: Term, shapes: Shapes, *, is_entrywise: bool) -> Term:
    """With dot(w, x), sum(x) and max(x). If `is_entrywise`, also with sum(exp(W @ x))."""
    bound = {t.data[0] for t in subterms(root) if t.op == "forall"}
    shapes = {name: shape for name, shape in shapes.items() if name not in bound}

    @cache
    def visit(t: Term) -> Term:
        if t.op == "diff" and t.data[1] == 1 and (body := in_entry(t)) is not None:
            return make("named", (visit(body), t.args[1]), "diff")
        if not t.args:
            return t
        shown = make(t.op, tuple(map(visit, t.args)), t.data)
        if t.op in FOLDS and (whole := _of_all_entries(shown, shapes, is_entrywise=is_entrywise)):
            return whole
        if t.op == "lambda" and t.args[1:] and is_entrywise:
            return _vector(shown.args[0], var(t.data[0]), t.args[1], shapes) or shown
        is_double = t.op == t.args[0].op == "bigsum"
        return t if is_double else shown

    return visit(root)


def _of_all_entries(fold: Term, shapes: Shapes, *, is_entrywise: bool) -> Term | None:
    (body, low, high), index = fold.args, var(fold.data[0])
    if low is not ONE or index.data not in body.free:
        return None
    if fold.op == "bigsum" and (body.op, body.data) == ("named", "sum"):
        matrix = _matrix(body.args[0], index, high, shapes)
        return matrix and make("named", (matrix,), "sum")
    pair = _two_factors(body, index) if fold.op == "bigsum" else []
    entries = pair or [body]
    if not is_entrywise and any(t.op != "apply" for t in entries):
        return None
    found = [_vector(t, index, high, shapes) for t in entries]
    name = "dot" if pair else fold.op.removeprefix("big")
    return None if None in found else make("named", tuple(filter(None, found)), name)


def _factors(t: Term) -> list[tuple[Term, int]]:
    if t.op != "mul":
        return [(t, 1)]
    return [
        pair
        for a, n in zip(t.args, t.data, strict=True)
        for pair in (_factors(a) if n == 1 else [(a, n)])
    ]


def _two_factors(body: Term, index: Term) -> list[Term]:
    """The two that have the index, with a matrix's entry first, and any constant with that."""
    factors = _factors(body)
    moving = [pair for pair in factors if index.data in pair[0].free]
    if [n for _, n in moving] != [1, 1]:
        return []
    _, last = sorted(moving, key=lambda pair: pair[0].op != "apply" or not pair[0].args[1:])
    first = sorted((pair for pair in factors if pair is not last), key=moving.__contains__)
    return [product(first), last[0]]


def _vector(t: Term, index: Term, size: Term, shapes: Shapes) -> Term | None:
    """The vector whose entry at the index is the term. A number stands for each entry."""
    if index.data not in t.free:
        return t
    if t.op == "apply" and t.data in shapes:
        *rows, last = t.args
        if last is not index or shapes[t.data][-1] is not size or index.data in all_of(rows).free:
            return None
        return make("entry", (var(t.data), *rows)) if rows else var(t.data)
    if (t.op, t.data) == ("named", "dot") and index.data not in t.args[1].free:
        matrix = _matrix(t.args[0], index, size, shapes)
        return matrix and make("infix", (matrix, t.args[1]), ("@",))
    if t.op == "diff" and t.args[0].op == "apply" and t.args[0].free == {t.args[0].data, t.data[0]}:
        point = _vector(t.args[1], index, size, shapes)
        return point and make(t.op, (t.args[0], point), t.data)
    if t.op not in _ENTRYWISE and (t.op != "apply" or t.args[1:]):
        return None
    parts = [_vector(a, index, size, shapes) for a in t.args]
    if t.op == "mul":
        parts = [make("fence", (p,), "()") if p and p.op == "infix" else p for p in parts]
    return None if None in parts else make(t.op, tuple(filter(None, parts)), t.data)


def _matrix(row: Term, index: Term, size: Term, shapes: Shapes) -> Term | None:
    """The matrix whose row at the index is this vector."""
    if row.op == "entry":
        is_whole = row.args[1:] == (index,) and shapes[row.args[0].data][0] is size
        return row.args[0] if is_whole else None
    if row.free.isdisjoint({index.data, *shapes}):
        return row
    parts = [_matrix(a, index, size, shapes) for a in row.args] if row.op in _ENTRYWISE else [None]
    return None if None in parts else make(row.op, tuple(filter(None, parts)), row.data)


def grows(terms: Iterable[Term], shapes: Shapes) -> bool:
    """Whether a sum runs one past the end of a vector, as in an induction on its length."""
    ends = {
        normal(t.args[2] - 1) for t in subterms(*terms) if t.op in FOLDS and t.args[2].op == "sum"
    }
    return any(size in ends for shape in shapes.values() for size in shape)
