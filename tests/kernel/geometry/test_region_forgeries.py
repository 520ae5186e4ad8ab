"""Forged matches of regions, and forged errors."""

from flint import fmpq
from kernel.forging import (
    Denial,
    all_caught,
    exact,
    impossible,
    matches,
    terms,
    with_task,
)

from uaproof.kernel.analysis.germs import EPSILON
from uaproof.kernel.analysis.rules.averages import Average, Orthogonality
from uaproof.kernel.analysis.rules.largest import LargestError
from uaproof.kernel.claims.rules.definitions import Definition
from uaproof.kernel.core.terms import ONE, X, compare, if_
from uaproof.kernel.geometry.rules.edges import Area, Cellwise, DenseSubset, WrongNeighbourhood
from uaproof.kernel.networks.rules.rays import MaximumPrinciple
from uaproof.reading.formulas.meaning import parse
from uaproof.search.completion import OPEN


def off_edges(generic, move=ONE):
    return DenseSubset(parse(generic), OPEN, ((move,),), OPEN)


def correlate(weight, peak=1, box=(0, 1)):
    return Orthogonality(terms(weight), fmpq(peak), (exact(*box),), OPEN)


def escape(gauge="abs(x)", levels=(1, 1, 2), centre=(0,), proofs=4):
    return MaximumPrinciple(
        parse(gauge), exact(*centre), True, *exact(*levels, 2), (OPEN,) * proofs
    )


def on_average(*args, function="x", norm="mean", within=0.1, **keys):
    keys = {"domain": "x in [0, 1]", "function": function, "within": within, "norm": norm} | keys
    return impossible(*(args or ("identity",)), **({} if args else {"hidden": ["0*x"]}), **keys)


RIGHT = matches("x", region="x > 0")
PLANE = {"inputs": ["x", "y"]}
HALF_PLANE = Denial(matches("1", region="x > 0", domain="sqrt(x) >= 0", within=1, **PLANE))
BAND = "abs(x) < 1"
SQUARE = "x, y in [0, 1]"
SIDES = "if(x < 1/2, -1, 1)"
"""It sees no constant; the best constant misses x by 1/4 in the mean."""
FORGERIES = [
    ("denies what it shows", Denial(RIGHT), off_edges("x != 0")),
    ("generic nowhere", matches("-1", region="x > 0"), off_edges("0*log(-1) == 0")),
    (
        "moves out of the domain",
        matches("-1", region="x == 0", domain="x == 0"),
        off_edges("x != 0"),
    ),
    ("values have no edges", matches("if(x == 0, 1, x)", function="x"), off_edges("x != 0")),
    (
        "a move that jumps",
        matches("-1", region="abs(x) < 1"),
        off_edges("abs(x) >= 1", if_(compare(EPSILON, "==", 0), 0, 10 / EPSILON)),
    ),
    (
        "a move with a pole",
        matches("-1", region="x == 0", domain="x == 0 or x >= 1/2"),
        off_edges("x != 0", 1 / (EPSILON + X**2)),
    ),
    ("denies what it shows", Denial(RIGHT), Cellwise(((ONE,),), OPEN)),
    (
        "a hidden lone point",
        matches("-1", region="x == 0", domain="sqrt(x^2*(x - 1)) >= 0"),
        Cellwise(((ONE,),), OPEN),
    ),
    (
        "asserts what it denies",
        matches("-1", region="x > 0"),
        WrongNeighbourhood(exact(2), fmpq(1), OPEN, OPEN),
    ),
    (
        "a small area may be wrong",
        Denial(matches("-1", region="x > 0", domain=SQUARE, within=2)),
        WrongNeighbourhood(exact(1, 1), fmpq(1), OPEN, OPEN),
    ),
    ("values", matches("if(x == 0, 5, 0)", function="0", within=1, **PLANE), Area()),
    ("every point counts", matches("x", region="x > 0", at_zero=1, **PLANE), Area()),
    ("just within", Denial(matches("-1", region="x < 2", domain=SQUARE, within=1)), Area()),
    ("cells beyond a hidden wall", HALF_PLANE, Area()),
    ("a leaf beyond a hidden wall", HALF_PLANE, Area((X, None, None), (OPEN, None))),
    (
        "an error above the upper end",
        matches("0", function="x", domain="x in [0, 1]", within=0.5),
        LargestError(fmpq(), fmpq(1, 2), OPEN, OPEN),
    ),
    (
        "the box misses the error",
        matches("0", function="relu(x - 1)", domain="x in [0, 2]", within=0.1, norm="mean"),
        Average(OPEN, (exact(0, 1),), OPEN),
    ),
    (
        "a negative tolerance",
        with_task(matches("0", values="x y\n0 0", within=1, norm="rms"), within=-ONE),
        Average(OPEN),
    ),
    (
        "an exact match",
        Denial(matches("0", values="x y\n0 0", within="any", norm="rms")),
        Average(OPEN),
    ),
    ("asserts what it denies", Denial(on_average()), correlate(SIDES)),
    ("just within the mean", on_average(within=0.25), correlate(SIDES)),
    ("just within the rms", on_average(function=SIDES, norm="rms", within=1), correlate(SIDES)),
    ("above the peak", on_average(within=0.25), correlate(SIDES, peak=fmpq(1, 2))),
    ("the weight sees a feature", on_average(None, 0), correlate(SIDES)),
    ("the weight sees a free unit", on_average("identity", 1), correlate(SIDES)),
    (
        "the weight sees a deeper unit",
        on_average("x^2", [1, 1], bias=False, function="x^4", within="any"),
        correlate("x^2 - 4/5*x"),
    ),
    (
        "the box misses the domain",
        on_average(function="if(x < 1, x, 1/2)", domain="x in [0, 100]"),
        correlate(SIDES),
    ),
    (
        "a domain with no area",
        matches("0", function="1", domain="x in [0, 1] and y == 0", within=0.1, norm="mean"),
        Average(OPEN, (exact(0, 1), exact(0, 1)), OPEN),
    ),
    (
        "one wrong point is no area",
        Denial(with_task(matches("-1", region="x > 0", domain=SQUARE, within=2), edges=True)),
        Definition(OPEN),
    ),
    ("asserts what it denies", Denial(impossible("relu", 1, region=BAND)), escape()),
    ("two units", impossible("relu", 2, region=BAND), escape(proofs=3)),
    ("a skip", impossible("relu", 1, skip=True, region=BAND), escape()),
    ("a second layer", impossible("relu", [1, 2], region=BAND), escape()),
    ("the activation turns", impossible("abs", 1, region=BAND), escape()),
    (
        "an area",
        impossible("step", 1, region="x^2 + y^2 < 1", within=9),
        escape("x^2 + y^2", centre=(0, 0), proofs=3),
    ),
    ("a false core", impossible("relu", 1, region="x > 9"), escape()),
    ("a false shell", impossible("relu", 1, region="x < 1"), escape()),
    ("a ray stays in the core", impossible("relu", 1, region="x < 1"), escape("relu(x)")),
    (
        "the gauge jumps the shell",
        impossible("relu", 1, region="x < 1"),
        escape(f"if({BAND}, 0, 5)"),
    ),
    ("an empty shell", impossible("relu", 1, region="x < 9"), escape(levels=(1, 2, 2))),
    ("a shell below the core", impossible("relu", 1, region="x < 9"), escape(levels=(1, -2, -1))),
    ("an empty core", impossible("relu", 1, region="x > 9"), escape(levels=(0, 0, 2))),
    ("the domain has no shell", impossible("relu", 1, region=BAND, domain="x < 1"), escape()),
    ("the domain has no core", impossible("relu", 1, region=BAND, domain="abs(x) > 1"), escape()),
    (
        "a hidden wall before the shell",
        impossible("relu", 1, region=BAND, domain="0*sqrt(1 - x) == 0"),
        escape(),
    ),
    (
        "a hidden hole at the core",
        impossible("relu", 1, region=BAND, domain="0*log(x^2 - 1) == 0"),
        escape(),
    ),
    (
        "a gauge on one side only",
        impossible("relu", 1, region="x < 1"),
        escape("abs(x) + 0*sqrt(x)"),
    ),
    (
        "a row above the upper end",
        matches("0", values="x y\n0 1", within=0.5),
        LargestError(*exact(0, "1/2"), OPEN, OPEN),
    ),
    (
        "no row reaches the lower end",
        Denial(matches("0", values="x y\n0 0", within=0.5)),
        LargestError(*exact(1, 1), OPEN, OPEN),
    ),
    (
        "the move goes where the domain is undefined",
        matches("-1", region="x == 0", domain="0*sqrt(x^2*(x - 1)) == 0"),
        off_edges("x != 0"),
    ),
    (
        "no output at one of the points",
        matches("x/x", function="1", domain="x in {0, 1}", within=1, norm="mean"),
        Average(OPEN),
    ),
    ("wrong at generic points", matches("-x", region="x > 0"), off_edges("x != 0")),
    (
        "an edge counts",
        with_task(matches("x", region="x >= 0", at_zero=0), edges=True),
        off_edges("x != 0"),
    ),
    ("too large", matches("-1", region="x < 2", domain=SQUARE, within=0.5), Area()),
    ("a strip has no end", matches("-1", region="0 < x < 1", within=9, **PLANE), Area()),
    ("nor has a quadrant", matches("-1", region="x > 0 and y > 0", within=9), Area()),
    (
        "a leaf is left out",
        matches("-1", region="x > 0", within=9, **PLANE),
        Area((X, None), (OPEN,)),
    ),
    (
        "a leaf has a wrong point",
        matches("-1", region="x > 0", within=9, **PLANE),
        Area((X, None, None), (OPEN, OPEN)),
    ),
]


test_a_forgery_is_caught = all_caught(FORGERIES)
