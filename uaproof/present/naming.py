"""The author's names for parts of formulas, while a claim or its proof is being written."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from uaproof.kernel.claims.propositions import Notation
from uaproof.kernel.core.terms import ONE, Term, make, rewrite, substitute, var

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


Shapes = Mapping[str, tuple[Term, ...]]


def _vector_in(fold: Term, entry: Term, shapes: Shapes) -> Term | None:
    """The vector, if a sum or extreme runs over all of one, and this is its entry there."""
    is_entry = entry.op == "apply" and entry.args == (var(fold.data[0]),)
    is_whole = is_entry and fold.args[1] is ONE and shapes.get(entry.data) == (fold.args[2],)
    return var(entry.data) if is_whole else None


def with_vectors(root: Term, shapes: Shapes) -> Term:
    """The term, only to be printed, with max(x) for the largest of all the entries of x."""

    def whole(t: Term) -> Term:
        vector = _vector_in(t, t.args[0], shapes)
        return make("named", (vector,), t.op.removeprefix("big")) if vector else t

    return rewrite(rewrite(root, "bigmax", whole), "bigmin", whole)
