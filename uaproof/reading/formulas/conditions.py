"""Comparisons of numbers, vectors and conditions.

A condition is *asserted* where it only matters whether it is both defined and true, as in a
claim's formula. It may then be false where it would be undefined, which makes for plainer terms.
"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from uaproof.errors import InvalidInput
from uaproof.kernel.core import logic
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.terms import (
    CONDITIONS,
    ONE,
    TRUE,
    Term,
    all_of,
    any_of,
    call,
    compare,
    make,
    negation,
    num,
    total,
)
from uaproof.reading.formulas import lookup
from uaproof.reading.formulas.lookup import Locals
from uaproof.reading.formulas.syntax import Node
from uaproof.reading.formulas.values import (
    Indexed,
    Value,
    Vector,
    along,
    described,
    entries,
    entrywise,
    free,
    is_scalar,
    length,
    mapped,
    number,
    numeric,
    over,
    same,
    shape,
    weight,
)
from uaproof.reading.formulas.vectors import entry, vector

if TYPE_CHECKING:
    from uaproof.reading.formulas.meaning import Scope

FEW_CLASSES = 32
"""Up to here, argmax(u) == argmax(v) is written out class by class, which takes a square."""


def everywhere(tests: Value, is_asserted: bool = False) -> Term:
    """That a condition holds at each entry. It is undefined if it is so at any."""
    if isinstance(tests, Term):
        return tests
    if isinstance(tests, Indexed):
        body = everywhere(tests.body, is_asserted)
        name, low, high, each = over(tests, surely(body) if is_asserted else body)
        if not is_asserted:
            high = logic.guarded(high, logic.for_each(*over(tests, defined(body))))
        return logic.for_each(name, low, high, each)
    parts = [everywhere(part, is_asserted) for part in tests]
    return all_of(parts if is_asserted else [all_defined(parts[1:]), *parts])


def all_defined(conditions: Sequence[Term]) -> Term:
    """True where the conditions are defined, and undefined elsewhere: `and` alone is lazy."""
    doubtful = [c for c in conditions if defined(c) is not TRUE]
    if not doubtful:
        return TRUE
    count = total(make("if", (c, ONE, ONE)) for c in doubtful)
    return compare(count, "==", count)


def comparison(scope: "Scope", node: Node, local: Locals, is_asserted: bool) -> Term:
    if found := _divergence(scope, node, local):
        return found
    if is_asserted and (found := _winner(scope, node, local)):
        return found
    node = _without_infinite_ends(scope, node, local)
    sides = [scope.value(part, local) for part in node.parts]
    if len(sides) == 1:
        return everywhere(mapped(defined, numeric(sides[0])), is_asserted)
    scope.source.spend(sum(weight(side) - 1 for side in sides))
    if not all(map(is_scalar, sides)):
        scope.vector_tests += 1
        if any(is_scalar(side) and free(side) for side in sides):
            for written, side in zip(node.parts, sides, strict=True):
                _refuse_decimal_comma(written, side)
    return all_of(map(partial(related, is_asserted=is_asserted), sides, node.data, sides[1:]))


def _without_infinite_ends(scope: "Scope", chain: Node, local: Locals) -> Node:
    """0 <= x < inf is 0 <= x. Only a name is compared so: a limit may well be infinite."""

    def is_idle(left: Node, relation: str, right: Node) -> bool:
        low, high = (right, left) if relation in (">", ">=") else (left, right)
        if relation in ("==", "!="):
            return False
        if scope.infinity(high, local) > 0:
            return low.kind == "name" and not scope.infinity(low, local)
        return scope.infinity(low, local) < 0 and high.kind == "name"

    sides, relations = chain.parts, chain.data
    if scope.infinity(sides[-1], local) and is_idle(sides[-2], relations[-1], sides[-1]):
        sides, relations = sides[:-1], relations[:-1]
    if relations and scope.infinity(sides[0], local) and is_idle(sides[0], relations[0], sides[1]):
        sides, relations = sides[1:], relations[1:]
    return chain._replace(parts=sides, data=relations)


def related(left: Value, relation: str, right: Value, is_asserted: bool) -> Term:
    """A comparison of numbers, of vectors entry by entry, or of two conditions."""
    if is_scalar(left) and is_scalar(right):
        pair = entries((left, right))
        if relation in ("==", "!=") and all(t.op in CONDITIONS for t in pair):
            return make("xor", pair) if relation == "!=" else negation(make("xor", pair))
        return compare(number(left), relation, number(right))

    def each(relation: str) -> Value:
        return entrywise(
            lambda a, b: compare(number(a), relation, number(b)), [left, right], "compare"
        )

    if relation != "!=":
        return everywhere(each(relation), is_asserted)
    tests = each("!=")
    if isinstance(tests, tuple) and all(isinstance(t, Term) and defined(t) is TRUE for t in tests):
        return any_of(entries(tests))
    return negation(everywhere(each("==")))


def _refuse_decimal_comma(node: Node, value: Value) -> None:
    """x > (0,5) is not x > 0 and x > 5, nor is x == [0, 1] an interval."""
    if node.kind == "vector" and len(node.parts) == 2 and not free(value):
        raise InvalidInput("cannot compare a number with a pair; a decimal point is a dot")


def _divergence(scope: "Scope", node: Node, local: Locals) -> Term | None:
    """limit(f, ...) == inf, which says that tanh(f) tends to 1; None for another comparison.

    tanh(f) has a limit exactly if f has one, finite or not. So where f tends to -inf the
    comparison is false and not undefined, which matters under `not`, `or` and `if`.
    """
    for side, other in (node.parts, node.parts[::-1]) if node.data in (("==",), ("!=",)) else ():
        if (sign := scope.infinity(other, local)) and (
            t := scope.number(side, local)
        ).op == "limit":
            squashed = make("limit", (call("tanh", t.args[0]), *t.args[1:]), t.data)
            return compare(squashed, node.data[0], sign)
    return None


def _contest(scope: "Scope", node: Node, local: Locals) -> tuple[Vector, str] | None:
    """The argument of argmax or argmin, and how the entry that it picks compares with others."""
    if node.kind != "call" or node.data[1] or len(node.parts) != 1:
        return None
    name = node.data[0]
    if name not in ("argmax", "argmin") or lookup.is_known(scope, name, local):
        return None
    return vector(scope.numeric(node.parts[0], local)), ">" if name == "argmax" else "<"


def _wins(scores: Vector, relation: str, k: Term) -> Term:
    best = entry(scores, k)
    if isinstance(scores, tuple):
        others = [t for j, t in enumerate(entries(scores), 1) if num(j) is not k]
        return all_of(compare(best, relation, t) for t in others) if others else defined(best)
    beats = along(
        scores, lambda j: any_of([compare(j, "==", k), compare(best, relation, entry(scores, j))])
    )
    return all_of([logic.within(ONE, k, length(scores)), defined(best), everywhere(beats, True)])


def _winner(scope: "Scope", node: Node, local: Locals) -> Term | None:
    """An asserted argmax(v) == k, as comparisons of entries, which are false on a tie."""
    if node.data not in (("==",), ("!=",)):
        return None
    first, second = (_contest(scope, part, local) for part in node.parts)
    if (contest := first or second) is None:
        return None
    scores, is_equal = contest[0], node.data == ("==",)
    classes = [num(j) for j in range(1, len(scores) + 1)] if isinstance(scores, tuple) else []
    is_few = 0 < len(classes) <= FEW_CLASSES
    if first and second:
        if not (is_few and is_equal and same(shape(first[0]), shape(second[0]))):
            return None
        return any_of(all_of([_wins(*first, j), _wins(*second, j)]) for j in classes)
    k = scope.number(node.parts[1 if first else 0], local)
    last = length(scores)
    if k.op == "num" and (k.data.q != 1 or k.data < 1 or (not last.free and k.data > last.data)):
        if node.parts[1 if first else 0].words():
            return None
        raise InvalidInput(f"this is no index of {described(scores)}; they are counted from 1")
    if k.op != "num" and isinstance(scores, tuple):
        return None
    if is_equal:
        return _wins(*contest, k)
    return any_of(_wins(*contest, j) for j in classes if j is not k) if is_few else None
