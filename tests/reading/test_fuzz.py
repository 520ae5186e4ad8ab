"""Whatever the input, the reader gives a claim or raises InvalidInput."""

import json
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from uaproof.errors import InvalidInput
from uaproof.kernel.claims.propositions import terms_in
from uaproof.reading.claims import build
from uaproof.reading.files.saving import to_json
from uaproof.reading.files.sources import read_paths
from uaproof.reading.files.standalone import inline
from uaproof.reading.keys import ABOUT, FAMILY, KEYS

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=250)


def assert_read_or_refused(keys):
    try:
        claim = build(keys)
    except InvalidInput as error:
        assert error.cause.isprintable()
        return
    again = build(json.loads(json.dumps(to_json(inline(keys, ".")))))
    assert len(again.instances) == len(claim.instances)
    terms = terms_in(claim.instances)
    assert not any(set(t.data) & set("#@") for t in terms if t.op == "var")
    if not any(t.op == "net" for t in terms):
        assert terms_in(again.instances) == terms


def soup(pieces, size):
    return st.lists(st.sampled_from(pieces) | st.characters(), max_size=size).map("".join)


LEAVES = ["x", "y", "k", "x1", "0", "1", "2.5", "-1", "e", "inf", "q", "f", "true", "1/0", "n"]
SHAPES = [
    *(f"({{}} {op} {{}})" for op in ["+", "*", "/", "^", "mod", "<", "==", "and", "xor", ","]),
    *(f"{name}({{}})" for name in ["step", "log", "f", "f'", "max", "floor", "factorial", "-"]),
    *(f"{name}({{}}, {{}})" for name in ["diff", "binomial", "continuous", "differentiable"]),
    *(f"{name}({{}}, {{}}, {{}})" for name in ["if", "limit", "iterate", "diff"]),
    *(f"{name}({{}}, k, {{}}, {{}})" for name in ["sum", "prod", "integral"]),
    *("{}[{}]", "|{}|", "({} in [{}, {}))", "({} in {{{}, {}}})", "({} in {{{}..{}}}^{})"),
]
FORMULAS = st.recursive(
    st.sampled_from(LEAVES),
    lambda parts: st.builds(str.format, st.sampled_from(SHAPES), parts, parts, parts, parts),
    max_leaves=24,
)
TOKENS = [*LEAVES, *"()[]{}|,.'`+-*/^<=²π ", " in ", " not ", "sum(", "relu(", "\n", "1e", "⁻"]
CONTEXT = {"define": {"q": "x + k", "f(t)": "t*x"}, "for": {"n": [2]}}


@SEEDED
@given(FORMULAS | soup(TOKENS, 10))
def test_formulas(text):
    assert_read_or_refused({"kind": "holds", "formula": f"{text} > 0", "inputs": None, **CONTEXT})
    assert_read_or_refused({"kind": "holds", "formula": "x", "domain": text, **CONTEXT})
    assert_read_or_refused({"kind": "matches", "network": "x", "function": "x", "within": text})


CELLS = [
    "0",
    "1",
    "-1",
    "0,5",
    "1.5",
    "1/0",
    "a",
    "b",
    "",
    "#",
    '"',
    "TRUE",
    "--",
    "²",
    "1e9999999",
]
GRIDS = st.builds(
    lambda mark, rows: "\n".join(map(mark.join, rows)),
    st.sampled_from(",;\t| "),
    st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=3), max_size=4),
)


@SEEDED
@given(st.sampled_from(["", "a,y\n", "a b y\n", "|a|y|\n"]), GRIDS | soup([*CELLS, *",;|\n\r"], 14))
def test_tables(header, text):
    for key in ("labels", "values"):
        assert_read_or_refused({"kind": "possible", "family": {"width": 0}, key: header + text})


NET = {"layers": [{"weights": [[1]], "bias": [0], "activation": "relu"}], "inputs": ["x"]}
RELU = {"activation": "relu", "width": 2}
CLAIMS = [
    {"kind": "possible", "family": RELU, "labels": [[0, 1]], "hint": "relu(x1)"},
    {"kind": "min-width", "family": {"activation": "step"}, "region": "x > 0", "equals": 1},
    {"kind": "matches", "network": NET, "function": ["x"], "within": 1, "norm": "mean"},
    {"kind": "holds", "formula": "f(x) > n", "define": {"f": NET}, "for": {"n": [1]}},
    {"kind": "holds", "formula": "net(x) > s(x)", "family": RELU, "inputs": 1, "smooth": ["s"]},
    {"kind": "tabulates", "hidden": ["x"], "labels": {"columns": ["a", "y"], "rows": [[0, 1]]}},
    {"kind": "count", "of": "parameters", "family": RELU, "inputs": "n", "for": {"n": "1..2"}},
    {"kind": "count", "of": "labellings", "family": RELU, "inputs": ["x"], "points": 2},
    {"kind": "contains", "family": RELU, "other": RELU, "inputs": 1},
    {"kind": "dense", "activation": "relu", "domain": "x in [0, 1]", "at_zero": 1},
]
NAMES = st.sampled_from(
    [*sorted(KEYS - set(ABOUT)), *FAMILY, "layers", "features", "rows", "binary"]
)
SCALARS = [None, True, -1, 0, 2, 10**30, 0.5, float("inf"), Decimal("sNaN"), "", "x", "any", "n"]
VALUES = st.recursive(
    st.sampled_from(SCALARS),
    lambda parts: st.lists(parts, max_size=2) | st.dictionaries(NAMES, parts, max_size=2),
    max_leaves=4,
)


def changed(value, data):
    """A copy with one part replaced or added."""
    if not value or not isinstance(value, dict | list) or data.draw(st.integers(0, 5)) == 5:
        added = isinstance(value, dict) and data.draw(st.booleans())
        return value | {data.draw(NAMES): data.draw(VALUES)} if added else data.draw(VALUES)
    copy = value.copy()
    key = data.draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
    copy[key] = changed(copy[key], data)
    return copy


@SEEDED
@given(st.sampled_from(CLAIMS), st.data())
def test_keys(keys, data):
    assert_read_or_refused(changed(keys, data))


LINES = [
    *("[[claim]]", "[claim]", "[define]", "[claim.family]", "[[claim.x]]", "```claim", "```", "'"),
    *('kind = "holds"\nformula = "f > 0"', 'name = "a"', "name = 1", 'expect = "refuted"'),
    *("corrected = { define = 1 }", "corrected = 1", "define = 1", "claim = [{}]", "claim = 1"),
    *("timeout = nan", "at_zero = 1979-05-27", 'f = { file = "\\u0000.json" }', "f = { file = 1 }"),
    *('"f(" = 1', "title = []", "at_zero = 1e99999999999999999999", "f = 07:32:00", 'f = """'),
]


@SEEDED
@given(st.lists(st.sampled_from(LINES), max_size=7), st.sampled_from(["x.toml", "x.md"]))
def test_claim_files(tmp_path_factory, lines, name):
    path, text = tmp_path_factory.getbasetemp() / name, "\n".join(lines)
    path.write_text(f"```claim\n{text}\n```" if name == "x.md" else text)
    try:
        entries = read_paths([path])
    except InvalidInput as error:
        assert error.file == str(path) and error.line
        return
    for entry in entries:
        if entry.error:
            assert entry.error.file == str(path) and entry.error.line
        else:
            assert_read_or_refused(entry.keys)
