"""Forged counts: of parameters, units, cells, pieces and labellings."""

from dataclasses import replace

from kernel.forging import (
    NOUGHT,
    XOR,
    Denial,
    about,
    all_caught,
    exact,
    goal_of,
    matches,
)

from uaproof.kernel.claims.rules.counts import CountBounds
from uaproof.kernel.claims.rules.definitions import Definition
from uaproof.kernel.claims.rules.witness import Witness
from uaproof.kernel.core.terms import X, num
from uaproof.kernel.geometry.rules.capacity import Cover, Dichotomies, Zaslavsky
from uaproof.kernel.geometry.rules.census import CellEnumeration
from uaproof.reading.formulas.meaning import parse
from uaproof.search.completion import OPEN
from uaproof.tactics.claims.counts import Between, Exactly, ParameterCount, Widths
from uaproof.tactics.geometry.capacity import AllLabellings, PointSet


def bounded(keys, **ends):
    """A count whose bounds are formulas, as in a claim for all sizes."""
    return lambda: replace(goal_of(keys), **{k: parse(text) for k, text in ends.items()})


def parameters(width=3, **keys):
    """Three units have 10."""
    return about("count", "relu", width, of="parameters", inputs=1, **keys)


def xor_width(**keys):
    """It is 2."""
    return about("min-width", "step", **XOR, **keys)


def labellings(*args, domain="x in {0, 1}", **keys):
    return about("count", *(args or (None, 0)), of="labellings", domain=domain, **keys)


def most_labellings(*args, **keys):
    """Of three points on a line, a lone unit has 6."""
    return about("count", *(args or (None, 0)), of="labellings", points=3, inputs=1, **keys)


def most_pieces(*args, **keys):
    return about("count", *args, of="pieces", inputs=["x"], **keys)


def cells(*hidden, **keys):
    return {"kind": "count", "of": "cells", "hidden": list(hidden), **keys}


def tabulates(hidden, labels, **keys):
    return {"kind": "tabulates", "hidden": hidden, "labels": labels, **keys}


def leaves(*pairs):
    return Dichotomies(tuple((depth, met, OPEN) for depth, met in pairs))


def meets(*flags):
    return CellEnumeration(tuple((flag, OPEN) for flag in flags))


def outside(low, high):
    return CountBounds(low and num(low), num(high), OPEN, outside=True)


def place(*points):
    return PointSet(tuple(map(exact, points)), OPEN)


CLASHING = about("min-width", "relu", values="x y\n0 0\n0 1")
FULL, DISC = (2, True), "x^2 + y^2 <= 1"
FORGERIES = [
    ("another number", parameters(equals=11), Exactly(num(11), OPEN)),
    ("forgets the skip", parameters(skip=True, equals=10), ParameterCount()),
    ("a skip with no hidden layer", parameters(0, skip=True, equals=3), ParameterCount()),
    ("an undefined bound", bounded(parameters(), low="0*log(-1)"), ParameterCount()),
    ("a false lower bound", parameters(at_least=11), Between(11, OPEN, None, None)),
    ("there is no number", CLASHING, Between(None, None, None, None)),
    ("a bound that varies", bounded(parameters(), low="n"), Between(1, OPEN, None, None)),
    ("an undefined bound", bounded(parameters(), low="0*log(-1)"), Between(1, OPEN, None, None)),
    ("more than is claimed", xor_width(at_most=1), Widths(2, OPEN, None, None, None)),
    ("too few to be enough", xor_width(at_most=1), Widths(1, OPEN, None, None, None)),
    ("enough, not too few", xor_width(at_least=3), Widths(3, OPEN, 2, OPEN, OPEN)),
    ("denies the true width", Denial(xor_width(equals=2)), Widths(2, OPEN, 1, OPEN, OPEN)),
    ("no width is enough", CLASHING | {"at_least": 1}, Widths(None, None, 0, OPEN, None)),
    (
        "a negative width",
        Denial(about("min-width", "relu", values="x y\n0 1", equals=0)),
        Widths(-1, OPEN, None, None, None),
    ),
    ("one bound is false", parameters(equals=11), CountBounds(num(11), num(11), OPEN, OPEN)),
    ("the other is false", parameters(equals=9), CountBounds(num(9), num(9), OPEN, OPEN)),
    ("a loose lower bound", parameters(at_least=11), CountBounds(num(10), None, OPEN)),
    ("a loose upper bound", parameters(at_most=9), CountBounds(None, num(10), OPEN)),
    ("bounds that touch", Denial(parameters(at_least=10)), CountBounds(None, num(10), OPEN)),
    ("so do these", Denial(parameters(at_most=10)), CountBounds(num(10), None, OPEN)),
    ("one more is allowed", Denial(parameters(at_most=10)), outside(None, 9)),
    ("no upper bound", Denial(parameters(at_least=1)), outside(None, 9)),
    ("a denial proves nothing", parameters(at_most=9), outside(None, 9)),
    ("a range above the number", Denial(parameters(at_most=12)), outside(11, 12)),
    (
        "two true bounds as a denial",
        Denial(parameters(at_most=12)),
        CountBounds(None, num(12), OPEN, OPEN, outside=True),
    ),
    ("a fraction of a unit", bounded(xor_width(), low="5/2"), Definition(OPEN)),
    ("half a unit too few", bounded(xor_width(), high="3/2"), Definition(OPEN)),
    (
        "width 0 is enough",
        Denial(about("min-width", "step", function="x", at_most=1)),
        Definition(OPEN),
    ),
    (
        "a fourth point",
        most_labellings(at_least=8),
        Witness(OPEN, points=tuple(map(exact, range(4)))),
    ),
    ("a bound that is no number", bounded(xor_width(), low="pi"), Definition(OPEN)),
    ("no definition", labellings(equals=3), Definition(OPEN)),
    ("a wrong network", matches("x", function="x^2", domain="x in [0, 1]"), Definition(OPEN)),
    ("and is too few", about("min-width", "step", function="x", at_least=2), Definition(OPEN)),
    (
        "no example gives an upper bound",
        most_labellings(at_most=5),
        Witness(OPEN, points=tuple(map(exact, (0, 1, 2)))),
    ),
    (
        "nor proves density",
        {"kind": "dense", "activation": "x^2", "domain": "x in [0, 1]"},
        Witness(OPEN, function=X**3),
    ),
    ("another number", labellings(equals=3), Dichotomies()),
    ("signs are not free", labellings(weights="nonnegative", equals=4), Dichotomies()),
    ("an undefined unit", labellings("relu", hidden=["x + 0/x"], equals=4), Dichotomies()),
    ("a unit in doubt", labellings("relu", hidden=[f"x + 0/{NOUGHT}"], equals=4), Dichotomies()),
    ("short leaves", labellings(equals=2), leaves((1, True), (1, True))),
    ("too few leaves", labellings(equals=3), leaves(FULL, FULL, FULL)),
    ("too many leaves", labellings(equals=5), leaves(*[FULL] * 5)),
    ("a false leaf", labellings(equals=3), leaves((2, False), FULL, FULL, FULL)),
    ("another sum", labellings(equals=3), leaves(*[FULL] * 4)),
    ("a fourth point", most_labellings(at_least=8), place(0, 1, 2, 3)),
    ("too few labellings", most_labellings(at_least=7), place(0, 1, 2)),
    ("an upper bound", most_labellings(at_least=1, at_most=5), place(0, 1, 2)),
    ("denies what it shows", Denial(most_labellings(at_least=6)), place(0, 1, 2)),
    ("below the bound", most_labellings("relu", 3, at_most=7), AllLabellings()),
    ("a lower bound", most_labellings(equals=8), AllLabellings()),
    ("a bound that varies", bounded(most_labellings(), high="n"), AllLabellings()),
    ("denies what it shows", Denial(most_labellings(at_most=8)), AllLabellings()),
    ("below the bound", most_labellings(at_most=5), Cover()),
    ("fixed units", most_labellings("relu", hidden=["x1", "x1 - 1"], at_most=6), Cover()),
    ("below the bound", most_pieces("relu", 2, at_most=2), Zaslavsky()),
    ("fixed units", most_pieces("relu", hidden=["x"], at_most=1), Zaslavsky()),
    ("kinks off the origin", most_pieces("relu(x - 1)", 2, bias=False, at_most=2), Zaslavsky()),
    ("a hidden gap", most_pieces("relu", 1, domain="sqrt(x^2 - 1) >= 0", at_most=2), Zaslavsky()),
    ("other cells", cells("x", "y", equals=5), CellEnumeration()),
    (
        "other pieces",
        {"kind": "count", "of": "pieces", "network": "abs(x)", "equals": 3},
        CellEnumeration(),
    ),
    ("a curved unit", cells("x^2 - 1", equals=1), CellEnumeration()),
    ("an undefined unit", cells("x + 0*log(x)", equals=2), CellEnumeration()),
    ("a hidden wall", cells("x", domain="sqrt(x) >= 0", equals=2), CellEnumeration()),
    ("a cell misses", cells("x", "x - 2", domain=DISC, equals=3), meets(True, True, True)),
    ("another sum", cells("x", "x - 2", domain=DISC, equals=3), meets(True, True, False)),
    (
        "a row misses",
        tabulates(["x - 2"], "h y\n0 0\n1 1", domain="x^2 <= 1"),
        meets(True, True),
    ),
    (
        "a class with no region",
        Denial(tabulates(["x"], "h y\n0 0\n1 1")),
        CellEnumeration(labels=(OPEN,), row=0),
    ),
    (
        "pieces of what is undefined",
        {"kind": "count", "of": "pieces", "network": "x + 0*log(x)", "equals": 1},
        CellEnumeration(),
    ),
    (
        "pieces beyond a hidden wall",
        {
            "kind": "count",
            "of": "pieces",
            "network": "abs(x)",
            "domain": "sqrt(x) >= 0",
            "equals": 2,
        },
        CellEnumeration(),
    ),
    (
        "pieces that meet at a corner",
        {
            "kind": "count",
            "of": "pieces",
            "network": "if(x > 0, if(y > 0, 1, 0), if(y < 0, 1, 2))",
            "equals": 3,
        },
        CellEnumeration(),
    ),
    (
        "a line has no cells",
        {
            "kind": "count",
            "of": "pieces",
            "network": "x",
            "domain": "x >= y >= z >= x",
            "equals": 0,
        },
        CellEnumeration(),
    ),
    ("enough, with no witness", Denial(xor_width(equals=2)), Widths(1, None, None, None, None)),
    ("too few, with no proof", xor_width(at_least=3), Widths(3, OPEN, 2, None, None)),
    ("a lower bound with no proof", parameters(at_least=11), Between(11, None, 99, OPEN)),
    ("an upper bound with no proof", parameters(at_most=9), Between(1, OPEN, 9, None)),
    ("two units", most_labellings("relu", 2, at_most=6), Cover(True, OPEN)),
    ("a skip", most_labellings("relu", 1, skip=True, at_most=6), Cover(True, OPEN)),
    ("the activation turns", most_labellings("abs", 1, at_most=6), Cover(True, OPEN)),
    (
        "hidden units are free",
        labellings("relu", 1, domain="x in {0, 1, 2}", equals=2),
        Dichotomies(),
    ),
    (
        "no bias moves a tie",
        labellings(None, 0, output_bias=False, domain="x in {1, 2}", at_zero=0, at_least=3),
        Dichotomies(),
    ),
    (
        "leaves of the wrong depth",
        labellings(domain="x in {0, 1, 2}", equals=2),
        leaves((3, True), (3, True)),
    ),
    (
        "no bias to move, and a point at 0",
        labellings(None, 0, bias=False, domain="x in {-1, 1}", at_zero=0, equals=2),
        Dichotomies(),
    ),
]


test_a_forgery_is_caught = all_caught(FORGERIES)
