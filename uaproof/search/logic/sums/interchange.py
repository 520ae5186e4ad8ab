"""The order of summation in nested sums.

A nested sum of a product is one term under several signs of summation, in any order. An order is
worth having if it gives a sum that occurs, or one that is less deeply nested, as a sum of squares
is against the quadratic form of a Gram matrix.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, permutations
from typing import NamedTuple

from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.logic import at, fold, function
from uaproof.kernel.core.polynomials import factors
from uaproof.kernel.core.terms import Term, product, var
from uaproof.search.logic import library
from uaproof.search.logic.context import Context
from uaproof.search.logic.sums.terms import folds


class Index(NamedTuple):
    name: str
    low: Term
    high: Term


def interchange_sums(context: Context) -> None:
    sums = [atom for atom, _ in folds(context, "bigsum")]
    for atom in sums:
        if _nesting(atom) < 2 or atom in context.equals:
            continue
        indices, term, orders = _reorderings(atom, context.whole & atom.free)
        if len(indices) > 1 + sum(lemma.is_allowed(context) for lemma in library.INTERCHANGES):
            continue
        occurring = [other for other in sums if other in orders]
        best = min([*occurring, *orders], key=_nesting)
        if best is not atom and context.is_new("interchange", atom, best):
            _reorder(context, indices, orders[best], term)
            context.equals[atom] = best


@lru_cache(maxsize=256)
def _reorderings(
    atom: Term, whole: frozenset[str]
) -> tuple[list[Index], Term, dict[Term, tuple[Index, ...]]]:
    """Its indices, the term under them, and the canonical form that each order of them gives."""
    names = (name for k in count() if (name := f"k{k}") not in atom.free)
    indices, term = _flattened(atom, names, whole)
    orders = permutations(indices) if len(indices) <= 1 + len(library.INTERCHANGES) else ()
    return indices, term, {canonical(_summed(order, term), whole): order for order in orders}


def _nesting(p: Term) -> int:
    """How many sums lie within each other as factors."""
    inner = (_nesting(atom.args[0]) for atom, _ in factors(p) if atom.op == "bigsum")
    return 1 + max(inner, default=-1)


def _flattened(
    atom: Term, names: Iterator[str], whole: frozenset[str], outer: frozenset[str] = frozenset()
) -> tuple[list[Index], Term]:
    """The indices of a nested sum, outermost first, and the term that stands under them all."""
    name = next(names)
    outer |= {name}
    indices, parts = [Index(name, atom.args[1], atom.args[2])], []
    for factor, exponent in factors(canonical(at(atom, var(name)), whole | outer)):
        has_fixed_ends = all(end.free.isdisjoint(outer) for end in factor.args[1:])
        if factor.op != "bigsum" or not has_fixed_ends:
            parts.append((factor, exponent))
            continue
        for _ in range(exponent):
            inner, term = _flattened(factor, names, whole, outer)
            indices += inner
            parts.append((term, 1))
    return indices, product(parts)


def _summed(indices: Sequence[Index], term: Term) -> Term:
    for index in reversed(indices):
        term = fold("bigsum", *index, term)
    return term


def _reorder(context: Context, indices: list[Index], wanted: Sequence[Index], term: Term) -> None:
    """Add that the two orders give the same sum, by interchanging neighbours."""
    order = list(indices)
    for place, index in enumerate(wanted):
        for depth in reversed(range(place, order.index(index))):
            outer, inner = order[: depth + 2], order[depth + 2 :]
            summand = function(tuple(index.name for index in outer), _summed(inner, term))
            ends = (end for index in outer for end in (index.low, index.high))
            library.INTERCHANGES[depth].use(context, summand, *ends)
            order[depth], order[depth + 1] = order[depth + 1], order[depth]
