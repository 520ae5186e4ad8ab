"""Formulas that hold, and networks that match a function."""

import math
from fractions import Fraction as F
from itertools import compress, product

from .. import oracles
from ..cases import (
    Case,
    affine,
    brackets,
    cell,
    combination,
    comparison,
    hair,
    holds,
    interval,
    listed,
    n,
    nonzero,
    piecewise,
    point_set,
    polynomial,
    small,
    some_tie,
    span,
    tied,
    ties,
    topic,
)
from ..oracles import FLOAT, PRECISE, Unsure, function, satisfiable, symbolic

PARTIAL = "(({a})/({b}))", "(({a})*({b}))"


def around_the_extreme(rng, formula, values):
    """Bounds at, just inside and just outside the largest or least of some values."""
    if not (values := [v for v in values if v is not None]):
        raise Unsure
    sign, weak, strict = rng.choice([(1, "<=", "<"), (-1, ">=", ">")])
    at, gap = sign * max(sign * v for v in values), sign * hair(rng)
    bounds = (weak, at), (strict, at), (weak, at - gap), (strict, at + gap)
    return [f"{formula} {relation} {n(bound)}" for relation, bound in bounds]


def at_each(formula, names, points, **keys):
    keys = {"kind": "holds", "formula": formula, **keys}
    return tied(keys, lambda tie: all(function(formula, names, tie)(*p) for p in points))


def finite_domain(rng):
    names = ["x", "y", "z"][: rng.randint(1, 3)]
    if rng.random() < 0.5:
        points = point_set(rng, len(names), rng.randint(1, 6))
        return names, points, listed(names, points)
    values = sorted({small(rng) for _ in range(3)})
    text = f"{', '.join(names)} in {{{', '.join(map(cell, values))}}}"
    return names, list(product(values, repeat=len(names))), text


@topic(14)
def finite_bounds(rng):
    names, points, domain = finite_domain(rng)
    extras = *PARTIAL, "floor({a})", "(({a}) mod ({b}))", "({a})^0", "({b})^(-2)"
    f, tie = piecewise(rng, names, rng.randint(1, 2), extras), some_tie(rng)
    values = [function(f, names, rng.choice(ties(tie)))(*p) for p in points]
    for formula in around_the_extreme(rng, f, values):
        yield at_each(formula, names, points, domain=domain, **tie)


@topic(6)
def precedence(rng):
    names, points, domain = finite_domain(rng)

    def operand():
        return rng.choice(["", "", "-"]) + rng.choice([*names, "2", "3", "0.5"]) + power()

    def power():
        return rng.choice(["", "", "", "^2", "^-1", "^2^0", "^3"])

    f = operand()
    for _ in range(rng.randint(2, 5)):
        f += rng.choice([" + ", " - ", " - ", "*", "/", " mod "]) + operand()
    for formula in around_the_extreme(rng, f, [function(f, names)(*p) for p in points]):
        yield at_each(formula, names, points, domain=domain)


def condition(rng, names, depth, extras=()):
    if depth == 0:
        return comparison(rng, piecewise(rng, names, rng.randint(0, 1), extras), n(small(rng)))
    shape = rng.choice(["({} and {})", "({} or {})", "(not {} or {})", "(({}) xor ({}))"])
    return shape.format(*(condition(rng, names, rng.randrange(depth), extras) for _ in range(2)))


@topic(6)
def finite_logic(rng):
    names, points, _ = finite_domain(rng)
    formula, tie = condition(rng, names, 2, PARTIAL), some_tie(rng)
    good = [p for p in points if all(function(formula, names, t)(*p) for t in ties(tie))]
    bad = [p for p in points if p not in good]
    for chosen in good, *([*good, p] for p in bad[:3]):
        if chosen:
            yield at_each(formula, names, chosen, domain=listed(names, chosen), **tie)


def real_domain(rng, names):
    """A domain as users write it, as the oracle reads it, and points in its closure."""
    texts, conditions, axes = [], [], []
    for name in names:
        (low, high), ends = span(rng), rng.choice(["[]", "[]", "[)", "(]", "()"])
        above = f"{n(low)} <{'=' * (ends[0] == '[')} {name}"
        between = f"{above} and {name} <{'=' * (ends[1] == ']')} {n(high)}"
        parts, usual = 12 if len(names) == 1 else 2, interval(name, low, high, ends)
        grid = [low + F(i, parts) for i in range(int((high - low) * parts) + 1)]
        lone, pair = f"{name} == {n(high + 1)}", f"({name} == {n(low)} or {name} == {n(high)})"
        text, reading, axis = rng.choice(
            [
                *[(usual, between, grid)] * 6,
                (f"{name} in {ends[0]}{cell(low)}, inf)", above, [*grid, high + 9]),
                (f"({usual} or {lone})", f"({between} or {lone})", [*grid, high + 1]),
                (f"{name} in {{{cell(low)}, {cell(high)}}}", pair, [low, high]),
            ]
        )
        texts, conditions, axes = [*texts, text], [*conditions, reading], [*axes, axis]
    points = list(product(*axes))
    if rng.random() < 0.3:
        cut = affine(rng, names)
        cut = comparison(rng, cut, n(function(cut, names)(*rng.choice(points))))
        texts, conditions = [*texts, cut], [*conditions, cut]
        points = [p for p in points if function(cut, names)(*p)] or points
    return " and ".join(texts), " and ".join(conditions), points


def by_solver(keys, formula, domain):
    inside, _ = symbolic(domain)
    if not satisfiable(inside):
        return Case(keys, None)

    def truth(tie):
        value, defined = symbolic(formula, tie if "step" in formula else 0)
        return not satisfiable(inside, ~(defined & value))

    return tied(keys, truth) if "step" in formula else Case(keys, truth(0))


def bounds_by_solver(rng, f, names):
    (text, domain, points), tie = real_domain(rng, names), some_tie(rng)
    g = function(f, names, rng.choice(ties(tie)))
    for formula in around_the_extreme(rng, f, [g(*p) for p in points]):
        keys = {"kind": "holds", "formula": formula, "domain": text, **tie}
        yield by_solver(keys, formula, domain)


@topic(10)
def piecewise_bounds(rng):
    names = rng.choice(["x", "x", "xy"])
    extras = ["floor(min(max({b}, -2), 3))"] * (rng.random() < 0.2)
    return bounds_by_solver(rng, piecewise(rng, names, rng.choice([1, 1, 2]), extras), names)


@topic(4)
def polynomial_bounds(rng):
    f, names = rng.choice(
        [
            (polynomial(rng, rng.randint(2, 4)), "x"),
            (piecewise(rng, "x", 1, PARTIAL * 4), "x"),
            (f"({affine(rng, 'xy')})*({affine(rng, 'yx')})", "xy"),
            (f"({affine(rng, 'xy')})^2 + {affine(rng, 'y')}", "xy"),
        ]
    )
    return bounds_by_solver(rng, f, names)


PIECEWISE_LAWS = [
    "relu({a}) - relu(-({a})) == {a} + {c}",
    "max({a}, {b}) == {b} + relu({a} - ({b}) + {c})",
    "min({a}, {b}) + max({a}, {b} + {c}) == {a} + {b}",
    "abs({a}) == 2*relu({a} + {c}) - ({a})",
    "step({a}) + step({c} - ({a})) == 1",
    "sign({a}) == step({a} + {c}) - step(-({a}))",
    "sign({a}) == 2*step({a} + {c}) - 1",
    "relu({a} + {b}) <= relu({a}) + relu({b} + {c})",
    "relu({a}) == ({a})*step({a} + {c})",
    "abs({a}) + abs({b}) > {c}",
    "{a} == {c} or ({a})/({a}) == 1",
    "({a})/({a}) == 1 or {a} == {c}",
    "if({a} > {c}, ({b})/({a}), 0)*({a}) == step({a})*({b})",
]


@topic(6)
def piecewise_laws(rng):
    names, law = rng.choice(["x", "xy", "xyz"]), rng.choice(PIECEWISE_LAWS)
    a, b, gap = affine(rng, names), affine(rng, names), hair(rng)
    keys, domain = {"kind": "holds", **some_tie(rng)}, "0 < 1"
    if rng.random() < 0.5:
        keys["domain"], domain, _ = real_domain(rng, names)
    for offset in 0, gap, -gap:
        formula = law.format(a=a, b=b, c=n(offset))
        yield by_solver(keys | {"formula": formula}, formula, domain)


@topic(5)
def piecewise_errors(rng):
    names = rng.choice(["x", "x", "xy"])
    pairs = [[piecewise(rng, names, 1) for _ in range(2)] for _ in range(rng.choice([1, 1, 2]))]
    if len(names) == 1 and rng.random() < 0.2:
        pairs[0][1] = polynomial(rng, 2)
    (text, domain, points), tie = real_domain(rng, names), some_tie(rng)
    errors = [f"abs({net} - ({target}))" for net, target in pairs]
    worst = max(function(e, names, ties(tie)[0])(*p) for e in errors for p in points)
    nets, targets = pairs[0] if len(pairs) == 1 else map(list, zip(*pairs, strict=True))
    keys = {"kind": "matches", "network": nets, "function": targets, "domain": text, **tie}
    for within in worst, worst * (1 - hair(rng)), worst + hair(rng):
        formula = " and ".join(f"{error} <= {n(within)}" for error in errors)
        yield by_solver(keys | {"within": cell(within)}, formula, domain)


def beside_root(rng, square):
    """Tolerances on both sides of a square root, and on it if it is rational."""
    scale = square.denominator * 10 ** rng.choice([2, 6, 20])
    below = F(math.isqrt(int(square * scale**2)), scale)
    return [t for t in (below - F(1, scale), below, below + F(1, scale)) if t >= 0]


@topic(3)
def average_errors(rng):
    (low, high), norm = span(rng), rng.choice(["mean", "rms"])
    kinks = [F(rng.randint(-4, 4), 2) for _ in range(rng.randint(1, 3))]
    units = [f"{rng.choice(['relu', 'step', 'abs'])}(x - {n(k)})" for k in kinks]
    net = combination([nonzero(rng) for _ in units], units, small(rng))
    target = polynomial(rng, rng.randint(1, 2) if norm == "rms" else 1)
    error, power = function(f"{net} - ({target})", "x"), 1 + (norm == "rms")
    knots = sorted({low, high, *(k for k in kinks if low < k < high)})
    knots = oracles.with_roots(error, knots)
    mean = oracles.integral(lambda x: abs(error(x)) ** power, knots) / (high - low)
    keys = {"network": net, "function": target, "domain": interval("x", low, high), "norm": norm}
    for within in beside_root(rng, mean ** (3 - power)):
        yield Case({"kind": "matches", **keys, "within": cell(within)}, mean <= within**power)


SMOOTH = ["sigmoid", "tanh", "softplus", "gelu", "silu", "sin", "cos", "erf", "exp"]


def smooth(rng, name="x", more=()):
    """A formula that is gentle on [-3, 4], and analytic unless `more` adds kinks."""

    def unit():
        inner = affine(rng, name)
        shape = rng.choice([0, 0, 0, 0, 1, 2, 3])
        if shape == 1:
            return f"{rng.choice(['log', 'sqrt'])}(1 + ({inner})^2)"
        if shape == 2:
            inner = f"{rng.choice(['sigmoid', 'tanh', 'sin'])}({inner})"
        return f"{name}*" * (shape == 3) + f"{rng.choice([*SMOOTH, *more])}({inner})"

    units = [unit() for _ in range(rng.randint(1, 2))]
    return combination([nonzero(rng) for _ in units], units)


@topic(4)
def smooth_bounds(rng):
    f, (low, high) = smooth(rng, more=["relu", "elu"]), span(rng)
    g, domain = function(f, "x", numbers=FLOAT), interval("x", low, high)
    top = oracles.largest(g, float(low), float(high))
    for bound in brackets(top, rng.randint(1, 6)):
        yield holds(f"{f} {rng.choice(['<', '<='])} {n(bound)}", bound > top, domain=domain)


@topic(2)
def smooth_errors(rng):
    net, target, (low, high) = smooth(rng), polynomial(rng, rng.randint(1, 2)), span(rng)
    error = function(f"abs({net} - ({target}))", "x", numbers=FLOAT)
    top = oracles.largest(error, float(low), float(high))
    keys = {"network": net, "function": target, "domain": interval("x", low, high)}
    for within in brackets(top, rng.randint(4, 6)):
        yield Case({"kind": "matches", **keys, "within": cell(within)}, within > top)


@topic(1)
def smooth_surfaces(rng):
    """The largest value of a sum or product over a box, from those of its two parts."""
    parts, boxes, is_sum = (
        [smooth(rng, name) for name in "xy"],
        [span(rng), span(rng)],
        rng.random() < 0.6,
    )
    parts = parts if is_sum else [f"abs({part})" for part in parts]
    a, b = (
        oracles.largest(function(f, name, numbers=FLOAT), *map(float, box))
        for f, name, box in zip(parts, "xy", boxes, strict=True)
    )
    f, top = (" + ".join(parts), a + b) if is_sum else ("*".join(parts), a * b)
    domain = f"{interval('x', *boxes[0])} and {interval('y', *boxes[1])}"
    for bound in brackets(top, rng.randint(0, 2)):
        yield holds(f"{f} <= {n(bound)}", bound > top, domain=domain)


PEAKS = {
    "exp(-u^2)": (1, True),
    "1/(1 + u^2)": (1, True),
    "sigmoid'(u)": (F(1, 4), True),
    "1 - tanh(u)^2": (1, True),
    "u/(1 + u^2)": (F(1, 2), True),
    "sin(u)*cos(u)": (F(1, 2), True),
    "relu(1 - abs(u))": (1, True),
    "if(u == 0, 1, sigmoid(u)/2)": (1, True),
    "u - exp(u)": (-1, True),
    "sigmoid(u)": (1, False),
    "erf(u)": (1, False),
    "-elu(u)": (1, False),
    "u/sqrt(1 + u^2)": (1, False),
    "u - softplus(u)": (0, False),
    "if(u == 0, 0, exp(-u^2))": (1, False),
}
"""The supremum on the line, and whether it is reached."""


@topic(2)
def needles(rng):
    """Peaks that are too narrow, too wide or too far away for sampling."""
    shape, scale = rng.choice(list(PEAKS)), nonzero(rng) * F(10) ** rng.choice([-6, 0, 3, 9])
    (top, is_reached), at = PEAKS[shape], F(rng.randint(-99, 99), 7) * rng.choice([1, 1, 10**6])
    define, gap = {"u": f"{n(scale)}*(x - {n(at)})"}, hair(rng)
    yield holds(f"{shape} <= {n(top)}", True, define=define)
    yield holds(f"{shape} < {n(top)}", not is_reached, define=define)
    yield holds(f"{shape} <= {n(top - gap)}", False, define=define)


@topic(6)
def constants(rng):
    f, at = smooth(rng, more=["elu"]), rng.choice([small(rng), 5 * small(rng), hair(rng)])
    value = function(f, "x", numbers=PRECISE)(oracles.mp.mpf(at.numerator) / at.denominator)
    if abs(value) > 10**12:
        raise Unsure
    value, define = oracles.rational(value), {"f(x)": f}
    for bound, relation in product(brackets(value, rng.choice([2, 8, 16, 30])), "<>"):
        truth = (value < bound) == (relation == "<")
        yield holds(f"f({cell(at)}) {relation} {n(bound)}", truth, define=define)


TOUCHING = [
    ("exp(u)", "1 + u"),
    ("1", "exp(-u^2)"),
    ("u^2/2", "1 - cos(u)"),
    ("abs(u)", "abs(tanh(u))"),
    ("softplus(u)", "log(2) + u/2"),
    ("1/4", "sigmoid(u)*(1 - sigmoid(u))"),
    ("u^2", "log(1 + u^2)"),
    ("relu(u)", "silu(u)"),
    ("elu(u)", "u - relu(u)^2"),
]
"""The first is above the second, but for u = 0, where they are equal."""


@topic(2)
def tangents(rng):
    (above, below), (low, high) = rng.choice(TOUCHING), span(rng)
    at, ends = rng.choice([low, high, small(rng)]), rng.choice(["[]", "()", "[)"])
    closed = low <= at <= high
    inside = low < at < high or (at == low and ends[0] == "[") or (at == high and ends[1] == "]")
    keys = {
        "define": {"u": f"{n(nonzero(rng, 2))}*(x - {n(at)})"},
        "domain": interval("x", low, high, ends),
    }
    yield holds(f"{above} >= {below}", True, **keys)
    yield holds(f"{above} > {below}", not inside, **keys)
    if closed:
        yield holds(f"{above} >= {below} + {n(hair(rng))}", False, **keys)


SMOOTH_LAWS = [
    "tanh(u) == 2*sigmoid(2*u + {c}) - 1",
    "sigmoid(u) + sigmoid({c} - u) == 1",
    "softplus(u) - softplus(-u) == u + {c}",
    "sin(u)^2 + cos(u + {c})^2 == 1",
    "sin(2*u) == (2 + {c})*sin(u)*cos(u)",
    "exp(u + v) == exp(u)*exp(v + {c})",
    "gelu(u) - gelu(-u) == (1 + {c})*u",
    "silu(u) == u*sigmoid(u + {c})",
    "log(exp(u) + {c}) == u",
    "sqrt(u^2 + {c}) == abs(u)",
    "erf(u) + erf({c} - u) == 0",
    "cos(u + v) == cos(u)*cos(v) - sin(u)*sin(v + {c})",
    "sigmoid'(u) == sigmoid(u)*(1 - sigmoid(u + {c}))",
    "softplus'(u) == sigmoid(u) + {c}",
    "tanh'(u) == 1 - (1 + {c})*tanh(u)^2",
    "elu(u) == relu(u) + exp(min(u, {c})) - 1",
]
"""True everywhere if c = 0, and false somewhere on the line for each small c other than 0."""


@topic(4)
def smooth_laws(rng):
    law, names = rng.choice(SMOOTH_LAWS), rng.choice(["x", "xy"])
    define = {"u": affine(rng, names), "v": affine(rng, names)}
    for offset in 0, hair(rng), -hair(rng):
        yield holds(law.format(c=n(offset)), offset == 0, define=define)


PARTIAL_LAWS = [
    ("sqrt(u)^2 == u", True),
    ("sqrt(u) >= 0", True),
    ("0*log(u) == 0", False),
    ("exp(log(u)) == u", False),
    ("log(u) - log(u) == 0", False),
    ("u/u == 1", False),
    ("(1/u)^0 == 1", False),
    ("log(u^2) == 2*log(u)", False),
    ("u^(1/2) >= 0", True),
    ("diff(abs(u), x) == 1", False),
    ("diff(relu(u)^2, x) == 2*u", True),
    ("step(1/u) == 1", False),
]
"""True for u > 0, false on any interval from below 0 to above it, and at 0 as stated."""


@topic(4)
def definedness(rng):
    (law, at_zero), at, gap = rng.choice(PARTIAL_LAWS), small(rng, 9), hair(rng)
    define, high = {"u": f"x - {n(at)}"}, at + rng.randint(1, 5)
    for low, ends, truth in (at, "(]", True), (at, "[]", at_zero), (at - gap, "(]", False):
        yield holds(law, truth, define=define, domain=interval("x", low, high, ends))
    yield holds(law, None, define=define, domain=interval("x", at, at, "[)"))
    keys = {"kind": "matches", "network": "1", "function": "u/u", "define": define}
    ends = rng.choice(["(]", "[]"])
    yield Case(keys | {"domain": interval("x", at, high, ends)}, ends == "(]" or None)


@topic(4)
def sizes(rng):
    """A bound that may fail between the whole numbers of its range, or after them."""
    low, (a, b) = rng.randint(0, 3), sorted(F(rng.randint(0, 16), 2) for _ in range(2))
    formula = f"relu(x) + (n - {n(a)})*(n - {n(b)}) >= x"
    for high in rng.sample(range(low, low + 6), 3):
        case = holds(formula, not any(a < k < b for k in range(low, high + 1)))
        case.keys["for"], case.general = {"n": f"{low}..{high}"}, a == b or b <= low
        yield case


@topic(4)
def sums(rng):
    """Sums, products, binomials and iterates by size, against loops."""
    term, first, start = polynomial(rng, rng.randint(1, 2), "k"), rng.randint(0, 2), small(rng)
    f, unit = function(term, "k"), piecewise(rng, "x", 1)
    tie = rng.randint(0, 1)

    def iterated(size):
        return function(unit, "x", tie)(iterated(size - 1)) if size else start

    formula, value = rng.choice(
        [
            (f"sum({term}, k, {first}, n)", lambda m: sum(f(F(k)) for k in range(first, m + 1))),
            (f"prod({term}, k, 1, n)", lambda m: math.prod(f(F(k)) for k in range(1, m + 1))),
            (f"binomial(n, {first + 1}) - n", lambda m: math.comb(m, first + 1) - m),
            (f"iterate(g, n, {cell(start)})", iterated),
        ]
    )
    chosen = sorted(rng.sample(range(7), rng.randint(1, 4)))
    keys = {"for": {"n": chosen}, "define": {"g(x)": unit}, "at_zero": tie}
    for bound in around_the_extreme(rng, "v", map(value, chosen)):
        truth = all(function(bound, "v")(value(size)) for size in chosen)
        yield holds(formula + bound[1:], truth, **keys)


@topic(1)
def remainders(rng):
    """Too many bits to split on, with a weighted sum whose remainders are listed."""
    weights, modulus = [rng.randint(1, 3) for _ in range(9)], rng.choice([3, 5, 7])
    names = [f"b{k}" for k in range(len(weights))]
    sums = {sum(compress(weights, bits)) for bits in product((0, 1), repeat=len(weights))}
    square = f"({combination(weights, names)})^2 mod {modulus}"
    for avoided in range(modulus):
        truth = all(total**2 % modulus != avoided for total in sums)
        yield holds(f"{square} != {avoided}", truth, domain=f"{', '.join(names)} in {{0, 1}}")
