"""What a name stands for. Every name in a formula is resolved here, innermost meaning first:

1. the parameters and bound variables of the text that it is in;
2. sizes and definitions;
3. variables that are bound around the use of the definition that it is in;
4. the claim's vectors and variables;
5. built-in constants and functions.

At each level `w1`, `w_1` and `w[1]` are one entry of a vector `w`, and a name that only looks like
one of that level is an error.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from uaproof.errors import InvalidInput
from uaproof.kernel.core.terms import FALSE, PI, TRUE, Term, num, var
from uaproof.reading.formulas import names
from uaproof.reading.formulas.functions import FUNCTIONS, E, built_in, whole
from uaproof.reading.formulas.values import Value, free, is_scalar, number, replaced, shape
from uaproof.reading.messages import quote, suggestion

if TYPE_CHECKING:
    from uaproof.reading.formulas.meaning import Scope

Role = Literal["parameter", "index", "dummy", "variable"]


class Local(NamedTuple):
    """A name with a value for part of a formula.

    An `index` runs over whole numbers, and a `dummy` over others. A `variable` is that of a
    derivative or of `iterate`, which may well be the claim's variable of that name too.
    """

    value: Value
    role: Role
    is_outer: bool = False
    """Whether it was bound around the use of a definition, and not in its text."""


Locals = Mapping[str, Local]

CONSTANTS = {"pi": PI, "e": E, "true": TRUE, "false": FALSE, "True": TRUE, "False": FALSE}
_INDEX_LETTERS = frozenset("ijklmn")
"""As parameters, these are taken for indices in a subscript; x in w_x is a mere label."""


def resolve(scope: "Scope", name: str, local: Locals, is_quoted: bool = False) -> Value:
    """The value of a name that is not followed by arguments. In backquotes it is meant as it is
    spelled, and not as an entry or another spelling of a parameter or bound variable."""
    if is_quoted and name not in local:
        local = {}
    found = _resolved(scope, name, local, is_quoted)
    return found if isinstance(found, Term) else _with_bound_entries(scope, name, found, local)


def _with_bound_entries(scope: "Scope", name: str, array: Value, local: Locals) -> Value:
    """Where x1 is a parameter or is bound, it is the first entry of the claim's x."""
    own = [
        (other, indices)
        for other in local
        for stem, indices in names.splits(other)
        if stem == name and all(map(names.is_position, indices))
    ]
    if own and (name in local or array is not scope.array(name) or scope.is_symbolic(name)):
        raise InvalidInput(f"{quote(own[0][0])} is also an entry of {quote(name)}; rename one")
    values = {}
    for other, indices in own:
        for entry in set(spellings(name, _numbers(indices))) & free(array):
            values[entry] = number(_used(scope, other, local))
    return replaced(array, values) if values else array


def _resolved(scope: "Scope", name: str, local: Locals, is_quoted: bool) -> Value:
    if (found := _bound(scope, name, local, is_outer=False)) is not None:
        return found
    if local and not is_quoted and (found := _subscripted(scope, name, local)) is not None:
        return found
    if name in scope.sizes:
        return scope.sizes[name]
    if scope.source.is_value(name):
        return scope.expand(name, (), local)
    if (found := _bound(scope, name, local, is_outer=True)) is not None:
        return found
    if (found := scope.array(name)) is not None:
        return found
    if (found := _entry(scope, name, local)) is not None:
        return found
    if name in scope.declared or is_quoted:
        return var(name)
    if name in CONSTANTS:
        return CONSTANTS[name]
    if is_function(scope, name) and name != "σ":
        raise InvalidInput(f"{quote(name)} is a function; write {quote(name + '(x)')}")
    if name == "Pi":
        raise InvalidInput("`Pi` has two readings; write pi for the number, or declare it")
    if not names.is_variable(name):
        raise _unknown(scope, name, local)
    _refuse_twin(name, [*scope.shapes, *scope.sizes, *scope.functions, *scope.smooth])
    return var(name)


def is_known(scope: "Scope", name: str, local: Locals) -> bool:
    """Whether the user has given the name a meaning."""
    places = local, scope.sizes, scope.source.definitions, scope.declared, scope.shapes
    return any(name in place for place in (*places, scope.functions, scope.smooth))


def _refuse_twin(name: str, others: Iterable[str]) -> None:
    look = names.look(name)
    for other in others:
        if other != name and names.look(other) == look:
            raise InvalidInput(f"{quote(other)} and {quote(name)} look alike; use one spelling")


def _bound(scope: "Scope", name: str, local: Locals, is_outer: bool) -> Value | None:
    """A parameter or bound variable, or an entry of one."""
    if not local:
        return None
    level = [other for other, entry in local.items() if entry.is_outer == is_outer]
    if name in level:
        return _used(scope, name, local)
    if name not in local:
        _refuse_twin(name, level)
    for stem, indices in names.splits(name):
        if not all(map(names.is_position, indices)):
            continue
        _refuse_twin(stem, (n for n in level if stem not in level and shape(local[n].value)))
        if stem in level and shape(local[stem].value):
            return _picked(scope, name, _used(scope, stem, local), _numbers(indices))
    is_alias = name == "x1" and "x" in level and len(scope.vector or ()) == 1
    return _used(scope, "x", local) if is_alias and local["x"].role != "parameter" else None


def _used(scope: "Scope", name: str, local: Locals) -> Value:
    entry = local[name]
    if entry.is_outer and entry.role != "variable":
        reason = "is bound around a definition that uses it, and also free; use a parameter"
        scope.reserved |= dict.fromkeys([name, *scope.variables_of(name)], reason)
    return entry.value


def _numbers(indices: Sequence[str]) -> list[Term]:
    return [num(int(index)) for index in indices]


def _picked(scope: "Scope", name: str, array: Value, indices: Sequence[Term]) -> Value:
    if len(shape(array)) > len(indices) and indices[0].op == "num" and indices[0].data > 9:
        raise InvalidInput(f"{quote(name)} may be a row or an entry; write W[12] or W[1, 2]")
    return scope.picked(array, indices, [name[-1].isdigit()] * len(indices))


def _entry(scope: "Scope", name: str, local: Locals) -> Value | None:
    """w1 or w_n, where w is a vector of the claim."""
    for stem, indices in names.splits(name):
        if all(map(names.is_position, indices)):
            values = _numbers(indices)
        elif name in scope.declared:
            continue
        elif (counted := _counted(scope, indices)) is not None:
            values = counted
        elif any(map(scope.source.is_value, indices)) and is_array(scope, stem, local):
            raise _entry_or_variable(name, stem, indices)
        elif (
            is_array(scope, stem, local)
            and set("".join(indices)) <= _INDEX_LETTERS - {"m"}
            and indices != ("in",)
        ):
            raise InvalidInput(
                f"{quote(name)} looks like an entry of {quote(stem)}, but its index has no range; "
                "write forall i in {1..n}: ..., or compare the whole vector"
            )
        else:
            continue
        if (array := scope.array(stem)) is not None:
            return _picked(scope, name, array, values)
        if name not in scope.declared and (array := _defined_array(scope, stem, local)):
            return _picked(scope, name, array, values)
        _refuse_twin(stem, scope.shapes)
        if name not in scope.declared:
            twins = names.other_spellings(stem)
            _refuse_twin(stem, (twin for twin in twins if is_array(scope, twin, local)))
        if not all(map(str.isdigit, indices)):
            firsts = spellings(stem, [num(1)] * len(indices))
            if any(map(scope.source.is_value, firsts)):
                raise _entry_or_variable(name, stem, indices)
    return None


def _entry_or_variable(name: str, stem: str, indices: Sequence[str]) -> InvalidInput:
    entry = quote(f"{stem}[{', '.join(indices)}]")
    return InvalidInput(
        f"{quote(name)} has two readings; write {entry} for the entry, or declare the variable"
    )


def _counted(scope: "Scope", written: Sequence[str]) -> list[Term] | None:
    """The indices in a subscript, if each is a number, a size or a whole variable."""
    known = {name: var(name) for name in scope.integers} | dict(scope.sizes)
    indices = _separated(written, known)
    if all(index in known or names.is_position(index) for index in indices):
        return [known.get(index) or num(int(index)) for index in indices]
    return None


def _defined_array(scope: "Scope", stem: str, local: Locals) -> Value | None:
    """With c = "[c1, 2*c2]", c1 and c2 are variables that c is made of, and not its entries."""
    if not scope.source.is_value(stem):
        return None
    if any(stem == s for word in scope.source.words_behind(stem) for s, _ in names.splits(word)):
        return None
    found = scope.expand(stem, (), local)
    return None if isinstance(found, Term) else found


def _subscripted(scope: "Scope", name: str, local: Locals) -> Value | None:
    """a_i is a[i] where i is an index, and so is W_ij."""
    if name in ("xi", "pi") and "i" in local and local["i"].role == "index":
        is_doubtful = name == "xi" or is_array(scope, "p", local)
        if is_doubtful and not is_known(scope, name, local):
            raise greek_or_entry(name)
    for stem, subscripts in names.splits(name):
        indices = _separated(subscripts, {*local, *scope.sizes})
        if _is_local_entry(scope, name, stem, indices, local):
            return _local_entry(scope, name, stem, indices, local)
    return None


def _separated(subscripts: Sequence[str], known: Container[str]) -> list[str]:
    """A subscript that is no name or number has an index in each letter, as ij has."""
    indices: list[str] = []
    for subscript in subscripts:
        indices += [subscript] if subscript in known or subscript.isdigit() else subscript
    return indices


def _is_local_entry(
    scope: "Scope", name: str, stem: str, indices: Sequence[str], local: Locals
) -> bool:
    """Whether the name looks like an entry whose stem or index is a parameter or is bound."""
    bound = [index for index in indices if index in local]
    if not bound and not (stem in local and any(index in scope.sizes for index in indices)):
        return False
    roles = {local[index].role for index in bound}
    has_entries = is_array(scope, stem, local)
    if not has_entries and ("_" in stem or not bound):
        return False
    if not all(i in local or i.isdigit() or (has_entries and i in scope.sizes) for i in indices):
        is_run_together = len(indices) == 2 and indices[0] in bound and "index" in roles
        if is_run_together and not is_known(scope, name, local):
            raise InvalidInput(
                f"{quote(name)} may hold the index {quote(bound[0])}; write entries as in "
                "w[i]*x, or put the name in backquotes"
            )
        return False
    if not (has_entries or roles & {"index", "dummy"} or set(bound) <= _INDEX_LETTERS):
        return False
    return "index" in roles or stem in local or not is_known(scope, name, local)


def _local_entry(
    scope: "Scope", name: str, stem: str, indices: Sequence[str], local: Locals
) -> Value:
    entry = quote(f"{stem}[{', '.join(indices)}]")
    values = [num(int(i)) if i.isdigit() else resolve(scope, i, local) for i in indices]
    are_whole = all(is_scalar(value) and scope.is_index(number(value)) for value in values)
    if is_known(scope, name, local) or not are_whole:
        raise InvalidInput(
            f"{quote(name)} has two readings: the entry {entry}, or one variable, which is "
            "written in backquotes"
        )
    scope.reserved[name] = f"is {entry} in one place and a variable of its own in another"
    positions = list(map(number, values))
    if is_array(scope, stem, local):
        return scope.picked(resolve(scope, stem, local), positions, [*map(str.isdigit, indices)])
    return numbered(scope, stem, positions, local, is_subscript=True)


def greek_or_entry(name: str) -> InvalidInput:
    letter = "π" if name == "pi" else "ξ"
    return InvalidInput(
        f"{quote(name)} has two readings here; write {quote(name[0] + '[i]')}, or for "
        f"{letter} give the index another name"
    )


def is_array(scope: "Scope", name: str, local: Locals) -> bool:
    if name in local:
        return bool(shape(local[name].value))
    return scope.array(name) is not None or _defined_array(scope, name, local) is not None


def numbered(
    scope: "Scope", stem: str, indices: Sequence[Term], local: Locals, is_subscript: bool = False
) -> Value:
    """w[3], where w is no vector, is whatever w3 is."""
    choices = spellings(stem, indices)[:: -1 if is_subscript else 1]
    for size in scope.sizes:
        scope.reserved[f"{stem}_{size}"] = f"may be {quote(f'{stem}[{size}]')}; write that"
    name = next((s for s in choices if is_known(scope, s, local)), choices[0])
    return resolve(scope, name, local)


def spellings(stem: str, indices: Sequence[Term]) -> list[str]:
    """The names of an entry: w3 and w_3, or W1_2 and W_1_2. That of w1 is w1_3."""
    if any(index.free for index in indices):
        raise InvalidInput(
            f"{quote(stem)} has no length; declare it, as in {quote(stem + ' in R^n')}"
        )
    tail = "_".join(str(whole(index, "an index", 0, 10**9)) for index in indices)
    return [stem + joint + tail for joint in (["", "_"] if stem.isalpha() else ["_"])]


def is_function(scope: "Scope", name: str) -> bool:
    if name in scope.source.definitions:
        return not scope.source.is_value(name)
    if name in scope.smooth or name in scope.functions or (name == "net" and scope.member):
        return True
    return built_in(name) is not None and not is_known(scope, name, {})


def require_built_in(scope: "Scope", name: str, local: Locals) -> None:
    """σ and ReLU are other spellings, so they must not pass over the user's sigma or relu."""
    if name == "σ":
        scope.reserved |= dict.fromkeys(["σ", "sigma"], "is both a variable and the sigmoid")
    for twin in ("sigma", "sigmoid") if name == "σ" else (name.lower(),):
        if twin != name and is_known(scope, twin, local):
            raise InvalidInput(
                f"{quote(name)} has two readings: the built-in function, or your {quote(twin)}; "
                "use one spelling"
            )


def _unknown(scope: "Scope", name: str, local: Locals) -> InvalidInput:
    if name == "inf":
        return InvalidInput(
            "inf is no number; it ends an interval or integral, or is a limit's point or value"
        )
    known = [*local, *scope.sizes, *scope.source.definitions, *scope.declared]
    advice = suggestion(name, [k for k in known if len(k) > 2])
    if not advice and (factors := names.factors(name)):
        is_entry = len(factors) == 2 and factors[1] in local and local[factors[1]].role == "index"
        meant = "{}[{}]".format(*factors) if is_entry else "*".join(factors)
        advice = f"; did you mean {quote(meant)}?"
    advice = advice or suggestion(name, FUNCTIONS) or "; define it, or list it under inputs"
    return InvalidInput(f"unknown name {quote(name)}{advice}")
