"""How small counterexamples, witnesses and probes are."""

import pytest
from flint import fmpq
from support import theorem

from uaproof.kernel.claims.networks import Layer, Matrix, Net
from uaproof.kernel.claims.rules.rows import Rows
from uaproof.kernel.core.terms import X
from uaproof.present.parts import parts_of
from uaproof.present.summary import summarise
from uaproof.reading.claims import build
from uaproof.search.budget import Answer
from uaproof.search.plan import accepts
from uaproof.search.shrinking import TRIALS, is_small, shrink, shrunk
from uaproof.tactics.claims.witness import Network


def test_each_number_becomes_the_simplest_that_works():
    start = (fmpq(10) ** 138, fmpq(1, 10**16), fmpq(-7919, 13))
    found = shrink(start, lambda v: v[0] > 2 and 0 < v[1] < 1 and v[2] < v[1] - 1)
    assert found == (3, fmpq(1, 2), -1)


def test_a_number_that_must_be_large_becomes_round():
    assert shrink((fmpq(10**40 + 7),), lambda v: v[0] > 5000) == (10**4,)


def test_an_irrational_counterexample_becomes_a_simple_fraction():
    found = theorem(kind="holds", formula="(1 + x)^t >= 1 + t*x", domain="x >= 0 and t >= 0")
    assert is_small([value.data for value in summarise(found).point.values()])


def test_shrinking_stops_and_keeps_what_works():
    calls, start = [], tuple(fmpq(1009 + k, 997) for k in range(20))
    assert shrink(start, lambda v: calls.append(v) or False) == start
    assert len(calls) <= TRIALS


@pytest.mark.parametrize(
    "formula",
    [
        "(1 - (a + p)/2*tanh((w + q)/2))^2 <= ((1 - a*tanh(w))^2 + (1 - p*tanh(q))^2)/2",
        "exp(x + y) == exp(x) + exp(y)",
        "diff(gelu(x), x) > 0",
        "sigmoid(x*y) <= sigmoid(x)*sigmoid(y) + 0.3",
    ],
)
def test_a_counterexample_is_small(formula):
    point = summarise(theorem(kind="holds", formula=formula)).point
    assert all(abs(t.data) <= 3 and t.data.q <= 2 for t in point.values())


def test_a_witness_on_a_table_gets_small_weights():
    keys = {
        "kind": "possible",
        "family": {"width": 0},
        "labels": "a,b,c\n0,0,0\n0,1,0\n1,0,0\n1,1,1",
    }
    goal = build(keys).instances[0].readings()[0]
    layer = Layer(Matrix([[fmpq(9871, 1000), fmpq(10313, 997)]]), (fmpq(-15001, 1003),), X)
    found = shrunk(goal, Answer(True, Network(Net(("a", "b"), (layer,)), Rows()))).proof
    (small,) = found.network.layers
    assert accepts(goal, found) and is_small([*small.weights.row(0), *small.bias])


def test_the_points_against_an_affine_network_are_small():
    found = theorem(kind="impossible", family={"width": 0}, function="max(x, y)")
    probes = parts_of(found)[0].nodes[0].step.probes
    assert all(abs(c.data) <= 2 and c.data.q == 1 for probe in probes for c in probe)
