"""The proof for all sizes that an explanation looks for."""

from uaproof.reading.claims import build
from uaproof.search.generalising import for_all_sizes
from uaproof.search.sizes.instances import Instances

PIECES = {
    "kind": "count",
    "of": "pieces",
    "define": {"tent(t)": "2*relu(t) - 4*relu(t - 1/2) + 2*relu(t - 1)"},
    "network": "iterate(tent, k, x)",
    "equals": "2^k + 2",
    "for": {"k": "1..4"},
}


def test_no_large_size_is_searched_for_a_counterexample(monkeypatch):
    decided = Instances.decided

    def only_small(instances, sizes):
        assert sizes["k"].data <= 4
        return decided(instances, sizes)

    monkeypatch.setattr(Instances, "decided", only_small)
    for_all_sizes(build(PIECES))
