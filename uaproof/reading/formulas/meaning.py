"""The meaning of formulas: a syntax tree to a term, with its names looked up.

Terms stay as written, apart from arithmetic on plain numbers: x/x is undefined at 0.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from uaproof.errors import InvalidInput, TooLarge
from uaproof.kernel.core import logic
from uaproof.kernel.core.terms import (
    CONDITIONS,
    ONE,
    Term,
    X,
    all_of,
    any_of,
    compare,
    make,
    negation,
    num,
    term,
    var,
)
from uaproof.reading import limits
from uaproof.reading.formulas import conditions, declarations, lookup, names, sets, values
from uaproof.reading.formulas.arithmetic import added, multiplied, raised
from uaproof.reading.formulas.calculus import derivative
from uaproof.reading.formulas.forms import FORMS, comprehension
from uaproof.reading.formulas.functions import FUNCTIONS, built_in, whole
from uaproof.reading.formulas.indices import is_in_range
from uaproof.reading.formulas.lookup import Local, Locals
from uaproof.reading.formulas.quantifiers import quantified
from uaproof.reading.formulas.source import Definition, Source
from uaproof.reading.formulas.syntax import Node
from uaproof.reading.formulas.tokens import place
from uaproof.reading.formulas.values import (
    Value,
    entries,
    entrywise,
    is_scalar,
    mapped,
    number,
    paired,
    shape,
    weight,
)
from uaproof.reading.formulas.variables import Variables
from uaproof.reading.formulas.vectors import VECTOR_FUNCTIONS
from uaproof.reading.messages import inside, quote, suggestion

__all__ = ["Definition", "Scope", "Source", "parse"]

T = TypeVar("T")

_OPERATIONS = {"sum": added, "product": multiplied, "power": raised}
_CONDITIONS = {
    "compare": conditions.comparison,
    "in": sets.membership,
    "forall": quantified,
    "exists": quantified,
}


class _Placed(InvalidInput):
    """An error on its way out of a formula, with the offset at which it arose."""

    def __init__(self, error: InvalidInput, at: int) -> None:
        super().__init__(error.cause)
        self.kind, self.at = type(error), at


class Scope(Variables):
    """Reads the formulas of one instance of a claim."""

    def __init__(
        self, source: Source, sizes: Mapping[str, Term] | None = None, symbolic: bool = False
    ) -> None:
        super().__init__(source, sizes, symbolic)
        self.vector_tests = 0
        """How many conditions about whole vectors have been read."""
        self._inputs: frozenset[str] | None = None
        self._expanding: list[str] = []
        self._expanded: dict[tuple[object, ...], tuple[Value, int]] = {}

    def declare(self, text: str, as_parameters: bool = False) -> tuple[str, ...]:
        """Declare the names before `in` in a domain or hypothesis, before any formula is read."""
        if self._inputs is None:
            self._inputs = frozenset(self.declared)
        with _placed_in(text):
            found = declarations.declare(self, text)
        self.parameters.update(found if as_parameters else ())
        return found

    def is_input(self, name: str) -> bool:
        """Whether it was declared, as a number or by a count of inputs, before any domain."""
        return name in (self._inputs or ()) or (name == "x" and self.vector is not None)

    def read(self, text: str) -> Value:
        found = self._text(text, {})
        self._keep_tree(self.source.tree(text), found)
        return found

    def assertion(self, text: str) -> Term:
        """A condition of which it only matters whether it is both defined and true."""
        found = self._text(text, {}, is_asserted=True)
        if not is_scalar(found):
            raise InvalidInput("expected one condition; join them with and")
        return self.truth(found)

    def outside_inputs(self, hidden: str = "") -> "Scope":
        """The scope of sizes, definitions, functions and parameters alone."""
        own = Scope(self.source, {n: t for n, t in self.sizes.items() if n != hidden})
        own.symbolic, own.functions, own.ranges = self.symbolic, self.functions, dict(self.ranges)
        own.declared, own.integers = self.parameters - {hidden}, self.integers
        for name in own.declared & self.shapes.keys():
            own.shapes[name], own._arrays[name] = self.shapes[name], self._arrays[name]
        return own

    def size(self, text: str) -> Term:
        """A number in which no input may occur."""
        return number(self.outside_inputs().read(text))

    def activation(self, text: str) -> Term:
        """A function's name or a formula in x, as a formula in x."""
        own = self.outside_inputs("x")
        tree = self.source.tree(text)
        name = own.function_name(tree, {})
        is_known = name or tree.kind != "name" or lookup.is_known(own, tree.data, {})
        if not is_known and len(tree.data) > 2 and (advice := suggestion(tree.data, FUNCTIONS)):
            raise InvalidInput(f"unknown function {quote(tree.data)}{advice}")
        found = own.apply(name, (X,)) if name else own._text(text, {"x": Local(X, "variable")})
        allowed = {"x", *own.ranges, *own.functions}.union(*map(own.variables_of, own.declared))
        if others := [name for name in number(found).free - allowed if "#" not in name]:
            raise InvalidInput(
                f"expected a function's name or a formula in x, not in {quote(min(others))}"
            )
        if own.as_conditions:
            raise InvalidInput("x is no condition; write x > 0")
        return number(found)

    def _text(self, text: str, local: Locals, is_asserted: bool = False) -> Value:
        with _placed_in(text):
            return self.value(self.source.tree(text), local, is_asserted)

    def value(self, node: Node, local: Locals, is_asserted: bool = False) -> Value:
        try:
            found = self._value(node, local, is_asserted)
            bits = found.data.height_bits() if isinstance(found, Term) and found.op == "num" else 0
            self.source.spend(1 + bits // 1000)
            if is_asserted and not (local or self._expanding):
                self._keep_tree(node, found)
            return found
        except _Placed:
            raise
        except InvalidInput as error:
            raise _Placed(error, node.at) from None

    def number(self, node: Node, local: Locals) -> Term:
        return _as(number, self.value(node, local), node)

    def numeric(self, node: Node, local: Locals) -> Value:
        """A number, vector or matrix."""
        found = self.value(node, local)
        if not isinstance(found, Term):
            self.source.spend(weight(found) - 1)
        return _as(values.numeric, found, node)

    def vectorial(self, node: Node, local: Locals, function: str) -> Value:
        """The argument of a function of vectors. A lone variable was not declared as one."""
        found = self.numeric(node, local)
        if not isinstance(found, Term) or not found.free or found.ops & {"net", "member"}:
            return found
        is_declared = all(name in self.declared or "#" in name for name in found.free)
        if function in ("norm", "dot") and is_declared:
            return found
        cause = f"{function} needs a vector, but this is one number; declare one, as in x in R^3"
        raise _Placed(InvalidInput(cause), node.at)

    def condition(self, node: Node, local: Locals, is_asserted: bool = False) -> Term:
        is_argument = node.kind == "name" and node.data in local
        found = self.value(node, local, is_asserted)
        return _as(partial(self.truth, is_argument=is_argument), found, node)

    def truth(self, value: Value, is_argument: bool = False) -> Term:
        """A value as a condition. A variable means that it is above 0, and so does a number
        that was passed for one."""
        if is_scalar(value):
            (t,) = entries(value)
            if t.op in CONDITIONS:
                return t
            if t.op in ("var", "apply") or (is_argument and t.op == "num"):
                self.as_conditions.update([] if t.op == "num" else [t.data])
                return compare(t, ">", 0)
        raise InvalidInput("expected a condition such as x > 0, but this is a number")

    def whole(self, node: Node, local: Locals, what: str, least: int | None = None) -> Term:
        """A whole number, or a term in sizes and indices."""
        t = self.number(node, local)
        return t if t.free and self.is_index(t) else num(whole(t, what, least))

    def infinity(self, node: Node, local: Locals) -> int:
        """1 for inf, -1 for -inf, and 0 for anything else."""
        if node.kind == "sum" and len(node.parts) == 1:
            return int(node.data[0] * self.infinity(node.parts[0], local))
        is_spelled = node.kind == "name" and node.data in ("inf", "oo", "infinity")
        return int(is_spelled and not lookup.is_known(self, node.data, local))

    def _value(self, node: Node, local: Locals, is_asserted: bool) -> Value:
        kind, parts = node.kind, node.parts
        if kind == "number":
            return num(node.data)
        if kind == "scientific":
            self._refuse_lost_variable(node.data[1], local)
            return num(node.data[0])
        if kind in ("name", "quoted"):
            if is_asserted and node.data not in local and self.source.is_value(node.data):
                return self.expand(node.data, (), local, is_asserted)
            return lookup.resolve(self, node.data, local, is_quoted=kind == "quoted")
        if kind == "call":
            return self._call(node, local, is_asserted)
        if kind == "index":
            return self._index(parts, local)
        if kind == "vector":
            rows = [self.value(part, local) for part in parts]
            self.source.spend(sum(map(weight, rows)))
            return values.joined(rows)
        if kind == "comprehension":
            return comprehension(self, parts, local)
        if kind in _OPERATIONS:
            return _OPERATIONS[kind](self, node, local)
        if kind in _CONDITIONS:
            return _CONDITIONS[kind](self, node, local, is_asserted)
        if kind == "at":
            body, name, point = parts
            return self.value(
                body, {**local, name.data: Local(self.value(point, local), "variable")}
            )
        if kind == "function":
            raise InvalidInput("only the first argument of iterate can be a function")
        if kind == "side":
            raise InvalidInput("something is missing after the last sign")
        return self._connected(node, local, is_asserted)

    def _connected(self, node: Node, local: Locals, is_asserted: bool) -> Term:
        kind, (*firsts, last) = node.kind, node.parts
        tests = [self.condition(part, local, is_asserted and kind == "and") for part in firsts]
        tests.append(self.condition(last, local, is_asserted and kind in ("and", "or", "implies")))
        if kind == "implies":
            return any_of([*map(negation, tests[:-1]), tests[-1]])
        if kind in ("xor", "iff"):
            return paired("xor", tests) if kind == "xor" else negation(paired("xor", tests))
        return negation(tests[0]) if kind == "not" else (all_of if kind == "and" else any_of)(tests)

    def _refuse_lost_variable(self, text: str, local: Locals) -> None:
        """Beside a variable e1, 2e1 is not plainly 20; nor is 2e-5 a small number beside e."""
        mantissa, letter, exponent = names.scientific(text)
        is_signed = not exponent.isdigit()
        if is_signed and mantissa == "1":  # nobody writes 1e for e
            return
        name = letter if is_signed else letter + exponent
        readings = quote(f"{mantissa}*{letter}{exponent}"), quote(f"{mantissa}*10^{exponent}")
        cause = "{} has two readings; write {} or {}".format(quote(text), *readings)
        if lookup.is_known(self, name, local) or lookup.is_array(self, letter, local):
            raise InvalidInput(cause)
        self.reserved[name] = f"is a variable, so {cause}"

    def _index(self, parts: Sequence[Node], local: Locals) -> Value:
        base, stem = parts[0], parts[0].data
        indices = [self.whole(part, local, "an index") for part in parts[1:]]
        is_named = base.kind in ("name", "quoted")
        if is_named and stem == "e" and not lookup.is_known(self, stem, local):
            return lookup.numbered(self, stem, indices, local)
        found = self.value(base, local)
        if is_named and stem not in local and found is var(stem) and stem not in self.sizes:
            self.reserved[stem] = "has an index in one place and none in another; state inputs"
            return lookup.numbered(self, stem, indices, local)
        is_lone_output = isinstance(found, Term) and indices == [ONE]
        are_plain = [not part.words() for part in parts[1:]]
        return found if is_lone_output else self.picked(found, indices, are_plain)

    def picked(self, array: Value, indices: Sequence[Term], are_plain: Sequence[bool]) -> Value:
        """An entry or row. Out of range it is undefined, or an error for a plain number."""
        for index, is_plain in zip(indices, are_plain, strict=True):
            if isinstance(array, Term):
                raise InvalidInput("only a vector has entries to pick")
            size = values.length(array)
            if index.op == "num" and (index.data < 1 or (not size.free and index.data > size.data)):
                last = "its length" if size.free else size.data
                if is_plain:
                    raise InvalidInput(f"the index is out of range: they run from 1 to {last}")
                array = mapped(lambda t: values.UNDEFINED, values.at(array, ONE))
                continue
            if index.free:
                self.source.spend(weight(array))
            array = values.at(array, index)
            if (index.free or size.free) and not is_in_range(index, size, self.ranges):
                array = mapped(partial(values.only_if, logic.within(ONE, index, size)), array)
        return array

    def is_function(self, name: str) -> bool:
        return lookup.is_function(self, name)

    def function_name(self, node: Node, local: Locals) -> str | None:
        """The name, if the node is the bare name of a function."""
        is_one = node.kind == "name" and node.data not in local and self.is_function(node.data)
        return node.data if is_one else None

    def _call(self, node: Node, local: Locals, is_asserted: bool) -> Value:
        name, primes = node.data
        is_own = name in local and not local[name].is_outer
        plain = name.lower() if name.isascii() else name
        if not (primes or lookup.is_known(self, name, local)):
            if plain in FORMS:
                lookup.require_built_in(self, name, local)
                return FORMS[plain](self, node.parts, local)
            if plain in VECTOR_FUNCTIONS:
                lookup.require_built_in(self, name, local)
                function, wanted = VECTOR_FUNCTIONS[plain]
                if len(node.parts) != len(wanted):
                    raise InvalidInput(f"expected {plain}({', '.join(wanted)}), of vectors")
                return function(self, *(self.vectorial(part, local, plain) for part in node.parts))
        if is_own or not self.is_function(name):
            raise self._no_function(name, local)
        arguments = tuple(self.value(part, local) for part in node.parts)
        if not primes:
            return self.apply(name, arguments, local, is_asserted)
        if len(arguments) != 1:
            raise InvalidInput("a prime needs a function of one variable; use diff")
        return derivative(self, name, primes, values.numeric(arguments[0]), local)

    def _no_function(self, name: str, local: Locals) -> InvalidInput:
        if self.source.is_value(name):
            advice = f"is defined without parameters; define {quote(name + '(x)')}"
        elif lookup.is_known(self, name, local) or name in lookup.CONSTANTS:
            advice = "is no function; write * to multiply"
        elif name == "net":
            advice = "needs a holds claim with a family"
        elif names.is_variable(name):
            advice = "is no function; write * to multiply, define it, or list it under functions"
        else:
            own = [*self.source.definitions, *self.smooth, *self.functions]
            known = [*FUNCTIONS, *FORMS, *VECTOR_FUNCTIONS, *own]
            return InvalidInput(f"unknown function {quote(name)}{suggestion(name, known)}")
        return InvalidInput(f"{quote(name)} {advice}")

    def apply(
        self,
        name: str,
        arguments: tuple[Value, ...],
        local: Locals | None = None,
        is_asserted: bool = False,
    ) -> Value:
        """A function, for which `is_function` is true, at these arguments."""
        found = self.source.definitions.get(name)
        if isinstance(found, Definition):
            wanted = len(found.parameters or ())
            given = arguments if len(arguments) == wanted else entries(arguments)
            _require_count(name, wanted, given)
            return self.expand(name, given, local or {}, is_asserted)
        self.source.spend(sum(map(weight, arguments)))
        values.numeric(arguments)
        if found is not None:
            _require_count(name, len(found.inputs), args := entries(arguments))
            outputs = _outputs(found.terms(args))
            if found.is_small:  # A larger one is no formula, and is printed by its name anyway.
                self._record(name, args, outputs)
            return outputs
        if name in self.smooth:
            _require_count(name, 1, arguments)
            return mapped(lambda t: make("smooth", (t,), (name, 0)), arguments[0])
        if name in self.functions:
            _require_count(name, 1, arguments)
            return mapped(partial(logic.applied, name), arguments[0])
        if name == "net" and self.member:
            return self._member(arguments, *map(term, self.member))
        function = built_in(name)
        if function is None:
            raise InvalidInput(f"unknown function {quote(name)}")
        lookup.require_built_in(self, name, local or {})
        if not function.least <= len(arguments) <= (function.most or len(arguments)):
            raise InvalidInput(f"expected {quote(f'{name}({function.parameters})')}")
        counted = arguments[-1]
        if (
            function.by_size
            and isinstance(counted, Term)
            and counted.free
            and self.is_index(counted)
        ):
            return entrywise(function.by_size, arguments, "combine")
        return entrywise(function.build, arguments, "combine")

    def _record(self, name: str, arguments: tuple[Value, ...], value: Value) -> None:
        """Keep the name of a definition for printing, unless its value is plainer than that."""
        written = [values.as_term(argument) for argument in arguments]
        terms = tuple(t for t in written if t is not None)
        is_larger = isinstance(value, Term) and all(value.depth > t.depth for t in terms)
        if isinstance(value, Term) and value.args and is_larger and len(terms) == len(written):
            self.source.calls[value] = name, terms

    def _keep_tree(self, node: Node, value: Value) -> None:
        """Keep the syntax of a formula for printing, unless it may depend on the instance.

        Two formulas can be read as one term, as `1 + 1 == 2` and `2*1 == 2` are. The first stays,
        until one comes that contains it and does more than declare variables besides.
        """
        if not isinstance(value, Term) or any(t is not var(n) for n, t in self.sizes.items()):
            return
        if (kept := self.source.written.get(value)) is not None:
            declares = node.kind == "and" and any(part.kind == "in" for part in node.parts)
            if (declares and value.free) or not any(part is kept[0] for part in node.walk()):
                return
        names = sorted(self.source.reached(node.words()))
        arrays = {n: a for n in names if (a := self.array(n)) and not self.is_symbolic(n)}
        self.source.written[value] = node, arrays

    def _member(self, arguments: tuple[Value, ...], inputs: Term, outputs: Term) -> Value:
        """The family's network. A vector of symbolic length is one argument: a `lambda` with it."""
        if outputs.free:
            raise InvalidInput("`net` needs a fixed number of outputs")
        first = arguments[0]
        if inputs.free and isinstance(first, values.Indexed) and len(arguments) == 1:
            if not values.same(shape(first), [inputs]):
                raise InvalidInput(f"{values.described(first)} does not fit the inputs of `net`")
            name, _, size, entry = values.over(first, number(first.body))
            args: tuple[Term, ...] = (make("lambda", (entry, size), (name,)),)
        elif inputs.free:
            raise InvalidInput("`net` takes one vector, as long as its inputs")
        else:
            _require_count("net", int(inputs.data), args := entries(arguments))
        return _outputs([make("member", args, k) for k in range(int(outputs.data))])

    def expand(
        self, name: str, arguments: tuple[Value, ...], local: Locals, is_asserted: bool = False
    ) -> Value:
        """A definition sees its own parameters, the claim's names and the variables that are
        bound around it, but never the parameters of its caller."""
        definition = self.source.definitions[name]
        assert isinstance(definition, Definition)
        inner = {
            other: Local(entry.value, entry.role, is_outer=True)
            for other, entry in local.items()
            if entry.role != "parameter" and self.source.may_use(name, other)
        }
        key = name, arguments, is_asserted, *inner.items()
        if key not in self._expanded:
            if name in self._expanding:
                raise InvalidInput(f"{quote(name)} is defined in terms of itself; use iterate")
            if len(self._expanding) >= limits.NESTING:
                raise TooLarge(f"definitions are nested more than {limits.NESTING} deep")
            self.source.spend(2 * len(self._expanding))
            for parameter, value in zip(definition.parameters or (), arguments, strict=True):
                inner[parameter] = Local(value, "parameter")
            self._expanding.append(name)
            before = self.vector_tests
            try:
                found = self._text(definition.text, inner, is_asserted)
            except InvalidInput as error:
                if error.cause.startswith("column") and ": in `" in error.cause:
                    raise type(error)(error.cause.split(": ", 1)[1]) from None
                raise type(error)(f"in {quote(name)}, {error.cause}") from None
            finally:
                self._expanding.pop()
            self._expanded[key] = found, self.vector_tests - before
            if all(e.role == "parameter" or e.value is var(n) for n, e in inner.items()):
                self._record(name, arguments, found)
        found, tests = self._expanded[key]
        self.vector_tests += bool(tests)
        return found


@contextmanager
def _placed_in(text: str) -> Iterator[None]:
    try:
        yield
    except _Placed as error:
        raise error.kind(f"{place(text, error.at)}: {error.cause}") from None


def _as(convert: Callable[[Value], T], value: Value, node: Node) -> T:
    try:
        return convert(value)
    except InvalidInput as error:
        raise _Placed(error, node.at) from None


def _outputs(terms: Sequence[Term]) -> Value:
    return terms[0] if len(terms) == 1 else tuple(terms)


def _require_count(name: str, wanted: int, given: Sequence[Value]) -> None:
    if len(given) != wanted:
        noun = "argument" if wanted == 1 else "arguments"
        raise InvalidInput(f"{quote(name)} takes {wanted} {noun}, not {len(given)}")


def parse(text: str) -> Term:
    """A formula on its own, with no definitions: a number or a condition."""
    with inside("formula"):
        found = Scope(Source()).read(text)
        if not is_scalar(found):
            raise InvalidInput("expected one formula, but this is a vector")
        return entries(found)[0]
