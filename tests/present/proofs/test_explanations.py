"""Statements as they were written, and proofs that run forwards."""

import shutil
import subprocess

import pytest
from support import theorem

from uaproof.present import latex
from uaproof.present.document import plain
from uaproof.present.explanation import explain, handout
from uaproof.present.statement import expanded_words, statement
from uaproof.present.summary import summarise
from uaproof.reading.claims import build
from uaproof.search.generalising import for_all_sizes

RELU = {"activation": "relu", "width": "any"}


def told(formula=None, **keys):
    keys = {"kind": "holds", "formula": formula} | keys if formula else keys
    return " ".join(explain(theorem(**keys)).text().split())


def test_definitions_keep_their_names_and_the_expanded_form_has_none():
    define = {"g(t)": "t^2 + 1", "f(t)": "g(t)*g(-t)", "unused(t)": "t"}
    claim = build({"kind": "holds", "formula": "f(x) > 0", "define": define})
    assert statement(claim) == (
        "For all real x: f(x) > 0. Here g(t) = t^2 + 1 and f(t) = g(t)*g(-t)."
    )
    assert plain(expanded_words(claim)) == "For all real x: (x^2 + 1)*((-x)^2 + 1) > 0."


def test_a_definition_at_another_value_is_not_given_its_name():
    keys = {"kind": "holds", "formula": "(h at x = y) > h", "define": {"h": "x^2 + 1"}}
    assert "(h at x = y) > h" in statement(build(keys))


def test_a_range_is_one_sentence_with_its_sums_and_widths():
    keys = {"kind": "possible", "family": {"activation": "relu", "width": "n"}, "inputs": "n"}
    said = statement(build(keys | {"function": "sum(x[i], i, 1, n)", "for": {"n": "2..4"}}))
    assert said.startswith("For n from 2 to 4: some network with one hidden layer of at most n ")
    assert "sum(x[i], i, 1, n)" in said


@pytest.mark.parametrize(
    ("formula", "domain", "words"),
    [
        ("x^2 + y^2 >= 2*x*y", None, "(x - y)^2 >= 0, since a square is never negative"),
        ("x^2 <= x", "x in [0, 1]", "since x"),
        ("0 < 1/(1 + e^(-z)) < 1", None, "== exp(-z)/(exp(-z) + 1) > 0"),
        ("tanh(x) == 2*sigmoid(2*x) - 1", None, "- 1 == (u - 1)/(u + 1)"),
        (
            "diff(sigmoid(x), x) == sigmoid(x)*(1 - sigmoid(x))",
            None,
            "Differentiate the definition",
        ),
        ("abs(relu(x) - relu(y)) <= abs(x - y)", None, "x > 0 and y <= 0 x x - y -y"),
        ("x > 1 implies x^2 > x", None, "Assume that x > 1."),
        ("limit(sigmoid(x), x, inf) == 1", None, "== u/(u + 1). Here u tends to ∞."),
        ("silu(x) > -0.28", None, "to about -0.278465 at x ≈ -1.27846"),
    ],
)
def test_a_proof_runs_forwards(formula, domain, words):
    text = told(formula, **({"domain": domain} if domain else {}))
    assert words in text
    assert "contradiction" not in text and "which is false" not in text


def test_a_step_that_needs_the_negated_goal_supposes_it_first():
    text = told("not (a + b > 0 and a - b > 0 and a < 0)")
    assert text.index("Suppose, for a contradiction") < text.index("a + b > 0 ")


def test_the_weights_are_shown_to_cancel():
    text = told(kind="impossible", family=RELU, function="max(0, x, y)")
    assert "A = (0, 1) y y 0 B = (0, -1) 0 x x" in text
    text = told(kind="impossible", family={"width": 0}, function="x^2", domain="x in {-1, 0, 1}")
    assert "N(-1) + N(1) == 2*N(0) To see that, put in 1 and x for N." in text


def test_an_induction_has_its_base_hypothesis_and_step():
    text = told("sum(k, k, 1, n) == n*(n + 1)/2", **{"for": {"n": "1.."}})
    places = [text.index(w) for w in ("Use induction", "Base,", "Step,", "The hypothesis is")]
    assert places == sorted(places)
    assert "#" not in text and "contradiction" not in text


def test_a_range_of_sums_is_told_for_all_sizes_and_names_its_lemma():
    keys = {"kind": "holds", "formula": "sum(exp(x[i]), i, 1, n) > 0", "inputs": "n"}
    found = theorem(**keys, **{"for": {"n": "1..3"}})
    text = " ".join(handout(found, general=for_all_sizes(found.claim)).split())
    assert "Each term is positive" in text and "x1" not in text


def test_a_claim_that_is_true_only_in_its_range_is_told_by_an_instance():
    found = theorem(kind="holds", formula="sum(k, k, 1, n) < 7", **{"for": {"n": "1..3"}})
    assert for_all_sizes(found.claim) is None


def test_a_refutation_gives_both_sides_of_a_conclusion():
    text = told("w*x + b == 0 implies diff(tanh(w*x + b), x) == w/4")
    assert "the premise holds, and diff(tanh(w*x + b), x) is 1 and w/4 is 1/4" in text


def test_sides_that_look_alike_are_told_apart():
    assert "the other side plus about 1e-40" in told("exp(x) + 1e-40 <= exp(x)", domain="x == 1")


def test_a_derivative_at_a_kink_is_said_not_to_exist():
    layers = [
        {"weights": [[1, 1], [2, -1], [1, 3]], "bias": [0, -1, 1], "activation": "relu"},
        {"weights": [[1, 2, 1]]},
    ]
    text = told("diff(f(x1, x2), x1) >= 0", define={"f": {"layers": layers}})
    assert "diff(f(x1, x2), x1) does not exist" in text


HOSTILE = "\\input{/nowhere}$%&#_^~{中é"


def test_text_stays_text_in_latex():
    assert latex.escaped(HOSTILE) == (
        r"\textbackslash{}input\{/nowhere\}\$\%\&\#\_\textasciicircum{}\textasciitilde{}"
        r"\{U+4E2D\'{e}"
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_handout_compiles(tmp_path):
    claims = [
        {"kind": "holds", "formula": "abs(relu(α) - relu(y_1)) <= abs(α - y_1)"},
        {"kind": "holds", "formula": "integral(t^2, t, 0, x) == x^3/3"},
        {"kind": "possible", "family": {"width": 0}, "labels": f"{HOSTILE},c\n0,[no]\n1,a&b"},
    ]
    body = [latex.section(HOSTILE, handout(theorem(**keys), as_latex=True)) for keys in claims]
    (tmp_path / "a.tex").write_text(latex.PREAMBLE + "\n".join(body) + latex.END)
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "a.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode == 0


def test_a_failing_instance_names_its_smooth_function():
    keys = {"kind": "holds", "for": {"n": "1.."}, "smooth": ["s"]}
    found = summarise(theorem(formula="diff(s(2*t), t, n) == diff(s(t), t, n)", **keys))
    assert "n = 1 and s(x) = " in found.reason
