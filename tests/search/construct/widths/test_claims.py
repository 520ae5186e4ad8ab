"""Claims with unknown hidden weights, and how they are explained."""

import random

import pytest
from support import theorem, truth

from uaproof.present.document import lines_of
from uaproof.present.proofs import Node
from uaproof.tactics.claims.witness import Network

XOR = {"region": "a xor b", "domain": "a, b in {0, 1}"}
PARITY = {"region": "a xor b xor c", "domain": "a, b, c in {0, 1}"}
SINE = {"function": "sin(x)", "domain": "x in {0, 1, 2, 3, 4, 5, 6, 7}", "within": "0.2"}
BOARD = {"region": "(i + j) mod 2 == 1", "domain": "i, j in {0, 1, 2, 3}"}
CYCLE = {"labels": "x,kind\n0,a\n1,b\n2,c\n3,a\n4,b\n5,c"}


@pytest.mark.parametrize(
    ("family", "task", "least"),
    [
        ({"activation": "step"}, BOARD, 6),
        ({"activation": "step"}, SINE, 5),
        ({"activation": "relu"}, SINE, 3),
        ({"activation": "step"}, CYCLE, 5),
        ({"activation": "relu"}, CYCLE, 3),
        ({"activation": "tanh"}, PARITY, 2),
        ({"activation": "relu", "skip": True}, PARITY, 2),
        ({"activation": "step", "bias": False}, XOR | {"at_zero": 1}, 3),
        ({"activation": "relu", "output_bias": False}, XOR, 2),
        ({"activation": "step"}, {"region": "1 < max(abs(x), abs(y)) < 2"}, 8),
        (
            {"activation": "relu"},
            {"region": "x*y > 0", "domain": "|x| >= 1 and |y| >= 1 and |x| <= 2 and |y| <= 2"},
            2,
        ),
        ({"activation": "leaky_relu(x, 0.1)"}, {"function": "abs(x) + abs(y)"}, 4),
        ({"activation": "abs"}, {"function": "relu(x)", "domain": "x in [-1, 1]"}, 2),
    ],
)
def test_least_widths(family, task, least):
    assert truth(kind="min-width", family=family, equals=least, **task)


@pytest.mark.parametrize(
    ("family", "task", "wanted"),
    [
        ({"activation": "step", "width": [3, 1, 1]}, PARITY, True),
        ({"activation": "step", "width": [2, 9]}, PARITY, False),
        ({"activation": "relu", "width": [1, 2]}, XOR, True),
        ({"activation": "relu", "width": [1, 1]}, XOR, False),
        ({"activation": "step", "width": [2, 1]}, {"function": "step(x)*step(y)"}, True),
        ({"activation": "step", "width": "any", "weights": "nonnegative"}, XOR, False),
        ({"activation": "relu", "width": "any", "bias": False}, XOR | {"at_zero": 1}, False),
        ({"activation": "relu", "width": "any", "bias": False}, XOR | {"at_zero": 0}, True),
    ],
)
def test_depth_and_options(family, task, wanted):
    assert truth(kind="possible", family=family, **task) is wanted


@pytest.mark.parametrize("activation", ["step", "relu", "sigmoid", "max(0, min(x, 6))"])
@pytest.mark.parametrize("width", ["any", 10])
def test_a_random_table_is_matched_by_enough_units(activation, width):
    rng = random.Random(3)
    rows = [[*(rng.randint(-99, 99) for _ in range(3)), rng.randint(0, 1)] for _ in range(30)]
    labels = "\n".join(["x,y,z,class", *(",".join(map(str, row)) for row in rows)])
    assert truth(kind="possible", family={"activation": activation, "width": width}, labels=labels)


def test_exact_values_take_fewer_relus_than_rows():
    rng = random.Random(4)
    rows = [[rng.randint(-99, 99) for _ in range(4)] for _ in range(16)]
    values = "\n".join(["x,y,z,t", *(",".join(map(str, row)) for row in rows)])
    assert truth(kind="possible", family={"activation": "relu", "width": 7}, values=values)


def test_a_witness_has_small_whole_weights():
    found = theorem(kind="possible", family={"activation": "step", "width": 3}, **PARITY)
    net = next(d.step.network for d in found.derivation.walk() if isinstance(d.step, Network))
    weights = [w for layer in net.layers for row in (*layer.weights.rows, layer.bias) for w in row]
    assert all(w.q == 1 and abs(w) <= 5 for w in weights)


@pytest.mark.parametrize(
    ("activation", "width", "task", "words"),
    [
        ("step", 5, BOARD, "crosses a line at most twice"),
        ("relu", 2, PARITY, "3 choices of these signs"),
        ("sigmoid", 1, XOR, "The activation never falls"),
        ("relu", 2, {"function": "max(x, y)"}, "shares its line with another unit"),
        ("relu", 2, CYCLE, "Look only at the output for"),
    ],
)
def test_a_lower_bound_is_explained(activation, width, task, words):
    found = theorem(kind="impossible", family={"activation": activation, "width": width}, **task)
    node = Node.of(found.derivation.children[0].children[0])
    assert words in " ".join(" ".join(lines_of(node.explain())).split())
    assert node.findings().reason and node.marks()


@pytest.mark.parametrize(("within", "is_out_of_reach"), [("0.45", True), ("0.51", False)])
def test_one_sigmoid_makes_no_bump(within, is_out_of_reach):
    bump = {"function": "1 - x^2", "domain": "x in [-1, 1]", "within": within}
    family = {"activation": "sigmoid", "width": 1}
    assert truth(kind="impossible", family=family, **bump) is is_out_of_reach
