"""The parts that claims are made of, each read from its key: inputs, domain, family, task."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, cast

from uaproof.errors import InvalidInput
from uaproof.kernel.claims.finite import is_finite
from uaproof.kernel.claims.graphs import Model
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import under
from uaproof.kernel.claims.tasks import Family, Stack, Task
from uaproof.kernel.claims.universal import entry_count, is_vector, vector
from uaproof.kernel.core.normal import is_true
from uaproof.kernel.core.terms import LOGICAL, TRUE, ZERO, Term, X, num, var
from uaproof.reading import limits
from uaproof.reading.formulas import names
from uaproof.reading.formulas.functions import constant, whole
from uaproof.reading.formulas.hints import as_network
from uaproof.reading.formulas.meaning import Scope, Source
from uaproof.reading.formulas.scores import unsquashed
from uaproof.reading.formulas.spelling import text_of
from uaproof.reading.formulas.values import Indexed, entries, number, over, same
from uaproof.reading.keys import FAMILY, TABLES, TARGETS, flag, tie
from uaproof.reading.messages import inside, listing, one_of, only_keys, quote
from uaproof.reading.models import layers as models
from uaproof.reading.models.imported import Imported
from uaproof.reading.models.pairing import Given
from uaproof.reading.ranges import Combination

if TYPE_CHECKING:
    from uaproof.reading.tables.columns import Sheet

Outputs = list[Term | Given]


class Parts:
    """Reads the keys of one instance. Formulas are read first, and `inputs` then settles which
    variables they are in."""

    def __init__(
        self,
        keys: Mapping[str, Any],
        source: Source,
        combination: Combination,
        *,
        is_symbolic: bool = False,
    ) -> None:
        self.keys, self.combination = keys, combination
        self.scope = Scope(source, combination.terms, symbolic=is_symbolic)
        self.scope.ranges.update((size.name, (size.low, size.high)) for size in combination.sizes)
        self.given: tuple[Term, ...] = ()
        self.parameters: tuple[str, ...] = ()
        self.beside: set[str] = set()
        """The variables that the domain declares."""
        self.used: set[str] = set()
        """The free variables of the formulas so far."""
        self.networks: list[Given] = []
        self.stated: tuple[str, ...] | None = None
        """The inputs, if a key or a header fixes them."""
        self.sheet: Sheet | None = None
        self._read: dict[int, Given] = {}

    def declare(self) -> None:
        """Find the names that are declared. This comes before any formula in them is read."""
        keys, scope = self.keys, self.scope
        if "inputs" in keys:
            with inside("inputs"):
                self.stated = self.input_names(keys["inputs"])
        if keys["kind"] != "tabulates" and (key := next((k for k in TABLES if k in keys), None)):
            from uaproof.reading.tables import cells, columns  # most claims have no table

            outputs = self.count("outputs", 1)
            with inside(key):
                grid = cells.grid_of(keys[key])
                self.sheet = columns.sheet_of(grid, key == "labels", outputs, self.stated)
            self.stated = self.sheet.inputs
        for name in self.stated or ():
            if name in scope.sizes or scope.source.is_value(name):
                raise InvalidInput(f"the input {quote(name)} is also under define or for")
        scope.declared |= set(self.stated or ())
        if self.stated and self.stated == names.numbered(len(self.stated)):
            scope.vector = tuple(map(var, self.stated))
        scope.functions = self._function_names("functions")
        with inside("given"):
            hypotheses = [text_of(value) for value in _listed(keys.get("given", []))]
            declared = [self._declared(text, as_parameters=True) for text in hypotheses]
        if "domain" in keys and not self.is_any_domain:
            with inside("domain"):
                self.beside = self._declared(text_of(keys["domain"]))
            self.used |= self.beside
        for key in ("network", "function"):
            if models.is_network(value := keys.get(key)) and self.stated is None:
                with inside(key):
                    scope.declared |= set(self._given(value).net.inputs)
        scope.smooth = self._function_names("smooth")
        if clash := scope.declared.intersection(scope.functions):
            raise InvalidInput(f"functions: {quote(min(clash))} already has another meaning")
        if keys["kind"] == "holds" and "family" in keys and self.stated:
            is_array = self.stated == ("x",) and scope.is_symbolic("x")
            scope.member = (
                scope.shapes["x"][0] if is_array else len(self.stated),
                self.count("outputs", 1),
            )
        self._read_given(hypotheses, set().union(*declared))

    def _declared(self, text: str, *, as_parameters: bool = False) -> set[str]:
        """Declare the names before `in`, and give their variables."""
        scope = self.scope
        found = set(scope.declare(text, as_parameters)) - set(scope.sizes)
        found -= {"x"} if scope.vector else set()
        return {variable for name in found for variable in scope.variables_of(name)}

    def _function_names(self, key: str) -> tuple[str, ...]:
        scope = self.scope
        with inside(key):
            given = _listed(self.keys.get(key, []))
            found = names.distinct(names.declared(getattr(f, "name", f)) for f in given)
            taken = {*scope.source.definitions, *scope.sizes, *scope.declared, *scope.functions}
            if clash := (taken | {"net"}).intersection(found):
                raise InvalidInput(f"{quote(min(clash))} already has another meaning")
        return found

    def _read_given(self, texts: list[str], declared: set[str]) -> None:
        """The hypotheses. Their variables are parameters, but in `holds` an input stays one."""
        with inside("given"):
            self.given = tuple(c for c in self._conditions(texts) if c is not TRUE)
            mentioned = declared.union(*(c.free for c in self.given)) - self.outer
            inputs = self.beside.union(self.stated or ())
            if self.keys["kind"] != "holds" and (both := mentioned & inputs):
                raise InvalidInput(
                    f"{quote(min(both))} is an input, and the variables of given are parameters; "
                    "put a condition on inputs in domain"
                )
        self.parameters = names.in_order(mentioned - inputs)
        self.scope.parameters.update(self.parameters)

    def _conditions(self, texts: Sequence[str]) -> list[Term]:
        found = []
        for position, text in enumerate(texts, 1):
            with inside(f"condition {position}") if len(texts) > 1 else nullcontext():
                found.append(self.scope.assertion(text))
        return found

    @property
    def outer(self) -> set[str]:
        """The names that are quantified outermost, and are no inputs."""
        sizes = (size.name for size in self.combination.sizes)
        return {*sizes, *self.parameters, *self.scope.functions}

    def is_symbolic(self, t: Term) -> bool:
        """Whether a size or bound is a term in the names that are quantified outermost."""
        return bool(t.free or t.ops & LOGICAL) and t.free <= self.outer

    @property
    def is_any_domain(self) -> bool:
        return self.keys["kind"] in ("dense", "not-dense") and _is_any(self.keys["domain"])

    def steps(self) -> tuple[tuple[str, Term], ...]:
        """The steps, which may use only the variables that the claim has."""
        if "steps" not in self.keys:
            return ()
        known = self.outer | self.used | set(self.stated or ()) | {*self.scope.smooth}
        known |= set() if "family" in self.keys and self.keys["kind"] == "holds" else {*self.inputs}
        with inside("steps"):
            texts = [text_of(value) for value in _listed(self.keys["steps"])]
            found = self._conditions(texts)
            if others := _free(found) - known:
                raise InvalidInput(
                    f"{quote(min(others))} is no variable of the claim; bind it with forall"
                )
        return tuple(zip(texts, found, strict=True))

    def input_names(self, value: Any) -> tuple[str, ...]:
        if not isinstance(value, list | tuple):
            is_names = isinstance(value, str) and "," in value and "(" not in value
            if not is_names and self.is_symbolic(size := self.size(value)):
                self.scope.declare_array("x", (size,))
                return ("x",)
            if is_names or size.free:
                raise InvalidInput('expected a number, or a list of names such as ["x", "y"]')
            return names.numbered(whole(size, "their number", 1, limits.INPUTS))
        if not value:
            raise InvalidInput("the list is empty")
        return names.distinct(names.declared(getattr(name, "name", name)) for name in value)

    def size(self, value: Any) -> Term:
        return self.scope.size(text_of(value))

    def at_zero(self) -> int | None:
        value = self.keys.get("at_zero")
        with inside("at_zero"):
            return tie(whole(self.size(value), "it") if isinstance(value, str) else value)

    def count(self, key: str, default: int) -> int:
        with inside(key):
            return whole(self.size(self.keys.get(key, default)), "it", 1, limits.INPUTS)

    def count_or_term(self, key: str) -> tuple[int, Term | None]:
        """A count that is 1 by default: as a number, or else as a term in the sizes."""
        with inside(key):
            t = self.size(self.keys.get(key, 1))
        return (1, t) if self.is_symbolic(t) else (self.count(key, 1), None)

    def terms(self, value: Any, are_conditions: bool = False) -> list[Term]:
        """One formula or a list of them."""
        if isinstance(value, list | tuple) and value:
            found = []
            for position, part in enumerate(value, 1):
                with inside(f"formula {position}"):
                    found += self.terms(part, are_conditions)
            return found
        convert = self.scope.truth if are_conditions else number
        read = self.scope.read(text_of(value))
        if isinstance(read, Indexed) and isinstance(read.body, Term) and read.length.op != "num":
            index, _, length, entry = over(read, convert(read.body))
            found = [vector(index, length, entry)]
        else:
            found = [convert(t) for t in entries(read)]
        self.used.update(*(t.free for t in found))
        return found

    def condition(self, key: str) -> Term:
        with inside(key):
            found, *others = self.terms(self.keys[key], are_conditions=True)
            if others or is_vector(found):
                raise InvalidInput("expected one condition; join them with and")
            return found

    def assertion(self, key: str) -> Term:
        """A condition of which it matters only whether it is defined and true."""
        if isinstance(self.keys[key], list | tuple):
            return self.condition(key)
        with inside(key):
            found = self.scope.assertion(text_of(self.keys[key]))
        self.used |= found.free
        return found

    @cached_property
    def domain(self) -> Term:
        is_stated = "domain" in self.keys and not self.is_any_domain
        return self.assertion("domain") if is_stated else TRUE

    def _given(self, value: Any) -> Given:
        if id(value) not in self._read:
            found = models.imported(value) or models.read_json(value, self.scope)
            self._read[id(value)] = Given(found, models.names_inputs(value))
        return self._read[id(value)]

    def outputs(self, key: str) -> Outputs:
        """Formulas and networks, for `resolved`."""
        value, found = self.keys[key], Outputs()
        with inside(key):
            is_list = isinstance(value, list | tuple) and any(map(self._is_network, value))
            for part in value if is_list else [value]:
                if not self._is_network(part):
                    found += self.terms(part)
                    continue
                if isinstance(part, str):
                    classes = models.classes_of(self.keys["define"].get(part, {}))
                    part = Imported(cast(Model, self.scope.source.definitions[part]), classes)
                self.networks.append(self._given(part))
                found.append(self.networks[-1])
        return found

    def _is_network(self, value: Any) -> bool:
        if isinstance(value, str):
            return isinstance(self.scope.source.definitions.get(value), Model)
        return models.is_network(value)

    def resolved(self, key: str, outputs: Outputs) -> tuple[Term, ...]:
        inputs, found = self.inputs, list[Term]()
        classes = self.sheet.classes or self.sheet.pair if self.sheet else ()
        with inside(key):
            for part in outputs:
                if isinstance(part, Given):
                    found += part.outputs(inputs, classes if len(outputs) == 1 else ())
                else:
                    found.append(part)
        return tuple(found)

    def variables(self) -> tuple[str, ...]:
        """The free variables of all the formulas, which must have been read by now."""
        domain, scope = self.domain, self.scope
        used = names.in_order(name for name in self.used - self.outer if "#" not in name)
        fixed = [*scope.sizes, *filter(scope.source.is_value, scope.source.definitions)]
        looks = {names.look(name): name for name in fixed}
        for name in (*self.parameters, *used):
            if name in scope.reserved:
                raise InvalidInput(f"{quote(name)} {scope.reserved[name]}")
            twin = looks.setdefault(names.look(name), name)
            if twin != name and not {twin, name} <= {*scope.declared, *fixed}:
                raise InvalidInput(f"{quote(twin)} and {quote(name)} look alike; use one spelling")
        bits = sorted(scope.as_conditions)
        if bits and self.sheet is None and not is_listed(domain, bits):
            name = bits[0].split("#")[0]
            raise InvalidInput(
                f"{quote(name)} is a condition only on a finite domain; write "
                f"{quote(name + ' > 0')}, or give a domain such as {quote(name + ' in {0, 1}')}"
            )
        return used

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        used = self.variables()
        if self.stated is not None:
            beside = self.beside - set(self.stated) if self.keys["kind"] == "holds" else set()
            if missing := sorted(set(used) - set(self.stated) - beside):
                raise InvalidInput(
                    f"{quote(missing[0])} is not one of the inputs, {listing(self.stated)}"
                )
            return self.stated + names.in_order(beside)
        for given in self.networks:
            if set(used) <= set(given.net.inputs):
                used = given.net.inputs
                break
        if self.sheet is not None and len(used) != (width := self.sheet.table.points.shape[1]):
            if not set(used) <= set(names.numbered(width)):
                raise InvalidInput(f"the table has {width} unnamed input columns; state inputs")
            return names.numbered(width)
        if used or self.keys["kind"] == "holds":
            return used
        self._require_constant()
        return ("x",)

    def _require_constant(self) -> None:
        """Formulas with no input get one, x. That is not meant if `given` stands for `domain`."""
        if parameters := self.used.intersection(self.parameters):
            raise InvalidInput(
                f"given: it makes {quote(min(parameters))} a parameter, which leaves the network "
                "no input; put conditions on inputs in domain, or state inputs"
            )
        if "x" in self.scope.sizes or self.scope.source.is_value("x"):
            raise InvalidInput(
                "`x` is under define or for, which leaves the network no input; put its values in "
                "domain, or state inputs"
            )

    def family_keys(self, key: str) -> Mapping[str, Any]:
        data = only_keys(self.keys[key], FAMILY, "{ activation = 'relu', width = 2 }")
        return {name: value for name, value in data.items() if value is not None}

    def family(self, key: str = "family", widths: tuple[int | None, ...] | None = None) -> Family:
        """`widths` stands for the family's own, where the claim is about them."""
        with inside(key):
            data, hidden, stack = self.family_keys(key), None, None
            if self.keys["kind"] == "min-width":
                if fixed := [name for name in ("width", "depth", "hidden") if name in data]:
                    raise InvalidInput(f"min-width is about one free layer, so drop {fixed[0]}")
            elif ("width" in data) == ("hidden" in data):
                raise InvalidInput('give either width (a number, "any" or a list) or hidden')
            elif "hidden" in data:
                if "depth" in data:
                    raise InvalidInput("depth repeats width, so it cannot go with hidden")
                with inside("hidden"):
                    hidden = tuple(self.terms(data["hidden"]))
            elif widths is None and (stack := self._stack(data)) is None:
                widths = self._widths(data)
            with inside("activation"):
                is_needed = widths != () and self.keys.get("of") != "parameters"
                if "activation" not in data and is_needed:
                    raise InvalidInput("hidden units need one, such as relu or step")
                activation = self.scope.activation(text_of(data.get("activation", X)))
            with inside("weights"):
                weights = one_of(data.get("weights", "any"), ("any", "nonnegative"))
            bias = flag(data, "bias", True)
            if not bias and flag(data, "output_bias", False):
                raise InvalidInput("bias = false leaves no unit a bias, so drop output_bias")
            options = flag(data, "skip", False), bias, flag(data, "output_bias", True)
            return Family(
                activation, widths or (), hidden, *options, weights == "nonnegative", stack
            )

    def _stack(self, data: Mapping[str, Any]) -> Stack | None:
        """The layers, unless their depth is a number and each width is one or "any"."""

        def size(key: str, value: Any) -> Term | None:
            with inside(key):
                if _is_any(value):
                    return None
                t = self.size(value)
                return t if self.is_symbolic(t) else num(whole(t, "it", 0, 10**18))

        depth = size("depth", data.get("depth", 1))
        widths = tuple(size("width", width) for width in _listed(data["width"]))
        if depth and not any(t and t.op != "num" for t in (depth, *widths)):
            return None
        if ZERO in (depth, *widths) or not widths:
            raise InvalidInput("each layer needs a unit; width = 0 alone is a lone output unit")
        return Stack(widths, depth)

    def _widths(self, data: Mapping[str, Any]) -> tuple[int | None, ...]:
        with inside("depth"):
            depth = whole(self.size(data.get("depth", 1)), "it", 0, limits.LAYERS)
        with inside("width"):
            given = data["width"] if isinstance(data["width"], list | tuple) else [data["width"]]
            widths = [
                None if isinstance(w, str) and w == "any" else whole(self.size(w), "it", 0, 10**18)
                for w in given
            ]
            if len(widths) * depth > limits.LAYERS:
                raise InvalidInput(f"there are more than {limits.LAYERS:,} layers")
            if 0 in widths and len(widths) > 1:
                raise InvalidInput(
                    "a layer among others needs a unit; 0 alone is a lone output unit"
                )
        return () if widths == [0] else tuple(widths * depth)

    def task(self) -> Task:
        """The target and how closely to match it. Every other formula must have been read."""
        keys = self.keys
        key = next(k for k in TARGETS if k in keys)
        classifies = key in ("labels", "region")
        if self.sheet is not None:
            if "domain" in keys:
                raise InvalidInput("domain: a table lists its own points, so drop this key")
            task = Task(self.inputs, self.sheet.table, classifies, classes=self.sheet.classes)
        else:
            if classifies:
                with inside(key):
                    outputs = Outputs(self.terms(keys[key], are_conditions=True))
            else:
                outputs = self.outputs(key)
            task = Task(self.inputs, self.resolved(key, outputs), classifies, self.domain)
            if any(map(is_vector, task.formulas)):
                if "outputs" in keys and not same(
                    [self.size(keys["outputs"])], [entry_count(task.formulas)]
                ):
                    raise InvalidInput("outputs: the target has another number")
            elif self.count("outputs", task.outputs) != task.outputs:
                raise InvalidInput(f"outputs: the target has {task.outputs}")
        within = self._within(task)
        with inside("norm"):
            norm: Any = one_of(keys.get("norm", "max"), ("max", "mean", "rms"))
            if norm != "max" and (classifies or "within" not in keys):
                raise InvalidInput("it needs within, and values or function as the target")
        is_moot = not classifies and keys.get("edges") is True  # every point counts already
        if "edges" in keys and not is_moot and (not classifies or within is not ZERO):
            raise InvalidInput("edges: it serves for a region, without within")
        edges = flag(keys, "edges", keys["kind"] == "matches" and "at_zero" in keys)
        edges = edges and key == "region" and within is ZERO
        return replace(task, within=within, norm=norm, edges=edges)

    def _within(self, task: Task) -> Term | Literal["any"]:
        value = self.keys.get("within", 0)
        with inside("within"):
            is_any = _is_any(value)
            found = ZERO if is_any else self.size(value)
            if not self.is_symbolic(found) and not is_true(found := constant(found), ">=", ZERO):
                raise InvalidInput("a tolerance cannot be negative")
            is_area = task.classifies and (is_any or found is not ZERO)
            if is_area and (self.sheet or is_listed(task.domain, task.inputs)):
                raise InvalidInput("for classes it bounds an area, which a set of points has not")
        return "any" if is_any else found

    def hint(self, task: Task) -> Net | None:
        """The hint as a network on the task's inputs, if there is one."""
        if "hint" not in self.keys:
            return None
        outputs = self.outputs("hint")
        first = outputs[0]
        with inside("hint"):
            if isinstance(first, Given) and len(outputs) == 1:
                net = first.layers_on(task.inputs)
                require_outputs(net.terms(), task)
                last = net.layers[-1].activation
                return net.scores if task.classifies and unsquashed(last) is X else net
            formulas = [t for t in outputs if isinstance(t, Term)]
            require_outputs(formulas, task)
            if others := _free(formulas) - set(task.inputs):
                raise InvalidInput(f"{quote(min(others))} is not one of the inputs")
            formulas = list(map(unsquashed, formulas)) if task.classifies else formulas
            return as_network(formulas, task.inputs)

    def general_hint(self, task: Task) -> tuple[Term, ...]:
        """The hint as formulas, which may use sizes, parameters and functions."""
        outputs = self.resolved("hint", self.outputs("hint"))
        with inside("hint"):
            require_outputs(outputs, task)
            if others := _free(outputs) - set(task.inputs) - self.outer:
                raise InvalidInput(f"{quote(min(others))} is not one of the inputs")
        return tuple(map(unsquashed, outputs)) if task.classifies else outputs


def _is_any(value: Any) -> bool:
    return isinstance(value, str) and value == "any"


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def is_listed(domain: Term, inputs: Sequence[str]) -> bool:
    """Whether the domain is finite by its form, whatever step(0) is."""
    if domain.ops & LOGICAL:
        return False
    return all(is_finite(reading, inputs) for reading in {under(0, domain), under(1, domain)})


def _free(terms: Iterable[Term]) -> set[str]:
    return set().union(*(t.free for t in terms))


def require_outputs(outputs: Sequence[Term], task: Task) -> None:
    if any(map(is_vector, (*outputs, *task.formulas))):
        lengths = [[entry_count([t]) for t in side] for side in (outputs, task.formulas)]
        if not same(*lengths):
            raise InvalidInput("it has another number of outputs than the target")
    elif (count := len(outputs)) != task.outputs:
        each = f", one for each of the classes {listing(task.classes)}" if task.classes else ""
        noun = "output" if count == 1 else "outputs"
        raise InvalidInput(f"it has {count} {noun}, but the target needs {task.outputs}{each}")
