"""The characters of a formula, as numbers, names, keywords and symbols."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from uaproof.errors import InvalidInput
from uaproof.reading.formulas.names import KEYWORDS, NAME, NUMBER, SUPERSCRIPTS, spelled
from uaproof.reading.messages import quote


class Token(NamedTuple):
    kind: str
    """number, name, quoted, superscript or end; else the keyword or symbol itself."""
    text: str
    at: int


_SYMBOLS = {
    "**": "^", "=": "==", "%": "mod", "−": "-", "–": "-", "×": "·", "⋅": "·", "∙": "·", "∗": "*",
    "÷": "/", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "∈": "in", "¬": "not",
    "∧": "and", "∨": "or", "⊕": "xor", "⇒": "implies", "′": "'", "’": "'", "⟹": "implies",
    "⇔": "iff", "⟺": "iff", "∀": "forall", "∃": "exists", "‐": "-", "‑": "-", "≦": "<=",
    "≧": ">=", "＋": "+", "－": "-", "＝": "==", "＜": "<", "＞": ">", "（": "(", "）": ")",
    "==>": "implies", "<=>": "iff", "<==>": "iff", "↔": "iff", "…": "...",
}  # fmt: skip
_TOKEN = re.compile(
    rf"(?P<number>{NUMBER})|(?P<superscript>[{SUPERSCRIPTS}]+)|(?P<name>[∞ℝℤ]|{NAME})"
    rf"|`(?P<quoted>{NAME})`|\*\*|->|<==?>|==>|[<>=!]=|\.\.\.?|\S"
)
_LETTERS = {"∞": "inf", "ℝ": "reals", "ℤ": "integers"}
FRACTIONS = "½⅓⅔¼¾⅕⅛"
_NO_INTERVAL = "this may be meant as an interval; write [0, 1], or {0..1} for whole numbers"
_MISTAKES = {
    re.compile(r"(?<=[0-9])–(?=[0-9])"): "a dash between digits has two readings; write - or ..",
    re.compile("(?<![<=])=>"): "=> has two readings; write implies or >=",
    re.compile("ᵀ"): "write transpose(W), dot(w, x) or outer(x, y), or ^T for a power",
    re.compile(r"(?<=[0-9])% *[-+−]"): "% is the remainder; write /100 for a percentage",
    re.compile(rf"(?<=[<>=≤≥]) *[01] +(?!(?:{'|'.join(sorted(KEYWORDS))})\b)\w+ *[<>≤≥]"): (
        "this may be two conditions; write and between them, or * to multiply"
    ),
    re.compile(r"(?<![\w.])[0-9]+\.\([0-9]+\)"): (
        "this may be a repeating decimal; write a fraction, or * to multiply"
    ),
    re.compile(r"(?<![\w\])])\[ *-?[0-9.]+( +-[0-9.]+)+ *\]"): (
        "this has two readings; write commas between entries, or a space after each minus"
    ),
    re.compile(r"\.[0-9]+ *\.\.(?!\.)|\.\. *-?[0-9]+\.[0-9]"): _NO_INTERVAL,
    re.compile(r"(?<!for )\b[t-z] *(in|∈) *[0-9]+ *\.\."): _NO_INTERVAL,
    re.compile(r"(?<![_^])\{ *[0-9]+-[0-9]+ *\}"): "a range is written {1..5}",
    re.compile(r"_\{(?![A-Za-z0-9]+\})"): "write an index such as x[i + 1] or W[i, j] in brackets",
}
_JOINING = ("for", "at")
"""These are keywords only before a name."""


def _scanned(text: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(text):
        kind = found.lastgroup
        word = found[kind or 0]
        if kind in ("name", "quoted"):
            try:
                word = _LETTERS.get(word) or spelled(word)
            except InvalidInput as error:
                raise InvalidInput(f"{place(text, found.start())}: {error.cause}") from None
        if kind is None and word in FRACTIONS:
            kind = "number"
        if kind is None or (kind == "name" and word in KEYWORDS):
            kind = _SYMBOLS.get(word, word)
        yield Token(kind, word, found.start())
    yield from [Token("end", "", len(text))] * 2


def tokens(text: str) -> list[Token]:
    """The last two are `end`, so that a parser can look ahead."""
    for mistake, cause in _MISTAKES.items():
        if match := mistake.search(text):
            raise InvalidInput(f"{place(text, match.start())}: {cause}")
    for variant, plain in ("ϵε", "ϑθ", "ϕφ", "ϱρ"):
        if variant in text and plain in text:
            cause = f"{quote(variant)} and {quote(plain)} are one letter here; use one spelling"
            raise InvalidInput(f"{place(text, text.index(variant))}: {cause}")
    found = list(_scanned(text))
    for i, (word, following) in enumerate(pairwise(found)):
        if word.text in _JOINING and word.kind == "name" and following.kind in ("name", "quoted"):
            found[i] = word._replace(kind=word.text)
    return found


def place(text: str, at: int) -> str:
    """Where an offset is, for a message."""
    row, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    return f"line {row}, column {column}" if "\n" in text.strip() else f"column {column}"
