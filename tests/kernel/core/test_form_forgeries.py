"""What the kernel reads off a formula's form, beside the trap in each shortcut."""

from contextlib import suppress

import numpy as np
import pytest
from flint import fmpq
from kernel.forging import NOUGHT, net, terms

from uaproof.certificates.encoding import decode
from uaproof.errors import InvalidInput, Rejected
from uaproof.kernel.analysis import regularity
from uaproof.kernel.analysis.germs import EPSILON, eventually, is_eventually
from uaproof.kernel.analysis.laws import is_zero
from uaproof.kernel.analysis.rules.calculus import binders
from uaproof.kernel.analysis.sides import evaluate
from uaproof.kernel.check import Certificate, check
from uaproof.kernel.claims.finite import finite_points
from uaproof.kernel.claims.networks import Layer, Matrix
from uaproof.kernel.claims.propositions import Claim
from uaproof.kernel.claims.rules.logic import Each
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import FALSE, TRUE, X, apply, compare, make, num, substitute, var
from uaproof.kernel.geometry.polyhedra import Polyhedron
from uaproof.kernel.networks.activations import breaks, from_breaks
from uaproof.kernel.networks.probes import is_piecewise_constant, is_piecewise_linear
from uaproof.kernel.networks.rules.resolve import facts
from uaproof.reading.formulas.meaning import parse
from uaproof.search.tools.layers import layer


def in_epsilon(text):
    return substitute(parse(text), {"h": EPSILON})


@pytest.mark.parametrize(
    ("formula", "x", "y", "has_value"),
    [
        ("x^y", 0, -1, False),
        ("x^y", 0, 0, True),
        ("x^y", -1, "1/2", False),
        ("x^y", -1, -2, True),
        ("if(1/x > 0, 1, 2)", 0, 0, False),
        ("integral(t, t, 0, 1/x)", 0, 0, False),
    ],
)
def test_where_a_formula_is_defined(formula, x, y, has_value):
    point = {"x": num(fmpq(x)), "y": num(fmpq(y))}
    assert normal(defined(parse(formula)), point) is (TRUE if has_value else FALSE)


def test_existence_at_an_undefined_point_is_undefined():
    assert normal(defined(make("exists", terms("limit(t, t, log(-1))")))) is FALSE


def test_a_network_is_undefined_where_its_activation_is():
    [output] = net(layer([[1, 0]], parse("0/x"))).terms()
    assert normal(defined(output), {"x": num(0)}) is FALSE


@pytest.mark.parametrize(
    ("domain", "points"),
    [
        ("x in {0, 1} and x/x == 1", [(1,)]),
        (f"x in {{0, 1}} and x*{NOUGHT} >= 0", None),
        ("x == 0 or not continuous(floor(t + x), t)", None),
    ],
)
def test_a_point_is_listed_only_if_it_is_surely_in_the_domain(domain, points):
    assert finite_points(parse(domain), ("x",)) == points


@pytest.mark.parametrize("activation", ["relu(x) + 0/x", "sign(x) + 0*log(x)"])
def test_a_partial_activation_is_not_piecewise_linear(activation):
    s = parse(activation)
    assert breaks(s) is None and not is_piecewise_linear(s) and not is_piecewise_constant(s)


def test_breaks_keep_the_value_at_a_jump():
    s = parse("if(x == 0, 5, sign(x))")
    assert normal(apply(from_breaks(breaks(s)), num(0))) is num(5)


@pytest.mark.parametrize("formula", ["limit(x^t, t, inf)", "0/x + diff(x^2, x)"])
def test_nothing_is_read_off_calculus_that_may_be_undefined(formula):
    with pytest.raises(Rejected):
        regularity.faults(parse(formula), ())


@pytest.mark.parametrize(
    "condition",
    [f"exp(h)*{NOUGHT} >= sin(h)", f"exp(h) > sin(h)/(h + {NOUGHT})", "continuous(floor(h), h)"],
)
def test_a_condition_with_no_plain_series_is_refused(condition):
    with pytest.raises(Rejected):
        eventually(in_epsilon(condition))


def test_an_equation_does_not_define_a_variable_by_what_may_be_undefined():
    state = State.of([parse("y == 1/x")])
    assert all(defined(value) is TRUE for value in state.solved.values())


@pytest.mark.parametrize(
    "formula",
    [
        "sin(1/x) - sin(1/x + 1e-30)",
        "floor(-x) + erf(x)",
        *[f"1/(exp(-x) + exp(-y)) - sigmoid({name})" for name in "xy"],
    ],
)
def test_the_laws_see_no_false_identity(formula):
    assert not is_zero(parse(formula))


@pytest.mark.parametrize(
    "condition",
    [
        f"{NOUGHT} > 0",
        f"exp(h)*{NOUGHT} > sin(h)",
        "floor(1/h) == 0",
        "floor(1 + sqrt(h) - 2*h) == 0",
        "sin(h) > sqrt(h)",
        "sin(h) > 1/sin(h)",
        "exp(1/h) < 2",
    ],
)
def test_what_fails_for_small_values_is_not_eventually_true(condition):
    assert eventually(in_epsilon("h > 0")) is TRUE
    with suppress(Rejected):
        assert not is_eventually(in_epsilon(condition))


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("limit(floor(t) - t, t, inf)", None),
        ("limit(relu(sin(t)), t, inf)", None),
        ("limit(if(sin(t) > 0, 1, 0), t, inf)", None),
        ("limit(exp(sin(t)), t, inf)", None),
        ("limit(exp(t*sin(t))/t, t, inf)", None),
        ("limit(exp(t*sin(t) - sqrt(t)), t, inf)", None),
        ("limit(t^2*(1/(t + sin(t)) - 1/t), t, inf)", None),
        ("limit((1/sin(t) - 1/t)/t, t, 0)", "1/6"),
        ("limit((exp(sin(t)) - exp(t))/t^3, t, 0)", "-1/6"),
        ("limit((exp(exp(t) - 1 - t) - 1)/t^2, t, 0)", "1/2"),
        ("limit(integral(abs(u), u, 0, t)/(t*abs(t)), t, 0)", "1/2"),
        ("diff(sqrt(t^4), t, 2)", "2"),
        ("diff(sqrt(sin(t)^2 + cos(t)^2 - 1), t, 2)", "0"),
    ],
)
def test_a_short_expansion_gives_the_true_limit_or_none(formula, value):
    state = State.of([compare(parse(formula), ">", var("y")), parse("t == 0")])
    for length in range(1, 6):
        with suppress(Rejected):
            assert evaluate(state, binders(state)[0], length) is (value and parse(value))


def test_cells_that_meet_a_wall_in_different_places_do_not_adjoin():
    wall = (1, 0, 0)
    above, below = (
        Polyhedron.within(2, [wall, (0, 1, 0)]),
        Polyhedron.within(2, [(-1, 0, 0), (2, -1, 0)]),
    )
    assert not above.adjoins(below, wall)


@pytest.mark.parametrize("formula", ["sign(1/x)", "floor(1/x)", "x^(1/x)"])
def test_the_breaks_of_a_partial_formula_are_a_total_condition(formula):
    assert normal(defined(regularity.may_jump(parse(formula))), {"x": num(0)}) is TRUE


def test_resolving_uses_only_total_facts():
    conditions = ["x > 0 or log(-x) > y", "x < 1 or relu(1/y) > 2", "not continuous(floor(x), x)"]
    found = facts(State.of(terms(*conditions, "relu(y) > x")))
    assert found and all(defined(f) is TRUE and "continuous" not in f.ops for f in found)


def test_a_claim_needs_an_instance():
    with pytest.raises(Rejected):
        check(Claim(()), Certificate(True, Each(()), Each(())))


@pytest.mark.parametrize(
    "last", [["and", [], None], ["exists", [0], None], ["smooth", [0], ["s", 10**9]]]
)
def test_a_malformed_term_is_refused(last):
    data = {"truth": True, "posed": 0, "proof": 0, "steps": [{"rule": "Absurd"}]}
    with pytest.raises(Rejected):
        decode(data | {"terms": [["var", [], "x"], last]})


@pytest.mark.parametrize(
    "malformed",
    [
        lambda: Matrix([[1, 2], [3]]),
        lambda: Matrix(np.array([[2**62 + 1]])),
        lambda: Matrix(np.array([[np.nan]])),
        lambda: net(),
        lambda: net([[1, 1, 0]], inputs=("x", "x")),
        lambda: net([[1, 0]], features=(var("y"),)),
        lambda: net([[1, 1, 0]]),
        lambda: net(Layer(Matrix(np.zeros((0, 1))), ())),
        lambda: net(layer([[1, 0]], skip=[[1, 1]])),
        lambda: net(layer([[1, 0]], X * var("y"))),
    ],
)
def test_a_malformed_network_is_refused(malformed):
    with pytest.raises(InvalidInput):
        malformed()
