"""Writing a claim out at a choice agrees with reading it at those sizes."""

from itertools import product

import pytest
from kernel.forging import NOUGHT, goal_of, terms

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.claims.instances import Choice, skolemised
from uaproof.kernel.claims.propositions import Cells, Count, Holds
from uaproof.kernel.claims.tasks import Family, Stack, Task
from uaproof.kernel.claims.universal import Size, Universal
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.logic import (
    applied,
    fold,
    for_each,
    forall,
    function,
    guarded,
    iterated,
    nth_derivative,
    within,
)
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    FALSE,
    LOGICAL,
    ONE,
    TRUE,
    ZERO,
    X,
    all_of,
    any_of,
    call,
    compare,
    if_,
    make,
    negation,
    num,
    substitute,
    var,
)

N, K, Y = var("n"), var("k"), var("y")
(HIDDEN_POLE,) = terms(f"0/{NOUGHT}")
"""A constant that is undefined, though its normal form is 0."""


def truth(holds, point):
    return normal(substitute(surely(holds.formula), point))


@pytest.mark.parametrize(
    "formula",
    [
        "sum(x) > prod(x)",
        "max(x) + min(x) > mean(x)",
        "sum(k*x[k], k, 2, n) >= 1",
        "sum(1/x) > 0",
        "argmax(x) > 1",
        "not (1/x > 0)",
        "x[n] > x[1] or sum(x[k] - x[k - 1], k, 2, n) < 0",
        "exists i in {1..n}: forall j in {1..n}: j == i or x[j] < x[i]",
        "iterate(1/(x - 1), n, y) > 0",
        "y^n > n^2 - 3",
        "diff(y^3*x[1], y, n) > 0",
        "outer(x, x) @ x >= 0",
    ],
)
@pytest.mark.parametrize("size", [1, 2, 3])
def test_an_instance_agrees_with_the_reader(formula, size):
    keys = {"kind": "holds", "formula": formula, "domain": "x in R^n and y in R"}
    general = goal_of(keys | {"for": {"n": "1.."}})
    written = Choice(general, {"n": num(size)}).part(general.body)
    read = goal_of(keys | {"for": {"n": size}})
    assert not written.formula.ops & LOGICAL
    assert set(written.inputs) == set(read.inputs)
    for values in list(product(map(num, (-1, 0, 2)), repeat=size + 1))[:: size**2 - size + 1]:
        point = dict(zip(read.inputs, values, strict=True))
        assert truth(written, point) is truth(read, point) in (TRUE, FALSE)


def choice(**values):
    shapes = (("x", (N,)),)
    claim = Universal(Holds(("x",), TRUE), (Size("n", ZERO),), (), ("f",), (), shapes)
    return Choice(claim, {"n": num(2), "f": function(("x",), ONE)} | values)


def value(t, **point):
    """The written-out term at a point, or None where it is undefined."""
    written = substitute(choice().term(t), {name: num(v) for name, v in point.items()})
    return normal(written) if normal(defined(written)) is TRUE else None


def total(t):
    return make("total", (t,))


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (applied("f", 1 / Y), None),
        (total(applied("f", 1 / Y) + 1 / Y), ONE),
        (guarded(ONE, compare(Y, ">", 0)), None),
        (guarded(ONE, compare(1 / Y, "==", 0)), None),
        (total(guarded(ONE, compare(Y, ">", 0))), ONE),
        (applied("x", 3), ZERO),
        (applied("x", 0), ZERO),
        (applied("x", Y + 2), num(7)),
        (fold("bigsum", "k", ONE / 2, 5 * ONE / 2, K), num(3)),
        (fold("bigsum", "k", 3, N, 1 / Y), ZERO),
        (fold("bigsum", "k", 1, guarded(N, compare(Y, ">", 0)), K), None),
        (fold("bigsum", "n", 1, N, N), num(3)),
        (fold("bigmax", "k", 3, N, K), None),
        (total(fold("bigmax", "k", 3, N, K)), ZERO),
        (fold("bigmin", "k", 1, 3, -K), num(-3)),
        (for_each("k", 1, N, compare(1 / Y, "==", 0)), TRUE),
        (for_each("k", 1, guarded(N, compare(Y, ">", 0)), compare(K, ">", 0)), None),
        (iterated("k", ONE, N, 1 / Y), None),
        (iterated("k", K + K, N, Y + 1), num(4)),
        (call("pow", Y, N - 3), None),
        (call("pow", Y + 4, ONE / 2), num(2)),
        (call("pow", 2, Y + 2), num(4)),
        (guarded(ONE, compare(ONE / ZERO, "==", 0)), None),
        (applied("x", 1 + 0 / ZERO), None),
        (applied("x", Y + 1), num(5)),
        (if_(compare(Y, ">", 0), 1, 2), num(2)),
        (any_of(within(ONE, Y, N).args), TRUE),
        (all_of([compare(Y, "!=", 5), compare(-ONE / 2, "<", Y), compare(Y, "<", 1)]), TRUE),
        (all_of([compare(Y, "!=", 0), compare(0, "<=", Y), compare(Y, "<=", N)]), FALSE),
        (guarded(ONE, compare(HIDDEN_POLE, "==", 0)), None),
    ],
)
def test_values_and_definedness_are_kept(term, expected):
    assert value(term, y=0, x1=5, x2=7) is expected


@pytest.mark.parametrize("count", [-ONE, ONE / 2, Y, 1 + 0 / Y, 1 + 0 / ZERO, 1 + HIDDEN_POLE])
def test_an_iterate_with_no_plain_count_stays(count):
    assert choice().term(iterated("k", K + 1, count, ZERO)).op == "iterate"


def test_a_quantifier_captures_no_entry():
    written = choice().term(forall("x1", "real", compare(var("x1"), "<=", applied("x", 1))))
    assert written.free == {"x1"}


def test_a_quantified_vector_becomes_its_entries():
    body = compare(fold("bigsum", "k", 1, N, applied("z", K)), ">", 0)
    written = choice().term(forall("z", "function", body))
    assert (written.data, written.args[0].data) == (("z1", "real"), ("z2", "real"))
    unknown = forall("z", "function", compare(applied("z", Y), ">", applied("z", 1)))
    assert choice().term(unknown) is unknown


@pytest.mark.parametrize(
    "values",
    [
        {"n": ONE / 2},
        {"n": -ONE},
        {"f": ONE},
        {"y": function(("x",), X)},
        {"y": K},
        {"y": TRUE},
        {"y": ONE / ZERO},
        {"f": function(("x",), 1 / X)},
        {"f": function(("x",), call("step", X))},
        {"f": function(("x",), fold("bigsum", "k", 1, 2, X))},
    ],
)
def test_a_value_must_be_plain(values):
    with pytest.raises(Rejected):
        choice(**values)


def test_an_entry_may_not_share_its_name():
    claim = Universal(Holds(("x", "x1"), TRUE), (), (), (), (), (("x", (num(2),)),))
    with pytest.raises(Rejected, match="name of something else"):
        Choice(claim, {})


def test_a_huge_instance_is_refused():
    with pytest.raises(TooLarge):
        choice(n=num(10**9))


def test_only_a_number_that_is_said_to_exist_gets_a_variable():
    (every,) = terms("forall t in R: t > y")
    assert skolemised(every) is every
    assert skolemised(negation(every), var("t")).free == {"t'", "y"}
    whole = negation(forall("t", "whole", compare(var("t"), ">", Y)))
    assert skolemised(whole) is whole
    tested = negation(compare(if_(every, 1, 0), "==", 1))
    assert skolemised(tested) is tested


@pytest.mark.parametrize("order", [-ONE, Y])
def test_a_derivative_with_no_plain_order_stays(order):
    assert choice().term(nth_derivative("k", K, ZERO, order)).op == "nth_diff"


@pytest.mark.parametrize("ends", [(Y, N), (ONE, Y)])
def test_a_range_with_an_unknown_end_stays(ends):
    assert choice().term(fold("bigsum", "k", *ends, K)).op == "bigsum"
    assert choice().term(within(ends[0], K, ends[1])).op == "and"


def test_a_quantified_vector_takes_no_entry_of_another():
    body = compare(applied("z", 1), ">", applied("g", 1))
    assert choice().term(forall("z", "function", body)).free == {"g"}


@pytest.mark.parametrize(
    "part",
    [
        Count(Cells((), ()), 1 / (N - 2)),
        Task((), (), False, within=1 - N),
        Family(stack=Stack((N + 0 / (N - 2),))),
        Family(stack=Stack((N + 0 / Y,))),
        Family(stack=Stack((N - 2, N))),
        Family(stack=Stack((N - 2,), N)),
        Count(Cells((), ()), 1 + HIDDEN_POLE),
    ],
)
def test_a_size_or_bound_must_make_sense_at_the_choice(part):
    with pytest.raises(Rejected):
        choice().part(part)


def test_two_entries_may_not_share_a_name():
    shapes = ("w1", (num(2),)), ("w", (ONE, num(2)))
    with pytest.raises(Rejected, match="name of something else"):
        Choice(Universal(Holds(("w1", "w"), TRUE), (), (), (), (), shapes), {})
