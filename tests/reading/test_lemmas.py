import json
import pickle

import pytest

import uaproof as ua
from uaproof.reading.files.saving import to_json
from uaproof.reading.files.sources import read_paths
from uaproof.run.runner import entry_of


def write(path, head="", **claims):
    path.parent.mkdir(exist_ok=True)
    texts = (
        f'[[claim]]\nname = "{name}"\nkind = "holds"\nformula = "{name} > 0"\n'
        + f"uses = {json.dumps(uses)}\n" * bool(uses)
        for name, uses in claims.items()
    )
    path.write_text(head + "".join(texts))
    return path


def test_a_lemma_keeps_the_settings_of_its_own_file(tmp_path):
    other = write(tmp_path / "sub/o.claims.toml", 'at_zero = 1\ndefine.c = "2"\n', b="c", c=None)
    path = write(tmp_path / "m.claims.toml", 'define.c = "3"\n', a=["sub/o.claims.toml#b"])
    [entry] = read_paths([path])
    inner = entry.keys["uses"]["sub/o.claims.toml#b"]["uses"]["c"]
    assert (inner["define"], inner["at_zero"], entry.reads) == ({"c": "2"}, 1, (other,))
    assert to_json(entry.keys) == {"kind": "holds", "formula": "a > 0"}


@pytest.mark.parametrize(
    ("uses", "message"),
    [
        ("lema", "did you mean `lemma`"),
        ("a", "`a` uses `a`"),
        ("o.claims.toml#back", "`a` uses `back` uses `a`"),
        ("../far.claims.toml#far", "outside the folders"),
        ("none.claims.toml#b", "no such file"),
        ([1], "expected names"),
    ],
)
def test_a_lemma_that_cannot_be_had(tmp_path, uses, message):
    write(tmp_path / "far.claims.toml", far=None)
    write(tmp_path / "in/o.claims.toml", back="m.claims.toml#a")
    entry, lemma = read_paths([write(tmp_path / "in/m.claims.toml", a=uses, lemma=None)])
    assert message in entry.error.cause and (entry.error.line, lemma.error) == (5, None)


def test_lemmas_are_shared_and_a_chain_has_a_limit(tmp_path):
    claims = {f"a{k}": [f"a{j}" for j in (k - 1, k - 2) if j >= 0] for k in range(102)}
    *_, last, beyond = read_paths([write(tmp_path / "m.claims.toml", **claims)])
    assert len(pickle.dumps(last.keys)) < 10_000 and "longer than" in beyond.error.cause


def test_lemmas_from_python(tmp_path):
    name, result = f"{write(tmp_path / 'o.claims.toml', b=None)}#b", ua.holds("x == x")
    uses = entry_of({"kind": "holds", "uses": [name, result, result]}).keys["uses"]
    assert [keys["formula"] for keys in uses.values()] == ["b > 0", "x == x", "x == x"]
