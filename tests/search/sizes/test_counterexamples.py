from uaproof.reading.claims import build
from uaproof.search.budget import Budget, OutOfTime
from uaproof.search.sizes import counterexamples
from uaproof.search.sizes.problem import Problem


def test_sampling_leaves_time_for_a_proof_that_was_cut_short(monkeypatch):
    def use_it_all(problem, budget):
        given.append(budget.remaining)
        raise OutOfTime

    given, budget = [], Budget(1000)
    monkeypatch.setattr(counterexamples, "_scanned", use_it_all)
    claim = build({"kind": "holds", "for": {"n": "1.."}, "formula": "n > 0"})
    problem = Problem(claim.instances[0].proposition, is_interrupted=True)
    assert counterexamples.at_larger_sizes(problem, budget) is None
    assert given[0] < 500 < budget.remaining
