"""Forged steps for the logical, splitting, combining and witness rules."""

import pytest
from flint import fmpq
from support import assert_no_transplant, assert_rejected, theorem

from uaproof.certificates.encoding import decode
from uaproof.errors import Rejected
from uaproof.kernel.check import Certificate, Theorem, check, derive
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import All, Exists, Not, meaning
from uaproof.kernel.claims.rules.definitions import Definition
from uaproof.kernel.claims.rules.logic import Each, Pick
from uaproof.kernel.claims.rules.rows import Rows
from uaproof.kernel.claims.rules.witness import Point, Root
from uaproof.kernel.core.rules.combine import Combine
from uaproof.kernel.core.rules.lemma import Lemma
from uaproof.kernel.core.rules.split import Split
from uaproof.kernel.core.steps import Step, never
from uaproof.kernel.core.terms import ONE, ZERO, X, num
from uaproof.reading.claims import build
from uaproof.reading.formulas.meaning import parse
from uaproof.search.budget import Budget
from uaproof.search.plan import accepts, proof_of
from uaproof.search.tools.layers import layer
from uaproof.tactics.claims.counts import Between, Exactly, ParameterCount, Widths
from uaproof.tactics.claims.rows import ContradictoryRows
from uaproof.tactics.claims.witness import Network
from uaproof.tactics.reals.absurd import Absurd

XOR = {"region": "a xor b", "domain": "a, b in {0, 1}"}
A = Absurd()


def goal_of(**keys):
    return meaning(build(keys).instances).parts[0].parts[0]


def empty(*texts):
    return never(*map(parse, texts))


def combine(*parts):
    return Combine(tuple((fmpq(w), tuple(map(parse, factors))) for w, *factors in parts))


def test_only_check_makes_a_theorem():
    real = theorem(kind="holds", formula="x == x")
    with pytest.raises(Rejected):
        Theorem(real.claim, real.certificate, real.derivation, (), object())


def test_a_rule_from_outside_the_list_is_refused():
    class Absurd(Step):
        def reduce(self, goal):
            return ()

    assert not accepts(empty("x > 0"), Absurd())


def test_a_conjunction_needs_each_part_and_its_denial_a_real_one():
    true, false = empty("x > x"), empty("x > 0")
    assert accepts(All((true, true)), Each((A, A)))
    assert not accepts(All((true, false)), Each((A,)))
    assert not accepts(All((true, false)), Each((A, A)))
    point = Point({"x": ONE}, A)
    assert accepts(Not(All((true, false))), Pick(1, point))
    assert not accepts(Not(All((true, false))), Pick(-1, point))
    assert not accepts(All((true, false)), Pick(1, point))


def test_a_claim_is_checked_under_both_ties():
    one_sided = theorem(kind="holds", formula="step(0) == 0", at_zero=0).certificate
    assert_rejected({"kind": "holds", "formula": "step(0) == 0"}, one_sided)
    assert not theorem(kind="holds", formula="step(0) == 0").truth


def test_an_empty_domain_proves_nothing():
    keys = {"kind": "holds", "formula": "1 < 0", "domain": "x > 1 and x < 0"}
    proof = Each((Each((Definition(A),)),))
    assert_rejected(keys, Certificate(True, Each(()), proof))
    assert_rejected(keys, Certificate(True, Each((Point({"x": ONE}, A),)), proof))


def test_all_sizes_needs_its_own_proof():
    keys = {"kind": "holds", "formula": "n < 4", "for": {"n": "1..3"}}
    real = theorem(**keys).certificate
    assert real.general is None
    assert_rejected(
        keys, Certificate(True, real.posed, real.proof, Each((Each((Definition(A),)),)))
    )


def test_a_split_needs_both_cases_and_a_defined_test():
    assert accepts(empty("relu(x) < x"), Split(parse("x > 0"), A, A))
    assert not accepts(empty("relu(x) <= x"), Split(parse("x > 0"), A, A))
    with pytest.raises(Rejected, match="undefined"):
        derive(empty("x >= 0"), Split(parse("1/x > 0"), A, A))
    with pytest.raises(Rejected, match="condition"):
        derive(empty("x >= 0"), Split(X, A, A))


@pytest.mark.parametrize(
    ("conditions", "parts", "sound"),
    [
        (["x > y", "y >= z", "z >= x"], [(1, "x - y"), (1, "y - z"), (1, "z - x")], True),
        (["x >= y", "y >= z", "z >= x"], [(1, "x - y"), (1, "y - z"), (1, "z - x")], False),
        (["x > y", "y >= z", "x >= z"], [(1, "x - y"), (1, "y - z"), (-1, "x - z")], False),
        (["x^2 - 2*x + 1 < 0"], [(-1, "x^2 - 2*x + 1"), (1, "x - 1", "x - 1")], True),
        (["x^2 - 2*x + 1 <= 0"], [(-1, "x^2 - 2*x + 1"), (1, "x - 1", "x - 1")], False),
        (["x*y == 0"], [(1, "x*y", "1/(x*y)")], False),
        (["x > 0"], [], False),
        (["x > 0"], [(0, "x")], False),
    ],
)
def test_combinations(conditions, parts, sound):
    assert accepts(empty(*conditions), combine(*parts)) == sound


def test_a_lemma_is_proved_alone_and_used_at_defined_values():
    statement, goal = parse("relu(t) >= t"), empty("relu(x*y) < x*y")
    proof = proof_of(empty("relu(t) < t"), Budget())
    assert accepts(goal, Lemma(statement, proof, ({"t": parse("x*y")},), A))
    assert not accepts(empty("x < 0"), Lemma(parse("x >= 0"), A, ({},), A))
    inverse = Lemma(parse("t*t >= 0"), A, ({"t": parse("1/x")},), A)
    with pytest.raises(Rejected, match="undefined"):
        derive(empty("x <= 0"), inverse)


def test_a_point_is_defined_and_satisfies_every_condition():
    goal = Exists((parse("x/x == 1"), parse("x < 2")))
    assert accepts(goal, Point({"x": ONE}, A))
    for values in ({"x": ZERO}, {"x": num(2)}, {}, {"x": parse("1/0")}, {"x": parse("1 > 0")}):
        assert not accepts(goal, Point(values, A))


@pytest.mark.parametrize(
    ("function", "low", "high", "sound"),
    [
        ("r - 1", 0, 2, True),
        ("r - 1", 2, 3, False),
        ("r - 1", 2, 0, False),
        ("r^2 + 1", 0, 2, False),
        ("1/r", -1, 1, False),
        ("step(r) - 1/2", -1, 1, False),
        ("r - x", 0, 2, False),
    ],
)
def test_a_root_needs_continuity_and_a_change_of_sign(function, low, high, sound):
    root = Root("r", parse(function), fmpq(low), fmpq(high))
    goal = Exists((parse(f"{function} == 0"),))
    assert accepts(goal, Point({}, A, roots=(root,))) == sound


def test_two_roots_cannot_share_a_name():
    roots = tuple(Root("r", parse(f"r - {k}"), fmpq(k), fmpq(k)) for k in (1, 2))
    assert not accepts(Exists((parse("x < x"),)), Point({}, A, roots=roots))


@pytest.mark.parametrize("function", ["abs(x)", "1/x", "sqrt(x^2)", "x + y"])
def test_an_arbitrary_function_is_replaced_by_a_smooth_one(function):
    goal = goal_of(kind="holds", smooth=["s"], formula="s(1) != 1").failure()
    assert accepts(goal, Point({}, A, {"s": X}))
    with pytest.raises(Rejected, match="smooth"):
        derive(goal, Point({}, A, {"s": parse(function)}))


XOR_NET = Net(("a", "b"), (layer([[2, 2, -1], [2, 2, -3]]), layer([[2, -2, -1]])))
SKIP_NET = Net(("a", "b"), (layer([[2, 2, -3]]), layer([[-4, -1]], skip=[[2, 2]])))


@pytest.mark.parametrize(
    ("net", "family", "sound"),
    [
        (XOR_NET, {"width": 2}, True),
        (XOR_NET, {"width": "any"}, True),
        (XOR_NET, {"hidden": ["2a + 2b - 1", "2a + 2b - 3"]}, True),
        (SKIP_NET, {"width": 1, "skip": True}, True),
        (SKIP_NET, {"width": 1}, False),
        (XOR_NET, {"width": 1}, False),
        (XOR_NET, {"width": 0}, False),
        (XOR_NET, {"width": [2, 1]}, False),
        (XOR_NET, {"width": 2, "bias": False}, False),
        (XOR_NET, {"width": 2, "output_bias": False}, False),
        (XOR_NET, {"width": 2, "weights": "nonnegative"}, False),
        (XOR_NET, {"width": 2, "activation": "identity"}, False),
        (XOR_NET, {"hidden": ["a", "b"]}, False),
        (XOR_NET, {"hidden": ["2a + 2b - 1"]}, False),
        (Net(("a", "b"), (layer([[1, 0]]),), (parse("(a - b)^2 - 1/2"),)), {"width": 0}, False),
    ],
)
def test_a_witness_belongs_to_the_family(net, family, sound):
    goal = goal_of(kind="possible", family={"activation": "step", **family}, **XOR)
    assert accepts(goal, Network(net, Rows())) == sound


def test_a_lone_unit_is_no_network_of_a_hidden_layer():
    goal = goal_of(kind="possible", family={"activation": "relu", "width": 1}, function="x")
    assert not accepts(goal, Network(Net(("x",), (layer([[1, 0]]),)), Definition(A)))


def test_rows_are_all_checked():
    wrong = goal_of(kind="matches", network="a + b - 1/2", **XOR)
    assert accepts(Not(wrong), Rows(3))
    assert not accepts(wrong, Rows())
    assert not any(accepts(Not(wrong), Rows(row)) for row in (None, -1, 0, 4))
    on_average = goal_of(
        kind="matches", network="0", values="x y\n0 0\n1 1", within=0.5, norm="mean"
    )
    assert not accepts(Not(on_average), Rows(1))


@pytest.mark.parametrize(
    ("rows", "extra", "sound"),
    [
        ("0 0\n0 1", {}, True),
        ("0 0\n0 1", {"within": 0.49}, True),
        ("0 0\n0 1", {"within": 0.5}, False),
        ("0 0\n0 1\n1 0", {"within": 0.4, "norm": "mean"}, False),
        ("0 0\n1 1", {}, False),
        ("0 1\n0 1", {}, False),
    ],
)
def test_rows_clash_only_if_no_output_serves_both(rows, extra, sound):
    family = {"activation": "relu", "width": 2}
    goal = goal_of(kind="impossible", family=family, values="x y\n" + rows, **extra)
    assert accepts(goal, ContradictoryRows(0, 1)) == sound


def test_a_count_must_be_the_true_one():
    keys = {"kind": "count", "of": "parameters", "family": {"activation": "relu", "width": 3}}
    goal = goal_of(**keys, inputs=1, equals=10)
    assert accepts(goal, Exactly(num(10), ParameterCount()))
    assert not accepts(Not(goal), Exactly(num(10), ParameterCount()))
    assert not accepts(Not(goal), Exactly(num(11), ParameterCount()))
    assert accepts(goal, Between(10, ParameterCount(), 10, ParameterCount()))
    assert not accepts(goal, Between(10, ParameterCount(), 10, None))
    assert not accepts(goal, Between(9, ParameterCount(), 10, ParameterCount()))
    assert not accepts(Not(goal), Between(10, ParameterCount(), 10, ParameterCount()))


def test_a_least_width_is_not_above_a_lone_unit():
    """x needs two ReLUs, but a lone unit does it with none."""
    keys = {"kind": "min-width", "family": {"activation": "relu"}, "function": "x"}
    goal = goal_of(**keys, equals=2)
    witness = proof_of(goal.subject.possible(2), Budget())
    too_few = proof_of(Not(goal.subject.possible(1)), Budget())
    assert witness and too_few
    assert not accepts(goal, Widths(2, witness, 1, too_few, None))
    assert not accepts(goal, Widths(2, witness, 1, too_few, too_few))
    assert not accepts(goal, Widths(2, witness, None, None, None))
    assert theorem(**keys, equals=0).truth


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("abs(x + y) <= abs(x) + abs(y)", "abs(x + y) < abs(x) + abs(y)"),
        ("x^2 + y^2 >= 2*x*y", "x^2 + y^2 >= 3*x*y"),
        ("0 <= relu(x) - relu(x - 1) <= 1", "0 <= relu(x) - relu(x - 1) < 1"),
        ("x^2 != 2", "x^2 != -2"),
    ],
)
def test_damaged_and_transplanted_proofs_fail(true, false):
    assert_no_transplant({"kind": "holds", "formula": true}, {"kind": "holds", "formula": false})


@pytest.mark.parametrize(
    "terms",
    [
        [["num", [], "1/0"]],
        [["num", [], "1e999999999"]],
        [["var", [0], "x"]],
        [["var", [], "x"], ["relu", [-1], None]],
        [["var", [], "x"], ["relu", [0, 0], None]],
        [["var", [], "x"], ["not", [0], None]],
        [["var", [], "x"], ["sum", [0], ["1", "2"]]],
        [["var", [], "x"], ["mul", [0], [10**9]]],
        [["var", [], "x"], ["step", [0], 2]],
        [["var", [], "x"], ["diff", [0, 0], ["x", -1]]],
        [["var", [], "x"], ["net", [0], None]],
        [["true", [], None], ["if", [0, 0, 0], None]],
    ],
)
def test_malformed_terms_are_refused(terms):
    data = {"truth": True, "posed": 0, "proof": 0, "steps": [{"rule": "Absurd"}]}
    assert decode({**data, "terms": []}).truth
    with pytest.raises(Rejected):
        decode({**data, "terms": terms})


def test_a_step_cannot_use_itself():
    data = {"truth": True, "posed": 0, "proof": 0, "terms": []}
    with pytest.raises(Rejected):
        check(
            build({"kind": "holds", "formula": "x > 0"}),
            decode({**data, "steps": [{"rule": "Definition", "proof": 0}]}),
        )
