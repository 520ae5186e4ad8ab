"""What rules take for granted: one normal form for a polynomial, and room for spare units."""

from zlib import crc32

from flint import fmpq

from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Not
from uaproof.kernel.claims.rules.rows import Rows
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import ZERO, X, call, var
from uaproof.kernel.geometry.rules.kinks import Kink, Kinks
from uaproof.kernel.networks.rules.unroll import Unroll
from uaproof.reading.claims import build
from uaproof.search.plan import accepts
from uaproof.search.tools.layers import layer
from uaproof.tactics.claims.witness import Network
from uaproof.tactics.reals.absurd import Absurd

A, B = "plumless", "buckeroo"


def possible(**keys):
    return build({"kind": "possible", **keys}).instances[0].proposition


def test_terms_whose_hashes_collide_still_commute():
    assert crc32(repr(A).encode()) == crc32(repr(B).encode())
    for a, b in ((var(A), var(B)), (call("relu", X - 1), call("relu", X - 2))):
        assert normal(a + b) is normal(b + a)
        assert normal(a * b - b * a) is ZERO


def test_one_hyperplane_is_not_counted_twice():
    function = f"relu({A} + {B}) + relu({B} + {A})"
    goal = possible(family={"activation": "relu", "width": 1}, inputs=[A, B], function=function)
    kink = Kink((fmpq(), fmpq()), fmpq(1), Absurd())
    assert not accepts(Not(goal), Kinks(goal.task.formulas[0], Absurd(), (kink, kink)))


def test_a_network_need_not_have_a_unit_that_would_be_undefined():
    goal = possible(family={"activation": "1/x", "width": 1, "bias": False}, values="x y\n0 0")
    assert accepts(goal, Network(Net(("x",), (layer([[0, 0]]),)), Rows()))
    assert not accepts(Not(goal), Unroll((0,), (Absurd(),)))
