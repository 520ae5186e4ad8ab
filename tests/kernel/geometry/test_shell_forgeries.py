from flint import fmpq
from kernel.forging import all_caught, exact, impossible, terms

from uaproof.kernel.networks.rules.rays import MaximumPrinciple
from uaproof.search.completion import OPEN

DISC = {"region": "x^2 + y^2 < 1"}


def escape(gauge="x^2 + y^2", levels=(1, 2, 3), proofs=4):
    return MaximumPrinciple(
        *terms(gauge), exact(0, 0), True, *exact(*levels), fmpq(2), (OPEN,) * proofs
    )


FORGERIES = [
    ("the activation turns", impossible("x^2", 2, **DISC), escape()),
    (
        "the shell is open at the ends",
        impossible("abs", 1, region="x^2 < 1", inputs=["x", "y"]),
        escape("x^2", proofs=3),
    ),
    ("the shell is empty", impossible("relu", 2, region="x < 5 + y"), escape(levels=(1, 3, 3))),
    ("the core is empty", impossible("relu", 2, region="x^2 + y^2 < 0"), escape(levels=(0, 2, 3))),
    (
        "the gauge jumps over the shell",
        impossible("relu", 2, region="x < 5 + y"),
        escape("5*step(x^2 + y^2 - 1)"),
    ),
]


test_a_forgery_is_caught = all_caught(FORGERIES)
