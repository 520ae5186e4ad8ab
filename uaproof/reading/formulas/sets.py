"""Membership of a set. `conditions` says what is asserted."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from uaproof.errors import InvalidInput
from uaproof.kernel.core import logic
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.terms import (
    Term,
    all_of,
    any_of,
    compare,
    num,
)
from uaproof.reading.formulas import declarations
from uaproof.reading.formulas.conditions import all_defined, everywhere, related
from uaproof.reading.formulas.lookup import Locals
from uaproof.reading.formulas.syntax import Node
from uaproof.reading.formulas.values import (
    Value,
    described,
    entries,
    is_scalar,
    mapped,
    number,
    same,
    shape,
    weight,
)

if TYPE_CHECKING:
    from uaproof.reading.formulas.meaning import Scope


def membership(scope: "Scope", node: Node, local: Locals, is_asserted: bool) -> Term:
    """`a, b in S`. A vector is in a set of numbers if each of its entries is."""
    collection, *members = node.parts
    points = [scope.numeric(member, local) for member in members]
    scope.vector_tests += not all(map(is_scalar, points))
    if collection.kind == "cube":
        collection, lengths = collection.parts[0], declarations.lengths(scope, collection, local)
        if all(map(is_scalar, points)) and same(lengths, [num(len(points))]):
            points = [entries(tuple(points))]
        for point in points:
            if not same(lengths, shape(point)):
                raise InvalidInput(f"{described(point)} has not the dimension of the set")
    return contained(scope, points, collection, local, is_asserted)


def contained(
    scope: "Scope", points: Sequence[Value], collection: Node, local: Locals, is_asserted: bool
) -> Term:
    """That each point is in a set that is no power: entry by entry, if it is a set of numbers."""
    scope.source.spend(sum(map(weight, points)))
    if collection.kind == "interval":
        return _in_interval(scope, points, collection, local, is_asserted)
    if collection.kind == "set":
        return _in_list(scope, points, collection, local, is_asserted)
    if collection.data in scope.source.definitions:
        raise InvalidInput("a set cannot be defined; define the whole condition instead")
    test = logic.is_whole if collection.data in declarations.INTEGERS else defined
    return _of_each_entry(lambda t: [test(t)], points, is_asserted)


def _in_interval(
    scope: "Scope", points: Sequence[Value], interval: Node, local: Locals, is_asserted: bool
) -> Term:
    (start, end), (above, below) = ends_of(scope, interval, local), interval.data

    def bounds(point: Value) -> list[tuple[Value, str, Value]]:
        sides = (start, above, point), (point, below, end)
        return [(a, relation, b) for a, relation, b in sides if a and b]

    def tests(t: Term) -> list[Term]:
        found = [compare(number(a), relation, number(b)) for a, relation, b in bounds(t)]
        return found or [defined(t)]

    if all(is_scalar(e) for e in (start, end) if e):
        return _of_each_entry(tests, points, is_asserted)
    return all_of(related(*bound, is_asserted) for point in points for bound in bounds(point))


def _in_list(
    scope: "Scope", points: Sequence[Value], collection: Node, local: Locals, is_asserted: bool
) -> Term:
    elements, ranges = elements_of(scope, collection, local)
    scope.source.spend(sum(map(weight, points)) * len(elements))

    def tests(t: Term) -> list[Term]:
        listed = [compare(t, "==", number(e)) for e in elements]
        return [any_of([*listed, *(logic.within(low, t, high) for low, high in ranges)])]

    if all(map(is_scalar, elements)):
        return _of_each_entry(tests, points, is_asserted)
    points = [entries(tuple(points))] if all(map(is_scalar, points)) else points
    if ranges or not all(same(shape(points[0]), shape(e)) for e in (*elements, *points)):
        raise InvalidInput("the points of the set, and what is in it, differ in length")
    return all_of(any_of(related(p, "==", e, False) for e in elements) for p in points)


def _of_each_entry(
    tests: Callable[[Term], list[Term]], points: Sequence[Value], is_asserted: bool
) -> Term:
    """The tests of written-out entries stay side by side, so that a box is a flat conjunction."""
    found: list[Term] = []
    for point in points:
        if isinstance(point, Term) or (isinstance(point, tuple) and len(shape(point)) == 1):
            by_entry = [tests(t) for t in entries(point)]
            if not is_asserted:
                found.append(all_defined([all_of(parts) for parts in by_entry[1:]]))
            found += [part for parts in by_entry for part in parts]
        else:
            found.append(everywhere(mapped(lambda t: all_of(tests(t)), point), is_asserted))
    return all_of(found)


def ends_of(scope: "Scope", interval: Node, local: Locals) -> tuple[Value | None, Value | None]:
    """None is an infinite end."""
    low, high = interval.parts
    start = None if scope.infinity(low, local) < 0 else scope.numeric(low, local)
    return start, None if scope.infinity(high, local) > 0 else scope.numeric(high, local)


def elements_of(
    scope: "Scope", collection: Node, local: Locals
) -> tuple[list[Value], list[tuple[Term, Term]]]:
    """The listed elements of a set, and the ends of its ranges that are not written out."""
    elements: list[Value] = []
    ranges = []
    for part in collection.parts:
        if part.kind != "range":
            elements.append(scope.numeric(part, local))
            continue
        low, high = (scope.whole(end, local, "each end of a range") for end in part.parts)
        if scope.writes_out(low, high):
            elements += map(num, scope.source.steps(int(low.data), int(high.data), "the set"))
        else:
            ranges.append((low, high))
    return elements, ranges
