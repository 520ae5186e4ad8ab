"""A step is refused if a term in it is malformed, whether or not it comes from a file."""

import pytest
from flint import fmpq
from kernel.forging import goal_of, impossible, left_open, net, possible

from uaproof.errors import Rejected
from uaproof.kernel.analysis.regularity import may_jump
from uaproof.kernel.claims.rules.witness import Point
from uaproof.kernel.core.grammar import require_hints, require_node
from uaproof.kernel.core.logic import applied, function
from uaproof.kernel.core.terms import CONDITIONS, ONE, TRUE, X, call, compare, make, num
from uaproof.kernel.networks.activations import NoPolynomial
from uaproof.kernel.networks.rules.density import Leshno
from uaproof.kernel.networks.rules.general.regions import Facet, Facets
from uaproof.reading.formulas.meaning import parse
from uaproof.search.completion import OPEN

POLE = call("total", 1 / X)
"""Defined everywhere, and made of nothing that jumps."""
POSITIVE = compare(X, ">", 0)
LINE = net([[1, 0]])


def hidden(feature):
    return net([[1, 0]], features=(feature,)).terms()[0]


MALFORMED = {
    "no such operator": call("tan", X),
    "the network of a claim": make("member", (X,), 0),
    "too many arguments": call("relu", X, X),
    "an empty junction": make("and"),
    "a vector with two lengths": make("lambda", (X, ONE, ONE), ("i",)),
    "a coefficient is missing": make("sum", (X, ONE), (fmpq(1),)),
    "a fractional exponent": make("mul", (X,), (0.5,)),
    "a huge exponent": make("mul", (X,), (10**9,)),
    "no relation": make("cmp", (X, ONE), 7),
    "no value at the jump": make("step", (X,), 2),
    "a negative order": make("diff", (X, X), ("x", -1)),
    "a fractional order": make("smooth", (X,), ("s", 0.5)),
    "no side": make("limit", (X, X), ("x", "both")),
    "no sort": make("forall", (POSITIVE,), ("x", "complex")),
    "a range without an end": make("forall", (POSITIVE, ONE), ("x", "whole")),
    "a function as a length": make("lambda", (X, function(("x",), X)), ("i",)),
    "a condition as a number": call("relu", POSITIVE),
    "a number as a test": call("if", X, X, X),
    "a number as a guard": call("guard", X, X),
    "a function as a number": call("relu", function(("x",), X)),
    "the existence of a number": call("exists", X),
    "no such output": make("net", (X,), (LINE, -1)),
    "too many inputs": make("net", (X, X), (LINE, 0)),
    "a network hides a total reading": hidden(POLE),
    "a network applies its input": hidden(applied("x", 1)),
    "a network hides a smooth function": hidden(make("smooth", (X,), ("s", 0))),
    "a network hides a condition": hidden(TRUE),
    "a network hides a malformed term": hidden(call("relu", X, X)),
}


@pytest.mark.parametrize("term", MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_term_is_refused_each_time_at_any_depth(term):
    if term.op in CONDITIONS:  # As a value, any condition would be refused.
        term = make("if", (term, X, ONE))
    for _ in range(2):
        with pytest.raises(Rejected):
            require_hints(Point({"y": function(("t",), term)}, OPEN))


def test_an_empty_sum_is_refused_before_it_is_built():
    with pytest.raises(Rejected, match="malformed"):
        require_node("sum", (), ())


def test_a_real_quantifier_has_no_range():
    """It would pass for finitely many open sets, though they meet in one point."""

    def facet(at):
        body = parse(f"e <= 0 or ({at} - e < x and x < {at} + e)")
        near = make("forall", (body, ONE, ONE), ("e", "real"))
        return Facet(ONE, X - at, {"x": num(at)}, near)

    goal = goal_of(impossible("step", 1, region="x > 5"))
    with pytest.raises(Rejected, match="malformed"):
        left_open(goal, Facets(OPEN, "k", (facet(0), facet(1))))


@pytest.mark.parametrize(
    ("hull", "extension"),
    [(compare(POLE, ">=", 1), 1 / X), (parse("x in [0, 1]"), hidden(POLE))],
    ids=["a hull", "an extension"],
)
def test_a_total_reading_does_not_make_a_pole_continuous(hull, extension):
    goal = goal_of(possible("relu", "any", function="1/x", domain="0 < x <= 1", within="any"))
    bends = NoPolynomial(-1, fmpq(1), fmpq(-1, 2), fmpq(1))
    with pytest.raises(Rejected):
        left_open(goal, Leshno(bends, fmpq(1), hull, (extension,), OPEN))


@pytest.mark.parametrize("formula", [POLE, hidden(POLE), applied("f", X)])
def test_the_form_of_a_term_of_the_logic_does_not_show_its_jumps(formula):
    with pytest.raises(Rejected):
        may_jump(formula)
