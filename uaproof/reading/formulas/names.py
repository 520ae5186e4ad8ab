"""Names: how they are spelled and ordered, and which need no declaration."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from uaproof.errors import InvalidInput
from uaproof.reading.messages import quote

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ"
_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
_FOLDED = re.compile("[𝐴-𝑧ℎ𝛢-𝜛０-９Ａ-Ｚａ-ｚµϵϑϕϱℓ]")
"""Italic and full-width letters and variant Greek ones, which are read as the plain letters. Bold,
script and other styles are not: a text uses them for other things than the plain letter."""
NUMBER = r"(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?"
NAME = (
    rf"π|[^\W\d{SUPERSCRIPTS}{_SUBSCRIPTS}π¼-¾⅐-⅞][^\W{SUPERSCRIPTS}π¼-¾⅐-⅞]*"
    r"(?:(?<=_)\{[A-Za-z0-9]+\})?"
)
KEYWORDS = frozenset({"and", "or", "xor", "not", "implies", "iff", "in", "mod"})

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
_GREEK = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _GREEK_NAMES.split(), strict=True))
_SPELLED_OUT = _GREEK | {c.upper(): name.title() for c, name in _GREEK.items()} | {"eps": "epsilon"}
_HOMOGLYPHS = str.maketrans(
    "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο" "АВЕКМНОРСТХаеорсухіјѕ", "ABEZHIKMNOPTYXo" "ABEKMHOPCTXaeopcyxijs"
)  # fmt: skip
"""Greek and Cyrillic letters that are drawn like Latin ones."""
_STEMS = "|".join([*_GREEK.values(), *map(str.title, _GREEK.values()), "eps", r"[^\W\d_]"])
_VARIABLE = re.compile(rf"({_STEMS})([0-9]*(?:_[^\W_]+)*)")
_WORDS = re.compile(rf"{NUMBER}|({NAME})")
_PRODUCT = re.compile(r"_[0-9]+[^\W\d_]|_[i-n][^\W\d_]_")
_NAME = re.compile(NAME)


def spelled(name: str) -> str:
    """The one spelling of a name that matches NAME: x₁ is x1, pᵢ and p_{i} are p_i, 𝑥 is x."""
    name = name.replace("{", "").removesuffix("}")
    if name.isascii():
        return name
    stem = name.rstrip(_SUBSCRIPTS)
    below = unicodedata.normalize("NFKC", name[len(stem) :])
    stem = _FOLDED.sub(lambda c: unicodedata.normalize("NFKC", c[0]), stem)
    for c in unicodedata.normalize("NFC", stem):
        if c in _SUBSCRIPTS:
            raise InvalidInput(f"a subscript must end the name {quote(name)}; write * to multiply")
        is_letter = unicodedata.category(c) in ("Lu", "Ll", "Lo") or c in "ー々"
        if not c.isascii() and not (is_letter and unicodedata.is_normalized("NFKC", c)):
            title = unicodedata.name(c, "unnamed").lower()
            raise InvalidInput(f"{quote(c)} ({title}) cannot be in a name; use a plain letter")
    stem = unicodedata.normalize("NFC", stem)
    is_joined = not below or (below.isdigit() and not stem[-1].isdigit())
    return "pi" if stem + below == "π" else stem + ("" if is_joined else "_") + below


def lowered(superscript: str) -> str:
    """A superscript as a formula: ²ⁿ⁺¹ is 2*n+1."""
    plain = unicodedata.normalize("NFKC", superscript)
    return re.sub(r"(?<=[\w)])(?=[A-Za-z(])", "*", plain)


def declared(name: object) -> str:
    """A name that a user gives to an input, a size or a definition."""
    if isinstance(name, str) and _NAME.fullmatch(name.strip()):
        plain = spelled(name.strip())
        if plain not in KEYWORDS and _NAME.fullmatch(plain):
            return plain
    raise InvalidInput(f"{quote(name)} cannot be a name; use a letter, then letters, digits or _")


@lru_cache(maxsize=4096)
def heading(key: object) -> tuple[str, tuple[str, ...] | None]:
    """The name of a definition, and its parameters if it is a function."""
    parts = re.fullmatch(r"([^()]*)\(([^()]*)\)\s*", key) if isinstance(key, str) else None
    if parts is None:
        return declared(key), None
    return declared(parts[1]), distinct(map(declared, parts[2].split(",")))


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    seen: dict[str, None] = {}
    for name in names:
        if name in seen:
            raise InvalidInput(f"{quote(name)} is there twice")
        seen[name] = None
    return tuple(seen)


def words(text: str) -> set[str]:
    """Every name in a formula, found without parsing it."""
    found = {word for word in _WORDS.findall(text) if word}
    if text.isascii() and "_{" not in text:
        return found
    raised = {lowered(c) for c in set(text) & set(SUPERSCRIPTS)}
    plain = set(filter(str.isalpha, raised))
    for word in found:
        with suppress(InvalidInput):  # reading the formula reports it, with its place
            plain.add(spelled(word))
    return plain


@lru_cache(maxsize=4096)
def is_variable(name: str) -> bool:
    """Whether it may be a variable without being declared. w_1x_1 may be a product."""
    return _VARIABLE.fullmatch(name) is not None and not _PRODUCT.search(name)


def written(name: str) -> str:
    """The name as a formula has it: in backquotes, unless it reads as a variable without."""
    name = declared(name)
    return name if is_variable(name) and name not in ("e", "pi") else f"`{name}`"


def factors(name: str) -> list[str]:
    """The variables of which an unknown name such as xy or w1x1 may be the product."""
    found = re.findall(rf"(?:{_STEMS})(?:_?[0-9]+|_[i-n])?", name[:40])
    return found if "".join(found) == name and len(found) <= 3 else []


@lru_cache(maxsize=4096)
def look(name: str) -> str:
    """What is the same for names that a reader takes for one: θ_1 and theta1."""
    name = name.translate(_HOMOGLYPHS)
    parts = _VARIABLE.fullmatch(name)
    return _SPELLED_OUT.get(parts[1], parts[1]) + parts[2].removeprefix("_") if parts else name


@lru_cache(maxsize=4096)
def other_spellings(letter: str) -> list[str]:
    """theta for θ, and θ for theta."""
    return [c for c in (look(letter), *_SPELLED_OUT) if c != letter and look(c) == look(letter)]


@lru_cache(maxsize=4096)
def splits(name: str) -> list[tuple[str, tuple[str, ...]]]:
    """The ways to read a name as a stem with one or two indices: W1_2 is W1[2] or W[1, 2]."""
    first, *rest = name.split("_")
    letters = first.rstrip("0123456789")
    found = [("_".join([first, *rest[:k]]), tuple(rest[k:])) for k in reversed(range(len(rest)))]
    found += [(letters, (first[len(letters) :], *rest))] if letters != first else []
    return [
        (stem, indices) for stem, indices in found if stem and all(indices) and len(indices) < 3
    ]


def is_position(index: str) -> bool:
    """Whether a subscript can number an entry. w0 beside a vector w is a variable of its own."""
    return index.isascii() and index.isdigit() and index[0] != "0" and len(index) < 10


def pieces(name: str) -> set[str]:
    """The name, and each name that may be its stem or an index in it."""
    parts = {part for stem, indices in splits(name) for part in (stem, *indices, *indices[-1])}
    return {name, *parts, *(name if name == "xi" else ())}


def scientific(number: str) -> tuple[str, str, str]:
    """The mantissa, letter and exponent of a number such as 2e-5."""
    mantissa, letter, exponent = re.split("([eE])", number)
    return mantissa, letter, exponent


def numbered(count: int) -> tuple[str, ...]:
    return tuple(f"x{i}" for i in range(1, count + 1))


def in_order(names: Iterable[str]) -> tuple[str, ...]:
    """Natural order: x2 before x10."""

    def key(name: str) -> tuple[list[tuple[int, str]], str]:
        parts = re.split(r"([0-9]+)", name)
        runs = [
            (len(p.lstrip("0")), p.lstrip("0")) if i % 2 else (0, p) for i, p in enumerate(parts)
        ]
        return runs, name

    return tuple(sorted(set(names), key=key))
