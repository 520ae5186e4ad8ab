"""A claim about all sizes, at one choice: vectors, folds and bounded quantifiers written out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product as combinations
from math import prod
from typing import Any, TypeVar

from uaproof.errors import TooLarge
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import (
    Contains,
    Count,
    HoldsForAll,
    MostLabellings,
    Parameters,
    map_parts,
    parts_in,
    under,
)
from uaproof.kernel.claims.tasks import Family, Stack, Table, Task
from uaproof.kernel.claims.universal import Universal, is_vector
from uaproof.kernel.core import limits
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.logic import at, forall, within
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.steps import require
from uaproof.kernel.core.terms import (
    BINDERS,
    CONDITIONS,
    FALSE,
    FOLDS,
    LOGICAL,
    ONE,
    SCOPES,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    call,
    combination,
    compare,
    fresh,
    if_,
    make,
    negation,
    num,
    product,
    rewrite,
    substitute,
    subterms,
    total,
    var,
)

UNDEFINED = make("mul", (ZERO,), (-1,))
MOST_TERMS = 200_000
"""Entries, terms of folds and turns of iterates in one instance."""
_MOST_LISTED = 256
"""Whole numbers in a range that is written as a list of them."""

T = TypeVar("T")


def entry_name(array: str, index: Sequence[object]) -> str:
    """Such as x3, W1_2, or w1_3 for an entry of w1."""
    return array + "_" * array[-1].isdigit() + "_".join(map(str, index))


class Choice:
    """Values for the sizes and functions of a claim, and for any of its variables and entries.

    `term` keeps a term's value, and where it is defined. An entry out of range is read as 0,
    which its guard makes moot. What cannot be written out, such as a real quantifier, stays.
    """

    def __init__(self, claim: Universal, values: Mapping[str, Term]) -> None:
        self.values, self.work = values, 0
        self._done: dict[tuple[Term, bool], Term] = {}
        self.shapes: dict[str, tuple[int, ...]] = {}
        self._functions = frozenset(claim.functions)
        for name, value in values.items():
            _require_value(value, is_function=name in self._functions)
        require(self._functions <= values.keys(), "a function has no value")
        require(all(size.name in values for size in claim.sizes), "a size has no value")
        for name, shape in claim.shapes:
            self.shapes[name] = tuple(self.whole(length, 0) for length in shape)
            self._spend(prod(self.shapes[name]))
        entries = self.names(tuple(self.shapes))
        self._entries = frozenset(entries)
        is_clear = len(entries) == len(self._entries) and self._entries.isdisjoint(_names_in(claim))
        require(is_clear, "an entry has the name of something else")

    def names(self, names: Sequence[str]) -> tuple[str, ...]:
        """The names, with each vector or matrix replaced by its entries."""
        return tuple(
            entry_name(name, index) if name in self.shapes else name
            for name in names
            for index in combinations(*(range(1, n + 1) for n in self.shapes.get(name, ())))
        )

    def whole(self, t: Term, least: int) -> int:
        value = self.term(t)
        require(normal(defined(value)) is TRUE, "a size is undefined", t)
        value = normal(value)
        require(value.op == "num" and value.data.q == 1 and value.data >= least, "no size", value)
        return int(value.data)

    def _spend(self, terms: int) -> None:
        self.work += max(terms, 0)
        if self.work > MOST_TERMS:
            raise TooLarge(f"written out, the claim has more than {MOST_TERMS:,} terms")

    def term(self, t: Term, totally: bool = False) -> Term:
        """If `totally`, the result is defined everywhere, and has the term's total reading."""
        if t.op == "var":
            return self.values.get(t.data, t)
        if (t, totally) not in self._done:
            self._done[t, totally] = self._written(t, totally) if t.args else t
        return self._done[t, totally]

    def _total(self, t: Term) -> Term:
        """The total reading, as the term was written if that is defined everywhere."""
        plain = self.term(t)
        is_total = defined(plain) is TRUE or (
            not plain.ops & LOGICAL and normal(defined(plain)) is TRUE
        )
        return plain if is_total else self.term(t, totally=True)

    def _written(self, t: Term, totally: bool) -> Term:
        if t.op == "total":
            return self._total(t.args[0])
        if t.op == "exists":
            inner = self.term(t.args[0])
            ends = [self.term(end, totally) for end in t.args[0].args[1 : len(inner.args)]]
            return make("exists", (make(inner.op, (inner.args[0], *ends), inner.data),))
        if t.op in SCOPES:
            return self._scope(self._apart(t), totally)
        items = [entry for arg in t.args for entry in self._items(arg)]
        args = tuple([self.term(arg, totally) for arg in items])
        if t.op == "guard":
            return args[0] if totally else _guarded(args[0], args[1])
        if t.op == "apply":
            return _guarded(self._applied(t.data, args), all_of(map(defined, args)))
        node = _folded(t, args)
        return _or_zero(node) if totally else node

    def _applied(self, name: str, args: tuple[Term, ...]) -> Term:
        if name in self._functions:
            (argument,) = args
            return at(self.values[name], argument)
        if name not in self.shapes:
            return make("apply", args, name)
        choices = [
            _indices(index, length) for index, length in zip(args, self.shapes[name], strict=True)
        ]
        value = ZERO
        for picks in combinations(*choices):
            entry = self.term(var(entry_name(name, [k for k, _ in picks])))
            test = all_of(test for _, test in picks)
            value = entry if test is TRUE else if_(test, entry, value)
        return value

    def _apart(self, t: Term) -> Term:
        """The same scope, with a bound name that has no value and is no entry's."""
        name = t.data[0]
        while name in self.values or name in self.shapes or name in self._entries or name in t.free:
            name += "'"
        if name == t.data[0]:
            return t
        return make(t.op, (at(t, var(name)), *t.args[1:]), (name, *t.data[1:]))

    def _scope(self, t: Term, totally: bool) -> Term:
        rest = tuple(self.term(arg, totally) for arg in t.args[1:])
        known = TRUE if totally else all_of(map(defined, rest))
        if t.op in FOLDS or (t.op == "forall" and rest):
            low, high = (self.term(end, totally=True) for end in t.args[1:])
            first, last = _number(-call("floor", -low)), _number(call("floor", high))
            if first is not None and last is not None:
                self._spend(last - first + 1)
                return _guarded(self._fold(t, range(first, last + 1), totally), known)
        elif t.op == "iterate" and (turns := _number(rest[0])) is not None and turns >= 0:
            self._spend(turns)
            body, value = self.term(t.args[0], totally), rest[1]
            for _ in range(turns):
                value = _guarded(substitute(body, {t.data[0]: value}), defined(value))
            return value
        elif t.op == "nth_diff" and (order := _number(rest[1])) is not None and order >= 0:
            require(order <= limits.DERIVATIVE, "the order of a derivative is too high")
            node = make("diff", (self.term(t.args[0]), rest[0]), (t.data[0], order))
            return _or_zero(node) if totally else node
        if t.op == "forall":
            return _over_entries(make(t.op, (self._total(t.args[0]), *rest), t.data))
        node = make(t.op, (self.term(t.args[0], totally and t.op not in _CALCULUS), *rest), t.data)
        return _or_zero(node) if totally else node

    def _fold(self, t: Term, indices: range, totally: bool) -> Term:
        if t.op == "forall":
            return all_of(self._total(at(t, k)) for k in indices)
        parts = [self.term(at(t, k), totally) for k in indices]
        if t.op in ("bigsum", "bigprod"):
            return total(parts) if t.op == "bigsum" else product((part, 1) for part in parts)
        parts = list(dict.fromkeys(parts))
        while len(parts) > 1:
            pairs = [call(t.op[3:], *pair) for pair in zip(parts[::2], parts[1::2], strict=False)]
            parts = pairs + parts[2 * len(pairs) :]
        if not parts:
            return ZERO if totally else UNDEFINED
        return parts[0]

    def part(self, value: T) -> T:
        """A proposition, or a part of one, at this choice."""
        if isinstance(value, tuple):
            items = (self._items(item) for item in value)
            result: Any = tuple(self.part(item) for group in items for item in group)
        elif isinstance(value, Net | Table):
            result = value
        else:
            result = self._sized(map_parts(value, self.term, self.part))
        written: T = result
        return written

    def _items(self, item: Any) -> list[Any]:
        if not (isinstance(item, Term) and is_vector(item)):
            return [item]
        self._spend(length := self.whole(item.args[1], 1))
        return [at(item, k) for k in range(1, length + 1)]

    def _sized(self, part: Any) -> Any:
        """A part whose terms are written out, with numbers where its kind has numbers."""
        if isinstance(part, Parameters):
            blocks = tuple((self._count(w), self._count(d)) for w, d in part.blocks)
            return Parameters(
                part.family, self._count(part.inputs), blocks, self._count(part.outputs)
            )
        if hasattr(part, "inputs"):
            part = replace(part, inputs=self.names(part.inputs))
        if isinstance(part, Family) and part.stack:
            return self._family(part, part.stack)
        if isinstance(part, Contains | HoldsForAll) and part.output_count:
            return replace(part, outputs=self.whole(part.output_count, 1), output_count=None)
        if isinstance(part, MostLabellings) and part.point_count:
            return replace(part, points=self.whole(part.point_count, 1), point_count=None)
        if isinstance(part, Task) and isinstance(part.within, Term):
            require(is_true(part.within, ">=", ZERO), "the tolerance is negative or undefined")
            return replace(part, within=normal(part.within))
        if isinstance(part, Count):
            bounds = [bound for bound in (part.low, part.high) if bound]
            require(all(normal(defined(b)) is TRUE for b in bounds), "a bound is undefined")
            return Count(part.subject, *(b and normal(b) for b in (part.low, part.high)))
        return part

    def _count(self, t: Term) -> Term:
        return num(self.whole(t, 1))

    def _family(self, family: Family, stack: Stack) -> Family:
        is_lone = len(stack.widths) == 1 and stack.depth is ONE
        widths = tuple(self.whole(w, 0 if is_lone else 1) if w else None for w in stack.widths)
        if stack.depth is None:
            return replace(family, stack=Stack(tuple(num(w) if w else None for w in widths), None))
        self._spend(depth := self.whole(stack.depth, 1))
        return replace(family, widths=() if widths == (0,) else widths * depth, stack=None)


_CALCULUS = BINDERS | {"nth_diff"}


def _names_in(claim: Universal) -> set[str]:
    """The names that are free in a claim, or are its inputs."""
    parts = list(parts_in(claim))
    inputs = {part for part in parts if isinstance(part, str)}
    return inputs.union(*(part.free for part in parts if isinstance(part, Term)))


def _require_value(value: Term, *, is_function: bool) -> None:
    """A value is a constant or a function of one variable, and is defined everywhere."""
    require(is_function == (value.op == "lambda"), "a value is of the wrong sort", value)
    body = value.args[0] if is_function else value
    is_plain = not body.ops & {*LOGICAL, "smooth", "member", "net"} and under(0, body) is body
    require(is_plain and not value.free and body.op not in CONDITIONS, "not a plain value", value)
    require(normal(defined(body)) is TRUE, "a value may be undefined", value)


def _number(t: Term) -> int | None:
    """The whole number that a term is, if that is plain."""
    if t.op != "num" and (t.free or t.ops & LOGICAL or normal(defined(t)) is not TRUE):
        return None
    value = normal(t)
    return int(value.data) if value.op == "num" and value.data.q == 1 else None


def _indices(index: Term, length: int) -> list[tuple[int, Term]]:
    """The positions that an index may pick, each with the condition that it does."""
    if (k := _number(index)) is not None:
        return [(k, TRUE)] * (1 <= k <= length)
    return [(k, compare(index, "==", k)) for k in range(1, length + 1)]


def _guarded(value: Term, condition: Term) -> Term:
    """The number or condition where a condition is defined and true, and undefined elsewhere."""
    if not condition.free and not condition.ops & LOGICAL and normal(defined(condition)) is TRUE:
        condition = normal(condition)
    if condition is TRUE:
        return value
    if value.op in CONDITIONS:
        return all_of([compare(if_(condition, ZERO, UNDEFINED), "==", 0), value])
    return UNDEFINED if condition is FALSE else if_(condition, value, UNDEFINED)


def _folded(t: Term, args: tuple[Term, ...]) -> Term:
    """The operation of a term on other arguments, with arithmetic on plain numbers done."""
    if t.op == "sum":
        return combination(zip(args, t.data, strict=True))
    if t.op == "mul":
        return product(zip(args, t.data, strict=True))
    if t.op == "pow" and args[1].op == "num" and args[1].data.q == 1:
        return args[0] ** int(args[1].data)
    if t.op == "cmp" and args[0].op == args[1].op == "num":
        return normal(make(t.op, args, t.data))
    if t.op == "if" and args[0] in (TRUE, FALSE):
        return args[1 if args[0] is TRUE else 2]
    node = make(t.op, args, t.data)
    return _listed(node) if t.op == "and" else node


def _listed(condition: Term) -> Term:
    """A short range of whole numbers as a list, which the rules for finite domains need."""
    if [test.op for test in condition.args] != ["cmp"] * 3:
        return condition
    (low, value), high = condition.args[1].args, condition.args[2].args[1]
    if value.op != "var" or condition is not within(low, value, high):
        return condition
    first, last = _number(low), _number(high)
    if first is None or last is None or last - first >= _MOST_LISTED:
        return condition
    return any_of(compare(value, "==", k) for k in range(first, last + 1))


def _or_zero(node: Term) -> Term:
    """The total reading of an operation whose arguments are defined everywhere."""
    if node.op in CONDITIONS or defined(node) is TRUE:
        return node
    return make("total", (node,)) if node.op in LOGICAL else if_(defined(node), node, ZERO)


def _over_entries(t: Term) -> Term:
    """A quantifier over a function that is applied only to numerals is one over those values."""
    name, body = t.data[0], t.args[0]
    if t.data[1] != "function":
        return t
    uses = [s for s in subterms(body) if s.op == "apply" and s.data == name]
    bound = {s.data[0] for s in subterms(body) if s.op in SCOPES}
    if name in bound or any(index.op != "num" for use in uses for index in use.args):
        return t
    entries = {use: entry_name(name, [index.data for index in use.args]) for use in uses}
    names = set(entries.values())
    if names & (bound | body.free):
        return t
    body = rewrite(body, "apply", lambda s: var(entries[s]) if s in entries else s)
    for entry in sorted(names, reverse=True):
        body = forall(entry, "real", body)
    return body if name not in body.free else t


def skolemised(condition: Term, *others: Term) -> Term:
    """A condition from `surely`, with a new variable for each real number that it says exists.

    It has a solution just if the condition has. At suitable values of the new variables each
    quantifier agrees with its body, and at any values a body that fails makes its `forall` fail.
    """
    taken = [condition, *others]

    def visit(t: Term, is_denied: bool) -> Term:
        if "forall" not in t.ops:
            return t
        if t.op == "not":
            return negation(visit(t.args[0], not is_denied))
        if t.op in ("and", "or"):
            return make(t.op, tuple(visit(part, is_denied) for part in t.args))
        if t.op == "forall" and is_denied and t.data[1] == "real":
            taken.append(witness := var(fresh(t.data[0], *taken)))
            return visit(at(t, witness), is_denied)
        return t

    return visit(condition, is_denied=False)
