"""The parts of a formula that do not simply evaluate their arguments: sums, `iterate` and `if`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from uaproof.errors import InvalidInput
from uaproof.kernel.core import logic
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    BINDERS,
    CONDITIONS,
    FALSE,
    ONE,
    TRUE,
    Term,
    all_of,
    call,
    if_,
    num,
    substitute,
    subterms,
)
from uaproof.reading.formulas import calculus, lookup, names, vectors
from uaproof.reading.formulas.calculus import require, variable_name
from uaproof.reading.formulas.functions import FUNCTIONS
from uaproof.reading.formulas.indices import is_plainly_whole
from uaproof.reading.formulas.lookup import Local, Locals
from uaproof.reading.formulas.syntax import Node
from uaproof.reading.formulas.values import (
    Indexed,
    Value,
    Vector,
    bound,
    entries,
    entrywise,
    folded,
    is_scalar,
    joined,
    leaves,
    mapped,
    number,
    numeric,
    paired,
    placeholder,
    replaced,
    shape,
)

if TYPE_CHECKING:
    from uaproof.reading.formulas.meaning import Scope

_ARITHMETIC = CONDITIONS - {"continuous", "exists", "forall"} | {
    "num", "sum", "mul", "mod", "floor",
}  # fmt: skip


def _ends(scope: "Scope", parts: Sequence[Node], local: Locals, what: str) -> tuple[Term, Term]:
    first, last = (scope.whole(end, local, f"each end of a {what}") for end in parts[2:])
    return first, last


def _are_whole(scope: "Scope", *ends: Term) -> Term:
    return all_of(logic.is_whole(t) for t in ends if not is_plainly_whole(t, scope.ranges))


def _term_at(scope: "Scope", parts: Sequence[Node], local: Locals, index: Term) -> Value:
    return scope.value(parts[0], {**local, variable_name(parts[1]): Local(index, "index")})


def _general_term(
    scope: "Scope", parts: Sequence[Node], local: Locals, first: Term, last: Term
) -> tuple[Value, Term]:
    """The term at a placeholder for its index, and that placeholder."""
    with scope.index(variable_name(parts[1]), first, last) as index:
        body = numeric(_term_at(scope, parts, local, index))
    if any(index.data in length.free for length in shape(body)):
        raise InvalidInput("these vectors differ in length")
    return body, index


def _written_out(
    scope: "Scope", parts: Sequence[Node], local: Locals, first: Term, last: Term, what: str
) -> list[Value]:
    steps = scope.source.steps(int(first.data), int(last.data), f"the {what}")
    return [_term_at(scope, parts, local, num(k)) for k in steps]


def _refuse_lost_index(scope: "Scope", parts: Sequence[Node], local: Locals) -> None:
    """sum(pi*log(pi), i, 1, n) is hardly about π."""
    if variable_name(parts[1]) == "i" and not lookup.is_known(scope, "pi", local):
        words = scope.source.reached(parts[0].words())
        if "pi" in words and not any("i" in names.pieces(word) for word in words):
            raise lookup.greek_or_entry("pi")


def _series(op: str, scope: "Scope", parts: Sequence[Node], local: Locals) -> Value:
    require(parts, f"{op}(x) or {op}(term, k, first, last)", 1, 4)
    if len(parts) == 1:
        return folded(op, scope.vectorial(parts[0], local, op))
    _refuse_lost_index(scope, parts, local)
    first, last = _ends(scope, parts, local, op)
    if scope.writes_out(first, last):
        terms = list(map(numeric, _written_out(scope, parts, local, first, last, op)))
        verb = "add" if op == "sum" else "multiply"
        return entrywise(lambda *row: folded(op, row), terms, verb)
    body, index = _general_term(scope, parts, local, first, last)

    def fold(t: Term) -> Term:
        name, term = bound(t, index)
        found = logic.fold(f"big{op}", name, first, last, term)
        return logic.guarded(found, _are_whole(scope, first, last))

    return mapped(fold, body)


def comprehension(scope: "Scope", parts: Sequence[Node], local: Locals) -> Vector:
    """[term for k in first..last]"""
    _refuse_lost_index(scope, parts, local)
    first, last = _ends(scope, parts, local, "range")
    if scope.writes_out(first, last):
        terms = _written_out(scope, parts, local, first, last, "vector")
        return joined(terms) if terms else ()
    body, index = _general_term(scope, parts, local, first, last)
    if len(shape(body)) > 1:
        raise InvalidInput("an array has at most two indices")
    body = mapped(lambda t: logic.guarded(t, _are_whole(scope, first, last)), body)
    if first is ONE:
        return Indexed(last, index.data, body)
    shift = first - 1
    size = last - shift if shift.free or not shift.data < 0 else last + -shift
    moved = index - -shift if shift.op == "num" and shift.data < 0 else index + shift
    return Indexed(size, index.data, replaced(body, {index.data: moved}))


def _extreme(op: str, scope: "Scope", parts: Sequence[Node], local: Locals) -> Term:
    """The largest or smallest of all the numbers and entries."""
    if len(parts) == 4:
        _refuse_series(op, scope, parts, local)
    if len(parts) == 1:
        return folded(op, scope.vectorial(parts[0], local, op))
    arguments = tuple(scope.numeric(part, local) for part in parts)
    if any(isinstance(v, Indexed) or len(shape(v)) > 1 for v in arguments):
        return paired(op, [folded(op, v) for v in arguments])
    return folded(op, entries(arguments))


def _refuse_series(op: str, scope: "Scope", parts: Sequence[Node], local: Locals) -> None:
    """max(-k, k, 1, 3) is typed like a sum."""
    k = parts[1].data
    if parts[1].kind != "name" or lookup.is_known(scope, k, local):
        return
    if any(k in names.pieces(word) for word in scope.source.reached(parts[0].words())):
        ends = [scope.value(end, local) for end in parts[2:]]
        if all(is_scalar(end) and scope.is_index(number(end)) for end in ends):
            raise InvalidInput(
                f"this has two readings; write {op}([term for {k} in first..last]) for a range, "
                f"or {op}([a, {k}, c, d]) for four numbers"
            )


def _norm(scope: "Scope", parts: Sequence[Node], local: Locals) -> Term:
    require(parts, "norm(x), norm(x, 1) or norm(x, inf)", 1, 2)
    order: Term | None = num(2)
    if parts[1:]:
        order = None if scope.infinity(parts[1], local) > 0 else scope.number(parts[1], local)
    return vectors.norm(scope.vectorial(parts[0], local, "norm"), order)


def _bars(scope: "Scope", parts: Sequence[Node], local: Locals) -> Value:
    """|x| of a number, and ||x|| of a vector."""
    inner = parts[0]
    is_double = inner.kind == "call" and inner.data[0] == "|"
    found = scope.numeric(inner.parts[0] if is_double else inner, local)
    if is_double:
        return (
            call("abs", call("abs", number(found)))
            if is_scalar(found)
            else vectors.norm(found, num(2))
        )
    if not is_scalar(found):
        raise InvalidInput(
            "bars around a vector have two readings; write norm(x), or abs(x) for each entry"
        )
    return call("abs", number(found))


def _symbol(name: str, scope: "Scope", parts: Sequence[Node], local: Locals) -> Value:
    """√x, ⌊x⌋ and ⌈x⌉ are the built-in functions, whatever the claim calls by their names."""
    return mapped(FUNCTIONS[name].build, scope.numeric(parts[0], local))


def _iterate(scope: "Scope", parts: Sequence[Node], local: Locals) -> Value:
    require(parts, "iterate(f, k, x)", 3)
    times = scope.whole(parts[1], local, "the number of steps", 0)
    found = scope.value(parts[2], local)
    name = scope.function_name(parts[0], local)
    if name and scope.writes_out(ONE, times):
        for _ in scope.source.steps(1, int(times.data), "iterate"):
            found = scope.apply(name, (found,), local)
        return found
    x = placeholder("x")
    if name:
        body = number(scope.apply(name, (x,), local))
    elif parts[0].kind == "function":
        formula, parameter = parts[0].parts
        body = scope.number(formula, {**local, parameter.data: Local(x, "dummy")})
    else:
        body = scope.number(parts[0], {**local, "x": Local(x, "variable")})
        if x.data not in body.free:
            raise InvalidInput(
                "the first argument of iterate is a function's name or a formula in x"
            )
    if not scope.writes_out(ONE, times):
        variable, step = bound(body, x, "t", "u")
        return logic.iterated(variable, step, times, number(found))
    size = sum(1 for _ in subterms(body))
    for _ in scope.source.steps(1, int(times.data), "iterate"):
        scope.source.spend(size)
        found = substitute(body, {x.data: number(found)})
    return found


def _exists(scope: "Scope", parts: Sequence[Node], local: Locals) -> Term:
    require(parts, "exists(limit(...)), or exists x in S: condition", 1)
    if (found := scope.number(parts[0], local)).op not in (*BINDERS, "nth_diff"):
        raise InvalidInput("expected a derivative, limit or integral, or exists x in S: condition")
    return defined(found)


def _if(scope: "Scope", parts: Sequence[Node], local: Locals) -> Value:
    """A test on indices alone is settled here, so that if(k > 1, x[k - 1], 0) can be read."""
    require(parts, "if(condition, a, b)", 3)
    before = scope.vector_tests
    test = scope.condition(parts[0], local)
    is_about_vectors = scope.vector_tests > before
    is_plain = (local or scope.sizes) and test.ops <= _ARITHMETIC
    if is_plain and normal(defined(test)) is TRUE and normal(test) in (TRUE, FALSE):
        return scope.value(parts[1 if normal(test) is TRUE else 2], local)
    branches = [scope.value(part, local) for part in parts[1:]]
    if any(t.op in CONDITIONS for branch in branches for t in leaves(branch)):
        return if_(test, *map(scope.truth, branches))
    if is_about_vectors and not all(map(is_scalar, branches)):
        raise InvalidInput(
            "a test on a vector has two readings here; write [if(x[k] > 0, ...) for k in 1..n] "
            "for each entry, or test min(x) or max(x) for all at once"
        )
    return entrywise(partial(if_, test), branches, "choose between")


FORMS: dict[str, Callable[["Scope", Sequence[Node], Locals], Value]] = {
    "if": _if,
    "exists": _exists,
    "sum": partial(_series, "sum"),
    "prod": partial(_series, "prod"),
    "max": partial(_extreme, "max"),
    "min": partial(_extreme, "min"),
    "norm": _norm,
    "‖": _norm,
    "|": _bars,
    "√": partial(_symbol, "sqrt"),
    "⌊": partial(_symbol, "floor"),
    "⌈": partial(_symbol, "ceil"),
    "iterate": _iterate,
    **calculus.FORMS,
}
