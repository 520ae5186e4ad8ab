"""Keys that stand alone, with the files that they name inlined.

This runs in the caller of a worker, so a claim of plain text must not load the kernel here.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from uaproof.errors import InvalidInput
from uaproof.reading.files import disk
from uaproof.reading.formulas import names
from uaproof.reading.keys import ABOUT, TABLES, flag
from uaproof.reading.messages import inside, only_keys, quote
from uaproof.reading.models import compressed


class Named(NamedTuple):
    """A file that a claim names: a table, a property, or else a network."""

    path: Path
    is_table: bool
    fold_batch_norm: bool = False
    sheet: str | None = None
    is_property: bool = False


Loader = Callable[[Named], Any]

TABLE_FILES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".md", ".markdown", ".xlsx")


def contents(file: Named) -> Any:
    if file.is_table:
        if (suffix := file.path.suffix.lower()) not in TABLE_FILES:
            raise InvalidInput(f"a table's file ends in {', '.join(TABLE_FILES)}")
        if suffix == ".xlsx":
            from uaproof.reading.tables.workbooks import sheet_text

            return sheet_text(disk.read_bytes(file.path), file.sheet)
        if file.sheet is not None:
            raise InvalidInput("only an .xlsx file has sheets")
        text = disk.table_text(disk.read_bytes(file.path))
        if suffix in (".md", ".markdown"):
            from uaproof.reading.tables.cells import without_prose

            return without_prose(text)
        return text
    if file.is_property:
        if compressed.ending(file.path) != ".vnnlib":
            raise InvalidInput("a property's file ends in .vnnlib or .vnnlib.gz")
        return compressed.read_text(file.path)
    from uaproof.reading.models.files import read  # it brings in the grammar

    return read(file.path, file.fold_batch_norm)


def inline(keys: Mapping[str, Any], folder: str | Path, load: Loader = contents) -> dict[str, Any]:
    """The keys with each { file = ... } or path replaced by its contents, and with only the
    definitions that they use."""

    def resolve(value: Any, is_table: bool = False, is_property: bool = False) -> Any:
        if isinstance(value, list) and not is_table:
            return [resolve(part) for part in value]
        fold, sheet = False, None
        if isinstance(value, Mapping) and "file" in value:
            known = ["file", "sheet"] if is_table else ["file", "fold_batch_norm"]
            data = only_keys(value, known[:1] if is_property else known, "{ file = 'name' }")
            value, fold = data["file"], flag(data, "fold_batch_norm", False)
            if not isinstance(sheet := data.get("sheet"), str | None):
                raise InvalidInput("sheet: expected its name, in quotes")
            if not isinstance(value, str | os.PathLike):
                raise InvalidInput("file: expected a path")
        elif not isinstance(value, os.PathLike):
            return value
        try:
            return load(Named(Path(folder, value), is_table, fold, sheet, is_property))
        except InvalidInput as error:
            line = f", line {error.line}" if error.line else ""
            raise type(error)(f"{quote(os.fspath(value))}{line}: {error.cause}") from None

    found = {key: value for key, value in keys.items() if value is not None}
    for key in (*TABLES, "network", "function", "hint", "vnnlib"):
        if key in found:
            with inside(key):
                found[key] = resolve(found[key], key in TABLES, key == "vnnlib")
    if isinstance(definitions := found.get("define"), Mapping):
        with inside("define"):
            found["define"] = _used(found, definitions, resolve)
        if not found["define"]:
            del found["define"]
    return found


def _used(
    keys: Mapping[str, Any], definitions: Mapping[str, Any], resolve: Callable[[Any], Any]
) -> dict[str, Any]:
    headings = {key: names.heading(key) for key in definitions}
    by_word = defaultdict[str, list[str]](list)
    for name, key in zip(names.distinct(h[0] for h in headings.values()), headings, strict=True):
        by_word[names.look(name)].append(key)  # `build` refuses θ beside a defined theta
        by_word[f"{name}("].append(key)
        if headings[key][1] is None and not _is_model(definitions[key]):
            by_word[f"{names.look(name)}_"].append(key)
        for stem, indices in names.splits(name):
            if all(map(str.isdigit, indices)):
                by_word[f"{names.look(stem)}["].append(key)
    prose = (*ABOUT, *TABLES, "kind", "of", "norm", "define", "vnnlib", "uses")
    waiting = {word for key, value in keys.items() if key not in prose for word in words_in(value)}
    found: dict[str, Any] = {}
    while waiting:
        for key in (key for use in _uses(waiting.pop()) for key in by_word.pop(use, ())):
            if key not in found:
                found[key] = resolve(definitions[key])
                waiting |= set(words_in(found[key]))
    return {key: found[key] for key in definitions if key in found}


def _is_model(value: Any) -> bool:
    if isinstance(value, str | int | Decimal | Mapping | os.PathLike):
        return isinstance(value, Mapping | os.PathLike)
    from uaproof.reading.models.layers import is_network

    return is_network(value)


def _uses(word: str) -> Iterator[str]:
    """The definitions that a word may depend on: "w" for w in any spelling, "w_" for a value w,
    "w[" for w1, w2 and so on, and "f(" for the f that a built-in F or σ would pass over."""
    if word.endswith("["):
        yield f"{names.look(word[:-1])}["
        return
    yield names.look(word)
    if word == "pi":  # which may be p[i]
        yield "p_"
    if word == "σ" or (len(word) > 2 and not word.islower()):
        yield "sigmoid(" if word == "σ" else f"{word.lower()}("
    for stem, indices in names.splits(word):
        yield f"{names.look(stem)}_"
        if not all(map(str.isdigit, indices)):
            yield f"{names.look(stem)}["
            yield from (f"{names.look(index)}_" for index in indices)


def words_in(value: Any) -> Iterator[str]:
    """The names in any formula within a value, and "w[" where w has an index."""
    if isinstance(value, str):
        yield from (words := names.words(value))
        yield from (f"{word}[" for word in words if "[" in value)
        for letter, digits in re.findall(r"[0-9.]([eE])(?:[-+−]|([0-9]+))", value):
            yield letter + digits  # `build` refuses 2e1 beside a defined e1
    elif isinstance(value, Mapping):
        for part in value.values():
            yield from words_in(part)
    elif isinstance(value, list | tuple):
        for part in value:
            if not isinstance(part, int | float | Decimal):
                yield from words_in(part)
    elif hasattr(value, "free") or hasattr(value, "free_symbols"):  # our term, or sympy's
        from uaproof.reading.formulas.spelling import text_of

        yield from names.words(text_of(value))
