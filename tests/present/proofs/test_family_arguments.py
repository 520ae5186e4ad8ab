"""The arguments for containment, density and laws of every network, and where each is given."""

import pytest
from support import theorem

from uaproof.present.explanation import explain
from uaproof.present.proofs.families.inherited import by_inheritance
from uaproof.present.proofs.general.bit_counts import by_counting_ones
from uaproof.present.proofs.general.gates import as_gates
from uaproof.present.proofs.general.staircase_errors import by_staircase
from uaproof.reading.claims import build

UNIT = "x in [0, 1]"
NO_BIAS, NONNEGATIVE = {"bias": False}, {"weights": "nonnegative"}
MIDPOINT = "2*net((x + y)/2) <= net(x) + net(y)"


def told(kind, **keys):
    return " ".join(explain(theorem(kind=kind, **keys)).text().split())


def joined(blocks):
    return " ".join(line for block in blocks for line in block.lines(1000))


def family(activation, width, **more):
    return {"activation": activation, "width": width} | more


def law(units, formula, **keys):
    """The text of the argument from a known law, whether or not the statement is true."""
    keys = {"kind": "holds", "family": units, "inputs": ["x"], "formula": formula} | keys
    blocks = by_inheritance(build(keys).instances[0].readings()[0])
    return joined(blocks)


@pytest.mark.parametrize(
    ("units", "formula", "domain", "words"),
    [
        (family("tanh", [2, 2], **NO_BIAS), "net(-x) == -net(x)", "true", "is odd"),
        (family("relu", 2, **NO_BIAS), "net(c*x) == c*net(x)", "c > 0", "have the same sign"),
        (family("relu", 2, **NONNEGATIVE), "net(x) <= net(y)", "x <= y", "is nondecreasing"),
        (family("relu", [2, 2], **NONNEGATIVE), MIDPOINT, "true", "is convex"),
        (
            family("tanh", 1),
            "(net(y) - net(x))*(net(z) - net(y)) >= 0",
            "x <= y <= z",
            "Either way",
        ),
        (family("x^2", [2, 2]), "diff(net(x), x, 5) == 0", "true", "degree at most 4"),
        ({"width": 0}, MIDPOINT, "true", "is an affine function"),
    ],
)
def test_a_law_is_inherited_layer_by_layer(units, formula, domain, words):
    assert words in law(units, formula, domain=domain)


@pytest.mark.parametrize(
    ("units", "formula", "domain"),
    [
        (family("tanh", 2), "net(-x) == -net(x)", "true"),
        (family("relu", 2, **NO_BIAS), "net(c*x) == c*net(x)", "true"),
        (family("abs", 2, skip=True, **NO_BIAS), "net(-x) == net(x)", "true"),
        (family("sigmoid", 2, **NO_BIAS), "net(0) == 0", "true"),
        (family("abs", 2, **NONNEGATIVE), "net(x) <= net(y)", "x <= y"),
        (family("relu", 1), "net(x) <= net(y)", "x <= y"),
        (family("relu", 2, **NONNEGATIVE), "net(x) < net(y)", "x < y"),
        (family("abs", [2, 2], **NONNEGATIVE), MIDPOINT, "true"),
        (family("sigmoid", 2, **NONNEGATIVE), MIDPOINT, "true"),
        (family("x^2", [2, 2]), "diff(net(x), x, 4) == 0", "true"),
        (family("step", 2), "continuous(net(x), x)", "true"),
    ],
)
def test_no_law_is_given_for_a_false_statement(units, formula, domain):
    assert not law(units, formula, domain=domain)


def test_another_linear_statement_is_proved_by_induction_on_the_layers():
    units = family("relu", [2, 2], **NO_BIAS, **NONNEGATIVE)
    text = told("holds", family=units, inputs=["x"], formula="net(x) >= 0")
    assert "Here w >= 0 and v >= 0." in text and "Write f_0 = f(x)." in text


def test_a_counterexample_gives_the_values_of_the_network():
    text = told("holds", family=family("relu", 1), inputs=["x"], formula=MIDPOINT)
    assert "net(x) = -relu(x) " in text and "Then the claim says that 2*net(" in text


def test_the_new_weights_are_listed_once_for_all_widths():
    keys = {"family": family("relu", "2*n"), "other": family("hardtanh", "n"), "inputs": 1}
    text = told("contains", **keys, **{"for": {"n": "1..2"}})
    assert "relu(z + 1) w b + 1 v relu(z - 1) w b - 1 -v" in text and "instances" not in text


@pytest.mark.parametrize(
    ("activation", "words"),
    [
        ("leaky_relu(x, 0.5)", "But s(-1) is -1/2, not -1."),
        ("tanh", "stay between 0 and 1"),
        ("silu", "the quotient s(x)/x"),
        ("if(abs(x) < 1, x^2, 1)", "the same value wherever they meet"),
        ("step", "finitely many jumps"),
    ],
)
def test_why_an_activation_is_no_polynomial(activation, words):
    assert words in told("dense", activation=activation, domain=UNIT)


@pytest.mark.parametrize(
    ("activation", "domain", "words"),
    [
        ("sign", "x, y in {0, 1}", "divided by 2"),
        ("x^2", "x, y in {0, 1}", "1 minus each input"),
        ("x^2", "x in {0, 1, 2}", "has the determinant"),
        ("x^2", "x, y in {0, 1, 2} and x + y <= 2", "(1, 1) x*y"),
    ],
)
def test_every_function_on_a_few_points_is_built(activation, domain, words):
    assert words in told("dense", activation=activation, domain=domain)


def test_a_linear_bottleneck_bounds_the_rank():
    keys = {"family": family("identity", 1), "other": {"width": 0}, "inputs": 2, "outputs": 2}
    assert "has the rank 2" in told("contains", **keys)


@pytest.mark.parametrize(
    ("network", "words"),
    [
        ("sum(step(x - i), i, 1, n) - n + 1/2", "is n if all its steps are 1"),
        ("1/2 - sum(1 - step(x - i), i, 1, n)", "With its constants collected"),
        ("sum(step(x - i), i, 1, n) - 1/2", "is at least 1 if any of its steps is 1"),
        ("sum(step(x - i), i, 1, n) - 3/2", None),
        ("2*sum(step(x - i), i, 1, n) - n + 1/2", None),
    ],
)
def test_steps_are_read_as_a_gate_if_they_are_one(network, words):
    keys = {"kind": "matches", "for": {"n": "1.."}, "network": network, "region": "x > n"}
    (output,) = build(keys).instances[0].readings()[0].body.outputs
    text = joined(as_gates(output, frozenset("x")))
    assert words in text if words else not text


def test_a_layer_has_too_few_pieces_for_an_iterate():
    keys = {"function": "iterate(fold, k, x)", "define": {"fold(u)": "1 - abs(2*u - 1)"}}
    text = told(
        "impossible", family=family("relu", "2^k - 2"), domain=UNIT, **keys, **{"for": {"k": "2.."}}
    )
    assert "fold(t) 0 1 0" in text and "But 2^k - 1 < 2^k." in text


LIPSCHITZ = "forall u, v in [0, 1]: abs(f(u) - f(v)) <= L*abs(u - v)"
TOWERS = "sum(f((k - 1/2)/n)*(step(x - (k - 1)/n) - step(x - k/n)), k, 1, n)"
SIGMOIDS = "f(0) + sum((f(k/n) - f((k - 1)/n))*sigmoid(4*n^2*(x - k/n)), k, 1, n)"


def staircase(network, within, domain=UNIT, given=LIPSCHITZ):
    """The text of the argument for a staircase, whether or not the claim is true."""
    keys = {"kind": "matches", "for": {"n": "1.."}, "functions": ["f"], "given": ["L > 0", given]}
    keys |= {"network": network, "function": "f(x)", "domain": domain, "within": within}
    claim = build(keys).instances[0].readings()[0]
    blocks = by_staircase(claim, claim.body.task, claim.body.outputs[0])
    return joined(blocks)


def test_a_staircase_follows_a_lipschitz_function():
    assert "only that cell's term is not 0" in staircase(TOWERS, "L/(2*n)", "x in (0, 1)")
    assert "is within 1/(2*n) of 0 or 1" in staircase(SIGMOIDS, "2*L/n")


@pytest.mark.parametrize(
    ("network", "within", "domain", "given"),
    [
        (TOWERS, "L/(2*n)", UNIT, LIPSCHITZ),
        (TOWERS, "L/(3*n)", "x in (0, 1)", LIPSCHITZ),
        (TOWERS, "L/n", "x in (0, 1)", LIPSCHITZ.replace("[0, 1]", "[0, 1/2]")),
        (f"2*{TOWERS}", "L/n", "x in (0, 1)", LIPSCHITZ),
        (SIGMOIDS.replace("4*n^2", "(-4)*n^2"), "2*L/n", UNIT, LIPSCHITZ),
        (SIGMOIDS.replace("f(0)", "f(1)"), "2*L/n", UNIT, LIPSCHITZ),
    ],
)
def test_no_staircase_argument_is_given_for_a_false_claim(network, within, domain, given):
    assert not staircase(network, within, domain, given)


@pytest.mark.parametrize(
    ("weight", "words"),
    [
        ("(-1)^(k + 1)", "the output is -1/2 if S is even, and 1/2 if it is odd"),
        ("3*(-1)^k", "the output is -1/2 if S is even, and -7/2 if it is odd"),
        ("k*(-1)^k", ""),
        ("(-1)^(2*k)", ""),
    ],
)
def test_steps_on_the_number_of_ones_cancel_if_their_weights_alternate(weight, words):
    target = f"sum({weight}*step(sum(x) - k + 1/2), k, 1, n) - 1/2"
    keys = {"kind": "possible", "for": {"n": "1.."}, "family": family("step", "n")}
    claim = build(keys | {"function": target, "domain": "x in {0, 1}^n"})
    task = claim.instances[0].readings()[0].body.task
    text = joined(by_counting_ones(task, task.formulas[0]))
    assert words in text
    assert bool(text) == bool(words)


def test_a_unit_with_no_bias_is_given_none():
    other = family("sigmoid", 2, **NO_BIAS)
    assert "w and no bias" in told("contains", family=family("tanh", 2), other=other, inputs=1)


def test_the_jumps_of_floor_are_named():
    assert "jumps only at the integers" in told("dense", activation="floor", domain=UNIT)


@pytest.mark.parametrize(
    ("activation", "domain", "words"),
    [
        ("3*x^2 + x", "x, y in {0, 1}", "s(a + b) - s(a) - s(b) + s(0) == 6*a*b"),
        ("x^3", "x, y in {0, 1}", "p! times c times the product of the steps"),
    ],
)
def test_a_product_is_a_repeated_difference_of_the_activation(activation, domain, words):
    assert words in told("dense", activation=activation, domain=domain)


@pytest.mark.parametrize(
    ("unit", "words"),
    [
        ("step(sum(x) - n + 1/2)", "is positive if S == n, and negative otherwise"),
        ("step(sum(x) - 1/2)", "is positive if S >= 1, and negative otherwise"),
        ("step(sum(x) - n/2 - 1/4)", ""),
        ("step(sum(x) - 1)", ""),
    ],
)
def test_one_step_on_the_number_of_ones_is_a_threshold_if_it_never_sees_0(unit, words):
    keys = {"kind": "possible", "for": {"n": "1.."}, "family": family("step", 1)}
    claim = build(keys | {"function": unit, "domain": "x in {0, 1}^n"})
    task = claim.instances[0].readings()[0].body.task
    text = joined(by_counting_ones(task, task.formulas[0]))
    assert words in text
    assert bool(text) == bool(words)
