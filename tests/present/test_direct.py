"""The direct proofs of statements about sums and vectors, which no kernel checks."""

import pytest
from support import theorem

from uaproof.kernel.core.rules.sequents import denial
from uaproof.kernel.core.terms import negation
from uaproof.present.document import lines_of
from uaproof.present.explanation import about, explain
from uaproof.present.proofs.direct import proof_of_claim
from uaproof.present.proofs.universal import in_its_notation
from uaproof.reading.claims import build

X, XY = "x in R^n", "x, y in R^n"
WEIGHTS = "x in R^n and p in [0, 1]^n and sum(p) == 1"
ONE_HOT = "p in (0, 1]^n and y in {0, 1}^n and sum(y) == 1"


def proof(formula, domain="", least=1):
    keys = {"kind": "holds", "formula": formula, "for": {"n": f"{least}.."}}
    claim = build(keys | ({"domain": domain} if domain else {}))
    universal = claim.instances[0].proposition
    body = universal.body
    sequent = denial((*universal.hypotheses, body.domain, negation(body.formula)))
    with about(claim):
        blocks = proof_of_claim(sequent)
        return " ".join(" ".join(lines_of(in_its_notation(blocks, universal))).split())


@pytest.mark.parametrize(
    ("formula", "domain", "words"),
    [
        ("sum(softmax(x)) == 1", X, "By the linearity of sums, sum(exp(x)/sum(exp(x))) =="),
        ("logsumexp(x + 1) == logsumexp(x) + 1", X, "By the laws of log, that is log(sum(exp(x)))"),
        ("max(x) <= logsumexp(x)", X, "Choose an index k with x[k] == max(x). No term of"),
        ("dot(p, x) <= max(x)", WEIGHTS, "Summing over k, with sum(p) == 1, gives dot(p, x) <="),
        ("abs(dot(x, y)) <= norm(x, 1)*norm(y, inf)", XY, "By the triangle inequality,"),
        ("sum(x)^2 <= n*sum(x^2)", X, "sum(sum((x[k] - x[j])^2, k, 1, n), j, 1, n)"),
        (
            "sign(sum(x) - n + 1) == min(x)",
            "x in {-1, 1}^n",
            "some term is -1, then sum(x) <= n - 2",
        ),
        ("dot(y, log(p)) <= 0", ONE_HOT, "So just one is 1: say y[k]."),
        ("grad(logsumexp(x), x) == softmax(x)", X, "x[j]) == exp(x[j])/sum(exp(x))."),
        ("sum(x^2) == 0 implies x == 0", X, "so each of them is 0"),
        ("convex(logsumexp(x), x)", X, "As exp is convex,"),
        ("floor(x + floor(x/2) + n) == floor(x) + floor(x/2) + n", "", "taken out of a floor"),
        ("((x mod 6) + n) mod 3 == (x + n) mod 3", "", "by a multiple of 3"),
        ("sum(k, k, 1, n) == n*(n + 1)/2", "", "Splitting off the last term,"),
        ("(1 + h)^n >= 1 + n*h", "h >= 0", "== (h + 1)*((1 + h)^n - 1 - n*h) + h^2*n"),
    ],
)
def test_a_lecturers_argument_is_found(formula, domain, words):
    assert words in proof(formula, domain)


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        ("max(x) < logsumexp(x)", X),
        ("softmax(x) < 1", X),
        ("floor(x + n/2) == floor(x) + n/2", ""),
        ("((x mod 6) + n) mod 4 == (x + n) mod 4", ""),
        ("((x mod 6)/4 + n) mod 3 == (x/4 + n) mod 3", ""),
        ("(1 + h)^n > 1 + n*h", "h >= 0"),
        ("dot(x, y) <= max(x)", f"{XY} and sum(y) == 1"),
        ("sum(x)^2 <= sum(x^2)", X),
        ("log(prod(x)) == sum(log(x))", X),
        ("sign(sum(x) - n + 2) == min(x)", "x in {-1, 1}^n"),
        ("dot(y, log(p)) < 0", ONE_HOT),
        ("sum(x) == 0 implies x == 0", X),
        ("sum(if(k == 2, x[k], 0), k, 1, n) == sum(x)", X),
        ("sum(k, k, 1, n) == n*(n + 1)/2 + 1", ""),
    ],
)
def test_a_false_statement_gets_no_proof(formula, domain):
    assert not proof(formula, domain)


def test_a_proof_in_vectors_is_typeset():
    keys = {"domain": "W in R^(n, n) and x in R^n", "for": {"n": "1.."}}
    found = theorem(kind="holds", formula="sum(W @ (2*x)) == 2*sum(W @ x)", **keys)
    assert "linearity of sums" in explain(found).html()
