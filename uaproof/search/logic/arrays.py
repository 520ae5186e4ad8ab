"""Guesses for a vector or matrix that a canonical `forall` binds."""

from uaproof.kernel.core.logic import applied, function
from uaproof.kernel.core.terms import ONE, ZERO, Term, call, compare, if_, var
from uaproof.search.logic.syntax import inner_terms

_INDICES = ("i", "j")


def _entries(form: Term) -> list[Term]:
    return [t for t in inner_terms(form) if t.op == "apply"]


def _own_indices(form: Term) -> tuple[str, ...]:
    """As many as the bound array takes. None if it does not occur."""
    return next((_INDICES[: len(t.args)] for t in _entries(form) if t.data == form.data[0]), ())


def simple_arrays(form: Term) -> list[Term]:
    """Constant ones, and ones that add up to 1."""
    first, second = (compare(var("i"), "==", k) for k in (1, 2))
    bodies = [ZERO, ONE, -ONE, if_(first, 1, 0), if_(first, 2, 0) - if_(second, 1, 0)]
    indices = _own_indices(form)
    return [function(indices, body) for body in bodies] if indices else []


def related_vectors(form: Term) -> list[Term]:
    """The vectors that are given, and simple functions of them, entry by entry."""
    if _own_indices(form)[1:]:
        return []
    names = dict.fromkeys(t.data for t in _entries(form) if len(t.args) == 1 and t.data[0] != "#")
    return [
        function(("i",), body)
        for entry in (applied(name, var("i")) for name in names)
        for body in (entry, call("log", entry), call("exp", entry), call("sign", entry), -entry)
    ]
