"""Sums, products and powers of numbers, vectors and matrices."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from uaproof.errors import InvalidInput
from uaproof.kernel.core.terms import Term, call, combination, num, product
from uaproof.reading.formulas import lookup
from uaproof.reading.formulas.functions import power
from uaproof.reading.formulas.lookup import Locals
from uaproof.reading.formulas.syntax import Node
from uaproof.reading.formulas.values import Value, entrywise, is_scalar, shape
from uaproof.reading.formulas.vectors import matmul

if TYPE_CHECKING:
    from uaproof.reading.formulas.meaning import Scope


def added(scope: "Scope", node: Node, local: Locals) -> Value:
    summands = [scope.numeric(part, local) for part in node.parts]
    return entrywise(lambda *row: combination(zip(row, node.data, strict=True)), summands, "add")


def multiplied(scope: "Scope", node: Node, local: Locals) -> Value:
    """From left to right. `@` takes all that stands before it."""
    factors: list[Value] = []
    operators: list[str] = []

    def so_far() -> Value:
        return entrywise(
            lambda *row: _from_the_left(zip(row, operators, strict=True)), factors, "multiply"
        )

    has_row = False
    for part, operator in zip(node.parts, node.data, strict=True):
        factor = scope.numeric(part, local)
        is_transposed = part.kind == "call" and part.data[0] == "transpose"
        is_row = is_transposed and len(shape(factor)) == 1
        if operator == "@":
            if is_row and len(shape(so_far())) == 1:
                raise InvalidInput(
                    "x @ transpose(y) has two readings; write dot(x, y) or outer(x, y)"
                )
            factors, operators, has_row = [matmul(scope, so_far(), factor)], ["*"], False
            continue
        has_row |= is_row
        joins_vectors = not is_scalar(factor) and not all(map(is_scalar, factors))
        if joins_vectors and operator == "·":
            raise InvalidInput(
                "a dot, a cross or nothing between vectors has two readings; write dot(x, y) "
                "or W @ x, or x*y for each entry"
            )
        if joins_vectors and operator == "*" and has_row:
            raise InvalidInput(
                "transpose(x)*y has two readings; write dot(x, y) or outer(x, y), or x*y for "
                "each entry"
            )
        factors.append(factor)
        operators.append("*" if operator == "·" else operator)
    return so_far()


def raised(scope: "Scope", node: Node, local: Locals) -> Value:
    base, exponent = node.parts
    found = scope.numeric(base, local)
    is_t = exponent.kind == "name" and exponent.data == "T"
    if is_t and shape(found) and not lookup.is_known(scope, "T", local):
        raise InvalidInput("a power T has two readings; write transpose(W), or declare T")
    by = scope.numeric(exponent, local)
    if len(shape(found)) > 1 and by is num(-1):
        raise InvalidInput("there is no inverse of a matrix here; write 1/W for each entry")
    if node.data and len(shape(found)) > 1:
        raise InvalidInput("W² has two readings; write W @ W, or W^2 for each entry")
    return entrywise(power, [found, by], "take a power of")


def _from_the_left(factors: Iterable[tuple[Term, str]]) -> Term:
    """Factors from left to right, each after its operator. Leading numbers become one."""
    pairs: list[tuple[Term, int]] = []
    for factor, operator in factors:
        if operator == "mod":
            pairs = [(call("mod", product(pairs), factor), 1)]
        else:
            pairs.append((factor, 1 if operator == "*" else -1))
            if len(pairs) == 2 and pairs[0][0].op == factor.op == "num":
                pairs = [(product(pairs), 1)]
    return product(pairs)
