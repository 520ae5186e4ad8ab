"""The arguments for counts, and that the networks in them have the pieces that they are said to."""

import pytest
from support import theorem

from uaproof.kernel.claims.propositions import Count, MostPieces, Pieces
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.claims.universal import as_universal
from uaproof.kernel.core.terms import X, call, num, substitute, var
from uaproof.kernel.geometry.pieces import pieces
from uaproof.present.document import Display, lines_of
from uaproof.present.explanation import explain
from uaproof.present.proofs.counting.constructions import many_pieces
from uaproof.present.proofs.counting.first_layer import by_first_layer
from uaproof.present.proofs.counting.sizes import Sizes, value_at
from uaproof.reading.claims import build


def told(of, sizes=None, **keys):
    found = theorem(kind="count", of=of, **keys, **({"for": sizes} if sizes else {}))
    return " ".join(explain(found).text().split())


def relus(width, **more):
    return {"activation": "relu", "width": width} | more


def constructed(widths, inputs):
    """The first construction's count, and the formulas that it displays."""
    subject = MostPieces(Family(call("relu", X), widths), inputs)
    bound = next(many_pieces(Sizes(as_universal(Count(subject)))))
    formulas = [block.parts[-1] for block in bound.argument if isinstance(block, Display)]
    return bound.value, [value_at(formula, {}) for formula in formulas]


@pytest.mark.parametrize(
    "widths", [(1, 2), (2, 3), (3, 2), (4, 3, 2), (2, 4, 3), (7, 7), (3, 3, 3)]
)
def test_composed_zigzags_have_the_pieces_that_are_stated(widths):
    count, (output, *earlier) = constructed(widths, ("t",))
    for layer in earlier or [output] * (len(widths) - 1):
        output = substitute(output, {"t": layer})
    assert num(len(pieces(Pieces(("t",), (output,))))) is count


@pytest.mark.parametrize("second", [2, 3, 4, 5, 6])
def test_lines_across_the_quadrants_make_the_pieces_that_are_stated(second):
    count, (output,) = constructed((2, second), ("x", "y"))
    first = {"u": call("relu", X), "v": call("relu", var("y"))}
    assert num(len(pieces(Pieces(("x", "y"), (substitute(output, first),))))) is count


def test_a_last_layer_of_one_unit_is_flat_and_gets_no_zigzag():
    subject = MostPieces(Family(call("relu", X), (3, 1)), ("t",))
    assert not list(many_pieces(Sizes(as_universal(Count(subject)))))


@pytest.mark.parametrize(
    ("family", "inputs", "number", "words"),
    [
        (relus("n"), 2, "1 + n*(n + 1)/2", "n lines make at most 1 + (1 + … + n)"),
        (relus("n"), 3, "2^n", "let each unit see one input of its own"),
        (relus("n", bias=False), 2, "2*n", "at most 2*n sectors"),
        (relus([2, "n"]), 1, "2*n + 3", "at most 2 + 2*n kinks"),
    ],
)
def test_one_argument_serves_for_each_listed_width(family, inputs, number, words):
    text = told("pieces", {"n": "2..3"}, family=family, inputs=inputs, equals=number)
    assert words in text and "instances" not in text


def test_another_formula_is_compared_at_each_size():
    text = told("pieces", {"n": "2..3"}, family=relus("n"), inputs=1, at_most="n^2")
    assert "2 3 4 3 4 9" in text and "lower bound" not in text


def test_a_refutation_gives_only_the_bound_that_it_needs():
    text = told("pieces", family=relus(3), inputs=2, equals=8)
    assert "1 + 1 + 2 + 3 == 7" in text and "Almost every" not in text


@pytest.mark.parametrize(
    ("network", "words"),
    [
        ("relu(x - 1) + relu(-x)", "x < 0 0 -x -x x in (0, 1) 0 0 0 x > 1 x - 1 0 x - 1"),
        ("relu(x) - relu(-x)", "x < 0 0 x x 1 x > 0 x 0 x 1"),
        (
            "min(relu(x), relu(y))",
            "x > 0 and x < y x y > 0 and x > y y outside these and their borders 0",
        ),
        ("abs(x) + relu(y)", "there are 2*2 == 4 of them"),
    ],
)
def test_each_piece_is_given_with_its_region(network, words):
    assert words in told("pieces", network=network)


def test_an_iterate_on_the_whole_line_has_two_flat_pieces_more():
    tent = "iterate(2*relu(x) - 4*relu(x - 1/2) + 2*relu(x - 1), k, x)"
    text = told("pieces", {"k": "1..2"}, network=tent, equals="2^k + 2")
    assert "Step, from j to j + 1" in text and "That adds 2 pieces" in text


def test_each_cell_of_a_curved_domain_is_given_with_a_point():
    text = told("cells", hidden=["x", "x - 2"], domain="x^2 + y^2 < 1", equals=2)
    assert "Only those below meet the domain." in text and "00 x = " in text


def test_each_line_is_given_with_its_crossings():
    text = told("cells", hidden=["x", "y", "x + y - 1", "-2*x"], equals=7)
    assert "x + y - 1 == 0 (0, 1), (1, 0) 3 7" in text and "(it is not new) 0 7" in text


@pytest.mark.parametrize(
    ("domain", "words"),
    [
        ("x, y in {0, 1} and x + y < 2", "(c3 - c1)*x + (c2 - c1)*y + c1"),
        ("x, y in {0, 1}", "left out are (0, 1, 1, 0) and (1, 0, 0, 1)"),
        ("x, y in {0, 1, 2} and x == y", "the class changes at most once"),
        ("a, b, c in {-1, 1}", "111 110 101 2*a + b + c - 1 3 corners of a face 24"),
        ("x in {0, 1, 2} and y in {0, 1}", "That leaves 15 − 2 = 13 pairs"),
        ("x in {0, 1, 2} and y, z in {0, 1}", "Add the points one at a time."),
    ],
)
def test_labellings_are_counted_by_the_position_of_the_points(domain, words):
    assert words in told("labellings", family={"width": 0}, domain=domain)


def test_folding_says_which_weights_it_needs():
    text = told("pieces", family=relus([4, 4]), inputs=2, at_least=44)
    assert "no weight of these units is 0" in text
    assert "Negating a unit's weights and bias" in text


def test_two_layers_of_two_lose_one_piece_for_a_stated_reason():
    text = told("pieces", family=relus([2, 2]), inputs=2, equals=10)
    assert "So those two parts are one piece. That leaves at most 10 pieces." in text
    assert "cross at (2/3, 2/3)" in text


def test_a_deep_network_in_the_plane_is_counted_by_lines_and_crossings():
    layers = [
        {"weights": [[1, 0], [0, 1]], "activation": "relu"},
        {"weights": [[3, 1], [-2, -2], [1, 3]], "bias": [-3, 4, -3], "activation": "relu"},
        {"weights": [[1, -1, 1]]},
    ]
    keys = {"kind": "count", "of": "pieces", "network": {"layers": layers}, "equals": 16}
    subject = build(keys | {"inputs": 2}).instances[0].proposition.subject
    text = " ".join(" ".join(lines_of(by_first_layer(subject))).split())
    assert "h1, h2 h3, h4, h5 3 7" in text
    assert "So all 16 parts are pieces." in text


@pytest.mark.parametrize(("domain", "count"), [("x in [0, 1]", 8), ("x in [0, 1/2]", 4)])
def test_a_nested_zigzag_is_iterated_only_on_the_interval_that_it_runs_across(domain, count):
    define = {"tent(t)": "2*relu(t) - 4*relu(t - 1/2)"}
    text = told("pieces", network="tent(tent(tent(x)))", define=define, domain=domain, equals=count)
    assert ("applying it 3 times gives 2^3 pieces" in text) == (count == 8)
