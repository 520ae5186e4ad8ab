"""Reasons, findings and explanations."""

import pytest
from flint import fmpq
from support import theorem

from uaproof.kernel.core.terms import num
from uaproof.present.explanation import explain
from uaproof.present.networks import formula, to_json, weight_table
from uaproof.present.summary import summarise
from uaproof.reading.formulas.meaning import parse

XOR = "a,b,c\n0,0,0\n0,1,1\n1,0,1\n1,1,0"


def summary(**keys):
    return summarise(theorem(**keys))


@pytest.mark.parametrize(
    ("text", "domain", "reason"),
    [
        ("x^2 > 0", None, "At x = 0, x^2 is 0, but should be above 0."),
        ("x > 0 and 2 >= x^2", "x == 2", "At x = 2, x^2 is 4, but should be at most 2."),
        ("1 + 1/x != 7", "x == 0", "At x = 0, 1/x is undefined."),
        (
            "exp(x) == 2*x",
            "x == 1",
            "At x = 1, exp(x) is about 2.71828 and 2*x is 2, so they differ.",
        ),
        ("2^3 == 9", None, "In fact the left side is 8, but should be 9."),
        (
            "integral(t, t, 0, 2) < 1",
            None,
            "In fact integral(t, t, 0, 2) is 2, but should be below 1.",
        ),
    ],
)
def test_a_counterexample_says_what_goes_wrong(text, domain, reason):
    keys = {"domain": domain} if domain else {}
    assert summary(kind="holds", formula=text, **keys).reason == reason


def test_a_wrong_row_is_named_with_its_tie():
    found = summary(kind="matches", network="a - 1", labels="name,a,c\nlow,0,0\nedge,1,1")
    assert "row edge (a = 1) the network gives 0, but class 1 needs" in found.reason
    assert "an output of 0 counted as class 0" in found.reason
    assert found.point == {"a": num(1)}


def test_a_tie_that_plays_no_part_is_not_mentioned():
    assert "counted as" not in summary(kind="matches", network="a - 2", labels="a,c\n1,1").reason


def test_an_irrational_counterexample_is_enclosed():
    low, high = summary(kind="holds", formula="x^5 + x != 1").point["x"]
    assert low**5 + low <= 1 <= high**5 + high


def test_a_proved_claim_has_no_counterexample():
    found = summary(kind="holds", formula="x^2 <= x", domain="x in [0, 1]")
    assert not found.point
    assert not found.instance
    assert found.network is None


def test_a_least_width_has_its_value_and_witness():
    found = summary(kind="min-width", family={"activation": "step"}, labels=XOR, equals=3)
    assert found.value is num(2)
    assert found.reason.startswith("The least width is 2, not 3")
    assert [layer["activation"] for layer in to_json(found.network)["layers"]] == [
        "step",
        "identity",
    ]
    assert theorem(kind="matches", network=formula(found.network), labels=XOR).truth
    assert theorem(kind="matches", network=to_json(found.network), labels=XOR).truth
    assert weight_table(found.network).split()[:5] == ["unit", "a", "b", "bias", "activation"]


@pytest.mark.parametrize(
    "family",
    [
        {"activation": "step", "width": 1, "skip": True},
        {"activation": "x^2", "width": 1},
        {"activation": "identity", "hidden": ["a", "b", "a*b"]},
    ],
)
def test_a_witness_reads_back(family):
    net = summary(kind="possible", family=family, labels=XOR).network
    assert theorem(kind="matches", network=to_json(net), labels=XOR).truth
    assert parse(formula(net)).free == {"a", "b"}


def test_a_range_is_named_and_so_is_the_instance_that_fails():
    keys = {"kind": "holds", "formula": "2^n > n^2 - 2"}
    assert (
        "Checked for n from 1 to 6 (6 instances), and no further"
        in summary(**keys, **{"for": {"n": "1..6"}}).reason
    )
    found = summary(kind="holds", formula="2^n >= n^2", **{"for": {"n": "1..6"}})
    assert found.instance == {"n": num(3)}
    assert found.reason.startswith("It fails for n = 3.")


def test_a_count_for_all_sizes_says_so_and_is_explained_once():
    family = {"activation": "relu", "width": "D"}
    found = theorem(
        kind="count",
        of="parameters",
        family=family,
        inputs=1,
        equals="3D + 1",
        **{"for": {"D": "1..9"}},
    )
    assert "also proved for all sizes" in summarise(found).reason
    assert summarise(found).value is None
    assert explain(found).text().count("layer by layer") == 1


def test_both_values_of_a_tie_share_one_explanation():
    text = explain(
        theorem(kind="possible", family={"activation": "step", "width": 2}, labels=XOR)
    ).text()
    assert text.count("Take this network") == 1
    assert "step(0)" not in text


def test_xor_is_four_inequalities():
    text = explain(theorem(kind="impossible", family={"width": 0}, labels=XOR)).text()
    assert all(point in text for point in ("(0, 0)", "(0, 1)", "(1, 0)", "(1, 1)"))
    assert "By the rule" not in text


def test_a_piecewise_identity_is_a_table_of_cases():
    text = explain(theorem(kind="holds", formula="relu(a*z) == a*relu(z)", domain="a > 0")).text()
    rows = [line.split() for line in text.splitlines()]
    assert ["z", ">", "0", "z", "a*z", "a*z"] in rows
    assert ["z", "<=", "0", "0", "0", "0"] in rows


def test_a_long_case_tree_is_summarised():
    define = {"tent(t)": "2*relu(t) - 4*relu(t - 1/2)"}
    found = theorem(
        kind="holds", formula="iterate(tent, 5, x) <= 1 + x^2", domain="x in [0, 1]", define=define
    )
    assert len(explain(found).text().splitlines()) < 50


def test_a_table_s_faults_are_named():
    found = summary(
        kind="tabulates",
        hidden=["x", "y"],
        labels="n,p,q,c\nr1,0,0,0\nr2,0,1,0\nr3,0,1,0\nr4,1,1,0",
    )
    assert "r3 repeats r2" in found.reason
    assert "No row stands for the cell 10" in found.reason
    assert found.point["x"].data > fmpq(0) > found.point["y"].data


def test_rows_that_clash_are_named():
    family = {"activation": "relu", "width": [3, 3]}
    found = summary(kind="possible", family=family, labels="x,c\n1,0\n2,0\n1,1")
    assert "row 1 and row 3 have x = 1" in found.reason


def test_a_claim_about_every_network_is_refuted_by_one():
    family = {"activation": "relu", "width": 2}
    found = summary(kind="holds", family=family, inputs=["x"], formula="net(x) == net(-x)")
    x = found.point["x"]
    assert found.network.at((x,)) != found.network.at((-x,))
