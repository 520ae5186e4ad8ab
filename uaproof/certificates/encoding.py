"""Certificates as JSON: flat lists of terms and steps, each entry using only earlier ones."""

import re
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from functools import cache, partial
from typing import Any, Literal

import msgspec
from flint import fmpq

from uaproof.certificates.names import step_class, wire_name
from uaproof.errors import InvalidInput, Rejected
from uaproof.kernel.check import Certificate
from uaproof.kernel.claims.graphs import Model
from uaproof.kernel.claims.networks import Matrix
from uaproof.kernel.claims.propositions import Claim, terms_in
from uaproof.kernel.core import limits
from uaproof.kernel.core.grammar import require_node
from uaproof.kernel.core.logic import Sort
from uaproof.kernel.core.steps import Step, require
from uaproof.kernel.core.terms import FOLDS, Term, make, rewrite, subterms


def models_of(claim: Claim | None) -> list[Model]:
    """The given networks of a claim. A `net` term names one by its place here."""
    propositions = tuple(instance.proposition for instance in claim.instances) if claim else ()
    return list(dict.fromkeys(t.data[0] for t in terms_in(propositions) if t.op == "net"))


def encode(certificate: Certificate, claim: Claim | None = None) -> dict[str, Any]:
    """A network that is not among the claim's is written out as a formula."""
    models = cache(partial(models_of, claim))
    terms: dict[Term, int] = {}
    steps: dict[Step, int] = {}
    out: dict[str, list[Any]] = {"terms": [], "steps": []}

    def nameable(t: Term) -> Term:
        model, output = t.data
        return t if model in models() else model.unfolded(t.args)[output]

    def plain(value: Any) -> Any:
        if isinstance(value, Term):
            value = rewrite(value, "net", nameable)
            for t in () if value in terms else subterms(value):
                if t not in terms:
                    terms[t] = len(terms)
                    data = (models().index(t.data[0]), t.data[1]) if t.op == "net" else t.data
                    out["terms"].append([t.op, [terms[a] for a in t.args], plain(data)])
            return terms[value]
        if isinstance(value, Step):
            return steps[value]
        if isinstance(value, fmpq):
            return str(value)
        if isinstance(value, Matrix):
            return plain(value.rows)
        if isinstance(value, dict):
            return {key: plain(part) for key, part in value.items()}
        if isinstance(value, tuple | list):
            return [plain(part) for part in value]
        return plain(_fields(value)) if is_dataclass(value) else value

    stack = list(_steps_in(_fields(certificate)))
    while stack:
        if waiting := [s for s in _steps_in(_fields(stack[-1])) if s not in steps]:
            stack += reversed(waiting)
        elif (step := stack.pop()) not in steps:
            steps[step] = len(steps)
            out["steps"].append({"rule": wire_name(type(step)), **plain(_fields(step))})
    return {**plain(certificate), **out}


def _fields(value: Any) -> dict[str, Any]:
    return {f.name: getattr(value, f.name) for f in fields(value) if f.init}


def _steps_in(value: Any) -> Iterator[Step]:
    if isinstance(value, Step):
        yield value
    elif isinstance(value, dict | tuple | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _steps_in(part)
    elif is_dataclass(value):
        yield from _steps_in(_fields(value))


_RATIONAL = re.compile(r"-?[0-9]+(/[1-9][0-9]*)?")
_DATA: dict[str, Any] = {
    "num": fmpq,
    "var": str,
    "sum": tuple[fmpq, ...],
    "mul": tuple[int, ...],
    "cmp": Literal[1, 2, 3, 4, 5, 6],
    "step": Literal[0, 1] | None,
    "smooth": tuple[str, int],
    "diff": tuple[str, int],
    "limit": tuple[str, Literal["", "+", "-", "inf", "-inf"]],
    "integral": tuple[str],
    "continuous": tuple[str],
    "apply": str,
    "net": tuple[int, int],
    "forall": tuple[str, Sort],
    **dict.fromkeys([*FOLDS, "iterate", "nth_diff", "lambda"], tuple[str]),
}


def decode(data: Any, claim: Claim | None = None) -> Certificate:
    """Read what `encode` wrote, into well-typed terms and steps. Raises Rejected."""
    tables: dict[type, list[Any]] = {Term: [], Step: []}
    models = cache(partial(models_of, claim))

    def convert(value: Any, kind: Any) -> Any:
        return msgspec.convert(value, kind, dec_hook=custom)

    def custom(kind: type, value: Any) -> Any:
        if kind is fmpq:
            fits = isinstance(value, str) and len(value) < limits.NUMBER_BITS
            require(fits and _RATIONAL.fullmatch(value), "not a rational number")
            return fmpq(value)
        if kind is Matrix:
            return Matrix(convert(value, list[list[fmpq]]))
        require(type(value) is int and 0 <= value < len(tables[kind]), "no such earlier entry")
        return tables[kind][value]

    try:
        for op, args, label in convert(data["terms"], list[tuple[str, Any, Any]]):
            parts = convert(args, tuple[Term, ...]), convert(label, _DATA.get(op))
            tables[Term].append(_term(op, *parts, models))
        for entry in convert(data["steps"], list[dict[str, Any]]):
            tables[Step].append(convert(entry, step_class(convert(entry["rule"], str))))
        certificate: Certificate = convert(data, Certificate)
    except (msgspec.ValidationError, InvalidInput, KeyError, TypeError, RecursionError) as error:
        raise Rejected(f"the certificate is malformed: {error}") from error
    return certificate


def _term(op: str, args: tuple[Term, ...], data: Any, models: Callable[[], list[Model]]) -> Term:
    if op == "net":
        place, output = data
        require(0 <= place < len(models()), "no such network")
        data = models()[place], output
    require_node(op, args, data)
    return make(op, args, data)
