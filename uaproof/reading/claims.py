"""From the keys of a claim to the proposition that the kernel checks."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from math import prod
from typing import Any

from uaproof.errors import InvalidInput, TooLarge
from uaproof.kernel.claims.graphs import Model
from uaproof.kernel.claims.propositions import (
    Advice,
    Cells,
    Claim,
    Contains,
    Count,
    Dense,
    Holds,
    HoldsForAll,
    Instance,
    Labellings,
    LeastWidth,
    Matches,
    MostLabellings,
    MostPieces,
    Not,
    Parameters,
    Pieces,
    Possible,
    Proposition,
    Subject,
    Tabulates,
    terms_in,
)
from uaproof.kernel.claims.universal import Universal, has_logic, is_vector, vector
from uaproof.kernel.core.terms import (
    ONE,
    TRUE,
    Term,
    all_of,
    compare,
    conjuncts,
    num,
    substitute,
    subterms,
    var,
)
from uaproof.reading.formulas import names
from uaproof.reading.formulas.functions import constant, whole
from uaproof.reading.formulas.meaning import Definition, Scope, Source
from uaproof.reading.formulas.scores import scores
from uaproof.reading.formulas.spelling import text_of
from uaproof.reading.keys import TABLES, check
from uaproof.reading.messages import inside, quote
from uaproof.reading.models import layers as models
from uaproof.reading.models.pairing import require_one_order
from uaproof.reading.notation import notation
from uaproof.reading.parts import Parts, is_listed, require_outputs
from uaproof.reading.ranges import Combination, combinations

FEW_INSTANCES = 8
"""Up to this many values of `for`, each instance has a proof of its own."""
FEW_ENTRIES = 12
"""Up to this many entries, a vector or matrix is written out, so that every method applies."""


def build(keys: Mapping[str, Any]) -> Claim:
    """The claim that keys which stand alone state. No file is opened. Raises InvalidInput."""
    if not isinstance(keys, Mapping):
        raise InvalidInput("a claim is a table of keys")
    keys = {key: value for key, value in keys.items() if value is not None}
    check(keys)
    _refuse_files(keys)
    source = _source(keys.get("define", {}))
    claim = _claim(keys, source)
    written = notation(keys, claim, source, lambda values: _instance(Parts(keys, source, values)))
    claim = replace(claim, notation=written)
    if "uses" not in keys:
        return claim
    lemmas = _lemmas(keys["uses"])
    helped = (replace(i, advice=replace(i.advice, lemmas=lemmas)) for i in claim.instances)
    return replace(claim, instances=tuple(helped))


def _claim(keys: Mapping[str, Any], source: Source) -> Claim:
    """Closed ranges are taken one value at a time, unless that is too much or there is no need."""

    def ranges(*, are_kept: bool) -> list[Combination]:
        with inside("for"):
            return combinations(keys.get("for", {}), source, keeps_ranges=are_kept)

    def symbolic() -> Claim | None:
        source.work = 0
        with suppress(InvalidInput):
            if any((found := ranges(are_kept=True))[0].sizes):
                return Claim(tuple(_instances(keys, source, found)))
        return None

    try:
        found = ranges(are_kept=False)
        is_long = len(found) > FEW_INSTANCES and _has_arrays(keys, source, found[-1])
        if is_long and (claim := symbolic()):
            return claim
        instances = tuple(_instances(keys, source, found))
    except TooLarge:
        if claim := symbolic():
            return claim
        raise
    is_plain = not any(isinstance(i.proposition, Universal) for i in instances)
    return Claim(instances, _general(keys, source, found) if is_plain else None)


def _has_arrays(keys: Mapping[str, Any], source: Source, combination: Combination) -> bool:
    """Whether a claim about formulas declares a vector or matrix, or has arbitrary functions."""
    if keys["kind"] not in ("holds", "matches"):
        return False
    with suppress(InvalidInput):
        parts = Parts(keys, source, combination, is_symbolic=True)
        parts.declare()
        return bool(parts.scope.shapes or parts.scope.functions)
    return False


def _lemmas(data: Any) -> tuple[tuple[str, Claim], ...]:
    """The claims under `uses`, whose names have been replaced by their keys."""
    with inside("uses"):
        if not isinstance(data, Mapping):
            raise InvalidInput("this claim must stand alone, so it cannot name another")
        found = []
        for name, keys in data.items():
            with inside(quote(name)):
                found.append((name, build(keys)))
    return tuple(found)


def _refuse_files(keys: Mapping[str, Any]) -> None:
    for key, value in keys.items():
        inner = value.values() if key == "define" and isinstance(value, Mapping) else [value]
        for part in value if isinstance(value, list) else inner:
            if isinstance(part, Mapping) and "file" in part and key != "for":
                raise InvalidInput(f"{key}: this claim must stand alone, so it cannot name a file")


def _source(data: Any) -> Source:
    """The definitions. Networks come last, since their activations may use the others."""
    definitions: dict[str, Definition | Model] = {}
    source = Source(definitions)
    with inside("define"):
        if not isinstance(data, Mapping):
            raise InvalidInput('expected a table such as { "f(x)" = "x^2" }')
        names.distinct(names.heading(key)[0] for key in data)
        for key, value in sorted(data.items(), key=lambda item: models.is_network(item[1])):
            name, parameters = names.heading(key)
            with inside(quote(name)):
                if not models.is_network(value):
                    definitions[name] = Definition(parameters, text_of(value))
                elif parameters is not None:
                    raise InvalidInput("a network is defined by its name alone, with no parameters")
                else:
                    definitions[name] = models.held(value) or models.from_json(value, Scope(source))
    return source


def _instances(keys: Mapping[str, Any], source: Source, found: list[Combination]) -> list[Instance]:
    instances = []
    for combination in found:
        try:
            instances.append(
                _large(keys, source, combination) or _instance(Parts(keys, source, combination))
            )
        except RecursionError:
            raise TooLarge("the claim is nested too deeply") from None
        except InvalidInput as error:
            where = ", ".join(f"{name} = {text_of(t)[:20]}" for name, t in combination.values)
            raise type(error)(error.cause + (f" (at {where})" if where else "")) from None
    return instances


def _large(keys: Mapping[str, Any], source: Source, combination: Combination) -> Instance | None:
    """The instance with its fixed shapes left symbolic, if they are large and in formulas."""
    given = (*source.definitions.values(), *keys.values())
    is_formulas = keys["kind"] in ("holds", "matches") and keys.keys().isdisjoint(
        ("family", *TABLES)
    )
    if not is_formulas or any(map(models.is_network, given)):
        return None
    with suppress(InvalidInput):
        parts = Parts(keys, source, combination, is_symbolic=True)
        parts.declare()
        shapes = parts.scope.shapes.values()
        sizes = [prod(t.data if t.op == "num" else 1 for t in shape) for shape in shapes]
        if max(sizes, default=0) > FEW_ENTRIES:
            return _instance(Parts(keys, source, combination, is_symbolic=True))
    return None


def _instance(parts: Parts) -> Instance:
    keys, hint, formulas = parts.keys, None, tuple[Term, ...]()
    at_zero = parts.at_zero()
    if keys.get("of") != "parameters" or "given" in keys:
        parts.declare()
    body = _KINDS[keys["kind"]](parts)
    proposition = _quantified(parts, body)
    about = body.subject if isinstance(body, Count) else body
    if isinstance(about, Possible | LeastWidth) and proposition is body and not about.family.stack:
        hint = parts.hint(about.task)
    elif isinstance(about, Possible | LeastWidth) and "hint" in keys:
        formulas = parts.general_hint(about.task)
    advice = Advice(parts.steps(), outputs=formulas)
    return Instance(proposition, parts.combination.values, at_zero, hint, advice)


def _quantified(parts: Parts, body: Proposition) -> Proposition:
    """The body, for all sizes, parameters and functions if it has any, or is of the logic."""
    scope, given, sizes = parts.scope, parts.given, parts.combination.sizes
    parameters = parts.parameters
    shapes = tuple((name, shape) for name, shape in scope.shapes.items() if scope.is_symbolic(name))
    if not (sizes or given or parameters or scope.functions or shapes or has_logic(body)):
        return body
    if isinstance(body, Holds) and not (
        sizes or scope.functions or shapes or has_logic((body, given))
    ):
        return Holds((*parameters, *body.inputs), body.formula, all_of([*given, body.domain]))
    if isinstance(body, HoldsForAll):
        # What the family does not depend on is a variable of the statement.
        outer = {name for t in terms_in((body.family, body.output_count)) for name in t.free}
        outer = (outer & set(parameters)) | {*scope.sizes, *scope.functions}
        tests = [part for c in given for part in conjuncts(c)]
        inner = [c for c in tests if "member" in c.ops or not c.free <= outer]
        inputs = (*(name for name in parameters if name not in outer), *body.statement.inputs)
        statement = Holds(inputs, body.statement.formula, all_of([*inner, body.statement.domain]))
        body, given = replace(body, statement=statement), tuple(c for c in tests if c not in inner)
        parameters = tuple(name for name in parameters if name in outer)
        if not (sizes or given or parameters or scope.functions or shapes or has_logic(body)):
            return body
    if not isinstance(body, Holds) and "x" in (
        *parameters,
        *scope.functions,
        *(s.name for s in sizes),
    ):
        raise InvalidInput(
            "`x` is kept for inputs and activations; give the other `x` another name"
        )
    return Universal(body, sizes, parameters, scope.functions, given, shapes)


def _possible(parts: Parts) -> Possible:
    return Possible(parts.family(), parts.task())


def _matches(parts: Parts) -> Matches:
    given = parts.outputs("network")
    task = parts.task()
    if parts.stated is None and not all(network.is_named for network in parts.networks):
        texts = (parts.keys.get(key) for key in ("domain", "function", "region", "network"))
        require_one_order(parts.inputs, (text for text in texts if isinstance(text, str)))
    outputs = parts.resolved("network", given)
    with inside("network"):
        require_outputs(outputs, task)
    if task.classifies:
        entries = scores(
            [t.args[0] if is_vector(t) else t for t in outputs], bool(task.classes), parts.at_zero()
        )
        pairs = zip(outputs, entries, strict=True)
        outputs = tuple(vector(t.data[0], t.args[1], s) if is_vector(t) else s for t, s in pairs)
    return Matches(outputs, task)


def _hidden(parts: Parts) -> tuple[Term, ...]:
    with inside("hidden"):
        return tuple(parts.terms(parts.keys["hidden"]))


def _cells(parts: Parts) -> Cells:
    hidden = _hidden(parts)
    return Cells(parts.inputs, hidden, parts.domain)


def _tabulates(parts: Parts) -> Tabulates:
    from uaproof.reading.tables.cells import grid_of  # most claims have no table
    from uaproof.reading.tables.columns import signs_of

    region = parts.condition("region") if "region" in parts.keys else None
    cells = _cells(parts)
    with inside("labels"):
        return Tabulates(cells, signs_of(grid_of(parts.keys["labels"]), len(cells.hidden)), region)


def _dense(parts: Parts) -> Dense:
    with inside("activation"):
        activation = parts.scope.activation(text_of(parts.keys["activation"]))
    if parts.is_any_domain:
        if "inputs" in parts.keys:
            raise InvalidInput('inputs: domain = "any" is about every dimension, so drop this key')
        return Dense(activation, (), TRUE, every_domain=True)
    return Dense(activation, parts.inputs, parts.domain)


def _vnnlib(parts: Parts) -> Holds:
    from uaproof.reading.models.vnnlib import proposition

    given, *others = parts.outputs("network")
    if others or isinstance(given, Term):
        raise InvalidInput("network: expected one network, such as { file = 'model.onnx' }")
    with inside("vnnlib"):
        return proposition(parts.keys["vnnlib"], given.net)


def _holds(parts: Parts) -> Holds | HoldsForAll:
    keys, scope = parts.keys, parts.scope
    if "vnnlib" in keys:
        return _vnnlib(parts)
    if "family" not in keys:
        if "outputs" in keys:
            raise InvalidInput("outputs: in a holds claim it needs a family")
        formula = parts.assertion("formula")
        return Holds(parts.inputs, formula, parts.domain)
    if parts.stated is None:
        raise InvalidInput("a holds claim with a family needs the key `inputs`")
    if "net" in scope.source.definitions:
        raise InvalidInput("define: `net` is the family's network here, so it cannot be defined")
    family, inputs, outputs = parts.family(), parts.stated, parts.count("outputs", 1)
    if any(not t.free <= {*inputs, *parts.outer} for t in family.hidden or ()):
        raise InvalidInput("family: hidden: it uses a variable that is not one of the inputs")
    parts.used = set()
    formula = parts.assertion("formula")
    if "member" not in formula.ops | parts.domain.ops:
        raise InvalidInput("formula: with a family, it must use the network, as in net(x)")
    return HoldsForAll(family, inputs, outputs, Holds(parts.variables(), formula, parts.domain))


def _contains(parts: Parts) -> Contains:
    families = parts.family(), parts.family("other")
    return Contains(*families, parts.inputs, *parts.count_or_term("outputs"))


def _pieces(parts: Parts) -> Pieces | MostPieces:
    if "network" in parts.keys:
        outputs = parts.resolved("network", parts.outputs("network"))
        return Pieces(parts.inputs, outputs, parts.domain)
    found = MostPieces(parts.family(), parts.inputs, parts.domain)
    if parts.stated is None and not parts.used:
        raise InvalidInput("the most pieces of a family depend on its inputs; state inputs")
    return found


def _labellings(parts: Parts) -> Labellings | MostLabellings:
    family = parts.family()
    if "points" in parts.keys:
        if parts.stated is None and not parts.used:
            raise InvalidInput("the most labellings depend on the inputs; state inputs")
        points, count = parts.count_or_term("points")
        return MostLabellings(family, parts.inputs, points, point_count=count)
    if (
        not parts.domain.free & parts.outer
        and not has_logic(parts.domain)
        and not is_listed(parts.domain, parts.inputs)
    ):
        raise InvalidInput("domain: labellings are of finitely many points, as in a, b in {0, 1}")
    return Labellings(family, parts.inputs, parts.domain)


def _parameters(parts: Parts) -> Parameters:
    """The sizes are numbers, or polynomials in the variables that stand for `for` names."""

    def size(key: str, value: Any) -> Term:
        with inside(key):
            t = parts.size(value)
            is_kept = _is_positive_polynomial(t) or parts.is_symbolic(t)
            return t if is_kept else num(whole(t, "it", 1))

    keys = parts.keys
    with inside("family"):
        data = parts.family_keys("family")
    is_listed_by_name = isinstance(keys["inputs"], list | tuple)
    if (is_listed_by_name or "hidden" in data) and "given" not in keys:
        parts.declare()
    is_named = is_listed_by_name and parts.stated
    inputs = num(len(parts.stated or ())) if is_named else size("inputs", keys["inputs"])
    if any(t.free for t in parts.scope.sizes.values()) and data.get("width", 0) != 0:
        family, depth = parts.family(widths=()), size("depth", data.get("depth", 1))
        widths = data["width"] if isinstance(data["width"], list | tuple) else [data["width"]]
        if "any" in widths:
            raise InvalidInput('family: width: parameters are counted at a given width, not "any"')
        if len(widths) > 1 and depth is not ONE:
            raise InvalidInput("depth: it cannot repeat several widths for all sizes")
        blocks = tuple((size("width", width), depth) for width in widths)
    else:
        family = parts.family()
        if None in family.widths or family.stack:
            raise InvalidInput(
                'family: parameters are counted at a given width and depth, not "any"'
            )
        runs = [(width or 0, len(list(run))) for width, run in groupby(family.widths)]
        blocks = tuple((num(width), num(depth)) for width, depth in runs)
    if family.hidden is not None:
        if has_logic(family.hidden) or inputs.free & parts.outer:
            raise InvalidInput("family: hidden: parameters are counted for a fixed list of units")
        inputs = num(len(parts.inputs))  # which must cover the variables of the units
    return Parameters(family, inputs, blocks, size("outputs", keys.get("outputs", 1)))


def _is_positive_polynomial(t: Term) -> bool:
    """Whether a term in the sizes is, by its form, a whole number from 1 wherever they are."""
    for s in subterms(t):
        factors = [s.data] if s.op == "num" else s.data if s.op in ("sum", "mul") else None
        if factors is None and not (s.op == "var" and "#" in s.data):
            return False
        if any(c < 1 or c != int(c) for c in factors or ()):
            return False
    return True


_SUBJECTS: dict[str, Callable[[Parts], Subject]] = {
    "cells": _cells,
    "pieces": _pieces,
    "labellings": _labellings,
    "parameters": _parameters,
}


def _count(parts: Parts, subject: Subject) -> Count:
    def bound(key: str) -> Term | None:
        key = "equals" if "equals" in parts.keys else key
        if key not in parts.keys:
            return None
        with inside(key):
            t = parts.size(parts.keys[key])
            is_kept = parts.is_symbolic(t) or (t.free and all("#" in name for name in t.free))
            return t if is_kept else constant(t)

    return Count(subject, bound("at_least"), bound("at_most"))


_KINDS: dict[str, Callable[[Parts], Proposition]] = {
    "possible": _possible,
    "impossible": lambda parts: Not(_possible(parts)),
    "min-width": lambda parts: _count(parts, LeastWidth(parts.family(), parts.task())),
    "matches": _matches,
    "tabulates": _tabulates,
    "count": lambda parts: _count(parts, _SUBJECTS[parts.keys["of"]](parts)),
    "dense": _dense,
    "not-dense": lambda parts: Not(_dense(parts)),
    "holds": _holds,
    "contains": _contains,
}


def _general(keys: Mapping[str, Any], source: Source, found: list[Combination]) -> Instance | None:
    """The claim with its `for` names left as variables, where it can be read that way."""
    is_formula = keys["kind"] == "holds" and "family" not in keys
    values = {name: [combination.terms[name] for combination in found] for name in found[0].terms}
    if not values or not (is_formula or keys.get("of") == "parameters"):
        return None
    if any(t.op != "num" or t.data.q != 1 for column in values.values() for t in column):
        return None
    least = {name: min(t.data for t in column) for name, column in values.items()}
    try:
        placeholders = Combination({name: var(f"{name}#") for name in values})
        instance = _instance(Parts(keys, source, placeholders))
    except InvalidInput:
        return None
    if isinstance(instance.proposition, Universal):
        return None

    def named(t: Term) -> Term:
        return substitute(t, {f"{name}#": var(name) for name in values})

    p = instance.proposition
    if isinstance(p, Holds):
        powers = [t.args[1] for t in subterms(p.formula, p.domain) if t.op == "pow"]
        if any("#" in name for t in powers for name in t.free) or set(values) & set(p.inputs):
            return None
        since = [compare(var(name), ">=", low) for name, low in least.items()]
        p = Holds((*p.inputs, *values), named(p.formula), all_of([*since, named(p.domain)]))
    elif isinstance(p, Count) and isinstance(s := p.subject, Parameters):
        formulas = (s.family.activation, *(s.family.hidden or ()))
        has_sizes = any("#" in name for t in formulas for name in t.free)
        if has_sizes or min(least.values()) < 1 or not (p.low or p.high):
            return None
        blocks = tuple((named(width), named(depth)) for width, depth in s.blocks)
        subject = Parameters(s.family, named(s.inputs), blocks, named(s.outputs))
        p = Count(subject, p.low and named(p.low), p.high and named(p.high))
    return replace(instance, proposition=p, values=())
