"""Forged steps for density, degree and the obstacles to approximation."""

from flint import fmpq
from kernel.forging import NOUGHT, all_caught, exact, impossible, possible, terms

from uaproof.kernel.core.terms import ONE, ZERO, X
from uaproof.kernel.networks.activations import NoPolynomial, Spline
from uaproof.kernel.networks.rules.closure import Closure, Quotient
from uaproof.kernel.networks.rules.degree import (
    Curvature,
    Degree,
    Oscillation,
    PieceCount,
    PolynomialOnArc,
)
from uaproof.kernel.networks.rules.density import FullRank, Leshno
from uaproof.kernel.networks.rules.obstacles import (
    Discontinuity,
    GrowthRate,
    Homogeneity,
    Nonsmoothness,
    Periodicity,
)
from uaproof.kernel.networks.rules.rank import Rank, UnitPigeonhole
from uaproof.kernel.networks.rules.restriction import Restrict
from uaproof.reading.formulas.meaning import parse
from uaproof.search.completion import OPEN
from uaproof.tactics.claims.density import Unapproximable

UNIT, BOTH = "x in [0, 1]", "x in [-1, 1]"
RELU, ABS = Spline(exact(0), (ZERO, X)), Spline(exact(0), (-X, X))
BENDS = NoPolynomial(1, *exact(1, -1, 1))
SAW = "abs((x mod 2) - 1)"


def dense(activation, domain=BOTH, kind="dense"):
    return {"kind": kind, "activation": activation, "domain": domain}


def leshno(hull=BOTH, reason=BENDS):
    return Leshno(reason, fmpq(2), parse(hull), (), OPEN)


def closed(domain):
    """That ReLUs are dense on a set that is not compact."""
    return dense("relu", domain), leshno(domain)


def curve(spline, path=X):
    return PolynomialOnArc(spline, (path,), *exact(0, 1), OPEN)


def closure(order):
    return Closure((Quotient(0, order, fmpq(1), ((fmpq(1), exact(1)),)),), (ONE,), fmpq(1), OPEN)


def mix(*parts):
    """Each part is a weight, a point and an output."""
    return tuple((fmpq(c), exact(*point), k) for c, point, k in parts)


def windows(*ends, least=None):
    return PieceCount(RELU, exact(*ends), OPEN, least and fmpq(least))


def mean(function="x^2", domain="x in [0, 2]", within=0.5, norm="mean"):
    return impossible("relu", 1, function=function, domain=domain, within=within, norm=norm)


def swings(*points, spline=RELU):
    return Oscillation(spline, 0, exact(*points), OPEN)


def settles(period, high, low, start=0, ends=((0, 0), (1, 0))):
    lines = tuple(exact(*end) for end in ends)
    return Periodicity(0, exact(1), lines, fmpq(start), parse(period), *exact(high, low), OPEN)


ON_AXIS = Restrict(exact(0, 0), exact(1, 0), OPEN)
JUMP = Discontinuity(0, (X,), (-X,), *exact(1, 2, 2), OPEN)
SIDES = tuple(
    tuple(mix((1, corner, k), (-1, (0, 0), k)) for k in (0, 1)) for corner in ((1, 0), (0, 1))
)
CORNERS = "(x, y) in {(0, 0), (1, 0), (0, 1)}"
FORGERIES = [
    ("an open set", *closed("-1 < x < 1")),
    ("an open set by negation", *closed("not abs(x) >= 1")),
    ("an open set by a jump", *closed("sign(1 - x^2) >= 1")),
    ("an unbounded set", *closed("x >= 0")),
    ("no half-line", dense("x^2"), leshno(reason=NoPolynomial(0, *exact(1, 0, 1), X))),
    ("a level rate", dense("x^2"), leshno(reason=NoPolynomial(1, *exact(1, 0, 1), ZERO))),
    ("hidden growth", dense("exp(log(1 + x^2))"), leshno()),
    (
        "an activation that is undefined",
        dense("relu(x) + 0*log(-1 - x^2 + 3*relu(x + 2))"),
        leshno(),
    ),
    (
        "no bound beside a jump",
        dense("relu(x) + 1/if(x > -5, 1, x + 5 - 1 + sign(x + 5)^2)"),
        leshno(),
    ),
    (
        "a negative order",
        possible("tanh", 1, function="1/x", domain="0 < x <= 1", within="any"),
        closure(-1),
    ),
    (
        "a lower moment stays",
        possible("tanh", 1, function="x^2", domain=BOTH, within="any"),
        closure(2),
    ),
    ("denies what it shows", dense("x", "x in {0, 1}", "not-dense"), FullRank((exact(1, 0),))),
    ("no finite domain", dense("x^2"), FullRank(())),
    ("a unit in doubt", dense(f"x + 0/{NOUGHT}", "x in {0, 1}"), FullRank((exact(1, 0),))),
    (
        "a target that jumps",
        dense("relu", kind="not-dense"),
        Unapproximable(parse("sign(x)"), OPEN),
    ),
    ("no polynomial", dense("relu", kind="not-dense"), curve(Spline((), terms("relu(x)")))),
    (
        "a negative power",
        dense("if(x == 0, 0, 1/x)", kind="not-dense"),
        curve(Spline(exact(0), terms("1/x", "1/x"))),
    ),
    ("a path that stands still", dense("x", "x == 0", "not-dense"), curve(Spline((), (X,)), 0 * X)),
    (
        "a box says nothing of a mean",
        impossible(
            "sign(x)^2", 1, function="relu(1 - x)", domain="x in [0, 99]", within=0.1, norm="mean"
        ),
        Degree(Spline(exact(0), (ONE, ONE)), (exact(0, 1),), OPEN),
    ),
    ("a line is an edge", impossible("step", 1, region="y == 0 and 1 < abs(x) < 2"), ON_AXIS),
    (
        "a line has no area",
        impossible(
            "x", 1, function="if(y == 0, x^2, 0)", domain="x, y in [0, 1]", within=0.01, norm="mean"
        ),
        ON_AXIS,
    ),
    (
        "the domain is two points",
        impossible("relu", 1, function="x^2", domain="x in {1, 3}"),
        windows(0, 2, 4),
    ),
    (
        "a mean as a largest error",
        mean("relu(1 - x)^2", "x in [0, 99]", 0.005),
        windows(0, "1/2", 1),
    ),
    ("the least is too little", mean(), windows(0, 1, 2, least="1/100")),
    ("the least is too much", mean(), windows(0, 1, 2, least=1)),
    ("a least below 0", mean(norm="rms"), windows(0, 1, 2, least=-1)),
    (
        "the domain goes on",
        mean("relu(2 - x)^2", "x in [0, 999]", 0.005),
        windows(0, 1, 2, least="1/50"),
    ),
    (
        "an affine target",
        impossible("relu", 1, function="x", domain=UNIT),
        Curvature(RELU, 0, *exact(0, 1), OPEN),
    ),
    ("to and fro", impossible("relu", 1, function="relu(x)"), swings(0, 1, 0, 1)),
    ("two swings", impossible("abs", 1, function="abs(x)"), swings(-1, 0, 1, spline=ABS)),
    (
        "lone points of a region",
        impossible("relu", 1, region="x == 0 or x == 2"),
        swings(0, 1, 2, 3),
    ),
    ("just within", impossible("relu", 1, function=SAW, within=0.5), swings(0, 1, 2, 3)),
    ("outside the domain", impossible("relu", 1, function=SAW, domain=UNIT), swings(0, 1, 2, 3)),
    ("another activation", impossible("sin", 1, function="sin(x)"), swings(0, 2, 4, 8)),
    (
        "a jump turns twice",
        impossible("x - 3*sign(x)", 1, function="x - 3*sign(x)"),
        swings(-2, -1, 1, 2, spline=Spline(exact(0), (X + 3, X - 3))),
    ),
    (
        "three classes",
        impossible("abs", 1, labels="x y\n-3 b\n-2 a\n0 c\n2 a"),
        swings(-3, -2, 0, 2, spline=ABS),
    ),
    (
        "just within",
        impossible("x", 1, function=["x", "y"], domain=CORNERS, within=0.25),
        Rank(SIDES, OPEN),
    ),
    (
        "one unit has full rank",
        impossible("exp", 1, function="1", output_bias=False, inputs=["x"]),
        Rank(((mix((1, [0], 0)), ()), ((), mix((1, [1], 0)))), OPEN),
    ),
    (
        "two outputs share a unit",
        impossible("exp", 1, function=["1", "-1"], output_bias=False, inputs=["x"]),
        UnitPigeonhole((mix((1, [0], 0)), mix((-1, [0], 1))), OPEN),
    ),
    ("one path is outside", impossible("relu", 1, function="sign(x)", domain="x > 0"), JUMP),
    ("the other is outside", impossible("relu", 1, function="sign(x)", domain="x < 0"), JUMP),
    ("no gap", impossible("relu", 2, function="x"), JUMP),
    (
        "a pole has a finite mean",
        impossible("tanh", 1, function="1/sqrt(x)", domain="0 < x <= 1", within=3, norm="mean"),
        GrowthRate(0, (1 / X,), fmpq(1), True, fmpq(1), OPEN),
    ),
    (
        "a class does not grow",
        impossible("relu", 1, region="x > 0"),
        GrowthRate(0, (X,), fmpq(1), False, fmpq(1), OPEN),
    ),
    (
        "a period that shrinks to a step",
        impossible("step", 1, function="if(x < 1, 0, 1)", at_zero=1),
        settles("if(x < 1, (1 - x)/2, 1)", 2, 0, ends=((0, 0), (0, 1))),
    ),
    ("a swing before the start", impossible("relu", 1, function="min(x, 0)"), settles("1", 0, -9)),
    ("just within", impossible("relu", 1, function=SAW, within=0.5), settles("2", 0, 1)),
    (
        "a jump magnifies a fading wave",
        impossible(
            "sign(x) + sin(x)/(1 + x^2)",
            [1, 1],
            function="sign(sin(x))",
            domain="x >= 1",
            within=0.1,
        ),
        settles("2*pi", 2, 4, start=1, ends=((0, -1), (0, 1))),
    ),
    (
        "skips a layer",
        impossible("abs", 1, function="abs(x)", bias=False),
        Homogeneity(0, exact(1), exact(-1), OPEN),
    ),
    (
        "the scaled point is outside",
        impossible("abs", 1, function="x", domain=UNIT, bias=False),
        Homogeneity(0, exact(1), exact(-1, 1), OPEN),
    ),
    (
        "a tolerance",
        impossible("tanh", 1, function="abs(x)", domain=BOTH, within=1),
        Nonsmoothness(0, *exact(0, 1), 1, OPEN),
    ),
    ("one window", impossible("relu", 1, function="relu(x)"), windows(-1, 1)),
    ("each window is affine", impossible("relu", 1, function="relu(x)"), windows(-1, 0, 1)),
    ("to and fro", impossible("relu", 1, function="relu(x)"), windows(-1, 1, -1, 1)),
    (
        "the domain has a gap",
        mean("relu(x - 1/2) + if(x > 1.995, 1, 0)", "x in [0, 1] or x in [1.99, 2]", 0.01),
        windows(0, 1, 2, least="1/50"),
    ),
    (
        "the first value never comes back",
        impossible("step", "any", function="if(x <= 0, 1, 0)"),
        settles("1", 0, 1, ends=((0, 0), (0, 1))),
    ),
    ("another activation", impossible("x^2", 1, function="x^2"), windows(-1, 0, 1)),
]


test_a_forgery_is_caught = all_caught(FORGERIES)
