"""A claim's keys as JSON, for a certificate."""

from collections.abc import Mapping
from typing import Any

from uaproof.reading.files.standalone import words_in
from uaproof.reading.formulas import names, spelling
from uaproof.reading.keys import TABLES, in_order
from uaproof.reading.messages import inside
from uaproof.reading.models import layers as models
from uaproof.reading.tables import cells

_NAMES = ("inputs", "smooth", "functions")
"""Keys that hold names, for which sympy's symbols and functions may stand."""


def to_json(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Keys that `build` accepts, as JSON from which it builds the same claim.

    The order in which they were given leaves no trace, except under `define` and `for`.
    """
    redefined = {
        names.heading(name)[0] for key in ("define", "for") for name in keys.get(key) or ()
    }
    found: dict[str, Any] = {}
    for key in in_order(keys):
        value = keys[key]
        if value is None or key == "uses":  # the evidence holds the proofs of the lemmas
            continue
        with inside(key):
            if key in TABLES and not isinstance(value, str):
                found[key] = cells.rows_json(value)
            elif key in ("define", "for") and isinstance(value, Mapping):
                found[key] = {name: _plain(part, redefined) for name, part in value.items()}
            elif key in _NAMES and isinstance(value, list | tuple):
                found[key] = [getattr(name, "name", name) for name in value]
            elif key in ("smooth", "functions"):
                found[key] = getattr(value, "name", value)
            else:
                found[key] = _plain(value, redefined)
    return found


def _plain(value: Any, redefined: set[str]) -> Any:
    """A value as JSON. A finished network says so if the claim has `redefined` a name in it."""
    if value is None or isinstance(value, str | bool):
        return value
    if net := models.held(value):
        data = models.to_json(value, packs=True)
        if not models.names_inputs(value):
            data["inputs"] = len(net.inputs)
        formulas = [spelling.activation_text(t) for t in net.formulas]
        return data | {"built_in": True} if redefined & set(words_in(formulas)) else data
    if isinstance(value, Mapping):
        return {
            key: list(map(models.layer_as_written, value[key]))
            if key == "layers"
            else _plain(value[key], redefined)
            for key in in_order(value)
        }
    if isinstance(value, list | tuple | range):
        return [_plain(part, redefined) for part in value]
    if isinstance(value, int) and abs(value) < 2**53:
        return value
    return spelling.text_of(value)
