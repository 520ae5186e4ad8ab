"""Mean and root mean square errors."""

import pytest
from support import assert_no_transplant, theorem, truth

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.analysis.rules.averages import Average, fitting
from uaproof.present.explanation import explain
from uaproof.reading.claims import build
from uaproof.search.budget import Budget
from uaproof.search.plan import proof_of
from uaproof.tactics.reals.absurd import Absurd

STAIRS = "sum(step(x - k/4), k, 1, 3)/4"


def keys(network, function, domain, norm, within):
    target = {"function": function, "domain": domain, "norm": norm, "within": within}
    return {"kind": "matches", "network": network, **target}


@pytest.mark.parametrize(
    ("task", "enough", "too_little"),
    [
        (("1/2", "(a + b) mod 2", "a, b in {0, 1}", "rms"), "1/2", "0.499"),
        (("0", "x", "x in {0, 1, 5}", "mean"), "2", "1.999"),
        ((["x", "0"], ["x", "x"], "x in {1, 3}", "mean"), "1", "0.999"),
        ((STAIRS, "x", "x in [0, 1]", "mean"), "1/8", "0.124"),
        ((STAIRS, "x", "x in [0, 1]", "rms"), "1/sqrt(48)", "0.1443"),
        (("0", "x", "x in [0, 1] or x in [4, 7]", "mean"), "17/4", "4.249"),
        (("0", "sin(x)", "x in [0, pi]", "mean"), "2/pi", "0.6366"),
        (("(x + y)/2", "max(x, y)", "x, y in [0, 1]", "mean"), "1/6", "0.1666"),
        (("0", "x", "x >= 0 and y >= 0 and x + y <= 1", "mean"), "1/3", "0.333"),
        (("tanh(x)", "sin(x)", "x in [-2, 2]", "mean"), "0.05", "0.03"),
        (("sigmoid(x + y)", "1/2 + (x + y)/4", "x, y in [0, 1]", "rms"), "0.05", "0.02"),
    ],
)
def test_the_average_lies_between_two_tolerances(task, enough, too_little):
    for within in (enough, too_little):
        found = theorem(**keys(*task, within))
        assert found.truth is (within == enough)
        assert "the mean" in explain(found).text().lower()


def test_a_repeated_row_counts_each_time():
    table = {"kind": "matches", "network": "0*x", "values": "x,y\n0,0\n0,0\n1,3", "norm": "mean"}
    assert truth(**table, within="1")
    assert not truth(**table, within="0.99")


@pytest.mark.parametrize("domain", ["x in [-1, 1]", "x in {0, 1}"])
def test_a_network_that_is_undefined_at_one_point_does_not_match(domain):
    assert not truth(**keys("x/x", "1 + 0*x", domain, "mean", "1"))


@pytest.mark.parametrize("domain", ["x >= 0", "x^2 == 2"])
def test_no_average_is_taken_without_a_finite_positive_volume(domain):
    with pytest.raises(GaveUp):
        truth(**keys("0", "sigmoid(x)", domain, "mean", "0.01"))


def goal_of(*task):
    return build(keys(*task)).instances[0].proposition


@pytest.mark.parametrize("ends", [(0, 1), (2, 3)])
def test_a_box_must_hold_the_domain(ends):
    task = goal_of("0", "x", "x in [0, 2]", "mean", "1/2").task
    assert proof_of(fitting(task, (ends,)), Budget()) is None


@pytest.mark.parametrize(
    ("norm", "box", "fits"),
    [("max", ((0, 2),), Absurd()), ("mean", ((2, 0),), Absurd()), ("mean", ((0, 2),), None)],
)
def test_what_the_rule_does_not_cover_is_rejected(norm, box, fits):
    with pytest.raises(Rejected):
        list(Average(Absurd(), box, fits).reduce(goal_of("0", "x", "x in [0, 2]", norm, "1")))


@pytest.mark.parametrize("domain", ["x in [0, 2]", "x in {0, 2}"])
def test_a_proof_serves_no_other_tolerance_or_norm(domain):
    true = keys("0", "x", domain, "mean", "1")
    assert_no_transplant(true, true | {"within": "0.99"}, 30)
    assert_no_transplant(true, true | {"norm": "rms"}, 30)


def test_a_witness_network_is_checked_on_average():
    hidden = {"weights": [[1]], "bias": ["-1/2"], "activation": "step"}
    output = {"weights": [["1/2"]], "bias": ["1/4"], "activation": "identity"}
    task = keys({"layers": [hidden, output]}, "x", "x in [0, 1]", "mean", "1/8")
    family = {"activation": "step", "width": 1}
    hint = task.pop("network")
    assert truth(**task | {"kind": "possible", "family": family, "hint": hint})


@pytest.mark.parametrize(
    ("family", "function", "domain", "norm", "enough", "too_little"),
    [
        ({"width": 0}, "x^2", "x in [0, 1]", "rms", "0.0746", "0.0745"),
        ({"width": 0}, "x^2", "x in [0, 1]", "mean", "1/16", "0.062"),
        ({"width": 0}, "sin(pi*x)", "x in [0, 1]", "rms", "0.308", "0.307"),
        ({"width": 0}, "x*y", "x, y in [-1, 1]", "rms", "1/3", "0.333"),
        (
            {"activation": "step", "hidden": ["x - 1/2"]},
            "x^2",
            "x in [0, 1]",
            "mean",
            "1/8",
            "0.124",
        ),
        ({"activation": "x^2", "width": "any"}, "x^3", "x in [-1, 1]", "rms", "0.152", "0.151"),
    ],
)
def test_the_least_average_of_a_family(family, function, domain, norm, enough, too_little):
    task = {"kind": "possible", "family": family, "function": function, "domain": domain}
    assert truth(**task, norm=norm, within=enough)
    missed = theorem(**task, norm=norm, within=too_little)
    assert not missed.truth
    assert "has the integral 0" in explain(missed).text()


@pytest.mark.parametrize(
    "formula",
    [
        "integral(t*floor(-t - 3), t, 1, -0.5) == 13/8",
        "integral(relu(sin(t) - 1/2), t, 0, pi) == sqrt(3) - pi/3",
    ],
)
def test_an_integrand_is_cut_where_its_case_changes(formula):
    assert truth(kind="holds", formula=formula)
