"""Letters for the sums, integrals, iterates and long exponentials that a proof keeps repeating."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    BINDERS,
    LOGICAL,
    ONE,
    SCOPES,
    Term,
    make,
    rewrite,
    substitute,
    subterms,
    var,
)
from uaproof.present.document import Block, Line, Paragraph, series
from uaproof.present.formulas import show
from uaproof.present.naming import has_a_name
from uaproof.present.rational import size
from uaproof.present.tidy import tidy

_LETTERS = {
    "bigsum": "STUVZ",
    "integral": "IJKLM",
    "limit": "IJKLM",
    "iterate": "zyuv",
    "bigmax": "MN",
    "bigmin": "mr",
    "exp": "EFG",
}
_COUNTS = {"bigsum": 2, "iterate": 1}
"""The place of the argument that counts the terms or turns. A letter may be a function of it."""
_OF_VECTORS = ("sum", "prod", "dot", "max", "min", "diff")
"""Functions in whose arguments a formula may stand for a whole vector."""
_OFTEN, _LEAST_NODES = 3, 18
"""A part gets a letter if it is written this many times, which take this many nodes in all."""
_LONG_EXPONENTIAL = 8


def _numbered(root: Term) -> Term:
    """With the index of each sum named after the number of sums that it holds."""

    def renamed(t: Term) -> Term:
        name = f"_{sum(inner.op == 'bigsum' for inner in subterms(t))}"
        body = substitute(t.args[0], {t.data[0]: var(name)})
        return make(t.op, (body, *t.args[1:]), (name, *t.data[1:]))

    return rewrite(root, "bigsum", renamed)


def up_to_renaming(scope: Term) -> tuple[str, ...]:
    """A key that scopes share if they differ only in the bound name and the order of terms."""
    body = _numbered(substitute(scope.args[0], {scope.data[0]: var("_")}))
    if scope.op == "limit" and body.op == "integral":
        return (
            scope.op,
            *up_to_renaming(body),
            *map(show, scope.args[1:]),
            *map(str, scope.data[1:]),
        )
    return scope.op, _plain_text(body), *map(show, scope.args[1:])


def _plain_text(t: Term) -> str:
    if not t.ops & {*LOGICAL, *BINDERS, "named"}:
        with suppress(Rejected, TooLarge):
            t = normal(t)
    return show(tidy(t))


def _with_count(t: Term, count: Term) -> Term:
    if (place := _COUNTS.get(t.op)) is None:
        return t
    return make(t.op, (*t.args[:place], count, *t.args[place + 1 :]), t.data)


def _kind(t: Term) -> tuple[str, ...]:
    if t.op == "exp":
        return t.op, _plain_text(t.args[0])
    return up_to_renaming(_with_count(t, ONE))


def _is_fixed(t: Term, names: frozenset[str]) -> bool:
    """Whether, but for its count, it means the same wherever it stands in the proof."""
    if t.op == "exp":
        return (
            size(t) >= _LONG_EXPONENTIAL
            and t.ops.isdisjoint(SCOPES)
            and t.free <= names
            and not has_a_name(t)
        )
    is_such = t.args[0].op == "integral" if t.op == "limit" else t.op in _LETTERS
    return is_such and _with_count(t, ONE).free <= names


def _unbound(t: Term, place: int, names: frozenset[str]) -> frozenset[str]:
    """A derivative must show what depends on its variable, an entry of a vector included."""
    if t.op == "named" and t.data in _OF_VECTORS:
        return frozenset()
    if place or t.op not in SCOPES:
        return names
    return frozenset() if t.op == "diff" else names - {t.data[0]}


def _occurrences(t: Term, names: frozenset[str]) -> Iterator[Term]:
    """The parts that could get a letter, inner ones first, as often as they are written."""
    if not t.ops.isdisjoint(_LETTERS):
        for place, argument in enumerate(t.args):
            inner = _occurrences(argument, _unbound(t, place, names))
            yield from (part for part in inner if not (part.op == "exp" and has_a_name(t)))
        if _is_fixed(t, names):
            yield t


@dataclass(frozen=True)
class _Letter:
    name: str
    kind: tuple[str, ...]
    is_function: bool

    def put_in(self, t: Term, names: frozenset[str]) -> Term:
        if t.ops.isdisjoint(_LETTERS) or (self.kind[0] == "exp" and has_a_name(t)):
            return t
        if _is_fixed(t, names) and _kind(t) == self.kind:
            if self.is_function:
                return make("named", (t.args[_COUNTS[t.op]],), self.name)
            return var(self.name)
        args = (self.put_in(a, _unbound(t, place, names)) for place, a in enumerate(t.args))
        return make(t.op, tuple(args), t.data)


def terms_of(blocks: Sequence[Block]) -> list[Term]:
    found: list[Term] = []

    def collect(t: Term) -> Term:
        found.append(t)
        return t

    for block in blocks:
        block.mapped(collect)
    return found


def _next_letter(blocks: list[Block], names: frozenset[str]) -> tuple[_Letter, Term] | None:
    """A letter for the first part that is written often, and what it stands for."""
    terms, kinds = terms_of(blocks), dict[tuple[str, ...], list[Term]]()
    for part in (part for t in terms for part in _occurrences(t, names)):
        kinds.setdefault(_kind(part), []).append(part)
    taken = names.union(*(t.free for t in terms))
    for kind, (first, *others) in kinds.items():
        name = next((letter for letter in _LETTERS[first.op] if letter not in taken), None)
        times = 1 + len(others)
        if name and times >= _OFTEN and times * size(first) >= _LEAST_NODES:
            counts = {t.args[_COUNTS[t.op]] for t in (first, *others) if t.op in _COUNTS}
            is_function = len(counts) > 1 or not first.free <= names
            if is_function:
                used = _with_count(first, ONE).free | {first.data[0]}
                first = _with_count(first, var(next(c for c in "nmkjl" if c not in used)))
            return _Letter(name, kind, is_function), first
    return None


def abbreviated(blocks: list[Block], names: frozenset[str]) -> list[Block]:
    """The blocks with letters, after a sentence that defines those. `names` are the claim's own."""
    meanings: list[Line] = []
    while found := _next_letter(blocks, names):
        letter, meaning = found
        meanings.append([letter.put_in(meaning, names), " = ", meaning])
        blocks = [block.mapped(partial(letter.put_in, names=names)) for block in blocks]
        names |= {letter.name}
    return [Paragraph("Write ", *series(meanings), "."), *blocks] if meanings else blocks
