"""How the author wrote a claim: the names of its definitions, and its `for` as ranges."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from uaproof.errors import InvalidInput
from uaproof.kernel.claims.graphs import Model
from uaproof.kernel.claims.propositions import Claim, Instance, Notation, Proposition
from uaproof.kernel.claims.universal import Size, Universal
from uaproof.kernel.core.terms import Term, make, num, subterms, var
from uaproof.reading.formulas.functions import built_in
from uaproof.reading.formulas.meaning import Definition, Source
from uaproof.reading.formulas.values import Value, number
from uaproof.reading.formulas.written import infix, is_printable, written
from uaproof.reading.ranges import Combination

Reader = Callable[[Combination], Instance]

_OF_VECTORS = {"softmax": "exp(x)/sum(exp(x))", "logsumexp": "log(sum(exp(x)))"}
"""Built-in functions that a statement names, and then defines as it does the author's own."""
_WELL_KNOWN = frozenset({
    "max", "min", "pow", "ln", "log2", "log10", "log_2", "log_10", "ceil", "tan", "sinh", "cosh",
    "binomial", "factorial",
})  # fmt: skip
"""Those that it need not define."""


def notation(keys: Mapping[str, Any], claim: Claim, source: Source, read: Reader) -> Notation:
    """`source` has just read the claim, and `read` reads it at other values of `for`."""
    ranged = _ranged(keys, claim.instances, source, read)
    trees = {t: kept for t, kept in source.written.items() if _is_worth_printing(t, source)}
    syntax = {t: _with_arrays(written(tree), arrays) for t, (tree, arrays) in trees.items()}
    called = {name for name, _ in source.calls.values()}
    called.update(*(tree.words() & source.definitions.keys() for tree, _ in trees.values()))
    called.update(name for name, found in source.definitions.items() if isinstance(found, Model))
    used = _with_those_they_use(called, source)
    definitions = {name: _definition(name, source) for name in source.definitions if name in used}
    words = {word for text in source.trees for word in re.findall(r"\w+", text)}
    for name in sorted(words.intersection(_OF_VECTORS).difference(source.definitions)):
        definitions[name] = ("x",), written(source.tree(_OF_VECTORS[name]))
    shown = [*syntax.values(), *(t for _, t in definitions.values() if isinstance(t, Term))]
    calls = {t.data for t in subterms(*shown) if t.op == "named"}
    definitions |= _shorthands({name.rstrip("'") for name in calls} - source.definitions.keys())
    return Notation(source.calls, definitions, ranged, syntax)


def _is_worth_printing(t: Term, source: Source) -> bool:
    """A network that is small enough may be written out, and one with no name is given one."""
    models = {part.data[0] for part in subterms(t) if part.op == "net"} if "net" in t.ops else ()
    are_named = all(not model.is_small and model in source.definitions.values() for model in models)
    return bool(t.args) and are_named and is_printable(source.written[t][0])


def _shorthands(words: set[str]) -> dict[str, tuple[tuple[str, ...], Term]]:
    """The built-in functions among the words that reading writes out, with their formulas."""
    found = {}
    for name in sorted(words):
        if (function := built_in(name)) and name.lower() not in _WELL_KNOWN:
            parameters = tuple(function.parameters.split(", ")[: function.least])
            body = function.build(*map(var, parameters))
            if body.op != name.lower():
                found[name] = parameters, body
    return found


def _with_arrays(formula: Term, arrays: Mapping[str, Value]) -> Term:
    """With the entries of each array that the claim has as separate variables."""

    def listed(value: Value) -> Term:
        return (
            make("vector", tuple(map(listed, value))) if isinstance(value, tuple) else number(value)
        )

    meanings = [infix("=", var(name), listed(array)) for name, array in arrays.items()]
    return make("where", (formula, *meanings)) if meanings else formula


def _with_those_they_use(names: set[str], source: Source) -> set[str]:
    """A call that comes to a number is not on record, but the text of its caller shows it."""
    waiting = list(names)
    while waiting:
        if isinstance(definition := source.definitions.get(waiting.pop()), Definition):
            words = set(re.findall(r"\w+", definition.text)) - set(definition.parameters or ())
            new = {w for w in words - names if isinstance(source.definitions.get(w), Definition)}
            names, waiting = names | new, [*waiting, *new]
    return names


def _ranged(
    keys: Mapping[str, Any], instances: Sequence[Instance], source: Source, read: Reader
) -> Proposition | None:
    """The claim read once more, with each name of `for` left standing."""
    names = [name for name, _ in instances[0].values]
    sizes = {i.proposition.sizes if isinstance(i.proposition, Universal) else () for i in instances}
    values = [value for instance in instances for _, value in instance.values]
    if not names or len(sizes) > 1 or any(value.op != "num" for value in values):
        return None
    least = {n: min(dict(i.values)[n].data for i in instances) for n in names}
    in_family = re.findall(r"\w+", str(keys.get("family", "")) + str(keys.get("other", "")))
    if any(least.get(word) == 0 for word in in_family):  # A width of 0 is no layer of no units.
        return None
    every = (*(Size(name, num(low.floor()), None) for name, low in least.items()), *sizes.pop())
    source.work = 0
    with suppress(InvalidInput):
        return read(Combination({size.name: var(size.name) for size in every}, every)).proposition
    return None


def _definition(name: str, source: Source) -> tuple[tuple[str, ...] | None, Term | str]:
    """Its parameters and its formula."""
    definition = source.definitions[name]
    if not isinstance(definition, Definition):
        outputs = tuple(definition.terms(tuple(map(var, definition.inputs))))
        return definition.inputs, make("vector", outputs) if outputs[1:] else outputs[0]
    if is_printable(tree := source.tree(definition.text)):
        return definition.parameters, written(tree)
    return definition.parameters, " ".join(definition.text.split())
