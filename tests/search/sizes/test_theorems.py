"""Claims about all sizes and functions, from their keys to a certificate that stands alone."""

import json
from pathlib import Path

import pytest

import uaproof
from uaproof.certificates.encoding import decode, encode
from uaproof.errors import GaveUp
from uaproof.kernel.check import check, derive
from uaproof.present.explanation import explain
from uaproof.present.summary import remarks, summarise
from uaproof.reading.claims import build
from uaproof.reading.files.sources import read_paths
from uaproof.search.budget import Budget
from uaproof.search.prove import prove
from uaproof.search.sizes.formulas import size_by_size
from uaproof.search.sizes.problem import Problem

ENTRIES = read_paths([Path(__file__).with_name("theorems.toml")])
LIBRARY = read_paths([Path(uaproof.__file__).with_name("library.claims.toml")])
VECTORS = {"kind": "holds", "for": {"n": "1.."}, "domain": "x in R^n"}


def outcome(keys):
    budget = Budget()
    theorem = prove(build(keys), budget)
    return theorem, summarise(theorem), " ".join(remarks(budget.remarks))


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_each_verdict_has_a_certificate_that_needs_no_lemma(entry):
    theorem, summary, _ = outcome(entry.keys)
    assert theorem.truth == (entry.expect == "proved")
    assert summary.reason
    assert explain(theorem).text()
    alone = build({key: value for key, value in entry.keys.items() if key != "uses"})
    saved = json.loads(json.dumps(encode(theorem.certificate)))
    assert check(alone, decode(saved)).truth == theorem.truth


def test_each_lemma_of_the_library_can_be_read():
    assert all(entry.error is None and build(entry.keys).instances for entry in LIBRARY)


def test_the_least_failing_size_is_found_far_out():
    _, summary, _ = outcome(VECTORS | {"formula": "max(softmax(x)) > 1/150"})
    assert summary.instance["n"].data == len(summary.point) == 150


def test_a_refutation_gives_a_formula_for_each_function():
    keys = {"kind": "holds", "functions": ["f", "g"], "formula": "f(g(x)) == g(f(x))"}
    assert set(outcome(keys)[1].functions) == {"f", "g"}


def test_a_false_step_is_named_and_the_claim_is_still_tried():
    steps = ["sum(x^2) >= 0", "sum(x) >= 0"]
    theorem, _, said = outcome(VECTORS | {"formula": "sum(relu(x)) >= 0", "steps": steps})
    assert theorem.truth
    assert said.startswith("Step 2, `sum(x) >= 0`, is false")
    assert "n = 1" in said


def test_a_step_that_is_not_proved_keeps_its_number():
    steps = ["sum(x) >= 0", "n < 9"]
    theorem, _, said = outcome(VECTORS | {"formula": "sum(x^2) >= 0", "steps": steps})
    assert theorem.truth
    assert said.endswith("Step 2, `n < 9`, was not proved or used.")


def test_an_instance_may_keep_a_quantifier():
    formula = "(forall t in R: abs(t) >= x) and (n^2 - n + 41) mod n != 0"
    keys = {"kind": "holds", "for": {"n": "2..11"}, "formula": formula, "domain": "x in [0, 0]^n"}
    claim = build(keys).instances[0].proposition
    answer = size_by_size(Problem(claim), Budget())
    assert derive(claim, answer.proof).children


def test_a_false_lemma_is_never_assumed():
    lemma = {"kind": "holds", "formula": "x > 0"}
    theorem, _, said = outcome(VECTORS | {"formula": "sum(x^2) >= 0", "uses": {"wrong": lemma}})
    assert theorem.truth
    assert said == "The lemma `wrong` is false, and was not used."


def test_a_hint_that_is_not_used_says_why():
    family = {"activation": "relu", "width": "2*n"}
    keys = VECTORS | {"kind": "possible", "family": family, "function": "sum(abs(x))"}
    assert "neither affine nor a unit" in outcome(keys | {"hint": "sum(x^2)"})[2]
    assert "does not match" in outcome(keys | {"hint": "sum(relu(x))"})[2]


def test_checking_some_sizes_proves_nothing():
    units = {"kind": "count", "of": "cells", "hidden": "[x - k^3 for k in 1..n]", "equals": "n + 1"}
    with pytest.raises(GaveUp, match=r"true for n = 1 to 16, 33, .*\. That does not prove all"):
        prove(build(units | {"for": {"n": "1.."}}), Budget())
