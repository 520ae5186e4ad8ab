"""A syntax tree as a term that is only to be printed, in which a vector is just a name.

Besides arithmetic it has these operators, which `present.layout` sets out:

    op          args                  data
    named       arguments             the function's name
    entry       array, indices
    fence       what is listed        the two brackets
    each        term, index, ends
    infix       operands              the symbol between each two
    prefix      operand               forall or exists
    side        point                 + or -
    set                               R or Z
    where       formula, meanings
"""

from flint import fmpq

from uaproof.kernel.core.terms import PI, Term, make, num, var
from uaproof.reading.formulas.syntax import Node

_BRACKETED = {"√": "sqrt", "|": "abs", "‖": "norm", "⌊": "floor", "⌈": "ceil"}
_WORDS = {"pi": PI, "inf": make("inf"), "true": make("true"), "false": make("false")}


def infix(symbol: str, *operands: Term) -> Term:
    if len(operands) == 1:
        return operands[0]
    return make("infix", operands, (symbol,) * (len(operands) - 1))


def fence(brackets: str, *listed: Term) -> Term:
    return make("fence", listed, brackets)


def is_printable(node: Node) -> bool:
    """Whether it has no name in backquotes, which could pass for a constant without them."""
    return all(part.kind != "quoted" for part in node.walk())


def written(node: Node) -> Term:
    parts = tuple(map(written, node.parts))
    match node.kind:
        case "number":
            return num(node.data)
        case "scientific":
            return num(node.data[0])
        case "name":
            return _WORDS.get(node.data, var(node.data))
        case "call":
            name, primes = node.data
            arguments = map(_as_argument, node.parts, parts)
            return make("named", tuple(arguments), _BRACKETED.get(name, name) + "'" * primes)
        case "index":
            return make("entry", parts)
        case "vector":
            return fence("[]", *map(_as_argument, node.parts, parts))
        case "comprehension":
            return make("each", parts)
        case "function":
            return infix("->", *parts[::-1])
        case "at":
            return fence("()", make("infix", parts, ("at", "=")))
        case "sum":
            return make("sum", parts, tuple(map(fmpq, node.data)))
        case "product":
            return _product(parts, node.data)
        case "power":
            return make("pow", parts)
        case "side":
            return make("side", parts, node.data)
        case "compare":
            return make("infix", parts, node.data)
        case "not":
            return make("not", parts)
        case "iff" | "implies" | "or" | "xor" | "and":
            return infix(node.kind, *parts)
        case "forall" | "exists":
            return make("prefix", (infix(":", *parts),), node.kind)
        case "in":
            commas = [","] * len(parts[2:])
            return make("infix", (*map(_as_point, parts[1:]), parts[0]), (*commas, "in"))
    return _set(node, parts)


def _set(node: Node, parts: tuple[Term, ...]) -> Term:
    match node.kind:
        case "interval":
            low, high = node.data
            return fence({"<": "(", "<=": "["}[low] + {"<": ")", "<=": "]"}[high], *parts)
        case "set":
            return fence("{}", *map(_as_point, parts))
        case "range":
            return infix("..", *parts)
        case "cube":
            return make("pow", (parts[0], _as_point(parts[1])))
    return make("set", (), "R" if node.data in ("R", "reals") else "Z")


def _as_point(t: Term) -> Term:
    """(a, b) for the vector [a, b]."""
    return fence("()", *t.args) if (t.op, t.data) == ("fence", "[]") and t.args[1:] else t


def _as_argument(node: Node, term: Term) -> Term:
    """In brackets, if the comma of `x, y in S` would seem to end it."""
    has_comma = any(part.kind == "in" and part.parts[2:] for part in node.walk())
    return fence("()", term) if has_comma else term


def _product(factors: tuple[Term, ...], operators: tuple[str, ...]) -> Term:
    """From the left. A matrix product within another product gets brackets."""
    powers = [(factors[0], 1)]

    def so_far() -> Term:
        if len(powers) == 1:
            return powers[0][0]
        bases = (fence("()", t) if t.op == "infix" else t for t, _ in powers)
        return make("mul", tuple(bases), tuple(n for _, n in powers))

    for factor, operator in zip(factors[1:], operators[1:], strict=True):
        if operator == "@":
            powers = [(infix("@", so_far(), factor), 1)]
        elif operator == "mod":
            powers = [(make("mod", (so_far(), factor)), 1)]
        else:
            powers.append((factor, -1 if operator == "/" else 1))
    return so_far()
