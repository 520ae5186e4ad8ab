"""Which keys each kind of claim takes. No formula is read here."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from uaproof.errors import InvalidInput
from uaproof.reading.messages import inside, one_of, quote, suggestion

ABOUT = ("name", "says", "source", "expect", "timeout", "confirm")
"""Keys that are no part of what is claimed."""
TARGETS = ("labels", "region", "values", "function")
TABLES = ("labels", "values")
BOUNDS = ("equals", "at_least", "at_most")

_HYPOTHESES = ("for", "given", "functions")
_COMMON = (*ABOUT, "kind", "define", "at_zero", "inputs", *_HYPOTHESES, "steps", "uses")
_TASK = (*TARGETS, "domain", "within", "norm", "outputs")

# For each kind, or each thing to count: the keys that it needs, and those that it may have.
_KINDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "possible": (("family",), (*_TASK, "hint")),
    "impossible": (("family",), _TASK),
    "min-width": (("family",), (*_TASK, *BOUNDS, "hint")),
    "matches": (("network",), (*_TASK, "edges")),
    "tabulates": (("hidden", "labels"), ("region", "domain")),
    "count": (("of",), BOUNDS),
    "dense": (("activation", "domain"), ()),
    "not-dense": (("activation", "domain"), ()),
    "holds": (("formula",), ("domain", "smooth", "family", "outputs")),
    "contains": (("family", "other", "inputs"), ("outputs",)),
}
_COUNTS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "cells": (("hidden",), ("domain",)),
    "pieces": ((), ("network", "family", "domain")),
    "labellings": (("family",), ("domain", "points")),
    "parameters": (("family", "inputs"), ("outputs",)),
}
_VNNLIB = ("network", "vnnlib")
"""What a holds claim may have in place of a formula and a domain."""
KINDS = tuple(_KINDS)
KEYS = frozenset(_COMMON + _VNNLIB).union(
    *(a + b for a, b in (*_KINDS.values(), *_COUNTS.values()))
)
FAMILY = ("activation", "width", "depth", "hidden", "skip", "bias", "output_bias", "weights")


def in_order(keys: Mapping[str, Any]) -> list[str]:
    """One order for the keys of a claim, however they came: `kind`, and the rest by name."""
    return sorted(keys, key=lambda key: (key != "kind", key))


def _refuse_lists_in_text(table: Mapping[str, Any]) -> None:
    """Layers as in 3-2 or 3×2, and units with a line each, would read as one formula."""
    width, hidden = table.get("width"), table.get("hidden")
    if isinstance(width, str) and re.fullmatch(r"[0-9]+((-| ?× ?)[0-9]+)+", width.strip()):
        raise InvalidInput("width: write the layers as a list, as in [3, 2]")
    if isinstance(hidden, str) and re.search(r"[\w)][ \t\r]*\n\s*[-−(\w]", hidden):
        raise InvalidInput(
            "hidden: each line may be a unit; write a list, or end a line with an operator"
        )


def check(keys: Mapping[str, Any]) -> None:
    """Refuse an unknown key, one that the kind does not use, and a missing one."""
    for key in keys:
        if key not in KEYS:
            advice = "; it belongs in family" if key in FAMILY else ""
            advice = advice or suggestion(key, sorted(KEYS | {"corrected"} - {key}))
            raise InvalidInput(f"unknown key {quote(key)}{advice}")
    for table in (keys, keys.get("family"), keys.get("other")):
        _refuse_lists_in_text(table if isinstance(table, Mapping) else {})
    title, needed, optional = _expected(keys)
    for key in keys:
        if key not in (*_COMMON, *needed, *optional):
            advice = "; it belongs in family" if key in FAMILY and "family" in needed else ""
            unused = [k for k in (*needed, *optional) if k not in keys]
            advice = advice or suggestion(key, unused)
            advice = advice or f"; it takes {', '.join(needed + optional)}"
            raise InvalidInput(f"{key}: {title} does not use this key{advice}")
    for key in needed:
        if key not in keys:
            raise InvalidInput(f"{title} needs the key {quote(key)}")
    if "function" in optional:
        _exactly_one(keys, TARGETS, title)
    elif keys.get("of") == "pieces":
        _exactly_one(keys, ("network", "family"), title)
    elif keys.get("of") == "labellings":
        _exactly_one(keys, ("domain", "points"), title)
    if "equals" in keys and ("at_least" in keys or "at_most" in keys):
        raise InvalidInput("equals: it cannot go with at_least or at_most")


def _expected(keys: Mapping[str, Any]) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    """What to call the claim in a message, the keys that it needs, and those that it may have."""
    if "kind" not in keys:
        raise InvalidInput(f"the claim needs a kind: {', '.join(KINDS)}")
    with inside("kind"):
        kind = one_of(keys["kind"], KINDS)
    needed, optional = _KINDS[kind]
    if kind == "holds" and "vnnlib" in keys:
        if "inputs" in keys:
            raise InvalidInput("inputs: a VNN-LIB property declares its own")
        return "a claim with a VNN-LIB property", _VNNLIB, ()
    if kind != "count":
        return f"a claim of kind {kind}", needed, optional
    if "of" not in keys:
        raise InvalidInput(f"a count needs the key `of`: {', '.join(_COUNTS)}")
    with inside("of"):
        subject = one_of(keys["of"], _COUNTS)
    also_needed, also_optional = _COUNTS[subject]
    return f"a count of {subject}", needed + also_needed, optional + also_optional


def _exactly_one(keys: Mapping[str, Any], choices: tuple[str, ...], title: str) -> None:
    if sum(key in keys for key in choices) != 1:
        raise InvalidInput(f"{title} needs exactly one of the keys {', '.join(choices)}")


def _number(value: Any) -> Any:
    """A setting's value. For a plain one, the caller of a worker need not load the kernel."""
    if type(value) in (int, float):
        return value
    from uaproof.reading.numbers import rational

    return rational(value)


def tie(value: Any) -> int | None:
    """The value of `at_zero`."""
    if value is None:
        return None
    if isinstance(value, bool) or (found := _number(value)) not in (0, 1):
        raise InvalidInput("it is 0 or 1")
    return int(found)


def seconds_in(value: Any) -> float:
    """The value of `timeout`."""
    with suppress(InvalidInput):
        if 0 < (found := _number(value)) < 10**7:
            return float(found)
    raise InvalidInput("timeout: expected a number of seconds, above 0 and below 10 million")


def flag(keys: Mapping[str, Any], key: str, default: bool) -> bool:
    value = keys.get(key, default)
    if not isinstance(value, bool):
        raise InvalidInput(f"{key}: it is true or false")
    return value
