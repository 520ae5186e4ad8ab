"""The arguments about trained networks, and that the numbers in them are true of the network."""

import re
from itertools import pairwise

import numpy as np
import pytest
from flint import fmpq
from support import theorem

from uaproof.kernel.claims.graphs import Affine, Entrywise, Graph, Softmax
from uaproof.kernel.claims.matrices import Matrix
from uaproof.numeric.floats import forward
from uaproof.present.explanation import handout
from uaproof.present.proofs.trained.numbers import rounded_up
from uaproof.reading.formulas.meaning import parse

NUMBER = r"(-?\d+(?:\.\d+)?)"
CUBE = "x in [-1, 1]"


def model(*sizes, last=None, change=lambda weights: weights):
    random, nodes = np.random.default_rng(sum(sizes)), []
    for before, after in pairwise(sizes):
        weights = Matrix(change(random.normal(size=(after, before)) / before**0.5))
        nodes.append(Affine((len(nodes),), (weights,), Matrix(random.normal(size=(1, after)) / 4)))
        nodes.append(Entrywise((len(nodes),), parse("relu(x)")))
    nodes.pop()
    if last == "softmax":
        nodes.append(Softmax((len(nodes),), sizes[-1]))
    elif last:
        nodes.append(Entrywise((len(nodes),), parse(last)))
    return Graph(tuple(f"x{i + 1}" for i in range(sizes[0])), tuple(nodes))


def told(f, formula, domain=CUBE, **more):
    inputs = {"inputs": len(f.inputs)} if "f(x)" in formula and "f(y)" not in formula else {}
    define = {"f": f, **more}
    found = theorem(kind="holds", formula=formula, domain=domain, define=define, **inputs)
    return " ".join(handout(found).split())


def points(f):
    return np.random.default_rng(0).uniform(-1.5, 1.5, (2000, len(f.inputs))).clip(-1, 1)


def test_a_bound_is_rounded_outwards_and_stays_below_its_limit():
    assert rounded_up(fmpq(1, 3)) == fmpq(3334, 10**4)
    assert rounded_up(fmpq(-1, 3)) == fmpq(-3333, 10**4)
    assert rounded_up(fmpq(1, 3), fmpq(3334, 10**4)) == fmpq(33333334, 10**8)


@pytest.mark.parametrize(("formula", "sign"), [("f(x) < 50", 1), ("f(x) > -50", -1)])
def test_the_bound_that_is_given_holds_at_each_point(formula, sign):
    f = model(3, 12, 12, 1)
    text = told(f, formula)
    bound = float(re.search(f"50 z {'<=' if sign > 0 else '>='} {NUMBER}", text)[1])
    assert (sign * forward(f, points(f))).max() <= sign * bound < 50
    assert "relu(t) <= b*(t - a)/(b - a)" in text


def test_a_bound_that_is_not_enough_is_followed_by_the_splitting():
    f = model(3, 12, 12, 1)
    text = told(f, f"f(x) < {forward(f, points(f)).max() + 0.05:.2f}")
    assert re.search(r"no On a smaller box .* into \d+ boxes in all", text)


def test_a_classifier_keeps_its_name_and_is_bounded_before_its_softmax():
    f = model(6, 12, 3, last="softmax")
    best = forward(f, np.zeros((1, 6))).argmax() + 1
    text = told(f, f"argmax(f(x)) == {best}", "norm(x) <= 0.01")
    assert f"(where x = [x1, x2, ..., x6]): argmax(f(x)) == {best}." in text
    assert "Here f is the given network" in text
    assert "f(x1, x2, ..., x6) == softmax(z)" in text
    assert len(re.findall(rf"z\[{best}\] - z\[\d\] >= \d", text)) == 2


def test_a_last_function_is_undone():
    assert "== sigmoid(z)" in told(model(3, 8, 1, last="sigmoid(x)"), "f(x) < 0.999")


def test_the_method_is_given_once_for_all_cases():
    f = model(10, 8, 1)
    text = told(f, "f(x) < 50", f"x1 in {{0, 1}} and {CUBE}")
    assert text.count("Go through the layers") == 1


def test_the_slopes_that_are_given_enclose_those_of_the_network():
    f = model(3, 8, 8, 1, change=abs)
    text = told(f, "f(a, b, s) <= f(a, b, t)", "a, b, s, t in [-1, 1] and s <= t")
    low, high = map(float, re.search(f"- 3 {NUMBER} {NUMBER}", text).groups())
    start = points(f) * 0.99
    slopes = (forward(f, start + np.array([0, 0, 0.01])) - forward(f, start)) * 100
    assert 0 <= low <= slopes.min() + 1e-9 < slopes.max() <= high


def test_the_spectral_norms_multiply_to_the_constant():
    text = told(model(3, 8, 1), "abs(f(x) - f(y)) <= 50*norm(x - y)", "x, y in R^3")
    norms = [float(n) for n in re.findall(rf"\d × \d {NUMBER}", text)]
    assert len(norms) == 2
    assert float(re.search(rf"{NUMBER}\*norm\(\[", text)[1]) == pytest.approx(np.prod(norms), 0.02)


def test_two_networks_are_compared_in_both_directions():
    f, g = model(8, 12, 1), model(8, 12, 1, change=lambda w: w.astype(np.float32))
    text = told(f, "abs(f(x) - g(x)) <= 1e-5", g=g)
    assert text.count("The two networks have the same shape.") == text.count("Likewise") == 1


def test_a_counterexample_gives_every_coordinate_and_its_distance():
    f = model(12, 8, 1)
    level = forward(f, np.zeros((1, 12))).item() + 0.05
    text = told(f, f"f(x) < {level:.2f}", "norm(x) <= 1")
    listed = re.search(r"in that order: (.*?) at that point", text)[1].split(", ")
    point = np.array([float(parse(entry).data) for entry in listed])
    assert forward(f, point[None]).item() >= round(level, 2)
    distance = float(re.search(rf"- norm\(x\) (?:about )?{NUMBER}", text)[1])
    assert distance == pytest.approx(np.linalg.norm(point), 1e-5)
