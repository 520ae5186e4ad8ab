"""The names that `in` declares, in a domain, a hypothesis or the head of a quantifier."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING

from uaproof.errors import InvalidInput
from uaproof.kernel.core.terms import Term, num
from uaproof.reading.formulas import names
from uaproof.reading.formulas.grammar import read
from uaproof.reading.formulas.lookup import Locals, is_known
from uaproof.reading.formulas.source import Definition
from uaproof.reading.formulas.syntax import Node
from uaproof.reading.formulas.values import same, stem_of
from uaproof.reading.messages import inside, quote

if TYPE_CHECKING:
    from uaproof.reading.formulas.meaning import Scope

INTEGERS = ("Z", "integers")
DUMMY_BINDERS = ("sum", "prod", "integral", "limit")
_WHOLE_LETTERS = frozenset("ijklmnN")
_NAMES = ("name", "quoted")


def lengths(scope: "Scope", cube: Node, local: Locals) -> tuple[Term, ...]:
    """The shape of what is in S^n or S^(m, n)."""
    exponent = cube.parts[1]
    is_crossed = exponent.kind == "product" and exponent.data == ("*", "·") and "×" in cube.data
    parts = exponent.parts if exponent.kind == "vector" or is_crossed else (exponent,)
    if len(parts) > 2:
        raise InvalidInput("an array has at most two indices")
    used = set().union(*(scope.number(part, local).free for part in parts))
    if others := used - scope.ranges.keys():
        name = stem_of(min(others))
        raise InvalidInput(
            f"a dimension may use the names under for, not {quote(name)}; write R^(m, n) for a "
            'matrix, and for = { n = "1.." } for every size'
        )
    return tuple(scope.whole(part, local, "the dimension", 1) for part in parts)


def _refuse_point_or_vectors(membership: Node) -> None:
    """x, y in [0, 1]^2 may be one point of the square, or two."""
    collection, *members = membership.parts
    power = collection.parts[1]
    if len(members) > 1 and power.kind == "number" and power.data == len(members):
        listed, written = [m.data for m in members], collection.data
        point = quote(f"({', '.join(listed)}) in {written}")
        vectors = quote(", ".join(f"{name} in {written}" for name in listed))
        raise InvalidInput(
            f"{quote(', '.join(listed) + ' in ' + written)} has two readings; write {point} for "
            f"one point, or {vectors} for vectors"
        )


def bound_by(
    scope: "Scope", header: Node, local: Locals
) -> list[tuple[Sequence[str], tuple[Term, ...]]]:
    """What a quantifier binds: each name or tuple of names, with its shape."""
    collection, *members = header.parts
    groups = [member.parts if member.kind == "vector" else [member] for member in members]
    if any(part.kind not in _NAMES for group in groups for part in group):
        raise InvalidInput("a quantifier needs the names of variables before in")
    names.distinct(part.data for group in groups for part in group)
    if header.data:
        _require_real(scope, [member.data for member in members])
    found: tuple[Term, ...] = ()
    if collection.kind == "cube":
        if all(len(group) == 1 for group in groups):
            _refuse_point_or_vectors(header)
        found = lengths(scope, collection, local)
    for group in groups:
        if len(group) > 1 and not (same(found, [num(len(group))]) or collection.kind == "set"):
            raise InvalidInput(f"{len(group)} names in brackets need a set of that dimension")
    return [([part.data for part in group], found) for group in groups]


def _require_real(scope: "Scope", variables: Sequence[str]) -> None:
    """forall x > 0 is over real numbers, which a name such as n or a declared vector may not be."""
    for name in variables:
        is_whole = name in _WHOLE_LETTERS or name in scope.sizes or name in scope.integers
        if is_whole or scope.array(name) is not None:
            raise InvalidInput(
                f"{quote(name)} may not be meant as a real number; say what it is in, as in "
                f"{quote(name + ' in (0, inf)')} or {quote(name + ' in Z')}"
            )


def _memberships(node: Node, bound: frozenset[str]) -> Iterator[tuple[Node, frozenset[str]]]:
    """Each `in` that binds nothing, with the names that are bound around it."""
    parts = node.parts
    if node.kind in ("forall", "exists"):
        members = [
            n.data for member in parts[0].parts[1:] for n in member.walk() if n.kind in _NAMES
        ]
        parts, bound = parts[1:], bound.union(members)
    elif node.kind == "comprehension" or (node.kind == "call" and node.data[0] in DUMMY_BINDERS):
        bound = bound.union(part.data for part in parts[1:2] if part.kind in _NAMES)
    elif node.kind == "in":
        yield node, bound
    for part in parts:
        yield from _memberships(part, bound)


def declare(scope: "Scope", text: str) -> tuple[str, ...]:
    """Declare the names before `in`, in a condition and the definitions that it uses."""
    source = scope.source
    if text not in source.trees:
        source.trees[text] = read(text, is_hypothesis=True)
    texts = [("", Definition(None, text))]
    for name in sorted(source.reached(names.words(text))):
        if isinstance(used := source.definitions.get(name), Definition):
            texts.append((f"in {quote(name)}", used))
    found: dict[str, None] = {}
    for title, definition in texts:
        with inside(title) if title else nullcontext():
            tree = source.tree(definition.text)
            for node, bound in _memberships(tree, frozenset(definition.parameters or ())):
                found |= dict.fromkeys(_declared_by(scope, node, bound))
    own = [name for name in found if name in scope.shapes or not scope.is_entry(name)]
    scope.declared.update(own)
    _refuse_bounded_constant(scope, source.tree(text))
    return tuple(own)


def _refuse_bounded_constant(scope: "Scope", condition: Node) -> None:
    """Whoever assumes e > 0 hardly means Euler's number."""
    if condition.kind == "and":
        for part in condition.parts:
            _refuse_bounded_constant(scope, part)
    elif condition.kind == "compare" and condition.words() in ({"e"}, {"pi"}):
        (name,) = condition.words()
        if any(side.kind == "name" for side in condition.parts) and not is_known(scope, name, {}):
            raise InvalidInput(
                f"{quote(name)} is a constant, so this assumes nothing; declare a variable first, "
                f"as in {quote(name + ' in R')}"
            )


def _declared_by(scope: "Scope", membership: Node, bound: frozenset[str]) -> list[str]:
    collection, *members = membership.parts

    def new(nodes: Sequence[Node]) -> list[str]:
        named = [node.data for node in nodes if node.kind in _NAMES and node.data not in bound]
        return [n for n in named if n not in scope.sizes and not scope.source.is_value(n)]

    whole, parts = new(members), new([p for m in members if m.kind == "vector" for p in m.parts])
    if collection.kind != "cube":
        is_range = collection.kind == "set" and all(
            part.kind == "range" or (part.kind == "number" and part.data.q == 1)
            for part in collection.parts
        )
        if is_range or (collection.kind == "numbers" and collection.data in INTEGERS):
            scope.integers.update(whole)
    elif arrays := [name for name in whole if not scope.is_input(name)]:
        if len(whole) == len(members):
            _refuse_point_or_vectors(membership)
        if not bound & {n.data for n in collection.parts[1].walk() if n.kind in _NAMES}:
            for name in arrays:
                scope.declare_array(name, lengths(scope, collection, {}))
    return [name for name in whole + parts if not (name == "x" and scope.vector)]
