import json
import os
import pickle
import textwrap

import pytest

from uaproof.errors import InvalidInput
from uaproof.reading.claims import build
from uaproof.reading.files.saving import to_json
from uaproof.reading.files.sources import read_paths

FILE = '''\
title = "Gates"
at_zero = 1

[define]
"f(t)" = "g(t) + 1"
"g(t)" = "sigmod(t)"
unused = { file = "missing.onnx" }

[[claim]]
name = "first"
says = """
[[claim]]
formula = "no key"
"""
kind = "holds"
formula = "2f(x) > 0"
timeout = 2.5

[[claim]]
name = "typo"
kind = "holds"
formula = "x > 0"
domian = "x > 1"

[[claim]]
name = "erratum"
kind = "count"
of = "cells"
hidden = [
  "x",  # ]
]
equals = 0.3
expect = "refuted"
corrected = { at_least = 2 }
'''
SIMPLE = '[[claim]]\nname = "a"\nkind = "holds"\nformula = "x > 0"\n'


def written(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def complaint(entry):
    if entry.error:
        return entry.error
    with pytest.raises(InvalidInput) as caught:
        build(entry.keys)
    return entry.locate(caught.value)


def test_entries(tmp_path):
    entries = read_paths([written(tmp_path / "any.name", "\ufeff" + FILE)])
    first, typo, erratum, corrected = pickle.loads(pickle.dumps(entries))
    assert [entry.line for entry in entries] == [9, 19, 25, 34]
    assert (first.title, first.timeout, first.keys["at_zero"]) == ("Gates", 2.5, 1)
    assert list(first.keys["define"]) == ["f(t)", "g(t)"]
    assert (complaint(first).line, complaint(typo).line) == (6, 23)
    assert (erratum.expect, to_json(erratum.keys)["equals"]) == ("refuted", "0.3")
    assert (corrected.name, corrected.expect) == ("erratum/corrected", "proved")
    assert corrected.keys["at_least"] == 2 and "equals" not in corrected.keys


def test_a_folder_is_searched_in_order_and_a_broken_file_stops_no_other(tmp_path):
    for name in ("b.claims.toml", "a/c.claims.toml", "other.toml", ".venv/d.claims.toml"):
        written(tmp_path / name, SIMPLE)
    written(tmp_path / "a/broken.claims.toml", "\nname =")
    with pytest.warns(match="other.toml is checked only if named"):
        entries = read_paths([tmp_path, tmp_path / "b.claims.toml"])
    found = [(os.path.basename(e.file)[:2], e.name, e.error and e.error.line) for e in entries]
    assert found == [("br", "", 2), ("c.", "a", None), ("b.", "a", None)]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ('title = "t"\n[define]\nf(x) = "x"', 3, "in quotes"),
        ('[define]\nc = "1"\nat_zero = 1', 3, r"above \[define\]"),
        ("\n[[claims]]", 2, "did you mean `claim`"),
        ('[claim]\nname = "a"', 1, "double brackets"),
        ("at_zero = 2", 1, "0 or 1"),
        ("at_zero = " + "1" * 5000, 1, "too long"),
    ],
    ids=range(6),
)
def test_unreadable_files(tmp_path, text, line, message):
    with pytest.raises(InvalidInput, match=message) as caught:
        read_paths([written(tmp_path / "x.toml", text)])
    assert (caught.value.file, caught.value.line) == (str(tmp_path / "x.toml"), line)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (SIMPLE, "line 1 has it too"),
        ('expect = "prove"', "did you mean `proved`"),
        ("timeout = -1", "timeout"),
        ('corrected = { formula = "x = x" }', "goes on an erratum"),
    ],
)
def test_bad_entries(tmp_path, more, message):
    assert message in read_paths([written(tmp_path / "x", SIMPLE + more)])[-1].error.cause


PAGE = """\
Some prose.

```claim
[define]
c = 2
```

````markdown
```claim
kind = "only an example"
```
````

````{note}
- item

  ```{claim} named
  kind = "holds"
  formula = "c > 1 +"
  ```
````

::: {.claim}
Quarto's prose.
:::

~~~claim
kind = "holds"
formula = "c > 1"
~~~

```claim
kind = holds
```
"""


def test_fenced_blocks(tmp_path):
    named, plain, broken = read_paths([written(tmp_path / "page.md", PAGE)])
    assert (named.name, named.line, complaint(named).line) == ("named", 17, 19)
    assert (plain.name, plain.keys["define"], plain.error) == ("line-27", {"c": 2}, None)
    assert broken.error.line == 33


def using(tmp_path, key, name, allow=()):
    rest = 'family = { width = 0 }\nkind = "possible"' if key == "labels" else 'kind = "matches"'
    target = 'inputs = ["a"]' if key == "labels" else 'function = "x"'
    text = f'[[claim]]\n{rest}\n{target}\n{key} = {{ file = "{name}" }}'
    return read_paths([written(tmp_path / "work/x.claims.toml", text).parent], allow)[0]


def test_files_are_inlined(tmp_path):
    written(tmp_path / "work/t.csv", "a,y\n0,1")
    written(tmp_path / "net.json", '{"layers": [{"weights": [[0.1]]}]}')
    assert using(tmp_path, "labels", "t.csv").keys["labels"] == "a,y\n0,1"
    keys = to_json(using(tmp_path, "network", "../net.json", [tmp_path]).keys)
    assert keys["network"]["layers"][0]["weights"] == [["0.1"]]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_only_regular_files_are_read(tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    assert "not a regular file" in using(tmp_path, "labels", "../pipe.csv", [tmp_path]).error.cause
    assert "no such file" in using(tmp_path, "labels", "none.csv").error.cause


@pytest.mark.parametrize(("key", "name"), [("labels", "t.csv"), ("network", "n.json")])
def test_nothing_outside_the_folders_is_read(tmp_path, key, name):
    text = "a,y\n0,1" if key == "labels" else '{"layers": [{"weights": [[1]]}]}'
    secret = written(tmp_path / "work-too" / name, text)
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / name).symlink_to(secret)
    (tmp_path / "work/folder").symlink_to(secret.parent)
    for way in f"../work-too/{name}", secret, name, f"folder/{name}", f"folder/../work-too/{name}":
        refused = using(tmp_path, key, way)
        assert "outside the folders" in refused.error.cause and not refused.keys
        assert build(using(tmp_path, key, way, [secret.parent]).keys).instances
    assert "outside the folders" in using(tmp_path, key, f"../no-{name}").error.cause


def test_no_prose_around_a_table_reaches_a_certificate(tmp_path):
    written(tmp_path / "work/t.md", "private notes\n\n|a|y|\n|--|--|\n|0|1|\n\nmore private notes")
    keys = using(tmp_path, "labels", "t.md").keys
    assert build(keys).instances and "private" not in json.dumps(to_json(keys))


BODY = 'kind = "holds"\nformula = "x > 1"\n'


def indented(first, rest):
    return first + "```claim\n" + textwrap.indent(BODY + "```\n", rest)


@pytest.mark.parametrize(
    "text",
    [
        indented("1. ", "   "),
        indented("- > ", "  > "),
        indented("-\t", "\t"),
        "!!! note\n\n" + indented("    ", "    "),
        "<details>\n" + indented("", ""),
        indented("", "").replace("\n", "\r\n"),
        f"```{{#one .claim}}\n{BODY}```",
        f"``` {{ .toml .claim title='t' }}\n{BODY}```",
        f"```Claim{{#one}}\n{BODY}```",
        f"::::{{note}}\nProse.\n:::{{claim}}\n{BODY}:::\n::::",
        f"::: {{.a}}\n::: {{.b}}\n```claim\n{BODY}```\n:::\n:::",
    ],
)
def test_a_block_is_found_wherever_it_stands(tmp_path, text):
    written(tmp_path / "page.md", text)
    [entry] = read_paths([tmp_path])
    assert entry.keys == {"kind": "holds", "formula": "x > 1"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"```cliam\n{BODY}```", "did you mean claim"),
        (f"```toml claim\n{BODY}```", "did you mean claim"),
        (f"```python\nx = 1\n\n```claim\n{BODY}```", "still open"),
        (f"````python\nx = 1\n```\n\n```claim\n{BODY}```", "still open"),
        (f"```claim\n{BODY}", "never closed"),
        ("```claim", "never closed"),
        (indented("[^1]: ", "    "), "starts no block"),
        (indented("> " * 30, "> " * 30), "starts no block"),
    ],
)
def test_a_block_that_is_nearly_right_is_an_error(tmp_path, text, message):
    written(tmp_path / "page.md", text)
    assert message in read_paths([tmp_path])[0].error.cause


@pytest.mark.parametrize("indent", [None, 1])
def test_notebooks(tmp_path, indent):
    source = f"Prose\n```claim\n{BODY}```".splitlines(keepends=True)
    cells = [{"cell_type": kind, "source": source} for kind in ("markdown", "code", "markdown")]
    text = json.dumps({"cells": cells}, indent=indent)
    entries = read_paths([written(tmp_path / "n.ipynb", text).parent])
    assert [(entry.error, entry.keys["formula"]) for entry in entries] == [(None, "x > 1")] * 2
    assert not indent or all("```claim" in text.split("\n")[e.line - 1] for e in entries)


@pytest.mark.parametrize(
    "name",
    ["b.claims.toml.txt", "b.claim.toml", "B.Claims.TOML", "claims.toml", "b.claims (1).toml"],
)
def test_a_name_that_is_nearly_right_is_an_error(tmp_path, name):
    path = written(tmp_path / name, SIMPLE)
    written(tmp_path / "a.claims.toml.bak", SIMPLE)
    written(tmp_path / "claims.txt", "Some notes.")
    assert ["rename it" in entry.error.cause for entry in read_paths([tmp_path])] == [True]
    assert [entry.error for entry in read_paths([tmp_path, path])] == [None]


def test_a_linked_folder_is_searched_or_refused(tmp_path):
    other = written(tmp_path / "other/a.claims.toml", SIMPLE).parent
    (work := tmp_path / "work").mkdir()
    (work / "link").symlink_to(other)
    (work / "circle").symlink_to(work)
    assert ["links outside" in entry.error.cause for entry in read_paths([work])] == [True]
    assert [entry.name for entry in read_paths([work], [other])] == ["a"]


def test_a_link_out_of_the_folder_is_not_followed(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/x.claims.toml").symlink_to(written(tmp_path / "other", "private = 1"))
    [entry] = read_paths([tmp_path / "work"])
    assert "links outside" in entry.error.cause
