"""The README's examples work, and the manual's links lead somewhere."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from support import truth

from uaproof.certificates.names import STEPS
from uaproof.kernel.rules import RULES, THEORIES

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL)


def test_the_python_example():
    exec(blocks("python")[0], {})


def test_the_opening_theorem():
    (claim,) = tomllib.loads(blocks("toml")[0])["claim"]
    del claim["name"]
    assert truth(**claim)


def test_the_commands(tmp_path):
    (tmp_path / "bow-tie.claims.toml").write_text(blocks("toml")[1], "utf-8")
    for line in blocks("sh")[2].splitlines():
        command = [sys.executable, "-m", *shlex.split(line, comments=True)]
        assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0, line
    assert {"out", "report.html", "xor.py"} <= {path.name for path in tmp_path.iterdir()}


def test_ci_runs_the_test_command():
    assert blocks("sh")[1].strip() in (ROOT / ".ci/run").read_text("utf-8")


def test_each_rule_is_in_the_manual():
    rules = (ROOT / "docs/trust.md").read_text("utf-8").partition("## The rules")[2]
    assert set(re.findall(r"`([A-Z]\w+)`", rules)) == set(STEPS)


def test_the_manual_names_the_module_of_each_rule():
    text = (ROOT / "docs/trust.md").read_text("utf-8")
    parts = dict(zip(THEORIES, text.partition("### The core")[2].split("\n### "), strict=False))
    for name, place in RULES.items():
        theory, _, *module, _ = place.removeprefix("uaproof.kernel.").split(".")
        rows = [row.split("|") for row in parts[theory].splitlines() if row.startswith("|")]
        (modules,) = (row[1] for row in rows if f"`{name}`" in row[2])
        assert f"`{'/'.join(module)}`" in modules, name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
