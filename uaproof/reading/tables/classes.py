"""The classes in a column, and which of two is class 1."""

import re
import unicodedata
from typing import Any

from uaproof.errors import InvalidInput
from uaproof.kernel.claims.networks import exact
from uaproof.reading.messages import listing, quote
from uaproof.reading.tables.cells import Cell, Grid

_MISSING = re.compile(r"|na|n/a|<na>|nan|null|-+|[.?…]+|#(n/a|nv|#+|[\w/]+[!?])")
"""What stands for no value, and what a spreadsheet leaves where a formula failed."""
_STRAY_MARKS = "'\"‘’“”.,;"
_DASHES = str.maketrans("−–—", "---")
_OPPOSITES = [
    tuple(pair.split("/"))
    for pair in (
        *("0/1", "-1/1", "-/+", "false/true", "f/t", "no/yes", "n/y", "negative/positive"),
        *("neg/pos", "off/on", "low/high", "absent/present", "outside/inside", "out/in"),
        *("fail/pass", "failed/passed", "failure/success", "reject/accept", "rejected/accepted"),
        *("wrong/right", "nein/ja", "falsch/wahr", "non/oui", "faux/vrai", "no/si", "no/sí"),
        *("falso/verdadero", "nee/ja", "não/sim", "✗/✓", "zero/one", "minus/plus", "below/above"),
        *("inactive/active", "incorrect/correct", "invalid/valid", "disabled/enabled"),
    )
]
"""Pairs that say which is class 0 and which is class 1."""
_SIDES = {word: side for pair in _OPPOSITES for side, word in enumerate(pair)}
_PLAIN = ("0", "1", "false", "true", "no", "yes")
"""Words that have their side opposite any other of them."""


def _folded(cell: Cell) -> str:
    return unicodedata.normalize("NFC", str(cell)).casefold().translate(_DASHES)


def _look(text: str) -> str:
    """What two spellings of a class share. The case of a lone letter tells two classes apart."""
    visible = "".join(c for c in text if unicodedata.category(c) != "Cf")
    word = visible.strip(_STRAY_MARKS) or visible
    return word if len(word) == 1 and word.isalpha() else _folded(word)


def distinct(grid: Grid, index: int) -> list[Cell]:
    """The classes in a column, sorted: numbers by value, then names."""
    column = grid.columns[index]
    if isinstance(column, list):
        # An exact number is slow to hash, and cells with the same text are one object.
        found = set({id(cell): cell for cell in column}.values())
    else:
        found = set(map(exact, set(column.tolist())))
    numbers = sorted(cell for cell in found if not isinstance(cell, str))
    texts = sorted(cell for cell in found if isinstance(cell, str))

    def error(text: str, cause: str) -> InvalidInput:
        row = [str(cell) for cell in column].index(text)
        return InvalidInput(f"{grid.place(row)}: the class {cause}")

    spellings: dict[str, str] = {}
    for text in texts:
        is_sign = set(_folded(text)) == {"-"} and "+" * len(text) in texts
        if _MISSING.fullmatch(_folded(text)) and not is_sign:
            raise error(text, "is missing")
        if (twin := spellings.setdefault(_look(text), text)) != text:
            raise error(text, f"{quote(text)} is also spelled {quote(twin)}")
    if texts and numbers in ([0, 1], [-1, 1]):
        advice = "write every class as a number, or every one as a name"
        raise error(texts[0], f"{quote(texts[0])} may be a slip among two numbers; {advice}")
    return [*numbers, *texts]


def two_classes(grid: Grid, index: int) -> tuple[Any, str | None]:
    """The column as 0 and 1, and the name of class 1 if the cells are not such numbers already."""
    found, column = distinct(grid, index), grid.columns[index]
    spelt = set(map(str, found))
    is_plain = spelt <= {"0", "1"} or spelt <= {"-1", "1"}
    if is_plain and not isinstance(column, list):
        return (column > 0).astype(float), None
    one = _class_one(found, f"column {index + 1}")
    cells = column if isinstance(column, list) else map(exact, column.tolist())
    bits = [int(type(cell) is type(one) and cell == one) for cell in cells]
    return bits, None if is_plain or one is None else str(one)


def _class_one(found: list[Cell], place: str) -> Cell | None:
    words, shown = list(map(_folded, found)), listing(map(str, found))
    if len(found) > 2:
        raise InvalidInput(f"{place} has {shown}, but an output of its own takes two classes")
    if len(found) == 1 and words[0] not in _SIDES:
        raise InvalidInput(f"{place} has only the class {shown}; write it as 0 or 1")
    is_pair = any(set(words) == set(pair) for pair in _OPPOSITES)
    if len(found) == 1 or is_pair or set(words) <= set(_PLAIN):
        if len({_SIDES[word] for word in words}) < len(found):
            raise InvalidInput(f"{place} has {shown}, which mean the same; use one spelling")
        return next((cell for cell, word in zip(found, words, strict=True) if _SIDES[word]), None)
    for cell, word, other in zip(found, words, reversed(words), strict=True):
        if re.fullmatch(rf"(not|non|no)[-_ ]?{re.escape(word)}", other) and len(word) > 2:
            return cell
    return max(found, key=str) if str in map(type, found) else found[1]  # as scikit-learn sorts
