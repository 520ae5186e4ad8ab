import json
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from flint import fmpq

from uaproof.errors import InvalidInput
from uaproof.kernel.claims.propositions import Count, HoldsForAll, Not, Possible
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import ZERO, X, call, num, var
from uaproof.reading.claims import build
from uaproof.reading.files.saving import to_json
from uaproof.reading.files.standalone import inline
from uaproof.reading.formulas.meaning import parse
from uaproof.reading.models import layers as models

RELU = {"activation": "relu", "width": 2}
XOR = {"region": "a xor b", "domain": "a, b in {0, 1}"}
DIFFERENCE = {"layers": [{"weights": [[1, -2]]}]}


def read(kind, **keys):
    return build({"kind": kind, **keys}).instances[0].proposition


def test_families():
    def family(**keys):
        return read("possible", family=keys, **XOR).family

    relu = call("relu", X)
    assert family(width=0) == family(width=[0]) == Family()
    assert family(**RELU, depth=3) == Family(relu, (2, 2, 2))
    assert family(activation="relu", width=["any", "1 + 2"]) == Family(relu, (None, 3))
    assert family(activation="x^2", hidden=["a", "b"]).hidden == (var("a"), var("b"))
    options = {"skip": True, "output_bias": False, "weights": "nonnegative"}
    assert family(**RELU, **options) == Family(relu, (2,), None, True, True, False, True)
    assert not family(**RELU, bias=False).has_output_bias


def test_an_activation_keeps_its_own_x():
    keys = {"inputs": 2, "function": "x[2]", "define": {"tent(t)": "|t|"}}
    assert read("possible", family=RELU | {"activation": "x^2"}, **keys).family.activation is X**2
    family = read("possible", family=RELU | {"activation": "tent"}, **keys).family
    assert family.activation is call("abs", X)


def test_inputs():
    assert read("holds", formula="x10 + x2 > b", domain="a > 0").inputs == ("a", "b", "x2", "x10")
    assert read("holds", formula="x > 0", inputs=["y", "x"]).inputs == ("y", "x")
    numbered = read("holds", formula="x[2] > 0", inputs=2, domain="x in [0, 1]")
    assert numbered.formula is parse("x2 > 0") and numbered.domain is parse("x1, x2 in [0, 1]")
    assert read("count", of="cells", hidden=["x"], domain="y in R").subject.inputs == ("x", "y")


def test_impossible_is_the_negation():
    assert read("impossible", family=RELU, **XOR) == Not(read("possible", family=RELU, **XOR))


def test_edges_count_once_a_match_states_its_tie():
    def edges(**keys):
        return read("matches", network="x", region="x > 0", **keys).task.edges

    assert edges(at_zero=0) and edges(edges=True)
    assert not edges() and not edges(at_zero=1, edges=False)
    assert not read("possible", family=RELU, region="x > 0", at_zero=1).task.edges


def test_classes_are_read_before_a_squashing_function():
    keys = {"network": "gate(x)", "define": {"gate(t)": "sigmoid(t - 1)"}}
    assert read("matches", region="x > 1", **keys).outputs == (X - 1,)
    assert read("matches", function="x", **keys).outputs == (call("sigmoid", X - 1),)
    layers = {"layers": [{"weights": [[1]], "bias": [-1], "activation": "step"}]}
    [output] = read("matches", network=layers, region="x > 1").outputs
    assert normal(output) is normal(X - 1)


def test_a_network_pairs_with_the_inputs_by_name_if_it_has_names():
    def output(network, **keys):
        return normal(read("matches", network=network, **keys).outputs[0])

    named = DIFFERENCE | {"inputs": ["y", "x"]}
    assert output(DIFFERENCE, function="b + a") is normal(parse("a - 2b"))
    assert output(DIFFERENCE, function="x2") is normal(parse("x1 - 2x2"))
    assert output(named, function="x + y", inputs=["x", "y"]) is normal(parse("y - 2x"))
    with pytest.raises(InvalidInput, match="pair by name"):
        output(named, values="p q r\n1 2 3")
    with pytest.raises(InvalidInput, match="state inputs"):
        output(named, function="x + z")


def test_a_defined_network_is_a_function():
    f = {"layers": [{"weights": [[1, 0], [0, "c/2"]]}]}
    keys = {"define": {"f": f, "c": 6}, "inputs": 2}
    assert normal(read("holds", formula="f(x)[2] > 0", **keys).formula) is parse("x2 > 0")
    both = read("holds", formula="f(-x) == f(x2, x1)", **keys).formula
    assert normal(both) is normal(parse("-x1 == x2 and -3x2 == 3x1"))


def test_numbers_from_python():
    def within(value):
        return read("matches", network="x", function="x", within=value).task.within

    for value in (0.01, np.float32(0.01), Decimal("1e-2"), Fraction(1, 100), "1/100", "10^-2"):
        assert within(value) is num(fmpq(1, 100))
    assert within("1 - 1") is ZERO and within("any") == "any"
    weights = models.from_json({"layers": [{"weights": [[0.1, 2]]}]}).layers[0].weights
    assert weights.is_float and weights.rows[0][0] == fmpq(*(0.1).as_integer_ratio())


def test_for_makes_each_combination():
    claim = build({"kind": "holds", "formula": "x < n/k", "for": {"n": "1..2", "k": ["1..n", 5]}})
    values = [tuple(int(v.data) for _, v in each.values) for each in claim.instances]
    assert values == [(1, 1), (1, 5), (2, 1), (2, 2), (2, 5)]
    assert claim.instances[-1].proposition.formula is parse("x < 2/5")
    assert claim.general.proposition.formula is parse("x < n/k")
    assert claim.general.proposition.domain is parse("n >= 1 and k >= 1")


@pytest.mark.parametrize(
    ("sizes", "width", "is_general"),
    [
        ("1..3", "n^2 + 1", True),
        ("0..3", "n", False),
        ("2..3", "n - 1", False),
        ([2], "n/2", False),
    ],
)
def test_parameters_are_general_only_if_every_size_stays_positive(sizes, width, is_general):
    keys = {"kind": "count", "of": "parameters", "inputs": 1, "for": {"n": sizes}, "equals": "n"}
    assert (build(keys | {"family": {"width": width}}).general is not None) == is_general


@pytest.mark.parametrize("text", ["sum(x, k, 1, n) > 0", "2^n > x", "iterate(relu, n, x) > 0"])
def test_a_size_that_shapes_the_formula_is_not_general(text):
    assert build({"kind": "holds", "formula": text, "for": {"n": "1..3"}}).general is None


def test_counts():
    def bounds(**keys):
        count = read("count", of="cells", hidden=["x"], **keys)
        assert isinstance(count, Count)
        return count.low, count.high

    assert bounds() == (None, None)
    assert bounds(equals="2^2") == (num(4), num(4))
    assert bounds(at_least=1, at_most=3) == (num(1), num(3))
    assert bounds(at_most=0) == (None, ZERO)


def test_every_network_of_a_family():
    found = read("holds", family=RELU, inputs=["x"], outputs=2, formula="net(c*y)[2] > 0")
    assert isinstance(found, HoldsForAll)
    assert (found.inputs, found.outputs, found.statement.inputs) == (("x",), 2, ("c", "y"))
    assert found.statement.formula.args[0].data == 1


@pytest.mark.parametrize(
    ("hint", "shapes", "value"),
    [
        ("relu(a + b) - 2*relu(a + b - 1)/2", [(1, 1)], "1"),
        ("sigmoid(3*relu(2*relu(a - b) + 1) - a)", [(1, 1)], "1"),
        (DIFFERENCE | {"inputs": ["b", "a"]}, [(1, 2)], "-1"),
    ],
)
def test_a_hint_becomes_a_network(hint, shapes, value):
    [instance] = build({"kind": "possible", "family": RELU, "hint": hint, **XOR}).instances
    assert isinstance(instance.proposition, Possible) and instance.hint.inputs == ("a", "b")
    assert [layer.weights.shape for layer in instance.hint.layers] == shapes
    assert instance.hint.at((num(2), num(3))) == [parse(value)]


POSSIBLE = {"kind": "possible", "family": RELU, "function": "x"}
HOLDS = {"kind": "holds", "formula": "x > 0"}
TABLE = {"kind": "possible", "family": RELU, "labels": "a,y\n0,1"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (HOLDS | {"domian": "x > 1"}, "did you mean `domain`"),
        (HOLDS | {"kind": "hold"}, "did you mean `holds`"),
        (HOLDS | {"within": 1}, "within: .* does not use"),
        (HOLDS | {"inputs": ["y"]}, "`x` is not one of the inputs"),
        (HOLDS | {"inputs": ["x", "x"]}, "twice"),
        (HOLDS | {"inputs": ["x", "w@1"]}, "cannot be a name"),
        (HOLDS | {"inputs": 10**9}, "above 100,000"),
        (HOLDS | {"inputs": 2, "formula": "x[0] > 0"}, "from 1 to 2"),
        (HOLDS | {"formula": "x[1] > 0", "domain": "x in [0, 1]"}, "state inputs"),
        (HOLDS | {"formula": "θ > 0", "domain": "theta > 1"}, "look alike"),
        (HOLDS | {"formula": "a or b"}, "only on a finite domain"),
        (HOLDS | {"formula": "x + 1"}, "expected a condition"),
        (HOLDS | {"formula": "net(x) > 0"}, "needs a holds claim with a family"),
        (HOLDS | {"domain": "x in R", "define": {"R": "[0, 1]"}}, "a set cannot be defined"),
        (HOLDS | {"at_zero": 0.5}, "at_zero: it is 0 or 1"),
        (HOLDS | {"at_zero": True}, "at_zero: it is 0 or 1"),
        (HOLDS | {"for": {"n": "3..2"}}, "no values"),
        (HOLDS | {"for": {"n": list(range(101)), "k": list(range(101))}}, "10,000 combinations"),
        (HOLDS | {"define": {"f": {"file": "f.json"}}}, "must stand alone"),
        (POSSIBLE | {"smooth": ["s"]}, "does not use"),
        (POSSIBLE | {"width": 2}, "belongs in family"),
        (POSSIBLE | {"region": "x > 0"}, "exactly one"),
        (POSSIBLE | {"within": -1}, "within: .* negative"),
        (POSSIBLE | {"within": "1/0"}, "undefined"),
        (POSSIBLE | {"within": float("nan")}, "not a finite number"),
        (POSSIBLE | {"norm": "rms"}, "needs within"),
        (POSSIBLE | {"outputs": 2}, "the target has 1"),
        (POSSIBLE | {"family": {"width": 2}}, "family: activation"),
        (POSSIBLE | {"family": RELU | {"widht": 2}}, "did you mean `width`"),
        (POSSIBLE | {"family": RELU | {"width": -1}}, "0 or more"),
        (POSSIBLE | {"family": RELU | {"width": [2, 0]}}, "needs a unit"),
        (POSSIBLE | {"family": RELU | {"hidden": ["x"]}}, "either width"),
        (POSSIBLE | {"family": RELU | {"skip": "false"}}, "true or false"),
        (POSSIBLE | {"family": RELU | {"activation": "t^2"}}, "formula in x"),
        (POSSIBLE | {"family": RELU | {"activation": "rleu"}}, "did you mean `relu`"),
        (POSSIBLE | {"kind": "min-width"}, "drop width"),
        (TABLE | {"labels": {"file": "t.csv"}}, "must stand alone"),
        (TABLE | {"domain": "a > 0"}, "its own points"),
        (TABLE | {"within": 1}, "area"),
        ({"kind": "matches", "network": ["x", "x"], "function": "x"}, "has 2 outputs"),
        ({"kind": "count", "of": "labellings", "family": RELU, "domain": "x > 0"}, "finitely"),
    ],
)
def test_malformed_claims(keys, message):
    with pytest.raises(InvalidInput, match=message):
        build(keys)


@pytest.mark.parametrize("decimals", [float, Decimal])
@pytest.mark.parametrize("wrap", [dict, lambda d: SimpleNamespace(net=models.from_json(d))])
def test_json_keeps_floats_exact_and_known_as_floats(wrap, decimals):
    rng = np.random.default_rng(0)
    first = {"weights": rng.normal(size=(2, 2)).astype("float32"), "bias": [0.1, Fraction(1, 3)]}
    last = {"weights": [["1/3", Decimal("0.1")]], "bias": [0.7], "skip": [[1e-300, 2]]}
    layers = [first | {"activation": "if(x > 1, -x^2/3, step(x, 1))"}, last]
    keys = {"kind": "matches", "network": wrap({"layers": layers}), "within": 0.1}
    keys["values"] = rng.normal(size=(4, 3))
    again = json.loads(json.dumps(to_json(keys)), parse_float=decimals)
    old, new = (build(k).instances[0].proposition for k in (keys, again))
    assert old.task.within is new.task.within
    matrices = [
        [p.task.target.points, p.task.target.targets, a.weights, b.weights, b.skip]
        for p in (old, new)
        for a, b in [p.outputs[0].data[0].layers]
    ]
    for a, b in zip(*matrices, strict=True):
        assert (a.rows, a.is_float) == (b.rows, b.is_float)
    for point in old.task.points:
        at = old.task.named(point)
        assert normal(old.outputs[0], at) is normal(new.outputs[0], at)


def test_json_keeps_definitions_out_of_a_finished_network():
    net = models.from_json({"layers": [{"weights": [[1]], "activation": "relu"}]})
    keys = {"kind": "matches", "network": net, "function": "relu(x)", "define": {"relu(t)": "7"}}
    found = build(to_json(keys)).instances[0].proposition
    assert (normal(found.outputs[0], {"x1": num(2)}), found.task.target) == (num(2), (num(7),))


def test_a_definition_that_is_reached_by_an_index_is_kept():
    keys = {"kind": "holds", "formula": "sum(w[i], i, 1, 2) == 3"}
    kept = inline(keys | {"define": {"w1": 1, "w2": 2, "v1": 3}}, ".")
    assert list(kept["define"]) == ["w1", "w2"]
    assert build(kept).instances[0].proposition.formula is parse("3 == 3")


@pytest.mark.parametrize("key", ["define", "for"])
def test_another_spelling_of_a_fixed_name_is_no_free_variable(key):
    with pytest.raises(InvalidInput, match="`theta` and `θ` look alike"):
        build(inline({"kind": "holds", "formula": "θ > 0", key: {"theta": 1}}, "."))


def test_the_order_of_keys_leaves_no_trace():
    keys = {"family": RELU, **XOR, "kind": "possible"}
    turned = dict(reversed(keys.items())) | {"family": dict(reversed(RELU.items()))}
    assert json.dumps(to_json(keys)) == json.dumps(to_json(turned))


def test_a_hypothesis_on_the_input_x_is_not_about_the_activation():
    keys = {"kind": "holds", "family": RELU, "inputs": ["x"], "formula": "net(x) > 0"}
    as_given, as_domain = (build(keys | {key: "x < 2"}).instances for key in ("given", "domain"))
    assert as_given == as_domain
