"""Networks that are given outright, and why they do what is claimed."""

from itertools import product

import pytest
from support import theorem

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import num, substitute
from uaproof.present.explanation import explain
from uaproof.present.proofs.witnesses.maxima import five_by_two_layers

RING = {"region": "x^2 + y^2 < 2", "domain": "x^2 + y^2 <= 1 or 5 <= x^2 + y^2 <= 9"}


def told(activation, width="any", **keys):
    family = {"activation": activation, "width": width}
    return " ".join(explain(theorem(kind="possible", family=family, **keys)).text().split())


def test_the_identity_for_five_values_holds_with_ties_too():
    for values in product((0, 1, 3), repeat=5):
        named, result = five_by_two_layers([num(v) for v in values])
        assert normal(substitute(result, named)) is num(max(values))


def test_parallel_units_are_written_in_their_one_sum():
    text = told("step", 3, region="(a + b + c) mod 2 == 1", domain="a, b, c in {0, 1}")
    assert "Write s = a + b + c." in text and "2*step(2*s - 3)" in text


@pytest.mark.parametrize(
    ("region", "words"),
    [
        ("x > 0 and y > 0 and x + y < 1", "its largest value, 1,"),
        ("x < 0 or y < 0", "its smallest value, -1,"),
        ("x, y in (0, 2) and (x < 1 or y < 1)", "y in (0, 1) -1 3 1 -1"),
    ],
)
def test_steps_draw_a_polygon(region, words):
    assert words in told("step", region=region)


def test_a_polygon_lies_between_a_disc_and_a_ring():
    hint = "1 - 8*relu(x - 1) - 8*relu(-x - 1) - 8*relu(y - 1) - 8*relu(-y - 1)"
    text = told("relu", 4, hint=hint, **RING)
    assert "So no unit is on there" in text and "(1.12, 1.12) 2.54" in text


def test_units_that_pass_a_value_on_are_put_together():
    assert "out = relu(x - y) + y" in told("relu", 3, function="max(x, y)")


def test_many_cells_are_visited_along_level_lines():
    text = told("step", 11, region="abs(x) < 4 and abs(y) < abs(x) + 1")
    assert "-5 (-4, -1) and (1, 4)" in text


def test_a_sum_of_units_is_collected():
    target = "3*(sigmoid(x) - sigmoid(x - 1)) + 5*(sigmoid(x - 1) - sigmoid(x - 2))"
    assert "sigmoid(x - 1) -3, 5 2" in told("sigmoid", 3, function=target)


def test_at_any_width_a_monomial_is_a_derivative_in_the_weights():
    text = told("sigmoid", function="x^2*y", domain="x, y in [0, 1]", within="any")
    assert "s'''(0) is -1/8" in text and "Differentiating in an input's weight" in text
