"""What a statement ranges over, and its formulas in the author's notation."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import groupby, product

from uaproof.kernel.claims.universal import Shape, Universal
from uaproof.kernel.core.functions import ARITY
from uaproof.kernel.core.terms import (
    NIL,
    RELATIONS,
    TRUE,
    Term,
    all_of,
    conjuncts,
    make,
    num,
    subterms,
    var,
)
from uaproof.present.connectives import enclosed, spoken
from uaproof.present.document import Inline, series
from uaproof.present.formulas import show
from uaproof.present.layout import lists_sets, with_functions
from uaproof.present.naming import has_a_name, is_as_written, is_defined, named, syntax_of
from uaproof.present.networks import written_out
from uaproof.present.text import listed, numeral, runs

Words = list[Inline]

_REALS = make("set", (), "R")
_ADJECTIVES = ("continuous", "differentiable")

_SHAPES: ContextVar[dict[str, Shape]] = ContextVar("shapes")
_OUTER: ContextVar[frozenset[str]] = ContextVar("outer", default=frozenset())
"""The shapes of the `Universal` whose body is being worded, and the names that it quantifies."""


@contextmanager
def within(claim: Universal) -> Iterator[None]:
    outer = frozenset((*(size.name for size in claim.sizes), *claim.parameters, *claim.functions))
    shapes, names = _SHAPES.set(dict(claim.shapes)), _OUTER.set(outer | _OUTER.get())
    try:
        yield
    finally:
        _SHAPES.reset(shapes)
        _OUTER.reset(names)


def shape_of(name: str) -> Shape:
    return _SHAPES.get({}).get(name, ())


def outer_names() -> frozenset[str]:
    return _OUTER.get()


def quoted(t: Term) -> Inline:
    """A number as text, and anything else as a formula."""
    return numeral(t.data) if t.op == "num" else _with_calls(_as_written(t))


def asserted(formula: Term) -> Words:
    """A claim's formula, with its outer quantifiers and implications in English."""
    if not is_as_written():
        return [quoted(formula)]
    return [_with_calls(p) if isinstance(p, Term) else p for p in spoken(_as_written(formula))]


def over_arrays(formula: Term, names: Sequence[str]) -> tuple[list[Words], Words] | None:
    """Scopes and words, if the formula is written in arrays whose entries are among the names."""
    if (shown := _as_written(formula)).op != "where":
        return None
    written, *meanings = shown.args
    arrays = {meaning.args[0]: meaning.args[1] for meaning in meanings}
    entries = [t for array in arrays.values() for t in subterms(array) if not t.args]
    if any(t.op != "var" or t.data not in names for t in entries):
        return None
    scopes: list[Words] = [["all ", name, " in ", _space(_shape(t))] for name, t in arrays.items()]
    if others := [name for name in names if var(name) not in entries]:
        scopes.append(["all real ", *_names(others)])
    firsts = series((next(subterms(array)) for array in arrays.values()), ", ")
    whose = "their entries" if len(arrays) > 1 else f"the entries of {show(next(iter(arrays)))}"
    return scopes, [*spoken(written), f" ({whose} are ", *firsts, " and so on)"]


def with_arrays_once(words: Words) -> Words:
    """Only the first formula that is written in an array says what its entries are."""
    found, given = Words(), set[Term]()
    for word in words:
        if isinstance(word, Term) and word.op == "where" and given.issuperset(word.args[1:]):
            found.append(word.args[0])
            continue
        found.append(word)
        given.update(word.args[1:] if isinstance(word, Term) and word.op == "where" else ())
    return found


def _shape(array: Term) -> Shape:
    return (num(len(array.args)), *_shape(array.args[0])) if array.args else ()


def _with_calls(t: Term) -> Term:
    return with_functions(t, _OUTER.get() - _SHAPES.get({}).keys()) if _OUTER.get() else t


def _as_written(t: Term) -> Term:
    """The formula that was read as this term, if any. So for each part of a conjunction."""
    if t.op == "and" and syntax_of(t) is None and not has_a_name(t):
        parts = tuple(map(_as_written, t.args))
        if parts != tuple(written_out(named(part)) for part in t.args):
            return make("and", parts)
    return _preferred(written_out(named(t)), syntax_of(t))


def _preferred(shown: Term, syntax: Term | None) -> Term:
    """The checked term, or the author's formula if reading has written some of it out.

    The term also serves if it has sets for its bounds, or spares its arrays.
    """
    if syntax is None or _keeps_its_form(syntax, shown):
        return shown
    if lists_sets(shown) and not _is_membership(syntax):
        return shown
    return min(syntax, shown, key=lambda t: len(show(t))) if syntax.op == "where" else syntax


def _keeps_its_form(syntax: Term, shown: Term) -> bool:
    """Whether a formula only compares numbers, and its term has each definition that it names."""
    if syntax.op != "infix":
        return False
    if set(syntax.data) <= {"and", "or"}:
        return all(_keeps_its_form(part, shown) for part in syntax.args)
    kept = {t.data for t in subterms(shown) if t.op == "named"}
    is_comparison = len(syntax.args) == 2 and syntax.data[0] in RELATIONS
    return is_comparison and all(_is_kept(part, kept) for part in subterms(*syntax.args))


def _is_kept(part: Term, definitions: set[str]) -> bool:
    """Reading writes out arrays and shorthands, and does the arithmetic of plain numbers."""
    if part.op == "var":
        return not shape_of(part.data) and (part.data in definitions or not is_defined(part.data))
    if part.op == "named":
        is_built_in = len(part.args) == ARITY.get(part.data.lower())
        return part.data in definitions or (is_built_in and not is_defined(part.data))
    is_arithmetic = part.op in ("sum", "mul", "pow", "mod") and bool(part.free)
    return is_arithmetic or part.op in ("num", "pi") or _is_a_fraction(part)


def _is_a_fraction(t: Term) -> bool:
    is_negated = t.op == "sum" and len(t.args) == 1
    return (is_negated or (t.op, t.data) == ("mul", (1, -1))) and all(a.op == "num" for a in t.args)


def variables(names: Sequence[str]) -> Words:
    """The names. Beside a vector or matrix each comes with its space."""
    if not any(map(shape_of, names)):
        return _names(names)
    return series([*_names(members), " in ", of] for of, members in _by_set(names, {}).items())


def _by_set(names: Sequence[str], sets: Mapping[str, Term]) -> dict[Term, list[str]]:
    """Matrices, vectors and numbers, each with its one of `sets`, or with all of its space."""
    groups: dict[Term, list[str]] = {}
    for name in sorted(names, key=lambda name: (-len(shape_of(name)), name not in sets)):
        groups.setdefault(sets.get(name) or _space(shape_of(name)), []).append(name)
    return groups


def _names(names: Sequence[str]) -> Words:
    return series((name if name == "..." else var(name) for name in runs(names)), ", ")


def _space(shape: Shape, entries: Term = _REALS) -> Term:
    if not shape:
        return entries
    return make("pow", (entries, make("fence", shape, "()") if shape[1:] else shape[0]))


def ranges(names: Sequence[str], conditions: Sequence[Term]) -> tuple[list[Words], list[Term]]:
    """Such as "all x in [0, 1]^n" and "all real c", and the conditions that these leave unsaid."""
    whole = all_of(conditions)
    is_listed = lists_sets(whole) or _is_a_set_of_points(syntax_of(whole), names)
    if names and is_listed and whole.free == set(names) and not any(map(shape_of, names)):
        return [["all ", quoted(whole)]], []
    sets: dict[str, Term] = {}
    rest = []
    for condition in (part for c in conditions for part in _written_parts(c)):
        members = _sets_of(syntax_of(condition))
        if members and members.keys() <= set(names) - sets.keys():
            sets |= members
        else:
            rest.append(condition)
    scopes: list[Words] = []
    for of, group in _by_set(names, sets).items():
        if of is not _REALS:
            scopes.append(["all ", *_names(group), " in ", of])
        elif len(group) == len(rest) == 1 and _is_a_bound(rest[0], group[0]):
            scopes.append(["all real ", quoted(rest.pop())])
        else:
            scopes.append(["all real ", *_names(group)])
    return scopes, rest


def _is_a_bound(condition: Term, name: str) -> bool:
    """Whether it is written as the name, an inequality and a number."""
    if condition.op != "cmp" or condition.data == NIL or has_a_name(condition):
        return False
    sides = _as_written(condition).args
    return is_as_written() and sides[0] is var(name) and [t.op for t in sides[1:]] == ["num"]


def provided(conditions: Sequence[Term], joint: str = " with ") -> Words:
    """The conditions on a scope, if there are any."""
    if len(conditions) == 1 and has_a_name(conditions[0]):
        return [" for which ", quoted(conditions[0]), " holds"]
    parts = ([_with_calls(enclosed(_as_written(c), len(conditions) == 1))] for c in conditions)
    return [joint, *series(parts)] if conditions else []


def domain(names: Sequence[str], condition: Term) -> Words:
    """Such as "all real x, y with x < y"."""
    if not names:
        return ["the one point with no coordinates", *provided(_written_parts(condition))]
    scopes, rest = ranges(names, [condition])
    return [*series(scopes), *provided(rest)]


def point(names: Sequence[str], condition: Term) -> Words:
    """Such as "x = 4 and y = -3", if the condition gives each name a number. Else nothing."""
    parts = conjuncts(condition)
    if any(t.op != "cmp" or t.data != NIL or t.args[1].op != "num" for t in parts):
        return []
    is_each = len(parts) == len(names) and {t.args[0] for t in parts} == set(map(var, names))
    return series([t.args[0], " = ", t.args[1]] for t in parts) if is_each else []


def _written_parts(condition: Term) -> list[Term]:
    """The conjuncts that the author wrote."""
    syntax = syntax_of(condition)
    is_list = syntax is None or (syntax.op == "infix" and syntax.data[0] == "and")
    if condition.op != "and" or has_a_name(condition) or not is_list:
        return [] if condition is TRUE else [condition]
    if syntax is not None and not all(map(syntax_of, condition.args)):
        return [condition]
    return [part for a in condition.args for part in _written_parts(a)]


def _is_membership(syntax: Term) -> bool:
    return syntax.op == "infix" and syntax.data[-1] == "in"


def _is_a_set_of_points(syntax: Term | None, names: Sequence[str]) -> bool:
    """Whether it is `(x, y) in S`, for just these names and a set that has no variable."""
    if syntax is None or not _is_membership(syntax) or len(syntax.args) != 2:
        return False
    member, collection = syntax.args
    return member.op == "fence" and member.args == tuple(map(var, names)) and not collection.free


def _sets_of(syntax: Term | None) -> dict[str, Term]:
    """For `x, y in S` or, of arrays, `x, y in S^n`, where S has no variable: the set of each."""
    if syntax is None or not _is_membership(syntax):
        return {}
    *members, collection = syntax.args
    base = collection.args[0] if collection.op == "pow" else collection
    is_of_numbers = not base.free and all(t.op != "fence" for t in base.args)
    if not is_of_numbers or any(t.op != "var" for t in members):
        return {}
    if base is not collection and not all(shape_of(t.data) for t in members):
        return {}
    return {t.data: _space(shape_of(t.data), base) for t in members}


def sizes_and_functions(claim: Universal) -> tuple[list[Words], list[Term]]:
    """Such as "every whole n >= 1" and "every continuous function f", and the other hypotheses."""
    scopes: list[Words] = []
    for (low, high), sizes in groupby(claim.sizes, lambda size: (size.low, size.high)):
        names = [size.name for size in sizes]
        start = "all whole " if names[1:] else "every whole "
        extent = [" from ", quoted(low), " to ", quoted(high)] if high else [" >= ", quoted(low)]
        scopes.append([start, *_names(names), *extent])
    given = [part for condition in claim.given for part in _written_parts(condition)]
    by_adjective: dict[str, list[str]] = {}
    for name in claim.functions:
        adjective = ""
        for word, condition in product(_ADJECTIVES, given):
            is_such = syntax_of(condition) is make("named", (var(name),), word)
            if is_such and not (adjective or has_a_name(condition)):
                adjective = f"{word} "
                given.remove(condition)
        by_adjective.setdefault(adjective, []).append(name)
    for adjective, names in by_adjective.items():
        noun = f"all {adjective}functions " if names[1:] else f"every {adjective}function "
        scopes.append([noun, listed(names), " from R to R"])
    return scopes, given
