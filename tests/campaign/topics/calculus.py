"""Derivatives, limits and integrals."""

import math
from fractions import Fraction as F

from .. import oracles
from ..cases import (
    affine,
    brackets,
    cell,
    combination,
    equalities,
    hair,
    holds,
    interval,
    n,
    nonzero,
    piecewise,
    polynomial,
    small,
    span,
    topic,
)
from ..oracles import FLOAT, PRECISE, function, mp
from .formulas import smooth

TINY = F(1, 10**40)


def standard(value):
    """The simple fraction that a value is very near, or None if it is huge."""
    return value.limit_denominator(10**9) if abs(value) < 10**20 else None


def germ(rng):
    """A piecewise polynomial that mostly has a joint at the point, as keys and as a function."""
    at, tie = small(rng), rng.randint(0, 1)
    joint = f"{n(nonzero(rng))}*(x - {n(at)})"
    shapes = "relu({})", "abs({})", "step({})", "sign({})", "relu({})^2", "floor({})"
    shapes += "if({} == 0, 1, 0)", "sign({})^2", "({0})*step({0})", "relu(-{})", "step(relu({}))"
    units = [rng.choice(shapes).format(joint) for _ in range(rng.randint(1, 2))]
    f = combination([nonzero(rng, 1) for _ in units], units)
    f += " + " + rng.choice([polynomial(rng, 2), piecewise(rng, "x", 1)])
    return at, {"define": {"f(x)": f}, "at_zero": tie}, function(f, "x", tie)


@topic(5)
def piecewise_limits(rng):
    at, keys, f = germ(rng)
    left, right = standard(f(at - TINY)), standard(f(at + TINY))
    limits = {"0-": left, "0+": right, "0": left if left == right else None}
    for side, limit in limits.items():
        for value in {left, right, f(at)}:
            formula = f"limit(f({n(at)} + h), h, {side}) == {n(value)}"
            yield holds(formula, limit == value, **keys)


@topic(4)
def regularity(rng):
    at, keys, f = germ(rng)
    left, right = (standard((f(at + h) - f(at)) / h) for h in (-TINY, TINY))
    is_continuous = None not in (left, right)
    has_slope = is_continuous and left == right
    keys["domain"] = rng.choice(["x == {}", "x in {{{}}}"]).format(cell(at))
    for name, truth in ("continuous", is_continuous), ("differentiable", has_slope):
        yield holds(f"{name}(f(x), x)", truth, **keys)
        yield holds(f"not {name}(f(x), x)", not truth, **keys)
    yield holds(f"diff(f(x), x) == {n(right or 0)}", has_slope, **keys)


LEADING = {
    "sin({0})": (1, 1),
    "tanh({0})": (1, 1),
    "(exp({0}) - 1)": (1, 1),
    "log(1 + {0})": (1, 1),
    "(sigmoid({0}) - 1/2)": (1, F(1, 4)),
    "(sqrt(1 + {0}) - 1)": (1, F(1, 2)),
    "(softplus({0}) - log(2))": (1, F(1, 2)),
    "gelu({0})": (1, F(1, 2)),
    "elu({0})": (1, 1),
    "({0})": (1, 1),
    "(1 - cos({0}))": (2, F(1, 2)),
    "(exp({0}) - 1 - {0})": (2, F(1, 2)),
    "(silu({0}) - {0}/2)": (2, F(1, 4)),
    "({0})^2": (2, 1),
    "({0} - sin({0}))": (3, F(1, 6)),
    "({0} - tanh({0}))": (3, F(1, 3)),
}
"""The order and coefficient of the first term of each series at 0."""


@topic(4)
def quotient_limits(rng):
    top, bottom = rng.sample(list(LEADING), 2)
    (p, c), (q, d), a, b = LEADING[top], LEADING[bottom], nonzero(rng), nonzero(rng)
    value = c * a**p / (d * b**q) if p == q else 0 if p > q else None
    side, flips = rng.choice(["0", "0", "0+", "0-"]), rng.random() < 0.3
    if flips and value:
        value = {"0": None, "0+": value, "0-": -value}[side]
    body = f"{'sign(h)*' * flips}{top.format(f'{n(a)}*h')}/{bottom.format(f'{n(b)}*h')}"
    return equalities(rng, f"limit({body}, h, {side})", value)


TAILS = {
    "sigmoid({0})": (0, 1),
    "tanh({0})": (-1, 1),
    "erf({0})": (-1, 1),
    "step({0})": (0, 1),
    "exp({0})": (0, None),
    "elu({0})": (-1, None),
    "gelu({0})": (0, None),
    "(softplus({0}) - relu({0}))": (0, 0),
    "silu({0})/({0})": (0, 1),
    "sqrt(1 + ({0})^2)/({0})": (-1, 1),
    "sin({0})": (None, None),
    "cos({0})/({0})": (0, 0),
    "floor({0})/({0})": (1, 1),
    "({0})*exp({0})": (0, None),
}
"""The limits at -inf and inf."""


@topic(3)
def limits_at_infinity(rng):
    side, units, values = rng.choice([-1, 1]), [], []
    for shape in rng.sample(list(TAILS), rng.randint(1, 2)):
        slope = nonzero(rng)
        units.append(shape.format(combination([slope], "k", small(rng))))
        values.append(TAILS[shape][slope * side > 0])
    if values == [None, None]:
        raise oracles.Unsure
    weights = [nonzero(rng) for _ in units]
    value = None if None in values else oracles.dot(weights, values)
    return equalities(rng, f"limit({combination(weights, units)}, k, {'-' * (side < 0)}inf)", value)


def enclosed(rng, formula, value, places, **keys):
    relation = rng.choice("<>")
    for bound in brackets(value, places):
        yield holds(
            f"{formula} {relation} {n(bound)}", (value < bound) == (relation == "<"), **keys
        )


@topic(4)
def derivatives(rng):
    f, at, order = smooth(rng), small(rng), rng.randint(1, 3)
    value = oracles.rational(mp.diff(function(f, "x", numbers=PRECISE), mp.mpf(float(at)), order))
    formula = "f" + "'" * order + f"({cell(at)})"
    return enclosed(rng, formula, value, rng.choice([2, 9, 20]), define={"f(x)": f})


@topic(2)
def smooth_functions(rng):
    """The chain rule for every smooth function, with the right factor and order or a wrong one."""
    a, b, i, j = nonzero(rng), nonzero(rng), rng.randint(1, 3), rng.randint(1, 2)
    u = combination([a, b], "xy", small(rng))
    left, factor, order = rng.choice(
        [
            (f"diff(diff(s({u}), x, {i}), y, {j})", a**i * b**j, i + j),
            (f"limit((s({u} + {n(a)}*h) - s({u} - {n(b)}*h))/h, h, 0)", a + b, 1),
            (f"limit((s({u} + {n(a)}*h) - 2*s({u}) + s({u} - {n(a)}*h))/h^2, h, 0)", a * a, 2),
        ]
    )
    for c, k in (factor, order), (factor + hair(rng), order), (factor, order + 1):
        right = f"{n(c)}*s" + "'" * k + f"({u})"
        yield holds(f"{left} == {right}", c == factor and (k == order or c == 0), smooth=["s"])


@topic(4)
def piecewise_integrals(rng):
    (low, high), count = span(rng), rng.randint(1, 2)
    shapes = ["relu", "abs", "step", "sign", "floor"]
    units = [
        f"t^{rng.randint(0, 2)}*{rng.choice(shapes)}({rng.choice(['t', '-t'])} + {n(small(rng))})"
        for _ in range(count)
    ]
    body = combination([nonzero(rng) for _ in units], units)
    knots = [low + F(i, 2) for i in range(int(2 * (high - low)) + 1)]
    value = oracles.integral(function(body, "t"), knots)
    if rng.random() < 0.2:
        low, high, value = high, low, -value
    if rng.random() < 0.3:
        formula = f"integral({body}, t, {cell(low)}, x)"
        return equalities(rng, formula, value, domain=f"x == {cell(high)}")
    return equalities(rng, f"integral({body}, t, {cell(low)}, {cell(high)})", value)


@topic(1)
def smooth_integrals(rng):
    body, (low, high) = smooth(rng, "t"), span(rng)
    f = function(body, "t", numbers=FLOAT)
    knots = [float(low + (high - low) * i / 60) for i in range(61)]
    value = oracles.integral(f, knots)
    if abs(value) > 100 or abs(value - oracles.integral(f, knots[::2])) > 1e-8:
        raise oracles.Unsure
    return enclosed(
        rng, f"integral({body}, t, {cell(low)}, {cell(high)})", value, rng.randint(1, 5)
    )


@topic(2)
def improper_integrals(rng):
    p, a, (low, high) = rng.randint(1, 3), nonzero(rng), span(rng)
    pole = rng.choice([low, high, (low + high) / 2, high + 1, low - hair(rng)])
    across = None if low <= pole <= high else 1 / (low - pole) - 1 / (high - pole)
    formula, value = rng.choice(
        [
            (f"1/t^{p}, t, {n(abs(a))}, inf", abs(a) ** (1 - p) / (p - 1) if p > 1 else None),
            (
                f"t^{p}*exp({n(-a)}*t), t, 0, inf",
                math.factorial(p) / a ** (p + 1) if a > 0 else None,
            ),
            (f"1/(t - {n(pole)})^2, t, {cell(low)}, {cell(high)}", across),
            (f"{n(a)}/(t - {n((low + high) / 2)}), t, {cell(low)}, {cell(high)}", None),
            (f"{rng.choice(['tanh', 'sin', 'sign'])}({affine(rng, 't')}), t, -inf, inf", None),
            (f"sigmoid'({n(a)}*t + {p}), t, -inf, inf", 1 / abs(a)),
        ]
    )
    return equalities(rng, f"integral({formula})", value)


WITH_A_PARAMETER = [
    ("limit(sigmoid(k*u), k, inf) == step(u)", False, True),
    ("limit(tanh(k*u), k, inf) == sign(u)", True, True),
    ("limit(softplus(k*u)/k, k, inf) == relu(u)", True, True),
    ("limit(exp(-k*u), k, inf) == 0", False, False),
    ("limit(exp(-k*u^2), k, inf) == 0", False, True),
    ("limit(u/(u + h), h, 0) == 1", False, True),
    ("limit(sin(u*h)/h, h, 0) == u", True, True),
    ("limit((relu(u + h) - relu(u))/h, h, 0+) == step(u, 1)", True, True),
    ("limit((relu(u + h) - relu(u))/h, h, 0-) == step(u, 1)", False, True),
    ("limit(step(u + h), h, 0+) == 1", True, False),
    ("limit(sqrt(u + h^2), h, 0) >= 0", True, False),
    ("limit(sqrt(u + h), h, 0-) >= 0", False, False),
    ("diff(relu(u), x) == step(u)", False, True),
    ("diff(u*abs(u), x) == 2*abs(u)", True, True),
    ("diff(u*abs(u), x, 2) == 2*sign(u)", False, True),
    ("diff(elu(u), x, 2) >= 0", False, True),
    ("diff(if(u == 0, 0, u), x) == 1", True, True),
    ("differentiable(sqrt(u^2), x)", False, True),
    ("differentiable(if(u == 0, 0, u^2*sin(1/u)), x)", True, True),
    ("continuous(if(u == 0, 0, sin(1/u)), x)", False, True),
    ("continuous(if(u == 0, 1, sin(u)/u), x)", True, True),
    ("integral(step(t), t, 0, u) == relu(u)", True, True),
    ("integral(abs(t), t, 0, u) == u^2/2", True, False),
    ("integral(1/t, t, u, 1) == -log(abs(u))", False, False),
    ("integral(exp(-u*t), t, 0, inf) == 1/u", False, False),
    ("integral(cos(u*t), t, 0, 1)*u == sin(u)", True, True),
    ("integral(u/(1 + u*t)^2, t, 0, inf) == 1", False, False),
    ("diff(integral(sign(t), t, -1, u), x) == sign(u)", False, True),
]
"""True for u > 0, and as stated at u = 0 and just below it."""


@topic(4)
def parametric_calculus(rng):
    (law, at_zero, below), at, gap = rng.choice(WITH_A_PARAMETER), small(rng, 9), hair(rng)
    keys, high = {"define": {"u": f"x - {n(at)}"}}, at + rng.randint(1, 5)
    yield holds(law, True, domain=interval("x", at, high, "(]"), **keys)
    yield holds(law, at_zero, domain=interval("x", at, high), **keys)
    yield holds(law, below, domain=f"{interval('x', at - gap, high)} and u != 0", **keys)


@topic(1)
def arches(rng):
    """Each arch of the sine has area 2, and the even ones are above the axis."""
    first, count, name = rng.randint(-3, 3), rng.randint(1, 4), rng.choice(["abs", "relu"])
    value = 2 * sum(name == "abs" or k % 2 == 0 for k in range(first, first + count))
    wave, shift = rng.choice([("sin", 0), ("cos", F(1, 2))])
    ends = f"{n(first - shift)}*pi, {n(first + count - shift)}*pi"
    return equalities(rng, f"integral({name}({wave}(t)), t, {ends})", value)


@topic(1)
def singular_ends(rng):
    at, gap = small(rng), hair(rng)
    body, converges = rng.choice(
        [
            ("1/{}", False),
            ("exp(t)/{}", False),
            ("sqrt{}", True),
            ("1/sqrt{}", True),
            ("1/{}^2", False),
        ]
    )
    body = body.format(f"(t - {n(at)})")
    for low, truth in (at + F(1, 2), True), (at, converges), (at - gap, False):
        yield holds(f"integral({body}, t, {cell(low)}, {cell(at + 1)}) > 0", truth)


@topic(2)
def odd_integrands(rng):
    """The integrand is odd, and positive from 0 on, so the longer side gives the sign."""
    body = f"tanh({n(abs(nonzero(rng)))}*t)*exp(-t^2)"
    end = rng.choice(["1", "2", "inf"])
    yield holds(f"integral({body}, t, -{end}, {end}) == 0", True)
    yield holds(f"integral({body}, t, -1/2, {end}) == 0", False)
    yield holds(f"integral({body}, t, -{end}, {end}) > 0", False)
    yield holds(f"integral({body}, t, -1/2, {end}) > 0", True)


@topic(1)
def flickers(rng):
    """A factor that keeps changing between two values has a limit only times one that vanishes."""
    flicker = f"{rng.choice(['step', 'sign'])}(sin({n(nonzero(rng))}/x))"
    c, vanishing = small(rng), rng.choice(["x", "x^2", "tanh(x)"])
    for factor, value in (vanishing, c), (vanishing, c + hair(rng)), (f"(1 + {vanishing})", c):
        formula = f"limit({n(c)} + {factor}*{flicker}, x, 0) == {n(value)}"
        yield holds(formula, (factor, value) == (vanishing, c))


@topic(1)
def limits_of_functions(rng):
    """Each false claim fails for -tanh, or for a function with a jump."""
    a, c = nonzero(rng), nonzero(rng)
    far = f"limit({n(c)}*f({n(abs(a))}*t + 1), t, inf) == {n(c)}"
    near = f"limit(f({n(a)}*t)^2, t, 0) == f(0)^2"
    formula, enough, too_little = rng.choice(
        [
            (far, "limit(f(u), u, inf) == 1", "limit(f(u), u, -inf) == 1"),
            (near, "continuous(f)", "f(0) == 1"),
        ]
    )
    yield holds(formula, True, functions=["f"], given=enough)
    yield holds(formula, False, functions=["f"], given=too_little)


@topic(1)
def intermediate_values(rng):
    """Without one of the hypotheses, a constant or a jump misses the value."""
    c = n(small(rng))
    given, formula = (
        [f"f(0) < {c}", f"f(1) > {c}", "continuous(f)"],
        f"exists u in [0, 1]: f(u) == {c}",
    )
    yield holds(formula, True, functions=["f"], given=given)
    yield holds(formula, False, functions=["f"], given=rng.sample(given, 2))
