"""Misuses of the quantifier and induction rules. Each is a proof but for one side condition."""

import pytest
from flint import fmpq
from kernel.forging import all_fail

from uaproof.errors import Rejected
from uaproof.kernel.analysis.rules.calculus import Expand
from uaproof.kernel.analysis.rules.textbook import Textbook, _throughout
from uaproof.kernel.check import derive
from uaproof.kernel.core.canonical import canonical, is_integral
from uaproof.kernel.core.goals import Exists
from uaproof.kernel.core.logic import (
    applied,
    fold,
    for_each,
    forall,
    function,
    is_whole,
    iterated,
)
from uaproof.kernel.core.rules.ground import Assumption, Ground, abstracted
from uaproof.kernel.core.rules.quantifiers import (
    Cut,
    Induct,
    Instantiate,
    Introduce,
    Recurse,
    instance,
)
from uaproof.kernel.core.rules.sequents import Deny
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.steps import never
from uaproof.kernel.core.terms import (
    FALSE,
    LOGICAL,
    ONE,
    TRUE,
    ZERO,
    all_of,
    any_of,
    call,
    compare,
    if_,
    make,
    negation,
    num,
    var,
)
from uaproof.tactics.logic.equality import Congruence
from uaproof.tactics.logic.existence import Exhibit
from uaproof.tactics.logic.generalise import Generalise
from uaproof.tactics.reals.absurd import Absurd

x, y, z, k, n = map(var, "xyzkn")
HALF, UNDEFINED, DONE = num(fmpq(1, 2)), ONE / ZERO, Assumption()
NOTHING, LOG_2 = Sequent((), FALSE), call("log", 2)


def same(a, b):
    return compare(a, "==", b)


def false_from(*hypotheses):
    return Sequent(hypotheses, FALSE)


def by_arithmetic(*facts):
    return Ground(facts, Absurd())


def limit(body):
    return make("limit", (body, ZERO), ("t", ""))


def induction(statement, start, base, step, *hypotheses, variable="n"):
    """The goal that the induction concludes, and the step."""
    proof = Induct(variable, start, statement, base, step)
    return Sequent(hypotheses, proof.conclusion()), proof


def instance_is_false(universal, value, proof):
    step = Instantiate(universal, (value,), False, DONE)
    return false_from(universal), Instantiate(
        universal, (value,), False, Ground((step.fact(),), proof)
    )


ALL_ZERO, ALL_WHOLE = forall("y", "real", same(y, 0)), forall("y", "real", is_whole(y))
ALL_ARE_Z = forall("y", "real", same(y, z))
UP_TO_3 = for_each("k", 1, 3, all_of([compare(k, ">=", 1), compare(k, "<=", 3)]))
EACH_WHOLE = for_each("k", 1, 3, is_whole(k))
NONE_IS_ALL = forall("x", "real", negation(forall("y", "real", same(y, x))))
NO_LIMIT = Expand(0, 2, None, Absurd())
SMALL = compare(n, "<=", 1)
SUM = fold("bigsum", "k", 1, n, k**2)
EMPTY_MAX = fold("bigmax", "k", 1, 0, k)


def is_the_same(a, b):
    """An equation that canonical forms would settle."""
    return Sequent((), same(a, b)), DONE


def false_step(term):
    """The equation of a recursion, as if it had no premise."""
    step = Recurse(term, DONE)
    return Sequent((), step.fact().args[-1]), step


FORGERIES = [
    ("an old name", Sequent((same(x, 0),), ALL_ZERO), Introduce(ALL_ZERO, "x", DONE)),
    (
        "a name of the statement",
        NOTHING,
        Introduce(ALL_ARE_Z, "z", Instantiate(ALL_ARE_Z, (z + 1,), False, DONE)),
    ),
    ("a real number as a whole one", Sequent((), ALL_WHOLE), Introduce(ALL_WHOLE, "k", DONE)),
    (
        "a name that is known to be whole",
        Sequent((), ALL_WHOLE, frozenset("k")),
        Introduce(ALL_WHOLE, "k", DONE),
    ),
    ("no hypothesis", NOTHING, Instantiate(ALL_ZERO, (ONE,), False, DONE)),
    ("the if is dropped", NOTHING, Instantiate(ALL_ZERO, (ONE,), True, DONE)),
    (
        "half is whole",
        NOTHING,
        Instantiate(forall("k", "whole", is_whole(k)), (HALF,), False, DONE),
    ),
    ("above the range", false_from(UP_TO_3), Instantiate(UP_TO_3, (num(4),), False, DONE)),
    ("below the range", false_from(UP_TO_3), Instantiate(UP_TO_3, (ZERO,), False, DONE)),
    ("a captured name", false_from(NONE_IS_ALL), Instantiate(NONE_IS_ALL, (y,), False, DONE)),
    (
        "an undefined value under a limit",
        *instance_is_false(forall("y", "real", same(limit(y + 1), y + 1)), UNDEFINED, NO_LIMIT),
    ),
    (
        "an undefined argument under a limit",
        *instance_is_false(
            forall("f", "function", same(applied("f", UNDEFINED), applied("f", 0))),
            function(("y",), limit(y + 1)),
            Expand(0, 2, ONE, NO_LIMIT),
        ),
    ),
    ("it uses what is not known", NOTHING, Cut(FALSE, (FALSE,), DONE, DONE)),
    ("it is not proved", NOTHING, Cut(FALSE, (), DONE, DONE)),
    ("it does not help", NOTHING, Cut(TRUE, (), DONE, DONE)),
    ("other arguments", NOTHING, Congruence(function(("y",), y), (ZERO,), (ONE,), DONE)),
    (
        "an end that is not whole",
        Sequent((compare(n, ">=", 1),), same(SUM, fold("bigsum", "k", 1, n - 1, k**2) + n**2)),
        Recurse(SUM, DONE),
    ),
    ("a count that is not whole", NOTHING, Recurse(iterated("y", y + 1, HALF, 0), DONE)),
    ("an empty maximum", Sequent((), same(EMPTY_MAX, 1)), Recurse(EMPTY_MAX, DONE)),
    (
        "the variable is in a hypothesis",
        *induction(
            SMALL, ZERO, DONE, by_arithmetic(same(n, 0), compare(n + 1, ">", 1)), same(n, 0)
        ),
    ),
    (
        "the start is not whole",
        *induction(
            compare(n, "!=", 0), -HALF, DONE, by_arithmetic(compare(-HALF, "<=", n), same(n + 1, 0))
        ),
    ),
    ("a negative count", *false_step(iterated("y", y + 1, -1, 0))),
    ("a first end that is not whole", *false_step(fold("bigmax", "k", HALF, 1, -k))),
    (
        "half is in the range",
        false_from(EACH_WHOLE),
        Instantiate(EACH_WHOLE, (3 * HALF,), False, DONE),
    ),
    (
        "the statement may be true",
        NOTHING,
        Introduce(make("forall", (TRUE,), ("y", "real")), "z", DONE),
    ),
    ("no base", *induction(FALSE, ZERO, DONE, DONE)),
    ("no step", *induction(SMALL, ZERO, DONE, DONE)),
    ("another conclusion", NOTHING, Induct("n", ZERO, TRUE, DONE, DONE)),
    ("nothing is contradicted", false_from(same(x, 0)), DONE),
    ("one of two options", Sequent((same(x, 0),), all_of([same(x, 0), same(y, 0)])), DONE),
    ("a fact that is not known", NOTHING, by_arithmetic(FALSE)),
    ("0/0 is 1", Sequent((), same(x / x, 1)), by_arithmetic(compare(x / x, "!=", 1))),
    (
        "two calls as one",
        Sequent((), same(applied("f", 0), applied("f", 1))),
        by_arithmetic(compare(applied("f", 0), "!=", applied("f", 1))),
    ),
    (
        "a root where there is none",
        Sequent((), same(call("sqrt", x) ** 2, x)),
        by_arithmetic(compare(call("sqrt", x) ** 2, "!=", x)),
    ),
    ("a solution", never(same(x, 0)), Deny(DONE)),
    ("an existence", Exists((FALSE,)), Deny(DONE)),
    (
        "whole in one case only",
        never(any_of([is_whole(x), TRUE]), negation(is_whole(x))),
        Deny(DONE),
    ),
    ("conditions with a solution", NOTHING, Generalise((TRUE,), Absurd(), DONE)),
    (
        "false where it is undefined",
        false_from(same(x, 0)),
        Generalise(
            (same(x / x, 0),),
            Absurd(),
            Instantiate(forall("x", "real", compare(x / x, "!=", 0)), (ZERO,), False, DONE),
        ),
    ),
    ("a wrong value", Exists((same(x**2, -1),)), Exhibit({"x": ONE}, DONE)),
    ("1/0 is 0 only in a sequent", Exists((same(1 / x, 0),)), Exhibit({"x": ZERO}, DONE)),
    ("a denial", never(same(x, 0)), Exhibit({"x": ZERO}, DONE)),
    ("a call is whole", Sequent((), is_whole(applied("k", k)), frozenset("k")), DONE),
    ("an inequality picks a case", *is_the_same(if_(compare(x, "<=", y), x, y), y)),
    ("a square picks a case", *is_the_same(if_(same(applied("x", 0), 0), x, 0), 0)),
    ("half a power is a whole one", *is_the_same(call("pow", x, HALF), 1)),
    ("a root of a prime", *is_the_same(call("exp", LOG_2 / 2), 1)),
    ("the square of a logarithm", *is_the_same(call("exp", LOG_2**2), 2)),
    ("a product of logarithms", *is_the_same(call("exp", LOG_2 * call("log", 3)), 2)),
    ("a sine for a logarithm", *is_the_same(call("exp", call("sin", 2)), 2)),
    ("the inverse of a root", *is_the_same(1 / call("sqrt", x), x)),
    ("a number as a statement", NOTHING, Cut(ONE, (), DONE, DONE)),
    ("a condition as a value", false_from(ALL_ZERO), Instantiate(ALL_ZERO, (FALSE,), False, DONE)),
    ("no such theorem", NOTHING, Textbook("everything", DONE)),
    ("no contradiction", NOTHING, Textbook("the mean value theorem", DONE)),
    (
        "a fact that is true only when read totally",
        false_from(same(UNDEFINED, 0)),
        Ground((same(UNDEFINED, 0),), Absurd(), verbatim=True),
    ),
    ("conditions with a solution", NOTHING, Ground((TRUE,), Absurd(), verbatim=True)),
    (
        "a constant function hides an undefined argument",
        Exists((compare(applied("f", 1 / x), ">", 0), same(x, 0))),
        Exhibit({"x": ZERO, "f": function(("t",), ONE)}, DONE),
    ),
]


test_a_forgery_fails = all_fail(FORGERIES)


@pytest.mark.parametrize(
    ("goal", "step"),
    [
        (false_from(ALL_ZERO), Instantiate(ALL_ZERO, (ONE,), False, DONE)),
        (Sequent((), same(EMPTY_MAX, 0)), Recurse(EMPTY_MAX, DONE)),
        induction(
            compare(n, ">", 0),
            ONE,
            DONE,
            by_arithmetic(compare(n, ">", 0), compare(n + 1, "<=", 0)),
        ),
        (Exists((same(1 / x, 1),)), Exhibit({"x": ONE}, DONE)),
    ],
)
def test_the_same_shapes_of_proof_pass_where_they_are_right(goal, step):
    assert derive(goal, step).goal == goal


def test_an_induction_needs_a_start_that_is_plainly_whole():
    goal, step = induction(compare(n, ">=", y), y, DONE, DONE)
    with pytest.raises(Rejected, match="the start is not whole"):
        list(step.reduce(goal))


def test_a_value_that_may_be_undefined_is_read_totally_under_a_limit():
    said = instance(forall("y", "real", make("exists", (limit(y),))), (1 / x,))
    assert said is make("exists", (limit(make("total", (1 / x,))),))


@pytest.mark.parametrize("end", [ONE, num(3)])
def test_a_range_holds_its_ends(end):
    never_true = for_each("k", 1, 3, compare(k, "!=", end))
    assert derive(false_from(never_true), Instantiate(never_true, (end,), False, DONE))


def test_the_inverse_of_a_whole_number_is_not_whole():
    assert not is_integral(call("floor", x) ** -1, frozenset())


def test_a_lemma_is_generalised_over_numbers_and_functions():
    value = limit(applied("f", call("exp", var("t") + x + n)))
    step = Generalise((is_whole(n), compare(value, ">", value)), Deny(DONE), DONE)
    assert step.fact().data == ("f", "function")
    assert derive(Sequent((), step.fact()), step)


def test_a_function_is_no_whole_number():
    with pytest.raises(Rejected):
        instance(forall("k", "whole", FALSE), (function(("y",), y),))


def test_no_function_of_the_logic_reaches_a_system_of_conditions_inside_a_limit():
    conditions = abstracted(same(limit(applied("f", var("t"))), 1), frozenset(), algebraic=False)
    assert not conditions.ops & LOGICAL


@pytest.mark.parametrize("end", "ab")
def test_a_theorem_about_an_open_interval_says_nothing_of_its_ends(end):
    assert canonical(instance(_throughout("<", FALSE), (var(end),))) is TRUE
