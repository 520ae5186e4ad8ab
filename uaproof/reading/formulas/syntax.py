"""The tree of a formula."""

from collections.abc import Iterator
from typing import Any, NamedTuple


class Node(NamedTuple):
    """A piece of a formula, which starts at offset `at`.

    kind                        parts               data
    number                                          its value
    scientific                                      (its value, its text), as in 2e-5
    name, quoted                                    the name
    call                        arguments           (name, primes)
    index                       vector, position
    vector                      entries
    comprehension               term, name, first, last
    function                    body, name          (t -> body, in iterate)
    at                          body, name, value
    sum                         summands            their signs
    product                     factors             "*", "·", "/", "@" or "mod" before each
    power                       base, exponent      whether the exponent is raised, as in x²
    side                        point               "+" or "-", as in 0+
    compare                     sides               the relations between them
    not, and, ..., iff          conditions
    forall, exists              an `in`, body
    in                          set, members...     whether it was written as a bound, as in x > 0
    interval                    low, high           the two relations
    set                         elements
    range                       first, last         (an element of a set)
    dots                                            (only while a set is read)
    numbers                                         its name, such as R or Z
    cube                        set, dimension      its text
    """

    kind: str
    at: int
    parts: tuple["Node", ...] = ()
    data: Any = None

    def walk(self) -> Iterator["Node"]:
        """Each piece before its parts, from left to right."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.parts[::-1]

    def words(self) -> set[str]:
        """The names in it, those of functions too."""
        nodes = [node for node in self.walk() if node.kind in ("name", "quoted", "call")]
        return {node.data[0] if node.kind == "call" else node.data for node in nodes}


def moved(node: Node, at: int) -> Node:
    """The tree with all its pieces at one offset."""
    return node._replace(at=at, parts=tuple(moved(part, at) for part in node.parts))
