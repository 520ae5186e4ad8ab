"""Quantifiers and implications, recovered from the terms that they are written with."""

import re
from collections.abc import Collection, Container
from typing import NamedTuple

from uaproof.kernel.core.terms import (
    FOLDS,
    NEG,
    NIL,
    ONE,
    POS,
    Term,
    all_of,
    any_of,
    make,
    negation,
    num,
    subterms,
    var,
)

_INFINITY = make("inf")


class Range(NamedTuple):
    """A set: "R", "Z", "..", or the brackets of an interval, and its ends (None is infinite)."""

    kind: str
    ends: tuple[Term | None, ...] = ()
    shape: tuple[Term, ...] | None = ()
    """That of its members; None for a vector whose length the term does not show."""

    def written(self) -> Term:
        """As a term that is only to be printed."""
        ends = tuple(
            end or far for end, far in zip(self.ends, (-_INFINITY, _INFINITY), strict=False)
        )
        if self.kind == "..":
            found = make("fence", (make("infix", ends, ("..",)),), "{}")
        else:
            found = make("fence", ends, self.kind) if ends else make("set", (), self.kind)
        if self.shape == ():
            return found
        lengths = self.shape or (make("…"),)
        return make("pow", (found, make("fence", lengths, "()") if lengths[1:] else lengths[0]))


def implication(t: Term) -> tuple[list[Term], Term] | None:
    """The premises and conclusion of an `or` that starts with a negation."""
    if t.op != "or":
        return None
    size = next((i for i, a in enumerate(t.args[:-1]) if not _is_premise(a)), len(t.args) - 1)
    return ([a.args[0] for a in t.args[:size]], any_of(t.args[size:])) if size else None


def choice(t: Term) -> tuple[Term, Term, Term] | None:
    """The test and the two conditions of if(test, then, otherwise), as the reader writes it."""
    if t.op != "or" or [option.op for option in t.args] != ["and", "and"]:
        return None
    first, (denied_test, *otherwise) = (option.args for option in t.args)
    if denied_test.op != "not":
        return None
    test = denied_test.args[0]
    tests = (test,) if first[0] is test or test.op != "and" else test.args
    is_such = first[: len(tests)] == tests
    return (test, all_of(first[len(tests) :]), all_of(otherwise)) if is_such else None


def _is_premise(t: Term) -> bool:
    """Whether it is a negation, and has no notation of its own as iff and exists have."""
    if t.op != "not":
        return False
    said = t.args[0]
    while t.args[0].op == "forall" and said.op in ("forall", "or"):
        said = said.args[0 if said.op == "forall" else -1]
    return t.args[0].op != "xor" and said.op != "not"


def whole(t: Term) -> Term | None:
    """The term that a condition says is a whole number."""
    is_one = t.op == "cmp" and t.data == NIL and t.args[0].op == "floor" != t.args[1].op
    return t.args[1] if is_one and t.args[0].args[0] is t.args[1] else None


def whole_range(parts: Collection[Term]) -> tuple[Term, Term, Term] | None:
    """(index, low, high), if these conditions say just that it is a whole number between them."""
    if len(parts) == 3:
        first, low, high = parts
        is_between = all(t.op == "cmp" and t.data == NEG | NIL for t in (low, high))
        if is_between and whole(first) is low.args[1] is high.args[0]:
            return low.args[1], low.args[0], high.args[1]
    return None


def _interval(premise: Term, member: Term, name: str) -> Range | None:
    """The interval, if the premise says just that the member is in one."""
    ends: list[Term | None] = [None, None]
    brackets = ["(", ")"]
    for part in premise.args if premise.op == "and" else [premise]:
        if part.op != "cmp" or part.data & ~NIL not in (NEG, POS) or member not in part.args:
            return None
        is_first = part.args[0] is member
        end, side = part.args[is_first], is_first == bool(part.data & NEG)
        if name in end.free or ends[side] is not None:
            return None
        ends[side], brackets[side] = end, ("[]" if part.data & NIL else "()")[side]
    return Range("".join(brackets), tuple(ends))


def head(t: Term) -> tuple[Range, Term]:
    """The set that a forall ranges over, and what it says of each member."""
    (body, *ends), (name, sort) = t.args, t.data
    if ends:
        return Range("..", tuple(ends)), body
    found, split = Range("Z" if sort == "whole" else "R"), implication(body)
    shape = _shape(name, body) if sort == "function" else ()
    if split and sort != "whole":
        (premise, *others), conclusion = split
        member, lengths, indices = var(name), list[Term](), list[Term]()
        while sort == "function" and premise.op == "forall" and premise.args[1:2] == (ONE,):
            lengths.append(premise.args[2])
            indices.append(var(premise.data[0]))
            premise = premise.args[0]
        if lengths:
            entries = (s for s in subterms(premise) if s.data == name and s.args == tuple(indices))
            member = next(entries, member)
        interval = _interval(premise, member, name)
        if interval and not any(e and i.data in e.free for e in interval.ends for i in indices):
            found, body = interval, any_of([*map(negation, others), conclusion])
            shape = tuple(lengths) or shape
    return found._replace(shape=shape), body


def opened(t: Term, kept: Container[Term] = ()) -> tuple[Term, Term]:
    """`u, v in S`, only to be printed, and what a forall or an exists says of those.

    Neighbours over the same set are taken together, unless they are to be `kept` whole.
    """
    scope, names = t if t.op == "forall" else t.args[0], list[str]()
    over, body = head(scope)
    uses = set().union(*(e.free for e in (*over.ends, *(over.shape or ())) if e))
    while True:
        names.append(scope.data[0])
        is_joined = body.op == "forall" and body not in kept and over.shape == ()
        if not is_joined or uses & {*names} or body.data[0] in names:
            break
        if (following := head(body))[0] != over:
            break
        scope, body = body, following[1]
    header = make("infix", (*map(var, names), over.written()), (*[","] * len(names[1:]), "in"))
    return header, body if t.op == "forall" else denied(body)


def _shape(name: str, body: Term) -> tuple[Term, ...] | None:
    """Lengths that serve for a bound array: how far the indices of its entries run."""
    nodes = list(subterms(body))
    uses = [t.args for t in nodes if t.op == "apply" and t.data == name]
    found = []
    for axis in range(len(uses[0]) if uses else 0):
        indices = {use[axis] for use in uses}
        ends = [
            t.args[2]
            for t in nodes
            if (t.op in FOLDS or t.op == "forall") and t.args[1:] and name in t.free
            if var(t.data[0]) in indices
        ]
        if not ends and any(index.op != "num" for index in indices):
            return None
        found.append(ends[0] if ends else num(max(index.data for index in indices)))
    return tuple(found) or (ONE,)


def denied(t: Term) -> Term:
    """The negation of what a forall says, for the exists that denies it."""
    if split := implication(t):
        return all_of([*split[0], negation(split[1])])
    if t.op == "cmp" and t.data in (NIL, NEG | POS):
        return make("cmp", t.args, NIL if t.data != NIL else NEG | POS)
    return negation(t)


def likely_arrays(root: Term) -> frozenset[str]:
    """The applied names whose arguments all look like indices, where nothing says which are."""
    nodes = list(subterms(root))
    counted = {t.data[0] for t in nodes if t.op in FOLDS or (t.op == "forall" and t.args[1:])}
    counted |= {t.data[0] for t in nodes if t.op == "lambda" and t.args[1:]}
    is_index: dict[Term, bool] = {}
    for t in nodes:
        if t.op in ("argmax", "argmin"):
            is_index[t] = True
        elif t.op == "var":
            is_index[t] = t.data in counted or bool(re.fullmatch(r"[di-n]([\d_'@].*)?", t.data))
        elif t.op == "num":
            is_index[t] = t.data.q == 1 and t.data > 0
        else:
            is_whole = t.op == "sum" and all(c.q == 1 for c in t.data)
            is_index[t] = is_whole and all(is_index[a] or a.op == "num" for a in t.args)
    uses = [t for t in nodes if t.op == "apply"]
    functions = {t.data for t in uses if len(t.args) == 1 and not is_index[t.args[0]]}
    return frozenset({t.data for t in uses} - functions - set("fgh"))
