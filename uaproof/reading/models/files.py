"""Networks from model files."""

import json
from decimal import Decimal, DecimalException
from os import PathLike
from pathlib import Path
from typing import Any

from uaproof.errors import InvalidInput, TooLarge
from uaproof.reading.formulas import names
from uaproof.reading.models import compressed
from uaproof.reading.models.imported import Imported
from uaproof.reading.models.layers import imported, read_json


def load(path: str | PathLike[str], fold_batch_norm: bool = False) -> Imported:
    """A network from a JSON or ONNX file."""
    found = read(Path(path), fold_batch_norm)
    try:
        return imported(found) or read_json(found)
    except InvalidInput as error:
        raise type(error)(error.cause, str(path)) from None


def read(path: Path, fold_batch_norm: bool = False) -> Any:
    """What a model file holds: its network, or layers whose formulas may use a claim's names."""
    if (ending := compressed.ending(path)) == ".onnx":
        from uaproof.reading.models.onnx_file import read_onnx  # it needs numpy

        return read_onnx(path, fold_batch_norm)
    if ending != ".json":
        raise InvalidInput("a network file ends in .json or .onnx, and then perhaps .gz", str(path))
    text = compressed.read_text(path)
    try:
        data = json.loads(text, parse_float=Decimal, object_pairs_hook=_without_repeats)
        if not isinstance(data, dict) or not data.keys() & {"layers", "nodes"}:
            raise InvalidInput('expected a network such as {"layers": [...]}')
        data.pop("comment", None)
        return data if "layers" in data else read_json(data)
    except json.JSONDecodeError as error:
        raise InvalidInput(f"it is not JSON: {error.msg}", str(path), error.lineno) from None
    except InvalidInput as error:
        raise type(error)(error.cause, str(path)) from None
    except (ValueError, DecimalException, RecursionError):
        raise TooLarge("a number is too long, or the nesting too deep", str(path)) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    names.distinct(key for key, _ in pairs)
    return dict(pairs)
