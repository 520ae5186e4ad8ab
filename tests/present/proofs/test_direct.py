"""The direct proofs of statements about sums and vectors, which no kernel checks."""

import pytest
from support import theorem

from uaproof.kernel.core.rules.sequents import denial
from uaproof.kernel.core.terms import negation, num, substitute, var
from uaproof.present.document import lines_of
from uaproof.present.explanation import about, explain
from uaproof.present.proofs.direct import proof_of_claim
from uaproof.present.proofs.instances.universal import in_its_notation
from uaproof.present.proofs.sequents.chains import divides_by_zero
from uaproof.reading.claims import build

X, XY = "x in R^n", "x, y in R^n"
WEIGHTS = "x in R^n and p in [0, 1]^n and sum(p) == 1"
ONE_HOT = "p in (0, 1]^n and y in {0, 1}^n and sum(y) == 1"
HALVES = "sum(sigmoid(x - k)/2^k, k, 1, n)"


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
        ("(1 + h)^n >= 1 + n*h", "h >= 0", "that is at least (1 + h)*(1 + n*h)."),
        ("2^n >= n + 1", "", "to show that, for n >= 1, 2^n >= n + 1."),
        (f"{HALVES} <= 1 - 1/2^n", "", "As sigmoid(x - n - 1) < 1, that is less than"),
        (f"-{HALVES} >= 1/2^n - 1", "", "As sigmoid(x - n - 1) < 1, that is more than"),
        ("sum(1/k^2, k, 1, n) <= 2 - 1/n", "", "the difference is 1/(n*(n + 1)^2) >= 0"),
        ("(-1)^(n + 1) == -cos(pi*n)", "", "are 1 if k is even, else -1"),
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
        (f"{HALVES} <= 1 - 2/2^n", ""),
        ("sum(sin(k*x)/2^k, k, 1, n) < 1 - 1/2^n", ""),
        ("sum(c*sigmoid(x - k)/2^k, k, 1, n) <= c*(1 - 1/2^n)", ""),
        ("c*max(x, n) >= c*n", ""),
        ("c*max(x, n) > c*n", "c > 0"),
        ("sum(if(k == 1, 2, if(k == 2, -1, 0)), k, 1, n) == 1", ""),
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


def told(formula, least=1, **keys):
    found = theorem(kind="holds", formula=formula, **{"for": {"n": f"{least}.."}} | keys)
    return " ".join(" ".join(lines_of(explain(found).blocks)).split())


def test_an_induction_starts_where_the_claim_does():
    words = told("sum(k/n, k, 1, n) == (n + 1)/2")
    assert "Base, n == 1" in words and "n == 0" not in words


@pytest.mark.parametrize(("start", "is_undefined"), [(-1, True), (0, True), (1, False)])
def test_a_start_at_which_a_denominator_is_0_is_noticed(start, is_undefined):
    n = var("n")
    assert divides_by_zero(substitute(n**2 / (n**2 + n), {"n": num(start)})) == is_undefined


def test_a_vector_with_few_entries_is_written_out():
    define = {"v": "[if(k == 1, 3, if(k == 2, -2, 0)) for k in 1..n]"}
    steps = ["sum(v) == 1", "min(v) < 0"]
    words = told("exists o in R^n: sum(o) == 1 and min(o) < 0", 2, define=define, steps=steps)
    assert ", …, 0)" in words and "and then only zeros" in words


def test_an_index_keeps_its_name_through_a_double_sum():
    domain, sizes = "A in R^(m, n) and B in R^(k, m) and x in R^n", dict.fromkeys("kmn", "1..")
    words = told("B @ (A @ x) == (B @ A) @ x", domain=domain, **{"for": sizes})
    assert words.count("B[j, i]*A[i, l]*x[l]") >= 2 and "B[j, l]" not in words


def test_a_case_is_not_cited_as_its_own_reason():
    assert "If x[i] <= 0, then relu(x[i]) == 0" in told(
        "relu(x) == [if(x[i] > 0, x[i], 0) for i in 1..n]", domain=X
    )


def test_a_tie_is_explained_by_the_function_that_the_claim_has():
    words = told("argmin(2*x) == argmin(x)", domain=X)
    assert "argmin is only defined where a single entry is the smallest" in words
