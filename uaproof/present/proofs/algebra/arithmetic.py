"""The working of a formula without variables, which was reduced to numbers when it was read.

It goes by the author's syntax (see `naming.syntax_of`). The kernel's normal forms give the values.
"""

from collections.abc import Iterator, Mapping, Sequence

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.claims.propositions import Notation
from uaproof.kernel.core.functions import ARITY
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import ONE, RELATIONS, TRUE, Term, compare, make, num, var
from uaproof.present.document import MOST_ROWS, Block, Display, Inline, Paragraph, series, under
from uaproof.present.formulas import show
from uaproof.present.proofs.sentences import SHORT
from uaproof.present.rational import size

Value = Term | tuple[Term, ...]
"""A number or a vector, with no arithmetic done."""
_GLANCE = 3
"""Nodes up to which a side is worked out at a glance."""


class _UnknownError(Exception):
    """The syntax has a form that is not worked out here."""


def _scalar(value: Value) -> Term:
    if not isinstance(value, Term):
        raise _UnknownError
    return value


def _number(t: Term) -> Term:
    if (value := normal(t)).op != "num":
        raise _UnknownError
    return value


def _added(terms: Sequence[Term]) -> Term:
    """Not `total`, which would add the numbers up."""
    return make("sum", tuple(terms), (ONE.data,) * len(terms))


class _Scope:
    """The author's definitions, and the values of the names of `for` and `forall`."""

    def __init__(self, notation: Notation, values: Mapping[str, Term]) -> None:
        self.notation, self.values = notation, values

    def value(self, t: Term) -> Value:
        if t.op in ("num", "var"):
            return t if t.op == "num" else self._meaning(t.data)
        parts = [self.value(a) for a in t.args]
        if t.op == "fence":
            return tuple(map(_scalar, parts)) if t.data == "[]" or parts[1:] else parts[0]
        if t.op == "entry" and len(parts) == 2 and isinstance(parts[0], tuple):
            entries = {num(k): entry for k, entry in enumerate(parts[0], 1)}
            return _scalar(entries.get(_number(_scalar(parts[1])), ()))
        if t.op == "named" and t.data in ("sum", "dot"):
            vectors = [part for part in parts if isinstance(part, tuple)]
            if len(vectors) != len(parts) or len(parts) != (1 if t.data == "sum" else 2):
                raise _UnknownError
            rows = zip(*vectors, strict=False)
            return _added([make("mul", row, (1, 1)) if row[1:] else row[0] for row in rows])
        if t.op == "named" and ARITY.get(t.data) == len(parts) and t.data != "step":
            return _entrywise(t.data, parts, None)
        if t.op in ("sum", "mul", "pow"):
            return _entrywise(t.op, parts, t.data)
        raise _UnknownError

    def _meaning(self, name: str) -> Value:
        if name in self.values:
            return self.values[name]
        parameters, body = self.notation.definitions.get(name, ((), ""))
        if parameters is not None or not isinstance(body, Term):
            raise _UnknownError
        value = self.value(body)
        return _number(value) if isinstance(value, Term) else tuple(map(_number, value))

    def working(self, t: Term) -> tuple[bool, list[Block]]:
        """Whether a condition is true, and the sides that show it."""
        if t.op == "fence" and len(t.args) == 1:
            return self.working(t.args[0])
        if (t.op, t.data) == ("prefix", "forall"):
            return _joined("and", list(self._each(*t.args[0].args)))
        if t.op == "infix" and t.data[0] in ("and", "or"):
            return _joined(t.data[0], [self.working(a) for a in t.args])
        if t.op != "infix" or not set(t.data) <= RELATIONS.keys():
            raise _UnknownError
        sides = [_scalar(self.value(a)) for a in t.args]
        numbers = tuple(map(_number, sides))
        tests = (normal(compare(*test)) for test in zip(numbers, t.data, numbers[1:], strict=False))
        is_true = all(test is TRUE for test in tests)
        chains = [_chain(*each) for each in zip(t.args, sides, strict=True) if each[0].op != "num"]
        if all(size(side) <= _GLANCE for side in sides):
            read = make("infix", tuple(sides), t.data)
            verdict = f", which is {'true' if is_true else 'false'}."
            return is_true, [Paragraph("The test ", t, " reads ", read, verdict)]
        return is_true, [Display(*chain) for chain in chains]

    def _each(self, extent: Term, body: Term) -> Iterator[tuple[bool, list[Block]]]:
        """For `forall j in {a..b}`."""
        if extent.op != "infix" or extent.data != ("in",) or extent.args[0].op != "var":
            raise _UnknownError
        index, members = extent.args
        span = members.args[0] if members.op == "fence" and len(members.args) == 1 else members
        if (span.op, span.data) != ("infix", ("..",)):
            raise _UnknownError
        low, high = (int(_number(_scalar(self.value(end))).data.floor()) for end in span.args)
        if not 0 <= high - low < MOST_ROWS:
            raise _UnknownError
        for k in range(low, high + 1):
            is_true, blocks = _Scope(self.notation, {**self.values, index.data: num(k)}).working(
                body
            )
            yield is_true, [under(["For ", compare(index, "==", k), ":"], blocks)]

    def changing(self) -> list[Block]:
        """The values of the definitions that depend on the instance."""
        found: list[list[Inline]] = []
        for name, (parameters, body) in self.notation.definitions.items():
            if parameters is None and isinstance(body, Term) and body.free & self.values.keys():
                value = self._meaning(name)
                shown = value if isinstance(value, Term) else make("fence", value, "[]")
                found.append([var(name), " = ", shown])
        return [Paragraph("Here ", *series(found), ".")] if found else []


def _entrywise(op: str, parts: Sequence[Value], data: object) -> Value:
    lengths = {len(part) for part in parts if isinstance(part, tuple)}
    if not lengths:
        return make(op, tuple(map(_scalar, parts)), data)
    if len(lengths) > 1:
        raise _UnknownError
    rows = ([p if isinstance(p, Term) else p[k] for p in parts] for k in range(lengths.pop()))
    return tuple(make(op, tuple(row), data) for row in rows)


def _joined(op: str, parts: Sequence[tuple[bool, list[Block]]]) -> tuple[bool, list[Block]]:
    """One true option settles an `or`, and one false part an `and`."""
    decisive = next((part for part in parts if part[0] == (op == "or")), None)
    return decisive or (op == "and", [block for _, blocks in parts for block in blocks])


def _with_numbers_inside(t: Term) -> Term:
    """Each innermost operation done."""
    if all(a.op == "num" for a in t.args):
        return normal(t)
    return make(t.op, tuple(map(_with_numbers_inside, t.args)), t.data)


def _chain(written: Term, side: Term) -> list[Inline]:
    forms = [side, _with_numbers_inside(side)] if size(side) <= SHORT else []
    distinct = {show(form): form for form in (written, *forms, _number(side))}
    return series(distinct.values(), " == ", " == ")


def by_arithmetic(
    syntax: Term, notation: Notation, values: Mapping[str, Term], *, truth: bool
) -> list[Block]:
    """Nothing unless each side is a rational number, and they give the verdict."""
    scope = _Scope(notation, values)
    try:
        is_true, blocks = scope.working(syntax)
        start = scope.changing()
    except (_UnknownError, Rejected, TooLarge):
        return []
    if is_true != truth:
        return []
    if not any(isinstance(block, Display) for block in blocks):
        return [*start, *blocks]
    end = [] if truth else [Paragraph("That is not what is claimed.")]
    return [*start, Paragraph("Do the arithmetic:"), *blocks, *end]
