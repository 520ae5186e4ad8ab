"""Forgeries for the rules between a claim about all sizes and its instances."""

from dataclasses import replace

import pytest
from flint import fmpq
from kernel.forging import (
    Denial,
    all_caught,
    goal_of,
    impossible,
    matches,
    possible,
    terms,
    with_task,
)

from uaproof.errors import InvalidInput, Rejected
from uaproof.kernel.claims.propositions import Holds, HoldsForAll, Instance
from uaproof.kernel.claims.rules.definitions import Definition, definition
from uaproof.kernel.claims.rules.universal import (
    Pointwise,
    Specialise,
    WriteOut,
    specialised,
    written_out,
)
from uaproof.kernel.claims.rules.witness import about
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.claims.universal import Size, entrywise, least_whole, pointwise, vector
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.logic import function
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    FALSE,
    ONE,
    ZERO,
    X,
    call,
    combination,
    compare,
    make,
    num,
    var,
)
from uaproof.reading.claims import build
from uaproof.search.budget import Budget
from uaproof.search.completion import OPEN
from uaproof.search.prove import prove

FROM_1, FROM_2 = {"for": {"n": "1.."}}, {"for": {"n": "2.."}}


def holds(formula, **keys):
    return {"kind": "holds", "formula": formula, **keys}


def at(**values):
    given = {name: num(v) if isinstance(v, int) else v for name, v in values.items()}
    return Specialise(given, OPEN, OPEN)


def with_body(keys, change):
    return lambda: replace(goal_of(keys), body=change(goal_of(keys).body))


TOWERS = matches("x", function="f(x)", functions=["f"], given="forall t in R: f(t) == t")
SLOPED = possible("relu", 1, function="c*relu(x)", given="c > 0")
FEW = {"for": {"n": "1..100"}}
UP_TO_2 = replace(goal_of(matches("n*x", function="x", **FROM_1)), sizes=(Size("n", ONE, num(2)),))
IN_Y = goal_of(possible("relu", 1, function="c*y", given="c > 0"))

FORGERIES = [
    ("the formula fails at the first size", holds("n > 1", **FROM_1), Pointwise(OPEN)),
    (
        "the formula is undefined at the first size",
        holds("0/(n - 1) == 0", **FROM_1),
        Pointwise(OPEN),
    ),
    ("the claim is no formula", possible("relu", "n", function="x^2", **FROM_1), Pointwise(OPEN)),
    ("the network is wrong", matches("n*x", function="x", **FROM_1), Pointwise(OPEN)),
    (
        "classes are compared across outputs",
        with_body(
            matches("n*x", region="x > 0", **FROM_1),
            lambda body: replace(body, task=replace(body.task, classes=("a",))),
        ),
        Pointwise(OPEN),
    ),
    (
        "the count is another",
        {
            "kind": "count",
            "of": "parameters",
            "family": {"width": "n"},
            "inputs": 1,
            "equals": "3*n",
            **FROM_1,
        },
        Pointwise(OPEN),
    ),
    (
        "the area is negative",
        matches("x", region="x > 0", domain="x in [-1, 1]", at_zero=0, given="d < 0", within="d"),
        Pointwise(OPEN),
    ),
    ("the old rules see no sizes", holds("n > 0", **FROM_1), Definition(OPEN)),
    ("the size is below its range", Denial(holds("n > 1", **FROM_2)), at(n=1)),
    (
        "the size is above its range",
        Denial(holds("k <= n", **{"for": {"n": "1..", "k": "1..n"}})),
        at(n=1, k=2),
    ),
    ("the size is not whole", Denial(holds("2*n != 3", **FROM_1)), at(n=3 * ONE / 2)),
    ("a size has no value", Denial(holds("n > 0", **FROM_1)), at()),
    ("one size proves nothing", holds("n < 2", **FROM_1), at(n=1)),
    (
        "the point is outside the domain",
        Denial(holds("x > 0", domain="x in [1, 2]^n", **FROM_1)),
        at(n=1, x1=0),
    ),
    ("the function breaks a hypothesis", Denial(TOWERS), at(f=function(("x",), X + 1))),
    ("the function has no formula", Denial(TOWERS), at()),
    (
        "the parameter breaks a hypothesis",
        Denial(SLOPED | {"family": {"activation": "relu", "width": 1, "weights": "nonnegative"}}),
        at(c=-1),
    ),
    ("a parameter has no value", Denial(SLOPED), at()),
    ("an input is fixed", Denial(impossible("relu", "n", function="y^2", **FROM_1)), at(n=1, y=0)),
    (
        "the domain is empty at that size",
        Denial(impossible("relu", 1, function="x^2", domain="1 < x < n", **FROM_1)),
        at(n=1),
    ),
    ("the range is open", holds("n > 0", **FROM_1), WriteOut(OPEN)),
    (
        "the last size fails",
        holds("n < 100 or x == 1", domain="x in [0, 0]^n", **FEW),
        WriteOut(OPEN),
    ),
    (
        "the first size fails",
        holds("n > 1 or x == 1", domain="x in [0, 0]^n", **FEW),
        WriteOut(OPEN),
    ),
    ("there are functions", holds("f(0) == 0", functions=["f"]), WriteOut(OPEN)),
    ("there are parameters", SLOPED, WriteOut(OPEN)),
    ("an instance is wrong", UP_TO_2, WriteOut(OPEN)),
    (
        "a hypothesis is undefined there",
        Denial(holds("n > 1", given="0/(n - 1) == 0", **FROM_1)),
        at(n=1),
    ),
    (
        "the domain is undefined there",
        Denial(holds("n > 1", domain="0*x/(n - 1) == 0", **FROM_1)),
        at(n=1, x=0),
    ),
    (
        "the errors are averaged",
        with_body(
            matches("n*x", function="n*x", domain="x in {0, 1}", **FROM_1),
            lambda body: replace(body, task=replace(body.task, norm="rms", within=-ONE)),
        ),
        Pointwise(OPEN),
    ),
    (
        "true instances deny nothing",
        Denial(replace(UP_TO_2, sizes=(Size("n", ONE, ONE),))),
        WriteOut(OPEN),
    ),
]


test_a_forgery_is_caught = all_caught(FORGERIES)


def test_the_index_of_the_outputs_does_not_capture_the_tolerance():
    keys = matches("x + 1/2", function="x", inputs="n", given="i > 0", within="i", **FROM_1)
    assert not prove(build(keys), Budget()).truth


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        (
            holds("sum(x) > L", domain="x in R^n", given=["L > 0", "L < 0"], **FROM_1),
            "nothing meets",
        ),
        (holds("n > 0", given="n < 1", **FROM_1), "nothing meets"),
        (holds("k > 0", **{"for": {"n": "1..", "k": "n + 1..n"}}), "nothing meets"),
        (possible("relu", "n/2", function="x", **FROM_1), "no whole number"),
        (possible("relu", ["n - 1", 2], function="x", **FROM_1), "too small"),
        (
            {
                "kind": "count",
                "of": "cells",
                "hidden": ["[x - j for j in 1..n - 5]", "[x + j for j in 1..5]"],
                "at_most": "n + 1",
                **FROM_1,
            },
            "too small",
        ),
        (possible("relu", "n", function="1/(x - n)", **FROM_1), "target is undefined"),
    ],
)
def test_an_ill_posed_claim_is_invalid(keys, complaint):
    with pytest.raises(InvalidInput, match=complaint):
        prove(build(keys), Budget())


@pytest.mark.parametrize(
    ("text", "least"),
    [
        ("2*n + 1", 5),
        ("n - 3", -1),
        ("n*n", 4),
        ("2^n", 1),
        ("3 - n", None),
        ("n/2", None),
        ("1/n", None),
        ("2^(n - 3)", None),
        ("(n - 3)*n", None),
        ("m", None),
        ("n + m", None),
        ("min(n, 1)", None),
        ("3*n/2", None),
    ],
)
def test_a_term_that_is_whole_by_its_form_has_a_lower_bound(text, least):
    assert least_whole(*terms(text), {"n": 2}) == least


def test_vectors_of_two_lengths_are_not_compared():
    short, long = (vector("i", length, X) for length in terms("n", "n + 1"))
    with pytest.raises(Rejected, match="lengths differ"):
        entrywise(lambda a, b: compare(a, "==", b), short, long)


@pytest.mark.parametrize(
    ("claim", "values"),
    [
        (SLOPED, {"c": ONE, "d": ONE}),
        (replace(goal_of(SLOPED), given=terms("x > 0")), {"c": ONE}),
        (replace(goal_of(SLOPED), parameters=("c", "x")), {"c": ONE, "x": ONE}),
        (
            replace(IN_Y, parameters=("c", "y")),
            {"c": ONE, "y": ONE},
        ),
        (possible("relu", "n", function="sum(k, k, 1, floor(x))", **FROM_1), {"n": ONE}),
        (replace(IN_Y, parameters=("c", "x")), {"c": ONE, "x": ONE}),
    ],
)
def test_an_instance_is_one_choice_of_the_outer_names_alone(claim, values):
    with pytest.raises(Rejected):
        specialised(goal_of(claim), values)


@pytest.mark.parametrize(
    "changes",
    [{"functions": ("f",)}, {"parameters": ("c",)}, {"given": terms("n > 1")}],
)
def test_only_sizes_are_written_out(changes):
    with pytest.raises(Rejected):
        written_out(replace(UP_TO_2, **changes))


def test_a_fractional_multiple_is_not_whole_by_its_form():
    assert least_whole(combination([(var("n"), fmpq(3, 2))]), {"n": 2}) is None


def test_a_vector_is_not_compared_with_a_number():
    with pytest.raises(Rejected):
        entrywise(lambda a, b: compare(a, "==", b), vector("i", ONE, X), call("max", X, ONE))


def test_an_average_error_is_no_formula():
    keys = matches("x", function="x", domain="x in [0, 1]", norm="mean", within=1)
    assert pointwise(goal_of(keys)) is None


def test_an_area_below_every_bound_is_not_the_same_as_no_interior():
    keys = matches("x", region="x > 0", domain="x in [-1, 1]")
    assert definition(with_task(keys, within="any")()) is None


def test_a_step_at_0_has_two_readings():
    said = Holds((), compare(call("step", ZERO), "==", 0))
    assert [normal(p.formula).op for p in Instance(said).readings().values()] == ["true", "false"]


def test_a_constant_network_is_undefined_where_its_argument_is():
    said = Holds(("x",), compare(make("member", (1 / X,), 0), "==", 1))
    formula = about(HoldsForAll(Family(), ("x",), 1, said), lambda _: [ONE]).formula
    assert normal(defined(formula), {"x": ZERO}) is FALSE
