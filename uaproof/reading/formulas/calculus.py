"""Derivatives, limits and integrals, and the conditions about functions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from uaproof.errors import InvalidInput, TooLarge
from uaproof.kernel.core import logic
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.limits import DERIVATIVE
from uaproof.kernel.core.terms import (
    ONE,
    ZERO,
    Term,
    all_of,
    compare,
    if_,
    make,
    substitute,
    subterms,
)
from uaproof.reading.formulas import lookup, names
from uaproof.reading.formulas.lookup import Local, Locals
from uaproof.reading.formulas.syntax import Node
from uaproof.reading.formulas.values import (
    Value,
    along,
    at,
    bound,
    described,
    entries,
    entrywise,
    free,
    is_scalar,
    leaves,
    mapped,
    number,
    placeholder,
    replaced,
    shape,
    stem_of,
    weight,
)
from uaproof.reading.formulas.vectors import vector
from uaproof.reading.messages import quote

if TYPE_CHECKING:
    from uaproof.reading.formulas.meaning import Scope


def require(parts: Sequence[Node], usage: str, *counts: int) -> None:
    if len(parts) not in counts:
        raise InvalidInput(f"expected {usage}")


def variable_name(node: Node) -> str:
    if node.kind not in ("name", "quoted"):
        raise InvalidInput("the second argument must be the name of a variable")
    name: str = node.data
    return name


def _binder(op: str, body: Term, variable: Term, ends: Sequence[Term], *data: object) -> Term:
    name, named = bound(body, variable)
    return make(op, (named, *ends), (name, *data))


def assignment(variables: Value, values: Value) -> dict[str, Term]:
    """The substitution that gives variables, or the entries of a symbolic array, these values."""
    first = next(leaves(variables))
    if first.op == "var":
        return dict(zip((t.data for t in entries(variables)), entries(values), strict=True))
    indices = [placeholder("k") for _ in first.args]
    for index in indices:
        assert not isinstance(values, Term)
        values = at(values, index)
    return {first.data: logic.function(tuple(k.data for k in indices), number(values))}


def _in_variables(
    scope: "Scope", parts: Sequence[Node], local: Locals, build: Callable[[Value, Value], Value]
) -> Value:
    """`build` of a body and the variables that its second argument stands for.

    A parameter or index may stand for any value. It is made a variable for `build`, and gets its
    value back afterwards.
    """
    root = parts[1]
    while root.kind == "index":
        root = root.parts[0]
    if root.kind not in ("name", "quoted"):
        raise InvalidInput("the second argument must be the name of a variable")
    arrays = [s for s, _ in names.splits(root.data) if s in local and shape(local[s].value)]
    stems = [root.data, *arrays]
    if root is not parts[1] and not lookup.is_array(scope, root.data, local):
        indices = [scope.number(part, local) for part in parts[1].parts[1:]]
        stems = lookup.spellings(root.data, indices)
    name = next((s for s in stems if s in local), "")
    inner, values = dict(local), {}
    if name and not (local[name].role == "dummy" and _are_variables(scope, local[name].value)):
        generic, _ = scope.generic(name, shape(local[name].value))
        inner[name], values = Local(generic, "variable"), assignment(generic, local[name].value)
    variables = scope.numeric(parts[1], inner)
    if not _are_variables(scope, variables):
        raise InvalidInput("the second argument must be the name of a variable")
    body = scope.numeric(parts[0], inner)
    own = {_unguarded(t).data for t in leaves(variables)}
    moving = free(local[name].value) if values and not own & free(body) else own
    for word in sorted(parts[0].words()):
        entry = inner.get(word)
        if entry and entry.role == "parameter" and free(entry.value) & moving:
            raise InvalidInput(
                f"{quote(root.data)} here is not the variable of the argument that was passed in; "
                "take the derivative where the argument is written"
            )
    return replaced(build(body, variables), values) if values else build(body, variables)


def _unguarded(t: Term) -> Term:
    return _unguarded(t.args[0]) if t.op == "guard" else t


def _are_variables(scope: "Scope", value: Value) -> bool:
    """Distinct variables, or entries of a symbolic array."""
    found = [_unguarded(t) for t in leaves(value)]
    return len(set(found)) == len(found) > 0 and all(
        t.op in ("var", "apply") and t.data not in (*scope.sizes, *scope.functions) for t in found
    )


def _about(op: str, body: Term, variable: Term, order: Term | None = None) -> Term:
    """A `diff` or `continuous` in one variable or entry, at the point that this names."""
    entry = _unguarded(variable)
    moving = entry
    if entry.op == "apply":
        moving = placeholder("t")
        indices = [placeholder("k") for _ in entry.args]
        is_it = all_of(compare(k, "==", i) for k, i in zip(indices, entry.args, strict=True))
        changed = if_(is_it, moving, logic.applied(entry.data, *indices))
        body = substitute(
            body, {entry.data: logic.function(tuple(k.data for k in indices), changed)}
        )
    name, named = bound(body, moving)
    if order is None:
        return make(op, (named, variable), (name,))
    if order.op != "num":
        return logic.nth_derivative(name, named, variable, order)
    if order is ZERO:
        return substitute(named, {name: variable})
    return make(op, (named, variable), (name, int(order.data)))


def _slopes(scope: "Scope", body: Value, variables: Value, order: Term = ONE) -> Value:
    """The derivative of each entry of the body, in each of the variables."""
    size = sum(1 for _ in subterms(*leaves(body)))
    scope.source.spend(weight(variables) * (weight(body) + size // 10))
    if isinstance(body, Term):
        return mapped(lambda v: _about("diff", body, v, order), variables)
    return along(body, lambda i: _slopes(scope, at(body, i), variables, order))


def _one_variable(variables: Value, advice: str) -> Term:
    if not is_scalar(variables):
        raise InvalidInput(f"the variable is {described(variables)}; {advice}")
    return number(variables)


def _diff(scope: "Scope", parts: Sequence[Node], local: Locals) -> Value:
    require(parts, "diff(f, x) or diff(f, x, order)", 2, 3)
    order = scope.whole(parts[2], local, "the order", 0) if parts[2:] else ONE
    if order.op == "num" and order.data > DERIVATIVE:
        raise TooLarge(f"the order is above {DERIVATIVE}")

    def build(body: Value, variables: Value) -> Value:
        variable = _one_variable(variables, "write grad(f, x), or pick an entry, as in x[1]")
        return _slopes(scope, body, variable, order)

    return _in_variables(scope, parts, local, build)


def _array_of_derivatives(op: str, scope: "Scope", parts: Sequence[Node], local: Locals) -> Value:
    require(parts, f"{op}(f, x)", 2)

    def build(body: Value, variables: Value) -> Value:
        if op == "jacobian":
            return _slopes(scope, vector(body), vector(variables))
        if not is_scalar(body):
            raise InvalidInput(f"{op} needs a number, not {described(body)}; write jacobian(f, x)")
        if op == "grad":
            return _slopes(scope, number(body), variables)
        scope.source.expect_work(weight(variables) ** 2)
        return _slopes(scope, _slopes(scope, number(body), vector(variables)), vector(variables))

    return _in_variables(scope, parts, local, build)


def _regular(op: str, scope: "Scope", parts: Sequence[Node], local: Locals) -> Value:
    """continuous or differentiable: at a point, or of a function's name at every point."""

    def test(body: Term, variable: Term) -> Term:
        if op == "continuous":
            return _about(op, body, variable)
        return defined(_about("diff", body, variable, ONE))

    if len(parts) == 1 and (function := scope.function_name(parts[0], local)):
        t = placeholder("t")
        name, each = bound(test(number(scope.apply(function, (t,), local)), t), t)
        return logic.forall(name, "real", each)
    require(parts, f"{op}(f, x), or {op}(f) with the name of a function", 2)

    def build(body: Value, variables: Value) -> Term:
        return test(number(body), _one_variable(variables, "pick an entry, as in x[1]"))

    return _in_variables(scope, parts, local, build)


def _convex(scope: "Scope", parts: Sequence[Node], local: Locals) -> Value:
    """convex(f, x) of an expression, or convex(f) of a function's name."""
    if len(parts) == 1 and (function := scope.function_name(parts[0], local)):
        t = placeholder("t")
        return _chords_are_above(scope, number(scope.apply(function, (t,), local)), t)
    require(parts, "convex(f, x), or convex(f) with the name of a function", 2)
    name = parts[1].data
    is_declared = parts[1].kind in ("name", "quoted") and (name in local or name in scope.shapes)

    def build(body: Value, variables: Value) -> Term:
        first = next(leaves(variables))
        if first.op != "var" and not (is_declared and len(first.args) == len(shape(variables))):
            raise InvalidInput("convex needs a number's variable or a whole declared vector")
        return _chords_are_above(scope, number(body), variables)

    return _in_variables(scope, parts, local, build)


def _chords_are_above(scope: "Scope", body: Term, variables: Value) -> Term:
    is_symbolic = next(leaves(variables)).op != "var"
    (u, us), (v, vs) = (scope.generic(stem, shape(variables), is_symbolic) for stem in "uv")
    t = placeholder("t")
    between = entrywise(lambda a, b: t * a + (1 - t) * b, [u, v], "add")
    at_u, at_v, inside = (
        substitute(body, assignment(variables, point)) for point in (u, v, between)
    )
    found = logic.implies(
        all_of([compare(0, "<=", t), compare(t, "<=", 1)]),
        surely(compare(inside, "<=", t * at_u + (1 - t) * at_v)),
    )
    for variable in reversed([*us, *vs, t]):
        own, found = bound(found, variable)
        is_array = is_symbolic and variable is not t
        found = logic.forall(own, "function" if is_array else "real", found)
    return found


def derivative(scope: "Scope", name: str, order: int, point: Value, local: Locals) -> Value:
    """f'(point), with that many primes."""
    if order > DERIVATIVE:
        raise TooLarge(f"the order is above {DERIVATIVE}")
    if name in scope.smooth:
        return mapped(lambda t: make("smooth", (t,), (name, order)), point)
    if name in scope.source.definitions or name == "net":
        point = number(point)
    is_named = is_scalar(point) and number(point).op == "var"
    t = placeholder(stem_of(number(point).data) if is_named else "t")
    body = number(scope.apply(name, (t,), local))
    return mapped(lambda value: _binder("diff", body, t, [value], order), point)


def _dummy(scope: "Scope", parts: Sequence[Node], local: Locals) -> tuple[Value, Term]:
    name = variable_name(parts[1])
    variable = placeholder(name)
    return scope.numeric(parts[0], {**local, name: Local(variable, "dummy")}), variable


def _limit(scope: "Scope", parts: Sequence[Node], local: Locals) -> Value:
    require(parts, "limit(f, h, 0), or 0+, 0-, inf or -inf as the point", 3)
    point = parts[2]
    if sign := scope.infinity(point, local):
        end, side = ZERO, "inf" if sign > 0 else "-inf"
    elif point.kind == "side":
        end, side = scope.number(point.parts[0], local), point.data
    else:
        end, side = scope.number(point, local), ""
    body, variable = _dummy(scope, parts, local)
    return mapped(lambda t: _binder("limit", t, variable, [end], side), body)


def _integral(scope: "Scope", parts: Sequence[Node], local: Locals) -> Value:
    require(parts, "integral(f, t, low, high)", 4)
    body, variable = _dummy(scope, parts, local)
    low, high = (scope.infinity(end, local) or scope.number(end, local) for end in parts[2:])

    def between(t: Term, low: Term | int, high: Term | int) -> Term:
        """An infinite end, which is 1 or -1, makes a limit. With two, each half must converge."""
        if isinstance(low, Term) and isinstance(high, Term):
            return _binder("integral", t, variable, [low, high])
        if isinstance(low, int) and isinstance(high, int):
            return between(t, low, ZERO) + between(t, ZERO, high)
        far = placeholder("b")
        sign, part = (
            (low, between(t, far, high)) if isinstance(low, int) else (high, between(t, low, far))
        )
        return _binder("limit", part, far, [ZERO], "inf" if sign == 1 else "-inf")

    return mapped(lambda t: between(t, low, high), body)


FORMS: dict[str, Callable[["Scope", Sequence[Node], Locals], Value]] = {
    "diff": _diff,
    "limit": _limit,
    "integral": _integral,
    "convex": _convex,
    **{op: partial(_array_of_derivatives, op) for op in ("grad", "hessian", "jacobian")},
    **{op: partial(_regular, op) for op in ("continuous", "differentiable")},
}
