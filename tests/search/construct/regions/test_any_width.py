"""Regions and exact functions, with any number of units. The oracles use plain fractions."""

from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import theorem, truth

from uaproof.errors import GaveUp
from uaproof.present.explanation import explain
from uaproof.present.networks import to_json
from uaproof.present.summary import summarise

BOX = "x, y in [-1, 1]"
GAP = "x^2 + y^2 <= 1 or 4 <= x^2 + y^2 <= 9"
small = st.integers(-3, 3)
units = st.lists(st.tuples(small, small, small, small), min_size=1, max_size=5)


def claim(activation, depth=1, options=None, **keys):
    family = {"activation": activation, "width": ["any"] * depth, **(options or {})}
    return {"kind": "possible", "family": family, **keys}


def written(activation, rows):
    return " + ".join(f"({v})*{activation}(({a})*x + ({b})*y + ({c}))" for a, b, c, v in rows)


def run(network, point):
    """A saved network of steps or ReLUs, at a point."""
    functions = {"step": lambda z: int(z > 0), "relu": lambda z: max(z, 0), "identity": lambda z: z}
    values = point
    for layer in to_json(network)["layers"]:
        values = [
            functions[layer["activation"]](
                sum(Fraction(w) * v for w, v in zip(row, values, strict=True)) + Fraction(bias)
            )
            for row, bias in zip(layer["weights"], layer["bias"], strict=True)
        ]
    return values[0]


POINTS = [
    (Fraction(i * 37 + 1, 101), Fraction(j * 41 + 3, 103))
    for i, j in product(range(-6, 7), repeat=2)
]


@settings(max_examples=15)
@given(units, small, st.sampled_from(["step", "relu"]))
def test_the_region_of_a_network_is_never_impossible(rows, bias, activation):
    region = f"{written(activation, rows)} + {bias} + 1/2 > 0"
    try:
        found = theorem(**claim(activation, region=region, inputs=["x", "y"]))
    except GaveUp:
        assume(False)
    assert found.truth
    network = summarise(found).network
    f = (lambda z: z > 0) if activation == "step" else (lambda z: max(z, 0))
    for x, y in POINTS:
        score = sum(v * f(a * x + b * y + c) for a, b, c, v in rows) + bias + Fraction(1, 2)
        if score and (output := run(network, (x, y))):
            assert (output > 0) == (score > 0)


@settings(max_examples=12)
@given(units)
def test_a_shallow_function_is_rebuilt_with_no_more_units(rows):
    found = theorem(**claim("relu", function=written("relu", rows), inputs=["x", "y"]))
    network = summarise(found).network
    assert sum(len(layer.bias) for layer in network.layers[:-1]) <= len(rows)
    for x, y in POINTS[::7]:
        assert run(network, (x, y)) == sum(v * max(a * x + b * y + c, 0) for a, b, c, v in rows)


@settings(max_examples=15)
@given(
    st.sampled_from(
        [
            ("|V| < |U|", False),
            ("(U > 1 and V > 1) or (U < -1 and V < -1)", False),
            ("|U| < 4 and (|V| < |U| or |V| < 1)", False),
            ("1 < max(|U|, |V|) < 2", True),
            ("U > 0 and V > 0 and max(U, V) < 2 and min(U, V) < 1", True),
            ("|U| < 2 and |V| < |U| + 1", True),
        ]
    ),
    st.tuples(*[small] * 6).filter(lambda m: m[0] * m[4] != m[1] * m[3]),
)
def test_a_verdict_survives_an_affine_map(case, m):
    u, v = (f"(({a})*x + ({b})*y + ({c}))" for a, b, c in (m[:3], m[3:]))
    assert truth(**claim("step", region=case[0].replace("U", u).replace("V", v))) is case[1]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (claim("step", region="x*y*z > 0"), False),
        (claim("step", region="x1*x2*x3*x4*x5 > 0"), False),
        (claim("step", region="(floor(x) + floor(y)) mod 2 == 1", domain="x, y in [0, 3]"), False),
        (claim("step", region="x*y > 0", domain="z in {0, 1} and x, y in [-1, 1]"), False),
        (claim("step", region="x*y > 0", domain="x^2 + y^2 <= 1"), False),
        (claim("sign", options={"skip": True}, region="x*y > 0"), False),
        (claim("step", options={"bias": False}, region="x > 1"), False),
        (claim("step", options={"weights": "nonnegative"}, region="x > y"), False),
        (claim("step", options={"output_bias": False}, region="x > 0 and y > 0"), True),
        (claim("if(x > 1000, 3, -1)", region="0 < x < 1 or 2 < x < 3"), True),
        (claim("step", region="|x| < 4 and |y| < |x| + 1/2"), True),
        (claim("step", 3, region="x*y*z > 0"), True),
        (claim("relu", region="x*y*(x + y) > 0"), False),
        (claim("relu", 2, region="x*y*(x + y) > 0"), True),
        (claim("leaky_relu(x, 0.1)", region="x > 0 and y > 0 and x + y < 1"), True),
        (claim("relu", 2, region="x^2 + y^2 < 3"), False),
        (claim("step", 2, region="y > sin(x)"), False),
        (claim("step", region="x^2 + y^2 < 2", domain=GAP), True),
        (claim("step", region="|y| < |x|", domain=BOX, within=0.4), True),
        (claim("step", region="x^2 + y^2 < 1", within=0.6), True),
        (claim("relu", function="max(0, x, y)"), False),
        (claim("relu", function="max(0, x, y)", domain="x^2 + y^2 <= 1"), False),
        (claim("relu", function="max(0, x, y)", domain="x + y == 1"), True),
        (claim("relu", 2, function="max(0, x, y, x + y - 1, 2*x - 3, -x - y - 2)"), True),
        (claim("relu", 3, function="if(x > y, if(x > z, x, z), if(y > z, y, z))"), True),
        (claim("relu", function=["x", "max(0, x, y)"]), False),
        (claim("relu", 2, function="step(x)"), False),
        (claim("relu", function="step(x)", domain="|x| >= 1"), True),
        (claim("relu", 2, function="sin(x)", domain="x in [0, 1]"), False),
        (claim("abs", function="relu(x)"), False),
        (claim("abs", function="relu(x)", domain="x in [-1, 1]"), True),
        (claim("step", function="step(x)*step(y)"), False),
        (claim("step", 2, function="step(x)*step(y)"), True),
        (claim("step", function="if(x == 1, 5, 0)"), True),
        (claim("step", 2, function="relu(x)"), False),
        (claim("step", options={"skip": True}, function="x mod 1", domain="x in [0, 3]"), True),
    ],
)
def test_verdicts(keys, expected):
    found = theorem(**keys)
    assert found.truth is expected
    assert summarise(found).reason
    assert explain(found).text()


@pytest.mark.parametrize(
    ("keys", "most"),
    [
        (claim("step", region="|x| < 4 and |y| < |x| + 1"), 11),
        (claim("relu", function="max(x, y)"), 3),
        (claim("relu", options={"skip": True}, function="max(x, y)"), 1),
        (claim("relu", function="relu(-x) + relu(x - 1)"), 2),
    ],
)
def test_networks_have_few_units(keys, most):
    assert len(summarise(theorem(**keys)).network.layers[0].bias) <= most


def test_the_bow_tie_is_explained_by_one_weight():
    text = explain(theorem(**claim("step", region="|y| < |x|"))).text()
    assert "go up at A and down at B" in " ".join(text.split())


def test_xor_is_explained_by_four_inequalities():
    keys = {"family": {"width": 0}, "region": "x xor y", "domain": "x, y in {0, 1}"}
    text = explain(theorem(kind="impossible", **keys)).text()
    assert "w1 + w2 + 2*b > 0" in text
    assert "w1 + w2 + 2*b <= 0" in text


@pytest.mark.parametrize(
    ("tent", "width", "domain"),
    [
        ("2*(relu(t) - 2*relu(t - 1/2) + relu(t - 1))", 3, None),
        ("2*(relu(t) - 2*relu(t - 1/2) + relu(t - 1))", 2, "x in [0, 1]"),
        ("min(2*t, 2 - 2*t)", 2, "x in [0, 1]"),
    ],
)
def test_a_sawtooth_is_built_as_it_is_written(tent, width, domain):
    family = {"activation": "relu", "width": width, "depth": 4}
    keys = {"define": {"f(t)": tent}, "function": "iterate(f, 4, x)", "domain": domain}
    network = summarise(theorem(kind="possible", family=family, **keys)).network
    assert [run(network, [Fraction(k, 16)]) for k in range(17)] == [k % 2 for k in range(17)]


def test_two_layers_need_one_step_unit_for_each_line():
    assert truth(kind="possible", family={"activation": "step", "width": [2, 2]}, region="x*y > 0")


@pytest.mark.parametrize(
    ("activation", "region"), [("sigmoid", "x + 2*y < 1"), ("softplus", "x > y")]
)
def test_smooth_units_draw_a_half_plane(activation, region):
    assert truth(**claim(activation, region=region))


def test_later_layers_classify_the_cells():
    assert truth(
        kind="possible", family={"activation": "step", "width": [3, 3]}, region="x*y*z > 0"
    )


def test_the_bow_tie_is_impossible_on_a_ring_around_its_knot():
    assert not truth(**claim("step", region="x*y > 0", domain="1 <= x^2 + y^2 <= 4"))


def test_smooth_units_are_fitted_across_a_gap():
    assert truth(**claim("tanh", region="x^2 + y^2 < 2", domain=GAP))


def test_endless_stripes_are_not_listed():
    with pytest.raises(GaveUp, match="No obstruction"):
        theorem(**claim("step", region="floor(x) mod 2 == 0"))


def test_many_inputs_need_no_list_of_cells():
    names = ", ".join(f"x{i}" for i in range(1, 11))
    assert truth(**claim("step", region=f"min({names}) > 0 and sum(x[i], i, 1, 10) < 1", inputs=10))
    assert not truth(**claim("relu", function=f"max({names})"))


def test_edges_may_have_irrational_slopes():
    sides = ["y", "sqrt(3)*x - y", "sqrt(3)*(2 - x) - y"]
    keys = {"kind": "matches", "region": " and ".join(f"{side} > 0" for side in sides)}
    assert truth(**keys, network=" + ".join(f"step({side})" for side in sides) + " - 2.5")


def test_four_relus_wall_in_a_ball():
    square = "x^2 + y^2 + z^2"
    keys = {"region": f"{square} < 3", "domain": f"{square} <= 1 or 25 <= {square} <= 36"}
    assert truth(kind="possible", family={"activation": "relu", "width": 4}, **keys)


def test_a_domain_with_no_cell_is_no_crash():
    family = {"activation": "step", "width": [1, 1], "depth": "any", "bias": False}
    with suppress(GaveUp):
        assert truth(kind="possible", family=family, region="x > 0", domain="x in Z", at_zero=0)
