"""forall, and exists as not forall not. `conditions` says what is asserted."""

from collections.abc import Callable, Sequence
from itertools import product as combinations
from typing import TYPE_CHECKING

from uaproof.errors import InvalidInput
from uaproof.kernel.core import logic
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.terms import ONE, TRUE, Term, all_of, any_of, negation
from uaproof.reading.formulas import declarations, sets
from uaproof.reading.formulas.indices import is_plainly_whole
from uaproof.reading.formulas.lookup import Local, Locals, Role
from uaproof.reading.formulas.syntax import Node
from uaproof.reading.formulas.values import (
    Value,
    bound,
    entries,
    is_scalar,
    leaves,
    number,
    placeholder,
)

if TYPE_CHECKING:
    from uaproof.reading.formulas.meaning import Scope

FEW_POINTS = 4096
"""Up to here, a quantifier over a power of a finite set is written out point by point."""

Lengths = Sequence[Term]


def quantified(scope: "Scope", node: Node, local: Locals, is_asserted: bool) -> Term:
    """Neither quantifier is ever undefined. Each is false if its set is."""
    header, body = node.parts
    is_all = node.kind == "forall"
    groups = declarations.bound_by(scope, header, local)
    over = _Set(scope, header.parts[0], local)
    is_written_out = all(over.points(lengths) for _, lengths in groups)

    def throughout(depth: int, inner: Locals) -> Term:
        """That the body, or for exists its failure, holds at all values of the later groups."""
        if depth == len(groups):
            holds = scope.condition(body, inner, True)
            if not is_all:
                return negation(surely(holds))
            return holds if is_asserted and is_written_out else surely(holds)
        names, lengths = groups[depth]
        role: Role = "index" if over.is_whole and not lengths else "dummy"

        def at(point: Value) -> Term:
            values = [point] if len(names) == 1 else entries(point)
            if len(values) != len(names):
                raise InvalidInput("the points of the set, and what is in it, differ in length")
            own = {name: Local(value, role) for name, value in zip(names, values, strict=True)}
            return throughout(depth + 1, {**inner, **own})

        return over.at_each_point(names, lengths, at)

    found = throughout(0, local)
    if not is_all:
        is_list = is_written_out and found.op == "and"
        found = any_of(map(negation, found.args)) if is_list else negation(found)
    return all_of([*(defined(t) for end in over.ends for t in leaves(end)), found])


class _Set:
    """What a quantifier ranges over. For a power S^n it is S, and methods take the lengths."""

    def __init__(self, scope: "Scope", collection: Node, local: Locals) -> None:
        self.scope, self.local = scope, local
        self.node = node = collection.parts[0] if collection.kind == "cube" else collection
        self.elements: list[Value] = []
        self.ranges: list[tuple[Term, Term]] = []
        self.ends: list[Value] = []
        """The values that describe the set."""
        self.is_whole = node.kind == "numbers" and node.data in declarations.INTEGERS
        if node.kind == "set":
            self.elements, self.ranges = sets.elements_of(scope, node, local)
            self.ends = [*self.elements, *self.ranges]
            self.is_whole = all(
                is_scalar(e) and is_plainly_whole(number(e), scope.ranges) for e in self.elements
            )
        elif node.kind == "interval":
            self.ends = [end for end in sets.ends_of(scope, node, local) if end]
            if collection.kind != "cube" and not all(map(is_scalar, self.ends)):
                raise InvalidInput("say that it ranges over vectors, as in [low, high]^n")
        self.is_listed = node.kind == "set" and not self.ranges

    def points(self, lengths: Lengths) -> Sequence[Value]:
        """The points, if the set lists them and they are few."""
        if not self.is_listed:
            return []
        if not lengths:
            return self.elements
        if len(lengths) > 1 or not self.scope.writes_out(ONE, lengths[0]):
            return []
        dimension = int(lengths[0].data)
        if len(self.elements) ** min(dimension, FEW_POINTS.bit_length()) > FEW_POINTS:
            return []
        return list(combinations(map(number, self.elements), repeat=dimension))

    def at_each_point(
        self, names: Sequence[str], lengths: Lengths, holds: Callable[[Value], Term]
    ) -> Term:
        if points := self.points(lengths):
            steps = self.scope.source.steps(0, len(points) - 1, "the set")
            return all_of(holds(points[k]) for k in steps)
        if self.is_listed and not self.elements:
            return TRUE
        if len(self.ranges) == 1 and not self.elements and not lengths:
            with self.scope.index(names[0], *self.ranges[0]) as index:
                name, each = bound(holds(index), index)
            return logic.for_each(name, *self.ranges[0], each)
        return self._at_a_general_point(names, lengths, holds)

    def _at_a_general_point(
        self, names: Sequence[str], lengths: Lengths, holds: Callable[[Value], Term]
    ) -> Term:
        if len(names) > 1:
            variables = [placeholder(name) for name in names]
            point: Value = tuple(variables)
        else:
            point, variables = self.scope.generic(names[0], lengths)
        sort: logic.Sort = "real"
        if self.is_whole and not lengths:
            sort = "whole"
            self.scope.integers.add(variables[0].data)
        elif not all(t.op == "var" for t in leaves(point)):
            sort = "function"
        is_member = TRUE
        if not (sort == "whole" and self.node.kind == "numbers"):
            is_member = sets.contained(self.scope, [point], self.node, self.local, True)
        found = logic.implies(is_member, holds(point))
        for variable in reversed(variables):
            name, found = bound(found, variable)
            found = logic.forall(name, sort, found)
        return found
