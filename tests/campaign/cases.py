"""Claims with their true verdicts, and the parts that topics build them from."""

import re
from dataclasses import dataclass
from fractions import Fraction as F
from itertools import product

TOPICS = {}
"""Each topic's weight, and its function from a random source to a group of near misses."""


def topic(weight):
    def register(draw):
        assert draw.__name__ not in TOPICS, "one topic would hide another"
        TOPICS[draw.__name__] = weight, draw
        return draw

    return register


@dataclass
class Case:
    keys: dict
    truth: bool | None
    """None if the claim is ill posed, so that either verdict is wrong."""
    value: int | None = None
    """The number that a count must report."""
    general: bool = True
    """False if the claim fails at some size beyond its `for`."""
    oracle: object = None
    """The claim's `Instances`, if the instance that a refutation names can be evaluated."""


def ties(keys):
    return (keys["at_zero"],) if "at_zero" in keys else (0, 1)


def tied(keys, truth):
    """The case whose truth under one value of step(0) is `truth(tie)`."""
    return Case(keys, all(truth(tie) for tie in ties(keys)))


def possibility(kind, keys, possible):
    return tied({"kind": kind, **keys}, lambda tie: possible(tie) == (kind == "possible"))


def either_way(rng):
    return rng.choice(["possible", "impossible"])


def holds(formula, truth, **keys):
    return Case({"kind": "holds", "formula": formula, **keys}, truth)


def counts(rng, keys, *values):
    """Bounds on and beside a count, which has one value or one for each value of step(0)."""
    value, side = rng.choice(values), rng.choice([-1, 1])
    near = value + side if value + side >= 0 else value + 1
    one_sided = "at_least" if near > value else "at_most"
    for bound in {"equals": value}, {"equals": near}, {one_sided: value}, {one_sided: near}:
        low = bound.get("equals", bound.get("at_least", 0))
        high = bound.get("equals", bound.get("at_most", max(values)))
        yield Case(keys | bound, all(low <= v <= high for v in values))
    if len(set(values)) == 1 and rng.random() < 0.3:
        yield Case(keys, True, value)


def equalities(rng, formula, value, **keys):
    """Comparisons on and beside an exact value, which is None if the formula has none."""
    at, gap = value or 0, hair(rng)
    for relation, offset, truth in [
        ("==", 0, True),
        ("==", rng.choice([gap, -gap]), False),
        rng.choice([("<", 0, False), (">", 0, False), ("!=", 0, False)]),
        rng.choice([("<", gap, True), (">", -gap, True), ("!=", gap, True), ("<=", 0, True)]),
    ]:
        yield holds(f"{formula} {relation} {n(at + offset)}", truth and value is not None, **keys)


def brackets(value, places):
    """Decimals below and above an approximate value, by 1/2 to 3/2 units of the last place."""
    nearest = round(F(value) * 10**places)
    return F(nearest - 1, 10**places), F(nearest + 1, 10**places)


def hair(rng):
    return F(1, 10 ** rng.choice([1, 2, 3, 6, 9, 12, 17, 30]))


def small(rng, size=3):
    return F(rng.randint(-size, size), rng.choice([1, 1, 1, 2]))


def nonzero(rng, size=3):
    return F(rng.choice([-1, 1]) * rng.randint(1, size), rng.choice([1, 1, 1, 2]))


def some_tie(rng):
    return rng.choice([{}, {}, {"at_zero": 0}, {"at_zero": 1}])


def cell(value):
    """A number as users write it: a decimal if its denominator is 2 or a power of ten."""
    value = F(value)
    places = len(str(value.denominator - 1))
    if value.denominator not in (2, 10**places):
        return str(value)
    whole, rest = divmod(int(abs(value) * 10**places), 10**places)
    return f"{'-' * (value < 0)}{whole}.{rest:0{places}}"


def n(value):
    """A number that can stand anywhere in a formula."""
    text = cell(value)
    return f"({text})" if "/" in text or "-" in text else text


def combination(weights, terms, constant=0):
    parts = [
        (w, t if abs(w) == 1 else f"{n(abs(w))}*{t}") for w, t in zip(weights, terms, strict=True)
    ]
    parts.append((constant, n(abs(constant))))
    text = "".join(f" {'-' if w < 0 else '+'} {part}" for w, part in parts if w)
    return "-" + text[3:] if text.startswith(" -") else text[3:] or "0"


def affine(rng, names):
    weights = [rng.choice([nonzero, small])(rng) if i else nonzero(rng) for i in range(len(names))]
    return combination(weights, names, small(rng))


def polynomial(rng, degree, of="x"):
    weights = [nonzero(rng), *(small(rng) for _ in range(degree - 1))]
    return combination(weights, [f"{of}^{k}" for k in range(degree, 0, -1)], small(rng))


def comparison(rng, left, right):
    return f"{left} {rng.choice(['<', '<=', '>', '>=', '<', '>', '==', '!='])} {right}"


def piecewise(rng, names, depth, extras=()):
    """A piecewise affine formula, unless `extras` adds shapes in {a} and {b}."""
    if depth == 0:
        return affine(rng, names)
    shapes = "relu({a})", "relu({a})", "abs({a})", "step({a})", "sign({a})", "max({a}, {b})"
    shapes += "min({a}, {b})", "leaky_relu({a}, 0.1)", "if({test}, {a}, {b})", *extras
    units = [
        rng.choice(shapes).format(
            a=piecewise(rng, names, depth - 1 - (depth > 1 and rng.random() < 0.5), extras),
            b=affine(rng, names),
            test=comparison(rng, affine(rng, names), 0),
        )
        for _ in range(rng.randint(1, 2))
    ]
    return combination([nonzero(rng) for _ in units], units, small(rng))


def span(rng):
    low = F(rng.randint(-4, 2), 2)
    return low, low + F(rng.randint(1, 6), 2)


def interval(name, low, high, ends="[]"):
    return f"{name} in {ends[0]}{cell(low)}, {cell(high)}{ends[1]}"


def point_set(rng, dimension, count):
    grid = list(
        product(map(F, range(-3, 4) if dimension == 1 else (-1, 0, 1, 2)), repeat=dimension)
    )
    return sorted(rng.sample(grid, count))


def listed(names, points):
    def row(parts):
        return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"

    return f"{row(names)} in {{{', '.join(row([*map(cell, p)]) for p in points)}}}"


def table(style, header, rows):
    """The text of a table, in the style 0, 1 or 2."""
    lines = [header, *([c if isinstance(c, str) else cell(c) for c in row] for row in rows)]
    if style == 2:
        lines.insert(1, ["---"] * len(header))
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n".join(", "[style].join(line) for line in lines)


SPELLINGS = [
    (r"\^", "**"),
    (r"\^2(?![\d.^])(?! \^)", "²"),
    ("<=", "≤"),
    (">=", "≥"),
    ("!=", "≠"),
    (" - ", " − "),
    (r"(?<!\*)\*(?!\*)", "·"),
    (r"(?<=[+-] \d)\*(?=[xy]\b)", ""),
    (r"\bstep\(", "heaviside("),
    (r"\bsigmoid\(", "logistic("),
]


def respelled(keys, spellings):
    """The same claim in other notation."""
    keys = dict(keys)
    for key in "formula", "network", "function", "region", "domain":
        for pattern, spelling in spellings if isinstance(keys.get(key), str) else ():
            keys[key] = re.sub(pattern, spelling, keys[key])
    return keys
