"""The author's names for parts of formulas, while a claim or its proof is being written."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from uaproof.kernel.claims.propositions import Notation
from uaproof.kernel.core.terms import Term, make, substitute, subterms

_OF_VECTORS = {("dot", 2), ("norm", 2)} | {
    (name, 1) for name in ("sum", "prod", "mean", "norm", "max", "min")
}
"""Functions, each with the number of arguments with which it takes whole vectors."""

_notation: ContextVar[Notation | None] = ContextVar("notation", default=None)


@contextmanager
def as_written(notation: Notation | None) -> Iterator[None]:
    """Print what a definition expands to by that definition's name."""
    token = _notation.set(notation)
    try:
        yield
    finally:
        _notation.reset(token)


def is_as_written() -> bool:
    return _notation.get() is not None


def has_a_name(t: Term) -> bool:
    return (notation := _notation.get()) is not None and t in notation.calls


def is_defined(name: str) -> bool:
    return (notation := _notation.get()) is not None and name in notation.definitions


def syntax_of(t: Term) -> Term | None:
    """The author's own formula, if the whole of one was read as this term."""
    return notation.written.get(t) if (notation := _notation.get()) else None


def function_name(body: Term, variable: Term) -> str | None:
    """The author's name for this function of one variable, if it has one."""
    notation = _notation.get()
    for expanded, (name, arguments) in notation.calls.items() if notation else ():
        if len(arguments) == 1 and substitute(body, {variable.data: arguments[0]}) is expanded:
            return name
    return None


def defining(body: Term) -> Term:
    """A definition's own formula, which must not be printed by its name."""
    return make("defining", (body,))


def named(root: Term) -> Term:
    """The term, only to be printed, with an operator `named` for each use of a definition."""
    calls = notation.calls if (notation := _notation.get()) else {}

    def inside(t: Term) -> Term:
        return make(t.op, tuple(map(visit, t.args)), t.data) if t.args else t

    @cache
    def visit(t: Term) -> Term:
        if t.op == "defining":
            return inside(t.args[0])
        if t not in calls:
            return inside(t)
        name, arguments = calls[t]
        return make("named", tuple(map(visit, arguments)), name)

    return visit(root) if calls or "defining" in root.ops else root


def _written() -> Iterator[Term]:
    """Every part of the author's formulas."""
    notation = _notation.get() or Notation({}, {})
    bodies = (body for _, body in notation.definitions.values() if isinstance(body, Term))
    return subterms(*notation.written.values(), *bodies)


def is_called(function: str) -> bool:
    return any((t.op, t.data) == ("named", function) or t.op == function for t in _written())


def has_quantifier() -> bool:
    return any(t.op == "prefix" or (t.op, t.data) == ("named", "convex") for t in _written())


def has_matrix_product() -> bool:
    return any(t.data == ("@",) for t in _written())


def has_vector_notation() -> bool:
    """Whether the author writes a sum, product or extreme of vectors without an index."""
    calls = ((t.data, len(t.args)) for t in _written() if t.op == "named")
    return has_matrix_product() or not _OF_VECTORS.isdisjoint(calls)
